"""`arena replay`: a game in the terminal, with notes and printed lines beside the board."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import NamedTuple

import click
from rich.console import Console
from rich.text import Text

from arena.game import Game, Picture
from arena.referee import replay
from arena.referee.notes import as_text
from arena.referee.record import Record
from arena.referee.values import plain_scores
from arena.report import board
from arena.report.terminal import line, paragraph
from arena.results.storage.logs import LogEntry, Logs
from arena.results.storage.saved_run import SavedRun
from arena.text import printable

_FAR = 10**9
_KEYS = {
    **dict.fromkeys(["\x1b[C", "\x1bOC", "\x1b[B", " ", "\r", "\n", "n", "l"], 1),
    **dict.fromkeys(["\x1b[D", "\x1bOD", "\x1b[A", "\x7f", "p", "h"], -1),
    **dict.fromkeys(["\x1b[H", "\x1bOH", "\x1b[1~", "g"], -_FAR),
    **dict.fromkeys(["\x1b[F", "\x1bOF", "\x1b[4~", "G"], _FAR),
}
_KEY_HELP = "Right or space: next   Left: back   Home, End: jump   q: quit"
_GAP, _NARROWEST_OUTPUT = 3, 24
_ROWS_AROUND_THE_BOARD = 9  # The title, the heading, the legend, the ending and the keys.
_KEY = re.compile(r"\x1b[\[O][\d;]*.|.", re.DOTALL)
_UNFINISHED = re.compile(rb"\x1b([\[O][\d;]*)?\Z")
_ESCAPE_SECONDS = 0.3  # If nothing follows within this time, it was the Escape key itself.


class Frame(NamedTuple):
    heading: str
    picture: Picture
    output: list[Text]


def print_replay(out: Console, run: SavedRun, record: Record, viewer: int | None) -> None:
    """Step through a game by key on a terminal, or else print all of it."""
    game, entries, note = run.game, [], ""
    if viewer is not None:
        logs, name = Logs(run.folder, [p.name for p in run.spec.players]), record.players[viewer]
        entries = [entry for entry in logs.read(name) if entry.game == record.game]
        if logs.is_capped(name):
            note = f"The log of {name} reached its cap, so this game may lack its lines."
    frames = _frames(game, record, viewer, entries)
    seen_by = "the referee" if viewer is None else game.seats[viewer]
    title = f"Game {record.game}, as {seen_by} saw it"

    if sys.stdin.isatty() and sys.stdout.isatty():
        frames = [frames[_browse(out, title, frames, replay.ending(record))]]
    line(out, title, "bold")
    for frame in frames:
        line(out, f"\n{frame.heading}")
        _print_frame(out, frame)
    board.print_legend(out, (frame.picture for frame in frames))
    paragraph(out, replay.ending(record), "bold")
    if note:
        paragraph(out, f"{note} With --debug in place of --as, it prints them again.")


def _frames(
    game: Game, record: Record, viewer: int | None, entries: Sequence[LogEntry]
) -> list[Frame]:
    frames, output = [], _output_by_ply(entries, len(record.moves))
    seen = record if viewer is None else record.with_notes_of([record.players[viewer]])
    for ply, note in seen.notes.items():
        output[min(ply, len(record.moves))] += _titled(f"Noted with move {ply}:", as_text(note))
    for ply, mover, state in replay.steps(game, record):
        picture = board.in_terminal_colors(game, state.picture(viewer))
        event = "Before the first move"
        if mover is not None:
            who = record.players[mover]
            if substitute := record.substitute(mover, ply):
                who += f" ({substitute})"
            event = f"Move {ply} of {len(record.moves)}, {who}: {picture.caption}"
        is_last = ply == len(record.moves)  # Only the record has a forfeit's penalty.
        scores = record.scores if is_last else plain_scores(state, len(game.seats))
        heading = f"{event}\n{board.scoreboard(game, record.players, scores)}"
        frames.append(Frame(heading, picture, output[ply]))
    return frames


def _output_by_ply(entries: Sequence[LogEntry], last_ply: int) -> dict[int, list[Text]]:
    """Put each entry with the move that it led to. A move that failed goes with the last."""
    output: dict[int, list[Text]] = defaultdict(list)
    for entry in entries:
        if entry.ply:
            ply, title = min(entry.ply, last_ply), f"While choosing move {entry.ply}:"
        elif entry.ply == 0:
            ply, title = 0, "Before its first move:"
        else:
            ply, title = last_ply, "Outside its moves:"
        output[ply] += _titled(title, entry.text)
    return output


def _titled(title: str, text: str) -> list[Text]:
    return [Text(title, "dim"), *map(Text, printable(text).expandtabs().splitlines())]


def _print_frame(out: Console, frame: Frame, height: int | None = None) -> None:
    """Print the board, with the output beside it or, if that leaves too little room, under it."""
    if not frame.output:
        board.print_picture(out, frame.picture)
        return
    rows = list(board.picture_text(frame.picture).split())
    indent = max((row.cell_len for row in rows), default=0) + _GAP
    is_beside = out.width - indent >= _NARROWEST_OUTPUT
    width = out.width - indent if is_beside else out.width
    output = [part for text in frame.output for part in text.wrap(out, width, overflow="fold")]
    if height is not None:
        room = max(height, len(rows), 2) if is_beside else max(height - len(rows), 2)
        if len(output) > room:
            output[room - 1 :] = [Text("(q shows all of it)", "dim")]
    if is_beside:
        pairs = zip_longest(rows, output, fillvalue=Text())
        rows = [Text.assemble(row, " " * (indent - row.cell_len), text) for row, text in pairs]
    else:
        rows += output
    for row in rows:
        row.rstrip()
        out.print(row, soft_wrap=True)


def _browse(out: Console, title: str, frames: list[Frame], ending: str) -> int:
    """Return the ply at which the user leaves."""
    ply, last = 0, len(frames) - 1
    with out.screen(), key_presses() as read_keys:
        while True:
            with out:  # One write, so that it does not flicker.
                out.clear()
                line(out, title, "bold")
                line(out, frames[ply].heading)
                _print_frame(out, frames[ply], out.height - _ROWS_AROUND_THE_BOARD)
                board.print_legend(out, [frames[ply].picture])
                paragraph(out, ending if ply == last else "", "bold")
                out.print(_KEY_HELP, style="dim", end="")
            for key in read_keys():
                if key in ("q", "Q", "\x1b", "\x04"):
                    return ply
                ply = min(max(ply + _KEYS.get(key, 0), 0), last)


@contextmanager
def key_presses() -> Iterator[Callable[[], list[str]]]:
    """Yield a function that waits for keys. A held key arrives several at a time."""
    if sys.platform == "win32":
        yield lambda: _KEY.findall(click.getchar())
        return
    import select
    import termios
    import tty

    # Not `click.getchar`: it reads 32 bytes and discards the rest, even within a key's sequence.
    def read_keys() -> list[str]:
        typed = os.read(terminal, 4096) or b"\x04"
        while _UNFINISHED.search(typed) and select.select([terminal], [], [], _ESCAPE_SECONDS)[0]:
            typed += os.read(terminal, 4096) or b"\x04"
        return _KEY.findall(typed.decode(errors="replace"))

    terminal = sys.stdin.fileno()
    settings = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSANOW)
        yield read_keys
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)
