"""Brightspace: a folder `501-7001 - Ida Berg - Oct 1, 2026 1159 AM` for each attempt.

Older versions have no folders, and end the name with ` - bot.py`.
"""

import re
from collections.abc import Sequence

from arena.players.downloads.parts import Part
from arena.players.downloads.reading import Fit, Reading, Work, files_named, grouped, refused

_TIME = r"(?P<hour>\d{1,2})[:_.h]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\.?)?"
_DATE = r"(?P<date>(?:(?! - ).){0,24}?20\d\d(?:(?! - ).){0,8}?)"
# The first match counts, since the student chooses the rest.
_NAME = re.compile(
    rf"(?s)(?P<id>\d+)-\d+ - (?P<author>.*?) ?- {_DATE}\s{_TIME}(?: - (?P<file>.+))?"
)
# How the months' names start in English, Dutch, French, German, Spanish and Portuguese.
_MONTHS = (
    *("jan|ene", "feb|f[eé]v", "m[aä]r|maa|mrt", "a[pvb]r", "ma[yi]|mei", "jun|juin"),
    *("jul|juil", "aug|aoû|ago", "se[pt]", "o[cku]t", "nov", "d[eéi][cz]"),
)


def read(folder: str, parts: Sequence[Part]) -> Reading:
    named = [
        (part, found)
        for part in parts
        if (found := _NAME.fullmatch(part.name)) and (part.is_folder or found["file"])
    ]
    works = [_work(own) for own in grouped(named, lambda pair: pair[1]["id"]).values()]
    return Reading(Fit.SURE, works, [part for part in parts if part.name == "index.html"])


def _work(own: list[tuple[Part, re.Match[str]]]) -> Work:
    attempts = grouped(own, lambda pair: (_day(pair[1]["date"]), _minute(pair[1])))
    last = attempts[max(attempts)]
    files = files_named((part, found["file"] or "") for part, found in last)
    dates = sorted({found["date"] for _, found in own})
    if len(dates) > 1 and not all(map(_day, dates)):
        files = refused(
            f'Arena cannot tell which of "{dates[0]}" and "{dates[1]}" is later. Download the '
            "submissions with Brightspace set to English, or remove the earlier attempts"
        )
    found = last[0][1]
    return Work(found["author"], found["id"], [part for part, _ in own], files)


def _day(date: str) -> tuple[int, ...]:
    """Return the year, the month and the day, or nothing if the date is written in another way."""
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    months = [n for n, start in enumerate(_MONTHS, 1) if re.search(rf"(?i)\b({start})", date)]
    if len(numbers) == 2 and len(months) == 1:
        return max(numbers), months[0], min(numbers)
    return tuple(numbers) if len(numbers) == 3 and numbers[0] >= 2000 else ()


def _minute(found: re.Match[str]) -> int:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    return 60 * hour + int(found["minute"])
