import tracemalloc

from arena.players.seats.program.uci.answers import EngineAnswers


def awaiting(word):
    logged = []
    answers = EngineAnswers(logged.append)
    answers.expect_word(word)
    return answers, logged


def test_the_answer_is_the_first_line_that_starts_with_the_awaited_word():
    answers, logged = awaiting("bestmove")
    assert answers.feed(b"my bestmove a2a3\r\nbestmoves\n\nbest") is None
    assert answers.feed(b"move  e2e4 ponder e7e5\r\nbestmove d2d4\n") == "e2e4"
    assert b"".join(logged) == b"my bestmove a2a3\r\nbestmoves\nbestmove d2d4\n"


def test_the_log_gets_each_remark_once_and_no_search_report():
    answers, logged = awaiting("bestmove")
    answers.feed(b"id name X\ninfo depth 1 score cp 3\ninfo string net is on\n" * 3)
    assert b"".join(logged) == b"info string net is on\n"


def test_a_flood_of_output_takes_little_memory():
    answers = EngineAnswers(len)
    answers.expect_word("uciok")
    tracemalloc.start()
    for start in (b"info score ", b"info string ", b"option name "):
        for number in range(800):
            answers.feed(b"%s%d%s\n" % (start, number, b"x" * 20_000))
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 5_000_000
