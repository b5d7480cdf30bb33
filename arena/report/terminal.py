"""Consoles that take all text as text, and tables that never cut a number short."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from arena.text import printable

_GAP = 2
_NAME_WIDTHS = (12, 28)  # A name wraps beyond the second, or beyond the first to save a table.


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A closed pipe, as with `| head`, must not stop a run."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


def console(stderr: bool = False) -> Console:
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False, force_jupyter=False)


def line(out: Console, text: str, style: str = "") -> None:
    """Print untrusted text. The terminal wraps it, so that a command can be copied."""
    out.print(Text(printable(text), style=style), soft_wrap=True)


def paragraph(out: Console, text: str, style: str = "") -> None:
    for row in Text(printable(text), style=style).wrap(out, out.width):
        row.rstrip()
        out.print(row, soft_wrap=True)


class Column(NamedTuple):
    header: str
    cells: Sequence[str | Text]
    is_text: bool = False
    """Text may wrap. Numbers never do, and are set to the right."""

    @property
    def width(self) -> int:
        return max(cell_len(str(cell)) for cell in [*self.header.split("\n"), *self.cells])


def numbers(header: str, values: Iterable[float], form: str = ",") -> Column:
    return Column(header, [format(value, form) if value == value else "-" for value in values])


def print_table(
    out: Console, title: str, keys: Sequence[Column], columns: Sequence[Column]
) -> None:
    """Print the columns in as many tables as the width needs, each starting with the keys."""
    every = [*keys, *columns]
    widths = [min(c.width, _NAME_WIDTHS[1]) if c in keys else c.width for c in every]
    least = [min(c.width, _NAME_WIDTHS[0]) if c.is_text else c.width for c in every]
    room = out.width + _GAP
    if sum(least) + _GAP * len(every) <= room:
        widths = [c.width for c in every]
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
        for row in zip(*(column.cells for column, _ in part), strict=True):
            table.add_row(*(Text(printable(c)) if isinstance(c, str) else c for c in row))
        for segments in out.render_lines(table, out.options.update_width(table.width), pad=False):
            text = Text.assemble(*((piece.text, piece.style or "") for piece in segments))
            text.rstrip()
            out.print(text, soft_wrap=True)
        out.print()
