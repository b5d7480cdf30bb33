"""An engine's options: what it declares, and the commands that set them from a player's params."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from arena.game import Termination
from arena.players.player import UCI, PlayerSpec
from arena.referee.seat import Cause, Forfeit
from arena.text import CONTROL, one_line, suggest

SEARCH_LIMITS = ("depth", "nodes")
"""The params that go with `go`, and are no options."""
_DECLARATION = re.compile(r"option name (.+?) type (check|spin|combo|button|string)\b(.*)")
_TIMES = ("movetime", "time", "wtime", "btime")


def searches_by_the_clock(spec: PlayerSpec) -> bool:
    return spec.protocol == UCI and spec.params.keys().isdisjoint(SEARCH_LIMITS)


class Option(NamedTuple):
    name: str
    kind: str
    details: str
    """The rest of its declaration, such as ` default 1 min 1 max 8`."""

    def number(self, key: str) -> int | None:
        found = re.search(rf" {key} (-?\d{{1,20}})\b", self.details)
        return int(found[1]) if found else None


class Options:
    """Raises `Forfeit` for a param that the engine cannot take. It would silently ignore one."""

    def __init__(self, declarations: Iterable[str], params: Mapping[str, Any]) -> None:
        found = (_DECLARATION.match(" ".join(line.split())) for line in declarations)
        self._declared = {_key(each[1]): Option(*each.groups()) for each in found if each}
        values: dict[Option, Any] = {}
        # Some take a thread for each core. On a game's one core, those hold each other up.
        threads = self._declared.get("threads")
        if threads and (threads.number("default") or 1) > 1:
            values[threads] = 1
        for name, value in params.items():
            if name in SEARCH_LIMITS:
                _whole(name, value, 1, None)
            else:
                values[self._option(name)] = value
        self.commands = "".join(_command(option, value) for option, value in values.items())
        self.threads: int = values.get(threads, 1) if threads and threads.kind == "spin" else 1

    def _option(self, name: str) -> Option:
        if option := self._declared.get(_key(name)):
            return option
        hint = suggest(name, [*SEARCH_LIMITS, *(each.name for each in self._declared.values())])
        if name.lower() in _TIMES:
            hint = "Set its time under [limits], with move_seconds or game_seconds."
        reason = f'has no option "{one_line(name, 60)}". {hint}'
        raise Forfeit(Termination.ERROR, reason, cause=Cause.UNKNOWN_PARAM)


def _key(name: str) -> str:
    """UCI ignores case. An underscore stands for a space, which a command line cannot spell."""
    return " ".join(name.lower().replace("_", " ").split())


def _command(option: Option, value: Any) -> str:
    name, kind = option.name, option.kind
    if _key(name) == "uci chess960" and value is not False:  # It changes how castling is written.
        raise _refusal(name, "false in standard chess", value)
    if kind in ("check", "button") and not isinstance(value, bool):
        raise _refusal(name, "true or false", value)
    if kind == "button":
        return f"setoption name {name}\n" if value else ""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if kind == "spin":
        _whole(name, value, option.number("min"), option.number("max"))
    elif kind == "combo":
        choices = {choice.lower(): choice for choice in option.details.split(" var ")[1:]}
        if text.lower() not in choices:
            raise _refusal(name, " or ".join(f'"{each}"' for each in choices.values()), value)
        text = choices[text.lower()]
    elif not isinstance(value, str | int | float) or CONTROL.search(text):
        raise _refusal(name, "one line of text", value)
    return f"setoption name {name} value {text}\n"


def _whole(name: str, value: Any, least: int | None, most: int | None) -> None:
    is_whole = type(value) is int
    if is_whole and (least is None or value >= least) and (most is None or value <= most):
        return
    low, high = ("" if n is None else f" {w} {n:,}" for w, n in [("from", least), ("to", most)])
    raise _refusal(name, f"a whole number{low}{high}", value)


def _refusal(name: str, wanted: str, value: Any) -> Forfeit:
    shown = one_line(json.dumps(value, ensure_ascii=False), 60)
    return Forfeit(Termination.ERROR, f'needs "{name}" to be {wanted}, not {shown}')
