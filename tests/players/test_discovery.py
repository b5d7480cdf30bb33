from pathlib import Path

import pytest

import arena
from driving import BOTS, SMALL, cli, flat, tournament, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

PLAIN = (BOTS / "harmless/plain.py").read_text()
EXPLODES = "import pathlib\npathlib.Path({!r}).touch()\nraise SystemExit"


def names(document, **options):
    return sorted(arena.run(document, workers=1, **options).players.player)


def test_the_default_field_is_all_that_play_the_game(install):
    install("mine", {"mine.py": PLAIN}, {"mine": "mine:Bot"})
    install(
        "shogi", {"shogi.py": (BOTS / "unfit/other_game.py").read_text()}, {"shogi": "shogi:Bot"}
    )
    document = tournament(rules=SMALL, games_per_pair=1)
    field = names(document, out="run")
    assert {"mine", "random", "scatter", "deducer", "bayes", "champion"} <= set(field)
    assert "shogi" not in field
    assert arena.run(document, resume="run", workers=1).is_complete


def test_two_packages_with_one_strategy_name_are_told_apart(install):
    install("pond-a", {"pond_a.py": PLAIN}, {"toad": "pond_a:Bot"})
    install("pond-b", {"pond_b.py": PLAIN}, {"toad": "pond_b:Bot"})
    with pytest.raises(ValueError, match='"pond-a/toad" or "pond-b/toad"'):
        names(tournament("toad", "random"))
    assert names(tournament("Pond_B/toad", "random")) == ["Pond_B/toad", "random"]
    assert {"pond-a/toad", "pond-b/toad"} <= set(names(tournament(rules=SMALL, games_per_pair=1)))


def test_a_broken_strategy_that_is_not_entered_is_listed_and_never_imported(install, tmp_path):
    install(
        "bomb",
        {"bomb/__init__.py": EXPLODES.format(str(tmp_path / "ran"))},
        {"bomb": "bomb.deep:Bot"},
    )
    listing = flat(invoke("list").stdout)
    assert "bomb bomb 1.0 [b]bomb[/b]" in listing
    assert "frogfinder frog-arena" in listing
    assert names(tournament("random", "scatter")) == ["random", "scatter"]
    assert not Path("ran").exists()


def test_the_list_has_each_classs_own_summary_also_through_an_import(install, pig):
    files = {
        "pond/__init__.py": "1 / 0\nfrom .deep.er import Toad as Frog\nclass Newt: ...",
        "pond/deep/er.py": "from ..toads import Toad",
        "pond/toads.py": 'class Toad:\n    """Hops\n    about. It is slow."""',
    }
    install("pond", files, {"frog": "pond:Frog", "newt": "pond:Newt", "gone": "nowhere:Bot"})
    listing = flat(invoke("list").stdout)
    assert "frog pond 1.0 Hops about. gone pond 1.0 [b]pond[/b]" in listing
    assert "newt pond 1.0 [b]pond[/b]" in listing
    assert f"scatter frog-arena {arena.__version__} Shoots at random." in listing
    assert "A two-player Minesweeper" in listing
    assert "pig pig-game 1.0 [b]pig-game[/b]" in listing


def test_damaged_metadata_of_another_package_has_no_effect(install):
    site = install("torn", {}, {"torn": "torn:Bot"})
    install("nameless", {}, {"nameless": "nameless:Bot"})
    (site / "torn-1.0.dist-info/entry_points.txt").write_text("[arena.plugins]\nno equals sign")
    (site / "nameless-1.0.dist-info/METADATA").unlink()
    assert "deducer" in invoke("list").stdout
    assert names(tournament("random", "scatter")) == ["random", "scatter"]


def test_games_of_another_version_of_the_plugin_are_not_mixed_in(pig, install):
    document = tournament("random", {"strategy": "random", "name": "other"}, game="pig", workers=1)
    arena.run(document, out="run")
    about = install("other", {}, {}) / "pig_game-1.0.dist-info/METADATA"
    about.write_text(about.read_text().replace("Version: 1.0", "Version: 1.1"))
    with pytest.raises(ValueError, match=r"pig-game changed from 1\.0 to 1\.1"):
        arena.run(document, resume="run")


@pytest.mark.processes("players", reports=False)
def test_the_referee_does_not_import_an_entered_strategy(install):
    import sys

    install("deep", {"deep/__init__.py": "", "deep/er.py": PLAIN}, {"deep": "deep.er:Bot"})
    assert arena.run(tournament("deep", "random"), workers=1).is_complete
    assert "deep" not in sys.modules


@pytest.mark.processes("players", reports=False)
def test_a_file_names_its_class_and_may_be_called_like_a_library():
    Path("random.py").write_text("import random\nclass Helper: ...\n" + PLAIN)
    Path("child.py").write_text(
        "from arena_strategies.scatter import Scatter\nclass Child(Scatter): ..."
    )
    results = arena.run(tournament("random.py", "child.py"), workers=1)
    assert list(results.standings.forfeits) == [0, 0]
    assert sorted(results.players.player) == ["Bot", "Child"]


def test_a_file_with_several_strategies_or_a_wrong_class_is_refused():
    Path("two.py").write_text(PLAIN + "class Bolder(Bot): ...")
    with pytest.raises(ValueError, match=r'"two\.py:Bot" or "two\.py:Bolder"'):
        names(tournament("two.py", "random"))
    with pytest.raises(ValueError, match='Did you mean "Bolder"'):
        names(tournament("two.py:Boulder", "random"))


@pytest.mark.parametrize(("code", "why"), [("class (", "SyntaxError"), ("", "defines no class")])
def test_a_file_with_no_strategy_is_excluded(code, why):
    Path("bad.py").write_text(code)
    players = arena.run(tournament("bad.py", "random", "scatter"), workers=1).players
    assert why in players.set_index("player").reason["bad"]


@pytest.mark.processes("players", reports=False)
def test_one_process_refuses_two_modules_of_one_name():
    for folder in "ab":
        Path(folder).mkdir()
        Path(folder, "bot.py").write_text("import helper\n" + PLAIN.replace("[0]", "[helper.N]"))
        Path(folder, "helper.py").write_text(f"N = {ord(folder)}")
    document = tournament(*({"strategy": f"{folder}/bot.py", "name": folder} for folder in "ab"))
    assert names(document, isolation="process") == ["a", "b"]
    with pytest.raises(ValueError, match='each have a module "helper"'):
        names(document, isolation="none")


HOOKS = """
import arena, os, sqlite3
seen = []

@arena.hookimpl
def arena_game_finished(record):
    stored = sqlite3.connect("run/games.sqlite").execute("SELECT game FROM games").fetchall()
    assert (record.game,) in stored
    seen.append(record.game)
    if os.path.exists("fail"):
        raise RuntimeError("the webhook is down")

@arena.hookimpl
def arena_run_finished(results):
    print("hooks saw", sorted(seen), len(results.games), (results.folder / "games.csv").exists())
"""


@pytest.mark.processes("none")
def test_hooks_hear_of_stored_games_and_written_reports(install):
    install("notify", {"notify.py": HOOKS}, {"notify": "notify"}, group="arena.plugins")
    assert (
        "hooks saw [1, 2] 2 True"
        in invoke("run", write(tournament("random", "scatter")), "--out", "run").stdout
    )


def test_a_hook_that_raises_stops_the_run_and_is_named(install):
    install("notify", {"notify.py": HOOKS}, {"web": "notify"}, group="arena.plugins")
    Path("fail").touch()
    errors = invoke("run", write(tournament("random", "scatter")), "--out", "run", status=1).stderr
    assert (
        "The plugin notify/web failed in arena_game_finished: RuntimeError: the webhook" in errors
    )
    assert set(arena.load("run").games.termination) == {"finished"}


def test_help_loads_no_plugin_and_no_pandas(install, monkeypatch):
    install("broken", {"broken.py": "1 / 0"}, {"broken": "broken"}, group="arena.plugins")
    assert "The plugin broken/broken cannot be loaded" in invoke("list", status=1).stderr
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = cli("--help")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"pandas", "numpy", "rich", "pluggy", "broken"}
    assert cli("--version").stdout == f"arena, version {arena.__version__}\n"


@pytest.mark.parametrize(
    ("bug", "error"), [("apply", "ZeroDivisionError"), ("observer", "KeyError")]
)
def test_a_bug_in_the_game_stops_the_run_and_blames_no_player(pig, bug, error):
    players = "random", {"strategy": "random", "name": "other"}
    document = tournament(*players, game="pig", games_per_pair=50, rules={"bug": bug}, workers=1)
    errors = invoke("run", write(document), "--out", "run", status=1).stderr
    assert "plugin module pig" in errors
    assert error in errors
    assert arena.load("run").standings.forfeits.sum() == 0
