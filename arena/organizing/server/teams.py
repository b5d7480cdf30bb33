"""A roster's teams, and recognizing them again after the roster has changed."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, product
from typing import NamedTuple

from arena.players.player import Person
from arena.tournament.config.roster import Student


class Team(NamedTuple):
    number: int
    """It never changes, and no other team ever gets it."""
    name: str
    members: tuple[Person, ...]
    token: str
    """The secret part of its link."""
    is_on_roster: bool = True

    @property
    def id(self) -> str:
        """Its player's id, which none of the organizer's own downloads gives to an author."""
        return f"upload-{self.number}"


class _Group(NamedTuple):
    """A team as the new roster has it, before it has a number and a link."""

    name: str
    members: tuple[Person, ...]


class _Likeness(NamedTuple):
    """The signs that a group is a known team, the strongest first."""

    keeps_name: bool
    is_on_roster: bool
    brings_work: bool
    """The group has all of the team, and the team has uploads."""
    common_students: int
    last_upload: float


def new_token() -> str:
    return secrets.token_urlsafe(32)


def teams_after(
    known: Sequence[Team], roster: Sequence[Student], last_uploads: Mapping[int, float]
) -> tuple[Team, ...]:
    """Return the roster's teams in its order, and then the known ones that it no longer has.

    A team's name alone proves nothing, since next year's "Team 1" must not get this year's code.
    If it is unclear which team goes on, a new one begins. `last_uploads` has times by team number.
    """
    groups, numbers = _groups(roster), count(max((t.number for t in known), default=0) + 1)
    earlier = _pairs(dict(_candidates(groups, known, last_uploads)))
    teams = [
        Team(old.number, *group, old.token)
        if (old := earlier.get(group))
        else Team(next(numbers), *group, new_token())
        for group in groups
    ]
    present = {team.number for team in teams}
    return (*teams, *(t._replace(is_on_roster=False) for t in known if t.number not in present))


def _groups(roster: Sequence[Student]) -> list[_Group]:
    """A student with no team is a team of one, under the student's name."""
    rows: dict[str | int, list[Student]] = defaultdict(list)
    for row, student in enumerate(roster):
        rows[student.team.casefold() or row].append(student)
    return [
        _Group(students[0].team or students[0].name, tuple(each.person for each in students))
        for students in rows.values()
    ]


def _pairs(left: dict[tuple[_Group, Team], _Likeness]) -> dict[_Group, Team]:
    """Pair a group and a team if each is more like the other than like any that is left."""
    pairs: dict[_Group, Team] = {}
    while True:
        rivals: dict[_Group | Team, list[_Likeness]] = defaultdict(list)
        for (group, team), likeness in left.items():
            rivals[group].append(likeness)
            rivals[team].append(likeness)
        # A pair is in both of its lists, so a count of 2 means that no rival is as good.
        clear = {
            group: team
            for (group, team), likeness in left.items()
            if sum(other >= likeness for other in rivals[group] + rivals[team]) == 2
        }
        if not clear:
            return pairs
        pairs |= clear
        taken = set(clear.values())
        left = {(g, t): like for (g, t), like in left.items() if g not in clear and t not in taken}


def _candidates(
    groups: Sequence[_Group], known: Sequence[Team], last_uploads: Mapping[int, float]
) -> Iterator[tuple[tuple[_Group, Team], _Likeness]]:
    """Yield each group and team that have a student in common."""
    present = [team for team in known if team.is_on_roster]
    students = [member for group in groups for member in group.members]
    before = _same_students(students, [member for team in present for member in team.members])
    new_names = {before[m]: g.name.casefold() for g in groups for m in g.members if m in before}
    old_names = {team.name.casefold() for team in present}

    def is_renumbered(team: Team) -> bool:
        """Say whether most of its students now have the name that another team had."""
        moved = [new_names.get(member) for member in team.members]
        others = [name for name in moved if name in old_names and name != team.name.casefold()]
        return 2 * len(others) > len(moved)

    for group in groups:
        known_as = {before[member] for member in group.members if member in before}
        partners = {m for t in present if not known_as.isdisjoint(t.members) for m in t.members}
        # A student whose partners have left keeps their common work, and not older work.
        has_shrunk = partners > known_as and not (partners - known_as) & new_names.keys()
        for team in known:
            # A team that has left comes back only with the very same student.
            members = known_as if team.is_on_roster else set(group.members)
            if common := len(members.intersection(team.members)):
                is_doubtful = is_renumbered(team) if team.is_on_roster else has_shrunk
                keeps_name = team.name.casefold() == group.name.casefold() and not is_doubtful
                last_upload = last_uploads.get(team.number, 0)
                brings_work = bool(last_upload) and common == len(team.members)
                likeness = _Likeness(
                    keeps_name, team.is_on_roster, brings_work, common, last_upload
                )
                yield (group, team), likeness


def _same_students(now: Sequence[Person], before: Sequence[Person]) -> dict[Person, Person]:
    """Return who each student was on the earlier roster. The surest signs come first."""
    same = {person: person for person in set(now) & set(before)}
    shared_ids = {person.id for person in now} & {person.id for person in before}

    def has_same_name(new: Person, old: Person) -> bool:
        """With an unrelated id, it is a namesake. Ids may also have moved from row to row."""
        is_namesake = new.id and old.id and not shared_ids & {new.id, old.id}
        return new.name.casefold() == old.name.casefold() and not is_namesake

    signs: list[Callable[[Person, Person], object]] = [
        lambda new, old: new.email and new.email.casefold() == old.email.casefold(),
        lambda new, old: new.id == old.id and has_same_name(new, old),
        has_same_name,
        lambda new, old: new.id and new.id == old.id,
    ]
    for sign in signs:
        left = product(set(now) - same.keys(), set(before) - set(same.values()))
        pairs = [pair for pair in left if sign(*pair)]
        news, olds = Counter(new for new, _ in pairs), Counter(old for _, old in pairs)
        same |= {new: old for new, old in pairs if news[new] == olds[old] == 1}
    return same
