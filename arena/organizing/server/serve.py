"""Starting and stopping the server."""

import ipaddress
import re
import socket
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import uvicorn

from arena.errors import ArenaError, InputError
from arena.organizing.publishing.output import Output, claimed
from arena.organizing.server import archive
from arena.organizing.server.course import read_course
from arena.organizing.server.routes import application
from arena.organizing.server.scheduler import Scheduler
from arena.organizing.server.term import LINKS, Term
from arena.private_files import make_private
from arena.runner.isolation import check_reachable, why_unavailable
from arena.text import one_line

_PUBLIC_URL = re.compile(r"https?://[\w.:\[\]-]+(/[\w.~-]+)*/?")
_BACKLOG = 2048


def serve(
    file: str,
    out: Path,
    host: str,
    port: int,
    url: str | None,
    announce: Callable[[str], None],
    log: Callable[[str], None],
) -> None:
    """Run until a signal comes. Only `announce` gets a secret link, and `log` never does."""
    if url and not _PUBLIC_URL.fullmatch(url):
        raise InputError(
            "--url takes the address that students open, such as https://example.edu/arena/, not "
            f'"{one_line(url)}".'
        )
    if why := why_unavailable("sandbox"):
        raise ArenaError(
            f"There is no sandbox on this machine: {why}. A server runs whatever is uploaded, so "
            "it does not start without one."
        )
    check_reachable([Output(out).own])
    course = read_course(file)
    if (out / archive.FOLDER / archive.INDEX).exists():  # A backup may have nothing else.
        make_private(Output(out).own)
    with _listening(host, port) as listener, claimed(out) as output:
        term = Term(course, output, f"{url.rstrip('/')}/" if url else _own_url(listener))
        announce(
            f"{term.summary}\nLeaderboard:       {term.url}\n"
            f"Organizer's page:  {term.organizer_link}\nThe teams' links:  {out / LINKS}"
        )
        if course.why_no_kit:
            log(course.why_no_kit)
        if term.url.startswith("http:") and not _address(listener).is_loopback:
            log(
                "The links travel unencrypted. Put a reverse proxy with TLS in front of the server."
            )
        # An upload arrives in a temporary file, and the usual folder for those may be in memory.
        tempfile.tempdir = str(output.own.resolve())
        _run(Scheduler(term, file, log), listener, log)


def _listening(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise ArenaError(
            f"The server cannot listen on {one_line(host)}, port {port}: {cause}. Choose another "
            "--host or --port."
        ) from None


def _address(listener: socket.socket) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    return ipaddress.ip_address(listener.getsockname()[0])


def _own_url(listener: socket.socket) -> str:
    host = f"[{address}]" if (address := _address(listener)).version == 6 else str(address)
    if address.is_unspecified:
        host = socket.gethostname()
    return f"http://{host}:{listener.getsockname()[1]}/"


def _run(scheduler: Scheduler, listener: socket.socket, log: Callable[[str], None]) -> None:
    """If the scheduler fails, stop, so that uploads do not pile up with no verdict."""
    config = uvicorn.Config(
        application(scheduler, log),
        access_log=False,  # It would have the links.
        log_level="error",
        lifespan="off",
        ws="none",
        backlog=_BACKLOG,
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    with ThreadPoolExecutor(1) as thread:
        work = thread.submit(scheduler.run)
        work.add_done_callback(lambda _: setattr(server, "should_exit", True))
        try:
            server.run([listener])
        finally:
            scheduler.stop()
    work.result()
