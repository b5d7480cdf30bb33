"""ILIAS: a folder `Berg_Ida_iberg_501` for each student, within a folder `Team 12` for a team."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from arena.players.downloads.parts import Part, is_hidden
from arena.players.downloads.reading import Fit, Reading, Work, are_copies, grouped
from arena.players.files.hand_in import File
from arena.players.player import Person

_SUBMISSIONS = ("Submissions", "Abgaben")
_STUDENT = re.compile(r"(?s)(?P<last>[^_]*)_(?P<first>[^_]*)_(?P<login>.+)_(?P<id>\d+)")
_TEAM = re.compile(r"(?P<word>[^\W\d_]+) (?P<id>\d+)")
_LATE = re.compile(r"(?i)^(Late Submission|Versp(ae|a|ä)tete Abgabe) - ")
_REPEAT = re.compile(r" \((\d+)\)(?=\.[^.]*$)")


def is_bookkeeping(part: Part) -> bool:
    """With peer review, ILIAS puts these files beside the folder of submissions."""
    return part.name == "Feedback_files" or part.name.endswith(".xlsx")


def read(folder: str, parts: Sequence[Part]) -> Reading:
    works, students, teams = [], [], _teams(parts)
    for part in parts:
        team = teams.get(part.name)
        own = [each for each in part.children() if _counts(each)] if team else [part]
        names = [found for each in own if (found := _student(each))]
        if own and len(names) == len(own):
            members = tuple(map(_person, names))
            author, number = (part.name, team) if team else (members[0].name, names[0]["id"])
            works.append(Work(author, number, [part], partial(_files, own), members))
            students += names
    is_most = 2 * len(works) >= sum(map(_counts, parts))
    return Reading(_fit(folder, students, is_most), works)


def _teams(parts: Sequence[Part]) -> dict[str, str]:
    """Map team folders to ids. "Team" may be translated, but a lone `Lab 2` is the assignment."""
    named = (found for part in parts if (found := _TEAM.fullmatch(part.name)))
    return {
        found[0]: found["id"]
        for word, same in grouped(named, lambda found: found["word"]).items()
        for found in same
        if word == "Team" or len(same) > 1
    }


def _counts(part: Part) -> bool:
    return bool(_student(part)) or not is_hidden(part.name)


def _student(part: Part) -> re.Match[str] | None:
    return _STUDENT.fullmatch(part.name) if part.is_folder else None


def _fit(folder: str, students: Sequence[re.Match[str]], is_most: bool) -> Fit:
    """In look-alikes such as `lab2_ida_berg_2026`, a part of the name is the same for everybody."""
    last, first, logins, ids = (
        len({found[key] for found in students}) for key in ("last", "first", "login", "id")
    )
    if 2 * min(logins, ids) <= len(students):
        return Fit.NO
    if folder in _SUBMISSIONS and (is_most or len(students) > 1):
        return Fit.SURE
    return Fit.LIKELY if is_most and min(last, first) > 1 else Fit.NO


def _person(found: re.Match[str]) -> Person:
    """ILIAS writes underscores for the letters of other alphabets, so the name may be lost."""
    login = found["login"].lstrip("_")
    name = f"{found['first']} {found['last']}".strip()
    return Person(name or login, login, login if "@" in login else "")


def _files(folders: Sequence[Part]) -> list[File]:
    """Merge a team's files, which are in the folders of the members who uploaded them."""
    uploads = [(folder, *upload) for folder in folders for upload in _last_uploads(folder)]
    files = []
    for same in grouped(uploads, lambda upload: upload[1].path).values():
        late = [(folder, file) for folder, file, is_late in same if is_late]
        last = late or [(folder, file) for folder, file, _ in same]
        if len(last) == 1 or are_copies([[file].copy for _, file in last]):
            files.append(last[0][1])
        else:  # Nothing says whose is newer, so each member's stays.
            files += [file._replace(path=(folder.name, *file.path)) for folder, file in last]
    return files


def _last_uploads(folder: Part) -> Iterator[tuple[File, bool]]:
    """Yield each file, and whether it was late. A second `bot.py` is called `bot (2).py`."""
    files = [file for file in folder.files() if file.path]
    names = {_LATE.sub("", file.path[0]) for file in files}
    uploads = []
    for file in files:
        name, number = _LATE.sub("", file.path[0]), 1
        if (repeat := _REPEAT.search(name)) and _REPEAT.sub("", name) in names:
            name, number = _REPEAT.sub("", name), int(repeat[1])
        is_late = bool(_LATE.match(file.path[0]))
        uploads.append((is_late, number, file._replace(path=(name, *file.path[1:]))))
    for same in grouped(uploads, lambda upload: upload[2].path).values():
        is_late, _, file = max(same, key=lambda upload: upload[:2])
        yield file, is_late
