"""Resolving what the user wrote into players, each with a name of its own."""

import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError, Mistakes, error_prefix
from arena.players import installed, packages, pipeline, programs, spec_paths, submissions
from arena.players.files.hand_in import hand_in_at
from arena.players.naming import free_name, safe_name
from arena.players.pipeline import Intake
from arena.players.player import Player, PlayerSpec


def resolve_all(
    specs: Sequence[PlayerSpec] | None, home: Path, intake: Intake, mistakes: Mistakes | None = None
) -> list[Player]:
    """Return the players in name order. With no specs, they are all the installed strategies.

    If `mistakes` is given, errors are collected in it, and the other players are returned.
    """
    strategies = installed.strategies()
    if specs is None:
        names = (installed.shortest_name(strategy, strategies) for strategy in strategies)
        specs = [PlayerSpec(name, is_default=True) for name in names]

    def enters_many(spec: PlayerSpec) -> bool:
        return bool(spec.submissions) or packages.is_pattern(spec, home)

    players: dict[str, Player] = {}
    rivals = spec_paths.Rivals(specs, home, intake.rivals.game)
    found, intake = mistakes or Mistakes(), replace(intake, rivals=rivals)
    tables = [spec.submissions for spec in specs]
    numbered = [replace(spec, number=number) for number, spec in enumerate(specs, 1)]
    # Packages go late, so that other mistakes are reported before a slow installation. Tables that
    # enter many players go last, so that they take the names that are left.
    for spec in sorted(numbered, key=lambda spec: (enters_many(spec), bool(spec.package))):
        if (spec.package or spec.submissions) and not mistakes:
            found.raise_any()
        with found.collected(), error_prefix(f"player {spec.number}"):
            entered: Iterable[Player]
            if spec.submissions:
                entered = submissions.resolve_table(spec, home, intake, players, tables)
            elif enters_many(spec):
                entered = packages.resolve_pattern(spec, home, intake)
            else:
                player = resolve(spec, home, intake, strategies)
                entered = [player]
                _check_protocol(player)
                if player.name in players:
                    raise InputError(
                        f'two players are called "{player.name}". Give each a name of its own, '
                        f'as in name = "{player.name} 2".'
                    )
            for player in entered:
                name = free_name(player.name, players)
                players[name] = replace(player, name=name)
    if not mistakes:
        found.raise_any()
    return [players[name] for name in sorted(players)]


def _check_protocol(player: Player) -> None:
    if player.spec.protocol and not (player.is_program or player.exclusion):
        raise InputError(
            f'protocol is for a program, and "{player.origin}" is a Python strategy. Enter a '
            'program with command, as in command = ["stockfish"].'
        )


def resolve(
    spec: PlayerSpec,
    home: Path,
    intake: Intake | None = None,
    strategies: list[installed.Strategy] | None = None,
) -> Player:
    """Return the one player that a spec names."""
    intake = intake or Intake()
    if spec.command:
        player = programs.from_command(spec, home, spec.command)
    elif spec.package:
        player = packages.resolve_package(spec, home, intake)
    else:
        player = _named(spec, home, intake, strategies or installed.strategies())
    return replace(player, name=spec.name or safe_name(player.name))


def _named(spec: PlayerSpec, home: Path, intake: Intake, among: list[installed.Strategy]) -> Player:
    """Resolve `strategy`. An installed strategy overrides a folder with the same name."""
    text, (file, name) = spec.strategy, spec_paths.split_class(spec.strategy)
    if not file.endswith(".py"):
        try:
            strategy = installed.pick(text, among)
        except InputError as error:
            unknown = error
        else:
            return pipeline.enter_installed(spec, home, strategy, intake)
    if path := spec_paths.hand_in_of(text, home):
        spec_paths.must_exist(home, text)
        return pipeline.enter(spec, home, hand_in_at(path, intake.hidden), intake)
    if command := spec_paths.command_of(text, home):
        return programs.from_command(spec, home, command)
    if spec.protocol and shutil.which(text):  # Only an installed program can be meant.
        return programs.from_command(spec, home, [text])
    if file.endswith(".py"):
        return pipeline.enter_file(spec, home, file, name, intake)
    if os.path.isfile(home / f"{text}.py"):  # noqa: PTH113  # Any length is fine.
        raise InputError(f'there is no strategy "{text}". Did you mean "{text}.py"?')
    if os.path.isfile(spec_paths.path_of(home, text)):  # noqa: PTH113
        raise InputError(
            f'"{text}" is no Python file. To enter a program, give its whole command, as in '
            '"node bot.js", or its folder with a bot.toml.'
        )
    if shutil.which(text):
        raise InputError(
            f'{unknown} To enter the program of that name, write command = ["{text}"] in a '
            'tournament file or a bot.toml, with protocol = "uci" for a chess engine.'
        )
    raise unknown
