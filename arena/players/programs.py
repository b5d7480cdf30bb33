"""Players that are programs: a `command`, or a folder with a `bot.toml`."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError, CannotRunHere, InputError
from arena.players import build_scripts
from arena.players.bot_file import BOT_FILE, BotFile, read_bot_file
from arena.players.files.archives import InvalidSubmission
from arena.players.files.snapshot import Snapshot, file_hash
from arena.players.player import OWN_PROTOCOL, Player, PlayerSpec, Program
from arena.players.sources import Code, hashed
from arena.players.spec_paths import Rivals, must_exist, path_of, paths_in
from arena.sandbox import runtimes, toolchains
from arena.sandbox.host.source import Source
from arena.sandbox.runtimes import Runtime
from arena.text import one_line

_GO_PROGRAM = "./go-run.out"
_CODE_FILE = re.compile(r"[^-:=*][^:=*\s]*\.([cm]?js|py|jar|java|rb|pl|lua|sh)")


class Recipe(NamedTuple):
    """What a `bot.toml` says, with its runtime and its compiler as this machine has them."""

    command: tuple[str, ...]
    runtime: Runtime | None
    build: tuple[str, ...]
    compiler: Runtime | None
    protocol: str


def from_command(spec: PlayerSpec, home: Path, command: Sequence[str]) -> Player:
    """The organizer wrote the command, so each path in it is a file of the program's own."""
    first, *arguments = command
    runtime_name = _runtime_name(first, home)
    for word in arguments:
        if _CODE_FILE.fullmatch(word):
            must_exist(home, word)
    own = [path for word in arguments for path in paths_in(word, home)]
    arguments = [_relative(word, home) for word in arguments]
    words = [runtime_name, *arguments]
    if not runtime_name:
        executable = must_exist(home, first)
        own.insert(0, executable)
        interpreter = runtimes.shebang(executable)
        if not (executable.is_file() and (interpreter or shutil.which(executable))):
            raise InputError(
                f'"{first}" cannot be run. Name its runtime first, as in ["node", "bot.js"], or '
                "make it executable with chmod +x."
            )
        script = os.path.join(os.curdir, os.path.relpath(executable, home))  # noqa: PTH118
        words = [*interpreter, script, *arguments]
        runtime_name = words[0] if words[0] != script else ""
    name = spec.name or (own[0].stem if own else Path(first).name)
    try:
        _require_unix()
        runtime = _find(runtime_name) if runtime_name else None
    except CannotRunHere as error:
        return Player(name, spec).excluded(error)

    snapshot = Snapshot()
    code = [*command, snapshot.digest(own)]
    if runtime and not toolchains.is_known(runtime.name):  # It may well be the player itself.
        code.append(file_hash(Path(runtime.executable)))
    snapshot.watch_listings(own)
    source = Source("", str(home), files=tuple(map(str, own)))
    program = Program(tuple(words), runtime, spec.protocol or OWN_PROTOCOL)
    code += protocol_parts(program)
    return hashed(Player(name, spec), home, Code(source, code, snapshot, program), Rivals())


def protocol_parts(program: Program) -> list[str]:
    """Return what its protocol adds to its hash. Naming the default must not change that."""
    return [] if program.protocol == OWN_PROTOCOL else [program.protocol]


def _runtime_name(first: str, home: Path) -> str:
    """Return what to look for, if a command starts with an installed program and not its own."""
    if "/" not in first:
        return "" if (home / first).is_file() and not shutil.which(first) else first
    path = Path(os.path.normpath(path_of(home, first)))
    is_elsewhere = path.parent.name == "bin" and not path.is_relative_to(home)
    return str(path) if is_elsewhere or toolchains.is_known(first) else ""


def _relative(word: str, home: Path) -> str:
    """Write a path without links and from `home`, so that it holds on a cluster's workers too."""
    real = Path(os.path.realpath(path_of(home, word)))
    is_one_path = paths_in(word, home) == [real]
    is_plain_already = real == home / word and not Path(word).is_absolute()
    return os.path.relpath(real, home) if is_one_path and not is_plain_already else word


def recipe_in(folder: Path, protocol: str = "") -> Recipe:
    """`protocol` is the table's, for a `bot.toml` that names none."""
    _require_unix()
    bot = _with_go_built(read_bot_file(folder))
    build, compiler = _submitted_command(bot.build, folder, ())
    command, runtime = _submitted_command(bot.command, folder, bot.build)
    if compiler:
        compiler = build_scripts.with_helpers(compiler, build, folder)
    return Recipe(command, runtime, build, compiler, bot.protocol or protocol or OWN_PROTOCOL)


def _with_go_built(bot: BotFile) -> BotFile:
    """`go run` compiles at every start and then forks, so make a build and a command of it."""
    if bot.command[:2] != ("go", "run"):
        return bot
    words = bot.command[2:]
    # After the options comes a list of files or one package, and then the program's arguments.
    start = next((i for i, word in enumerate(words) if word.endswith(".go") or word[:1] == "."), 0)
    end = start + max(len(list(takewhile(lambda word: word.endswith(".go"), words[start:]))), 1)
    build = ("go", "build", "-o", _GO_PROGRAM, *words[:end])
    if bot.build:
        build = ("sh", "-c", f"{shlex.join(bot.build)} && {shlex.join(build)}")
    return bot._replace(command=(_GO_PROGRAM, *words[end:]), build=build)


def _submitted_command(
    words: tuple[str, ...], folder: Path, build: Sequence[str]
) -> tuple[tuple[str, ...], Runtime | None]:
    """An author's command is untrusted input. It may name its own files, or what the PATH has."""
    if not words:
        return (), None
    first, *arguments = words
    if first.startswith(("/", "~")):  # That is where the author's machine has it.
        first = Path(first).name
    is_own = "/" in first or (
        not shutil.which(first) and (first in build or os.path.lexists(folder / first))
    )
    if is_own:
        if not Path(os.path.realpath(folder / first)).is_relative_to(folder):
            raise InvalidSubmission(f'{BOT_FILE} names "{first}", which is outside its folder')
        script = os.path.join(os.curdir, os.path.normpath(first))  # noqa: PTH118
        if not (interpreter := runtimes.shebang(folder / first)):
            return (script, *arguments), None
        first, arguments = Path(interpreter[0]).name, [*interpreter[1:], script, *arguments]
    _check_program_name(first)
    if shutil.which(first):
        return (first, *arguments), _find(first)
    if build and not (is_own or toolchains.is_known(first)):
        return (first, *arguments), None  # Its build may yet make a file of that name.
    raise not_installed(first)


def _check_program_name(word: str) -> None:
    """Raise if the word is the author's mistake, and not a tool that could be installed."""
    if not re.fullmatch(r"\w[\w.+-]{0,99}", word):
        raise InvalidSubmission(
            f'"{one_line(word, 60)}" is not the name of a program. Write paths with /, and each '
            'word of a list apart, as in ["node", "bot.js"]'
        )
    usual = word.lower().removesuffix(".exe")
    if not shutil.which(word) and (shutil.which(usual) or word.lower().endswith(".exe")):
        meant = usual if shutil.which(usual) else f"./{word[:-4]}"
        raise InvalidSubmission(f'{BOT_FILE} names "{word}". Did you mean "{meant}"?')


def not_installed(program: str) -> CannotRunHere:
    """Arena cannot tell a misspelled name from a rare language, so the organizer decides."""
    return CannotRunHere(
        f'its {BOT_FILE} names "{program}", which is not on the PATH of the organizer\'s machine, '
        "and is not one of its files"
    )


def _find(program: str) -> Runtime:
    try:
        return runtimes.find(program)
    except ArenaError as error:
        raise CannotRunHere(str(error).rstrip(".")) from None


def _require_unix() -> None:
    if os.name != "posix":
        raise CannotRunHere("it is a program, and those need Linux or macOS")
