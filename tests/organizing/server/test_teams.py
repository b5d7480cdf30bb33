"""Which team of a changed roster goes on from which, and so gets its link and its uploads."""

from random import Random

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


@pytest.mark.parametrize(
    "first, mistake",
    [
        ("ida; bo", "A: ida bo"),
        ("A: ida bo; B: cy", "B: ida bo cy"),
        ("A: ida bo; B: cy", "A: ida bo cy"),
        ("A: ida bo; B: cy di", "C: ida bo cy di"),
        ("A: ida bo", "ida; bo"),
        ("A: ida bo cy", "B: ida bo; C: cy"),
        ("A: ida bo cy", "A: ida; C: bo cy"),
        ("A: ida bo; B: cy", "di"),
    ],
)
def test_undoing_a_change_gives_every_team_its_link_back(first, mistake):
    teams = before = teams_after((), roster(first), {})
    for text in (mistake, first):
        teams = teams_after(teams, roster(text), {each.number: each.number for each in before})
    assert teams[: len(before)] == before


def test_a_merged_team_goes_on_from_its_name_or_else_from_its_uploads():
    before = teams_after((), roster("A: ida bo; cy"), {})
    assert teams_after(before, roster("B: ida bo cy"), {2: 5})[0].number == 2
    assert teams_after(before, roster("A: ida bo cy"), {2: 5})[0].number == 1


def test_a_student_whose_partner_drops_out_keeps_their_common_work():
    teams = ()
    for text in ("ida; bo", "A: ida bo", "ida"):
        teams = teams_after(teams, roster(text), {1: 5, 2: 6})
    assert teams[0].number == 2


def test_after_two_moves_that_are_undone_every_upload_is_its_teams_again():
    """With more moves at once, a name may pass to other students, and then this can fail."""
    rng = Random(1)
    for _ in range(200):
        first = [Student(f"s{n}", str(n), team=rng.choice([*"ABC", ""])) for n in range(6)]
        moved = list(first)
        for row in rng.sample(range(6), 2):
            moved[row] = moved[row]._replace(team=rng.choice([*"ABCD", ""]))
        before = teams_after((), first, {})
        uploads = {team.number: rng.random() for team in before if rng.random() < 0.7}
        between = teams_after(before, moved, uploads)
        assert teams_after(between, moved, uploads) == between
        after = teams_after(between, first, uploads)
        assert all(team in after for team in before if team.number in uploads)
