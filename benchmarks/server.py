"""`arena serve` on loopback: how soon a verdict comes, a rush of uploads, and kills."""

import csv
import hashlib
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import httpx2

_TOURNAMENT = """\
tournament = {{roster = "class.csv", games_per_pair = {games}}}
uploads = {{per_hour = 100_000}}
players = [{{submissions = "uploads"}}]
"""
_BOT = """\
from arena.frogfinder import shoot
def choose_move(view, rng):  # {mark}
    return shoot(rng.choice(view.open_squares))
"""
_LONG_EDITION = 100_000  # Games a pair. The edition outlasts the measurement.
_PATIENCE_SECONDS = 1800


class Server:
    """A real server in a folder that has term.toml. It keeps its port when it starts again."""

    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder, self.url = folder, f"http://127.0.0.1:{self.port}/"
        self.client = httpx2.Client(timeout=60, limits=httpx2.Limits(), trust_env=False)
        self.start()
        with (folder / "term" / "links.csv").open(encoding="utf-8") as rows:
            self.links = list(dict.fromkeys(row["link"] for row in csv.DictReader(rows)))

    def start(self) -> None:
        command = ["serve", "term.toml", "--out", "term", "--port", str(self.port)]
        with (self.folder / "log.txt").open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "arena", *command],
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        assert self.process.stdout
        if not self.process.stdout.readline():
            raise RuntimeError((self.folder / "log.txt").read_text())
        self.client.get(self.url).raise_for_status()

    def kill(self) -> None:
        with self.process:
            self.process.kill()

    def upload(self, link: str, text: str) -> int:
        answer = self.client.post(f"{link}submit", files={"file": ("bot.py", text)})
        if answer.status_code != httpx2.codes.ACCEPTED:
            raise RuntimeError(answer.text)
        return int(answer.json()["version"])

    def verdict(self, link: str, number: int) -> Any:
        """Wait for the version's check, and return what status.json says of it."""

        def checked() -> Any:
            versions = self.client.get(f"{link}status.json").json()["versions"]
            version: Any = next((each for each in versions if each["version"] == number), {})
            return None if version.get("status") == "waiting" else [version]

        return _wait_for(checked)[0]

    def require_accepted(self, link: str, number: int) -> None:
        if (version := self.verdict(link, number)).get("status") != "accepted":
            raise RuntimeError(f"a sound bot was not accepted: {version}")


def _wait_for(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)
    return result


@contextmanager
def _serving(teams: int, games: int) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        (folder / "class.csv").write_text("name\n" + "".join(f"Team {n}\n" for n in range(teams)))
        (folder / "term.toml").write_text(_TOURNAMENT.format(games=games))
        server = Server(folder)
        try:
            yield server
        finally:
            server.kill()


def _start_a_long_edition(server: Server, teams: int) -> Callable[[], None]:
    """Publish these teams, and then play more games. Return a check that those still go on."""
    for link in server.links[:teams]:
        server.require_accepted(link, server.upload(link, _BOT.format(mark="first")))
    _wait_for(lambda: server.client.get(f"{server.url}standings.csv").text.count("\n") > teams)
    editions = server.folder / "term" / "editions"
    edition = editions / str(max(int(path.name) for path in editions.glob("[0-9]*")) + 1)
    (server.folder / "term.toml").write_text(_TOURNAMENT.format(games=_LONG_EDITION))
    _wait_for((edition / "run.json").exists)

    def stored() -> int:
        return sum(path.stat().st_size for path in edition.glob("games.sqlite*"))

    time.sleep(10)  # For the reused games to be copied.
    before = stored()

    def require_playing() -> None:
        if (edition / "history.json").exists() or stored() <= before:
            raise RuntimeError("no edition was under way, so this measures something else")

    return require_playing


def verdict_seconds(teams: int = 30) -> list[float]:
    """Each team in turn uploads a new version, while an edition of all of them is played."""
    with _serving(teams, games=1) as server:
        require_playing, seconds = _start_a_long_edition(server, teams), []
        for link in server.links:
            started = time.perf_counter()
            server.require_accepted(link, server.upload(link, _BOT.format(mark="second")))
            seconds.append(time.perf_counter() - started)
        require_playing()
        return seconds


class Rush(NamedTuple):
    slowest_answer: float
    slowest_leaderboard: float
    all_checked: float
    """In seconds from the first upload."""


def rush(rng: Random, teams: int = 300, seconds: float = 60) -> Rush:
    """Every team uploads at a random moment, while an edition of 30 of them is played."""
    with _serving(teams, games=1) as server, ThreadPoolExecutor(teams + 1) as threads:
        require_playing, is_over = _start_a_long_edition(server, 30), threading.Event()
        started = time.perf_counter()

        def upload(link: str, moment: float) -> tuple[int, float]:
            time.sleep(max(started + moment - time.perf_counter(), 0))
            number = server.upload(link, _BOT.format(mark="rushed"))
            return number, time.perf_counter() - started - moment

        def watch_the_leaderboard() -> float:
            slowest = 0.0
            while not is_over.wait(0.5):
                answer = server.client.get(server.url).raise_for_status()
                slowest = max(slowest, answer.elapsed.total_seconds())
            return slowest

        watching = threads.submit(watch_the_leaderboard)
        try:
            moments = [rng.uniform(0, seconds) for _ in server.links]
            numbers, answers = zip(*threads.map(upload, server.links, moments), strict=True)
            for link, number in zip(server.links, numbers, strict=True):
                server.require_accepted(link, number)
        finally:
            is_over.set()
        require_playing()
        return Rush(max(answers), watching.result(), time.perf_counter() - started)


class Kills(NamedTuple):
    answered: int
    lost: int
    """Those that are missing, differ from what was sent, or are not accepted."""


def kills(rng: Random, times: int = 20, longest_life: float = 3, pause: float = 0.3) -> Kills:
    """Three teams upload all the time. Every other kill comes as an upload is being sent."""
    answered: list[tuple[str, int, str]] = []
    marks, is_sending = count(), threading.Event()

    def keep_uploading(link: str, pauses: Random) -> None:
        with suppress(httpx2.TransportError):
            while True:
                text = _BOT.format(mark=next(marks)) + "# Padding\n" * 20_000
                is_sending.set()
                answered.append((link, server.upload(link, text), text))
                time.sleep(pauses.uniform(0, 2 * pause))

    with _serving(teams=3, games=2) as server:
        for number in range(times):
            with ThreadPoolExecutor(3) as threads:
                work = [
                    threads.submit(keep_uploading, k, Random(rng.random())) for k in server.links
                ]
                time.sleep(rng.uniform(0, longest_life))
                if number % 2:
                    is_sending.clear()
                    is_sending.wait(5)
                    time.sleep(rng.uniform(0, 0.02))
                server.kill()
            for each in work:
                each.result()
            server.start()
        return Kills(len(answered), sum(not _is_kept(server, *each) for each in answered))


def _is_kept(server: Server, link: str, number: int, text: str) -> bool:
    version, sha256 = server.verdict(link, number), hashlib.sha256(text.encode()).hexdigest()
    is_accepted = (version.get("status"), version.get("sha256")) == ("accepted", sha256)
    return is_accepted and server.client.get(f"{link}versions/{number}").text == text
