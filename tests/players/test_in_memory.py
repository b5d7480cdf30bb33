"""Classes and instances as players, as a notebook has them."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import arena
from driving import SMALL, require_sandbox
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

OPTIONS = {"config": {"rules": SMALL}, "seed": 1, "workers": 1, "quiet": True}
NOTEBOOK = """
import functools, os, arena, helper
from arena.frogfinder import shoot

@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

class Mine(helper.Base):
    def choose_move(self, view):
        return shoot(view.open_squares[helper.pick(fibonacci(self.n))])

os.remove("helper.py")
options = dict(config={"rules": {"size": 4, "frogs": 2}}, seed=1, isolation="sandbox", workers=1)
arena.duel(Mine, "random", max_games=2, out="run", **options)
duel = arena.duel(Mine, "random", max_games=4, resume="run", workers=1)
print(duel.players, len(duel.results.games), duel.results.standings.forfeits.sum())
"""


def test_a_class_plays_in_the_sandbox_with_all_that_it_refers_to_and_its_duel_resumes():
    require_sandbox()
    Path("helper.py").write_text("class Base:\n    n = 40\ndef pick(n):\n    return -(n % 2)\n")
    done = subprocess.run([sys.executable, "-c", NOTEBOOK], capture_output=True, text=True)
    assert done.stdout == "('Mine', 'random') 4 0\n", done.stderr
    assert "has no code to load" in invoke("replay", "run", 1, "--debug", "Mine", status=2).stderr
    assert "Give both players" in invoke("duel", "--resume", "run", status=2).stderr


CELL = """
import dataclasses, enum, functools, numpy
WEIGHTS, WORDS = numpy.arange(3), {"one", "two", "three", "four"}
class Mood(enum.Enum):
    CALM = 1
@functools.cache
def twice(n):
    return n and 2 + twice(n - 1)
@dataclasses.dataclass
class Mine:
    depth: int = 7
    @property
    def size(self):
        return [len(WORDS) for _ in WEIGHTS]
    def choose_move(self, view):
        return twice(self.depth), Mood.CALM, super().__eq__, "a" in {"a", "b", "c"}
"""
HASHES = """
import pathlib, pickle, sys
from arena.players.in_memory import from_object
for cell in sys.argv[1:]:
    exec(cell)
    print(from_object(Mine(), pathlib.Path(), ()).code_hash, from_object(Mine, "", ()).code_hash)
"""


def test_the_hash_follows_the_code_and_values_and_not_the_process_or_the_line():
    def hashes(hash_seed, *cells):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", HASHES, *cells]
        return subprocess.check_output(command, env=environment, text=True).split()

    edits = [("= 7", "= 8"), ("arange(3)", "arange(4)"), ("four", "five"), ("2 +", "3 +")]
    edited = hashes("1", CELL, *(CELL.replace(*edit) for edit in [*edits, ("len(", "set(")]))
    assert len(set(edited)) == 12
    assert hashes("2", f"\n\n{CELL}", "twice(3)") == 2 * edited[:2]


def test_a_crash_is_not_left_to_look_like_weakness(capsys):
    duel = arena.duel(Counts("no index"), "random", max_games=2, **OPTIONS)
    assert "Counts forfeited 2 games, from game 1 on: Counts raised" in capsys.readouterr().err
    assert "undecided after 2 games" in repr(duel)
    assert len(arena.combine([duel]).games) == 2


class Counts:
    def __init__(self, index):
        self.index, self.games = index, []

    def choose_move(self, view):
        assert not self.games
        return view.legal_moves[self.index]

    def game_over(self, view):
        self.games.append(view)


def test_each_game_gets_a_new_copy_of_an_instance():
    results = arena.duel(Counts(0), Counts(-1), max_games=4, **OPTIONS).results
    assert results.standings.forfeits.sum() == 0
    assert dict(results.moves()[["player", "action"]].drop_duplicates().values) == {
        "Counts": "shoot",
        "Counts (2)": "guess",
    }
    assert results.players.code_hash.nunique() == 2


def test_what_cannot_be_a_player_or_be_sent_is_refused():
    with pytest.raises(ValueError, match=r"Counts cannot be sent to another process: .*lock"):
        arena.duel(Counts(threading.Lock()), "random")
    with pytest.raises(ValueError, match="This is a value of type int"):
        arena.duel(5, "random")
