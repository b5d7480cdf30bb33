"""Matching students to the players whose marks they get. An unclear match gives no marks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arena.players.player import Person, Player
from arena.text import listed, one_line
from arena.tournament.config.roster import Student
from arena.tournament.config.roster_search import RosterSearch, are_alike


class StudentMatch(NamedTuple):
    """A student, and the player whose marks they get."""

    student: Student
    player: Player | None
    id: str
    """The student's own id, from the roster or else from the download. It is never a group's."""
    doubt: str
    """Why a student who may have handed in has no player."""


class Matching(NamedTuple):
    matches: list[StudentMatch]
    """In the roster's order."""
    warnings: list[str]


def match_roster(roster: Sequence[Student], players: Sequence[Player]) -> Matching:
    if not roster:
        return Matching([], [])
    entered = [player for player in players if not (player.spec.baseline or player.is_built_in)]
    return _Matcher(roster, entered).matching()


class _Matcher:
    """A student is identified by their row number, since two rows may be equal."""

    def __init__(self, roster: Sequence[Student], players: Sequence[Player]) -> None:
        self._roster = roster
        self._search = RosterSearch(roster)
        self._rows_by_person: dict[Person, list[int]] = defaultdict(list)
        for row, student in enumerate(roster):
            self._rows_by_person[student.person].append(row)
        self._handed_in: dict[int, list[Player]] = defaultdict(list)
        self._ids: dict[int, str] = {}
        self._doubts: dict[int, str] = {}
        self._warnings: list[str] = []
        self._with_roster_ids = {
            player.spec.submissions for player in players if any(map(self._by_id, _people(player)))
        }
        """The downloads that number their students as the roster does."""
        for player in players:
            for row in self._authors(player):
                self._handed_in[row].append(player)

    def matching(self) -> Matching:
        matches = [self._match(row) for row in range(len(self._roster))]
        return Matching(matches, list(dict.fromkeys(self._warnings)))

    def _authors(self, player: Player) -> set[int]:
        """Match a group by its name first, since its id may also be some student's number."""
        author = _author(player)
        # ILIAS numbers its teams itself, so its "Team 7" need not be the roster's.
        has_members = player.submission and player.submission.members
        if not has_members and (teams := self._search.teams(author.name)):
            members = set().union(*teams)
            namesakes = self._search.by_name(author.name) if author.id else self._by_name(author)
            if len(teams) == 1 and namesakes <= members:
                return members
            self._doubt(player, members | namesakes)
            return set()
        found = (self._student(player, person) for person in _people(player))
        return {row for row in found if row is not None}

    def _student(self, player: Player, person: Person) -> int | None:
        """Match by email, then by id, and then by name."""
        is_member = player.submission and player.submission.members
        if is_member and len(same := self._rows_by_person[person]) == 1:
            return same[0]  # As on a server, where the members come from the roster itself.
        by_email = self._search.by_id(person.email)
        rows = by_email if len(by_email) == 1 else self._by_id(person)
        if not rows:
            rows = self._by_name(person)
            if person.id and player.spec.submissions in self._with_roster_ids:
                # A student with this name but another id is someone else.
                rows = {row for row in rows if not self._roster[row].id}
            if rows:
                rows = rows | self._search.by_id(person.id)
        if len(rows) == 1:
            [row] = rows
            self._ids[row] = person.id
            return row
        if rows:
            self._doubt(player, rows)
        elif player.spec.submissions or player.spec.package:  # Any other may be the organizer's.
            self._warn_of_stranger(player, person)
        return None

    def _by_id(self, person: Person) -> set[int]:
        """A numeric id may be a group's or another system's, so the name must be similar too."""
        rows = self._search.by_id(person.id)
        if not person.id.isdigit() or person.name in ("", person.id):
            return rows
        # Under blind marking, Moodle's "Participant" and 12 are the worksheet's "Participant 12".
        if named := self._by_name(person) | self._search.by_name(person.name + person.id):
            return rows & named
        # Among teams, a name that is not on the roster is more likely a group's than a new one.
        alone = (row for row in rows if not self._roster[row].team)
        return {row for row in alone if are_alike(person.name, self._roster[row].name)}

    def _by_name(self, person: Person) -> set[int]:
        """A file may be named after its author's id."""
        return self._search.by_id(person.name) or self._search.by_name(person.name)

    def _match(self, row: int) -> StudentMatch:
        student, own = self._roster[row], self._handed_in[row]
        of_team = list({p.name: p for r in self._team(row) for p in self._handed_in[r]}.values())
        players, doubt = own or of_team, self._doubts.get(row, "")
        if student.team and len(of_team) > 1:
            self._warnings.append(
                f'The team "{student.team}" has several submissions: {_names(of_team)}. A member '
                "gets marks only for one of their own. Remove those that should not count. If "
                "that is a section and no team, rename the roster's column."
            )
        elif len(own) > 1:
            self._warnings.append(
                f"{student.name} has several submissions, and so no marks: {_names(own)}. Remove "
                "those that should not count."
            )
        if len(players) > 1:
            doubt = f"{'the student' if own else 'the team'} has several submissions: "
            doubt += _names(players)
        elif not own and self._may_be_in_a_section(row):
            players, doubt = [], f'Moodle has no submission, but others in "{student.team}" do'
            self._warnings.append(
                f'"{student.team}" may be a section and no team, since Moodle lists some of it '
                "with no submission. They get no marks. Rename the roster's column if it is a "
                "section, or remove the column Status if it is a team."
            )
        player = players[0] if len(players) == 1 else None
        own_id = student.id or (self._ids.get(row, "") if player else "")
        return StudentMatch(student, player, own_id, "" if player else doubt)

    def _may_be_in_a_section(self, row: int) -> bool:
        """In group work, Moodle gives all the members of a group the same status."""
        authors = (self._roster[other] for other in self._team(row) if self._handed_in[other])
        return self._roster[row].has_no_submission and not all(a.has_no_submission for a in authors)

    def _team(self, row: int) -> list[int]:
        """Return the student and their teammates."""
        team = self._roster[row].team
        return sorted(self._search.teams(team)[0]) if team else [row]

    def _doubt(self, player: Player, rows: set[int]) -> None:
        """Note that the player may be any of these students'."""
        for member in (member for row in rows for member in self._team(row)):
            self._doubts[member] = f'"{player.name}" fits more than one student or team'
        self._warnings.append(
            f'"{player.name}" fits more than one student or team on the roster, so none of them '
            f"gets its marks: {self._described(rows)}. Give each an id or an alias that tells "
            "them apart."
        )

    def _warn_of_stranger(self, player: Player, person: Person) -> None:
        who = f'"{one_line(person.name)}"'
        if person.name != _author(player).name:
            known_as = one_line(person.name or person.id or person.email)
            who = f'"{known_as}", an author of "{player.name}",'
        if person.id:
            who += f" (id {one_line(person.id)})"
        near = self._search.by_id(person.id) | self._by_name(person)
        hint = f" Only the name or only the id fits {self._described(near)}." if near else ""
        self._warnings.append(
            f"{who} matches nobody on the roster.{hint} Add the student or the team there, "
            "correct the name, or give its author this name in a column called alias."
        )

    def _described(self, rows: set[int]) -> str:
        students = (self._roster[row] for row in sorted(rows))
        return one_line(listed([f"{s.name} (id {s.id})" if s.id else s.name for s in students]))


def _author(player: Player) -> Person:
    """A player with a `[[players]]` table of its own goes by the name that it has there."""
    if player.submission and player.spec.submissions:
        return Person(player.submission.author, player.id)
    return Person(player.name)


def _people(player: Player) -> Sequence[Person]:
    members = player.submission.members if player.submission else ()
    return members or [_author(player)]


def _names(players: Sequence[Player]) -> str:
    return one_line(listed([f'"{player.name}"' for player in players]))
