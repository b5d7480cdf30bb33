from pathlib import Path

import pytest

import arena
from driving import play, strategy, tournament

pytestmark = pytest.mark.processes("none", reports=False)


def test_each_view_is_the_one_that_the_mover_was_given():
    spy = strategy("spy", move="open('seen', 'a').write(repr(view) + '|')")
    results = play(spy, isolation="none")
    views, moves = list(results.views()), results.moves()
    assert [(ply, player, str(move)) for ply, player, _, move in views] == list(
        zip(moves.ply, moves.player, moves.move, strict=True)
    )
    assert all(move in view.legal_moves for *_, view, move in views)
    seen = "".join(f"{view!r}|" for _, player, view, _ in views if player == "spy")
    assert seen == Path("seen").read_text()
    assert list(results.views(game=2)) == views[results.games.moves[0] :]
    for game, message in ((3, "has no game 3"), ([1], "one game's number")):
        with pytest.raises(ValueError, match=message):
            results.views(game)


def test_a_pending_move_is_hidden_and_a_stand_in_has_no_name():
    players = "defector", strategy("quits", move="assert not view.my_moves")
    document = tournament(*players, game="prisoners_dilemma", rules={"turns": 2}, workers=1)
    views = arena.run(document, isolation="none").views(game=1)
    assert [(player, len(view.opponent_moves)) for _, player, view, _ in views] == [
        ("defector", 0),
        ("quits", 0),
        ("defector", 1),
        (None, 1),
    ]
