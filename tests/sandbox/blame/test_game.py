"""A bug in a game is named in one line, and no player is blamed for it."""

import json
from pathlib import Path

import pytest

import arena
from driving import cli, code_blocks, forfeits, require_sandbox, strategy, tournament, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

OBSERVER = "Matches.observer = 'matches:Own'\nclass Own(arena.game.PlainObserver):\n    "
APPLY = "def apply(self, move, apply=Heap.apply):\n    move = apply(self, move)\n    {}\n"
APPLY += "    return move\nHeap.apply = apply"
STOPS_THE_RUN = {
    OBSERVER + "def spell(self, move): return {}[move]": "KeyError",
    OBSERVER + "def spell(self, move): raise IllegalMove('no')": "IllegalMove",
    OBSERVER + "def spell(self, move): return move": "spell must return text",
    OBSERVER + "def observe(self, n): return super().observe({**n, 'x': 1 / n['left']})": "Zero",
    "Heap.news_for = lambda self, seat: {'legal_moves': [9]}": "which is in the view's legal_moves",
    "Heap.news_for = lambda self, seat: {'legal_moves': []}": "has no legal_moves",
    APPLY.format("open('missing')"): "FileNotFoundError",
    APPLY.format("self.scores = 0, float('nan')"): "finite number, not nan",
    APPLY.format("self.scores = 0, '1'"): "must be a number",
    APPLY.format("self.scores = 0, 1, 2"): "3 scores",
    APPLY.format("self.termination = True"): "FINISHED or MOVE_LIMIT",
    APPLY.format("self.setup = {1}"): "set is not plain data",
    APPLY.format("move = None"): "return the move as text",
}
THINKS = """def observe(self, n):
        end = time.process_time() + 0.11
        while time.process_time() < end: pass
        return super().observe(n)"""
IN_A_CHILD = {
    OBSERVER + "def observe(self, n): return {}['left']": "KeyError",
    "Heap.news_for = lambda self, seat: {'legal_moves': [np.int64(1)]}": "type int64",
    OBSERVER + "def observe(self, n): open('t.toml').close(); return super().observe(n)": "Permis",
    f"import time\n{OBSERVER}{THINKS}": "0.1 s",
}
WITH_CHILDREN = pytest.mark.processes("players", reports=False)
PLAYERS = "random", {"strategy": "random", "name": "other"}


@pytest.fixture
def matches(install):
    """Return a function that installs the docs' example game with these lines added."""

    def with_lines(lines):
        code = f"{code_blocks('docs/reference/games.md', 'python')[0]}\nimport numpy as np\n{lines}"
        site = install("matches", {"matches.py": code}, {"m": "matches"}, group="arena.plugins")
        write(tournament(*PLAYERS, game="matches", workers=1))
        return site

    return with_lines


@pytest.mark.parametrize(
    ("bug", "why"),
    [pytest.param(bug, why, id=why) for bug, why in STOPS_THE_RUN.items()]
    + [pytest.param(bug, why, id=why, marks=WITH_CHILDREN) for bug, why in IN_A_CHILD.items()],
)
def test_a_bug_in_play_stops_the_run_and_stores_nothing(matches, bug, why):
    require_sandbox()
    matches(bug)
    document = tournament(strategy("bot"), "random", game="matches", workers=1)
    document["limits"] = {"move_seconds": 0.1 if why == "0.1 s" else 9}
    with pytest.raises(arena.ArenaError, match=r"^The game matches ") as caught:
        arena.run(document, out="run")
    assert why in str(caught.value).splitlines()[0]
    assert arena.load("run").games.empty


@pytest.mark.parametrize(
    ("bug", "why"),
    [
        ("Matches.seats = tuple('abcdefghi')", "seats must be 2 to 8 different names"),
        ("Matches.seats = 'a', 'a'", "seats must be 2 to 8 different names"),
        ("Matches.rank_by = 'scores'", "rank_by must be"),
        ("Matches.rules = {'heaps': {1}}", "set is not plain data"),
        ("Matches.with_rules = lambda self, rules: 1 / 0", "ZeroDivisionError"),
        (OBSERVER + "def __init__(self): 1 / 0", "ZeroDivisionError"),
        pytest.param(
            OBSERVER + "def __init__(self): open('t.toml').close()",
            "PermissionError",
            marks=WITH_CHILDREN,
        ),
    ],
)
def test_a_game_that_cannot_start_excludes_nobody(matches, bug, why):
    require_sandbox()
    matches(bug)
    with pytest.raises(arena.ArenaError, match=f"game matches .*{why}"):
        arena.run("t.toml")
    assert not Path("results").exists()


def test_an_answer_that_breaks_the_observer_is_still_the_strategys_fault(matches):
    matches(OBSERVER + "def spell(self, move): return str(move + 0)")
    document = tournament(strategy("junk", move="return None"), "random", game="matches")
    assert len(forfeits(arena.run(document, workers=1))) == 2


def test_numpys_numbers_are_converted(matches):
    matches(APPLY.format("self.scores, self.setup = np.array(self.scores), np.int8(self.setup)"))
    results = arena.run("t.toml", out="run")
    assert list(results.games.score_1 + results.games.score_2) == [1, 1]
    assert results.moves().score_1.dtype == "int64"
    first = json.loads(invoke("export", "run").stdout.splitlines()[0])
    assert (sorted(first["scores"]), type(first["setup"])) == ([0, 1], int)


@pytest.mark.processes("none")
def test_a_picture_that_raises_names_the_game_and_costs_only_the_page(matches):
    matches("Heap.picture = lambda self, seat: 1 / 0")
    strategy("bot", move="1 / 0")
    for command in [
        ["run", "t.toml", "--out", "run"],
        ["report", "run"],
        ["replay", "run", 1],
        ["play", "random", "--config", "t.toml"],
        ["check", "bot.py", "--config", "t.toml"],
    ]:
        assert "The game matches" in invoke(*command, status=1, input="").stderr.splitlines()[0]
    assert len(Path("run/games.csv").read_text().splitlines()) == 3


def test_play_names_the_game_whose_observer_fails_for_the_strategy(matches):
    matches(OBSERVER + "def observe(self, news): 1 / 0")
    done = invoke("play", "random", "--as", "second", "--config", "t.toml", status=1, input="")
    assert "The game matches" in done.stderr
    assert "You win" not in done.stdout


def test_rules_that_json_changes_do_not_keep_a_run_from_resuming(matches):
    matches("Matches.rules = {'takes': (1, 2, 3), 'by': {1: np.int8(2)}, 'odds': float('nan')}")
    arena.run("t.toml", out="run")
    assert arena.run("t.toml", resume="run").is_complete


@pytest.mark.processes("none")
def test_report_prints_the_tables_without_the_games_plugin(matches, monkeypatch):
    matches("")
    page = (arena.run("t.toml", out="run").folder / "report.html").read_bytes()
    monkeypatch.delenv("PYTHONPATH")
    done = cli("report", "run", status=1)
    assert "Standings" in done.stdout
    assert 'report.html in run cannot be written: no game "matches" is installed' in done.stderr
    assert Path("run/report.html").read_bytes() == page
