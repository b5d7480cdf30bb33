"""Players that are entered with `package`: a wheel, a project to build, or a pattern of them."""

import filecmp
import glob
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from arena.errors import CannotPlay, InputError
from arena.players import pipeline
from arena.players.files.archives import InvalidSubmission
from arena.players.files.hand_in import hand_in_at
from arena.players.installing import installer, wheels
from arena.players.naming import safe_name
from arena.players.pipeline import Intake
from arena.players.player import MAX_PLAYERS, Player, PlayerSpec
from arena.players.spec_paths import must_exist
from arena.text import one_line


class _Candidate(NamedTuple):
    """Candidates sort by version, and then by when they were saved."""

    version: Version
    saved: float
    match: str
    wheel: Path


def resolve_package(spec: PlayerSpec, home: Path, intake: Intake) -> Player:
    try:
        wheel = _wheel(spec, home)
    except CannotPlay as error:
        return Player(spec.name or spec.strategy or Path(spec.package).name, spec).excluded(error)
    return _enter(spec, home, wheel, intake)


def is_pattern(spec: PlayerSpec, home: Path) -> bool:
    is_local = not spec.package.startswith("git+")
    return is_local and glob.has_magic(spec.package) and not os.path.lexists(home / spec.package)


def resolve_pattern(spec: PlayerSpec, home: Path, intake: Intake) -> Iterator[Player]:
    if spec.name:
        raise InputError(
            "a pattern enters many players, each named after its package. Leave out name."
        )
    matches = sorted(glob.glob(spec.package, root_dir=home))  # noqa: PTH207  # May be absolute.
    if not matches:
        raise InputError(f'no file matches "{spec.package}".')
    if len(matches) > MAX_PLAYERS:
        raise InputError(f"the pattern matches more than the limit of {MAX_PLAYERS:,} players.")

    def refused(match: str, name: str, reason: object) -> Player:
        single = replace(spec, package=match, name=safe_name(name))
        return Player(single.name, single).excluded(InvalidSubmission(str(reason)))

    packages: dict[str, list[_Candidate]] = {}
    for match in matches:
        try:
            wheel = _wheel(replace(spec, package=match), home)
        except (InputError, CannotPlay) as error:
            yield refused(match, Path(match).name, error)
        else:
            name, version = wheels.name_and_version(wheel)
            saved = (home / match).lstat().st_mtime
            packages.setdefault(name, []).append(_Candidate(version, saved, match, wheel))
    for name, candidates in packages.items():
        *older, newest = sorted(candidates)
        single = replace(spec, package=newest.match, name=safe_name(name))
        try:
            player = _enter(single, home, newest.wheel, intake)
        except InputError as error:
            player = refused(newest.match, name, error)
        # A different wheel of the same version may be another author's, so the results show it.
        alike = (other for other in older if other.version == newest.version)
        rivals = [other for other in alike if not filecmp.cmp(other.wheel, newest.wheel, False)]
        passed_over = (one_line(other.match) for other in older if other not in rivals)
        yield replace(player, passed_over=tuple(passed_over))
        for rival in rivals:
            reason = (
                f"{rival.match} has the same name and version as a newer file. Rename the package, "
                "or enter it by itself."
            )
            yield refused(rival.match, name, reason)


def _wheel(spec: PlayerSpec, home: Path) -> Path:
    is_url = spec.package.startswith("git+")
    source = spec.package if is_url else must_exist(home, spec.package)
    if isinstance(source, Path) and spec.package.endswith(".whl"):
        return source
    if isinstance(source, Path) and not spec.build and any(source.glob("*.whl")):
        raise InputError(
            "to enter the wheels in a folder, write package ="
            f' "{spec.package.rstrip(os.sep)}/*.whl".'
        )
    if not spec.build:
        raise InputError(
            f'"{spec.package}" is not a wheel. Building it runs its author\'s code outside the '
            "sandbox; to allow that, add build = true."
        )
    return installer.build(source, home)


def _enter(spec: PlayerSpec, home: Path, wheel: Path, intake: Intake) -> Player:
    """Name the player after its strategy. It needs no `submission`, since its spec has the path."""
    name, version = wheels.name_and_version(wheel)
    player = pipeline.enter(spec, home, hand_in_at(wheel, ())._replace(author=name), intake)
    player = replace(player, package=name, version=str(version), submission=None)
    return replace(player, name=spec.name or player.spec.strategy.rpartition("/")[2] or name)
