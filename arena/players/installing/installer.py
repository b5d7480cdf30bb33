"""Installing a submission's dependencies, and building a project's wheel, with uv.

Not with pip: it runs a dependency's build script in spite of `--only-binary :all:`.
"""

import hashlib
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from arena.players.files import archives
from arena.players.files.archives import InvalidSubmission
from arena.players.files.cache import cached
from arena.players.files.snapshot import Snapshot, contents, json_hash
from arena.players.installing.uv_and_git import build_wheel, git, pip_install
from arena.sandbox import scratch
from arena.sandbox.blame import installs as blame
from arena.sandbox.blame.installs import ToolFailure
from arena.text import describe_error

_EMPTY_PACKAGE = "arena-probe"


def install(requirements: Sequence[str], home: Path, name: str, package: str) -> Path:
    """Return a folder that holds these packages and what they need. None of their code has run.

    The submission's own `package` is left out, since one of its name on an index is a stranger's.
    """
    requirements = sorted(set(requirements))

    def fill(target: Path, work: Path) -> None:
        uv = UvExperiments(home, work)
        arguments = ["--compile-bytecode", *requirements]
        step = partial(pip_install, home, work, target, arguments, excluded=package)
        if failure := _failure(name, step, target, uv):
            blame.raise_unless_players_install_fault(failure, requirements, uv)
            raise InvalidSubmission(f"it cannot be installed: {failure}")
        target.mkdir(exist_ok=True)  # The markers may have left nothing to install.

    with blame.machine_errors(name):
        return cached("installed", json_hash([package, requirements]), fill)


def _failure(
    name: str, step: Callable[[], None], target: Path, uv: "UvExperiments"
) -> ToolFailure | None:
    """Run a step. Return its failure if it times out or fails twice on a working machine."""
    for is_last_try in (False, True):
        try:
            step()
            break
        except ToolFailure as failure:
            scratch.remove(str(target))
            blame.rule_out_machine_and_index(name, failure, uv)
            if is_last_try or failure.status is None:
                return failure
    return None


def build(source: Path | str, home: Path) -> Path:
    """Build a wheel from a folder, an archive or a `git+` URL. This runs the author's code."""
    name = source if isinstance(source, str) else source.name
    with (
        blame.machine_errors(name),
        tempfile.TemporaryDirectory(prefix="arena-build-") as temporary,
    ):
        copy = Path(temporary, "source")
        project = _clone(source, copy) if isinstance(source, str) else _unpack(source, copy)
        place = hashlib.sha256(os.fsencode(project.relative_to(copy).as_posix())).hexdigest()[:8]

        def fill(target: Path, work: Path) -> None:
            step = partial(build_wheel, home, work, project, target)
            if failure := _failure(name, step, target, UvExperiments(home, work)):
                raise InvalidSubmission(f"it cannot be built: {failure}")

        # .git is kept for tools that take the version from it, but it is not hashed.
        is_archive = isinstance(source, Path) and source.is_file()
        files = {f for f in contents(copy) if is_archive or ".git" not in f.relative_to(copy).parts}
        key = Snapshot().digest([copy], only=files) + place
        return next(cached("built", key, fill).glob("*.whl"))


def _unpack(source: Path, copy: Path) -> Path:
    """Copy a project, so that building leaves nothing in the submission. Return its root."""
    try:
        if source.is_dir():
            shutil.copytree(source, copy, symlinks=True, ignore=partial(_build_artifacts, source))
        else:
            archives.unpack(source, copy)
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        blame.raise_unless_players_read_fault(source.name, error)
        raise InvalidSubmission(
            f"{source.name} cannot be unpacked: {describe_error(error)}"
        ) from None
    for root in [copy, *sorted(copy.glob("*/"))]:
        if (root / "pyproject.toml").exists() or (root / "setup.py").exists():
            return root
    raise InvalidSubmission(f"{source.name} has no pyproject.toml")


def _build_artifacts(root: Path, folder: str, names: list[str]) -> list[str]:
    """Name the caches and build output in a project's folder, which are not its content."""
    anywhere = shutil.ignore_patterns("__pycache__", "*.egg-info", ".*_cache", ".venv")
    on_top = ["build", "dist", "results", "venv"] if Path(folder) == root else []
    return [*anywhere(folder, names), *on_top]


def _clone(url: str, copy: Path) -> Path:
    """Check out `git+URL[@revision][#subdirectory=folder]`, and return the project's root."""
    parts = urlsplit(url.removeprefix("git+"))
    path, _, revision = parts.path.partition("@")
    address = f"{parts.scheme}://{parts.netloc}{path}"
    try:
        git(copy.parent, "clone", "--quiet", "--", address, copy)
    except ToolFailure as failure:
        blame.raise_unless_players_clone_fault(address, failure, copy.parent)
        raise InvalidSubmission(f"it cannot be cloned: {failure}") from None
    try:
        if revision:
            git(copy, "checkout", "--quiet", revision.lstrip("-"), "--")
    except ToolFailure as failure:
        blame.rule_out_machine(copy.as_uri(), failure, copy.parent)
        raise InvalidSubmission(f"it cannot be checked out: {failure}") from None
    return copy / parse_qs(parts.fragment).get("subdirectory", [""])[0].lstrip("/")


class UvExperiments:
    """The runs of uv that tell why an installation failed. `blame.installs` judges them."""

    def __init__(self, home: Path, folder: Path) -> None:
        self._home = home
        self.folder = folder

    def install_empty_wheel(self) -> ToolFailure | None:
        return self._try("--offline", str(_write_empty_wheel(self._new_folder())))

    def has_index(self) -> bool:
        """Say whether uv uses indexes. Any setting that turns them off hides a test index too."""
        package = self._new_folder() / _EMPTY_PACKAGE
        package.mkdir()
        wheel = _write_empty_wheel(package).name
        (package / "index.html").write_text(f'<a href="{wheel}">{wheel}</a>')
        only_that = "--index", package.parent.as_uri(), "--offline"
        return not self._try("--dry-run", "--no-cache", *only_that, _EMPTY_PACKAGE)

    def download(self, package: str) -> ToolFailure | None:
        return self._try("--no-deps", "--no-cache", package, find_links=False)

    def look_up(self, requirements: Sequence[str]) -> ToolFailure | None:
        return self._try("--dry-run", "--no-deps", *requirements)

    def resolve(self, requirements: Sequence[str]) -> ToolFailure | None:
        return self._try("--dry-run", *requirements)

    def install(self, requirements: Sequence[str]) -> ToolFailure | None:
        return self._try(*requirements)

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def _try(self, *arguments: str, find_links: bool = True) -> ToolFailure | None:
        with tempfile.TemporaryDirectory(dir=self.folder) as work:
            try:
                pip_install(self._home, Path(work), Path(work, "target"), arguments, find_links)
            except ToolFailure as failure:
                return failure
        return None


def _write_empty_wheel(folder: Path) -> Path:
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {_EMPTY_PACKAGE}\nVersion: 0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    path = folder / "arena_probe-0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"arena_probe-0.dist-info/{name}", text)
    return path
