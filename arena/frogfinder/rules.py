"""The settings of a game."""

from dataclasses import dataclass

MAX_SIZE = 26  # A column is one letter.
_LARGEST = 1_000_000  # Keeps any score within 64 bits, and any game finite in practice.
_RANGES = {"size": (2, MAX_SIZE), "frogs": (1, _LARGEST), "max_moves": (1, _LARGEST)}


@dataclass(frozen=True, slots=True)
class Rules:
    """What `[rules]` in a tournament file can change."""

    size: int = 12
    frogs: int = 5
    guess_reward: int = 5
    miss_penalty: int = 3
    hit_penalty: int = 5
    finish_bonus: int = 2
    survivor_bonus: int = 1
    max_moves: int = 1000

    def __post_init__(self) -> None:
        for name in self.__match_args__:
            value = getattr(self, name)
            low, high = _RANGES.get(name, (0, _LARGEST))
            if type(value) is not int or not low <= value <= high:
                raise ValueError(
                    f"{name} must be a whole number from {low} to {high:,}, not {value!r}"
                )
        if 2 * self.frogs > self.size**2:
            raise ValueError(
                f"frogs = {self.frogs} is too many: a {self.size} x {self.size} board "
                f"has room for {self.size**2 // 2} a player"
            )
