"""What plays in a submission. `arena check` and a class's run must agree on it."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import arena
from arena.cli import program
from arena.players.downloads.collection import read_download
from arena.players.finding import finder
from arena.players.player import PlayerSpec
from classroom import (
    ABSTRACT,
    AT_HOME,
    PROJECT,
    class_files,
    code,
    entered,
    fill_index,
    lay_out,
    outcome,
    wheel_of,
    zipped,
)
from driving import SMALL, flat, tournament, write

BOT = code()
FUNCTION = "def choose_move(view, rng):\n    return rng.choice(view.legal_moves)\n"
TEMPLATE = "class Agent:\n    def choose_move(self, view):\n        return self.step(view)\n"
STEP = "    def step(self, view):\n        return view.legal_moves[0]\n"
MISSPELLED = code("Mine").replace("choose_move", "chose_move")
WHEEL = "my_frog-0.1.0-py3-none-any.whl"


def notebook(text):
    cells = [{"cell_type": "code", "source": ["%matplotlib inline\n", text]}]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": FUNCTION}, *cells]})


FOUND = {
    "wrapped": ({"a/b/main.py": BOT, "a/b/util.py": "class Grid: ..."}, "a/b/main.py:Bot"),
    "tests": ({"b.py": BOT, "test_b.py": code("Fake"), "tests/x.py": code("X")}, "b.py:Bot"),
    "only a test": ({"test.py": BOT}, "test.py:Bot"),
    "copies": ({"b.py": BOT, "old/b.py": BOT, "build/lib/b.py": code("Stale")}, "b.py:Bot"),
    "unfinished": ({"b.py": ABSTRACT + BOT}, "b.py:Bot"),
    "template": ({"b.py": f"{TEMPLATE}class Mine(Agent):\n{STEP}"}, "b.py:Mine"),
    "template with a stub": (
        {"b.py": f"{TEMPLATE}    def step(self, view): pass\nclass Mine(Agent):\n{STEP}"},
        "b.py:Mine",
    ),
    "abstract": (
        {
            "b.py": f"import abc\n{code('Base', base='abc.ABC')}    @abc.abstractmethod\n{STEP}"
            f"class Mine(Base):\n{STEP}"
        },
        "b.py:Mine",
    ),
    "base of the same name": (
        {"a.py": TEMPLATE, "b.py": f"from a import Agent\nclass Agent(Agent):\n{STEP}"},
        "b.py:Agent",
    ),
    "base in a package": (
        {
            "kit/__init__.py": "from .deep import *",
            "kit/deep.py": TEMPLATE,
            "b.py": f"import kit as k\nclass Mine(k.Agent):\n{STEP}",
        },
        "b.py:Mine",
    ),
    "main block": (
        {"b.py": BOT + 'if __name__ == "__main__":\n    class Foe(Bot): ...'},
        "b.py:Bot",
    ),
    "built-in": (
        {"a.py": "", "b.py": "from arena_strategies.bayes import Bayes\nclass Mine(Bayes): ..."},
        "b.py:Mine",
    ),
    "a library's class beside it": (
        {"b.py": f"import numpy\nclass Grid(numpy.ndarray): ...\n{BOT}"},
        "b.py:Bot",
    ),
    "function": ({"b.py": f"class Node: ...\n{FUNCTION}"}, "b.py:choose_move"),
    "class that forwards": (
        {
            "b.py": f"{FUNCTION}class Bot:\n def choose_move(self, view, rng):\n"
            "  return choose_move(view, rng)"
        },
        "b.py:Bot",
    ),
    "helper function": (
        {
            "a.py": "def choose_move(board): return 0",
            "b.py": code(top="import a", move="x = a.choose_move(1)"),
        },
        "b.py:Bot",
    ),
    "helper with a near name": (
        {"b.py": "class S:\n def choose_moves(self): ...\n" + code(move="S().choose_moves()")},
        "b.py:Bot",
    ),
    "exported notebook": ({"b.py": BOT, "b.ipynb": notebook(BOT)}, "b.py:Bot"),
    "template with a key": (
        {
            "b.py": code("Base", move="max(view.legal_moves, key=self.score)")
            + "    def score(self, move): raise NotImplementedError\n"
            "class Bot(Base):\n    def score(self, move): return 0"
        },
        "b.py:Bot",
    ),
    "unused helper": (
        {"a.py": "N = 1\ndef best_move(view): ...", "b.py": code(top="from a import N")},
        "b.py:Bot",
    ),
    "another choice": (
        {"b.py": BOT, "t.py": "def choose_mode(): ...\nif __name__ == '__main__': choose_mode()"},
        "b.py:Bot",
    ),
    "folder named arena": ({"arena/b.py": BOT, "tests/x.py": code("X")}, "arena/b.py:Bot"),
    "copy of arena": ({"b.py": BOT, "arena/referee/x.py": code("X")}, "b.py:Bot"),
    "long words": ({"s/b.py": f"'{'棋' * 100}'\n{BOT}", "a": ""}, "s/b.py:Bot"),
    "odd syntax": ({"b.py": BOT, "..py": "if 0: 0\n" + "elif 0: 0\n" * 1200}, "b.py:Bot"),
    "damaged notebook": ({"b.py": BOT, "b.ipynb": '{"cells": [7]}'}, "b.py:Bot"),
    "named in a bot file": (
        {"x/b.py": code("A") + code("B"), "x/bot.toml": 'strategy = "b.py:B"'},
        "x/b.py:B",
    ),
    "project": (
        {
            "pyproject.toml": PROJECT.replace('"lily"', ""),
            "src/my_frog/__init__.py": BOT + code("Other"),
            f"dist/{WHEEL}": wheel_of("my-frog", BOT),
        },
        "src/my_frog/__init__.py:Bot",
    ),
    "wheel": ({WHEEL: wheel_of("my-frog", BOT), "try.py": code("Foe")}, "my_frog/__init__.py:Bot"),
    "old wheel": ({"p/b.py": BOT, f"p/old/{WHEEL}": wheel_of("my-frog", BOT)}, "p/b.py:Bot"),
    "zip in zip": ({"a/inner.zip": zipped({"b.py": BOT})}, "a/b.py:Bot"),
    "zip as data": ({"b.py": BOT, "lib.zip": zipped({"c.py": "", "b.py": BOT})}, "b.py:Bot"),
    "database": ({"src/b.py": BOT, "src/games.sqlite": ""}, "src/b.py:Bot"),
    "environment": (
        {"p/src/b.py": BOT, "p/pyvenv.cfg": "", "p/bin/tool.py": code("Tool")},
        "p/src/b.py:Bot",
    ),
    "many fields": ({"b.py": BOT + f"#f'{'{0}' * 90_000}'", "c.py": ""}, "b.py:Bot"),
    "long table": ({"b.py": f"T = {[0] * 200_000}\n{BOT}"}, "b.py:Bot"),
}
REFUSED = {
    "two": ({"a.py": code("A"), "b.py": code("B")}, 'such as strategy = "a.py:A"'),
    "heir": ({"b.py": BOT + code("Sparring", base="Bot")}, '"b.py:Bot" and "b.py:Sparring"'),
    "heir with a hook": (
        {
            "b.py": code(move="self.step(view)") + "    def step(self, view): pass\n"
            f"class Sparring(Bot):\n{STEP}"
        },
        "several strategies",
    ),
    "used by another": ({"b.py": BOT + code("Sparring", move="Bot()")}, "several strategies"),
    "private": ({"b.py": code("_Mine") + BOT}, "several strategies"),
    "function and class": ({"b.py": FUNCTION + BOT}, '"b.py:choose_move" and "b.py:Bot"'),
    "built-in and class": (
        {"b.py": f"from arena_strategies import bayes\nclass Mine(bayes.Bayes): ...\n{BOT}"},
        "several strategies",
    ),
    "starter and syntax error": ({"a.py": BOT, "b.py": code("Mine", move="(")}, "b.py:Mine"),
    "starter and no def": ({"a.py": BOT, "b.py": BOT.replace("def ", "")}, '"a.py:Bot" and "b.py"'),
    "starter and UTF-16": ({"a.py": BOT, "b.py": BOT.encode("utf-16")}, '"a.py:Bot" and "b.py"'),
    "starter and an alias": ({"a.py": BOT, "b.py": "from c import f as choose_move"}, "several"),
    "starter as a project": (
        {"b.py": BOT, "foe/bot.toml": 'strategy = "c.py"', "foe/c.py": code("Foe")},
        '"b.py:Bot" and "foe/bot.toml"',
    ),
    "heir with another value": (
        {"b.py": code(move="x = self.step(view)") + f"    step = len\nclass Weak(Bot):\n{STEP}"},
        "several strategies",
    ),
    "two versions": (
        {"old/b.py": BOT, "old/net": "1", "final/b.py": BOT, "final/net": "2"},
        '"final/b.py:Bot" and "old/b.py:Bot"',
    ),
    "two colons": ({"b.py": BOT, "bot.toml": 'strategy = "b.py::Bot"'}, 'Did you mean "b.py"'),
    "endless imports": (
        {"a.py": "", "b.py": "from a import *\n" * 6000 + "class C(X, Y): ...\n" + BOT},
        "too much Python code",
    ),
    "starter and misspelling": ({"a.py": BOT, "b.py": MISSPELLED}, '"b.py:Mine" has "chose_move"'),
    "starter and another name": ({"a.py": BOT, "b.py": MISSPELLED.replace("chose", "get")}, "get_"),
    "starter and a deep indent": (
        {"a.py": BOT, "b.py": "class Mine:\n def __init__(self):\n  def choose_move(view): 0"},
        "b.py:Mine",
    ),
    "starter and camel case": (
        {"a.py": BOT, "b.py": FUNCTION.replace("choose_move", "chooseMove")},
        '"b.py" has "chooseMove"',
    ),
    "misspelled override": (
        {
            "b.py": "from arena_strategies.bayes import Bayes\n"
            + MISSPELLED.replace("()", "(Bayes)")
        },
        'has "chose_move"',
    ),
    "starter and notebook": ({"a.py": BOT, "b.ipynb": notebook(code(move="0"))}, '"b.ipynb" has a'),
    "starter and zip": ({"a.py": BOT, "b.zip": zipped({"b.py": FUNCTION})}, '"b.zip" has a'),
    "metadata": ({"b.py": BOT, "b-1.dist-info/METADATA": "a: b\n" * 300_000}, "limit of 1 MB"),
    "notebook": ({"a.ipynb": "{}"}, "Copy the class into a .py file"),
    "rar": ({"a.rar": ""}, "as a .zip file instead"),
    "no bot file": ({"bot.js": ""}, "A program needs a file bot.toml"),
    "no method": ({"a.py": "class A:\n    def move(): ...", "b.py": ""}, "Check its spelling"),
    "empty": ({}, "is empty"),
    "wrong file": ({"b.py": BOT, "bot.toml": 'strategy = "bb.py"'}, 'Did you mean "b.py"'),
    "outside": ({"b.py": BOT, "bot.toml": 'strategy = "../b.py"'}, "not one of its .py files"),
    "bad toml": ({"b.py": BOT, "bot.toml": "strategy = "}, "bot.toml"),
    "two bot files": ({"a/bot.toml": "", "b/bot.toml": ""}, "several players"),
}

LARGE = "odd syntax", "many fields", "long table", "endless imports", "metadata"


def cases(table):
    marks = dict.fromkeys(LARGE, pytest.mark.slow)
    return [pytest.param(*case, id=name, marks=marks.get(name, ())) for name, case in table.items()]


@pytest.mark.parametrize(("files", "main"), cases(FOUND))
def test_the_main_file_and_class_are_found(files, main):
    assert outcome(files) == main


@pytest.mark.parametrize(("files", "advice"), cases(REFUSED))
def test_what_is_ambiguous_or_unusable_gets_a_reason_to_act_on(files, advice):
    assert advice in outcome(files)


def test_the_line_that_a_refusal_gives_settles_it():
    for files in (files for name, (files, _) in REFUSED.items() if name not in LARGE):
        if line := re.search(r'strategy = "\w\.py:\w+"$', outcome(files)):
            assert f'"{outcome({**files, "bot.toml": line[0]})}"' in line[0]
            checked = line
    assert checked


def test_files_that_arena_fails_to_read_neither_stop_the_class_nor_blame_their_author(monkeypatch):
    monkeypatch.setattr("arena.players.pipeline.find_entry", lambda *_: [][0])
    assert entered(lay_out("class", {"ida.py": BOT}))["ida"].status == "not_run"


def test_a_base_class_is_followed_into_an_installed_package(install):
    install("kit", {"kit/__init__.py": "from kit.a import *", "kit/a.py": TEMPLATE}, {})
    mine = f"import kit, numpy\nclass Grid(numpy.ndarray): ...\nclass Mine(kit.Agent):\n{STEP}"
    assert outcome({"b.py": mine, "util.py": ""}) == "b.py:Mine"
    assert "several strategies" in outcome({"b.py": mine, "sparring.py": BOT})


def test_a_base_class_may_come_from_a_package_that_is_yet_to_be_installed():
    mine = f"import enum, kit\nclass Color(enum.Enum): ...\nclass Mine(kit.Agent):\n{STEP}"
    assert outcome({"b.py": mine, "util.py": ""}) == "b.py:Mine"


def test_a_copy_of_one_of_the_tables_files_is_not_the_authors_strategy():
    lay_out(".", {"starter.py": BOT})
    files = {
        "starter.py": BOT.replace("\n", "\r\n"),
        "b.py": "from starter import Bot\nclass Mine(Bot): ...",
    }
    assert outcome(files, files=("starter.py",)) == "b.py:Mine"


@pytest.mark.parametrize(
    ("starter", "table"),
    [
        ({"b.py": BOT}, {}),
        ({"b.py": BOT}, {"main": "b.py"}),
        ({"b.py": BOT}, {"adapter": "starter.py"}),
        ({"my_frog/__init__.py": BOT, "pyproject.toml": PROJECT.replace('"lily"', "")}, {}),
    ],
    ids=["found", "main", "adapter", "project"],
)
def test_a_listed_starter_is_not_graded_in_place_of_work_that_cannot_play(starter, table):
    lay_out(".", {"starter.py": BOT})
    table = {"files": ("starter.py",), **table}
    main = next(iter(starter))
    assert outcome(starter, **table).startswith(main)
    for name, text in {"work.rar": "", "bot.js": "", "b.ipynb": notebook(FUNCTION)}.items():
        assert f'"{name}"' in outcome({**starter, name: text}, **table)
    edited = {**starter, main: f"{BOT}# Better", "weights.tar.gz": ""}
    assert outcome(edited, **table).startswith(main)


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_check_and_a_classs_run_agree_on_what_plays(monkeypatch):
    monkeypatch.setenv("UV_CONFIG_FILE", fill_index("index"))
    fixtures = {name: files for name, (files, _) in (FOUND | REFUSED).items()} | AT_HOME
    Path("download.zip").write_bytes(zipped(class_files()))
    with read_download(Path("download.zip"), ()) as download:
        for each in download.hand_ins:
            files = (file for file in each.files() if file.open)
            fixtures[f"team {each.id}"] = {"/".join(f.path): f.open().read() for f in files}
    # Two versions of a package cannot share this process, and team 10 has requirements too.
    for name in ("empty", "team 700111", *LARGE):
        del fixtures[name]
    for name, files in fixtures.items():
        if len(files) == 1 and next(iter(files)).endswith(".py"):
            lay_out("class", {f"{name}.py": next(iter(files.values()))})
        else:
            lay_out(f"class/{name}", files)

    settings = {"rules": {**SMALL, "max_moves": 2}, "isolation": "process", "games_per_pair": 1}
    baseline = {"strategy": "random", "baseline": True}
    file = write(tournament({"submissions": "class"}, baseline, format="gauntlet", **settings))
    run = arena.run(file).players.set_index("player").drop("random")
    assert len(run) == len(fixtures)
    assert min((run.status == "played").sum(), (run.status == "did_not_start").sum()) > 20

    # The test games are the same for every player, and take most of the time.
    monkeypatch.setattr("arena.authoring.checks.player._GAMES", 2)
    monkeypatch.setattr("arena.authoring.checks.tryout._repeatability", lambda *_: ())
    for name, row in run.iterrows():
        command = ["check", f"class/{row.source}", "--config", file, "--seed", "1"]
        output = flat(CliRunner().invoke(program, command, catch_exceptions=False).stdout)
        assert ("ok loads" in output) == (row.status == "played"), name
        if row.status == "played" and row.source.endswith(".py"):
            assert f"Checking {row.strategy.split(':')[1].replace('choose_move', name)} " in output
        elif row.status == "played":
            assert f"It plays from {row.strategy} " in output


def test_the_folder_of_a_lone_file_is_not_read(monkeypatch):
    """In a kit, it holds a whole virtual environment."""
    monkeypatch.setattr(finder, "digest", lambda paths: pytest.fail(f"it hashed {paths}"))
    Path("bot.py").write_text("def choose_move(view): ...")
    assert finder.entry_in_file(Path("bot.py").resolve(), PlayerSpec(), []).file.name == "bot.py"
