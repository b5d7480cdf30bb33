"""Reading a submitted wheel without installing it."""

import os
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.parser import Parser
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from arena.blame.installs import confirm_read_failure
from arena.players import archives
from arena.players.archives import InvalidSubmission
from arena.players.requirements import from_the_index, without_unused_urls
from arena.text import describe_error

MAX_METADATA_BYTES = 2**20
EMPTY_PACKAGE = "your-submission"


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

    def copy_for_installing(self, folder: Path) -> Path:
        """Return a copy under its proper name, in which uv will find no URL to fetch."""
        copy = folder / self.proper_file_name
        with _damage_explained(self.path), zipfile.ZipFile(self.path) as archive:
            archives.check_declared_sizes(archive)
            name = _metadata_name(archive)
            original = archive.read(name)
            metadata = without_unused_urls(self.name, original)
            if metadata == original:
                return Path(shutil.copyfile(self.path, copy))
            with zipfile.ZipFile(copy, "w") as changed:
                for member in archive.infolist():
                    is_metadata = member.filename == name
                    changed.writestr(member, metadata if is_metadata else archive.read(member))
        return copy

    def unpacked_size(self) -> int:
        with zipfile.ZipFile(self.path) as archive:
            return sum(member.file_size for member in archive.infolist())

    def requirements(self) -> list[str]:
        with zipfile.ZipFile(self.path) as archive:
            return from_the_index(self.name, archive.read(_metadata_name(archive)))

    def installed_files(self, library: Path) -> list[Path]:
        """Return the wheel's own files in the folder that it is installed in."""
        with zipfile.ZipFile(self.path) as archive:
            files = (Path(os.path.normpath(library / name)) for name in archive.namelist())
        own = (file for file in files if file.is_relative_to(library) and file.suffix != ".pyc")
        return [file for file in own if file.is_file()]


def write_empty_wheel(folder: Path, requirements: Iterable[str] = ()) -> Path:
    """The same requirements give the same bytes. uv's messages call the package by its name."""
    path, info = folder / "your_submission-0-py3-none-any.whl", "your_submission-0.dist-info"
    about = ["Metadata-Version: 2.1", f"Name: {EMPTY_PACKAGE}", "Version: 0"]
    files = {
        "METADATA": [*about, *(f"Requires-Dist: {line}" for line in requirements)],
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "RECORD": [],
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, lines in files.items():
            member = zipfile.ZipInfo(f"{info}/{name}")
            archive.writestr(member, "".join(f"{line}\n" for line in lines))
    return path


def read_wheel(path: Path) -> Wheel:
    try:
        with _damage_explained(path):
            return _read(path)
    except InvalidSubmission as error:
        reason = str(error)
    name, _, rest = path.stem.partition("-")
    version = Version("0")
    with suppress(InvalidVersion):
        version = Version(rest.partition("-")[0])
    return Wheel(path, canonicalize_name(name), version, reason=reason)


@contextmanager
def _damage_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except InvalidSubmission:
        raise
    except Exception as error:  # Each compression method has errors of its own.
        confirm_read_failure(path.name, error)
        reason = f"{path.name} is a damaged wheel: {describe_error(error)}"
        raise InvalidSubmission(reason) from None


def _metadata_name(archive: zipfile.ZipFile) -> str:
    names = [n for n in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", n)]
    if len(names) != 1:
        raise ValueError("it needs exactly one .dist-info/METADATA")
    return names[0]


def _read(path: Path) -> Wheel:
    with zipfile.ZipFile(path) as archive:
        archives.check_unpacked_size(path, (member.file_size for member in archive.infolist()))
        metadata_name = _metadata_name(archive)
        metadata, wheel_file = (
            archive.open(name).read(MAX_METADATA_BYTES)
            for name in (metadata_name, metadata_name.replace("/METADATA", "/WHEEL"))
        )
        if archive.getinfo(metadata_name).file_size > MAX_METADATA_BYTES:
            raise ValueError("its METADATA is larger than 1 MB")

    about, build = (Parser().parsestr(t.decode(errors="replace")) for t in (metadata, wheel_file))
    tags = [tag.strip() for tag in build.get_all("Tag", [])]
    if not tags or not all(re.fullmatch(r"[\w.]+-[\w.]+-[\w.]+", tag) for tag in tags):
        raise ValueError("its WHEEL file has no valid Tag")
    parts = zip(*(tag.split("-") for tag in tags), strict=True)
    tag = "-".join(".".join(sorted(set(part))) for part in parts)
    name = canonicalize_name(about.get("Name", ""), validate=True)
    without_unused_urls(name, metadata)  # It refuses the others.
    wheel = Wheel(path, name, Version(about.get("Version", "")), tag)
    if len(wheel.proper_file_name) > 200:
        raise ValueError("its name, version and tags are longer than 200 characters")
    return wheel
