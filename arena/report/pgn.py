"""Writing chess games as PGN."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from arena.errors import InputError
from arena.game import Termination
from arena.game.openspiel.chess import BLACK, CHESS, WHITE, Position, other_game
from arena.referee.notes import Note
from arena.referee.record import Record
from arena.results.storage.saved_run import SavedRun
from arena.text import one_line

_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
_TERMINATIONS = {
    Termination.FINISHED: "normal",
    Termination.TIMEOUT: "time forfeit",
    Termination.ILLEGAL_MOVE: "rules infraction",
}
_LINE_LENGTH = 79


def write_games(run: SavedRun, records: Iterable[Record], stream: TextIO) -> None:
    conditions = run.spec.conditions
    if other := other_game(conditions.game, conditions.rules):
        raise InputError(
            f"PGN is for {CHESS}, and this run's game is {other}. Use --format jsonl or csv."
        )
    with run.game_errors():
        for record in records:
            stream.write(_game(run.spec.name, record))


def _game(event: str, record: Record) -> str:
    result = _RESULTS[record.points[WHITE]]
    tags = {
        "Event": event,
        "Site": "?",
        "Date": "????.??.??",
        "Round": str(record.round_number),
        "White": record.players[WHITE],
        "Black": record.players[BLACK],
        "Result": result,
        "GameNumber": str(record.game),
        "Termination": _TERMINATIONS.get(record.termination, "abandoned"),
    }
    lines = [f'[{name} "{_escaped(value)}"]' for name, value in tags.items()]
    return "\n".join([*lines, "", *_wrapped([*_movetext(record), result]), "", ""])


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace('"', '\\"')


def _movetext(record: Record) -> Iterator[str]:
    # After a forfeit, a stand-in may have finished the game. Its moves are not the player's.
    played = record.moves[: record.forfeits[0].ply] if record.forfeits else record.moves
    position, comment = Position(), ""
    for ply, action in enumerate(map(int, played), 1):
        number = f"{(ply + 1) // 2}. " if ply % 2 else f"{ply // 2}... " if comment else ""
        yield number + position.san(action)
        position.play(action)
        comment = "book" if ply <= record.opening else _evaluation(record.notes.get(ply, {}))
        if comment:
            yield f"{{{comment}}}"
    if record.forfeits:
        # PGN has no way to escape a brace in a comment.
        yield "{" + one_line(record.detail, 200).replace("{", "(").replace("}", ")") + "}"


def _evaluation(note: Note) -> str:
    """Return `+0.31/12` or `-M3/20`, from the mover's side, as engine tournaments write it."""
    score, mate, depth = (note.get(name) for name in ("score", "mate", "depth"))
    if type(mate) is int:
        text = f"{'+' if mate > 0 else '-'}M{abs(mate)}"
    elif type(score) is int and type(depth) is int and abs(score) < 10**15:
        text = f"{score / 100:+.2f}"
    else:
        return ""
    return f"{text}/{depth}" if type(depth) is int else text


def _wrapped(parts: Iterable[str]) -> list[str]:
    """No part is split, so no line starts with a player's text, which could pass for a tag."""
    lines = [""]
    for part in parts:
        if lines[-1] and len(lines[-1]) + len(part) >= _LINE_LENGTH:
            lines.append(part)
        else:
            lines[-1] = f"{lines[-1]} {part}".lstrip()
    return lines
