"""Reading a book of chess openings from PGN: each game's main line is one.

python-chess reads the moves, but does not split the text. Its own reader skips what it does not
know, so it takes `Sf3` for the pawn's move `f3`, and joins games with no blank line between them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from arena.errors import InputError, error_prefix
from arena.text import one_line
from arena.toml_files import read_text

_MAX_MB = 16
_TOKEN = re.compile(
    r"""
    \[ \s* (?P<tag>\w+) \s* "(?P<value>.{0,1000}?)" \s* \]
    | (?P<result> 1-0 | 0-1 | 1/2(?:-1/2)? | ½-½ | \* )
    | (?P<first> 1\.(?!\s*\.) )
    | \{ (?: (?!\n\[Event\ ) [^}] )*+ \} | ;.* | ^%.*            # Comments.
    | \d+\.+ | \d+(?=\s) | [.…]+ | \$\d+ | [!?]+ | e\.p\. | [\ufeff\x1a]  # Numbers and marks.
    | [-+=/±∓∞⩲⩱]+(?<!--)(?=\s) | N(?=\s)                          # Evaluations, and a novelty.
    | (?P<word> [^\s(){};$!?*]+ | \S )
    """,
    re.VERBOSE | re.MULTILINE,
)
_STANDARD = ("standard", "chess", "normal", "from position", "")


@dataclass
class _Game:
    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    open_variations: int = 0


def read_pgn(file: Path) -> dict[str, list[str]]:
    """Map `game 1` and so on to the moves, in standard algebraic notation."""
    if not find_spec("chess"):
        raise InputError('PGN needs python-chess. Install the extra: pip install ".[chess]"')
    lines = {}
    # Only names and comments have letters that differ between UTF-8 and PGN's own Latin-1.
    for number, game in enumerate(_games(read_text(file, "replace", _MAX_MB)), 1):
        with error_prefix(place := f"game {number}"):
            lines[place] = _main_line(game)
    if not lines:
        raise InputError("it has no games.")
    return lines


def _games(text: str) -> Iterator[_Game]:
    """A game ends at its result, or else where the next one's tags or first move begin."""
    game = _Game()
    for token in _TOKEN.finditer(text):
        is_next = token["tag"] or (token["first"] and not game.open_variations)
        is_over = token["result"] and not game.open_variations
        if (is_next and game.moves) or (is_over and game != _Game()):
            yield game
            game = _Game()
        if token["tag"]:
            game.tags[token["tag"]] = token["value"].strip()
        elif token["word"] == "(":
            game.open_variations += 1
        elif token["word"] == ")" and game.open_variations:
            game.open_variations -= 1
        elif token["word"] == "{" or (token["word"] and not game.open_variations):
            game.moves.append(token["word"])
            if token["word"] == "{":  # No later comment could be trusted to end where it seems to.
                break
    if game != _Game():
        yield game


def _main_line(game: _Game) -> list[str]:
    import chess

    if (variant := game.tags.get("Variant", "")).lower() not in _STANDARD:
        raise InputError(f'its variant is "{one_line(variant, 40)}", and not standard chess.')
    if (fen := game.tags.get("FEN")) and fen.split()[:3] != chess.STARTING_FEN.split()[:3]:
        raise InputError(
            "it starts from the position in its FEN tag, but an opening must be moves from the "
            "usual start."
        )
    if "{" in game.moves:
        raise InputError('a comment has no closing "}".')
    if game.open_variations:
        raise InputError('a variation has no closing ")".')
    if not game.moves:
        raise InputError("it has no moves.")
    board, line = chess.Board(), []
    for ply, word in enumerate(game.moves):
        named = f'"{ply // 2 + 1}{"..." if ply % 2 else "."} {one_line(word, 40)}"'
        try:
            if not (move := board.parse_san(word)):
                raise chess.IllegalMoveError  # It is a null move.
        except chess.IllegalMoveError:
            raise InputError(f"{named} is illegal.") from None
        except chess.AmbiguousMoveError:
            raise InputError(f"{named} is ambiguous, since two pieces can move there.") from None
        except ValueError:
            raise InputError(f"{named} is no move in English algebraic notation.") from None
        line.append(board.san_and_push(move))
    return line
