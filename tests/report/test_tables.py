import io
import os
import subprocess
from pathlib import Path

import pytest
from rich.cells import cell_len
from rich.console import Console

import arena
from arena.report.tables import print_run
from arena.report.terminal import print_table
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.results.wording.layout import numbers
from arena.results.wording.verdict import points
from driving import ARENA, SMALL, cli, flat, tournament, write

pytestmark = pytest.mark.processes("none", reports=False)


def shown(results, width=80):
    out = Console(file=io.StringIO(), width=width)
    print_run(out, Summary(SavedRun(results.folder)))
    return out.file.getvalue()


@pytest.mark.slow
def test_thirty_players_fit_80_columns_with_every_number_whole():
    names = [
        f"[b]a rather long name for player 蛙 {n}" if n < 3 else f"player {n}" for n in range(30)
    ]
    players = [{"strategy": "scatter", "name": name} for name in names]
    results = arena.run(tournament(*players, rules=SMALL, games_per_pair=1), out="run")
    text = shown(results)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "…" not in text
    standings, _, rest = text.partition("Crosstable")
    for row in results.standings.itertuples():
        assert f"{row.wins} {row.draws} {row.losses} {row.win_rate:.1%}" in flat(standings)
    cells = [word for word in rest.partition("Red against")[0].split()[3:] if word.count("-") == 2]
    assert sorted(cells) == sorted(
        f"{p.wins}-{p.draws}-{p.losses}" for p in results.pairs.itertuples()
    )
    assert "need more games" in flat(text)
    assert "1~" in standings or "2~" in standings
    assert text.splitlines()[-1] == "The files are in run"


@pytest.mark.parametrize("width", [10, 30, 80])
def test_a_number_is_never_cut_however_narrow_the_terminal(width):
    out = Console(file=io.StringIO(), width=width)
    values = [10**n for n in range(6, 15)]
    print_table(out, "", [numbers("#", [1])], [numbers("n", [value]) for value in values])
    assert {f"{value:,}" for value in values} <= set(out.file.getvalue().split())


@pytest.mark.slow
def test_a_clear_win_is_stated_with_its_margin_and_no_caveat():
    text = shown(arena.run(tournament("deducer", "random", games_per_pair=10)))
    assert "deducer wins with 10 of 10 points, 10 ahead of random." in text
    assert not any(word in text for word in ("~", "more games", "Forfeits"))


@pytest.mark.slow
def test_an_ascii_terminal_does_no_harm():
    arena.run(tournament("random", "蛙=scatter", rules=SMALL), out="run")
    output = cli("report", "run", env={**os.environ, "PYTHONIOENCODING": "ascii"}).stdout
    assert output.isascii()
    assert "\\u86d9" in output


@pytest.mark.slow
def test_a_closed_pipe_does_no_harm():
    file = write(tournament("random", "scatter", rules=SMALL, workers=1, isolation="none"))
    arena.run(file, out="run")
    for command in (["run", file, "--out", "piped"], ["export", "run"], ["replay", "run", "1"]):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([*ARENA, *command], stdout=writer, stderr=subprocess.PIPE)
        os.close(writer)
        assert (done.returncode, done.stderr) == (0, b"")
    assert Path("piped/games.csv").read_bytes() == Path("run/games.csv").read_bytes()


def test_points_keep_their_quarters():
    assert [*map(points, (0, 0.25, 10, 1200.5, 2 / 3))] == ["0", "0.25", "10", "1,200.5", "0.67"]
