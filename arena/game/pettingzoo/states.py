"""An episode as a game in progress."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.game import IllegalMove, Picture, SimultaneousState, State, Termination
from arena.game.pettingzoo import pictures
from arena.game.pettingzoo.episodes import Episode
from arena.game.pettingzoo.traits import Traits
from arena.game.pettingzoo.view import unpacked
from arena.text import one_line


class _BaseState:
    """Its `setup` is the seed, or `None` as long as the game is what `twin` makes of its moves.

    The twin has the seed that `None` stands for. So a game in which the seed made no difference is
    seen to be a repeat, and a rare draw still replays correctly.
    """

    def __init__(
        self,
        episode: Episode,
        seed: int | None,
        twin: Episode | None,
        traits: Traits,
        seats: Sequence[str],
    ) -> None:
        self._episode, self._seed, self._traits, self._seats = episode, seed, traits, seats
        self._twin = twin if twin and twin.told == episode.told else None

    @property
    def setup(self) -> int | None:
        return None if self._twin else self._seed

    @property
    def termination(self) -> Termination | None:
        return self._episode.termination

    @property
    def scores(self) -> Sequence[float]:
        return tuple(self._episode.scores)

    def news_for(self, seat: int) -> Any:
        return self._episode.news_for(seat)

    def check_move(self, seat: int, move: str) -> str:
        """Find a legal action by its number, or else by its name."""
        legal, wanted = list(map(str, self._episode.legal[seat])), move.strip()
        if wanted in legal:
            return wanted
        for action in legal:
            if self.move_name(seat, action).lower() == wanted.lower():
                return action
        moves = one_line(", ".join(legal), 100)
        raise IllegalMove(
            f"{one_line(move, 40) or 'nothing'} is not one of the legal moves: {moves}"
        )

    def move_name(self, seat: int, move: str) -> str:
        return self._traits.move_name(self._episode.env.unwrapped, seat, int(move))

    def _step(self, moves: Mapping[int, str]) -> None:
        actions = {seat: int(move) for seat, move in moves.items()}
        self._episode.step(actions)
        if self._twin:
            self._twin.step(actions)
            if self._twin.told != self._episode.told:
                self._twin = None

    def _picture(self, seat: int | None, move: str) -> Picture:
        """Without a drawing of its own, only the referee may see the environment's rendering."""
        episode = self._episode
        if self._traits.picture:
            return self._traits.picture(episode.env.unwrapped, seat, move)
        is_rendered = seat is None and getattr(episode.env.unwrapped, "render_mode", "") == "ansi"
        if is_rendered and isinstance(text := episode.rendered(), str):
            return Picture(move, text)
        lines = (
            f"{self._seats[viewer]} last observed:\n{pictures.as_text(unpacked(observation))}"
            for viewer, observation in enumerate(episode.observations)
            if seat in (None, viewer) and observation is not None
        )
        return Picture(move, "\n".join(lines))


class InTurns(_BaseState, State):
    _last_mover, _last_name = -1, ""

    @property
    def to_move(self) -> int:
        return next(iter(self._episode.legal), 0)

    def apply(self, move: str) -> str:
        seat = self.to_move
        move = self.check_move(seat, move)
        self._last_mover, self._last_name = seat, self.move_name(seat, move)
        self._step({seat: move})
        return move

    def picture(self, seat: int | None) -> Picture:
        name = self._last_name
        if self._traits.picture or not name:  # Every move of a classic game is public.
            return self._picture(seat, name)
        is_known = seat in (None, self._last_mover)
        return self._picture(seat, f"plays {name}" if is_known else "has moved")


class Together(_BaseState, SimultaneousState):
    _last_turn = ""

    @property
    def movers(self) -> Sequence[int]:
        return sorted(self._episode.legal)

    def apply_turn(self, moves: Mapping[int, str]) -> None:
        if not self._traits.has_secrets:
            self._last_turn = " against ".join(self.move_name(*each) for each in moves.items())
        self._step(moves)

    def picture(self, seat: int | None) -> Picture:
        return self._picture(seat, self._last_turn)
