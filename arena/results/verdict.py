"""Results in plain words, for the terminal, the page and a notebook alike."""

from collections.abc import Sequence
from math import isfinite, sqrt

from arena.analysis.scale import TIE_DIGITS
from arena.analysis.sequential import Sprt
from arena.players.naming import free_name
from arena.players.player import Player
from arena.results.columns import Column
from arena.results.summary import Summary
from arena.storage.saved_run import SavedRun
from arena.text import counted, listed

NO_GAMES = "No game has been played."
NEARLY_SURE = 0.975


def headline(summary: Summary, tie_break: str) -> str:
    """Say who won, and by how much."""
    table, is_complete = summary.standings.dropna(subset="place"), summary.run.is_complete
    if not summary.run.count:
        return NO_GAMES
    leaders = table.loc[table["place"] == 1, "player"].tolist()
    if len(leaders) > 1:
        return f"{listed(leaders)} share first place{'' if is_complete else ' so far'}."
    best, by_score = table.iloc[0], summary.run.spec.rank_by == "score"
    possible = best["games"] + round(summary.ranking.bye_points.get(best["player"], 0))
    total = f"{points(best['points'])} of {counted(possible, 'point')}"
    if by_score:
        total = f"a mean score of {best['mean_score']:{score_format(summary)}}"
    if len(table) == 1:
        return f"{best['player']} has {total}{'' if is_complete else ' so far'}."
    if not is_complete:
        return f"{best['player']} leads so far, with {total}."
    second = table.iloc[1]
    margin = f"ahead of {second['player']}"
    if by_score:
        gap = best["mean_score"] - second["mean_score"]
        shown = format(gap, score_format(summary))
        margin = f"{shown if shown.strip('0.') else f'{gap:.1g}'} {margin}"
    else:
        gap = round(best["points"] - second["points"], TIE_DIGITS)
        margin = f"{points(gap)} {margin}" if gap else f"{margin} on {tie_break}"
    return f"{best['player']} wins with {total}, {margin}."


def score_format(summary: Summary) -> str:
    """Return the format for a run's mean scores. Where they decide, it shows more digits."""
    largest = summary.standings["mean_score"].abs().max()
    if summary.run.spec.rank_by == "score":
        if 0 < largest < 0.01 or largest > 1e12:
            return "z.4g"
        return "z.1f" if largest > 100 else "z.2f" if largest > 3 else "z.3f"
    return "z.1f" if largest > 3 else "z.2f"


def seats_title(seats: Sequence[str]) -> str:
    return f"{seats[0].capitalize()} against {seats[1]}" if len(seats) == 2 else "Wins by seat"


def points(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").removesuffix(".")


def points_column(summary: Summary) -> Column:
    return Column("Points", [points(value) for value in summary.standings["points"]])


def duel_caveats(run: SavedRun) -> list[str]:
    if run.spec.rank_by != "score":
        return []
    return [
        f"A duel tests only who outscores the other, and {run.spec.conditions.game} is ranked by "
        "mean score against a whole field. To compare the two in that, use arena run."
    ]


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
    undecided = f"The duel is undecided after {games}. {chance_stronger(test, first, second)}"
    if abs(test.chance_stronger - 0.5) > NEARLY_SURE - 0.5:
        return f"{undecided} The test takes longer, since it must tell {low} from {high}."
    return undecided


def chance_stronger(test: Sprt, first: str, second: str) -> str:
    return f"The chance that {first} is stronger than {second} is {chance(test.chance_stronger)}."


def chance(probability: float) -> str:
    """Never round a doubt away."""
    if not 0.001 <= probability <= 0.999:
        return "over 99.9%" if probability > 0.5 else "under 0.1%"
    return format(probability, ".0%" if 0.05 < probability < 0.95 else ".1%")


def namesakes(run: SavedRun, players: tuple[str, str]) -> list[str]:
    """Say which is which, if the second has only a number to tell it from the first."""
    by_name = {player.name: player for player in run.spec.players}
    first, second = (by_name[name] for name in players)
    if second.name != free_name(first.name, [first.name]) or not (first.origin and second.origin):
        return []
    return [f"{first.name} is {_code(first)}, and {second.name} is {_code(second)}."]


def times_a_move(summary: Summary, players: tuple[str, str]) -> list[str]:
    sentences, timing = [], summary.timing.set_index("player")
    for name in players:
        mean, slowest = timing["mean_seconds"][name], timing["max_seconds"][name]
        if timing["moves"][name]:
            sentences.append(f"{name} takes {_ms(mean)} a move, and {_ms(slowest)} at most.")
    return sentences


def _code(player: Player) -> str:
    return f"{player.origin} {player.version}" if player.is_installed else player.origin


def _ms(seconds: float) -> str:
    ms = 1000 * seconds
    return f"{ms:,.0f} ms" if ms >= 10 else f"{round(ms, 4):.2g} ms"
