import io
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.authoring.play import play_against
from arena.report.terminal import console
from driving import BOTS, SMALL, cli, eventually, start, strategy, tournament, write
from in_process import invoke

FROGS = arena.play_game("random", "random", seed=1, rules=SMALL).setup
ENEMY = {"red": FROGS["blue"], "blue": FROGS["red"]}


@pytest.fixture
def play(monkeypatch, capfd):
    def play(typed, opponent="random", seat=None, hints=None, folder=None, **document):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(typed)))
        config = write(tournament(**{"rules": SMALL, **document}))
        play_against(
            console(), str(opponent), seat, config, hints, folder, seed=1, isolation="process"
        )
        return capfd.readouterr().out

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
    run = cli if isolation == "none" else invoke  # There, a strategy takes over `sys.stdout`.
    output = run("play", "random", "--as", "blue", *options, input=typed).stdout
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


@pytest.mark.slow
def test_help_and_hints_cost_no_move_and_a_hint_is_what_the_strategy_plays_there(play):
    game = arena.play_game("bayes", "random", seed=1, rules=SMALL)
    first, second, third = game.moves[:6:2]
    output = play(["help", "HINT", first, second, "hint", "hint", third])
    assert "guess c3" in output.partition("Your move:")[2].partition("hint shows")[0]
    assert re.findall("bayes would play: (.*)", output) == [first, third, third]
    assert f"you: {third}" in output
    assert not Path("results").exists()


def test_an_adviser_that_fails_gives_no_hint_and_the_game_goes_on(play):
    output = play(["hint", *(f"g {frog}" for frog in ENEMY["red"])], hints="pavlov")
    assert "There is no hint, because pavlov does not play this game" in output
    assert output.endswith("You win.\n")


@pytest.mark.slow
def test_a_saved_game_replays_with_the_opponents_output_and_seed(play, with_debugger):
    opponent = strategy("bot", move="print('hmm')")["strategy"]
    output = play([f"g {frog}" for frog in ENEMY["blue"]], opponent, "blue", folder="game")
    assert output.endswith("To see it again, run: arena replay game 1\n")
    assert list(arena.load("game").games.iloc[0][["player_2", "winner"]]) == ["you", "you"]
    assert "hmm" in invoke("replay", "game", 1, "--as", "Bot").stdout
    assert "No move differs" in with_debugger("replay", "game", 1, "--debug", "Bot").stdout


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_save_keeps_a_game_that_is_left_as_a_forfeit(play):
    assert "You left the game." in play([f"g {ENEMY['red'][0]}", "save", "quit"])
    [game] = arena.load(*Path("results").iterdir()).games.itertuples()
    assert (game.moves, game.winner, game.detail) == (2, "random", "you left the game")
