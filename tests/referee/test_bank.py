"""The time bank, for Python strategies and programs."""

import json
import re
from pathlib import Path

import pytest

import arena
from arena.authoring.debugging.debug import debug_game
from arena.referee.bank import TimeBank
from arena.results.storage.saved_run import SavedRun
from arena.tournament.config.settings import read_settings
from driving import forfeits, log, play, program, strategy, tournament

pytestmark = pytest.mark.processes("players", reports=False)

THINK = """
def think(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass
"""
THREE_MOVES = {"size": 12, "max_moves": 6}
slow = pytest.mark.slow


def timed(name, kind="python", top="", init="pass", move="pass", end="pass"):
    """Return a player that prints `time_limit` and `time_left` before each move."""
    if kind == "program":
        say = "print('told', *message['time_limit'], *message['time_left'], file=sys.stderr)"
        return program(name, THINK + top, init, f"{say}\n{move}", end)
    player = strategy(name, THINK + top, init, f"print('told', time_limit, time_left)\n{move}", end)
    file = Path(player["strategy"])
    file.write_text(file.read_text().replace("view, rng):", "view, rng, time_limit, time_left):"))
    return player


def told(results, name, game=1):
    found = re.findall(rf"\[game {game}\] \[move \d+\] told (\S+) (\S+)", log(results, name))
    return [float(limit) for limit, _ in found], [float(left) for _, left in found]


def test_a_move_may_use_all_that_is_left_unless_the_file_limits_it_too():
    def bank(**limits):
        return TimeBank(read_settings({"limits": {"game_seconds": 60, **limits}}).limits)

    assert (bank().start_move(), bank(move_seconds=2).start_move()) == (60, 2)
    with_increment = bank(increment_seconds=0.5)
    with_increment.start_move()
    with_increment.end_move(10)
    assert (with_increment.start_move(), with_increment.history) == (50.5, [60, 50.5])


def test_without_a_bank_time_left_is_none():
    class Asks:
        def choose_move(self, view, time_left, time_limit):
            self.told = time_left, time_limit
            return view.legal_moves[0]

    arena.play_game(asks := Asks(), "scatter", seed=1)
    assert asks.told == (None, 1.0)


@slow
@pytest.mark.parametrize(
    ("kind", "isolation"), [("python", "process"), ("python", "none"), ("program", "process")]
)
def test_construction_thinking_and_sleeping_are_charged_and_the_import_is_not(kind, isolation):
    player = timed("bot", kind, "think(0.21)", "think(0.1)", "think(0.05); time.sleep(0.1)")
    limits = {"game_seconds": 2, "increment_seconds": 0.05}
    results = play(player, games=1, rules=THREE_MOVES, limits=limits, isolation=isolation)
    limits, lefts = told(results, "bot")
    assert limits == lefts
    assert 1.8 < lefts[0] <= 1.9
    assert lefts[1] - lefts[2] == pytest.approx(0.1, abs=0.04)
    [record] = SavedRun(results.folder).records()
    assert list(record.time_left[record.players.index("bot")]) == lefts


@slow
@pytest.mark.parametrize("isolation", ["process", "none"])
@pytest.mark.processes("players")
def test_whoever_empties_the_bank_forfeits_with_the_same_words(isolation):
    players = [
        timed("thinker", move="think(0.12)"),
        timed("sleeper", "program", move="time.sleep(0.12)"),
        timed("dawdler", init="time.sleep(0.6)"),
        {"strategy": "random", "baseline": True},
    ]
    document = tournament(*players, format="gauntlet", rules=THREE_MOVES, games_per_pair=1)
    results = arena.run({**document, "limits": {"game_seconds": 0.3}}, isolation=isolation)
    empty = "ran out of its time bank of 0.3 s"
    assert sorted(forfeits(results)) == [f"sleeper {empty}", f"thinker {empty}"]
    assert results.players.reason.dropna().tolist() == [f"it {empty}"]
    limits = json.loads((results.folder / "run.json").read_text())["settings"]["limits"]
    assert (limits["move_seconds"], limits["game_seconds"]) == (None, 0.3)
    assert "with a time bank of 0.3 s a game." in (results.folder / "report.html").read_text()


@slow
def test_move_seconds_still_limits_a_move():
    limits = {"game_seconds": 9, "move_seconds": 0.1}
    results = play(timed("bot", move="time.sleep(0.3)"), games=1, limits=limits)
    assert forfeits(results) == ["bot used more than its 0.1 s"]
    assert told(results, "bot")[0] == [0.1]


@slow
def test_many_short_sleeps_are_charged():
    bot = timed("bot", move="time.sleep(0.008)")
    results = play(bot, games=1, rules={"size": 20, "max_moves": 40}, limits={"game_seconds": 1})
    lefts = told(results, "bot")[1]
    assert lefts[0] - lefts[-1] > 0.003 * len(lefts)


@slow
def test_thinking_on_the_opponents_turn_is_charged():
    ponder = "threading.Thread(target=think, args=[0.1]).start()"
    players = timed("bot", move=ponder), strategy("slow", move="time.sleep(0.3)")
    document = tournament(*players, games_per_pair=1, rules=THREE_MOVES, limits={"game_seconds": 5})
    lefts = told(arena.run(document), "bot")[1]
    assert lefts[0] - lefts[2] > 0.09


@slow
@pytest.mark.parametrize("kind", ["python", "program"])
def test_work_in_game_over_is_charged_to_the_next_game_or_thrown_away(kind):
    def second_game(seconds):
        end = f"think({seconds}); kept.append(1)"
        player = timed("bot", kind, "kept = []", "print('kept', len(kept))", end=end)
        results = play(player, rules=THREE_MOVES, limits={"game_seconds": 4})
        [kept] = re.findall(r"\[game 2\] \[move 0\] kept (\d+)", log(results, "bot"))
        return int(kept), told(results, "bot", 2)[1][0]

    assert second_game(0.1) == (1, pytest.approx(3.88, abs=0.021))
    assert second_game(0.3) == (0, pytest.approx(3.98, abs=0.021))


@slow
@pytest.mark.parametrize("kind", ["python", "program"])
def test_debug_gives_the_time_that_was_left_in_the_recorded_game_also_after_reuse(kind, capfd):
    player, options = timed("bot", kind, move="think(0.02)"), {"games": 1, "rules": THREE_MOVES}
    first = play(player, limits={"game_seconds": 3}, **options)
    run = SavedRun(play(player, limits={"game_seconds": 3}, reuse=first.folder, **options).folder)
    capfd.readouterr()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("signal.signal", lambda *_: None)
        assert debug_game(run, *run.records(), "bot", None) == 0
    again = re.findall(r"told \S+ (\S+)", "".join(capfd.readouterr()))
    assert list(map(float, again)) == told(first, "bot")[1]
    with pytest.raises(ValueError, match=r"game_seconds changed from 3\.0 to not set"):
        play(player, resume=first.folder, **options)
