"""A tuning's result in plain words, and in the terminal."""

import re
from collections.abc import Iterator
from math import isfinite

from rich.console import Console

from arena.authoring.tuning.candidates import Status
from arena.authoring.tuning.comparison import Comparison
from arena.authoring.tuning.space import Choices
from arena.authoring.tuning.tuner import Tuned
from arena.players.naming import spelled_params
from arena.report.tables import print_duel
from arena.report.terminal import line, paragraph, print_table
from arena.results.storage.folders import display_path
from arena.results.wording import verdict
from arena.results.wording.caveats import cure_for_repeats
from arena.results.wording.layout import Column, numbers
from arena.text import command_line, counted, listed, one_line
from arena.tournament.formats.duel import DuelFormat

_SHOWN_TRIALS = 8
_LOPSIDED = 0.03  # Points a game this near to 0 or 1 leave little to tell settings apart by.
_NEAR_THE_END = 0.03  # Of a range.


def print_tuning(out: Console, tuned: Tuned) -> None:
    _print_trials(out, tuned)
    for note in notes(tuned):
        paragraph(out, note)
    out.print()
    if not tuned.same_moves_in:
        paragraph(out, "The best against the defaults, on new deals", "bold")
        if isinstance(tuned.against_defaults, Comparison):
            paragraph(out, _comparison(tuned.against_defaults, tuned.spec.rank_by))
        else:
            print_duel(out, tuned.against_defaults)
        out.print()
    paragraph(out, conclusion(tuned), "bold")
    entered, params = tuned.spec.players[0].spec, tuned.search.all_params(tuned.best)
    player = f"{entered.package or entered.code}({spelled_params(params)})"
    line(out, f"The best settings as a PLAYER: {_quoted(player)}")
    line(out, f"To repeat the search, add: --seed {command_line([tuned.spec.conditions.seed])}")
    line(out, f"The files are in {display_path(tuned.folder)}")


def _quoted(text: str) -> str:
    """Text params have single quotes, which are easier to read within double ones."""
    return f'"{text}"' if "'" in text and not re.search(r'["$`!\\]', text) else command_line([text])


def _print_trials(out: Console, tuned: Tuned) -> None:
    search, by_score = tuned.search, tuned.spec.rank_by == "score"
    sound = (c for c in search.candidates if c.results and not c.has_failed)
    top = sorted(sound, key=lambda c: (c is not tuned.best, -c.estimate))[:_SHOWN_TRIALS]
    form = "z.4g" if by_score else ".3f"
    columns = [
        *(Column(name, [one_line(repr(c.params[name]), 30) for c in top]) for name in search.space),
        numbers("Games", [len(c.results) for c in top]),
        numbers("Mean", [c.mean for c in top], form),
        Column("Estimate", [f"{c.estimate:{form}} ± {2 * c.error:{form}}" for c in top]),
    ]
    title = f"The best of {counted(len(search.candidates), 'trial')}"
    print_table(out, title, [numbers("Trial", [c.number for c in top])], columns)
    own = tuned.spec.players[0].identity
    names = ["its defaults" if each.identity == own else each.name for each in tuned.opponents]
    paragraph(
        out,
        f"The mean is {'the score' if by_score else 'points a game'} against {listed(names)}. The "
        "estimate allows for luck, and draws on trials with like settings.",
    )


def notes(tuned: Tuned) -> Iterator[str]:
    """Name whatever makes the search less trustworthy."""
    search, best = tuned.search, tuned.best
    if failed := [c for c in search.candidates if c.status is Status.FAILED]:
        first = f"{failed[0].name} ({failed[0].setting}) {failed[0].reason}"
        yield f"{counted(len(failed), 'trial')} failed. The first: {first}"
    if best.forfeits:
        yield f"The best forfeited {counted(best.forfeits, 'game')}: it {best.reason}"
    if tuned.opponents_forfeits:
        yield f"An opponent forfeited {counted(tuned.opponents_forfeits, 'game')}; see logs/."
    elif tuned.spec.rank_by == "wins" and not _LOPSIDED < best.mean < 1 - _LOPSIDED:
        yield "The games were too one-sided to tell much. Tune against a closer opponent."
    if (distinct := best.repeats.distinct) < len(best.results) / 2:
        yield (
            f"Only {distinct:,} of the best setting's {len(best.results):,} games differ, so the "
            f"search had little to go by. {cure_for_repeats(tuned.spec, '--openings 4')}"
        )
    for name, values in search.space.items():
        if isinstance(values, Choices):
            tried = {repr(c.params[name]) for c in search.candidates}
            if untried := [repr(option) for option in values.options if repr(option) not in tried]:
                yield f"There were too few games to try {name} as {one_line(listed(untried), 80)}."
        elif values.is_whole and values.high - values.low == 1:
            as_fractions = f"{float(values.low)}:{float(values.high)}"
            yield f"{name} was tried as a whole number. For fractions, write {as_fractions}."
        elif not _NEAR_THE_END < values.coordinates(best.params[name])[0] < 1 - _NEAR_THE_END:
            yield f"The best {name} is at an end of its range. Try a wider range."


def _comparison(test: Comparison, rank_by: str) -> str:
    measure = "Their mean scores" if rank_by == "score" else "Their points a game"
    margin = f"± {test.margin:.2g}, at 95%" if isfinite(test.margin) else "in too few games to tell"
    distinct = test.distinct_games
    differ = f", of which {distinct:,} differ" if distinct < test.games else ""
    return (
        "A duel does not tell who does better in this game, so each met the opponents in the same "
        f"{counted(test.games, 'game')}{differ}. {measure} were {test.best:z.4g} and "
        f"{test.defaults:z.4g}: a gain of {test.gain:+z.3g} {margin}."
    )


def conclusion(tuned: Tuned) -> str:
    test, best = tuned.against_defaults, f"The best settings, {tuned.best.setting},"
    if tuned.same_moves_in:
        games = counted(tuned.same_moves_in, "new game")
        return f"{best} made the same moves as the defaults in all of {games}. Keep the defaults."
    if isinstance(test, Comparison):
        is_better, is_no_better = test.gain > test.margin, test.gain + test.margin <= 0
        chance = test.chance_better
    else:
        assert isinstance(test.run.spec.format, DuelFormat)
        duel = test.run.spec.format.test(test.run)
        is_better, is_no_better = duel.verdict == "H1", duel.verdict == "H0"
        chance = duel.chance_stronger
        if duel.only_repeats:
            return f"{best} are not shown to be better than the defaults: too few games differ."
    if is_better:
        return f"{best} are better than the defaults."
    if chance < 1 - verdict.NEARLY_SURE:
        return f"{best} are worse than the defaults. Keep the defaults."
    if is_no_better:
        return f"{best} are not clearly better than the defaults. Keep the defaults."
    odds = f"The chance that they are is {verdict.chance(chance)}"
    if chance > verdict.NEARLY_SURE:
        return f"{best} are probably better than the defaults. {odds}, but the duel is not over."
    return f"{best} are not shown to be better than the defaults. {odds}."
