import io
import signal
import subprocess
import sys

import pytest

import arena
from arena.authoring.play import play_against
from arena.report.terminal import console
from driving import BOTS, SMALL, cli, eventually, start, tournament, write

FROGS = arena.play_game("random", "random", seed=1, rules=SMALL).setup
ENEMY = {"red": FROGS["blue"], "blue": FROGS["red"]}


@pytest.fixture
def play(monkeypatch, capsys):
    def play(typed, opponent="random", seat=None, **document):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(typed)))
        config = write(tournament(**{"rules": SMALL, **document}))
        play_against(console(), str(opponent), seat, config, seed=1, isolation="process")
        return capsys.readouterr().out

    return play


@pytest.mark.parametrize("seat", ["red", "blue"])
@pytest.mark.parametrize(("verb", "ending"), [("guess", "You win."), ("shoot", "random wins.")])
def test_a_person_wins_by_guessing_the_frogs_and_loses_by_shooting_them(play, seat, verb, ending):
    output = play([f"{verb} {frog}" for frog in ENEMY[seat]], seat=seat)
    assert output.splitlines()[-1] == ending


def test_equal_scores_are_a_draw(play):
    rules = {**SMALL, "max_moves": 1, "guess_reward": 0}
    assert play([f"g {ENEMY['red'][0]}"], rules=rules).endswith("It is a draw.\n")


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["none", "process"])
def test_a_typing_mistake_asks_again_and_hidden_frogs_show_only_at_the_end(isolation):
    typed = "\n".join(["shot c3", "", "shoot z9", f"g {ENEMY['blue'][0]}", "quit"])
    options = ["--config", write(tournament(rules=SMALL)), "--seed", 1, "--isolation", isolation]
    output = cli("play", "random", "--as", "blue", *options, input=typed).stdout
    assert "'shot c3' is not a move" in output
    assert "shoot Z9: the square is off the board" in output
    assert f"you: guess {ENEMY['blue'][0]}: found" in output
    during, _, end = output.rpartition("Your move:")
    assert ("hidden red frog" in during, "hidden red frog" in end) == (False, True)
    assert end.endswith("You left the game.\n")


def test_a_strategys_fault_is_a_forfeit_but_one_that_cannot_start_is_an_error(play):
    output = play([], BOTS / "faulty/returns_none.py", seat="blue")
    assert "You win by forfeit: Bot made an illegal move" in output
    with pytest.raises(arena.ArenaError, match="Bot cannot start: it raised ModuleNotFoundError"):
        play([], BOTS / "unfit/import_error.py")


def test_a_game_with_no_help_lists_its_moves(play):
    output = play(["9"], game="openspiel:kuhn_poker", rules={})
    assert "Moves: 0 (Pass), 1 (Bet)" in output
    assert "'9' is not among the legal moves" in output


def test_a_bug_in_the_game_is_not_blamed_on_the_strategy(play, pig):
    with pytest.raises(arena.ArenaError, match=r"The game pig .* failed: KeyError"):
        play([], game="pig", rules={"bug": "observer"})


@pytest.mark.slow
def test_ctrl_c_works_when_asked_again():
    with start("play", "random", stdin=subprocess.PIPE) as process:
        process.stdin.write("oops\n")
        process.stdin.flush()
        shown = ""
        while shown.count("Your move:") < 2 and (letter := process.stdout.read(1)):
            shown += letter
        # Repeated, because `input` misses a signal that comes between its prompt and its read.
        eventually(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None, 20)
        assert process.returncode == 130
