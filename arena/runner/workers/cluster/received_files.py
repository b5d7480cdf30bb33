"""A worker's copy of the players' files. Each content is stored once, and linked into place."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from arena.runner.workers.cluster.shipment import Batch, Piece

# In a process of its own, since a submitted file can exhaust the compiler. The import system
# corrects the file's name in the bytecode, so one copy serves every place.
_COMPILE = """
import py_compile, sys
unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
for name in sys.stdin.read().split():
    py_compile.compile(name, name + ".pyc", quiet=2, invalidation_mode=unchecked)
"""


class ReceivedFiles:
    """Every method may be called again with the same arguments, as after a lost answer."""

    def __init__(self, worker_folder: Path, run: str) -> None:
        self._root = worker_folder.resolve() / run
        self._by_hash = self._root / "by-hash"
        self.game_folder = self._root / "game"
        self._root.mkdir(mode=0o700)
        self._by_hash.mkdir()

    def local_path(self, path: str) -> str:
        """Keep the organizer's layout, so that relative paths mean the same."""
        return str(Path(self._root, "files", *Path(path).parts[1:]))

    def place(self, batch: Batch) -> list[str]:
        """Put a batch's files in place, or return the hashes that must be sent first."""
        # Dask gives the workers on one machine folders side by side.
        pattern = f"*/{self._root.name}/{self._by_hash.name}"
        neighbors = list(self._root.parents[1].glob(pattern))
        hashes = dict.fromkeys(entry.sha256 for entry in batch.entries)
        if missing := [name for name in hashes if not self._obtain(name, neighbors)]:
            return missing
        modules = {entry.sha256 for entry in batch.entries if entry.name.endswith(".py")}
        self._compile([name for name in modules if not self._obtain(f"{name}.pyc", neighbors)])
        for name, sha256 in batch.entries:
            file = Path(self.local_path(batch.root), name)
            _link(self._by_hash / sha256, file)
            if (bytecode := self._by_hash / f"{sha256}.pyc").exists() and file.suffix == ".py":
                cached = f"{file.stem}.{sys.implementation.cache_tag}.pyc"
                _link(bytecode, file.parent / "__pycache__" / cached)
        for name, target in batch.links.items():
            link = Path(self.local_path(batch.root), name)
            link.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                link.symlink_to(target)
        return []

    def add(self, pieces: Iterable[Piece]) -> None:
        for sha256, offset, data, is_last in pieces:
            partial = self._by_hash / f"{sha256}.part"
            if not (self._by_hash / sha256).exists():
                with partial.open("r+b" if partial.exists() else "wb") as stream:
                    stream.seek(offset)
                    stream.write(data)
                if is_last:
                    partial.replace(self._by_hash / sha256)

    def _obtain(self, name: str, neighbors: list[Path]) -> bool:
        """Say whether a file is here, after taking it from another worker if need be."""
        for folder in neighbors:
            with suppress(OSError):
                os.link(folder / name, self._by_hash / name)
                return True
        return (self._by_hash / name).exists()

    def _compile(self, hashes: list[str]) -> None:
        """A file that does not compile gets no bytecode, and fails when it is imported."""
        if hashes:
            command = [sys.executable, "-I", "-S", "-c", _COMPILE]
            names = " ".join(hashes).encode()
            subprocess.run(command, cwd=self._by_hash, input=names, capture_output=True)

    def remove(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)


def _link(stored: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(stored, place)
    except FileExistsError:
        pass
    except OSError:  # The file system has no hard links, or no more for this file.
        shutil.copyfile(stored, place)
