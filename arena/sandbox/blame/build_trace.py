"""Repeating a failed build in its sandbox, to see which tools were missing or failed.

Each program on the build's PATH gets a stand-in, which runs it and notes a failure. So does each
word at the end of the failed build's output, in case it is the name of a missing tool.
"""

import os
import re
import shlex
import tempfile
from collections.abc import Callable, Container
from pathlib import Path
from typing import NamedTuple

from arena.sandbox import batch, scratch
from arena.sandbox.batch import BatchLimits
from arena.sandbox.launcher import Launch

WORD = re.compile(r"(?<![\w./-])\w[\w.+-]{0,99}(?![\w/])", re.ASCII)
"""What could be the name of a program on the PATH."""
_LAST_LINES, _MOST_WORDS, _MOST_SUSPECTS = 5, 200, 8
# Each start empties the file, so what is left in it are the failures that ended the build.
_INSTALLED = """\
#!/bin/sh
: > {notes}
{program} "$@" && exit
status=$?
echo {name} >> {notes}
exit $status
"""
_MISSING = "#!/bin/sh\necho {name} >> {notes}\nexit 127\n"


class Trace(NamedTuple):
    missing: list[str]
    failed: list[str]


def trace(
    launch: Launch, limits: BatchLimits, output: str, copy_to: Callable[[Path], None]
) -> Trace:
    installed = _programs(launch.environment["PATH"])
    words = WORD.findall("\n".join(output.splitlines()[-_LAST_LINES:]))[-_MOST_WORDS:]
    # One of its own files, called without ./, is its author's mistake.
    unknown = set(words) - {*installed, *os.listdir(launch.folder)}  # noqa: PTH208
    work = Path(tempfile.mkdtemp(prefix="trace-"))
    stand_ins, copy = work / "bin", work / "copy"
    try:
        stand_ins.mkdir()
        copy_to(copy)
        missing, failed = copy / ".arena-missing", copy / ".arena-failed"
        for name in [*installed, *unknown]:
            script, notes = (_INSTALLED, failed) if name in installed else (_MISSING, missing)
            values = {"name": name, "notes": notes, "program": installed.get(name)}
            quoted = {key: shlex.quote(str(value)) for key, value in values.items()}
            (stand_ins / name).write_text(script.format(**quoted))
            (stand_ins / name).chmod(0o700)
        traced = launch._replace(
            folder=str(copy),
            environment={**launch.environment, "PATH": str(stand_ins)},
            runnable=[*launch.runnable, str(stand_ins)],
        )
        batch.run(traced, limits)
        return Trace(_noted(missing, unknown), _noted(failed, installed))
    finally:
        scratch.remove(str(work))


def _programs(search_path: str) -> dict[str, Path]:
    """Return the first program of each name."""
    folders = reversed(search_path.split(os.pathsep))
    files = (file for folder in folders for file in Path(folder).glob("*"))
    return {f.name: f for f in files if WORD.fullmatch(f.name) and os.access(f, os.X_OK)}


def _noted(notes: Path, names: Container[str]) -> list[str]:
    """The build could write this file too, so it is untrusted."""
    if notes.is_symlink() or not notes.is_file():
        return []
    with notes.open(errors="replace") as stream:
        noted = dict.fromkeys(stream.read(4096).split())
    return [name for name in noted if name in names][:_MOST_SUSPECTS]
