"""No seat can learn another's pending move."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.referee import loop
from arena.referee.observer import import_object
from arena.referee.plugins.games import find_game
from arena.referee.seat import Seat
from arena.referee.seeds import game_seeds
from driving import code_blocks

GAMES = {
    name: find_game(name, rules)
    for name, rules in {
        "prisoners_dilemma": {"turns": 6, "noise": 0.3},
        "openspiel:goofspiel": {"players": 3, "num_cards": 4},
        "openspiel:oshi_zumo": {"coins": 6, "min_bid": 1},
        "openspiel:matching_pennies_3p": {},
        "openspiel:snake": {"players": 4},
        "openspiel:repeated_game(stage_game=matrix_rps(),num_repetitions=4)": {},
    }.items()
}


class Recorder(Seat):
    """Notes what it is sent, and plays at random, but differently at one move of the game."""

    def __init__(self, game, seat, sent, changed_ply):
        self.observer, self.seat, self.sent = import_object(game.observer)(), seat, sent
        self.changed_ply, self.seconds = changed_ply, []

    def begin(self, seed, seat, bank):
        self.rng = Random(seed)

    def choose_move(self, news):
        self.sent.append((self.seat, repr(news)))
        legal = self.observer.observe(news).legal_moves
        place = self.rng.randrange(len(legal)) + (len(self.sent) == self.changed_ply)
        return self.observer.spell(legal[place % len(legal)])

    def game_over(self, news):
        pass


def play(game, seed, changed_ply=None):
    sent, steps = [], []

    def watch(state):
        pictures = [state.picture(seat) for seat in range(len(game.seats))]
        steps.append((state.has_pending_moves, state.scores, pictures))

    seats = [Recorder(game, seat, sent, changed_ply) for seat in range(len(game.seats))]
    seeds = game_seeds(str(seed), game.seats, 1, {})
    referee = loop.Referee(game, game.seats, seats, seeds)
    referee.begin()
    watch(referee.state)
    for _ in referee.turns():
        watch(referee.state)
    return referee.finish().moves, sent, steps


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), data=st.data())
@pytest.mark.slow
def test_changing_a_pending_move_changes_nothing_that_another_seat_is_sent(name, seed, data):
    moves, sent, steps = play(GAMES[name], seed)
    ply = data.draw(st.sampled_from([ply for ply, step in enumerate(steps) if step[0]]))
    end = next(later for later in range(ply, len(steps)) if not steps[later][0])
    other_moves, other_sent, other_steps = play(GAMES[name], seed, ply)
    mover = sent[ply - 1][0]
    assert other_sent[:end] == sent[:end]
    for (_, *first), (_, *second) in zip(steps[ply:end], other_steps[ply:end], strict=True):
        for scores, pictures in (first, second):
            pictures[mover] = scores
        assert first == second
    if name == "prisoners_dilemma":
        assert other_moves[ply - 1] != moves[ply - 1]


def test_a_pending_move_shows_to_its_own_seat_and_to_the_referee():
    state = GAMES["prisoners_dilemma"].restore([[], []])
    state.apply("D")
    captions = [state.picture(viewer).caption for viewer in (None, 0, 1)]
    assert captions == ["chooses D", "chooses D", "has chosen"]
    state.apply("C")
    assert state.picture(0).caption == "has chosen; D against C"


def test_the_docs_example_keeps_the_promises():
    found = {}
    exec("".join(code_blocks("docs/reference/games.md", "python")), found)
    found["test_it_keeps_the_promises"]()
    state = found["LowestUniqueBid"]().start(Random())
    for bid in "113":
        state.apply(bid)
    assert state.scores == [0, 0, 1]


def test_a_check_that_keeps_the_move_is_found_out():
    found = {}
    code = code_blocks("docs/reference/games.md", "python")[1].replace(
        '"bids": self.bids', '"x": self.x'
    )
    code = code.replace("bids = ()", "bids = x = ()").replace(
        "return move", "self.x = move; return move"
    )
    exec(code, found)
    with pytest.raises(arena.ArenaError, match="shows a pending move"):
        arena.check_game(found["LowestUniqueBid"]())
