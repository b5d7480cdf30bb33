"""Games in which several seats move at once.

The adapter asks the seats in turn and holds their moves. So the referee, the clocks and the store
need no second mode, and a game's own code never has a pending move that it could leak.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from arena.game.protocol import Picture, State, Teams, Termination


class SimultaneousState(Protocol):
    """A game in progress that goes a turn at a time. Wrap it in `Simultaneous` to get a `State`.

    `termination`, `scores`, `setup` and `news_for` mean what they do in `State`.
    """

    if TYPE_CHECKING:  # As in `State`.

        @property
        def movers(self) -> Sequence[int]:
            """The seats that move in this turn: one or more, until the game is over."""

        @property
        def termination(self) -> Termination | None: ...

        @property
        def scores(self) -> Sequence[float]: ...

        @property
        def setup(self) -> Any: ...

    @abstractmethod
    def news_for(self, seat: int) -> Any: ...

    @abstractmethod
    def check_move(self, seat: int, move: str) -> str:
        """Return the spelling to record, or raise `IllegalMove`. It must change nothing."""

    @abstractmethod
    def apply_turn(self, moves: Mapping[int, str]) -> None:
        """Make the checked move of each seat in `movers`."""

    @abstractmethod
    def picture(self, seat: int | None) -> Picture:
        """Describe the position between two turns. The caption is about the last turn."""

    def move_name(self, seat: int, move: str) -> str:
        """Return a checked move as a replay shows it."""
        return move

    def move_details(self, seat: int, move: str) -> Sequence[Any]:
        """Return a checked move's values for `Game.move_columns`, before its turn is applied."""
        return ()


class Simultaneous(State):
    """Asks a turn's seats one after the other, and applies their moves together.

    The pending moves are kept here, so nothing that the wrapped state tells a seat can depend on
    them.
    """

    def __init__(self, state: SimultaneousState) -> None:
        self.wrapped = state
        self._pending: dict[int, str] = {}
        self._last_mover: int | None = None
        self._last_name = ""
        self._last_details: Sequence[Any] = ()

    @property
    def has_pending_moves(self) -> bool:
        return bool(self._pending)

    @property
    def to_move(self) -> int:
        return self.wrapped.movers[len(self._pending)]

    @property
    def termination(self) -> Termination | None:
        return self.wrapped.termination

    @property
    def scores(self) -> Sequence[float]:
        return self.wrapped.scores

    @property
    def setup(self) -> Any:
        return self.wrapped.setup

    @property
    def teams(self) -> Teams:
        return getattr(self.wrapped, "teams", ())

    @teams.setter
    def teams(self, teams: Teams) -> None:
        self.wrapped.teams = teams  # type: ignore[attr-defined]

    def news_for(self, seat: int) -> Any:
        return self.wrapped.news_for(seat)

    def apply(self, move: str) -> str:
        state, seat = self.wrapped, self.to_move
        move = state.check_move(seat, move)
        self._pending[seat], self._last_mover = move, seat
        self._last_name = state.move_name(seat, move)
        self._last_details = state.move_details(seat, move)
        if len(self._pending) == len(state.movers):
            moves, self._pending = self._pending, {}
            state.apply_turn(moves)
        return move

    def picture(self, seat: int | None) -> Picture:
        picture = self.wrapped.picture(seat)
        if self._last_mover is None:
            return picture
        caption = f"chooses {self._last_name}" if seat in (None, self._last_mover) else "has chosen"
        if self._pending:
            return picture._replace(caption=caption, focus=None)
        return picture._replace(caption="; ".join(filter(None, [caption, picture.caption])))

    def move_details(self) -> Sequence[Any]:
        return self._last_details
