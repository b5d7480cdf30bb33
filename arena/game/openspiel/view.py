"""The strategy's end of an OpenSpiel game. Only `View.state` imports OpenSpiel."""

from functools import cache
from typing import Any

from arena.game import PlainObserver, PlainView

Steps = list[int | list[int]]


def apply_step(state: Any, step: int | list[int]) -> None:
    """Apply one action to a `pyspiel.State`, or the actions of a simultaneous turn."""
    if isinstance(step, list):
        state.apply_actions(step)
    else:
        state.apply_action(step)


class View(PlainView):
    # Slots, so that `vars(view)` has the data members alone.
    __slots__ = ("_step_count", "_steps")
    game: str
    _steps: Steps | None
    _step_count: int

    def __init__(self, members: dict[str, Any], steps: Steps | None) -> None:
        members["legal_moves"] = tuple(members["legal_moves"])
        members["move_names"] = tuple(members["move_names"])
        vars(self).update(members)
        # The list is shared with later views, and only grows.
        object.__setattr__(self, "_steps", steps)
        object.__setattr__(self, "_step_count", len(steps or ()))

    def state(self) -> Any:
        """Return a new `pyspiel.State` at this position, for search."""
        if self._steps is None:
            raise ValueError(
                f"{self.game} hides information from a seat, so the view has no state(). "
                "Use view.information_state or view.observation."
            )
        state = _load(self.game).new_initial_state()
        for step in self._steps[: self._step_count]:
            apply_step(state, step)
        return state

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (dict(vars(self)), self._steps and self._steps[: self._step_count])


@cache
def _load(game: str) -> Any:
    import pyspiel

    return pyspiel.load_game(game)


class Observer(PlainObserver):
    def __init__(self) -> None:
        self._steps: Steps = []

    def observe(self, news: Any) -> View:
        members, new_steps = news
        if new_steps is None:
            return View(members, None)
        self._steps += new_steps
        return View(members, self._steps)
