from dataclasses import replace
from itertools import count

import pytest

import arena
from arena.referee.openings import pair_of
from arena.results.wording import duel_verdict
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.matches import GameDigest
from driving import record
from made_up import earlier_name_wins, game, played

DUEL = DuelFormat(50, ("b", "a"), 0, 200, 0.05, 0.05)
SWEEP = next(wins for wins in count(1) if arena.sprt(wins, 0, 0, 0, 200).verdict)


class Stored:
    def __init__(self, a=0, b=0, draws=0):
        self._scores = [(1, 0)] * a + [(0, 1)] * b + [(0, 0)] * draws
        self.count = len(self._scores)

    def digests(self):
        return (GameDigest.of(record(scores=scores)) for scores in self._scores)


def won_by_b(first, last):
    return [record(number, scores=(0, 1)) for number in range(first, last + 1)]


def numbers(batches):
    return [game.game for batch in batches for game in batch]


def test_the_test_is_of_the_first_players_lead_whatever_the_name_order():
    test = DUEL.test(Stored(a=2, b=5, draws=3))
    assert (test.wins, test.draws, test.losses) == (5, 3, 2)
    assert test.llr == arena.sprt(5, 3, 2, 0, 200).llr


def test_it_is_done_at_a_verdict_or_at_its_limit():
    runs = Stored(b=SWEEP - 1), Stored(b=SWEEP), Stored(a=20), Stored(18, 31), Stored(18, 32)
    assert [(DUEL.is_done("ab", run), DUEL.outcome("ab", run)["verdict"]) for run in runs] == [
        (False, None),
        (True, "H1"),
        (True, "H0"),
        (False, None),
        (True, None),
    ]


def test_games_count_in_round_order_and_none_after_the_verdict():
    arrivals = iter([won_by_b(5, 30), won_by_b(3, 4), won_by_b(1, 2), won_by_b(31, 40)])
    assert numbers(DUEL.games_to_store(arrivals, Stored())) == list(range(1, SWEEP + 1))
    assert numbers(arrivals)[0] == 31  # It did not wait for more.


def test_it_continues_from_the_stored_games():
    assert numbers(DUEL.games_to_store([won_by_b(4, 30)], Stored(b=3))) == [*range(4, SWEEP + 1)]


def duel(play, limit=1000, **settings):
    kind = DuelFormat(limit, ("a", "b"), **settings)
    return kind.test(played(kind, "ab", play, kind.paired, kind.zero_sum))


def test_it_stops_undecided_once_it_only_repeats():
    test = duel(earlier_name_wins)
    assert (test.wins, test.distinct_games, test.verdict) == (22, 2, None)
    assert test.llr == arena.sprt(2, 0, 0).llr
    assert "since they were only repeating" in duel_verdict.conclusion(test)


def test_games_that_differ_still_decide_it():
    assert duel(lambda pairing: earlier_name_wins(pairing, pairing.game)).verdict == "H1"


def test_with_pairs_it_tests_the_pairs_and_ends_after_a_whole_one():
    def play(pairing):
        """Of every three pairs, a wins one, and the first seat wins the other two."""
        if pair_of(pairing.round_number) % 3:
            return game(1, pairing.game)
        return earlier_name_wins(pairing, pairing.game)

    test = duel(play, paired=True)
    won, pairs = (test.wins - test.losses) // 2, test.games // 2
    assert (test.games % 2, test.verdict) == (0, "H1")
    assert test.llr == pytest.approx(arena.sprt(pairs=[0, 0, pairs - won, 0, won]).llr)


def rare_large_wins(pairing):
    """a wins one game in three, by five times as much as it loses the others by."""
    score = -1 if pairing.round_number % 3 else 5
    return game(score if pairing.players[0] == "a" else -score, pairing.game)


def test_in_a_zero_sum_game_that_is_ranked_by_score_it_tests_the_score():
    test = duel(rare_large_wins, rank_by="score", zero_sum=True)
    assert (test.verdict, test.wins < test.losses) == ("H1", True)
    assert test.elo == pytest.approx(800 / 2.302585 * 1 / 8**0.5, rel=0.02)
    assert "a is stronger than b" in duel_verdict.conclusion(test)
    assert duel(rare_large_wins, zero_sum=True).verdict == "H0"


def test_in_any_other_it_gives_both_means_and_no_verdict():
    def play(pairing):
        scores = tuple(204 if name == "a" else 199 for name in pairing.players)
        return {"scores": scores, "setup": pairing.game}

    test = duel(play, 300, rank_by="score")
    text = " ".join([*duel_verdict.scoreline(test), duel_verdict.conclusion(test)])
    assert (test.games, test.verdict, test.mean_scores) == (300, None, (204, 199))
    assert "a scored 204 on average, and b 199" in text
    assert ("stronger" in text, "Elo" in text) == (False, False)


@pytest.mark.parametrize(
    ("games", "lead"),
    [
        ({"a": 1, "b": 1}, "Elo unknown: too few games"),
        ({"b": 2}, "Elo unknown: too few games"),
        ({"b": 30}, "Elo too one-sided to tell"),
        ({"draws": 30}, "Elo +0 ± 40"),
    ],
)
def test_the_scoreline_says_truly_why_it_has_no_elo(games, lead):
    test = replace(DUEL, elo1=20).test(Stored(**games))
    assert duel_verdict.scoreline(test)[0].endswith(lead)
