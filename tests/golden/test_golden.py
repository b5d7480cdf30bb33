"""What commit 01c1316, a release, made of the files in `inputs/`.

Never regenerate `expected/`, and never edit `inputs/` or `tests/stores/`. If one of these tests
fails, users' seeds no longer repeat their runs, or their saved runs no longer resume.
"""

import json
import shutil
from pathlib import Path

import pytest

import arena
from driving import ROOT

pytestmark = pytest.mark.slow

GOLDEN = ROOT / "tests" / "golden"


@pytest.fixture(autouse=True)
def _inputs():
    shutil.copytree(GOLDEN / "inputs", ".", dirs_exist_ok=True)


@pytest.fixture(scope="module")
def frogfinder(tmp_path_factory):
    home = shutil.copytree(GOLDEN / "inputs", tmp_path_factory.mktemp("golden") / "home")
    return arena.run(home / "frogfinder.toml", workers=1, out=home / "run")


def games_csv(results):
    return (results.folder / "games.csv").read_bytes()


def expected(name):
    return (GOLDEN / "expected" / name).read_bytes()


def stored_run(name):
    return shutil.copytree(ROOT / "tests" / "stores" / name, Path("old"))


def test_a_seed_gives_the_released_games_of_frog_finder_with_their_forfeits(frogfinder):
    assert games_csv(frogfinder) == expected("frogfinder.csv")


def test_a_seed_gives_the_released_games_of_an_openspiel_game():
    assert games_csv(arena.run("kuhn_poker.toml", workers=1)) == expected("kuhn_poker.csv")


def test_a_seed_gives_the_released_duel():
    duel = arena.duel("steady.py", "clumsy.py", config="frogfinder.toml", seed=5, elo1=100)
    assert games_csv(duel.results) == expected("duel.csv")
    assert (duel.verdict, duel.players) == ("H1", ("Steady", "Clumsy"))


def test_run_json_has_the_released_keys_values_and_code_hashes(frogfinder):
    written = json.loads((frogfinder.folder / "run.json").read_bytes())
    released = json.loads(expected("run.json"))
    assert {"frog-arena", "python"} <= written["versions"].keys()
    written["versions"] = released["versions"]
    assert (written["format"], written["settings"].pop("rank_by")) == (3, "wins")
    written["format"] = 1
    assert json.dumps(written, indent=1) == json.dumps(released, indent=1)  # The order too.


def test_an_unfinished_run_of_format_1_resumes_with_its_options_and_revisions():
    old = stored_run("format-1-unfinished")
    assert (len(arena.load(old).games), arena.load(old).is_complete) == (22, False)
    assert games_csv(arena.run("frogfinder.toml", resume=old, workers=1)) == expected("resumed.csv")


def test_an_unfinished_run_of_format_1_is_reused_and_left_as_it_was(capsys):
    old = stored_run("format-1-unfinished")
    before = (old / "games.sqlite").read_bytes()
    assert games_csv(arena.run("frogfinder.toml", reuse=old, workers=1)) == expected("reused.csv")
    assert "Copied 22 games from old; 14 to play." in capsys.readouterr().err
    assert (old / "games.sqlite").read_bytes() == before


def test_a_duel_of_format_1_opens_as_a_complete_run():
    results = arena.load(stored_run("format-1-duel"))
    assert results.is_complete
    assert list(results.standings.games) == [27, 27]
