"""An OpenSpiel game in progress, whose chance is drawn by Arena."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyspiel

from arena.game import IllegalMove, Picture, SimultaneousState, State, Termination
from arena.game.openspiel.boards import BOARDS, explained
from arena.game.openspiel.poker import POKERS, Dealer
from arena.game.openspiel.traits import is_public, sides
from arena.game.openspiel.view import apply_step
from arena.game.protocol import Teams

Draw = Callable[[list[tuple[int, float]]], int]


def hides_nothing(kind: Any) -> bool:
    """Say whether every seat knows the whole state, at least between simultaneous turns."""
    return kind.information.name in ("PERFECT_INFORMATION", "ONE_SHOT")


class _BaseState:
    """What games with and without simultaneous moves have in common."""

    def __init__(self, game: Any, spelling: str, seats: Sequence[str], draw: Draw) -> None:
        kind = game.get_type()
        self._name = kind.short_name
        self._seats = seats
        self._spelling = spelling
        self._is_open = hides_nothing(kind)
        self._has_information_state = kind.provides_information_state_string
        self._has_observation = kind.provides_observation_string
        self._state = game.new_initial_state()
        self._draw = draw
        self._drawn: list[int] = []
        self._steps: list[int | list[int]] = []
        """Every action so far, chance's too. A list holds the actions of a simultaneous turn."""
        self._steps_told = [0] * game.num_players()
        self._resolve_chance()

    def _play(self, step: int | list[int]) -> None:
        apply_step(self._state, step)
        self._steps.append(step)
        self._resolve_chance()

    def _resolve_chance(self) -> None:
        state = self._state
        while state.is_chance_node():
            outcome = self._draw(state.chance_outcomes())
            self._drawn.append(outcome)
            self._steps.append(outcome)
            state.apply_action(outcome)

    @property
    def termination(self) -> Termination | None:
        return Termination.FINISHED if self._state.is_terminal() else None

    @property
    def scores(self) -> Sequence[float]:
        return tuple(self._state.returns())

    @property
    def setup(self) -> Any:
        return list(self._drawn)

    def news_for(self, seat: int) -> Any:
        """Return the view's members, and the new actions if nothing is hidden."""
        state = self._state
        legal = self._legal_actions(seat)
        members = {
            "seat": seat,
            "legal_moves": legal,
            "move_names": [state.action_to_string(seat, action) for action in legal],
            "information_state": self._information_state(seat),
            "observation": self._observation(seat),
            "game": self._spelling,
        }
        if not self._is_open:
            return members, None
        told, self._steps_told[seat] = self._steps_told[seat], len(self._steps)
        return members, self._steps[told:]

    def _legal_actions(self, seat: int) -> list[int]:
        state = self._state
        moves_now = state.current_player() == seat or state.is_simultaneous_node()
        return state.legal_actions(seat) if moves_now else []

    def _information_state(self, seat: int) -> str | None:
        return self._state.information_state_string(seat) if self._has_information_state else None

    def _observation(self, seat: int) -> str | None:
        return self._state.observation_string(seat) if self._has_observation else None

    def _read(self, seat: int, move: str) -> int:
        """Find a legal action by its number, or else by its name."""
        legal, move = self._legal_actions(seat), move.strip()
        for action in legal:
            if str(action) == move:
                return action
        for action in legal:
            if self._state.action_to_string(seat, action) == move:
                return action
        raise IllegalMove(f"{move[:40]!r} is not among the legal moves")

    def _text(self, seat: int | None) -> str:
        if seat is None:
            return str(self._state)
        # In an open game the information state is a bare list of moves, and the board says more.
        if self._is_open:
            return self._observation(seat) or self._information_state(seat) or ""
        return self._information_state(seat) or self._observation(seat) or ""


class SequentialGameState(_BaseState, State):
    _last_mover, _last_action = -1, ""
    _board: Picture | None = None

    def __init__(self, game: Any, spelling: str, seats: Sequence[str], draw: Draw) -> None:
        super().__init__(game, spelling, seats, draw)
        self._dealer = Dealer(self._name, seats) if self._name in POKERS else None

    @property
    def to_move(self) -> int:
        return int(self._state.current_player())

    @property
    def teams(self) -> Teams:
        return sides(self._name, self.scores)

    def apply(self, move: str) -> str:
        state = self._state
        mover = state.current_player()
        action = self._read(mover, move)
        self._last_mover, self._last_action = mover, state.action_to_string(mover, action)
        drawn, self._board = len(self._drawn), None
        self._play(action)
        if self._dealer:
            self._dealer.note(mover, self._last_action, has_dealt=len(self._drawn) > drawn)
        return str(action)

    def picture(self, seat: int | None) -> Picture:
        if self._dealer:
            return self._dealer.picture(self._state, seat)
        move = self._last_action
        if self._name in BOARDS:  # These games hide nothing, so all viewers share one picture.
            self._board = self._board or BOARDS[self._name](self._text(None), move)
            return self._board
        text = self._text(seat)
        is_own = seat in (None, self._last_mover) or not move
        is_seen = self._is_open or is_own or is_public(self._name, move, text)
        caption = move if is_seen else "moved"
        return Picture(caption, explained(text, self._seats, seat))

    def move_details(self) -> Sequence[Any]:
        return (self._last_action,)


class SimultaneousGameState(_BaseState, SimultaneousState):
    def __init__(self, game: Any, spelling: str, seats: Sequence[str], draw: Draw) -> None:
        super().__init__(game, spelling, seats, draw)
        self._last_turn = ""
        self._movers = self._seats_with_moves()

    def _seats_with_moves(self) -> list[int]:
        return [seat for seat in range(len(self._seats)) if self._legal_actions(seat)]

    @property
    def movers(self) -> Sequence[int]:
        return self._movers

    def check_move(self, seat: int, move: str) -> str:
        return str(self._read(seat, move))

    def apply_turn(self, moves: Mapping[int, str]) -> None:
        names = [self.move_name(seat, move) for seat, move in moves.items()]
        self._last_turn = (" against " if len(names) == 2 else ", ").join(names)
        if self._state.is_simultaneous_node():
            self._play([int(moves.get(s, pyspiel.INVALID_ACTION)) for s in range(len(self._seats))])
        else:
            [action] = map(int, moves.values())
            self._play(action)
        self._movers = self._seats_with_moves()

    def picture(self, seat: int | None) -> Picture:
        caption = self._last_turn if self._is_open or seat is None else ""
        return Picture(caption, explained(self._text(seat), self._seats, seat))

    def move_name(self, seat: int, move: str) -> str:
        return str(self._state.action_to_string(seat, int(move)))

    def move_details(self, seat: int, move: str) -> Sequence[Any]:
        return (self.move_name(seat, move),)
