"""Further tries after an illegal move."""

import re
from pathlib import Path

import pytest

from arena.results.storage.saved_run import SavedRun
from driving import forfeits, log, play, program
from in_process import invoke

pytestmark = pytest.mark.processes("players", reports=False)
LEVELS = ["none", pytest.param("sandbox", marks=pytest.mark.slow)]
NO_MOVE, REFUSED = "None", "shoot(min(view.my_frogs))"  # Only the game refuses the second.
RULES = {"size": 3, "frogs": 1}


def stumbler(*wrong, each_try="pass"):
    """Write a strategy that gives these answers first, on each of its turns."""
    Path("bot.py").write_text(
        "import time\nfrom arena.frogfinder import shoot\nclass Bot:\n"
        "    def choose_move(self, view, note, rejected, time_limit):\n"
        "        self.told = [*self.told, rejected] if rejected else []\n"
        f"        {each_try}\n"
        "        note(told=self.told)\n"
        f"        return [{', '.join(wrong)}, view.legal_moves[0]][len(self.told)]\n"
    )
    return {"strategy": "bot.py", "name": "bot"}


@pytest.mark.parametrize("isolation", LEVELS)
def test_each_turn_has_its_retries_and_is_told_why(isolation):
    player = stumbler(NO_MOVE, REFUSED)
    results = play(player, limits={"retries": 2}, rules=RULES, isolation=isolation)
    own = results.moves().query("player == 'bot'")
    assert not forfeits(results) and len(own) == results.timing.set_index("player").moves["bot"] > 2
    for first, second in own.told:
        assert "None is not a move" in first and second.startswith("shoot ")
    assert log(results, "bot").count("[arena] Rejected: ") == 2 * len(own)


@pytest.mark.parametrize("isolation", LEVELS)
@pytest.mark.parametrize("wrong", [(NO_MOVE, REFUSED), (REFUSED, NO_MOVE), (REFUSED, REFUSED)])
def test_one_illegal_answer_more_than_the_retries_forfeits(isolation, wrong):
    results = play(stumbler(*wrong), games=1, limits={"retries": 1}, isolation=isolation)
    assert list(results.games.termination) == ["illegal_move"]
    assert ("None is not" in forfeits(results)[0]) == (wrong[1] == NO_MOVE)


def test_there_is_no_retry_by_default():
    assert len(forfeits(play(stumbler(REFUSED), isolation="none"))) == 2


BUSY = """print("limit", time_limit)
        end = time.process_time() + 0.06
        while time.process_time() < end: pass"""


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["none", "sandbox"])
@pytest.mark.parametrize("wrong", [NO_MOVE, REFUSED])
def test_all_tries_share_the_moves_time(isolation, wrong):
    player = stumbler(wrong, each_try=BUSY)
    results = play(player, games=1, limits={"retries": 1, "move_seconds": 0.1}, isolation=isolation)
    assert forfeits(results) == ["bot used more than its 0.1 s of processor time"]
    first, second = map(float, re.findall(r"limit (\S+)", log(results, "bot")))
    assert first == 0.1 and second <= 0.04


@pytest.mark.parametrize("isolation", LEVELS)
def test_a_retry_earns_no_increment(isolation):
    limits = {"retries": 1, "game_seconds": 100, "increment_seconds": 1000}
    results = play(stumbler(REFUSED), limits=limits, isolation=isolation)
    for record in SavedRun(results.folder).records():
        seat = record.players.index("bot")
        thousands = [round(left / 1000) for left in record.time_left[seat]]
        assert thousands == list(range(record.timing[seat].moves))


@pytest.mark.slow
def test_a_program_gets_its_view_again_with_the_reason():
    move = """
        if "rejected" not in message:
            reply = f"arena {id} pass\\n"
        print(message.get("rejected"), file=sys.stderr)"""
    results = play(program("bot", move=move), limits={"retries": 1}, rules=RULES)
    assert not forfeits(results) and "'pass' is not a move" in log(results, "bot")


@pytest.mark.slow
def test_the_debugger_gives_the_same_tries():
    results = play(stumbler(NO_MOVE, REFUSED), games=1, limits={"retries": 2}, rules=RULES)
    assert "No move differs" in invoke("replay", results.folder, 1, "--debug", "bot").stdout
