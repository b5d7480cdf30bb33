"""Tournament formats: who plays whom, and when a run is complete."""

from arena.formats.base import Format
from arena.formats.duel import DuelFormat
from arena.formats.round_robin import RoundRobin

FORMATS: tuple[type[Format], ...] = (RoundRobin, DuelFormat)
