"""Submissions in a run: each has its own files, modules and working directory."""

import stat
import zipfile
from pathlib import Path

import pytest

import arena
from classroom import (
    AT_HOME,
    code,
    entered,
    everything_in,
    fill_index,
    lay_out,
    moodle,
    outcome,
    zipped,
)
from driving import (
    SHELL_BOT,
    SMALL,
    flat,
    forfeits,
    log,
    play,
    require_sandbox,
    tournament,
    wheel,
    write,
)
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

CLASS = {"submissions": "class"}


def team(number):
    """Every team has the same file names, and looks at them again on each move."""
    check = f"import helpers; assert helpers.N == int(open('n.txt').read()) == {number}"
    files = {"bot.py": code(top=check, move=check), "helpers.py": f"N = {number}"}
    return {**files, "n.txt": str(number)}


def lay_out_two():
    files = {f"one/lab/{name}": text for name, text in team(1).items()}
    return lay_out("class", {**files, "two.zip": zipped(team(2))})


@pytest.mark.processes("players", reports=False)
def test_files_of_the_same_names_do_not_mix_under_any_isolation():
    lay_out_two()
    alone, together = (play(CLASS, isolation=level) for level in ("process", "none"))
    assert (len(alone.games), forfeits(alone)) == (6, [])
    assert alone.games.equals(together.games)


def test_a_folder_or_a_zip_file_is_a_player_in_python_and_on_the_command_line():
    lay_out_two()
    here = Path.cwd()
    record = arena.play_game("class/one", "class/two.zip", rules=SMALL, seed=1)
    assert (record.players, record.termination, Path.cwd()) == (("one", "two"), "finished", here)
    config = write(tournament(rules=SMALL))
    output = invoke("check", "class/one", "--config", config, "--seed", 1).stdout
    assert "It plays from one/lab/bot.py:Bot" in output


@pytest.mark.processes("players", reports=False)
def test_in_the_sandbox_none_can_read_another_or_the_download():
    require_sandbox()
    lay_out_two()
    copy = Path(entered("class")["two"].source.home)
    tries = [f"open({str(path)!r})" for path in (copy / "n.txt", Path("class/two.zip").resolve())]
    tries.append(f"os.listdir({str(copy.parent)!r})")
    lay_out("spies", {f"{n}.py": code(top="import os", move=line) for n, line in enumerate(tries)})
    baseline = {"strategy": "random", "baseline": True}
    document = tournament({"submissions": "spies"}, baseline, format="gauntlet", rules=SMALL)
    assert forfeits(arena.run(document, isolation="process", workers=1)) == []
    refusals = forfeits(arena.run(document, isolation="sandbox", workers=1))
    assert ["PermissionError" in each for each in refusals] == [True] * 6


def test_under_reuse_only_a_changed_submission_plays_again(capsys):
    lay_out_two()
    first = play(CLASS, isolation="none")
    lay_out("class", {"one/lab/notes.txt": "A data file counts too."})
    play(CLASS, isolation="none", reuse=first.folder, quiet=False)
    assert "Copied 2 games" in capsys.readouterr().err


@pytest.mark.processes("none")
def test_the_runs_own_page_shows_no_file_name():
    files = {
        "Ann_123456_assignsubmission_file_Ann Lund 990101.py": "class Bot:\n  def choose_move(",
        "Bo_123457_assignsubmission_file_bo_990102.py": code(move="open('bo 990102.json')"),
        "Di_123459_assignsubmission_file_/a.py": code(top="from di_990104 import f"),
        "Di_123459_assignsubmission_file_/di_990104.py": "",
        "Cy_123458_assignsubmission_file_Cy 990103.ipynb": "{}",
    }
    lay_out("class", files)
    results = play(CLASS, isolation="none")
    reasons = " ".join([*results.players.reason.dropna(), *forfeits(results)])
    assert all(number in reasons for number in ("990101", "990102", "990103", "990104"))
    page = everything_in(results.folder / "report.html")
    assert all(word in page for word in ("SyntaxError", "FileNotFoundError", "A notebook"))
    assert [word for word in ("9901", "Lund", "12345") if word in page] == []


@pytest.mark.processes("players", reports=False)
def test_a_failed_import_gets_advice_in_the_log():
    files = {"a/bot.py": code(top="from statistics import best"), "a/statistics.py": "best = 1"}
    files |= {"b/bot.py": code(top="import queue; queue.best"), "b/queue.py": "best = 1"}
    lay_out("class", {**files, "c.py": code(top="import lily"), "d.py": code()})
    results = play(CLASS, games=1, isolation="process")
    assert "imported in place of statistics.py. Rename" in log(results, "a")
    assert "imported in place of queue.py. Rename" in log(results, "b")
    assert "list it in requirements.txt" in log(results, "c")


def test_a_runtime_that_does_not_work_is_named_as_the_reason(monkeypatch):
    lay_out(".", {"bin/java": "#!/bin/sh\necho No Java is installed; exit 1"})
    Path("bin/java").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").resolve()), prepend=":")
    assert "java does not work: No Java" in outcome({"bot.toml": 'command = "java Bot"'})


def test_a_wheel_that_a_pattern_passes_over_is_recorded_and_is_a_warning():
    for version in ("1.0", "2.0"):
        wheel("dist", "frog", {"frog.py": code()}, {"frog": "frog:Bot"}, version)
    players = play({"package": "dist/*.whl"}, isolation="none").players.set_index("player")
    assert players.passed_over["frog"] == ["dist/frog-1.0-py3-none-any.whl"]
    file = write(tournament({"package": "dist/*.whl"}, "random", rules=SMALL, isolation="none"))
    output = flat(invoke("check", file, "--strict", "--seed", 1, status=1).stdout)
    assert "frog 2.0 warning" in output
    assert "frog-1.0-py3-none-any.whl" in output


@pytest.mark.parametrize("isolation", ["process", "none"])
@pytest.mark.processes("players", reports=False)
def test_what_runs_at_home_plays(isolation):
    for name, files in AT_HOME.items():
        lay_out(f"class/{name}", files)
    players = play(CLASS, games=1, isolation=isolation).players.set_index("player")
    assert players.reason.dropna().to_dict() == {}
    assert len(players) == len(AT_HOME) + 1


def test_a_zipped_program_keeps_its_links_and_empty_folders_and_loses_windows_line_ends():
    link = zipfile.ZipInfo("tools/copy")
    link.create_system, link.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
    files = {
        "bot.toml": 'build = "sh build.sh"\r\ncommand = "sh out/bot.sh"',
        "build.sh": "test -L tools/copy &&\r\ntools/copy\r\n",
        "lib/copy": "#!/bin/sh\r\ncp main.sh out/bot.sh\r\n",
        "main.sh": SHELL_BOT.replace("\n", "\r\n"),
        "out/": "",
        link: "../lib/copy",
    }
    lay_out("class", {"ida.zip": zipped(files)})
    results = play(CLASS, "scatter")
    assert (list(results.players.status), forfeits(results)) == (["played"] * 3, [])


@pytest.mark.processes("players", reports=False)
def test_a_single_file_gets_the_dependencies_in_its_header(monkeypatch):
    monkeypatch.setenv("UV_CONFIG_FILE", fill_index("index"))
    header = '# /// script\n# dependencies = ["lily==1.0"]\n# ///\nimport lily\nassert lily.V == 1'
    Path("bot.py").write_text(code(top=header))
    assert list(play("bot.py", "scatter").players.status) == ["played"] * 3


def test_a_student_who_is_renamed_keeps_the_player_and_its_games(capsys):
    lay_out("class", {moodle("Anna Berg", 1, "bot.py"): code(), moodle("Bo", 2, "bot.py"): code()})
    first = play(CLASS, isolation="none")
    Path("class", moodle("Anna Berg", 1, "bot.py")).rename(
        f"class/{moodle('Anna Ek', 1, 'bot.py')}"
    )
    second = play(CLASS, isolation="none", reuse=first.folder, quiet=False)
    assert "Copied 6 games" in capsys.readouterr().err
    assert list(second.players.player) == ["Anna Berg", "Bo", "random"]


def test_the_author_is_told_which_requirements_were_skipped():
    lay_out("class", {"ida/bot.py": code(), "ida/requirements.txt": "pywin32==308"})
    invoke("publish", play(CLASS, isolation="none").folder, "--out", "site")
    assert "another operating system: pywin32" in Path("site/feedback/ida/status.txt").read_text()
