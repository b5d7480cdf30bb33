"""What `arena check` found, in the terminal."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rich.console import Console
from rich.text import Text

from arena.authoring.checks.player import PlayerCheck
from arena.authoring.checks.repeats import Repeating
from arena.authoring.checks.same_moves import SameMoves
from arena.authoring.checks.tournament import TournamentCheck
from arena.authoring.checks.tryout import Level
from arena.game import Termination
from arena.players.player import Player
from arena.referee import replay
from arena.referee.conditions import Conditions
from arena.referee.plugins.games import game_errors, game_of
from arena.referee.record import Record
from arena.report import board
from arena.report.terminal import line, paragraph, print_table
from arena.results.storage.folders import display_path
from arena.results.storage.run_spec import RunSpec
from arena.results.wording.caveats import OPENINGS_IN_A_FILE, cure_for_repeats
from arena.results.wording.layout import Column
from arena.runner.game_trial.trial import Findings
from arena.text import command_line, counted, listed, one_line, printable

_LABELS = {Level.OK: "ok", Level.WARNING: "warning", Level.FAILURE: "FAIL"}
_STYLES = {Level.OK: "green", Level.WARNING: "yellow", Level.FAILURE: "bold red"}
_MOST_NAMES = 8


def print_findings(out: Console, check: PlayerCheck, strict: bool) -> None:
    tryout, player = check.tryout, check.tryout.player
    line(out, f"Checking {player.name} {player.version}".strip(), "bold")
    if player.submission and player.submission.main:
        line(out, f"It plays from {player.submission.played}")
    for level, text in tryout.findings:
        _print_finding(out, level, text, strict)
    for note in player.notes:
        line(out, f"{'note':<8}{note}")
    print_evidence(out, check)
    if check.evidence and check.evidence.refused_by_sandbox:
        paragraph(
            out,
            "\nTo check it with a tournament file's files, add --config FILE. To check it with the "
            "files beside it, give its folder.",
        )


def _print_finding(out: Console, level: Level, text: str, strict: bool) -> None:
    shown = Level.FAILURE if strict and level is Level.WARNING else level
    label = f"{_LABELS[shown]:<8}", _STYLES[shown]
    out.print(Text.assemble(label, printable(text)), soft_wrap=True)


def print_game_check(out: Console, name: str, findings: Findings, strict: bool) -> bool:
    """Return whether the game passes."""
    line(out, f"Checking the game {name}", "bold")
    if findings.error:
        _print_finding(out, Level.FAILURE, findings.error, strict)
    else:
        text = f"It played {counted(findings.games, 'random game')}, and replayed them exactly."
        _print_finding(out, Level.OK, text, strict)
    for warning in findings.warnings:
        _print_finding(out, Level.WARNING, warning, strict)
    is_fit = not (findings.error or (strict and findings.warnings))
    line(out, f"{name} is {'fit' if is_fit else 'not fit'} to play.", "bold")
    return is_fit


def print_conclusion(
    out: Console,
    check: PlayerCheck,
    strict: bool,
    saved: Path | None,
    command: list[str],
    is_game_named: bool,
) -> None:
    """`saved` is the run that has the forfeited or slow game, and `command` repeats the check."""
    tryout, name = check.tryout, check.tryout.player.name

    def debug(game: int) -> str:
        assert saved
        return command_line(["arena", "replay", display_path(saved), str(game), "--debug", name])

    if record := check.forfeited:
        is_misread = "has no attribute" in record.detail or record.termination == "illegal_move"
        if is_misread and not is_game_named:
            paragraph(
                out,
                "\nNo game was named, so it played Frog Finder. For another game, run this in the "
                "folder of your kit, or add --game or --config.",
            )
        line(out, f"\nTo debug it, run: {debug(record.game)}")
        if record.termination == Termination.TIMEOUT and not tryout.player.is_program:
            line(out, f"To profile it, run: {debug(record.game)} --profile")
    elif saved and (slow := check.slow_move):
        line(out, f"\nTo profile it, run: {debug(slow.game)} --profile --ply {slow.ply}")
    if not tryout.passes(strict=True):
        line(out, f"To reproduce it, run: {command_line(command)}")
    line(out, f"{name} is {'fit' if tryout.passes(strict) else 'not fit'} to submit.", "bold")


def print_evidence(out: Console, check: PlayerCheck) -> None:
    if (evidence := check.evidence) and evidence.output:
        line(out, "\nIts last output:\n" + "\n".join(evidence.output.splitlines()[-15:]))
    if evidence and evidence.traceback:
        line(out, f"\n{evidence.traceback}")
    if check.forfeited:
        _print_last_position(out, check.tryout.spec.conditions, check.forfeited)


def _print_last_position(out: Console, conditions: Conditions, record: Record) -> None:
    game = game_of(conditions)
    forfeit = record.forfeits[0]
    *_, (ply, _, state) = islice(replay.steps(game, record), forfeit.ply + 1)
    seat = game.seats[forfeit.seat]
    paragraph(out, f"\nThe position before move {ply + 1}, as {seat} saw it:")
    with game_errors(conditions.game, game):
        picture = board.in_terminal_colors(game, state.picture(forfeit.seat))
        board.print_picture(out, picture)
        board.print_legend(out, [picture])


def print_tournament_check(out: Console, check: TournamentCheck, strict: bool) -> None:
    players = [tryout.player for tryout in check.tryouts]
    problems = [[f for f in tryout.findings if f.level is not Level.OK] for tryout in check.tryouts]
    statuses = [_LABELS[found[-1].level if found else Level.OK] for found in problems]
    code_header = "Code" if any(player.submission for player in players) else "Package"
    keys = [Column("Player", [player.name for player in players], is_text=True)]
    columns = [
        Column(code_header, list(map(_code, players)), is_text=True),
        Column("Version", [player.version or "-" for player in players], is_text=True),
        Column("Status", statuses, is_text=True),
    ]
    print_table(out, "Players", keys, columns)
    for player, found in zip(players, problems, strict=True):
        for finding in found:
            paragraph(out, f"{player.name} {finding.text}")
        for note in player.notes:
            paragraph(out, f"{player.name}: {note}")

    _print_same_moves(out, check.comparison.groups)
    if check.repeating and len(check.repeating.players) >= len(check.spec.seats):
        _print_repeating(out, check.spec, check.repeating)
    if untried := list(_untried(check)):
        paragraph(out, "\nNot tried, to keep the check short", "bold")
        for sentence in untried:
            paragraph(out, sentence)
        paragraph(out, "To check one player in full, run: arena check PLAYER --config FILE\n")

    if not check.estimate:
        if not check.mistakes.found:
            paragraph(out, "Too few players can start, so there would be no games.", "bold")
        return
    games, seconds, workers, is_limit, tie_break_games, is_rough = check.estimate
    duration = f"about {_duration(seconds)} with {counted(workers, 'worker')}"
    if is_limit:
        text = f"It plays at most {counted(games, 'game')}, which would take {duration}."
    else:
        text = f"{counted(games, 'game')} will take {duration}."
    if tie_break_games:
        text += f" Tied matches can add up to {tie_break_games:,} more."
    paragraph(out, text, "bold")
    if is_rough:
        paragraph(out, "That rests on games against random alone. The run's games may be longer.")
    unfit = sum(not tryout.passes(strict) for tryout in check.tryouts)
    if unfit:
        paragraph(out, f"Not fit: {unfit} of {len(players)}.", "bold")
    elif any(tryout.lacks_games or tryout.lacks_replays for tryout in check.tryouts):
        paragraph(out, "All are fit, as far as they were tried.", "bold")
    else:
        paragraph(out, "All are fit.", "bold")


def _untried(check: TournamentCheck) -> Iterator[str]:
    tryouts, comparison = check.tryouts, check.comparison
    players_by_test = {
        "A game in every seat": [t.player.name for t in tryouts if t.lacks_seats],
        "More games, which may show a rare forfeit or a leak": [
            t.player.name for t in tryouts if t.lacks_games
        ],
        "All the replays, which show whether a player repeats itself from a seed or keeps state": [
            t.player.name for t in tryouts if t.lacks_replays
        ],
        "Enough games to compare the moves with other players'": comparison.undecided,
        "Games against itself, which show whether the run's games will repeat": (
            check.repeating.untried if check.repeating else []
        ),
    }
    for test, names in players_by_test.items():
        if len(names) == len(tryouts):
            names = ["all players"]
        if names:
            most = _MOST_NAMES - 1 if len(names) > _MOST_NAMES else None  # Never "and 1 more".
            yield f"{test}: {listed(names, most)}."
    if comparison.lacks_built_ins:
        yield "A comparison with the moves of every built-in strategy."


def _code(player: Player) -> str:
    if player.submission and not player.package:
        return player.submission.played.rpartition("/")[2] or "-"
    return player.package or player.spec.code


def _print_same_moves(out: Console, groups: list[SameMoves]) -> None:
    if not groups:
        return
    paragraph(out, "\nSame moves", "bold")
    for players, built_ins, games in groups:
        like = f" as the built-in {listed(built_ins)}" if built_ins else ""
        where = f"all {games} test games" if games > 1 else "the one test game"
        paragraph(out, f"{listed(players)} made the same moves{like} in {where}.")
    paragraph(
        out,
        "Every player had the same deals and the same rng. Shared starter code, or the same idea, "
        "can give the same moves too.\n",
    )


def _print_repeating(out: Console, spec: RunSpec, repeating: Repeating) -> None:
    players, _, games, beginnings = repeating
    paragraph(out, "Repeated games", "bold")
    advice = "Their mean scores will be exact, so fewer games would do."
    if spec.is_competitive:
        advice = f"A repeat is no new evidence. {cure_for_repeats(spec, OPENINGS_IN_A_FILE)}"
    paragraph(
        out,
        f"This game has no chance, and {one_line(listed(players))} repeat their moves from game to "
        f"game. Where they meet, as few as {beginnings:,} of the {games:,} games will differ. "
        f"{advice}\n",
    )


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(round(seconds), 1), "second")
