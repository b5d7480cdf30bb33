"""The moves, and the settings of a game."""

from dataclasses import dataclass

COOPERATE, DEFECT = MOVES = ("C", "D")
_MAX_TURNS = 10_000
_MAX_PAYOFF = 1_000_000


@dataclass(frozen=True)
class Rules:
    """What `[rules]` in a tournament file can change."""

    turns: int = 200
    reward: float = 3.0
    punishment: float = 1.0
    temptation: float = 5.0
    sucker: float = 0.0
    noise: float = 0.0
    """The chance that a move is flipped."""

    def __post_init__(self) -> None:
        if not 1 <= self.turns <= _MAX_TURNS:
            raise ValueError(f"turns must be from 1 to {_MAX_TURNS:,}, not {self.turns}")
        if not 0 <= self.noise <= 1:
            raise ValueError(f"noise is a chance, so it must be from 0 to 1, not {self.noise}")
        for name in ("reward", "punishment", "temptation", "sucker"):
            if not abs(payoff := getattr(self, name)) <= _MAX_PAYOFF:
                raise ValueError(f"{name} must be within {_MAX_PAYOFF:,} of zero, not {payoff}")

    @property
    def payoffs(self) -> dict[tuple[str, str], float]:
        """What a turn earns me, by my move and my opponent's."""
        return {
            (COOPERATE, COOPERATE): self.reward,
            (COOPERATE, DEFECT): self.sucker,
            (DEFECT, COOPERATE): self.temptation,
            (DEFECT, DEFECT): self.punishment,
        }
