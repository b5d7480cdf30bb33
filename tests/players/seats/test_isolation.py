"""What happens on a machine with no sandbox."""

from pathlib import Path

import pytest

import arena
from arena.report.listener import ReportListener
from arena.runner.match import prepare_match
from arena.runner.prepare import prepare_run
from arena.sandbox import confinement
from arena.tournament.config.settings import read_settings
from classroom import code, lay_out, wheel_of
from driving import flat, strategy, tournament

WHEEL = "cy-0.1.0-py3-none-any.whl"


@pytest.fixture(autouse=True)
def _an_old_kernel(monkeypatch):
    monkeypatch.setattr(confinement, "why_unavailable", lambda: "the kernel offers no Landlock")


def isolation(player, **settings):
    settings = read_settings(tournament(player, "random", **settings))
    return prepare_run(settings, {}, ReportListener()).conditions.isolation


@pytest.mark.parametrize("player", [{"submissions": "class"}, {"package": "class", "build": True}])
def test_strangers_code_is_refused_before_any_of_it_runs(player):
    lay_out("class", {"setup.py": f"open({str(Path('ran').resolve())!r}, 'w')"})
    with pytest.raises(arena.ArenaError, match=r'no Landlock.* set isolation = "process"'):
        isolation(player)
    assert not Path("ran").exists()


def test_it_plays_once_the_isolation_is_set_by_hand():
    lay_out("class", {"ann.py": code()})
    assert isolation({"submissions": "class"}, isolation="process") == "process"


@pytest.mark.slow
def test_ones_own_files_fall_back_with_a_warning(capsys):
    assert isolation(strategy("mine")) == "process"
    assert 'Using isolation "process"' in flat(capsys.readouterr().err)
    lay_out(".", {WHEEL: wheel_of("cy", code())})
    class_file = tournament({"submissions": "class"})
    duel = prepare_match("duel", (WHEEL, "random"), class_file, ReportListener())
    assert duel.conditions.isolation == "process"
