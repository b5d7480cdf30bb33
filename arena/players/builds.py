"""Building a submitted program in the cache, from its private copy."""

import errno
import os
import re
import secrets
import shutil
from pathlib import Path

from arena.players import build_scripts
from arena.players.files import listing
from arena.players.files.archives import InvalidSubmission
from arena.players.files.cache import cached
from arena.players.files.snapshot import Snapshot, contents, count_files, json_hash
from arena.players.player import Program
from arena.players.programs import Recipe, not_installed, protocol_parts
from arena.players.sources import Code
from arena.referee.conditions import Limits
from arena.sandbox import batch, launches, scratch
from arena.sandbox.batch import BatchLimits
from arena.sandbox.blame import programs as blame
from arena.sandbox.blame.installs import machine_errors
from arena.sandbox.host.source import Source
from arena.sandbox.launches import REFUSAL
from arena.text import one_line

MIN_SECONDS, MIN_MEMORY_MB, DISK_MB, TASKS = 20, 2048, 1024, 128
_ERROR_LINE = re.compile(r"(?im)^.*\b(error|undefined reference)\b.*$")
_NO_SHELL = 'No shell reads the build. For a *, write it as in ["sh", "-c", "g++ -o bot *.cpp"].\n'
_SANDBOX = (
    "The sandbox may have refused something. A build has only its own folder and the system's "
    "tools. It cannot use the network.\n"
)
_COMPILED_SUFFIXES = (".a", ".class", ".exe", ".gch", ".jar", ".o", ".obj")
_COMPILED_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # Linux and macOS.
_LONG_AGO = 315_619_200  # In 1980, as early as a zip file's dates go.
_SCRIPT = re.compile(r"(?i)(gnu)?makefile|.*\.(mk|sh|bash)")
_LARGEST_SCRIPT = 2**20


def build(name: str, root: Path, recipe: Recipe, limits: Limits, sandboxed: bool) -> Code:
    """Return the program in `root` ready to run. Even with no build, it gets a folder to run in."""
    allowed = BatchLimits(
        seconds=max(4 * limits.startup_seconds, MIN_SECONDS),
        memory_mb=max(limits.memory_mb, MIN_MEMORY_MB),
        disk_mb=DISK_MB,
        tasks=TASKS,
    )

    def fill(target: Path, work: Path) -> None:
        place = work.with_name(f"{key}.{secrets.token_hex(4)}")
        try:
            _copy(root, place)
            if recipe.build:
                _run_build(name, root, place, recipe, allowed, sandboxed)
                listing.keep_links_inside(place)
            _make_runnable(place)
            place.rename(target)
        except BaseException:
            scratch.remove(str(place))  # A build may leave what `rmtree` cannot remove.
            raise
        if recipe.build:  # The program may have this path compiled in, to find its libraries.
            place.symlink_to(key)

    with machine_errors(name):
        code = listing.content_hash(root)
        # Outside the sandbox, a build may have read anything, and a program may change its copy.
        parts: list[object] = [code, sandboxed]
        for tool in launches.compiler_and_helpers(recipe.compiler):
            status = Path(tool.executable).stat()
            parts += tool.executable, status.st_size, status.st_mtime
        key = json_hash(parts)
        try:
            folder = cached("programs", key, fill)
            program = Program(_built_command(recipe, folder), recipe.runtime, recipe.protocol)
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:
                raise InvalidSubmission("it has a path that is too long") from None
            raise
    snapshot = Snapshot(file_counts={str(folder): count_files(folder)})
    snapshot.watch(contents(folder))
    source = Source("", str(folder), files=(str(folder),))
    return Code(source, [code, *protocol_parts(program)], snapshot, program)


def _copy(root: Path, target: Path) -> None:
    shutil.copytree(root, target, symlinks=True, copy_function=_copy_file)
    listing.keep_links_inside(target)
    _make_runnable(target)


def _copy_file(source: str, target: str) -> None:
    """Keep the date, for make and javac. Backdate compiled code, which may be stale or foreign."""
    file, status = Path(shutil.copyfile(source, target)), Path(source).stat()
    with file.open("rb") as stream:
        start = stream.read(256)
    is_script = start.startswith(b"#!") or _SCRIPT.fullmatch(file.name)
    # A shell reads the carriage return of a Windows line end as part of the last word.
    if is_script and start.partition(b"\n")[0].endswith(b"\r") and status.st_size < _LARGEST_SCRIPT:
        file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n"))
    is_compiled = file.suffix in _COMPILED_SUFFIXES or start.startswith(_COMPILED_STARTS)
    modified = _LONG_AGO if is_compiled else status.st_mtime
    os.utime(file, (modified, modified))


def _make_runnable(folder: Path) -> None:
    """Make every file executable, since handing in loses the files' modes."""
    for file in listing.list_folder(folder).files:
        if not file.is_symlink():
            file.chmod(0o755)


def _run_build(
    name: str, root: Path, folder: Path, recipe: Recipe, limits: BatchLimits, sandboxed: bool
) -> None:
    scripts = build_scripts.text_of(recipe.build, folder)
    launch = launches.for_build(recipe.build, recipe.compiler, str(folder), limits, sandboxed)
    if not (outcome := batch.run(launch, limits)).failure:
        return
    blame.raise_unless_players_build_fault(
        name, outcome, launch, limits, recipe.compiler, scripts, lambda place: _copy(root, place)
    )
    first_error = _ERROR_LINE.search(outcome.output.replace(f"{folder}/", ""))
    cause = f": {one_line(first_error[0])}" if first_error else ""
    hint = _SANDBOX if sandboxed and REFUSAL.search(outcome.output) else ""
    if any("*" in word and word in outcome.output for word in recipe.build):
        hint = _NO_SHELL
    raise InvalidSubmission(f"its build {outcome.failure}{cause}", hint + outcome.output)


def _built_command(recipe: Recipe, folder: Path) -> tuple[str, ...]:
    """Return its command, which must start with a runtime or with a file of the built folder."""
    if recipe.runtime:
        return recipe.command
    first, *arguments = recipe.command
    if (folder / first).is_file():
        return (first if "/" in first else f"./{first}", *arguments)
    if "/" not in first:
        raise not_installed(first)
    made = " after its build" if recipe.build else ""
    raise InvalidSubmission(f"its command runs {first}, which is not there{made}")
