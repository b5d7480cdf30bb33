"""A duel's result in plain words, for the terminal, the page and a notebook alike."""

from math import isfinite

from arena.players.naming import free_name
from arena.players.player import Player
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.results.wording.verdict import NEARLY_SURE, NO_GAMES, chance
from arena.text import counted
from arena.tournament.formats.duel_tally import DuelTest
from arena.tournament.statistics.sequential import Scores

_CLEARLY_WEAKER = 4
"""In standard errors. It is strict, since the test was not designed to show "is weaker"."""
_CLEARLY_ONE_SIDED = 2


def scoreline(test: DuelTest) -> list[str]:
    record = f"W {test.wins:,}  D {test.draws:,}  L {test.losses:,}"
    if test.measure is None or (test.measure == "score" and not test.games):
        return [record]
    if isinstance(test.sample, Scores):
        (own, other), margin = test.mean_scores, 2 * test.sample.margin()
        lead = f"{own - other:+z.3g}" + (f" ± {margin:.2g}" if isfinite(margin) else "")
        summary = [
            f"{record}  Normalized Elo {_lead(test)}",
            f"Mean scores {own:z.4g} and {other:z.4g}, a lead of {lead}",
        ]
    else:
        share = (test.wins + test.draws / 2) / max(test.games, 1)
        summary = [f"{record}  ({share:.1%})  Elo {_lead(test)}"]
    limits = f"it ends at {test.lower:+.2f} or {test.upper:+.2f}"
    return [*summary, f"Log-likelihood ratio {test.llr:+z.2f}; {limits}"]


def _lead(test: DuelTest) -> str:
    if isfinite(test.elo_error):
        return f"{test.elo:+z.0f} ± {test.elo_error:.0f}"
    if abs(test.sample.deviations()) > _CLEARLY_ONE_SIDED:
        return "too one-sided to tell"
    return "unknown: too few games" + (" differ" if test.distinct_games < test.games else "")


def conclusion(test: DuelTest) -> str:
    if test.measure is None:
        return _both_means(test)
    (first, second), games = test.players, counted(test.games, "game")
    unit = "normalized Elo" if test.measure == "score" else "Elo"
    low, high = f"{test.elo0:g} {unit}", f"{test.elo1:g} {unit}"
    if test.verdict == "H1":
        claim = "is stronger" if test.elo0 >= 0 else f"is not {-test.elo0:g} {unit} weaker"
        return (
            f"{first} {claim} than {second}: {games} favor a lead of {high} or more over one of "
            f"{low} (H1)."
        )
    if test.verdict == "H0":
        is_weaker = test.elo1 <= 0 or test.sample.deviations() < -_CLEARLY_WEAKER
        claim = "is weaker than" if is_weaker else f"is not {high} stronger than"
        return (
            f"{first} {claim} {second}: {games} favor a lead of {low} or less over one of {high}"
            " (H0)."
        )
    if test.only_repeats:
        return f"The duel is undecided. It stopped after {games}, since they were only repeating."
    undecided = f"The duel is undecided after {games}. {_chance_stronger(test)}"
    if abs(test.chance_stronger - 0.5) > NEARLY_SURE - 0.5:
        return f"{undecided} The test takes longer, since it must tell {low} from {high}."
    return undecided


def so_far(test: DuelTest) -> str:
    if test.measure is None:
        return _both_means(test)
    games = counted(test.games, "game")
    return f"The duel is undecided so far, after {games}. {_chance_stronger(test)}"


def _both_means(test: DuelTest) -> str:
    if not test.games:
        return NO_GAMES
    (first, second), (own, other) = test.players, test.mean_scores
    return (
        f"In {counted(test.games, 'game')}, {first} scored {own:z.6g} on average, and {second} "
        f"{other:z.6g}. This game is not zero-sum, so outscoring one opponent is no sign of "
        "strength, and the duel gives no verdict. To compare the two against a field, use "
        "arena run."
    )


def _chance_stronger(test: DuelTest) -> str:
    first, second = test.players
    return f"The chance that {first} is stronger than {second} is {chance(test.chance_stronger)}."


def namesakes(run: SavedRun, players: tuple[str, str]) -> list[str]:
    """Say which code each player is, if their names differ only by an added number."""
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
