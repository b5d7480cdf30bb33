from types import SimpleNamespace

import pytest

from arena.authoring.tuning.candidates import Candidate
from arena.authoring.tuning.comparison import compare

GAINS = [1, 0.5] * 50


def compared(line_of, gains=GAINS, paired=False):
    def play(sides, games, skip):
        for side, results in zip(sides, (gains, [0] * len(gains)), strict=True):
            side.results = list(results)
            for number, result in enumerate(results):
                side.repeats.add("abc", 0, line_of(number), 9, result)

    search = SimpleNamespace(in_cycles=int, games=0, paired=paired)
    return compare(lambda _: SimpleNamespace(play=play), search, Candidate(1, {}), len(gains))


def test_a_gain_is_sure_only_if_the_games_differ():
    new, repeated = compared(lambda number: number), compared(lambda number: number % 2)
    assert (new.distinct_games, repeated.distinct_games) == (100, 2)
    assert new.margin < new.gain == repeated.gain < repeated.margin


def test_with_pairs_the_error_is_that_of_the_pairs_means():
    gains = [1, 1, 0, 0] * 25
    alone, paired = (compared(lambda number: number, gains, each) for each in (False, True))
    assert paired.error == pytest.approx(2**0.5 * alone.error, rel=0.01)
