"""The seat around a player that has `env` or `network`, and is therefore the organizer's own."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.errors import Outage
from arena.game import IllegalMove, Termination
from arena.players.player import Runnable
from arena.players.seats.hosted import HostedSeat
from arena.players.seats.notices import Notice
from arena.players.secrets import Secrets, access_of
from arena.referee.bank import TimeBank
from arena.referee.conditions import Limits
from arena.referee.seat import Forfeit
from arena.sandbox.host.patience import longest_answer
from arena.sandbox.output import Printed
from arena.text import one_line


def limits_of(player: Runnable, limits: Limits) -> Limits:
    """A network player has no clock but its `wait_seconds`."""
    if not player.spec.network:
        return limits
    wait = player.spec.wait_seconds
    return replace(
        limits,
        # A strategy is asked again within its process, so one request has room for every try.
        move_seconds=wait if player.program else (1 + limits.retries) * longest_answer(wait),
        startup_seconds=max(limits.startup_seconds, wait),
        game_seconds=None,
        increment_seconds=0.0,
    )


class TrustedSeat(HostedSeat):
    """Hides the player's secrets in all that comes out of it, and turns an outage into a stop."""

    def __init__(self, player: Runnable, inner: HostedSeat) -> None:
        self._player = player
        self._inner = inner
        self._secrets = Secrets(access_of(player).variables)
        self.has_process = inner.has_process

    @property
    def resident_bytes(self) -> int:
        return self._inner.resident_bytes

    def begin(self, seed: int, seat: int = 0, bank: TimeBank | None = None) -> None:
        self._inner.opponents = self.opponents
        with self._guarded():
            self._inner.begin(seed, seat, None if self._player.spec.network else bank)

    def catch_up(self, told: Sequence[Any]) -> None:
        self._inner.catch_up(told)

    def choose_move(self, news: Any) -> str:
        with self._guarded():
            return self._inner.choose_move(news)

    def retry_move(self, error: IllegalMove) -> str:
        with self._guarded():
            return self._inner.retry_move(error)

    def game_over(self, news: Any) -> None:
        inner = self._inner
        try:
            inner.game_over(news)
        except Forfeit as fault:
            raise self._without_secrets(fault) from None
        finally:
            self.seconds, self.timeout_seconds = inner.seconds, inner.timeout_seconds
            self.wall_seconds = inner.wall_seconds
            # Waiting for a processor cannot weaken a player that has no clock.
            self.waited_seconds = 0.0 if self._player.spec.network else inner.waited_seconds
            self.notes = {n: self._secrets.hidden_in_data(note) for n, note in inner.notes.items()}

    def take_output(self) -> list[Printed]:
        printed = self._inner.take_output()
        return [Printed(turn, self._secrets.hidden_in(text)) for turn, text in printed]

    def clean_up(self) -> list[Notice]:
        notices = self._inner.clean_up()
        self.leftovers = self._inner.leftovers
        self.idle_seconds = 0.0 if self._player.spec.network else self._inner.idle_seconds
        return notices

    def inspect(self) -> None:
        self._inner.inspect()

    def pause(self) -> None:
        self._inner.pause()

    def close(self) -> None:
        self._inner.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Forfeit as raised:
            fault = self._without_secrets(raised)
            is_illegal = fault.termination is Termination.ILLEGAL_MOVE and not fault.cause
            if is_illegal or not self._player.spec.network:
                raise fault from None
            raise self._outage(fault) from None

    def _without_secrets(self, fault: Forfeit) -> Forfeit:
        reason, traceback = map(self._secrets.hidden_in, (fault.reason, fault.traceback))
        return Forfeit(fault.termination, reason, traceback, fault.cause)

    def _outage(self, fault: Forfeit) -> Outage:
        name, reason = self._player.name, one_line(fault.reason).rstrip(".")
        printed = "".join(text for _, text in self.take_output())
        frames = re.findall(r'File "([^"]+)", line (\d+)', fault.traceback)
        own = tuple(self._player.source.paths)
        if places := [f"{Path(file).name}, line {n}" for file, n in frames if file.startswith(own)]:
            reason += f" ({places[-1]})"
        elif printed.strip():
            reason += f", after printing: {one_line(printed.strip()[-250:]).rstrip('.')}"
        outage = Outage(
            f"{name} {reason}. It is a network player, so it does not forfeit. Check its service, "
            "its key and its code."
        )
        outage.player = name
        outage.log = f"The run stopped in a game that is not stored:\n{printed}{fault.traceback}"
        return outage
