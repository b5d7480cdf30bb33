"""Building a submitted program: its cache, its limits, and whose fault a failure is."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import psutil
import pytest

from arena import ArenaError
from arena.players import builds
from arena.players.pipeline import Intake
from arena.players.resolve import resolve
from arena.referee.conditions import Limits
from arena.sandbox import batch, runtimes
from arena.sandbox.blame import machine
from arena.tournament.config.settings import parse_player
from driving import (
    all_gone,
    eventually,
    family,
    forfeits,
    log,
    play,
    require_sandbox,
    require_tools,
    start,
    submission,
    tournament,
    write,
)
from in_process import invoke
from shortcuts import crowded_core

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]


def built(folder, sandboxed=True):
    require_sandbox()
    limits = Limits(startup_seconds=0.01, memory_mb=64)
    return resolve(parse_player(folder), Path.cwd(), Intake((), limits, sandboxed))


def with_script(script, folder="team"):
    return submission(folder, build=["sh", "-c", script])


def works_in(folder, process):
    try:
        return folder in process.cwd()
    except (psutil.Error, OSError):  # Another test's bot is in a folder too deep to name.
        return False


def stamp(player):
    return Path(player.source.home, "stamp").read_text()


def test_a_build_runs_in_a_private_copy_once_for_each_content_and_isolation():
    first = built(with_script("date +%s%N > stamp"))
    assert sorted(os.listdir("team")) == ["bot.sh", "bot.toml"]  # noqa: PTH208
    assert stamp(built(shutil.copytree("team", "same"))) == stamp(first)
    unconfined = built("team", sandboxed=False)
    assert (unconfined.code_hash, stamp(unconfined) != stamp(first)) == (first.code_hash, True)
    Path("team/bot.sh").write_text("# changed")
    assert stamp(built("team")) != stamp(first)


def test_a_compile_error_excludes_that_player_and_is_in_its_log():
    require_sandbox(), require_tools("gcc")
    tournament_file = Path(write({"seed": "hush"}, "secret.toml")).resolve()
    sources = {"typo": "int main() { retrun 0; }", "nosy": f'#include "{tournament_file}"'}
    for name, code in sources.items():
        submission(name, {"bot.c": code}, build="gcc -o bot bot.c", command="./bot")
    results = play(*sources, submission("sound"))
    reasons = results.players.set_index("player").reason
    assert reasons["typo"].startswith("its build ended with exit status 1: bot.c:1:14: error:")
    assert "int main() { retrun 0; }" in log(results, "typo")
    assert reasons["nosy"].endswith("Permission denied")
    assert (set(results.standings.player), forfeits(results)) == ({"sound", "random"}, [])


def test_make_builds_with_the_system_tools():
    require_tools("make", "gcc")
    files = {"Makefile": "out/bot: bot.o\n\tmkdir out\n\t$(CC) -o $@ $^", "bot.c": "int main() {}"}
    player = built(submission("team", files, build="make", command="out/bot"))
    assert os.access(Path(player.source.home, "out/bot"), os.X_OK)


def test_a_command_may_name_what_the_build_makes_without_a_path():
    player = built(submission("team", build=["sh", "-c", "cp bot.sh bot"], command="bot --fast"))
    assert player.program.command == ("./bot", "--fast")


def test_what_is_stale_or_was_compiled_elsewhere_is_made_again():
    require_tools("make", "gcc")
    files = {
        "Makefile": "bot: bot.o more.o\nbot.o: value.h\nvalue.h: value.txt\n\tcp $< $@",
        "bot.c": '#include "value.h"\nint main() { return VALUE; }',
        "value.h": "#define VALUE 1",
        "value.txt": "#define VALUE 2",
        "more.c": "",
        "more.o": "from another machine",
        "bot": "\x7fELF from another machine",
    }
    submission("team", files, build="make", command="bot")
    for age, name in enumerate(["bot", "more.o", "more.c", "value.txt", "value.h"]):
        os.utime(Path("team", name), (10**9 - age, 10**9 - age))
    player = built("team")
    assert subprocess.run(player.program.command, cwd=player.source.home).returncode == 2


@pytest.mark.parametrize(
    ("build", "hint"),
    [("cat *.sh", "No shell reads the build."), ("cat /etc/passwd", "The sandbox may have")],
)
@pytest.mark.usefixtures("few_tools")
def test_a_failed_build_is_told_what_differs_from_its_authors_shell(build, hint):
    assert built(submission("team", build=build)).exclusion.output.startswith(hint)


GREEDY = {
    "sleep 99": "took more than its 0.4 s",
    "while :; do :; done": "took more than its 0.4 s",
    "while :; do /bin/true; done": "took more than its 0.4 s",
    "while :; do sleep 99 & done": "had more than 128 processes and threads",
    "for n in 1 2 3; do (head -c 30M /dev/zero; sleep 99) | tail & done; wait": "64 MB of memory",
    "for n in 1 2 3; do head -c 4M /dev/zero > $n; done": "wrote more than 10 MB of files",
    "head -c 6M /dev/zero > a; head -c 6M /dev/zero > $TMPDIR/a": "wrote more than 10 MB of files",
    "kill -9 $$": "ended with exit status 159",
}


@pytest.mark.parametrize(("script", "reason"), GREEDY.items())
@pytest.mark.usefixtures("few_tools")
def test_a_build_is_held_to_its_limits_and_leaves_no_process(script, reason, monkeypatch):
    seconds = 0.4 if "took" in reason else 60
    for name, value in {"MIN_SECONDS": seconds, "MIN_MEMORY_MB": 64, "DISK_MB": 10}.items():
        monkeypatch.setattr(builds, name, value)
    if "processes" in reason:
        monkeypatch.setattr(builds, "MIN_MEMORY_MB", 2048)
    assert built(with_script(script)).exclusion.message.endswith(reason)
    cache = os.environ["XDG_CACHE_HOME"]
    assert eventually(lambda: not any(works_in(cache, p) for p in psutil.process_iter()))
    assert not list(Path(cache).rglob("partial-*"))
    assert not [
        path for path in Path(cache).rglob("programs/*.*/bot.toml") if not path.parent.is_symlink()
    ]


SLEEPS = "sleep 99 & sleep 99"


def once_the_build_sleeps(process):
    """Return all the processes that this one has started."""

    def names():
        time.sleep(0.1)  # Listing them is slow.
        return [child.name() for child in family(process)]

    eventually(lambda: names().count("sleep") == 2)
    return family(process)


def test_killing_arena_ends_the_build(monkeypatch):
    require_sandbox()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    process = start("run", write(tournament(with_script(SLEEPS), "scatter")))
    children = once_the_build_sleeps(process)
    process.kill()
    process.communicate(timeout=30)
    assert all_gone(children)


def test_killing_the_build_stops_the_run():
    def kill():
        children = [each for each in once_the_build_sleeps(psutil.Process()) if each not in before]
        next(each for each in children if each.name() == "sh").kill()
        return children

    require_sandbox()
    file, before = write(tournament(with_script(SLEEPS), "scatter")), family(psutil.Process())
    with ThreadPoolExecutor() as thread:
        killing = thread.submit(kill)
        assert "build was killed" in invoke("run", file, status=1).stderr
    assert all_gone(killing.result())


@pytest.mark.usefixtures("few_tools")
def test_waiting_for_a_processor_does_not_count(monkeypatch):
    """It needs 0.2 s of its 0.8 s, and gets a sixth of a core."""
    monkeypatch.setattr(builds, "MIN_SECONDS", 0.8)
    work = "import time\nwhile time.process_time() < 0.2: pass"
    folder = submission("team", build=[Path(sys.executable).name, "-S", "-c", work])
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    runtimes.find(Path(sys.executable).name)  # It is cached, and would be slow in the crowd.
    with crowded_core(5):
        assert built(folder).exclusion is None


def test_a_build_sees_one_core_even_if_none_is_free(monkeypatch):
    monkeypatch.setattr(batch, "pinned_to_core", nullcontext)
    assert stamp(built(with_script("env -i nproc > stamp"))) == "1\n"


def test_a_full_disk_stops_the_run(monkeypatch):
    monkeypatch.setattr(machine, "is_disk_full", lambda folder: True)
    with pytest.raises(ArenaError, match=r"the disk of .* is full"):
        built(with_script("exit 1"))


@pytest.fixture
def tool(monkeypatch):
    """Return a function that installs a script as the one program of an unpacked archive."""

    def install(name, script):
        files = {f"bin/{name}": f"#!/bin/sh\n{script}", "LICENSE": ""}
        folder = Path(submission(f"{name}-1.0", files)).resolve()
        (folder / "bin" / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)

    return install


BROKEN = "echo cannot find crt1.o; exit 1"
NEEDS_A_SOURCE = '[ "$1" ] || exit 2\n'
SHUT_OUT = '[ "$1" = --version ] || read line < {outside}'


NO_EMPTY_PROGRAM = "gcc", BROKEN, "gcc cannot build an empty program: cannot find crt1.o"
NO_USE = "frogc", BROKEN, "frogc fails even with no program: cannot find crt1.o"
NO_START = "frogc", NEEDS_A_SOURCE + SHUT_OUT, "the sandbox or the limits keep frogc from starting"


@pytest.mark.parametrize(
    ("caller", "name", "script", "reason"),
    [
        ("{0} bot.c", *NO_EMPTY_PROGRAM),
        ("{0} bot.c", *NO_START),
        ("sh -c '{0} bot.c'", *NO_EMPTY_PROGRAM),
        ("sh -c '{0} bot.c'", *NO_USE),
        ("make", *NO_START),
    ],
)
@pytest.mark.usefixtures("few_tools")
def test_a_player_whose_compiler_is_broken_is_not_run(tool, caller, name, script, reason):
    require_tools("make")
    tool(name, script.format(outside=Path(write({"a": 1}, "outside")).resolve()))
    files = {"Makefile": f"bot:\n\t{name} bot.c"}
    player = built(submission("team", files, build=caller.format(name)))
    assert (player.status, player.exclusion.message[: len(reason)]) == ("not_run", reason)


@pytest.mark.parametrize("script", [BROKEN, SHUT_OUT])
@pytest.mark.usefixtures("few_tools")
def test_a_player_whose_runtime_is_broken_is_not_run_and_the_others_play(tool, script):
    require_sandbox()
    tool("frogvm", script.format(outside=Path(write({"a": 1}, "outside")).resolve()))
    results = play(submission("team", command="frogvm bot.sh"), "scatter")
    assert results.players.set_index("player").status["team"] == "not_run"
    assert set(results.standings.player) == {"scatter", "random"}


@pytest.mark.usefixtures("few_tools")
def test_a_tool_is_tried_as_the_script_started_it(tool):
    """Only a build's first process may signal itself with kill."""
    tool("frogc", "kill -0 $$")
    assert built(with_script("frogc && true")).status == "not_run"


def test_a_program_that_a_sound_runtime_rejects_did_not_start():
    results = play(submission("team", {"bot.sh": "(("}), "scatter")
    assert results.players.set_index("player").status["team"] == "did_not_start"


def test_a_build_is_never_repeated_outside_the_sandbox():
    built(with_script(f"echo ran >> {Path.cwd()}/count; exit 1"), sandboxed=False)
    assert Path("count").read_text() == "ran\n"


@pytest.mark.usefixtures("few_tools")
def test_no_control_runs_a_tool_outside_the_sandbox(tool):
    tool("frogc", f"echo > {Path.cwd()}/litter; exit 1")
    assert built(submission("team", build="frogc")).status == "not_run"
    assert not Path("litter").exists()


@pytest.mark.parametrize("build", ["make", "sh make.sh", "./make.sh"])
def test_a_player_whose_script_calls_a_missing_tool_is_not_run(build):
    require_tools("make")
    files = {"Makefile": "bot:\n\tfrogc bot.c", "make.sh": "#!/bin/sh\nfrogc bot.c\ncp out bot"}
    player = built(submission("team", files, build=build))
    assert player.status == "not_run"
    assert '"frogc" is not installed' in player.exclusion.message


@pytest.mark.parametrize(
    "script",
    [
        "gcc bot.c",
        "whoami; gcc bot.c",
        "frogfmt bot.c; gcc bot.c",
        "echo frogc: not found; exit 127",
        "bot.sh",
        "frogc bot.c",
        "/bin/false; env false",
    ],
)
@pytest.mark.usefixtures("few_tools")
def test_a_mistake_that_a_script_runs_into_is_its_authors(tool, script):
    require_tools("gcc")
    tool("frogc", '[ ! -s "$1" ] || { echo syntax error; exit 1; }')
    player = built(
        submission("team", {"bot.c": "int main() { a; b; }"}, build=["sh", "-c", script])
    )
    assert player.status == "did_not_start"


@pytest.mark.usefixtures("few_tools")
def test_a_build_cannot_read_one_of_the_organizers_scripts_by_naming_it(monkeypatch):
    script = Path(submission("mine", {"bin/upload": "#!/bin/sh\n"}), "bin/upload").resolve()
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)
    assert "Permission denied" in built(with_script(f": upload; cat {script}")).exclusion.output
