"""Small simple games, as the text that an organizer would save."""

import textwrap
from pathlib import Path

from arena.game.simple.view import Observer
from arena.tournament.config.settings import checked_game
from driving import code_blocks

MATCHES = code_blocks("README.md", "python")[1]
REVERSI = "\n".join(code_blocks("docs/add-a-game.md", "python")[:4])
LIARS_DICE = code_blocks("docs/add-a-game.md", "python")[4]
BIDS = code_blocks("docs/reference/simple-games.md", "python")[0]
TIC_TAC_TOE = """\
from arena.game import SimpleGame

ROWS = [[(row, column) for column in range(3)] for row in range(3)]
LINES = [*ROWS, *zip(*ROWS), [(0, 0), (1, 1), (2, 2)], [(0, 2), (1, 1), (2, 0)]]


class TicTacToe(SimpleGame):
    seats = ("x", "o")
    perfect_information = True
    winner = None

    def __init__(self, rng):
        self.board = [["."] * 3 for _ in range(3)]

    def legal_moves(self):
        free = [(y, x) for row in ROWS for y, x in row if self.board[y][x] == "."]
        return free if self.winner is None else []

    def play(self, move):
        self.board[move[0]][move[1]] = mark = "XO"[self.to_move]
        if any(all(self.board[y][x] == mark for y, x in line) for line in LINES if move in line):
            self.winner = self.to_move
        self.to_move = 1 - self.to_move

    def scores(self):
        return int(self.winner == 0), int(self.winner == 1)
"""
RACE = """\
from arena.game import SimpleGame


class Race(SimpleGame):
    perfect_information = True

    def __init__(self, rng, goal=12):
        self.rng, self.goal, self.totals, self.rolls = rng, goal, [0, 0], []

    def legal_moves(self):
        return ["roll", "walk"] if max(self.totals) < self.goal else []

    def play(self, move):
        if move == "roll":
            self.rolls.append(self.rng.randint(1, 6))
        self.totals[self.to_move] += self.rolls[-1] if move == "roll" else 1
        self.to_move = 1 - self.to_move

    def scores(self):
        return self.totals
"""


def adding(init="pass", play="pass", member="pass"):
    """Return the changes that add a line to a game's `__init__`, to its `play` and to its class."""
    turn = "self.to_move = 1 - self.to_move"
    return {
        "\n    def legal_moves": f"        {init}\n\n    {member}\n    def legal_moves",
        turn: f"{turn}\n        {play}",
    }


def changed(code, changes):
    for old, new in changes.items():
        assert old in code, f"the game no longer has {old!r}"
        code = code.replace(old, new)
    return code


def save(code, name="game.py", changes=None, more=""):
    """`more` is added to the file's last class."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(changed(code, changes or {}) + textwrap.indent(more, "    "))
    return name


def game_from(code, changes=None, more="", **rules):
    return checked_game(save(code, changes=changes, more=more), rules)[1]


def view_of(state, seat=None, rng=None):
    observer = Observer()
    observer.use_rng(rng)
    return observer.observe(state.news_for(state.to_move if seat is None else seat))


def line_of(text, file="game.py"):
    """Return the place of the last line with this text, as a message names it."""
    lines = Path(file).read_text().splitlines()
    return f"{file}, line {max(n for n, line in enumerate(lines, 1) if text in line)}:"
