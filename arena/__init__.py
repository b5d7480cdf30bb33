"""Bot tournaments that you can trust.

The public names load on first use, because `arena --help` and every strategy's process
import this package and should not pay for pandas.
"""

TYPE_CHECKING = False  # Even `typing` is worth leaving out.
if TYPE_CHECKING:
    from arena.analysis.bradley_terry import ratings as ratings
    from arena.analysis.sequential import sprt as sprt
    from arena.errors import ArenaError as ArenaError
    from arena.friendly import play_game as play_game
    from arena.plugins.hooks import hookimpl as hookimpl
    from arena.results import Results as Results
    from arena.results import load as load
    from arena.tournament.duel import duel as duel
    from arena.tournament.round_robin import run as run

__version__ = "0.1.0"

_HOMES = {
    "ArenaError": "arena.errors",
    "Results": "arena.results",
    "duel": "arena.tournament.duel",
    "hookimpl": "arena.plugins.hooks",
    "load": "arena.results",
    "play_game": "arena.friendly",
    "ratings": "arena.analysis.bradley_terry",
    "run": "arena.tournament.round_robin",
    "sprt": "arena.analysis.sequential",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
