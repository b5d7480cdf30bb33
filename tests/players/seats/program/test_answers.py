"""Reading a program's standard output, which may hold anything."""

import re
import tracemalloc
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from arena.players.seats.program.answers import MAX_ANSWER, Answers
from arena.sandbox.output import OutputBuffer

PIECES = st.sampled_from(
    [b"arena", b"arena 7 ", b"arena 6 ", b"\narena\t7\t", b"7", b" ", b"\n", b"\r", b"\xff", b"go"]
)
OUTPUT = st.lists(PIECES | st.binary(max_size=5), max_size=14).map(b"".join)


def read(chunks):
    """Return the answers to request 7, and the log."""
    log, found = bytearray(), []
    answers = Answers(log.extend)
    answers.expect(7)
    for number, chunk in enumerate(filter(None, chunks)):
        answer = answers.read_whole(chunk) if number == 0 else None
        found.append(answers.feed(chunk) if answer is None else answer)
    answers.flush()
    return [answer for answer in found if answer is not None], bytes(log)


@given(OUTPUT, st.lists(st.integers(0, 60), max_size=4))
@example(b"arena 7 a\narena 7 b\n", [10])
@example(b"arena 77 a\nx arena 7 b\narena 7\n", [13])
def test_any_bytes_give_the_first_answer_and_log_the_rest_however_they_arrive(output, cuts):
    *lines, unfinished = output.split(b"\n")
    words = [re.split(rb"[ \t]+|(?<=7)\r", line) for line in lines]
    place = next((i for i, line in enumerate(words) if line[:2] == [b"arena", b"7"]), None)
    answers, log = read(output[a:b] for a, b in pairwise([0, *sorted(cuts), None]))
    assert answers == read([output])[0]
    assert len(answers) == (place is not None)
    assert log == b"".join(line + b"\n" for i, line in enumerate(lines) if i != place) + unfinished


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        (b"arena 7 shoot A1\n", "shoot A1"),
        (b"thinking\narena\t7\tshoot A1 \r\n", "shoot A1"),
        (b"arena 7 a\\tb\\\\n\n", "a\tb\\n"),
        (b"arena 7 \xff\n", "\N{REPLACEMENT CHARACTER}"),
    ],
)
def test_an_answer_is_its_text_unescaped(output, answer):
    assert read([output])[0] == [answer]


def test_no_part_of_a_line_that_is_too_long_is_an_answer():
    long = b"x" * (MAX_ANSWER + 1)
    assert read([b"\n", b"arena 7 " + long + b"\n"])[0] == []
    assert read([long, b"arena 7 a\n", b"arena 7 b\n"])[0] == ["b"]


@pytest.mark.parametrize("line", [b"x" * 32, b"arena 6 an old answer\n"])
def test_endless_output_takes_no_more_memory(line):
    answers, chunk = Answers(OutputBuffer().write), line * 1000
    answers.expect(7)
    tracemalloc.start()
    for _ in range(60):
        assert answers.feed(chunk) is None
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400_000
