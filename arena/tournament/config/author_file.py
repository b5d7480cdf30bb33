"""`arena.toml`, which gives an author's commands the game, rules and limits of a tournament."""

from collections.abc import Mapping
from dataclasses import asdict
from math import inf
from pathlib import Path
from typing import Any

from arena.errors import error_prefix
from arena.players.naming import distinct_names
from arena.players.spec_paths import path_of, split_class
from arena.referee import openings
from arena.referee.plugins.games import DEFAULT_GAME, game_errors, game_of, offered_game
from arena.tournament.config.document import read_toml
from arena.tournament.config.settings import Settings

AUTHOR_FILE = "arena.toml"
TOURNAMENT_FILE = "tournament.toml"
_PRACTICE_GAMES = 24  # A whole number of seat orders, with up to four seats.


def default_config(game: str | None) -> str | None:
    """Return this folder's `arena.toml`, unless `--game` names another game than the file does."""
    if not Path(AUTHOR_FILE).is_file():
        return None
    is_its_game = game is None or rules_if_it_names(Path(AUTHOR_FILE), game) is not None
    return AUTHOR_FILE if is_its_game else None


def rules_if_it_names(file: Path, game: str) -> Mapping[str, Any] | None:
    """Return a file's `[rules]` as they are written, if it names this game. No game's code runs."""
    with error_prefix(str(file)):
        document = read_toml(file)
    table, rules = document.get("tournament"), document.get("rules")
    own = table.get("game", DEFAULT_GAME) if isinstance(table, dict) else DEFAULT_GAME
    if _place(Path(), game) != _place(file.parent, str(own)):
        return None
    return rules if isinstance(rules, dict) else {}


def _place(home: Path, game: str) -> Path:
    return path_of(home, split_class(game.strip())[0]).resolve()


def default_tournament() -> str:
    is_a_kit = Path(AUTHOR_FILE).exists() and not Path(TOURNAMENT_FILE).exists()
    return AUTHOR_FILE if is_a_kit else TOURNAMENT_FILE


def author_file(settings: Settings, game_name: str, player: Mapping[str, Any]) -> str:
    """Return a file in which `player` meets `random`. Each key is named here, so no secret is."""
    import tomli_w  # Every author's command imports this module, and few write a file.

    game = game_of(settings)
    tournament: dict[str, Any] = {"game": game_name, "games_per_pair": _PRACTICE_GAMES}
    if settings.rank_by:
        tournament["rank_by"] = settings.rank_by
    with game_errors(settings.game, game):
        if game.openings or settings.openings:
            # On Windows there is no isolation, which openings need in a game with chance.
            if game.has_secrets or openings.has_chance(game):
                tournament["openings"] = 0
            elif isinstance(settings.openings, int):  # The tournament's book may be a secret.
                tournament["openings"] = settings.openings
    opponents = distinct_names(["random"] * (len(game.seats) - 1))
    document = {
        "tournament": tournament,
        "rules": _written_rules(settings),
        "limits": {k: v for k, v in asdict(settings.limits).items() if v and v != inf},
        "kit": {"files": player["files"]} if "files" in player else {},
    }
    tables = [player, *({"strategy": "random", "name": name} for name in opponents)]
    parts = [tomli_w.dumps({key: table}) for key, table in document.items() if table]
    parts += [f"[[players]]\n{tomli_w.dumps(table)}" for table in tables]
    about = "# The arena commands in this folder take their game, rules and limits from here.\n"
    return "\n".join([about, *parts])


def _written_rules(settings: Settings) -> dict[str, Any]:
    """Leave out a default that TOML may be unable to spell, such as `None` or a dict of numbers."""
    defaults = offered_game(settings.game, settings.game_code).rules
    return {
        key: value
        for key, value in settings.rules.items()
        if isinstance(value, int | float | str) or value not in (None, defaults.get(key))
    }
