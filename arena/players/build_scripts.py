"""Finding the installed tools that a submission's build names, in its command or its scripts."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from arena.sandbox import launches
from arena.sandbox.blame.build_trace import WORD
from arena.sandbox.installations import is_toolchain
from arena.sandbox.runtimes import Runtime, shebang
from arena.sandbox.toolchains import CALLED_BY_TOOLS, is_known, toolchain

_SCRIPT = re.compile(r"(?i)(gnu)?makefile|.*\.(mk|sh)|CMakeLists\.txt|package\.json|maven\.config")
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
_MOST_FILES, _MOST_CHARACTERS, _MOST_TOOLS = 2000, 100_000, 32


def text_of(build: Sequence[str], folder: Path) -> str:
    """Return the command, the files that it names, and the scripts in the top two levels."""
    text = " ".join(build)
    named = [folder / word for word in re.findall(r"[\w./-]+", text)]
    near = (file for pattern in ("*", "*/*") for file in islice(folder.glob(pattern), _MOST_FILES))
    for file in dict.fromkeys([*named, *sorted(f for f in near if _SCRIPT.fullmatch(f.name))]):
        with suppress(OSError):
            if file.is_file() and file.resolve().is_relative_to(folder):
                with file.open(errors="replace") as stream:
                    text += "\n" + stream.read(max(_MOST_CHARACTERS - len(text), 0))
    return text


def with_helpers(compiler: Runtime, build: Sequence[str], folder: Path) -> Runtime:
    """Return the build's first program, with the others that it may call.

    Every build gets the system's tools. Others must be toolchains, since it can read their files.
    """
    on_path = {file.name for each in os.get_exec_path() for file in Path(each).glob("*")}
    words = dict.fromkeys(WORD.findall(text_of(build, folder)))
    names = [word for word in words if word in on_path and _needs_files(word)]
    del names[_MOST_TOOLS:]
    if shebang(Path(compiler.executable)) or not toolchain(compiler.name).empty_project:
        names += CALLED_BY_TOOLS
    return compiler._replace(helpers=tuple(launches.installed(dict.fromkeys(names))))


def _needs_files(name: str) -> bool:
    if not (found := shutil.which(name)) or str(Path(found).resolve().parent) in _SYSTEM_FOLDERS:
        return False
    return is_known(name) or name == "cargo" or is_toolchain(Path(found))
