"""Reading a TOML file in any common encoding, with hints for common mistakes."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.text import suggest

_MAX_DEPTH = 32
_TOO_DEEP = f"it is nested more than the limit of {_MAX_DEPTH} levels deep."
# The parser takes quadratic time over such a key, so it must be caught first.
_LONG_DOTTED_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){{{_MAX_DEPTH}}}"""
)
BACKSLASH = "A backslash in double quotes starts an escape; write paths with /."
A_MOMENT = "2027-03-01T23:59:00+01:00"
_HINTS = {
    r"^\s*closes\s*=": f"Write a date that exists, a time with seconds, and an offset: {A_MOMENT}.",
    r"[“”‘’„«»]": 'It has curly quotes; use straight ones, as in "text".',
    r"=\s*[-+]?\d+,\d": "Write a decimal point in place of the comma (0.5), and no thousands mark.",
    r'"[^"]*\\': BACKSLASH,
    r"[\u00a0\u200b\u202f\u3000]": "It has a special space; type an ordinary one.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"=\s*(?!true|false)[^\W\d]": 'Text needs quotes, as in "text".',
    r"^\s*\[players\]": "Each player starts with [[players]], in double brackets.",
}


def read_text(path: Path, errors: str = "strict", max_mb: int = 1) -> str:
    return _decode(_read(path, max_mb), errors).replace("\r\n", "\n").replace("\r", "\n")


def parse(text: str) -> dict[str, Any]:
    if _LONG_DOTTED_KEY.search(text):
        raise InputError(_TOO_DEEP)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError as error:
        raise InputError(_explain(str(error), text.split("\n"))) from None
    check_depth(document)
    return document


def check_depth(value: object, depth: int = 0) -> None:
    if depth > _MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            check_depth(item, depth + 1)


def _read(path: Path, max_mb: int) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(max_mb * 2**20 + 1)
    except FileNotFoundError:
        others = [other.name for other in path.parent.glob(f"*{path.suffix or '.toml'}")]
        raise InputError(
            f"there is no such file. {suggest(path.name, others) if others else ''}".strip()
        ) from None
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from None
    if len(data) > max_mb * 2**20:
        raise InputError(f"it is larger than the limit of {max_mb} MB.")
    return data


def _decode(data: bytes, errors: str) -> str:
    try:
        return data.decode(json.detect_encoding(data), errors)  # UTF-8 or UTF-16, marked or not.
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"line {line} is not UTF-8; it may have been saved as Windows-1252. "
            "Save the file as UTF-8."
        ) from None


def _explain(message: str, lines: list[str]) -> str:
    found = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", message)
    if not found:
        return f"it is not valid TOML: {message.partition(';')[0]}."
    number = int(found[1] or len("\n".join(lines).rstrip().split("\n")))
    line = lines[number - 1][:500]
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, line)), "")
    return f"line {number} is not valid TOML: {message[: found.start()]}. {hint}".strip()
