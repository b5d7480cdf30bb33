import pytest

from driving import log, play, program, strategy

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", ["process", "none", "program"])
def test_each_printed_line_has_its_game_and_move(kind):
    if kind == "program":
        turn = "top.append(0); print('turn', len(top))"
        player = program("a", top="top = []", start="top.clear()", move=turn, end="print('bye')")
    else:
        turn = "self.n += 1; print('turn', self.n)"
        player = strategy("a", init="self.n = 0", move=turn, end="print('bye')")
    results = play(player, isolation="none" if kind == "none" else "process")
    expected = []
    for game, moves in results.moves().query("player == 'a'").groupby("game"):
        expected += [f"[game {game}] [move {p}] turn {n}" for n, p in enumerate(moves.ply, 1)]
        expected.append(f"[game {game}] bye")
    assert len(expected) > 6
    assert log(results, "a").splitlines() == expected
