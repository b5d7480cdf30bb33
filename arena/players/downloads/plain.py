"""Plain files: each file or folder is named after its author, as in `team-7.py`."""

from collections.abc import Iterable

from packaging.utils import canonicalize_name

from arena.players.downloads.parts import Part, is_hidden
from arena.players.downloads.reading import Work, files_named, grouped
from arena.players.files.hand_in import stem_of


def read(parts: Iterable[Part]) -> list[Work]:
    groups = grouped((part for part in parts if not is_hidden(part.name)), _owner)
    return [
        Work(author, "", own, files_named((part, part.name) for part in own))
        for (author, _), own in groups.items()
    ]


def is_wheel(part: Part) -> bool:
    return not part.is_folder and part.name.lower().endswith(".whl")


def _owner(part: Part) -> tuple[str, str]:
    if is_wheel(part):  # Several authors may have kept one package name.
        return canonicalize_name(stem_of(part.name).partition("-")[0]), part.name
    return part.name if part.is_folder else stem_of(part.name), ""
