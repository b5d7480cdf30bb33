"""What Arena knows of the common runtimes and compilers. Any other one runs as it is found."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


class Location(NamedTuple):
    """How to ask a program where it really is, even behind a version manager's shim."""

    question: tuple[str, ...]
    answer: str = r"(/.+)"
    executable: str = "{answer}"


class Project(NamedTuple):
    """The least that a compiler or a build tool must be able to build."""

    files: Mapping[str, str]
    arguments: tuple[str, ...]


class Toolchain(NamedTuple):
    location: Location | None = None
    options: tuple[str, ...] = ()
    """Left alone, a garbage collector sizes its heap by the machine, and outgrows the limit."""
    no_program: tuple[str, ...] = ()
    """The arguments with which a runtime starts and does nothing."""
    empty_project: Project | None = None


def one_file(name: str, text: str, *options: str) -> Project:
    return Project({name: text}, (*options, name))


HEAP_PERCENT = 70
CALLED_BY_TOOLS = ("javac", "node", "rustc")  # As by Maven, npm and Cargo.
JAVA_OPTIONS = (
    "-Xms16m",
    "-Xmx{heap_mb}m",
    "-XX:ActiveProcessorCount=1",  # That also selects the serial collector.
    "-XX:-UsePerfData",
    "-Djava.io.tmpdir=$TMPDIR",
)
_C = Toolchain(empty_project=one_file("empty.c", "#include <stdio.h>\nint main(void) {}"))
_CPP = Toolchain(empty_project=one_file("empty.cpp", "#include <cstdio>\nint main() {}"))
_CMAKE = {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(empty CXX)"}
_POM = {
    "pom.xml": "<project><modelVersion>4.0.0</modelVersion><groupId>empty</groupId>"
    "<artifactId>empty</artifactId><version>1</version></project>"
}
_MAVEN_REPOSITORY = re.compile(
    r"(?<!\S)(?:-Dmaven\.repo\.local|-g?s|--(?:global-)?settings)[= ]([\w./$-]+)"
)
_JAVA_HOME = r"java\.home = (.+?)(?:/jre)?"
_BY_FAMILY = {
    **dict.fromkeys(["cc", "gcc", "clang"], _C),
    **dict.fromkeys(["c++", "g++", "clang++"], _CPP),
    "cmake": Toolchain(empty_project=Project(_CMAKE, (".",))),
    "go": Toolchain(
        Location(("env", "GOROOT"), executable="{answer}/bin/go"),
        empty_project=one_file("empty.go", "package main\nfunc main() {}", "build"),
    ),
    "java": Toolchain(
        Location(("-XshowSettings:properties", "-version"), _JAVA_HOME, "{answer}/bin/java"),
        options=JAVA_OPTIONS,
        no_program=("-version",),
    ),
    "javac": Toolchain(
        Location(("-J-XshowSettings:properties", "-version"), _JAVA_HOME, "{answer}/bin/javac"),
        empty_project=one_file("Empty.java", "class Empty {}"),
    ),
    "kotlinc": Toolchain(empty_project=one_file("empty.kt", "fun main() {}")),
    "mcs": Toolchain(empty_project=one_file("empty.cs", "class Empty { static void Main() {} }")),
    "mvn": Toolchain(empty_project=Project(_POM, ("-B", "-o", "-q", "compile"))),
    "node": Toolchain(
        Location(("-p", "process.execPath")),
        options=("--max-old-space-size={heap_mb}",),
        no_program=("-e", ""),
    ),
    "python": Toolchain(
        Location(("-I", "-c", "import sys; print(sys.executable)")), no_program=("-c", "")
    ),
    "ruby": Toolchain(Location(("-e", "puts RbConfig.ruby")), no_program=("-e", "")),
    "rustc": Toolchain(
        Location(("--print", "sysroot"), executable="{answer}/bin/rustc"),
        empty_project=one_file("empty.rs", "fn main() {}"),
    ),
}


def family(name: str) -> str:
    """Return a program's name without its folder and version: `python` for `bin/python3.12`."""
    return re.sub(r"-?[\d.]+$", "", Path(name).name).replace("nodejs", "node")


def toolchain(name: str) -> Toolchain:
    return _BY_FAMILY.get(family(name), Toolchain())


def empty_project(name: str, scripts: str, sandboxed: bool) -> Project | None:
    """Return what this tool must be able to build, if a build with these scripts is to work."""
    # Maven needs plugins to compile. The machine must have them, unless the build brings its own.
    if family(name) == "mvn" and (option := _MAVEN_REPOSITORY.search(scripts)):
        is_machines = sandboxed and option[1][0] == "/"  # The author's option is untrusted.
        arguments = [*option[0].split(), "compile"] if is_machines else ["validate"]
        return Project(_POM, ("-B", "-o", "-q", *arguments))
    return toolchain(name).empty_project


def is_known(name: str) -> bool:
    """Say whether this names a program that can be asked where it is."""
    return toolchain(name).location is not None
