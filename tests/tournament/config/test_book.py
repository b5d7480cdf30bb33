from pathlib import Path

import pytest

import arena
from arena.tournament.config.book import read_book
from driving import tournament, write
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)

BOOK = [["x(1,1)", "o(0,0)"], ["0", "4", "8"]]


@pytest.mark.parametrize(
    "saved",
    [
        b"x(1,1),o(0,0)\n0,4,8\n",
        b" x(1,1) , o(0,0)\n\n# The corners\n0, 4, 8,",
        b'\xef\xbb\xbf"x(1,1)","o(0,0)",\r\n0,4,8\r\n,,\r\n',
        b"x(1,1);o(0,0);\r0;4;8\r",
        b'"x(1,1), o(0,0)"\n"0, 4, 8"\n',
        b'"x(1,1), o(0,0)",,\n0,4,8\n',
        "x(1,1)\to(0,0)\r\n0\t4\t8\r\n".encode("utf-16"),
        "x(1,1),\N{NO-BREAK SPACE}o(0,0)\n0,4,8".encode(),
    ],
)
def test_a_book_reads_the_same_however_it_was_saved(saved):
    Path("book.txt").write_bytes(saved)
    assert list(read_book(Path("book.txt")).values()) == BOOK


TIC_TAC_TOE = {"game": "openspiel:tic_tac_toe"}
BOOKED = {**TIC_TAC_TOE, "openings": "book.txt"}


@pytest.mark.parametrize(
    ("book", "settings", "message"),
    [
        ("0, 1\n\n4, 4\n", BOOKED, 'book.txt: line 3: move 2, "4", is illegal'),
        ("0, 3, 1, 4, 2\n", BOOKED, 'book.txt: line 1: move 5, "2", ends the game'),
        ("0, 1\n#REF!, 4\n", BOOKED, 'line 2: move 1, "#REF!", is illegal'),
        ("0 3 1\n", BOOKED, "Put commas between the moves."),
        ("# Later\n\n", BOOKED, "book.txt: it has no openings"),
        ("0", {**BOOKED, "openings": "bok.txt"}, 'no such file. Did you mean "book.txt"?'),
        ("0", {**BOOKED, "openings": "book.xlsx"}, "a book is plain text"),
        ("0", {**BOOKED, "games_per_pair": 7}, "games_per_pair is 7, but each opening is played"),
        ("", {"paired": True, "games_per_pair": 1}, "must be even. Make it 2."),
        ("", {**TIC_TAC_TOE, "openings": 9}, "openings = 9 is more moves than this game lasts"),
        ("", {"openings": -1}, "openings must be a number of moves from 0 to 1,000, or a file"),
        ("", {"openings": True}, "openings must be a number of moves"),
        ("", {"openings": 2, "paired": False}, "do not go with paired = false"),
        ("", {"game": "openspiel:skat", "paired": True}, "need a game for two"),
        ("", {"paired": True, "isolation": "none"}, 'need isolation "process" or "sandbox"'),
        (
            "",
            {"game": "openspiel:phantom_ttt", "openings": 2, "isolation": "none"},
            "in a game with chance or secrets",
        ),
    ],
)
@pytest.mark.slow
def test_bad_input_gets_one_message_and_nothing_is_written(book, settings, message):
    Path("book.txt").write_text(book)
    done = invoke("run", write(tournament("random", "b=random", **settings)), status=2)
    assert message in done.stderr
    assert (done.stderr.count("\n"), Path("results").exists()) == (1, False)


def test_a_duel_and_a_tuning_name_their_own_option_for_an_odd_number_of_games():
    with pytest.raises(ValueError, match="--max-games is 5"):
        arena.duel("random", "random", paired=True, max_games=5)
    with pytest.raises(ValueError, match="--games is 101"):
        arena.tune("bayes", {"threshold": (0.0, 1.0)}, paired=True, games=101)
