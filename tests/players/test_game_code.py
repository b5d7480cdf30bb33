import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.players.game_code import game_hash
from arena.referee.plugins.games import find_game
from driving import ROOT, flat, tournament
from in_process import processes

pytestmark = pytest.mark.processes("none", reports=False)

NIM = tournament("random", "b=random", game="nim", isolation="none", workers=1)


def hash_of(name):
    return game_hash(name, find_game(name))


def test_a_games_hash_covers_its_helpers_and_data(install):
    files = {
        "box/__init__.py": "from box.nim import arena_game",
        "box/nim.py": (ROOT / "tests/nim.py").read_text(),
        "box/table.csv": "1",
    }
    site = install("box", files, {"box": "box"}, group="arena.plugins")
    before = hash_of("nim")
    assert hash_of("nim") == before
    (site / "box/table.csv").write_text("2")
    assert hash_of("nim") != before


def test_arenas_own_games_go_by_a_version_of_their_rules():
    assert hash_of("frogfinder") == hash_of("prisoners_dilemma") == ""
    assert hash_of("openspiel:chess").startswith("open_spiel 2.")


@pytest.mark.slow
def test_after_a_change_to_the_game_nothing_is_reused_resumed_or_combined(nim, capsys):
    arena.run(NIM, out="before")
    arena.run(NIM, reuse="before")
    assert "Copied 2 games" in capsys.readouterr().err
    nim.write_text(nim.read_text().replace("HEAP = 21", "HEAP = 2"))
    with processes("all", reports=False):  # This process has the old code.
        after = arena.run(NIM, reuse="before")
    assert "the game's code has changed" in flat(capsys.readouterr().err)
    assert after.games.moves.max() <= 2
    with pytest.raises(ValueError, match="the game's code has changed"):
        arena.run(NIM, resume="before")
    with pytest.raises(ValueError, match="the game's code changed between them"):
        arena.combine(["before", after])


@pytest.mark.slow
def test_a_run_with_no_hash_of_a_plugins_game_resumes_but_gives_no_games_to_another(nim, capsys):
    arena.run(NIM, out="old")
    with closing(sqlite3.connect(Path("old/games.sqlite"))) as database, database:
        database.execute("UPDATE run SET manifest = json_remove(manifest, '$.settings.game_hash')")
    assert arena.run(NIM, resume="old").is_complete
    arena.run(NIM, reuse="old")
    assert "it has no hash of the game's code" in flat(capsys.readouterr().err)
