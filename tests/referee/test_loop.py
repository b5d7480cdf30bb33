"""The game loop, with seats that follow a script."""

import pytest

from arena.game import Termination
from arena.referee import loop
from arena.referee.plugins.games import find_game
from arena.referee.seat import Forfeit, Seat
from arena.referee.seeds import game_seeds
from driving import crashes, record

NAMES = "ann", "bo"
SEEDS = game_seeds("1", NAMES, 1, {})
GAME = find_game("frogfinder", {"size": 4, "frogs": 2})
FROGS = GAME.start(SEEDS.chance()).setup
FIND_BLUE, FIND_RED = ([f"guess {frog}" for frog in FROGS[color]] for color in ("blue", "red"))
CRASH = Forfeit(Termination.CRASH, "crashed at 0x7f0012345678\x1b[2J\nagain")


class Scripted(Seat):
    """Gives these answers in turn, and raises those that are exceptions."""

    def __init__(self, *moves, on_begin=None, on_game_over=None):
        self.moves, self.on_begin, self.on_game_over = iter(moves), on_begin, on_game_over
        self.calls, self.seconds = [], [9.0]  # From an earlier game.

    def answer(self, call, value):
        self.calls.append(call)
        if isinstance(value, Exception):
            raise value
        return value

    def begin(self, seed, seat, bank):
        self.answer(seed, self.on_begin)
        self.seconds = []

    def choose_move(self, news):
        move = self.answer("move", next(self.moves))
        self.seconds.append(len(self.seconds) + 1.0)
        return move

    def game_over(self, news):
        self.answer("over", self.on_game_over)


class Persistent(Scripted):
    def retry_move(self, error):
        return self.answer("retry", next(self.moves))


def play(*seats, **options):
    faults = []
    referee = loop.Referee(GAME, NAMES, seats, SEEDS, lambda f: faults.append(f[:2]), **options)
    return referee.play(), faults


def test_seats_get_their_own_seeds_take_turns_and_are_both_told_of_the_end():
    red, blue = Scripted(*FIND_BLUE), Scripted(FIND_RED[0].upper())
    game, faults = play(red, blue)
    assert red.calls == [SEEDS.players[0], "move", "move", "over"]
    assert blue.calls == [SEEDS.players[1], "move", "over"]
    assert game.moves == (FIND_BLUE[0], FIND_RED[0], FIND_BLUE[1])  # In the game's own spelling.
    assert (game.scores, game.termination, game.winner, faults) == ((13, 5), "finished", "ann", [])
    assert (game.setup, game.timing) == (FROGS, ((2, 3, 2, 0, 3, 0), (1, 1, 1, 0, 2, 0)))


def test_an_illegal_move_forfeits_even_for_the_leader():
    red, blue = Scripted(FIND_BLUE[0], "shoot Z9"), Scripted(f"shoot {FROGS['red'][0]}")
    game, [(seat, _)] = play(red, blue)
    assert (game.forfeits[0].seat, seat, game.termination) == (0, 0, "illegal_move")
    assert (game.scores, game.winner, len(game.moves)) == ((10, -5), "bo", 2)
    assert game.detail == "ann made an illegal move: shoot Z9: the square is off the board"


def test_a_seat_that_may_retry_is_asked_until_its_move_is_legal():
    red = Persistent("?", "shoot Z9", *FIND_BLUE)
    game, _ = play(red, Scripted(FIND_RED[0]))
    assert red.calls[1:] == ["move", "retry", "retry", "move", "over"]
    assert (game.termination, len(game.moves)) == ("finished", 3)


def test_a_seat_that_cannot_begin_forfeits_with_one_repeatable_line_and_no_time():
    red, blue = Scripted(), Scripted(on_begin=CRASH)
    game, faults = play(red, blue)
    assert (game.forfeits[0].seat, game.termination, faults) == (1, "crash", [(1, CRASH)])
    assert game.detail == "bo crashed at 0x... again"
    assert (red.calls[1:], blue.calls[1:], game.timing[1]) == (["over"], [], (0, 0, 0, 0, None, 0))


def test_a_fault_in_game_over_is_reported_and_changes_no_result():
    blue = Scripted(FIND_RED[0])
    game, faults = play(Scripted(*FIND_BLUE, on_game_over=CRASH), blue)
    assert (game.winner, game.forfeits, faults, blue.calls[-1]) == ("ann", (), [(0, CRASH)], "over")


def test_any_other_exception_is_not_a_forfeit():
    with pytest.raises(OSError, match="disk"):
        play(Scripted(OSError("disk")), Scripted())


def test_a_game_can_be_stepped_and_goes_on_where_it_was_left():
    referee = loop.Referee(GAME, NAMES, [Scripted(*FIND_BLUE), Scripted(FIND_RED[0])], SEEDS)
    referee.begin()
    assert (referee.state.scores, referee.is_over) == ((0, 0), False)
    assert (next(referee.turns()), referee.state.scores) == (0, (5, 0))
    rest = [(mover, referee.state.scores) for mover in referee.turns()]
    assert (rest, referee.is_over) == ([(1, (5, 5)), (0, (13, 5))], True)
    assert referee.finish() == play(Scripted(*FIND_BLUE), Scripted(FIND_RED[0]))[0]


@pytest.mark.parametrize(
    ("scores", "offenders", "points", "winner"),
    [
        ((2, 1), [], (1, 0), "a"),
        ((1, 2), [], (0, 1), "b"),
        ((1, 1), [], (0.5, 0.5), None),
        ((2, 1), [0], (0, 1), "b"),
        ((1, 1), [1], (1, 0), "a"),
        ((1, 3, 2), [], (0, 1, 0.5), "b"),
        ((3, 3, 2), [], (0.75, 0.75, 0), None),
        ((-2, -2, 3), [0], (0, 0.5, 1), "c"),
        ((9, 0, 5, 0, 7), [0, 2], (0.125, 0.625, 0.125, 0.625, 1), "e"),
    ],
)
def test_points_are_the_share_of_the_others_that_a_seat_beat(scores, offenders, points, winner):
    game = record(players=tuple("abcde")[: len(scores)], scores=scores, **crashes(*offenders))
    assert (game.points, game.result, game.winner) == (points, points[0], winner)
