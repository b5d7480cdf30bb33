"""Pictures of the classic games, from their bare environments, and any observation as text."""

from typing import Any

import numpy as np

from arena.game import ORDINALS, Cell, Picture
from arena.game.openspiel.boards import BOARDS, DISC

_GO_COLUMNS = "abcdefghjklmnopqrstuvwxyz"
_WOOD = "#dcb35c"
_STONES = {
    0: Cell(".", fill=_WOOD),
    1: Cell("x", "black stone", 0, _WOOD, DISC),
    -1: Cell("o", "white stone", 1, _WOOD, DISC),
}
_LONGEST_ARRAY = 200


def tic_tac_toe(env: Any, seat: int | None, move: str) -> Picture:
    """PettingZoo numbers the squares down each column."""
    text = _marks(np.reshape(env.board.squares, (3, 3)).T)
    focus = (int(move) % 3, int(move) // 3) if move else None
    grid = BOARDS["tic_tac_toe"](text, "").grid
    return Picture(move and f"square {move}", grid=grid, focus=focus)


def connect_four(env: Any, seat: int | None, move: str) -> Picture:
    return BOARDS["connect_four"](_marks(np.reshape(env.board, (6, 7))), move and f"x{move}")


def _marks(rows: Any) -> str:
    return "\n".join("".join(".xo"[square] for square in row) for row in rows)


def chess(env: Any, seat: int | None, move: str) -> Picture:
    """Here White is the first seat, and in OpenSpiel it is the second."""
    picture = BOARDS["chess"](env.board.fen(), move)
    grid = [
        [cell if cell.seat is None else cell._replace(seat=1 - cell.seat) for cell in row]
        for row in picture.grid
    ]
    return picture._replace(grid=grid)


def go_move(env: Any, seat: int, action: int) -> str:
    size = len(env._go.board)
    row, column = divmod(action, size)
    return "pass" if row == size else f"{_go_column(column)}{size - row}"


def _go_column(column: int) -> str:
    laps, letter = divmod(column, len(_GO_COLUMNS))
    return _GO_COLUMNS[letter] * (laps + 1)


def go(env: Any, seat: int | None, move: str) -> Picture:
    grid = [[_STONES[stone] for stone in row] for row in env._go.board.tolist()]
    columns, rows = [*map(_go_column, range(len(grid)))], [*map(str, range(len(grid), 0, -1))]
    letters = move.rstrip("0123456789")
    focus = (rows.index(move[len(letters) :]), columns.index(letters)) if letters != move else None
    return Picture(move, "", grid, columns, rows, focus)


def poker(env: Any, seat: int | None, move: str) -> Picture:
    """A seat's picture has what the card library would tell that seat."""
    lines = []
    for player in range(len(env.possible_agents)):
        state = env.env.game.get_state(player)
        hand = _cards(state["hand"]) if seat in (None, player) else "hidden cards"
        lines.append(f"{ORDINALS[player]}: {hand}, and {state['my_chips']} in the pot")
    board = state.get("public_cards") or state.get("public_card") or []
    return Picture(move, "\n".join([*lines, f"On the table: {_cards(board) or 'no card'}"]))


def _cards(cards: str | list[str]) -> str:
    """The library writes the suit first, as in `SK`."""
    suits = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
    several = [cards] if isinstance(cards, str) else cards
    return " ".join(card[1:] + suits[card[0]] for card in several)


def hanabi(env: Any, seat: int | None, move: str) -> Picture:
    state = env.hanabi_env.game_state
    return Picture(move, str(state) if seat is None else state.observation_string(seat))


def as_text(observation: Any) -> str:
    if isinstance(observation, dict):
        parts = {key: part for key, part in observation.items() if key != "action_mask"}
        if parts.keys() == {"observation"}:
            return as_text(parts["observation"])
        return "\n".join(f"{key}: {as_text(part)}" for key, part in parts.items())
    if isinstance(observation, list | tuple):
        return f"({', '.join(map(as_text, observation))})"
    if not isinstance(observation, np.ndarray):
        return str(observation)
    if observation.size > _LONGEST_ARRAY:
        return f"an array of the shape {observation.shape}"
    return np.array2string(observation, 80, 3, True, threshold=_LONGEST_ARRAY)
