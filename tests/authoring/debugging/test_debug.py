"""`arena replay --debug` confines someone else's code, and stops a step that never ends."""

from functools import partial
from pathlib import Path

import pytest

import arena
from arena.sandbox import confinement
from arena.sandbox.host import watchdog
from driving import (
    SHELL_BOT,
    play,
    program,
    require_sandbox,
    strategy,
    submission,
    wheel,
)
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

QUICK = {"games": 1, "rules": {"max_moves": 4}, "out": "run"}
DEBUG = "replay", "run", 1, "--debug", "anna"


@pytest.fixture
def debug(with_debugger):
    return partial(with_debugger, *DEBUG)


def writes():
    return f"open({str(Path('mark').absolute())!r}, 'w').close()"


def in_a_class(**code):
    strategy("in/anna", **code)
    return {"submissions": "in"}


def as_a_wheel(**code):
    text = Path(strategy("source", **code)["strategy"]).read_text()
    return {"package": wheel("dist", "anna", {"anna.py": text}, {"anna": "anna:Bot"})}


@pytest.mark.parametrize(
    ("enter", "isolation", "options"),
    [
        (in_a_class, "process", ["--profile"]),
        (as_a_wheel, "process", []),
        (lambda **code: strategy("in/anna", **code), "sandbox", []),
        (lambda **code: program("anna", **code), "sandbox", []),
    ],
    ids=["submission", "wheel", "file", "command"],
)
def test_someone_elses_code_is_confined_unless_that_is_waived(enter, isolation, options, debug):
    require_sandbox()
    play(enter(move=writes()), isolation=isolation, **QUICK)
    Path("mark").unlink(missing_ok=True)
    assert "--unconfined" in debug(*options, status=1).stderr
    assert not Path("mark").exists()
    debug(*options, "--unconfined")
    assert Path("mark").exists()


def test_a_file_gets_no_other_players_file_in_the_debugger_either(debug):
    play(strategy("anna"), strategy("bert"), **QUICK)
    strategy("anna", top="import bert")
    assert "bert belongs to another player" in debug(status=1).stderr


@pytest.mark.usefixtures("few_tools")
def test_a_build_is_confined_even_if_the_run_was_not(debug):
    require_sandbox()
    submission("in/anna")
    play({"submissions": "in"}, isolation="process", **QUICK)
    submission("in/anna", build=["touch", str(Path("mark").absolute())])
    assert "--unconfined" in debug(status=1).stderr
    assert not Path("mark").exists()


def test_in_the_sandbox_the_debugger_works_with_no_terminal_environment_or_seed(monkeypatch):
    require_sandbox()
    play(in_a_class(), **QUICK)
    typed = [
        "p os.environ.get('SECRET', 'unset')",
        f"p open({str(Path('run/run.json').absolute())!r}).read()",
        "print(chr(27) + '[6n')",
        "p 'own session', os.getsid(0) == os.getpid()",
        "c\n",
    ]
    monkeypatch.setenv("SECRET", "1")
    shown = invoke(*DEBUG, "--ply", 1, input="\n".join(typed)).stdout
    for expected in ("'unset'", "PermissionError", r"\x1b[6n", "session', True", "No move differs"):
        assert expected in shown


def test_a_confined_program_cannot_send_the_terminal_an_escape_sequence(debug):
    require_sandbox()
    submission("in/anna", {"bot.sh": f"printf '\\033a\\n'; printf '\\033b' >&2\n{SHELL_BOT}"})
    play({"submissions": "in"}, **QUICK)
    done = debug()
    assert r"\x1ba" in done.stdout and r"\x1bb" in done.stderr


def test_with_no_sandbox_a_submission_is_refused(debug, monkeypatch):
    play(in_a_class(), isolation="process", **QUICK)
    monkeypatch.setattr(confinement, "why_unavailable", lambda: "no")
    assert "add --unconfined" in debug(status=1).stderr
    assert "No move differs" in debug("--unconfined").stdout


def test_a_file_from_a_duel_in_the_sandbox_is_confined_unless_that_is_waived(debug):
    require_sandbox()
    strategy("anna")
    arena.duel("anna=anna.py", "random", max_games=2, workers=1, out="run")
    strategy("anna", move=writes())
    assert "--unconfined" in debug(status=1).stderr
    assert not Path("mark").exists()
    debug("--unconfined")
    assert Path("mark").exists()


def test_a_file_from_a_duel_with_no_sandbox_runs_with_ones_rights(debug):
    strategy("anna")
    arena.duel("anna=anna.py", "random", max_games=2, workers=1, isolation="process", out="run")
    strategy("anna", move=writes())
    assert "unconfined" in debug().stderr
    assert Path("mark").exists()


STUCK = {"limits": {"move_seconds": 0.05}, **QUICK}
# The watchdog is in the strategy's process, and would wait for 2 s.
IMPATIENT = f"import {watchdog.__name__} as watchdog; watchdog._MOST_EXTRA_SECONDS = 0.5"


@pytest.mark.processes("players", reports=False)
def test_a_move_that_is_stuck_in_c_is_stopped_and_located(debug, monkeypatch):
    monkeypatch.setattr("arena.authoring.debugging.strategy._SECONDS_TO_END", 0.1)
    play(strategy("anna", IMPATIENT, move="sum(range(10**15))"), **STUCK)
    said = debug(status=1).stderr
    assert "Move 1 was stopped" in said and 'anna.py", line 7, in choose_move' in said


@pytest.mark.processes("players", reports=False)
def test_a_move_that_is_stopped_still_has_its_profile(debug):
    play(strategy("anna", IMPATIENT, move="while True: pass"), **STUCK)
    done = debug("--profile", status=1)
    assert "Bot.choose_move" in done.stdout and "Move 1 was stopped" in done.stderr


def test_a_stuck_program_is_stopped(debug, monkeypatch):
    monkeypatch.setattr(watchdog, "_MOST_EXTRA_SECONDS", 0.5)
    play(program("anna", move="while True: pass"), **STUCK)
    assert "Move 1 was stopped" in debug(status=1).stderr


@pytest.mark.processes("players", reports=False)
def test_a_move_is_not_stopped_at_a_breakpoint():
    play(strategy("anna"), **STUCK)
    strategy("anna", IMPATIENT, move="view.history or breakpoint()")
    assert "No move differs" in invoke(*DEBUG, input="time.sleep(1)\nc\n").stdout
