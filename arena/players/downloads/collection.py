"""Splitting a folder or a zip file of submissions by author."""

import zipfile
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError
from arena.players.downloads import ilias, plain, platforms
from arena.players.downloads.parts import Part, is_hidden, parts_in_folder, parts_in_zip
from arena.players.downloads.platforms import Choice
from arena.players.downloads.reading import Fit, Work, is_code
from arena.players.files import listing, zips
from arena.players.files.archives import InvalidSubmission
from arena.players.files.hand_in import HandIn, composed
from arena.players.naming import safe_name
from arena.text import counted, describe_error

PLATFORMS = (*(platform.key for platform in platforms.ALL), platforms.PLAIN)
"""What the key `platform` may say."""


class Download(NamedTuple):
    kind: str
    """What it was taken for, such as "a download from Moodle" or "plain files"."""
    hand_ins: list[HandIn]


@contextmanager
def read_download(path: Path, hidden: Container[Path], platform: str = "") -> Iterator[Download]:
    """Yield what is in the folder or the zip file, which can be read within this context."""
    if path.is_dir():
        yield _download(path, _in_folder(path.resolve(), hidden, platform)[1])
        return
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(
            f'"{path.name}" is neither a folder nor a whole zip file ({describe_error(error)}). '
            "Download it again. To enter one player, use strategy."
        ) from None
    with archive:
        yield _download(path, _in_zip(path, parts_in_zip(zips.members(archive)), platform))


def hand_ins_folder(folder: Path, platform: str, hidden: Container[Path]) -> tuple[Path, set[str]]:
    """Return the folder that has the hand-ins, and the names in it that a platform gave."""
    inner, choice = _in_folder(folder, hidden, platform)
    return inner, choice.reading.names


def authors_within(folder: Path) -> int:
    """Count the authors whose code a learning platform has named in one unpacked submission."""
    authors = set()
    for each in listing.list_folder(folder).folders:
        reading = platforms.choose(each.name, parts_in_folder(each, ())).reading
        if reading.fit == Fit.SURE:
            authors |= {work.id or work.author for work in reading.works if _has_code(work)}
    return len(authors)


def _has_code(work: Work) -> bool:
    with suppress(InvalidSubmission):
        return any(is_code(file.path[-1]) for file in work.files())
    return False


def _in_folder(folder: Path, hidden: Container[Path], platform: str) -> tuple[Path, Choice]:
    """Read a folder. A lone subfolder is one student's, unless it holds a platform's download."""
    parts = parts_in_folder(folder, hidden)
    top = platforms.choose(composed(folder.name), parts, platform)
    if not top.title:
        for wrapper, inner in _wrappers(parts, platform):
            if wrapper.path and (_is_class(inner) or (inner.doubt and not platform)):
                return wrapper.path, inner
    return folder, top


def _in_zip(path: Path, parts: list[Part], platform: str) -> Choice:
    """Read a zip file. A lone folder in it is taken for the folder of submissions."""
    choice = platforms.choose(composed(path.stem), parts, platform)
    if not choice.title:
        for _, inner in _wrappers(parts, platform):
            if _is_class(inner):
                return inner
            if len(choice.others) == 1:  # Or a spreadsheet beside the folder would be lost.
                choice = inner
    return choice


def _is_class(choice: Choice) -> bool:
    works = choice.reading.works
    return bool(works) and (len(works) > 1 or not choice.others)


def _wrappers(parts: Sequence[Part], platform: str) -> Iterator[tuple[Part, Choice]]:
    """Yield each folder that is alone at its level, from the outside in, and how it is read."""
    for _ in range(listing.MAX_DEPTH):
        shown = [p for p in parts if not (is_hidden(p.name) or ilias.is_bookkeeping(p))]
        if len(shown) != 1 or not shown[0].is_folder:
            return
        wrapper, parts = shown[0], shown[0].children()
        yield wrapper, platforms.choose(wrapper.name, parts, platform)


def _download(path: Path, choice: Choice) -> Download:
    if choice.doubt:
        raise InputError(f'"{path.name}" {choice.doubt}')
    # Each hand-in includes the platform's index, so a ladder waits while that is being copied.
    shared = choice.reading.bookkeeping
    hand_ins = [_hand_in(work, shared) for work in choice.reading.works]
    hand_ins += [
        _hand_in(work, ())._replace(is_bare_wheel=plain.is_wheel(work.parts[0]))
        for work in choice.others
    ]
    return Download(_kind(choice), sorted(hand_ins, key=_order))


def _order(hand_in: HandIn) -> tuple[str, bool, int, str, str]:
    """The first of two namesakes keeps the name, so `=ann.py` must not come before `ann.py`."""
    name = safe_name(hand_in.author)
    return name, name != hand_in.author, len(hand_in.id), hand_in.id, hand_in.source


def _kind(choice: Choice) -> str:
    if not choice.title:
        return "plain files"
    kind, others = f"a download from {choice.title}", len(choice.others)
    return f"{kind}, with {counted(others, 'other submission')} as plain files" if others else kind


def _hand_in(work: Work, shared: Sequence[Part]) -> HandIn:
    source = "; ".join(sorted(part.name for part in work.parts))
    paths = tuple(part.path for part in (*work.parts, *shared) if part.path)
    return HandIn(work.author, work.id, source, work.files, paths, members=work.members)
