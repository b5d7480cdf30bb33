"""What a folder was last published with, and what follows from that for the next time."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.organizing.publishing.pseudonyms import Hidden
from arena.players.player import Player
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun

_LONGEST_NAME_BYTES = 120
# What some file system refuses, hides or drops.
_UNUSABLE = re.compile(r'(?i)[<>:"/\\|?*]|^[.\s]+|[.\s]+$|^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)')


class Owner(NamedTuple):
    """Whose a feedback folder is."""

    name: str
    id: str


class Publication(NamedTuple):
    """The note that an output folder keeps of the run that it shows."""

    hidden: Hidden = Hidden.SUBMISSIONS
    edition: int | None = None
    """A ladder's, or 0 while the outputs are being replaced."""
    tournament: str = ""
    game: str = ""
    home: str = ""
    """The tournament file's folder, where that is known."""
    lineage: str = ""
    """A hash of the pseudonyms' key, which `--reuse` and `seeding` pass on."""
    entrants: Sequence[str] = ()
    owners: Mapping[str, Owner] = {}
    """By folder. Players who have left are kept, so that nobody inherits their comment or URL."""
    hashes: Mapping[str, str] = {}
    """Of the files that someone may edit, as Arena wrote them."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Publication":
        owners = {folder: Owner(*owner) for folder, owner in data["owners"].items()}
        return cls(**data)._replace(hidden=Hidden(data["hidden"]), owners=owners)

    @classmethod
    def from_feedback(cls, folder: Path, was_anonymous: bool) -> "Publication":
        """0.2.0 noted only whether it hid the names. Its feedback folders tell the rest."""
        found, owners = cls(Hidden.ALL_BUT_BASELINES if was_anonymous else Hidden.NOBODY), {}
        for own in folder.glob("*/"):
            owners[own.name] = Owner("", "")  # One who has left may have a comment there.
            with suppress(ArenaError, StopIteration):
                spec = SavedRun(own).spec
                player = next(player for player in spec.players if player.name == spec.owner)
                owners[own.name] = Owner(player.name, player.id)
                found = found._replace(tournament=spec.name, game=spec.conditions.game)
        names = [owner.name for owner in owners.values() if owner.name]
        return found._replace(entrants=names, owners=owners)

    def is_related(self, spec: RunSpec, home: str) -> bool:
        """Say whether the run goes on from this one, or is the same tournament played again."""
        if not self.entrants or self.lineage == _lineage(spec):
            return True
        staying = {player.name for player in spec.players}.intersection(self.entrants)
        is_alike = (self.tournament, self.game) == (spec.name, spec.conditions.game)
        return is_alike and self.home in ("", home) and 2 * len(staying) >= len(self.entrants)

    def followed_by(
        self, spec: RunSpec, home: str, hidden: Hidden, edition: int | None
    ) -> "Publication":
        players = entrants(spec.players)
        return self._replace(
            hidden=hidden,
            edition=edition,
            tournament=spec.name,
            game=spec.conditions.game,
            home=home,
            lineage=_lineage(spec),
            entrants=[player.name for player in players],
            owners=_with_folders_for([Owner(p.name, p.id) for p in players], self.owners),
        )

    def folders(self) -> dict[Owner, str]:
        return {owner: folder for folder, owner in self.owners.items()}


def entrants(players: Sequence[Player]) -> list[Player]:
    """Leave out the baselines, and the built-in strategies that a class plays against."""
    has_class = any(player.spec.submissions for player in players)
    return [p for p in players if not (p.spec.baseline or (has_class and p.is_built_in))]


def _lineage(spec: RunSpec) -> str:
    return hashlib.sha256(spec.pseudonym_key.encode()).hexdigest()


def _with_folders_for(players: Sequence[Owner], before: Mapping[str, Owner]) -> dict[str, Owner]:
    """A folder stays with its id, since a namesake's arrival can change a player's name."""
    owners, present, known = dict(before), set(players), set(before.values())
    by_id = {owner.id: f for f, owner in before.items() if owner.id and owner not in present}
    taken = {folder.casefold() for folder in owners}
    for player, wanted in zip(players, folder_names([p.name for p in players]), strict=True):
        if player.id in by_id and player not in known:
            owners[by_id.pop(player.id)] = player
        elif player not in known:
            endings = filter(None, chain([player.id], count(2)))
            choices = chain([wanted], (f"{wanted}-{ending}" for ending in endings))
            folder = next(choice for choice in choices if choice.casefold() not in taken)
            owners[folder] = player
            taken.add(folder.casefold())
    return owners


def folder_names(names: Sequence[str]) -> list[str]:
    """Keep a name unchanged if it is valid and distinct on every file system."""
    spellings = Counter(name.casefold() for name in names)
    folders = []
    for name in names:
        usable = _UNUSABLE.sub("-", name).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
        if usable != name or spellings[name.casefold()] > 1:
            usable = f"{usable.strip('-')}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        folders.append(usable.lstrip("-."))
    return folders
