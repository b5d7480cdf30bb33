"""Reading a submitted wheel without installing it."""

import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from email.parser import Parser
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from arena.text import describe_error

_MAX_UNPACKED_MB = 2048
_MAX_METADATA_BYTES = 2**20


class InvalidSubmission(Exception):
    """A submission that must be excluded. The message is the reason."""


@dataclass(frozen=True)
class Wheel:
    path: Path
    name: str
    version: Version
    tag: str = ""
    reason: str = ""
    """Why it cannot be installed. The name and version are then guessed from the file's name."""

    @property
    def proper_file_name(self) -> str:
        """Installers insist on this, and uploads come as `bot-1.0-py3-none-any (1).whl`."""
        return f"{self.name.replace('-', '_')}-{self.version}-{self.tag}.whl"


def read_wheel(path: Path) -> Wheel:
    try:
        return _read(path)
    except InvalidSubmission as error:
        reason = str(error)
    except Exception as error:  # Each compression method has errors of its own.
        reason = f"{path.name} is a damaged wheel: {describe_error(error)}"
    name, _, rest = path.stem.partition("-")
    version = Version("0")
    with suppress(InvalidVersion):
        version = Version(rest.partition("-")[0])
    return Wheel(path, canonicalize_name(name), version, reason=reason)


def _read(path: Path) -> Wheel:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_MB * 2**20:
            raise InvalidSubmission(f"{path.name} would unpack to more than {_MAX_UNPACKED_MB} MB")
        folders = [n for n in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", n)]
        if len(folders) != 1:
            raise ValueError("it needs exactly one .dist-info/METADATA")
        about, build = (
            Parser().parsestr(archive.open(name).read(_MAX_METADATA_BYTES).decode(errors="replace"))
            for name in (folders[0], folders[0].replace("/METADATA", "/WHEEL"))
        )
        if archive.getinfo(folders[0]).file_size > _MAX_METADATA_BYTES:
            raise ValueError("its METADATA is larger than 1 MB")

    for requirement in map(Requirement, about.get_all("Requires-Dist", [])):
        # A URL could point at another player's wheel, or at anything that the organizer can reach.
        if requirement.url and canonicalize_name(requirement.name) != "frog-arena":
            raise InvalidSubmission(
                f"it needs {requirement.name} from a URL; dependencies must be on the index"
            )
    tags = [tag.strip() for tag in build.get_all("Tag", [])]
    if not tags or not all(re.fullmatch(r"[\w.]+-[\w.]+-[\w.]+", tag) for tag in tags):
        raise ValueError("its WHEEL file has no valid Tag")
    parts = zip(*(tag.split("-") for tag in tags), strict=True)
    tag = "-".join(".".join(sorted(set(part))) for part in parts)
    name = canonicalize_name(about.get("Name", ""), validate=True)
    wheel = Wheel(path, name, Version(about.get("Version", "")), tag)
    if len(wheel.proper_file_name) > 200:
        raise ValueError("its name, version and tags are longer than 200 characters")
    return wheel
