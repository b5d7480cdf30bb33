"""`arena check PLAYER`: the findings of a trial, with the evidence for a failure."""

import secrets
import shlex
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from arena.checks.trial import CHECK_OPPONENT, Finding, Trial, against_random, examine
from arena.players.installed import undeclared_modules
from arena.referee import replay
from arena.report import board
from arena.report.progress import Messages
from arena.report.terminal import line, paragraph
from arena.runner.match import plan_match
from arena.runner.recording import new_folder, recording
from arena.storage import folders
from arena.text import printable

_GAMES = 12
_STYLES = {"ok": "green", "warning": "yellow", "FAIL": "bold red"}


def check_player(
    out: Console,
    player: str,
    strict: bool,
    seed: str | None,
    config: str | None,
    isolation: str | None,
) -> bool:
    """Print the report, and say whether the strategy is fit."""
    seed = seed or secrets.token_hex(10)
    match = plan_match(
        "check", [player, CHECK_OPPONENT], config, Messages(), seed=seed, isolation=isolation
    )
    entrant = match.entrants[0]
    if entrant.source and entrant.source.library:
        # The organizer will not have whatever else happens to be in the author's environment.
        hidden = undeclared_modules(entrant.source.library)
        entrant = replace(entrant, source=replace(entrant.source, hidden=hidden))
    trial = Trial(against_random(match, entrant))
    line(out, f"Checking {trial.name} {entrant.version}".strip(), "bold")
    for finding in examine(trial, _GAMES):
        print_finding(out, finding, strict)

    _print_evidence(out, trial)
    if not trial.passes(strict=True):
        command = ["arena", "check", player, "--seed", seed, *["--strict"] * strict]
        for flag, value in (("--config", config), ("--isolation", isolation)):
            command += [flag, value] if value else []
        line(out, f"To reproduce it, run: {shlex.join(command)}")
    fit = trial.passes(strict)
    line(out, f"{trial.name} is {'fit' if fit else 'not fit'} to submit.", "bold")
    return fit


def print_finding(out: Console, finding: Finding, strict: bool) -> None:
    level = "FAIL" if strict and finding.level == "warning" else finding.level
    out.print(
        Text.assemble((f"{level:<8}", _STYLES[level]), printable(finding.text)), soft_wrap=True
    )


def _print_evidence(out: Console, trial: Trial) -> None:
    tried = trial.auditions.get(trial.name)
    notes = [
        note
        for note in [*(tried.notes if tried else []), *trial.notes]
        if note.player == trial.name
    ]
    faults = [note for note in notes if note.is_fault]
    if not faults:
        return
    # What it printed just before, which is where the trace of a crash is.
    for note in notes:
        if note.game == faults[0].game and not note.is_fault:
            line(out, "\nIts last output:\n" + "\n".join(note.text.splitlines()[-15:]))
    traceback, _, summary = faults[0].text.rpartition("\n")
    if traceback:
        line(out, f"\n{traceback}\n")
    if "PermissionError" in summary and trial.plan.job.isolation == "sandbox":
        paragraph(
            out,
            "The sandbox lets a strategy read only its own code and its files. Put data in your "
            "package, or list it under files = [...] in a tournament file and add --config FILE.",
        )

    if trial.records and (record := trial.records[-1]).at_fault is not None:
        *_, last = replay.steps(trial.plan.game, record)
        seat = trial.plan.game.seats[record.at_fault]
        paragraph(out, f"\nThe position before move {last.ply + 1}, as {seat} saw it:")
        picture = last.state.picture(record.at_fault)
        board.print_picture(out, picture)
        board.print_legend(out, [picture])
        command = ["arena", "replay", _save(trial), str(record.game), "--debug", trial.name]
        line(out, f"\nTo debug it, run: {shlex.join(command)}")


def _save(trial: Trial) -> str:
    settings = replace(trial.plan.settings, games_per_pair=len(trial.records))
    plan = replace(trial.plan, settings=settings)
    with new_folder(plan, plan.roster(trial.auditions), trial.auditions, None) as folder:
        with recording(folder) as current:
            current.add(trial.records, trial.notes)
        return folders.display_path(folder)
