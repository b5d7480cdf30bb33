import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest

import arena
from driving import ARENA, BOTS, cli, eventually, log, play, program, tournament, write
from in_process import invoke

pytestmark = pytest.mark.slow


@pytest.fixture
def run():
    shutil.copy(BOTS / "harmless/uses_globals.py", "bot.py")
    return arena.run(write(tournament("bot.py", "deducer")), out="run", workers=1)


def edit(old, new):
    Path("bot.py").write_text(Path("bot.py").read_text().replace(old, new))


def test_a_piped_replay_is_the_whole_game_without_color(run):
    whole, as_red = (cli("replay", "run", 1, *options).stdout for options in ([], ["--as", "red"]))
    assert whole.count("   A  B  C") == run.games.moves[0] + 1
    assert "\x1b" not in whole
    assert "(R) found red frog" in whole
    assert " b " in whole
    assert " b " not in as_red
    assert " r " in as_red
    assert "no game 3" in invoke("replay", "run", 3, status=2).stderr
    assert 'Did you mean "blue"' in invoke("replay", "run", 1, "--as", "bleu", status=2).stderr


def test_on_a_terminal_it_steps_by_key(run):
    keyboard, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm-256color", "NO_COLOR": ""}
    process = subprocess.Popen(
        [*ARENA, "replay", "run", "1"], stdin=terminal, stdout=terminal, env=environment
    )
    screen = bytearray()

    def shows(text):
        while select.select([keyboard], [], [], 0.2)[0]:
            screen.extend(os.read(keyboard, 65536))
        return text in screen

    for expected, keys in [
        (b"Before the first", b"\x1b[C\x1b[C "),
        (b"Move 3 of", b"G"),
        (b"deducer wins", b"q"),
    ]:
        eventually(lambda expected=expected: shows(expected))
        os.write(keyboard, keys)
    eventually(lambda: shows(b"deducer wins") and process.poll() == 0)
    assert b"48;5;220" in screen  # A found frog is on gold.


def test_debug_repeats_the_game_with_the_same_seeds(run):
    done = cli("replay", "run", 2, "--debug", "Bot", env={**os.environ, "PYTHONHASHSEED": "5"})
    assert "unconfined" in done.stderr.splitlines()[0]
    assert "No move differs" in done.stdout


def test_debug_finds_the_first_move_that_differs_and_stops_there(run):
    edit(
        "        names =",
        "        if len(view.history) == 4:\n            return view.legal_moves[-1]\n       "
        " names =",
    )
    assert "Move 5 is the first that differs" in cli("replay", "run", 1, "--debug", "Bot").stdout
    session = cli(
        "replay", "run", 1, "--debug", "Bot", "--ply", 5, input="p 1000 + len(view.history)\nc\n"
    ).stdout
    assert "choose_move()" in session
    assert "1004" in session
    assert "was not Bot's" in cli("replay", "run", 1, "--debug", "Bot", "--ply", 4, status=2).stderr


def test_breakpoints_and_tracebacks_work_in_debug(run):
    edit("        names =", "        breakpoint()\n        1 / 0\n        names =")
    done = cli("replay", "run", 1, "--debug", "Bot", input="p view.color.value\nc\n", status=1)
    assert "'red'" in done.stdout
    assert "ZeroDivisionError" in done.stderr


def test_a_programs_written_input_is_what_it_was_sent_and_can_end_at_a_move():
    echo = "sys.stdin = (print(s, end='', file=sys.stderr) or s for s in sys.stdin)"
    rules, limits = {"size": 4, "frogs": 2, "max_moves": 6}, {"game_seconds": 9}
    results = play(program("bot", top=echo), games=1, rules=rules, limits=limits, seed=1)
    sent = "".join(re.findall(r"(?m)^\[game 1\] (?:\[move \d+\] )?(.*\n)", log(results, "bot")))
    debug = "replay", results.folder, 1, "--debug", "bot", "--write-input", "input.txt"
    cli(*debug)
    assert "\ntime_left\t8." in sent and Path("input.txt").read_text() == sent

    moves = results.moves()
    cli(*debug, "--ply", moves.ply[moves.player == "bot"].iloc[1])
    assert Path("input.txt").read_text() == "".join(sent.partition("arena\t3\tmove\n")[:2])
    assert "--ply goes with --write-input" in cli(*debug[:-2], "--ply", 1, status=2).stderr
