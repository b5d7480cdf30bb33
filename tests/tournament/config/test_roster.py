"""Reading a roster, and telling whose each submission is."""

from pathlib import Path

import pytest

from arena.errors import InputError
from arena.players.player import Person, Player, PlayerSpec, Submission
from arena.tournament.config.roster import Student, read_roster
from arena.tournament.config.roster_matching import match_roster

MOODLE = """\
Identifier,"Full name","Email address",Status,Group,Grade
"Participant 12","Ida Berg",ida@example.org,"Submitted for grading",Frogs,
"Participant 13","Bo Ek",bo@example.org,"No submission",Toads,
"Participant 14","Cy Lund",cy@example.org,"No submission",Toads,
"Participant 15",Di,,,"Not a member of any group, so unable to make submissions.",
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (77)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Berg, Ida",101,0071,iberg,A,9.50
"=""=cmd\"\"\",102,,,A,
"Student, Test",199,,4c96f8db,A,
"""


def read(text):
    Path("class.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_roster(Path("class.csv"))


def handed_in(author, id="", *members, name=None):
    submission = Submission(author, id, f"{author}.py", members=members)
    return Player(name or author, PlayerSpec(submissions="class"), submission=submission)


def matched(roster, *players):
    """Return each student's player, "?" if that is unclear or "-" for none; and the warnings."""
    matches, warnings = match_roster(read(roster), players)
    found = [m.player.name if m.player else "?" if m.doubt else "-" for m in matches]
    return found, "\n".join(warnings)


def test_moodles_worksheet_gives_participant_numbers_and_groups():
    first, *_, last = read(MOODLE)
    assert first[:4] == ("Ida Berg", "12", "ida@example.org", "Frogs")
    assert last[:4] == ("Di", "15", "", "")


def test_canvas_gradebook_gives_its_students_and_no_other_rows():
    ida = Student("Berg, Ida", "101", aliases=("0071", "iberg"))
    assert read(CANVAS) == (ida, Student("=cmd", "102"))
    assert read("LastName,FirstName,ID\nBerg,Ida,101") == (Student("Ida Berg", "101"),)


def test_names_and_ids_stay_text():
    assert read("name,id,team\nNA,007,01\n=cmd,1e5,NA") == (
        Student("NA", "007", team="01"),
        Student("=cmd", "1e5", team="NA"),
    )


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffName,ID\r\n"Öst, Åsa",7\r\n',
        "sep=;\nid;name;\n7;O\u0308st, Åsa;\n;;\n",
        "Student\n\n name \tid\tnotes\nÖst,\u00a0Åsa \t7\nTotal\n",
        'name, id\r"Öst, Åsa", 7\rname, id\r"Öst, Åsa", 7',
    ],
)
def test_a_roster_is_read_as_spreadsheets_save_it(text):
    assert read(text) == (Student("Öst, Åsa", "7"),)


def test_a_single_column_needs_no_quotes_and_keeps_namesakes():
    assert read("name\nBerg, Ida\nBerg, Ida,") == (Student("Berg, Ida"),) * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\nÅsa".encode("cp1252"), 'not a CSV file in UTF-8.*"CSV UTF-8"'),
        ("Ida Berg,7", 'no column "name"'),
        ("name,id\n", "no students"),
        ("name,Name\na,b", 'line 1 has two columns "name"'),
        ("Lab 2\nname,id\nBerg, Ida,7", "line 3 has more cells"),
        ('name,id\n"Ida,7\nBo,8', "line 2 is not valid CSV"),
        ("name,id\nIda,2.02611E+11", "line 2 has the id 2.02611E.11, which a spreadsheet"),
        ("name,id\nIda,7\nBo,7", 'lines 2 and 3 differ, but both have the id "7"'),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "author",
    [
        *("Åsa van Öst", "asa-van-ost", "vanöståsa", "Van_Oest_Aasa", "asa_van_ost_s1001"),
        *("S1001", "aost", "frog-queen"),
    ],
)
def test_a_file_may_have_its_authors_name_id_or_alias_in_any_spelling(author):
    roster = 'name,id,email,alias\n"van Öst, Åsa",s1001,aost@example.org,frog-queen\nBo Ek'
    assert matched(roster, handed_in(author)) == ([author, "-"], "")


@pytest.mark.parametrize("author", ["ida", "ida-berg-lind", "team-7", "07", "iberg"])
def test_a_near_miss_is_reported_and_earns_nobody_marks(author):
    found, warnings = matched("name,id\nIda Berg,7", handed_in(author))
    assert found == ["-"]
    assert f'"{author}" matches nobody' in warnings


@pytest.mark.parametrize(
    ("roster", "author", "id"),
    [
        (CANVAS, "bergida", "101"),
        (CANVAS, "lindida", "101"),
        (CANVAS, "Ida Lind", "101"),
        (CANVAS, "Someone", "iberg"),
        ("name,id\nIda Berg,101.0", "Ida Lind", "101"),
        ("name,id\nXiaoming Li,101", "Kevin Li", "101"),
        (MOODLE, "Participant", "12"),
        ("Identifier,Status\nParticipant 12,", "Participant", "12"),
    ],
)
def test_an_id_decides_even_under_a_changed_or_hidden_name(roster, author, id):
    found, warnings = matched(roster, handed_in(author, id))
    assert (found[0], warnings) == (author, "")


def test_a_name_decides_where_the_roster_has_other_ids_than_the_download():
    assert matched("name,id\nIda Berg,s1", handed_in("Ida Berg", "12")) == (["Ida Berg"], "")


def test_one_students_address_that_is_anothers_first_name_is_unclear():
    roster = "name,email\nMartin Olsen,mo@example.org\nEve Martin,martin@example.org"
    assert matched(roster, handed_in("martin"))[0] == ["?", "?"]


def test_namesakes_are_told_apart_by_id_and_by_nothing_else():
    roster = "name,id,team\nAnna Berg,1,\nAnna Berg,2,Frogs\nBo,3,Frogs"
    assert matched(roster, handed_in("Anna Berg", "1")) == (["Anna Berg", "-", "-"], "")
    found, warnings = matched(roster, handed_in("anna-berg"))
    assert found == ["?"] * 3
    assert "Anna Berg (id 1) and Anna Berg (id 2)" in warnings


def test_a_namesake_who_is_not_on_the_roster_earns_nobody_marks():
    players = handed_in("Anna Berg", "9"), handed_in("Bo", "2")
    found, warnings = matched("name,id\nAnna Berg,1\nBo,2", *players)
    assert found == ["-", "Bo"]
    assert "Only the name or only the id fits Anna Berg (id 1)" in warnings


def test_one_students_name_with_anothers_id_is_unclear():
    assert matched("name,id\nIda Berg,1\nIda Ek,2", handed_in("Ida Berg", "2"))[0] == ["?", "?"]


def test_a_groups_marks_go_to_its_members_under_their_own_ids():
    matches, warnings = match_roster(read(MOODLE), [handed_in("Toads", "12")])
    assert ([m.id for m in matches if m.player], warnings) == (["13", "14"], [])


@pytest.mark.parametrize(
    ("roster", "group"),
    [
        ("name,id\nIda Berg,12", "Toads"),
        ("name,id\nIda Berg,12", "Team Berg"),
        ("name,id,team\nIda Berg,12,Frogs", "Ida and Bo"),
    ],
)
def test_an_unknown_groups_id_is_not_joined_to_the_student_with_that_number(roster, group):
    assert matched(roster, handed_in(group, "12"))[0] == ["-"]


def test_with_no_ids_on_the_roster_a_student_gets_only_an_id_of_their_own():
    roster = read("name,team\nIda,Frogs\nBo,Frogs\nCy,Toads")
    matches, _ = match_roster(roster, [handed_in("Ida", "5"), handed_in("Toads", "6")])
    assert [match.id for match in matches] == ["5", "", ""]


@pytest.mark.parametrize("team", ["7", "Team 7", "group 07"])
def test_a_folder_may_spell_its_teams_number_another_way(team):
    roster = f"name,id,team\nIda,1,{team}\nBo,2,{team}\nCy,7,"
    assert matched(roster, handed_in("team-7")) == (["team-7", "team-7", "-"], "")


def test_a_name_that_fits_a_team_and_somebody_else_is_unclear():
    assert matched("name,id,team\nIda,1,7\nBo,7,", handed_in("7"))[0] == ["?", "?"]
    assert matched("name,team\nIda,Max\nMax,", handed_in("Max", "5"))[0] == ["?", "?"]


def test_teams_whose_names_differ_only_in_symbols_stay_apart():
    roster = "name,team\nIda,C++\nBo,C#\nCy,🐸\nDi,🦆"
    assert matched(roster, handed_in("C++"), handed_in("🐸")) == (["C++", "-", "🐸", "-"], "")
    assert matched(roster, handed_in("c"))[0] == ["?", "?", "-", "-"]
    assert matched("name,team\nCy,🐸", handed_in("🦊"))[0] == ["-"]


def test_one_member_may_hand_in_for_the_team_and_a_placeholder_is_no_team():
    roster = "name,team\nIda,Frogs\nBo,frogs\nCy,-\nDi,-"
    assert matched(roster, handed_in("ida"), handed_in("cy")) == (["ida", "ida", "cy", "-"], "")


def test_members_who_each_hand_in_keep_their_own_marks_and_the_others_get_none():
    found, warnings = matched("name,team\nIda,A\nBo,A\nCy,A", handed_in("ida"), handed_in("bo"))
    assert found == ["ida", "bo", "?"]
    assert warnings.count('The team "A" has several submissions: "ida" and "bo"') == 1


def test_a_student_with_two_submissions_gets_the_marks_of_neither():
    found, warnings = matched("name,id\nIda Berg,s1", handed_in("ida-berg"), handed_in("s1"))
    assert found == ["?"]
    assert "Ida Berg has several submissions" in warnings


def test_each_member_that_the_platform_lists_is_matched_or_reported():
    members = Person("I. B.", "", "IDA@example.org"), Person("Bo Ek", "2"), Person("Zed", "9")
    roster = "name,id,email\nIda Berg,1,ida@example.org\nBo Ek,2\nCy,3"
    found, warnings = matched(roster, handed_in("pair", "3", *members))
    assert found == ["pair", "pair", "-"]
    assert '"Zed", an author of "pair", (id 9) matches nobody' in warnings


def test_the_members_that_the_platform_lists_go_before_its_name_for_the_team():
    player = handed_in("Team 7", "7", Person("Bo"))
    assert matched("name,team\nIda,7\nBo,8", player) == (["-", "Team 7"], "")


def test_a_player_with_its_own_table_may_be_a_students_but_a_baseline_never_is():
    late, own = Player("Ida", PlayerSpec("late.py")), Player("sparring", PlayerSpec("s.py"))
    baseline = Player("Bo", PlayerSpec(submissions="last-year", baseline=True))
    assert matched("name\nIda\nBo", late, own, baseline) == (["Ida", "-"], "")


def test_one_whom_moodle_lists_with_no_submission_gets_no_marks_from_a_classmates_own():
    section = MOODLE.replace("Toads", "Frogs")
    found, warnings = matched(section, handed_in("Ida Berg", "12"))
    assert found == ["Ida Berg", "?", "?", "-"]
    assert '"Frogs" may be a section' in warnings
    assert matched(section, handed_in("Frogs", "7")) == (["Frogs"] * 3 + ["-"], "")
    # A worksheet from before the deadline has no submission for anybody.
    assert matched(MOODLE, handed_in("Bo Ek", "13")) == (["-", "Bo Ek", "Bo Ek", "-"], "")
