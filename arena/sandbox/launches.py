"""What a program and a build may read and run, and the options that fit a runtime to its limits."""

import glob
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.sandbox import runtimes
from arena.sandbox.batch import BatchLimits
from arena.sandbox.interpreter import system_paths
from arena.sandbox.launcher import Launch
from arena.sandbox.limits import resource_limits
from arena.sandbox.runtimes import Runtime
from arena.sandbox.toolchains import CALLED_BY_SCRIPTS, HEAP_PERCENT, toolchain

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
_UTF_8 = {"LANG": "C.UTF-8"}


def for_program(
    command: Sequence[str],
    runtime: Runtime | None,
    folder: str,
    own: Sequence[str],
    memory_mb: int,
    sandboxed: bool,
) -> Launch:
    """With no runtime, the command starts with one of the program's own files."""
    loaders = [path for pattern in _LOADERS for path in glob.glob(pattern) if Path(path).exists()]  # noqa: PTH207
    return Launch(
        folder=folder,
        executable=runtime.executable if runtime else command[0],
        options=_options(runtime, memory_mb),
        arguments=command[1:],
        environment=_UTF_8,
        rlimits=list(resource_limits(memory_mb).items()),
        sandboxed=sandboxed,
        readable=[*system_paths(), *(runtime.readable if runtime else ())],
        runnable=[*own, *loaders, *(runtime.runnable if runtime else ())],
    )


def for_build(
    command: Sequence[str],
    compiler: Runtime | None,
    folder: str,
    limits: BatchLimits,
    sandboxed: bool,
) -> Launch:
    """With no compiler, the command starts with a file in the folder."""
    compilers = _compilers(compiler)
    search_path = [str(Path(each.executable).parent) for each in compilers]
    return Launch(
        folder=folder,
        executable=compiler.executable if compiler else command[0],
        options=_options(compiler, limits.memory_mb),
        arguments=command[1:],
        environment={
            **_UTF_8,
            "PATH": os.pathsep.join([*search_path, "/usr/local/bin", os.defpath]),
        },
        rlimits=list(resource_limits(limits.memory_mb, limits.disk_mb).items()),
        sandboxed=sandboxed,
        readable=[*system_paths(), *(path for each in compilers for path in each.readable)],
        runnable=[".", *build_tools(compiler)],
        is_build=True,
    )


def build_tools(compiler: Runtime | None) -> list[str]:
    """Return the installed programs, headers and libraries that a build may use."""
    tools = [path for each in _compilers(compiler) for path in (*each.runnable, *each.tools)]
    return [*filter(os.path.exists, _SYSTEM_TOOLS), *tools]


def _compilers(compiler: Runtime | None) -> list[Runtime]:
    compilers = [compiler] if compiler else []
    if not (compiler and toolchain(compiler.name).empty_source):
        for name in CALLED_BY_SCRIPTS:
            with suppress(ArenaError):
                compilers.append(runtimes.find(name))
    return compilers


def _options(runtime: Runtime | None, memory_mb: int) -> list[str]:
    options = toolchain(runtime.name).options if runtime else ()
    heap_mb = memory_mb * HEAP_PERCENT // 100
    return [option.format(memory_mb=memory_mb, heap_mb=heap_mb) for option in options]
