"""What any verdict must add: repeats, games set aside, and players starved or not run."""

from arena.results.storage.run_spec import RunSpec
from arena.results.summary import Summary
from arena.text import counted, listed, one_line
from arena.tournament.formats.duel import DuelFormat

OPENINGS_IN_A_FILE = "openings = 4 in [tournament]"
_NOTABLE_REPEATS = 0.2
"""A share of the games. Fewer repeats cost too little evidence to call for openings."""
_LOW_CPU_SHARE = 0.75
_SHORTEST_SEARCH = 0.005
"""The seconds that a mean move must take before a player may be thinking by the clock."""
_MOST_NAMED = 5


def sentences(summary: Summary) -> list[str]:
    return [*_repeats(summary), *_set_aside(summary), *_starved(summary)]


def has_many_repeats(summary: Summary) -> bool:
    repeated, games = summary.repeats
    return repeated > _NOTABLE_REPEATS * games


def _repeats(summary: Summary) -> list[str]:
    (repeated, games), spec = summary.repeats, summary.run.spec
    if not repeated:
        return []
    which = "games" if games == summary.run.count else "games that count"
    text = (
        f"{games - repeated:,} of the {games:,} {which} differ, and the rest repeat them move for "
        "move. A repeat counts in the totals, but is no new evidence."
    )
    if not has_many_repeats(summary):
        return [text]
    if spec.is_competitive:
        is_duel = isinstance(spec.format, DuelFormat)
        text += f" {cure_for_repeats(spec, '--openings 4' if is_duel else OPENINGS_IN_A_FILE)}"
    return [f"Only {text}"]


def cure_for_repeats(spec: RunSpec, how: str) -> str:
    """`how` is the way to ask for openings."""
    if len(spec.seats) > 2:
        return "For more games that differ, have the strategies break their ties with rng."
    if spec.conditions.openings:
        cure = "raise openings" if isinstance(spec.conditions.openings, int) else "add to the book"
        return f"For more games that differ, {cure}."
    return f"For more games that differ, start them from random moves, as with {how}."


def _set_aside(summary: Summary) -> list[str]:
    if not (names := sorted(summary.always_forfeiting)):
        return []
    text = f"{one_line(listed(names))} forfeited every game"
    if summary.sets_games_aside:
        return [f"{text}, so those games do not decide the others' places."]
    return [f"{text}, and so {'are' if len(names) > 1 else 'is'} placed last."]


def _starved(summary: Summary) -> list[str]:
    timing = summary.timing.sort_values("cpu_share", kind="stable")
    share = timing["cpu_share"]
    starved = timing[(share < _LOW_CPU_SHARE) & (timing["mean_seconds"] > share * _SHORTEST_SEARCH)]
    if starved.empty:
        return []
    shares = [f"{row.player} got {row.cpu_share:.0%}" for row in starved.itertuples()]
    if (more := len(shares) - _MOST_NAMED) > 0:
        shares[_MOST_NAMED:] = [f"{more:,} more got under {_LOW_CPU_SHARE:.0%}"]
    return [
        f"The machine was busy: {listed(shares)} of a core while thinking. A strategy that "
        "searches by the wall clock, as with time.time(), played below its strength. If any does, "
        "play again on a quiet machine, or with fewer workers."
    ]


def missing_players(spec: RunSpec) -> str:
    """Return the sentence that goes above the results if this machine could not run everyone."""
    if not (count := sum(player.was_not_run for player in spec.players)):
        return ""
    return f"{counted(count, 'player')} could not be run here, so these results are not complete."
