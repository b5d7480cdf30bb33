"""What one Python file defines and imports, read from its syntax and never run."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from arena.players.files.archives import InvalidSubmission
from arena.players.finding.imports import parse
from arena.sandbox.host.source import METHOD
from arena.text import first_sentence

# A syntax tree takes hundreds of times the memory of its text.
LARGEST_PARSED = 300_000
_MOST_BRACES = 5000  # Python 3.11 takes quadratic time over the fields of an f-string.
_MOST_DEFINITIONS = 10_000
_HEADING = re.compile(
    rb"(?m)^(?:(class \w+(?:\([\w., ]*\))?)|([ \t]{0,80})def (\w+)"
    rb"|from [\w.]+ import \([\w\s,]{1,999}\)|(?:from|import) [\w .,*]+)"
)
_METHOD = re.compile(rb"(?<![.\w])choose_move\b")
TOO_MUCH = (
    "it has too much Python code to search. Add a file bot.toml with a line such as "
    'strategy = "main.py:Bot"'
)
_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class Definition:
    """A class or a function at the top level of a file."""

    file: Path
    name: str
    is_class: bool
    summary: str
    bases: list[str] = field(default_factory=list)
    members: dict[str, bool] = field(default_factory=dict)
    """Whether each is implemented, and does not just raise. A function's one member is itself."""
    empty: set[str] = field(default_factory=set)
    """The methods that have nothing but `pass` or a docstring."""
    abstract: set[str] = field(default_factory=set)
    near_misses: list[str] = field(default_factory=list)
    """The members that look like `choose_move` under another name."""
    calls: set[str] = field(default_factory=set)
    """What its `choose_move` calls, such as `self.step`."""
    only_forwards: bool = False
    """Whether its `choose_move` is a single `return` of a call."""
    takes_view: bool = False


@dataclass
class Outline:
    """What is kept of a file's syntax tree."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)
    """The dotted path of each imported name. A relative one starts with dots."""
    star_imports: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    """Every name, attribute and module that its code mentions."""
    move_code: set[int] = field(default_factory=set)
    """A hash of each function that is called `choose_move`, or nearly so."""


def outline_of(file: Path, code: bytes) -> Outline:
    if len(code) > LARGEST_PARSED or code.count(b"{") > _MOST_BRACES:
        return _outline(file, _headings(code))
    return _parsed_outline(file, code)


def _is_near_miss(function: _Function) -> bool:
    """Say whether it looks like `choose_move` under another name, such as `get_move`."""
    if function.name == METHOD or not _takes_view(function):
        return False
    plain = function.name.lower().replace("_", "")[:50]
    return "move" in plain or SequenceMatcher(None, plain, "choosemove").ratio() >= 0.85


def _takes_view(function: _Function) -> bool:
    return any(getattr(each, "arg", "") == "view" for each in ast.walk(function.args))


@lru_cache(64)  # A whole class may inherit from the same installed files.
def _parsed_outline(file: Path, code: bytes) -> Outline:
    if tree := parse(code):
        return _outline(file, _top_level(tree.body))
    outline = _outline(file, _headings(code))
    has_strategy = any(METHOD in each.members for each in outline.definitions.values())
    # The mistake may be in the very line that would show the strategy.
    if not has_strategy and _METHOD.search(code.replace(b"\0", b"")):
        outline.definitions[""] = Definition(file, "", True, "", members={METHOD: True})
    return outline


def _headings(code: bytes) -> list[ast.stmt]:
    """Parse only the class, def and import lines of a file that is too large or is invalid."""
    pieces = [b""]
    for found in _HEADING.finditer(code.removeprefix(b"\xef\xbb\xbf")):
        heading, indent, function = found.groups()
        if indent and pieces[-1].startswith(b"class"):
            pieces[-1] += b"\n def %s(view): return 0" % function
        elif function and not indent:
            pieces.append(b"def %s(view): return 0" % function)
        elif not function:
            pieces.append(heading + b":\n pass" if heading else found[0])
        if len(pieces) > _MOST_DEFINITIONS or len(pieces[-1]) > LARGEST_PARSED:
            raise InvalidSubmission(TOO_MUCH)
    return [node for piece in pieces if (tree := parse(piece)) for node in tree.body]


def _top_level(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield what may run on import, which leaves out the block for `__main__`."""
    stack = [*body][::-1]
    while stack:
        if isinstance(node := stack.pop(), ast.If):
            is_main = any(getattr(each, "id", "") == "__name__" for each in ast.walk(node.test))
            stack += reversed(node.orelse if is_main else [*node.orelse, *node.body])
        elif isinstance(node, ast.Try | ast.With):
            stack += reversed(node.body)
        else:
            yield node


def _outline(file: Path, statements: Iterable[ast.stmt]) -> Outline:
    outline = Outline()
    for node in statements:
        if isinstance(node, ast.ClassDef | _Function):
            outline.definitions[node.name] = _definition(file, node)
        elif METHOD in _bound_names(node):
            outline.definitions[METHOD] = Definition(file, METHOD, False, "", [], {METHOD: True})
        elif isinstance(node, ast.Import | ast.ImportFrom):
            _note_import(outline, node)
        for each in ast.walk(node):
            outline.used.add(getattr(each, "id", "") or getattr(each, "attr", ""))
            if isinstance(each, ast.alias | ast.ImportFrom):
                dotted = each.name if isinstance(each, ast.alias) else each.module
                outline.used.update((dotted or "").split("."))
            elif isinstance(each, _Function) and (each.name == METHOD or _is_near_miss(each)):
                outline.move_code.add(hash(tuple(map(_token, ast.walk(each)))))
    return outline


def _note_import(outline: Outline, node: ast.Import | ast.ImportFrom) -> None:
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            outline.imports[alias.asname or top] = alias.name if alias.asname else top
        return
    module = ("." * node.level + (node.module or "")).removesuffix(".")
    for alias in node.names:
        if alias.name == "*":
            outline.star_imports.append(module)
        else:
            outline.imports[alias.asname or alias.name] = f"{module}.{alias.name}"


def _definition(file: Path, node: ast.ClassDef | _Function) -> Definition:
    summary = first_sentence(ast.get_docstring(node))
    found = Definition(file, node.name, isinstance(node, ast.ClassDef), summary)
    found.bases = list(filter(None, map(_dotted, getattr(node, "bases", ()))))
    for member in node.body if found.is_class else [node]:
        if isinstance(member, _Function):
            body = [each for each in member.body if not _does_nothing(each)]
            found.members[member.name] = not (body and isinstance(body[0], ast.Raise))
            if not body:
                found.empty.add(member.name)
            if any(_dotted(each).endswith("abstractmethod") for each in member.decorator_list):
                found.abstract.add(member.name)
            if _is_near_miss(member):
                found.near_misses.append(member.name)
            if member.name == METHOD:
                _note_calls(found, member, body)
        else:
            found.members |= dict.fromkeys(_bound_names(member), True)
    if not found.is_class:
        return found
    for each in ast.walk(node):
        is_stored = isinstance(getattr(each, "ctx", None), ast.Store)
        if is_stored and (name := _dotted(each)).startswith("self."):
            found.members[name.removeprefix("self.")] = True
        elif isinstance(each, _Function) and each.name == METHOD:  # It may be indented too far.
            found.members.setdefault(METHOD, True)
    return found


def _note_calls(found: Definition, method: _Function, body: list[ast.stmt]) -> None:
    found.calls = {_dotted(node.func) for node in ast.walk(method) if isinstance(node, ast.Call)}
    is_one_return = len(body) == 1 and isinstance(body[0], ast.Return)
    found.only_forwards = is_one_return and isinstance(getattr(body[0], "value", None), ast.Call)
    found.takes_view = _takes_view(method)
    if not body:
        found.members[METHOD] = False
    elif "NotImplementedError" not in map(_dotted, ast.walk(body[0])):
        found.members[METHOD] = True  # Any other exception is a move that went wrong.


def _bound_names(node: ast.stmt) -> list[str]:
    """Return the names that an assignment gives, or an import with `as`."""
    if isinstance(node, ast.ImportFrom):
        return [alias.asname for alias in node.names if alias.asname]
    if isinstance(node, ast.AnnAssign):
        return [_dotted(node.target)]
    return [*map(_dotted, node.targets)] if isinstance(node, ast.Assign) else []


def _does_nothing(node: ast.stmt) -> bool:
    is_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_constant or isinstance(node, ast.Pass)


def _dotted(node: ast.AST) -> str:
    """Return the name that an expression such as `a.b` or `a.b[T]` spells, if it is one."""
    parts = []
    node = node.value if isinstance(node, ast.Subscript) else node
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def _token(node: ast.AST) -> object:
    plain = (value for _, value in ast.iter_fields(node) if isinstance(value, str | int | float))
    return type(node), *plain
