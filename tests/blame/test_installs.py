"""Only a submission that is itself wrong is excluded. The index is a server on loopback."""

import os
import shutil
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

import arena
from classroom import entered, lay_out
from driving import BOTS, SMALL, cli, play, tournament, wheel, with_small_disk, write
from in_process import invoke

pytestmark = pytest.mark.slow

PLAIN = (BOTS / "harmless/plain.py").read_text()


class Index(SimpleHTTPRequestHandler):
    def send_head(self):
        if status := self.server.trouble(self.path):
            return self.send_error(status)
        return super().send_head()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Index) as server:
        server.trouble = lambda path: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
            monkeypatch.delenv(name)
        Path("empty.toml").touch()
        monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "empty.toml"))
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{server.url}/simple")
        monkeypatch.setenv("UV_HTTP_RETRIES", "0")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        wheel("simple/helper", "helper", {"helper.py": ""})
        yield server
        server.shutdown()


def submit(name, files=None, **options):
    files = {"bot.py": PLAIN, **(files or {})}
    return wheel("class", name, files, {name: "bot:Bot"}, **options)


def reasons(*players):
    table = play(*players or [{"package": "class/*.whl"}]).players.set_index("player")
    return table.reason.dropna().to_dict()


def kill_uv(path):
    for child in psutil.Process().children():
        if child.name() == "uv":
            child.kill()


def test_while_the_index_is_down_the_run_exits_1_and_afterward_it_succeeds(index):
    submit("needy", requires=["helper"])
    players = {"package": "class/*.whl"}, "random", "scatter"
    command = ["run", write(tournament(*players, rules=SMALL, workers=1)), "--out", "run"]
    index.trouble = lambda path: 503
    errors = cli(*command, status=1).stderr
    assert "503 Service Unavailable" in errors
    assert "nobody is excluded" in errors
    assert not Path("run").exists()
    index.trouble = lambda path: None
    invoke(*command)
    assert list(arena.load("run").players.status) == ["played"] * 3


@pytest.mark.parametrize(
    ("trouble", "why"),
    [
        (lambda path: 401, "401 Unauthorized"),
        (lambda path: 403, "403"),
        (lambda path: path.endswith(".whl") and 404, "404 Not Found"),
        (kill_uv, "uv was ended by a signal"),
    ],
)
def test_other_trouble_with_the_index_or_with_uv_excludes_nobody(index, trouble, why):
    submit("needy", requires=["helper"])
    index.trouble = trouble
    with pytest.raises(arena.ArenaError, match=f"(?s){why}.*nobody is excluded"):
        reasons()


@pytest.mark.parametrize(
    ("name", "value"),
    [("UV_OFFLINE", "1"), ("UV_CONFIG_FILE", "/dev/null/x"), ("XDG_CACHE_HOME", "/dev/null/x")],
)
def test_settings_under_which_it_cannot_be_installed_exclude_nobody(monkeypatch, name, value):
    submit("needy", requires=["helper"])
    monkeypatch.setenv(name, value)
    with pytest.raises(arena.ArenaError, match="nobody is excluded"):
        reasons()


def test_trouble_with_the_network_excludes_no_project_that_is_to_be_built(index):
    Path("heron").mkdir()
    Path("heron/pyproject.toml").write_text('[build-system]\nrequires = ["helper"]')
    index.trouble = lambda path: 503
    for source in ("heron", f"git+{index.url}/heron.git"):
        with pytest.raises(arena.ArenaError, match=r"(?s)503.*nobody is excluded"):
            reasons({"package": source, "build": True}, "scatter")
    index.trouble = lambda path: None
    missing = {"package": f"git+{index.url}/heron.git", "build": True, "name": "lost"}
    assert "cannot be cloned" in reasons(missing, "scatter")["lost"]


def test_a_dependency_that_arrives_cut_short_excludes_nobody():
    submit("needy", requires=["helper"])
    os.truncate("simple/helper/helper-1.0-py3-none-any.whl", 200)
    with pytest.raises(arena.ArenaError, match="nobody is excluded"):
        reasons()


def test_a_build_that_fails_is_excluded_whatever_it_prints_unless_it_was_killed():
    Path("heron").mkdir()
    Path("heron/pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    )
    players = {"package": "heron", "build": True}, "scatter"
    Path("heron/backend.py").write_text("raise SystemExit('Failed to download weights.bin')")
    assert "cannot be built" in reasons(*players)["heron"]
    Path("heron/backend.py").write_text("import os; os.kill(os.getpid(), 9)")
    with pytest.raises(arena.ArenaError, match="nobody is excluded"):
        reasons(*players)


def test_while_the_disk_is_full_the_run_exits_1_and_afterward_it_succeeds():
    submit("large", {"weights.bin": os.urandom(3 * 2**20)})
    write(tournament({"package": "class/*.whl"}, "random", "scatter", rules=SMALL, workers=1))
    command = 'arena run t.toml --out run >/dev/null; echo "status $?"'
    script = f"head -c 25m /dev/zero >disk/filler; {command}; rm disk/filler; {command}"
    output = with_small_disk(30, script, XDG_CACHE_HOME=str(Path("disk").resolve()))
    assert "No space left on device" in output
    assert output.count("status 1") == output.count("nobody is excluded") == 1
    assert list(arena.load("run").players.status) == ["played"] * 3


def test_a_requirement_that_the_index_lacks_excludes_its_author_and_an_outage_nobody(index):
    files = {f"{name}/bot.py": PLAIN for name in "abc"}
    lines = {"a": "helper", "b": "helpr", "c": "helper==99"}
    lay_out("class", files | {f"{name}/requirements.txt": line for name, line in lines.items()})
    index.trouble = lambda path: 503
    with pytest.raises(arena.ArenaError, match="nobody is excluded"):
        entered("class")
    index.trouble = lambda path: None
    a, b, c = (player.exclusion for player in entered("class").values())
    assert a is None
    assert b.message.endswith("helpr was not found in the package registry and it depends on helpr")
    assert "no version of helper==99" in c.message


def add_zeros(path, megabytes, declared=None):
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros.bin", bytes(megabytes * 2**20))
        if declared:
            member = archive.getinfo("zeros.bin")
            member.file_size, member.CRC = declared, zipfile.crc32(bytes(declared))


def test_a_wheel_that_is_wrong_is_excluded_and_one_too_large_is_never_unpacked():
    submit("sound", requires=["helper"])
    submit("missing", requires=["no-such-package"])
    submit("garbled", requires=["helper >>> 3"])
    submit("clash", {"helper.py/x": ""}, requires=["helper"])
    submit("feigns", {"feigns-1.0.data/No space left on device (os error 28)/x": ""})
    add_zeros(submit("bomb"), 101)
    add_zeros(submit("liar"), 5, declared=10)
    shutil.copy("class/bomb-1.0-py3-none-any.whl", "source.zip")
    found = reasons({"package": "class/*.whl"}, {"package": "source.zip", "build": True})
    assert sorted(found) == ["bomb", "clash", "feigns", "garbled", "liar", "missing", "source.zip"]
    assert "limit of 100 times its size" in found["bomb"]
    assert "limit of 100 times its size" in found["source.zip"]
    assert "damaged" in found["liar"]
    assert not list(Path("cache").rglob("zeros.bin"))


def test_metadata_that_uv_accepts_plays_and_no_url_is_fetched(index):
    asked = []
    index.trouble = asked.append
    url = f"other @ {index.url}/private/other-1.0-py3-none-any.whl"
    submit("extra", requires=[f'{url} ; extra == "dev"', "helper"])
    wheel("simple/accomplice", "accomplice", {}, requires=["sly[dev]"])
    submit("sly", requires=[f'{url} ; extra == "dev"', "accomplice"])
    submit("elsewhere", requires=[f'{url} ; sys_platform == "os2"'])
    submit("legacy", requires=["helper (>=1.0.*)"])
    about = "Metadata-Version: 2.1\nName: {}\nVersion: 1.0\n{}\n"
    for name, header in [("latin", "Author: Åsa"), ("hidden", f"Requires-Dist : {url}")]:
        with zipfile.ZipFile(submit(name)) as archive:
            members = {member: archive.read(member) for member in archive.namelist()}
        members[f"{name}-1.0.dist-info/METADATA"] = about.format(name, header).encode("latin-1")
        with zipfile.ZipFile(archive.filename, "w") as archive:
            for member, content in members.items():
                archive.writestr(member, content)
    submit("itself", requires=[f'{url} ; extra == "dev"', "itself[dev]"])
    found = reasons()
    assert sorted(found) == ["hidden", "itself"]
    assert all("from a URL" in reason for reason in found.values())
    assert asked and not [path for path in asked if "private" in path]


@pytest.mark.parametrize("setting", ["uv.toml", "PIP_FIND_LINKS"])
def test_wheels_are_found_where_the_organizers_settings_say(monkeypatch, setting):
    wheel("cup/vendor", "private", {"private.py": ""})
    path = Path(submit("needy", requires=["private"])).resolve()
    monkeypatch.delenv("UV_CONFIG_FILE")
    if setting == "uv.toml":
        Path("cup/uv.toml").write_text('find-links = ["vendor"]')
    else:
        monkeypatch.setenv(setting, "gone cup/vendor")
    file = write(tournament({"package": str(path)}, "random", rules=SMALL), "cup/t.toml")
    assert list(arena.run(file, workers=1).players.status) == ["played"] * 2


def test_an_installation_that_was_partly_deleted_is_made_again():
    submit("needy", {"bot.py": f"import helper\n{PLAIN}"}, requires=["helper"])
    reasons()
    [file] = Path("cache/arena").rglob("helper.py")
    file.unlink()
    assert reasons() == {}


def test_resuming_says_that_an_excluded_submission_can_now_be_installed():
    submit("needy", requires=["late"])
    players = {"package": "class/*.whl"}, "scatter"
    folder = play(*players).folder
    wheel("simple/late", "late", {})
    with pytest.raises(ValueError, match='"needy" could not be installed then, and now can'):
        play(*players, resume=folder)
