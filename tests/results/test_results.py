import json
import shutil
import sqlite3
from pathlib import Path

import pandas as pd
import pytest

import arena
from driving import ROOT, SMALL, bot, tournament
from in_process import invoke

pytestmark = pytest.mark.processes("none")

NAMES = {"NA": "deducer", "None": "scatter", "007": "random"}
COLUMNS = {
    "standings": (
        "place player games wins draws losses forfeits points win_rate win_rate_low win_rate_high"
        " draw_rate mean_score mean_score_against elo elo_low elo_high"
        " mean_score_low mean_score_high lead lead_low lead_high distinct_games"
    ),
    "pairs": "player opponent games wins draws losses win_rate mean_score mean_score_against",
    "seats": "outcome games share",
    "games": (
        "game round_number player_1 player_2 score_1 score_2 result winner termination moves detail"
    ),
    "timing": (
        "player moves mean_seconds max_seconds mean_wall_seconds slowest_game slowest_ply cpu_share"
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A run with wins, draws, forfeits and a player who did not start."""
    players = [{"strategy": strategy, "name": name} for name, strategy in NAMES.items()]
    document = tournament(
        *players,
        bot("faulty/numbered_square"),
        bot("unfit/no_method"),
        games_per_pair=20,
        rules={"size": 6, "frogs": 2, "max_moves": 6},
    )
    return arena.load(arena.run(document, out=tmp_path_factory.mktemp("run")).folder)


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.slow
def test_a_csv_file_holds_its_frame(results, name):
    frame = getattr(results, name)
    assert list(frame.columns) == COLUMNS[name].split()
    assert not any(hasattr(pd.DataFrame, column) for column in frame.columns)
    assert b"\r" not in (results.folder / f"{name}.csv").read_bytes()
    read = pd.read_csv(
        results.folder / f"{name}.csv",
        dtype=dict(frame.dtypes),
        keep_default_na=False,
        na_values=[""],
    )
    pd.testing.assert_frame_equal(read, frame)


def test_every_player_column_shares_one_categorical(results):
    games = results.games
    frames = [
        results.standings,
        results.pairs,
        results.timing,
        results.player_games,
        results.players,
    ]
    columns = [
        frame.player for frame in [*frames, results.moves(), results.setups(), arena.ratings(games)]
    ]
    assert all(
        column.dtype == games.winner.dtype
        for column in [*columns, games.player_1, results.pairs.opponent]
    )
    assert set(NAMES) < set(games.player_1)
    assert ((games.winner == games.player_1) == (games.result == 1)).all()
    assert {games.score_1.dtype, games.moves.dtype, results.standings.wins.dtype} == {
        pd.Series([0]).dtype
    }


def test_the_summaries_agree_with_the_games(results):
    sides, table = results.player_games, results.standings.set_index("player")
    assert len(sides) == 2 * len(results.games) == 240
    for player, own in sides.groupby("player", observed=True):
        row = table.loc[player]
        assert [row.wins, row.draws, row.losses] == [(own.points == p).sum() for p in (1, 0.5, 0)]
        assert (row.points, row.forfeits) == (own.points.sum(), own.forfeited.sum())
        assert (row.mean_score, row.mean_score_against) == (
            own.score.mean(),
            own.score_against.mean(),
        )
        assert row.win_rate_low <= row.win_rate == row.wins / 60 <= row.win_rate_high
    assert table.points.is_monotonic_decreasing
    assert table.forfeits["numbered_square"] > 0
    ratings = arena.ratings(results.games).set_index("player")
    assert list(table.elo) == pytest.approx(list(ratings.elo[table.index]))
    assert results.timing.moves.sum() >= results.games.moves.sum()


@pytest.mark.slow
def test_a_draw_reaches_every_table_and_file(results):
    draws = results.games.query("result == 0.5")
    assert len(draws) > 5
    assert draws.winner.isna().all()
    assert (draws.score_1 == draws.score_2).all()
    assert results.seats.set_index("outcome").games["draw"] == len(draws)
    assert results.standings.draws.sum() == results.pairs.draws.sum() == 2 * len(draws)
    exported = map(json.loads, invoke("export", results.folder).stdout.splitlines())
    assert [game["game"] for game in exported if game["winner"] is None] == list(draws.game)
    shown = invoke("report", results.folder).stdout
    assert ["draw", str(len(draws))] in [line.split()[:2] for line in shown.splitlines()]


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_equal_players_share_a_place():
    document = tournament(
        "random",
        "scatter",
        "deducer",
        rules={"max_moves": 1, "hit_penalty": 0, "miss_penalty": 0, "guess_reward": 0},
    )
    assert list(arena.run(document, workers=1).standings.place) == [1, 1, 1]
    assert "deducer, random and scatter share first place" in invoke("report").stdout


def test_moves_and_setups_are_tidy(results):
    moves = results.moves(games=[4, 3])
    assert (
        " ".join(moves.columns)
        == "game ply player move score_1 score_2 action square col row outcome adjacent"
    )
    assert list(moves.game.unique()) == [3, 4]
    everything = results.moves()
    assert (everything.adjacent.notna() == (everything.outcome == "count")).all()
    frogs = results.setups()
    assert " ".join(frogs.columns) == "game player seat square col row"
    revealed = everything.query("outcome in ['hit', 'found']").merge(
        frogs, on=["game", "col", "row"], how="left"
    )
    assert revealed.player_y.notna().all()
    assert (revealed.player_x != revealed.player_y).all()
    assert results.moves(games=[]).empty
    with pytest.raises(ValueError, match="no game 999"):
        results.moves(games=[999])
    with pytest.raises(ValueError, match="takes game numbers"):
        results.moves(games=results.games.result == 1)


@pytest.mark.slow
def test_export_writes_the_moves(results):
    invoke("export", results.folder, "--format", "csv", "--output", "moves.csv")
    moves = results.moves()
    read = pd.read_csv("moves.csv", dtype=dict(moves.dtypes), keep_default_na=False, na_values=[""])
    pd.testing.assert_frame_equal(read, moves)
    first = json.loads(invoke("export", results.folder, "--format", "jsonl").stdout.splitlines()[0])
    assert list(first) == ["game", "players", "setup", "moves", "scores", "winner", "termination"]
    assert first["moves"] == list(results.moves([1]).move)
    invoke("export", results.folder, "--output", results.folder / "games.sqlite", status=2)


def test_results_show_their_standings_in_a_notebook(results):
    assert "<td>007</td>" in results._repr_html_()
    assert "4 players, 120 games" in repr(results)


@pytest.mark.slow
def test_a_run_with_no_games_yet_opens(results):
    shutil.copytree(results.folder, "run")
    sqlite3.connect("run/games.sqlite").executescript("DELETE FROM plays; DELETE FROM games")
    empty = arena.load("run")
    assert (len(empty.games), len(empty.moves()), list(empty.standings.games)) == (0, 0, [0] * 4)
    assert "No game has been played" in invoke("report", "run").stdout


@pytest.mark.slow
def test_report_restores_the_files_from_the_store_alone(results):
    Path("run").mkdir()
    shutil.copy(results.folder / "games.sqlite", "run")
    invoke("report", "run")
    for name in ["run.json", "report.html", *(f"{name}.csv" for name in COLUMNS)]:
        assert Path("run", name).read_bytes() == (results.folder / name).read_bytes()


def overwrite(start, length=4096):
    def damage(path):
        with path.open("r+b") as file:
            file.seek(start % path.stat().st_size)
            file.write(b"\xff" * length)

    return damage


@pytest.mark.parametrize(
    ("damage", "status", "why"),
    [
        (Path.unlink, 2, "is not a run"),
        (lambda path: path.write_bytes(b""), 1, "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), 1, "is damaged"),
        (overwrite(0), 1, "is damaged"),
        (overwrite(-4096), 1, "is damaged"),
        (
            lambda path: sqlite3.connect(path).execute("PRAGMA user_version = 4"),
            1,
            "by a newer Arena",
        ),
    ],
)
@pytest.mark.slow
def test_a_bad_run_is_explained_and_left_alone(results, damage, status, why):
    shutil.copytree(results.folder, "run")
    damage(Path("run/games.sqlite"))
    before = {path: path.read_bytes() for path in Path("run").glob("*.*")}
    assert why in invoke("report", "run", status=status).stderr
    assert {path: path.read_bytes() for path in Path("run").glob("*.*")} == before


@pytest.mark.slow
def test_a_store_of_format_1_opens_whole():
    """Never regenerate these files: they stand for the runs that users have saved."""
    shutil.copytree(ROOT / "tests/stores/format-1", "run")
    expected = Path("run/games.csv").read_bytes(), Path("run/games.jsonl").read_text()
    invoke("report", "run")
    assert (Path("run/games.csv").read_bytes(), invoke("export", "run").stdout) == expected
    results = arena.load("run")
    assert len(results.moves()) == results.games.moves.sum()
    assert set(results.players.status) == {"played", "did_not_start"}
    assert set(results.games.termination) == {"finished", "move_limit", "illegal_move"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sorted(table.parent.name for table in ROOT.glob("tests/stores/*/standings.csv"))
)
def test_a_released_store_opens_whole(name):
    """Never regenerate these files either."""
    saved = ROOT / "tests/stores" / name
    Path("run").mkdir()
    shutil.copy(saved / "games.sqlite", "run")
    game = next(saved.glob("game/*.py"), None)
    invoke("report", "run", *(["--game", game] if game else []))
    for table in sorted(saved.glob("*.csv")):
        expected, written = pd.read_csv(table), pd.read_csv(Path("run", table.name))
        pd.testing.assert_frame_equal(written[expected.columns], expected, atol=1e-6)
    assert invoke("export", "run").stdout == (saved / "games.jsonl").read_text()
    results = arena.load("run", game)
    assert (results.is_complete, len(results.moves())) == (True, results.games.moves.sum())


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_the_example_replays_but_is_never_the_newest_run():
    shutil.copytree(ROOT / "results/example", "results/example")
    assert "wins" in invoke("replay", "results/example", 1).stdout
    assert "There is no run under results/" in invoke("report", status=2).stderr
    arena.run(tournament("random", "scatter", rules=SMALL), workers=1)
    Path("results/example/games.sqlite").touch()
    assert len(invoke("export").stdout.splitlines()) == 2
