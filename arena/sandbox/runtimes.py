"""Finding an installed runtime or compiler, and the files that it needs to read."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.sandbox.installations import installation
from arena.sandbox.toolchains import toolchain
from arena.text import one_line

_ASK_SECONDS = 60
_GAMES = "/usr/games"  # Debian has its chess engines there, and leaves it off root's PATH.


class Runtime(NamedTuple):
    """An installed program: an interpreter, a virtual machine or a compiler."""

    name: str
    """As the command has it."""
    executable: str
    """The program itself, or a link to it. Some look at the name that they were called by."""
    runnable: tuple[str, ...]
    readable: tuple[str, ...]
    tools: tuple[str, ...]
    """The folders that only a build may use."""
    closed: tuple[str, ...] = ()
    """The private files within all of those."""
    helpers: tuple["Runtime", ...] = ()
    """The other programs that a build with this one may call."""


def find(name: str) -> Runtime:
    """Return the program that this name or absolute path stands for, or raise `ArenaError`."""
    return _find(name, os.environ.get("PATH", os.defpath))


@cache
def _find(name: str, search_path: str) -> Runtime:
    # A relative entry would find whatever lies in the current folder, which may be a submission.
    folders = [entry for entry in search_path.split(os.pathsep) if Path(entry).is_absolute()]
    if not (found := shutil.which(name, path=os.pathsep.join(folders))):
        if game := shutil.which(name, path=_GAMES):
            raise ArenaError(f'"{name}" is not on the PATH. Add {_GAMES} to it, or write "{game}".')
        raise ArenaError(f'"{one_line(name)}" is not installed, or is not on the PATH.')
    executable = _behind_version_manager(Path(found))
    real = executable.resolve()
    libraries = _shared_libraries(real)
    loaders = [path for path in libraries if Path(path).name.startswith(("ld-", "ld.so"))]
    readable, tools, closed = installation(Path(found), executable)
    readable += tuple(libraries)
    runnable = (str(real), *loaders)
    if words := shebang(real):
        interpreter = find(words[0])
        runnable += interpreter.runnable
        readable += interpreter.readable
        closed += interpreter.closed
    return Runtime(name, str(executable), runnable, readable, tools, closed)


def shebang(file: Path) -> list[str]:
    """Return the interpreter that a script's first line names, with its options, if it has one."""
    if not os.path.isfile(file):  # noqa: PTH113  # Reading a pipe may never end.
        return []
    with suppress(OSError), file.open("rb") as stream:
        if (line := stream.readline(256)).startswith(b"#!"):
            words = line[2:].replace(b"\0", b" ").decode(errors="replace").split()
            if words and Path(words[0]).name == "env":
                return [word for word in words[1:] if word != "-S"]
            return words
    return []


def _behind_version_manager(found: Path) -> Path:
    if found.name == "cargo" and (rustc := found.with_name("rustc")).exists():
        cargo = _behind_version_manager(rustc).with_name("cargo")
        return cargo if cargo.exists() else found
    if not (location := toolchain(found.name).location):
        return found
    output = _output([str(found), *location.question])
    for answer in re.findall(rf"(?m)^\s*{location.answer}$", output):
        if (executable := Path(location.executable.format(answer=answer))).is_file():
            return executable
    raise ArenaError(f"{found} does not work: {one_line(output[-300:]).rstrip('.')}.")


def _output(command: list[str]) -> str:
    """Run one of the organizer's own programs, with arguments that no player has chosen."""
    env = {**os.environ, "GOTOOLCHAIN": "local"}  # Or a go.mod here could have Go fetch another.
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ASK_SECONDS, env=env
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return os.fsdecode(done.stdout + done.stderr)


def _shared_libraries(executable: Path) -> list[str]:
    """Some package managers keep each library in a folder of its own."""
    paths = re.findall(r"(?m)^\s*(?:\S+ => )?(/.+) \(0x", _output(["ldd", str(executable)]))
    return list(filter(os.path.exists, paths))
