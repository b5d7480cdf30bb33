"""What a roster changes in grades.csv, and where it must not show."""

import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import arena
import made_up
from arena.organizing.ladder import arrivals
from arena.organizing.ladder.updates import keep_ladder
from arena.players.player import PlayerSpec, Submission
from arena.report.listener import ReportListener
from arena.results.storage import store
from arena.runner.match import prepare_match
from arena.tournament.config.roster import Student
from arena.tournament.formats.round_robin import RoundRobin
from classroom import code, everything_in, lay_out
from driving import SMALL, flat, tournament, write
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)

ROSTER = (
    Student("Ida Berg", "007", "ida@example.org", "Frogs"),
    Student("=Bo Ek", "008", team="Frogs"),
    Student("Cy Lund", "12", has_no_submission=True),
    Student("Anna Holm", "20"),
    Student("Anna Holm", "21"),
)


def published(roster):
    """Publish made-up games of a group, a stranger and a namesake, and return what is said."""
    ids = {"Frogs": "12", "Stranger": "99", "anna-holm": ""}
    spec = PlayerSpec(submissions="class")
    deal = {"setup": arena.play_game("random", "random", seed=1).setup, "moves": ()}
    run = made_up.played(RoundRobin(2), ids, lambda game: made_up.earlier_name_wins(game) | deal)
    players = tuple(
        replace(
            player,
            spec=spec,
            submission=Submission(player.name, ids[player.name], "bot.py"),
            notes=(f"A note for {player.name}.",),
        )
        for player in run.spec.players
    )
    with store.writing(run.folder) as writer:
        writer.set_spec(replace(run.spec, players=players, roster=roster))
    return flat(invoke("publish", run.folder, "--out", "site", "--names").stderr)


def grades(*columns):
    frame = pd.read_csv("site/grades.csv", dtype=str, keep_default_na=False)
    return frame[list(columns)].to_numpy().tolist() if columns else frame


def test_each_student_has_a_row_and_so_has_each_submission_that_is_nobodys():
    said = published(ROSTER)
    assert grades("student", "team", "id", "player", "status", "wins", "feedback") == [
        ["Ida Berg", "Frogs", "007", "Frogs", "played", "4", "Frogs"],
        ["'=Bo Ek", "Frogs", "008", "Frogs", "played", "4", "Frogs"],
        ["Cy Lund", "", "12", "", "not_handed_in", "0", ""],
        ["Anna Holm", "", "20", "", "unclear", "", ""],
        ["Anna Holm", "", "21", "", "unclear", "", ""],
        ["", "", "", "Stranger", "played", "2", "Stranger"],
        ["", "", "", "anna-holm", "played", "0", "anna-holm"],
    ]
    assert '"Stranger" (id 99) matches nobody' in said
    assert '"anna-holm" fits more than one student' in said


@pytest.mark.slow
def test_a_roster_adds_two_columns_at_the_end_and_changes_no_other_file():
    published(())
    columns = list(grades())
    assert grades("player", "id") == [["Frogs", "12"], ["Stranger", "99"], ["anna-holm", ""]]
    published(ROSTER)
    assert list(grades()) == [*columns, "student", "team"]
    shared = everything_in(Path("site/public")) + everything_in(Path("site/feedback"))
    for private in ("Ida Berg", "ida@example.org", "Cy Lund"):
        assert private not in shared


@pytest.mark.slow
def test_a_players_notes_are_in_its_own_feedback_alone():
    published(())
    for name in ("status.txt", "index.html"):
        assert "A note for Frogs." in Path("site/feedback/Frogs", name).read_text()
    for other in ("site/public", "site/feedback/Stranger"):
        assert "A note for Frogs." not in everything_in(Path(other))


def set_up(roster):
    lay_out("class", {"ida.py": code(), "zed.py": code()})
    settings = {"isolation": "none", "workers": 1, "seed": "long enough to be a secret"}
    write(tournament({"submissions": "class"}, rules=SMALL, roster=roster, **settings))


def test_only_a_tournament_needs_its_roster():
    set_up("missing.csv")
    said = flat(invoke("run", "t.toml", status=2).stderr)
    assert 't.toml: roster "missing.csv": it cannot be read' in said
    assert not prepare_match("duel", ["scatter", "random"], "t.toml", ReportListener()).roster


@pytest.mark.slow
def test_a_run_keeps_its_roster_and_takes_a_changed_one_when_it_is_resumed_or_reused():
    set_up("class/list.csv")
    (roster := Path("class/list.csv")).write_text("name\nIda\nCy Lund")
    for command in (["check", "t.toml"], ["run", "t.toml", "--out", "first"]):
        assert '"zed" matches nobody' in flat(invoke(*command).stderr)
    assert "Cy Lund" not in Path("first/run.json").read_text()
    roster.write_text("name\nIda\nZed")
    invoke("run", "t.toml", "--resume", "first")
    roster.write_text("name,team\nIda,A\nBo,A\nZed,")
    reused = invoke("run", "t.toml", "--reuse", "first", "--out", "second")
    assert "0 to play" in flat(reused.stderr)
    roster.unlink()
    invoke("publish", "first", "--out", "site")
    assert grades("student", "player") == [["Ida", "ida"], ["Zed", "zed"]]
    invoke("publish", "second", "--out", "site")
    assert grades("student", "player") == [["Ida", "ida"], ["Bo", "ida"], ["Zed", "zed"]]


@pytest.mark.slow
def test_a_running_ladder_follows_its_roster(monkeypatch):
    def between_looks(seconds):
        if seconds != 77:
            return sleep(seconds)
        seen.append(grades("student", "player"))
        if len(seen) == 2:
            raise KeyboardInterrupt
        return Path("list.csv").write_text("name\nIda\nZed")

    seen, sleep = [], time.sleep
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0)
    monkeypatch.setattr(time, "sleep", between_looks)
    set_up("list.csv")
    Path("list.csv").write_text("name\nIda")
    with pytest.raises(KeyboardInterrupt):
        keep_ladder("t.toml", Path("site"), 77, False, None, ReportListener(quiet=True))
    assert seen == [[["Ida", "ida"], ["", "zed"]], [["Ida", "ida"], ["Zed", "zed"]]]
