"""Players that are entered with `package`: a wheel, a project to build, or a pattern of them."""

import filecmp
import glob
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from arena.errors import CannotPlay, InputError
from arena.players import files, installer
from arena.players.archives import InvalidSubmission
from arena.players.locate import from_wheel
from arena.players.naming import safe_name
from arena.players.player import MAX_PLAYERS, Player, PlayerSpec
from arena.players.wheels import Wheel, read_wheel
from arena.text import one_line


def resolve_package(spec: PlayerSpec, home: Path) -> Player:
    return _submission(spec, home, _wheel(spec, home))


def is_pattern(spec: PlayerSpec, home: Path) -> bool:
    is_local = not spec.package.startswith("git+")
    return is_local and glob.has_magic(spec.package) and not os.path.lexists(home / spec.package)


def resolve_pattern(spec: PlayerSpec, home: Path) -> Iterator[Player]:
    if spec.name:
        raise InputError(
            "a pattern enters many players, each named after its package. Leave out name."
        )
    matches = sorted(glob.glob(spec.package, root_dir=home))  # noqa: PTH207  # May be absolute.
    if not matches:
        raise InputError(f'no file matches "{spec.package}".')
    if len(matches) > MAX_PLAYERS:
        raise InputError(f"the pattern matches more than the limit of {MAX_PLAYERS:,} players.")
    versions: dict[str, list[tuple[Wheel, str]]] = {}
    for match in matches:
        try:
            wheel = _wheel(replace(spec, package=match), home)
        except InputError as error:
            wheel = _unusable(match, str(error))
        versions.setdefault(wheel.name, []).append((wheel, match))
    for name, candidates in versions.items():
        # Of equal versions, a valid one wins, and then the one that was saved last.
        *older, (wheel, match) = sorted(
            candidates,
            key=lambda c: (c[0].version, not c[0].reason, (home / c[1]).lstat().st_mtime),
        )
        single = replace(spec, package=match, name=safe_name(name))
        try:
            player = _submission(single, home, wheel)
        except InputError as error:
            player = _submission(single, home, replace(wheel, reason=str(error)))
        # That may well be another author's work, so it must show in the results.
        rivals = [(other, file) for other, file in older if _is_rival(other, wheel)]
        passed_over = (one_line(file) for other, file in older if (other, file) not in rivals)
        yield replace(player, passed_over=tuple(passed_over))
        for other, file in rivals:
            reason = (
                f"{file} has the same name and version as a newer file. Rename the package, or "
                "enter it by itself."
            )
            yield _submission(replace(single, package=file), home, replace(other, reason=reason))


def _is_rival(other: Wheel, chosen: Wheel) -> bool:
    is_alike = other.version == chosen.version and not other.reason
    return is_alike and not filecmp.cmp(other.path, chosen.path, shallow=False)


def _wheel(spec: PlayerSpec, home: Path) -> Wheel:
    is_url = spec.package.startswith("git+")
    source = spec.package if is_url else files.must_exist(home, spec.package)
    if isinstance(source, Path) and spec.package.endswith(".whl"):
        return read_wheel(source)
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
    try:
        return installer.build(source, home)
    except InvalidSubmission as error:
        return _unusable(spec.package, str(error))


def _unusable(package: str, reason: str) -> Wheel:
    return Wheel(Path(package), Path(package).name, Version("0"), reason=reason)


def _submission(spec: PlayerSpec, home: Path, wheel: Wheel) -> Player:
    try:
        return from_wheel(spec, home, wheel)
    except CannotPlay as error:
        name = spec.name or spec.strategy or wheel.name
        version = "" if wheel.reason else str(wheel.version)
        return Player(name, spec, None, wheel.name, version).excluded(error)
