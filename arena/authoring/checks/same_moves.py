"""Finding the entrants whose moves in the test games equal another's, or a built-in's."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.authoring.checks.jobs import Deadline, OutOfTime
from arena.authoring.checks.tryout import Tryout, against_random, play_rounds
from arena.players import installed
from arena.players.player import RANDOM, PlayerSpec
from arena.players.resolve import resolve
from arena.referee.observer import import_object
from arena.referee.plugins.games import game_of
from arena.referee.record import Record
from arena.results.storage.run_spec import RunSpec
from arena.runner import dispatch, interrupts
from arena.runner.workers.tasks import LoadCheck
from arena.sandbox.host.methods import plays

_ENOUGH_GAMES, _ENOUGH_MOVES = 4, 12  # With fewer of both, different players often agree.
Games = tuple[tuple[str, ...], ...]


class SameMoves(NamedTuple):
    players: list[str]
    built_ins: list[str]
    games: int


class MoveComparison(NamedTuple):
    groups: list[SameMoves]
    undecided: list[str]
    """Those who agree with another, but in too few moves to tell."""
    lacks_built_ins: bool
    """Whether the time ran out before all the built-ins had played."""


def compare_moves(spec: RunSpec, tryouts: Sequence[Tryout], deadline: Deadline) -> MoveComparison:
    """All tryouts had the same deals and generators. A slow player's has fewer games."""
    sound = [
        t for t in tryouts if t.records and not (t.player.is_built_in or t.records[-1].forfeits)
    ]
    if not sound:
        return MoveComparison([], [], lacks_built_ins=False)
    played = {tryout.player.name: _moves(tryout.records) for tryout in sound}
    built_ins, lacks_built_ins = dict[str, Games](), True
    with suppress(OutOfTime):
        for name, games in _built_ins(spec, tryouts, list(played.values()), deadline):
            built_ins[name] = games
        lacks_built_ins = False
    brief = [tryout.player.name for tryout in sound if _is_brief(tryout)]
    everyone = [*played.values(), *built_ins.values()]
    undecided = [n for n in brief if sum(_agree(played[n], games) for games in everyone) > 1]
    enough = {name: games for name, games in played.items() if name not in brief}
    return MoveComparison(_groups(enough, built_ins), undecided, lacks_built_ins)


def _is_brief(tryout: Tryout) -> bool:
    return len(tryout.records) < _ENOUGH_GAMES and tryout.own_moves < _ENOUGH_MOVES


def _groups(played: Mapping[str, Games], built_ins: Mapping[str, Games]) -> list[SameMoves]:
    found, grouped = [], set[str]()
    for name in sorted(played, key=lambda name: -len(played[name])):
        if name in grouped:
            continue
        alike = [n for n in played if n not in grouped and _agree(played[name], played[n])]
        known = [n for n, games in built_ins.items() if _agree(played[name], games)]
        grouped.update(alike)
        if len(alike) > 1 or known:
            found.append(SameMoves(alike, known, min(len(played[n]) for n in alike)))
    return sorted(found)


def _moves(records: Sequence[Record]) -> Games:
    return tuple(record.moves for record in records)


def _agree(one: Games, other: Games) -> bool:
    return all(mine == theirs for mine, theirs in zip(one, other, strict=False))


def _built_ins(
    spec: RunSpec, tryouts: Sequence[Tryout], entrants: Sequence[Games], deadline: Deadline
) -> Iterator[tuple[str, Games]]:
    """Yield the games of the built-ins that play this game. Each stops once no entrant agrees."""
    own = _built_ins_for(spec)
    entered = {t.player.identity: _moves(t.records) for t in tryouts if t.player.is_built_in}
    players = [resolve(PlayerSpec(each.long_name), Path(spec.home), strategies=own) for each in own]
    matches = [against_random(spec, player) for player in players]
    everyone = {player.name: player for match in matches for player in match.players}
    with (
        interrupts.deferred(),
        deadline.pool(replace(spec, players=tuple(everyone.values()), workers=1)) as workers,
    ):
        for strategy, player, match in zip(own, players, matches, strict=True):
            games = entered.get(player.identity, ())
            if not games and dispatch.run_task(workers, LoadCheck(player.name)).exclusion:
                continue
            while any(len(theirs) > len(games) and _agree(games, theirs) for theirs in entrants):
                [result] = play_rounds(match, workers, [len(games) + 1], same_deals=True)
                games += _moves(result.records)
            yield strategy.name, games


def _built_ins_for(spec: RunSpec) -> list[installed.Strategy]:
    """`random` comes first, so that a slow one cannot use up its time."""
    name = spec.conditions.game
    tags = game_of(spec.conditions).tags
    own = (each for each in installed.strategies() if each.is_built_in)
    playing = (each for each in own if plays(import_object(each.target), name, tags))
    return sorted(playing, key=lambda each: each.long_name != RANDOM)
