"""Numbers in words."""

import pytest

from arena.text import ordinal, shown_scores


@pytest.mark.parametrize(
    ("scores", "shown"),
    [
        ([380 / 3, -2.0, 10**12], ["126.67", "-2", "1000000000000"]),
        ([0.0012345, -0.0], ["0.00123", "0"]),
        ([1.0004, 1.0001], ["1.0004", "1.0001"]),
    ],
)
def test_scores_are_rounded_only_as_far_as_they_still_differ(scores, shown):
    assert shown_scores(scores) == shown


def test_ordinals():
    assert list(map(ordinal, [1, 3, 12, 22, 111])) == ["1st", "3rd", "12th", "22nd", "111th"]
