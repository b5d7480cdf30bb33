"""The seats that one worker keeps ready. The kind of seat for a player is chosen here."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from arena.game import Game
from arena.host.source import Source
from arena.host.strategy import EMPTY_STRATEGY, HostConfig
from arena.players.installed import observer_modules
from arena.players.player import Player
from arena.referee.conditions import Conditions
from arena.referee.values import optional_member
from arena.sandbox.affinity import pinned_to_core
from arena.sandbox.cgroup import usable_bytes
from arena.seats.hosted import HostedSeat
from arena.seats.in_process import InProcessSeat

_MAX_CHILDREN = 64  # At three descriptors each, that fits even macOS's limit of 256.
_MAX_BYTES = 2 * 2**30


def host_config(player: Player, conditions: Conditions, game: Game) -> HostConfig:
    assert player.source
    return HostConfig(
        source=player.source,
        params=player.spec.params,
        game=conditions.game,
        game_tags=tuple(optional_member(game, "tags")),
        observer=game.observer,
        observer_modules=observer_modules(game),
        time_limit=conditions.limits.move_seconds,
    )


class SeatPool:
    """Starts seats on demand, and closes the least recently used when they hold too much memory."""

    def __init__(
        self, players: Iterable[Player], conditions: Conditions, game: Game, workers: int
    ) -> None:
        self._configs = {p.name: host_config(p, conditions, game) for p in players if p.source}
        self._limits = conditions.limits
        self._isolation = conditions.isolation
        self._workers = workers
        self._seats: dict[str, HostedSeat] = {}
        self._closed: dict[str, HostedSeat] = {}
        """Seats with no process, which keep what they have learned of their player."""
        self._control: HostedSeat | None = None

    @contextmanager
    def seated(self, names: Sequence[str]) -> Iterator[dict[str, HostedSeat]]:
        """Yield a seat for each player, starting processes as needed."""
        for name in names:
            seat = self._seats.pop(name, None) or self._closed.pop(name, None)
            self._seats[name] = seat or self._new_seat(self._configs[name])  # Now the newest.
        while len(self._seats) > len(names) and self._is_full():
            oldest = next(iter(self._seats))
            self._closed[oldest] = self._seats.pop(oldest)
            self._closed[oldest].close()
        seats = {name: self._seats[name] for name in names}
        for seat in seats.values():
            seat.opponents = [other for other in seats.values() if other is not seat]
        with nullcontext() if self._isolation == "none" else pinned_to_core():
            yield seats
        for seat in seats.values():
            seat.pause()

    @contextmanager
    def control(self) -> Iterator[HostedSeat]:
        """Yield a seat like the players', for a strategy that only returns a legal move."""
        if not self._control:
            config = next(iter(self._configs.values()))
            source = Source(EMPTY_STRATEGY, config.source.home)
            self._control = self._new_seat(replace(config, source=source, params={}))
        yield self._control
        self._control.clean_up()
        self._control.pause()

    def _new_seat(self, config: HostConfig) -> HostedSeat:
        if self._isolation == "none":
            return InProcessSeat(config, self._limits)
        from arena.seats.child import ChildSeat  # It needs a Unix.

        return ChildSeat(config, self._limits, self._isolation == "sandbox")

    def _is_full(self) -> bool:
        if self._isolation == "none":
            return False
        budget = min(_MAX_BYTES, usable_bytes() // 4 // self._workers)
        resident = sum(seat.resident_bytes for seat in self._seats.values())
        return len(self._seats) > _MAX_CHILDREN or resident > budget

    def close(self) -> None:
        if self._control:
            self._control.close()
        while self._seats:
            self._seats.popitem()[1].close()
