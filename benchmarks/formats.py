"""How well each format finds the best players, in simulated fields whose true order is known.

Everything is seeded, so one run of `python -m benchmarks.formats` gives the figures.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import ceil, comb
from multiprocessing import get_context
from random import Random
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np

from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.formats.base import Format
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.swiss import Swiss
from benchmarks.simulation import SimulatedRun, by_elo

TOP = 3
Ratings = Mapping[str, float]
_SPREAD = 200
_BASELINES = {"baseline 0": 0.0, "baseline 300": 300.0}


class Outcome(NamedTuple):
    games: int
    order: Sequence[str]
    is_settled: bool = False


Method = Callable[[Ratings, int], Outcome]
"""It is given the players' true ratings and a seed."""


def field(players: int, seed: int) -> Ratings:
    rng = Random(seed)
    return {f"p{number:02}": rng.gauss(0, _SPREAD) for number in range(players)}


def round_robin(games_per_pair: int, ratings: Ratings, seed: int) -> Outcome:
    """Draw each pair's wins at once, since these are too many games to play one by one."""
    elo = np.array([*ratings.values()])
    chances = 1 / (1 + 10 ** ((elo - elo[:, None]) / 400))
    wins = np.random.default_rng(seed).binomial(games_per_pair, chances)
    points = np.triu(wins, 1).sum(axis=1) + np.triu(games_per_pair - wins, 1).sum(axis=0)
    order = [[*ratings][place] for place in np.argsort(-points, kind="stable")]
    return Outcome(comb(len(ratings), 2) * games_per_pair, order)


def simulate(kind: Format, ratings: Ratings, seed: int) -> Outcome:
    run = SimulatedRun(kind, sorted(ratings), by_elo(ratings, Random(f"games {seed}")))
    stop = run.format.outcome(run.names, run).get("stopped")
    return Outcome(run.count, run.order(), stop == "settled")


def gauntlet(games_per_pair: int, ratings: Ratings, seed: int) -> Outcome:
    kind = Gauntlet(games_per_pair, frozenset(_BASELINES))
    games, order, _ = simulate(kind, {**ratings, **_BASELINES}, seed)
    return Outcome(games, [name for name in order if name in ratings])


def methods(players: int) -> dict[str, Method]:
    limit, pairs = 125 * players, comb(players, 2)
    rows: dict[str, Method] = {
        "`knockout`, unseeded, 20 a pair": partial(simulate, Knockout(20, (*field(players, 0),))),
        "`swiss`, 20 a pair": partial(simulate, Swiss(20)),
        "`gauntlet`, two baselines, 50 a pair": partial(gauntlet, 50),
        f"`adaptive`, `max_games = {limit}`": partial(simulate, Adaptive(2, TOP, limit)),
    }
    for factor in (1, 4, 8, 16):
        games_per_pair = ceil(factor * limit / pairs)
        label = f"`round_robin`, {games_per_pair} a pair ({factor} × that limit)"
        rows[label] = partial(round_robin, games_per_pair)
    rows[f"`adaptive`, `max_games = {8 * limit}`"] = partial(simulate, Adaptive(2, TOP, 8 * limit))
    return rows


def judge(method: Method, players: int, seed: int) -> tuple[float, ...]:
    """Return one field's share of each figure in the table."""
    ratings = field(players, seed)
    games, order, is_settled = method(ratings, seed)
    truth = sorted(ratings, key=ratings.__getitem__, reverse=True)
    is_right = order[:TOP] == truth[:TOP]
    error = fmean(abs(ratings[order[place]] - ratings[truth[place]]) for place in range(TOP))
    return games, order[0] == truth[0], is_right, error, is_settled, is_settled and not is_right


def is_fooled(players: int, seed: int) -> bool:
    """Between equals, any winner is a wrong call."""
    return simulate(Adaptive(2), dict.fromkeys(field(players, 0), 0), seed).is_settled


def misses_a_circle(players: int, seed: int) -> bool:
    """The best three are 600 Elo above the mean, and each beats the next in 80% of their games."""
    rng, ratings = Random(f"circle {seed}"), dict(field(players, seed))
    circle = rng.sample(sorted(ratings), 3)
    by_rating = by_elo(ratings | dict.fromkeys(circle, 600), rng)

    def play(lineup: tuple[str, ...]) -> tuple[float, ...]:
        if not set(lineup) < set(circle):
            return by_rating(lineup)
        is_favorite = (circle.index(lineup[1]) - circle.index(lineup[0])) % 3 == 1
        return (1.0, 0.0) if (rng.random() < 0.8) == is_favorite else (0.0, 1.0)

    run = SimulatedRun(Adaptive(2), sorted(ratings), play)
    return bool(run.format.outcome(run.names, run)["stopped"] == "settled")


@click.command()
@click.option("--fields", default=400, show_default=True, type=click.IntRange(1))
def main(fields: int) -> None:
    """Print the table of docs/reference/formats.md."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    click.echo("| Players | Format | Games | Winner right | Top three right | Error, Elo |")
    click.echo("| --- " * 6 + "|")
    calls = []
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for players in (32, 64):
            for label, method in methods(players).items():
                judged = pool.map(partial(judge, method, players), range(fields), chunksize=10)
                games, winner, top, error, settled, wrong = map(fmean, zip(*judged, strict=True))
                figures = f"{games:,.0f} | {winner:.0%} | {top:.0%} | {error:.1f}"
                click.echo(f"| {players} | {label} | {figures} |")
                if settled:
                    calls.append(f"| {players} | {label} | {settled:.1%} | {wrong:.1%} |")
        for label, trial in {
            "2 equals": partial(is_fooled, 2),
            "8 equals": partial(is_fooled, 8),
            "32, with a circle": partial(misses_a_circle, 32),
        }.items():
            wrong = fmean(pool.map(trial, range(fields), chunksize=10))
            calls.append(f"| {label} | `adaptive`, defaults | {wrong:.1%} | {wrong:.1%} |")
    click.echo("\n| Players | Format | Called settled | Called settled, and wrong |")
    click.echo("\n".join(["| --- " * 4 + "|", *calls]))


if __name__ == "__main__":
    main()
