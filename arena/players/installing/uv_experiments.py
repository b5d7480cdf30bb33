"""The runs of uv that tell why an installation failed. `blame.installs` draws the conclusions."""

import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from arena.players.installing.uv_and_git import pip_install
from arena.sandbox.blame.installs import ToolFailure

_EMPTY_PACKAGE = "arena-probe"


class UvExperiments:
    """The `Experiments` of `blame.installs`, made with the real uv."""

    def __init__(self, home: Path, folder: Path) -> None:
        self._home = home
        self.folder = folder

    def install_empty_wheel(self) -> ToolFailure | None:
        return self._try("--offline", str(_write_empty_wheel(self._new_folder())))

    def has_index(self) -> bool:
        """Offer uv one more index. Whichever setting turns the indexes off also hides this one."""
        (package := self._new_folder() / _EMPTY_PACKAGE).mkdir()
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
    with zipfile.ZipFile(path := folder / "arena_probe-0-py3-none-any.whl", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"arena_probe-0.dist-info/{name}", text)
    return path
