"""`arena replay --debug --profile`: where a strategy's time goes in a recorded game."""

import cProfile
import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from types import CodeType
from typing import Any

from arena.referee.bank import TimeBank
from arena.sandbox.host.methods import Method
from arena.sandbox.host.script import Script
from arena.sandbox.host.watchdog import WatchedStrategy
from arena.text import counted, one_line

_SLOWEST_MOVES, _FUNCTIONS = 3, 20
_HOST = str(Path(__file__).parent)


class ProfiledStrategy(WatchedStrategy):
    """The profiler runs only inside `choose_move`, so none of the referee's time is in it."""

    def profile(self, script: Script) -> None:
        """Feed it the game as recorded, whatever it answers, and print the profile.

        With `stop_at`, only that move counts. An error or Ctrl-C prints the profile so far.
        """
        self._profiler, self._seconds_by_ply = cProfile.Profile(), dict[int, float]()
        differing = None
        self.begin(script.seed)
        self.catch_up(script.opening)
        try:
            for turn in script.turns:
                self._profiled_ply = turn.ply if script.stop_at in (None, turn.ply) else None
                if turn.recorded not in (self.take_turn(turn), None):
                    differing = differing or turn.ply
                if turn.ply == script.stop_at:
                    break
        finally:
            print("\n".join(self._report(differing)), flush=True)

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        super().begin(seed)
        self._choose = partial(self._choose_in_profiler, self._choose)

    def _choose_in_profiler(self, choose: Method, view: Any, rng: Random) -> Any:
        if not self._profiled_ply:
            return choose(view, rng)
        started = time.perf_counter()
        try:
            return self._profiler.runcall(choose, view, rng)
        finally:
            self._seconds_by_ply[self._profiled_ply] = time.perf_counter() - started

    def _report(self, differing: int | None) -> Iterator[str]:
        seconds = self._seconds_by_ply
        if not seconds:
            yield "It made no move to profile."
            return
        total = f"{1000 * sum(seconds.values()):,.1f} ms"
        yield f"\n{counted(len(seconds), 'move')} took {total} of wall time, under the profiler."
        slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:_SLOWEST_MOVES]
        moves = ", ".join(f"move {ply} ({1000 * seconds[ply]:,.1f} ms)" for ply in slowest)
        yield f"The slowest: {moves}."
        if differing:
            yield f"Its answer to move {differing} differs. It was still fed the recorded game."
        yield f"\n{'Total ms':>10} {'Own ms':>10} {'Calls':>10}  Function"
        entries = [entry for entry in self._profiler.getstats() if not _is_ours(entry.code)]
        for entry in sorted(entries, key=lambda entry: -entry.totaltime)[:_FUNCTIONS]:
            times = f"{1000 * entry.totaltime:10,.1f} {1000 * entry.inlinetime:10,.1f}"
            yield f"{times} {entry.callcount:10,}  {_described(entry.code)}"


def _is_ours(code: CodeType | str) -> bool:
    return "_lsprof" in code if isinstance(code, str) else code.co_filename.startswith(_HOST)


def _described(code: CodeType | str) -> str:
    if isinstance(code, str):  # It is written in C.
        return one_line(code.strip("<>"))
    file = Path(code.co_filename)
    is_package = file.name == "__init__.py"
    shown = f"{file.parent.name}{os.sep}{file.name}" if is_package else file.name
    return one_line(f"{code.co_qualname} ({shown}:{code.co_firstlineno})")
