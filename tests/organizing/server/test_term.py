"""From the uploads to the grades: verdicts, editions, changed files and the deadline."""

import errno
import io
import time
from concurrent.futures import Future
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

import arena
from arena.errors import ArenaError, CannotRunHere
from arena.organizing.server import archive, checks, jobs, serve
from arena.organizing.server.history import Status, Verdict
from arena.organizing.server.published import Published
from arena.results.storage import store
from arena.results.storage.saved_run import SavedRun
from classroom import code, lay_out, zipped
from driving import flat, write
from in_process import after_each_block, invoke

pytestmark = pytest.mark.processes("none", reports=False)

PAST = "2020-03-01T23:59:00+01:00"
CRASHES = code(move="1 / 0")


def organizers(served, part):
    page = served.client.get(served.organizer).text
    return flat(page.partition(f'id="{part}"')[2].partition("<section")[0])


def deals(edition):
    return {repr(record.setup) for record in SavedRun(Path(f"term/editions/{edition}")).records()}


@pytest.fixture
def lacking(monkeypatch):
    """While this list has an error in it, this machine fails on the files called `ghc.py`."""
    errors, files = [], jobs.Entry._files

    def files_or_error(entry):
        if errors and entry.path.name == "ghc.py":
            raise errors[0]
        return files(entry)

    monkeypatch.setattr(jobs.Entry, "_files", files_or_error)
    return errors


@pytest.mark.slow
def test_the_newest_accepted_version_plays_unless_the_team_goes_back(served):
    served.start()
    for text in (code(), code(top="# Better"), CRASHES, "def oops("):
        served.upload("Frogs", text)
    served.upload("Cyrus Lund", CRASHES)
    grades = served.play()
    assert served.verdicts("Frogs") == ["accepted", "accepted", "rejected", "rejected"]
    status = served.status("Frogs")
    assert 'File "bot.py", line 4, in choose_move\n    1 / 0' in status["versions"][2]["reason"]
    assert list(grades.status) == ["played", "played", "did_not_start", "not_handed_in"]
    assert "ZeroDivisionError" in grades.reason["Cyrus Lund"]
    assert (status["playing"], grades.source["Bo Ek"]) == (2, "bot.py (version 2)")
    assert status["pseudonym"] == grades.pseudonym["Bo Ek"]
    assert f"<dd>{grades.place['Bo Ek']:.0f} of 2</dd>" in served.get("Frogs").text
    assert "Version 4 is rejected. Your bot does not load" in organizers(served, "failing")
    assert not list(Path("term/.arena/checking").iterdir())

    served.upload("Frogs", CRASHES)
    served.play()
    assert served.term.output.publication.edition == 1
    served.upload("Frogs", code(top="# Still waiting when the team goes back"))
    assert served.client.post(served.links["Frogs"] + "versions/3/play").status_code == 409
    served.client.post(served.links["Frogs"] + "versions/1/play")
    served.check()
    assert "You have gone back to version 1" in served.get("Frogs").text
    assert served.start().play().source["Ida Berg"] == "bot.py (version 1)"
    served.upload("Frogs")
    served.check()
    assert served.status("Frogs")["playing"] == 7


@pytest.mark.slow
def test_an_upload_is_checked_as_its_table_will_play_it_and_again_on_request(served):
    adapter = "def adapt(module):\n    return lambda view: module.step(view.legal_moves)\n"
    lay_out(".", {"adapter.py": adapter.replace("module.", "modul."), "given.py": "FIRST = 0"})
    table = {"submissions": "uploads", "main": "agent.py", "adapter": "adapter.py"}
    served.start(players=[{**table, "files": ["given.py"]}, "random"])
    agent = "from given import FIRST\ndef step(moves): return moves[FIRST]"
    served.upload("Frogs", zipped({"lab/agent.py": agent, "lab/other.py": code()}), "lab.zip")
    served.upload("Cyrus Lund", zipped({"lab/other.py": code(), "lab/b.py": ""}), "lab.zip")
    served.check()
    assert served.verdicts("Frogs") == ["rejected"]
    lay_out(".", {"adapter.py": adapter})
    served.client.post(f"{served.organizer}check")
    grades = served.play()
    assert (grades.games["Bo Ek"], grades.forfeits["Bo Ek"]) == (2, 0)
    assert "agent.py" in served.status("Cyrus Lund")["versions"][0]["reason"]


@pytest.mark.slow
def test_students_with_like_names_get_their_own_marks(served):
    Path("class.csv").write_text("name,id\nIda,\nIda Berg,\nrandom,\nLi,1\nLi,2\n")
    served.start()
    for number, team in enumerate(served.term.teams):
        served.term.add(team, f"{number}.py", io.BytesIO(code().encode()), datetime.now(UTC))
    grades = served.play()
    assert list(grades.source) == [f"{number}.py (version 1)" for number in range(5)]
    statuses = [served.client.get(f"/team/{t.token}/status.json") for t in served.term.teams]
    assert [each.json()["pseudonym"] for each in statuses] == list(grades.pseudonym)


@pytest.mark.slow
def test_changed_files_take_effect_and_a_mistake_keeps_the_earlier_ones(served):
    served.start().upload("Frogs")
    links, pseudonym = served.links, served.status("Frogs")["pseudonym"]
    served.upload("Diana Holm")
    served.play()
    roster = "name,id,team\nIda Berg,1001,Toads\nEd Ny,1005,Toads\nBo Ek,1002,\nCy Lund,1003,\n"
    served.edit(roster.replace("Bo Ek,1002,", "Bo Ek,1002,Toads"), games_per_pair=3)
    assert served.links == {"Toads": links["Frogs"], "Cy Lund": links["Cyrus Lund"]}
    assert served.client.get(links["Diana Holm"]).status_code == 404
    grades = served.play()
    assert dict(grades.games) == {"Ida Berg": 3, "Ed Ny": 3, "Bo Ek": 3, "Cy Lund": 0}
    assert served.status("Toads")["pseudonym"] == pseudonym == grades.pseudonym["Ed Ny"]
    assert "Diana Holm</bdi> (in <code>uploads/3" in organizers(served, "overview")
    assert "Diana Holm has uploads, but is no longer" in served.log[-2] + served.log[-1]

    served.edit(game_per_pair=4)
    assert "Did you mean" in organizers(served, "overview")
    served.upload("Cy Lund")
    served.check()
    assert served.verdicts("Cy Lund") == ["accepted"]
    served.edit(game_per_pair=None)
    assert served.play().games["Cy Lund"] == 6
    assert "Did you mean" not in organizers(served, "overview")
    served.edit("name,id,team\nEd Ny,1005,A\nDiana Holm,1004,\nZoe Ask,1009,\n")
    served.edit("name,id,team\nEd Ny,1005,A\nDiana Holm,1004,B\nZoe Ask,1009,B\n")
    assert served.links["B"] == links["Diana Holm"]


@pytest.mark.slow
def test_uploads_during_an_edition_wait_for_the_next_one(served):
    def hand_in():
        served.term.decide(frogs, served.upload("Frogs", "def oops(")["version"], accepted)

    served.start().upload("Frogs")
    frogs, accepted = served.term.teams[0], Verdict(Status.ACCEPTED)
    served.check()
    with after_each_block(hand_in):
        served.scheduler.step()
    assert served.status("Frogs")["playing"] > 1
    assert pd.read_csv("term/grades.csv").source[0] == "bot.py (version 1)"
    # This one passed its check by luck. The ladder keeps the version that works, and says so.
    assert served.play().games["Bo Ek"] == 2
    assert "An earlier version played" in served.get("Frogs").text


def test_a_team_has_one_check_at_a_time_and_a_slow_check_gives_up_its_place(served, monkeypatch):
    monkeypatch.setattr(checks.Helper, "submit", lambda helper, job: Future())
    monkeypatch.setattr(checks, "usable_cores", lambda: 2)
    monkeypatch.setattr(checks, "memory_budget", lambda: 2**40)
    served.start()
    for team in ("Frogs", "Frogs", "Diana Holm", "Cyrus Lund"):
        served.upload(team)
    queue = served.scheduler.checks

    def running():
        queue.step()
        return [queue.is_running(*upload) for upload in queue.queue()]

    assert [version.number for _, version in queue.queue()] == [2, 1, 1, 1]
    assert running() == [True, False, True, False]
    later = time.monotonic() + 5
    monkeypatch.setattr(checks.time, "monotonic", lambda: later)
    assert running() == [True, False, True, True]


@pytest.mark.slow
def test_trouble_with_the_machine_leaves_an_upload_waiting(served, lacking, monkeypatch):
    served.start().upload("Frogs", name="ghc.py")
    for error, is_for_team in [
        (ArenaError("secret index"), False),
        (CannotRunHere("no ghc"), True),
    ]:
        lacking[:] = [error]
        served.check()
        [version] = served.status("Frogs")["versions"]
        assert (version["status"], str(error) in version["reason"]) == ("waiting", is_for_team)
        assert "not your fault" in version["reason"] and str(error) in organizers(served, "queue")
    lacking.clear()
    with monkeypatch.context() as patch:
        patch.setattr(archive, "_sync", Mock(side_effect=OSError(errno.ENOSPC, "Full")))
        served.check()
    assert served.verdicts("Frogs") == ["waiting"]
    served.check()
    assert served.verdicts("Frogs") == ["accepted"]


@pytest.mark.slow
def test_at_the_deadline_the_waiting_uploads_count_and_a_final_has_new_deals(served):
    served.start().upload("Frogs")
    served.upload("Cyrus Lund")
    served.play()
    practice = deals(1)
    served.upload("Cyrus Lund", code(top="# In time"))
    with served.term.in_time() as received:
        served.edit(closes=PAST)
        late = served.upload("Frogs", status=403)["error"]
        assert "closed at 2020-03-01 23:59:00 UTC+01:00" in late
        served.play()
        assert served.term.output.publication.edition == 1  # One is still being stored.
        team = served.term.teams[2]
        served.term.archive.add(team, "slow.py", io.BytesIO(code().encode()), received)
    assert served.client.post(served.links["Cyrus Lund"] + "versions/1/play").status_code == 403
    assert "The final is not finished" in served.get("Frogs").text
    served.scheduler.step()  # Its check has begun, and has no verdict yet.
    grades = served.play()
    assert list(grades.source[2:]) == ["bot.py (version 2)", "slow.py (version 1)"]
    assert "Final results" in served.get("Frogs").text
    assert "final edition" in served.client.get("/").text
    assert not deals(2) & practice
    assert served.start().play().equals(grades)
    assert served.term.output.publication.edition == 2


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_the_final_grades_no_older_version_in_place_of_one_that_cannot_be_checked(
    served, lacking, version
):
    served.start().upload("Frogs")
    served.upload("Cyrus Lund")
    served.play()
    lacking.append(CannotRunHere("no ghc"))
    served.upload("Frogs", code(top="# Newer"), "ghc.py")
    served.edit(closes=PAST)
    assert served.play().status["Bo Ek"] == "played" and not Published(served.term).is_final
    for _ in range(3):
        served.check()
    grades = served.play()
    assert grades.status["Bo Ek"] == "not_run" and pd.isna(grades.points["Bo Ek"])
    before = arena.load("term/editions/2").games
    if version == 1:
        served.client.post(f"{served.organizer}teams/1/versions/2/reject")
    else:
        lacking.clear()
    assert f"(version {version})" in served.play().source["Bo Ek"]
    after = arena.load("term/editions/3").games.query("'Frogs' not in [player_1, player_2]")
    assert len(after.merge(before.drop(columns="game"))) == len(before) == 2


@pytest.mark.slow
def test_a_later_deadline_opens_the_term_again_and_keeps_the_first_final(served):
    served.start().upload("Frogs")
    served.edit(closes=PAST)
    Path("t.toml").write_text("tournament = {closes = tomorrow}")
    served.scheduler._follow_files()
    assert served.play() is None  # The mistake may be an extension.
    served.edit()
    first = served.play()
    for closes in (None, PAST.replace("59:00", "58:00")):  # With no upload, the final stands.
        served.edit(closes=closes)
        assert served.play().equals(first) and Published(served.term).is_final == bool(closes)
    served.edit(closes=(datetime.now(UTC) + timedelta(days=1)).isoformat())
    served.upload("Frogs", code(top="# With more time"))
    assert served.play().source["Bo Ek"] == "bot.py (version 2)"
    assert "is practice" in served.client.get("/").text
    served.edit(closes=PAST.replace("2020", "2021"))
    served.play()
    assert Published(served.term).is_final
    assert arena.load("term/editions/1").standings.points.sum() == 2 == first.games["Bo Ek"]
    assert not deals(3) & deals(2)


@pytest.mark.slow
def test_a_roster_that_is_corrected_after_the_final_corrects_the_grades(served):
    served.start().upload("Frogs")
    served.upload("Cyrus Lund", name="other.py")
    served.edit(closes=PAST)
    points = served.play().points
    served.edit("name,id,team\nIda Berg,1001,Frogs\nBo Ek,1002,B\nCyrus Lund,1003,B\n")
    grades = served.play()
    assert list(grades.source.str[:3]) == ["bot", "oth", "oth"]
    assert grades.points["Bo Ek"] == points["Cyrus Lund"]
    served.edit("name,id,team\nIda Berg,1001,B\nBo Ek,1002,B\nCyrus Lund,1003,B\n")
    assert list(served.play().points[:3]) == [points["Cyrus Lund"]] * 3


@pytest.mark.slow
def test_no_other_edit_after_the_final_changes_the_grades(served):
    served.start().upload("Frogs")
    served.edit(closes=PAST)
    grades = served.play()
    for change, message in [
        ({"games_per_pair": 1}, "games_per_pair changed from 2 to 1"),
        ({"games_per_pair": 2, "players": [*served.tables["players"], "scatter"]}, "is new"),
    ]:
        assert served.start(**change).play().equals(grades)
        assert message in organizers(served, "overview")
        assert "They are from the final" in organizers(served, "grades")


@pytest.mark.slow
def test_a_team_that_could_not_be_run_in_the_final_is_tried_again(served, lacking, monkeypatch):
    monkeypatch.setattr("arena.organizing.ladder.updates._NOT_RUN_SECONDS", 0)
    served.start().upload("Frogs", name="ghc.py")
    served.upload("Cyrus Lund")
    served.check()
    lacking.append(CannotRunHere("no ghc"))
    served.edit(closes=PAST)
    for status in ("not_run", "not_run", "played"):
        if status == "played":
            lacking.clear()
        served.scheduler.leaderboard._next_look = 0
        assert served.play().status["Bo Ek"] == status


@pytest.mark.slow
def test_an_edition_that_cannot_be_played_is_explained_and_the_last_one_stays(served, monkeypatch):
    lay_out(".", {"own.py": code()})
    served.start(players=[{"submissions": "uploads"}, "own.py"]).upload("Frogs")
    with Path("class.csv").open("r+"):  # As a spreadsheet keeps it.
        grades = served.play()
    assert grades.games["Bo Ek"] == 2
    served.upload("Frogs", code(top="# Newer"))
    with Path("own.py").open("r+"):
        assert served.play().equals(grades)
    assert "own.py is still being written" in organizers(served, "overview")
    assert "Version 2 is not on the leaderboard yet" in served.get("Frogs").text
    served.upload("Frogs", code(top="# Newest"))
    monkeypatch.setattr(store, "create", Mock(side_effect=store.StoreUnusable(Path("a"), "Full")))
    assert served.play().equals(grades) and "Full" in organizers(served, "overview")
    monkeypatch.setattr(served.scheduler, "_follow_files", lambda: None)  # It has yet to look.
    served._write({"players": ["random", "scatter"]})
    served.scheduler.leaderboard._next_look = 0
    assert served.play().equals(grades) and not served.scheduler.leaderboard.trouble


@pytest.mark.parametrize(
    "changes, options, message",
    [
        ({"roster": None}, [], "needs a roster"),
        ({"players": ["random"]}, [], 'table with submissions = "uploads"'),
        ({"isolation": "process"}, [], "needs the sandbox"),
        ({"players": [{"submissions": "uploads", "platform": "plain"}]}, [], "nor platform"),
        ({"players": [{"submissions": "uploads", "adapter": "a.py"}]}, [], "does not exist"),
        ({"roster": "twins.csv"}, [], '2 students are called "Li"'),
        ({"closes": "2027-03-01T23:59"}, [], "an offset from UTC"),
        ({"uploads": {"file_mb": 0}}, [], "file_mb must be"),
        ({}, ["--url", "example.edu/arena"], "--url takes"),
        ({}, ["--out", "."], "has files that Arena did not publish"),
    ],
)
def test_it_refuses_to_start_with_advice(served, monkeypatch, changes, options, message):
    monkeypatch.setattr(serve, "_run", lambda *_: None)
    Path("twins.csv").write_text("name\nLi\nLi\n")
    served._write(changes)
    done = invoke("serve", "t.toml", "--out", "term", "--port", 0, *options, status=2)
    assert message in flat(done.stderr) and not Path("term").exists()


def test_it_refuses_to_start_without_the_sandbox(served, monkeypatch):
    monkeypatch.setattr("arena.sandbox.confinement.why_unavailable", lambda: "it has no Landlock")
    served._write({})
    assert "no Landlock" in invoke("serve", "t.toml", "--out", "term", status=1).stderr


def test_other_commands_say_that_the_uploads_are_a_servers():
    write({"players": [{"submissions": "uploads"}, "random"]})
    assert "is for arena serve" in flat(invoke("run", "t.toml", status=2).stderr)
