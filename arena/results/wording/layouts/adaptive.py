"""The reports of an adaptive run: how sure each top place is, and why the run stopped."""

from math import floor

from arena.results.summary import Summary
from arena.results.wording import certainty
from arena.results.wording.columns import Column, numbers
from arena.results.wording.layouts.base import Layout, Table
from arena.text import counted, listed, one_line
from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.statistics.top_places import ALPHA, Place, TopPlaces


def layout(kind: Adaptive, summary: Summary) -> Layout:
    run = summary.run
    goal = "first place" if kind.top == 1 else f"the top {kind.top} places"
    unrated = Layout(
        "There are too few games to rate the players.",
        "",
        [],
        description=f"adaptive play for {goal}",
        own_columns=[numbers("Games", summary.standings["games"])],
        lists_last_games=True,
    )
    if not (top := kind.top_places(run.spec.names, run)):
        return unrated
    details = certainty.circles(summary)
    if top.circle:
        details = [
            f"The top players beat each other in a circle: {certainty.wins_around(top.circle)}. "
            "Their ratings depend on how often each pair met, so only a round robin ranks them "
            "fairly."
        ]
    if out := [place.player for place in top.places if place.superiority is None]:
        details.append(
            f"No more games went to {one_line(listed(out))}, who won no game except by forfeit."
        )
    if kind.top < len(run.spec.names):
        details.append("The lower places are rough: no games went to telling them apart.")
    details.append("Place goes by rating. Wins and points are against unequal opponents.")
    return unrated._replace(
        headline=_headline(top, run.is_complete),
        certainty=_why_it_stopped(top, kind.why_stopped(run.spec.names, run), run.count, goal),
        details=details,
        tables=[_table(top)],
    )


def _headline(top: TopPlaces, is_complete: bool) -> str:
    first = top.places[0]
    if not is_complete:
        return f"{first.player} leads so far."
    if first.is_settled:
        return f"{first.player} wins, with {1 - ALPHA:.0%} confidence."
    if not first.rival or first.player in top.circle:
        return "There is no clear winner."
    return f"{first.player} leads, but is not separated from {first.rival}."


def _why_it_stopped(top: TopPlaces, reason: str | None, games: int, goal: str) -> str:
    if not reason:
        return ""
    after = f"It stopped after {counted(games, 'game')}"
    if reason == "settled":
        return f"{after}, with {goal} settled."
    settled = sum(place.is_settled for place in top.places)
    state = f"{goal} still open" if not settled else f"{settled} of {goal} settled"
    if reason == "repeats":
        return f"{after}, with {state}: its games were repeating."
    if reason == "max_games":
        return f"It stopped at max_games, after {counted(games, 'game')}, with {state}."
    return f"{after}, with {state}: more games would settle no more."


def _table(top: TopPlaces) -> Table:
    places = top.places
    states = [
        "not contested" if place.superiority is None else "settled" if place.is_settled else "open"
        for place in places
    ]
    return Table(
        "Top places",
        [
            numbers("#", range(1, len(places) + 1)),
            Column("Player", [p.player for p in places], True),
        ],
        [
            Column("Status", states, True),
            Column("Closest rival", [place.rival or "-" for place in places], True),
            Column("Order\nis right", list(map(_superiority, places))),
        ],
        f"A place is settled at {100 * top.needed:.3f}%, once its games with each rival agree. "
        f"After {counted(top.looks, 'look')} at the results, that is what {1 - ALPHA:.0%} "
        "confidence takes.",
    )


def _superiority(place: Place) -> str:
    """Round down, so that a doubt is never shown as none."""
    if place.rival is None or place.superiority is None:
        return "-"
    return f"{min(floor(100_000 * place.superiority), 99_999) / 1000:.3f}%"
