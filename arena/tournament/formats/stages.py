"""Formats that plan a stage at a time, each from the results of all earlier stages.

Games are numbered stage by stage with no gaps, and a stage begins when the one before is complete.
So the number of stored games tells which stages are complete, and the store needs no more.

The price is that a format's stage sizes, its stopping rule and the way a bracket is drawn are part
of the store's layout: changing them would misread saved runs. See `Format.has_old_rules`. Swiss and
adaptive pairing can change, since a finished run's stages are read from its games.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.tournament.formats.base import Format, Numbering, StoredGames
from arena.tournament.formats.blocks import LONGEST_BLOCK, Block, Pairing, seated
from arena.tournament.formats.lots import Lots
from arena.tournament.formats.matches import Match


class Meeting(NamedTuple):
    players: Sequence[str]
    """In their seat order of round 1."""
    rounds: range
    """Players who meet again go on counting, so that they get new deals."""


class Stage(NamedTuple):
    games_before: int
    meetings: Sequence[Meeting]
    """At most one for each set of players."""

    @property
    def games(self) -> range:
        first = self.games_before + 1
        return range(first, first + sum(len(meeting.rounds) for meeting in self.meetings))

    def with_offsets(self) -> Iterator[tuple[Meeting, int]]:
        """Yield each meeting, with what turns its round numbers into game numbers."""
        first_game = self.games_before + 1
        for meeting in self.meetings:
            yield meeting, first_game - meeting.rounds.start
            first_game += len(meeting.rounds)


@dataclass(frozen=True)
class StagedFormat(Format):
    @abstractmethod
    def next_stage(self, names: Sequence[str], stored: StoredGames) -> Stage:
        """Return the first stage that is not complete. With no meetings, it ends the run."""

    @abstractmethod
    def stage_ends(self, names: Sequence[str], stored: StoredGames) -> list[int]:
        """Return the last game of each stage of a complete run. A stage's order decides nothing."""

    def matches(self, names: Sequence[str], stored: StoredGames) -> list[Match] | None:
        """Return the rows of matches.csv, or `None` if the format has no such file."""
        return None

    def is_done(self, names: Sequence[str], stored: StoredGames) -> bool:
        return not self.next_stage(names, stored).meetings

    def next_blocks(self, names: Sequence[str], stored: StoredGames) -> Iterator[Block]:
        for (players, rounds), offset in self.next_stage(names, stored).with_offsets():
            in_order: Sequence[int] = rounds
            if self._is_even:
                in_order = self.lots(names, stored).order_of_play(players, rounds, rounds[-1])
            for start in range(0, len(rounds), LONGEST_BLOCK):
                part = in_order[start : start + LONGEST_BLOCK]
                yield [Pairing(offset + number, number, seated(players, number)) for number in part]

    def numbering(self, names: Sequence[str], stored: StoredGames) -> Numbering:
        planned = {
            frozenset(meeting.players): (meeting, offset)
            for meeting, offset in self.next_stage(names, stored).with_offsets()
        }

        def number(pairing: Pairing) -> int | None:
            _, round_number, players = pairing
            meeting, offset = planned.get(frozenset(players), (None, 0))
            if meeting and round_number in meeting.rounds:
                is_same = players == seated(meeting.players, round_number)
                return offset + round_number if is_same else None
            return None

        return number

    def meeting(self, players: Sequence[str], rounds: range, lots: Lots) -> Meeting:
        """If the games do not divide evenly among the seats, the first of `players` starts.

        Otherwise they sit as in a round robin, whose games can then be reused.
        """
        return Meeting(lots.starting_order(sorted(players)) if self._is_even else players, rounds)

    @property
    def _is_even(self) -> bool:
        return self.games_per_pair % self.seats == 0
