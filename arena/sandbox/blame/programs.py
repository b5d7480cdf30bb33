"""Deciding whether a program that does not build or start is at fault, or its toolchain is.

An author may name any program on the PATH. So in a run with the sandbox, every control is confined.
"""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from arena.errors import ArenaError, CannotRunHere
from arena.referee.conditions import Conditions
from arena.sandbox import batch, launches, runtimes, toolchains
from arena.sandbox.batch import BatchLimits, Outcome
from arena.sandbox.blame import build_trace, machine
from arena.sandbox.launcher import Launch
from arena.sandbox.limits import SCRATCH_MB, resource_limits
from arena.sandbox.runtimes import Runtime
from arena.sandbox.toolchains import Project
from arena.text import one_line

_CONTROL = BatchLimits(seconds=20, memory_mb=4096, disk_mb=SCRATCH_MB, tasks=256)


def raise_if_runtime_fails(name: str, runtime: Runtime | None, conditions: Conditions) -> None:
    """A program did not start. Raise if its runtime also fails when it is given no program."""
    if not runtime:
        return
    memory_mb, sandboxed = conditions.limits.memory_mb, conditions.isolation == "sandbox"
    launch = launches.for_program([runtime.name], runtime, "", ["."], memory_mb, sandboxed)
    limits = _CONTROL._replace(memory_mb=memory_mb)
    _raise_if_tool_fails(name, runtime.name, launch, limits, scripts="")


def raise_unless_players_build_fault(
    name: str,
    outcome: Outcome,
    launch: Launch,
    limits: BatchLimits,
    compiler: Runtime | None,
    scripts: str,
    copy_to: Callable[[Path], None],
) -> None:
    """Return if the submission is wrong. `copy_to` makes a new copy of it."""
    _rule_out_machine(name, outcome, launch.folder)
    suspects = [compiler] if compiler else []
    is_plain_compiler = compiler and toolchains.toolchain(compiler.name).empty_project
    if launch.sandboxed and not (outcome.exceeded_limit or is_plain_compiler):
        trace = build_trace.trace(launch, limits, outcome.output, copy_to)
        try:
            suspects += map(runtimes.find, [*trace.missing, *trace.failed])
        except ArenaError as error:
            reason = f"its build calls a tool, but {error}".rstrip(".")
            raise CannotRunHere(reason, outcome.output) from None
        if trace.missing:
            reason = f'its build calls "{trace.missing[0]}", which no build may use'
            raise CannotRunHere(reason, outcome.output)
    for tool in dict.fromkeys(suspects):
        with_helpers = tool._replace(helpers=launches.compiler_and_helpers(compiler))
        alone = launches.for_build([tool.name], with_helpers, "", limits, launch.sandboxed)
        if tool != compiler:  # As in the build, another process starts it.
            words = ["-c", '"$@"; exit', "sh", tool.executable, *alone.options]
            alone = alone._replace(executable="/bin/sh", options=words)
        if not (project := toolchains.empty_project(tool.name, scripts, launch.sandboxed)):
            brief = limits._replace(seconds=_CONTROL.seconds)
            _raise_if_tool_fails(name, tool.name, alone, brief, scripts)
        elif (control := _control(name, alone, limits, project)).failure:
            raise _broken(f"{tool.name} cannot build an empty program", control)


def _raise_if_tool_fails(
    name: str, tool: str, launch: Launch, limits: BatchLimits, scripts: str
) -> None:
    """Raise if a tool fails whatever it is asked, or only because of the sandbox or the limits."""
    failures = []
    for attempt in _harmless_uses(tool, scripts):
        if not (outcome := _control(name, launch, limits, attempt)).failure:
            return
        if not _control(name, _loosened(launch), _CONTROL, attempt).failure:
            raise _broken(f"the sandbox or the limits keep {tool} from starting", outcome)
        failures.append(outcome)
    # A tool like `false`, which prints its version but is otherwise silent, fails on purpose.
    if len({bool(failure.output) for failure in failures}) == 1:
        raise _broken(f"{tool} fails even with no program", failures[0])


def _harmless_uses(tool: str, scripts: str) -> list[Project]:
    """Nearly every tool accepts one of these. To an interpreter, no input is an empty program."""
    if known := toolchains.toolchain(tool).no_program:
        return [Project({}, known)]
    uses = [Project({}, words) for words in [(), ("--version",), ("-version",), ("version",)]]
    if source := re.search(rf"\b{re.escape(tool)} .*?\w(\.[a-z]{{1,8}})\b", scripts):
        uses.insert(0, toolchains.one_file(f"empty{source[1]}", ""))
    return uses


def _loosened(launch: Launch) -> Launch:
    """Let it read anything and start processes. So its output must never be shown."""
    rlimits = list(resource_limits(_CONTROL.memory_mb).items())
    return launch._replace(runnable=["/"], closed=(), rlimits=rlimits, is_build=True)


def _control(name: str, launch: Launch, limits: BatchLimits, project: Project) -> Outcome:
    """Run a tool on Arena's own files."""
    with tempfile.TemporaryDirectory() as folder:
        for file, text in project.files.items():
            Path(folder, file).write_text(text)
        outcome = batch.run(launch._replace(folder=folder, arguments=project.arguments), limits)
        if outcome.failure:
            _rule_out_machine(name, outcome, folder)
    return outcome


def _rule_out_machine(name: str, outcome: Outcome, folder: str) -> None:
    """Stop the run for temporary trouble that would hit any player."""
    full = [place for place in (folder, machine.temporary_folder()) if machine.is_disk_full(place)]
    if outcome.was_killed:
        cause = "its build was killed, as when a machine runs out of memory"
    elif full:
        cause = f"the disk of {full[0]} is full"
    else:
        return
    raise ArenaError(
        f"{one_line(name)} cannot be run now: {cause}.\nThat is not the player's fault, so nobody "
        "is excluded. Mend it and run the same command again."
    )


def _broken(what: str, control: Outcome) -> CannotRunHere:
    printed = "" if control.exceeded_limit else one_line(control.output).rstrip(".: ")
    why = printed or f"it {control.failure}"
    return CannotRunHere(f"{what}: {why}", control.output)
