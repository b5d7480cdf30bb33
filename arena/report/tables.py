"""A run's tables, in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from arena.report import verdict
from arena.report.terminal import Column, line, numbers, paragraph, print_table
from arena.results.summary import Summary
from arena.storage.folders import display_path
from arena.storage.logs import log_paths
from arena.storage.saved_run import SavedRun
from arena.text import counted, one_line

_LARGEST_CROSSTABLE = 40
_NOTABLE_WAIT = 0.1


def print_run(out: Console, summary: Summary) -> None:
    conditions, result = summary.run.spec.conditions, verdict.verdict_of(summary)
    paragraph(out, f"{summary.title} of {conditions.game}, isolation {conditions.isolation}")
    out.print()
    if summary.run.count:
        _standings(out, summary, result.unseparated)
        _crosstable(out, summary)
        _seats(out, summary)
    print_faults(out, summary.run)
    _sleepers(out, summary)
    paragraph(out, result.headline, "bold")
    for sentence in result.details:
        paragraph(out, sentence)
    print_folder(out, summary.run)


def print_folder(out: Console, run: SavedRun) -> None:
    line(out, f"The files are in {display_path(run.folder)}")


def _standings(out: Console, summary: Summary, unseparated: set[str]) -> None:
    table = summary.standings
    places = [
        f"{place}{'~' if player in unseparated else ' '}" if unseparated else str(place)
        for place, player in zip(table["place"], table["player"], strict=True)
    ]
    by_score = summary.run.spec.rank_by == "score"
    columns = _score_columns(summary) if by_score else _wins_columns(out, summary)
    title = "Standings" + " (~ marks a player not yet separated from the next)" * bool(unseparated)
    print_table(out, title, [Column("#", places), _names(summary)], columns)


def _wins_columns(out: Console, summary: Summary) -> list[Column]:
    table = summary.standings
    intervals = [
        f"{100 * low:.1f}-{100 * high:.1f}" if low == low else "-"
        for low, high in zip(table["win_rate_low"], table["win_rate_high"], strict=True)
    ]
    margin = "+/-" if out.options.ascii_only else "±"
    return [
        Column("Points", [verdict.points(value) for value in table["points"]]),
        *_record_columns(summary),
        Column("95%\ninterval", intervals),
        numbers("Mean\nscore", table["mean_score"], verdict.score_format(summary)),
        numbers("Elo", table["elo"], "+z.0f"),
        numbers(margin, table["elo_high"] - table["elo"], ".0f"),
    ]


def _score_columns(summary: Summary) -> list[Column]:
    table, form = summary.standings, verdict.score_format(summary)
    intervals = [
        f"{low:{form}} to {high:{form}}" if low == low else "-"
        for low, high in zip(table["mean_score_low"], table["mean_score_high"], strict=True)
    ]
    return [
        numbers("Mean\nscore", table["mean_score"], form),
        Column("95%\ninterval", intervals),
        *_record_columns(summary),
    ]


def _record_columns(summary: Summary) -> list[Column]:
    table = summary.standings
    return [
        numbers("W", table["wins"]),
        numbers("D", table["draws"]),
        numbers("L", table["losses"]),
        numbers("Win\nrate", table["win_rate"], ".1%"),
    ]


def _names(summary: Summary) -> Column:
    return Column("Player", summary.standings["player"].tolist(), is_text=True)


def _crosstable(out: Console, summary: Summary) -> None:
    ranking = summary.standings["player"].tolist()
    if len(ranking) > _LARGEST_CROSSTABLE:
        paragraph(out, f"The crosstable of {len(ranking)} players is in pairs.csv.\n")
        return
    meaning, texts = _crosstable_cells(summary)
    pairs = zip(summary.pairs["player"], summary.pairs["opponent"], strict=True)
    cells = dict(zip(pairs, texts, strict=True))
    # Short names head their own columns. Long ones would waste the width, so rows get numbers.
    by_name = max(map(len, ranking)) <= 12 and len(ranking) <= 6
    headers = ranking if by_name else [f"vs {number}" for number in range(1, len(ranking) + 1)]
    keys = (
        [_names(summary)] if by_name else [numbers("", range(1, len(ranking) + 1)), _names(summary)]
    )
    columns = [
        Column(header, [cells.get((player, opponent), "") for player in ranking])
        for header, opponent in zip(headers, ranking, strict=True)
    ]
    print_table(out, f"Crosstable ({meaning})", keys, columns)


def _crosstable_cells(summary: Summary) -> tuple[str, Sequence[str | Text]]:
    """Return what the cells show, and a cell for each row of `pairs`."""
    spec, pairs = summary.run.spec, summary.pairs
    if spec.rank_by == "score":
        scores = numbers("", pairs["mean_score"], verdict.score_format(summary))
        return "the row's mean score in its games with the column", scores.cells
    cells = []
    for wins, draws, losses in pairs[["wins", "draws", "losses"]].itertuples(index=False):
        style = "green" if wins > losses else "red" if wins < losses else ""
        cells.append(Text(f"{wins}-{draws}-{losses}", style))
    if len(spec.seats) > 2:
        return "how often the row finished ahead-level-behind", cells
    return "the row's wins-draws-losses", cells


def _seats(out: Console, summary: Summary) -> None:
    seats = summary.run.spec.seats
    outcomes = Column("Outcome", [*(f"{seat} won" for seat in seats), "draw"], is_text=True)
    table = summary.seats
    columns = [numbers("Games", table["games"]), numbers("Share", table["share"], ".2%")]
    print_table(out, verdict.seats_title(seats), [outcomes], columns)


def _sleepers(out: Console, summary: Summary) -> None:
    """Name the players whose moves take far longer than their processor time shows."""
    timing = summary.timing
    sleepers = timing[timing["mean_wall_seconds"] > 4 * timing["mean_seconds"] + _NOTABLE_WAIT]
    for row in sleepers.itertuples():
        paragraph(
            out,
            f"{row.player} slows the run: its mean move takes {row.mean_wall_seconds:,.2f} s of "
            f"wall time, and {row.mean_seconds:,.4f} s of processor time.",
        )
    if len(sleepers):
        out.print()


def print_faults(out: Console, run: SavedRun) -> None:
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
        for *_, game, detail in forfeits:
            paragraph(out, f"Game {game}: {one_line(detail)}")
        out.print()
    if excluded := {p.name: p.exclusion.message for p in players if p.exclusion}:
        paragraph(out, f"{counted(len(excluded), 'player')} did not start", "bold")
        for name, reason in excluded.items():
            paragraph(out, f"{name}: {reason}")
        out.print()
