"""Tournament formats: who plays whom, when a run is complete, and what place goes by."""

from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.formats.base import Format
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.swiss import Swiss

TOURNAMENT_FORMATS: dict[str, type[Format]] = {
    each.name: each for each in (RoundRobin, Gauntlet, Swiss, Knockout, Adaptive)
}
"""Those that a tournament file can choose."""
FORMATS: tuple[type[Format], ...] = (*TOURNAMENT_FORMATS.values(), DuelFormat)
