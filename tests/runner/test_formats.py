"""Gauntlet, Swiss, knockout and adaptive runs, through the whole program."""

import json
import re
import signal
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.report import files
from arena.report.listener import ReportListener
from arena.results.storage.saved_run import SavedRun
from arena.tournament.config.settings import read_settings
from arena.tournament.formats.swiss import Swiss
from driving import (
    ROOT,
    SMALL,
    bot,
    cli,
    code_blocks,
    flat,
    log,
    require_sandbox,
    strategy,
    tournament,
    write,
)
from in_process import invoke, processes, stopped_after

pytestmark = pytest.mark.processes("none", reports=False)

SETTINGS = {
    "gauntlet": {"games_per_pair": 6},
    "swiss": {"games_per_pair": 3, "rounds": 4},
    "knockout": {"games_per_pair": 2},
    "adaptive": {"top": 2, "max_games": 160},
}
BROKEN = bot("unfit/import_error")
# Under isolation "none" its parent is the run's main process. A worker can play that many games
# before the first is stored, so it also waits for one.
KILLS_THE_RUN = """
Bot.games = getattr(Bot, "games", 0) + 1
if os.path.exists("kill-after") and Bot.games > int(open("kill-after").read()):
    import sqlite3
    if sqlite3.connect("run/games.sqlite").execute("SELECT 1 FROM games").fetchall():
        os.remove("kill-after")
        os.kill(os.getppid(), signal.SIGKILL)
"""


def randoms(names, **more):
    return [{"strategy": "random", "name": name, **more} for name in names]


def event(kind, *players, **settings):
    settings = {"isolation": "none", "workers": 1, **settings}
    return tournament(*players, format=kind, rules=SMALL, **settings)


def field(kind, end="pass"):
    """Seven players. The last two are a gauntlet's baselines."""
    player = strategy("bot", end=end)
    players = [{**player, "name": name} for name in "gfedcba"]
    if kind == "gauntlet":
        players[-2:] = [{**each, "baseline": True} for each in players[-2:]]
    return event(kind, *players, **SETTINGS[kind])


def csv(folder, name="games"):
    return Path(folder, f"{name}.csv").read_text()


def played(results):
    """Return the games without their numbers."""
    return {
        (record.round_number, record.players, json.dumps(record.setup), record.moves)
        for record in SavedRun(results.folder).records()
    }


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.slow
def test_the_games_are_the_same_on_two_workers_after_stops_and_with_reuse(kind, capsys):
    document = field(kind)
    whole = arena.run(document, out="whole")

    for option in ("out", "resume"):
        with stopped_after(len(whole.games) // 4), pytest.raises(KeyboardInterrupt):
            arena.run(document, workers=2, **{option: "run"})
    assert 0 < SavedRun(Path("run")).count < len(whole.games)
    resumed = arena.run(document, resume="run", workers=2)
    assert csv("run") == csv("whole")
    assert resumed.standings.equals(whole.standings)

    everyone = [{**each, "strategy": "bot.py"} for each in randoms("abcdefg")]
    earlier = arena.run(event("round_robin", *everyone, games_per_pair=4))
    reused = arena.run(document, reuse=earlier.folder)
    shared = played(earlier) & played(whole)
    assert f"Copied {len(shared)} games" in capsys.readouterr().err
    assert shared
    assert csv(reused.folder) == csv("whole")
    if kind == "gauntlet":
        assert shared == {game for game in played(whole) if game[0] <= 4}
    has_matches = "matches.csv" in files.table_writers(whole._summary)
    assert has_matches == (kind in ("swiss", "knockout"))


@pytest.mark.processes("all", reports=False)
@pytest.mark.slow
def test_a_format_with_stages_gives_the_same_games_on_real_workers_after_a_kill():
    document = field("swiss", end=KILLS_THE_RUN)
    with processes("none", reports=False):
        games = len(arena.run(document, out="whole").games)
    Path("kill-after").write_text(str(games // 4))
    cli("run", write(document), "--out", "run", "--workers", 2, status=-signal.SIGKILL)
    assert 0 < SavedRun(Path("run")).count < games
    arena.run(document, resume="run", workers=2)
    assert csv("run") == csv("whole")


@pytest.mark.slow
def test_a_round_robin_takes_only_those_games_of_a_swiss_that_are_seated_as_its_own(capsys):
    players = randoms("abcdef")
    swiss = arena.run(event("swiss", *players, games_per_pair=1))
    fresh = arena.run(event("round_robin", *players))
    reused = arena.run(event("round_robin", *players), reuse=swiss.folder)
    assert csv(reused.folder) == csv(fresh.folder)
    shared = len(played(swiss) & played(fresh))
    assert 0 < shared < 9
    assert f"Copied {shared} games" in capsys.readouterr().err


def test_each_stage_brings_its_own_lines_of_the_logs():
    document = event("swiss", strategy("talker", end="print('over')"), *randoms("abc"))
    first = arena.run(document, isolation="process")
    again = arena.run(document, isolation="process", reuse=first.folder)
    assert log(again, "talker") == log(first, "talker")
    assert log(again, "talker").count("over") == 4


class TestSeeding:
    PLAYERS = "random", "scatter", "deducer"

    @pytest.fixture(autouse=True)
    def heats(self):
        return arena.run(event("round_robin", *self.PLAYERS, BROKEN, games_per_pair=6), out="heats")

    def cup(self, *more, seeding="heats", **settings):
        return event("knockout", *self.PLAYERS, *more, seeding=seeding, **settings)

    @pytest.mark.slow
    def test_the_standings_give_the_seeds_and_the_qualifiers(self, heats):
        mended = {"strategy": "random", "name": BROKEN["name"]}
        results = arena.run(write(self.cup(mended, seeding="../heats", top=2), "cup/t.toml"))
        seeds = json.loads((results.folder / "run.json").read_text())["knockout"]["seeds"]
        assert seeds == [*heats.standings.player, BROKEN["name"]]
        assert results.matches[["player_1", "player_2"]].to_numpy().tolist() == [seeds[:2]]

    @pytest.mark.slow
    def test_no_deal_is_dealt_again_with_the_same_seed_or_with_reuse(self, heats, capsys):
        def deals(results):
            return {game[:3] for game in played(results)}

        cup = arena.run(self.cup(), out="cup", reuse="heats")
        assert "gets new deals when it is seeded" in capsys.readouterr().err
        final = arena.run(self.cup(seeding="cup"))
        assert not deals(cup) & deals(heats)
        assert not deals(final) & (deals(cup) | deals(heats))

        after = arena.run(event("round_robin", *self.PLAYERS), reuse="cup")
        assert deals(after) & deals(cup)
        assert not deals(after) & deals(heats)
        assert csv(arena.run(self.cup(), resume="cup").folder) == csv("cup")

    @pytest.mark.slow
    def test_a_player_that_changed_after_the_heats_never_gets_another_versions_deals(self):
        def deals(threshold):
            changed = {"strategy": "bayes", "name": "deducer", "params": {"threshold": threshold}}
            cup = event("knockout", "scatter", changed, seeding="heats")
            return list(arena.run(cup).setups([1, 2]).square)

        assert deals(0.4) != deals(0.5)

    def test_no_player_may_read_the_seeding_run(self):
        require_sandbox()
        reader = {"strategy": "random", "files": ["heats"]}
        cup = event("knockout", reader, "scatter", seeding="heats", isolation="sandbox")
        with pytest.raises(ValueError, match="the sandbox cannot hide"):
            arena.run(cup)

    @pytest.mark.slow
    def test_the_debugger_gets_the_same_seed_as_the_game(self):
        require_sandbox()
        games = arena.run(self.cup(isolation="sandbox"), out="cup").games
        game = games.game[games.player_1 == "random"].iloc[0]
        assert "No move differs" in invoke("replay", "cup", game, "--debug", "random").stdout

    def test_a_run_that_lacks_a_player_is_refused(self):
        done = invoke("run", write(self.cup("bayes")), status=2)
        assert flat(done.stderr).startswith('t.toml: the seeding run lacks "bayes". Seed from')
        assert not Path("results").exists()


@pytest.mark.processes("none")
@pytest.mark.slow
def test_the_files_order_gives_the_seeds_and_a_player_that_does_not_start_leaves_no_hole(capsys):
    results = arena.run(event("knockout", *randoms("d"), BROKEN, *randoms("cba"), top=5))
    assert "Only 4 players start, so top is 4 and not 5." in capsys.readouterr().err
    first = pd.read_csv(results.folder / "matches.csv").query("stage == 1")
    assert list(first.columns) == [
        *("stage", "player_1", "player_2", "games", "points_1", "points_2", "winner")
    ]
    assert list(first.player_1 + first.player_2) == ["da", "cb"]
    with pytest.raises(arena.ArenaError, match=r"seeds changed from \['d', 'c', 'b', 'a'\] to"):
        arena.run(event("knockout", BROKEN, *randoms("abcd")), resume=results.folder)


@pytest.mark.processes("none")
@pytest.mark.slow
def test_in_a_gauntlet_a_crash_is_not_the_best_way_to_lose():
    baselines = {"strategy": "bayes", "baseline": True}, {**BROKEN, "baseline": True}
    document = tournament(bot("faulty/raises"), "random", *baselines, format="gauntlet")
    folder = arena.run(document, isolation="none").folder
    rows = [row.split(",")[:4] for row in csv(folder, "standings").splitlines()[1:]]
    assert rows == [["1", "random", "2", "0"], ["2", "raises", "2", "0"], ["", "bayes", "4", "4"]]


@pytest.mark.slow
def test_in_an_adaptive_run_a_player_that_always_forfeits_gets_no_more_games():
    document = event("adaptive", *randoms("ab"), bot("faulty/raises"), top=3, max_games=200)
    done = invoke("run", write(document), "--out", "run")
    assert "No more games went to raises" in done.stdout
    assert list(arena.load("run").standings.games) == [192, 192, 16]
    assert json.loads(Path("run/run.json").read_text())["adaptive"]["stopped"] == "max_games"


@pytest.mark.slow
def test_the_progress_bar_follows_a_knockouts_tie_breaks(monkeypatch):
    totals, stage_started = [], ReportListener.stage_started

    def watched(self, stored, planned):
        stage_started(self, stored, planned)
        totals.append((self._task.completed, self._task.total, self._task.finished))

    monkeypatch.setattr(ReportListener, "stage_started", watched)
    players = "cooperator", "tit_for_tat"
    arena.run(tournament(*players, format="knockout", game="prisoners_dilemma", isolation="none"))
    assert totals == [(done, done + 2, False) for done in range(0, 22, 2)]


@pytest.mark.parametrize(
    ("kind", "estimate"),
    [("knockout", "4 games will take about .* add up to 40 more"), ("adaptive", "at most 10,000")],
)
@pytest.mark.slow
def test_check_estimates_the_formats_own_games(kind, estimate):
    assert re.search(estimate, flat(invoke("check", write(event(kind, *randoms("abc")))).stdout))


def test_a_practice_match_takes_a_files_rules_but_not_its_format():
    file = write(event("knockout", *randoms("abc"), seeding="nowhere"))
    assert len(arena.duel("random", "scatter", config=file, max_games=3).results.games) == 3


def test_swiss_rounds_are_lowered_only_for_players_that_do_not_start():
    warnings = []
    assert Swiss(2, 4).for_field("abcd", 5, warnings.append).rounds == 3
    assert warnings == ["Only 4 players start, so rounds is 3 and not 4."]


BASELINE = randoms("z", baseline=True)
KUHN = "openspiel:kuhn_poker(players=3)"


@pytest.mark.parametrize(
    ("kind", "players", "settings", "cause"),
    [
        ("gauntlet", randoms("ab"), {}, "a gauntlet needs a baseline"),
        ("gauntlet", randoms("ab", baseline=True), {}, "every player is a baseline"),
        ("gauntlet", [*randoms("ab"), {**BROKEN, "baseline": True}], {}, "no baseline can start"),
        ("gauntlet", [BROKEN, *randoms("ab", baseline=True)], {}, "only baselines can start"),
        ("swiss", randoms("abcde"), {"rounds": 5}, "each has only 4 opponents. Lower it to 4"),
        ("swiss", randoms("abcde"), {"rounds": 3, "game": KUHN}, "some would get a second bye"),
        ("knockout", randoms("ab"), {"top": 3}, "top = 3 is more than the 2 players"),
        ("knockout", randoms("ab"), {"top": 1}, "so at least 2"),
        ("knockout", randoms("ab"), {"seeding": "heats"}, "seeding: heats is not a run"),
        (
            "knockout",
            randoms("ab"),
            {"seeding": str(ROOT / "tests/stores/format-1-unfinished")},
            "is incomplete",
        ),
        ("adaptive", randoms("ab"), {"top": 3}, "top = 3 is more than the 2 players"),
        ("adaptive", randoms("abcd"), {"max_games": 7}, "takes at least 8 games"),
        ("adaptive", randoms("ab"), {"game": "prisoners_dilemma"}, 'Set rank_by = "wins"'),
        ("adaptive", randoms("abc"), {"game": KUHN}, "needs a game for two, and this one has 3"),
        ("knockout", randoms("abc"), {"game": KUHN}, "needs a game for two"),
        ("gauntlet", [*randoms("ab"), *BASELINE], {"game": KUHN}, "needs a game for two"),
        ("round_robin", randoms("ab"), {"rounds": 3}, 'Did you mean "games_per_pair"'),
        ("swiss", randoms("ab"), {"top": 1}, 'top goes with format = "knockout" or "adaptive"'),
        ("swiss", [*randoms("a"), *BASELINE], {}, 'player 2: .* baseline goes with format = "gaun'),
        ("round-robin", randoms("ab"), {}, 'Did you mean "round_robin"'),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_gets_its_cause_and_nothing_is_written(kind, players, settings, cause):
    file = write(tournament(*players, format=kind, isolation="none", workers=1, **settings))
    with pytest.raises(ValueError, match=f"^t.toml: .*{cause}"):
        arena.run(file)
    assert not Path("results").exists()


@pytest.mark.parametrize("example", code_blocks("docs/reference/formats.md", "toml"))
def test_the_manuals_examples_are_valid(example):
    Path("t.toml").write_text(example)
    assert f'format = "{read_settings("t.toml").format}"' in example
