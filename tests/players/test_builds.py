"""Building a submitted program: its cache, its limits, and whose fault a failure is."""

import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

import arena
from arena.config.settings import parse_player
from arena.players import builds
from arena.players.resolve import resolve
from arena.referee.conditions import Limits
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

pytestmark = pytest.mark.slow


def built(folder, sandboxed=True):
    require_sandbox()
    limits = Limits(startup_seconds=0.01, memory_mb=64)
    return builds.install(resolve(parse_player(folder), Path.cwd()), limits, sandboxed, ())


def with_script(script, folder="team"):
    return submission(folder, build=["sh", "-c", script])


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
    [("cat *.sh", "No shell reads the build."), ("chmod +x bot.sh", "The sandbox may have")],
)
def test_a_failed_build_is_told_what_differs_from_its_authors_shell(build, hint):
    assert built(submission("team", build=build)).exclusion.output.startswith(hint)


GREEDY = {
    "sleep 99": "took more than its 1 s",
    "while :; do sleep 99 & done": "had more than 128 processes and threads",
    "for n in 1 2 3; do (head -c 30M /dev/zero; sleep 99) | tail & done; wait": "64 MB of memory",
    "for n in 1 2 3; do head -c 4M /dev/zero > $n; done": "wrote more than 10 MB of files",
    "head -c 6M /dev/zero > a; head -c 6M /dev/zero > $TMPDIR/a": "wrote more than 10 MB of files",
    "kill -9 $$": "ended with exit status 159",
}


@pytest.mark.parametrize(("script", "reason"), GREEDY.items())
def test_a_build_is_held_to_its_limits_and_leaves_no_process(script, reason, monkeypatch):
    seconds = 1 if "took" in reason else 60
    for name, value in {"MIN_SECONDS": seconds, "MIN_MEMORY_MB": 64, "DISK_MB": 10}.items():
        monkeypatch.setattr(builds, name, value)
    if "processes" in reason:
        monkeypatch.setattr(builds, "MIN_MEMORY_MB", 2048)
    assert built(with_script(script)).exclusion.message.endswith(reason)
    cache = os.environ["XDG_CACHE_HOME"]
    assert eventually(
        lambda: not any(cache in (p.info["cwd"] or "") for p in psutil.process_iter(["cwd"]))
    )
    assert not list(Path(cache).rglob("partial-*"))


@pytest.mark.parametrize("victim", ["arena", "the build"])
def test_killing_arena_ends_the_build_and_killing_the_build_stops_the_run(victim, monkeypatch):
    require_sandbox()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    process = start("run", write(tournament(with_script("sleep 99 & sleep 99"), "scatter")))
    eventually(lambda: sum(child.name() == "sleep" for child in family(process)) == 2)
    children = family(process)
    (process if victim == "arena" else next(c for c in children if c.name() == "sh")).kill()
    errors = process.communicate(timeout=30)[1]
    assert all_gone(children)
    assert victim == "arena" or (process.returncode, "build was killed" in errors) == (1, True)


def test_a_toolchain_that_fails_with_no_submission_stops_the_run(monkeypatch):
    require_sandbox()
    tools = {
        "gcc": "echo cannot find crt1.o; exit 1",
        "node": 'if [ "$1" = -p ]; then echo "$0"; else echo cannot start; exit 1; fi',
    }
    submission("tools", {name: f"#!/bin/sh\n{script}" for name, script in tools.items()})
    for name in tools:
        Path("tools", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}/tools{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(arena.ArenaError, match="gcc cannot build an empty program: cannot find"):
        play(submission("one", build="gcc bot.c"), "scatter")
    with pytest.raises(arena.ArenaError, match=r"with no program, node .*: cannot start"):
        play(submission("two", command="node bot.sh"), "scatter")
