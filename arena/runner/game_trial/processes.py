"""Starting the trial of a user's game, in two processes at once."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from arena.errors import GameError
from arena.referee.own_game import GameCode
from arena.runner.game_trial.trial import Findings, Job
from arena.sandbox import interpreter, scratch

_BOOT = f"import sys; sys.path[:] = sys.argv[2:]; from {Job.__module__} import main; main()"
_MOVES_BEFORE_A_RUN = 100
_LONGEST_ANSWER = 2**16
_sound: set[tuple[str, str, str]] = set()


def require_sound(code: GameCode, rules: Mapping[str, Any]) -> None:
    """Raise the first mistake that a short trial finds."""
    if (key := (code.name, code.hash, repr(rules))) not in _sound:
        if error := run_trial(Job(code, rules, _MOVES_BEFORE_A_RUN)).error:
            raise GameError(error)
        _sound.add(key)


def run_trial(job: Job) -> Findings:
    """The second process has another hash seed, as a replay's will, and must get the same games."""
    jobs = job, job._replace(moves=0, warns=False)
    with ExitStack() as stack:
        started = [stack.enter_context(_process(each, n)) for n, each in enumerate(jobs)]
        if (findings := _findings(started[0], job)).error:
            return findings
        if (other := _findings(started[1], job)).error:
            return other
        if all(map(str.__eq__, findings.digests, other.digests)):
            return findings
    return findings._replace(
        error=f"{job.code.main}: the same seed gives another game in another process, so replays "
        "would be wrong. A set of text has another order there, so use sorted(...) before you "
        "shuffle it or choose from it. Also take all chance from rng, and none at import."
    )


@contextmanager
def _process(job: Job, hash_seed: int) -> Iterator["subprocess.Popen[bytes]"]:
    folder = tempfile.mkdtemp(prefix="arena-game-")
    environment = interpreter.environment(folder) if job.sandbox else os.environ
    arguments = [str(os.getpid()), *map(os.path.abspath, sys.path)]
    try:
        with subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-c", _BOOT, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**environment, **interpreter.DETERMINISTIC_ENV, "PYTHONHASHSEED": str(hash_seed)},
            start_new_session=True,
        ) as process:
            try:
                assert process.stdin
                with process.stdin as requests:
                    pickle.dump(job, requests)
                yield process
            finally:
                process.kill()
    finally:
        scratch.remove(folder)


def _findings(process: "subprocess.Popen[bytes]", job: Job) -> Findings:
    """In the sandbox the file may be anyone's, so the answer is only read as text."""
    assert process.stdout
    try:
        error, warnings, games, digests = json.loads(process.stdout.read(_LONGEST_ANSWER))
        return Findings(str(error), tuple(map(str, warnings)), int(games), tuple(map(str, digests)))
    except (ValueError, TypeError):
        return Findings(
            f"{job.code.main}: the game ended its process. It must not call exit, and must not "
            "run out of memory."
        )
