"""Finding a runtime's files, wherever it is installed, and never the user's home."""

import os
import shutil
from pathlib import Path

import pytest

from arena import ArenaError
from arena.sandbox import batch, launches, runtimes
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


@pytest.mark.parametrize(("prefix", "shared"), [("opt", ["bin", "share/frogsh-2"]), (".local", [])])
def test_a_link_leads_to_the_real_installations_libraries_and_no_other_data(home, prefix, shared):
    (home / "bin/frogsh").symlink_to(install_shell(home / prefix / "bin/frogsh"))
    for folder in ("lib", "share/frogsh-2", "share/keyrings", "state"):
        (home / prefix / folder).mkdir(parents=True)
    (home / prefix / "lib64").symlink_to(home)
    expected = "bin/frogsh", "lib", *shared
    assert granted("frogsh", home) == {f"{prefix}/{path}" for path in expected}


def readable_by(name, files):
    """Return those of the files that a program with this runtime can really read."""
    require_sandbox()
    script = 'for file; do if true 2>/dev/null < "$file"; then echo "$file"; fi; done'
    command = [name, "-c", script, name, *map(str, files)]
    Path("own").mkdir(exist_ok=True)
    launch = launches.for_program(command, runtimes.find(name), f"{Path.cwd()}/own", (), 256, True)
    return set(map(Path, batch.run(launch, batch.BatchLimits(60, 256, 1, 8)).output.split()))


def lay_out(folder, names):
    submission(folder, dict.fromkeys(names, ""))
    return [Path(folder, name).resolve() for name in names]


def test_a_package_is_open_but_for_what_is_private(home):
    package = home / "sdk/frog-1.0"
    (home / "bin/frogsh").symlink_to(install_shell(package / "bin/frogsh"))
    public = lay_out(package, ["LICENSE", "stdlib/a", "conf/logging"])
    private = lay_out(package, ["conf/token", "keys/a", ".netrc", "../neighbor"])
    (package / "conf/token").chmod(0o600)
    (package / "keys").chmod(0o700)
    assert readable_by("frogsh", public + private) == set(public)


@pytest.mark.parametrize("others", [[], ["grades.csv"]])
def test_a_folder_with_no_license_is_a_package_only_if_it_holds_nothing_else(home, others):
    (home / "bin/frogsh").symlink_to(install_shell(home / "frog/bin/frogsh"))
    (home / "frog/boot").mkdir()
    for name in others:
        (home / "frog" / name).touch()
    assert ("frog" in granted("frogsh", home)) == (not others)


def test_under_a_strict_umask_a_package_is_open_but_for_mavens_settings(home):
    (home / "bin/frogsh").symlink_to(shell := install_shell(home / "frog/bin/frogsh"))
    files = lay_out(home / "frog", ["LICENSE", "conf/logging", "conf/settings.xml"])
    for path in [shell, *files]:
        path.chmod(0o700)
    assert readable_by("frogsh", files) == set(files[:2])


def test_a_packages_links_lead_only_to_what_is_public_and_outside_the_home(home):
    (home / "bin/frogsh").symlink_to(install_shell(Path("frog/bin/frogsh").resolve()))
    public = lay_out("etc", ["frog/options", "shared", "../frog/VERSION"])
    private = lay_out("etc", ["frog/passwords", "neighbor", "vault/key", "../home/notes/diary"])
    Path("etc/frog/passwords").chmod(0o640)
    Path("etc/vault").chmod(0o700)
    targets = ["etc/frog", "etc/shared", "etc/vault/key", "home", "home/notes", ".", "/etc", "gone"]
    for number, target in enumerate(targets):
        Path("frog", f"link-{number}").symlink_to(Path(target).resolve())
    assert readable_by("frogsh", [*public, *private, "/etc/passwd"]) == set(public)


@pytest.mark.parametrize("mark", ["conda-meta/state", ".git/config"])
def test_a_prefix_that_people_work_in_gives_only_libraries_and_known_settings(home, mark):
    (home / "bin/frogsh").symlink_to(install_shell(home / "root/bin/frogsh"))
    public = lay_out(home / "root", ["lib/a", "ssl/openssl.cnf", "etc/mono/config"])
    others = ["LICENSE", "ssl/key.pem", "etc/npmrc", "etc/mono/other", "envs/a", "var/a", mark]
    assert readable_by("frogsh", public + lay_out(home / "root", others)) == set(public)


def test_a_build_gets_the_data_of_the_programs_beside_its_own_and_no_other(home):
    (home / "bin/frogsh").symlink_to(install_shell(home / "root/bin/frogsh"))
    lay_out(home / "root", ["bin/bison", "share/bison-3/a", "share/keyrings/a"])
    assert granted("frogsh", home) == {"root/bin", "root/bin/frogsh", "root/share/bison-3"}


def test_a_compiled_program_may_read_its_compilers_libraries_and_not_its_tools(home):
    (home / "bin/g++").symlink_to(install_shell(home / "env/bin/g++"))
    lay_out(home / "env", ["lib/libstdc++.so", "include/vector"])
    launch = launches.for_program(["./bot"], None, ".", (), 256, True)
    paths = [*launch.readable, *launch.runnable]
    assert [path for path in paths if path.startswith(str(home))] == [f"{home}/env/lib"]


def test_a_relative_entry_of_the_path_finds_nothing(monkeypatch):
    install_shell(Path("frogsh").resolve())
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(ArenaError, match="not installed"):
        runtimes.find("frogsh")


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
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
        {code_blocks("docs/reference/programs.md", "js")[0]}"""
    results = play(submission("team", {"bot.js": code}, command="node bot.js"))
    assert forfeits(results) == []
    assert "[start-up] its library\n[start-up] EACCES\n" in log(results, "team")


def test_an_engine_that_is_only_off_the_path_is_pointed_out(monkeypatch):
    monkeypatch.setattr(runtimes, "_GAMES", str(Path.cwd()))
    Path("engine").touch(0o755)
    with pytest.raises(ArenaError, match=f'is not on the PATH. .* write "{Path.cwd()}/engine"'):
        runtimes.find("engine")
