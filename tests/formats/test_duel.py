from collections import Counter
from itertools import count
from types import SimpleNamespace

import arena
from arena.formats.duel import DuelFormat
from driving import record

DUEL = DuelFormat(50, ("b", "a"), 0, 200, 0.05, 0.05)
SWEEP = next(wins for wins in count(1) if arena.sprt(wins, 0, 0, 0, 200).verdict)


def stored(**wins):
    return SimpleNamespace(count=sum(wins.values()), winners=lambda: Counter(wins))


def won_by_b(first, last):
    return [record(number, scores=(0, 1)) for number in range(first, last + 1)]


def numbers(batches):
    return [game.game for batch in batches for game in batch]


def test_the_test_is_of_the_first_players_lead_whatever_the_name_order():
    test = DUEL.test(Counter({"a": 2, "b": 5, None: 3}))
    assert test == arena.sprt(5, 3, 2, 0, 200)


def test_it_is_done_at_a_verdict_or_at_its_limit():
    runs = (
        stored(b=SWEEP - 1),
        stored(b=SWEEP),
        stored(a=20),
        stored(a=18, b=31),
        stored(a=18, b=32),
    )
    assert [(DUEL.is_done("ab", run), DUEL.outcome("ab", run)["verdict"]) for run in runs] == [
        (False, None),
        (True, "H1"),
        (True, "H0"),
        (False, None),
        (True, None),
    ]


def test_games_count_in_round_order_and_none_after_the_verdict():
    arrivals = iter([won_by_b(5, 30), won_by_b(3, 4), won_by_b(1, 2), won_by_b(31, 40)])
    assert numbers(DUEL.games_to_store(arrivals, stored())) == list(range(1, SWEEP + 1))
    assert numbers(arrivals)[0] == 31  # It did not wait for more.


def test_it_continues_from_the_stored_games():
    assert numbers(DUEL.games_to_store([won_by_b(4, 30)], stored(b=3))) == [*range(4, SWEEP + 1)]
