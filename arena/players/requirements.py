"""The requirements in a wheel's METADATA, none of which may be fetched from a URL.

A URL could point at another player's wheel, or at anything that the organizer can reach.
"""

import re
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.players.archives import InvalidSubmission

_HEADER = re.compile(rb"(?im)^Requires-Dist[ \t]*:(.*(?:\n[ \t].*)*)\n?")
# These characters cannot spell a URL. uv judges such a line: it accepts old forms like `>=1.0.*`.
# "=?" would start an encoded word, which uv decodes.
_FROM_INDEX = re.compile(r"""[\w\s.,()\[\]<>=!~*+'"-]*(;(?!.*=\?).*)?""")


def without_unused_urls(package: str, metadata: bytes) -> bytes:
    """Drop the URLs in extras that nobody asked for, or for other platforms. Refuse any other."""
    headers, rest = _split(metadata)
    extras = _own_extras(package, [_text(found) for found in _HEADER.finditer(headers)])

    def kept(found: re.Match[bytes]) -> bytes:
        if _FROM_INDEX.fullmatch(_text(found)):
            return found[0]
        requirement = Requirement(_text(found))
        if canonicalize_name(requirement.name) == "frog-arena":  # It is never installed.
            return found[0]
        if _applies(requirement, extras):
            raise InvalidSubmission(
                f"it needs {requirement.name} from a URL; dependencies must be on the index"
            )
        return b""

    return _HEADER.sub(kept, headers) + rest


def from_the_index(package: str, metadata: bytes) -> list[str]:
    """Return the requirements that hold on this machine and can be read, with no markers."""
    lines = [_text(found) for found in _HEADER.finditer(_split(metadata)[0])]
    extras, wanted = _own_extras(package, lines), []
    for line in lines:
        with suppress(InvalidRequirement):
            each = Requirement(line)
            is_supplied = canonicalize_name(each.name) in (package, "frog-arena")
            if _applies(each, extras) and not (is_supplied or each.url):
                each.marker = None
                wanted.append(str(each))
    return wanted


def _split(metadata: bytes) -> tuple[bytes, bytes]:
    """Return the headers, and the description after them."""
    end = re.search(rb"\n\r?\n|\Z", metadata)
    assert end
    return metadata[: end.start() + 1], metadata[end.start() + 1 :]


def _text(header: re.Match[bytes]) -> str:
    return " ".join(header[1].decode("latin-1").split())


def _own_extras(package: str, lines: list[str]) -> set[str]:
    """Return the extras that a package asks of itself, and `""` for none."""
    own = []
    for line in lines:
        with suppress(InvalidRequirement):
            if canonicalize_name((requirement := Requirement(line)).name) == package:
                own.append(requirement)
    extras = {""}
    while new := {e for r in own if _applies(r, extras) for e in r.extras} - extras:
        extras |= new
    return extras


def _applies(requirement: Requirement, extras: set[str]) -> bool:
    marker = requirement.marker
    return not marker or any(marker.evaluate({"extra": extra}) for extra in extras)
