"""Using Arena as its users do: tournament files, the command line, and packages."""

import base64
import contextlib
import gzip
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import textwrap
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import arena
from arena.game import Termination
from arena.referee.record import Record, SeatForfeit, Timing
from arena.report.listener import ReportListener
from arena.runner.match import prepare_match
from arena.sandbox import confinement

ROOT = Path(__file__).parents[1]
BOTS = ROOT / "tests" / "bots"
ARENA = [str(Path(sys.executable).with_name("arena"))]
SMALL = {"size": 4, "frogs": 2}
NASTY = '</script><img src=x onerror="alert(1)">'


def require(why_unavailable):
    """Skip a test that this machine cannot run, except in CI, which must run them all."""
    if why_unavailable:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why_unavailable)


def require_sandbox():
    why = confinement.why_unavailable()
    require(why and f"there is no sandbox: {why}")


def strategy(name, top="", init="pass", move="pass", end="pass"):
    """Write a strategy that runs these lines, and plays at random. Return it as a player."""

    def body(code):
        return textwrap.indent(textwrap.dedent(code), " " * 8)

    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(f"{name}.py").write_text(
        f"import os, signal, tempfile, threading, time\n{textwrap.dedent(top)}\n"
        f"class Bot:\n    def __init__(self):\n{body(init)}\n"
        f"    def choose_move(self, view, rng):\n{body(move)}\n"
        "        return rng.choice(view.legal_moves)\n"
        f"    def game_over(self, view):\n{body(end)}\n"
    )
    return {"strategy": f"{name}.py", "name": Path(name).name}


def require_tools(*names):
    missing = [name for name in names if not shutil.which(name)]
    require(missing and f"{' and '.join(missing)} must be on the PATH")


PROGRAM = """\
import os, sys, time
{top}
message = dict()
for line in sys.stdin:
    name, *values = line.rstrip("\\n").split("\\t")
    message[name] = values
    if name == "arena":
        id, verb = values
        answer = dict(start="ready", end="done").get(verb) or message["view.legal_moves"][0]
        reply = f"arena {{id}} {{answer}}\\n"
{each}
        sys.stdout.write(reply)
        sys.stdout.flush()
        message = dict()
"""


def program(name, top="", start="pass", move="pass", end="pass"):
    """Write a program that runs these lines before it sends `reply`. Return it as a player."""
    steps = {"start": start, "move": move, "end": end}
    each = "".join(
        f"if verb == {verb!r}:\n{textwrap.indent(textwrap.dedent(code), '    ')}\n"
        for verb, code in steps.items()
    )
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    code = PROGRAM.format(top=textwrap.dedent(top), each=textwrap.indent(each, " " * 8))
    Path(f"{name}.py").write_text(code)
    return {"command": [sys.executable, "-S", f"{name}.py"], "name": Path(name).name}


SHELL_BOT = """\
while read -r name first second rest; do
    case "$name $second" in
    "view.legal_moves "*) move="$first $second" ;;
    "arena move") echo "arena $first $move" ;;
    "arena "*) echo "arena $first ready" ;;
    esac
done
"""


def submission(folder, files=None, **bot):
    """Write a folder with a bot.toml. By default, a shell script makes the first legal move."""
    write({"command": ["sh", "bot.sh"], **bot}, Path(folder, "bot.toml"))
    for name, text in {"bot.sh": SHELL_BOT, **(files or {})}.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    return str(folder)


def play(*players, games=2, limits=None, rules=SMALL, **options):
    """Run these players and `random` on a small board."""
    document = tournament(*players, "random", games_per_pair=games, limits=limits, rules=rules)
    return arena.run(document, **{"workers": 1, "quiet": True, **options})


def forfeits(results):
    return list(results.games.detail.dropna())


def log(results, name):
    return (results.folder / "logs" / f"{name}.log").read_text()


def with_small_disk(megabytes, script, **environment):
    """Run a shell script that has a real file system of this size at ./disk. Return its output."""
    can_mount = subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode == 0
    require(not can_mount and "a small disk needs user namespaces")
    Path("disk").mkdir()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = f"mount -t tmpfs -o size={megabytes}m tmpfs disk || exit\n{script}"
    done = subprocess.run(
        ["unshare", "-rm", "bash", "-c", script],
        env={**os.environ, "PATH": path, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=240,
    )
    assert "Traceback" not in done.stdout, done.stdout
    return flat(done.stdout)


def after(code):
    """Return the `arena` program, in a process that first runs `code`."""
    return [sys.executable, "-c", f"{code}\nfrom arena.__main__ import main\nmain()"]


def bot(path, **more):
    return {"strategy": str(BOTS / f"{path}.py"), "name": Path(path).name, **more}


def tournament(*players, rules=None, limits=None, **settings):
    document = {"tournament": {"seed": 1, "games_per_pair": 2, **settings}}
    document |= {"rules": rules or {}, "limits": limits or {}}
    return {"players": list(players), **document} if players else document


def match(first, second, **options):
    """Return the spec of a run between two players, on a small board."""
    options = {"seed": 1, "workers": 1, **options}
    return prepare_match("t", (first, second), {"rules": SMALL}, ReportListener(), **options)


def record(game=1, players=("a", "b"), scores=(1, 0), **changes):
    fields = {"termination": Termination.FINISHED, "setup": None, "moves": (), "round_number": game}
    timing = Timing(3, 0.5, 0.25), Timing(2, 0.125, 0.0625)
    timing = (timing * len(players))[: len(players)]
    return Record(players, scores, timing=timing, game=game, **fields | changes)


def crashes(*seats, ply=0, detail="it fell"):
    """Return the fields of a record in which these seats forfeited."""
    forfeits = tuple(SeatForfeit(ply, seat, Termination.CRASH, detail) for seat in seats)
    return {"termination": Termination.CRASH, "forfeits": forfeits}


def write(document, path="t.toml"):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(toml, value)) + "]"
        return json.dumps(value, ensure_ascii=False)

    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{key} = {toml(value)}\n" for key, value in document.items()))
    return str(path)


def cli(*arguments, status=0, program=ARENA, **options):
    done = subprocess.run(
        [*program, *map(str, arguments)], capture_output=True, text=True, timeout=240, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr or "--debug" in arguments, done.stderr
    return done


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*ARENA, *map(str, arguments)], **pipes, **options)


def server_benchmark():
    """Return its names, such as `Server`. It is loaded late, since few tests need its client."""
    return SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks/server.py")))


@contextlib.contextmanager
def model_service(monkeypatch):
    """Yield a mock of a model's service, with its `KEY` set, and the guide's strategy in llm.py."""
    names = runpy.run_path(str(ROOT / "benchmarks/model_service.py"))
    Path("llm.py").write_text(names["guides_strategy"]())
    monkeypatch.setenv("MODEL_KEY", names["KEY"])
    with names["serving"]() as service:
        service.key, service.tokens = names["KEY"], names["TOKENS"]
        service.player = {
            "strategy": "llm.py",
            "name": "llm",
            "network": True,
            "env": ["MODEL_KEY"],
            "params": {"url": service.url, "model": "small", "task": "Win."},
        }
        yield service


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(psutil.NoSuchProcess):  # A listed child may end before it is read.
            if result := condition():
                return result
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def signal_each(processes, number, only=lambda process: True):
    for process in processes:
        # A process may end after it was listed, for instance because the one before it died.
        with contextlib.suppress(psutil.NoSuchProcess):
            if only(process):
                process.send_signal(number)


def all_gone(processes):
    def is_gone(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    return eventually(lambda: all(map(is_gone, processes)), seconds=20)


def flat(text):
    return " ".join(text.split())


def unpacked(html):
    """Return a page's data, and then each chunk of its replays."""
    packed = re.findall(r'type="text/plain"[^>]*>([^<]*)<', html)
    return [json.loads(gzip.decompress(base64.b64decode(text))) for text in packed]


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)


def package_files(name, files, points, version="1.0", requires=(), group="arena.strategies"):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: [b]{name}[/b]\n"
    files = {
        **files,
        f"{info}/METADATA": about + "".join(f"Requires-Dist: {line}\n" for line in requires),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[{group}]\n"
        + "".join(f"{k} = {v}\n" for k, v in points.items()),
    }
    return {
        **files,
        f"{info}/RECORD": "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"]),
    }


def wheel(folder, name, files, points=None, version="1.0", requires=()):
    path = Path(folder, f"{name.replace('-', '_')}-{version}-py3-none-any.whl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in package_files(name, files, points or {}, version, requires).items():
            archive.writestr(member, text)
    return str(path)
