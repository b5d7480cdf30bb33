"""Runs of made-up games for two seats, whose truth is known.

A way to play takes a `Pairing`, and returns the fields of that game's record.
"""

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.players.player import Player, PlayerSpec
from arena.referee.conditions import Conditions, Limits
from arena.referee.openings import pair_of
from arena.results.storage import evidence_queries, schema, store
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.statistics.bradley_terry import fit
from arena.tournament.statistics.evidence import Evidence
from arena.tournament.statistics.leads import rating_leads
from arena.tournament.statistics.mean_scores import Lineups, mean_scores
from driving import record


def game(score, moves, deal=None, **more):
    """Return the fields of a zero-sum game of three moves, which `moves` tells from others."""
    return {"scores": (score, -score), "moves": (str(moves), "b", "c"), "setup": deal, **more}


def equals_with_lines(rng, shares=(1,), choosers=1):
    """Two in given seats have a few games, and a coin decides once who wins each of those."""
    winners = {}

    def play(pairing):
        line = tuple(rng.choices(range(len(shares)), shares, k=choosers))
        return game(winners.setdefault((pairing.players, line), rng.choice([-1, 1])), line)

    return play


def earlier_name_wins(pairing, moves=""):
    return game(1 if pairing.players[0] < pairing.players[1] else -1, moves)


def recorded(pairing, play, paired=False):
    number, round_number, players = pairing
    pair = pair_of(round_number) if paired else None
    return record(number, players, round_number=round_number, pair=pair, **play(pairing))


def played(kind, names, play, paired=False, zero_sum=True):
    """Play a format to its end in a real store, as the runner would."""
    folder = Path(tempfile.mkdtemp(dir="."))
    players = tuple(Player(name, PlayerSpec(name)) for name in names)
    conditions = Conditions("frogfinder", {}, Limits(), "none", "seed", paired=paired)
    kind = kind.for_field(list(names), len(names), print)
    spec = RunSpec(
        "cup", conditions, players, kind, tuple("wxyz"[: kind.seats]), 1, ".", {}, {}, {}
    )
    store.create(folder, replace(spec, rank_by=kind.rank_by, zero_sum=zero_sum))
    with store.writing(folder) as writer:
        while not (run := SavedRun(folder)).is_complete:
            blocks = kind.next_blocks(run.spec.names, run)
            arrivals = ([recorded(each, play, paired) for each in block] for block in blocks)
            for records in kind.games_to_store(arrivals, run):
                writer.add(records)
    return run


class Estimated(NamedTuple):
    order: list
    leads: list
    evidence: Evidence
    records: list


def estimated(names, games, play, paired=False, rank_by="wins"):
    """Rank a round robin as `Summary` does, but with no file or frame, and so 50 times faster."""
    names = list(names)
    blocks = RoundRobin(games).next_blocks(names, type("Stored", (), {"secret": ""}))
    records = [recorded(each, play, paired) for block in blocks for each in block]
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            f"{schema.create_tables(2)} CREATE VIEW stored AS SELECT * FROM games"
        )
        database.create_function("hash", 1, hash)
        store.StoreWriter(database).add(records)
        evidence = evidence_queries.read_evidence(database.execute, range(2), rank_by)
        rows = list(evidence_queries.lineup_totals(database.execute, range(2)))
    totals, points = dict.fromkeys(names, 0), np.zeros((len(names), len(names)))
    for each in records:
        for seat, name in enumerate(each.players):
            totals[name] += (each.points if rank_by == "wins" else each.scores)[seat]
            points[names.index(name), names.index(each.players[1 - seat])] += each.points[seat]
    order = sorted(names, key=totals.get, reverse=True)
    if rank_by == "wins":
        weights = np.array([[evidence.weight([one, two]) for two in names] for one in names])
        return Estimated(
            order, rating_leads(fit(names, points * weights), order), evidence, records
        )
    seats, sums = (
        np.array([[*map(names.index, row[:2])] for row in rows]),
        np.array([row[2:] for row in rows]),
    )
    weights = np.array([evidence.repeat_weight(row[:2]) for row in rows])
    (sizes, swings, counts), products = sums[:, :3].T, sums[:, 5:].reshape(-1, 2, 2)
    lineups = Lineups(seats, counts, sums[:, 3:5], products, sizes, swings, weights)
    model = mean_scores(names, lineups, evidence.can_repeat)
    return Estimated(order, [*map(model.lead, order, order[1:])], evidence, records)


def lucky_deals(rng, strengths, luck, by_score=False, has_chance=True):
    """A score is the difference in strength, plus noise of variance 1.

    `luck` is the share of that noise which the deal or the opening gives to the first seat. Below
    0, it goes to one of the players in either seat.
    """
    deals = {}

    def play(pairing):
        first, second = pairing.players
        key = frozenset(pairing.players), pair_of(pairing.round_number)
        deal = deals.setdefault(key, rng.gauss())
        gift = abs(luck) ** 0.5 * deal * (-1 if luck < 0 and first > second else 1)
        score = strengths[first] - strengths[second] + gift + (1 - abs(luck)) ** 0.5 * rng.gauss()
        return game(score if by_score else 2 * (score > 0) - 1, deal, deal if has_chance else None)

    return play
