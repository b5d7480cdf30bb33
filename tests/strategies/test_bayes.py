from random import Random

import pytest

from arena.frogfinder import guess, position
from arena_strategies.bayes import Bayes
from arena_strategies.inference import frog_chances, number_entropies
from support import BLUE, RED

# Red knows that one frog is on K12 or K11.
EVEN_ODDS = position(
    ["A1", "A2", "A3", "A4", "L11"], ["K12", "E1", "E2", "E3", "E4"], ["shoot L12", "guess H1"]
)


def moves(player, view):
    return {player.choose_move(view, Random(seed)) for seed in range(20)}


def test_it_guesses_at_exactly_the_threshold_and_leaves_ties_to_the_rng():
    assert moves(Bayes(), EVEN_ODDS) == {guess("K11"), guess("K12")}


def test_it_shoots_below_the_threshold():
    assert {move.action for move in moves(Bayes(threshold=0.51), EVEN_ODDS)} == {"shoot"}


@pytest.mark.parametrize("risk_weight", [0, 6, 100])
def test_it_shoots_for_the_most_entropy_less_weighted_risk(risk_weight):
    view = position(RED, BLUE, ["shoot H9", "shoot H3"])
    chances, bits = frog_chances(view), number_entropies(view)
    worth = {square: bits[square] - risk_weight * chances[square] for square in chances}
    for move in moves(Bayes(risk_weight=risk_weight), view):
        assert worth[move.square] == pytest.approx(max(worth.values()))
