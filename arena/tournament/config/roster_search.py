"""Looking up a name, an id, an address or a team in a roster, however it is spelled."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from arena.tournament.config.roster import Student

_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae"})  # noqa: RUF001
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class RosterSearch:
    """Each search returns the positions in the roster of all the students who fit."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._ids: dict[str, set[int]] = defaultdict(set)
        self._names: dict[str, set[int]] = defaultdict(set)
        self._parts: dict[str, set[int]] = defaultdict(set)
        self._teams: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for row, student in enumerate(students):
            for each in filter(None, [student.id, student.email, *student.aliases]):
                self._ids[each.casefold()].add(row)
                # pandas writes 1001.0 if the column has a gap.
                self._ids[each.casefold().removesuffix(".0")].add(row)
            for spelling in filter(None, _spellings(student)):
                self._names[spelling].add(row)
            for word in _words(student.name):
                self._parts[word].add(row)
            if student.team:
                self._teams[_team_key(student.team)][student.team.casefold()].add(row)

    def by_id(self, text: str) -> set[int]:
        """An email address and an alias count as ids."""
        return self._ids.get(text.casefold(), set())

    def by_name(self, text: str) -> set[int]:
        """`martin` may be the start of one student's address, and another's first name."""
        name = "".join(_words(text))
        return self._names[name] | self._parts.get(name, set()) if name in self._names else set()

    def teams(self, text: str) -> list[set[int]]:
        """Return the members of each team that fits. `team-07` fits "Team 7", "Group 7" and "7"."""
        alike = self._teams.get(_team_key(text), {})
        exact = alike.get(text.casefold())
        return [exact] if exact else list(alike.values())


def are_alike(author: str, name: str) -> bool:
    """Say whether two names have a part in common, as they do after most changes of name."""
    author_words = _words(author)
    squeezed = "".join(author_words)
    parts = [word for word in _words(name) if len(word) > 1 and not word.isdigit()]
    if "team" in squeezed or "group" in squeezed:  # A group may be named after a member.
        return False
    if author.isalpha() and author.islower():  # Canvas runs the parts together.
        long = (part for part in parts if len(part) > 2)
        return any(squeezed.startswith(part) or squeezed.endswith(part) for part in long)
    return any(part in author_words for part in parts)


def _words(text: str) -> list[str]:
    """Split a name, in lower case and with no accents."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    runs = groupby(plain.translate(_PLAIN_LETTERS), lambda c: unicodedata.category(c)[0] in "LMN")
    return ["".join(letters) for is_word, letters in runs if is_word]


def _spellings(student: Student) -> Iterator[str]:
    """Yield what a file may be called, with its words run together."""
    own_id = "".join(_words(student.id))
    for words in map(_words, [student.name, student.name.casefold().translate(_SPELLED_OUT)]):
        for start in range(len(words)):  # The last name may come first, and have several words.
            name = "".join(words[start:] + words[:start])
            yield from (name, name + own_id, own_id + name)
    for each in (student.email, *student.aliases):
        yield "".join(_words(each.partition("@")[0]))


def _team_key(name: str) -> str:
    return re.sub(r"^(team|group)?0*(?=.)", "", "".join(_words(name)) or name)
