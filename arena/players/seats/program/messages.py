"""What a program is sent: a message for each request, with the whole view."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from arena.game import Game, Observer, PlainView
from arena.players.seats.program.lines import data_lines
from arena.referee.conditions import Conditions
from arena.referee.observer import import_object
from arena.sandbox.host.strategy import Retry

FIRST_LINE = b"protocol\t1\n"
"""It starts each game's first message."""


class Messages:
    """Writes one process's messages, from the news alone and with the game's own observer."""

    view: Any
    observer: Observer

    def __init__(self, conditions: Conditions, game: Game, params: Mapping[str, Any]) -> None:
        self._conditions = conditions
        self._game = game
        self._params = params
        self._last_view = ""
        self.last_id = 0

    def start(self, seed: int, seat: int) -> bytes:
        self.observer = import_object(self._game.observer)()
        data = {
            "game": self._conditions.game,
            "seat": self._game.seats[seat],
            "seed": seed % 2**32,
            "rules": self._conditions.rules,
            "params": self._params,
        }
        return FIRST_LINE + self._message(data_lines(data), "start")

    def catch_up(self, told: Sequence[Any]) -> None:
        """Nothing is sent for the opening, since each later message has the whole view."""
        for news in told:
            self._view_lines(news)

    def move(self, news: Any, time_left: float | None) -> bytes:
        limits = self._conditions.limits
        time_limit = limits.move_limit(time_left)
        if type(news) is Retry:
            lines = self._last_view + data_lines({"rejected": news.why})
            time_limit = min(time_limit, limits.move_seconds - news.spent)
        else:
            lines = self._last_view = self._view_lines(news)
        lines += f"time_limit\t{time_limit}\n"
        if time_left is not None:
            lines += f"time_left\t{time_left}\n"
        return self._message(lines, "move")

    def end(self, news: Any) -> bytes:
        return self._message(self._view_lines(news), "end")

    def _view_lines(self, news: Any) -> str:
        self.view = view = self.observer.observe(news)
        describe = getattr(self.observer, "describe", None)
        return data_lines(describe(view) if describe else _members(view, self.observer), "view.")

    def _message(self, lines: str, verb: str) -> bytes:
        self.last_id += 1
        return f"{lines}arena\t{self.last_id}\t{verb}\n".encode(errors="replace")


def _members(view: Any, observer: Observer) -> dict[str, Any]:
    """Return a view's public attributes and properties, with its moves spelled."""
    own = getattr(view, "__dict__", {})
    names = [name for name in own if isinstance(view, PlainView) or not name.startswith("_")]
    kind: type = type(view)
    members = {name: getattr(view, name, None) for name in [*names, *_class_names(kind)]}
    members["legal_moves"] = list(map(observer.spell, view.legal_moves))
    return {name: value for name, value in members.items() if not callable(value)}


@cache
def _class_names(kind: type) -> list[str]:
    return [name for base in kind.__mro__ for name in vars(base) if not name.startswith("_")]
