"""A setting of the params, and how it has done."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import nan
from statistics import fmean
from typing import Any

from arena.players.naming import spelled_params
from arena.tournament.statistics.repeats import RepeatCounter


class Status(StrEnum):
    STOPPED = "stopped"
    """The search ended before the candidate's games did."""
    FAILED = "failed"
    DROPPED = "dropped"
    COMPLETE = "complete"
    FINALIST = "finalist"


@dataclass(eq=False)
class Candidate:
    number: int
    params: dict[str, Any]
    status: Status = Status.STOPPED
    results: list[float] = field(default_factory=list)
    """Its points in each game, or its score where that ranks. Game n is one deal for all."""
    repeats: RepeatCounter = field(default_factory=RepeatCounter)
    forfeits: int = 0
    reason: str = ""
    """What it did in the first game that it forfeited."""
    estimate: float = nan
    """The mean that it is expected to have in new games."""
    error: float = nan
    """The standard error of `estimate`."""

    @property
    def name(self) -> str:
        return f"trial {self.number}"

    @property
    def setting(self) -> str:
        return spelled_params(self.params)

    @property
    def mean(self) -> float:
        return fmean(self.results) if self.results else nan

    @property
    def has_failed(self) -> bool:
        """A rare forfeit only costs its game, as in a tournament."""
        return 2 * self.forfeits >= max(len(self.results), 1)


def unit_means(results: Sequence[float], paired: bool) -> Sequence[float]:
    """Return the results that are independent: those of the games, or the means of whole pairs."""
    return list(map(fmean, zip(results[::2], results[1::2], strict=False))) if paired else results


def is_trial_name(name: str) -> bool:
    return bool(re.fullmatch(r"trial \d+", name))
