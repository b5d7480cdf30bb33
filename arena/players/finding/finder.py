"""Finding the strategy among some files. If two could play, the submission is refused."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from arena.players.bot_file import BOT_FILE, read_bot_file
from arena.players.files.archives import InvalidSubmission
from arena.players.files.listing import list_folder, project_folder
from arena.players.files.snapshot import contents, digest, file_hash
from arena.players.files.unpacking import Unpacker, holds_code
from arena.players.finding import candidates
from arena.players.finding.definitions import CodeReader
from arena.players.finding.imports import module_file
from arena.players.installed import GROUP
from arena.players.installing import wheels
from arena.players.installing.dependencies import project_table
from arena.players.player import PlayerSpec
from arena.players.spec_paths import split_class
from arena.sandbox.host.source import METHOD
from arena.text import listed, one_line, suggest

_TEST = re.compile(r"(?i)tests?|testing|test[_-].*|.*_tests?|conftest|setup")
_COPIED_CODE = frozenset({"build", "dist", "site-packages", "arena_strategies"})
_ARENA = "frog_arena-*.whl"  # A student may hand in the whole kit.
_LARGEST_TEXT = 2**20
_ADVICE = {
    (".ipynb",): "A notebook cannot play. Copy the class into a .py file, and hand that in",
    (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz"): "Pack your files as a .zip file instead",
    (".js", ".mjs", ".java", ".jar", ".c", ".cc", ".cpp", ".rs", ".go", ".sh", ".exe"): (
        'A program needs a file bot.toml with its command, as in command = ["node", "bot.js"]'
    ),
}


class Entry(NamedTuple):
    file: Path
    """A Python module, or a program's bot.toml."""
    name: str = ""
    """What plays in the module. Without a name, it is the function `choose_move`."""


class SeveralStrategies(InvalidSubmission):
    def __init__(self, choices: Sequence[str]) -> None:
        super().__init__(
            f"it has several strategies: {_quoted(choices)}. Hand in only one, or add a file "
            f'{BOT_FILE} that names your own, such as strategy = "{one_line(choices[0], 200)}"'
        )
        self.choices = choices


def find_entry(root: Path, unpacker: Unpacker, spec: PlayerSpec, given: Sequence[Path]) -> Entry:
    """Search an unpacked submission. `given` are the organizer's `files`.

    A zip file among its files is unpacked only if there is no player outside it.
    """
    while True:
        top, paths = project_folder(root), list_folder(root).files
        search = _Search(top, paths, given, spec)
        all_wheels = [path for path in paths if path.suffix == ".whl" and not path.match(_ARENA)]
        current = (w for w in all_wheels if not _may_be_stale(w, paths) and wheels.has_strategy(w))
        if found := (
            search.by_bot_file()
            or search.by_main()
            or _in_wheel([] if spec.main else [*current], unpacker, spec)
            or search.by_project()
            or search.only_strategy()
        ):
            return found
        if not (packed := [path for path in paths if path.suffix == ".zip" and holds_code(path)]):
            # A course's own code needs no choose_move, so a wheel beside it is only a library.
            if (spec.main or spec.adapter) and any(path.suffix == ".py" for path in paths):
                return search.lone_file()
            return _in_wheel(all_wheels, unpacker, spec) or search.lone_file()
        for path in packed:
            unpacker.unzip(path)


def entry_in_file(file: Path, spec: PlayerSpec, given: Sequence[Path]) -> Entry:
    """Search one file, as if it had been handed in alone."""
    return _Search(file.parent, [file], given, spec).lone_file()


class _Search:
    def __init__(
        self, top: Path, paths: Sequence[Path], given: Sequence[Path], spec: PlayerSpec
    ) -> None:
        self._top, self._paths, self._spec = top, paths, spec
        self._code = [path for path in paths if path.suffix == ".py"]
        self._copies_of_arena = {f.parents[1] for f in self._code if f.match("arena/referee/*.py")}
        given_code = (file for path in given for file in contents(path) if file.suffix == ".py")
        self._given_out = {*map(_text_hash, given_code)}
        places = {p for file in self._code for p in (file, *file.parents) if top in p.parents}
        in_order = [*given, *sorted(places, key=lambda place: (-len(place.parts), place))]
        self._folder_hash = cache(lambda folder: digest([folder]))
        self._reader = CodeReader({place.stem: place.parent / place.stem for place in in_order})

    def by_bot_file(self) -> Entry | None:
        if not (found := _topmost(self._paths, BOT_FILE)):
            return None
        if len(found) > 1:
            names = _quoted([self._spelled(file) for file in found])
            raise InvalidSubmission(f"it has several players: {names}. Hand in only one")
        folder = found[0].parent
        self._refuse_strategy_outside(found[0])
        if not (strategy := read_bot_file(folder).strategy):
            return Entry(found[0])
        file, name = split_class(strategy.replace("\\", "/").removeprefix("./"))
        own = {p.relative_to(folder).as_posix(): p for p in self._code if folder in p.parents}
        if file not in own:
            raise InvalidSubmission(
                f'{BOT_FILE} names "{one_line(strategy, 100)}", which is not one of its .py files. '
                + suggest(file, own)
            )
        return self.within(own[file], name)

    def by_project(self) -> Entry | None:
        """Follow the entry point of a package that was handed in unbuilt."""
        if self._spec.main or len(projects := _topmost(self._paths, "pyproject.toml")) != 1:
            return None
        folder = projects[0].parent
        points = project_table(folder).get("entry-points")
        offered = points.get(GROUP) if isinstance(points, dict) else None
        if not (isinstance(offered, dict) and len(offered) == 1):
            return None
        self._refuse_strategy_outside(projects[0])
        target = str(next(iter(offered.values())))
        found = _entry_point(folder / "src", target) or _entry_point(folder, target)
        if found and self._has_only_given_code():
            self._refuse_other_work(found)
        return found

    def by_main(self) -> Entry | None:
        main, name = split_class(self._spec.main)
        ending = f"/{Path(main).as_posix()}".casefold()
        if not (named := [f for f in self._code if f.as_posix().casefold().endswith(ending)]):
            return None
        if len(own := self._own_work(named)) > 1:
            raise SeveralStrategies([self._spelled(file) for file in own])
        found = self.within((own or named)[0], name)
        if not own:  # It is as the organizer gave it out, so the author's work may be elsewhere.
            self._refuse_other_version(found)
            self._refuse_other_work(found)
        return found

    def only_strategy(self) -> Entry | None:
        if self._spec.main or self._spec.adapter:  # Such code need have no choose_move.
            return None
        own = self._own_work(self._code)
        # An author whose only strategy is in test.py still means that one.
        for files in ([file for file in own if not self._is_test(file)], own):
            if found := self._only_in(files):
                self._refuse_other_work(found)
                return found
        return None

    def within(self, file: Path, name: str) -> Entry:
        """Return the file's entry, even with no strategy: importing it gives the best error."""
        if self._spec.adapter:  # It chooses the class for itself.
            return Entry(file)
        if name:
            return Entry(file, name)
        if found := self._only_in([file]):
            return found
        outline = self._reader.outline(file)
        classes = [each.name for each in outline.definitions.values() if each.is_class]
        is_lone_class = len(classes) == 1 and METHOD not in outline.imports
        return Entry(file, classes[0] if is_lone_class else "")

    def lone_file(self) -> Entry:
        """Return the only Python file, which may be named after its author, or raise the reason."""
        names = [path.name for path in self._paths]
        code = self._own_work(self._code) or self._code
        code = [file for file in code if not self._is_test(file)] or code
        main, name = split_class(self._spec.main)
        if len(code) != 1 or not (main or self._spec.adapter):
            _refuse_other_kinds(names)
        if len(code) == 1:
            found = self.within(code[0], name)
            self._refuse_other_work(found)
            return found
        if not code:
            only = f"has only {_quoted(names)}" if names else "is empty, or a link"
            raise InvalidSubmission(
                f"it {only}. Hand in a .py file with your strategy, or a program with a bot.toml"
            )
        choices = [self._spelled(file) for file in code]
        if main:
            raise InvalidSubmission(f'it has no file "{main}". {suggest(main, choices)}')
        if self._spec.adapter:
            raise SeveralStrategies(choices)
        self._refuse_near_miss(code)
        raise InvalidSubmission(
            f"none of {_quoted(choices)} has a function or a method {METHOD}. Check its spelling"
        )

    def _own_work(self, files: Iterable[Path]) -> list[Path]:
        """Leave out backups, build output, and copies of what the organizer has given out."""
        first, kept = dict[str, Path](), []
        for file in sorted(files, key=lambda file: (len(file.parts), len(file.name), file)):
            is_copied = not _COPIED_CODE.isdisjoint(file.relative_to(self._top).parts)
            if is_copied or self._copies_of_arena.intersection(file.parents):
                continue
            text_hash = _text_hash(file)
            original = first.setdefault(text_hash, file)
            # In old/ and final/, the same main file may import different helpers.
            is_apart = (
                len(original.parts) == len(file.parts)
                and original.parent != file.parent  # A lone file's folder may hold a whole .venv.
                and self._folder_hash(original.parent) != self._folder_hash(file.parent)
            )
            if text_hash not in self._given_out and (original == file or is_apart):
                kept.append(file)
        return kept

    def _has_only_given_code(self) -> bool:
        return bool(self._code) and all(_text_hash(file) in self._given_out for file in self._code)

    def _is_test(self, file: Path) -> bool:
        folder = file.relative_to(self._top).parent.name
        return bool(_TEST.fullmatch(file.stem)) or folder in ("test", "tests")

    def _spelled(self, file: Path, name: str = "") -> str:
        """Return `path/file.py:Class`, as a bot.toml in the top folder would write it."""
        return f"{file.relative_to(self._top).as_posix()}:{name}".removesuffix(":")

    def _only_in(self, files: Sequence[Path]) -> Entry | None:
        if found := candidates.strategies_in(self._reader, files, or_likely=True):
            self._refuse_near_miss(files)
        if len(found) > 1:
            raise SeveralStrategies([self._spelled(each.file, each.name) for each in found])
        return Entry(found[0].file, found[0].name) if found else None

    def _refuse_strategy_outside(self, project: Path) -> None:
        """A project in a folder of the submission may be an opponent that its author has kept."""
        outside = self._own_work(file for file in self._code if project.parent not in file.parents)
        own = [file for file in outside if not self._is_test(file)]
        if found := candidates.strategies_in(self._reader, own, or_likely=False):
            other = self._spelled(found[0].file, found[0].name)
            raise SeveralStrategies([other, self._spelled(project)])

    def _refuse_other_version(self, main: Entry) -> None:
        """Refuse a file that looks like an edited copy of `main`, and that `main` does not use."""
        outline = self._reader.outline(main.file)
        for file in self._own_work(self._code):
            defined = self._reader.outline(file).definitions
            is_alike = any(
                n in outline.definitions or METHOD in defined[n].members for n in defined
            )
            if is_alike and not (self._is_test(file) or file.stem in outline.used):
                raise SeveralStrategies([self._spelled(file), self._spelled(*main)])

    def _refuse_near_miss(self, files: Sequence[Path]) -> None:
        if miss := next(candidates.near_misses(self._reader, files), None):
            owner, name = miss
            place = self._spelled(owner.file, owner.name if owner.is_class else "")
            raise InvalidSubmission(
                f'"{place}" has "{name}", which no strategy calls. '
                f"Rename it to {METHOD} if it is meant to play, or remove it"
            )

    def _refuse_other_work(self, found: Entry) -> None:
        """Beside an untouched starter, the author's own work may be in a file that cannot play."""
        for path in self._paths:
            if candidates.has_other_strategy(self._reader, path, self._code):
                raise InvalidSubmission(
                    f'"{self._spelled(path)}" has a {METHOD} that is in none of its .py files, and '
                    "only those can play. Copy it into one and remove any other strategy. If it is "
                    f"not meant to play, add a file {BOT_FILE} with "
                    f'strategy = "{self._spelled(*found)}"'
                )
        if self._has_only_given_code():
            _refuse_other_kinds([path.name for path in self._paths])


def _refuse_other_kinds(names: Sequence[str]) -> None:
    for suffixes, advice in _ADVICE.items():
        if others := [name for name in names if name.lower().endswith(suffixes)]:
            raise InvalidSubmission(f"it has {_quoted(others)}, and no strategy. {advice}")


def _text_hash(file: Path) -> str:
    """Ignore line ends, which Git on Windows changes in files that nobody has edited."""
    if file.stat().st_size > _LARGEST_TEXT:
        return file_hash(file)
    return sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _may_be_stale(wheel: Path, paths: Sequence[Path]) -> bool:
    """Say whether the wheel is in dist/, or in a folder below some code. The code is preferred."""
    code_folders = {path.parent for path in paths if path.suffix == ".py"}
    return wheel.parent.name == "dist" or not code_folders.isdisjoint(wheel.parent.parents)


def _topmost(paths: Sequence[Path], name: str) -> list[Path]:
    named = [path for path in paths if path.name == name]
    depth = min((len(path.parts) for path in named), default=0)
    return [path for path in named if len(path.parts) == depth]


def _in_wheel(paths: Sequence[Path], unpacker: Unpacker, spec: PlayerSpec) -> Entry | None:
    if len(paths) > 1:
        names = _quoted([path.name for path in paths])
        raise InvalidSubmission(f"it has several wheels: {names}. Hand in only one")
    if not paths:
        return None
    folder = unpacker.unzip(paths[0])
    wheels.put_code_on_top(folder)
    target = wheels.chosen_strategy(folder, spec.strategy if spec.package else "").target
    if not (entry := _entry_point(folder, target)):
        raise InvalidSubmission(f'its entry point "{one_line(target, 100)}" is not in its wheel')
    return entry


def _entry_point(folder: Path, target: str) -> Entry | None:
    """Return the file and the name of `package.module[:Class]`, if the folder has it."""
    found = re.fullmatch(r"(\w{1,60}(?:\.\w{1,60}){0,9})(?::([\w.]+))?", target.replace(" ", ""))
    if not (found and (file := module_file(folder.joinpath(*found[1].split("."))))):
        return None
    return Entry(file, found[2] or "")


def _quoted(names: Sequence[str]) -> str:
    return listed([f'"{one_line(name, 100)}"' for name in names], most=4)
