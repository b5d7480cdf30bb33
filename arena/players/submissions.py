"""The players of a `submissions` table, who stay the same from one run to the next."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name

from arena.errors import InputError
from arena.players.downloads.collection import read_download
from arena.players.files.hand_in import HandIn
from arena.players.naming import free_name, safe_name
from arena.players.pipeline import Intake, enter, enter_again
from arena.players.player import MAX_PLAYERS, UPLOADS, Player, PlayerSpec
from arena.players.spec_paths import must_exist
from arena.text import counted, one_line


def resolve_table(
    spec: PlayerSpec,
    home: Path,
    intake: Intake,
    taken: Collection[str] = (),
    tables: Collection[str] = (),
) -> list[Player]:
    """Return a player for each author, under a name that is not `taken`.

    `tables` has all of the tournament's `submissions`. Authors with the same name in two of them
    are different people, unless they have the same id.
    """
    others = set(tables) - {spec.submissions}
    submitted = [player for player in intake.earlier if player.spec.submissions]
    entered = []
    with _hand_ins(spec, home, intake) as hand_ins:
        for hand_in, before in zip(hand_ins, _earlier(hand_ins, submitted, others), strict=True):
            if not any(path in intake.arriving for path in hand_in.paths):
                entered.append((_enter(spec, home, hand_in, intake), before.name if before else ""))
            elif before:
                entered.append((enter_again(spec, home, before, intake), before.name))
    # A namesake must not take over the feedback folder and the history of one who has just left.
    reserved = {p.name for p in submitted if p.id or p.spec.submissions in others}
    return _with_distinct_names(entered, set(taken), reserved)


@contextmanager
def _hand_ins(spec: PlayerSpec, home: Path, intake: Intake) -> Iterator[Sequence[HandIn]]:
    if spec.submissions == UPLOADS:
        if intake.uploads is not None:
            yield intake.uploads
            return
        if not (home / UPLOADS).exists():
            raise InputError(
                f'there is no folder "{UPLOADS}". Without one, this table is for arena serve, '
                "which checks and plays the teams' uploads."
            )
    path = must_exist(home, spec.submissions)
    with read_download(path, intake.hidden, spec.platform) as (kind, hand_ins):
        if not hand_ins:
            raise InputError(f'"{spec.submissions}" has no submissions in it.')
        if len(hand_ins) > MAX_PLAYERS:
            raise InputError(
                f'"{spec.submissions}" has {len(hand_ins):,} submissions, which is more than the '
                f"limit of {MAX_PLAYERS:,} players."
            )
        number = counted(len(hand_ins), "submission")
        intake.inform(one_line(f'"{spec.submissions}" has {number}, and is read as {kind}.'))
        yield hand_ins


def resolve_again(player: Player, home: Path, intake: Intake) -> Player:
    """Return a stored run's player, as its submission is now."""
    spec = player.spec
    with read_download(must_exist(home, spec.submissions), (), spec.platform) as (_, hand_ins):
        for hand_in, before in zip(hand_ins, _earlier(hand_ins, [player], ()), strict=True):
            if before:
                return enter(spec, home, hand_in, intake)
    raise InputError(f'"{spec.submissions}" no longer has its submission.')


def _enter(spec: PlayerSpec, home: Path, hand_in: HandIn, intake: Intake) -> Player:
    player = enter(spec, home, hand_in, intake)
    if hand_in.is_bare_wheel and player.package:
        return replace(player, name=canonicalize_name(player.package))
    return player


def _earlier(
    hand_ins: Sequence[HandIn], players: Sequence[Player], other_tables: Collection[str]
) -> list[Player | None]:
    """Return who each author was in an earlier run. One who has been renamed keeps the id.

    An id means nothing in another table, which may be from another assignment or platform.
    """
    own = [player for player in players if player.spec.submissions not in other_tables]
    named = [player for player in players if player.id] + own
    by_name = {(p.submission.author, p.id): p for p in reversed(named) if p.submission}
    by_source = {player.origin: player for player in own}
    found = [
        by_source.get(each.source)
        if each.is_bare_wheel
        else by_name.get((safe_name(each.author), each.id))
        for each in hand_ins
    ]
    claimed = {player.name for player in found if player}
    counts = Counter(each.id for each in hand_ins if each.id)
    by_id = {p.id: p for p in own if counts[p.id] == 1 and p.name not in claimed}
    return [was or by_id.get(each.id) for was, each in zip(found, hand_ins, strict=True)]


def _with_distinct_names(
    entered: Sequence[tuple[Player, str]], taken: set[str], reserved: set[str]
) -> list[Player]:
    """Authors keep the names that they had, and no newcomer gets a `reserved` name."""
    players, unavailable = [], taken | reserved
    for player, former in sorted(entered, key=lambda pair: not pair[1]):
        is_kept = former and former not in taken
        name = former if is_kept else free_name(safe_name(player.name), unavailable)
        taken.add(name)
        unavailable.add(name)
        players.append(replace(player, name=name))
    return players
