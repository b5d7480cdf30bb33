"""Monte Carlo tree search for a `SimpleGame`, which may have chance and simultaneous moves."""

import sys
from collections.abc import Sequence
from math import inf, log, sqrt
from random import Random
from statistics import fmean
from time import process_time
from typing import Any

from arena.game import SimpleGame

# A move can take 2 or 2,000 microseconds, depending on the game. Reading a clock would make the
# search depend on the machine, so it counts the lines of Python that a move runs.
_LINES_A_SECOND, _OWN_LINES_A_MOVE, _MOVES_TO_COUNT = 5_000_000, 10, 30
_MOST_OF_THE_LIMIT = 0.7  # The clock ends the search only if the count was far too low.
_LONGEST_PLAYOUT = 1000
_EXPLORATION = 0.7  # Times the range of the rewards.
Moves = dict[int, Any]
"""What each seat that is to move plays, or may play."""


class _Tally:
    """How a seat has done with one move at one node."""

    def __init__(self, move: Any) -> None:
        self.move, self.visits, self.total, self.offers = move, 0, 0.0, 0


class _Node:
    """A sequence of moves. Chance may make it another position each time, with other moves."""

    def __init__(self) -> None:
        self.tallies: dict[tuple[int, str], _Tally] = {}
        self.children: dict[tuple[_Tally, ...], _Node] = {}


class Search:
    def __init__(self, game: SimpleGame, rng: Random, moves_to_limit: int | None) -> None:
        self._game, self._rng = game, rng
        self._depth = min(moves_to_limit or _LONGEST_PLAYOUT, _LONGEST_PLAYOUT)
        self._seats = range(game.seats if isinstance(game.seats, int) else len(game.seats))
        self._root = _Node()
        self._low, self._high = inf, -inf
        self._moves_left = self._deadline = inf

    def start_clock(self, seconds: float) -> None:
        self._deadline = process_time() + _MOST_OF_THE_LIMIT * seconds

    def limit_work(self, seconds: float, lines_a_move: float) -> None:
        self._moves_left = _LINES_A_SECOND * min(seconds, 1) / lines_a_move

    def count_lines_a_move(self, seconds: float) -> float:
        """Count them in a few random moves, which use a small part of the `seconds`."""
        lines, moves, most = 0, 0, _LINES_A_SECOND * min(seconds, 1) / 50

        def count(*_: object) -> Any:
            nonlocal lines
            lines += 1
            return count

        game, tracer = self._game.copy(), sys.gettrace()
        sys.settrace(count)
        try:
            while moves < min(_MOVES_TO_COUNT, self._depth) and lines < most and self._step(game):
                moves += 1
        finally:
            sys.settrace(tracer)
        return lines / max(moves, 1) + _OWN_LINES_A_MOVE

    def best_move(self, seat: int, simulations: int) -> Any:
        for _ in range(simulations):
            self._simulate()
            if not self._has_time():
                break
        own = [tally for (mover, _), tally in self._root.tallies.items() if mover == seat]
        return max(own, key=lambda tally: (tally.visits, tally.total)).move

    def _step(self, game: SimpleGame) -> bool:
        """Make a random move, unless the game is over."""
        if legal := self._legal(game):
            self._play(game, {seat: self._rng.choice(moves) for seat, moves in legal.items()})
        return bool(legal)

    def _has_time(self) -> bool:
        return self._moves_left > 0 and process_time() < self._deadline

    def _simulate(self) -> None:
        """Go down the tree to a new node, play the game out, and credit the moves taken."""
        game, node, is_new, depth = self._game.copy(), self._root, False, 0
        path: list[tuple[int, _Tally]] = []
        while not is_new and depth < self._depth and (legal := self._legal(game)):
            depth += 1
            chosen = {seat: self._select(node, seat, moves) for seat, moves in legal.items()}
            self._play(game, {seat: tally.move for seat, tally in chosen.items()})
            path += chosen.items()
            is_new = (key := tuple(chosen.values())) not in node.children
            node = node.children.setdefault(key, _Node())
        for _ in range(self._depth - depth):
            if not (self._has_time() and self._step(game)):
                break
        rewards = self._rewards(game)
        self._low, self._high = min(self._low, *rewards), max(self._high, *rewards)
        for seat, tally in path:
            tally.visits += 1
            tally.total += rewards[seat]

    def _select(self, node: _Node, seat: int, moves: Sequence[Any]) -> _Tally:
        tallies = []
        for move in moves:
            if (key := (seat, repr(move))) not in node.tallies:
                node.tallies[key] = _Tally(move)
            tallies.append(node.tallies[key])
            tallies[-1].offers += 1
        if untried := [tally for tally in tallies if not tally.visits]:
            return self._rng.choice(untried)
        if self._game.simultaneous:  # Or seats with equal tallies would always choose alike.
            self._rng.shuffle(tallies)
        reach = _EXPLORATION * ((self._high - self._low) or 1)
        return max(
            tallies, key=lambda t: t.total / t.visits + reach * sqrt(log(t.offers) / t.visits)
        )

    def _legal(self, game: SimpleGame) -> Moves:
        if not game.simultaneous:
            return {game.to_move: moves} if (moves := list(game.legal_moves())) else {}
        return {seat: moves for seat in self._seats if (moves := list(game.legal_moves(seat)))}

    def _play(self, game: SimpleGame, moves: Moves) -> None:
        game.play(moves if game.simultaneous else moves[game.to_move])
        self._moves_left -= 1

    def _rewards(self, game: SimpleGame) -> Sequence[float]:
        """Return the scores, or where wins count, how many others each seat is ahead of."""
        given = game.scores()
        scores = [float(given[seat]) for seat in self._seats]
        if game.rank_by == "score":
            return scores
        for team in game.teams:
            mean = fmean(scores[seat] for seat in team)
            scores = [mean if seat in team else own for seat, own in enumerate(scores)]
        return [sum((own > other) + (own == other) / 2 for other in scores) for own in scores]
