"""A submitted wheel's metadata. The wheel itself is unpacked like any zip file."""

import platform
import re
import shutil
from contextlib import suppress
from email.message import Message
from email.parser import BytesParser
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.tags import parse_tag, sys_tags
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from arena.players import installed
from arena.players.files import zips
from arena.players.files.archives import InvalidSubmission
from arena.text import describe_error, one_line

_MAX_METADATA_BYTES = 2**20
# Old tools allowed a version such as >=1.0.*.
_OLD_WILDCARD = re.compile(r"([<>]=?\s?[\d.]{1,30})\.\*")


def has_strategy(wheel: Path) -> bool:
    """A wheel with no strategy is a library that the author has put beside the code."""
    return installed.GROUP.encode() in _packed(wheel, "entry_points.txt")


def name_and_version(wheel: Path) -> tuple[str, Version]:
    """A damaged wheel goes by its file's name, and has the version 0."""
    with suppress(InvalidSubmission, InvalidVersion):
        about = BytesParser().parsebytes(_packed(wheel, "METADATA"))
        return canonicalize_name(str(about["Name"]))[:100], Version(str(about["Version"])[:100])
    return canonicalize_name(wheel.stem.partition("-")[0]), Version("0")


def _packed(wheel: Path, name: str) -> bytes:
    with zips.opened(wheel) as archive, zips.damage_explained(wheel.name):
        for file in zips.members(archive):
            if file.open and file.path[0].endswith(".dist-info") and file.path[1:] == (name,):
                with file.open() as stream:
                    return stream.read(_MAX_METADATA_BYTES)
    return b""


def strategies_in(folder: Path) -> list[installed.Strategy]:
    """Return the strategies of the wheels that were unpacked in this folder."""
    found = sorted(folder.glob("*.dist-info"))
    files = (info / name for info in found for name in ("METADATA", "WHEEL", "entry_points.txt"))
    if sum(file.stat().st_size for file in files if file.is_file()) > _MAX_METADATA_BYTES:
        raise InvalidSubmission("its metadata is larger than the limit of 1 MB")
    return installed.strategies(map(installed.Unpacked, found))


def chosen_strategy(folder: Path, name: str) -> installed.Strategy:
    """Return the strategy of that name in an unpacked wheel, or with no name, its only one."""
    if not (offered := strategies_in(folder)):
        raise InvalidSubmission(
            f'it offers no strategy: it has no entry point in "{installed.GROUP}"'
        )
    if len(offered) > 1 and not name:
        names = one_line(", ".join(each.name for each in offered), 300)
        raise InvalidSubmission(
            f"it offers several strategies ({names}). Keep one entry point, or enter it as a "
            'package with strategy = "..."'
        )
    return installed.pick(name, offered) if name else offered[0]


def put_code_on_top(folder: Path) -> None:
    """A wheel may keep its files in NAME.data/purelib, from where an installer moves them."""
    for kind in ("purelib", "platlib", "data"):
        for inner in folder.glob(f"*.data/{kind}/"):
            with zips.damage_explained(inner.parent.name):
                shutil.copytree(inner, folder, copy_function=shutil.move, dirs_exist_ok=True)


def requirements(strategy: installed.Strategy) -> list[str]:
    """Return what the wheel needs on this machine, or raise if it cannot run here."""
    texts = (strategy.distribution.read_text(name) or "" for name in ("METADATA", "WHEEL"))
    about, build = (BytesParser().parsebytes(text.encode(errors="replace")) for text in texts)
    try:
        _require_this_python(about, build)
        lines = [" ".join(str(line).split()) for line in about.get_all("Requires-Dist", [])]
        listed = [Requirement(_OLD_WILDCARD.sub(r"\1", line)) for line in lines]
        return _needed(canonicalize_name(strategy.package, validate=True), listed)
    except (ValueError, KeyError, RecursionError) as error:
        raise InvalidSubmission(f"its wheel has bad metadata: {describe_error(error)}") from None


def _require_this_python(about: Message, build: Message) -> None:
    python = platform.python_version()
    wanted = SpecifierSet(str(about.get("Requires-Python", "")))
    if not wanted.contains(python, prereleases=True):
        raise InvalidSubmission(f"it needs Python {wanted}, and this is {python}")
    tags = [str(tag).strip()[:200] for tag in build.get_all("Tag", [])[:50]]
    if tags and {each for tag in tags for each in parse_tag(tag)}.isdisjoint(sys_tags()):
        raise InvalidSubmission(f"it is built for {tags[0]}, and this is {next(iter(sys_tags()))}")


def _needed(package: str, listed: list[Requirement]) -> list[str]:
    """Refuse URLs, which could lead to a rival's wheel or to anything the organizer can reach."""

    def applies(each: Requirement) -> bool:
        return not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in extras)

    extras, own = {""}, [each for each in listed if canonicalize_name(each.name) == package]
    while new := {extra for each in filter(applies, own) for extra in each.extras} - extras:
        extras |= new
    needed = []
    for each in filter(applies, listed):
        if canonicalize_name(each.name) not in (package, "frog-arena"):
            if each.url or each.name.lower().endswith((".whl", ".zip", ".gz", ".tar")):
                raise InvalidSubmission(
                    f"it needs {each.name} from a URL or a file; dependencies must be on the index"
                )
            each.marker = None
            needed.append(str(each))
    return needed
