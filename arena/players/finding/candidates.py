"""Which of the classes and functions in some files could play, and which were meant to."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from arena.players.files import zips
from arena.players.files.archives import InvalidSubmission
from arena.players.finding.definitions import CodeReader
from arena.players.finding.outlines import TOO_MUCH, Definition
from arena.sandbox.host.source import METHOD

_MOST_CLASSES, _MOST_COMPARED = 2000, 50
_LARGEST_NOTEBOOK, _MOST_BYTES_OF_A_MEMBER = 30_000_000, 300_000
_MAY_CHOOSE = re.compile(rb"(?i)def +_?ch\w{5,15} *\(")
_Ancestries = Mapping[Definition, Sequence[Definition]]


def strategies_in(reader: CodeReader, files: Sequence[Path], or_likely: bool) -> list[Definition]:
    """Return what can play by itself.

    If nothing can, `or_likely` returns the classes whose base cannot be read, or else those with an
    unfinished `choose_move`. Running those will tell more than their syntax does.
    """
    defined = [each for each in _defined_in(reader, files) if each.is_class or each.name == METHOD]
    if len(defined) > _MOST_CLASSES:
        raise InvalidSubmission(TOO_MUCH)
    ancestries = {each: reader.ancestry(each) for each in defined}
    having = {each: line for each, line in ancestries.items() if METHOD in _owners(line)}
    if len(having) > _MOST_COMPARED:
        return list(having)
    able = [each for each in having if _can_play(reader, each, having)]
    if able or not or_likely:
        return able
    return [*filter(reader.has_unknown_base, defined)] or list(having)


def _can_play(reader: CodeReader, one: Definition, ancestries: _Ancestries) -> bool:
    owners = _owners(ancestries[one])
    chooser = owners[METHOD]
    if not chooser.members[METHOD] or any(name in owners[name].abstract for name in owners):
        return False
    if not one.is_class:  # A function may be only a part of a class's own choose_move.
        callers = (o for o in ancestries if o.is_class and (o.only_forwards or not one.takes_view))
        calls = ((o.file, call) for o in callers for call in o.calls if call.endswith(METHOD))
        return all(reader.find(*call) is not one for call in calls)
    # A base class may leave a method to subclasses. An empty method may also be an optional hook.
    missing = {name for name, owner in owners.items() if not owner.members[name]}
    for name in (call.removeprefix("self.") for call in chooser.calls if call.startswith("self.")):
        if name not in owners or (chooser.only_forwards and name in owners[name].empty):
            missing.add(name)
    heirs = (_owners(line) for line in ancestries.values() if one in line[1:])
    return all(heir.get(name) is owners.get(name) for heir in heirs for name in missing)


def _owners(ancestry: Sequence[Definition]) -> dict[str, Definition]:
    """Map each member of a class to the class that defines it."""
    return {name: each for each in reversed(ancestry) for name in each.members}


def _defined_in(reader: CodeReader, files: Sequence[Path]) -> list[Definition]:
    return [each for file in files for each in reader.outline(file).definitions.values()]


def near_misses(reader: CodeReader, files: Sequence[Path]) -> Iterator[tuple[Definition, str]]:
    """Yield each misnamed `choose_move`, where nothing calls it or uses its class or its file."""
    used = {name for file in files for name in reader.outline(file).used}
    defined = _defined_in(reader, files)
    with_strategies = {each.file for each in defined if METHOD in each.members}
    for each in defined:
        is_unused = each.file.stem not in used and each.file not in with_strategies
        if each.is_class:
            is_unused = each.name not in used and METHOD not in each.members
        if is_unused:
            yield from ((each, name) for name in each.near_misses if name not in used)


def has_other_strategy(reader: CodeReader, path: Path, files: Sequence[Path]) -> bool:
    """Say whether a notebook or a zip file has a `choose_move` that is in none of these files."""
    for code in filter(_MAY_CHOOSE.search, _code_within(path)):
        known = (reader.outline(file).move_code for file in files)
        if reader.outline_of(path, code).move_code.difference(*known):
            return True
    return False


def _code_within(path: Path) -> Iterator[bytes]:
    """Yield the cells of a notebook, or the Python files in a zip file. A damaged one is data."""
    with suppress(InvalidSubmission, ValueError, LookupError, TypeError, RecursionError):
        if path.suffix == ".ipynb" and path.stat().st_size < _LARGEST_NOTEBOOK:
            for cell in json.loads(path.read_bytes())["cells"]:
                if cell["cell_type"] == "code":
                    yield re.sub(r"(?m)^[%!].*", "", "".join(cell["source"])).encode()
        elif path.suffix == ".zip":
            with zips.opened(path) as archive, zips.damage_explained(path.name):
                packed = (f for f in zips.members(archive) if f.path[-1].endswith(".py"))
                for open_member in [file.open for file in packed if file.open][:_MOST_CLASSES]:
                    with open_member() as stream:
                        yield stream.read(_MOST_BYTES_OF_A_MEMBER)
