"""Notes, from `choose_move` to the frames, the replays and what is published."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.referee.notes import MAX_NAMES, MOVE_BYTES, STRANGERS_GAME_BYTES, Notebook
from arena.referee.seat import Forfeit
from arena.results.storage.saved_run import SavedRun
from arena.sandbox.host import protocol
from classroom import everything_in, lay_out
from driving import forfeits, play, tournament
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)
RULES = {"size": 3, "frogs": 1}


def noting(*lines):
    body = "".join(f"    {line}\n" for line in [*lines, "return view.legal_moves[0]"])
    return f"def choose_move(view, note):\n{body}"


def play_noting(*lines, **options):
    Path("bot.py").write_text(noting(*lines))
    return play("bot.py", **{"rules": RULES, **options})


@pytest.mark.parametrize(
    "isolation",
    ["none", pytest.param("sandbox", marks=[pytest.mark.slow, pytest.mark.processes("players")])],
)
def test_notes_are_typed_columns_of_their_own_moves(isolation):
    results = play_noting(
        "import numpy",
        "note(seen=-1, value=0.5, sure=True, line=('a', numpy.int8(1)), text='é' * 90_000)",
        "note(seen=len(view.history), move='mine', best=float('inf'))",
        isolation=isolation,
    )
    moves = results.moves()
    own, others = moves[moves.player == "bot"], moves[moves.player != "bot"]
    noted = moves.columns[-7:]
    assert dict(zip(noted, map(str, moves.dtypes[noted]), strict=True)) == {
        **{"seen": "Int64", "value": "Float64", "sure": "boolean", "line": "object"},
        **{"text": "string", "note_move": "string", "best": "Float64"},
    }
    assert list(own.seen) == list(own.ply - 1) and others[noted].isna().all(axis=None)
    assert list(own[noted[1:]].iloc[0]) == [0.5, True, ["a", 1], "é" * 90_000, "mine", float("inf")]


@pytest.mark.slow
def test_notes_are_exported_reused_and_combined():
    results = play_noting("note(**{'=cell': '=1+1', 'run': 2})", out="old")
    table = pd.read_csv(io.StringIO(invoke("export", "old", "--format", "csv").stdout))
    assert set(table["'=cell"].dropna()) == {"'=1+1"}
    first = json.loads(invoke("export", "old").stdout.splitlines()[0])
    assert first["notes"]["1"] == {"=cell": "=1+1", "run": 2}
    copied = play("bot.py", rules=RULES, reuse="old")
    pd.testing.assert_frame_equal(copied.moves(), results.moves())
    assert arena.combine(["old"]).moves().note_run.sum() == 2 * table.note_run.count()


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_a_failed_moves_note_is_in_the_replay_and_a_seat_sees_only_its_own():
    results = play_noting("note(reply='no idea')", "1 / 0", games=1, out="run")
    assert forfeits(results) == ["bot raised ZeroDivisionError: division by zero"]
    assert "reply: no idea" in invoke("replay", "run", 1).stdout
    assert "no idea" not in invoke("replay", "run", 1, "--as", "blue").stdout


def test_a_stand_ins_move_has_none_of_the_offenders_notes():
    Path("bot.py").write_text(noting("note(tokens=1)", "1 / 0"))
    results = arena.run(tournament("bot.py", "random", rules=RULES, rank_by="score"))
    assert len(results.moves()) > 4 and results.moves().tokens.count() == 0


def test_a_value_that_is_not_plain_is_the_strategys_error():
    [detail] = forfeits(play_noting("note(seen=view)", games=1))
    assert "note takes numbers, text" in detail and "type View" in detail


def test_a_game_in_this_process_has_its_notes():
    def choose_move(view, note):
        note(seen=len(view.history))
        return view.legal_moves[0]

    record = arena.play_game("random", choose_move, seed=1)
    assert record.notes == {ply: {"seen": ply - 1} for ply in range(2, len(record.moves) + 1, 2)}


def test_keyword_arguments_get_neither_note_nor_rejected():
    def choose_move(view, **more):
        assert set(more) == {"rng", "time_limit"}
        return view.legal_moves[0]

    assert not arena.play_game("random", choose_move, seed=1).forfeits


def test_text_beyond_a_limit_is_cut_and_numbers_are_kept():
    notebook = Notebook(game_bytes=MOVE_BYTES + 5)
    for turn in (0, 0, 1, 2):  # A value that is replaced gives its room back.
        notebook.add(turn, {"text": "é" * MOVE_BYTES, "tokens": 7})
    assert [note["text"] for note in notebook.notes.values()][1:] == ["éé…", "…"]
    assert [note["tokens"] for note in notebook.notes.values()] == [7, 7, 7]
    assert len(notebook.notes[0]["text"].encode()) == MOVE_BYTES + len("…".encode())


def test_names_and_numbers_cannot_fill_the_disk_either():
    notebook = Notebook(game_bytes=10_000)
    for turn in range(100):
        notebook.add(turn, {f"{n}{'🐸' * 99}": 1 / 3 for n in range(100)})
    assert 8000 < len(json.dumps(notebook.notes, ensure_ascii=False).encode()) < 10_000


def test_odd_names_and_values_become_harmless_text():
    notebook, deep = Notebook(), "[" * 50 + "]" * 50
    notebook.add(
        0, {"deep": json.loads(deep), "large": 2**70, "a\n\x1b": "\ud800\r\n", "b": ["\x85"]}
    )
    assert notebook.notes[0] == {
        "deep": deep,
        "large": str(2**70),
        "a": "\\ud800\n",
        "b": '["\\x85"]',
    }


def test_a_player_cannot_add_columns_without_end():
    results = play_noting("note(**{f'n{len(view.history)} {n}': 1 for n in range(30)})")
    assert sum(name.startswith("n") for name in results.moves()) == MAX_NAMES


@pytest.mark.parametrize(
    "sent",
    [b"#[1]\0+a\0", b"#{\0+a\0", b"#{}\0#{}\0+a\0", b"#" + b"[" * 9999 + b"\0+a\0", b"#" * 10**6],
    ids=range(5),
)
def test_a_malformed_note_is_a_malformed_reply(sent):
    with pytest.raises(Forfeit, match="malformed"):
        protocol.Replies(lambda note: Notebook().add(0, note)).feed(sent)


@pytest.mark.slow
@pytest.mark.processes("players")
def test_a_submissions_notes_are_small_and_reach_only_its_own_feedback():
    files = {
        f"{name}.py": noting(f"note(plan='plan of {name}', long='x' * 50_000)")
        for name in ("ada", "bob")
    }
    Path("own.py").write_text(noting("note(plan='plan of own')"))
    document = tournament({"submissions": lay_out("class", files)}, "own.py", seed="s" * 20)
    arena.run(document | {"rules": {"size": 4, "frogs": 2}}, out="run")
    invoke("publish", "run", "--out", "site", "--names")

    def plans(path):
        text = everything_in(Path(path))
        return {name for name in ("ada", "bob", "own") if f"plan of {name}" in text}

    assert (plans("site/public"), plans("run/report.html")) == (set(), {"own"})
    assert plans("site/feedback/ada") == plans("site/feedback/ada/index.html") == {"ada"}
    sizes = [len(json.dumps(own)) for r in SavedRun(Path("run")).records() for own in r.seat_notes]
    assert STRANGERS_GAME_BYTES < max(sizes) < STRANGERS_GAME_BYTES + 2000
