"""Reading a book of openings: one opening a line, with commas between its moves, or PGN."""

import re
from collections.abc import Iterator
from pathlib import Path

from arena.errors import InputError
from arena.toml_files import read_text
from arena.tournament.config.pgn_book import read_pgn

# A spreadsheet may separate its cells with semicolons or tabs, and puts quotes around a cell that
# has a separator in it. A person does not, but a move such as x(1,1) has its comma in brackets.
_MOVE = re.compile(r"""\s*"([^"]*)"|((?:\([^()]*\)|\[[^\[\]]*\]|[^,;\t])+)""")
_COMMENT = re.compile(r'[\s"]*#(?!N/A|[A-Z/0]+[!?])')  # A spreadsheet's error is not one.


def read_book(file: Path) -> dict[str, list[str]]:
    """Map the place of each opening, such as `line 3`, to its moves."""
    if file.suffix.lower() == ".pgn":
        return read_pgn(file)
    if file.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(
            "a book is plain text, with one opening a line and commas between its moves. Save it "
            "as .txt or .csv."
        )
    lines = {
        f"line {number}": moves
        for number, line in enumerate(read_text(file).split("\n"), 1)
        if not _COMMENT.match(line) and (moves := _moves(line))
    }
    if not lines:
        raise InputError("it has no openings. Write one a line, with commas between its moves.")
    return lines


def _moves(line: str) -> list[str]:
    moves = list(_cells(line))
    # A whole opening that was typed into one cell of a spreadsheet is saved in quotes.
    return list(_cells(moves[0])) if len(moves) == 1 else moves


def _cells(line: str) -> Iterator[str]:
    for quoted, bare in _MOVE.findall(line):
        if move := " ".join((quoted or bare).split()):
            yield move
