"""A game in a file: naming it, its helpers, its hash, and the copy that a run keeps."""

import shutil
import sys
from pathlib import Path

import pytest

import arena
from arena.organizing.ladder import arrivals
from arena.players import game_code
from arena.tournament.config.settings import read_settings
from driving import SHELL_BOT, code_blocks, forfeits, require_sandbox, submission, tournament, write
from in_process import after_each_block, invoke
from own_games import BIDS, LIARS_DICE, MATCHES, RACE, TIC_TAC_TOE, adding, save

pytestmark = pytest.mark.processes("none", reports=False)

TWO = "random", {"strategy": "random", "name": "other"}
WITH_HELPERS = {
    "from arena": "import helpers\nfrom arena",
    "self.rng.randint(1, 6)": "helpers.roll(self.rng)",
}
HELPERS = """
from pathlib import Path
from parts.dice import LOWEST
SIDES = int((Path(__file__).parent / "data" / "sides.txt").read_text())
def roll(rng):
    return rng.randint(LOWEST, SIDES)
"""


def save_with_helpers():
    save(HELPERS, "games/helpers.py")
    save("LOWEST = 2", "games/parts/dice.py")
    save("2", "games/data/sides.txt")
    save("", "games/unused.py")
    return save(RACE, "games/race.py", WITH_HELPERS)


def in_a_new_process():
    game_code._named.clear()


@pytest.fixture(autouse=True)
def _with_no_game_from_another_test(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    in_a_new_process()


def test_a_run_keeps_the_game_with_its_helpers_and_data():
    results = arena.run(tournament(*TWO, game=save_with_helpers()), out="run")
    kept = {path.relative_to("run/game").as_posix() for path in Path("run/game").rglob("*.*")}
    assert kept == {"race.py", "helpers.py", "parts/dice.py", "data/sides.txt"}
    assert {roll for _, _, view, _ in results.views() for roll in view.rolls} == {2}


@pytest.mark.slow
@pytest.mark.parametrize("file", ["race.py", "parts/dice.py", "data/sides.txt"])
def test_no_game_is_reused_after_a_change_to_any_of_them(file):
    path = write(tournament(*TWO, game=save_with_helpers()))
    invoke("run", path, "--out", "one")
    with Path("games", file).open("a") as stream:
        stream.write("\n")
    assert "the game's code has changed" in invoke("run", path, "--reuse", "one").stderr


def test_other_line_endings_or_naming_the_class_change_nothing():
    arena.run(tournament(*TWO, game=save(RACE)), out="one")
    Path("game.py").write_bytes(RACE.replace("\n", "\r\n").encode())
    assert (
        "Copied 2 games"
        in invoke("run", write(tournament(*TWO, game="game.py:Race")), "--reuse", "one").stderr
    )


@pytest.mark.processes("none")
def test_an_edit_during_a_run_changes_neither_its_games_nor_its_page():
    document = tournament(*TWO, "mcts(simulations=2)", game=save(RACE))
    with after_each_block(lambda: save("broken(")):
        results = arena.run(document, workers=1)
    assert (len(results.games), forfeits(results)) == (6, [])
    assert (results.folder / "game/game.py").read_text() == RACE
    assert (results.folder / "report.html").exists()


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_a_submissions_own_helpers_and_its_copy_of_the_game_do_not_change_its_state():
    require_sandbox()
    looks = """
def choose_move(view):
    game = view.state()
    game.play("roll")
    assert game.rolls[-1] == 2 and {}
    return "roll"
"""
    save("import helpers" + looks.format("helpers.OWN"), "in/ann/bot.py")
    save("OWN = True", "in/ann/helpers.py")
    save("class Race: pass", "in/ann/race.py")
    save("import race, parts.dice" + looks.format("type(game) is race.Race"), "in/bo.py")
    results = arena.run(tournament({"submissions": "in"}, game=save_with_helpers()))
    assert (len(results.games), forfeits(results)) == (2, [])


MARKING = {"class Race": "open(__file__ + '.ran', 'w').close()\nclass Race"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "change", [lambda: save(RACE + "\n"), Path("game.py").unlink], ids=["edited", "deleted"]
)
def test_a_run_opens_without_its_game_and_never_runs_its_own_copy(change, monkeypatch):
    run = arena.run(tournament(*TWO, game=save(RACE, changes=MARKING)), out="run").folder.resolve()
    change()
    shutil.copy(run / "game/game.py", run)
    in_a_new_process()
    results = arena.load("run")
    assert (len(results.games), len(results.standings), len(results.player_games)) == (2, 2, 4)
    with pytest.raises(arena.ArenaError, match=r"add --game run/game/game.py"):
        results.moves()
    for folder in (run, run / "game"):
        monkeypatch.chdir(folder)
        assert "--game" in invoke("replay", run, 1, status=1).stderr
        assert "--game" in invoke("publish", run, "--out", run.parent / "site", status=1).stderr
    assert list(run.rglob("*.ran")) == []
    assert "Move 1 of" in invoke("replay", run, 1, "--game", "game.py").stdout
    in_a_new_process()
    assert len(arena.load(run, game=run / "game/game.py").moves()) == results.games.moves.sum()


def test_a_replay_finds_the_users_own_file_where_it_was_or_in_the_current_folder(monkeypatch):
    run = arena.run(tournament(*TWO, game=save(RACE, "course/race.py"))).folder.resolve()
    in_a_new_process()
    invoke("replay", run, 1)
    monkeypatch.chdir(Path("course").rename("moved"))
    in_a_new_process()
    invoke("replay", run, 1)


def test_a_game_that_came_beside_someone_elses_run_is_not_run(tmp_path_factory, monkeypatch):
    arena.run(tournament(*TWO, game=save(RACE)), out="run")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("another computer")))
    in_a_new_process()
    assert "never been played on this computer" in invoke("replay", "run", 1, status=1).stderr
    assert "Move 1 of" in invoke("replay", "run", 1, "--game", "game.py").stdout


def test_a_replay_refuses_other_code_without_running_it():
    arena.run(tournament(*TWO, game=save(RACE)), out="run")
    done = invoke("replay", "run", 1, "--game", save(RACE, changes=MARKING), status=2)
    assert ("its replays could be wrong" in done.stderr, list(Path().glob("*.ran"))) == (True, [])


def test_a_duel_resumes_with_no_game_named():
    arena.duel("random", "random", game=save(RACE), max_games=2, out="run")
    in_a_new_process()
    assert len(arena.duel(resume="run", max_games=6).results.games) == 6


@pytest.mark.slow
@pytest.mark.processes("all", reports=False)
def test_a_duel_takes_a_class_that_no_process_could_import():
    require_sandbox()
    found = {"__name__": "__main__"}
    exec(MATCHES, found)
    duel = arena.duel(
        "mcts(simulations=50)", "random", game=found["Matches"], max_games=4, workers=1, seed=1
    )
    assert (duel.wins, forfeits(duel.results), duel.results.moves().empty) == (4, [], False)


def test_a_file_may_hold_a_game_of_the_full_protocol_whose_observer_alone_is_shared():
    save("from arena.game import PlainObserver\nclass Own(PlainObserver): pass", "seen.py")
    changes = {
        "import arena\n": "import arena, seen\n",
        "    def start": '    observer = "seen:Own"\n    def start',
    }
    save(code_blocks("docs/reference/games.md", "python")[0], changes=changes)
    assert forfeits(arena.run(tournament(*TWO, game="game.py"))) == []
    assert list(game_code.named_game("game.py", Path())[1].for_strategies().files) == ["seen.py"]


def test_a_game_may_not_hand_a_baseline_to_the_submissions():
    require_sandbox()
    save("def choose_move(view):\n    return 'roll'", "greedy.py")
    save(RACE, changes={"from arena": "import greedy\nfrom arena"})
    shutil.copy("greedy.py", save("", "in/ann.py"))
    with pytest.raises(ValueError, match=r"greedy.py is both a player and part of the game"):
        arena.run(tournament("greedy.py", {"submissions": "in"}, game="game.py"))


@pytest.mark.slow
@pytest.mark.parametrize("chosen", ["gauntlet", "swiss", "knockout", "adaptive"])
def test_it_plays_in_every_format_from_a_book_of_tuples(chosen):
    save("(1, 1), (0, 0)\n0 1, 2 2\n", "book.txt")
    first = {"strategy": "mcts", "params": {"simulations": 3}} | (
        {"baseline": True} if chosen == "gauntlet" else {}
    )
    more = {"max_games": 12} if chosen == "adaptive" else {}
    results = arena.run(
        tournament(first, *TWO, game=save(TIC_TAC_TOE), format=chosen, openings="book.txt", **more)
    )
    assert forfeits(results) == []
    assert set(results.moves().query("ply == 2").move) <= {"(0, 0)", "(2, 2)"} and len(
        results.games
    )


@pytest.mark.slow
@pytest.mark.processes("players")
@pytest.mark.parametrize("code", [LIARS_DICE, BIDS], ids=["secrets", "simultaneous"])
def test_a_program_plays_it_and_its_author_gets_feedback(code):
    require_sandbox()
    bot = SHELL_BOT.replace("read -r", "IFS='\t' read -r").replace('"$first $second"', '"$first"')
    submission("in/ann", {"bot.sh": bot})
    assert (
        forfeits(arena.run(tournament({"submissions": "in"}, *TWO, game=save(code)), out="run"))
        == []
    )
    invoke("publish", "run", "--out", "site")
    number = arena.load("site/feedback/ann").games.game[0]
    assert "Move 1 of" in invoke("replay", "site/feedback/ann", number, "--as", "ann").stdout
    assert list(Path("site").rglob("*.py")) == []


@pytest.mark.slow
def test_a_ladder_adds_a_player_and_plays_all_again_after_the_game_changes(monkeypatch):
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0)
    file = write(tournament(*TWO, {"submissions": "in"}, game=save(RACE)))
    for name, code, text in [
        ("a", RACE, "begins"),
        ("b", RACE, "Copied 6"),
        ("b", MATCHES, "No games"),
    ]:
        save("def choose_move(view):\n    return view.legal_moves[0]", f"in/{name}.py")
        save(code)
        in_a_new_process()
        assert text in invoke("ladder", file, "--out", "site", "--once").stderr


def test_a_running_ladder_watches_the_games_files():
    watched = arrivals.look(read_settings(tournament(*TWO, game=save_with_helpers())))
    assert Path("games/parts/dice.py").resolve() in watched


def test_a_global_that_init_sets_from_the_rules_is_set_in_a_strategys_process_too():
    code = game_code.named_game(
        save(RACE, changes=adding(init="global GOAL; GOAL = goal")), Path()
    )[1]
    code.provide({"goal": 5})
    assert sys.modules[code.games()["Race"].__module__].GOAL == 5
