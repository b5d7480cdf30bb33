"""What the reports show for each format, such as a knockout's bracket."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from math import comb, floor
from statistics import fmean
from typing import Any

from arena.results.storage.run_kinds import Combined, Excerpt, SingleGame
from arena.results.summary import Summary
from arena.results.wording import caveats, certainty, duel_verdict, verdict
from arena.results.wording.layout import Column, Layout, Round, ShownMatch, Side, Table, numbers
from arena.text import counted, listed, one_line
from arena.tournament.formats.adaptive import Adaptive
from arena.tournament.formats.duel import DuelFormat
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.matches import Match
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.swiss import Swiss
from arena.tournament.statistics.top_places import ALPHA, Place, TopPlaces

_LAST_ROUNDS = ("Final", "Semifinals", "Quarterfinals")


def layout_of(summary: Summary) -> Layout:
    subject = summary.run.spec.kind or summary.run.spec.format
    layout = _LAYOUTS[type(subject)](subject, summary)
    return layout._replace(caveats=caveats.sentences(summary))


def _round_robin(round_robin: RoundRobin, summary: Summary) -> Layout:
    players = len(summary.standings)
    return _ranked_layout(summary, comb(players - 1, round_robin.seats - 1))


def _gauntlet(gauntlet: Gauntlet, summary: Summary) -> Layout:
    baselines = [name for name in summary.standings["player"] if name in gauntlet.baselines]
    return _ranked_layout(summary, len(baselines))._replace(
        description=f"a gauntlet against {counted(len(baselines), 'baseline')}", baselines=baselines
    )


def _ranked_layout(summary: Summary, meetings: int) -> Layout:
    """Each player with a place has this many `meetings`."""
    placed = summary.standings.dropna(subset="place")["player"]
    if placed.empty:
        return Layout(verdict.NO_GAMES)
    games_a_meeting = fmean(map(summary.games_of, placed)) / meetings
    return Layout(
        verdict.headline(summary, "score difference"),
        certainty.of_ranking(summary, games_a_meeting),
        [*certainty.circles(summary), *certainty.games_needed(summary, games_a_meeting)],
        rule=_rule(summary),
        unseparated={ahead for ahead, _ in summary.close_calls},
        too_close=summary.could_be_luck,
    )


def _rule(summary: Summary) -> str:
    """Say what place goes by, where the points alone would not explain the order."""
    table = summary.contenders
    if summary.run.spec.rank_by == "score":
        return ""
    if table["games"].nunique() > 1:
        return "Place goes by points per game."
    if (table.groupby("points")["place"].nunique() > 1).any():
        return "With equal points, place goes by fewer forfeits, and then by score difference."
    return ""


def _duel(duel: DuelFormat, summary: Summary) -> Layout:
    run, test = summary.run, duel.test(summary.run)
    headline = duel_verdict.conclusion(test) if run.is_complete else duel_verdict.so_far(test)
    details = [*duel_verdict.scoreline(test), *duel_verdict.times_a_move(summary, duel.players)]
    return Layout(headline, "", details, private_details=duel_verdict.namesakes(run, duel.players))


def _swiss(swiss: Swiss, summary: Summary) -> Layout:
    rounds, ranking = swiss.round_count(summary.run.spec.names), summary.standings["player"]
    rule, columns = "Place goes by mean score.", []
    if swiss.rank_by == "wins":
        assert summary.ranking.merit
        opponents = [verdict.points(summary.ranking.merit[name][1]) for name in ranking]
        columns = [verdict.points_column(summary), Column("Opponents'\npoints", opponents)]
        rule = "Place goes by points, then by fewer forfeits, and then by the opponents' points."
        if summary.ranking.bye_points:
            rule += f" A bye is worth {counted(swiss.games_per_pair, 'point')}."
    waiting = swiss.waiting_matches(summary.run.spec.names, summary.run)
    matches = [*(summary.matches or []), *waiting]
    by_stage = groupby(matches, key=lambda match: match.stage)
    return Layout(
        verdict.headline(summary, "the opponents' points"),
        certainty.of_winner(summary),
        [*certainty.below_winner(summary), *certainty.circles(summary)],
        rule=rule,
        too_close=summary.could_be_luck,
        stage=f"Round {matches[-1].stage} of {rounds}",
        description=f"a Swiss of {counted(rounds, 'round')}",
        own_columns=columns,
        rounds=[
            Round(f"Round {stage}", [_shown_match(summary, match) for match in in_round])
            for stage, in_round in by_stage
        ],
        lists_last_games=True,
    )


def _knockout(knockout: Knockout, summary: Summary) -> Layout:
    matches = summary.matches or []
    seeds = {name: seed for seed, name in enumerate(knockout.seeds, 1)}

    def shown(match: Match) -> ShownMatch:
        extra_games = "tie-break" if match.games > knockout.games_per_pair else ""
        return _shown_match(summary, match, knockout.tie_break(match) or extra_games, seeds)

    bracket = (match for match in matches if not match.is_for_third_place)
    rounds = [
        Round(_round_title(knockout.rounds - stage), list(map(shown, in_round)))
        for stage, in_round in groupby(bracket, key=lambda match: match.stage)
    ]
    headline = f"The knockout has reached the {rounds[-1].title.lower()}."
    if not summary.run.count:
        headline = verdict.NO_GAMES
    rule = "Place goes by the round reached, then by fewer forfeits, and then by the seed."
    if others := len(knockout.seeds) - len(knockout.qualifiers):
        rule += f" {counted(others, 'player')} did not qualify."
    if summary.run.is_complete:
        verb = "wins" if summary.is_final else "leads"
        headline = _result_of_final(knockout, matches[-1], rounds[-1].matches[0], verb)
    third = [Round("Third place", [shown(m)], True) for m in matches if m.is_for_third_place]
    return Layout(
        headline,
        certainty.of_winner(summary),
        certainty.below_winner(summary),
        rule=rule,
        description="a knockout",
        own_columns=[numbers("Seed", [seeds[name] for name in summary.standings["player"]])],
        rounds=[*rounds, *third],
        is_bracket=True,
        rounds_to_come=list(_rounds_after(rounds[-1])),
        stage=rounds[-1].title,
        lists_last_games=True,
    )


def _rounds_after(latest: Round) -> Iterator[Round]:
    """Move each winner up, without waiting for the rest of its round."""
    nobody = Side("", None, "", False)
    while len(latest.matches) > 1:
        winners = [next((s for s in m.sides if s.has_won), nobody) for m in latest.matches]
        sides = [side._replace(result="", has_won=False) for side in winners]
        matches = [ShownMatch(sides[n : n + 2], 0, "") for n in range(0, len(sides), 2)]
        yield (latest := Round(_round_title(len(matches).bit_length() - 1), matches))


def _round_title(rounds_to_go: int) -> str:
    if rounds_to_go < len(_LAST_ROUNDS):
        return _LAST_ROUNDS[rounds_to_go]
    return f"Round of {2 ** (rounds_to_go + 1)}"


def _result_of_final(knockout: Knockout, final: Match, shown: ShownMatch, verb: str) -> str:
    winner, loser = sorted(shown.sides, key=lambda side: not side.has_won)
    result = f"{winner.result} to {loser.result}"
    if knockout.rank_by == "score":
        result += " in mean score"
    if reason := knockout.tie_break(final):
        how = "as the higher seed" if reason == "higher seed" else f"on {reason}"
        return (
            f"{winner.player} {verb} {how}: the final against {loser.player} was still tied after "
            f"{counted(final.games, 'game')}."
        )
    return f"{winner.player} {verb}, after beating {loser.player} in the final, {result}."


def _adaptive(adaptive: Adaptive, summary: Summary) -> Layout:
    run = summary.run
    goal = "first place" if adaptive.top == 1 else f"the top {adaptive.top} places"
    unrated = Layout(
        "There are too few games to rate the players.",
        description=f"adaptive play for {goal}",
        own_columns=[numbers("Games", summary.standings["games"])],
        lists_last_games=True,
    )
    if not (top := adaptive.top_places(run.spec.names, run)):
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
    if adaptive.top < len(run.spec.names):
        details.append("The lower places are rough: no games went to telling them apart.")
    settled = {place.player for place in top.places if place.is_settled}
    return unrated._replace(
        headline=_adaptive_headline(top, summary.is_final),
        certainty=_why_it_stopped(top, adaptive.why_stopped(run.spec.names, run), run.count, goal),
        details=details,
        rule="Place goes by rating. Wins and points are against unequal opponents.",
        by_rating=True,
        too_close=summary.could_be_luck - settled,
        tables=[_top_places_table(top)],
    )


def _adaptive_headline(top: TopPlaces, is_final: bool) -> str:
    first = top.places[0]
    if not is_final:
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


def _top_places_table(top: TopPlaces) -> Table:
    places = top.places
    names = Column("Player", [place.player for place in places], is_text=True)
    return Table(
        "Top places",
        [numbers("#", range(1, len(places) + 1)), names],
        [
            Column("Status", list(map(_status, places)), is_text=True),
            Column("Closest rival", [place.rival or "-" for place in places], is_text=True),
            Column("Order\nis right", list(map(_superiority, places))),
        ],
        f"A place is settled at {100 * top.needed:.3f}%, once its games with each rival agree. "
        f"After {counted(top.looks, 'look')} at the results, that is what {1 - ALPHA:.0%} "
        "confidence takes.",
    )


def _status(place: Place) -> str:
    if place.superiority is None:
        return "not contested"
    return "settled" if place.is_settled else "open"


def _superiority(place: Place) -> str:
    """Round down, so that it never shows as 100%."""
    if place.rival is None or place.superiority is None:
        return "-"
    return f"{min(floor(100_000 * place.superiority), 99_999) / 1000:.3f}%"


def _combined(kind: Combined, summary: Summary) -> Layout:
    table = summary.standings
    if not summary.run.count:
        headline = verdict.NO_GAMES
    elif summary.run.spec.rank_by == "score":
        headline = "Place goes by mean score, which each player made against its own opponents."
    elif table["elo"].isna().all():
        headline = (
            "No chain of games connects all the players, so there are no ratings. Place goes by "
            "points a game, which each player made against its own opponents."
        )
    else:
        headline = "Place goes by rating, since the players may have met different opponents."
    return Layout(
        headline,
        details=[*certainty.circles(summary), *_same_code(summary)],
        unseparated={ahead for ahead, _ in summary.close_calls},
        too_close=summary.could_be_luck,
        by_rating=bool(table["elo"].notna().any()),
        own_columns=[numbers("Games", table["games"])],
    )


def _same_code(summary: Summary) -> list[str]:
    """Name the first group of players who differ only in name, as a duel's two may."""
    names = defaultdict(list)
    for player in summary.run.spec.players:
        if player.code_hash:
            names[player.identity].append(player.name)
    return [
        f"{one_line(listed(same))} have the same code and params. To rate them as one, enter them "
        "under one name, as in v2=v2.py."
        for same in names.values()
        if len(same) > 1
    ][:1]


def _excerpt(kind: Excerpt, summary: Summary) -> Layout:
    headline = f"These are only the games of {kind.player}, so nobody has a place here."
    return Layout(headline, description="one author's feedback")


def _shown_match(
    summary: Summary, match: Match, note: str = "", seeds: Mapping[str, int] | None = None
) -> ShownMatch:
    """A side's result is its points, or its mean score where scores decide."""
    results = [verdict.points(points) for points in match.points]
    if not match.games:
        results = [""] * len(results)
    elif summary.run.spec.rank_by == "score":
        form = verdict.score_format(summary)
        results = [format(score / match.games, form) for score in match.scores]
    sides = [
        Side(name, seeds[name] if seeds else None, result, name == match.winner)
        for name, result in zip(match.players, results, strict=True)
    ]
    return ShownMatch(sides, match.games, "bye" if match.is_bye else note)


_LAYOUTS: dict[type, Callable[[Any, Summary], Layout]] = {
    RoundRobin: _round_robin,
    DuelFormat: _duel,
    SingleGame: lambda _, summary: _ranked_layout(summary, meetings=1),
    Gauntlet: _gauntlet,
    Swiss: _swiss,
    Knockout: _knockout,
    Adaptive: _adaptive,
    Excerpt: _excerpt,
    Combined: _combined,
}
