"""Finding a runtime's files, wherever it is installed, and never the user's home."""

import os
import shutil
from pathlib import Path

import pytest

from arena import ArenaError
from arena.sandbox import runtimes
from driving import code_blocks, forfeits, log, play, require_sandbox, require_tools, submission


@pytest.fixture
def home(monkeypatch):
    home = Path("home").resolve()
    (home / "bin").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")
    return home


def install_shell(file):
    """A copy of the shell stands in for a runtime."""
    file.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(shutil.which("sh"), file))


def granted(name, home):
    runtime = runtimes.find(name)
    paths = map(Path, (*runtime.runnable, *runtime.readable, *runtime.tools))
    return {str(path.relative_to(home)) for path in paths if path.is_relative_to(home)}


def test_a_program_in_the_homes_own_bin_is_granted_alone(home):
    install_shell(home / "bin/frogsh")
    (home / "lib").mkdir()
    assert granted("frogsh", home) == {"bin/frogsh"}


@pytest.mark.parametrize(("prefix", "shared"), [("opt", ["share/frogsh-2"]), (".local", [])])
def test_a_link_leads_to_the_real_installations_libraries_and_no_other_data(home, prefix, shared):
    (home / "bin/frogsh").symlink_to(install_shell(home / prefix / "bin/frogsh"))
    for folder in ("lib", "share/frogsh-2", "share/keyrings", "state"):
        (home / prefix / folder).mkdir(parents=True)
    (home / prefix / "lib64").symlink_to(home)
    expected = "bin", "bin/frogsh", "lib", *shared
    assert granted("frogsh", home) == {f"{prefix}/{path}" for path in expected}


def test_a_relative_entry_of_the_path_finds_nothing(monkeypatch):
    install_shell(Path("frogsh").resolve())
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(ArenaError, match="not installed"):
        runtimes.find("frogsh")


@pytest.mark.slow
def test_a_runtime_behind_a_version_manager_plays_and_cannot_read_the_home(home):
    require_sandbox(), require_tools("node")
    real = home / ".manager/versions/20/bin/node"
    real.parent.mkdir(parents=True)
    shutil.copy(runtimes.find("node").executable, real)
    files = {
        "bin/node": '#!/bin/sh\nexec "$(cat ~/.manager/chosen)" "$@"',
        ".manager/chosen": str(real),
        ".manager/versions/20/lib/part.js": "console.error('its library')",
        "secret": "hush",
    }
    submission(home, files)
    (home / "bin/node").chmod(0o755)
    runtimes._find.cache_clear()
    code = f"""require('{real.parents[1]}/lib/part.js');
        try {{ require('fs').readFileSync('{home}/secret') }} catch (e) {{ console.error(e.code) }}
        {code_blocks("docs/programs.md", "js")[0]}"""
    results = play(submission("team", {"bot.js": code}, command="node bot.js"))
    assert forfeits(results) == []
    assert "[start-up] its library\n[start-up] EACCES\n" in log(results, "team")
