import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import arena
from driving import SMALL, bot, cli, require_sandbox, tournament, write
from in_process import invoke, processes

pytestmark = pytest.mark.processes("none", reports=False)

FIELD = ["random", "scatter", "deducer"]


def games_csv(results):
    return (results.folder / "games.csv").read_bytes()


@pytest.mark.slow
def test_games_csv_is_the_same_for_any_workers_and_isolation():
    require_sandbox()
    document = tournament("random", "deducer", bot("faulty/raises"), games_per_pair=11, rules=SMALL)
    expected = games_csv(arena.run(document))
    assert games_csv(arena.run(document, seed=2)) != expected
    with processes("all", reports=False):
        for level, workers in [("none", 2), ("process", 1), ("sandbox", 2)]:
            assert games_csv(arena.run(document, isolation=level, workers=workers)) == expected


@pytest.mark.slow
def test_a_new_player_changes_no_other_pairs_games():
    before = arena.run(tournament("random", "scatter", games_per_pair=6), workers=1).games
    after = arena.run(tournament(*FIELD, games_per_pair=6), workers=1).games
    kept = after.query("player_1 != 'deducer' and player_2 != 'deducer'")
    assert kept.drop(columns="game").to_csv(index=False) == before.drop(columns="game").to_csv(
        index=False
    )


def test_games_are_numbered_round_by_round_with_alternating_colors_and_new_deals():
    results = arena.run(tournament(*FIELD))
    assert results.games[["game", "round_number", "player_1", "player_2"]].values.tolist() == [
        [1, 1, "deducer", "random"],
        [2, 1, "deducer", "scatter"],
        [3, 1, "random", "scatter"],
        [4, 2, "random", "deducer"],
        [5, 2, "scatter", "deducer"],
        [6, 2, "scatter", "random"],
    ]
    assert len({frozenset(deal.square) for _, deal in results.setups().groupby("game")}) == 6


@pytest.mark.slow
def test_deducer_sweeps_the_rungs_below():
    players = "random", "scatter", {"strategy": "deducer", "baseline": True}
    document = tournament(*players, format="gauntlet", games_per_pair=10)
    assert list(arena.run(document).games.winner) == ["deducer"] * 20


@pytest.mark.processes("none")
@pytest.mark.slow
def test_the_default_seed_is_a_recorded_secret_that_repeats_the_run():
    document = {"players": ["random", "scatter"], "tournament": {"games_per_pair": 2, "workers": 1}}
    first, second = arena.run(document), arena.run(document)
    about = json.loads((first.folder / "run.json").read_text())
    assert (about["format"], about["status"], len(about["seed"])) == (3, "complete", 32)
    assert [(p["name"], p["status"], len(p["code_hash"])) for p in about["players"]] == [
        ("random", "played", 64),
        ("scatter", "played", 64),
    ]
    assert (
        games_csv(arena.run(document, seed=about["seed"])) == games_csv(first) != games_csv(second)
    )
    for name in ("report.html", "games.csv", "standings.csv"):
        assert about["seed"] not in (first.folder / name).read_text()


@pytest.mark.slow
def test_it_runs_in_a_script_with_no_main_guard():
    document = tournament("random", "scatter", rules=SMALL, workers=1)
    Path("script.py").write_text(f"import arena\nprint(len(arena.run({document!r}).games))")
    assert cli("script.py", program=[sys.executable]).stdout == "2\n"


@pytest.mark.processes("all", reports=False)
@pytest.mark.slow
def test_two_runs_at_once_and_off_the_main_thread_get_two_folders():
    file = write(tournament("random", "scatter", rules=SMALL, workers=1))
    with ThreadPoolExecutor(2) as threads:
        assert [run.is_complete for run in threads.map(arena.run, [file] * 2)] == [True, True]
    assert len(list(Path("results").glob("t-*/games.csv"))) == 2


def test_a_run_is_never_overwritten():
    arena.run(tournament("random", "scatter"), out="run", workers=1)
    before = Path("run/games.sqlite").read_bytes()
    with pytest.raises(ValueError, match="never overwritten"):
        arena.run(tournament(*FIELD), out="run")
    assert Path("run/games.sqlite").read_bytes() == before


@pytest.mark.processes("players")
@pytest.mark.slow
def test_odd_names_and_paths_work_from_another_folder():
    names = ["NA", "007", "a,b", "a/b", "..", "[red]", "Åsa 蛙", "na", 'say "hi"']
    home = Path("vår cup").resolve()
    home.mkdir()
    (home / "grön bot.py").write_text(
        "class Bot:\n    def choose_move(self, view):\n        print('hej')\n        return"
        " view.legal_moves[0]"
    )
    players = [{"strategy": "grön bot.py", "name": name} for name in names]
    output = invoke(
        "run", write(tournament(*players, name="../up", rules=SMALL, workers=1), home / "t.toml")
    ).stdout
    [folder] = (home / "results").iterdir()
    assert all(name in output for name in names)
    assert set(arena.load(folder).standings.player) == set(names)
    assert set(pd.read_csv(folder / "games.csv", dtype=str, keep_default_na=False).player_1) == set(
        names
    )
    assert len(list((folder / "logs").iterdir())) == len(names)
    assert sorted(path.name for path in home.iterdir()) == ["grön bot.py", "results", "t.toml"]
