import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.authoring.new.scaffold import create
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)


@pytest.mark.parametrize("name", ["", "../up", "9lives", "a b", "class", "json", "pandas", "grön"])
def test_a_name_that_cannot_work_is_refused(name):
    with pytest.raises(ValueError, match="name"):
        create(name, Path.cwd())
    assert list(Path().iterdir()) == []


def test_it_overwrites_nothing():
    invoke("new", "my-frog")
    Path("my-frog/README.md").write_text("mine")
    assert "already exists" in invoke("new", "my-frog", status=2).stderr
    assert Path("my-frog/README.md").read_text() == "mine"


@pytest.mark.slow
@pytest.mark.parametrize("game", ["prisoners_dilemma", "openspiel:goofspiel(players=3)", "pig"])
def test_the_starter_for_a_game_passes_its_tests_and_plays_its_practice_tournament(
    game, pig, install, monkeypatch
):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    assert "arena check pavlov --game" in create("pavlov", Path.cwd(), game)
    test = [sys.executable, "-m", "pytest", "-q"]
    assert subprocess.run(test, cwd="pavlov", capture_output=True).returncode == 0
    code = Path("pavlov/src/pavlov/__init__.py").read_text()
    install("own", {"pavlov.py": code}, {"pavlov": "pavlov:Pavlov"})
    table = arena.run("pavlov/practice.toml", games_per_pair=1, isolation="none").standings
    assert ("pavlov" in set(table.player), table.forfeits.sum()) == (True, 0)
