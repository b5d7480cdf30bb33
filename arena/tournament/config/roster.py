"""Reading a roster: the students of a class, as a person or a learning platform lists them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from arena.errors import InputError, error_prefix
from arena.players.player import Person
from arena.text import one_line

if TYPE_CHECKING:  # Every worker imports `Student`, and none needs the settings.
    from arena.tournament.config.settings import Settings

# Headings in lower case, with no spaces or punctuation. The first one that a file has counts.
_NAME = ("name", "fullname", "studentname", "student")
_FIRST_NAME = ("firstname", "givenname")
_LAST_NAME = ("lastname", "surname", "familyname")
_TEAM = ("team", "teamname", "group", "groupname")
_EMAIL = ("email", "emailaddress")
_IDS = (
    "id", "identifier", "canvasuserid", "username", "studentid", "studentnumber", "sid",
    "idnumber", "userid", "loginid", "sisuserid", "sisloginid", "githubusername", "alias",
)  # fmt: skip
_HEADINGS = {*_NAME, *_FIRST_NAME, *_LAST_NAME, *_TEAM, *_EMAIL, *_IDS}
# The comma is last, so that "Berg, Ida" needs no quotes in a file with one column.
_SEPARATORS = "\t;,"

_PARTICIPANT = re.compile(r"(?:Participante?|Teilnehmer(?:/in)?|Deltagare|Deelnemer) ?(\d+)")
_NO_TEAM = re.compile(r"(?i)[-–?]|none|#?n/a|tbd|(not a )?member of (any|more than one) group.*")
_NO_NAME = re.compile(r"(?i)\W*|total")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+")
_NOT_STUDENTS_IN_CANVAS = ("Points Possible", "Student, Test", "Test Student")
_SAVE_AS = 'In a spreadsheet, save it as "CSV UTF-8".'


class Student(NamedTuple):
    """One row of a roster. What is not known is empty."""

    name: str
    id: str = ""
    email: str = ""
    team: str = ""
    aliases: tuple[str, ...] = ()
    """The student's other ids, such as a user name."""
    has_no_submission: bool = False
    """Whether Moodle's worksheet said so when it was exported."""

    @property
    def person(self) -> Person:
        return Person(self.name, self.id, self.email)


class _Row(NamedTuple):
    line: int
    cells: list[str]


def roster_of(settings: "Settings") -> tuple[Student, ...]:
    """Return the tournament's students, or none if it has no roster."""
    if not (file := settings.roster_file):
        return ()
    with error_prefix(settings.place), error_prefix(f'roster "{one_line(settings.roster or "")}"'):
        return read_roster(file)


def read_roster(file: Path) -> tuple[Student, ...]:
    """Return the students in the file's order."""
    header, *rows = _table(unicodedata.normalize("NFC", _read(file)))
    students = _without_repeats(_students(header, rows))
    if not students:
        raise InputError("it has no students. Write one a line, below the headings.")
    return students


def _read(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(
            f"it cannot be read: {error.strerror}. Its path starts at the tournament file's folder."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"it is not a CSV file in UTF-8. {_SAVE_AS}") from None


def _table(text: str) -> list[_Row]:
    """Return the rows from the headings on. The separator is the one that shows most headings."""
    lines = text.split("\n")
    candidates = [
        (len(headings & _HEADINGS), start, separator)
        for start, line in enumerate(lines[:20])
        for separator in _SEPARATORS
        if _has_names(headings := set(map(_heading, line.split(separator))))
    ]
    if not candidates:
        raise InputError(
            'it has no column "name". Its first line needs the headings, as in '
            f"name,id,team,email. Only name is required. {_SAVE_AS}"
        )
    _, start, separator = max(candidates, key=lambda candidate: candidate[0])
    return list(_rows("\n".join(lines[start:]), separator, start))


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _has_names(headings: set[str]) -> bool:
    has_halves = headings.intersection(_FIRST_NAME) and headings.intersection(_LAST_NAME)
    # Under blind marking, Moodle's worksheet has only "Identifier".
    return bool(has_halves or headings.intersection([*_NAME, "identifier"]))


def _rows(text: str, separator: str, lines_above: int) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = lines_above + 1
    try:
        for cells in reader:
            yield _Row(line, [_unwrapped(one_line(cell)) for cell in cells])
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} is not valid CSV: {error}. Check its quotes.") from None


def _unwrapped(cell: str) -> str:
    """Exports write ="007" to keep a spreadsheet from reading a number or a formula."""
    return cell[2:-1] if re.fullmatch(r'=".*"', cell) else cell


def _students(header: _Row, rows: Iterable[_Row]) -> Iterator[tuple[int, Student]]:
    """Yield each student with the number of their line."""
    headings = list(map(_heading, header.cells))
    for heading in headings:
        if heading in _HEADINGS and headings.count(heading) > 1:
            raise InputError(f'line {header.line} has two columns "{heading}". Rename one.')
    for line, cells in rows:
        if any(cells[len(headings) :]):
            raise InputError(
                f"line {line} has more cells than there are headings. Put quotes around a name "
                'with a comma, as in "Berg, Ida".'
            )
        padded = cells + [""] * len(headings)
        student = _student(dict(zip(headings, padded, strict=False)))
        if _ROUNDED_NUMBER.fullmatch(student.id):
            raise InputError(
                f"line {line} has the id {student.id}, which a spreadsheet has rounded. Export "
                "the roster again, or format that column as text and type the ids again."
            )
        is_canvas_filler = "sisloginid" in headings and student.name in _NOT_STUDENTS_IN_CANVAS
        is_second_header = list(map(_heading, cells)) == headings
        if not (_NO_NAME.fullmatch(student.name) or is_canvas_filler or is_second_header):
            yield line, student


def _student(cells: dict[str, str]) -> Student:
    def column(headings: Iterable[str]) -> str:
        return next((cells[heading] for heading in headings if heading in cells), "")

    own_id, email, team = column(_IDS), column(_EMAIL), column(_TEAM)
    halves = f"{column(_FIRST_NAME)} {column(_LAST_NAME)}".strip()
    name = column(_NAME).rstrip(",;") or halves or own_id or email
    aliases = [cells[heading] for heading in _IDS if cells.get(heading)]
    if participant := _PARTICIPANT.fullmatch(own_id):
        own_id = participant[1]  # Moodle's file names have only the number.
    if _NO_TEAM.fullmatch(team):
        team = ""
    others = tuple(each for each in aliases if each != own_id)
    has_no_submission = cells.get("status", "").startswith("No submission")
    return Student(name, own_id, email, team, others, has_no_submission)


def _without_repeats(rows: Iterable[tuple[int, Student]]) -> tuple[Student, ...]:
    """Two equal rows are one student. With no id and no email, they may be namesakes."""
    students: list[Student] = []
    first_with_id: dict[str, int] = {}
    for line, student in rows:
        if (student.id or student.email) and student in students:
            continue
        if student.id and (first := first_with_id.setdefault(student.id, line)) != line:
            raise InputError(
                f'lines {first} and {line} differ, but both have the id "{student.id}". Correct '
                "one, or remove it."
            )
        students.append(student)
    return tuple(students)
