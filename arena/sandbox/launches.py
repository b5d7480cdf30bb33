"""What a program and a build may read and run, and the options that fit a runtime to its limits."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.sandbox import runtimes
from arena.sandbox.access import network_paths
from arena.sandbox.batch import BatchLimits
from arena.sandbox.interpreter import system_paths
from arena.sandbox.launcher import Launch
from arena.sandbox.limits import resource_limits
from arena.sandbox.runtimes import Runtime
from arena.sandbox.toolchains import HEAP_PERCENT, JAVA_OPTIONS, toolchain

REFUSAL = re.compile(r"Permission denied|Operation not permitted|EACCES|EPERM|AccessDenied")
"""How the sandbox's refusals show in what a program or a build prints."""
_LOADERS = ("/lib*/ld-*", "/nix/store")
_SYSTEM_TOOLS = (
    *("/bin", "/lib", "/lib64", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/nix/store"),
    *(
        f"{prefix}/{folder}"
        for prefix in ("/usr", "/usr/local")
        for folder in ("bin", "include", "lib", "lib64", "libexec", "share")
    ),
)
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_FOR_WRAPPERS = ("CONDA_PREFIX",)  # Some of conda's scripts find their programs by it.
_UTF_8 = {"LANG": "C.UTF-8"}


def for_program(
    command: Sequence[str],
    runtime: Runtime | None,
    folder: str,
    own: Sequence[str],
    memory_mb: int,
    sandboxed: bool,
    network: bool = False,
) -> Launch:
    """With no runtime, the command starts with one of the program's own files."""
    loaders = [path for pattern in _LOADERS for path in glob.glob(pattern) if Path(path).exists()]  # noqa: PTH207
    sources = library_sources(runtime)
    readable = [*system_paths(), *(path for each in sources for path in each.readable)]
    return Launch(
        folder=folder,
        executable=runtime.executable if runtime else command[0],
        options=_fitted(toolchain(runtime.name).options if runtime else (), memory_mb),
        arguments=command[1:],
        # Every program gets Go's settings, since Arena cannot tell which were written in Go.
        environment={**_UTF_8, "GOMAXPROCS": "1", "GOMEMLIMIT": f"{_heap_mb(memory_mb)}MiB"},
        rlimits=list(resource_limits(memory_mb).items()),
        sandboxed=sandboxed,
        readable=[*readable, *network_paths()] if network else readable,
        runnable=[*own, *loaders, *(runtime.runnable if runtime else ())],
        closed=[path for each in sources for path in each.closed],
        network=network,
    )


def library_sources(runtime: Runtime | None) -> list[Runtime]:
    """Return the installations that a program may read. A compiled one needs its C++ library."""
    return [runtime] if runtime else installed(["g++", "clang++"])


def for_build(
    command: Sequence[str],
    compiler: Runtime | None,
    folder: str,
    limits: BatchLimits,
    sandboxed: bool,
) -> Launch:
    """With no compiler, the command starts with a file in the folder."""
    compilers = compiler_and_helpers(compiler)
    folders = [str(Path(each.executable).parent) for each in compilers]
    search_path = [*(folder for folder in folders if folder not in _SYSTEM_PATH), *_SYSTEM_PATH]
    java_options = [*JAVA_OPTIONS, "-Duser.home=$TMPDIR"]
    return Launch(
        folder=folder,
        executable=compiler.executable if compiler else command[0],
        options=_fitted(toolchain(compiler.name).options if compiler else (), limits.memory_mb),
        arguments=command[1:],
        environment={
            **_UTF_8,
            **{name: os.environ[name] for name in _FOR_WRAPPERS if name in os.environ},
            "PATH": os.pathsep.join(dict.fromkeys(search_path)),
            # Maven and Kotlin start Java themselves.
            "JAVA_TOOL_OPTIONS": " ".join(
                f'"{option}"' for option in _fitted(java_options, limits.memory_mb)
            ),
        },
        rlimits=list(resource_limits(limits.memory_mb, limits.disk_mb).items()),
        sandboxed=sandboxed,
        readable=system_paths(),
        runnable=build_tools(compiler),
        closed=list({path for each in compilers for path in each.closed}),
        is_build=True,
    )


def build_tools(compiler: Runtime | None) -> list[str]:
    """Return the installed programs, headers and libraries that a build may use."""
    paths = list(filter(os.path.exists, _SYSTEM_TOOLS))
    for each in compiler_and_helpers(compiler):
        paths += [*each.runnable, *each.readable, *each.tools]
    return list(dict.fromkeys(paths))


def installed(names: Iterable[str]) -> list[Runtime]:
    """Return those of these programs that are on the PATH, and work."""
    found = []
    for name in names:
        with suppress(ArenaError):
            found.append(runtimes.find(name))
    return found


def compiler_and_helpers(compiler: Runtime | None) -> tuple[Runtime, ...]:
    return (compiler, *compiler.helpers) if compiler else ()


def _fitted(options: Iterable[str], memory_mb: int) -> list[str]:
    return [option.format(heap_mb=_heap_mb(memory_mb)) for option in options]


def _heap_mb(memory_mb: int) -> int:
    return memory_mb * HEAP_PERCENT // 100
