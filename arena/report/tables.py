"""A run's tables and a duel's result, in the terminal."""

from collections.abc import Sequence

import pandas as pd
from rich.console import Console

from arena.report.terminal import line, paragraph, print_table
from arena.results.storage.folders import display_path
from arena.results.storage.logs import log_paths
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.results.wording import caveats, duel_verdict, shown_standings, verdict
from arena.results.wording.format_layouts import layout_of
from arena.results.wording.layout import Column, Round, Side, last_rounds, numbers
from arena.runner.duel import how_to_resume
from arena.text import counted, one_line
from arena.tournament.formats.duel import DuelFormat

_LARGEST_CROSSTABLE = 40
_MOST_MATCHES = 64
_NOTABLE_WAIT = 0.1


def print_run(out: Console, summary: Summary) -> None:
    conditions, layout = summary.run.spec.conditions, layout_of(summary)
    about = f"{summary.title} of {conditions.game}", layout.description
    paragraph(out, ", ".join(filter(None, [*about, f"isolation {conditions.isolation}"])))
    if missing := caveats.missing_players(summary.run.spec):
        paragraph(out, missing, "yellow")
    out.print()
    if summary.run.count:
        keys = shown_standings.keys(summary, layout)
        print_table(out, "Standings", keys, shown_standings.columns(summary, layout))
        paragraph(out, " ".join(shown_standings.notes(summary, layout)))
        for sentence in layout.small_print:
            paragraph(out, sentence)
        for caveat in layout.caveats:
            paragraph(out, caveat, "yellow")
        out.print()
        for table in layout.tables:
            print_table(out, table.title, table.keys, table.columns)
            paragraph(out, table.note)
            out.print()
        if layout.rounds:
            _rounds(out, layout.rounds)
        else:
            _crosstable(out, summary, layout.baselines)
        outcomes, *columns = shown_standings.seat_columns(summary)
        print_table(out, verdict.seats_title(summary.run.spec.seats), [outcomes], columns)
    _faults(out, summary.run)
    _sleepers(out, summary)
    paragraph(out, layout.headline, "bold")
    if layout.certainty:
        paragraph(out, layout.certainty)
    print_folder(out, summary.run)


def print_duel(out: Console, summary: Summary, scheduler: str | None = None) -> None:
    run, duel = summary.run, summary.run.spec.format
    assert isinstance(duel, DuelFormat)
    test = duel.test(run)
    _faults(out, run)
    namesakes = duel_verdict.namesakes(run, duel.players)
    for sentence in namesakes + duel_verdict.times_a_move(summary, duel.players):
        paragraph(out, sentence)
    line(out, "\n".join(duel_verdict.scoreline(test)))
    paragraph(out, duel_verdict.conclusion(test), "bold")
    for caveat in caveats.sentences(summary):
        paragraph(out, caveat)
    if test.measure and not (test.verdict or test.only_repeats):
        line(out, how_to_resume(run.spec, run.folder, max(4 * run.count, 1000), scheduler))


def print_folder(out: Console, run: SavedRun) -> None:
    line(out, f"The files are in {display_path(run.folder)}")


def _rounds(out: Console, rounds: Sequence[Round]) -> None:
    """Print a row for each match, with the winner first."""
    shown = last_rounds(rounds, _MOST_MATCHES)
    if len(shown) < len(rounds):
        left_out = "The earlier rounds" if shown else "The rounds"
        paragraph(out, f"{left_out} are in matches.csv.\n")
    if not shown:
        return
    titles = ["" if n else each.title for each in shown for n in range(len(each.matches))]
    matches = [match for each in shown for match in each.matches]
    in_order = [sorted(match.sides, key=lambda side: not side.has_won) for match in matches]
    results = [" - ".join(side.result for side in sides if side.result) for sides in in_order]
    columns = [
        Column("Player", [_side(sides[0]) for sides in in_order], is_text=True),
        Column("Against", [", ".join(map(_side, sides[1:])) for sides in in_order], is_text=True),
        Column("Result", results),
    ]
    if any(notes := [match.note for match in matches]):
        columns.append(Column("", notes, is_text=True))
    print_table(out, "Matches", [Column("Round", titles, is_text=True)], columns)


def _side(side: Side) -> str:
    return f"({side.seed}) {side.player}" if side.seed else side.player


def _crosstable(out: Console, summary: Summary, baselines: Sequence[str]) -> None:
    rows = [name for name in summary.standings["player"] if name not in baselines]
    opponents = baselines or rows
    if len(opponents) > _LARGEST_CROSSTABLE:
        paragraph(out, f"The crosstable of {len(rows)} players is in pairs.csv.\n")
        return
    pairs = summary.met_pairs
    meaning, texts, colors = _crosstable_cells(summary, pairs)
    met = zip(pairs["player"], pairs["opponent"], strict=True)
    cells = dict(zip(met, zip(texts, colors, strict=True), strict=True))
    keys, headers = [Column("Player", rows, is_text=True)], opponents
    # Short names head their own columns. Long ones would waste the width, so rows get numbers.
    if not baselines and (max(map(len, rows)) > 12 or len(rows) > 6):
        keys.insert(0, numbers("", range(1, len(rows) + 1)))
        headers = [f"vs {number}" for number in range(1, len(rows) + 1)]
    columns = []
    for header, opponent in zip(headers, opponents, strict=True):
        texts, colors = zip(*(cells.get((row, opponent), ("", "")) for row in rows), strict=True)
        columns.append(Column(header, texts, colors=colors))
    title = "Against the baselines" if baselines else "Crosstable"
    print_table(out, f"{title} ({meaning})", keys, columns)


def _crosstable_cells(
    summary: Summary, pairs: pd.DataFrame
) -> tuple[str, Sequence[str], Sequence[str]]:
    """Return what the cells show, and a text and a color for each row of `pairs`."""
    spec = summary.run.spec
    if spec.rank_by == "score":
        scores = numbers("", pairs["mean_score"], verdict.score_format(summary))
        return "the row's mean score in its games with the column", scores.cells, [""] * len(pairs)
    texts, colors = [], []
    for wins, draws, losses in pairs[["wins", "draws", "losses"]].itertuples(index=False):
        texts.append(f"{wins}-{draws}-{losses}")
        color = "green" if wins > losses else "red"
        colors.append("" if wins == losses else color)
    if len(spec.seats) > 2:
        return "how often the row finished ahead-level-behind", texts, colors
    return "the row's wins-draws-losses", texts, colors


def _sleepers(out: Console, summary: Summary) -> None:
    """Name the players whose moves take far longer than their processor time shows."""
    timing = summary.timing[~summary.timing["player"].isin(summary.run.spec.network_players)]
    sleepers = timing[timing["mean_wall_seconds"] > 4 * timing["mean_seconds"] + _NOTABLE_WAIT]
    for row in sleepers.itertuples():
        paragraph(
            out,
            f"{row.player} slows the run: its mean move takes {row.mean_wall_seconds:,.2f} s of "
            f"wall time, and {row.mean_seconds:,.4f} s of processor time.",
        )
    if len(sleepers):
        out.print()


def _faults(out: Console, run: SavedRun) -> None:
    """Print the forfeits and those who did not start, if there are any."""
    players = run.spec.players
    if forfeits := run.forfeits():
        logs = log_paths([player.name for player in players])
        names, kinds, counts, _, _ = zip(*forfeits, strict=True)
        columns = [
            Column("Kind", kinds, is_text=True),
            numbers("Games", counts),
            Column("Log", [str(logs[name]) for name in names], is_text=True),
        ]
        print_table(out, "Forfeits", [Column("Player", names, is_text=True)], columns)
        for row in forfeits:
            paragraph(out, f"Game {row.first_game}: {one_line(row.first_detail)}")
        out.print()
    for outcome, count in run.spec.excluded_counts.items():
        paragraph(out, f"{counted(count, 'player')} {outcome}", "bold")
        for name, exclusion in run.spec.exclusions.items():
            if exclusion.outcome == outcome:
                paragraph(out, f"{name}: {exclusion.message}")
        out.print()
