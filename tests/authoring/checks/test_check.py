import shlex
from pathlib import Path

import pytest

import arena
from arena.authoring.checks.player import check_player
from arena.authoring.checks.tournament import check_tournament
from arena.authoring.checks.tryout import Level
from arena.report.listener import ReportListener
from driving import BOTS, SMALL, bot, flat, require_sandbox, strategy, tournament, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]


def check(player, *options, status=0, **limits):
    config = write(tournament(rules={"size": 6, "frogs": 2}, limits=limits))
    return invoke("check", player, "--config", config, "--seed", 1, *options, status=status).stdout


def command_after(words, output):
    return shlex.split(output.partition(f"{words}, run: arena ")[2].splitlines()[0])


@pytest.mark.parametrize("name", ["random", "scatter", "deducer", "bayes", "champion"])
@pytest.mark.processes("players", reports=False)
def test_the_built_ins_pass(name, monkeypatch):
    monkeypatch.setattr("arena.authoring.checks.player._GAMES", 4)
    lines = check(name, "--strict").splitlines()
    assert [line.split()[0] for line in lines[1:-1]] == ["ok"] * 6
    assert "its slowest move took" in lines[3]
    assert not Path("results").exists()


@pytest.mark.processes("players", reports=False)
def test_an_import_error_shows_the_authors_traceback():
    output = check(BOTS / "unfit/import_error.py", status=1)
    assert "FAIL    does not load" in output
    assert 'import_error.py", line 1' in output
    assert output.count('File "') == 1
    assert invoke(*command_after("To reproduce it", output), status=1).stdout == output


def test_an_illegal_move_shows_the_board_and_a_command_that_reproduces_it(with_debugger):
    output = check(BOTS / "faulty/own_frog.py", status=1)
    assert "the player's own frog" in output
    assert "   A  B  C  D  E  F" in output
    assert (
        "which is illegal" in with_debugger(*command_after("To debug it", output), status=1).stdout
    )


def test_the_findings_are_shown_even_if_the_game_cannot_be_saved():
    Path("results").touch()
    done = invoke("check", BOTS / "faulty/own_frog.py", status=1)
    assert "The position before move" in done.stdout
    assert "results cannot be written" in done.stderr


def test_a_slow_move_fails():
    assert "(timeout)" in check(BOTS / "faulty/just_late.py", status=1, move_seconds=0.05)


@pytest.mark.parametrize(
    ("name", "finding"),
    [("unseeded", "does not repeat itself"), ("remembers", "keeps state between games")],
)
def test_what_does_not_repeat_is_a_warning_and_with_strict_a_failure(name, finding):
    assert f"warning {finding}" in check(BOTS / f"harmless/{name}.py")
    assert f"FAIL    {finding}" in check(BOTS / f"harmless/{name}.py", "--strict", status=1)


def test_a_tournament_file_gets_a_table_of_players_and_an_estimate():
    document = tournament(
        "random", "scatter", bot("unfit/no_method"), games_per_pair=10**7, rules=SMALL
    )
    output = flat(invoke("check", write(document), status=1).stdout)
    assert output.startswith("Players ")
    assert f"scatter frog-arena {arena.__version__} ok" in output
    assert "no_method does not load" in output
    assert "10,000,000 games will take about" in output
    assert not Path("results").exists()


@pytest.mark.processes("players", reports=False)
def test_a_data_file_is_readable_once_the_config_lists_it():
    require_sandbox()
    Path("w.txt").touch()
    Path("bot.py").write_text("open('w.txt')\n" + (BOTS / "harmless/plain.py").read_text())
    assert "list it under files" in flat(check("bot.py", status=1))
    config = write(
        tournament({"strategy": "../bot.py", "files": ["../w.txt"]}, rules=SMALL), "cup/t.toml"
    )
    assert "is fit" in invoke("check", "bot.py", "--config", config).stdout


@pytest.mark.processes("players", reports=False)
def test_findings_and_evidence_are_data(capfd):
    Path("bot.py").write_text(
        (BOTS / "harmless/plain.py").read_text()
        + "\n    def game_over(self):\n        print('bye')\n        raise KeyError('a: b')"
    )
    config = write(tournament(rules=SMALL))
    tryout, evidence = check_player("bot.py", "1", config, None, ReportListener())
    problems = [finding for finding in tryout.findings if finding.level is not Level.OK]
    assert problems == [(Level.WARNING, "fails in game_over: it raised KeyError: 'a: b'")]
    assert (evidence.output, evidence.refused_by_sandbox) == ("bye\n", False)
    assert evidence.traceback.endswith("KeyError: 'a: b'\n")
    assert capfd.readouterr() == ("", "")


def test_a_default_field_leaves_out_the_strategies_of_other_games():
    file = write(tournament(game="openspiel:kuhn_poker"))
    check = check_tournament(file, None, None, ReportListener())
    assert ([tryout.player.name for tryout in check.tryouts], check.estimate) == (["random"], None)


def test_it_names_the_files_that_must_be_handed_in_with_a_single_one():
    Path("helper.py").touch()
    strategy("bot", top="import helper, arena_strategies")
    output = invoke("check", "bot.py", "--isolation", "none", "--strict", "--seed", 1).stdout
    assert "It imports helper.py. To hand it in" in output
