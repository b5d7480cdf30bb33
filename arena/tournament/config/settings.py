"""A tournament's settings, from a file, a dict or the command line."""

import ast
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import InputError, Mistakes, error_prefix
from arena.game import Game
from arena.players.bot_file import command_words
from arena.players.downloads.collection import PLATFORMS
from arena.players.game_code import GivenGame, named_game, require_game
from arena.players.naming import spelled_params
from arena.players.player import MAX_PLAYERS, PROTOCOLS, UPLOADS, WAIT_SECONDS, PlayerSpec
from arena.players.spec_paths import path_of, split_class
from arena.referee.conditions import ISOLATIONS, RANKINGS, Book, Limits
from arena.referee.own_game import GameCode, defining_class
from arena.referee.plugins.games import (
    DEFAULT_GAME,
    find_game,
    game_errors,
    offered_game,
    ready_to_play,
)
from arena.text import file_name, one_line, suggest
from arena.toml_files import check_depth
from arena.tournament.config import values
from arena.tournament.config.document import read_toml
from arena.tournament.formats import TOURNAMENT_FORMATS
from arena.tournament.formats.round_robin import RoundRobin

MAX_GAMES = 10**9
Tournament = str | os.PathLike[str] | Mapping[str, Any]

_KEYS: dict[str, dict[str, values.Reader]] = {
    "[tournament]": {
        "name": values.title,
        "game": values.text,
        "format": values.one_of(list(TOURNAMENT_FORMATS)),
        "games_per_pair": values.count(MAX_GAMES),
        "seed": values.seed,
        "workers": values.count(1024),
        "isolation": values.one_of(ISOLATIONS),
        "rank_by": values.one_of(RANKINGS),
        "anchor": values.name,
        "openings": values.openings,
        "paired": values.flag,
        "rounds": values.count(MAX_GAMES),
        "top": values.count(MAX_GAMES),
        "max_games": values.count(MAX_GAMES),
        "seeding": values.text,
        "roster": values.text,
        "closes": values.moment,
    },
    "[limits]": {
        "move_seconds": values.seconds,
        "startup_seconds": values.seconds,
        "memory_mb": values.count(2**30, least=32),
        "game_seconds": values.seconds,
        "increment_seconds": values.seconds_or_zero,
        "retries": values.count(100, least=0),
    },
    "[kit]": {"starter": values.text, "files": values.texts},
    "[uploads]": {
        "file_mb": values.count(2048),
        "team_mb": values.count(2**30),
        "per_hour": values.count(10**6),
    },
    "[[players]]": {
        "strategy": values.text,
        "name": values.name,
        "params": values.params,
        "files": values.texts,
        "package": values.text,
        "build": values.flag,
        "baseline": values.flag,
        "command": command_words,
        "submissions": values.text,
        "main": values.text,
        "adapter": values.text,
        "platform": values.one_of(PLATFORMS),
        "protocol": values.one_of(PROTOCOLS),
        "network": values.flag,
        "env": values.variables,
        "wait_seconds": values.seconds,
    },
}
_TABLES = ("tournament", "limits", "rules", "kit", "uploads", "players")
_KeysByTable = Mapping[str, Mapping[str, object]]


class Kit(NamedTuple):
    """The `[kit]` of a tournament file, with its paths as they were written."""

    starter: str = ""
    files: Sequence[str] = ()


class UploadLimits(NamedTuple):
    """The `[uploads]` of a tournament file: what a server takes from one team."""

    file_mb: int = 250
    team_mb: int = 5000
    per_hour: int = 120


@dataclass(frozen=True)
class Settings:
    name: str
    home: Path
    """The folder that paths are relative to."""
    file: Path | None = None
    game: str = DEFAULT_GAME
    game_code: GameCode | None = None
    """The code of a game that is not installed."""
    format: str = RoundRobin.name
    format_options: Mapping[str, Any] = field(default_factory=dict)
    """The keys of `[tournament]` that only some formats use."""
    games_per_pair: int | None = None
    """`None` leaves it to the format."""
    seed: str | None = None
    workers: int | None = None
    isolation: str | None = None
    rank_by: str | None = None
    """`None` leaves it to the game."""
    anchor: str | None = None
    roster: str | None = None
    """The path of the list of students, as it was written."""
    openings: int | str | Book | None = None
    """A number of moves, a book's path, or a stored run's book. `None` leaves it to the game."""
    paired: bool | None = None
    """`None` pairs the games only if they have openings."""
    closes: datetime | None = None
    """When a ladder or a server plays its final."""
    limits: Limits = field(default_factory=Limits)
    rules: Mapping[str, Any] = field(default_factory=dict)
    players: tuple[PlayerSpec, ...] | None = None
    """`None` enters every installed strategy."""
    kit: Kit = field(default_factory=Kit)
    upload_limits: UploadLimits = field(default_factory=UploadLimits)

    @property
    def kit_paths(self) -> set[Path]:
        """What the organizer has chosen to give to every student."""
        names = filter(None, [self.kit.starter, *self.kit.files])
        return {path_of(self.home, name).resolve() for name in names}

    @property
    def has_closed(self) -> bool:
        return self.closes is not None and datetime.now(UTC) > self.closes

    @property
    def has_strangers(self) -> bool:
        return any(spec.submissions or spec.package for spec in self.players or ())

    @property
    def upload_tables(self) -> list[PlayerSpec]:
        return [spec for spec in self.players or () if spec.submissions == UPLOADS]

    @property
    def roster_file(self) -> Path | None:
        return path_of(self.home, self.roster).resolve() if self.roster else None

    @property
    def place(self) -> str:
        """What to put before a message about these settings."""
        return str(self.file or "")


def read_settings(tournament: Tournament, game: GivenGame | None = None) -> Settings:
    """`game` replaces the tournament's own, so its `[rules]` must then be that game's."""
    if isinstance(tournament, Mapping):
        check_depth(tournament)
        return _settings(tournament, Settings("tournament", Path.cwd()), game)
    if not isinstance(tournament, str | os.PathLike):
        raise InputError(f"a tournament is a path or a dict, not {_shown(tournament)}.")
    file = Path(tournament)
    with error_prefix(str(file)):
        if file.suffix.lower() == ".zip":
            raise InputError(
                "it is no tournament file. Write one, with a [[players]] table that has "
                f'submissions = "{file.name}".'
            )
        document = read_toml(file)
        return _settings(document, Settings(one_line(file.stem), file.parent.resolve(), file), game)


def checked_options(**options: object) -> dict[str, Any]:
    """Check the options that override `[tournament]`, and drop those that were not given."""
    given = {key: value for key, value in options.items() if value is not None}
    return _read_table("the option", given, _KEYS["[tournament]"], {})


def checked_games(option: str, games: object) -> int:
    """Check an option that is a number of games."""
    checked = _read_table("the option", {option: games}, {option: values.count(MAX_GAMES)}, {})
    return int(checked[option])


def checked_game(given: GivenGame, rules: object) -> tuple[str, Game]:
    """Return a game for this process alone, with its name and a user's changes to its rules."""
    if isinstance(given, str | os.PathLike):
        name, code = named_game(given, Path.cwd())
        changed = _checked_rules(name, offered_game(name, code), rules) if rules else None
        return name, find_game(name, changed, code)
    game = require_game(given)
    name = defining_class(game).__name__
    return name, ready_to_play(name, game, _checked_rules(name, game, rules) if rules else None)


def _checked_rules(name: str, game: Game, rules: object) -> Mapping[str, Any]:
    """Return all the settings of a game, with these changes."""
    with game_errors(name, game):
        readers = {key: values.like(default) for key, default in game.rules.items()}
        changed = {**game.rules, **_read_table("[rules]", rules, readers, _KEYS)}
        try:
            return dict(game.with_rules(changed).rules)
        except ValueError as error:
            raise InputError(f"[rules] {error}.") from None


def parse_player(player: str | os.PathLike[str], home: Path = Path()) -> PlayerSpec:
    """Read a PLAYER of the command line, such as `bayes(threshold=0.6)` or `old=bot.py:Bot`."""
    player = os.fspath(player)
    strategy, params = player.strip(), {}
    # The last opening bracket that starts `name=`; a path may have brackets too.
    if found := re.fullmatch(r"(.+?)(\((?:\s*\w+\s*=.*|[^()]*)\))", strategy, re.DOTALL):
        strategy, params = found[1].strip(), _literal_params(player, found[2])
    name, strategy = _split_name(strategy, home)
    if params and not name:
        with error_prefix(one_line(player)):
            _read_table("its", {"params": params}, _KEYS["[[players]]"], {})
        stem = strategy.rpartition(":")[2] if ".py:" in strategy else strategy
        stem = Path(stem).name.partition("-")[0] if stem.endswith(".whl") else stem
        stem = Path(os.path.abspath(stem)).name if os.path.isdir(stem) else stem  # noqa: PTH100, PTH112
        stem = file_name(Path(stem).stem) if stem.endswith(".py") else stem.lstrip("=+-@")
        name = one_line(f"{stem}({spelled_params(params)})", values.LONGEST_NAME)
    key = "package" if strategy.endswith(".whl") else "strategy"
    table = {key: strategy, "params": params} | ({"name": name} if name else {})
    with error_prefix(one_line(player)):
        return PlayerSpec(**_read_table("its", table, _KEYS["[[players]]"], {}))


def _split_name(text: str, home: Path) -> tuple[str, str]:
    """Split `old=v1.py`, unless that is a path that exists, as `rate=0.1/bot.py` may be."""
    found = re.fullmatch(r"(\w[\w.+-]*)=(.*)", text, re.DOTALL)
    paths = (text, text.partition(".py:")[0] + ".py", text.partition(" ")[0])
    if not found or any(os.path.lexists(home / path) for path in paths):
        return "", text
    return found[1], found[2].strip()


def _literal_params(player: str, brackets: str) -> dict[str, Any]:
    try:
        call = ast.parse(f"f{brackets}", mode="eval").body
        if isinstance(call, ast.Call) and not call.args and all(k.arg for k in call.keywords):
            return {str(given.arg): ast.literal_eval(given.value) for given in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    raise InputError(
        f"{one_line(player)}: params must be named Python literals, with text in quotes, "
        "as in 'bayes(threshold=0.6)'."
    )


def _settings(document: Mapping[str, Any], base: Settings, game: GivenGame | None) -> Settings:
    known: _KeysByTable = {**_KEYS, "[rules]": find_game(DEFAULT_GAME).rules}
    mistakes, tournament, limits = Mistakes(), None, Limits()
    for key in document:
        if key not in _TABLES:
            hint = _hint(key, _TABLES, known)
            mistakes.found.append(
                f'the top level has no table or key "{one_line(str(key))}". {hint}'
            )
    with mistakes.collected():
        tournament = _tournament(document.get("tournament", {}), base, known)
    with mistakes.collected():
        limits = _limits(document.get("limits", {}), known)
    settings = replace(tournament or base, limits=limits)
    if tournament:  # Otherwise it is not known which game the rules are for.
        with mistakes.collected():
            settings = _with_game(settings, game, document.get("rules", {}))
    with mistakes.collected():
        kit = Kit(**_read_table("[kit]", document.get("kit", {}), _KEYS["[kit]"], known))
        settings = replace(settings, kit=kit)
    with mistakes.collected():
        keys = _read_table("[uploads]", document.get("uploads", {}), _KEYS["[uploads]"], known)
        settings = replace(settings, upload_limits=UploadLimits(**keys))
    if "players" in document:
        with mistakes.collected():
            chosen_format = tournament.format if tournament else None
            specs = _player_specs(document["players"], known, chosen_format, base.home)
            given = (_with_kit_files(spec, settings.kit) for spec in specs)
            settings = replace(settings, players=tuple(given))
    mistakes.raise_any()
    return settings


def _tournament(table: object, base: Settings, known: _KeysByTable) -> Settings:
    given = _read_table("[tournament]", table, _KEYS["[tournament]"], known)
    format_options = {key: given.pop(key) for key in list(given) if _formats_with(key)}
    if isinstance(book := given.get("openings"), str):
        given["openings"] = str(path_of(base.home, book))
    settings = replace(base, **given, format_options=format_options)
    _check_format_keys("[tournament]", format_options, settings.format)
    return settings


def _with_game(settings: Settings, option: GivenGame | None, rules: object) -> Settings:
    """A path in the file starts from the file's folder, and one in an option from the user's."""
    if isinstance(option, str):
        option = checked_options(game=option)["game"]
    with error_prefix("" if option else "[tournament]"):
        home = Path.cwd() if option else settings.home
        name, code = named_game(option or settings.game, home)
        game = offered_game(name, code)
        if not rules:  # Otherwise it need only exist, since the rules may make it playable.
            ready_to_play(name, game, None)
    return replace(settings, game=name, game_code=code, rules=_checked_rules(name, game, rules))


def _with_kit_files(spec: PlayerSpec, kit: Kit) -> PlayerSpec:
    """What the students could import from their kit, their submissions can import in the run."""
    files = tuple(dict.fromkeys([*spec.files, *kit.files]))
    return replace(spec, files=files) if spec.submissions else spec


def _limits(table: object, known: _KeysByTable) -> Limits:
    given = _read_table("[limits]", table, _KEYS["[limits]"], known)
    if "game_seconds" in given:
        return Limits(**{"move_seconds": inf, **given})
    if "increment_seconds" in given:
        raise InputError(
            "[limits] increment_seconds is added to a time bank, so it goes with game_seconds."
        )
    return Limits(**given)


def _formats_with(key: str) -> list[str]:
    return [name for name, each in TOURNAMENT_FORMATS.items() if key in each.keys]


def _check_format_keys(label: str, keys: Iterable[str], chosen: str) -> None:
    for key in keys:
        if (formats := _formats_with(key)) and chosen not in formats:
            wanted = " or ".join(f'"{name}"' for name in formats)
            hint = ' Did you mean "games_per_pair"?' if key in ("rounds", "max_games") else ""
            raise InputError(
                f'{label} {key} goes with format = {wanted}, and the format is "{chosen}".{hint}'
            )


def _player_specs(
    players: object, known: _KeysByTable, chosen_format: str | None, home: Path
) -> tuple[PlayerSpec, ...]:
    if not isinstance(players, list | tuple):
        raise InputError(
            'write [[players]], in double brackets, above each player, or players = ["a", "b"] '
            "at the top of the file."
        )
    if len(players) > MAX_PLAYERS:
        raise InputError(f"{len(players):,} players are more than the limit of {MAX_PLAYERS:,}.")
    specs, mistakes = [], Mistakes()
    for number, player in enumerate(players, 1):
        with mistakes.collected(), error_prefix(f"player {number}"):
            if isinstance(player, str):
                specs.append(parse_player(player, home))
                continue
            spec = PlayerSpec(**_read_table("[[players]]", player, _KEYS["[[players]]"], known))
            if chosen_format:
                _check_format_keys("[[players]]", player, chosen_format)
            _check_player_keys(spec)
            specs.append(spec)
    mistakes.raise_any()
    return tuple(specs)


def _check_player_keys(spec: PlayerSpec) -> None:
    if not (spec.strategy or spec.package or spec.command or spec.submissions):
        raise InputError(
            "[[players]] needs a strategy, a package or a command, as in "
            'strategy = "deducer", or submissions = "FOLDER".'
        )
    if spec.submissions and (spec.strategy or spec.package or spec.command or spec.name):
        raise InputError(
            "submissions enters many players, each under its author's name, so it takes no "
            "strategy, package, command or name."
        )
    if spec.command and (spec.strategy or spec.package):
        raise InputError("command enters a program, so it takes no strategy or package.")
    if spec.strategy.endswith(".whl"):
        raise InputError(f'a wheel is entered with package = "{spec.strategy}".')
    if spec.package.endswith(".py") or "*" in spec.strategy:
        raise InputError(
            'enter each .py file as a player of its own, with strategy = "file.py", or a folder '
            'of them with submissions = "FOLDER". Patterns are for package.'
        )
    if spec.platform and not spec.submissions:
        raise InputError("platform goes with submissions.")
    if (spec.main or spec.adapter) and spec.command:
        raise InputError("main and adapter are for Python code, so they do not go with command.")
    if spec.main and not split_class(spec.main)[0].endswith(".py"):
        raise InputError(
            f'main names a Python file, as in "agent.py", not "{one_line(spec.main)}".'
        )
    if spec.build and not spec.package:
        raise InputError("build = true goes with package.")
    if (spec.network or spec.env) and (spec.submissions or spec.package):
        raise InputError(
            "network and env are for your own code, so they do not go with submissions or "
            "package. If you trust that code with your network and keys, enter it with strategy."
        )
    if spec.wait_seconds != WAIT_SECONDS and not spec.network:
        raise InputError("wait_seconds goes with network = true.")


def _read_table(
    label: str, table: object, readers: Mapping[str, values.Reader], elsewhere: _KeysByTable
) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError(f"{label} must be a table, not {_shown(table)}.")
    result, mistakes = {}, []
    for key, value in table.items():
        if key not in readers:
            hint = _hint(key, readers, elsewhere)
            mistakes.append(f'{label} has no key "{one_line(str(key))}". {hint}')
            continue
        try:
            result[key] = readers[key](value)
        except values.Unquotable as error:
            mistakes.append(f"{label} {key} {error}.")
        except ValueError as error:
            wanted, *hints = error.args
            mistakes.append(" ".join([f"{label} {key} {wanted}, not {_shown(value)}.", *hints]))
    if mistakes:
        raise InputError(*mistakes)
    return result


def _hint(key: object, choices: Any, elsewhere: _KeysByTable) -> str:
    spelling = re.sub(r"[-\s]", "_", str(key).strip().lower())
    if spelling == "games" and "games_per_pair" in choices:
        spelling = "games_per_pair"
    if spelling not in choices:
        if spelling == "players":
            return "It belongs at the top of the file, above the first [table]."
        if tables := [table for table, keys in elsewhere.items() if spelling in keys]:
            return f"It belongs in {' or '.join(tables)}."
    return suggest(spelling, choices)


def _shown(value: object) -> str:
    if isinstance(value, str | bool):
        return one_line(json.dumps(value, ensure_ascii=False), 60)
    try:
        return one_line(str(value), 60)
    except ValueError:
        return "a number that long"
