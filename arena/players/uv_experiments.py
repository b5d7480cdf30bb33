"""The runs of uv that tell why an installation failed. `blame.installs` draws the conclusions."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from arena.blame.installs import ToolFailure
from arena.players.uv_and_git import pip_install
from arena.players.wheels import EMPTY_PACKAGE, write_empty_wheel


class UvExperiments:
    """The `Experiments` of `blame.installs`, made with the real uv."""

    def __init__(self, home: Path, folder: Path) -> None:
        self._home = home
        self.folder = folder

    def install_empty_wheel(self) -> ToolFailure | None:
        return self.install_alone(write_empty_wheel(self._new_folder()))

    def install_alone(self, wheel: Path) -> ToolFailure | None:
        return self._try("--no-deps", "--offline", str(wheel))

    def has_index(self) -> bool:
        """Offer uv one more index. Whichever setting turns the indexes off also hides this one."""
        (package := self._new_folder() / EMPTY_PACKAGE).mkdir()
        wheel = write_empty_wheel(package).name
        (package / "index.html").write_text(f'<a href="{wheel}">{wheel}</a>')
        only_that = "--index", package.parent.as_uri(), "--offline"
        return not self._try("--dry-run", "--no-cache", *only_that, EMPTY_PACKAGE)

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
