"""Archives that lead elsewhere, are damaged, or are beyond the limits."""

import io
import json
import stat
import struct
import subprocess
import sys
import zipfile
from pathlib import Path
from random import Random

import pytest

from classroom import code, entered, lay_out, outcome, zipped
from driving import ROOT

BOT = code()


@pytest.fixture(autouse=True)
def _cache_here(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "deep/cache"))


def written(name):
    return [path.as_posix() for path in Path().rglob(name)]


@pytest.mark.parametrize("path", ["../evil.txt", "a/../../../../evil.txt", "..\\..\\evil.txt"])
def test_a_path_that_leads_up_excludes_the_submission_and_writes_nothing(path):
    assert "leads out of its folder" in outcome({"bot.py": BOT, path: ""})
    assert written("evil.txt") == []


def test_an_absolute_path_stays_in_the_submission(tmp_path):
    assert outcome({"bot.py": BOT, f"{tmp_path}/evil.txt": ""}) == "bot.py:Bot"
    [path] = written("evil.txt")
    assert "/submissions/" in path


def test_a_link_is_not_made_so_nothing_is_written_through_it(tmp_path):
    link = zipfile.ZipInfo("out")
    link.create_system, link.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
    assert outcome({"bot.py": BOT, link: str(tmp_path), "out/evil.txt": ""}) == "bot.py:Bot"
    [path] = written("evil.txt")
    assert "/submissions/" in path


def test_a_path_that_leads_up_in_the_download_is_a_player_like_any_other():
    Path("class.zip").write_bytes(zipped({"../../a.py": BOT, "b/../../b.py": BOT, "c.py": BOT}))
    players = entered("class.zip")
    assert [bool(players[name].exclusion) for name in "abc"] == [False, True, False]
    assert written("b.py") == []


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"bot.py": BOT})


def test_zip_files_and_folders_nest_only_so_deep():
    assert outcome(nested(3)).endswith("bot.py:Bot")
    assert "nested more than 3 deep" in outcome(nested(4))
    assert outcome({"a/" * 50 + "bot.py": BOT}).endswith("bot.py:Bot")
    assert "nested more than 50 deep" in outcome({"a/" * 51 + "bot.py": BOT})


@pytest.mark.slow
def test_folders_count_before_any_is_made():
    files = {f"{number}/" + "a/" * 48 + "f": "" for number in range(600)}
    assert "limit of 100 times its size" in outcome({"bot.py": BOT, **files})


def test_a_password_and_an_unusual_compression_are_named():
    assert "compressed in an unusual way" in outcome(zipped({"b.py": BOT}, zipfile.ZIP_LZMA))
    locked = bytearray(zipped({"b.py": BOT}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    assert '"b.py" is encrypted' in outcome(bytes(locked))


@pytest.mark.slow
def test_no_damage_to_a_zip_file_stops_the_class():
    whole, rng = zipped({"lab/bot.py": BOT, "lab/data.zip": zipped({"a": "b"})}), Random(1)
    damaged = {}
    for number in range(120):
        damaged[f"{number}.zip"] = data = bytearray(whole)
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.choice([0, 255, rng.randrange(256)])
    players = entered(lay_out("class", {name: bytes(data) for name, data in damaged.items()}))
    assert len(players) == 120
    assert 40 < sum(bool(player.exclusion) for player in players.values()) < 120


@pytest.mark.slow
def test_archives_beyond_the_limits_are_excluded_within_150_mb_and_leave_nothing():
    with zipfile.ZipFile(
        bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("bot.py", BOT)
        with archive.open("zeros", "w") as member:
            for _ in range(200):
                member.write(bytes(2**20))
    liar = bytearray(bomb.getvalue())
    struct.pack_into("<I", liar, liar.rindex(b"PK\1\2") + 24, 10)  # Its size, in the list.
    one = zipped({"a": ""})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")

    def listing(count):
        listed = one[start:end] * count
        return one[:start] + listed + struct.pack("<4s8xIIH", b"PK\5\6", len(listed), start, 0)

    files = {"bomb.zip": bomb.getvalue(), "liar.zip": bytes(liar), "good.py": BOT}
    files |= {"many.zip": listing(50_001), "million.zip": listing(10**6)}
    files["code.zip"] = zipped({f"{n}.py": f"T{n} = 0" + " " * 290_000 for n in range(20)})
    Path("class.zip").write_bytes(zipped(files))
    script = """
import json, resource, psutil, classroom
cap = psutil.Process().memory_info().vms + 150 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_FSIZE, (60 * 2**20, 60 * 2**20))
players = classroom.entered("class.zip").items()
print(json.dumps({name: p.exclusion and p.exclusion.message for name, p in players}))
"""
    script = f"import sys; sys.path.append({str(ROOT / 'tests')!r})\n{script}"
    reasons = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert reasons["good"] is None
    assert "100 times its size" in reasons["bomb"]
    assert "Bad CRC" in reasons["liar"]
    assert "50,000 files and folders" in reasons["many"]
    assert "50,000 files" in reasons["million"]
    assert "too much Python code" in reasons["code"]
    assert len(list(Path("deep/cache").glob("arena/*/submissions/*/"))) == 1


@pytest.mark.slow
def test_a_long_chain_of_links_is_left_out():
    lay_out("class", {"ida/bot.py": BOT})
    for number in range(1200):
        Path(f"class/ida/{number}").symlink_to(str(number + 1) if number < 1199 else "bot.py")
    assert entered("class")["ida"].exclusion is None
