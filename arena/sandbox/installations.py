"""Which files belong to an installed program.

Its prefix is the folder above its `bin`. If the prefix came as one package, such as an unpacked
archive, all of it counts. Any other prefix may hold anything, so only the usual folders for
programs count. Links are followed. Private files and the rest of the user's home never count.
"""

import glob
import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from arena.sandbox.toolchains import family

_PACKAGE_MARK = re.compile(r"(?i)(licen[cs]e|copying|notice)(\.\w+)?|version|release")
_PLAIN_PACKAGE = {"bin", "boot", "conf", "lib", "man"}  # A distribution moves the license away.
_WORKPLACE_MARKS = {".git", ".hg", "conda-meta", "pyvenv.cfg"}
_SYSTEM_PACKAGES = ("/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share")
_LIBRARIES = ("lib", "lib64", "libexec", "jre", "pyvenv.cfg")
_TOOLS = ("bin", "include", "*-linux-*")
# No link leads to these, and the rest of an `etc` may hold passwords that all users can read.
_SETTINGS = (
    *("ssl/openssl.cnf", "pki/tls/openssl.cnf", "crypto-policies"),
    *("mono/config", "mono/*/machine.config", "perl", "php/*/cli"),
)
_HOLDS_PASSWORDS = "settings.xml"


class Installation(NamedTuple):
    readable: tuple[str, ...]
    tools: tuple[str, ...]
    """The folders that only a build may use."""
    closed: tuple[str, ...]
    """The private files within those."""


def installation(found: Path, executable: Path) -> Installation:
    """Return the files of a program. `found` is on the PATH, and leads to `executable`."""
    real, prefixes = executable.resolve(), _prefixes(found, executable)
    packages = list(filter(_is_one_package, prefixes))
    shared = [prefix for prefix in prefixes if prefix not in packages]
    # In ~/.local, these hold the user's own scripts and data.
    public = [prefix for prefix in shared if prefix.name != ".local"]
    stems = {glob.escape(family(path.name)) or "-" for path in (found, real)}
    places = [Path("/etc"), *shared, *(prefix / "etc" for prefix in shared)]
    own = [
        *packages,
        *_inside(public, [f"share/{stem}*" for stem in stems]),
        *_inside(places, _SETTINGS),
    ]
    is_public = bool(real.stat().st_mode & stat.S_IROTH)
    opened, closed = _explore(own, prefixes, is_public)
    data, private = _explore(_data_of_tools(public), prefixes, is_public)
    closed += private
    closed += [path for package in packages for path in package.glob(".*") if not path.is_symlink()]
    readable = [*opened, *_inside(shared, _LIBRARIES)]
    tools = [*packages, *data, *_inside(public, _TOOLS)]
    return Installation(*(tuple(map(str, paths)) for paths in (readable, tools, closed)))


def is_toolchain(found: Path) -> bool:
    """Tell a program that was installed with its libraries from one of the user's own scripts."""
    return any(
        _is_one_package(prefix) or (prefix.name != ".local" and (prefix / "lib").is_dir())
        for prefix in _prefixes(found, found)
    )


def _prefixes(found: Path, executable: Path) -> list[Path]:
    real = executable.resolve()
    prefixes = []
    if real.parent.name == "bin":
        prefixes.append(real.parents[1])
    elif family(real.name) in real.parent.name and _is_one_package(real.parent):
        prefixes.append(real.parent)
    for link in (found, executable):  # An environment, such as conda's, links to what it holds.
        outer = link.parent.parent.resolve()
        holds_it = real.is_relative_to(outer) or (outer / "pyvenv.cfg").is_file()
        if link.parent.name == "bin" and holds_it:
            prefixes.append(outer)
    return [prefix for prefix in dict.fromkeys(prefixes) if not _holds_home(prefix)]


def _is_one_package(prefix: Path) -> bool:
    """A package comes with its license or its version, and nobody works in its folder."""
    if any(Path(folder) in prefix.parents for folder in _SYSTEM_PACKAGES):
        return True
    names = {path.name for path in prefix.glob("*")}
    # Node's archive is often unpacked into a shared prefix, where it leaves its license.
    is_shared = len(prefix.parts) <= 2 or prefix.name in ("local", ".local")
    is_marked = any(map(_PACKAGE_MARK.fullmatch, names)) or {"bin"} < names <= _PLAIN_PACKAGE
    return is_marked and not (is_shared or names & _WORKPLACE_MARKS)


def _data_of_tools(prefixes: list[Path]) -> list[Path]:
    """Return the folders in `share` that are named after a program in `bin`."""
    others = [prefix for prefix in prefixes if prefix != Path("/usr")]  # Any build may read that.
    names = {family(program.name) for program in _inside(others, ["bin/*"])}
    return [folder for folder in _inside(others, ["share/*"]) if family(folder.name) in names]


def _explore(
    tops: list[Path], prefixes: list[Path], is_public: bool
) -> tuple[list[Path], list[Path]]:
    """Return `tops` with the places that their links lead to, and what is private within them."""
    opened: list[Path] = []
    closed, tops = [], [top.resolve() for top in tops]
    for top in tops:
        if any(map(top.is_relative_to, opened)):
            continue
        opened.append(top)
        paths = [str(top)]
        # Under a strict umask all of an installation is private, so the mode tells nothing.
        goes_by_mode = is_public or not any(map(top.is_relative_to, prefixes))
        for path in paths:
            try:
                mode = os.lstat(path).st_mode
                if stat.S_ISLNK(mode):
                    if _may_follow(target := Path(path).resolve(strict=True), top, prefixes):
                        tops.append(target)
                elif not mode & stat.S_IROTH and (goes_by_mode or path.endswith(_HOLDS_PASSWORDS)):
                    closed.append(Path(path))
                elif stat.S_ISDIR(mode):
                    paths += [entry.path for entry in os.scandir(path)]
            except (OSError, RuntimeError):  # A link that leads nowhere, or in a circle.
                continue
    return opened, closed


def _may_follow(target: Path, top: Path, prefixes: list[Path]) -> bool:
    if len(target.parts) <= 2 or _holds_home(target) or target in prefixes:
        return False
    if target.is_relative_to(_home()) and not any(map(target.is_relative_to, prefixes)):
        return False
    way = (folder for folder in target.parents if not top.is_relative_to(folder))
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in way)


def _home() -> Path:
    return Path(os.path.expanduser("~")).resolve()  # noqa: PTH111


def _holds_home(folder: Path) -> bool:
    is_system = folder == Path("/usr")  # Some systems have /usr/home.
    return not is_system and _home().is_relative_to(folder)


def _inside(prefixes: Iterable[Path], patterns: Iterable[str]) -> list[Path]:
    found = (path for prefix in prefixes for each in patterns for path in prefix.glob(each))
    return [path for path in found if os.path.exists(path) and not _holds_home(path.resolve())]  # noqa: PTH110
