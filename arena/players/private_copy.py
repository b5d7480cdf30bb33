"""The files of a submitted folder, which are untrusted, and a copy of them."""

import os
import shutil
from collections.abc import Callable, Container
from pathlib import Path
from typing import NamedTuple

from arena.players.archives import InvalidSubmission
from arena.players.snapshot import file_hash, json_hash
from arena.sandbox.limits import MB

_MAX_MB, MAX_FILES, MAX_DEPTH = 2048, 50_000, 50
MARKS = ("games.sqlite", "CACHEDIR.TAG", "pyvenv.cfg")
"""A folder with one of these is a saved run, which holds a seed, or a cache or an environment."""
_LEFTOVERS = frozenset(
    {".git", ".hg", ".venv", "__pycache__", ".DS_Store", "__MACOSX", ".ipynb_checkpoints"}
)
_COMPILED_SUFFIXES = (".a", ".class", ".exe", ".gch", ".jar", ".o", ".obj")
_COMPILED_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # Linux and macOS.
_LONG_AGO = 315_619_200  # In 1980, as early as a zip file's dates go.


class Listing(NamedTuple):
    files: list[Path]
    folders: list[Path]


def is_leftover(name: str) -> bool:
    """Say whether a tool or an operating system made this file or folder, and not an author."""
    return name in _LEFTOVERS or name.startswith("._")


def list_submission(root: Path, hidden: Container[Path]) -> Listing:
    """List what counts as a submission: not its history, caches and runs, nor a hidden path."""

    def is_content(path: Path) -> bool:
        if is_leftover(path.name) or path.resolve() in hidden:
            return False
        return not any(os.path.lexists(path / mark) for mark in MARKS)

    listing = list_folder(root, is_content)
    plain = {file for file in listing.files if not file.is_symlink()}
    # A link must not bring in what lies outside, or what has been left out.
    return listing._replace(files=[file for file in listing.files if file.resolve() in plain])


def list_folder(root: Path, is_wanted: Callable[[Path], bool] = bool) -> Listing:
    """List the regular files, and links to them, in order. Links to folders are not followed."""
    files, folders, size = [], [root], 0
    for folder in folders:
        if len(folder.relative_to(root).parts) > MAX_DEPTH:
            raise InvalidSubmission(f"its folders are nested more than {MAX_DEPTH} deep")
        for path in folder.iterdir():
            if os.path.isfile(path) and is_wanted(path):  # noqa: PTH113
                files.append(path)
                size += path.stat().st_size
            elif not path.is_symlink() and path.is_dir() and is_wanted(path):
                folders.append(path)
            if size > _MAX_MB * MB or len(files) + len(folders) > MAX_FILES:
                raise InvalidSubmission(
                    f"it is beyond the limit of {_MAX_MB:,} MB or {MAX_FILES:,} files"
                )
    return Listing(sorted(files, key=lambda file: file.parts), folders)


def content_hash(root: Path, listing: Listing) -> str:
    names = [[file.relative_to(root).as_posix(), file_hash(file)] for file in listing.files]
    return json_hash(names)


def copy(root: Path, listing: Listing, target: Path) -> None:
    """Make and javac go by dates. Compiled code may be stale or foreign, so it is made old."""
    for folder in listing.folders:
        (target / folder.relative_to(root)).mkdir()
    for file in listing.files:
        copied = shutil.copyfile(file, target / file.relative_to(root))
        modified = _LONG_AGO if _is_compiled(copied) else file.stat().st_mtime
        os.utime(copied, (modified, modified))


def _is_compiled(file: Path) -> bool:
    with file.open("rb") as stream:
        return file.suffix in _COMPILED_SUFFIXES or stream.read(4) in _COMPILED_STARTS


def inner_links(root: Path, listing: Listing) -> dict[str, str]:
    """Return the links to listed files and folders, as npm and pnpm make, with their targets."""
    listed = {*listing.files, *listing.folders}
    links = (path for folder in listing.folders for path in folder.iterdir() if path.is_symlink())
    return {
        str(link.relative_to(root)): os.path.relpath(target, link.parent)
        for link in sorted(links)
        if (target := Path(os.path.realpath(link))) in listed
    }


def keep_links_inside(folder: Path) -> None:
    """Remove a build's links that lead out of its folder, and let the others survive a move.

    Arena reads the folder with the organizer's rights, as when it sends it to a cluster.
    """
    paths = (path for each in list_folder(folder).folders for path in each.iterdir())
    targets = {path: Path(os.path.realpath(path)) for path in paths if path.is_symlink()}
    whole = set(filter(os.path.exists, targets))
    for link, target in targets.items():
        link.unlink()
        if link in whole and target.is_relative_to(folder):
            link.symlink_to(os.path.relpath(target, link.parent))


def make_runnable(folder: Path) -> Listing:
    """A hand-in loses its files' modes on the way."""
    listing = list_folder(folder)
    for file in listing.files:
        if not file.is_symlink():
            file.chmod(0o755)
    return listing
