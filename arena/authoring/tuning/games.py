"""Playing the candidates' games on a run's workers.

Each candidate gets its own process, since a class may cache what it computed from other params.
These games are not stored, because only the closing duel is evidence.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from arena.authoring.tuning.candidates import Candidate
from arena.referee.record import Record
from arena.results.storage.logs import LogEntry
from arena.results.storage.run_spec import RunSpec
from arena.runner import dispatch
from arena.runner.workers.pool import WorkerPool
from arena.runner.workers.state import Variants
from arena.runner.workers.tasks import PlayBlock
from arena.tournament.formats.blocks import LONGEST_BLOCK, Block, Pairing
from arena.tournament.formats.matches import GameDigest

OnGame = Callable[[Candidate, Record, Sequence[LogEntry]], None]


class Games:
    """Game n has the same seat, opponent and deal for every candidate."""

    def __init__(
        self, spec: RunSpec, tables: Sequence[Sequence[str]], workers: WorkerPool, on_game: OnGame
    ) -> None:
        """The first of the spec's players is tuned. A table has an opponent for each other seat."""
        self._spec, self._tables, self._workers, self._on_game = spec, tables, workers, on_game

    def play(self, candidates: Sequence[Candidate], games: int, skip: int = 0) -> None:
        """Play until each has that many results. The first `skip` deals are not used."""
        by_name, base = {each.name: each for each in candidates}, self._spec.players[0]
        params = {name: each.params for name, each in by_name.items()}
        task = partial(PlayBlock, same_deals=True, variants=Variants(base.name, params))
        blocks = (
            block
            for each in candidates
            for block in self._blocks(each.name, range(skip + len(each.results), skip + games))
        )
        waiting: dict[tuple[str, int], Record] = {}
        spread = dispatch.spread(self._workers, blocks)
        for result in dispatch.play_blocks(self._workers, spread, task=task):
            [name] = by_name.keys() & result.records[0].players
            candidate = by_name[name]
            for record in result.records:
                waiting[name, record.game] = record
                self._on_game(candidate, record, result.logs.get(record.game, []))
            # In the order of the deals, so that a stopped search can still compare them.
            while due := waiting.pop((name, skip + len(candidate.results) + 1), None):
                self._count(candidate, due)

    def _blocks(self, name: str, indexes: range) -> Iterator[Block]:
        seats, tables = len(self._spec.seats), len(self._tables)
        for number, table in enumerate(self._tables):
            own = [index for index in indexes if index // seats % tables == number]
            for start in range(0, len(own), LONGEST_BLOCK):
                yield [
                    Pairing(n + 1, n + 1, (*table[: n % seats], name, *table[n % seats :]))
                    for n in own[start : start + LONGEST_BLOCK]
                ]

    def _count(self, candidate: Candidate, record: Record) -> None:
        seat = record.players.index(candidate.name)
        values = record.scores if self._spec.rank_by == "score" else record.points
        candidate.results.append(values[seat])
        if self._spec.is_competitive:  # Otherwise a mean that never varies is exact.
            game = GameDigest.of(record)
            candidate.repeats.add(game.players, game.deal, game.play, game.moves, values[seat])
        if forfeit := record.forfeit_of(seat):
            candidate.forfeits += 1
            candidate.reason = candidate.reason or forfeit.detail.removeprefix(f"{candidate.name} ")
