"""A run that is disturbed loses no finished game, and ends as an undisturbed one."""

import json
import os
import resource
import shlex
import shutil
import signal
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import arena
from arena.results.storage import store
from arena.results.storage.saved_run import SavedRun
from driving import (
    BOTS,
    SMALL,
    all_gone,
    bot,
    cli,
    eventually,
    family,
    log,
    play,
    signal_each,
    start,
    strategy,
    tournament,
    write,
)
from in_process import after_each_block, invoke, processes, stopped_after

pytestmark = pytest.mark.processes("none", reports=False)

PACED = bot("harmless/paced", params={"idle": 0.004})
DOCUMENT = tournament(PACED, "scatter", "random", games_per_pair=40, rules=SMALL, workers=2)
QUICK = {**DOCUMENT, "players": [bot("harmless/paced"), "scatter", "random"]}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    results = arena.run(QUICK, out=tmp_path_factory.mktemp("undisturbed"))
    return (results.folder / "games.csv").read_bytes()


def stored():
    return SavedRun(Path("run")).count if Path("run/games.sqlite").exists() else 0


def playing(*arguments, **options):
    before = stored()
    process = start("run", write(DOCUMENT), *(arguments or ("--out", "run")), **options)
    eventually(lambda: stored() > before or process.poll() is not None)
    return process


def finish():
    Path("hurry").touch()
    arena.run("t.toml", resume="run")
    assert json.loads(Path("run/run.json").read_text())["status"] == "complete"
    return Path("run/games.csv").read_bytes()


@pytest.mark.parametrize("games", [0, 35, 119])
def test_stopped_at_any_point_it_gives_the_same_games(games, undisturbed):
    with stopped_after(games):
        errors = invoke("run", write(QUICK), "--out", "run", status=130).stderr
    assert errors == "Stopped. To resume, run: arena run t.toml --resume run\n"
    assert json.loads(Path("run/run.json").read_text())["status"] == "incomplete"
    assert games - 1 <= stored() < 120
    assert finish() == undisturbed


@pytest.mark.slow
def test_killed_three_times_it_gives_the_same_games_and_leaves_no_process():
    def kill(process):
        children = family(process)
        process.kill()
        process.communicate()
        assert all_gone(children)
        return stored()

    longer = {**QUICK, "tournament": {**QUICK["tournament"], "games_per_pair": 200}}
    undisturbed = (arena.run(longer).folder / "games.csv").read_bytes()
    at_first = kill(playing("--out", "run", "--games-per-pair", 200))
    starting = start("run", "t.toml", "--resume", "run")
    eventually(lambda: family(starting))
    assert 0 < at_first <= kill(starting) < kill(playing("--resume", "run")) < 600
    assert finish() == undisturbed


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_only_once_the_games_at_hand_are_stored(number):
    def signal_twice():
        for _ in range(2):
            signal.raise_signal(number)
        survived.append(stored())

    survived = []
    with after_each_block(signal_twice):
        errors = invoke("run", write(QUICK), "--out", "run", status=130).stderr
    assert errors == "Stopped. To resume, run: arena run t.toml --resume run\n"
    assert 0 < survived[-1] == stored() < 120


@pytest.mark.slow
def test_ctrl_c_even_twice_leaves_reports_and_a_command_to_resume(undisturbed):
    process = playing(start_new_session=True)
    children = family(process)
    for _ in range(2):
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.05)
    _, errors = process.communicate()
    assert (process.returncode, errors) == (
        130,
        "Stopped. To resume, run: arena run t.toml --resume run\n",
    )
    assert all_gone(children)
    assert json.loads(Path("run/run.json").read_text())["status"] == "incomplete"
    assert "incomplete" in Path("run/report.html").read_text()
    assert len(Path("run/games.csv").read_text().splitlines()) == stored() + 1
    Path("hurry").touch()
    invoke(*shlex.split(errors.partition("run: arena ")[2]))
    assert Path("run/games.csv").read_bytes() == undisturbed


@pytest.mark.parametrize("children", [0, 2])
@pytest.mark.slow
def test_ctrl_c_during_start_up_is_quiet_and_writes_nothing(children):
    process = start("run", write(tournament(bot("unfit/hangs_on_import"), "scatter", workers=1)))
    # Python itself must be up, or it is not ours to handle.
    eventually(lambda: process_has_handlers(process) and len(family(process)) >= children)
    started = family(process)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()
    assert (process.returncode, errors.strip()) in [(130, "Stopped."), (130, "")]
    assert all_gone(started)
    assert not Path("results").exists()


def process_has_handlers(process):
    status = Path(f"/proc/{process.pid}/status")
    if not status.exists():
        return time.sleep(0.5) or True
    return int(status.read_text().split("SigCgt:")[1].split()[0], 16) >> (signal.SIGTERM - 1) & 1


@pytest.mark.parametrize("isolation", ["none", "process"])
@pytest.mark.slow
def test_kill_9_ends_a_looping_strategy_too(isolation):
    # A loop in C never lets Python handle a signal.
    looping = strategy("bot", move="open('looping', 'w').close(); sum(range(10**15))")
    limits = {"move_seconds": 999}
    document = tournament(looping, "scatter", isolation=isolation, limits=limits, workers=1)
    process = start("run", write(document))
    eventually(Path("looping").exists)
    children = family(process)
    process.kill()
    process.communicate()
    assert all_gone(children)


@pytest.mark.processes("all", reports=False)
@pytest.mark.slow
def test_a_killed_worker_stops_the_run_and_nobody_forfeits(undisturbed):
    children = []

    def kill_a_worker():
        if not children:
            children.extend(set(family(psutil.Process())) - others)
            next(child for child in children if child.ppid() == os.getpid()).kill()

    others = set(family(psutil.Process()))
    with after_each_block(kill_a_worker):
        errors = invoke("run", write(DOCUMENT), "--out", "run", status=1).stderr
    assert "A worker process died" in errors
    assert all_gone(children)
    with processes("none", reports=False):
        assert finish() == undisturbed


@pytest.mark.slow
def test_a_suspension_forfeits_nobody():
    move = "open('thinking', 'w').close()\nwhile not os.path.exists('hurry'): time.sleep(0.01)"
    settings = {"isolation": "process", "workers": 1, "limits": {"move_seconds": 0.05}}
    document = tournament(strategy("sleeper", move=move), "scatter", rules=SMALL, **settings)
    process = start("run", write(document), "--out", "run")
    eventually(Path("thinking").exists)
    everyone = [*family(process), process]
    signal_each(everyone, signal.SIGSTOP)
    Path("hurry").touch()
    time.sleep(2.4)  # The wall clock allows 2.2 seconds.
    for member in everyone:
        signal_each([member], signal.SIGCONT)
        time.sleep(0.1)
    process.communicate()
    assert list(arena.load("run").games.termination) == ["finished"] * 2


@pytest.mark.slow
def test_when_no_more_can_be_written_the_stored_games_survive(undisturbed):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))

    done = cli("run", write(DOCUMENT), "--out", "run", "--workers=1", preexec_fn=fill_up, status=1)
    assert "--resume run" in done.stderr
    assert 0 < stored() < 120
    assert finish() == undisturbed


def test_a_folder_that_cannot_be_made_is_one_message():
    Path("results").touch()
    assert "results cannot be written" in invoke("run", write(DOCUMENT), status=1).stderr


def test_a_running_run_can_be_read_but_not_resumed():
    readers = []

    def read():
        readers.append((stored(), arena.load("run")))
        assert "still going" in invoke("run", "t.toml", "--resume", "run", status=1).stderr

    with after_each_block(read):
        arena.run(write(tournament("random", "scatter", games_per_pair=20, rules=SMALL)), out="run")
    count, early = readers[0]
    assert (len(early.games), early.is_complete) == (count, False)
    assert 0 < count < stored() == 20


@pytest.mark.processes("none")
def test_resuming_a_finished_run_plays_nothing_and_remembers_its_options():
    document = {"players": ["random", "scatter"], "tournament": {"workers": 1}}
    arena.run(document, out="run", games_per_pair=3)
    reports = ["games.csv", "timing.csv", "run.json", "report.html"]
    before = [Path("run", name).read_bytes() for name in reports]
    arena.run(document, resume="run")
    assert [Path("run", name).read_bytes() for name in reports] == before


class TestReuse:
    @pytest.fixture(autouse=True)
    def first(self):
        for name in "abcd":
            shutil.copy(BOTS / "harmless/ponders.py", f"{name}.py")
        return arena.run(self.field("abc"), out="first")

    @staticmethod
    def field(names, **settings):
        players = [{"strategy": f"{name}.py", "name": name} for name in names]
        settings = {"games_per_pair": 4, "workers": 1, **settings}
        return {"players": players, "tournament": settings, "rules": {"max_moves": 10}}

    @staticmethod
    def deals(results, one, two):
        games = results.games.query("player_1 in [@one, @two] and player_2 in [@one, @two]").game
        return list(results.setups(games).square)

    @staticmethod
    def resubmit(name):
        Path(f"{name}.py").write_text(Path(f"{name}.py").read_text() + "# better\n")

    def test_resume_names_each_difference_and_points_to_reuse(self):
        self.resubmit("b")
        document = self.field("abd", games_per_pair=6, seed=5) | {"rules": {"size": 9}}
        document["players"][0]["params"] = {"busy": 0}
        errors = invoke("run", write(document), "--resume", "first", status=2).stderr
        for change in [
            *(
                "the seed has changed",
                "size changed from 12 to 9",
                "games_per_pair changed from 4 to 6",
            ),
            *('params of "a"', 'code or files of "b"', '"c" has withdrawn', '"d" is new'),
            "--reuse first",
        ]:
            assert change in errors

    @pytest.mark.slow
    def test_more_games_and_a_new_field_equal_a_fresh_run(self, first, capsys):
        document = self.field("bcd", games_per_pair=6)
        second = arena.run(document, reuse="first")
        assert "Copied 4 games from first; 14 to play." in capsys.readouterr().err
        fresh = arena.run(document, seed=json.loads(Path("first/run.json").read_text())["seed"])
        assert (second.folder / "games.csv").read_bytes() == (
            fresh.folder / "games.csv"
        ).read_bytes()

    @pytest.mark.slow
    def test_only_a_resubmission_plays_again_and_on_new_deals(self, first, capsys):
        self.resubmit("c")
        second = arena.run(self.field("abc"), reuse="first")
        assert "Copied 4 games from first; 8 to play." in capsys.readouterr().err
        assert self.deals(second, "a", "b") == self.deals(first, "a", "b")
        assert self.deals(second, "a", "c") != self.deals(first, "a", "c")

        self.resubmit("c")
        again = arena.run(self.field("abc"), reuse="first")
        assert self.deals(again, "a", "c") != self.deals(second, "a", "c")

        # Not even by withdrawing for a run does a changed player get deals that it has seen.
        third = arena.run(self.field("ab"), reuse=second.folder)
        self.resubmit("c")
        fourth = arena.run(self.field("abc"), reuse=third.folder)
        assert self.deals(fourth, "a", "c") not in [
            self.deals(run, "a", "c") for run in (first, second)
        ]

    @pytest.mark.slow
    def test_the_advice_to_reuse_keeps_the_runs_options(self):
        file = write(self.field("abc"))
        arena.run(file, out="second", isolation="none", games_per_pair=2)
        self.resubmit("c")
        advice = invoke("run", file, "--resume", "second", status=2).stderr.rpartition(", use ")[2]
        assert "Copied 2 games" in invoke("run", file, *shlex.split(advice)).stderr

    def test_no_game_is_reused_under_other_rules(self, capsys):
        second = arena.run(self.field("abc") | {"rules": SMALL | {"max_moves": 10}}, reuse="first")
        assert (
            'No games can be reused from "first": size changed from 12 to 4'
            in capsys.readouterr().err
        )
        assert second.setups().col.max() < 4


def test_reused_games_bring_their_logs_under_their_new_numbers():
    move = "print('as', view.color.value)\nif view.color == 'blue': 1 / 0"
    player = strategy("talker", move=move)
    old, fresh = play(player), play(player, "scatter")
    reused = play(player, "scatter", reuse=old.folder)
    assert "[game 2] [move 2] ZeroDivisionError" in log(reused, "talker")
    assert sorted(log(reused, "talker").splitlines()) == sorted(log(fresh, "talker").splitlines())

    shutil.rmtree(old.folder / "logs")
    without_logs = play(player, "scatter", reuse=old.folder)
    assert "[game 2] error: talker raised ZeroDivisionError" in log(without_logs, "talker")


@pytest.mark.slow
def test_a_large_run_says_at_once_that_it_is_stopping_and_its_command_can_be_pasted():
    write(tournament("random", "scatter", games_per_pair=10**6, rules=SMALL), "-y.toml")
    with after_each_block(lambda: signal.raise_signal(signal.SIGINT)):
        errors = invoke("run", "./-y.toml", "--out", "./-run", status=130).stderr
    assert errors.splitlines() == [
        "Stopping, and writing the reports so far.",
        "Stopped. To resume, run: arena run ./-y.toml --resume ./-run",
    ]


@pytest.mark.slow
def test_a_default_field_resumes_although_an_upgrade_has_added_built_ins():
    document = tournament(games_per_pair=1, rules=SMALL, isolation="none", workers=1)
    spec = SavedRun(arena.run(document, out="run").folder).spec
    released = {name: revision for name, revision in spec.revisions.items() if name in spec.names}
    store.create(Path("run"), replace(spec, revisions=released))
    assert len(arena.run(document, resume="run").games) == 10
