"""The seats that one worker keeps ready. The kind of seat for a player is chosen here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from math import inf
from typing import NamedTuple

from arena.game import Game
from arena.players.installed import observer_modules
from arena.players.player import Player, PlayerSpec, Runnable, runnable
from arena.players.seats.hosted import HostedSeat
from arena.players.seats.in_process import BankedInProcessSeat, InProcessSeat
from arena.players.seats.trusted import TrustedSeat, limits_of
from arena.players.sources import with_game_files
from arena.referee.conditions import Conditions
from arena.referee.loop import Fault, OnFault, Referee
from arena.referee.seat import Cause, Seat
from arena.referee.seeds import GameSeeds
from arena.sandbox.affinity import pinned_to_core
from arena.sandbox.blame.forfeits import Control, raise_unless_players_fault
from arena.sandbox.cgroup import free_bytes, usable_bytes
from arena.sandbox.host.source import Source
from arena.sandbox.host.strategy import EMPTY_STRATEGY, HostConfig

_MAX_CHILDREN = 64  # At three descriptors each, that fits even macOS's limit of 256.
_MAX_CHILDREN_BESIDE_STRATEGIES = 12  # Under `none`, a worker with many descriptors is replaced.
_MEMORY_SHARE = 0.75  # The rest is for the workers themselves, and for whatever else starts.
_Key = tuple[str, int]
"""A player's name, and in a paired run, the side of the table that this process of it plays."""


class Holdings(NamedTuple):
    """What a pool tells whoever hands out the games."""

    loaded: frozenset[str] = frozenset()
    is_short_of_memory: bool = False
    """Whether it has had to close a process to make room."""
    sizes: Mapping[str, int] = {}
    """The most memory that a process has held, for each player of the last game."""


def memory_budget(workers: int = 1, held_bytes: int = 0) -> float:
    """Return the memory that one worker's children may use, given that they hold `held_bytes`."""
    return _MEMORY_SHARE * min(usable_bytes() / workers, held_bytes + free_bytes() / workers)


def host_config(player: Runnable, conditions: Conditions, game: Game) -> HostConfig:
    code = conditions.game_code and conditions.game_code.for_strategies()
    return HostConfig(
        source=with_game_files(player.source, code) if code else player.source,
        params=player.spec.params,
        game=conditions.game,
        game_tags=tuple(game.tags),
        observer=game.observer,
        observer_modules=observer_modules(game),
        limits=conditions.limits,
        game_code=code,
        rules=conditions.rules if code and code.main in code.shared else {},
        note_bytes=player.note_bytes,
    )


class SeatPool:
    """Starts seats on demand, and first closes the least recently used to make room."""

    def __init__(
        self, players: Iterable[Player], conditions: Conditions, game: Game, workers: int
    ) -> None:
        self._players = {player.name: player for player in runnable(players)}
        self._conditions = conditions
        self._game = game
        self._isolation = conditions.isolation
        self._workers = workers
        self._budget = inf
        self.is_short_of_memory = False
        self._sizes: dict[str, int] = {}
        self._playing: list[_Key] = []
        self._seats: dict[_Key, HostedSeat] = {}
        self._closed: dict[_Key, HostedSeat] = {}
        """Seats with no process, which keep what they have learned of their player."""
        self._control: HostedSeat | None = None

    @contextmanager
    def seated(self, names: Sequence[str]) -> Iterator[dict[str, HostedSeat]]:
        """Yield a seat for each player, starting processes as needed.

        In a paired run, `names` are in seat order, and a player has a process for each side. So it
        cannot carry what it saw of a deal to the other side, in memory or in a file.
        """
        keys = [(name, side if self._conditions.paired else 0) for side, name in enumerate(names)]
        starting = [key for key in keys if key not in self._seats]
        for key in keys:
            seat = self._seats.pop(key, None) or self._closed.pop(key, None)
            self._seats[key] = seat or self._new_seat(self._players[key[0]])  # Now the newest.
        self._playing = keys
        self._make_room(starting)
        seats = {name: self._seats[name, side] for name, side in keys}
        for seat in seats.values():
            seat.opponents = [other for other in seats.values() if other is not seat]
        with pinned_to_core() if any(s.has_process for s in seats.values()) else nullcontext():
            yield seats
        for seat in seats.values():
            seat.pause()

    def referee(
        self,
        names: Sequence[str],
        seats: Sequence[Seat],
        seeds: GameSeeds,
        rank_by: str,
        on_fault: OnFault,
    ) -> Referee:
        """Return the referee for a game between these seats, under the pool's limits.

        A fault reaches `on_fault` only once it is known to be the player's. A seat from outside
        the pool, such as a person's, is always to blame for its own.
        """

        def blame(fault: Fault) -> None:
            name, seat = names[fault.seat], seats[fault.seat]
            if isinstance(seat, HostedSeat):
                if fault.forfeit.cause is Cause.NO_DISK_SPACE:
                    seat.close()  # Remove its files, which may be what has filled the disk.
                control = self.control_for(name)
                raise_unless_players_fault(name, fault, self._game, self._conditions, control)
            on_fault(fault)

        return Referee(self._game, names, seats, seeds, blame, rank_by, self._conditions.limits)

    def expect(self, workers: int, sizes: Mapping[str, int]) -> None:
        """Learn how many workers share the machine now, and how large these players are."""
        if workers != self._workers:
            self._workers, self._budget = workers, inf
        self._sizes.update(sizes)

    def holdings(self) -> Holdings:
        playing = [key for key in self._playing if key in self._seats]
        sizes = {name: self._seats[name, side].resident_bytes for name, side in playing}
        return Holdings(frozenset(name for name, _ in self._seats), self.is_short_of_memory, sizes)

    def seat(self, name: str) -> HostedSeat:
        """Return one player's seat, for a caller that must not be pinned to a core."""
        if (name, 0) not in self._seats:
            self._seats[name, 0] = self._new_seat(self._players[name])
        return self._seats[name, 0]

    def add(self, player: Runnable) -> None:
        self._players[player.name] = player

    def remove(self, name: str) -> None:
        del self._players[name]
        for key in ((name, 0), (name, 1)):
            if seat := self._seats.pop(key, None) or self._closed.pop(key, None):
                seat.close()

    def control_for(self, name: str) -> Control | None:
        """A program's process runs none of the game's code, so it needs no control."""
        return None if self._players[name].program else self._control_seat

    @contextmanager
    def _control_seat(self) -> Iterator[HostedSeat]:
        """Yield a seat like the players', for a strategy that only returns a legal move."""
        if not self._control:
            home = next(player.source.home for player in self._players.values())
            empty = Runnable("empty", PlayerSpec(), source=Source(EMPTY_STRATEGY, home))
            self._control = self._new_seat(empty)
        yield self._control
        self._control.clean_up()
        self._control.pause()

    def importing_seat(self, source: Source) -> HostedSeat:
        """Return a control seat that first imports the source's target. Its caller closes it."""
        source = replace(source, target=EMPTY_STRATEGY, first_import=source.target)
        return self._new_seat(Runnable("empty", PlayerSpec(), source=source))

    def _new_seat(self, player: Runnable) -> HostedSeat:
        conditions = replace(self._conditions, limits=limits_of(player, self._conditions.limits))
        seat = self._plain_seat(player, conditions)
        return TrustedSeat(player, seat) if player.spec.network or player.spec.env else seat

    def _plain_seat(self, player: Runnable, conditions: Conditions) -> HostedSeat:
        # The seats with a process are imported late, since they need a Unix.
        if player.program:
            from arena.players.seats.program.dialects import SEATS

            return SEATS[player.program.protocol](player, player.program, conditions, self._game)
        config = host_config(player, conditions, self._game)
        if player.spec.network:
            config = replace(config, wait_seconds=player.spec.wait_seconds)
        if self._isolation == "none":
            return (BankedInProcessSeat if config.limits.game_seconds else InProcessSeat)(config)
        from arena.players.seats.child import ChildSeat

        return ChildSeat(config, self._isolation == "sandbox", player)

    def _make_room(self, starting: Sequence[_Key]) -> None:
        sizes = {key: seat.resident_bytes for key, seat in self._seats.items() if seat.has_process}
        if not sizes:
            return
        if starting or self._budget == inf:  # Measuring takes as long as a quick game.
            held = sum(size for key, size in sizes.items() if key not in starting)
            self._budget = memory_budget(self._workers, held)
        largest = max(sizes.values())  # The guess for a player that has never been started.
        for key in sizes.keys() & self._playing:
            sizes[key] = max(sizes[key], self._sizes.get(key[0], 0)) or largest
        most = _MAX_CHILDREN_BESIDE_STRATEGIES if self._isolation == "none" else _MAX_CHILDREN
        for oldest in [key for key in sizes if key not in self._playing]:
            if sum(sizes.values()) > self._budget:
                self.is_short_of_memory = True
            elif len(sizes) <= most:
                return
            del sizes[oldest]
            self._closed[oldest] = self._seats.pop(oldest)
            self._closed[oldest].close()

    def close(self) -> None:
        if self._control:
            self._control.close()
        while self._seats:
            self._seats.popitem()[1].close()
