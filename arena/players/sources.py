"""Where a player's process finds its code, and the hash of all that code."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from arena.errors import InputError
from arena.players import installed
from arena.players.files.listing import project_folder
from arena.players.files.snapshot import Snapshot, count_files, digest, json_hash
from arena.players.finding.imports import files_used, imports_beside, is_installed, module_at
from arena.players.player import Player, Program, Runnable
from arena.players.spec_paths import Rivals, listed_files, must_exist
from arena.referee.game_modules import top_modules
from arena.referee.own_game import GameCode
from arena.sandbox.host.source import RESERVED_MODULES, Source
from arena.sandbox.interpreter import site_packages

_QUOTED_PATH = re.compile(r"""["']([\w.][^"'\s\0]{1,200})["']""")
_RELATIVE_IMPORT = re.compile(r"(?m)^[ \t]*from (\.+)")
_MOST_FILES_READ, _MOST_CHARACTERS_READ = 50, 100_000


@dataclass(frozen=True)
class Code:
    """A player's own code, before the `files` and the `adapter` of its table are added."""

    source: Source
    parts: list[str]
    """What its hash covers."""
    snapshot: Snapshot = field(default_factory=Snapshot)
    program: Program | None = None

    def with_library(self, library: Path) -> "Code":
        self.snapshot.file_counts[str(library)] = count_files(library)
        versions = sorted(folder.name for folder in library.glob("*.dist-info"))
        source = replace(self.source, library=str(library))
        return replace(self, source=source, parts=[*self.parts, *versions])


def hashed(player: Player, home: Path, code: Code, rivals: Rivals) -> Runnable:
    """Add the table's `files` and `adapter`, and hash all the code. This is the last step."""
    source, snapshot = code.source, code.snapshot
    listed = listed_files(player.spec, home)
    parts = [*code.parts, snapshot.digest(listed)]
    snapshot.watch_listings(listed)
    given = {} if code.program else _listed_modules(listed)
    if player.spec.adapter and not code.program:
        if not (file := must_exist(home, player.spec.adapter)).is_file():
            raise InputError(f'the adapter "{player.spec.adapter}" is not a file.')
        adapter = of_file(file, "adapt", home, listed, rivals, snapshot)
        given |= adapter.source.modules
        source = replace(source, adapter=replace(adapter.source, modules=given))
        parts += adapter.parts
    shared = {n: p for n, p in given.items() if not _has_own(source, n, p, bool(source.adapter))}
    built_ins = {} if code.program else installed.built_ins()
    source = replace(
        source,
        modules={**built_ins, **shared, **source.modules},
        files=(*source.files, *map(str, listed)),
        texts=snapshot.texts,
    )
    stored = replace(player.stored(), code_hash=json_hash(parts))
    return Runnable(**vars(stored), source=source, snapshot=snapshot, program=code.program)


def with_game_files(source: Source, code: GameCode) -> Source:
    """Let a strategy import the game's modules, as it did beside them on its author's computer.

    It gets the very modules that `view.state()` comes from, so that their enums are the same.
    """
    given = {name: str(code.path_of(place)) for name, place in top_modules(code.files).items()}
    modules = {
        name: path
        for name, path in given.items()
        if name not in RESERVED_MODULES and not _has_own(source, name, path, unless_same=True)
    }
    python = (file for file in code.files if file.endswith(".py"))
    return replace(
        source,
        modules={**modules, **source.modules},
        files=(*source.files, *map(str, code.paths)),
        texts={**source.texts, **{str(code.path_of(f)): code.alias_of(f) for f in python}},
    )


def _has_own(source: Source, name: str, given: str, unless_same: bool) -> bool:
    """An author's module overrides the organizer's with the same name, as on the author's machine.

    With `unless_same`, an unchanged copy is not used, so that both import the very same classes.
    """
    own = next(filter(None, (module_at(Path(top, name)) for top in source.import_path)), None)
    return own is not None and not (unless_same and digest([own]) == digest([Path(given)]))


def _listed_modules(listed: Sequence[Path]) -> dict[str, str]:
    """A folder of data may have the name of a library, which must not be hidden by it."""
    folders = (p for p in listed if p.is_dir() and not is_installed(p.name, other_than=p))
    named = {p.stem: p for p in listed if p.suffix == ".py"} | {p.name: p for p in folders}
    return {n: str(p) for n, p in named.items() if n.isidentifier() and n not in RESERVED_MODULES}


def of_installed(strategy: installed.Strategy, home: Path) -> Code:
    own, snapshot = installed.own_modules(strategy), Snapshot()
    paths = [Path(own[name]) for name in sorted(own)]
    is_editable = any(str(path.parent) not in site_packages() for path in paths)
    used = None
    if strategy.is_built_in:  # So that a change to one built-in keeps the games of the others.
        used = files_used(Path(own["arena_strategies"]), strategy.target.partition(":")[0])
    code = snapshot.digest(paths, is_editable, only=used)
    modules = installed.dependency_modules(strategy.distribution) | own
    return Code(Source(strategy.target, str(home), modules), [strategy.target, code], snapshot)


def of_file(
    file: Path, name: str, home: Path, listed: Sequence[Path], rivals: Rivals, snapshot: Snapshot
) -> Code:
    """The file gets the modules beside it that it imports, unless they are another player's."""

    def is_withheld(module: Path) -> bool:
        return rivals.own(module, file) and not any(map(module.resolve().is_relative_to, listed))

    imports = imports_beside(file, is_withheld)
    # A listed folder is hashed with the other `files`, and all of it can be imported.
    own = {path.stem: path for path in listed if path.match("*.py") and path.parent == file.parent}
    own |= {
        module: place
        for module, place in imports.modules.items()
        if not any(place.parent.is_relative_to(folder) for folder in listed)
    }
    code = snapshot.digest([file, *(own[module] for module in sorted(own))], keep_texts=True)
    # A name of its own, so that neither two bot.py nor a random.py can clash.
    main = f"strategy_{code[:12]}"
    own[main] = file
    source = Source(
        f"{main}:{name}",
        str(home),
        installed.editable_modules(imports.others) | {n: str(path) for n, path in own.items()},
        namespaces={module: str(folder) for module, folder in imports.namespaces.items()},
        withheld={
            module: "" if rivals.is_part_of_game(path) else os.path.relpath(path, home)
            for module, path in imports.withheld.items()
        },
    )
    return Code(source, [name, code], snapshot)


def of_copy(file: Path, name: str, copy: Path, wheel: Path | None) -> Code:
    """`wheel` is the folder that the file's wheel was unpacked in."""
    folders = [folder for folder in file.parents if folder.is_relative_to(copy)]
    own = sorted(file.parent.glob("*.py"), key=lambda other: (other != file, other))
    texts = [_start_of(each) for each in own[:_MOST_FILES_READ] if each.is_file()]
    top = project_folder(copy)
    package, module = _module(file, wheel or _import_root(file, top, texts), copy)
    # Its imports may start from any of these, as they did wherever its author ran it.
    import_path = [wheel] if wheel else sorted(folders, key=_is_package)
    source = Source(
        f"{module}:{name}",
        str(_working_folder(file, top, texts)),
        {module.partition(".")[0]: str(package)},
        files=(str(copy),),
        import_path=tuple(map(str, import_path)),
    )
    parts = [copy.name, file.relative_to(copy).as_posix(), name]
    return Code(source, parts, Snapshot(file_counts={str(copy): count_files(copy)}))


def _start_of(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_MOST_CHARACTERS_READ)


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def _import_root(file: Path, top: Path, texts: Sequence[str]) -> Path:
    """Return the folder above its packages. A relative import shows one with no `__init__.py`."""
    root = next(folder for folder in file.parents if not _is_package(folder))
    if level := max(map(len, _RELATIVE_IMPORT.findall(texts[0] if texts else "")), default=0):
        needed = file.parents[min(level, len(file.parents) - 1)]
        return min(root, needed, top, key=lambda folder: len(folder.parts))
    return root


def _module(file: Path, root: Path, copy: Path) -> tuple[Path, str]:
    """Return the file or its outermost package, and the dotted name to import the file by."""
    top, stem = file, file.stem if file.suffix == ".py" else file.name.partition(".")[0]
    names = [] if stem == "__init__" else [stem]
    while top != copy and top.parent != root and all(name.isidentifier() for name in names):
        top = top.parent
        names.insert(0, top.name)
    if not (names and names[0].isidentifier()) or names[0] in RESERVED_MODULES or top == copy:
        names[:1] = ["submitted_strategy"]
    return top, ".".join(names)


def _working_folder(file: Path, top: Path, texts: Sequence[str]) -> Path:
    """Return the main file's folder, unless the paths in its code start only in one above it."""
    quoted = (found[1] for text in texts for found in _QUOTED_PATH.finditer(text))
    paths = [path for path in islice(dict.fromkeys(quoted), 2000) if not path.endswith(".py")]

    def starts_in(folder: Path, path: str) -> bool:
        first = folder / path.removeprefix("./").partition("/")[0]
        is_code = "/" not in path and (first in file.parents or module_at(first))
        return not is_code and first.name != ".." and os.path.exists(first)  # noqa: PTH110

    if any(path.startswith("../") for path in paths):
        return file.parent
    folders = (folder for folder in file.parents if folder.is_relative_to(top))
    return next((f for f in folders if any(starts_in(f, path) for path in paths)), file.parent)
