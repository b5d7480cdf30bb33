import pytest

from arena.players.seats.program.uci.info import note_for

EXACT = b"info depth 5 seldepth 9 multipv 1 score cp -31 nodes 100 nps 7 pv e2e4 e7e5"
NOTE = {"score": -31, "depth": 5, "nodes": 100}


@pytest.mark.parametrize(
    ("later", "note"),
    [
        (b"info nodes 250 time 3", {**NOTE, "nodes": 250}),
        (b"info depth 6 score cp 80 lowerbound pv e2e4", NOTE),
        (b"info depth 6 multipv 1 score cp 80 pv d2d4", NOTE),
        (b"info depth 6 multipv 2 score cp 8 pv e2e4", {**NOTE, "score": 8, "depth": 6}),
        (b"info depth 6 score mate -2 pv e2e4", {"mate": -2, "depth": 6, "nodes": 100}),
        (b"info depth 6 string score cp 9 nodes 1 pv e2e4", NOTE),
    ],
)
def test_a_note_has_the_last_exact_score_of_the_move_that_was_played(later, note):
    assert note_for("e2e4", [b"info depth 1 score cp 1 pv e2e4", EXACT, later]) == note


def test_with_no_line_on_its_move_the_note_has_the_main_lines_score():
    assert note_for("a2a3", [EXACT, b"info depth 5 multipv 2 score cp -90 pv d2d4"]) == NOTE
    assert note_for("a2a3", []) == {}
