"""Finding an installed runtime or compiler, and the files that it needs to read."""

import glob
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.sandbox.toolchains import family, toolchain
from arena.text import one_line

_ASK_SECONDS = 60
_LIBRARY_FOLDERS = ("lib", "lib64", "libexec")
_TOOL_FOLDERS = ("bin", "include", "*-linux-*")
_OPENSSL_SETTINGS = ("/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies")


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


def find(name: str) -> Runtime:
    """Return the program that this name or absolute path stands for, or raise `ArenaError`."""
    return _find(name, os.environ.get("PATH", os.defpath))


@cache
def _find(name: str, search_path: str) -> Runtime:
    # A relative entry would find whatever lies in the current folder, which may be a submission.
    folders = [entry for entry in search_path.split(os.pathsep) if Path(entry).is_absolute()]
    if not (found := shutil.which(name, path=os.pathsep.join(folders))):
        raise ArenaError(f'"{one_line(name)}" is not installed, or is not on the PATH.')
    executable = _behind_version_manager(Path(found))
    real = executable.resolve()
    libraries = _shared_libraries(real)
    interpreters = [find(word) for word in shebang(real)[:1]]
    prefixes = _prefixes(executable, real)
    readable = [
        *_inside(prefixes, [*_LIBRARY_FOLDERS, "pyvenv.cfg"]),
        # In ~/.local, that folder holds the user's own data.
        *_inside((p for p in prefixes if p.name != ".local"), [f"share/{_stem(name)}*"]),
        *(path for prefix in prefixes for path in _java_settings(prefix)),
        *filter(os.path.exists, _OPENSSL_SETTINGS),
        *libraries,
        *(path for interpreter in interpreters for path in interpreter.readable),
    ]
    runnable = [
        str(real),
        *(path for path in libraries if Path(path).name.startswith(("ld-", "ld.so"))),
        *(path for interpreter in interpreters for path in interpreter.runnable),
    ]
    tools = _inside(prefixes, [*_LIBRARY_FOLDERS, *_TOOL_FOLDERS])
    return Runtime(name, str(executable), tuple(runnable), tuple(readable), tuple(tools))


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
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ASK_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return os.fsdecode(done.stdout + done.stderr)


def _shared_libraries(executable: Path) -> list[str]:
    """Some package managers keep each library in a folder of its own."""
    paths = re.findall(r"(?m)^\s*(?:\S+ => )?(/.+) \(0x", _output(["ldd", str(executable)]))
    return list(filter(os.path.exists, paths))


def _prefixes(executable: Path, real: Path) -> list[Path]:
    """Return the folders that the program is installed in. The user's home never counts as one."""
    prefixes = [real.parents[1]] if real.parent.name == "bin" else []
    if (executable.parent.parent / "pyvenv.cfg").is_file():
        prefixes.append(executable.parent.parent.resolve())
    return [prefix for prefix in prefixes if not _holds_home(prefix)]


def _holds_home(folder: Path) -> bool:
    is_system = folder == Path("/usr")  # Some systems have /usr/home.
    return not is_system and Path(os.path.expanduser("~")).resolve().is_relative_to(folder)  # noqa: PTH111


def _inside(prefixes: Iterable[Path], patterns: list[str]) -> list[str]:
    found = (path for prefix in prefixes for each in patterns for path in prefix.glob(each))
    return [str(path) for path in found if path.exists() and not _holds_home(path.resolve())]


def _stem(name: str) -> str:
    return glob.escape(family(name)) or "-"


def _java_settings(prefix: Path) -> Iterator[str]:
    """Yield a JDK's settings. A distribution keeps them under /etc, and links to each."""
    if (prefix / "release").is_file():
        yield from _inside([prefix], ["conf", "release", "jre"])
        links = (path for part in ("conf", "lib") for path in (prefix / part).rglob("*"))
        yield from (str(link) for link in links if link.is_symlink() and link.is_file())
