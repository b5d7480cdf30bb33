"""`arena submit`: uploading to a server with the standard library, and waiting for the check."""

import json
import secrets
import shutil
import stat
import tempfile
import time
import zipfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import IO, Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from arena.errors import ArenaError, CannotPlay, InputError
from arena.players.files.listing import list_submission
from arena.players.spec_paths import must_exist
from arena.sandbox.limits import MB
from arena.text import one_line

_TIMEOUT_SECONDS = 60
_RESTART_SECONDS = 60
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 2.0


class _NoAnswer(ArenaError):
    """The server may be restarting."""


def submit(path: Path, link: str, say: Callable[[str], None]) -> bool:
    """Return whether the upload was accepted. No message has the link, since it is a secret."""
    link = link.strip().partition("#")[0].rstrip("/") + "/"
    if not (link.startswith(("http://", "https://")) and link.isascii() and "/team/" in link):
        raise InputError("--to takes your team's whole link, as in https://example.edu/team/.../")
    path, boundary = must_exist(Path(), str(path)), secrets.token_hex(16)
    limit_mb = _ask(Request(f"{link}status.json"))["file_mb"]
    with tempfile.TemporaryFile() as form:
        if (size := _write_form(path, boundary, form)) > limit_mb * MB:
            raise ArenaError(
                f"It has {size / MB:,.1f} MB, and the server's limit is {limit_mb:,} MB. Leave out "
                "what your bot does not need."
            )
        kind = f"multipart/form-data; boundary={boundary}"
        headers = {"Content-Type": kind, "Content-Length": str(form.tell())}
        form.seek(0)
        number = _ask(Request(f"{link}submit", form, headers))["version"]
    say(f"Version {number} is saved. Waiting for its check.")
    status, version = _after_the_check(link, number)
    for text in filter(None, [version["reason"], *version["notes"]]):
        say(f"\n{text}")
    playing = f"Version {status['playing']}" if status["playing"] else "No version"
    say(f"\nVersion {number} of {status['team']} is {version['status']}. {playing} is playing.")
    return bool(version["status"] == "accepted")


def _write_form(path: Path, boundary: str, form: IO[bytes]) -> int:
    """Write a multipart form with the file, or with the folder as a zip file. Return its size."""
    name = one_line(path.name + (".zip" if path.is_dir() else ""))
    quoted = name.replace("\\", "_").replace('"', "_")
    field = f'Content-Disposition: form-data; name="file"; filename="{quoted}"'
    start = form.write(f"--{boundary}\r\n{field}\r\n\r\n".encode())
    with tempfile.TemporaryFile() if path.is_dir() else path.open("rb") as data:
        if path.is_dir():
            _zip(path, data)
            data.seek(0)
        shutil.copyfileobj(data, form)
    size = form.tell() - start
    form.write(f"\r\n--{boundary}--\r\n".encode())
    return size


def _zip(folder: Path, stream: IO[bytes]) -> None:
    """Pack what `arena check FOLDER` would take, so no virtual environment and no saved run."""
    try:
        files, _, links = list_submission(folder, ())
    except CannotPlay as error:
        raise ArenaError(f"{folder} cannot be handed in, because {error}.") from None
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, file.relative_to(folder.parent))
        for link in links:
            member = zipfile.ZipInfo(link.relative_to(folder.parent).as_posix())
            member.create_system, member.external_attr = 3, stat.S_IFLNK << 16  # As on Unix.
            archive.writestr(member, link.readlink().as_posix())


def _after_the_check(link: str, number: int) -> tuple[Any, Any]:
    """Return the team's status and the version's, once that has a verdict or a reason to wait."""
    pause, last_answer = _FIRST_PAUSE, time.monotonic()
    while True:
        time.sleep(pause := min(1.2 * pause, _LONGEST_PAUSE))
        try:
            status, last_answer = _ask(Request(f"{link}status.json")), time.monotonic()
        except _NoAnswer as error:
            if time.monotonic() - last_answer < _RESTART_SECONDS:
                continue
            raise ArenaError(f"{error} Your team's page will have the verdict.") from None
        version = next(each for each in status["versions"] if each["version"] == number)
        if version["status"] != "waiting" or version["reason"]:
            return status, version


def _ask(request: Request) -> Any:
    try:
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as answer:
            return json.load(answer)
    except HTTPError as error:
        with error:
            if error.headers.get_content_type() == "application/json":
                raise ArenaError(json.load(error).get("error", error.reason)) from None
        raise _NoAnswer(f"The server answers {error.code} {error.reason}.") from None
    except (OSError, HTTPException) as error:
        raise _NoAnswer(f"The server does not answer: {getattr(error, 'reason', error)}.") from None
    except ValueError:
        raise ArenaError("That link does not lead to a team's page. Copy it again.") from None
