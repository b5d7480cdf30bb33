"""A standing competition: what it plays, what it publishes, and what it survives."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.errors import ArenaError
from arena.organizing.ladder import arrivals, updates
from arena.results.storage.saved_run import SavedRun
from classroom import code, everything_in, lay_out, zipped
from driving import (
    ROOT,
    SMALL,
    after,
    all_gone,
    eventually,
    family,
    flat,
    submission,
    tournament,
    write,
)
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

STRONG = "from arena_strategies.deducer import Deducer\nclass Strong(Deducer): ..."
WEAK = code(move="1 / 0")
TWO_MOVES = {"size": 4, "frogs": 2, "max_moves": 2}
COMMAND = "ladder", "t.toml", "--out", "site"


@pytest.fixture(autouse=True)
def _with_no_wait(monkeypatch):
    monkeypatch.setattr(arrivals, "QUIET_SECONDS", 0)


def set_up(files, rules=SMALL, **settings):
    settings = {"isolation": "none", "workers": 1, "seed": "long enough to be a secret", **settings}
    write(tournament({"submissions": lay_out("class", files)}, rules=rules, **settings))


def once(*options, status=0):
    return flat(invoke(*COMMAND, "--once", *options, status=status).stderr)


def history():
    return pd.read_csv("site/public/history.csv")


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def stored(folder):
    with suppress(ArenaError):
        return SavedRun(Path(folder)).count
    return 0


def test_one_resubmission_among_8_replays_7_pairs():
    # Each game writes down the two who play it.
    counted = "class Bot:\n    def __init__(self): print(__file__[-9:-3], file=open({!r}, 'a'))\n"
    counted = counted.format(str(Path("played").resolve()))
    counted += "    def choose_move(self, view, rng): return view.legal_moves[0]\n"
    set_up({f"team{n:02}.py": counted for n in range(8)}, games_per_pair=1, rules={"max_moves": 2})
    once()
    before = arena.load("site/editions/1").games
    Path("played").unlink()
    lay_out("class", {"team07.py": counted + "# Now better"})
    assert "Copied 21 games" in once()
    made = pd.Series(Path("played").read_text().split()).value_counts()
    assert (made["team07"] - made["team00"], set(made.drop("team07"))) == (7, {made["team00"]})
    after = arena.load("site/editions/2").games
    others = "'team07' != player_1 and 'team07' != player_2"
    assert (len(after), len(after.query(others))) == (28, 21)
    assert after.query(others).equals(before.query(others))


def test_it_follows_arrivals_changes_and_withdrawals_and_keeps_two_editions():
    set_up({"ann.py": WEAK, "bob.py": code()})
    once("--names")
    assert "Nothing has changed since edition 1" in once()
    lay_out("class", {"ann.py": STRONG})
    once()
    assert "▲ 1" in everything_in(Path("site/public"))
    lay_out("class", {"cy.py": WEAK})
    assert "Copied 2 games" in once()
    Path("class/bob.py").unlink()
    once()
    assert ",".join(history().columns) == "edition,time,player,place,points,elo"
    assert history().groupby("edition").player.agg(" ".join).to_dict() == {
        1: "bob ann",
        2: "ann bob",
        3: "ann bob cy",
        4: "ann cy",
    }
    assert names_in("site/feedback") == ["ann", "cy"]
    assert names_in("site/editions") == [".ladder", "3", "4"]
    assert len(list(Path("site/.arena/cache").rglob("*.py"))) == 2


def test_pseudonyms_last_through_the_history_also_of_those_who_have_left():
    set_up({"Adalbert.py": code(), "Bernadette.py": code(), "Cornelius.py": code()})
    once()
    names = pd.read_csv("site/grades.csv").set_index("player").pseudonym
    Path("class/Adalbert.py").unlink()
    once()
    by_edition = history().groupby("edition").player.agg(set)
    assert list(by_edition) == [set(names), set(names.drop("Adalbert"))]
    assert [name for name in names.index if name in everything_in(Path("site/public"))] == []
    once("--names")
    assert set(history().player) == set(names.index)


def grades():
    return pd.read_csv("site/grades.csv").set_index("player")


def test_the_last_working_version_plays_on_however_often_a_newer_one_does_not_start():
    set_up({"ann/bot.py": STRONG, "bob.py": code()})
    once()
    games = arena.load("site/editions/1").games
    broken = {"SyntaxError": f"{STRONG}\ndef oops(", "No module named": f"import nothing\n{STRONG}"}
    for reason, text in [*broken.items(), ("choose_move", "")]:
        lay_out("class", {"ann/bot.py": text, "ann/notes.txt": "mine"})
        assert "ann plays its last working version" in once()
        feedback = Path("site/feedback/ann/status.txt").read_text()
        assert reason in feedback and reason in grades().reason["ann"]
        assert "The version that plays is ann from edition 1, 20" in feedback
    assert arena.load("site/editions/4").games.equals(games)
    assert "Nothing has changed" in once()
    lay_out("class", {"ann/bot.py": WEAK})
    once()
    assert (grades().forfeits["ann"], grades().reason.count()) == (2, 0)
    assert "from edition 5" in Path("site/feedback/ann/status.txt").read_text()


def test_a_ladder_of_an_earlier_version_keeps_its_history_its_names_and_its_working_versions():
    set_up({"ann.py": STRONG, "bob.py": code()})
    once()
    Path("site/.arena/shown.json").write_text("[false, 1]")
    file = Path("site/editions/1/history.json")
    rows = pd.read_json(file).drop(columns=["submitted", "version"])
    file.write_text(rows.to_json(orient="records"))
    Path("site/editions").chmod(0o755)
    lay_out("class", {"ann.py": "def oops("})
    once()
    assert list(history().player) == ["ann", "bob"] * 2
    assert "from edition 1," in Path("site/feedback/ann/status.txt").read_text()
    assert Path("site/editions").stat().st_mode & 0o077 == 0


def test_a_released_ladder_goes_on_with_its_history_and_its_pseudonyms():
    """Never regenerate its files."""
    shutil.copytree(ROOT / "tests/stores/ladder-3", ".", dirs_exist_ok=True)
    before = history()
    Path("class/cy.py").unlink()
    invoke("ladder", "ladder.toml", "--out", "site", "--once")
    pd.testing.assert_frame_equal(history()[: len(before)], before)
    assert set(history().query("edition == 3").player) == set(before.query("edition == 1").player)


def test_the_final_deals_anew_for_everyone_and_nothing_changes_after_it():
    set_up({"ann.py": code(), "bob.py": code()})
    once()
    assert all("is practice" in everything_in(Path("site", p)) for p in ("public", "feedback"))
    lay_out("class", {"cy.py.part": ""})
    assert "still being copied" in once("--final", status=1)
    Path("class/cy.py.part").unlink()
    invoke(*COMMAND, "--final")
    assert "is practice" not in everything_in(Path("site/public"))
    practice, final = (SavedRun(Path("site/editions", n)).records() for n in "12")
    assert [one.setup != other.setup for one, other in zip(practice, final, strict=True)] == [
        True
    ] * 2
    before = everything_in(Path("site/feedback"))
    lay_out("class", {"ann.py": STRONG})
    for options in (["--once"], []):
        assert "has ended" in invoke(*COMMAND, *options).stderr
    assert "Nothing has changed" in once("--final")
    assert everything_in(Path("site/feedback")) == before


def test_late_work_joins_the_final_and_the_others_keep_their_versions_and_games():
    set_up({"ann.py": code(), "bob.py": code(), "cy.py": "def oops("})
    once("--final")
    final = arena.load("site/editions/1").games.drop(columns="game")
    lay_out("class", {"ann.py": "def oops(", "cy.py": WEAK, "di.py": WEAK})
    Path("class/bob.py").unlink()
    once("--final")
    assert list(grades().games) == [6] * 4
    games = arena.load("site/editions/2").games.drop(columns="game")
    kept = games.query("player_1 in ['ann', 'bob'] and player_2 in ['ann', 'bob']")
    assert kept.to_csv(index=False) == final.to_csv(index=False)
    set_up({}, rules={"size": 5, "frogs": 2})
    assert "can only gain players, but size changed" in once("--final", status=2)
    invoke("publish", arena.run("t.toml", reuse="site/editions/2").folder, "--out", "site")
    assert "has ended" in once()
    assert "bob" not in grades().index


def test_a_deadline_ends_it_on_time_and_a_later_one_opens_it_again(monkeypatch):
    def sleep(seconds):
        if seconds:
            pauses.append(seconds)
            set_up({}, closes="2020-01-01T00:00:00Z")

    pauses, soon = [], (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    monkeypatch.setattr(updates.time, "sleep", sleep)
    set_up({"ann.py": code(), "bob.py": code()}, closes=soon)
    assert "ended with its final edition, 2" in flat(invoke(*COMMAND, "--every", 9999).stderr)
    assert pauses == [pytest.approx(3600, abs=200)]
    set_up({"ann.py": WEAK}, closes="2020-01-01T01:00:00+01:00")
    assert "has ended" in once()
    set_up({}, closes=soon)
    assert "for practice" in once() and grades().forfeits["ann"] == 2


@pytest.mark.parametrize("trouble", ["missing", "broken"])
def test_a_working_version_outlasts_an_edition_in_which_it_cannot_be_run(monkeypatch, trouble):
    def status_with(tools):
        with monkeypatch.context() as patch:
            patch.setenv("PATH", str(Path(tools).resolve()), prepend=":")
            once()
        return grades().status["cy"]

    for tools in ("sound", "broken"):
        Path(tools).mkdir()
        shutil.copy("/bin/sh", f"{tools}/frogsh")
    os.truncate("broken/frogsh", 4)
    set_up({"ann.py": code(), "bob.py": code()}, TWO_MOVES, isolation="process")
    submission("class/cy", command=["frogsh", "bot.sh"])
    assert status_with("sound") == "played"
    lay_out("class", {"cy/bot.sh": "exit 3"})
    assert [status_with(trouble), status_with("sound")] == ["not_run", "played"]
    assert grades().forfeits["cy"] == 0


def test_a_player_joins_once_its_runtime_works(monkeypatch):
    set_up({"ann.py": code(), "bob.py": code()}, TWO_MOVES, isolation="process")
    submission("class/cy", command=["frogsh", "bot.sh"])
    Path("tools").mkdir()
    monkeypatch.setenv("PATH", str(Path("tools").resolve()), prepend=":")
    os.truncate(shutil.copy("/bin/sh", "tools/frogsh"), 4)
    once()
    assert grades().status["cy"] == "not_run"
    assert "Nothing has changed" in once()
    shutil.copy("/bin/sh", "tools/frogsh")
    assert "can now be run" in once()


def test_a_file_that_is_still_being_copied_waits_and_the_last_version_plays():
    set_up({"ann.py": code(), "bob.py": WEAK})
    once()
    lay_out("class", {"cy.zip": zipped({"b.py": STRONG})[:40], "di.py.part": "", "ed.py": STRONG})
    with Path("class/bob.py").open("w") as stream:
        stream.write(STRONG[:30])
        stream.flush()
        messages = once()
        assert all(f"{f} is still being" in messages for f in ("bob.py", "cy.zip", "di.py.part"))
        assert pd.read_csv("site/grades.csv").set_index("player").forfeits.to_dict() == {
            "ann": 0,
            "bob": 4,
            "ed": 0,
        }
        stream.write(STRONG[30:])
    lay_out("class", {"cy.zip": zipped({"b.py": STRONG})})
    once()
    assert pd.read_csv("site/grades.csv").forfeits.tolist() == [0] * 4


def test_a_file_that_is_open_for_neither_reading_nor_writing_does_not_stop_it():
    with open("odd", "w", opener=lambda path, _: os.open(path, os.O_ACCMODE | os.O_CREAT)):
        assert arrivals.unfinished({}) == set()


def test_a_file_that_changes_during_the_wait_is_left_for_the_next_look(monkeypatch):
    set_up({"ann.py": code(), "bob.py": code(), "cy.py": "class"})
    monkeypatch.setattr(updates.time, "sleep", lambda _: lay_out("class", {"cy.py": "class Bot"}))
    assert "cy.py is still being copied" in once()
    assert list(pd.read_csv("site/grades.csv").player) == ["ann", "bob"]


def test_in_an_unzipped_download_one_author_waits_and_no_name_waits_for_ever(monkeypatch):
    monkeypatch.setattr(arrivals, "_PATIENCE_SECONDS", 0)
    set_up({f"lab/{name}_1_assignsubmission_file_bot.py": code() for name in ("ann", "bob", "cy")})
    Path("class/lab/bob_1_assignsubmission_file_notes.tmp").touch()
    with Path("class/lab/cy_1_assignsubmission_file_bot.py").open("a"):
        once()
    assert list(pd.read_csv("site/grades.csv").player) == ["ann", "bob"]


def test_it_writes_neither_among_the_submissions_nor_over_other_files():
    set_up({"ann.py": code(), "bob.py": code()})
    lay_out("site", {".arena/published.json": "[]", "editions/1/notes.txt": "mine"})
    assert "not a ladder's" in once(status=2)
    assert Path("site/editions/1/notes.txt").exists()
    errors = invoke("ladder", "t.toml", "--out", "class/site", "--once", status=2).stderr
    assert "is among the submissions" in errors


def test_it_survives_a_failed_edition_and_a_kill_and_keeps_the_last_good_site():
    set_up({"ann.py": code(), "bob.py": WEAK, "cy.py": WEAK}, games_per_pair=30)
    once()
    good, hurry = everything_in(Path("site/public")), Path("hurry").resolve()
    slow = code(top="import os, time", move=f"os.path.exists({str(hurry)!r}) or time.sleep(0.03)")
    lay_out("later", {"ann.py": code(), "bob.py": slow, "cy.py": WEAK})
    for name in ("bob.py", "cy.py"):
        Path("class", name).unlink()
    program = after("from arena.organizing.ladder import arrivals; arrivals.QUIET_SECONDS = 0")
    with Path("errors").open("w") as errors:
        ladder = subprocess.Popen([*program, *COMMAND, "--every", "0.1"], stderr=errors)
    try:
        eventually(lambda: "The site stays as it is" in flat(Path("errors").read_text()))
        Path("class").rename("earlier")
        Path("later").rename("class")
        eventually(lambda: stored("site/editions/2") > 30)
        workers = family(ladder)
    finally:
        ladder.send_signal(signal.SIGKILL)
        ladder.wait()
    assert all_gone(workers)
    assert everything_in(Path("site/public")) == good
    left = 90 - stored("site/editions/2")
    hurry.touch()
    assert left > 0
    assert f"; {left} to play" in once()
    assert list(history().edition) == [1, 1, 1, 2, 2, 2]
    undisturbed = arena.run("t.toml", reuse="site/editions/1")
    assert arena.load("site/editions/2").games.equals(undisturbed.games)
    logs = [Path(run, "logs/cy.log").read_text() for run in ("site/editions/2", undisturbed.folder)]
    assert sorted(logs[0].splitlines()) == sorted(logs[1].splitlines())
