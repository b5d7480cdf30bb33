"""A whole tuning: check the players, search, and test the best setting on new deals."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from arena.authoring.tuning.candidates import Candidate, is_trial_name
from arena.authoring.tuning.comparison import Comparison, compare
from arena.authoring.tuning.games import Games
from arena.authoring.tuning.space import Choices, Space, checked_space
from arena.errors import ArenaError, InputError
from arena.players.naming import free_name
from arena.players.player import Player
from arena.referee.record import Record
from arena.referee.seat import Cause
from arena.results.storage import folders
from arena.results.storage.logs import LogEntry, Logs
from arena.results.storage.run_spec import Revision, RunSpec
from arena.results.summary import Summary
from arena.runner import dispatch, interrupts
from arena.runner.duel import as_duel, how_to_resume
from arena.runner.listener import Listener
from arena.runner.match import prepare_match, with_distinct_names
from arena.runner.paired_games import require_whole_pairs
from arena.runner.recording import writing_to
from arena.runner.run import play_run
from arena.runner.workers.pool import WorkerPool, local_pool
from arena.runner.workers.state import Variants
from arena.runner.workers.tasks import LoadCheck
from arena.tournament.config.settings import Tournament, checked_games
from arena.tournament.formats.duel import DuelFormat

if TYPE_CHECKING:
    from arena.authoring.tuning.search import Search

DEFAULT_GAMES = 4000
_DEFAULTS, _BEST = "defaults", "best"
_MOST_WARNINGS = 3
_SAME_MOVES_GAMES = 30
_COMPARISON_SHARE = 4  # Each side plays 1/4 as many games as the search.


class TuningListener(Listener, Protocol):
    """The events of a search, beside those of the duel that follows it."""

    def searching(self, search: "Search") -> AbstractContextManager[Callable[[], None]]:
        """The search lasts as long as this context, whose value is called after each game."""

    def trials_changed(self, folder: Path, search: "Search", best: Candidate | None) -> None:
        """The trials are at a point where they can be saved."""


class Tuned(NamedTuple):
    folder: Path
    spec: RunSpec
    search: "Search"
    best: Candidate
    opponents: list[Player]
    opponents_forfeits: int
    same_moves_in: int
    """If the best and the defaults made the same moves in some new games, how many."""
    against_defaults: Summary | Comparison
    """A duel, where two play against each other."""


def run_tuning(
    player: object,
    params: object,
    against: Sequence[object],
    listener: TuningListener,
    *,
    games: int,
    config: Tournament | None,
    out: folders.Folder,
    **options: Any,
) -> Tuned:
    """The options are those of `arena tune`."""
    space, games = checked_space(params), checked_games("games", games)
    chosen = folders.unused(out)
    if hasattr(player, "choose_move") and not isinstance(player, type):
        name = type(player).__name__
        raise InputError(
            f"tune constructs the strategy with each setting, so give the class {name}."
        )
    entered = [player, *(against or [player])]
    spec = prepare_match(
        "tune", entered, config, listener, chosen, games_per_pair=games + games % 2, **options
    )
    require_whole_pairs(spec.conditions, "--games", games)
    opponents = list(spec.players[1 : len(entered)])
    spec, tables = _with_tables(spec, opponents)
    search = _new_search(spec, space, games, cycle=len(spec.seats) * len(tables))

    with interrupts.deferred(), local_pool(spec) as workers:
        with listener.status("Checking the players"):
            _check_players(spec, space, workers)
        with writing_to(chosen or Path(folders.RESULTS)):
            folder = folders.create(Path(spec.home), spec.name, chosen)
        faults = _Faults(folder, listener)

        def save_trials() -> None:
            listener.trials_changed(folder, search, search.choose())

        with _naming(folder), writing_to(folder):
            try:
                with listener.searching(search) as advance:
                    playing = Games(spec, tables, workers, partial(faults.on_game, advance))
                    search.run(playing.play, save_trials)
            finally:
                save_trials()
        if not (best := search.choose()):
            raise ArenaError(
                f"No setting can play: {search.candidates[0].name} {search.candidates[0].reason}\n"
                f"The trials and their tracebacks are in {folders.display_path(folder)}"
            )
        has_duel = len(spec.seats) == 2 and spec.is_competitive
        new_games = _SAME_MOVES_GAMES if has_duel else games / _COMPARISON_SHARE
        with _naming(folder), listener.status("Comparing the best with the defaults"):
            comparison = compare(partial(Games, spec, tables, workers), search, best, new_games)
    same = comparison.games if comparison.has_same_moves else 0
    with _naming(folder):
        # A long duel between two that play alike could only mislead.
        test = _duel(spec, best, same or games, folder, listener) if has_duel else comparison
    return Tuned(folder, spec, search, best, opponents, faults.opponents_forfeits, same, test)


def _new_search(spec: RunSpec, space: Space, games: int, cycle: int) -> "Search":
    try:
        from arena.authoring.tuning.search import Search
    except ModuleNotFoundError:
        raise ArenaError('Tuning needs Optuna. Install the extra: pip install ".[tune]"') from None
    fixed = spec.players[0].spec.params
    search = Search(space, games, cycle, spec.conditions.seed, fixed, spec.conditions.paired)
    if games < search.fewest_games:
        raise InputError(f"--games must be at least {search.fewest_games} to compare any settings.")
    return search


def _with_tables(spec: RunSpec, opponents: Sequence[Player]) -> tuple[RunSpec, list[list[str]]]:
    """Give each opponent a table, with a copy of it in every seat but the candidate's."""
    copies = len(spec.seats) - 1
    field = [each for each in opponents for _ in range(copies)]
    renamed = [
        replace(each, name=f"{each.name} (entered)") if is_trial_name(each.name) else each
        for each in (spec.players[0], *field)
    ]
    players = with_distinct_names(renamed)
    names = [each.name for each in players[1:]]
    tables = [names[start : start + copies] for start in range(0, len(names), copies)]
    return replace(spec, players=tuple(players), revisions={}), tables


def _check_players(spec: RunSpec, space: Space, workers: WorkerPool) -> None:
    loads, base = dispatch.load_check(workers, spec.names), spec.players[0]
    for player in (dispatch.with_exclusion(player, loads) for player in spec.players):
        if player.exclusion:
            advice = "For a traceback, run: arena check PLAYER"
            if player.name == base.name:
                advice = f"It must play as it is entered, since those are the defaults. {advice}"
            raise ArenaError(f"{player.name} cannot start: {player.exclusion.message}\n{advice}")
    some = {k: v.options[0] if isinstance(v, Choices) else v.low for k, v in space.items()}
    probe = free_name("a trial", spec.names)
    check = LoadCheck(probe, Variants(base.name, {probe: some}))
    for entry in dispatch.run_task(workers, check).log:
        if entry.forfeit and entry.forfeit.cause is Cause.UNKNOWN_PARAM:
            raise InputError(f"{base.name} {entry.forfeit.reason}")


class _Faults:
    """Logs the first fault of each trial and opponent, and warns of the first few."""

    def __init__(self, folder: Path, listener: TuningListener) -> None:
        self._folder, self._listener = folder, listener
        self._logged: set[str] = set()
        self.opponents_forfeits = 0

    def on_game(
        self,
        advance: Callable[[], None],
        candidate: Candidate,
        record: Record,
        log: Sequence[LogEntry],
    ) -> None:
        advance()
        if any(record.players[forfeit.seat] != candidate.name for forfeit in record.forfeits):
            self.opponents_forfeits += 1
        for forfeit in record.forfeits:
            if (name := record.players[forfeit.seat]) not in self._logged:
                self._logged.add(name)
                logs = Logs(self._folder, [name])
                logs.create_folder()
                logs.add(entry for entry in log if entry.player == name)
                setting = f" ({candidate.setting})" if name == candidate.name else ""
                self._warn(f"{name}{setting}{forfeit.detail.removeprefix(name)}")

    def _warn(self, text: str) -> None:
        if len(self._logged) <= _MOST_WARNINGS:
            self._listener.warn(text)
        elif len(self._logged) == _MOST_WARNINGS + 1:
            self._listener.warn("More forfeits follow. They are in trials.csv and logs/.")


@contextmanager
def _naming(folder: Path) -> Iterator[None]:
    """Say where the trials are, if the tuning ends early."""
    kept = f"The trials so far are in {folders.display_path(folder)}"
    try:
        yield
    except KeyboardInterrupt as stop:
        raise interrupts.Interrupted(folder, f"{kept}\n{stop}".strip()) from None
    except ArenaError as error:
        raise ArenaError(f"{error}\n{kept}") from error


def _duel(
    spec: RunSpec, best: Candidate, games: int, folder: Path, listener: TuningListener
) -> Summary:
    """The deals are new, since a duel's seeds include the names and the search's did not."""
    base = spec.players[0]
    players = base.with_params(_BEST, best.params), base.with_params(_DEFAULTS, {})
    revisions = {player.name: Revision(player.identity, 0) for player in players}
    spec = replace(spec, name="duel", players=players, revisions=revisions)
    spec = as_duel(spec, DuelFormat(games, (_BEST, _DEFAULTS)))
    listener.inform(f"The best is {best.setting}. It now duels the defaults, on new deals.")
    return play_run(spec, listener, advice=partial(how_to_resume, spec), out=folder / "duel")
