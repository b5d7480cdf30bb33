"""Taking an upload: what is stored, what is refused, and who can see it."""

import asyncio
import errno
import hashlib
import html
import io
import os
import re
import shutil
import stat
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote

import pytest

from arena.errors import ArenaError
from arena.organizing.server import archive, routes
from classroom import code, everything_in
from driving import NASTY, ROOT

pytestmark = pytest.mark.processes("none", reports=False)

MB = 2**20
MULTIPART = {"Content-Type": "multipart/form-data; boundary=x"}
BROWSER = {"Accept": "text/html"}


def stored():
    return sorted(str(path) for path in Path("term/uploads").rglob("*") if path.is_file())


def test_an_upload_is_kept_with_its_time_and_hash_and_is_only_ever_a_download(served):
    before = datetime.now(UTC)
    assert served.start().upload("Frogs", "<script>", "page.html") == {"version": 1}
    assert served.upload("Frogs") == {"version": 2} and served.upload("Cyrus Lund")["version"] == 1
    status = served.start().status("Frogs")
    first = status["versions"][0]
    assert (status["team"], status["playing"], first["status"]) == ("Frogs", None, "waiting")
    assert first["sha256"] == hashlib.sha256(b"<script>").hexdigest()
    assert before <= datetime.fromisoformat(first["received"]) <= datetime.now(UTC)
    file = served.get("Frogs", "versions/1")
    assert (file.text, file.headers["content-type"]) == ("<script>", "application/octet-stream")
    assert file.headers["content-disposition"] == 'attachment; filename="page.html"'
    for path in ("uploads", "links.csv", "organizer-link.txt"):
        assert not stat.S_IMODE(Path("term", path).stat().st_mode) & 0o077


@pytest.mark.slow
def test_a_files_name_stays_text_and_stays_in_its_folder(served):
    served.start()
    names = {
        "../../term.json": "term.json",
        "C:\\Users\\ida\\bot.py": "bot.py",
        "..": "upload",
        "a\u202eb; x=<i>.py": "a b; x=<i>.py",
        "å" * 300 + ".py": "å" * 98 + ".py",
    }
    for number, (given, kept) in enumerate(names.items(), 1):
        served.upload("Frogs", name=given)
        assert Path(f"term/uploads/1/{number}", kept).read_text() == code()
        header = served.get("Frogs", f"versions/{number}").headers["content-disposition"]
        assert kept in unquote(header) and header.count(";") == 1
    assert "<i>" not in served.get("Frogs").text


def test_a_form_without_a_whole_file_is_refused(served):
    submit, before = served.start().links["Frogs"] + "submit", stored()
    cut_short = '--x\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\ndef ch'
    requests = [
        {"data": {"file": "text"}},
        {"files": {"other": ("a.py", "")}},
        {"files": [("file", ("a.py", "")), ("file", ("b.py", ""))]},
        {"content": "nonsense", "headers": MULTIPART},
        {"content": cut_short, "headers": MULTIPART},
    ]
    assert [served.client.post(submit, **each).status_code for each in requests] == [400] * 5
    assert stored() == before


@pytest.mark.parametrize(
    "meanwhile, status", [("silence", 408), ("new link", 404), ("closes", 403)]
)
def test_an_upload_counts_only_once_all_of_it_has_arrived(served, monkeypatch, meanwhile, status):
    async def body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n'
        if meanwhile == "silence":
            await asyncio.sleep(60)
        elif meanwhile == "new link":
            served.term.replace_link(served.term.teams[0])
        else:
            served.edit(closes=datetime.now(UTC).isoformat())
        yield b"\r\n--x--\r\n"

    async def upload():
        import httpx2

        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(served.client.app)) as client:
            return await client.post(submit, content=body(), headers=MULTIPART)

    submit = served.start().links["Frogs"] + "submit"
    if meanwhile == "silence":
        monkeypatch.setattr(routes.transfer, "SILENCE_SECONDS", 0.01)
    assert asyncio.run(upload()).status_code == status and not served.verdicts("Frogs")


def test_each_limit_refuses_with_its_figure_and_for_that_team_alone(served):
    served.start(uploads={"file_mb": 1, "team_mb": 2, "per_hour": 3})
    assert "limit of 1 MB" in served.upload("Frogs", bytes(MB + 1), status=413)["error"]
    served.upload("Frogs", bytes(MB))
    served.upload("Frogs", bytes(MB - 1))
    assert "2 MB in all" in served.upload("Frogs", "xx", status=413)["error"]
    served.upload("Frogs", "x")
    assert "3 uploads an hour" in served.start().upload("Frogs", "", status=429)["error"]
    served.upload("Cyrus Lund", bytes(MB))
    [team, *_] = served.term.teams
    served.term.require_allowed(team, datetime.now(UTC) + timedelta(hours=1))
    assert len(served.verdicts("Frogs")) == 3


@pytest.mark.parametrize("failing", range(6))
def test_a_full_disk_refuses_the_upload_and_leaves_nothing_behind(served, monkeypatch, failing):
    served.start().upload("Frogs")
    before, calls, fsync = stored(), iter(range(100)), os.fsync

    def fail_once(descriptor):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", fail_once)
    assert "No space left" in served.upload("Frogs", status=507)["error"]
    assert stored() == before and served.upload("Frogs") == {"version": 2}


def test_what_a_kill_leaves_of_an_unanswered_upload_is_no_version(served):
    served.start().upload("Frogs")
    Path("term/uploads/1/2").mkdir()
    Path("term/uploads/1/2/half.py").write_text("def")
    Path("term/uploads/1/.2.json").write_text('{"fi')
    assert served.start().verdicts("Frogs") == ["waiting"]
    assert served.upload("Frogs") == {"version": 2}
    assert [path.name for path in Path("term/uploads/1/2").iterdir()] == ["bot.py"]


@pytest.mark.slow
def test_format_1_opens_and_plays(served):
    shutil.copytree(ROOT / "tests/stores/uploads-1", "term/uploads")
    Path("term/.arena").mkdir()
    status = served.start().status("Frogs")
    assert (
        served.links["Frogs"]
        == "http://testserver/team/2O0fWfPrygKcbQVoBjvLobqK1YSQQMwPylDIezkTzdI/"
    )
    assert (status["playing"], status["pseudonym"]) == (1, "Player 3ZNTTD")
    assert served.verdicts("Frogs") == ["accepted", "accepted", "rejected"]
    assert "ZeroDivisionError" in status["versions"][2]["reason"]
    for each in status["versions"]:
        file = served.get("Frogs", f"versions/{each['version']}")
        assert hashlib.sha256(file.content).hexdigest() == each["sha256"]
    assert served.verdicts("Cyrus Lund") == ["waiting"]
    sources = served.play().source
    assert list(sources[:3]) == ["bot.py (version 1)"] * 2 + ["lab.zip (version 1)"]


@pytest.mark.parametrize(
    "file, text, message",
    [
        ("term.json", '{"format": 2}', "A newer Arena"),
        ("term.json", None, "term.json is missing or damaged"),
        ("1/1.json", "{", "1.json is missing or damaged"),
        ("4/1.json", "{}", "4 belongs to no team"),
    ],
)
def test_an_archive_that_cannot_be_read_whole_is_left_alone(served, file, text, message):
    served.start().upload("Frogs")
    (path := Path("term/uploads", file)).parent.mkdir(exist_ok=True)
    path.write_text(text) if text else path.unlink()
    before = stored()
    with pytest.raises(ArenaError, match=message):
        archive.Archive(Path("term/uploads"))
    assert stored() == before


def addresses(served, monkeypatch):
    """Return the method and the path of every route that the server has."""
    monkeypatch.setattr(routes.transfer, "guarded", lambda app: app)
    app = routes.application(served.scheduler, print)
    return [(min(route.methods), route.path_format) for route in app.routes]


@pytest.mark.slow
def test_no_route_gives_anything_private_to_the_wrong_link(served, monkeypatch):
    served.start()
    served.upload("Frogs", code(move='print("frog-print")  # frog-code'), "frog-file.py")
    served.upload("Frogs", 'raise ValueError("frog-fault")')
    served.upload("Cyrus Lund")
    served.play()
    served.upload("Frogs")
    replaced = [served.links["Frogs"], served.organizer]
    served.client.post(f"{served.organizer}teams/1/replace")
    served.client.post(f"{served.organizer}replace")
    old, old_organizer, own, organizer, other = (
        link.split("/")[-2]
        for link in (*replaced, served.links["Frogs"], served.organizer, served.links["Cyrus Lund"])
    )
    seed = served.settings["seed"]
    private = [
        "Frogs",
        "Ida Berg",
        "Diana Holm",
        "frog-print",
        "frog-code",
        "frog-file",
        "frog-fault",
    ]
    private += [own, organizer, seed]
    up = ["../", "%2e%2e/", "..%2f", "%2e%2e%2f%2e%2e%2f", f"{Path('term').resolve()}/"]
    targets = ["links.csv", "Frogs/status.txt", "feedback/Frogs/status.txt", "uploads/term.json"]
    paths = ["", "standings.csv", "%00", *(start + end for start in up for end in targets)]

    def seen(method, route, token, path=""):
        address = route.format(
            token=token, team=1, version=3 if "reject" in route else 1, path=path
        )
        answer = served.client.request(
            method, address, files={"file": ("a.py", "")}, follow_redirects=False
        )
        opens = {own: "/team/", other: "/team/", organizer: "/organizer/"}.get(token, "nothing")
        is_closed = "{token}/" in route and not route.startswith(opens)
        assert answer.status_code == 404 if is_closed else answer.status_code < 500, address
        assert (answer.headers["referrer-policy"], answer.headers["cache-control"]) == (
            "no-referrer",
            "no-store",
        )
        shutil.rmtree("seen", ignore_errors=True)
        Path("seen").mkdir()
        is_page = "text/html" in answer.headers.get("content-type", "")
        Path("seen", "answer.html" if is_page else "answer").write_bytes(answer.content)
        if zipfile.is_zipfile(data := io.BytesIO(answer.content)):
            zipfile.ZipFile(data).extractall("seen")
        text = everything_in(Path("seen")) + str(answer.headers)
        return {word for word in private if word in text}

    every = addresses(served, monkeypatch)
    before = served.status("Frogs"), served.links, served.organizer
    for method, route in every:
        wrong = ["", "x", "é", "%2e%2e", own[:-1], old, old_organizer, other]
        for token in wrong if "{token}" in route else [""]:
            for path in paths if "{path}" in route and token in ("", other) else [""]:
                assert not seen(method, route, token, path), (route, token, path)
    for method, route in every:
        if route.startswith("/organizer/{token}/"):
            assert not seen(method, route, own), route
    assert (served.status("Frogs"), served.links, served.organizer) == before
    assert not any(token in "".join(served.log) for token in (old, own, organizer))
    # The right links do get all of it, so the search above could have found it.
    gets = [route for method, route in every if method == "GET"]
    found = set().union(*(seen("GET", r, organizer if "organizer" in r else own) for r in gets))
    assert set(private) - found == {seed}


@pytest.mark.slow
def test_students_text_stays_text_on_every_page(served):
    Path("class.csv").write_text(f'name,team\n=cmd,"{NASTY.replace(chr(34), "")}"\n')
    [team] = served.start(name=NASTY).links
    served.upload(team, f"raise ValueError({NASTY!r})", "<img src=x>.py")
    served.upload(team, code(move=f"print({NASTY!r})"))
    served.play()
    link = served.links[team]
    for address in (link, f"{link}feedback/", served.organizer, served.url):
        page = served.client.get(address).text
        assert "<img src=x" not in page and "<img src=x" in html.unescape(page)
    assert ",'=cmd," in served.client.get(f"{served.organizer}links.csv").text


@pytest.mark.parametrize("passed_on", ["/course/team", ""])
def test_it_works_under_a_path_whether_or_not_the_proxy_passes_that_on(served, passed_on):
    served.url = "https://example.edu/course/team/"
    link = served.start().links["Frogs"]
    assert link.startswith("https://example.edu/course/team/team/")
    inner = link.replace("https://example.edu/course/team", passed_on)
    files = {"file": ("bot.py", "")}
    answer = served.client.post(f"{inner}submit", files=files, headers=BROWSER)
    assert answer.url.path == inner and "Version 1 is waiting" in answer.text
    assert not re.findall(r'(?:href|action)="(?:/|http)', answer.text)
    assert served.client.get(inner.rstrip("/")).url.path == inner
    assert "The leaderboard appears here" in served.client.get(f"{passed_on}/").text
    assert served.client.get(f"{passed_on}/standings.csv").text.startswith("place,player,")
    refused = served.client.post(f"{inner}versions/1/play", headers=BROWSER)
    assert "Only an accepted version" in refused.text and 'href="../../"' in refused.text
