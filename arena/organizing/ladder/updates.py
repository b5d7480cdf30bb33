"""Keeping a ladder up to date: play what has changed, and publish it."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from math import inf
from pathlib import Path
from typing import Protocol

from arena.errors import ArenaError, InputError
from arena.organizing.ladder import arrivals, versions
from arena.organizing.ladder.editions import (
    EDITIONS,
    Edition,
    Editions,
    ends_the_ladder,
    mark_final,
    public_history,
)
from arena.organizing.publishing.output import PUBLIC, Output, claimed
from arena.organizing.publishing.projection import Projection
from arena.organizing.publishing.pseudonyms import Hidden
from arena.organizing.publishing.publish import LadderEdition, publish
from arena.players.files.cache import own_cache
from arena.players.files.hand_in import HandIn
from arena.players.player import Player, runnable
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.runner import resume
from arena.runner.listener import Listener
from arena.runner.prepare import prepare_run
from arena.runner.run import play_run
from arena.text import one_line
from arena.tournament.config.roster import Student
from arena.tournament.config.settings import Settings, read_settings

_ADVICE = "The ladder goes on from there when it next looks at the files."
_NOT_RUN_SECONDS = 120  # How often it tries the players again that the machine could not run.


class Uploads(Protocol):
    """What a server gives its ladder. It is equal to the last one if nothing has changed."""

    @property
    def roster(self) -> tuple[Student, ...]: ...

    @property
    def pseudonym_key(self) -> str: ...

    def hand_ins(self) -> Sequence[HandIn]: ...


def keep_ladder(
    file: str,
    out: Path,
    every: float | None,
    is_final: bool,
    hidden: Hidden | None,
    listener: Listener,
) -> None:
    """Look at the files `every` so many seconds. A ladder that has ended is only published.

    With no `every`, look once, and raise if that fails. With no `hidden`, a folder that was
    published before keeps its choice.
    """
    settings = read_settings(file)
    for folder in arrivals.submissions_folders(settings):
        if out.resolve().is_relative_to(folder):
            raise InputError(f"--out {out} is among the submissions. Name a folder outside them.")
    with claimed(out) as output:
        hidden = output.publication.hidden if hidden is None else hidden
        ladder, last_failure = Ladder(output, hidden, listener), ""
        if not is_final and ladder.report_if_ended(settings):
            return
        if every is None:
            ladder.update(settings, is_final or settings.has_closed)
            return
        while True:
            try:
                settings = read_settings(file)
                ladder.update(settings, has_closed := settings.has_closed)
                if has_closed and ladder.report_if_ended(settings):
                    return
                last_failure = ""
            except (ArenaError, OSError) as error:
                if str(error) != last_failure:
                    listener.warn(f"{error}\nThe site stays as it is, and the ladder tries again.")
                last_failure = str(error)
            time.sleep(_pause(every, settings))


def _pause(every: float, settings: Settings) -> float:
    """Wake at the deadline, so that later files are not taken."""
    if not settings.closes or settings.has_closed:
        return every
    return min(every, max(settings.closes.timestamp() - time.time(), 0))


class Ladder:
    def __init__(self, output: Output, hidden: Hidden, listener: Listener) -> None:
        self._output = output
        self._hidden = hidden
        self._listener = listener
        self._editions = Editions(output.folder / EDITIONS)
        self._imported: list[Path] = []
        """The modules that single files import, which no tournament file names."""
        self._stamps: dict[Path, arrivals.Stamp] = {}
        """How the files looked when the site was last up to date."""
        self._waiting: set[Path] = set()
        """Those of them that were still being copied."""
        self._asked: tuple[bool, Uploads | None] | None = None
        """`is_final` and `uploads` of the last update that succeeded."""
        self._retry_at = inf
        self.players: Sequence[Player] = ()
        """The players of the edition that the site shows."""

    def report_if_ended(self, settings: Settings) -> bool:
        """If the final has been played, publish it, tell the organizer, and return true."""
        last = self._editions.last()
        if not (last and ends_the_ladder(last.run.folder, settings.closes)):
            return False
        if self._output.publication.edition is not None:  # Or `publish` has put a later run there.
            self._publish(last)
        self._listener.warn(
            f"The ladder has ended with its final edition, {last.number}. To add late work to it, "
            "give --final again."
        )
        return True

    def update(
        self, settings: Settings, is_final: bool, uploads: Uploads | None = None
    ) -> set[Path]:
        """Play and publish what has changed. Return the files that are still being copied.

        If the deadline has moved since the final, the first change opens the ladder again.
        """
        # A server has already read these two whole, even if an editor keeps them open.
        watched = replace(settings, file=None, roster=None) if uploads else settings
        stamps = arrivals.look(watched, self._imported)
        is_as_before = stamps == self._stamps and (is_final, uploads) == self._asked
        has_arrived = self._waiting and self._waiting - arrivals.unfinished(stamps)
        if is_as_before and not has_arrived and time.monotonic() < self._retry_at:
            return self._waiting
        last = self._editions.last()
        if last:  # First, so that the site has it even if the next edition fails.
            self._publish(last)
        final = _final_to_add_to(last, settings, is_final)
        with own_cache(self._output.own / "cache") as cache:
            prepare = partial(self._prepare, settings, last, is_final, uploads)
            spec, stamps, arriving = self._when_at_rest(prepare, watched, stamps, is_final)
        if not spec:
            return arriving
        if final:
            versions.require_same_final(spec, final.run.spec, only_submissions=bool(uploads))
        changes = _changes_since(last, spec)
        if is_final and not final and last and last.is_final and not changes:
            # Only the deadline has moved, which is no reason for other grades.
            mark_final(last.run.folder, _closed(settings))
        elif is_final and not final:
            self._publish(last := self._play_final(spec, settings, last))
        elif changes:
            self._listener.inform(one_line(f"A new edition: {'; '.join(changes)}.", 1000))
            self._publish(last := self._play(spec, settings, last, is_final))
        elif last and not self._asked:
            self._listener.inform(f"Nothing has changed since edition {last.number}.")
        cache.remove_unused()  # Only now, or a failed edition would lose the working versions.
        self._imported = [Path(path) for p in runnable(spec.players) for path in p.snapshot.texts]
        self._stamps, self._waiting = stamps, arriving & stamps.keys()
        self._asked, self.players = (is_final, uploads), last.run.spec.players if last else ()
        is_whole = not any(player.was_not_run for player in self.players)
        self._retry_at = inf if is_whole else time.monotonic() + _NOT_RUN_SECONDS
        return self._waiting

    def _when_at_rest(
        self,
        prepare: Callable[[set[Path]], RunSpec],
        settings: Settings,
        stamps: dict[Path, arrivals.Stamp],
        is_final: bool,
    ) -> tuple[RunSpec | None, dict[Path, arrivals.Stamp], set[Path]]:
        """Take in the files that are at rest. Return the run, their stamps, and the others."""
        if stamps != self._stamps or self._waiting:
            time.sleep(arrivals.QUIET_SECONDS)
        now = arrivals.look(settings, self._imported)
        arriving = arrivals.changed(stamps, now) | arrivals.unfinished(now)
        folders = arrivals.submissions_folders(settings)
        while True:
            if is_final and arriving:
                raise ArenaError(
                    f"{one_line(min(arriving).name)} is still being copied, and the final edition "
                    "cannot be played twice. Try again when it is whole, or remove it."
                )
            for path in sorted(arriving & now.keys()):
                self._listener.inform(one_line(f"{path.name} is still being copied."))
            # Only among submissions can one player wait while the others play.
            if any(path.parent not in folders for path in arriving):
                return None, now, arriving
            spec = prepare(arriving)
            stamps, now = now, arrivals.look(settings, self._imported)
            if (meanwhile := arrivals.changed(stamps, now)) <= arriving:
                return spec, now, arriving
            arriving |= meanwhile

    def _prepare(
        self,
        settings: Settings,
        last: Edition | None,
        is_final: bool,
        uploads: Uploads | None,
        arriving: set[Path],
    ) -> RunSpec:
        """Return the next edition, with each player in the version that is to play."""
        previous = last.run if last else self._editions.unfinished(last)
        out = self._editions.next_folder(last)
        prepare = partial(prepare_run, settings, {}, self._listener, out=out, previous=previous)
        spec = prepare(arriving=arriving, uploads=uploads.hand_ins() if uploads else None)
        players: Sequence[Player] = spec.players
        if final := _final_to_add_to(last, settings, is_final):
            players = versions.with_final_versions(spec, final.run.spec)
        elif last:
            players = versions.with_working_versions(spec, last.run.spec, is_final)
        if tuple(players) != spec.players:
            spec = prepare(players=players)
        if uploads:
            spec = replace(spec, roster=uploads.roster, pseudonym_key=uploads.pseudonym_key)
        return spec

    def _play_final(self, spec: RunSpec, settings: Settings, last: Edition | None) -> Edition:
        """Use new deals, since an author could have resubmitted until the deals were lucky."""
        if last:
            conditions = replace(spec.conditions, phase=spec.conditions.phase + 1)
            spec = replace(spec, conditions=conditions)
        self._listener.inform("The final edition, with new deals for everyone.")
        return self._play(spec, settings, last, is_final=True)

    def _play(
        self, spec: RunSpec, settings: Settings, last: Edition | None, is_final: bool
    ) -> Edition:
        if not last:
            self._output.require_related(spec, settings.home)
        for player in spec.players:
            if player.submission and (reason := player.submission.rejected):
                self._listener.warn(f"{player.name} plays its last working version: {reason}")
        begun = self._editions.unfinished(last)
        if not begun or any(_changes(begun.spec, spec)):
            self._editions.discard_unfinished(last)
            begun = None
        if begun:
            resume.update_roster(begun, spec)
        has_same_deals = not is_final or _final_to_add_to(last, settings, is_final)
        try:
            summary = play_run(
                spec,
                self._listener,
                advice=lambda _: _ADVICE,
                out=self._editions.next_folder(last),
                resume=begun,
                reuse=last.run if last and has_same_deals else None,
                place=settings.place,
            )
        except ArenaError:
            if begun and SavedRun(begun.folder).count == begun.count:  # It may be past resuming.
                self._editions.discard_unfinished(last)
            raise
        return self._editions.finish(summary, last, is_final, _closed(settings))

    def _publish(self, edition: Edition) -> None:
        """Do nothing if the site already shows this edition."""
        shown = self._output.publication
        is_shown = (shown.hidden, shown.edition) == (self._hidden, edition.number)
        if not (is_shown and self._output.is_whole):
            if edition.run.game_copy.exists():  # The organizer may have edited the game since.
                edition.run.with_game(edition.run.game_copy)
            projection = Projection(edition.run, self._hidden)
            history, notes = public_history(edition, projection), versions.notes(edition)
            about = LadderEdition(edition.number, edition.is_final, edition.notice, history, notes)
            publish(projection, self._output, self._listener, about)
            page = self._output.folder / PUBLIC / "index.html"
            kind = "the final one" if edition.is_final else "for practice until the final"
            self._listener.inform(f"Edition {edition.number} is in {page} ({kind})")
        self._editions.remove_old(edition)


def _closed(settings: Settings) -> datetime | None:
    return settings.closes if settings.has_closed else None


def _final_to_add_to(last: Edition | None, settings: Settings, is_final: bool) -> Edition | None:
    return last if is_final and last and ends_the_ladder(last.run.folder, settings.closes) else None


def _changes_since(last: Edition | None, spec: RunSpec) -> list[str]:
    if not last:
        return ["the ladder begins"]
    changes = list(_changes(last.run.spec, spec)) or [
        f'"{name}" can now be run' for name in versions.runnable_again(spec, last.run.spec)
    ]
    if last.run.spec.roster != spec.roster:
        changes.append("the roster has changed")
    return changes


def _changes(old: RunSpec, new: RunSpec) -> Iterator[str]:
    """Name what changes the games, or else what changes only the site and the feedback."""
    if changes := resume.changes(old, new):
        yield from changes
        return
    if old.name != new.name:
        yield "the tournament's name has changed"
    before = {player.name: _handed_in(player) for player in old.players}
    for player in new.players:
        if before.get(player.name, _handed_in(player)) != _handed_in(player):
            yield f'"{player.name}" has handed in other files'


def _handed_in(player: Player) -> object:
    """A submission with no copy has no hash, so its reason stands in."""
    is_refused = player.submission and not player.submission.copy
    reason = player.exclusion.message if player.exclusion and is_refused else ""
    return player.submission, player.origin, player.passed_over, reason
