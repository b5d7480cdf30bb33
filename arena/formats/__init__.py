"""Tournament formats: who plays whom, when a run is complete, and what place goes by."""

from arena.formats.adaptive import Adaptive
from arena.formats.base import Format
from arena.formats.combined import Combined
from arena.formats.duel import DuelFormat
from arena.formats.excerpt import Excerpt
from arena.formats.gauntlet import Gauntlet
from arena.formats.knockout import Knockout
from arena.formats.round_robin import RoundRobin
from arena.formats.single_game import SingleGame
from arena.formats.swiss import Swiss

TOURNAMENT_FORMATS: dict[str, type[Format]] = {
    kind.name: kind for kind in (RoundRobin, Gauntlet, Swiss, Knockout, Adaptive)
}
"""Those that a tournament file can choose."""
FORMATS: tuple[type[Format], ...] = (
    *TOURNAMENT_FORMATS.values(),
    DuelFormat,
    SingleGame,
    Excerpt,
    Combined,
)
