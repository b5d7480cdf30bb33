"""The game as Arena sees it. An entry point in the group `arena.plugins` names this module."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from random import Random
from typing import Any

import arena
from arena.dilemma.match import SEATS, Match
from arena.dilemma.rules import Rules
from arena.game import Game, Simultaneous, State

NAME = "prisoners_dilemma"


# `trylast` is only for a built-in game: it yields to a plugin's own game of the same name.
@arena.hookimpl(trylast=True)
def arena_game_names() -> list[str]:
    return [NAME]


@arena.hookimpl(trylast=True)
def arena_game(name: str) -> Game | None:
    return PrisonersDilemma(Rules()) if name == NAME else None


class PrisonersDilemma(Game):
    """In each turn, both players choose at once whether to cooperate or to defect."""

    seats = SEATS
    rank_by = "score"  # Always defecting never loses a game, and yet earns little.
    observer = "arena.dilemma.view:Observer"
    move_help = "Type c to cooperate or d to defect."

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.worst_score = rules.turns * min(rules.payoffs.values())
        self.move_columns = {"turn": "int64", "played": "category"}
        self.setup_columns = {"flipped_turn": "int64"}

    @property
    def rules(self) -> Mapping[str, Any]:
        return asdict(self._rules)

    def with_rules(self, rules: Mapping[str, Any]) -> Game:
        return PrisonersDilemma(Rules(**rules))

    def start(self, rng: Random) -> State:
        turns, noise = range(1, self._rules.turns + 1), self._rules.noise
        flips = [[turn for turn in turns if rng.random() < noise] for _ in SEATS]
        return self.restore(flips)

    def restore(self, setup: Any) -> State:
        return Simultaneous(Match(self._rules, flips=setup))

    def setup_rows(self, setup: Any) -> Sequence[Sequence[Any]]:
        return [(seat, turn) for seat, turns in enumerate(setup) for turn in turns]
