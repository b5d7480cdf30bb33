"""A mistake in a game names its line and the cure, and is no player's forfeit."""

from pathlib import Path

import pytest

import arena
from arena.authoring.checks.game import is_game_file
from arena.game.simple import adapter
from arena.players.game_code import read_file
from arena.runner.game_trial import trial
from driving import flat, require_sandbox, tournament, write
from in_process import invoke
from own_games import LIARS_DICE, MATCHES, RACE, TIC_TAC_TOE, adding, line_of, save

pytestmark = pytest.mark.processes("none", reports=False)

TURN = "self.to_move = 1 - self.to_move"
INIT = "    def legal_moves"
# The changes to `RACE`, the text of the line that is named, and what the message says.
MISTAKES = [
    ({"perfect_information = True": "pass"}, "class Race", "add the line perfect_information"),
    ({INIT: f"    def view(self, seat):\n        return {{}}\n{INIT}"}, "def view", "remove view"),
    ({"def scores": "def score"}, "class Race", 'def scores(self). Did you call it "score"?'),
    ({"legal_moves(self)": "legal_moves(self, seat)"}, "def legal", "is self.to_move"),
    ({"goal=12": "goal"}, "def __init__", "need defaults"),
    ({"goal=12": "goal=12, ends={1}"}, "def __init__", "the rule ends has a value of type set"),
    ({"return self.totals": "return [0]"}, "def scores", "returns [0]. It must return 2 numbers"),
    ({"return self.totals": "return None"}, "def scores", "also while the game goes on"),
    ({"return self.totals": "return [0, self.rng.random()]"}, "def scores", "draws from rng"),
    ({" else []": " else None"}, "def legal", "must return a list"),
    ({"< self.goal": "> -1"}, "def legal", "does not end: it is not over after 300 random moves"),
    (
        {'["roll", "walk"]': 'self.rng.sample(["roll", "walk"], 1)'},
        "def legal",
        "legal_moves draws",
    ),
    (
        adding(member="seen = {}", play="self.seen[len(self.seen)] = 1"),
        "class Race",
        "seen is set in",
    ),
    (adding(member="__slots__ = ('goal',)"), "class Race", "__slots__"),
    ({TURN: "self.to_move += 1"}, "def play", "to_move is 2"),
    ({TURN: "self.totals[2]"}, "self.totals[2]", "IndexError"),
    ({TURN: "raise __import__('arena').game.IllegalMove('no')"}, "def play", "correct legal_moves"),
    ({INIT: f"        self.seen = set()\n{INIT}"}, "def __init__", "sorted(...) makes a list"),
    (adding(init="self.die = object()"), "def __init__", "Or call it self._die"),
    ({INIT: f"        self.a = __import__('numpy').zeros(2)\n{INIT}"}, "def __init__", ".tolist()"),
    ({INIT: f"        self._f = lambda: 0\n{INIT}"}, "def __init__", "cannot be copied"),
    ({INIT: f"        self.scores = [0, 0]\n{INIT}"}, "def __init__", "hides the method scores"),
    ({INIT: f"        self.state = 0\n{INIT}"}, "def __init__", "would hide view.state()"),
    ({INIT: f"    seats = 9\n{INIT}"}, "class Race", "seats must be a number from 2 to 8"),
    (
        {"from a": "from random import randint\nfrom a", "self.rng.randint": "randint"},
        "(randint(",
        "uses the global random",
    ),
    ({"self.rng.randint": "__import__('random').Random().randint"}, "class Race", "other than rng"),
    (
        {INIT: f"    seen = []\n{INIT}", TURN: f"{TURN}; self.seen.append(1)"},
        "class Race",
        "Set self.seen in __init__",
    ),
    (
        {INIT: f"    def copy(self):\n        return __import__('copy').copy(self)\n{INIT}"},
        "def copy",
        "changes the original",
    ),
    ({"def play(self, move):": "def play(self, move)"}, "def play", "SyntaxError"),
    ({"class Race": "import nowhere\nclass Race"}, "import nowhere", "No module named 'nowhere'"),
    ({"class Race": "raise SystemExit\nclass Race"}, "SystemExit", "if __name__"),
]


@pytest.mark.parametrize(("changes", "line", "text"), MISTAKES, ids=[each[2] for each in MISTAKES])
def test_a_mistake_is_named_before_any_run_is_written(changes, line, text, monkeypatch):
    monkeypatch.setattr(adapter, "DEFAULT_MAX_MOVES", 300)
    with pytest.raises(arena.ArenaError) as caught:
        arena.run(tournament("random", "mcts", game=save(RACE, changes=changes)))
    assert (line_of(line) in str(caught.value), text in str(caught.value)) == (True, True), (
        caught.value
    )
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("code", "game", "text"),
    [
        ("x = 1", "game.py", "game.py has no game"),
        (MATCHES + RACE, "game.py", 'Write "game.py:Matches" or "game.py:Race"'),
        (RACE, "game.py:Rase", 'Did you mean "Race"?'),
        (RACE, "gane.py", 'Did you mean "game.py"?'),
        (RACE, "game", 'Did you mean "game.py"?'),
    ],
    ids=range(5),
)
def test_a_file_must_name_one_game(code, game, text):
    save(code)
    assert text in invoke("run", write(tournament("random", game=game)), status=2).stderr


def test_a_view_that_is_no_plain_data_is_named():
    save(LIARS_DICE, changes={'"bids": self.bids': '"bids": set(self.bids)'})
    with pytest.raises(arena.ArenaError, match=f'{line_of("def view")} "bids" in the view has'):
        arena.check_game("game.py")


def test_a_refused_rule_has_the_games_own_reason():
    save(RACE, changes=adding(init="if goal < 1: raise ValueError('too low')"))
    with pytest.raises(ValueError, match=r"\[rules\] too low \(game.py, line 9\)"):
        arena.run(tournament("random", "mcts", game="game.py", rules={"goal": 0}))


def run_between_copies_of(move):
    Path("bot.py").write_text(f"def choose_move(view):\n    {move}\n    return 'walk'\n")
    players = "bot.py", {"strategy": "bot.py", "name": "other"}
    return arena.run(tournament(*players, game="game.py"), out="run")


def after_walking(bug):
    """Random play walks 20 times in a row too seldom for a trial to see it."""
    return adding(play=f"if self.totals == [10, 10] and not self.rolls: {bug}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bug", "text"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("self.goal = __import__('numpy').int64(12)", "of type int64"),
    ],
    ids=["it raises", "it shows a NumPy number"],
)
def test_a_mistake_that_shows_only_in_a_run_stops_it_and_nobody_forfeits(bug, text):
    save(RACE, changes=after_walking(bug))
    with pytest.raises(arena.ArenaError, match=f"(?s)^game.py, line .*{text}.*start a new run"):
        run_between_copies_of("view.goal + 1")
    assert arena.load("run").games.empty


SEARCH = "game = view.state()\n    for _ in range(20): game = game.copy(); game.play('walk')"
OWN_COPY = "def copy(self):\n    return __import__('copy').deepcopy(self)\n"


@pytest.mark.parametrize("more", ["", OWN_COPY], ids=["", "with its own copy"])
def test_a_bug_that_only_a_search_meets_is_the_games_too(more):
    save(RACE, changes=after_walking("1 / 0"), more=more)
    with pytest.raises(arena.ArenaError, match=line_of("1 / 0")):
        run_between_copies_of(SEARCH)
    assert arena.load("run").games.empty


@pytest.mark.slow
@pytest.mark.parametrize(
    ("move", "more"),
    [("game = view.state(); game.totals = 0; game.play('walk')", ""), (SEARCH, "max_moves = 19\n")],
    ids=["it spoils its copy", "it plays past the limit"],
)
def test_a_player_who_misuses_its_copy_forfeits_and_cannot_stop_the_run(move, more):
    save(RACE, changes=after_walking("1 / 0"), more=more)
    assert list(run_between_copies_of(move).games.termination) == ["error"] * 2


def warnings_for(code, changes=None):
    findings = trial.try_game(
        trial.Job(read_file(save(code, changes=changes), Path()), {}, 1, warns=True)
    )
    assert not findings.error
    return " ".join(findings.warnings)


@pytest.mark.parametrize(
    "shown", ["self.hands", "self.hands[1 - seat][0]", "max(map(sum, self.hands))"]
)
def test_the_check_warns_of_a_view_that_changes_with_another_seats_secret(shown):
    warnings = warnings_for(LIARS_DICE, {'"bids": self.bids': f'"x": {shown}'})
    assert f"{line_of('def view')} a seat's view changes with what self.hands has" in warnings


@pytest.mark.parametrize(
    "shown", ["len(self.hands[1 - seat])", "self.winner is not None and self.hands"]
)
def test_it_does_not_warn_of_a_hands_size_or_of_a_showdown(shown):
    discards = "self.bids.append(move); del self.hands[1][2:]"
    changes = {'"bids": self.bids': f'"x": {shown}', "self.bids.append(move)": discards}
    assert warnings_for(LIARS_DICE, changes) == ""


def test_the_check_warns_of_a_seat_that_never_moves():
    assert "the seat o never had a move" in warnings_for(TIC_TAC_TOE, {TURN: "pass"})


@pytest.mark.slow
@pytest.mark.processes("all")
def test_a_game_that_differs_in_another_process_is_refused():
    save(RACE, changes=adding(init="self.goal = int(rng.choice(list(set('3456789'))))"))
    with pytest.raises(arena.ArenaError, match="another game in another process"):
        arena.run(tournament("random", "mcts", game="game.py"))


@pytest.mark.slow
@pytest.mark.processes("all")
def test_a_method_that_never_returns_is_named():
    hurry = "import arena.runner.game_trial.trial as t\nt.STUCK_SECONDS = 1\nclass Race"
    save(RACE, changes={"class Race": hurry, TURN: "while True: __import__('time').sleep(0.01)"})
    output = flat(invoke("check", "game.py", status=1).stdout)
    assert f"{line_of('while True')} the game does not end: play has not returned" in output


@pytest.mark.slow
@pytest.mark.processes("all")
def test_a_file_that_is_checked_as_a_game_runs_in_the_sandbox():
    require_sandbox()
    save(RACE, changes={"class Race": f"open({str(Path('mark').resolve())!r}, 'w')\nclass Race"})
    assert "PermissionError" in invoke("check", "game.py", status=1).stdout
    assert not Path("mark").exists()


@pytest.mark.slow
@pytest.mark.processes("all")
def test_a_data_file_that_a_kit_would_lack_is_named():
    save("9", "data/goal.txt")
    save(RACE, changes=adding(init="open(__file__[:-7] + 'data/' + 'goal.txt').close()"))
    with pytest.raises(arena.ArenaError, match=f"{line_of('open(')} .* not find data/goal.txt"):
        arena.run(tournament("random", "mcts", game="game.py"))


def test_a_file_that_is_checked_as_a_game_may_not_name_the_roster_as_its_data():
    require_sandbox()
    save("name\nAnn\n", "class.csv")
    config = write(tournament(roster="class.csv"))
    done = invoke("check", save(RACE + "NAMES = 'class.csv'"), "--config", config, status=2)
    assert "the sandbox cannot hide" in flat(done.stderr)


@pytest.mark.parametrize(
    ("code", "is_game"),
    [
        (RACE + "# A bot has choose_move.", True),
        (RACE + "def choose_move(view): ...", False),
        ("from arena.game import IllegalMove\nclass Mine(Scatter): ...", False),
    ],
    ids=range(3),
)
def test_check_tells_a_game_from_a_strategy(code, is_game):
    assert is_game_file(save(code)) == is_game
