"""Choosing a kit's files. Each is named here or in `[kit]`, so that no secret gets in."""

import shlex
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from arena.authoring.new.starters import fill, is_for_duels, view_members
from arena.errors import InputError, error_prefix
from arena.organizing.kit.requirements import installable_files
from arena.organizing.kit.wheels import zipped
from arena.players.files.snapshot import contents
from arena.players.finding.imports import imports_beside
from arena.players.installed import searched_module
from arena.players.player import UPLOADS
from arena.players.spec_paths import code_paths, must_exist, path_of, split_class
from arena.referee.plugins.games import game_of
from arena.results.storage.folders import display_path, is_in_a_run
from arena.runner.game_trial.processes import require_sound
from arena.runner.isolation import check_game_hides_players, secret_paths
from arena.runner.listener import Listener
from arena.runner.recording import writing_to
from arena.text import one_line
from arena.tournament.config.author_file import AUTHOR_FILE, author_file
from arena.tournament.config.settings import Settings, read_settings


def write_kit(file: str, out: Path, listener: Listener) -> list[str]:
    """Return the names of the kit's files. An earlier kit is replaced."""
    if out.exists() and not _is_a_kit(out):
        raise InputError(f"{out} exists, and it is not a kit. Name another file with --out.")
    settings = read_settings(file)
    if settings.game_code:
        with listener.status("Trying the game"):
            require_sound(settings.game_code, settings.rules)
    with error_prefix(settings.place):
        files = kit_files(settings)
    with writing_to(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(zipped(files))
    return list(files)


def _is_a_kit(file: Path) -> bool:
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
    return AUTHOR_FILE in names and any(name.startswith("frog_arena-") for name in names)


def kit_files(settings: Settings) -> dict[str, bytes]:
    code, kit = settings.game_code, settings.kit
    check_game_hides_players(settings, code.files if code else (), "every student")
    listed = [must_exist(settings.home, path) for path in dict.fromkeys(kit.files)]
    player = _own_player(settings, listed)
    bot = player["strategy"]
    places = [(name, code.path_of(name)) for name in code.files] if code else []
    for path in listed:
        inner = ((file.relative_to(path.parent), file) for file in contents(path))
        places += [(n.as_posix(), f) for n, f in inner if not any(p[0] == "." for p in n.parts[1:])]
    if kit.starter:
        places.append((bot, _starter(settings)))
    _refuse_secrets(settings, [path for _, path in places])
    imported = set(_libraries(places))
    own = {
        "README.md": _readme(settings, bot),
        AUTHOR_FILE: author_file(settings, settings.game, player),
    }
    if not kit.starter:
        own[bot] = fill("kit_bot.py", {"members": view_members(settings, indent=4)})
    files = {name: text.encode() for name, text in own.items()}
    files |= installable_files(settings, imported)
    for name, path in places:
        data = path.read_bytes()
        if any(
            n.casefold() == name.casefold() and (n, d) != (name, data) for n, d in files.items()
        ):
            hint = " To give students that bot, name it as starter." if name == bot else ""
            raise InputError(
                f"the kit would have two files called {name}. Rename {display_path(path)}.{hint}"
            )
        files[name] = data
    return dict(sorted(files.items(), key=lambda item: item[0].casefold()))


def _own_player(settings: Settings, listed: list[Path]) -> dict[str, Any]:
    """Return the table that enters a student's bot as the tournament will."""
    tables = settings.upload_tables or [spec for spec in settings.players or () if spec.submissions]
    table = tables[0] if tables else None
    player: dict[str, Any] = {"strategy": "bot.py"}
    if table and table.main:
        file, name = split_class(table.main)
        player = {"strategy": Path(file).name, "main": Path(file).name + (name and f":{name}")}
    if table and table.adapter:
        adapter = path_of(settings.home, table.adapter).resolve()
        if adapter not in listed or not settings.kit.starter:
            raise InputError(
                f'the submissions play through "{table.adapter}", so students need it, and a bot '
                "that fits it. Add it to [kit] files, and name such a bot as [kit] starter."
            )
        player["adapter"] = adapter.name
    if listed:
        player["files"] = [path.name for path in listed]
    return {**player, "name": Path(player["strategy"]).stem}


def _starter(settings: Settings) -> Path:
    path = must_exist(settings.home, settings.kit.starter)
    if path.suffix != ".py" or not path.is_file():
        raise InputError(f'[kit] starter must be a Python file, not "{settings.kit.starter}".')
    return path


def _refuse_secrets(settings: Settings, files: list[Path]) -> None:
    """A folder in `[kit]` must not take a baseline along. That has to be named by itself."""
    home, allowed = settings.home, settings.kit_paths
    # Students may read the file of a game with secrets, although their bots may not.
    secrets = {path.resolve() for path in secret_paths(replace(settings, game_code=None), None, ())}
    players = {path for spec in settings.players or () for path in code_paths(spec, home)}
    for file in map(Path.resolve, files):
        if any(map(file.is_relative_to, secrets)) or is_in_a_run(file.parent):
            raise InputError(
                f"the kit would have {display_path(file)}, but students must not get the "
                "tournament file, the roster, a submission or a run. Take it out of [kit] or the "
                "game."
            )
        if any(map(file.is_relative_to, players - allowed)):
            raise InputError(
                f"the kit would have {display_path(file)}, which is a player's code. If students "
                "may have that player, name it in [kit] files. Otherwise move it."
            )


def _libraries(places: list[tuple[str, Path]]) -> Iterator[str]:
    """Yield what the kit's code imports from outside. Refuse if a file of its own is missing."""
    packed = {path.resolve() for _, path in places}
    for name, path in places:
        if name.endswith(".py"):
            imports = imports_beside(path)
            yield from imports.others
            for module in imports.modules.values():
                if not any(file.is_relative_to(module.resolve()) for file in packed):
                    raise InputError(
                        f"{path.name} imports {display_path(module)}, which the kit lacks. If "
                        "students may have it, add it to [kit] files."
                    )


def _readme(settings: Settings, bot: str) -> str:
    game, code, file = game_of(settings), settings.game_code, shlex.quote(bot)
    words = {
        "title": one_line(Path(code.main).stem if code else settings.game),
        "game": f"in `{code.main}`" if code else f"`{settings.game}`",
        "bot": file,
        "player": shlex.quote(Path(bot).stem),
        "about": "",
        "search": "",
        "duel": "",
        "submit": "",
    }
    if searched_module(game):
        words["search"] = (
            " To look ahead, `view.state()` gives you a copy of the game, with the\nmethods "
            "`legal_moves`, `play`, `scores` and `copy`."
        )
    elif code and code.main not in code.shared:
        words["about"] = "You may read the game's file, but your bot cannot import it.\n"
    if is_for_duels(game):
        words["duel"] = (
            f"| `arena duel {file} random` | Finds out which of two bots is stronger. |\n"
        )
    if settings.upload_tables and not (settings.home / UPLOADS).exists():
        words["submit"] = (
            "\nUpload it on your team's page, or run this with your team's link in place of `LINK`:"
            f"\n\n    arena submit {file} --to LINK\n"
        )
    template = resources.files(__package__) / "templates" / "README.md.txt"
    return Template(template.read_text("utf-8")).substitute(words)
