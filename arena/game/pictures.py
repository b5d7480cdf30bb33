"""Any game's picture as plain text."""

from collections.abc import Iterator

from arena.game import Cell, Picture
from arena.text import printable


def spans(picture: Picture) -> Iterator[tuple[str, Cell | None]]:
    """Yield the picture's text in pieces, each with the cell that it shows, if any."""
    margin = max(map(len, picture.rows), default=0)
    for number, row in enumerate(picture.grid):
        yield f"{picture.rows[number] if picture.rows else '':>{margin}} ", None
        yield from ((f"{cell.text:^3}", cell) for cell in row)
        yield "\n", None
    if picture.columns:
        yield " " * (margin + 1) + "".join(f"{label:^3}" for label in picture.columns) + "\n", None
    if picture.text:
        yield printable(picture.text).rstrip("\n") + "\n", None
    elif picture.svg and not picture.grid:
        yield "(Only the page can show this game's drawing.)\n", None


def as_text(picture: Picture) -> str:
    return "\n".join(map(str.rstrip, "".join(text for text, _ in spans(picture)).splitlines()))
