import signal
import threading
import time

import pytest

from arena.authoring.checks.jobs import Deadline, OutOfTime, side_by_side
from arena.report.listener import ReportListener
from arena.runner import dispatch
from arena.runner.match import prepare_match
from arena.runner.workers.tasks import PlayBlock
from arena.tournament.formats.blocks import block_of
from driving import strategy


def test_jobs_run_at_once_and_their_results_keep_their_order():
    both = threading.Barrier(2, timeout=10)
    jobs = [("", lambda n=n: (both.wait(), n)[1]) for n in range(4)]
    assert side_by_side(jobs, 2, Deadline(), ReportListener()) == [0, 1, 2, 3]


def test_ctrl_c_ends_the_running_job_and_starts_no_other():
    deadline, done = Deadline(10), []

    def interrupted():
        signal.raise_signal(signal.SIGINT)
        while deadline.seconds_left > 0:
            time.sleep(0.01)
        done.append(deadline.seconds_left)

    with pytest.raises(KeyboardInterrupt):
        side_by_side([("", interrupted)] * 2, 1, deadline, ReportListener())
    assert done == [float("-inf")]


@pytest.mark.slow
def test_a_game_is_given_up_at_the_deadline():
    strategy("bot", move="time.sleep(3); 1 / 0")
    spec = prepare_match("t", ["bot.py"], None, ReportListener(), isolation="none", workers=1)
    with pytest.raises(OutOfTime), Deadline(0.2).pool(spec) as workers:
        dispatch.run_task(workers, PlayBlock(block_of(spec.names, [1])))
