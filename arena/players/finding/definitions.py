"""Finding the class or function that a name means, by following imports from file to file."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from arena.players.files.archives import InvalidSubmission
from arena.players.finding.imports import module_at, module_file
from arena.players.finding.outlines import LARGEST_PARSED, TOO_MUCH, Definition, Outline, outline_of
from arena.players.installed import Strategy, locate
from arena.sandbox.host.source import METHOD

_LARGEST_READ, _MOST_BYTES_PARSED, _MOST_LOOKUPS = 30_000_000, 5_000_000, 10_000
_MOST_IMPORTS_FOLLOWED, _MOST_ANCESTORS = 30, 30


class CodeReader:
    """Reads one submission's files, and the installed ones that they import, within a budget."""

    def __init__(self, modules: Mapping[str, Path] = {}) -> None:
        """`modules` has a path with no suffix for each top-level name."""
        self._modules = modules
        self._outlines: dict[Path, Outline] = {}
        self._parsed_bytes = self._lookups = 0

    def outline(self, file: Path) -> Outline:
        if file not in self._outlines:
            with file.open("rb") as stream:
                self._outlines[file] = self.outline_of(file, stream.read(_LARGEST_READ))
        return self._outlines[file]

    def outline_of(self, file: Path, code: bytes) -> Outline:
        self._parsed_bytes += min(len(code), LARGEST_PARSED)
        if self._parsed_bytes > _MOST_BYTES_PARSED:
            raise InvalidSubmission(TOO_MUCH)
        return outline_of(file, code)

    def find(self, file: Path, name: str, other_than: object = None) -> Definition | None:
        """Return what a dotted name means in a file. `other_than` is for `class Bot(Bot)`."""
        queue = [(file, name)]
        for file, name in queue:
            outline, first = self.outline(file), name.partition(".")[0]
            if (found := outline.definitions.get(name)) and found is not other_than:
                return found
            paths = [f"{module}.{name}" for module in outline.star_imports]
            if first in outline.imports:
                paths = [outline.imports[first] + name.removeprefix(first)]
            queue += filter(None, (self.split(path, file) for path in paths))
            del queue[_MOST_IMPORTS_FOLLOWED:]
        return None

    def split(self, path: str, importer: Path | None = None) -> tuple[Path, str] | None:
        """Split a dotted path into the file of its module, and the name in that file."""
        level, parts = len(path) - len(path.lstrip(".")), list(filter(None, path.split(".")))
        self._lookups += 1
        if self._lookups > _MOST_LOOKUPS:
            raise InvalidSubmission(TOO_MUCH)
        if not parts or len(path) > 200:
            return None
        if level and importer:
            place = importer.parents[min(level, len(importer.parents)) - 1]
        elif top := self._top(parts.pop(0), importer):
            place = top
        else:
            return None
        while len(parts) > 1 and (module_at(inner := place / parts[0]) or os.path.isdir(inner)):  # noqa: PTH112
            place /= parts.pop(0)
        file = module_file(place)
        return (file, ".".join(parts)) if file and file.suffix == ".py" else None

    def _top(self, name: str, importer: Path | None) -> Path | None:
        if name in sys.stdlib_module_names or name == "arena":
            return None
        beside = importer.parent / name if importer else None
        if beside and module_at(beside) not in (None, importer):
            return beside
        if name in self._modules:
            return self._modules[name]
        return Path(place).with_name(name) if (place := locate([name]).get(name)) else beside

    def ancestry(self, start: Definition) -> list[Definition]:
        """Return a class and those that it inherits from, as far as their source is at hand."""
        line = [start]
        for each in line:
            found = (self.find(each.file, base, each) for base in each.bases[:_MOST_ANCESTORS])
            line += [base for base in found if base and base not in line]
            del line[_MOST_ANCESTORS:]
        return line

    def has_unknown_base(self, definition: Definition) -> bool:
        """Say whether it inherits from a library that is not installed yet, or is compiled."""
        for each in self.ancestry(definition):
            outline = self.outline(each.file)
            for base in each.bases:
                path = outline.imports.get(base.partition(".")[0], "".join(outline.star_imports))
                is_library = path and path.partition(".")[0] not in sys.stdlib_module_names
                if is_library and not self.find(each.file, base, each):
                    return True
        return False


def summary_of(strategy: Strategy) -> str:
    """Return the start of an installed strategy's docstring, or nothing if none is found."""
    module, _, name = strategy.target.partition(":")
    with suppress(OSError, InvalidSubmission):
        reader = CodeReader()
        if (place := reader.split(f"{module}.{name or METHOD}")) and (found := reader.find(*place)):
            return found.summary
    return ""
