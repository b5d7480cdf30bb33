"""Monte Carlo tree search, for simple games and OpenSpiel's games with no hidden information."""

from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from math import inf, log, sqrt
from random import Random
from typing import Any

from arena.game import SimpleGame
from arena_strategies import simple_search

_DEFAULT_SIMULATIONS = 1000
# Reading a clock would make the moves depend on the machine, so the work is counted instead. A
# simulated move costs 1, and 1 more for every 40 legal moves that had to be listed for it.
_WORK_A_SECOND, _LEGAL_MOVES_A_UNIT = 15_000, 40
_EXPLORATION = 0.7  # Times the range of the game's returns.


class Mcts:
    """Searches with random playouts (UCT), and makes the move that it explored most."""

    plays = ("simple:perfect_information", "openspiel:perfect_information")

    def __init__(self, simulations: int | None = None) -> None:
        """Without `simulations`, it runs up to 1,000, and fewer where they would take too long."""
        if simulations is not None and (type(simulations) is not int or simulations < 1):
            raise ValueError(f"simulations must be a whole number from 1 up, not {simulations!r}")
        self.simulations = simulations
        self._lines_a_move = 0.0
        with suppress(ImportError):  # A simple game does without it.
            import_module("pyspiel")  # Now, so that the first move does not pay for it.

    def choose_move(self, view: Any, rng: Random, time_limit: float = 1.0) -> Any:
        if len(view.legal_moves) == 1:
            return view.legal_moves[0]
        if isinstance(state := view.state(), SimpleGame):
            return self._in_simple_game(state, view, rng, time_limit)
        work = inf if self.simulations else _WORK_A_SECOND * min(time_limit, 1)
        search = _Search(state, rng, work)
        for _ in range(self.simulations or _DEFAULT_SIMULATIONS):
            search.simulate()
            if search.work_left <= 0:
                break
        tried = search.root.children
        return max(tried, key=lambda action: (tried[action].visits, tried[action].total))

    def _in_simple_game(self, game: SimpleGame, view: Any, rng: Random, time_limit: float) -> Any:
        search = simple_search.Search(game, rng, getattr(view, "moves_to_limit", None))
        if not self.simulations:
            search.start_clock(time_limit)
            if not self._lines_a_move:
                self._lines_a_move = search.count_lines_a_move(time_limit)
            search.limit_work(time_limit, self._lines_a_move)
        return search.best_move(view.seat, self.simulations or _DEFAULT_SIMULATIONS)


class _Node:
    """A position. `total` sums the returns of the player whose move led to it."""

    def __init__(self) -> None:
        self.visits, self.total = 0, 0.0
        self.children: dict[int, _Node] = {}
        self.untried: list[int] | None = None


class _Search:
    def __init__(self, state: Any, rng: Random, work: float) -> None:
        game = state.get_game()
        self._state = state
        self._rng = rng
        self._exploration = _EXPLORATION * (game.max_utility() - game.min_utility())
        self.root = _Node()
        self.work_left = work

    def simulate(self) -> None:
        """Go down the tree to a new position, play the game out, and credit the moves taken."""
        state, node = self._state.clone(), self.root
        path: list[tuple[_Node, int]] = []
        while not state.is_terminal() and (node.visits or node is self.root):
            mover = state.current_player()
            action = self._by_chance(state) if state.is_chance_node() else self._select(node, state)
            state.apply_action(action)
            self.work_left -= 1
            node = node.children.get(action) or node.children.setdefault(action, _Node())
            path.append((node, mover))
        returns = self._play_out(state)
        self.root.visits += 1
        for node, mover in path:
            node.visits += 1
            node.total += returns[mover] if mover >= 0 else 0  # Chance has no return.

    def _select(self, node: _Node, state: Any) -> int:
        if node.untried is None:
            node.untried = self._legal_actions(state)
            self._rng.shuffle(node.untried)
        if node.untried:
            return node.untried.pop()
        reach = self._exploration * sqrt(log(node.visits))

        def upper_bound(action: int) -> float:
            child = node.children[action]
            return float(child.total / child.visits + reach / sqrt(child.visits))

        return max(node.children, key=upper_bound)

    def _play_out(self, state: Any) -> Sequence[float]:
        while not state.is_terminal() and self.work_left > 0:
            if state.is_chance_node():
                state.apply_action(self._by_chance(state))
            else:
                state.apply_action(self._rng.choice(self._legal_actions(state)))
            self.work_left -= 1
        return list(state.returns())

    def _legal_actions(self, state: Any) -> list[int]:
        legal: list[int] = state.legal_actions()
        self.work_left -= len(legal) / _LEGAL_MOVES_A_UNIT
        return legal

    def _by_chance(self, state: Any) -> int:
        outcomes, chances = zip(*state.chance_outcomes(), strict=True)
        self.work_left -= len(outcomes) / _LEGAL_MOVES_A_UNIT
        return int(self._rng.choices(outcomes, chances)[0])
