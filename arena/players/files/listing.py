"""Listing the files of a submitted folder, which are untrusted."""

import os
from collections.abc import Callable, Container
from pathlib import Path, PurePath
from typing import NamedTuple

from arena.players.files.archives import InvalidSubmission
from arena.players.files.snapshot import file_hash, json_hash
from arena.sandbox.limits import MB

_MAX_MB, MAX_FILES, MAX_DEPTH = 2048, 50_000, 50
_LEFTOVERS = frozenset(
    {".git", ".hg", ".venv", "__pycache__", ".DS_Store", "__MACOSX", ".ipynb_checkpoints"}
)
_IN_AN_ENVIRONMENT = frozenset({"bin", "etc", "include", "lib64", "scripts", "share"})


class Listing(NamedTuple):
    files: list[Path]
    folders: list[Path]
    links: list[Path]


def is_left_out(path: PurePath, exists: Callable[[PurePath], bool]) -> bool:
    """Say whether a tool made this file or folder, and not its author.

    A virtual environment is not left out whole, since the author's code may be in its top folder.
    """
    if path.name in _LEFTOVERS or path.name.startswith("._"):
        return True
    if path.name == "site-packages":
        return any(exists(folder / "pyvenv.cfg") for folder in path.parents[1:3])
    if path.name.lower() in _IN_AN_ENVIRONMENT and exists(path.parent / "pyvenv.cfg"):
        return True
    if exists(path / "games.sqlite") and (exists(path / "run.json") or exists(path / "logs")):
        return True  # A saved run holds a seed.
    return exists(path / "CACHEDIR.TAG") and not exists(path / "pyvenv.cfg")


def list_submission(root: Path, hidden: Container[Path]) -> Listing:
    """List what counts as a submission: not its history, caches and runs, nor a hidden path."""
    return list_folder(
        root, lambda path: not (is_left_out(path, os.path.lexists) or real_path(path) in hidden)
    )


def list_folder(root: Path, is_wanted: Callable[[Path], bool] = bool) -> Listing:
    """List the regular files, the folders and the links, in order. No link is followed."""
    found, size = Listing([], [root], []), 0
    for folder in found.folders:
        if len(folder.relative_to(root).parts) > MAX_DEPTH:
            raise InvalidSubmission(f"its folders are nested more than {MAX_DEPTH} deep")
        for path in filter(is_wanted, folder.iterdir()):
            if path.is_symlink():
                found.links.append(path)
            elif path.is_dir():
                found.folders.append(path)
            elif path.is_file():
                found.files.append(path)
                size += path.stat().st_size
            if size > _MAX_MB * MB or sum(map(len, found)) > MAX_FILES:
                raise InvalidSubmission(
                    f"it is beyond the limit of {_MAX_MB:,} MB or {MAX_FILES:,} files"
                )
    return Listing(*(sorted(paths, key=lambda path: path.parts) for paths in found))


def project_folder(root: Path) -> Path:
    """Return the folder that holds all the files, below any that only wrap it."""
    while len(inside := list(root.iterdir())) == 1 and inside[0].is_dir():
        root = inside[0]
    return root


def content_hash(root: Path) -> str:
    """Hash the files and links. Folders do not count, since only some zip tools store them."""
    files, _, links = list_folder(root)
    contents = [(file, file_hash(file)) for file in files]
    contents += [(link, f"-> {link.readlink()}") for link in links]
    return json_hash([(path.relative_to(root).as_posix(), text) for path, text in contents])


def keep_links_inside(folder: Path) -> None:
    """Remove the links that lead out of a folder, and let the others survive a move.

    Arena reads the folder with the organizer's rights, as when it sends it to a cluster.
    """
    targets = {link: real_path(link) for link in list_folder(folder).links}
    for link, target in targets.items():
        link.unlink()
        if target and target.is_relative_to(folder):
            link.symlink_to(os.path.relpath(target, link.parent))


def real_path(path: Path) -> Path | None:
    """Return `None` for a link that is broken, leads in a circle, or has too long a chain."""
    return path.resolve() if os.path.exists(path) else None  # noqa: PTH110
