"""A run's tables, in the terminal."""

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
    intervals = [
        f"{100 * low:.1f}-{100 * high:.1f}" if low == low else "-"
        for low, high in zip(table["win_rate_low"], table["win_rate_high"], strict=True)
    ]
    margin = "+/-" if out.options.ascii_only else "±"
    columns = [
        Column("Points", [verdict.points(value) for value in table["points"]]),
        numbers("W", table["wins"]),
        numbers("D", table["draws"]),
        numbers("L", table["losses"]),
        numbers("Win\nrate", table["win_rate"], ".1%"),
        Column("95%\ninterval", intervals),
        numbers(
            "Mean\nscore",
            table["mean_score"],
            "z.1f" if table["mean_score"].abs().max() > 3 else "z.2f",
        ),
        numbers("Elo", table["elo"], "+z.0f"),
        numbers(margin, table["elo_high"] - table["elo"], ".0f"),
    ]
    title = "Standings" + " (~ marks a player not yet separated from the next)" * bool(unseparated)
    print_table(out, title, [Column("#", places), _names(summary)], columns)


def _names(summary: Summary) -> Column:
    return Column("Player", summary.standings["player"].tolist(), is_text=True)


def _crosstable(out: Console, summary: Summary) -> None:
    ranking = summary.standings["player"].tolist()
    if len(ranking) > _LARGEST_CROSSTABLE:
        paragraph(out, f"The crosstable of {len(ranking)} players is in pairs.csv.\n")
        return
    cells = {}
    for player, opponent, wins, draws, losses in summary.pairs[
        ["player", "opponent", "wins", "draws", "losses"]
    ].itertuples(index=False):
        style = "green" if wins > losses else "red" if wins < losses else ""
        cells[player, opponent] = Text(f"{wins}-{draws}-{losses}", style)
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
    print_table(out, "Crosstable (the row's wins-draws-losses)", keys, columns)


def _seats(out: Console, summary: Summary) -> None:
    first, second = summary.run.spec.seats
    outcomes = Column("Outcome", [f"{first} won", f"{second} won", "draw"], is_text=True)
    table = summary.seats
    columns = [numbers("Games", table["games"]), numbers("Share", table["share"], ".2%")]
    print_table(out, f"{first.capitalize()} against {second}", [outcomes], columns)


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
