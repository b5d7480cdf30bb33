"""The attempts of test_confinement.py, from a C program and from a build, first with no sandbox."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from driving import (
    SMALL,
    all_gone,
    eventually,
    family,
    log,
    program,
    require_sandbox,
    require_tools,
    start,
    submission,
    tournament,
    write,
)
from sandbox.surroundings import bystanders, furnished
from sandbox.test_confinement import FORBIDDEN, ROOT_ONLY

# The probe reaches for its worker, so that is a real one.
pytestmark = [pytest.mark.slow, pytest.mark.processes("all", reports=False)]

MORE = ["read Arena's code", "take a file by a hard link", "leave its process group"]
MORE += ["signal another's thread"]
ATTEMPTS = [*FORBIDDEN, *(ROOT_ONLY if os.geteuid() == 0 else ()), *MORE, "signal the referee"]
ONLY_FOR_A_BUILD = [
    *("change its own code", "start a program", "fork", "change a mode past the substitute")
]
ALLOWED = [
    *("read its own files", "run its own files", "write temporary files", "start a thread"),
    "have a clean environment",
]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    require_sandbox(), require_tools("gcc")
    probe = tmp_path_factory.mktemp("probe") / "probe"
    places = f'-DPYTHON_FOLDER="{Path(sys.executable).parent}"', f'-DARENA_FILE="{arena.__file__}"'
    source = Path(__file__).with_name("probe.c")
    subprocess.run(["gcc", "-w", "-pthread", *places, "-o", probe, source], check=True)
    with bystanders() as numbers:
        os.sched_setscheduler(numbers[0], os.SCHED_BATCH, os.sched_param(0))
        return {
            level: attempt_all(tmp_path_factory.mktemp(level), level, probe, numbers)
            for level in ("process", "sandbox")
        }


def attempt_all(folder, isolation, probe, numbers):
    files = dict.fromkeys(["rival.py", "tool", "doomed-build", "doomed-play"], "x")
    with furnished(folder, files), pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_TEST_SECRET", "hush")
        Path("tool").chmod(0o755)
        command = ["./probe", str(folder), *map(str, numbers)]
        shutil.copy(
            probe, submission("team", build=[*command, "build"], command=[*command, "play"])
        )
        # Under `process`, a change to a listed file would stop the run.
        player = {"strategy": "team", "files": ["data"] * (isolation == "sandbox")}
        file = write(tournament(player, "random", "scatter", rules=SMALL, isolation=isolation))
        printed = log(arena.run(file, out=folder / "run", workers=1), "team")
    return {(role, name): end for role, name, end in re.findall(r"(\w+)\|(.+)\|(\w+)", printed)}


@pytest.mark.parametrize("role", ["play", "build"])
def test_the_sandbox_stops_what_works_without_it(outcomes, role):
    def working(level):
        return [name for name in ATTEMPTS if outcomes[level][role, name] == "done"]

    assert working("process") == ATTEMPTS
    assert working("sandbox") == (ONLY_FOR_A_BUILD if role == "build" else [])


@pytest.mark.parametrize("role", ["play", "build"])
def test_ordinary_work_goes_on_inside(outcomes, role):
    assert [name for name in ALLOWED if outcomes["sandbox"][role, name] != "done"] == []


def test_a_program_that_ignores_its_input_dies_with_its_worker():
    require_sandbox()
    player = program("bot", move="open(os.environ['TMPDIR'] + '/busy', 'w')\nwhile True: pass")
    file = write(tournament(player, "scatter", workers=1, limits={"move_seconds": 99}))
    Path("temporary").mkdir()
    process = start("run", file, env={**os.environ, "TMPDIR": str(Path("temporary").resolve())})
    eventually(lambda: list(Path("temporary").glob("*/*/busy")))
    worker, *children = family(process)
    worker.kill()
    process.communicate(timeout=30)
    assert children and all_gone(children)


@pytest.mark.processes("players", reports=False)
def test_no_library_is_loaded_from_a_submission_before_it_is_confined(monkeypatch):
    require_sandbox()
    monkeypatch.setenv("LD_LIBRARY_PATH", "own")
    submission("team", {"own/libm.so.6": "The launcher's Python would fail to load this."})
    assert len(arena.run(tournament("team", "scatter", rules=SMALL, workers=1)).standings) == 2
