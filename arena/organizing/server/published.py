"""What the last edition says of each team. It is read from the files that the ladder published."""

import csv
from functools import cached_property
from pathlib import Path

from arena.organizing.ladder.editions import EDITIONS, ends_the_ladder
from arena.organizing.publishing.output import FEEDBACK, GRADES, PUBLIC
from arena.organizing.publishing.pseudonyms import pseudonym
from arena.organizing.server.teams import Team
from arena.organizing.server.term import Term
from arena.players.naming import safe_name

Row = dict[str, str]


class Published:
    def __init__(self, term: Term) -> None:
        self._folder, self._key = term.output.folder, term.archive.pseudonym_key
        publication = term.output.publication
        self.edition = publication.edition
        last = self._folder / EDITIONS / str(self.edition)
        self.is_final = ends_the_ladder(last, term.course.settings.closes)
        self._owners = publication.owners
        self._folders = {owner.id: folder for folder, owner in self._owners.items()}

    def _folder_of(self, team: Team) -> str | None:
        return self._folders.get(team.id)

    def feedback_of(self, team: Team) -> Path | None:
        name = self._folder_of(team)
        return folder if name and (folder := self._folder / FEEDBACK / name).is_dir() else None

    def pseudonym_of(self, team: Team) -> str:
        """A team that is renamed keeps the name that it first played under."""
        folder = self._folder_of(team)
        name = self._owners[folder].name if folder else safe_name(team.name)
        return pseudonym(self._key, name, team.id)

    @cached_property
    def standings(self) -> dict[str, Row]:
        return {row["player"]: row for row in _rows(self._folder / PUBLIC / "standings.csv")}

    def standing_of(self, team: Team) -> Row | None:
        return self.standings.get(self.pseudonym_of(team))

    @cached_property
    def grades(self) -> list[Row]:
        """They are for the organizer alone, who may have typed into the file."""
        return _rows(self._folder / GRADES)

    @cached_property
    def _grades_by_folder(self) -> dict[str | None, Row]:
        return {row["feedback"]: row for row in reversed(self.grades) if row.get("feedback")}

    def grade_of(self, team: Team) -> Row:
        return self._grades_by_folder.get(self._folder_of(team), {})


def _rows(file: Path) -> list[Row]:
    try:
        with file.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            return list(csv.DictReader(stream, restval=""))
    except FileNotFoundError:
        return []
