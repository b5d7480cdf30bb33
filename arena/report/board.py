"""A game's positions in the terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from arena.errors import InputError
from arena.game import Cell, Game, Picture, State
from arena.pictures import spans
from arena.plugins.games import seat_ids
from arena.referee import replay
from arena.referee.record import Record
from arena.referee.values import plain_scores
from arena.report.keys import key_presses
from arena.report.terminal import line, paragraph
from arena.text import printable, suggest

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
_NEUTRAL = {"plain": "dim", "light": "bold", "black": "white on grey0", "gold": "black on gold1"}
_FAR = 10**9
_KEYS = {
    **dict.fromkeys(["\x1b[C", "\x1bOC", "\x1b[B", " ", "\r", "\n", "n", "l"], 1),
    **dict.fromkeys(["\x1b[D", "\x1bOD", "\x1b[A", "\x7f", "p", "h"], -1),
    **dict.fromkeys(["\x1b[H", "\x1bOH", "\x1b[1~", "g"], -_FAR),
    **dict.fromkeys(["\x1b[F", "\x1bOF", "\x1b[4~", "G"], _FAR),
}


class Frame(NamedTuple):
    heading: str
    picture: Picture


def seat_named(game: Game, name: str, players: Sequence[str] = ()) -> int:
    """Return the seat of that name, or else the seat of the one among `players` who has it."""
    for names in (game.seats, seat_ids(game), players):
        for spelling in (name, name.lower()):
            if spelling in names:
                return names.index(spelling)
    raise InputError(f'There is no seat "{name}". {suggest(name, [*game.seats, *players])}')


def scoreboard(game: Game, names: Sequence[str], state: State) -> str:
    sides = zip(names, game.seats, plain_scores(state, len(names)), strict=True)
    return ", ".join(f"{name} ({seat}) {score:z.10g}" for name, seat, score in sides)


def print_picture(out: Console, picture: Picture) -> None:
    pieces = [(text, _style(cell) if cell else "") for text, cell in spans(picture)]
    out.print(Text.assemble(*pieces), end="", soft_wrap=True)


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
        return _NEUTRAL[cell.fill]
    plain, on_black, on_gold = _SEAT_COLORS[cell.seat]
    filled = {"black": f"{on_black} on grey0", "gold": f"{on_gold} on gold1"}
    return f"bold {filled.get(cell.fill, plain)}"


def print_replay(out: Console, game: Game, record: Record, viewer: int | None) -> None:
    """Step through a game by key on a terminal, or else print all of it."""
    frames = []
    for ply, mover, state in replay.steps(game, record):
        picture = state.picture(viewer)
        event = "Before the first move"
        if mover is not None:
            who = game.seats[mover] + " (stand-in)" * record.is_stand_in(mover, ply)
            event = f"Move {ply} of {len(record.moves)}, {who}: {picture.caption}"
        frames.append(Frame(f"{event}\n{scoreboard(game, record.players, state)}", picture))
    seen_by = "the referee" if viewer is None else game.seats[viewer]
    title = f"Game {record.game}, as {seen_by} saw it"

    if sys.stdin.isatty() and sys.stdout.isatty():
        frames = [frames[_browse(out, title, frames, replay.ending(record))]]
    line(out, title, "bold")
    for frame in frames:
        line(out, f"\n{frame.heading}")
        print_picture(out, frame.picture)
    print_legend(out, (frame.picture for frame in frames))
    paragraph(out, replay.ending(record), "bold")


def _browse(out: Console, title: str, frames: list[Frame], ending: str) -> int:
    """Return the ply at which the user leaves."""
    ply, last = 0, len(frames) - 1
    with out.screen(), key_presses() as read_keys:
        while True:
            with out:  # One write, so that it does not flicker.
                out.clear()
                line(out, title, "bold")
                line(out, frames[ply].heading)
                print_picture(out, frames[ply].picture)
                print_legend(out, [frames[ply].picture])
                paragraph(out, ending if ply == last else "", "bold")
                out.print(
                    "Right or space: next   Left: back   Home, End: jump   q: quit",
                    style="dim",
                    end="",
                )
            for key in read_keys():
                if key in ("q", "Q", "\x1b", "\x04"):
                    return ply
                ply = min(max(ply + _KEYS.get(key, 0), 0), last)
