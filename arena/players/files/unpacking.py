"""Writing what an author handed in into one folder, within the limits and nowhere else."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count, islice
from pathlib import Path, PurePath, PurePosixPath

from arena.players.files import listing, zips
from arena.players.files.archives import InvalidSubmission, SizeLimit
from arena.players.files.hand_in import CODE, File, HandIn, usable_name
from arena.text import one_line

MAX_NESTED_ZIPS = 3
_LONGEST_PATH = 700


class Unpacker:
    """The limits hold for the whole submission, however many zip files are nested in it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._files = 0
        self._depths: dict[Path, int] = {}
        """For each file that came out of a zip file, how many zip files it was nested in."""
        self._links: dict[Path, str] = {}

    def add(self, hand_in: HandIn) -> None:
        """Write the files under their original names, and unpack the zip files that hold code."""
        files = _content(hand_in.files())
        self._size_limit = SizeLimit("it", sum(file.packed_size for file in files))
        written = self._write(files, self._root)
        for path in written:
            is_handed_in = path.parent == self._root and path.suffix == ".zip"
            if is_handed_in and (len(written) == 1 or holds_code(path)):
                self.unzip(path)

    def unzip(self, path: Path) -> Path:
        """Replace a zip file or a wheel by its contents, and return the folder that has them."""
        depth = self._depths.get(path, 0) + 1
        if depth > MAX_NESTED_ZIPS:
            raise InvalidSubmission(f"it has zip files nested more than {MAX_NESTED_ZIPS} deep")
        with zips.opened(path) as archive:
            files, folder = _content(zips.members(archive)), path.parent
            if any(os.path.lexists(folder / top) for top in {file.path[0] for file in files}):
                choices = (folder / f"{path.stem}-{number}" for number in count(1))
                folder = next(choice for choice in choices if not os.path.lexists(choice))
            self._depths |= dict.fromkeys(self._write(files, folder), depth)
        path.unlink()
        return folder

    def make_links(self) -> None:
        """Links come last, so that nothing is written or read through one."""
        for link, target in self._links.items():
            with suppress(OSError, ValueError):  # Its name is taken, or this system has no links.
                link.symlink_to(target)
        listing.keep_links_inside(self._root)

    def _write(self, files: Sequence[File], folder: Path) -> list[Path]:
        self._count([file.size for file in files])
        targets = {self._target(file.path, folder): file for file in files}
        self._count([0 for _ in islice(_folders(files), listing.MAX_FILES + 1)])
        for target, file in targets.items():
            with zips.damage_explained(target.name):
                target.parent.mkdir(parents=True, exist_ok=True)
                if file.open:
                    with file.open() as source, target.open("wb") as copy:
                        shutil.copyfileobj(source, copy)
                    os.utime(target, (file.modified, file.modified))
                elif file.link:
                    self._links[target] = file.link
                else:
                    target.mkdir(exist_ok=True)
        return [target for target, file in targets.items() if file.open]

    def _count(self, sizes: Sequence[int]) -> None:
        self._files += len(sizes)
        if self._files > listing.MAX_FILES:
            raise InvalidSubmission(
                f"it is beyond the limit of {listing.MAX_FILES:,} files and folders"
            )
        self._size_limit.add(sizes)

    def _target(self, path: tuple[str, ...], folder: Path) -> Path:
        # On Windows, a colon starts a drive or a stream.
        if ".." in path or (os.name == "nt" and ":" in "".join(path)):
            raise InvalidSubmission(
                f'it has the path "{one_line("/".join(path), 100)}", which leads out of its '
                "folder. Zip the folder that holds all your files"
            )
        if len(folder.relative_to(self._root).parts) + len(path) - 1 > listing.MAX_DEPTH:
            raise InvalidSubmission(f"its folders are nested more than {listing.MAX_DEPTH} deep")
        target = folder.joinpath(*path[:-1], usable_name(path[-1]))
        if len(os.fsencode(target.relative_to(self._root))) > _LONGEST_PATH:
            raise InvalidSubmission(f"it has a path of more than {_LONGEST_PATH} characters")
        return target


def _folders(files: Iterable[File]) -> Iterator[tuple[str, ...]]:
    """Yield each folder that writing these files would make."""
    seen: set[tuple[str, ...]] = {()}
    for file in files:
        folder = file.path
        while (folder := folder[:-1]) not in seen:
            seen.add(folder)
            yield folder


def _content(files: Sequence[File]) -> list[File]:
    """Leave out the same files as `listing.list_submission` does in a folder."""
    deepest = listing.MAX_DEPTH + 1
    names = {file.path[:end] for file in files for end in range(deepest)}

    def exists(path: PurePath) -> bool:
        return path.parts in names

    @cache
    def is_content(path: tuple[str, ...]) -> bool:
        if not path:
            return True
        return is_content(path[:-1]) and not listing.is_left_out(PurePosixPath(*path), exists)

    return [file for file in files if file.path and is_content(file.path[:deepest])]


def holds_code(path: Path) -> bool:
    """A zip file beside the code may be data, such as a saved model."""
    with zips.opened(path) as archive:
        return any(usable_name(file.path[-1]).endswith(CODE) for file in zips.members(archive))
