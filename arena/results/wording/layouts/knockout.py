"""The reports of a knockout."""

from itertools import groupby

from arena.results.summary import Summary
from arena.results.wording import certainty, verdict
from arena.results.wording.columns import numbers
from arena.results.wording.layouts.base import Layout, Round, ShownMatch, shown_match
from arena.text import counted
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.matches import Match

_LAST_ROUNDS = ("Final", "Semifinals", "Quarterfinals")


def layout(kind: Knockout, summary: Summary) -> Layout:
    matches = summary.matches or []
    seeds = {name: seed for seed, name in enumerate(kind.seeds, 1)}

    def shown(match: Match) -> ShownMatch:
        return shown_match(summary, match, _note(kind, match), seeds)

    bracket = (match for match in matches if not match.is_for_third_place)
    rounds = [
        Round(_title(kind.rounds - stage), list(map(shown, in_round)))
        for stage, in_round in groupby(bracket, key=lambda match: match.stage)
    ]
    headline = f"The knockout has reached the {rounds[-1].title.lower()}."
    if not summary.run.count:
        headline = verdict.NO_GAMES
    details = ["Place goes by the round reached, then by fewer forfeits, and then by the seed."]
    if others := len(kind.seeds) - len(kind.qualifiers):
        details[0] += f" {counted(others, 'player')} did not qualify."
    if summary.run.is_complete:
        headline = _result_of_final(kind, matches[-1], rounds[-1].matches[0])
    rounds += [Round("Third place", [shown(m)]) for m in matches if m.is_for_third_place]
    return Layout(
        headline,
        certainty.of_winner(summary),
        details,
        description="a knockout",
        own_columns=[numbers("Seed", [seeds[name] for name in summary.standings["player"]])],
        rounds=rounds,
        is_bracket=True,
        rounds_to_come=[_title(n) for n in reversed(range(kind.rounds - matches[-1].stage))],
        lists_last_games=True,
    )


def _title(rounds_to_go: int) -> str:
    if rounds_to_go < len(_LAST_ROUNDS):
        return _LAST_ROUNDS[rounds_to_go]
    return f"Round of {2 ** (rounds_to_go + 1)}"


def _note(kind: Knockout, match: Match) -> str:
    return kind.tie_break(match) or ("tie-break" if match.games > kind.games_per_pair else "")


def _result_of_final(kind: Knockout, final: Match, shown: ShownMatch) -> str:
    winner, loser = sorted(shown.sides, key=lambda side: not side.has_won)
    result = f"{winner.result} to {loser.result}{' in mean score' * (kind.rank_by == 'score')}"
    if reason := kind.tie_break(final):
        how = "as the higher seed" if reason == "higher seed" else f"on {reason}"
        return (
            f"{winner.player} wins {how}: the final against {loser.player} was still tied after "
            f"{counted(final.games, 'game')}."
        )
    return f"{winner.player} wins, after beating {loser.player} {result} in the final."
