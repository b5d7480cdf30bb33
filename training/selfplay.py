"""Practice games, many side by side, and the examples that they yield."""

from dataclasses import dataclass, field
from random import Random

import numpy as np

from arena.frogfinder import Color, Rules, Square, State
from arena_strategies.bayes import Bayes
from arena_strategies.champion._features import Features
from arena_strategies.champion._network import Brain
from arena_strategies.champion._position import Position, as_move
from arena_strategies.champion._search import evaluate, look_ahead, rate_by_policy
from arena_strategies.champion._thumb import rate_by_thumb
from arena_strategies.inference._grid import Array

RULES = Rules()
CANDIDATES = 5
_BOLDNESS = (0.3, 0.6, 1.3, 3.0)
_SELF_PLAY = 0.7  # The other games are against bayes, with random params.
_LAMBDA = 0.75  # Of TD(lambda).
_SHARPNESS = 50.0  # One unit of a policy rating is 1/50 in the log odds of winning.
_AREA = RULES.size**2


@dataclass
class Step:
    """One of the learner's moves."""

    inputs: Array  # The position after it.
    value: float  # That position's estimated chance of a win.
    expected: float  # The same before the move's luck was known, if it looked ahead.


@dataclass
class Game:
    state: State
    rivals: dict[Color, Bayes]  # The learner has the other seats.
    steps: dict[Color, list[Step]] = field(default_factory=dict)

    def result(self, color: Color) -> float:
        lead = 2 * self.state.scores[color] - sum(self.state.scores)
        return float(1 + np.sign(lead)) / 2


@dataclass
class Lessons:
    """Pairs of inputs and targets, and the results against bayes."""

    value: list[tuple[Array, float]] = field(default_factory=list)
    policy: list[tuple[Array, Array]] = field(default_factory=list)
    results: list[float] = field(default_factory=list)


class Practice:
    def __init__(self, tables: int, seed: int) -> None:
        self._rng, self._noise = Random(seed), np.random.default_rng(seed)
        self._games = [self._deal() for _ in range(tables)]

    def play(self, brain: Brain, games: int, *, searched: float, guided: bool) -> Lessons:
        """Play on until so many games have ended.

        A share of the moves is `searched`, which teaches the policy; the policy alone makes the
        rest, which is quicker. In `guided` games the rules of thumb make every move.
        """
        lessons = Lessons()
        while games > 0:
            for table, game in enumerate(self._games):
                while self._let_rival_move(game).is_over:
                    _review(game, lessons)
                    game = self._games[table] = self._deal()
                    games -= 1
            self._move_everywhere(brain, lessons, searched, guided)
        return lessons

    def _deal(self) -> Game:
        rng = self._rng
        squares = rng.sample(range(_AREA), 2 * RULES.frogs)
        frogs = [Square(*divmod(square, RULES.size)) for square in squares]
        rival = Bayes(rng.choice([0.25, 0.33, 0.5, 0.5, 0.7]), rng.uniform(3, 20))
        rivals = {} if rng.random() < _SELF_PLAY else {rng.choice(list(Color)): rival}
        return Game(State(frogs[: RULES.frogs], frogs[RULES.frogs :], RULES), rivals)

    def _let_rival_move(self, game: Game) -> State:
        state = game.state
        if not state.is_over and (rival := game.rivals.get(state.to_move)):
            state.apply(rival.choose_move(state.view(state.to_move), self._rng))
        return state

    def _move_everywhere(
        self, brain: Brain, lessons: Lessons, searched: float, guided: bool
    ) -> None:
        colors = [game.state.to_move for game in self._games]
        positions = self._positions(colors)
        ratings, inputs = rate_by_policy(brain.policy, Features(positions))
        # The best of ratings plus Gumbel noise is a draw from their softmax.
        noise = self._noise.gumbel(size=ratings.shape)
        advice = 10 * np.array(list(map(rate_by_thumb, positions))) if guided else ratings
        actions = (advice + 0.3 * noise).argmax(axis=1)

        tables = self._noise.permutation(len(positions))[: round(searched * len(positions))]
        shortlists = [self._shortlist(ratings[table], noise[table]) for table in tables]
        choices = [(positions[t], listed) for t, listed in zip(tables, shortlists, strict=True)]
        expected = {}
        for table, listed, (wins, worth) in zip(
            tables, shortlists, look_ahead(brain.value, choices), strict=True
        ):
            if not guided:
                actions[table], expected[table] = listed[worth.argmax()], wins[worth.argmax()]
            guessing, squares = np.divmod(listed, _AREA)
            targets = np.array([guessing, _SHARPNESS * worth])
            lessons.policy.append((inputs[table, squares], targets))

        for game, action in zip(self._games, actions, strict=True):
            game.state.apply(as_move(action, RULES.size))
        values, inputs = evaluate(brain.value, self._positions(colors))
        for table, (game, color) in enumerate(zip(self._games, colors, strict=True)):
            step = Step(inputs[table], values[table], expected.get(table, values[table]))
            game.steps.setdefault(color, []).append(step)

    def _positions(self, colors: list[Color]) -> list[Position]:
        games = zip(self._games, colors, strict=True)
        return [Position.of(game.state.view(color)) for game, color in games]

    def _shortlist(self, ratings: Array, noise: Array) -> list[int]:
        """Pick the best shot, the best guess and a few others, the later ones more wildly."""
        best = [int(ratings[:_AREA].argmax()), _AREA + int(ratings[_AREA:].argmax())]
        listed = [action for action in best if ratings[action] > -np.inf]
        for boldness in _BOLDNESS[len(listed) - CANDIDATES :]:
            noisy = ratings + boldness * noise
            noisy[listed] = -np.inf
            listed.append(int(noisy.argmax()) if noisy.max() > -np.inf else listed[0])
        return listed


def _review(game: Game, lessons: Lessons) -> None:
    """Work back from the result, giving each position its lambda-return."""
    for color, steps in game.steps.items():
        target = game.result(color)
        if game.rivals:
            lessons.results.append(target)
        if game.state.to_move != color:  # Its own move ended the game: there is nothing to judge.
            last = steps.pop()
            target += last.expected - last.value
        for step in reversed(steps):
            lessons.value.append((step.inputs, target))
            target = step.expected + _LAMBDA * (target - step.value)
