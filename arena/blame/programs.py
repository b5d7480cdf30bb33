"""Deciding whether a program that does not build or start is at fault, or its toolchain is."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from arena.blame import machine
from arena.errors import ArenaError
from arena.referee.conditions import Conditions
from arena.sandbox import batch, launches
from arena.sandbox.batch import BatchLimits, Outcome
from arena.sandbox.limits import SCRATCH_MB
from arena.sandbox.runtimes import Runtime
from arena.sandbox.toolchains import toolchain
from arena.text import one_line

_CONTROL_SECONDS, _CONTROL_TASKS = 60, 256


def confirm_runtime(name: str, runtime: Runtime | None, conditions: Conditions) -> None:
    """Return unless the runtime of a program that did not start fails with no program too."""
    if not (runtime and (arguments := toolchain(runtime.name).no_program)):
        return
    memory_mb, sandboxed = conditions.limits.memory_mb, conditions.isolation == "sandbox"
    command = [runtime.name, *arguments]
    limits = BatchLimits(_CONTROL_SECONDS, memory_mb, SCRATCH_MB, _CONTROL_TASKS)
    with tempfile.TemporaryDirectory() as folder:
        launch = launches.for_program(command, runtime, folder, (), memory_mb, sandboxed)
        outcome = batch.run(launch, limits)
    if outcome.failure:
        raise toolchain_trouble(
            name,
            f"with no program, {runtime.name} {outcome.failure} under these limits and isolation "
            f'"{conditions.isolation}": {one_line(outcome.output)}',
        )


def confirm_build_failure(
    name: str,
    outcome: Outcome,
    compiler: Runtime | None,
    folder: Path,
    build: Callable[[Sequence[str], Path], Outcome],
) -> None:
    """Return if the submission is wrong. `build` runs another command under the same conditions."""
    if outcome.was_killed:
        raise toolchain_trouble(name, "its build was killed, as when a machine runs out of memory")
    is_short = machine.is_disk_full
    for place in (folder, machine.temporary_folder()):
        if is_short(place):
            raise toolchain_trouble(name, f"the disk of {place} is full or nearly so")
    if compiler and (empty_source := toolchain(compiler.name).empty_source):
        file, text = empty_source
        with tempfile.TemporaryDirectory() as empty:
            Path(empty, file).write_text(text)
            control = build([compiler.name, file], Path(empty))
        if control.failure:
            why = one_line(control.output) or f"it {control.failure}"
            raise toolchain_trouble(name, f"{compiler.name} cannot build an empty program: {why}")


def toolchain_trouble(name: str, cause: object) -> ArenaError:
    return ArenaError(
        f"{one_line(name)} cannot be run on this machine: {str(cause).rstrip('.: ')}.\n"
        "That is not the player's fault, so nobody is excluded. Mend it and run the same command "
        "again, or leave this player out."
    )
