"""Bytes in and out: receiving an upload, sending a file, and the headers of every answer."""

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from typing import IO
from urllib.parse import quote

from starlette.datastructures import MutableHeaders, UploadFile
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.organizing.server.teams import Team
from arena.organizing.server.term import Refused, Term

SILENCE_SECONDS = 60
_LINGER_SECONDS = 10
_FORM_BYTES = 16_384  # What a form may have besides its file.
_CHUNK_BYTES = 2**18
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}


class Receiver:
    def __init__(self, term: Term) -> None:
        self._term = term
        self._arriving = Counter[int]()
        """By team, the bytes so far of its uploads that are under way."""

    @asynccontextmanager
    async def file_from(self, request: Request, team: Team) -> AsyncIterator[UploadFile]:
        """Yield the form's file, which is in a temporary file. Refuse as early as possible."""
        self._term.require_allowed(team, datetime.now(UTC))
        self._term.require_room(team, int(request.headers.get("content-length", 0)) - _FORM_BYTES)
        size = 0

        async def receive() -> Message:
            nonlocal size
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    message = await request.receive()
            except TimeoutError:
                raise Refused(
                    HTTPStatus.REQUEST_TIMEOUT, "The upload stalled. Try again."
                ) from None
            size += (more := len(message.get("body", b"")))
            self._arriving[team.number] += more
            self._term.require_room(team, size - _FORM_BYTES, self._arriving[team.number] - size)
            return message

        try:
            _require_multipart(request)
            limited = Request(request.scope, receive)
            async with limited.form(max_files=1, max_fields=8, max_part_size=1024) as form:
                if not (isinstance(file := form.get("file"), UploadFile) and file.filename):
                    raise Refused(HTTPStatus.BAD_REQUEST, "Choose a file to upload.")
                yield file
        finally:
            self._arriving[team.number] -= size


def _require_multipart(request: Request) -> None:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise Refused(HTTPStatus.BAD_REQUEST, 'Send a multipart form with the field "file".')


def download(data: bytes, name: str) -> Response:
    return Response(data, headers=_download_headers(name), media_type="application/octet-stream")


def file_in(folder: Path, path: str, media_type: str | None = None) -> Response:
    """Send a file from within the folder. With no `media_type`, it is a download.

    It is opened before its size is taken, since a new edition may replace it at any moment.
    """
    try:
        if not (file := (folder / path).resolve()).is_relative_to(folder.resolve()):
            raise FileNotFoundError
        stream = file.open("rb")
    except (OSError, ValueError):
        raise Refused(HTTPStatus.NOT_FOUND, "There is no such file.") from None
    headers = {"Content-Length": str(os.fstat(stream.fileno()).st_size)}
    if not media_type:
        media_type, headers = "application/octet-stream", headers | _download_headers(file.name)
    return StreamingResponse(_chunks(stream), headers=headers, media_type=media_type)


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    with stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def _download_headers(name: str) -> dict[str, str]:
    encoded = quote(name, safe="", errors="replace")
    spelled = f'filename="{name}"' if encoded == name else f"filename*=utf-8''{encoded}"
    return {"Content-Disposition": f"attachment; {spelled}", "Content-Security-Policy": "sandbox"}


def guarded(app: ASGIApp) -> ASGIApp:
    """Keep links out of caches and referrers, and let an early refusal reach its client.

    A client that is still sending sees only a broken connection if the server closes it. So the
    answer goes out at once, and the rest of the request is then thrown away for a few seconds.
    """

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_sending = scope["method"] == "POST"

        async def receive_and_note() -> Message:
            nonlocal is_sending
            message = await receive()
            is_sending = message.get("more_body", False)
            return message

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            elif is_sending and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_SECONDS):
                        while is_sending:
                            await receive_and_note()
                message = {"type": "http.response.body"}
            await send(message)

        await app(scope, receive_and_note, send_guarded)

    return serve
