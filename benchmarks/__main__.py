"""Print the benchmark's table. Each ratio comes from measurements made one after the other."""

import os
import platform
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count, product
from pathlib import Path
from random import Random
from statistics import fmean, median

import click

from benchmarks import flat_loop, leduc, openspiel_games, peers, server
from benchmarks.checks import MCTS, THINKERS, check_cost
from benchmarks.engines import seconds_both_ways
from benchmarks.intervals import paired_intervals_hold, repeating_equals_are_settled
from benchmarks.large_bots import large_bots_cost
from benchmarks.large_class import class_seconds
from benchmarks.large_field import scheduler_peak_mb
from benchmarks.network import network_moves_a_second
from benchmarks.page import page_cost
from benchmarks.results import peak_for_moves, share_of_points
from benchmarks.runs import ARENA, command_seconds, measure, worker_moves_a_second
from benchmarks.swiss_planning import last_round_seconds
from benchmarks.tuning import elo_from_the_best

Figures = Iterator[tuple[str, float]]  # What was measured, and the value.
SHOOTERS = ["scatter", "scatter"]
_SEEDS = count(1)


def moves() -> Figures:
    """One worker against its yardsticks, in short turns so that both meet the same noise."""
    for _ in range(5):
        limit, worker = flat_loop.moves_a_second(600), worker_moves_a_second("sandbox", 600)
        peer = peers.openspiel_moves_a_second(800)
        yield "a `sandbox` worker ÷ the flat loop", worker / limit
        yield "the flat loop ÷ OpenSpiel", limit / peer
        yield "a `none` worker ÷ OpenSpiel", worker_moves_a_second("none", 2000) / peer


def programs() -> Figures:
    shooter = str(Path(__file__).with_name("shooter"))
    for _ in range(5):
        python, program = (worker_moves_a_second("sandbox", 400, p) for p in ("scatter", shooter))
        yield "a random shooter in C++ ÷ `scatter`", program / python
        yield "the shooter in C++, thousands of moves a second", program / 1000


def engines() -> Figures:
    for depth, games in [(4, 60), (4, 200), (8, 12)]:
        own, peer = seconds_both_ways(depth, games)
        label = f"two engines, {games} games at depth {depth}"
        yield f"{label}: games a second, a whole run ÷ python-chess", peer / own
        yield f"{label}: games a second", games / own


def simple_game() -> Figures:
    file = Path(__file__).with_name("two_ways.py")
    for _, game, level in product(range(3), ("TicTacToe", "Pig"), ("sandbox", "none")):
        games = (2000 if game == "TicTacToe" else 400) * (3 if level == "none" else 1)
        simple, full = (
            worker_moves_a_second(level, games, "random", f"{file}:{way}{game}")
            for way in ("Simple", "Full")
        )
        yield f"{game}, `{level}`: a `SimpleGame` ÷ the full protocol", simple / full


def speed() -> Figures:
    before = peers.openspiel_moves_a_second(1500)
    for level, games in [("none", 30_000), ("process", 5000), ("sandbox", 5000)]:
        run = measure(SHOOTERS, games, "--workers=1", f"--isolation={level}")
        after = peers.openspiel_moves_a_second(1500)
        yield (
            f"`{level}`, a whole run ÷ OpenSpiel",
            run.moves / run.seconds / ((before + after) / 2),
        )
        yield (
            f"`{level}`, a whole run, thousands of moves a second",
            run.moves / run.seconds / 1000,
        )
        before = after
    yield "OpenSpiel, thousands of moves a second", before / 1000


def workers() -> Figures:
    one, two = (measure(["bayes", "bayes"], 3000, f"--workers={n}").seconds for n in (1, 2))
    yield "two workers ÷ one, `bayes` against itself", one / two


def network() -> Figures:
    one, many = network_moves_a_second(1, 10), network_moves_a_second(32, 500)
    yield "network players whose service takes 0.5 s: 32 workers ÷ one", many / one
    yield "network players, 32 workers: moves a second", many


def growth() -> Figures:
    small, large = (
        measure(SHOOTERS, games, "--workers=2", watch=True) for games in (20_000, 200_000)
    )
    yield ("peak memory of all processes, 200,000 games ÷ 20,000", large.peak_mb / small.peak_mb)
    yield "time a game, 200,000 games ÷ 20,000", large.seconds / 10 / small.seconds
    yield "peak memory at 200,000 games, MB", large.peak_mb
    yield (
        "the writer's processor time a game, µs",
        (large.main_seconds - small.main_seconds) / 0.18,
    )


def repeats() -> Figures:
    """Without chance, every game is compared with the others, and with openings, paired too."""
    settings = 'game = "openspiel:connect_four"\nopenings = 2\nisolation = "none"'
    small, large = (
        measure(["random"] * 2, games, "--workers=2", watch=True, settings=settings)
        for games in (20_000, 200_000)
    )
    yield (
        "connect four with openings: peak memory, 200,000 games ÷ 20,000",
        large.peak_mb / small.peak_mb,
    )
    yield (
        "connect four with openings: time a game, 200,000 games ÷ 20,000",
        large.seconds / 10 / small.seconds,
    )


def pairing() -> Figures:
    totals = {False: 0, True: 0}
    for opponent in leduc.OPPONENTS:
        seeds = [next(_SEEDS) for _ in range(10)]
        games = {p: sum(leduc.games_to_a_verdict(opponent, p, s) for s in seeds) for p in totals}
        totals = {paired: totals[paired] + games[paired] for paired in totals}
        yield (
            f"a duel in Leduc poker against `{opponent}`: games paired ÷ unpaired",
            games[True] / games[False],
        )
    yield "all three duels: games paired ÷ unpaired", totals[True] / totals[False]


def crowd() -> Figures:
    many = measure(["scatter"] * 64, 10, "--workers=2", watch=True)
    two = measure(SHOOTERS, many.games, "--workers=2", watch=True)
    yield (
        "time for 64 players at 10 games a pair ÷ two players, as many games",
        many.seconds / two.seconds,
    )
    yield "64 players, within 1,024 open files: processes started", many.processes
    yield "64 players: peak memory, MB", many.peak_mb


def large_bots() -> Figures:
    yield ("ten bots of 380 MB: imports for each worker and bot", large_bots_cost(2).imports / 20)
    for count_of_workers in (2, 8):
        cost = large_bots_cost(count_of_workers, machine_mb=5400)
        label = f"with room for half, {count_of_workers} workers"
        yield f"{label}: imports in 90 games", cost.imports
        yield f"{label}: peak memory of all processes, MB", cost.peak_mb


def start_up() -> Figures:
    for _ in range(10):
        ratio = command_seconds(ARENA, "--help") / command_seconds(
            sys.executable, "-c", "import click"
        )
        yield '`arena --help` ÷ `python -c "import click"`', ratio


def cluster() -> Figures:
    from distributed import LocalCluster

    local = measure(SHOOTERS, 10_000, "--workers=2")
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as dask:  # type: ignore[no-untyped-call]
        remote = measure(SHOOTERS, 10_000, f"--scheduler={dask.scheduler_address}")
    yield (
        "time on two Dask workers on this machine ÷ two local workers",
        remote.seconds / local.seconds,
    )


def large_field() -> Figures:
    few, many = scheduler_peak_mb(3), scheduler_peak_mb(30)
    yield "the scheduler's peak memory, 30 submissions that need NumPy ÷ 3", many / few
    yield "the scheduler's peak memory with 30, MB", many


def large_class() -> Figures:
    few, many = class_seconds(30), class_seconds(300)
    yield "running and publishing 300 submissions ÷ 30", sum(many) / sum(few)
    yield "`arena run` alone, 300 ÷ 30", many.run / few.run
    yield "`arena publish` alone, 300 ÷ 30", many.publish / few.publish
    yield "running and publishing 300, s", sum(many)


def check() -> Figures:
    for label, players in [("five bots of 50 to 300 ms a move", THINKERS), ("five `mcts`", MCTS)]:
        few, many = check_cost(players, 2), check_cost(players, 20)
        yield f"{label}, 2 games a pair: `arena check`, s a player", few.seconds / 5
        yield f"{label}, 20 games a pair: `arena check` ÷ its estimate", many.share


def serve() -> Figures:
    seconds = server.verdict_seconds()
    yield "30 teams, during an edition: median time to a verdict, s", median(seconds)
    yield "30 teams, during an edition: longest time to a verdict, s", max(seconds)
    rush = server.rush(Random(next(_SEEDS)))
    yield "300 uploads in a minute: the slowest 202, s", rush.slowest_answer
    yield "300 uploads in a minute: the slowest leaderboard, s", rush.slowest_leaderboard
    yield "300 uploads in a minute: until all are accepted, s", rush.all_checked


def kills() -> Figures:
    answered, lost = server.kills(Random(next(_SEEDS)))
    yield "20 kills of the server: uploads that were answered", answered
    yield "20 kills of the server: those that were lost", lost


def swiss() -> Figures:
    planning, playing = last_round_seconds()
    yield "planning a Swiss round of 1,000 players ÷ playing it", planning / playing
    yield "planning it, ms", 1000 * planning


def page() -> Figures:
    for label, cost in [
        ("30 `random` players at 4 games a pair", page_cost("random", 30, 4)),
        ("2 players at 20,000 games", page_cost("scatter", 2, 20_000)),
    ]:
        yield f"{label}: live writes, % of the run's time", 100 * cost.live_share
        yield f"{label}: the last reports, s", cost.last_write_seconds
        yield f"{label}: the page, MB", cost.megabytes


def tuning() -> Figures:
    gaps = [elo_from_the_best(next(_SEEDS)) for _ in range(10)]
    for gap in gaps:
        yield "`arena tune` in 6,000 games: Elo below the best setting", gap
    yield ("`arena tune` in 6,000 games: seeds of ten within 40 Elo", sum(g <= 40 for g in gaps))


def frames() -> Figures:
    yield "`Results.moves()` of 600 games: peak memory ÷ the frame", peak_for_moves(600)


def strength() -> Figures:
    for player, opponent, games, game in [
        ("deducer", "random", 300, "frogfinder"),
        ("deducer", "scatter", 300, "frogfinder"),
        ("mcts", "random", 20, "openspiel:connect_four"),
        ("mcts", "random", 10, "openspiel:breakthrough"),
    ]:
        share = share_of_points(player, opponent, games, game)
        yield f"`{player}` against `{opponent}` in {game}: % of the points", 100 * share


def intervals() -> Figures:
    rng = Random(next(_SEEDS))
    kinds = [(0.7, True), (0.7, False), (-0.7, False)] * 100
    held = zip(*(paired_intervals_hold(luck, chance, rng) for luck, chance in kinds), strict=True)
    for what, values in zip(["lead in Elo", "win rate", "lead in score"], held, strict=True):
        yield f"300 paired runs: % that hold the true {what}", 100 * fmean(values)
    equals = list(product((1, 3, 9), ("wins", "score"))) * 25
    settled = fmean(repeating_equals_are_settled(lines, by, rng) for lines, by in equals)
    yield "150 runs of equals who repeat their games: % called settled", 100 * settled


def openspiel() -> Figures:
    yield "OpenSpiel games that are tried", len(openspiel_games.games())
    yield "OpenSpiel games that fail", openspiel_games.failing_games()


PARTS: dict[str, Callable[[], Figures]] = {
    part.__name__: part
    for part in (
        moves,
        programs,
        engines,
        simple_game,
        speed,
        workers,
        network,
        growth,
        repeats,
        pairing,
        crowd,
        large_bots,
        start_up,
        cluster,
        large_field,
        large_class,
        check,
        serve,
        kills,
        swiss,
        page,
        tuning,
        frames,
        strength,
        intervals,
        openspiel,
    )
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--repeats", default=3, show_default=True, type=click.IntRange(1))
def main(parts: tuple[str, ...], repeats: int) -> None:
    """Measure these PARTS, or all, and print each figure's median and range."""
    figures = defaultdict(list)
    for repeat in range(1, repeats + 1):
        for part in parts or PARTS:
            for name, value in PARTS[part]():
                figures[name].append(value)
                click.echo(f"{repeat}/{repeats} {name}: {value:,.2f}", err=True)
    click.echo(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n"
    )
    click.echo("| Measured | Median | Range |\n| --- | --- | --- |")
    for name, values in figures.items():
        low, middle, high = (
            f"{v:,.{2 if v < 20 else 0}f}" for v in (min(values), median(values), max(values))
        )
        click.echo(f"| {name} | {middle} | {low} to {high} |")


if __name__ == "__main__":
    main()
