import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.frogfinder import IllegalMove, Move, Rules, Square, State, guess, shoot
from support import BLUE, RED, WORKED_GAME, random_game

SMALL_RULES = st.builds(
    Rules,
    size=st.integers(3, 5),
    frogs=st.integers(1, 4),
    guess_reward=st.integers(0, 9),
    miss_penalty=st.integers(0, 9),
    hit_penalty=st.integers(0, 9),
    finish_bonus=st.integers(0, 9),
    survivor_bonus=st.integers(0, 9),
    max_moves=st.integers(1, 40),
)


def after(*moves, rules=None):
    state = State(RED, BLUE, rules or Rules())
    for move in moves:
        state.apply(move)
    return state


def test_the_worked_game_move_by_move():
    state = State(RED, BLUE)
    for ply, (move, outcome, count, red, blue) in enumerate(WORKED_GAME):
        assert not state.is_over
        assert state.to_move == ("red", "blue")[ply % 2]
        state.apply(Move.parse(move))
        last = state.view("red").history[-1]
        assert last == (ply % 2 == 0, Move.parse(move), outcome, count)
        assert state.scores == (red, blue)
    assert state.is_over
    assert (state.scores["red"], state.scores.blue, state.scores[0]) == (25, -1, 25)


@pytest.mark.parametrize(
    ("moves", "why"),
    [
        (["shoot I9"], "own frog"),
        (["guess M1"], "off the board"),
        (["shoot A13"], "off the board"),
        (["shoot H9", "guess H9"], "shows a number"),
        (["guess G9", "shoot H1", "shoot G9"], "revealed frog"),
        ([*(row[0] for row in WORKED_GAME), "shoot H1"], "game is over"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(moves, why):
    state = after(*moves[:-1])
    before = state.view("red")
    with pytest.raises(IllegalMove, match=f"{moves[-1]}: .*{why}"):
        state.apply(moves[-1])
    assert state.view("red") == before


def test_a_missed_square_can_be_guessed_again():
    assert after("guess D4", "guess D4", "guess D4").scores == (-6, -3)


def test_the_bonus_is_paid_for_a_last_frog_that_was_shot():
    state = State(["A1"], ["B2"], Rules(size=2, frogs=1))
    state.apply("shoot B2")
    assert state.is_over
    assert state.scores == (-5 + 2 + 1, 5)


def test_the_move_limit_pays_no_bonus_unless_that_move_finishes():
    rules = Rules(size=2, frogs=1, max_moves=1)
    stopped, finished = State(["A1"], ["B2"], rules), State(["A1"], ["B2"], rules)
    stopped.apply("shoot A2")
    finished.apply("guess B2")
    assert (stopped.is_over, stopped.scores) == (True, (0, 0))
    assert (finished.is_over, finished.scores) == (True, (8, 0))


def test_a_copy_goes_its_own_way():
    state = after("shoot H9")
    twin = state.copy()
    twin.apply("guess I9")
    assert state.view("blue") == after("shoot H9").view("blue")
    state.apply("shoot I9")
    assert (state.scores, twin.scores) == ((5, -5), (0, 5))


@pytest.mark.parametrize(
    ("red", "why"),
    [(RED[:4], "needs 5 frogs"), ([*RED[:4], "G9"], "two frogs"), ([*RED[:4], "Z1"], "off the")],
)
def test_an_impossible_deal_is_refused(red, why):
    with pytest.raises(ValueError, match=why):
        State(red, BLUE)


@pytest.mark.parametrize(
    "rules",
    [{"size": 1}, {"size": 27}, {"frogs": 73}, {"frogs": 0}, {"frogs": True}, {"hit_penalty": -1}],
)
def test_an_impossible_rule_is_refused_by_name(rules):
    with pytest.raises(ValueError, match=next(iter(rules))):
        Rules(**rules)


@given(SMALL_RULES, st.integers())
def test_scores_add_up(rules, seed):
    *_, state = random_game(rules, seed)
    view = state.view("red")
    tally = {
        (mine, outcome): sum(e.mine == mine and e.outcome == outcome for e in view.history)
        for mine in (True, False)
        for outcome in ("found", "miss", "hit")
    }
    for mine, score in zip((True, False), state.scores, strict=True):
        lost = tally[not mine, "found"] + tally[not mine, "hit"]
        finished = tally[mine, "found"] + tally[mine, "hit"] == rules.frogs
        assert score == (
            rules.guess_reward * tally[mine, "found"]
            - rules.miss_penalty * tally[mine, "miss"]
            + rules.hit_penalty * (tally[not mine, "hit"] - tally[mine, "hit"])
            + finished * (rules.finish_bonus + rules.survivor_bonus * (rules.frogs - lost))
        )


@settings(max_examples=50)
@given(st.integers())
@pytest.mark.slow
def test_no_finished_standard_game_is_drawn(seed):
    *_, state = random_game(Rules(), seed)
    red, blue = state.scores
    lead = red - blue if state.view("red").frogs_to_find == 0 else blue - red
    assert lead % 3 == 2


@settings(max_examples=40)
@given(SMALL_RULES, st.integers())
def test_a_move_is_accepted_exactly_when_it_is_in_legal_moves(rules, seed):
    span = range(-1, rules.size + 1)
    moves = [act(Square(col, row)) for act in (shoot, guess) for col in span for row in span]
    for state in random_game(rules, seed):
        accepted = []
        for move in moves:
            try:
                state.copy().apply(move)
            except IllegalMove:
                continue
            accepted.append(move)
        assert tuple(accepted) == state.view(state.to_move).legal_moves
        assert bool(accepted) != state.is_over
