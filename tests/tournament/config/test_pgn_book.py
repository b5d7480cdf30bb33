from pathlib import Path

import pytest

import arena
from arena.errors import InputError
from arena.tournament.config import pgn_book
from arena.tournament.config.book import read_book
from driving import tournament

CLEAN = '[White "Réti"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. O-O *\n\n[White "B"]\n\n1. d4 1-0\n'
LINES = [["e4", "e5", "Nf3", "Nc6", "Bb5", "a6", "O-O"], ["d4"]]


def read(saved):
    Path("book.PGN").write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    return list(read_book(Path("book.PGN")).values())


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("latin-1"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace(" 3.", "\n\n3."),
        CLEAN.replace("e5", "{1. a3 (}\n1... e5!? $1 (1... c5 (1... e6) 2. c3) ; 1-0\n% a3\n"),
        CLEAN.replace("]", '][FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"]'),
        CLEAN.replace("Nf3", "Nf3 N +/=").replace("a6", "a6 = ").replace("d4", "d4 +- -+"),
        "1.e2e4 e5 2.Ngf3 Nc6 3.Bb5 a6 4.0-0\n1.d4",
    ],
)
def test_each_games_main_line_is_an_opening_however_it_was_saved(saved):
    assert read(saved) == LINES


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("1. e4 e4", '"1... e4" is illegal'),
        ("1. e4 --", '"1... --" is illegal'),
        ("1. Sf3", '"1. Sf3" is no move in English algebraic notation'),
        ("1. d4 d5 2. Nf3 e6 3. Nd2", '"3. Nd2" is ambiguous'),
        ('[FEN "8/8/8/8/8/8/k6P/7K w - - 0 1"] 1. h3', "it starts from the position in its FEN"),
        ('[Variant "Atomic"] 1. e4', 'its variant is "Atomic"'),
        ('1. e4 {a\n[Event "b"]\n1. d4 {c} e5', 'a comment has no closing "}"'),
        ("1. e4 (1. d4 *", 'a variation has no closing ")"'),
        ('[Event "b"] *', "it has no moves"),
    ],
)
def test_a_game_that_is_no_opening_is_named_with_the_cause(second, message):
    with pytest.raises(InputError) as refusal:
        read(f"1. c4 *\n\n{second}")
    assert str(refusal.value).startswith(f"game 2: {message}")


def test_without_python_chess_the_message_names_the_extra(monkeypatch):
    monkeypatch.setattr(pgn_book, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'needs python-chess.* pip install "\.\[chess\]"'):
        read(CLEAN)


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_a_run_plays_the_books_moves_unless_they_end_the_game():
    document = tournament("random", "b=random", game="openspiel:chess", openings="book.pgn")
    Path("book.pgn").write_text("1. e4 f5 2. Qh5 *")
    assert list(arena.run(document, quiet=True).moves([2]).action[:3]) == ["e4", "f5", "Qh5+"]
    Path("book.pgn").write_text("1. f3 e5 2. g4 Qh4 0-1")
    with pytest.raises(InputError, match='game 1: move 4, "Qh4#", ends the game'):
        arena.run(document, quiet=True)
