"""Resolving what the user wrote into players, each with a name of its own."""

import filecmp
import glob
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from arena.errors import InputError, error_prefix
from arena.players import files, installed, installer, programs
from arena.players.archives import InvalidSubmission
from arena.players.locate import from_file, from_installed, from_wheel
from arena.players.player import Exclusion, ExclusionKind, Player, PlayerSpec
from arena.players.wheels import Wheel, read_wheel
from arena.text import FORMULA_STARTS, one_line

MAX_PLAYERS = 1000
Inform = Callable[[str], None]


def resolve_all(
    specs: Sequence[PlayerSpec] | None, home: Path, inform: Inform, is_built_in_game: bool
) -> list[Player]:
    """Return the players in name order. With no specs, they are all the installed strategies."""
    strategies = installed.strategies()
    by_default = specs is None
    if specs is None:
        specs = [
            PlayerSpec(installed.shortest_name(strategy, strategies))
            for strategy in strategies
            # A user's game may have the name of the built-in game that such a strategy plays.
            if is_built_in_game or not strategy.is_later_built_in
        ]

    players: dict[str, Player] = {}
    # Packages take time to install, so other mistakes come first; patterns take the names left.
    in_order = sorted(
        enumerate(specs, 1), key=lambda e: (bool(e[1].package), _is_pattern(e[1], home))
    )
    for number, spec in in_order:
        with error_prefix(f"player {number}"):
            if _is_pattern(spec, home):
                for player in _resolve_pattern(spec, home, inform):
                    name = _free_name(player.name, players)
                    players[name] = replace(player, name=name, entry_number=number)
                continue
            player = resolve(spec, home, strategies)
            if player.name in players:
                raise InputError(
                    f'two players are called "{player.name}". Give each a name of its own, '
                    f'as in name = "{player.name} 2".'
                )
            players[player.name] = replace(
                player, entered_by_default=by_default, entry_number=number
            )
    return [players[name] for name in sorted(players)]


def resolve(
    spec: PlayerSpec, home: Path, strategies: list[installed.Strategy] | None = None
) -> Player:
    """Return the one player that a spec names."""
    if spec.command:
        player = programs.from_command(spec, home, spec.command)
    elif spec.package:
        player = _submission(spec, home, _wheel(spec, home))
    else:
        player = _named(spec, home, strategies)
    return replace(player, name=spec.name or _safe_name(player.name))


def _named(spec: PlayerSpec, home: Path, strategies: list[installed.Strategy] | None) -> Player:
    """Resolve `strategy`. A Python file or an installed strategy goes before a program."""
    text, file = spec.strategy, files.split(spec.strategy)
    if not file:
        offered = installed.strategies() if strategies is None else strategies
        try:
            strategy = installed.pick(text, offered)
        except InputError as error:
            unknown = error
        else:
            return from_installed(spec, home, strategy)
    if folder := programs.folder_of(text, home):
        return programs.from_folder(spec, home, folder)
    if command := programs.command_of(text, home):
        return programs.from_command(spec, home, command)
    if file:
        return from_file(spec, home, *file)
    if os.path.isfile(home / f"{text}.py"):  # noqa: PTH113  # Any length is fine.
        raise InputError(f'there is no strategy "{text}". Did you mean "{text}.py"?')
    if os.path.isdir(home / text):  # noqa: PTH112
        raise InputError(
            f'"{text}" is a folder with no bot.toml. Name an installed strategy, a .py file, a '
            "wheel or a program's folder."
        )
    if os.path.isfile(home / text):  # noqa: PTH113
        raise InputError(
            f'"{text}" is no Python file. To enter a program, give its whole command, as in '
            '"node bot.js", or its folder with a bot.toml.'
        )
    raise unknown


def _is_pattern(spec: PlayerSpec, home: Path) -> bool:
    is_local = not spec.package.startswith("git+")
    return is_local and glob.has_magic(spec.package) and not os.path.lexists(home / spec.package)


def _resolve_pattern(spec: PlayerSpec, home: Path, inform: Inform) -> Iterator[Player]:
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
        single = replace(spec, package=match, name=_safe_name(name))
        try:
            yield _submission(single, home, wheel)
        except InputError as error:
            yield _submission(single, home, replace(wheel, reason=str(error)))

        for other, passed_over in older:
            # That may well be another author's work, so it must show in the results.
            if (
                other.version == wheel.version
                and not other.reason
                and not filecmp.cmp(other.path, wheel.path, shallow=False)
            ):
                reason = (
                    f"{passed_over} has the same name and version as the newer file {match}. Rename"
                    " the package, or enter it by itself."
                )
                yield _submission(
                    replace(single, package=passed_over), home, replace(other, reason=reason)
                )
            else:
                inform(one_line(f"{passed_over} is passed over for {match}."))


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
    except InvalidSubmission as error:
        name = spec.name or spec.strategy or wheel.name
        version = "" if wheel.reason else str(wheel.version)
        exclusion = Exclusion(ExclusionKind.FAILED, one_line(str(error), 800))
        return Player(name, spec, None, wheel.name, version, exclusion=exclusion)


def _safe_name(name: str) -> str:
    """The name is untrusted input, so a bad one is cleaned up and does not stop the run."""
    return one_line(name, 100).lstrip("".join(FORMULA_STARTS) + " ") or "unnamed"


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the names that repeat: `a`, `a (2)`, `a (3)`."""
    distinct: list[str] = []
    for name in names:
        distinct.append(_free_name(name, distinct))
    return distinct


def _free_name(name: str, taken: Collection[str]) -> str:
    names = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 3))]
    return next(candidate for candidate in names if candidate not in taken)
