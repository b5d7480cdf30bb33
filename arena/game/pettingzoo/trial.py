"""Random episodes that show whether an environment repeats from a seed, and has any chance."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from hashlib import sha256
from random import Random
from typing import NamedTuple

from arena.game.pettingzoo.episodes import Episode, Unfit
from arena.text import counted, one_line

NewEpisode = Callable[[int], Episode]
"""Takes the seed."""
SEED_FOR_NONE = 0
"""The seed of a game whose `setup` is `None`."""
STEPS = 400
_GAMES, _STEPS_A_GAME = 20, 200
_WORKERS_HASH_SEED = "0"
_BOOT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import main; main()"
_REFUSAL = "it does not repeat from a seed, so its games could not be replayed."


class Findings(NamedTuple):
    shows_chance: bool
    digest: str
    """Of all that the players were told."""


def try_here(new_episode: NewEpisode, steps: int = STEPS) -> Findings:
    """The episodes go side by side, which also shows any state that they share."""
    shows_chance, digest = False, sha256()
    for seed in range(1, _GAMES + 1):
        rng, one, again = Random(seed), new_episode(seed), new_episode(seed)
        other = one if shows_chance else new_episode(SEED_FOR_NONE)
        for step in range(_STEPS_A_GAME):
            if one.told != again.told:
                raise Unfit(
                    f"{_REFUSAL} With reset(seed={seed}) and the same actions, two episodes differ "
                    f"after {counted(step, 'step')}. Take all chance from that seed, and share no "
                    "state between environments"
                )
            shows_chance = shows_chance or one.told != other.told
            digest.update(ascii(one.told).encode())
            if one.termination or not steps:
                break
            actions = {seat: rng.choice(legal) for seat, legal in sorted(one.legal.items())}
            for episode in (one, again) if shows_chance else (one, again, other):
                episode.step(actions)
            steps -= 1
        if not steps:
            break
    return Findings(shows_chance, digest.hexdigest())


def require_same_elsewhere(new_episode: NewEpisode, here: Findings) -> None:
    """Workers play the games and this process replays them, so the two must agree."""
    if os.environ.get("PYTHONHASHSEED") == _WORKERS_HASH_SEED:  # So that no worker pays for this.
        return
    done = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", "-c", _BOOT, *map(os.path.abspath, sys.path)],
        input=pickle.dumps(new_episode),
        capture_output=True,
        env={**os.environ, "PYTHONHASHSEED": _WORKERS_HASH_SEED},
    )
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unfit(f"it fails in a new process: {one_line(last_line) or 'that process ended'}")
    if here.digest.encode() not in done.stdout:  # The environment may print too.
        raise Unfit(
            f"{_REFUSAL} The same seed gives another episode in another process. Draw nothing at "
            "import, and sort a set of text before you go through it"
        )


def main() -> None:
    print(try_here(pickle.load(sys.stdin.buffer)).digest)
