"""Only a submission that is itself wrong is excluded. The index is a server on loopback.

Apart from its address, uv and git have the settings that users have, unless a test says otherwise.
"""

import os
import pwd
import shutil
import signal
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

import arena
from arena.sandbox.blame import installs
from classroom import entered, lay_out
from driving import BOTS, SMALL, play, signal_each, tournament, wheel, with_small_disk, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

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
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{server.url}/simple")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        wheel("simple/helper", "helper", {"helper.py": ""})
        wheel("simple/packaging", "packaging", {})
        yield server
        server.shutdown()


@pytest.fixture
def one_control(monkeypatch):
    """Give up on an index as soon as it lacks one of the packages that any index has."""
    monkeypatch.setattr(installs, "_ON_EVERY_INDEX", ("packaging",))


def submit(name, files=None, **options):
    files = {"bot.py": PLAIN, **(files or {})}
    return wheel("class", name, files, {name: "bot:Bot"}, **options)


def reasons(*players):
    table = play(*players or [{"package": "class/*.whl"}]).players.set_index("player")
    return table.reason.dropna().to_dict()


def kill_uv(path):
    signal_each(psutil.Process().children(), signal.SIGKILL, only=lambda c: c.name() == "uv")


def test_while_the_index_is_down_the_run_exits_1_and_afterward_it_succeeds(index, monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "1")  # The usual three take 20 s of waiting.
    submit("needy", requires=["helper"])
    players = {"package": "class/*.whl"}, "random", "scatter"
    command = ["run", write(tournament(*players, rules=SMALL, workers=1)), "--out", "run"]
    index.trouble = lambda path: 503
    errors = invoke(*command, status=1).stderr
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
        (lambda path: 404, "check its address"),
        (lambda path: path.endswith(".whl") and 404, "404 Not Found"),
        (kill_uv, "uv was ended by a signal"),
    ],
)
@pytest.mark.usefixtures("one_control")
def test_other_trouble_with_the_index_or_with_uv_excludes_nobody(index, trouble, why):
    submit("needy", requires=["helper"])
    index.trouble = trouble
    with pytest.raises(arena.ArenaError, match=f"(?s){why}.*nobody is excluded"):
        reasons()


@pytest.mark.parametrize(
    ("name", "value"), [("UV_OFFLINE", "1"), ("UV_CONFIG_FILE", "/dev/null/x")]
)
@pytest.mark.usefixtures("one_control")
def test_settings_under_which_it_cannot_be_installed_exclude_nobody(monkeypatch, name, value):
    submit("needy", requires=["helper"])
    monkeypatch.setenv(name, value)
    with pytest.raises(arena.ArenaError, match="nobody is excluded"):
        reasons()


@pytest.mark.usefixtures("one_control")
def test_trouble_with_the_network_excludes_no_project_that_is_to_be_built(index):
    Path("heron").mkdir()
    Path("heron/pyproject.toml").write_text('[build-system]\nrequires = ["helper"]')
    for source, status in (("heron", 403), (f"git+{index.url}/heron.git", 503)):
        index.trouble = lambda path, status=status: status
        with pytest.raises(arena.ArenaError, match=f"(?s){status}.*nobody is excluded"):
            reasons({"package": source, "build": True}, "scatter")
    index.trouble = lambda path: None
    missing = {"package": f"git+{index.url}/heron.git", "build": True, "name": "lost"}
    assert "cannot be cloned" in reasons(missing, "scatter")["lost"]


def test_a_dependency_that_the_index_damages_or_refuses_leaves_out_only_those_who_need_it(index):
    for name in ("cut", "gone", "refused"):
        wheel(f"simple/{name}", name, {})
    os.truncate("simple/cut/cut-1.0-py3-none-any.whl", 200)
    wheel("simple/outer", "outer", {}, requires=["cut"])
    wheel("simple/fussy", "fussy", {}, requires=["helper<2"])
    wheel("simple/helper", "helper", {}, version="2.0")
    index.trouble = lambda path: ("refused" in path and 403) or ("gone-1.0" in path and 404)
    needs = {name: [name] for name in ("cut", "gone", "refused", "outer", "helper")}
    for name, requires in (needs | {"conflict": ["fussy", "helper>=2"]}).items():
        submit(f"with-{name}", requires=requires)
    statuses = play({"package": "class/*.whl"}).players.groupby("status").player.agg(" ".join)
    assert statuses.to_dict() == {
        "played": "random with-helper",
        "not_run": "with-cut with-gone with-outer with-refused",
        "did_not_start": "with-conflict",
    }


@pytest.mark.processes("players", reports=False)
def test_a_dependency_that_cannot_be_imported_by_itself_is_not_the_authors_fault():
    wheel("simple/lens", "lens", {"lens/__init__.py": "import ctypes; ctypes.CDLL('libnone.so')"})
    wheel("simple/picky", "picky", {"picky.py": "import os; assert 'FROG' not in os.environ"})
    tops = {"a": "import lens", "b": "import os; os.environ['FROG'] = ''; import picky"}
    for name, top in tops.items():
        files = {"bot.py": f"{top}\n{PLAIN}", "requirements.txt": "lens\npicky"}
        lay_out(f"folders/{name}", files)
    submit("c", {"bot.py": f"import lens\n{PLAIN}"}, requires=["lens"])
    submit("d", {"bot.py": f"import own\n{PLAIN}", "own.py": "1 / 0"})
    players = {"submissions": "folders"}, {"package": "class/*.whl"}, "scatter"
    statuses = play(*players).players.set_index("player").status["a":"d"]
    assert list(statuses) == ["not_run", "did_not_start"] * 2


def test_an_index_that_fails_once_costs_nobody_anything(index):
    submit("needy", requires=["helper"])
    failures = iter([404])
    index.trouble = lambda path: next(failures, None)
    assert reasons() == {}


@pytest.mark.parametrize("setting", ["uv.toml", "PIP_NO_INDEX"])
def test_with_no_index_a_package_that_the_organizer_does_not_offer_is_a_mistake(
    monkeypatch, setting
):
    if setting == "uv.toml":
        Path("uv.toml").write_text("no-index = true")
    else:
        monkeypatch.setenv(setting, "1")
    submit("needy", requires=["helper"])
    statuses = play({"package": "class/*.whl"}, "scatter").players.set_index("player").status
    assert statuses["needy"] == "did_not_start"


def test_a_folder_of_wheels_does_not_vouch_for_an_index_that_has_nothing(index, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", "simple/packaging")
    index.trouble = lambda path: 404
    submit("needy", requires=["helper"])
    with pytest.raises(arena.ArenaError, match="check its address"):
        reasons()


@pytest.mark.parametrize("has_home", [False, True])
def test_with_no_cache_to_write_to_the_message_has_the_cure(monkeypatch, has_home):
    monkeypatch.delenv("XDG_CACHE_HOME")
    if has_home:
        monkeypatch.setenv("HOME", "/proc")
    else:
        monkeypatch.delenv("HOME")
        monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    cause = "/proc/.cache/arena cannot be written" if has_home else "has no home folder"
    with pytest.raises(arena.ArenaError, match=f"{cause}.*Set XDG_CACHE_HOME"):
        entered(lay_out("class", {"ann.py": PLAIN}))


def test_a_build_that_fails_is_excluded_whatever_it_prints_but_not_for_being_killed_once():
    Path("heron").mkdir()
    Path("heron/pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    )
    players = {"package": "heron", "build": True}, "scatter"
    Path("heron/backend.py").write_text("raise SystemExit('Failed to download weights.bin')")
    assert "cannot be built" in reasons(*players)["heron"]
    built, mark = Path(submit("heron")).resolve(), Path("was-killed").resolve()
    Path("heron/backend.py").write_text(f"""
import os, shutil
if not os.path.exists({str(mark)!r}):
    os.mkdir({str(mark)!r})
    os.kill(os.getpid(), 9)
def build_wheel(folder, *_, **__):
    return os.path.basename(shutil.copy({str(built)!r}, folder))
""")
    assert (reasons(*players), mark.exists()) == ({}, True)


def test_while_the_disk_is_full_the_run_exits_1_and_afterward_it_succeeds():
    submit("large", {"weights.bin": os.urandom(3 * 2**20)})
    players = {"package": "class/*.whl"}, "random", "scatter"
    write(tournament(*players, rules=SMALL, workers=1, isolation="none"))
    command = 'arena run t.toml --out run >/dev/null; echo "status $?"'
    script = f"head -c 25m /dev/zero >disk/filler; {command}; rm disk/filler; {command}"
    output = with_small_disk(30, script, XDG_CACHE_HOME=str(Path("disk").resolve()))
    assert "No space left on device" in output
    assert output.count("status 1") == output.count("nobody is excluded") == 1
    assert list(arena.load("run").players.status) == ["played"] * 3


@pytest.mark.usefixtures("one_control")
def test_a_requirement_that_the_index_lacks_excludes_its_author_and_an_outage_nobody(index):
    files = {f"{name}/bot.py": PLAIN for name in "abc"}
    lines = {"a": "helper", "b": "helpr", "c": "helper==99"}
    lay_out("class", files | {f"{name}/requirements.txt": line for name, line in lines.items()})
    index.trouble = lambda path: 404
    with pytest.raises(arena.ArenaError, match="nobody is excluded"):
        entered("class")
    index.trouble = lambda path: None
    a, b, c = (player.exclusion for player in entered("class").values())
    assert a is None
    assert "helpr was not found in the package registry" in b.message
    assert "no version of helper==99" in c.message


def add_zeros(path, megabytes):
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zeros.bin", bytes(megabytes * 2**20))


def test_a_wheel_that_is_wrong_is_excluded_and_one_too_large_is_never_unpacked():
    submit("sound", requires=["helper"])
    submit("missing", requires=["no-such-package"])
    submit("garbled", requires=["helper >>> 3"])
    submit("clash", {"helper.py/x": "", "helper.py": ""})
    submit("feigns", requires=["No space left on device (os error 28)"])
    add_zeros(submit("bomb"), 101)
    shutil.copy("class/bomb-1.0-py3-none-any.whl", "source.zip")
    found = reasons({"package": "class/*.whl"}, {"package": "source.zip", "build": True})
    assert sorted(found) == ["bomb", "clash", "feigns", "garbled", "missing", "source.zip"]
    assert "limit of 100 times its size" in found["bomb"]
    assert "limit of 100 times its size" in found["source.zip"]
    assert not list(Path("cache").rglob("zeros.bin"))


def test_odd_metadata_plays_and_neither_a_url_nor_a_namesake_is_fetched(index):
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
    assert sorted(found) == ["itself"]
    assert all("from a URL" in reason for reason in found.values())
    assert asked and not [path for path in asked if "private" in path or "sly" in path]


@pytest.mark.parametrize("setting", ["uv.toml", "PIP_FIND_LINKS"])
def test_wheels_are_found_where_the_organizers_settings_say(monkeypatch, setting):
    wheel("cup/vendor", "private", {"private.py": ""})
    path = Path(submit("needy", requires=["private"])).resolve()
    if setting == "uv.toml":
        Path("cup/uv.toml").write_text('find-links = ["vendor"]')
    else:
        monkeypatch.setenv(setting, "gone cup/vendor")
    file = write(tournament({"package": str(path)}, "random", rules=SMALL), "cup/t.toml")
    assert list(arena.run(file, workers=1).players.status) == ["played"] * 2


def test_an_installation_that_was_partly_deleted_is_made_again():
    submit("needy", {"bot.py": f"import helper\n{PLAIN}"}, requires=["helper"])
    reasons()
    [file] = Path("cache/arena").glob("*/installed/*/helper.py")
    file.unlink()
    assert reasons() == {}


def test_resuming_says_that_an_excluded_submission_can_now_be_installed():
    submit("needy", requires=["late"])
    players = {"package": "class/*.whl"}, "scatter"
    folder = play(*players).folder
    wheel("simple/late", "late", {})
    with pytest.raises(ValueError, match='"needy" could not be installed then, and now can'):
        play(*players, resume=folder)
