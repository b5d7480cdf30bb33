import pytest

from arena.results.storage import logs
from driving import log, play, program, strategy
from in_process import processes

pytestmark = [pytest.mark.slow, pytest.mark.processes("players", reports=False)]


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


@pytest.mark.parametrize(
    "top, move",
    [
        ("", "print('so far', end='')"),
        ("", "sys.stderr.writelines(['so ', 'far'])"),
        ("", "sys.stdout.buffer.write(b'so far')"),
        ("say = sys.stdout.write", "say('so far')"),
        (
            "say = sys.stdout.write; sys.stdout.write = lambda s: say('so ' + s)",
            "sys.stdout.write('far')",
        ),
    ],
)
def test_an_unfinished_line_has_its_move_however_it_is_written(top, move):
    results = play(strategy("a", top=f"import sys\n{top}", move=move), games=1)
    plies = results.moves().query("player == 'a'").ply
    assert len(plies) > 1
    assert log(results, "a").splitlines() == [f"[game 1] [move {ply}] so far" for ply in plies]


def test_a_log_that_was_capped_still_says_so_after_its_games_are_reused(monkeypatch):
    monkeypatch.setattr(logs, "_MAX_BYTES", 1000)
    loud = strategy("a", move="print('x' * 2000)")
    with processes("none", reports=False):
        first = play(loud, isolation="none")
        monkeypatch.setattr(logs, "_MAX_BYTES", 9000)  # As if few of its lines were reused.
        (first.folder / "logs/a.log").write_text(log(first, "a") + " " * 9000)
        again = play(loud, isolation="none", reuse=first.folder)
    assert logs.Logs(again.folder, ["a"]).is_capped("a")
