"""How sure a run's result is, in plain words. "Could be luck" means not significant at 95%."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, isinf, isnan, log10

from arena.results.summary import Summary
from arena.results.wording.caveats import has_many_repeats
from arena.text import counted, listed, number_word, one_line

_MAX_NAMED = 3
_GAMES_TO_RULE_OUT_LUCK = 7  # As for a perfect score.


def of_ranking(summary: Summary, games_a_meeting: float) -> str:
    """Say whether the ranking is settled, where all with a place met the same opponents."""
    leads = list(summary.leads.values())
    if not (leads and summary.run.count):
        return ""
    if too_few := _too_few_games(summary):
        return too_few
    is_final = summary.is_final
    settled, not_settled = ("settled", "not settled") if is_final else ("clear so far", "open")
    if exact := _exact(summary, games_a_meeting):
        return exact
    if not (unclear := len(summary.close_calls)):
        every = "the lead" if len(leads) == 1 else "every lead over the next player"
        if any(lead.is_exact_tie for lead in leads):
            every = f"apart from those who always scored alike, {every}"
        return f"The ranking is {settled}: {every} is too large to be luck."
    reason = _could_be_luck(unclear, len(leads))
    top = [lead.is_significant for lead in leads].index(False)
    if not top:
        where = ", even at the top" if len(leads) > 1 else ""
        return f"The ranking is {not_settled}{where}: {reason}."
    places = "First place is" if top == 1 else f"The top {top} places are"
    return f"{places} {settled}, but not the whole ranking: {reason}."


def _exact(summary: Summary, games_a_meeting: float) -> str:
    """Return the sentence for a run whose leads all have zero error, and so cannot be tested."""
    if not all(lead.low == lead.high for lead in summary.leads.values()):
        return ""
    table = summary.contenders
    if (table["mean_score_low"] < table["mean_score_high"]).any():
        if all(lead.is_exact_tie for lead in summary.leads.values()):
            return "The players scored alike in every game, so these games cannot separate them."
        return "The scores varied, but the gaps between the players never did."
    same = "No score varied between games of the same players in the same seats"
    if summary.evidence.has_chance:
        return f"{same}, but this game has chance, so a rare result may not have come up yet."
    may_be_luck = games_a_meeting < _GAMES_TO_RULE_OUT_LUCK
    unless = ", unless so few games agreed by luck" if may_be_luck else ""
    return f"{same}, so the mean scores are exact for this field{unless}."


def of_winner(summary: Summary) -> str:
    """For a format whose rules name a winner, say whether the games leave room for luck."""
    if not (summary.run.is_complete and summary.leads):
        return ""
    (first, second), lead = next(iter(summary.leads.items()))
    if isnan(lead.low):
        return _too_few_games(summary)
    if summary.run.spec.rank_by == "score":
        if exact := _exact(summary, summary.run.spec.format.games_per_pair):
            return exact
        if lead.high < 0:
            return f"In mean score, {second} is clearly ahead of {first}."
        verdict = "is too large to be luck" if lead.is_significant else "could be luck"
        return f"In mean score, the gap between {first} and {second} {verdict}."
    if lead.is_significant or lead.high < 0:
        stronger, weaker = (first, second) if lead.is_significant else (second, first)
        return f"These games are enough to show that {stronger} is stronger than {weaker}."
    return f"These games are too few to show that {first} is stronger than {second}."


def below_winner(summary: Summary) -> list[str]:
    """Say how sure the other places of such a format are."""
    leads = list(summary.leads.values())
    if not summary.run.is_complete or len(leads) < 2 or isnan(leads[0].low):
        return []
    if summary.run.spec.rank_by == "score":
        return [
            "Each mean score and its interval are against that player's own opponents, so a round "
            "robin may give another order."
        ]
    sentences = [
        f"By rating, {behind} is clearly stronger than {ahead}, who is placed higher."
        for (ahead, behind), lead in list(summary.leads.items())[1:]
        if lead.high < 0
    ][:_MAX_NAMED]
    if unclear := len(summary.could_be_luck):
        return [*sentences, f"By rating, {_could_be_luck(unclear, len(leads))}."]
    return sentences or ["By rating, every gap between neighbors is too large to be luck."]


def _too_few_games(summary: Summary) -> str:
    by_score = summary.run.spec.rank_by == "score"
    if not (unknown := summary.contenders["mean_score_low" if by_score else "elo"].isna()).any():
        return ""
    players = "the players" if unknown.all() else "all the players"
    return f"There are too few games to {'compare' if by_score else 'rate'} {players}."


def _could_be_luck(some: int, total: int) -> str:
    if total == 1:
        return "the lead could be luck"
    if some == total:
        return "each player's lead over the next could be luck"
    return f"{some:,} of the {total:,} leads over the next player could be luck"


def games_needed(summary: Summary, games_a_meeting: float) -> list[str]:
    """Say which neighbors need more games, and about how many."""
    spec = summary.run.spec
    if _too_few_games(summary) or has_many_repeats(summary):
        return []
    if spec.rank_by == "score" and summary.mean_scores.has_single_games:
        once = "for only one pair of games" if spec.conditions.paired else "only once"
        return [
            f"Some players met {once}, so the intervals also count the differences between "
            "opponents, and are too wide. A longer meeting would narrow them."
        ]
    seats = len(spec.seats)
    meeting = "a pair" if seats == 2 else f"for each set of {number_word(seats)}"
    calls, sentences = list(summary.close_calls.items()), []
    for (ahead, behind), lead in calls[:_MAX_NAMED]:
        if isinf(lead.low) and isinf(lead.high):
            sentences.append(
                f"These opponents cannot tell {ahead} and {behind} apart: neither shared points "
                "with an opponent of the other."
            )
            continue
        if lead.more_games > 100:
            advice = "they may well be equal"
        else:
            games = games_a_meeting * lead.more_games
            step = 10 ** max(ceil(log10(games)) - 2, 0)
            needed = counted(ceil(games / step) * step, "game")
            advice = f"a gap of this size needs about {needed} {meeting}"
        sentences.append(f"{ahead} and {behind} need more games to be told apart: {advice}.")
    if len(calls) > _MAX_NAMED:
        sentences.append(
            f"The same goes for {counted(len(calls) - _MAX_NAMED, 'more pair')} of neighbors."
        )
    return sentences


def circles(summary: Summary) -> list[str]:
    """Name the players who beat each other in a circle, if it is wins that decide."""
    if summary.run.spec.rank_by == "score":
        return []
    return [
        f"{len(circle)} players beat each other in a circle: {wins_around(circle)}. So no order of "
        "them agrees with all their games, and their places depend on the rest of the field."
        for circle in summary.circles
    ]


def wins_around(circle: Sequence[str]) -> str:
    wins = [f"{winner} beats {loser}" for winner, loser in pairwise([*circle, circle[0]])]
    return one_line(listed(wins), limit=2000)
