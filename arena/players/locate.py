"""Locating and hashing the code of an installed strategy, a file or a wheel."""

import os
from collections.abc import Callable
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from arena.errors import InputError
from arena.host.source import Source
from arena.players import files, installed, installer
from arena.players.archives import InvalidSubmission
from arena.players.imports import files_used, imports_beside, is_installed
from arena.players.player import Player, PlayerSpec
from arena.players.snapshot import Snapshot, count_files, json_hash
from arena.players.wheels import Wheel
from arena.sandbox.interpreter import site_packages

# A built-in's hash once covered its whole package. Those whose files have not changed since then
# keep that hash, so that their stored games stay valid.
_FORMER_PACKAGE_DIGEST = "faf5ed328e7ac1916115277723a8ea88de50920183933ee599bf109fce8d1f57"
_UNCHANGED_BUILT_INS = {
    "4b2f1f028919dd3292642c14af37f0d9d0182555632a6c41d3a454c58d85bd80",  # random
    "6be0ea7eb30220d8cc4c0ff64064e758598324467b93d1c13b457cff67d04659",  # scatter
    "f31d444c9e432691797966063927d361d006a4e7cf25701b5a41257a40eb3041",  # deducer
    "bdc9d025e3c59487f101a6f1d3c9e3afcd6015344a9036c9ba5f60bb3c5a998a",  # bayes
    "bae5c9f86be8b7340b395120166b35a1c73fbc0909fc1c71c92e8c46857f5bc4",  # champion
}


def from_installed(spec: PlayerSpec, home: Path, strategy: installed.Strategy) -> Player:
    own, snapshot = installed.own_modules(strategy), Snapshot()
    paths = [Path(own[name]) for name in sorted(own)]
    is_editable = any(str(path.parent) not in site_packages() for path in paths)
    if strategy.package == "frog-arena":
        used = files_used(Path(own["arena_strategies"]), strategy.target.partition(":")[0])
        code = snapshot.digest(paths, is_editable, only=used)
        code = _FORMER_PACKAGE_DIGEST if code in _UNCHANGED_BUILT_INS else code
    else:
        code = snapshot.digest(paths, is_editable)
    modules = installed.dependency_modules(strategy.distribution) | own
    source = Source(strategy.target, str(home), modules)
    return hashed_player(
        spec, spec.strategy, source, snapshot, [strategy.target, code], strategy.distribution
    )


def from_file(
    spec: PlayerSpec,
    home: Path,
    relative: str,
    class_name: str,
    is_rivals: Callable[[Path, Path], bool],
) -> Player:
    """`is_rivals` is `Rivals.own`, which cannot be imported here without a cycle."""
    path = files.must_exist(home, relative)
    if not path.is_file():
        raise InputError(f'"{relative}" is not a file.')
    class_name = files.strategy_class(path, class_name)
    listed = [files.must_exist(home, name) for name in spec.files]
    beside = [file for file in listed if file.parent == path.parent]

    def is_withheld(module: Path) -> bool:
        return is_rivals(module, path) and not any(map(module.resolve().is_relative_to, listed))

    imports, snapshot = imports_beside(path, is_withheld), Snapshot()
    # A listed folder is hashed with the other `files`, and all of it can be imported.
    folders = {f.name: f for f in beside if f.is_dir() and f.name.isidentifier()}
    folders = {name: folder for name, folder in folders.items() if not is_installed(name)}
    own = {file.stem: file for file in beside if file.suffix == ".py"}
    own |= {
        name: place
        for name, place in imports.modules.items()
        if not any(place.parent.is_relative_to(folder) for folder in listed)
    }
    code = snapshot.digest([path, *(own[name] for name in sorted(own))], keep_texts=True)
    # A name of its own, so that neither two bot.py nor a random.py can clash.
    module = f"strategy_{code[:12]}"
    modules = installed.built_ins() | installed.editable_modules(imports.others)
    modules |= {name: str(place) for name, place in (folders | own | {module: path}).items()}
    namespaces = {name: str(folder) for name, folder in imports.namespaces.items()}
    source = Source(f"{module}:{class_name}", str(home), modules, namespaces=namespaces)
    withheld = {name: os.path.relpath(file, home) for name, file in imports.withheld.items()}
    source = replace(source, withheld=withheld)
    return hashed_player(spec, class_name or path.stem, source, snapshot, [class_name, code], None)


def from_wheel(spec: PlayerSpec, home: Path, wheel: Wheel) -> Player:
    """Install a submission, or raise `InvalidSubmission`."""
    library = installer.install(wheel, home)
    strategies = installed.submitted_strategies(wheel.name, library)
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
    snapshot = Snapshot(file_counts={str(library): count_files(library)})
    snapshot.watch(wheel.installed_files(library))
    return hashed_player(
        replace(spec, strategy=strategy.name),
        strategy.name,
        Source(strategy.target, str(home), installed.built_ins(), str(library)),
        snapshot,
        [strategy.target, library.name, *versions],
        strategy.distribution,
    )


def hashed_player(
    spec: PlayerSpec,
    default_name: str,
    source: Source,
    snapshot: Snapshot,
    code: list[str],
    distribution: metadata.Distribution | None,
) -> Player:
    """Return a player whose hash covers `code` and its `files`."""
    listed = [files.must_exist(Path(source.home), name) for name in spec.files]
    snapshot.watch_listings(listed)
    return Player(
        spec.name or default_name,
        spec,
        replace(source, files=(*source.files, *map(str, listed)), texts=snapshot.texts),
        distribution.name if distribution else "",
        distribution.version if distribution else "",
        json_hash([*code, snapshot.digest(listed)]),
        snapshot=snapshot,
    )
