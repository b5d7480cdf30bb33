"""Choosing the one platform that a download is from."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena.players.downloads import (
    blackboard,
    brightspace,
    canvas,
    github,
    gradescope,
    ilias,
    moodle,
    plain,
)
from arena.players.downloads.parts import Part
from arena.players.downloads.reading import Fit, Reading, Work, refused
from arena.players.naming import safe_name


class Platform(NamedTuple):
    key: str
    title: str
    read: Callable[[str, Sequence[Part]], Reading]
    """It takes a folder's name and its contents."""


ALL = (
    Platform("moodle", "Moodle", moodle.read),
    Platform("canvas", "Canvas", canvas.read),
    Platform("gradescope", "Gradescope", gradescope.read),
    Platform("blackboard", "Blackboard", blackboard.read),
    Platform("brightspace", "Brightspace", brightspace.read),
    Platform("ilias", "ILIAS", ilias.read),
    Platform("github", "GitHub Classroom", github.read),
)
PLAIN = "plain"


class Choice(NamedTuple):
    """How one folder is read."""

    title: str = ""
    """The platform's name. It is empty for plain files."""
    reading: Reading = Reading(Fit.NO, ())
    others: Sequence[Work] = ()
    """What the platform has not named, such as late work that the organizer has added."""
    doubt: str = ""
    """Why the organizer has to decide. It completes a sentence that starts with the download."""


def choose(folder: str, parts: Sequence[Part], key: str = "") -> Choice:
    """Read the folder as the platform with this key, or else as the one that its names show."""
    if key == PLAIN:
        return Choice(others=plain.read(parts))
    if key:
        return _as_told(next(each for each in ALL if each.key == key), folder, parts)
    readings = _readings(folder, parts)
    if fitting := [pair for pair in readings if pair[1].fit >= Fit.LIKELY]:
        # A student can make a few names look like another platform's, but not all of them.
        platform, reading = max(fitting, key=lambda pair: (len(pair[1].names), pair[1].fit))
        return _as_found(platform, reading, folder, parts)
    for platform, reading in readings:
        if reading.fit == Fit.UNCLEAR and not plain.read(_beside(reading, parts)):
            doubt = (
                f"may be a download from {platform.title}, or plain files with names like "
                f'its own. Add platform = "{platform.key}" or platform = "{PLAIN}" to its '
                "[[players]] table."
            )
            return Choice(others=plain.read(parts), doubt=doubt)
    return Choice(others=plain.read(parts))


def _as_told(platform: Platform, folder: str, parts: Sequence[Part]) -> Choice:
    reading = platform.read(folder, parts)
    if reading.works:
        return Choice(platform.title, reading, plain.read(_beside(reading, parts)))
    doubt = (
        f"has nothing that is laid out as {platform.title} does it. "
        f'Correct or remove platform = "{platform.key}".'
    )
    others = plain.read(parts)
    return Choice(others=others, doubt=doubt if others else "")


def _as_found(platform: Platform, reading: Reading, folder: str, parts: Sequence[Part]) -> Choice:
    rest = _beside(reading, parts)
    reading = reading._replace(works=_trusted(reading.works, plain.read(rest)))
    if not reading.works:
        return Choice(others=plain.read(parts))
    rivals = [pair for pair in _readings(folder, rest) if pair[1].fit >= Fit.LIKELY]
    if not rivals:
        return Choice(platform.title, reading, plain.read(_beside(reading, parts)))
    rival, foreign = max(rivals, key=lambda pair: len(pair[1].works))
    others = _without_splitting(foreign.works, rival, platform, _beside(reading, parts))
    # A few odd names must not stop the class.
    if 3 * len(foreign.works) <= len(reading.works) + len(others):
        return Choice(platform.title, reading, others)
    doubt = (
        f"has files from both {platform.title} and {rival.title}. Give each download a folder and "
        f'a [[players]] table of its own, or add platform = "{platform.key}" or '
        f'platform = "{rival.key}" to read the rest as plain files.'
    )
    return Choice(platform.title, reading, others, doubt)


def _trusted(works: Sequence[Work], others: Sequence[Work]) -> list[Work]:
    """Drop doubtful works, and those that mimic a platform to take a classmate's name."""
    taken = {_name(work) for work in others} if len(others) > len(works) else set()
    return [work for work in works if not (work.is_doubtful or _name(work) in taken)]


def _name(work: Work) -> str:
    return safe_name(work.author).casefold()


def _without_splitting(
    foreign: Sequence[Work], theirs: Platform, ours: Platform, parts: Sequence[Part]
) -> list[Work]:
    """Refuse another platform's submissions of several files: each file would become a player."""
    files = refused(
        f"its files are named as {theirs.title} does it, and the others as {ours.title} does. "
        "Put them in a folder with a [[players]] table of its own"
    )
    several = [work for work in foreign if len(work.parts) > 1 and not work.is_doubtful]
    excluded = [Work(work.parts[0].name, "", work.parts, files) for work in several]
    return excluded + plain.read(_beside(Reading(Fit.NO, several), parts))


def _readings(folder: str, parts: Sequence[Part]) -> list[tuple[Platform, Reading]]:
    return [(each, reading) for each in ALL if (reading := each.read(folder, parts)).works]


def _beside(reading: Reading, parts: Sequence[Part]) -> list[Part]:
    names = reading.names
    return [part for part in parts if part.name not in names]
