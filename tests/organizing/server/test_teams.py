"""Which team of a changed roster goes on from which, and so gets its link and its uploads."""

import pytest

from arena.organizing.server.teams import teams_after
from arena.tournament.config.roster import Student


def roster(text):
    """`A: ida/1 bo/2; cy/3` is a team of two with their ids, and a student with no team."""
    students = []
    for group in text.split(";"):
        team, _, members = group.rpartition(":")
        students += [Student(*each.split("/"), team=team.strip()) for each in members.split()]
    return students


@pytest.mark.parametrize(
    "rosters, numbers",
    [
        (["A: ida bo; cy", "cy; A: bo ida"], [2, 1]),
        (["A: ida bo", "B: ida bo"], [1]),
        (["A: ida", "a: ida; A: bo"], [1]),
        (["ida/1", "ida-ek/1"], [1]),
        (["ida", "ida/1"], [1]),
        (["ida/1; bo/2", "ida/2; bo/1"], [1, 2]),
        (["ida/1; ida/2", "ida/2; ida/1"], [2, 1]),
        (["ida/1", "ida/2"], [2]),
        (["ida/1/ida@x", "ida/2/IDA@x"], [1]),
        (["ida/1; cy/2", "bo/1; ida/2; cy/3"], [3, 1, 2]),
        (["A: a b c; B: d e f", "B: a b c d; A: e f"], [1, 2]),
        (["A: ida bo; B: cy", "B: ida bo cy"], [2]),
        (["ida/1", "A: ida/1 bo/2"], [1]),
        (["A: ida bo cy; B: di", "A: cy; B: di ida bo"], [1, 2]),
        (["A: ida; B: bo", "A: bo; B: ida"], [2, 1]),
        (["A: ida bo cy", "B: ida bo; C: cy"], [1, 2]),
        (["A: ida bo", "ida; bo"], [2, 3]),
        (["ida; bo", "A: ida bo"], [3]),
        (["A: ida bo", "A: cy di"], [2]),
        (["ida/1; bo/2", "bo/2", "bo/2; ida/1"], [2, 1]),
        (["ida/1; bo/2", "bo/2", "bo/2; ida/3"], [2, 3]),
        (["ida; bo", "A: ida bo", "A: ida"], [3]),
    ],
    ids=str,
)
def test_a_team_goes_on_while_it_keeps_a_student(rosters, numbers):
    teams, tokens = (), {}
    for text in rosters:
        teams = teams_after(teams, roster(text), {})
        assert all(tokens.setdefault(team.number, team.token) == team.token for team in teams)
    assert [team.number for team in teams if team.is_on_roster] == numbers
    assert len(set(tokens.values())) == len(teams)


@pytest.mark.parametrize("last_uploads, number", [({1: 5}, 1), ({1: 5, 2: 6}, 2)])
def test_two_who_pair_up_go_on_from_the_later_upload(last_uploads, number):
    before = teams_after((), roster("ida; bo"), {})
    assert teams_after(before, roster("A: ida bo"), last_uploads)[0].number == number
