"""The strategy's end of the game: news in, views out."""

from dataclasses import dataclass, field
from typing import Any

from arena.dilemma.rules import MOVES, Rules
from arena.game import not_a_move


@dataclass(frozen=True)
class View:
    """What a player knows before a turn. The moves are as played, after noise, oldest first."""

    my_moves: tuple[str, ...] = ()
    opponent_moves: tuple[str, ...] = ()
    my_score: float = 0
    opponent_score: float = 0
    rules: Rules = field(default_factory=Rules)

    @property
    def legal_moves(self) -> tuple[str, ...]:
        return MOVES if len(self.my_moves) < self.rules.turns else ()


class Observer:
    """Reads the news that `Match.news_for` writes."""

    def observe(self, news: dict[str, Any]) -> View:
        return View(
            my_moves=tuple(news["my_moves"]),
            opponent_moves=tuple(news["opponent_moves"]),
            my_score=news["my_score"],
            opponent_score=news["opponent_score"],
            rules=Rules(**news["rules"]),
        )

    def spell(self, move: object) -> str:
        if not isinstance(move, str):
            raise not_a_move(move, '"C" or "D"')
        return str(move)
