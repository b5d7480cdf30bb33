import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import arena
from driving import (
    ARENA,
    BOTS,
    cli,
    eventually,
    log,
    play,
    program,
    require_sandbox,
    strategy,
    tournament,
    write,
)
from in_process import invoke, processes

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]


@pytest.fixture
def run():
    require_sandbox()  # Outside it, the debugger would need the terminal.
    shutil.copy(BOTS / "harmless/uses_globals.py", "bot.py")
    with processes("players", reports=False):  # Its moves depend on the hash seed.
        return arena.run(write(tournament("bot.py", "deducer")), out="run", workers=1)


def edit(old, new):
    Path("bot.py").write_text(Path("bot.py").read_text().replace(old, new))


def test_a_piped_replay_is_the_whole_game_without_color(run):
    whole, as_red = (
        invoke("replay", "run", 1).stdout,
        invoke("replay", "run", 1, "--as", "red").stdout,
    )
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
        while select.select([keyboard], [], [], 0.05)[0]:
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
    assert "No move differs" in done.stdout


def test_debug_finds_the_first_move_that_differs_and_stops_there(run):
    edit(
        "        names =",
        "        if len(view.history) == 4:\n            return view.legal_moves[-1]\n       "
        " names =",
    )
    assert "Move 5 is the first that differs" in invoke("replay", "run", 1, "--debug", "Bot").stdout
    session = invoke(
        "replay", "run", 1, "--debug", "Bot", "--ply", 5, input="p 1000 + len(view.history)\nc\n"
    ).stdout
    assert "choose_move()" in session
    assert "1004" in session
    assert (
        "was not Bot's" in invoke("replay", "run", 1, "--debug", "Bot", "--ply", 4, status=2).stderr
    )


def test_breakpoints_and_tracebacks_work_in_debug(run):
    edit("        names =", "        breakpoint()\n        1 / 0\n        names =")
    done = invoke("replay", "run", 1, "--debug", "Bot", input="p view.color.value\nc\n", status=1)
    assert "'red'" in done.stdout
    assert "ZeroDivisionError" in done.stderr


def test_a_programs_written_input_is_what_it_was_sent_and_can_end_at_a_move():
    echo = "sys.stdin = (print(s, end='', file=sys.stderr) or s for s in sys.stdin)"
    rules, limits = {"size": 4, "frogs": 2, "max_moves": 6}, {"game_seconds": 9}
    results = play(program("bot", top=echo), games=1, rules=rules, limits=limits, seed=1)
    sent = "".join(re.findall(r"(?m)^\[game 1\] (?:\[move \d+\] )?(.*\n)", log(results, "bot")))
    debug = "replay", results.folder, 1, "--debug", "bot", "--write-input", "input.txt"
    invoke(*debug)
    assert "\ntime_left\t8." in sent and Path("input.txt").read_text() == sent

    moves = results.moves()
    invoke(*debug, "--ply", moves.ply[moves.player == "bot"].iloc[1])
    assert Path("input.txt").read_text() == "".join(sent.partition("arena\t3\tmove\n")[:2])
    assert "--ply goes with --write-input" in invoke(*debug[:-2], "--ply", 1, status=2).stderr


THINKER = {
    "top": "def ponder(seconds):\n    end = time.process_time() + seconds\n"
    "    while time.process_time() < end: pass",
    "init": "print('ready'); self.turns = 0",
    "move": """
        self.turns += 1
        print('[b]turn', self.turns, 'of ply', len(view.history) + 1, end='')
        ponder(0.15 * (view.color == 'blue' and self.turns == 2))
    """,
    "end": "print('bye', end='', file=__import__('sys').stderr)",
}


def test_a_players_output_is_beside_the_board_of_its_move_and_only_in_its_view(monkeypatch):
    results = play(strategy("thinker", **THINKER), seed=1)
    shown = invoke("replay", results.folder, 1, "--as", "thinker").stdout
    frames = re.split(r"\nMove \d+ of", shown)
    assert "ready" in frames[0] and "bye" in frames[-1] and len(frames) > 5
    for ply, frame in enumerate(frames):
        is_mine = ply > 0 and ply % 2 == 0
        beside = rf"(?m)^3 .{{12}}   \[b\]turn {ply // 2} of ply {ply}$"
        assert (bool(re.search(beside, frame)), frame.count("[b]")) == (is_mine, is_mine)
    for options in ([], ["--as", "random"]):
        assert "[b]" not in invoke("replay", results.folder, 1, *options).stdout
    monkeypatch.setenv("COLUMNS", "30")
    assert "\n[b]turn 1 of ply 2\n" in invoke("replay", results.folder, 1, "--as", "blue").stdout


@pytest.mark.processes("players", reports=False)
def test_unfinished_lines_keep_their_move_and_a_constructor_has_move_0():
    move = "print(len(view.history) + 1, end='', file=sys.stderr)"
    player = strategy("bot", top="import sys", init="print(0)", move=move)
    results = play(player, games=1, rules={"max_moves": 4})
    lines = [f"[game 1] [move {n}] {n}" for n in (0, 1, 3)]
    assert log(results, "bot").splitlines() == ["[start-up] 0", *lines]


def test_a_traceback_has_its_move_in_the_log_and_shows_at_the_end_of_the_replay():
    results = play(strategy("bot", move="assert len(view.history) < 2"), games=1, seed=1)
    assert all(line.startswith("[game 1] [move 3] ") for line in log(results, "bot").splitlines())
    last = invoke("replay", results.folder, 1, "--as", "bot").stdout.partition("Move 2 of 2")[2]
    assert "While choosing move 3:" in last and "AssertionError" in last


@pytest.mark.processes("players")
def test_the_slowest_move_is_located_and_profiled_with_no_frame_of_the_referee():
    require_sandbox()
    results = play(strategy("thinker", **THINKER), seed=1)
    timing = pd.read_csv(results.folder / "timing.csv").set_index("player").loc["thinker"]
    assert (timing.slowest_game, timing.slowest_ply) == (1, 4)
    debug = "replay", results.folder, 1, "--debug", "thinker", "--profile"
    whole = invoke(*debug).stdout
    assert "The slowest: move 4 (" in whole
    functions = re.findall(r"(?m)^ +[\d.]+ +[\d.]+ +[\d,]+  (.*)$", whole)
    assert functions[:2] == ["Bot.choose_move (thinker.py:8)", "ponder (thinker.py:2)"]
    assert "observe" not in whole and "differs" not in whole
    assert re.search(r"1 move took .*\nThe slowest: move 4 \(", invoke(*debug, "--ply", 4).stdout)
    assert "goes with --debug" in invoke(*debug[:3], "--profile", status=2).stderr


@pytest.mark.processes("players", reports=False)
def test_check_locates_a_slow_move_and_keeps_its_game_for_the_profiler():
    require_sandbox()
    strategy("thinker", **THINKER | {"move": "ponder(0.03 * (len(view.history) == 3))"})
    config = write(tournament(rules={"max_moves": 4}, limits={"move_seconds": 0.1}))
    said = invoke("check", "thinker.py", "--config", config, "--seed", 1).stdout
    game = re.search(r"slowest move took 3\d\.\d of 100 ms \(game (\d+), move 4\)", said)[1]
    command = re.search(rf"To profile it, run: arena (replay \S+ {game} .*)", said)[1]
    assert "The slowest: move 4" in invoke(*command.split()).stdout
    assert "There is no run under results/" in invoke("report", status=2).stderr
    shutil.rmtree("results")
    Path("results").touch()
    with processes("none"):
        assert "not saved" in invoke("check", "thinker.py", "--config", config, "--seed", 1).stderr
