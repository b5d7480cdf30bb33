"""What Arena knows of the common runtimes and compilers. Any other one runs as it is found."""

import re
from pathlib import Path
from typing import NamedTuple


class Location(NamedTuple):
    """How to ask a program where it is, which passes through any version manager's stand-in."""

    question: tuple[str, ...]
    answer: str = r"(/.+)"
    executable: str = "{answer}"


class Toolchain(NamedTuple):
    location: Location | None = None
    options: tuple[str, ...] = ()
    """Left alone, a garbage collector sizes its heap by the machine, and outgrows the limit."""
    no_program: tuple[str, ...] = ()
    """The arguments with which a runtime starts and does nothing."""
    empty_source: tuple[str, str] | None = None
    """The name and text of a file that a compiler must be able to build."""


HEAP_PERCENT = 70
CALLED_BY_SCRIPTS = ("javac", "node", "rustc")  # Also a Makefile or a shell may use these.
_EMPTY_C = "int main(void) { return 0; }"
_JAVA_HOME = r"java\.home = (.+?)(?:/jre)?"
_JAVA_OPTIONS = (
    "-XX:MaxRAM={memory_mb}m",
    f"-XX:MaxRAMPercentage={HEAP_PERCENT}",
    "-XX:ActiveProcessorCount=1",  # That also selects the serial collector.
    "-XX:-UsePerfData",
    "-Djava.io.tmpdir=$TMPDIR",
)
_BY_FAMILY = {
    **dict.fromkeys(["cc", "gcc", "clang"], Toolchain(empty_source=("empty.c", _EMPTY_C))),
    **dict.fromkeys(["c++", "g++", "clang++"], Toolchain(empty_source=("empty.cpp", _EMPTY_C))),
    "java": Toolchain(
        Location(("-XshowSettings:properties", "-version"), _JAVA_HOME, "{answer}/bin/java"),
        options=_JAVA_OPTIONS,
        no_program=("-version",),
    ),
    "javac": Toolchain(
        Location(("-J-XshowSettings:properties", "-version"), _JAVA_HOME, "{answer}/bin/javac"),
        options=tuple(f"-J{option}" for option in _JAVA_OPTIONS),
        empty_source=("Empty.java", "class Empty {}"),
    ),
    "node": Toolchain(
        Location(("-p", "process.execPath")),
        options=("--max-old-space-size={heap_mb}",),
        no_program=("-e", ""),
    ),
    "python": Toolchain(
        Location(("-I", "-c", "import sys; print(sys.executable)")), no_program=("-c", "")
    ),
    "rustc": Toolchain(
        Location(("--print", "sysroot"), executable="{answer}/bin/rustc"),
        empty_source=("empty.rs", "fn main() {}"),
    ),
}


def family(name: str) -> str:
    """Return a program's name without its folder and version: `python` for `bin/python3.12`."""
    return re.sub(r"-?[\d.]+$", "", Path(name).name).replace("nodejs", "node")


def toolchain(name: str) -> Toolchain:
    return _BY_FAMILY.get(family(name), Toolchain())


def is_known(name: str) -> bool:
    """Say whether this names a program that can be asked where it is."""
    return toolchain(name).location is not None
