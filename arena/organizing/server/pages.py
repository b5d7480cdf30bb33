"""What the server shows to a team, and to the organizer."""

from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

import jinja2

from arena.organizing.server.history import History, Status, Version
from arena.organizing.server.published import Published
from arena.organizing.server.scheduler import Scheduler
from arena.organizing.server.teams import Team
from arena.organizing.server.term import Term
from arena.report.page.templating import TEMPLATES
from arena.sandbox.limits import MB
from arena.text import command_line, counted

NO_STANDINGS = "place,player,games,wins,draws,losses,forfeits,points\n"
_NOT_YOUR_FAULT = (
    "The server cannot check it at the moment, which is not your fault. It is saved with its "
    "time, and the server keeps trying."
)
assert TEMPLATES.loader
_TEMPLATES = TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader(__package__), TEMPLATES.loader])
)


def _render(template: str, **context: Any) -> str:
    shared = {"right_to_left": (), "colors": (), "shown_size": _shown_size}
    return _TEMPLATES.get_template(template).render(shared, **context)


def _shown_size(size: int) -> str:
    return f"{size / MB:,.1f} MB" if size >= MB else f"{ceil(size / 1024):,} kB"


def refusal(text: str, was_a_change: bool, way_back: str) -> str:
    title = "Nothing was changed" if was_a_change else "Not available"
    return _render("message.html", title=title, text=text, way_back=way_back)


def no_edition(term: Term) -> str:
    text = "The leaderboard appears here once the first games have been played."
    return _render("message.html", title=term.course.settings.name, text=text, way_back="")


def status(scheduler: Scheduler, team: Team) -> dict[str, Any]:
    term = scheduler.term
    history = term.archive.history(team)
    versions = [
        {
            "version": each.number,
            "received": each.received.isoformat(),
            "sha256": each.sha256,
            "status": each.verdict.status,
            "reason": each.verdict.reason or _why_it_waits(scheduler, team, each),
            "notes": each.verdict.notes,
        }
        for each in history.versions.values()
    ]
    return {
        "team": team.name,
        "pseudonym": Published(term).pseudonym_of(team),
        "playing": history.playing.number if history.playing else None,
        "versions": versions,
        "file_mb": term.course.settings.upload_limits.file_mb,
    }


def _why_it_waits(scheduler: Scheduler, team: Team, version: Version) -> str:
    if not (trouble := scheduler.checks.trouble_with(team, version)):
        return ""
    return f"{_NOT_YOUR_FAULT} {trouble.text}" if trouble.is_for_team else _NOT_YOUR_FAULT


def team_page(scheduler: Scheduler, team: Team) -> str:
    term, board, published = scheduler.term, scheduler.leaderboard, Published(scheduler.term)
    history, queue = term.archive.history(team), scheduler.checks.queue()
    newest, playing = history.newest, history.playing
    trouble = _why_it_waits(scheduler, team, newest) if newest else ""
    is_behind = playing is not None and playing.number != board.published_version(team)
    ahead = next((place for place, (other, _) in enumerate(queue) if other == team), 0)
    return _render(
        "team.html",
        term=term,
        team=team,
        history=history,
        trouble=trouble,
        ahead=ahead,
        is_being_checked=newest and scheduler.checks.is_running(team, newest),
        is_verdict_near=bool(history.waiting) and not trouble,
        is_behind=is_behind,
        has_final=published.is_final,
        fallback=board.fallbacks.get(team.id),
        pseudonym=published.pseudonym_of(team),
        standing=published.standing_of(team),
        placed=sum(bool(row["place"]) for row in published.standings.values()),
        has_feedback=published.feedback_of(team) is not None,
        command=command_line(["arena", "submit", "bot.py", "--to", term.link_of(team)]),
    )


class _TeamRow(NamedTuple):
    team: Team
    history: History
    place: str
    problems: list[str]


def organizer_page(scheduler: Scheduler) -> str:
    term, published = scheduler.term, Published(scheduler.term)
    rows = []
    for team in term.teams:
        history, standing = term.archive.history(team), published.standing_of(team) or {}
        problems = list(_problems(history, published.grade_of(team)))
        rows.append(_TeamRow(team, history, standing.get("place", ""), problems))
    return _render(
        "organizer.html",
        term=term,
        rows=rows,
        mistake=scheduler.mistake,
        checks=scheduler.checks,
        board=scheduler.leaderboard,
        published=published,
    )


def _problems(history: History, grade: dict[str, str]) -> Iterator[str]:
    """Say what failed: the team's last check, or in the last edition, its accepted version."""
    decided = [each for each in history.versions.values() if each.verdict.status != Status.WAITING]
    if decided and decided[-1].verdict.status is Status.REJECTED:
        yield f"Version {decided[-1].number} is rejected. {decided[-1].verdict.headline}"
    if history.playing and grade.get("reason"):
        yield f"In the last edition: {grade['reason']}"
    if (forfeits := grade.get("forfeits", "")).isdecimal() and int(forfeits):
        yield f"It forfeited {counted(int(forfeits), 'game')} in the last edition."
