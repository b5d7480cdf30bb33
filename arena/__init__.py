"""Bot tournaments that you can trust.

The public names load on first use, because `arena --help` and every strategy's process
import this package and should not pay for pandas.
"""

TYPE_CHECKING = False  # Importing it from `typing` would slow every start.
if TYPE_CHECKING:
    from arena.api.play_game import play_game as play_game
    from arena.api.tournaments import duel as duel
    from arena.api.tournaments import run as run
    from arena.api.tuning import tune as tune
    from arena.authoring.checks.game import check_game as check_game
    from arena.errors import ArenaError as ArenaError
    from arena.referee.plugins.hooks import hookimpl as hookimpl
    from arena.results.combine import combine as combine
    from arena.results.frames import Results as Results
    from arena.results.frames import load as load
    from arena.tournament.statistics.ratings import ratings as ratings
    from arena.tournament.statistics.sequential import sprt as sprt

__version__ = "0.3.0"

_MODULES = {
    "ArenaError": "arena.errors",
    "Results": "arena.results.frames",
    "check_game": "arena.authoring.checks.game",
    "combine": "arena.results.combine",
    "duel": "arena.api.tournaments",
    "hookimpl": "arena.referee.plugins.hooks",
    "load": "arena.results.frames",
    "play_game": "arena.api.play_game",
    "ratings": "arena.tournament.statistics.ratings",
    "run": "arena.api.tournaments",
    "sprt": "arena.tournament.statistics.sequential",
    "tune": "arena.api.tuning",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
