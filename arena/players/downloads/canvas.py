"""Canvas: `bergida_4101_90001_bot.py` has a name, the user's id, the upload's number and a file.

People name files like that too, as in `cs101_2026_1001_bot.py`, so the numbers have to agree.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.players.downloads.parts import Part
from arena.players.downloads.reading import Fit, Reading, Work, files_named, grouped, is_code

_FILE = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
_USER = r"(?:_(?P<late>LATE|late))?_(?P<id>\d+)" + _FILE
# Canvas takes any number between underscores out of a name, but leaves one at its end.
_AUTHOR = r"(?!\.)(?:(?!_\d+_)\S)*?"
_NAMED = re.compile(rf"(?s)(?P<author>{_AUTHOR}){_USER}")
_NUMBERED = re.compile(rf"(?s)(?P<author>{_AUTHOR}_\d+){_USER}")
_ANONYMOUS = re.compile(r"(?s)(?P<late>LATE_)?(?P<author>anon_(?P<id>[A-Za-z\d]{5}))" + _FILE)
# A file that is handed in again gets -1 to -7, and then a UUID.
_UUID = r"-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_REPEAT = re.compile(rf"(?:{_UUID}|-[1-9]\d{{0,2}})(?=(\.[A-Za-z]\w*)*(\.\w+)?$)")
_YEAR_TERM_OR_DATE = re.compile(r"20[23]\d(\d{0,2}|\d{4})")


class _Upload(NamedTuple):
    part: Part
    author: str
    id: str
    number: str
    """It rises with time. Text and links have none."""
    file: str
    is_marked: bool
    """Whether Canvas has marked the name as late or anonymous."""

    @property
    def original_name(self) -> str:
        """The file's name, without what Canvas adds when it is handed in again."""
        return _REPEAT.sub("", self.file, 1)


def read(folder: str, parts: Sequence[Part]) -> Reading:
    uploads = _uploads([part for part in parts if not part.is_folder])
    authors = list(grouped(uploads, lambda upload: (upload.author, upload.id)).values())
    ids = Counter(own[0].id for own in authors)
    numbers = Counter(upload.number for upload in uploads if upload.number)
    possible = [
        own
        for own in authors
        if ids[own[0].id] == 1 and _repeats(own) == 1 and all(numbers[u.number] < 2 for u in own)
    ]
    witnesses = [own for own in possible if _is_witness(own, authors)]
    works = [_work(own, _people_at_most(own, authors) > len(witnesses)) for own in authors]
    fit = _fit(witnesses)
    could_be = len(uploads) > 1 and possible == authors and all(map(_is_long, uploads))
    if could_be and (not fit or any(work.is_doubtful for work in works)):
        fit = Fit.UNCLEAR
    return Reading(fit, works)


def _uploads(parts: Sequence[Part]) -> list[_Upload]:
    """`team_7_4101_90001_bot.py` is by `team_7`, or it is `90001_bot.py` by the user 7."""
    clear, unclear = [], []
    for part in parts:
        short = _upload(part, _ANONYMOUS) or _upload(part, _NAMED)
        long = _upload(part, _NUMBERED)
        if short and long and not short.is_marked:
            unclear.append((short, long))
        elif upload := short or long:
            clear.append(upload)
    known = {(upload.author, upload.id) for upload in clear}
    id_lengths, number_lengths = {len(u.id) for u in clear}, {len(u.number) for u in clear}

    def likeness(upload: _Upload) -> int:
        return [len(upload.id) in id_lengths, len(upload.number) in number_lengths].count(True)

    for owner, pairs in grouped(unclear, lambda pair: (pair[0].author, pair[0].id)).items():
        short, long = pairs[0]
        if owner in known or len(pairs) > 1:  # A group keeps its id, and no two uploads agree.
            is_group = owner not in known and len({each.id for _, each in pairs}) == 1
        elif likeness(short) != likeness(long):
            is_group = likeness(long) > likeness(short)
        else:
            is_group = len(short.id) < 3 <= len(long.id)
        clear += [long if is_group else short for short, long in pairs]
    return clear


def _upload(part: Part, pattern: re.Pattern[str]) -> _Upload | None:
    if not (found := pattern.fullmatch(part.name)):
        return None
    is_marked = bool(found["late"]) or pattern is _ANONYMOUS
    file = found["file"] or found["page"]
    return _Upload(part, found["author"], found["id"], found["upload"] or "", file, is_marked)


def _fit(witnesses: Sequence[list[_Upload]]) -> Fit:
    long = [own for own in witnesses if all(map(_is_long, own))]
    if any(map(_is_unmistakable, witnesses)) or len({own[0].author for own in long}) > 1:
        return Fit.SURE
    return Fit.LIKELY if len({own[0].author for own in witnesses}) > 1 else Fit.NO


def _is_witness(own: list[_Upload], authors: Sequence[list[_Upload]]) -> bool:
    """Say whether these files are evidence that the download is from Canvas."""
    if _is_dated(own) or _is_crowd(own, authors):
        return False
    return _code_files(own) > 0 or _is_unmistakable(own)


def _is_crowd(own: list[_Upload], authors: Sequence[list[_Upload]]) -> bool:
    """Say whether this author may be a whole class with one prefix, beside one odd file."""
    is_larger = len(authors) == 2 and _code_files(own) > 2 * min(map(len, authors))
    return is_larger and not _is_unmistakable(own)


def _is_unmistakable(own: list[_Upload]) -> bool:
    if any(upload.is_marked or re.search(_UUID, upload.file) for upload in own):
        return True
    is_one_persons = _code_files(own) == 1 or any(u.file != u.original_name for u in own)
    return is_one_persons and all(len(u.id) >= 5 and len(u.number) >= 7 for u in own)


def _people_at_most(own: list[_Upload], authors: Sequence[list[_Upload]]) -> int:
    """Return how many people these files could be from, or 1 if nothing suggests several."""
    is_suspect = _is_dated(own) or _is_crowd(own, authors)
    return max(_repeats(own), _code_files(own) if is_suspect else 1)


def _is_dated(own: list[_Upload]) -> bool:
    is_anonymous = own[0].author == f"anon_{own[0].id}"
    return not is_anonymous and bool(_YEAR_TERM_OR_DATE.fullmatch(own[0].id))


def _is_long(upload: _Upload) -> bool:
    """Only a newly installed Canvas has numbers as short as those in `team_7_2_bot.py`."""
    return len(upload.id) >= 3 and len(upload.number) not in (1, 2)


def _repeats(own: list[_Upload]) -> int:
    """Count the uses of the commonest file name. Canvas never repeats one for an author."""
    return max(Counter(upload.file for upload in own).values())


def _code_files(own: list[_Upload]) -> int:
    return sum(is_code(upload.file) for upload in own)


def _work(own: list[_Upload], is_doubtful: bool) -> Work:
    parts, files = [upload.part for upload in own], files_named(_named(own))
    return Work(own[0].author, own[0].id, parts, files, is_doubtful=is_doubtful)


def _named(own: list[_Upload]) -> Iterator[tuple[Part, str]]:
    """If a file was handed in again, the last upload counts, under its original name."""
    in_order = sorted(own, key=lambda upload: int(upload.number or 0))
    named = {upload.original_name: upload.part for upload in in_order}
    for upload in in_order:
        # The number may be the author's own, as in layer-1.npy and layer-2.npy.
        is_data = not (is_code(upload.file) or re.search(_UUID, upload.file))
        if is_data and upload.file != upload.original_name:
            named[upload.file] = upload.part
    return ((part, name) for name, part in named.items())
