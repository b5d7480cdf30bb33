import io
from pathlib import Path

import chess.pgn
import pytest

import arena
from driving import strategy, tournament
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

NOTING = """\
def choose_move(view, rng, note):
    note(**({"mate": -3} if view.seat else {"score": 31}), depth=12)
    return rng.choice(view.legal_moves)
"""


def exported(*players, **settings):
    """Return a run's results, and its games as python-chess reads them."""
    results = arena.run(tournament(*players, game="openspiel:chess", **settings), quiet=True)
    invoke("export", results.folder, "--output", "games.pgn")
    stream = io.StringIO(Path("games.pgn").read_text())
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert [game.errors for game in games] == [[], []]
    return results, games


def test_python_chess_reads_back_the_moves_the_opening_and_the_scores():
    Path("bot.py").write_text(NOTING)
    results, games = exported("a=bot.py", "b=bot.py", openings=2)
    for game in games:
        moves = results.moves([int(game.headers["GameNumber"])])
        assert [node.san() for node in game.mainline()] == list(moves.action)
        assert game.headers["White"] == moves.player[2]
        assert game.headers["Result"] == game.end().board().result(claim_draw=True)
        comments = [node.comments for node in game.mainline()]
        assert comments[:4] == [["book"], ["book"], ["-M3/12"], ["+0.31/12"]]


@pytest.mark.parametrize("rank_by", ["wins", "score"])
def test_a_forfeit_ends_the_game_and_a_players_text_stays_text(rank_by):
    name = 'Zoë "} 1-0'
    bot = {**strategy("bot", move="raise ValueError('} e4 {')"), "name": name}
    _, games = exported(bot, "random", rank_by=rank_by)
    by_result = {game.headers["Result"]: game for game in games}
    assert [len(list(by_result[result].mainline())) for result in ("0-1", "1-0")] == [0, 1]
    assert by_result["0-1"].headers["White"] in (name, 'Zoë \\"} 1-0')
    assert '[White "Zoë \\"} 1-0"]' in Path("games.pgn").read_text()
    assert by_result["0-1"].headers["Termination"] == "abandoned"
    assert "ValueError" in by_result["0-1"].comments[0]


def test_only_chess_is_exported_as_pgn():
    run = arena.run(tournament("random", "b=random", game="openspiel:tic_tac_toe"), quiet=True)
    done = invoke("export", run.folder, "--output", "games.pgn", status=2)
    assert "PGN is for openspiel:chess, and this run's game is openspiel:tic_tac_toe" in done.stderr
    assert not Path("games.pgn").exists()
