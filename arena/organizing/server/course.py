"""The organizer's files: the tournament file, the roster, the game and the kit."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError, error_prefix
from arena.organizing.kit.packing import kit_files
from arena.organizing.kit.wheels import zipped
from arena.organizing.ladder import arrivals
from arena.players.player import UPLOADS
from arena.players.spec_paths import must_exist
from arena.runner.game_trial.processes import require_sound
from arena.tournament.config.roster import Student, roster_of
from arena.tournament.config.settings import Settings, read_settings


class Course(NamedTuple):
    settings: Settings
    roster: tuple[Student, ...]
    kit: bytes
    why_no_kit: str
    """A term can run without a kit, since the organizer may hand out something else."""
    stamps: dict[Path, arrivals.Stamp]
    """How its files looked when they were read."""


def stamps_of(settings: Settings) -> dict[Path, arrivals.Stamp]:
    """Leave out the organizer's own players, since the ladder watches those."""
    return arrivals.look(replace(settings, players=()), settings.kit_paths)


def read_course(file: str) -> Course:
    before = stamps_of(Settings("", Path(), Path(file)))  # So an edit from now on is noticed.
    settings = read_settings(file)
    stamps = stamps_of(settings) | before
    with error_prefix(settings.place):
        _require_servable(settings)
    roster = roster_of(settings)
    for person, count in Counter(student.person for student in roster).items():
        if count > 1:
            raise InputError(
                f'{settings.roster}: {count} students are called "{person.name}". Give each an id '
                "or an email address, so that each gets the right link and the right marks."
            )
    if settings.game_code:
        require_sound(settings.game_code, settings.rules)
    try:
        return Course(settings, roster, zipped(kit_files(settings)), "", stamps)
    except InputError as error:
        return Course(settings, roster, b"", f"The teams get no kit: {error}", stamps)


def _require_servable(settings: Settings) -> None:
    if not settings.roster:
        raise InputError(
            'a server needs a roster, to know the teams. Add roster = "class.csv" to [tournament].'
        )
    if len(settings.upload_tables) != 1:
        raise InputError(
            f'a server needs exactly one [[players]] table with submissions = "{UPLOADS}". That '
            "table stands for the teams, and needs no such folder."
        )
    if settings.isolation not in (None, "sandbox"):
        raise InputError(
            "a server runs whatever is uploaded, so it needs the sandbox. Remove isolation = "
            f'"{settings.isolation}".'
        )
    [table] = settings.upload_tables
    if table.baseline or table.platform:
        raise InputError(f'submissions = "{UPLOADS}" takes neither baseline nor platform.')
    for path in filter(None, [table.adapter, *table.files]):
        must_exist(settings.home, path)
