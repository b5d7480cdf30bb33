import json
import re
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena_strategies.bayes import Bayes
from driving import ROOT, all_gone, eventually, family, flat, start
from in_process import invoke, processes

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

ARCHER = """
class Archer:
    def __init__(self, angle=0.6, pull=62, most=9):
        if angle > most:
            raise ValueError("the bow broke")
        self.aim = f"{angle} {pull}"
    def choose_move(self, view):
        return self.aim
"""
QUICK = "--game", "archery", "--seed", 1, "--isolation", "none", "--out", "run"


@pytest.fixture
def archery(install):
    files = {"archery.py": (ROOT / "benchmarks/archery.py").read_text()}
    install("archery", files, {"archery": "archery"}, group="arena.plugins")
    Path("archer.py").write_text(ARCHER)


def test_it_finds_better_params_says_so_and_leaves_one_folder(archery):
    params = "--param", "angle=0.0:1.0", "--param", "pull=0:100"
    said = flat(invoke("tune", "archer.py", *params, "--games", 1500, *QUICK).stdout)
    best, trials = json.loads(Path("run/best.json").read_text()), pd.read_csv("run/trials.csv")
    assert (abs(best["angle"] - 0.25) < 0.15, abs(best["pull"] - 62) < 15) == (True, True)
    assert trials.query("status == 'best'")[["angle", "pull"]].to_dict("records") == [best]
    assert (type(best["pull"]), 1400 < trials.games.sum() <= 1500) == (int, True)
    assert f"angle={best['angle']}, pull={best['pull']}, are better than the defaults" in said
    assert f"'archer.py(angle={best['angle']}, pull={best['pull']})'" in said
    assert dict(arena.load("run/duel").players[["player", "params"]].values) == {
        "best": best,
        "defaults": {},
    }
    assert not Path("results").exists()


def test_defaults_that_are_better_than_the_whole_range_are_kept(archery):
    said = invoke("tune", "archer.py", "--param", "angle=0.9:1.0", "--games", 200, *QUICK).stdout
    assert "are worse than the defaults. Keep the defaults." in flat(said)


def test_a_best_that_plays_like_the_defaults_is_not_left_to_a_duels_luck(archery):
    choices = "--param", "angle=0.6,1.0,0.99,0.98,0.97,0.96,0.95,0.94"
    said = flat(invoke("tune", "archer.py", *choices, "--games", 60, *QUICK).stdout)
    assert "angle=0.6, made the same moves as the defaults in all of 30 new games" in said
    assert "too few games to try angle as 0.94." in said
    assert len(arena.load("run/duel").games) == 30
    assert 'Did you mean "run/duel"?' in invoke("report", "run", status=2).stderr


def test_an_opponents_forfeits_are_named(archery):
    Path("clumsy.py").write_text(ARCHER.replace("return self.aim", "return 'ouch'"))
    arguments = "--param", "angle=0:1", "--against", "clumsy.py", "--games", 24, *QUICK
    said = flat(invoke("tune", "archer.py", *arguments).stdout)
    assert "An opponent forfeited 24 games" in said
    assert "For fractions, write 0.0:1.0." in said


def test_a_seed_gives_the_same_trials_on_any_workers_and_the_duel_has_new_deals():
    Path("spy.py").write_text(
        """
class Spy:
    def __init__(self, n=0):
        self.n = n
    def choose_move(self, view, rng):
        if len(view.history) < 2 and self.n:
            with open("deals", "a") as file:
                print(self.n, view.color, *sorted(map(str, view.my_frogs)), file=file)
        return view.legal_moves[rng.randrange(len(view.legal_moves)) // (self.n + 1)]
"""
    )
    options = {"games": 80, "seed": 1, "isolation": "none", "quiet": True}
    options["config"] = {"rules": {"size": 6}}
    one = arena.tune("spy.py", {"n": [1, 2, 3]}, ["random", "scatter"], workers=1, **options)
    lines = [line.split(" ", 1) for line in Path("deals").read_text().splitlines()]
    searching, dueling = lines[: one.trials.games.sum()], lines[one.trials.games.sum() :]
    deals = [{deal for n, deal in searching if n == str(tried)} for tried in one.trials.n]
    assert list(map(len, deals)) == list(one.trials.games)
    assert all(own <= max(deals, key=len) for own in deals)
    assert len(dueling) >= len(one.duel.results.games) > 0
    assert not {deal for _, deal in dueling} & max(deals, key=len)

    with processes("all", reports=False):
        two = arena.tune("spy.py", {"n": [1, 2, 3]}, ["random", "scatter"], workers=2, **options)
    assert two.trials.equals(one.trials)
    assert (two.params, two.duel.llr) == (one.params, one.duel.llr)


def test_a_setting_that_raises_is_named_and_the_other_trials_are_kept(archery):
    done = invoke("tune", "archer.py(most=0.7)", "--param", "angle=0.0:1.0", "--games", 300, *QUICK)
    assert re.search(r"trial \d+ \(angle=0\.\d+\) raised ValueError: the bow broke", done.stderr)
    trials = pd.read_csv("run/trials.csv")
    failed = trials[trials.status == "failed"]
    assert list(failed.trial) == list(trials.trial[trials.angle > 0.7])
    assert set(failed.reason) == {"raised ValueError: the bow broke"}
    assert all("line 5" in log.read_text() for log in Path("run/logs").iterdir())
    assert json.loads(Path("run/best.json").read_text())["most"] == 0.7

    with pytest.raises(arena.ArenaError, match=r"No setting can play: trial 1 raised ValueError"):
        arena.tune("archer.py", {"angle": (10, 12)}, game="archery", isolation="none", out="none")
    assert set(pd.read_csv("none/trials.csv").status) == {"failed"}


def test_a_mistake_is_refused_before_any_folder_is_made():
    def refused(*arguments, status=2):
        return flat(invoke("tune", *arguments, "--workers", 1, status=status).stderr)

    assert 'no param "treshold". Did you mean "threshold"?' in refused(
        "bayes", "--param", "treshold=0.1:0.9"
    )
    assert "at least 24" in refused("bayes", "--param", "threshold=0.1:0.9", "--games", 5)
    assert "pavlov cannot start: it does not play this game" in refused(
        "bayes", "--param", "threshold=0.1:0.9", "--against", "pavlov", status=1
    )
    with pytest.raises(ValueError, match="so give the class Bayes"):
        arena.tune(Bayes(), {"threshold": (0.1, 0.9)})
    assert not Path("results").exists()


def test_without_optuna_it_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    monkeypatch.delitem(sys.modules, "arena.authoring.tuning.search", raising=False)
    with pytest.raises(arena.ArenaError, match=r'pip install "\.\[tune\]"'):
        arena.tune("bayes", {"threshold": (0.1, 0.9)})


def test_where_score_ranks_it_tunes_and_tests_the_score_and_not_who_wins():
    class Moody:
        def __init__(self, defects=0.5):
            self.defects = defects

        def choose_move(self, view, rng):
            return "D" if rng.random() < self.defects else "C"

    config = {"tournament": {"game": "prisoners_dilemma"}, "rules": {"turns": 10}}
    options = {"games": 60, "config": config, "seed": 1, "isolation": "none", "workers": 1}
    best = arena.tune(Moody, {"defects": [0.0, 1.0]}, "grudger", **options)
    assert dict(zip(best.trials.defects, best.trials["mean"], strict=True)) == {0: 30, 1: 14}
    assert (best.params, best.duel) == ({"defects": 0}, None)
    assert best.conclusion.endswith("are better than the defaults.")


def test_ctrl_c_keeps_the_trials_so_far_and_leaves_no_process(archery):
    stalls = """
        with open("games", "a") as file:
            if file.write(".") and file.tell() > 50:
                __import__("time").sleep(60)
        return self.aim"""
    Path("archer.py").write_text(ARCHER.replace("\n        return self.aim", stalls))
    options = "--game", "archery", "--isolation", "process", "--workers", 1, "--seed", 1
    arguments = "archer.py", "--param", "angle=0.0:1.0", "--games", 1000, "--out", "run"
    with start("tune", *arguments, *options) as process:
        eventually(lambda: Path("games").exists() and Path("games").stat().st_size >= 50)
        started = family(process)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert errors.splitlines()[-1] == "Stopped. The trials so far are in run"
    trials, best = pd.read_csv("run/trials.csv"), json.loads(Path("run/best.json").read_text())
    assert (0 < trials.games.sum() <= 25, set(trials.status)) == (True, {"stopped", "best"})
    assert list(trials.angle[trials.status == "best"]) == [best["angle"]]
    assert all_gone(started)
