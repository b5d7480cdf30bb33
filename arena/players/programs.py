"""Players that are programs: a `command`, or a folder with a `bot.toml`."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from arena.errors import ArenaError, CannotPlay, CannotRunHere, InputError
from arena.host.source import Source
from arena.players import build_scripts, files
from arena.players.archives import InvalidSubmission
from arena.players.bot_file import BOT_FILE, BotFile, is_bot_file, read_bot_file
from arena.players.locate import hashed_player
from arena.players.player import Player, PlayerSpec, Program
from arena.players.snapshot import Snapshot, file_hash
from arena.sandbox import runtimes, toolchains
from arena.sandbox.runtimes import Runtime
from arena.text import one_line

_GO_PROGRAM = "./go-run.out"
_CODE_FILE = re.compile(r"[^-:=*][^:=*\s]*\.([cm]?js|py|jar|java|rb|pl|lua|sh)")


def folder_of(text: str, home: Path) -> Path | None:
    """Return the folder with a `bot.toml` that this text names, if it does."""
    path = home / os.path.expanduser(text)  # noqa: PTH111
    if os.path.lexists(path / BOT_FILE):
        return path.resolve()
    return path.parent.resolve() if is_bot_file(path) else None


def command_of(text: str, home: Path) -> tuple[str, ...]:
    """Return the command that a PLAYER such as `./bot` or `node bot.js` is, if it is one."""
    if os.path.lexists(path := home / text):
        is_program = path.suffix != ".py" and path.is_file() and os.access(path, os.X_OK)
        return (os.path.join(os.curdir, text),) if is_program else ()  # noqa: PTH118
    try:
        first, *arguments = shlex.split(text)
    except ValueError:
        return ()
    is_runtime = toolchains.is_known(first) or shutil.which(first)
    names_a_file = any(_named_paths(word, home) for word in arguments)
    is_executable = "/" in first and shutil.which(home / first)
    return (first, *arguments) if is_executable or (is_runtime and names_a_file) else ()


def from_command(spec: PlayerSpec, home: Path, command: Sequence[str]) -> Player:
    """The organizer wrote the command, so each path in it is a file of the program's own."""
    first, *arguments = command
    runtime_name = _runtime_name(first, home)
    for word in arguments:
        if _CODE_FILE.fullmatch(word):
            files.must_exist(home, word)
    own = [path for word in arguments for path in _named_paths(word, home)]
    arguments = [_relative(word, home) for word in arguments]
    words = [runtime_name, *arguments]
    if not runtime_name:
        own.insert(0, executable := files.must_exist(home, first))
        if not (
            executable.is_file() and (runtimes.shebang(executable) or shutil.which(executable))
        ):
            raise InputError(
                f'"{first}" cannot be run. Name its runtime first, as in ["node", "bot.js"], or '
                "make it executable with chmod +x."
            )
        script = os.path.join(os.curdir, os.path.relpath(executable, home))  # noqa: PTH118
        words = [*runtimes.shebang(executable), script, *arguments]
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
    player = hashed_player(spec, name, source, snapshot, code, None)
    return replace(player, program=Program(tuple(words), runtime))


def _runtime_name(first: str, home: Path) -> str:
    """Return what to look for, if a command starts with an installed program and not its own."""
    if "/" not in first:
        return "" if (home / first).is_file() and not shutil.which(first) else first
    path = Path(os.path.normpath(home / os.path.expanduser(first)))  # noqa: PTH111
    is_elsewhere = path.parent.name == "bin" and not path.is_relative_to(home)
    return str(path) if is_elsewhere or toolchains.is_known(first) else ""


def _named_paths(word: str, home: Path) -> list[Path]:
    """Return the files and folders in an argument such as `a.js`, `--net=a.bin` or `a.jar:b`."""
    for parts in ([word], re.split("[:=]", word)):
        paths = (home / os.path.expanduser(part) for part in parts if part)  # noqa: PTH111
        if found := [p.resolve() for p in paths if os.path.isfile(p) or os.path.isdir(p)]:  # noqa: PTH112, PTH113
            return found
    return []


def _relative(word: str, home: Path) -> str:
    """Write a path without links and from `home`, so that it holds on a cluster's workers too."""
    path = home / os.path.expanduser(word)  # noqa: PTH111
    if not word or _named_paths(word, home) != [real := Path(os.path.realpath(path))]:
        return word
    return (
        word
        if real == home / word and not Path(word).is_absolute()
        else os.path.relpath(real, home)
    )


def from_folder(spec: PlayerSpec, home: Path, folder: Path) -> Player:
    """Return the player with its `files` alone. `builds.install` adds its folder."""
    name = spec.name or folder.name
    try:
        _require_unix()
        bot = _with_go_built(read_bot_file(folder))
        build, compiler = _submitted_command(bot.build, folder, ())
        command, runtime = _submitted_command(bot.command, folder, bot.build)
        if compiler:
            compiler = build_scripts.with_helpers(compiler, build, folder)
    except CannotPlay as error:
        return Player(name, spec).excluded(error)
    player = hashed_player(spec, name, Source("", str(home)), Snapshot(), [], None)
    return replace(player, program=Program(command, runtime, folder, build, compiler))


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
    return BotFile((_GO_PROGRAM, *words[end:]), build)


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
    """Raise for what cannot be a runtime or a compiler that the organizer has yet to install."""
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
