"""Blackboard: `Lab 2_iberg_attempt_2026-10-01-12-00-00_bot.py`, and a receipt for each attempt."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arena.players.downloads.parts import Part
from arena.players.downloads.reading import Fit, Reading, Work, files_named, grouped, text_of
from arena.players.files.hand_in import composed
from arena.players.player import Person
from arena.sandbox.limits import MB

# The first match counts, since the student chooses the rest. "attempt" may be translated.
_NAME = re.compile(
    r"(?s)(?P<prefix>[^_]*_.+?)_(?P<word>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:\.txt|_(?P<file>.+))"
)
_MAX_HEADING = 1000
_HEADING = re.compile(r"[^:\n]+: *(?P<name>.*?)(?: \((?P<user>[^()\n]+)\))? *(?:\n|$)")
_ASSIGNMENT = re.compile(r".*\n[^:\n]+: *(.*)")
_RENAMED = re.compile(r"(?m)^\s?Original filename: ([^/\\\0-\x1f]{1,200})\n\s?Filename: (.+)")


class _Attempt(NamedTuple):
    prefix: str
    """The assignment's title and the username. Either may have underscores."""
    time: str
    parts: list[Part]
    names: list[tuple[Part, str]]
    receipt: str


def read(folder: str, parts: Sequence[Part]) -> Reading:
    named = [(p, found) for p in parts if not p.is_folder and (found := _NAME.fullmatch(p.name))]
    attempts = []
    for own in grouped(named, lambda pair: pair[1].group("prefix", "time")).values():
        attempt = _attempt(own)
        if own[0][1]["word"] == "attempt" or _person(attempt):
            attempts.append(attempt)
    titles = Counter(title for attempt in attempts if (title := _title(attempt)))
    usual = max(titles, key=titles.__getitem__, default="")
    users = grouped(attempts, lambda attempt: _username(attempt, usual))
    has_receipts = any(len(attempt.parts) > len(attempt.names) for attempt in attempts)
    works = [_work(user, own) for user, own in users.items()]
    return Reading(Fit.SURE if has_receipts else Fit.UNCLEAR, works)


def _attempt(own: list[tuple[Part, re.Match[str]]]) -> _Attempt:
    receipt = composed("".join(text_of(part, MB) for part, found in own if not found["file"]))
    originals = {stored: original for original, stored in _RENAMED.findall(receipt)}
    names = [(p, originals.get(p.name) or found["file"]) for p, found in own if found["file"]]
    found = own[0][1]
    return _Attempt(found["prefix"], found["time"], [part for part, _ in own], names, receipt)


def _person(attempt: _Attempt) -> Person | None:
    """Read the first line, `Name: Ida Berg (iberg)`. The student may have written later ones."""
    found = _HEADING.match(attempt.receipt[:_MAX_HEADING])
    if found and found["user"] and attempt.prefix.endswith(f"_{found['user']}"):
        return Person(found["name"], found["user"])
    return None


def _title(attempt: _Attempt) -> str:
    if person := _person(attempt):
        return attempt.prefix.removesuffix(f"_{person.id}")
    found = _ASSIGNMENT.match(attempt.receipt[:_MAX_HEADING])
    return found[1] if found and attempt.prefix.startswith(f"{found[1]}_") else ""


def _username(attempt: _Attempt, usual_title: str) -> str:
    title = _title(attempt) or usual_title
    if title and attempt.prefix.startswith(f"{title}_"):
        return attempt.prefix.removeprefix(f"{title}_")
    return attempt.prefix.partition("_")[2]


def _work(user: str, attempts: list[_Attempt]) -> Work:
    attempts = sorted(attempts, key=lambda attempt: attempt.time)
    parts = [part for attempt in attempts for part in attempt.parts]
    files = files_named(attempts[-1].names)
    if people := [person for attempt in attempts if (person := _person(attempt))]:
        return Work(people[-1].name or user, user, parts, files, members=(people[-1],))
    return Work(user, user, parts, files)
