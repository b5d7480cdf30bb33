"""A game, its states and its observer, as the referee uses them.

Seats count from 0. A move is text. Settings, setups and news are plain data: `None`, booleans,
numbers, text, and lists, tuples or text-keyed dicts of those.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from enum import StrEnum
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
"""A name for each seat that a game may have."""
Teams = tuple[tuple[int, ...], ...]
"""The seats of each side."""


class IllegalMove(ValueError):
    """The rules do not allow this move. The message says which move, and why."""


class Termination(StrEnum):
    """How a game ended. All but the first two are forfeits."""

    FINISHED = "finished"
    MOVE_LIMIT = "move_limit"
    ILLEGAL_MOVE = "illegal_move"
    ERROR = "error"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"


class Cell(NamedTuple):
    """How one square of a board looks."""

    text: str
    """Up to three characters, which must be clear without color."""
    meaning: str = ""
    """The same in words, for the legend and for screen readers."""
    seat: int | None = None
    """The seat whose color the cell has."""
    fill: str = "plain"
    """The background: `"plain"`, `"light"` or a CSS color."""
    icon: str = ""
    """SVG path data in a 24 × 24 box, which the page draws in place of the text."""


class Picture(NamedTuple):
    """A position, described so that it can be drawn without knowing the rules."""

    caption: str = ""
    """The move that led here, as far as this viewer knows it."""
    text: str = ""
    """The position as text, for a game that has no grid or has more to say."""
    grid: Sequence[Sequence[Cell]] = ()
    """Rows of cells, the top one first."""
    columns: Sequence[str] = ()
    rows: Sequence[str] = ()
    focus: tuple[int, int] | None = None
    """The row and column in `grid` of the last move."""
    svg: str = ""
    """A whole drawing, which the page shows in place of the grid."""
    chapter: str = ""
    """A label such as `"hand 4"`. A replay can jump to each position where it changes."""


class State(Protocol):
    """One game in progress. It never leaves the referee's process."""

    if TYPE_CHECKING:  # A real property would keep `__init__` from setting the attribute.

        @property
        def to_move(self) -> int:
            """The seat whose turn it is."""

        @property
        def termination(self) -> Termination | None:
            """`FINISHED` or `MOVE_LIMIT` once the game is over, and `None` until then."""

        @property
        def scores(self) -> Sequence[float]:
            """Each seat's score now. At the end, the highest wins."""

        @property
        def setup(self) -> Any:
            """All that chance has drawn so far, for `Game.restore`."""

    @abstractmethod
    def news_for(self, seat: int) -> Any:
        """Return what `seat` has observed. It is asked on the seat's turns, and at the end."""

    @abstractmethod
    def apply(self, move: str) -> str:
        """Make a move, and return the spelling to record.

        `move` is untrusted input. If it is not a legal move, change nothing and raise
        `IllegalMove`; any other exception stops the run.
        """

    @abstractmethod
    def picture(self, seat: int | None) -> Picture:
        """Describe the position as `seat` knows it, or as the referee does for `None`."""

    def move_details(self) -> Sequence[Any]:
        """Return the last move's values for `Game.move_columns`."""
        return ()


class Observer(Protocol):
    """Turns one seat's news into views. It is made for each game, in the strategy's process.

    For a program it runs in the referee's process, and each view's public attributes are sent. If
    those are not plain data, add a method `describe(view)` that returns a dict of plain data.
    If it has a method `use_rng(rng)`, that is given the strategy's generator.
    """

    @abstractmethod
    def observe(self, news: Any) -> Any:
        """Take in `news`, and return the strategy's view, which must have `legal_moves`."""

    @abstractmethod
    def spell(self, move: object) -> str:
        """Return the text for what the strategy returned, or raise `IllegalMove`."""


class Game(Protocol):
    """A game with its settings. Subclass it, and `State`, to get the defaults."""

    seats: tuple[str, ...] = ORDINALS[:2]
    """The names of its two to eight seats."""
    colors: Sequence[str] = ()
    """A CSS color for each seat. Seats with the names of colors have those by default."""
    rank_by: Literal["wins", "score"] = "wins"
    """What a tournament's places go by, unless its file says otherwise."""
    zero_sum: bool = False
    """Whether one seat's gain is the others' loss. Only then can a duel test the score."""
    teams: Teams = ()
    """The seats that win together, such as `((0, 2), (1, 3))`. Where the sides change from game
    to game, give the state an attribute `teams` instead."""
    openings: int | str = 0
    """The default for a tournament's `openings`. A book's path is relative to the game's file."""
    has_secrets: bool = False
    """Whether a seat may not see another's moves. What chance deals is taken as secret anyway."""
    worst_score: float | None = None
    """The lowest score possible, which a player gets if a stand-in has to finish its game."""
    tags: tuple[str, ...] = ()
    """Kinds of game that this is. A strategy's `plays` may name one in place of the game."""
    observer: str = "arena.game:PlainObserver"
    """The `Observer` class by import path, so that a strategy's process loads no plugin."""
    move_columns: Mapping[str, str] = MappingProxyType({})
    """The game's own columns in `Results.moves()`, with their pandas dtypes."""
    setup_columns: Mapping[str, str] = MappingProxyType({})
    """The game's own columns in `Results.setups()`, with their pandas dtypes."""
    move_help: str = ""
    """Tells a person how to type a move. Without it, `arena play` lists the legal moves."""

    @property
    def rules(self) -> Mapping[str, Any]:
        """Every setting that `[rules]` may change, with its present value."""
        return {}

    def with_rules(self, rules: Mapping[str, Any]) -> "Game":
        """Return this game with a value for every setting, or raise `ValueError`."""
        return self

    @abstractmethod
    def start(self, rng: Random) -> State:
        """Begin a game that draws all its chance, now and later, from `rng`."""

    @abstractmethod
    def restore(self, setup: Any) -> State:
        """Begin a recorded game again, with chance drawing what `State.setup` recorded."""

    def setup_rows(self, setup: Any) -> Sequence[Sequence[Any]]:
        """Return rows for `Results.setups()`: a seat, then values for `setup_columns`."""
        return ()
