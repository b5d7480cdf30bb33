"""OpenSpiel's two-player, turn-based games, as `openspiel:NAME`. It needs the `openspiel` extra."""

from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from random import Random
from typing import Any

import arena
from arena import game
from arena.text import one_line, suggest

_PREFIX = "openspiel:"
Draw = Callable[[list[tuple[int, float]]], int]


@arena.hookimpl
def arena_game_names() -> list[str]:
    if not find_spec("pyspiel"):
        return []
    import pyspiel

    return [
        _PREFIX + kind.short_name
        for kind in pyspiel.registered_games()
        if not _reason_to_refuse(kind)
    ]


@arena.hookimpl
def arena_game(name: str) -> game.Game | None:
    if not name.startswith(_PREFIX):
        return None
    if not find_spec("pyspiel"):
        raise ValueError('it needs OpenSpiel. Install the extra: pip install ".[openspiel]"')
    import pyspiel

    spelling = name.removeprefix(_PREFIX)
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    short_name = spelling.partition("(")[0]
    if short_name not in kinds:
        raise ValueError(f"OpenSpiel has no such game. {suggest(name, arena_game_names())}")
    if reason := _reason_to_refuse(kinds[short_name]):
        raise ValueError(f"{reason}.")
    return OpenSpielGame(spelling)


def _reason_to_refuse(kind: Any) -> str:
    if not kind.min_num_players <= 2 <= kind.max_num_players:
        return "it is not for two players"
    if kind.dynamics.name != "SEQUENTIAL":
        return "its players do not take turns"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it samples chance inside itself, which no seed of ours can repeat"
    if not (kind.provides_information_state_string or kind.provides_observation_string):
        return "it cannot say in text what a player may know"
    return ""


class OpenSpielGame(game.Game):
    """Its parameters are the rules, and its returns are the scores."""

    def __init__(self, *how_to_load: object) -> None:
        import pyspiel

        try:
            self._game = pyspiel.load_game(*how_to_load)
        except (RuntimeError, IndexError) as error:
            raise ValueError(f"OpenSpiel says: {one_line(str(error))}") from None
        if (players := self._game.num_players()) != 2:
            raise ValueError(f"it has {players} players with these parameters; ask for (players=2)")
        if reason := _reason_to_refuse(self._game.get_type()):
            raise ValueError(reason)
        self.move_columns = {"action": "category"}

    @property
    def rules(self) -> Mapping[str, Any]:
        return dict(self._game.get_parameters())

    def with_rules(self, rules: Mapping[str, Any]) -> game.Game:
        return (
            self
            if rules == self.rules
            else OpenSpielGame(self._game.get_type().short_name, dict(rules))
        )

    def start(self, rng: Random) -> game.State:
        def draw(outcomes: list[tuple[int, float]]) -> int:
            return rng.choices(outcomes, [chance for _, chance in outcomes])[0][0]

        return _State(self._game, draw)

    def restore(self, setup: Any) -> game.State:
        recorded = iter(setup)
        return _State(self._game, lambda outcomes: int(next(recorded)))


class _State(game.State):
    def __init__(self, spiel: Any, draw: Draw) -> None:
        self._kind = spiel.get_type()
        self._state = spiel.new_initial_state()
        self._draw = draw
        self._drawn: list[int] = []
        self._last_mover, self._last_action = -1, ""
        self._resolve_chance()

    def _resolve_chance(self) -> None:
        while self._state.is_chance_node():
            self._drawn.append(self._draw(self._state.chance_outcomes()))
            self._state.apply_action(self._drawn[-1])

    @property
    def to_move(self) -> int:
        return int(self._state.current_player())

    @property
    def termination(self) -> game.Termination | None:
        return game.Termination.FINISHED if self._state.is_terminal() else None

    @property
    def scores(self) -> tuple[float, float]:
        first, second = self._state.returns()
        return first, second

    @property
    def setup(self) -> Any:
        return list(self._drawn)

    def news_for(self, seat: int) -> dict[str, Any]:
        state, kind = self._state, self._kind
        legal = state.legal_actions() if state.current_player() == seat else []
        return {
            "seat": seat,
            "legal_moves": legal,
            "move_names": [state.action_to_string(seat, action) for action in legal],
            "information_state": (
                state.information_state_string(seat)
                if kind.provides_information_state_string
                else None
            ),
            "observation": state.observation_string(seat)
            if kind.provides_observation_string
            else None,
        }

    def apply(self, move: str) -> str:
        state = self._state
        action = self._read(move.strip())
        self._last_mover = state.current_player()
        self._last_action = state.action_to_string(self._last_mover, action)
        state.apply_action(action)
        self._resolve_chance()
        return str(action)

    def _read(self, move: str) -> int:
        """Find a legal action by its number, or else by its name."""
        legal: list[int] = self._state.legal_actions()
        for spell in (str, self._state.action_to_string):
            for action in legal:
                if spell(action) == move:
                    return action
        raise game.IllegalMove(f"{move[:40]!r} is not among the legal moves")

    def picture(self, seat: int | None) -> game.Picture:
        is_open = self._kind.information.name == "PERFECT_INFORMATION"
        seen = is_open or seat in (None, self._last_mover) or not self._last_action
        caption = self._last_action if seen else "moved"
        if seat is None:
            return game.Picture(caption, str(self._state))
        news = self.news_for(seat)
        # In an open game the information state is a bare list of moves, and the board says more.
        order = (
            ("observation", "information_state")
            if is_open
            else ("information_state", "observation")
        )
        return game.Picture(caption, news[order[0]] or news[order[1]] or "")

    def move_details(self) -> Sequence[Any]:
        return (self._last_action,)
