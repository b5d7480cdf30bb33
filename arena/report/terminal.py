"""Consoles that interpret no markup, and tables that never cut a number short."""

import io
import os
from collections.abc import Callable, Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from arena.results.wording.layout import Column
from arena.text import printable

_NO_MARKUP: dict[str, Any] = dict.fromkeys(["markup", "emoji", "highlight", "force_jupyter"], False)
_GAP = 2
_ASCII_SIGNS = str.maketrans({"±": "+/-", "≥": ">=", "≤": "<="})
_NAME_WIDTHS = (12, 28)  # A name wraps at 28 columns, or at 12 if that avoids splitting a table.


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A closed pipe, as with `| head`, must not stop a run."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


def console(stderr: bool = False) -> Console:
    return _Console(stderr=stderr, **_NO_MARKUP)


def as_text(write: Callable[[Console], object]) -> str:
    """Return what `write` prints, with no colors, to show it somewhere else."""
    out = Console(file=(text := io.StringIO()), width=100, color_system=None, **_NO_MARKUP)
    write(out)
    return text.getvalue()


def line(out: Console, text: str, style: str = "") -> None:
    """Print untrusted text. The terminal wraps it, so that a command can be copied."""
    out.print(Text(printable(text), style=style), soft_wrap=True)


def paragraph(out: Console, text: str, style: str = "") -> None:
    for row in Text(printable(text), style=style).wrap(out, out.width):
        row.rstrip()
        out.print(row, soft_wrap=True)


def _width(column: Column) -> int:
    return max(map(cell_len, [*column.header.split("\n"), *column.cells]))


def _least_width(columns: Sequence[Column]) -> int:
    """Return how narrow a table of these columns can be, with a gap after each."""
    return sum(_narrowest(column) + _GAP for column in columns)


def _narrowest(column: Column) -> int:
    return min(_width(column), _NAME_WIDTHS[0]) if column.is_text else _width(column)


def _in_ascii(column: Column) -> Column:
    cells = column.cells if column.is_text else [c.translate(_ASCII_SIGNS) for c in column.cells]
    return column._replace(cells=cells)


def _cell(column: Column, row: int, width: int) -> Text:
    text, color = printable(column.cells[row]), column.colors[row] if column.colors else ""
    # rich's own right alignment would drop the trailing space that stands in for "~" or "*".
    return Text(text if column.is_text else text.rjust(width), color, justify="left")


def print_table(
    out: Console, title: str, keys: Sequence[Column], columns: Sequence[Column]
) -> None:
    """Print the columns in as many tables as the width needs, each starting with the keys."""
    room = out.width + _GAP
    columns = [_in_ascii(column) if out.options.ascii_only else column for column in columns]
    for optional in [column for column in columns if column.is_optional]:
        if _least_width([*keys, *columns]) > room:
            columns.remove(optional)
    every = [*keys, *columns]
    widths = [min(_width(c), _NAME_WIDTHS[1]) if c in keys else _width(c) for c in every]
    if _least_width(every) <= room:
        widths, least = list(map(_width, every)), list(map(_narrowest, every))
        while sum(widths) + _GAP * len(every) > room:
            widths[max(range(len(every)), key=lambda i: widths[i] - least[i])] -= 1

    sized = list(zip(every, widths, strict=True))
    parts = [sized[: len(keys) + 1]]
    for addition in sized[len(keys) + 1 :]:
        if sum(width + _GAP for _, width in [*parts[-1], addition]) > room:
            parts.append(sized[: len(keys)])
        parts[-1].append(addition)

    paragraph(out, title, "bold")
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
        table.width = sum(width + _GAP for _, width in part) - _GAP  # Even beyond the terminal's.
        if out.options.ascii_only:
            table.box = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
        for column, width in part:
            justify: JustifyMethod = "left" if column.is_text else "right"
            table.add_column(Text(column.header), width=width, justify=justify, overflow="fold")
        for n in range(len(every[0].cells)):
            table.add_row(*(_cell(column, n, width) for column, width in part))
        for segments in out.render_lines(table, out.options.update_width(table.width), pad=False):
            text = Text.assemble(*((piece.text, piece.style or "") for piece in segments))
            text.rstrip()
            out.print(text, soft_wrap=True)
        out.print()
