"""Real programs, sound and faulty, in a seat and in a tournament."""

import fcntl
import os
import re
import shlex
import time
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.frogfinder.plugin import FrogFinder
from arena.frogfinder.rules import Rules
from arena.players.seats.program.seat import ProgramSeat
from arena.referee import loop
from arena.referee.conditions import Limits
from arena.referee.seeds import GameSeeds
from arena.report.listener import ReportListener
from arena.runner.prepare import prepare_run
from arena.sandbox.host.strategy import LoadedStrategy
from arena.sandbox.process import MeteredProcess
from arena.sandbox.program_process import ProgramProcess
from arena.tournament.config.settings import read_settings
from driving import (
    SHELL_BOT,
    SMALL,
    code_blocks,
    flat,
    forfeits,
    log,
    play,
    program,
    require_tools,
    submission,
    tournament,
    write,
)
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]


class FirstMove:
    def choose_move(self, view):
        return view.legal_moves[0]


def one_game(player, game=None, **limits):
    """Return the faults, the record and the output of a game in which the program is red."""
    game = game or FrogFinder(Rules(**SMALL))
    settings = read_settings(tournament(player, "scatter", limits=limits, rules=dict(game.rules)))
    spec = prepare_run(settings, {}, ReportListener())
    [entered] = [each for each in spec.players if each.is_program]
    faults, other = [], LoadedStrategy(FirstMove, game.observer, Limits())
    with closing(ProgramSeat(entered, entered.program, spec.conditions, game)) as seat:
        record = loop.Referee(
            game, ["bot", "other"], [seat, other], GameSeeds(1, (2, 3)), faults.append
        ).play()
        seat.close()
        printed = "".join(text for _, text in seat.take_output())
        return [fault.forfeit for fault in faults], record, printed


MISTAKES = {
    "sys.stdout.write(reply); continue": "timeout: .* did not flush its answer",
    "reply = answer + '\\n'": 'timeout: .* no line with the marker "arena"',
    "reply = f'arena 1 {answer}\\n'": "timeout: .* answered with the wrong id",
    "reply = reply.strip()": "timeout: .* did not end its answer's line",
    "reply = 'my move: ' + reply": "timeout: .* did not start a line with its answer",
    "sys.stderr.write(reply); continue": "timeout: .* answered on standard error",
    "continue": r"timeout: gave no answer, and did nothing for 0.2 s$",
    "sys.exit()": r"crash: crashed \(exit status 0\): it exited before the end of its input",
    "1 / 0": r"crash: crashed \(exit status 1\)$",
    "bytearray(2**50)": r"memory: crashed \(exit status 1\): it ran out of memory",
    "os.kill(os.getpid(), 9)": r"crash: crashed \(Killed\)",
    "import ctypes, threading as t; t.Timer(9, int).start(); ctypes.CDLL(None).pthread_exit(0)": (
        "crash: ended its main thread"
    ),
    "reply = f'arena {id} shoot Z99\\n'": "illegal_move: .* off the board",
}


@pytest.mark.parametrize(("code", "expected"), MISTAKES.items())
def test_a_mistake_is_named_with_the_last_lines_sent(code, expected, monkeypatch):
    monkeypatch.setattr(ProgramProcess, "max_idle_seconds", 0.2)
    [fault], record, _ = one_game(program("bot", move=code))
    assert re.match(expected, f"{fault.termination}: {fault.reason}")
    assert "time_limit→1.0\n  arena→2→move\n" in fault.traceback
    assert (record.forfeits[0].seat, record.moves) == (0, ())


def test_a_program_that_never_reads_does_not_start(monkeypatch):
    monkeypatch.setattr(ProgramProcess, "max_idle_seconds", 0.2)
    [fault], _, _ = one_game(program("bot", top="time.sleep(99)"))
    assert fault.reason.endswith("it never read its input")


def test_start_up_is_awaited_where_a_pipes_write_end_tells_nothing(monkeypatch):
    def as_on_macos(descriptor, request, count, ioctl=fcntl.ioctl):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            ioctl(descriptor, request, count)

    monkeypatch.setattr(fcntl, "ioctl", as_on_macos)
    monkeypatch.setattr(ProgramProcess, "max_idle_seconds", 0.2)
    [fault], _, _ = one_game(program("bot", top="time.sleep(99)"))
    assert fault.reason.endswith("it never read its input")


def test_a_program_that_closes_its_input_has_crashed():
    closes = "os.close(0); os.write(1, reply.encode()); time.sleep(99)"
    [fault], _, _ = one_game(program("bot", start=closes))
    assert fault.reason == "closed its pipe to the referee"


def test_however_quickly_it_exits_the_fault_is_its_own_and_its_last_answer_counts(monkeypatch):
    inspect = MeteredProcess.inspect
    monkeypatch.setattr(MeteredProcess, "inspect", lambda self: (time.sleep(0.05), inspect(self)))
    monkeypatch.setattr("arena.sandbox.process._SECONDS_BETWEEN_INSPECTIONS", 0)
    [fault], _, _ = one_game({"command": "true"})
    assert fault.reason.endswith("it exited before the end of its input")
    _, record, _ = one_game(program("bot", move="os.write(1, reply.encode()); os._exit(0)"))
    assert (record.termination, len(record.moves)) == ("crash", 2)


def test_the_end_of_its_input_tells_it_to_exit():
    code = "import atexit; atexit.register(print, 'goodbye', end='')"
    assert one_game(program("bot", top=code))[::2] == ([], "goodbye")


def test_changing_only_hidden_frogs_changes_no_byte_that_is_sent():
    class Dealt(FrogFinder):
        def start(self, rng):
            return self.restore({"red": ["H8", "G8"], "blue": self.blue})

    echo = program(
        "bot", top="sys.stdin = (print(s, end='', file=sys.stderr) or s for s in sys.stdin)"
    )
    game, sent = Dealt(Rules(size=8, frogs=2, max_moves=6)), []
    for game.blue in (["H1", "F4"], ["G2", "E7"], ["B2", "E7"]):
        sent.append(one_game(echo, game)[2])
    assert sent[0].endswith("arena\t5\tend\n")
    assert sent[0] == sent[1] != sent[2]  # A frog on B2 shows in the numbers.


def test_what_a_program_does_wrong_costs_only_itself():
    harmless = {
        "rubbish": "print('arena', 'x' * 50_000); sys.stdout.flush(); os.write(1, b'\\xff\\0\\n')",
        "old_id": "print(f'arena {int(id) - 1} shoot Z99')",
        "two_answers": "reply += f'arena {id} shoot Z99\\n'",
    }
    faulty = {
        "endless_line": ("timeout", "while True: os.write(1, b'x' * 9999)"),
        "not_utf_8": ("illegal_move", "os.write(1, b'arena %s \\xff\\n' % id.encode()); continue"),
        "hog": ("memory", "kept = [b'x' * 2**20 for _ in range(500)]"),
    }
    players = [program(name, move=code) for name, code in harmless.items()]
    players += [program(name, move=code) for name, (_, code) in faulty.items()]
    document = tournament(
        *players,
        {"strategy": "scatter", "baseline": True},
        format="gauntlet",
        rules=SMALL,
        limits={"move_seconds": 0.3, "memory_mb": 64},
    )
    results = arena.run(document, workers=2, quiet=True)
    games = results.player_games.merge(results.games[["game", "termination"]])
    endings = set(
        games.query("player != 'scatter'")[["player", "termination"]].itertuples(False, None)
    )
    assert endings == {(n, "finished") for n in harmless} | {(n, f[0]) for n, f in faulty.items()}
    assert not games.query("player == 'scatter'").forfeited.any()
    assert "shoot Z99" in log(results, "two_answers")


@pytest.mark.parametrize("isolation", ["sandbox", "none"])
def test_one_process_plays_many_games_each_from_start_to_end(isolation):
    say = "print(os.getpid(), verb, file=sys.stderr)"
    results = play(program("bot", start=say, end=say), games=3, isolation=isolation)
    lines = [line.split()[-2:] for line in log(results, "bot").splitlines() if "[game" in line]
    assert [verb for _, verb in lines] == ["start", "end"] * 3
    assert (len({pid for pid, _ in lines}), forfeits(results)) == (1, [])


def test_a_program_that_exits_after_each_game_is_started_again_and_told():
    results = play(program("bot", end="print(reply, end='', flush=True); sys.exit()"), games=3)
    assert forfeits(results) == []
    assert log(results, "bot").count("exits between games") == 1


def test_check_shows_the_exchange_and_the_fix():
    player = program("bot", start="sys.stdout.write(reply); continue")
    config = write(tournament(limits={"startup_seconds": 0.2}))
    output = invoke("check", shlex.join(player["command"]), "--config", config, status=1).stdout
    assert "FAIL    does not load: it gave no answer" in output
    assert "  arena→1→start\nThe last lines that Arena received:\n  arena 1 ready\n" in output
    assert "and flush standard output." in flat(output)


def test_an_error_is_shown_however_long_its_stack_trace():
    require_tools("node")
    Path("bot.js").write_text("require('lodash')")
    [fault], _, _ = one_game({"command": "node bot.js"})
    assert "it printed: Error: Cannot find module 'lodash'\n" in fault.traceback


def test_a_script_with_no_runtime_is_told_to_name_one():
    _, _, output = one_game(submission("team", command="./bot.sh"))
    assert "A script needs its runtime first" in output


def test_outside_the_sandbox_a_script_that_starts_the_program_gets_a_warning():
    wrapped = submission("wrapped", {"run.sh": "sh bot.sh; exit"}, command="sh run.sh")
    results = play(
        wrapped, submission("plain", {"bot.sh": f"echo hello; {SHELL_BOT}"}), isolation="process"
    )
    assert "warning: it starts another process" in log(results, "wrapped")
    assert "warning" not in log(results, "plain")


def test_the_exchange_in_the_docs_is_a_real_one():
    [shown] = code_blocks("docs/reference/programs.md", "text")
    Path("bot.js").write_text(code_blocks("docs/reference/programs.md", "js")[0])
    require_tools("node")
    game = FrogFinder(Rules(size=2, frogs=1, max_moves=2))
    echo = "require('fs').readFileSync('bot.js', 'utf8')"
    Path("spy.js").write_text(
        "process.stdin.on('data', (data) => process.stderr.write(data));\n"
        "const say = console.log;\n"
        "console.log = (line) => { console.error(' '.repeat(40) + line); say(line); };\n"
        f"eval({echo});"
    )
    player = {"command": "node spy.js", "files": ["bot.js"], "params": {"depth": 3}}
    assert one_game(player, game)[2].replace("\t", "→") == shown
