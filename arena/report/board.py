"""A game's positions in the terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from arena.errors import InputError
from arena.game import ORDINALS, Cell, Game, Picture
from arena.game.colors import named_by_seats, own_colors
from arena.game.pictures import spans
from arena.text import printable, shown_scores, suggest

_SEAT_COLORS = [  # On the terminal's own background, on black and on gold.
    ("red", "salmon1", "red3"),
    ("dodger_blue1", "sky_blue1", "blue3"),
    ("green3", "pale_green1", "dark_green"),
    ("magenta", "orchid1", "purple4"),
    ("dark_orange", "orange1", "orange4"),
    ("cyan3", "cyan1", "deep_sky_blue4"),
    ("yellow4", "yellow1", "grey23"),
    ("hot_pink", "pink1", "deep_pink4"),
]
_COLOR_NAMES = ("red", "blue", "green", "purple", "orange", "cyan", "yellow", "pink")
_NEAREST = {name: n for n, name in enumerate(_COLOR_NAMES)} | {"magenta": 3, "teal": 5, "gold": 6}
_NEUTRAL = {"plain": "dim", "light": "bold", "black": "white on grey0", "gold": "black on gold1"}


def seat_named(game: Game, name: str, players: Sequence[str] = ()) -> int:
    """Return the seat of that name, or else the seat of the one among `players` who has it."""
    for names in (game.seats, players, ORDINALS[: len(game.seats)]):
        for spelling in (name, name.lower()):
            if spelling in names:
                return names.index(spelling)
    raise InputError(f'There is no seat "{name}". {suggest(name, [*game.seats, *players])}')


def scoreboard(game: Game, names: Sequence[str], scores: Sequence[float]) -> str:
    sides = zip(names, game.seats, shown_scores(scores), strict=True)
    return ", ".join(f"{name} ({seat}) {score}" for name, seat, score in sides)


def in_terminal_colors(game: Game, picture: Picture) -> Picture:
    """Return a copy in which each piece has the seat that the terminal draws in its color.

    A color that is not among the terminal's, or that its background may have, becomes bold.
    """
    colors = own_colors(game) or named_by_seats(game.seats)

    def recolored(cell: Cell) -> Cell:
        if not colors or cell.seat is None:
            return cell
        seat = _NEAREST.get(colors[cell.seat].lower())
        return cell._replace(seat=seat, fill="light" if seat is None else cell.fill)

    return picture._replace(grid=[list(map(recolored, row)) for row in picture.grid])


def picture_text(picture: Picture) -> Text:
    return Text.assemble(*((text, _style(cell) if cell else "") for text, cell in spans(picture)))


def print_picture(out: Console, picture: Picture) -> None:
    out.print(picture_text(picture), end="", soft_wrap=True)


def print_legend(out: Console, pictures: Iterable[Picture]) -> None:
    cells = {cell for picture in pictures for row in picture.grid for cell in row if cell.meaning}
    ordered = sorted(cells, key=lambda cell: cell.meaning)
    entries = [
        Text.assemble((printable(c.text), _style(c)), " ", printable(c.meaning)) for c in ordered
    ]
    for start in range(0, len(entries), 3):
        out.print(Text("   ").join(entries[start : start + 3]))


def _style(cell: Cell) -> str:
    if cell.seat is None:
        return _NEUTRAL.get(cell.fill, "dim" if cell.text in ".-" else "")
    plain, on_black, on_gold = _SEAT_COLORS[cell.seat]
    filled = {"black": f"{on_black} on grey0", "gold": f"{on_gold} on gold1"}
    return f"bold {filled.get(cell.fill, plain)}"
