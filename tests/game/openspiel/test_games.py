"""Loading and judging OpenSpiel's games, and what a strategy sees of them."""

import pickle
from copy import deepcopy
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from random import Random

import numpy as np
import pyspiel
import pytest

import arena
from arena.game import Simultaneous
from arena.game.openspiel.view import Observer
from arena.referee.plugins.games import find_game
from arena.report.board import seat_named
from arena.results.storage import store
from arena.results.storage.saved_run import SavedRun
from arena.tournament.config.settings import read_settings
from arena_strategies.random import RandomMoves
from driving import tournament

pytestmark = pytest.mark.processes("none", reports=False)

PLAYERS = "random", {"strategy": "random", "name": "other"}


def loaded(name, **rules):
    settings = read_settings(tournament(game=f"openspiel:{name}", rules=rules))
    return find_game(settings.game, settings.rules)


def views(game):
    """Yield the view on each turn of a random game, with OpenSpiel's text for the position."""
    rng, observers = Random(1), [Observer() for _ in game.seats]
    state = game.start(rng)
    while state.termination is None:
        view = observers[state.to_move].observe(state.news_for(state.to_move))
        yield view, str((state.wrapped if isinstance(state, Simultaneous) else state)._state)
        state.apply(str(rng.choice(view.legal_moves)))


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
@pytest.mark.processes("players", reports=False)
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
    ("name", "rules", "seats", "spelling"),
    [
        ("crazy_eights", {"players": 2}, 2, "crazy_eights(players=2)"),
        ("kuhn_poker(players=10)", {"players": 8}, 8, "kuhn_poker(players=8)"),
        ("hanabi", {"players": 3}, 3, "hanabi(players=3)"),
        ("misere", {"game": "hex(board_size=3)"}, 2, "misere(game=hex(board_size=3"),
        ("turn_based_simultaneous_game(game=goofspiel())", {"game": {"players": 3}}, 3, "turn_"),
        ("repeated_game", {"stage_game": "matrix_pd", "num_repetitions": 3}, 2, "repeated_game("),
        ("liars_dice_ir", {"dice_sides": 3}, 2, "liars_dice_ir(dice_sides=3)"),
        ("quoridor", {"wall_count": 0}, 2, "quoridor(ansi_color_output=False,board_size=9,"),
        ("restricted_nash_response", {"game": "kuhn_poker", "p": 1}, 2, "restricted_nash"),
        ("lewis_signaling", {}, 2, "lewis_signaling()"),
    ],
)
def test_a_game_is_judged_and_spelled_with_its_rules(name, rules, seats, spelling):
    game = loaded(name, **rules)
    view, _ = next(views(game))
    assert view.game.startswith(spelling)
    assert len(game.seats) == pyspiel.load_game(view.game).num_players() == seats


@pytest.mark.parametrize(
    ("name", "rules", "why"),
    [
        ("hearts", {}, "needs at least four players"),
        ("kuhn_poker", {"players": 9}, r"\[rules\] it has 9 players, and Arena seats 2 to 8"),
        ("2048", {}, "cannot be played: it has 1 player"),
        ("misere", {}, "cannot be played: OpenSpiel says: Missing parameter game"),
        ("misere", {"game": "nothing()"}, "Unknown game 'nothing'"),
        ("negotiation", {}, "samples chance"),
        ("misere(game=add_noise(game=nim(),epsilon=0.1,seed=1))", {}, "games played before"),
        ("kuhn_pokr", {}, 'Did you mean "openspiel:kuhn_poker"'),
        ("hex(colour=1)", {}, "Unknown parameter 'colour'"),
        ("hex(board_size=1", {}, "OpenSpiel says"),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_with_one_reason(name, rules, why, capfd):
    with pytest.raises(arena.ArenaError, match=why) as caught:
        arena.run(tournament(*PLAYERS, game=f"openspiel:{name}", rules=rules))
    assert (caught.value.exit_status, capfd.readouterr().err) == (2, "")


@pytest.mark.parametrize(
    ("names", "rank_by", "zero_sum"),
    [
        ("chess backgammon liars_dice maedn matrix_rps misere(game=nim())", "wins", True),
        ("kuhn_poker leduc_poker gin_rummy skat euchre cribbage matrix_brps", "score", True),
        (
            "backgammon(scoring_type=full_scoring) dots_and_boxes(utility_margin=true)",
            "score",
            True,
        ),
        ("hanabi lewis_signaling matrix_pd hearts", "score", False),
    ],
)
def test_only_games_that_are_simply_won_or_lost_are_ranked_by_wins(names, rank_by, zero_sum):
    assert {(game.rank_by, game.zero_sum) for game in map(loaded, names.split())} == {
        (rank_by, zero_sum)
    }


@pytest.mark.parametrize(
    "name", ["euchre", "spades", "tiny_bridge_4p", "cribbage(players=4)", "skat", "dou_dizhu"]
)
def test_partners_win_together(name):
    players = [RandomMoves] * len(loaded(name).seats)
    games = [arena.play_game(*players, game=f"openspiel:{name}", seed=seed) for seed in range(6)]
    for game in games:
        best = max(game.scores)
        if min(game.scores) < best:
            assert game.points == tuple(float(score == best) for score in game.scores)
    assert any(game.points.count(1) == 2 for game in games)


def test_in_kuhn_poker_the_equilibrium_wins_a_ninth_of_a_chip_with_fewer_of_the_hands():
    bets = {"1pb": 1 / 3, "2pb": 1, "0p": 1 / 3, "2p": 1, "1b": 1 / 3, "2b": 1}
    game = loaded("kuhn_poker")

    def expected(deal, seat, moves=()):
        """Return the equilibrium's mean score and points against always betting."""
        state = game.restore(deal)
        for move in moves:
            state.apply(move)
        if state.termination:
            return np.array([state.scores[seat], state.scores[seat] > 0])
        known = state.news_for(seat)[0]["information_state"]
        bet = bets.get(known, 0) if state.to_move == seat else 1
        after = (expected(deal, seat, (*moves, move)) for move in "01")
        return sum(chance * each for chance, each in zip((1 - bet, bet), after, strict=True))

    results = [expected(deal, seat) for deal in permutations(range(3), 2) for seat in (0, 1)]
    assert list(np.mean(results, axis=0)) == pytest.approx([1 / 9, 7 / 18])
    assert game.rank_by == "score"


@pytest.mark.parametrize("name", ["chess", "misere(game=antichess())", "einstein_wurfelt_nicht"])
def test_the_seat_that_moves_second_is_called_black_and_still_answers_to_first(name):
    game = loaded(name)
    assert game.seats[game.start(Random(1)).to_move] == "white"
    assert [seat_named(game, seat) for seat in ("Black", "first", "white")] == [0, 0, 1]


@pytest.mark.parametrize("name", ["connect_four", "pig(players=3,winscore=9)", "goofspiel"])
def test_state_is_a_new_copy_of_the_position_of_its_view(name):
    seen = list(views(loaded(name)))
    for view, text in seen:
        state = view.state()
        assert (str(state), tuple(state.legal_actions(view.seat))) == (text, view.legal_moves)
        state.apply_action(state.legal_actions()[0])
        assert str(view.state()) == text
    view, text = seen[2]
    assert str(deepcopy(view).state()) == str(pickle.loads(pickle.dumps(view)).state()) == text


@pytest.mark.parametrize(
    "name",
    ["kuhn_poker", "goofspiel(imp_info=True)", "turn_based_simultaneous_game(game=blotto())"],
)
def test_a_game_with_secrets_sends_no_history_and_has_no_state(name):
    game = loaded(name)
    assert game.start(Random(1)).news_for(1)[1] is None
    with pytest.raises(ValueError, match="hides information"):
        next(views(game))[0].state()


def test_a_rule_that_an_older_run_did_not_store_counts_as_changed_once_it_is_set():
    document = tournament(*PLAYERS, game="openspiel:hanabi", isolation="none")
    spec = SavedRun(arena.run(document, out="run").folder).spec
    store.create(Path("run"), replace(spec, conditions=replace(spec.conditions, rules={})))
    with pytest.raises(ValueError, match="ranks changed from None to 3"):
        arena.run({**document, "rules": {"ranks": 3}}, resume="run")
    assert arena.run(document, resume="run").is_complete
