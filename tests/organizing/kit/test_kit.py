import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.organizing.kit import requirements
from arena.tournament.config.settings import read_settings
from driving import ROOT, require_sandbox, tournament, write
from in_process import invoke
from own_games import LIARS_DICE, RACE, save

pytestmark = pytest.mark.processes("none")

WHEEL = f"frog_arena-{arena.__version__}-py3-none-any.whl"
BOT = "def choose_move(view):\n    return 'roll'  # {}\n"
STARTER = "import helpers, race\n\ndef choose_move(view):\n    return helpers.best(view.state())\n"


@pytest.fixture(autouse=True)
def _with_an_empty_wheel_unless_it_is_installed(request, monkeypatch):
    if not request.node.get_closest_marker("slow"):
        wheel_of = requirements.wheel_of
        monkeypatch.setattr(requirements, "wheel_of", lambda package, _: wheel_of(package, {}))


def course(kit=None, game=RACE, players=(), **settings):
    save(game, "race.py")
    save(BOT.format("SECRET baseline"), "bots/strong.py")
    save(BOT.format("SECRET solution"), "bot.py")
    save(BOT.format("SECRET submission"), "handins/ann.py")
    save("name\nSECRET Ann\n", "class.csv")
    save("def best(game):\n    return game.legal_moves()[0]\n", "helpers.py")
    save(STARTER, "starter.py")
    table = {"submissions": "handins", **dict(players)}
    settings = {"game": "race.py", "roster": "class.csv", "seed": "SECRET" * 4, **settings}
    document = tournament(table, "bots/strong.py", **settings)
    return write({**document, "kit": kit or {}}, "tournament.toml")


def packed(*arguments):
    invoke("kit", *arguments)
    with zipfile.ZipFile("kit.zip") as kit:
        return {name: kit.read(name) for name in kit.namelist()}


def test_a_kit_has_only_what_a_student_needs():
    files = packed(course())
    assert set(files) == {"README.md", "arena.toml", "bot.py", "race.py", "requirements.txt", WHEEL}
    assert [
        name for name, data in files.items() if re.search(b"SECRET|handins|strong.py", data)
    ] == []


@pytest.mark.parametrize("game", ["race.py", "frogfinder", "openspiel:goofspiel(players=3)"])
def test_its_arena_toml_has_the_same_game_rules_and_limits(game):
    rules = {"race.py": {"goal": 5}, "frogfinder": {"size": 5, "frogs": 2}}.get(
        game, {"num_cards": 3}
    )
    save(RACE, "race.py", {"goal=12": "goal=12, worth={1: 3}, extra=None"})
    files = packed(write(tournament(game=game, rules=rules, limits={"game_seconds": 3})))
    Path("arena.toml").write_bytes(files["arena.toml"])
    theirs, ours = read_settings("arena.toml"), read_settings("t.toml")
    assert (theirs.game, theirs.rules, theirs.limits, theirs.seed) == (
        game,
        ours.rules,
        ours.limits,
        None,
    )
    assert (b"spiel==" in files["requirements.txt"]) == game.startswith("openspiel")


@pytest.mark.slow
def test_it_asks_for_pettingzoo_and_refuses_an_environment_that_nobody_can_install(monkeypatch):
    files = packed(write(tournament(game="pettingzoo:rps_v2")))
    assert re.findall(rb"pettingzoo\S*==", files["requirements.txt"]) == [b"pettingzoo[classic]=="]
    Path("own_rps.py").write_text("from pettingzoo.classic.rps_v2 import parallel_env")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setenv("PYTHONHASHSEED", "0")  # It saves a second trial in a new process.
    refusal = invoke("kit", write(tournament(game="pettingzoo:own_rps")), "--out=2.zip", status=2)
    assert "own_rps is in no installed package" in refusal.stderr


def test_a_baseline_is_in_it_only_by_name():
    assert b"SECRET baseline" in packed(course({"files": ["bots/strong.py"]}))["strong.py"]


def test_openings_that_windows_cannot_play_are_turned_off():
    files = packed(course(game=LIARS_DICE + "    openings = 1\n"))
    assert tomllib.loads(files["arena.toml"].decode())["tournament"]["openings"] == 0


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"kit": {"files": ["bots"]}}, "which is a player's code"),
        ({"kit": {"files": ["class.csv"]}}, "students must not get"),
        ({"kit": {"files": ["handins/ann.py"]}}, "students must not get"),
        ({"kit": {"files": ["."]}}, "the kit would have"),
        ({"kit": {"files": ["bot.py"]}}, "name it as starter"),
        ({"kit": {"files": ["nothing.py"]}}, "does not exist"),
        ({"kit": {"starter": "starter.py"}}, "starter.py imports helpers.py, which the kit lacks"),
        ({"kit": {"start": "starter.py"}}, 'Did you mean "starter"?'),
        ({"game": "from bots import strong\n" + RACE}, "both a player and part of the game"),
        ({"game": RACE + "NAMES = 'class.csv'"}, "students must not get"),
        ({"players": {"adapter": "helpers.py"}}, "Add it to [kit] files"),
    ],
)
def test_a_kit_that_would_leak_or_not_work_is_refused(settings, text):
    assert text in invoke("kit", course(**settings), status=2).stderr
    assert not Path("kit.zip").exists()


def test_it_replaces_an_earlier_kit_and_no_other_file():
    assert packed(course()) == packed()
    assert "is not a kit" in invoke("kit", "--out", "class.csv", status=2).stderr


def test_a_plugins_game_goes_in_as_a_wheel_unless_its_package_has_strategies(nim):
    assert (
        "./nim_game-1.0-py3-none-any.whl"
        in packed(write(tournament(game="nim")))["requirements.txt"].decode()
    )
    with next(nim.parent.glob("nim*/entry_points.txt")).open("a") as points:
        points.write("[arena.strategies]\nperfect = nim:Perfect\n")
    assert "also has strategies" in invoke("kit", "t.toml", status=2).stderr


@pytest.mark.slow
def test_a_student_follows_the_kits_readme_and_gets_a_grade(tmp_path_factory):
    """To save a minute, the new environment borrows pip and the libraries, but not Arena."""
    require_sandbox()
    invoke("kit", course({"starter": "starter.py", "files": ["helpers.py"]}))
    laptop, libraries = (
        tmp_path_factory.mktemp("laptop"),
        tmp_path_factory.mktemp("borrowed") / "site-packages",
    )
    shutil.unpack_archive("kit.zip", laptop)
    libraries.mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "frog_arena" not in path.name:
            (libraries / path.name).symlink_to(path)
    [commands] = re.findall(r"(?ms)^```sh\n(.*?)^```", (laptop / "README.md").read_text())
    commands = commands.replace("venv .venv", "venv --without-pip .venv").replace(
        "bin/pip", "bin/python -m pip"
    )
    environment = {"PYTHONPATH": str(libraries), "PIP_NO_INDEX": "1", "PIP_NO_COMPILE": "0"}
    environment["PATH"] = f"{Path(sys.executable).resolve().parent}{os.pathsep}{os.defpath}"
    commands += ".venv/bin/python -c 'import arena; print(arena.__file__)'"
    done = subprocess.run(
        ["bash", "-ec", commands],
        cwd=laptop,
        env=environment | {"HOME": str(laptop)},
        capture_output=True,
        text=True,
    )
    assert "ok      loads, with isolation sandbox" in done.stdout, done.stdout + done.stderr
    assert "bot is fit to submit" in done.stdout
    assert f"{laptop}/.venv" in done.stdout and str(ROOT) not in done.stdout

    shutil.copy(laptop / "bot.py", "handins/ann.py")
    shutil.copy("kit.zip", "handins/bo.zip")  # Another student hands in the whole kit.
    save("name\nAnn\nBo\n", "class.csv")
    invoke("run", "--out", "run")
    invoke("publish", "run", "--out", "site")
    grades = pd.read_csv("site/grades.csv").set_index("student").loc[["Ann", "Bo"]]
    assert grades[["status", "games", "forfeits"]].to_numpy().tolist() == [["played", 4, 0]] * 2
