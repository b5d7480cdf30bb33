"""A run plays the code that it hashed, or stops."""

import py_compile
import shutil
from pathlib import Path

import pytest

import arena
from arena.players.player import PlayerSpec
from arena.players.resolve import resolve
from driving import ROOT, forfeits, play, strategy, wheel

pytestmark = [pytest.mark.slow, pytest.mark.processes("players", reports=False)]
NO_CHILD = pytest.mark.processes("none", reports=False)

# In `game_over`, so that the code is imported again after game 20. At most 20 games are
# handed out before the first is stored, so game 21 has a new process that starts after the change.
NEW_PROCESS = """
Bot.games = getattr(Bot, "games", 0) + 1
if Bot.games == 20:
    os._exit(0)
"""


@pytest.fixture
def after_game_1(install):
    """Return a function that installs a hook, which runs these lines during the run."""

    def with_lines(code):
        hook = (
            "import arena, os, shutil\nfrom pathlib import Path\n@arena.hookimpl\n"
            f"def arena_game_finished(record):\n    if record.game == 1:\n        {code}"
        )
        install("meddler", {"meddler.py": hook}, {"m": "meddler"}, group="arena.plugins")

    return with_lines


def test_python_files_that_are_edited_during_a_run_play_as_they_were(after_game_1):
    Path("kit").mkdir()
    for name in ("helper.py", "kit/__init__.py", "kit/late.py"):
        Path(name).write_text("")
    player = strategy("bot", "import helper", move="import kit.late", end=NEW_PROCESS)
    after_game_1("for file in Path().rglob('*.py'): file.write_text('1 / 0')")
    results = play(player, games=25)
    assert Path("kit/late.py").read_text() == "1 / 0"
    assert (len(results.games), forfeits(results)) == (25, [])


def test_bytecode_that_is_not_of_the_hashed_text_is_not_played():
    Path("helper.py").write_text("1 / 0")
    py_compile.compile("helper.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    Path("helper.py").write_text("")
    assert len(play(strategy("bot", "import helper"), isolation="process").games) == 2


@pytest.mark.parametrize(
    "change",
    [
        pytest.param("Path('data.txt').write_text('0')", marks=NO_CHILD),
        pytest.param("os.unlink('data.txt')", marks=NO_CHILD),
        "os.unlink('bot.py')",
        pytest.param(
            "s = os.stat('data.txt'); Path('data.txt').write_text('2');"
            " os.utime('data.txt', ns=(s.st_atime_ns, s.st_mtime_ns))",
            marks=NO_CHILD,
        ),
    ],
)
def test_any_other_change_stops_the_run_and_it_resumes_once_that_is_undone(after_game_1, change):
    end = NEW_PROCESS if "bot.py" in change else "pass"  # Only a new process misses its code.

    def player():
        Path("data.txt").write_text("1")
        bot = strategy("bot", init="1 / int(open('data.txt').read())", end=end)
        return {**bot, "files": ["data.txt"]}

    after_game_1(change)
    with pytest.raises(arena.ArenaError, match="was changed, added or removed during the run"):
        play(player(), games=24, out="run")
    assert forfeits(play(player(), games=24, resume="run")) == []


@NO_CHILD
def test_a_file_that_is_added_to_a_listed_folder_stops_the_run(after_game_1):
    Path("data").mkdir()
    after_game_1("Path('data/more').touch()")
    player = strategy("bot", init="assert not os.listdir('data')")
    with pytest.raises(arena.ArenaError, match="data/more was changed, added or removed"):
        play({**player, "files": ["data"]}, games=24)


@NO_CHILD
def test_a_new_link_a_log_and_an_editors_file_are_no_change(after_game_1):
    Path("data").mkdir()
    for name in ("a.txt", "debug.log"):
        Path("data", name).touch()
    after_game_1("os.system('ln data/a.txt backup; date >data/debug.log; touch data/.a.swp')")
    assert play({"strategy": "scatter", "files": ["data"]}, games=24).is_complete


@pytest.mark.parametrize("gone", ["arena", "arena/*/installed/*/helper/late.py"])
def test_deleting_the_package_cache_stops_the_run(after_game_1, monkeypatch, gone):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    monkeypatch.setenv("PIP_FIND_LINKS", "index")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    wheel("index", "helper", {"helper/__init__.py": "", "helper/late.py": ""})
    strategy("bot", move="import helper.late", end=NEW_PROCESS)
    files = {"bot.py": Path("bot.py").read_text()}
    player = {"package": wheel(".", "bot", files, {"bot": "bot:Bot"}, requires=["helper"])}
    after_game_1(f"os.system('rm -r cache/{gone}')")
    with pytest.raises(arena.ArenaError, match="was changed, added or removed during the run"):
        play(player, games=24, out="run")
    assert forfeits(play(player, games=24, resume="run")) == []


@pytest.mark.parametrize(
    ("edited", "changed"),
    [
        ("deducer.py", {"deducer"}),
        ("inference/_grid.py", {"bayes", "champion"}),
        ("champion/weights.json", {"champion"}),
        ("newcomer.py", set()),
    ],
)
def test_a_built_ins_hash_covers_only_what_it_uses(monkeypatch, edited, changed):
    def hashes():
        names = "random", "scatter", "deducer", "bayes", "champion"
        return {(name, resolve(PlayerSpec(name), Path.cwd()).code_hash) for name in names}

    before = hashes()
    copy = shutil.copytree(ROOT / "strategies/arena_strategies", Path("arena_strategies").resolve())
    monkeypatch.setattr("arena.players.installed.own_modules", lambda _: {copy.name: str(copy)})
    assert hashes() == before
    with (copy / edited).open("a") as file:
        file.write("\n")
    assert {name for name, _ in hashes() - before} == changed
