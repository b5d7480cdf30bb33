"""Wording for messages, and making untrusted text safe to show."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence

# Control characters, line separators, direction overrides and lone surrogates.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
FORMULA_STARTS = ("=", "+", "-", "@")
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


def one_line(text: str, limit: int = 300) -> str:
    """Return `text` as one short line with no control characters or escape sequences."""
    line = " ".join(CONTROL.sub(" ", _TERMINAL_ESCAPE.sub("", text[: limit * 20])).split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def first_sentence(docstring: str | None) -> str:
    paragraph = one_line((docstring or "").strip().partition("\n\n")[0], 200)
    return re.split(r"(?<=\.) (?=[A-Z])", paragraph, maxsplit=1)[0]


def printable(text: str) -> str:
    """Escape every control character except line ends and tabs."""
    return CONTROL.sub(
        lambda found: found[0] if found[0] in "\n\t" else ascii(found[0])[1:-1], text
    )


def describe_error(error: BaseException) -> str:
    """Return `ValueError: why`, even for an exception whose own `__str__` fails."""
    try:
        message = str(error)
    except Exception:
        message = ""
    return one_line(f"{type(error).__name__}: {message}" if message else type(error).__name__)


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest of `choices`, or lists them."""
    from difflib import get_close_matches  # Only mistakes pay for this import.

    spellings = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.strip().lower(), spellings, n=1):
        return f'Did you mean "{spellings[nearest[0]]}"?'
    if not spellings:
        return "There is none to choose from."
    return one_line(f"Choose from: {', '.join(spellings.values())}.", limit=400)


def counted(number: int, noun: str) -> str:
    """Return `1 game` or `1,200 games`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown_scores(scores: Sequence[float]) -> list[str]:
    """Round to two decimals or three digits, unless that makes different scores look alike."""
    for digits in range(2, 12):
        rounded = [
            round(s, digits) if abs(s) >= 1 else float(f"{s:.{digits + 1}g}") for s in scores
        ]
        if len(set(rounded)) == len(set(scores)):
            break
    return [f"{score:z.15g}" for score in rounded]


def ordinal(number: int) -> str:
    """Return `1st`, `12th` or `23rd`."""
    is_teen = number % 100 // 10 == 1
    return f"{number}{'th' if is_teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def number_word(seats: int) -> str:
    """Return a number of seats as a word."""
    return ("two", "three", "four", "five", "six", "seven", "eight")[seats - 2]


def listed(words: Sequence[str], most: int | None = None) -> str:
    """Return `a`, `a and b` or `a, b and c`. Beyond the `most`, it is `a, b and 3 more`."""
    if most and len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def command_line(words: Sequence[str]) -> str:
    """Return a command for the user to paste. Windows's Command Prompt has no single quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(w if re.fullmatch(r"[\w./:\\=-]+", w) else f'"{w}"' for w in words)


def file_name(name: str) -> str:
    """Return a short form of `name` that is a harmless file name everywhere."""
    return re.sub(r"[^\w-]+", "-", name)[:50].strip("-") or "unnamed"
