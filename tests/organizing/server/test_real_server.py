"""A real server, with its sockets, its helper processes and the sandbox."""

import socket
import zipfile
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from random import Random
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import psutil
import pytest

from classroom import code, lay_out
from driving import (
    SMALL,
    all_gone,
    eventually,
    family,
    flat,
    require_sandbox,
    server_benchmark,
    submission,
    write,
)
from in_process import invoke

pytestmark = pytest.mark.slow

MB = 2**20
FORM = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n'
MULTIPART = "multipart/form-data; boundary=x"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Only one team gets a working bot, so no edition is played."""
    require_sandbox()
    folder = tmp_path_factory.mktemp("server")
    (folder / "class.csv").write_text("name\nIda\nBo\nCy\n")
    document = {"tournament": {"roster": "class.csv"}, "players": [{"submissions": "uploads"}]}
    write({**document, "rules": SMALL, "uploads": {"file_mb": 2}}, folder / "term.toml")
    server = server_benchmark().Server(folder)
    yield server
    server.upload(server.links[2], "import time; time.sleep(100)")
    eventually(lambda: any(len(each.children(recursive=True)) > 1 for each in helpers_of(server)))
    processes = family(server.process)
    server.kill()
    all_gone(processes)  # Even those of a check that is under way.
    assert "Traceback" not in (folder / "log.txt").read_text()


def helpers_of(server):
    return psutil.Process(server.process.pid).children()


def sending(server, link, length):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    head = f"POST {urlsplit(link).path}submit HTTP/1.1\r\nHost: x\r\nContent-Type: {MULTIPART}\r\n"
    connection.sendall(f"{head}{length}\r\n\r\n".encode())
    return connection


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]


def test_submit_sends_a_folder_past_abandoned_uploads_and_its_bot_cannot_read_the_links(server):
    link = server.links[0]
    spy = f"try: open({str(server.folder / 'term/links.csv')!r})\nexcept PermissionError: pass\n"
    bot = code(top=f"{spy}else: raise SystemExit\nopen('same.txt')")
    lay_out("my bot", {"bot.py": bot, "data.txt": "", ".venv/big": Random(1).randbytes(3 * MB)})
    Path("my bot/same.txt").symlink_to("data.txt")
    with ExitStack() as stalled:
        for _ in range(50):  # More than the server has threads.
            stalled.enter_context(sending(server, link, "Content-Length: 9999")).sendall(FORM)
        done = invoke("submit", "my bot", "--to", link.rstrip("/"))
    assert "Version 1 of Ida is accepted" in done.stdout
    sent = zipfile.ZipFile(BytesIO(server.client.get(f"{link}versions/1").content))
    assert sent.namelist() == ["my bot/bot.py", "my bot/data.txt", "my bot/same.txt"]
    assert len(server.client.get(f"{link}status.json").json()["versions"]) == 1


def test_submit_prints_a_builds_output_even_after_the_helpers_have_died(server, monkeypatch):
    helpers = helpers_of(server)
    for helper in helpers:
        helper.kill()
    all_gone(helpers)
    monkeypatch.setenv("ARENA_LINK", server.links[1])
    folder = submission("bot", build=["sh", "-c", "echo first; echo '\x1b[2Jsecond'; exit 3"])
    printed = invoke("submit", folder, status=1).stdout
    assert "first\n" in printed and "second" in printed and "\x1b" not in printed
    assert "Version 1 of Bo is rejected. No version is playing." in printed


def test_submit_explains_what_keeps_it_from_uploading(server):
    lay_out(".", {"bot.py": "", "big.zip": bytes(3 * MB)})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"http://127.0.0.1:{closed.getsockname()[1]}/team/secret/"
        for path, link, status, message in [
            ("bot.py", server.links[2][:-3], 1, "check that you have all of it"),
            ("big.zip", server.links[2], 1, "It has 3.0 MB, and the server's limit is 2 MB"),
            ("bot.py", nobody, 1, "The server does not answer"),
            ("bot.py", server.url, 2, "your team's whole link"),
            ("bots.py", server.links[2], 2, 'Did you mean "bot.py"'),
        ]:
            error = flat(invoke("submit", path, "--to", link, status=status).stderr)
            assert message in error and link not in error


def test_too_large_an_upload_is_refused_before_it_has_arrived(server):
    link = server.links[2]
    with sending(server, link, f"Content-Length: {10**12}") as connection:
        assert b" 413 " in connection.recv(100)
    with sending(server, link, "Transfer-Encoding: chunked") as connection:
        connection.sendall(b"%x\r\n" % 10**9 + FORM + bytes(3 * MB))
        assert b" 413 " in connection.recv(100)
    # This client reads the answer only when it has sent everything.
    with pytest.raises(HTTPError) as refusal:
        urlopen(Request(f"{link}submit", bytes(50 * MB), {"Content-Type": MULTIPART}))
    assert b"limit of 2 MB" in refusal.value.read()


def test_an_upload_arrives_on_the_terms_disk_and_is_dropped_when_its_client_goes(server):
    def temporary_files():
        links = (path.resolve() for path in Path(f"/proc/{server.process.pid}/fd").iterdir())
        return [path for path in links if path.parent.name == ".arena"]

    with sending(server, server.links[2], f"Content-Length: {2 * MB}") as connection:
        connection.sendall(FORM + bytes(3 * MB // 2))
        eventually(temporary_files)
    eventually(lambda: not temporary_files())


def test_kills_lose_no_upload_that_was_answered():
    """`python -m benchmarks kills` has twenty of them."""
    require_sandbox()
    answered, lost = server_benchmark().kills(Random(1), times=2, longest_life=0.2, pause=0.5)
    assert answered and not lost
