"""Large players on a small machine. The pools are real, and the processes only have a size."""

import threading
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from arena.players.player import Exclusion, ExclusionKind
from arena.players.seats import pool as seat_pool
from arena.players.seats.hosted import HostedSeat
from arena.players.seats.pool import Holdings, SeatPool
from arena.runner import dispatch
from arena.runner.workers import pool as worker_pool
from arena.runner.workers.tasks import BlockResult, LoadCheck, LoadResult, PlayBlock
from arena.sandbox.limits import MB
from arena.tournament.formats.round_robin import RoundRobin
from driving import match
from simulated import names

TEN = dict.fromkeys(names(10), 100)


class Machine:
    """Its `room` is three quarters of its memory. All sizes are in MB."""

    def __init__(self, monkeypatch):
        self.monkeypatch = monkeypatch
        self.running, self.games = set(), []
        self.imports = self.peak = self.held_by_others = 0
        self.turn = threading.Lock()

    def held(self):
        return sum(self.sizes[seat.name] for seat in list(self.running))

    def spec(self, sizes, room, workers=1, paired=False):
        self.sizes, total = sizes, room * MB * 4 // 3 + 1
        patch = self.monkeypatch.setattr
        patch(seat_pool, "usable_bytes", lambda: total)
        patch(seat_pool, "free_bytes", lambda: total - (self.held() + self.held_by_others) * MB)
        patch(SeatPool, "_new_seat", lambda _, player: SizedSeat(self, player.name))
        patch(worker_pool, "WorkerProcess", lambda spec: Worker(self, spec))
        spec = match("random", "scatter", isolation="process")
        limits = replace(spec.conditions.limits, memory_mb=200)
        return replace(
            spec,
            players=tuple(replace(spec.players[0], name=name) for name in sizes),
            conditions=replace(spec.conditions, paired=paired, limits=limits),
            workers=workers,
        )

    def run(self, sizes, room, games_per_pair=2, **options):
        spec = self.spec(sizes, room, **options)
        with worker_pool.local_pool(spec) as pool:
            loads = dispatch.load_check(pool, spec.names)
            field = [name for name, load in loads.items() if not load.exclusion]
            stored = SimpleNamespace(count=0, secret="")
            self.planned = list(RoundRobin(games_per_pair).next_blocks(field, stored))
            list(dispatch.play_blocks(pool, self.planned))
            self.playing_workers = pool.size()
        assert sorted(self.games) == sorted(game for block in self.planned for game in block)


class SizedSeat(HostedSeat):
    has_process = True
    resident_bytes = 0
    choose_move = game_over = take_output = None

    def __init__(self, machine, name):
        self.machine, self.name = machine, name

    def begin(self):
        machine = self.machine
        machine.imports += self not in machine.running
        machine.running.add(self)
        machine.peak = max(machine.peak, machine.held())
        self.resident_bytes = machine.sizes[self.name] * MB

    def close(self):
        self.machine.running.discard(self)


class Worker:
    def __init__(self, machine, spec):
        self.machine, self.holdings = machine, Holdings()
        self.seat_pool = SeatPool(spec.players, spec.conditions, None, spec.workers)

    def run(self, task, workers, sizes):
        threading.Event().wait(0.002)  # As in a real game, the queue fills up meanwhile.
        with self.machine.turn:
            assert all(size == self.machine.sizes[name] * MB for name, size in sizes.items())
            self.seat_pool.expect(workers, sizes)
            result = self.answer(task)
            self.holdings = self.seat_pool.holdings()
        return result

    def answer(self, task):
        if isinstance(task, LoadCheck):
            [seat] = self.begin([task.name])
            if self.machine.sizes[task.name] < 200:
                return LoadResult(task.name, None, [])
            seat.close()
            return LoadResult(task.name, Exclusion(ExclusionKind.FAILED, "it is too large"), [])
        if isinstance(task, PlayBlock):
            for game in task.block:
                self.begin(game.players)
            self.machine.games += task.block
            return BlockResult(task.block, {}, [], [], {}, {})
        return task.run(self)

    def begin(self, players):
        with self.seat_pool.seated(players) as seats:
            for seat in seats.values():
                seat.begin()
        return seats.values()

    def stop(self):
        pass

    close = stop


@pytest.fixture
def machine(monkeypatch):
    return Machine(monkeypatch)


@pytest.mark.parametrize("workers", [1, 2, 4])
@pytest.mark.slow
def test_with_room_for_all_a_worker_imports_each_player_once(machine, workers):
    machine.run(dict.fromkeys(names(10), 150), room=1800 * workers, workers=workers)
    assert machine.imports <= 10 * workers


def test_with_room_for_all_the_games_go_in_the_formats_order(machine):
    machine.run(TEN, room=1000)
    assert machine.games == [game for block in machine.planned for game in block]


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("workers", [1, 2, 16])
@pytest.mark.slow
def test_the_processes_never_outgrow_the_room(machine, workers, paired):
    machine.run(TEN, room=500, workers=workers, paired=paired)
    assert 400 <= machine.peak <= 500


def test_a_pair_with_no_room_for_both_sides_processes_takes_turns(machine):
    machine.run(dict.fromkeys(names(3), 100), room=300, paired=True)
    assert machine.peak == 300


def test_a_worker_makes_room_for_a_large_player_that_only_another_has_seen(machine):
    worker = Worker(machine, machine.spec({**dict.fromkeys(names(4), 10), "large": 80}, room=100))
    worker.begin(["p00", "p01"])
    worker.begin(["p02", "p03"])
    worker.seat_pool.expect(1, {"large": 80 * MB})
    worker.begin(["p00", "large"])
    assert worker.seat_pool.holdings().loaded == {"p00", "p03", "large"}


def test_what_other_programs_hold_is_no_part_of_the_room(machine):
    machine.held_by_others = 800
    machine.run(TEN, room=1050)  # Of 1,400 MB, 600 are free.
    assert machine.peak == 400


def test_a_player_that_is_excluded_for_its_size_keeps_no_worker_idle(machine):
    machine.run({**dict.fromkeys(names(3), 10), "huge": 200}, room=400, workers=4)
    assert machine.playing_workers == 4


@pytest.mark.slow
def test_with_room_for_half_loaded_players_go_first_and_the_run_stays_balanced(machine):
    machine.run(TEN, room=500, games_per_pair=20)
    assert machine.imports < 0.7 * len(machine.planned)  # In order, each block would need one.
    planned = [game for block in machine.planned for game in block]
    block_of_game = {game: n for n, block in enumerate(machine.planned) for game in block}
    played = list(dict.fromkeys(block_of_game[game] for game in machine.games))
    assert all(max(played[: place + 1]) <= n + 20 for place, n in enumerate(played))
    at_half = Counter(name for game in machine.games[: len(planned) // 2] for name in game.players)
    assert len(at_half) == 10
    assert max(at_half.values()) <= 2 * min(at_half.values())


def test_who_stays_loaded_after_the_load_check_does_not_follow_from_the_names(machine):
    checked = []
    answer = Worker.answer
    machine.monkeypatch.setattr(
        Worker, "answer", lambda *call: checked.append(call[1]) or answer(*call)
    )
    machine.run(dict.fromkeys(names(15), 1), room=500, games_per_pair=1)
    order = [task.name for task in checked if isinstance(task, LoadCheck)]
    assert order != sorted(order) == names(15)
