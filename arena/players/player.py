"""From the players that a tournament names to code that a process can load."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.host.source import Source
from arena.players import files, installed, installer
from arena.players.wheels import InvalidSubmission, Wheel


@dataclass(frozen=True)
class PlayerSpec:
    """One `[[players]]` table."""

    strategy: str = ""
    name: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    package: str = ""
    build: bool = False


@dataclass(frozen=True)
class Entrant:
    """A player. One with no source has been set aside, for the reason given."""

    name: str
    entry: PlayerSpec
    """What would enter this one player again."""
    source: Source | None = None
    package: str = ""
    version: str = ""
    code_hash: str = ""
    reason: str = ""

    @property
    def is_installed(self) -> bool:
        """It comes from the organizer's environment."""
        return bool(self.package) and not self.entry.package


def from_offer(entry: PlayerSpec, home: Path, offer: installed.InstalledStrategy) -> Entrant:
    own = installed.own_modules(offer)
    modules = installed.dependency_modules(offer.distribution) | own
    return _entrant(
        entry,
        entry.strategy,
        Source(offer.target, str(home), modules),
        [offer.target, files.digest(Path(own[name]) for name in sorted(own))],
        offer.distribution,
    )


def from_file(entry: PlayerSpec, home: Path, relative: str, class_name: str) -> Entrant:
    path = files.must_exist(home, relative)
    if not path.is_file():
        raise InputError(f'"{relative}" is not a file.')
    class_name = files.strategy_class(path, class_name)
    listed = [files.must_exist(home, name) for name in entry.files]
    own = {
        file.stem: file for file in listed if file.suffix == ".py" and file.parent == path.parent
    }
    own |= files.siblings(path)
    code = files.digest([path, *(own[name] for name in sorted(own))])
    # A name of its own, so that neither two bot.py nor a random.py can clash.
    module = f"strategy_{code[:12]}"
    modules = {name: str(place) for name, place in (own | {module: path}).items()}
    source = Source(f"{module}:{class_name}", str(home), _built_ins() | modules)
    return _entrant(entry, class_name or path.stem, source, [class_name, code], None)


def from_wheel(entry: PlayerSpec, home: Path, wheel: Wheel) -> Entrant:
    """Install a submission, or raise `InvalidSubmission`."""
    library = installer.install(wheel)
    offers = installed.offers(metadata.distributions(name=wheel.name, path=[str(library)]))
    if not offers:
        raise InvalidSubmission(
            f'it offers no strategy: it has no entry point in "{installed.GROUP}"'
        )
    if len(offers) > 1 and not entry.strategy:
        names = ", ".join(offer.name for offer in offers)
        raise InvalidSubmission(
            f'it offers several strategies ({names}); pick one with strategy = "..."'
        )
    offer = installed.pick(entry.strategy, offers) if entry.strategy else offers[0]
    versions = sorted(folder.name for folder in library.glob("*.dist-info"))
    return _entrant(
        replace(entry, strategy=offer.name),
        offer.name,
        Source(offer.target, str(home), _built_ins(), str(library)),
        [offer.target, library.name, *versions],
        offer.distribution,
    )


def _built_ins() -> dict[str, str]:
    return installed.locate(["arena_strategies"])


def _entrant(
    entry: PlayerSpec,
    default_name: str,
    source: Source,
    code: list[str],
    distribution: metadata.Distribution | None,
) -> Entrant:
    listed = [files.must_exist(Path(source.home), name) for name in entry.files]
    return Entrant(
        entry.name or default_name,
        entry,
        replace(source, files=tuple(map(str, listed))),
        distribution.name if distribution else "",
        distribution.version if distribution else "",
        hashlib.sha256(json.dumps([*code, files.digest(listed)]).encode()).hexdigest(),
    )
