"""One set of invariants over every kind of game, and OpenSpiel's own checks."""

import json
import marshal
from random import Random

import pytest

import arena
from arena.game import IllegalMove
from arena.plugins.games import find_game
from arena.referee.observer import import_object
from driving import cli, code_blocks, tournament

OPENSPIEL = [
    "kuhn_poker",
    "leduc_poker",
    "tic_tac_toe",
    "phantom_ttt",
    "pig",
    "dots_and_boxes",
    "liars_dice",
    "hex(board_size=3)",
]
GAMES = ["frogfinder", "pig", "matches", *(f"openspiel:{name}" for name in OPENSPIEL)]
PLAYERS = "random", {"strategy": "random", "name": "other"}


@pytest.fixture(autouse=True)
def plugins(pig, install):
    files = {"matches.py": code_blocks("docs/games.md", "python")[0]}
    install("matches", files, {"matches": "matches"}, group="arena.plugins")


def snapshot(state):
    return state.scores, state.termination, [state.picture(viewer) for viewer in (None, 0, 1)]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("seed", range(3))
def test_the_invariants_of_the_protocol(name, seed):
    game, rng = find_game(name), Random(seed)
    game = game.with_rules(json.loads(json.dumps(dict(game.rules))))
    state, twin = game.start(Random(seed)), game.start(Random(seed))
    observers = [import_object(game.observer)() for _ in game.seats]
    moves, history = [], [snapshot(state)]
    while state.termination is None:
        observer = observers[state.to_move]
        view = observer.observe(marshal.loads(marshal.dumps(state.news_for(state.to_move))))
        for nonsense in ("", "no such move", "-1", "9" * 5000, "\0"):
            with pytest.raises(IllegalMove):
                state.apply(nonsense)
        assert snapshot(state) == history[-1]
        moves.append(state.apply(observer.spell(rng.choice(view.legal_moves))))
        twin.apply(moves[-1])
        history.append(snapshot(state))
        assert snapshot(twin) == history[-1]
        assert len(state.move_details()) == len(game.move_columns)
    for seat, observer in enumerate(observers):
        assert observer.observe(state.news_for(seat)).legal_moves == ()

    restored = game.restore(json.loads(json.dumps(state.setup)))
    assert snapshot(restored) == history[0]
    for move, expected in zip(moves, history[1:], strict=True):
        assert restored.apply(move) == move
        assert snapshot(restored) == expected


@pytest.mark.parametrize("name", ["pig", "matches", "openspiel:kuhn_poker"])
@pytest.mark.slow
def test_a_game_goes_through_the_whole_program(name):
    document = tournament(*PLAYERS, game=name, games_per_pair=12)
    results = arena.run(document, out="run")
    assert results.games.equals(arena.run(document, isolation="none").games)
    assert set(results.games.termination) == {"finished"}
    last = results.moves().groupby("game").last()
    assert list(last.score_1) == list(results.games.score_1)
    assert list(last.ply) == list(results.games.moves)
    assert f"Move {last.ply[1]} of" in cli("replay", "run", 1).stdout
    rows = cli("export", "run", "--format", "csv").stdout.splitlines()
    assert len(rows) == results.games.moves.sum() + 1
    assert ",-bank" not in "".join(rows)


@pytest.mark.slow
def test_turns_repeat_the_second_seat_starts_and_scores_are_fractions():
    results = arena.run(tournament(*PLAYERS, game="pig", games_per_pair=20))
    moves = results.moves()
    assert list(moves.query("ply == 1").player) == list(results.games.player_2)
    assert (moves.groupby("game").player.shift() == moves.player).any()
    assert (results.games.score_1 % 1 != 0).any()


@pytest.mark.slow
def test_random_tic_tac_toe_agrees_with_the_exact_shares():
    document = tournament(
        *PLAYERS, game="openspiel:tic_tac_toe", games_per_pair=4000, isolation="none"
    )
    shares = arena.run(document).seats.share
    # That is three standard errors of the largest share.
    assert list(shares) == pytest.approx([737 / 1260, 121 / 420, 8 / 63], abs=0.024)


@pytest.mark.parametrize("seat", [0, 1])
def test_a_kuhn_poker_view_depends_on_ones_own_card_alone(seat):
    def told(mine, theirs):
        state = find_game("openspiel:kuhn_poker").restore([mine, theirs][:: 1 - 2 * seat])
        seen = []
        for move in ("0", "1", "0"):
            seen.append((state.news_for(seat), state.picture(seat)))
            state.apply(move)
        return [*seen, state.news_for(seat)]

    assert told(0, 1) == told(0, 2) != told(1, 2)


@pytest.mark.slow
def test_a_child_needs_no_openspiel(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import sys\nclass Bot:\n    plays = 'openspiel:*'\n    def choose_move(self, view):\n     "
        "   assert 'pyspiel' not in sys.modules\n        return"
        " view.legal_moves[view.move_names.index('Bet')]"
    )
    assert (
        arena.run(
            tournament("bot.py", "random", game="openspiel:kuhn_poker")
        ).standings.forfeits.sum()
        == 0
    )


@pytest.mark.parametrize(
    ("name", "rules", "why"),
    [
        ("matrix_rps", {}, "do not take turns"),
        ("hearts", {}, "not for two players"),
        ("kuhn_poker", {"players": 3}, "3 players"),
        ("negotiation", {}, "samples chance"),
        ("kuhn_pokr", {}, 'Did you mean "openspiel:kuhn_poker"'),
        ("hex(colour=1)", {}, "OpenSpiel says"),
    ],
)
def test_other_kinds_of_game_are_refused_with_the_reason(name, rules, why):
    with pytest.raises(arena.ArenaError, match=why) as caught:
        arena.run(tournament(*PLAYERS, game=f"openspiel:{name}", rules=rules))
    assert caught.value.exit_status == 2
