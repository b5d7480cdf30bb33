"""Results in plain words, for the terminal and the page alike."""

from math import ceil, isfinite, log10, sqrt
from typing import NamedTuple

from arena.analysis.sequential import Sprt
from arena.formats.duel import DuelFormat
from arena.results.summary import Summary
from arena.text import counted

_MAX_NAMED = 3


class Verdict(NamedTuple):
    headline: str
    details: list[str]
    unseparated: set[str]
    """The players whose lead over the next is not significant."""


def verdict_of(summary: Summary) -> Verdict:
    """Say how a run came out, in the terms of its format."""
    run = summary.run
    if isinstance(duel := run.spec.format, DuelFormat):
        test = duel.test(run.winners())
        stopped = f"The duel is undecided so far, after {counted(run.count, 'game')}."
        headline = conclusion(test, *duel.players) if run.is_complete else stopped
        return Verdict(headline, scoreline(test), set())
    unseparated = {call.ahead for call in summary.close_calls}
    return Verdict(_headline(summary), _caveats(summary), unseparated)


def _headline(summary: Summary) -> str:
    """Say who won, and by how much."""
    table, stored = summary.standings, summary.run.count
    if not stored:
        return "No game has been played."
    leaders = table.loc[table["place"] == 1, "player"].tolist()
    best, second = table.iloc[0], table.iloc[1]
    if len(leaders) > 1:
        names = f"{', '.join(leaders[:-1])} and {leaders[-1]}"
        return f"{names} share first place{'' if summary.run.is_complete else ' so far'}."
    total = f"{points(best['points'])} of {counted(best['games'], 'point')}"
    if not summary.run.is_complete:
        return f"{best['player']} leads so far, with {total}."
    gap = best["points"] - second["points"]
    margin = (
        f"{points(gap)} ahead of {second['player']}"
        if gap
        else f"ahead of {second['player']} on score difference"
    )
    return f"{best['player']} wins with {total}, {margin}."


def points(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def _caveats(summary: Summary) -> list[str]:
    """Say which neighbors need more games, and about how many."""
    if summary.standings["elo"].isna().any():
        return ["There are too few games to rate the players."]
    played = summary.standings["games"].mean() / (len(summary.standings) - 1)
    calls, sentences = summary.close_calls, []
    for ahead, behind, factor in calls[:_MAX_NAMED]:
        if factor > 100:
            advice = "they may well be equal"
        else:
            step = 10 ** max(ceil(log10(played * factor)) - 2, 0)
            advice = (
                f"a gap of this size needs about {ceil(played * factor / step) * step:,} games a"
                " pair"
            )
        sentences.append(f"{ahead} and {behind} need more games to be told apart: {advice}.")
    if len(calls) > _MAX_NAMED:
        sentences.append(
            f"The same goes for {counted(len(calls) - _MAX_NAMED, 'more pair')} of neighbors."
        )
    return sentences


def scoreline(test: Sprt) -> list[str]:
    elo = (
        f"{test.elo:+z.0f} ± {test.elo_error:.0f}"
        if isfinite(test.elo_error)
        else "too one-sided to tell"
    )
    share = (test.wins + test.draws / 2) / max(test.wins + test.draws + test.losses, 1)
    return [
        f"W {test.wins:,}  D {test.draws:,}  L {test.losses:,}  ({share:.1%})  Elo {elo}",
        f"Log-likelihood ratio {test.llr:+z.2f}; it ends at {test.lower:+.2f} or {test.upper:+.2f}",
    ]


def conclusion(test: Sprt, first: str, second: str) -> str:
    games = counted(test.wins + test.draws + test.losses, "game")
    low, high = f"{test.elo0:g} Elo", f"{test.elo1:g} Elo"
    if test.verdict == "H1":
        claim = "is stronger than" if test.elo0 >= 0 else f"is not {-test.elo0:g} Elo weaker than"
        return (
            f"{first} {claim} {second}: {games} favor a lead of {high} or more over one of {low}"
            " (H1)."
        )
    if test.verdict == "H0":
        # The test was not asked whether it is weaker, so that takes four standard deviations.
        is_weaker = test.elo1 <= 0 or test.losses - test.wins > 4 * sqrt(test.losses + test.wins)
        claim = "is weaker than" if is_weaker else f"is not {high} stronger than"
        return (
            f"{first} {claim} {second}: {games} favor a lead of {low} or less over one of {high}"
            " (H0)."
        )
    return (
        f"The duel is undecided after {games}. Raise --max-games, or move --elo0 and --elo1 further"
        " apart."
    )
