"""A strategy that misbehaves forfeits its own games, and nothing else happens."""

import re
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import arena
from driving import (
    BOTS,
    SMALL,
    bot,
    flat,
    log,
    play,
    require_sandbox,
    strategy,
    tournament,
    write,
)
from in_process import invoke, processes
from shortcuts import crowded_core, short_wall_clock

pytestmark = [pytest.mark.slow, pytest.mark.processes("players", reports=False)]

FAULTS = {
    "loops": ("timeout", "used more than its 0.2 s of processor time"),
    "loops_in_c": ("timeout", "processor time"),
    "catches_everything": ("timeout", "processor time"),
    "just_late": ("timeout", "processor time"),
    "leaves_a_thread": ("timeout", "processor time"),
    "sleeps": ("timeout", "wall clock"),
    "blocks_on_a_lock": ("timeout", "wall clock"),
    "asks_for_input": ("error", "raised EOFError"),
    "raises": ("error", "Bot object at 0x...>"),
    "system_exit": ("error", "raised SystemExit"),
    "keyboard_interrupt": ("error", "raised KeyboardInterrupt"),
    "recurses": ("error", "raised RecursionError"),
    "nasty_message": ("error", "ValueError: =1+1 [/bold]</script><script>"),
    "names_a_temporary_file": ("error", "directory: '<temporary>'"),
    "exits": ("crash", "crashed (exit status 3)"),
    "segfaults": ("crash", "crashed (Segmentation fault"),
    "fills_its_folder": ("memory", "temporary files"),
    "returns_none": ("illegal_move", "None is not a move"),
    "returns_text": ("illegal_move", "'shoot A1' is not a move"),
    "off_the_board": ("illegal_move", "shoot (-1, 40): the square is off the board"),
    "own_frog": ("illegal_move", "the player's own frog"),
    "numbered_square": ("illegal_move", "already shows a number"),
    "writes_rubbish": ("illegal_move", "malformed reply"),
    "endless_line": ("illegal_move", "malformed reply"),
}
UNFIT = {
    "import_error": "No module named 'no_such_module'",
    "hangs_on_import": "used more than its 1 s",
    "no_method": 'Bot has no choose_move method. Is "chose_move" meant',
    "misspelled": 'takes "rgn", which is not on offer. Did you mean "rng"?',
    "other_game": "does not play this game",
}
GOOD = ["deducer", "scatter"]
LIMITS = {"move_seconds": 0.2, "startup_seconds": 1}


def against_scatter(player, isolation="process", games=2, limits=None, rules=None):
    document = tournament(player, "scatter", games_per_pair=games, limits=limits, rules=rules)
    return arena.run(document, isolation=isolation, workers=1)


class TestOneTournamentWithThemAll:
    @pytest.fixture(scope="class")
    @classmethod
    def zoo(cls, tmp_path_factory):
        require_sandbox()
        folder = tmp_path_factory.mktemp("zoo")
        faulty = [bot(f"faulty/{name}") for name in FAULTS]
        unfit = [bot(f"unfit/{name}") for name in UNFIT]
        rejects = bot("harmless/plain", name="rejects", params={"depth": 3})
        field = {"strategy": "deducer", "baseline": True}, "scatter", *faulty, *unfit, rejects
        document = tournament(*field, format="gauntlet", games_per_pair=2, limits=LIMITS)
        with processes("players"), short_wall_clock():
            output = invoke("run", write(document, folder / "t.toml"), "--out", folder / "run")
        return arena.load(folder / "run"), output.stdout

    @pytest.mark.parametrize("name", FAULTS)
    def test_each_fault_has_its_termination(self, zoo, name):
        games = zoo[0].games
        in_each_seat = games[games.player_1.eq(name) | games.player_2.eq(name)]
        assert len(in_each_seat) == 2
        for game in in_each_seat.itertuples():
            assert (game.termination, game.winner) == (FAULTS[name][0], "deducer")
            assert game.detail.startswith(f"{name} ") and FAULTS[name][1] in game.detail

    def test_the_good_players_are_never_blamed_and_play_as_if_alone(self, zoo):
        results, _ = zoo
        assert not results.player_games.query("player in @GOOD").forfeited.any()
        numbers = list(results.games.query("player_1 in @GOOD and player_2 in @GOOD").game)
        alone = arena.run(tournament(*GOOD, games_per_pair=2), workers=1)
        assert list(results.moves(numbers).move) == list(alone.moves().move)

    @pytest.mark.parametrize(
        ("name", "why"), [*UNFIT.items(), ("rejects", 'takes no param "depth"')]
    )
    def test_a_strategy_that_cannot_load_is_excluded(self, zoo, name, why):
        results, output = zoo
        player = results.players.set_index("player").loc[name]
        assert player.status == "did_not_start"
        assert why in player.reason
        assert why in flat(output)
        assert name not in set(results.standings.player)

    def test_the_forfeits_table_points_to_a_log_with_the_traceback(self, zoo):
        results, output = zoo
        assert "logs/raises.log" in output
        lines = log(results, "raises").splitlines()
        assert all(line.startswith("[game ") for line in lines)
        assert any('raises.py", line 3, in choose_move' in line for line in lines)
        assert "segfaults.py" in log(results, "segfaults")

    @pytest.mark.parametrize("name", ["loops", "loops_in_c", "sleeps", "blocks_on_a_lock"])
    def test_a_timeout_has_its_line_in_the_log_and_is_the_slowest_move(self, zoo, name):
        results, _ = zoo
        last = len((BOTS / f"faulty/{name}.py").read_text().splitlines())
        frames = re.findall(r'File ".*/(.*)", line (\d+), in (.*)', log(results, name))
        assert [(file, function) for file, _, function in frames].count(
            (f"{name}.py", "choose_move")
        ) == 2
        assert int(frames[0][1]) in (last - 1, last)
        assert "main.py" not in log(results, name)
        assert results.timing.set_index("player").max_seconds[name] > LIMITS["move_seconds"]

    def test_a_stuck_import_has_its_line_in_the_log(self, zoo):
        assert re.search(r'import.py", line \d+, in <module>', log(zoo[0], "hangs_on_import"))

    def test_a_message_stays_one_line_of_plain_text(self, zoo):
        results, output = zoo
        assert "\x1b" not in output + log(results, "nasty_message")
        assert "[/bold]" in output
        assert "<script>alert" not in (results.folder / "report.html").read_text()
        table = (results.folder / "games.csv").read_text()
        assert len(table.splitlines()) == len(results.games) + 1
        assert (
            not pd.read_csv(results.folder / "games.csv").detail.dropna().str.match("[-=+@]").any()
        )


@pytest.mark.parametrize(
    "isolation",
    # With no child, it is the worker that keeps a strategy from its standard input.
    [pytest.param("none", marks=pytest.mark.processes("all", reports=False)), "process"],
)
def test_faults_forfeit_in_both_seats_at_the_weaker_levels_too(isolation):
    names = "raises", "keyboard_interrupt", "asks_for_input", "own_frog", "just_late"
    field = [{"strategy": "scatter", "baseline": True}, *(bot(f"faulty/{n}") for n in names)]
    document = tournament(*field, format="gauntlet", limits=LIMITS)
    results = arena.run(document, isolation=isolation, workers=1)
    for name in names:
        games = results.games[results.games.player_1.eq(name) | results.games.player_2.eq(name)]
        assert list(games.termination) == [FAULTS[name][0]] * 2
        assert list(games.winner) == ["scatter"] * 2
        assert sorted(games.moves) == [0, 1]  # A late move is in neither this game nor the next.
        assert FAULTS[name][1] in games.detail.iloc[0]
    assert results.timing.set_index("player").max_seconds["just_late"] > LIMITS["move_seconds"]


def test_the_place_of_a_timeout_survives_a_time_bank_and_a_flood_of_output():
    player = strategy("zoë", move="print('x' * 99_000); time.sleep(99)")
    results = play(player, games=1, limits={"game_seconds": 0.3})
    assert 'zoë.py", line 7, in choose_move' in log(results, "zoë")
    assert list(results.games.detail) == ["zoë ran out of its time bank of 0.3 s"]


def test_endless_allocation_is_a_memory_fault():
    document = tournament(
        bot("faulty/allocates"), "scatter", limits={"memory_mb": 100, "move_seconds": 20}
    )
    assert set(arena.run(document).games.detail) == {
        "allocates used more than its 100 MB of memory"
    }


def test_dying_on_the_opponents_turn_is_a_crash_at_ones_own():
    players = bot("faulty/dies_between_turns"), bot("harmless/ponders", params={"idle": 0.6})
    games = arena.run(tournament(*players)).games
    assert list(games.detail) == ["dies_between_turns crashed (exit status 4)"] * 2
    assert list(games.moves) == [2, 3]


def test_thinking_on_the_opponents_turn_is_charged():
    Path("sly.py").write_text(
        (BOTS / "faulty/leaves_a_thread.py").read_text().replace("sleep(2)", "sleep(0)")
    )
    document = tournament(
        "sly.py", bot("harmless/ponders", params={"idle": 0.3}), limits={"move_seconds": 0.05}
    )
    assert set(arena.run(document).games.detail) == {
        "Bot used more than its 0.05 s of processor time"
    }


def test_a_busy_machine_forfeits_nobody():
    """Each move needs 0.04 s of its 0.1 s, and gets a quarter of a core."""
    player = bot("harmless/ponders", params={"busy": 0.04})
    with crowded_core(3):
        results = play(player, games=1, limits={"move_seconds": 0.1}, rules={"max_moves": 4})
    assert list(results.games.termination) == ["move_limit"]


def test_printing_does_not_hold_back_the_wall_clock():
    with short_wall_clock():
        games = against_scatter(bot("faulty/chatters"), games=1, limits={"move_seconds": 0.3}).games
    assert games.detail[0] == "chatters gave no answer within the wall clock's 0.9 s"


def test_memory_is_watched_on_the_opponents_turn():
    waits = bot("harmless/ponders", name="waits", params={"idle": 1.5})  # By name, it is second.
    players = bot("faulty/swells_between_turns"), waits
    document = tournament(
        *players, games_per_pair=1, limits={"memory_mb": 60}, rules={"max_moves": 4}
    )
    assert (
        arena.run(document).games.detail[0]
        == "swells_between_turns used more than its 60 MB of memory"
    )


def test_a_deeply_nested_temporary_folder_is_cleared_away(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=tmp_path))
    assert against_scatter(bot("faulty/burrows"), games=1).games.winner[0] == "scatter"
    assert list(Path(tempfile.tempdir).iterdir()) == []


def test_importing_has_a_limit_of_its_own():
    with short_wall_clock():
        results = against_scatter(bot("harmless/slow_import"), limits={"move_seconds": 0.1})
    assert set(results.games.termination) == {"finished"}


def test_a_flood_of_output_is_capped_and_plays_on():
    results = against_scatter(bot("harmless/floods"), games=18, rules=SMALL)
    assert set(results.games.termination) == {"finished"}
    text = log(results, "floods")
    assert len(text.encode()) < 1_001_000
    assert "[game 1] [move 0] \\xff\\x1b[2J+shoot A1\\x00" in text
    assert "[game 1] [move 0] (output is capped" in text
    assert "This log is capped at 1 MB" in text


def test_tampering_changes_nothing_for_the_referee():
    honest = against_scatter(bot("harmless/plain", name="bot"))
    tampered = against_scatter(bot("harmless/tampers", name="bot", params={"squares": [1]}))
    pd.testing.assert_frame_equal(tampered.games, honest.games)


def test_sets_and_global_generators_repeat_from_the_seed():
    first, second = (against_scatter(bot("harmless/uses_globals")).moves() for _ in range(2))
    assert len(first) > 20
    pd.testing.assert_frame_equal(first, second)


def test_numpy_is_seeded_wherever_it_is_imported():
    move = "import numpy; print(numpy.random.random())"
    options = {"games": 1, "rules": {"max_moves": 2}, "limits": {"move_seconds": 30}}
    early, late = (
        log(play(strategy("bot", top=top, move=move), **options), "bot")
        for top in ("import numpy", "")
    )
    assert "[move 1] 0." in late and late == early


def test_a_fault_in_game_over_is_logged_and_changes_no_result():
    results = against_scatter(bot("harmless/fails_afterward"))
    assert set(results.games.termination) == {"finished"}
    assert f"[game 2] final score {results.games.score_2[1]}\n" in log(results, "fails_afterward")
    assert "[game 2] crash: crashed" in log(results, "fails_afterward")


def test_with_fewer_than_two_starters_nothing_is_played():
    done = invoke("run", write(tournament(bot("unfit/import_error"), "scatter")), status=1)
    assert "import_error did not start: it raised ModuleNotFoundError" in done.stderr
    assert not Path("results").exists()
