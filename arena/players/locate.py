"""Locating and hashing the code of an installed strategy, a file or a wheel."""

import hashlib
import json
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from arena.errors import InputError
from arena.host.source import Source
from arena.players import files, installed, installer
from arena.players.player import Player, PlayerSpec
from arena.players.wheels import InvalidSubmission, Wheel


def from_installed(spec: PlayerSpec, home: Path, strategy: installed.Strategy) -> Player:
    own = installed.own_modules(strategy)
    modules = installed.dependency_modules(strategy.distribution) | own
    return _player(
        spec,
        spec.strategy,
        Source(strategy.target, str(home), modules),
        [strategy.target, files.digest(Path(own[name]) for name in sorted(own))],
        strategy.distribution,
    )


def from_file(spec: PlayerSpec, home: Path, relative: str, class_name: str) -> Player:
    path = files.must_exist(home, relative)
    if not path.is_file():
        raise InputError(f'"{relative}" is not a file.')
    class_name = files.strategy_class(path, class_name)
    listed = [files.must_exist(home, name) for name in spec.files]
    own = {
        file.stem: file for file in listed if file.suffix == ".py" and file.parent == path.parent
    }
    own |= files.siblings(path)
    code = files.digest([path, *(own[name] for name in sorted(own))])
    # A name of its own, so that neither two bot.py nor a random.py can clash.
    module = f"strategy_{code[:12]}"
    modules = {name: str(place) for name, place in (own | {module: path}).items()}
    source = Source(f"{module}:{class_name}", str(home), installed.built_ins() | modules)
    return _player(spec, class_name or path.stem, source, [class_name, code], None)


def from_wheel(spec: PlayerSpec, home: Path, wheel: Wheel) -> Player:
    """Install a submission, or raise `InvalidSubmission`."""
    library = installer.install(wheel)
    strategies = installed.strategies(metadata.distributions(name=wheel.name, path=[str(library)]))
    if not strategies:
        raise InvalidSubmission(
            f'it offers no strategy: it has no entry point in "{installed.GROUP}"'
        )
    if len(strategies) > 1 and not spec.strategy:
        names = ", ".join(strategy.name for strategy in strategies)
        raise InvalidSubmission(
            f'it offers several strategies ({names}); pick one with strategy = "..."'
        )
    strategy = installed.pick(spec.strategy, strategies) if spec.strategy else strategies[0]
    versions = sorted(folder.name for folder in library.glob("*.dist-info"))
    return _player(
        replace(spec, strategy=strategy.name),
        strategy.name,
        Source(strategy.target, str(home), installed.built_ins(), str(library)),
        [strategy.target, library.name, *versions],
        strategy.distribution,
    )


def _player(
    spec: PlayerSpec,
    default_name: str,
    source: Source,
    code: list[str],
    distribution: metadata.Distribution | None,
) -> Player:
    listed = [files.must_exist(Path(source.home), name) for name in spec.files]
    return Player(
        spec.name or default_name,
        spec,
        replace(source, files=tuple(map(str, listed))),
        distribution.name if distribution else "",
        distribution.version if distribution else "",
        hashlib.sha256(json.dumps([*code, files.digest(listed)]).encode()).hexdigest(),
    )
