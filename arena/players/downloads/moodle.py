"""Moodle: `Ida Berg_501_assignsubmission_file_bot.py`, or a folder that is named like that."""

import re
from collections.abc import Iterator, Sequence

from arena.players.downloads.parts import Part
from arena.players.downloads.reading import Fit, Reading, Work, are_copies, files_named, grouped
from arena.players.player import Person

# The first match counts, since the student chooses the rest. The default group has no number.
_NAME = re.compile(
    r"(?s)(?P<author>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z\d]+(?:_(?P<file>.*))?"
)


def read(folder: str, parts: Sequence[Part]) -> Reading:
    named = [(part, found) for part in parts if (found := _NAME.fullmatch(part.name))]
    works = []
    for (author, number), own in grouped(named, lambda n: n[1].group("author", "id")).items():
        names = [(p, found["file"] or ("" if p.is_folder else "unnamed")) for p, found in own]
        works.append(Work(author, number or "", [part for part, _ in own], files_named(names)))
    return Reading(Fit.SURE, _without_copies(works))


def _without_copies(works: list[Work]) -> list[Work]:
    """Older versions write a group's files once for each member, as `Team Owl-Ida Berg`."""
    hyphened = [work for work in works if work.id and "-" in work.author]
    if 2 * len(hyphened) <= len(works):  # These are people, such as Anna-Lena Berg.
        return works
    groups = list(_groups(hyphened, 1))
    if all(len(group.members) == 1 for group in groups):
        return works
    merged = {part.name for group in groups for part in group.parts}
    return groups + [work for work in works if work.parts[0].name not in merged]


def _groups(works: list[Work], hyphens: int) -> Iterator[Work]:
    """Yield the groups whose name ends at hyphen number `hyphens`, or at a later one."""
    longer = (work for work in works if work.author.count("-") >= hyphens)
    for name, copies in grouped(longer, lambda w: "-".join(w.author.split("-")[:hyphens])).items():
        members = tuple(Person(work.author[len(name) + 1 :], work.id) for work in copies)
        if len(copies) == 1 and copies[0].author.count("-") > 1:
            continue  # Nothing tells where the group's name ends.
        if _are_people(members) and are_copies([work.files for work in copies]):
            parts = [part for work in copies for part in work.parts]
            yield Work(name, "", parts, copies[0].files, members)
        else:
            yield from _groups(copies, hyphens + 1)


def _are_people(members: Sequence[Person]) -> bool:
    """The groups `Team-A` and `Team-B` may both have handed in the starter, and are still two."""
    names = [member.name for member in members]
    if all("-" in name for name in names) or any(map(str.isdigit, "".join(names))):
        return False
    # Under blind marking, everybody is "Participant".
    return len(set(names)) == 1 or all(" " in name for name in names)
