"""Building and installing submissions with uv, each apart, cached by content.

Not with pip: it runs a dependency's build script in spite of `--only-binary :all:`.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from uv import find_uv_bin

from arena.players.files import digest
from arena.players.wheels import InvalidSubmission, Wheel, read_wheel
from arena.text import describe_error, one_line

_TIMEOUT_SECONDS = 600
_PIP_TO_UV = {"PIP_INDEX_URL": "UV_DEFAULT_INDEX"}


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return (base / "arena" / f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}").resolve()


def install(wheel: Wheel) -> Path:
    """Return a folder that holds the wheel and its dependencies. None of their code has run."""
    if wheel.reason:
        raise InvalidSubmission(wheel.reason)

    def fill(target: Path, work: Path) -> None:
        shutil.copyfile(wheel.path, work / wheel.proper_file_name)
        # Arena supplies itself. A package of that name on an index could be anyone's.
        (work / "excludes.txt").write_text("frog-arena\n")
        _uv(
            "cannot be installed",
            work,
            *("pip", "install", "--quiet", "--target", target),
            *("--no-build", "--excludes", "excludes.txt"),
            # Copies, because links into uv's cache would be shared between submissions.
            *("--link-mode", "copy", "--compile-bytecode", f"./{wheel.proper_file_name}"),
        )

    return _cached("installed", digest([wheel.path]), fill)


def build(source: Path | str) -> Wheel:
    """Build a wheel from a folder, an archive or a `git+` URL. This runs the author's code."""
    with tempfile.TemporaryDirectory(prefix="arena-build-") as temporary:
        copy = Path(temporary, "source")
        project = _clone(source, copy) if isinstance(source, str) else _unpack(source, copy)
        place = hashlib.sha256(bytes(project.relative_to(copy))).hexdigest()[:8]

        def fill(target: Path, work: Path) -> None:
            _uv("cannot be built", work, "build", "--wheel", "--out-dir", target, project)

        return read_wheel(next(_cached("built", digest([copy]) + place, fill).glob("*.whl")))


def _cached(kind: str, key: str, fill: Callable[[Path, Path], None]) -> Path:
    """Return the cache's folder for `key`. It appears whole or not at all."""
    folder = cache_folder() / kind / key
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="partial-", dir=folder.parent) as work:
            fill(Path(work, "target"), Path(work))
            try:
                Path(work, "target").rename(folder)
            except OSError:
                if not folder.exists():  # Otherwise another run was quicker.
                    raise
    return folder


def _unpack(source: Path, copy: Path) -> Path:
    """Copy a project, so that building leaves nothing in the submission. Return its root."""
    try:
        if source.is_dir():
            shutil.copytree(source, copy, symlinks=True, ignore=_build_artifacts(source))
        elif zipfile.is_zipfile(source):
            shutil.unpack_archive(source, copy, "zip")
        else:
            with tarfile.open(source) as archive:
                archive.extractall(copy, filter="data")
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise InvalidSubmission(
            f"{source.name} cannot be unpacked: {describe_error(error)}"
        ) from None
    roots = [copy, *sorted(copy.glob("*/"))]
    marked = [r for r in roots if (r / "pyproject.toml").exists() or (r / "setup.py").exists()]
    if not marked:
        raise InvalidSubmission(f"{source.name} has no pyproject.toml")
    return marked[0]


def _build_artifacts(root: Path) -> Callable[[str, list[str]], list[str]]:
    """Return a filter for the caches and build output in a project, which are not its content."""
    anywhere = shutil.ignore_patterns("__pycache__", "*.egg-info", ".*_cache", ".git", ".venv")
    on_top = ["build", "dist", "results", "venv"]
    return lambda folder, names: [*anywhere(folder, names), *on_top * (Path(folder) == root)]


def _clone(url: str, copy: Path) -> Path:
    """Check out `git+URL[@revision][#subdirectory=folder]`, and return the project's root."""
    parts = urlsplit(url.removeprefix("git+"))
    path, _, revision = parts.path.partition("@")
    address = f"{parts.scheme}://{parts.netloc}{path}"
    _run("cannot be cloned", copy.parent, "git", "clone", "--quiet", "--", address, copy)
    if revision:
        _run("cannot be cloned", copy, "git", "checkout", "--quiet", revision.lstrip("-"), "--")
    shutil.rmtree(copy / ".git")
    return copy / parse_qs(parts.fragment).get("subdirectory", [""])[0].lstrip("/")


def _uv(failure: str, folder: Path, *arguments: str | Path) -> None:
    _run(failure, folder, find_uv_bin(), *arguments, "--python", sys.executable)


def _run(failure: str, folder: Path, *command: str | Path) -> None:
    carried = {uv: os.environ[pip] for pip, uv in _PIP_TO_UV.items() if pip in os.environ}
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={**carried, **os.environ, "GIT_TERMINAL_PROMPT": "0", "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InvalidSubmission(f"it {failure} within {_TIMEOUT_SECONDS} seconds") from None
    except FileNotFoundError:
        raise InvalidSubmission(f"it {failure}: {command[0]} is not installed") from None
    if done.returncode:
        reason = one_line(done.stderr.decode(errors="replace"), limit=10_000)
        if len(reason) > 700:  # The end of a build's output explains the most.
            reason = f"{reason[:200]} ... {reason[-500:]}"
        raise InvalidSubmission(f"it {failure}: {reason}")
