"""Deciding whether a failure in a seat is the player's fault."""

import marshal
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from math import inf
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, CannotRunHere
from arena.game import Game, Termination
from arena.game.simple import search_lines
from arena.game.simple.adapter import SimpleAdapter
from arena.referee.bank import new_bank
from arena.referee.conditions import Conditions
from arena.referee.loop import Fault
from arena.referee.observer import import_object
from arena.referee.replay import news_so_far
from arena.referee.seat import Cause, Forfeit, Seat
from arena.sandbox.blame import machine
from arena.sandbox.limits import DESCRIPTORS, MB, SCRATCH_MB, inherited_limit, reservable_bytes
from arena.text import one_line

Control = Callable[[], AbstractContextManager[Seat]]
"""Gives a seat like any player's, for a strategy that only returns a legal move."""
_BEYOND_A_LIMIT = (Termination.TIMEOUT, Termination.MEMORY, Termination.CRASH)
_FILES = 4000  # About as many temporary files as a player may have.


def raise_unless_players_fault(
    name: str, fault: Fault, game: Game, conditions: Conditions, control: Control | None
) -> None:
    """Return if a fault in a game is the player's. Call it within `game_errors`."""
    forfeit = fault.forfeit
    if not fault.in_game_over:  # Otherwise the result stands, whatever the machine did.
        _rule_out_machine(name, forfeit, conditions)
    _repeat_here(game, fault, marshaled=conditions.isolation != "none")
    if isinstance(game, SimpleAdapter):
        _rule_out_simple_game(game, fault)
    # The game's observer may fail only in a strategy's process, under its sandbox and limits.
    if control and (forfeit.termination in _BEYOND_A_LIMIT or forfeit.cause is Cause.REFUSED):
        with _empty_strategy(control, conditions) as seat:
            _repeat_in(seat, game, fault)


def raise_unless_players_load_fault(
    name: str, forfeit: Forfeit, conditions: Conditions, control: Control | None
) -> None:
    """Return if it is the player's fault that it cannot start."""
    _rule_out_machine(name, forfeit, conditions)
    if control:
        with _empty_strategy(control, conditions):
            pass


def dependency_at_fault(forfeit: Forfeit, library: str) -> str | None:
    """Name the dependency that was being imported when a strategy raised as it loaded, if any."""
    if forfeit.termination != Termination.ERROR:
        return None
    for file in re.findall(r'File "([^"]+\.py)", line \d+, in <module>', forfeit.traceback):
        if Path(file).is_relative_to(library):
            parts = Path(file).relative_to(library).with_suffix("").parts
            return ".".join(parts).removesuffix(".__init__")
    return None


def raise_if_dependency_fails(module: str, control: Seat, conditions: Conditions) -> None:
    """Return if a strategy that only imports the module can start. It may lack a system library."""
    try:
        control.begin(0, 0, new_bank(conditions.limits))
    except Forfeit as failure:
        reason = f"its dependency {module} fails by itself: it {one_line(failure.reason)}"
        raise CannotRunHere(reason) from None


def raise_if_adapter_fails(adapter: str, control: Seat, conditions: Conditions) -> None:
    """Return if a strategy that only imports the adapter can start."""
    try:
        control.begin(0, 0, new_bank(conditions.limits))
    except Forfeit as failure:
        raise ArenaError(
            f'{failure.traceback}The adapter "{adapter}" fails by itself, so nobody is excluded: '
            f"it {one_line(failure.reason)}\nIt must define adapt(module), and it can import "
            "what is installed, what lies beside it, and its table's files."
        ) from None


@contextmanager
def _empty_strategy(control: Control, conditions: Conditions) -> Iterator[Seat]:
    """Yield a strategy that does not think. If it fails, any strategy would."""
    try:
        with control() as seat:
            seat.begin(0, 0, new_bank(conditions.limits))
            yield seat
    except Forfeit as failure:
        raise ArenaError(
            f"The game {conditions.game} cannot be played with these limits and isolation "
            f'"{conditions.isolation}", so nobody is blamed. Even an empty strategy '
            f"{one_line(failure.reason)}"
        ) from None


def raise_if_code_changed(name: str, changed_path: str | None) -> None:
    """Return if the games were played by the code that was hashed."""
    if changed_path:
        raise ArenaError(
            f"{changed_path} was changed, added or removed during the run, so {name} is no longer "
            "what was entered. No game since then is stored. To go on with the change, use --reuse."
        )


def _rule_out_machine(name: str, forfeit: Forfeit, conditions: Conditions) -> None:
    if trouble := _machine_trouble(forfeit.cause, conditions.limits.memory_mb):
        raise ArenaError(
            f"{name} {one_line(forfeit.reason)}, but that is not counted as its fault: {trouble}."
        )


def _machine_trouble(cause: Cause | None, memory_mb: int) -> str | None:
    if cause is Cause.KILLED:
        if (seconds := inherited_limit("RLIMIT_CPU")) < inf:
            return f"the system did it, perhaps as `ulimit -t` allows only {seconds:,.0f} s"
        return (
            "the signal came from outside, as it does when the machine runs out of memory. "
            "If so, use fewer --workers"
        )
    if trouble := _low_ulimit(cause, memory_mb):
        return trouble
    if cause is Cause.NO_THREAD and not machine.can_start_thread():
        return "the machine can start no more threads. Raise `ulimit -u`, or use fewer --workers"
    folder = machine.temporary_folder()
    if cause is Cause.NO_DISK_SPACE and not machine.has_room(folder, SCRATCH_MB * MB, _FILES):
        return (
            f"the temporary disk is full, or has less than the {SCRATCH_MB} MB free that a player "
            "may use. Free some space, or set TMPDIR"
        )
    # A full disk can also show as any other exception, as a crash or as an illegal move.
    if machine.is_disk_full(folder):
        return "the temporary disk is full. Free some space, or set TMPDIR"
    return None


def _low_ulimit(cause: Cause | None, memory_mb: int) -> str | None:
    """If a `ulimit` is below Arena's own limit on what the player ran out of, name it.

    A child raises the soft limits of the kinds that it sets, so for those the hard limit counts.
    """
    if cause is Cause.NO_DESCRIPTOR and inherited_limit("RLIMIT_NOFILE", hard=True) < DESCRIPTORS:
        return f"`ulimit -n` is below the {DESCRIPTORS} open files that a player may have"
    if (
        cause is Cause.FILE_TOO_LARGE
        and inherited_limit("RLIMIT_FSIZE", hard=True) < SCRATCH_MB * MB
    ):
        return f"`ulimit -f` is below the {SCRATCH_MB} MB that a player may write"
    if cause in (Cause.NO_MEMORY, Cause.NO_THREAD):
        needed = reservable_bytes(memory_mb)
        if min(inherited_limit("RLIMIT_AS"), inherited_limit("RLIMIT_DATA", hard=True)) < needed:
            return f"`ulimit -v` or `-d` is below the {needed // MB:,} MB that memory_mb needs"
    return None


def _rule_out_simple_game(game: SimpleAdapter, fault: Fault) -> None:
    """A view may have had a NumPy value in it, or a search may have met a bug in the game."""
    state = game.restore(fault.setup)
    for move in fault.moves:
        state.apply(move)
    game.require_plain(state)
    line = search_lines.reported(fault.forfeit.traceback)
    if line is not None and not game.has_secrets:
        game.look_ahead(state, line)


def _repeat_here(game: Game, fault: Fault, marshaled: bool) -> None:
    """Raise if the game fails a strategy that does nothing but return a legal move."""
    observer = import_object(game.observer)()
    for news, is_turn in news_so_far(game, fault.setup, fault.moves, fault.seat):
        if marshaled:
            _check_plain(news)
        view, is_to_move = observer.observe(news), is_turn
    legal = [observer.spell(move) for move in view.legal_moves]
    if is_to_move and not legal:
        raise ValueError("the seat to move has no legal_moves, and the game is not over")
    if not all(isinstance(move, str) for move in legal):
        raise TypeError("its observer's spell must return text")
    if fault.rejected_move in legal:
        raise ValueError(f"it refused {fault.rejected_move!r}, which is in the view's legal_moves")


def _repeat_in(seat: Seat, game: Game, fault: Fault) -> None:
    """Tell another seat, which has begun, what the seat at fault was told."""
    for news, is_turn in news_so_far(game, fault.setup, fault.moves, fault.seat):
        if is_turn:
            seat.choose_move(news)
        else:
            seat.game_over(news)


def _check_plain(news: Any) -> None:
    """Refuse news that reaches a strategy's process changed: NumPy's numbers arrive as bytes."""
    if isinstance(news, dict | list | tuple):
        for item in [*news, *news.values()] if isinstance(news, dict) else news:
            _check_plain(item)
    elif not isinstance(news, bytes | bytearray) and _arrives_as_bytes(news):
        raise TypeError(f"its news must be plain data, not of type {type(news).__name__}")


def _arrives_as_bytes(value: Any) -> bool:
    return isinstance(marshal.loads(marshal.dumps(value)), bytes)
