"""What Arena is measured against: Frog Finder as an OpenSpiel game."""

import time
from bisect import bisect_left
from random import Random
from typing import Any

import pyspiel

from arena.frogfinder import Rules

RULES = Rules()
SQUARES = RULES.size**2
# Action n shoots square n, and action SQUARES + n guesses it.
NEIGHBORS = [
    frozenset(
        other
        for other in range(SQUARES)
        if max(
            abs(a - b)
            for a, b in zip(divmod(square, RULES.size), divmod(other, RULES.size), strict=True)
        )
        == 1
    )
    for square in range(SQUARES)
]
CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class FrogGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self) -> None:
        kind = pyspiel.GameType
        super().__init__(
            kind(
                short_name="frogfinder",
                long_name="Frog Finder",
                dynamics=kind.Dynamics.SEQUENTIAL,
                chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
                information=kind.Information.IMPERFECT_INFORMATION,
                utility=kind.Utility.GENERAL_SUM,
                reward_model=kind.RewardModel.TERMINAL,
                max_num_players=2,
                min_num_players=2,
                provides_information_state_string=False,
                provides_information_state_tensor=False,
                provides_observation_string=False,
                provides_observation_tensor=False,
            ),
            pyspiel.GameInfo(
                num_distinct_actions=2 * SQUARES,
                max_chance_outcomes=SQUARES,
                num_players=2,
                min_utility=-2000,
                max_utility=100,
                max_game_length=RULES.max_moves,
            ),
            {},
        )

    def new_initial_state(self) -> "FrogState":
        return FrogState(self)


class FrogState(pyspiel.State):  # type: ignore[misc]
    """Legal actions are kept up to date rather than rebuilt, and no view is ever made."""

    def __init__(self, game: FrogGame) -> None:
        super().__init__(game)
        self.player = CHANCE
        self.owners: dict[int, int] = {}
        self.counts: dict[int, int] = {}
        self.legal = [list(range(2 * SQUARES)) for _ in range(2)]
        self.hidden = [RULES.frogs, RULES.frogs]
        self.points = [0, 0]
        self.moves = 0

    def current_player(self) -> int:
        return self.player

    def is_terminal(self) -> bool:
        return self.player == TERMINAL

    def returns(self) -> list[int]:
        return self.points

    def chance_outcomes(self) -> list[tuple[int, float]]:
        chance = 1 / (SQUARES - len(self.owners))
        return [(square, chance) for square in range(SQUARES) if square not in self.owners]

    def _legal_actions(self, player: int) -> list[int]:
        return self.legal[player]

    def _close(self, square: int, player: int) -> None:
        legal = self.legal[player]
        place = bisect_left(legal, square)
        del legal[place + len(legal) // 2], legal[place]

    def _apply_action(self, action: int) -> None:
        player = self.player
        if player == CHANCE:
            self.owners[action] = owner = len(self.owners) // RULES.frogs
            self._close(action, owner)
            self.player = 0 if len(self.owners) == 2 * RULES.frogs else CHANCE
            return
        is_guess, square = divmod(action, SQUARES)
        self.moves += 1
        self.player = TERMINAL if self.moves == RULES.max_moves else 1 - player
        if square in self.owners:
            self._reveal(square, player, is_guess)
        elif is_guess:
            self.points[player] -= RULES.miss_penalty
        else:
            self.counts[square] = len(self.owners.keys() & NEIGHBORS[square])
            self._close(square, 0)
            self._close(square, 1)

    def _reveal(self, square: int, player: int, is_guess: int) -> None:
        self._close(square, player)
        self.points[player] += RULES.guess_reward if is_guess else -RULES.hit_penalty
        self.points[1 - player] += 0 if is_guess else RULES.hit_penalty
        self.hidden[1 - player] -= 1
        if not self.hidden[1 - player]:
            self.points[player] += RULES.finish_bonus + RULES.survivor_bonus * self.hidden[player]
            self.player = TERMINAL


class Shooter(pyspiel.Bot):  # type: ignore[misc]
    def __init__(self, rng: Random) -> None:
        super().__init__()
        self.rng = rng

    def step(self, state: Any) -> int:
        legal: list[int] = state.legal_actions()
        return legal[self.rng.randrange(len(legal) // 2)]


def openspiel_moves_a_second(games: int) -> float:
    """Time the play alone, through OpenSpiel's public calls, with nothing stored or checked."""
    game, rng, moves = FrogGame(), Random(0), 0
    bots = [Shooter(rng), Shooter(rng)]
    started = time.perf_counter()
    for _ in range(games):
        state = game.new_initial_state()
        while (player := state.current_player()) != TERMINAL:
            chance = player == CHANCE
            state.apply_action(
                rng.choice(state.chance_outcomes())[0] if chance else bots[player].step(state)
            )
        moves += state.moves
    return moves / (time.perf_counter() - started)
