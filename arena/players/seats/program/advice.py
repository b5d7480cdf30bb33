"""Explaining a program's fault to its author, from what was last sent and received."""

import re
from collections.abc import Callable
from typing import NamedTuple

from arena.game import Termination
from arena.game.openspiel.chess import CHESS
from arena.players.seats.program.answers import MARKED_LINE
from arena.referee.seat import Cause, Forfeit
from arena.sandbox.launches import REFUSAL
from arena.text import one_line

_SHOWN_LINES, _SHOWN_CHARACTERS = 6, 90
_EXCEPTION = re.compile(r"(?m)^(?:Exception in thread |[\w.]*(?:Error|Exception)\b).*")
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|heap out of memory|std::bad_alloc|memory allocation of \d+ bytes failed"
)
_SANDBOX = (
    "The sandbox may have refused something. A program can read only its own folder, or the files "
    "that its command and its files name. It can write only in $TMPDIR, and cannot start a process "
    "or use the network."
)


class Exchange(NamedTuple):
    """A request that failed."""

    sent: bytes
    received: bytes
    """Standard output since then."""
    printed: str
    """The game's log so far, with standard error."""
    was_answered: bool
    """It is true even if the answer came only after the input had been closed."""


class Mistake(NamedTuple):
    cause: str
    fix: str


def explained(
    fault: Forfeit,
    exchange: Exchange,
    sandboxed: bool,
    find_mistake: Callable[[Forfeit, Exchange], Mistake | None] | None = None,
    sent_width: int = _SHOWN_CHARACTERS,
) -> Forfeit:
    """Return the fault with its likely cause, and with the exchange in place of a traceback.

    Another protocol has its own `find_mistake`.
    """
    reason, mistake = fault.reason, (find_mistake or _mistake)(fault, exchange)
    parts = [_shown("sent", exchange.sent, sent_width), _shown("received", exchange.received)]
    if exceptions := _EXCEPTION.findall(exchange.printed):  # A long stack trace would hide it.
        parts.append(f"The last error that it printed: {one_line(exceptions[-1])}\n")
    if mistake:
        parts.append(f"It {mistake.cause}. {mistake.fix}\n")
        # A program that was only slow may look the same, and a reason must not vary by chance.
        if fault.cause is not Cause.OVERTIME:
            reason += f": it {mistake.cause}"
    if sandboxed and REFUSAL.search(exchange.printed):
        parts.append(f"{_SANDBOX}\n")
    text, is_crash = "".join(parts), fault.termination == Termination.CRASH
    if is_crash and not (mistake or fault.cause) and _OUT_OF_MEMORY.search(exchange.printed):
        return Forfeit(Termination.MEMORY, f"{reason}: it ran out of memory", text, Cause.NO_MEMORY)
    return Forfeit(fault.termination, reason, text, fault.cause)


def _mistake(fault: Forfeit, exchange: Exchange) -> Mistake | None:
    if fault.termination == Termination.CRASH and fault.reason.endswith("(exit status 0)"):
        return Mistake(
            "exited before the end of its input",
            "One process plays many games, so go on reading until the input ends.",
        )
    if fault.termination != Termination.TIMEOUT:
        return None
    request = re.search(rb"arena\t(\d+)\t(\w+)\n\Z", exchange.sent)
    if not request:
        if fault.cause is Cause.OVERTIME:
            return None
        return Mistake("never read its input", "Read lines from standard input.")
    number, verb = request[1].decode(), request[2].decode()
    text = {"start": "ready", "end": "done"}.get(verb, "MOVE")
    expected = f'The answer is the line "arena {number} {text}", on standard output.'
    last_line = exchange.received.rpartition(b"\n")[2]
    if exchange.was_answered:
        cause = "did not flush its answer until its input was closed"
        return Mistake(cause, "Answer each request as it comes, and flush standard output.")
    starts_chess = f"\ngame\t{CHESS}".encode() in exchange.sent  # Only `start` names the game.
    if starts_chess and "ready" not in exchange.printed + exchange.received.decode("latin-1"):
        cause = 'may be a UCI engine, which needs protocol = "uci" in its table or its bot.toml'
        return Mistake(cause, expected)
    if (unfinished := MARKED_LINE.match(last_line + b"\n")) and unfinished[1] == request[1]:
        return Mistake("did not end its answer's line", "Print a line end, and then flush.")
    if MARKED_LINE.search(exchange.received):
        return Mistake("answered with the wrong id", f"Repeat each request's id. {expected}")
    if f"arena {number} ".encode() in exchange.received.replace(b"\t", b" "):
        return Mistake("did not start a line with its answer", expected)
    if re.search(rf"(?m)^arena[ \t]+{number}\s", exchange.printed):
        return Mistake("answered on standard error", expected)
    if exchange.received.strip() and fault.cause is not Cause.OVERTIME:
        return Mistake('printed no line with the marker "arena" and the id', expected)
    return None


def _shown(verb: str, data: bytes, width: int = _SHOWN_CHARACTERS) -> str:
    lines = data.decode(errors="backslashreplace").splitlines()[-_SHOWN_LINES:]
    if not lines:
        when = " after that" if verb == "received" else ""
        return f"Arena {verb} nothing{when}.\n"
    cut = (line if len(line) <= width else f"{line[:width]}..." for line in lines)
    shown = "".join(f"  {line}\n" for line in cut).replace("\t", "→")
    legend = " (→ is a tab)" if "→" in shown else ""
    return f"The last lines that Arena {verb}{legend}:\n{shown}"
