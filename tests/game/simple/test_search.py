"""`view.state()`, and what it must not give away."""

import marshal
import pickle
from pathlib import Path
from random import Random

import pytest

import arena
from arena.game.pictures import as_text
from arena.game.simple.adapter import progress_of
from driving import forfeits, require_sandbox, tournament
from own_games import BIDS, LIARS_DICE, RACE, REVERSI, TIC_TAC_TOE, adding, game_from, save, view_of

MINIMAX = """
VALUES = {}

def value(game):
    if (key := str(game.board)) not in VALUES:
        ends = [value(after(game, move)) for move in game.legal_moves()]
        x, o = game.scores()
        VALUES[key] = (min if game.to_move else max)(ends) if ends else x - o
    return VALUES[key]

def after(game, move):
    game = game.copy()
    game.play(move)
    return game

def choose_move(view):
    game = view.state()
    return (min if view.seat else max)(view.legal_moves, key=lambda m: value(after(game, m)))
"""


def children(game):
    for move in game.legal_moves():
        child = game.copy()
        child.play(move)
        yield child


def test_tic_tac_toe_has_255168_games():
    known = {}

    def games(game):
        if (key := str(game.board)) not in known:
            known[key] = sum(map(games, children(game))) or 1
        return known[key]

    assert games(view_of(game_from(TIC_TAC_TOE).start(Random(0))).state()) == 255_168


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_minimax_never_loses_tic_tac_toe_in_the_sandbox():
    require_sandbox()
    Path("minimax.py").write_text(MINIMAX)
    document = tournament(
        "minimax.py",
        "random",
        game=save(TIC_TAC_TOE),
        games_per_pair=100,
        limits={"move_seconds": 10},
    )
    row = arena.run(document).standings.set_index("player").loc["minimax"]
    assert (row.games, row.losses, row.forfeits, row.wins > 70) == (100, 0, 0, True)


@pytest.mark.slow
def test_the_guides_reversi_is_short_and_has_the_known_counts_of_positions():
    assert len(REVERSI.splitlines()) < 50
    level, counts = [view_of(game_from(REVERSI).start(Random(0))).state()], []
    for depth in range(1, 7):
        counts.append(sum(len(game.legal_moves()) for game in level))
        level = [child for game in level for child in children(game)] if depth < 6 else []
    assert counts == [4, 12, 56, 244, 1396, 8200]


SHARED = adding(init="self.same = self.totals")
PRIVATE = adding(
    init="self.same, self._seen, self._roll = self.totals, set(), rng.randint",
    play="self._seen.add(move)",
) | {"self.rng.randint(": "self._roll("}


@pytest.mark.parametrize("changes", [SHARED, PRIVATE], ids=["public", "private"])
def test_a_state_is_a_new_copy_that_rolls_the_strategys_own_dice(changes):
    state, rng = game_from(RACE, changes, goal=999).start(Random(1)), Random(7)
    state.apply("walk")
    view = view_of(state, rng=rng)
    game = view.state()
    for each in (game, game.copy(), game.copy().copy()):
        each.play("roll")
    expected = Random(7)
    first, _, third = (expected.randint(1, 6) for _ in range(3))
    assert (game.rng is rng, game.rolls, each.rolls) == (True, [first], [third])
    assert (each.same is each.totals, each.totals is game.totals) == (True, False)
    assert view.state().totals == list(view_of(state).totals) == [1, 0]
    assert getattr(view.state(), "_seen", {"walk"}) == {"walk"}


@pytest.mark.parametrize("changes", [SHARED, PRIVATE], ids=["public", "private"])
def test_what_a_seat_is_sent_does_not_depend_on_the_rolls_to_come(changes):
    game, sent, next_rolls = game_from(RACE, changes, goal=999), {}, {}
    for seed in range(60):
        state = game.start(Random(seed))
        state.apply("roll")
        [past] = view_of(state).rolls
        sent.setdefault(past, set()).add(marshal.dumps(state.news_for(1), 2))
        state.apply("roll")
        next_rolls.setdefault(past, set()).add(view_of(state).rolls[1])
    assert [len(messages) for messages in sent.values()] == [1] * 6
    assert min(map(len, next_rolls.values())) > 1


def test_in_a_game_the_copys_generator_is_the_strategys_rng():
    def choose_move(view, rng):
        return "roll" if view.state().rng is rng else "walk"

    assert set(arena.play_game(choose_move, choose_move, game=save(RACE)).moves) == {"roll"}


def test_a_strategy_may_clone_a_state_in_its_own_way():
    game = view_of(game_from(RACE).start(Random(1))).state()
    clone = object.__new__(type(game))
    vars(clone).update(vars(game), totals=[0, 0])
    clone.play("walk")
    assert (clone.copy().totals, game.totals) == ([1, 0], [0, 0])


def test_not_even_a_pickle_of_the_game_has_its_seed():
    state = game_from(RACE).start(Random(1))
    state.apply("roll")
    assert state.setup.encode() not in pickle.dumps(vars(progress_of(state).game))


@pytest.mark.parametrize(
    "changes",
    [
        adding(init="self._deck = rng.sample(range(9), 9)"),
        adding(init="self._deck = 0", play="self._deck = self.rng.random()"),
        adding(init="self._deck = __import__('random').Random(rng.random())"),
    ],
    ids=["at the start", "later", "as a generator"],
)
def test_chance_in_a_private_attribute_is_refused_before_any_seat_is_sent_it(changes):
    with pytest.raises(arena.ArenaError, match=r"chance decides the private attribute self\._deck"):
        game_from(RACE, changes).start(Random(1)).apply("walk")


def test_changing_only_a_secret_changes_no_byte_that_another_seat_is_sent():
    game, told = game_from(LIARS_DICE, {'"bids": self.bids': '"turns": len(self.bids)'}), set()
    for hand, bid in ([1, 1, 1], "1 2"), ([6, 5, 4], "3 3"):
        state = game.start(Random(1))
        progress_of(state).game.hands[1] = hand
        before = state.news_for(0)
        state.apply("1 1")
        state.apply(bid)
        told.add((marshal.dumps(before, 2), as_text(state.picture(0)), state.picture(0).caption))
    assert len(told) == 1
    assert ("second's hand: [6, 5, 4]" in state.picture(None).text, state.picture(1).caption) == (
        True,
        "plays (3, 3)",
    )


def test_a_game_with_secrets_gives_no_state_and_no_other_seats_legal_moves():
    view = view_of(game_from(LIARS_DICE).start(Random(1)), seat=1)
    assert (sorted(vars(view)), view.legal_moves) == (["bids", "hand", "legal_moves", "seat"], ())
    with pytest.raises(ValueError, match="has no state"):
        view.state()


def test_a_pending_move_changes_no_byte_that_another_seat_is_sent():
    game, told = game_from(BIDS), set()
    for bid in "123":
        state = game.start(Random(1))
        state.apply(bid)
        told.add(marshal.dumps(state.news_for(1), 2))
    assert len(told) == 1


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_only_a_game_with_perfect_information_can_be_read_or_imported():
    require_sandbox()
    move = "def choose_move(view):\n    {}\n    return view.legal_moves[0]\n"
    Path("reader.py").write_text(move.format("open('game.py').read()"))
    Path("importer.py").write_text("import game\n" + move.format("game.__name__"))
    players = "reader.py", "importer.py", "random"
    assert forfeits(arena.run(tournament(*players, game=save(RACE), games_per_pair=1))) == []
    hidden = arena.run(tournament(*players, game=save(LIARS_DICE)))
    assert "reader raised PermissionError" in forfeits(hidden)[0]
    assert "game is part of a game with secrets" in hidden.players.reason[0]
    with pytest.raises(ValueError, match=r"the sandbox cannot hide .*game.py"):
        arena.run(
            tournament({"strategy": "reader.py", "files": ["game.py"]}, "random", game="game.py")
        )
