import re
import shutil
from pathlib import Path

import pytest

import arena
from arena.dilemma import Rules, View
from arena.referee.plugins.games import find_game, providers
from arena_strategies.dilemma import Cooperator, Defector, Grudger, Pavlov, TitForTat
from driving import ROOT, code_blocks, flat, require_sandbox, strategy, tournament, write
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)

GAME = "prisoners_dilemma"
TWINS = ["tit_for_tat", "tit_for_tat 2"]


def run(*players, turns=200, games=1, **settings):
    settings = {
        "game": GAME,
        "games_per_pair": games,
        "isolation": "none",
        "workers": 1,
        **settings,
    }
    return arena.run(tournament(*players, rules={"turns": turns}, **settings), quiet=True)


def by_player(results, column):
    return dict(zip(results.standings.player, results.standings[column], strict=True))


@pytest.mark.slow
def test_it_gives_the_figures_of_the_axelrod_librarys_example():
    results = run("cooperator", "defector", "tit_for_tat", "grudger", turns=10)
    totals = results.player_games.groupby("player", observed=True).score.sum()
    assert totals.to_dict() == {"cooperator": 60, "defector": 78, "tit_for_tat": 69, "grudger": 69}
    assert list(results.standings.wins) == [3, 0, 0, 0]
    assert list(results.standings.place) == [1, 2, 2, 4]
    assert "Some players met only once" in flat(invoke("report").stdout)


@pytest.mark.slow
def test_the_defector_is_last_by_score_and_first_by_wins():
    players = "defector", "tit_for_tat", "grudger"
    results = run(*players, games=2)
    totals = {name: 2 * mean for name, mean in by_player(results, "mean_score").items()}
    assert totals == pytest.approx({"defector": 408, "tit_for_tat": 799, "grudger": 799})
    assert by_player(results, "place") == {"defector": 3, "tit_for_tat": 1, "grudger": 1}
    assert by_player(results, "mean_score_low") == by_player(results, "mean_score_high")
    text = flat(invoke("report", results.folder).stdout)
    assert "grudger and tit_for_tat share first place. No score varied" in text
    assert "3 defector 204.0 204.0 to 204.0 4 0 0" in text
    assert "~" not in text
    assert by_player(run(*players, rank_by="wins"), "place")["defector"] == 1


@pytest.mark.slow
def test_the_example_file_runs_and_its_verdict_is_on_scores():
    shutil.copy(ROOT / "dilemma.toml", ".")
    text = flat(invoke("run", "dilemma.toml", "--out", "run").stdout)
    table = arena.load("run").standings
    assert (len(table), table.forfeits.sum()) == (7, 0)
    assert table.mean_score.is_monotonic_decreasing
    assert f"{table.player[0]} wins with a mean score of {table.mean_score[0]:.1f}" in text
    assert list(table.player[table.place < 4]) in (["grudger", *TWINS], ["grudger", *TWINS[::-1]])
    assert table.win_rate[table.player == "defector"].item() == 1
    # Only the twins are too close to call, though by wins the grudger is hardly ahead of them.
    assert re.findall(r"(\d)~", text) == ["2"]


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_the_games_are_the_same_in_the_sandbox():
    require_sandbox()
    players = "grudger", "pavlov", "random"
    here, there = (run(*players, turns=20, isolation=level) for level in ("none", "sandbox"))
    assert here.moves().equals(there.moves())


@pytest.mark.parametrize(
    ("player", "moves"),
    [
        (Cooperator, "CCCCCC"),
        (Defector, "DDDDDD"),
        (TitForTat, "CCDCDD"),
        (Grudger, "CCDDDD"),
        (Pavlov, "CCDDCD"),
    ],
)
def test_each_classic_answers_as_its_name_says(player, moves):
    class Scripted:
        def choose_move(self, view):
            return "CDCDDC"[len(view.my_moves)]

    game = arena.play_game(player, Scripted, game=GAME, rules=Rules(turns=6))
    assert "".join(game.moves[::2]) == moves


def test_views_have_the_moves_as_played_after_noise():
    game = find_game(GAME, {"turns": 2, "temptation": 4.5})
    state, seen = game.restore([[], [1]]), []
    for move in "cCDC":
        state.apply(move)
        seen.append(state.move_details())
    assert seen == [(1, "C"), (1, "D"), (2, "D"), (2, "C")]
    view = arena.dilemma.view.Observer().observe(state.news_for(1))
    assert view == View(("D", "C"), ("C", "D"), 4.5, 4.5, Rules(turns=2, temptation=4.5))
    assert view.legal_moves == ()
    rows = [[cell.text for cell in state.picture(viewer).grid[1]] for viewer in (None, 0, 1)]
    assert rows == [["d", "C"], ["D", "C"], ["d", "C"]]


def test_the_order_of_the_turns_cannot_break_a_tie():
    rules = {"turns": 3, "reward": 0.1, "temptation": 0.2, "sucker": 0.3}
    state = find_game(GAME, rules).restore([[], []])
    for move in "DCCCCD":
        state.apply(move)
    assert state.scores == [0.6, 0.6]


def test_noise_flips_its_share_of_the_moves():
    rules = {"turns": 1000, "noise": 0.1}
    game = arena.play_game(Cooperator, Cooperator, game=GAME, rules=rules, seed=1)
    assert all(70 < len(flips) < 130 for flips in game.setup)
    assert game.setup[0] != game.setup[1]


def test_the_picture_moves_on_after_ten_turns():
    state = find_game(GAME, {"turns": 23}).restore([[], []])
    for move in "CD" * 21:
        state.apply(move)
    picture = state.picture(None)
    assert ["".join(cell.text for cell in row) for row in picture.grid] == ["C..", "D.."]
    assert (picture.columns, picture.chapter) == (["21", "22", "23"], "turns 21 to 23")


@pytest.mark.parametrize("rules", [{"turns": 0}, {"noise": 1.5}, {"reward": 1e300}])
def test_impossible_rules_are_refused(rules):
    with pytest.raises(ValueError, match=rf"\[rules\] {next(iter(rules))} "):
        arena.play_game(Cooperator, Defector, game=GAME, rules=rules)


def test_the_docs_strategy_forgives_one_defection():
    found = {}
    exec(code_blocks("docs/reference/dilemma.md", "python")[0], found)
    game = arena.play_game(found["TitForTwoTats"], Defector, game=GAME, rules={"turns": 4})
    assert game.moves[::2] == tuple("CCDD")


@pytest.mark.slow
def test_only_the_forfeited_games_are_played_again_for_another_ranking(capsys):
    crasher = strategy("crasher", move="assert len(view.my_moves) < 2")
    players = crasher, "cooperator", "grudger"
    by_wins = run(*players, turns=10, rank_by="wins")
    file = write(tournament(*players, game=GAME, games_per_pair=1, rules={"turns": 10}))
    reused = arena.run(file, reuse=by_wins.folder, isolation="none")
    assert "Copied 1 game" in capsys.readouterr().err
    assert (sorted(by_wins.games.moves), list(reused.games.moves)) == ([4, 5, 20], [20] * 3)
    assert by_player(reused, "mean_score")["crasher"] == 0

    assert arena.run(file, resume=by_wins.folder, isolation="none").games.equals(by_wins.games)
    Path(file).write_text(Path(file).read_text().replace("seed =", 'rank_by = "score", seed ='))
    with pytest.raises(ValueError, match="rank_by changed from wins to score"):
        arena.run(file, resume=by_wins.folder, isolation="none")


@pytest.mark.slow
def test_a_duel_gives_both_means_and_no_verdict_on_strength():
    text = flat(invoke("duel", "defector", "grudger", "--game", GAME).stdout)
    assert "defector scored 204 on average, and grudger 199" in text
    assert "stronger" not in text


def test_a_users_own_game_and_strategy_of_a_built_in_name_come_first(install):
    game = code_blocks("docs/reference/games.md", "python")[0].replace('"matches"', f'"{GAME}"')
    install("own-game", {"own_game.py": game}, {"own": "own_game"}, group="arena.plugins")
    code = (ROOT / "tests/bots/harmless/plain.py").read_text()
    install("own-bot", {"own_bot.py": code}, {"tit_for_tat": "own_bot:Bot"})
    assert dict(providers())[GAME].name == "own-game"
    results = arena.run(tournament("random", "tit_for_tat", game=GAME, workers=1))
    packages = dict(zip(results.players.player, results.players.package, strict=True))
    assert packages == {"random": "frog-arena", "tit_for_tat": "own-bot"}
    assert set(results.games.score_1 + results.games.score_2) == {1}


@pytest.mark.slow
def test_the_intervals_and_the_headline_hold_at_any_scale_of_scores():
    def standings(scale, offset):
        payoffs = {"reward": 3, "punishment": 1, "temptation": 5, "sucker": 0}
        rules = {"turns": 20} | {name: scale * value + offset for name, value in payoffs.items()}
        document = tournament("grudger", "random", game=GAME, games_per_pair=6, rules=rules)
        return arena.run(document, isolation="none", workers=1).standings

    plain, shifted, tiny = standings(1, 0), standings(1, 999_990), standings(1e-6, 0)
    widths = [list(table.mean_score_high - table.mean_score) for table in (plain, shifted)]
    assert widths[1] == pytest.approx(widths[0])
    assert min(widths[0]) > 1
    assert f"a mean score of {tiny.mean_score[0]:.4g}," in flat(invoke("report").stdout)
