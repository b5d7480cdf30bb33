"""The server's addresses. Every link on a page is relative, so that it works under any path."""

import mimetypes
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from arena.organizing.kit.wheels import zipped
from arena.organizing.publishing.output import GRADES, PUBLIC
from arena.organizing.server import pages, transfer
from arena.organizing.server.history import Status, Verdict
from arena.organizing.server.published import Published
from arena.organizing.server.scheduler import Scheduler
from arena.organizing.server.teams import Team
from arena.organizing.server.term import LINKS, Refused

_NO_SUCH_LINK = (
    "There is nothing at this address. If it is your team's link, check that you have all of it, "
    "or ask the organizer whether it has been replaced."
)
_REJECTED = Verdict(Status.REJECTED, "The organizer has rejected it without a check.")
_INDEX = "index.html"


def application(scheduler: Scheduler, log: Callable[[str], None]) -> ASGIApp:
    site = _Site(scheduler, log)
    team, organizer = "/team/{token}", "/organizer/{token}"
    private = [
        (team, _with_slash, "GET"),
        (f"{team}/", site.team_page, "GET"),
        (f"{team}/status.json", site.status, "GET"),
        (f"{team}/submit", site.submit, "POST"),
        (f"{team}/versions/{{version:int}}", site.version, "GET"),
        (f"{team}/versions/{{version:int}}/play", site.go_back, "POST"),
        (f"{team}/kit.zip", site.kit, "GET"),
        (f"{team}/feedback.zip", site.feedback_zip, "GET"),
        (f"{team}/feedback/{{path:path}}", site.feedback, "GET"),
        (organizer, _with_slash, "GET"),
        (f"{organizer}/", site.organizer_page, "GET"),
        (f"{organizer}/{GRADES}", site.grades, "GET"),
        (f"{organizer}/{LINKS}", site.links, "GET"),
        (f"{organizer}/replace", site.replace_own_link, "POST"),
        (f"{organizer}/check", site.check_again, "POST"),
        (f"{organizer}/teams/{{team:int}}/replace", site.replace_link, "POST"),
        (f"{organizer}/teams/{{team:int}}/versions/{{version:int}}/reject", site.reject, "POST"),
    ]
    # A reverse proxy may pass the path of the public address on, or take it off.
    own_path = urlsplit(scheduler.term.url).path.rstrip("/")
    starts = dict.fromkeys([own_path, ""])
    routes = [Route(s + path, end, methods=[verb]) for s in starts for path, end, verb in private]
    routes += [Route(own_path, _with_slash)] if own_path else []
    routes += [Route(start + "/{path:path}", site.public) for start in starts]
    errors = Refused, HTTPException, OSError, ClientDisconnect
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(errors, site.refusal))
    return transfer.guarded(app)


def _with_slash(request: Request) -> Response:
    return RedirectResponse(f"./{request.scope['path'].rpartition('/')[2]}/")


def _way_back(request: Request) -> str:
    """Return the relative address of the page whose link the request has, if it has one."""
    if not (token := request.path_params.get("token")):
        return ""
    return "../" * str(request.scope["path"]).partition(f"/{token}/")[2].count("/") or "./"


def _is_a_browser(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _back(request: Request, onward: str = "") -> Response:
    return RedirectResponse(_way_back(request) + onward, HTTPStatus.SEE_OTHER)


class _Site:
    def __init__(self, scheduler: Scheduler, log: Callable[[str], None]) -> None:
        self._scheduler, self._term, self._log = scheduler, scheduler.term, log
        self._receiver = transfer.Receiver(self._term)

    def refusal(self, request: Request, error: Exception) -> Response:
        """The log never gets the request's address, since that has the link in it."""
        if isinstance(error, Refused):
            status, text = error.status, str(error)
        elif isinstance(error, OSError):
            self._log(f"A request has failed: {error}.")
            status = HTTPStatus.INSUFFICIENT_STORAGE
            text = f"The server cannot use its disk ({error.strerror}). Tell the organizer."
        elif isinstance(error, HTTPException) and error.status_code == HTTPStatus.BAD_REQUEST:
            status, text = HTTPStatus.BAD_REQUEST, f"The form cannot be read. {error.detail}"
        else:  # An unknown address or method, or a client that has gone.
            status, text = HTTPStatus.NOT_FOUND, _NO_SUCH_LINK
        if _is_a_browser(request):
            way_back = "" if text == _NO_SUCH_LINK else _way_back(request)
            return HTMLResponse(pages.refusal(text, request.method == "POST", way_back), status)
        return JSONResponse({"error": text}, status)

    def public(self, request: Request) -> Response:
        path, folder = request.path_params["path"] or _INDEX, self._term.output.folder / PUBLIC
        if not folder.exists() and path == _INDEX:
            return HTMLResponse(pages.no_edition(self._term))
        if not folder.exists() and path == "standings.csv":
            return Response(pages.NO_STANDINGS, media_type="text/csv")
        try:
            return transfer.file_in(folder, path, mimetypes.guess_type(path)[0])
        except Refused:
            raise Refused(HTTPStatus.NOT_FOUND, _NO_SUCH_LINK) from None

    def _team(self, request: Request) -> Team:
        if not (team := self._term.team_with(request.path_params["token"])):
            raise Refused(HTTPStatus.NOT_FOUND, _NO_SUCH_LINK)
        return team

    def team_page(self, request: Request) -> Response:
        return HTMLResponse(pages.team_page(self._scheduler, self._team(request)))

    def status(self, request: Request) -> Response:
        return JSONResponse(pages.status(self._scheduler, self._team(request)))

    async def submit(self, request: Request) -> Response:
        async with self._receiver.file_from(request, self._team(request)) as upload:
            with self._term.in_time() as now:
                team = self._team(request)  # Again, since its link may have been replaced.
                name, data = upload.filename or "", upload.file
                version = await run_in_threadpool(self._term.add, team, name, data, now)
        if _is_a_browser(request):
            return _back(request)
        return JSONResponse({"version": version.number}, HTTPStatus.ACCEPTED)

    def version(self, request: Request) -> Response:
        team, archive = self._team(request), self._term.archive
        if not (version := archive.history(team).versions.get(request.path_params["version"])):
            raise Refused(HTTPStatus.NOT_FOUND, "Your team has no such version.")
        return transfer.file_in(archive.path_of(team, version).parent, version.file)

    def go_back(self, request: Request) -> Response:
        self._term.go_back(self._team(request), request.path_params["version"])
        return _back(request)

    def kit(self, request: Request) -> Response:
        self._team(request)
        if not (kit := self._term.course.kit):
            raise Refused(HTTPStatus.NOT_FOUND, "This term has no kit.")
        return transfer.download(kit, "kit.zip")

    def _feedback_folder(self, request: Request) -> Path:
        team = self._team(request)
        if not (folder := Published(self._term).feedback_of(team)):
            raise Refused(HTTPStatus.NOT_FOUND, "Your team has no feedback yet.")
        return folder

    def feedback(self, request: Request) -> Response:
        path = request.path_params["path"] or _INDEX
        media_type = "text/html" if path == _INDEX else None
        return transfer.file_in(self._feedback_folder(request), path, media_type)

    def feedback_zip(self, request: Request) -> Response:
        folder = self._feedback_folder(request)
        found = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
        files = {f"feedback/{file.relative_to(folder)}": file.read_bytes() for file in found}
        return transfer.download(zipped(files), "feedback.zip")

    def _require_organizer(self, request: Request) -> None:
        if not self._term.is_organizers(request.path_params["token"]):
            raise Refused(HTTPStatus.NOT_FOUND, _NO_SUCH_LINK)

    def _organizers_team(self, request: Request) -> Team:
        self._require_organizer(request)
        for team in self._term.teams:
            if team.number == request.path_params["team"]:
                return team
        raise Refused(HTTPStatus.NOT_FOUND, "That team is not on the roster.")

    def organizer_page(self, request: Request) -> Response:
        self._require_organizer(request)
        return HTMLResponse(pages.organizer_page(self._scheduler))

    def grades(self, request: Request) -> Response:
        self._require_organizer(request)
        return transfer.file_in(self._term.output.folder, GRADES)

    def links(self, request: Request) -> Response:
        self._require_organizer(request)
        return transfer.download(self._term.links_csv().encode(), LINKS)

    def replace_link(self, request: Request) -> Response:
        self._term.replace_link(team := self._organizers_team(request))
        self._log(f"{team.name} has a new link.")
        return _back(request, f"#team-{team.number}")

    def replace_own_link(self, request: Request) -> Response:
        self._require_organizer(request)
        self._term.replace_organizer_link()
        self._log("The organizer has a new link.")
        return _back(request, f"../{self._term.archive.organizer_token}/")

    def check_again(self, request: Request) -> Response:
        self._require_organizer(request)
        self._term.check_again()
        return _back(request)

    def reject(self, request: Request) -> Response:
        self._term.decide(self._organizers_team(request), request.path_params["version"], _REJECTED)
        return _back(request)
