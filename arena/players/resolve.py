"""The whole field of a tournament: every entry resolved, and every player with its own name."""

import filecmp
import glob
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from arena.errors import InputError, error_prefix
from arena.players import files, installed, installer
from arena.players.player import Entrant, PlayerSpec, from_file, from_offer, from_wheel
from arena.players.wheels import InvalidSubmission, Wheel, read_wheel
from arena.text import FORMULA_STARTS, one_line

MAX_PLAYERS = 1000
Say = Callable[[str], None]


def gather(entries: Sequence[PlayerSpec] | None, home: Path, say: Say) -> list[Entrant]:
    """Return the entrants in name order. With no entries, they are all that are installed."""
    offers = installed.offers()
    if entries is None:
        entries = [PlayerSpec(installed.shortest_name(offer, offers)) for offer in offers]

    field: dict[str, Entrant] = {}
    # Packages take time to install, so other mistakes come first; patterns take the names left.
    in_order = sorted(
        enumerate(entries, 1), key=lambda e: (bool(e[1].package), _is_pattern(e[1], home))
    )
    for number, entry in in_order:
        with error_prefix(f"player {number}"):
            if _is_pattern(entry, home):
                for entrant in _resolve_pattern(entry, home, say):
                    name = _free_name(entrant.name, field)
                    field[name] = replace(entrant, name=name)
                continue
            entrant = resolve(entry, home, offers)
            if entrant.name in field:
                raise InputError(
                    f'two players are called "{entrant.name}". Give each a name of its own, '
                    f'as in name = "{entrant.name} 2".'
                )
            field[entrant.name] = entrant
    return [field[name] for name in sorted(field)]


def resolve(
    entry: PlayerSpec, home: Path, offers: list[installed.InstalledStrategy] | None = None
) -> Entrant:
    """Return the one player that an entry names."""
    if entry.package:
        entrant = _submission(entry, home, _wheel(entry, home))
    elif file := files.split(entry.strategy):
        entrant = from_file(entry, home, *file)
    else:
        try:
            offer = installed.pick(entry.strategy, installed.offers() if offers is None else offers)
        except InputError:
            if (home / f"{entry.strategy}.py").is_file():
                raise InputError(
                    f'there is no strategy "{entry.strategy}". Did you mean "{entry.strategy}.py"?'
                ) from None
            if (home / entry.strategy).is_dir():
                raise InputError(
                    f'"{entry.strategy}" is a folder. Name an installed strategy, a .py file or a'
                    " wheel."
                ) from None
            raise
        entrant = from_offer(entry, home, offer)
    return replace(entrant, name=entry.name or _safe_name(entrant.name))


def _is_pattern(entry: PlayerSpec, home: Path) -> bool:
    is_local = not entry.package.startswith("git+")
    return is_local and glob.has_magic(entry.package) and not (home / entry.package).exists()


def _resolve_pattern(entry: PlayerSpec, home: Path, say: Say) -> Iterator[Entrant]:
    if entry.name:
        raise InputError(
            "a pattern enters many players, each named after its package. Leave out name."
        )
    matches = sorted(glob.glob(entry.package, root_dir=home))  # noqa: PTH207  # May be absolute.
    if not matches:
        raise InputError(f'no file matches "{entry.package}".')
    if len(matches) > MAX_PLAYERS:
        raise InputError(f"the pattern matches more than the limit of {MAX_PLAYERS:,} players.")
    versions: dict[str, list[tuple[Wheel, str]]] = {}
    for match in matches:
        try:
            wheel = _wheel(replace(entry, package=match), home)
        except InputError as error:
            wheel = _unusable(match, str(error))
        versions.setdefault(wheel.name, []).append((wheel, match))
    for name, candidates in versions.items():
        # Of equal versions, a sound one wins, and then the one that was saved last.
        *older, (wheel, match) = sorted(
            candidates,
            key=lambda c: (c[0].version, not c[0].reason, (home / c[1]).lstat().st_mtime),
        )
        single = replace(entry, package=match, name=_safe_name(name))
        try:
            yield _submission(single, home, wheel)
        except InputError as error:
            yield _submission(single, home, replace(wheel, reason=str(error)))

        for rival, passed_over in older:
            # That may well be another author's work, so it must show in the results.
            if (
                rival.version == wheel.version
                and not rival.reason
                and not filecmp.cmp(rival.path, wheel.path, shallow=False)
            ):
                reason = (
                    f"{passed_over} has the same name and version as the newer file {match}. Rename"
                    " the package, or enter it by itself."
                )
                yield _submission(
                    replace(single, package=passed_over), home, replace(rival, reason=reason)
                )
            else:
                say(one_line(f"{passed_over} is passed over for {match}."))


def _wheel(entry: PlayerSpec, home: Path) -> Wheel:
    is_url = entry.package.startswith("git+")
    source = entry.package if is_url else files.must_exist(home, entry.package)
    if isinstance(source, Path) and entry.package.endswith(".whl"):
        return read_wheel(source)
    if isinstance(source, Path) and not entry.build and any(source.glob("*.whl")):
        raise InputError(
            "to enter the wheels in a folder, write package ="
            f' "{entry.package.rstrip(os.sep)}/*.whl".'
        )
    if not entry.build:
        raise InputError(
            f'"{entry.package}" is not a wheel. Building it runs its author\'s code outside the '
            "sandbox; to allow that, add build = true."
        )
    try:
        return installer.build(source)
    except InvalidSubmission as error:
        return _unusable(entry.package, str(error))


def _unusable(package: str, reason: str) -> Wheel:
    return Wheel(Path(package), Path(package).name, Version("0"), reason=reason)


def _submission(entry: PlayerSpec, home: Path, wheel: Wheel) -> Entrant:
    try:
        return from_wheel(entry, home, wheel)
    except InvalidSubmission as error:
        name = entry.name or entry.strategy or wheel.name
        version = "" if wheel.reason else str(wheel.version)
        return Entrant(name, entry, None, wheel.name, version, reason=one_line(str(error), 800))


def _safe_name(name: str) -> str:
    """A stranger chose this name, so it is mended rather than allowed to stop the run."""
    return one_line(name, 100).lstrip("".join(FORMULA_STARTS) + " ") or "unnamed"


def _free_name(name: str, taken: dict[str, Entrant]) -> str:
    names = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 3))]
    return next(candidate for candidate in names if candidate not in taken)
