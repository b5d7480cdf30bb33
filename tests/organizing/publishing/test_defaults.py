"""With no option given, publishing shows no student's name and loses nothing."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import arena
from classroom import code, everything_in, lay_out, moodle, wheel_of
from driving import SMALL, flat, tournament, with_small_disk, write
from in_process import invoke
from other_users import as_user, require_root

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

QUICK = {"rules": SMALL, "isolation": "none", "workers": 1, "seed": "long enough to be a secret"}


def run(*students, **settings):
    lay_out("class", {name: code() for name in students})
    players = {"submissions": "class"}, "scatter"
    return arena.run(write(tournament(*players, **QUICK | settings)), quiet=True).folder


def publish(*arguments, status=0):
    done = invoke("publish", *arguments, "--out", "site", status=status)
    return flat(done.stdout + done.stderr)


def shown():
    return {name for name in ("Adalbert", "scatter") if name in everything_in(Path("site/public"))}


def test_submissions_get_pseudonyms_and_a_folder_keeps_its_choice_until_a_flag_changes_it():
    run("Adalbert.py")
    assert "with 1 pseudonym" in publish()
    assert shown() == {"scatter"}
    for flag, names in (("--anonymous", set()), ("--names", {"Adalbert", "scatter"})):
        for flags in ([flag], []):
            publish(*flags)
            assert shown() == names
    assert "opposites" in publish("--names", "--anonymous", status=2)


def test_submissions_that_are_baselines_get_pseudonyms_too():
    old = {"submissions": lay_out("old", {"Adalbert.py": code()}), "baseline": True}
    arena.run(tournament(old, {"strategy": "scatter"}, **QUICK, format="gauntlet"))
    publish()
    assert shown() == {"scatter"}


def test_the_newest_tournament_is_published_and_an_unrelated_run_replaces_nothing():
    tournament_folder = run("Adalbert.py", "Bo.py")
    lay_out(".", {"broken.py": code(move="1 / 0")})
    invoke("check", "broken.py", "--isolation", "none", status=1)
    duel = arena.duel("scatter", "random", max_games=2, workers=1, isolation="none").results.folder
    [check] = Path("results").glob("check-*")
    assert tournament_folder.name in publish()
    before = everything_in(Path("site"))
    another_lab = run(name="another lab")
    shutil.copytree("class", "lab3/class")
    elsewhere = arena.run(write(tournament({"submissions": "class"}, **QUICK), "lab3/t.toml"))
    shutil.rmtree("class")
    for other in (check, duel, another_lab, elsewhere.folder, run("Cy.py")):
        assert "the grades of another tournament" in publish(other, status=2)
    assert everything_in(Path("site")) == before
    publish(run("Adalbert.py", "Bo.py"))
    assert list(pd.read_csv("site/grades.csv").player) == ["Adalbert", "Bo", "Cy"]


def owners():
    grades = pd.read_csv("site/grades.csv")
    for row in grades.itertuples():
        assert f"_{row.id}_" in Path("site/feedback", row.feedback, "status.txt").read_text()
    return dict(zip(grades.feedback, grades.id - 700100, strict=True))


def test_a_feedback_folder_stays_with_its_id_even_after_its_owner_has_left():
    second, first, third = (moodle("Anna Berg", number, "bot.py") for number in (2, 1, 3))
    publish(run(second, moodle("Bo", 9, "bot.py")))
    publish(run(first))
    assert owners() == {"Anna Berg": 2, "Anna Berg-700101": 1, "Bo": 9}
    Path("class", second).unlink()
    publish(run())
    Path("class", first).unlink()
    publish(run(third))
    assert owners() == {"Anna Berg-700103": 3, "Bo": 9}


def test_with_no_id_a_namesake_in_another_table_is_somebody_else():
    lay_out(".", {"a/bo.py": code(), "b/anna.py": code()})
    document = tournament({"submissions": "a"}, {"submissions": "b"}, **QUICK)
    first = arena.run(document)
    lay_out(".", {"a/anna.py": code(move="1 / 0")})
    forfeits = arena.run(document, reuse=first.folder).standings.set_index("player").forfeits
    assert forfeits[forfeits > 0].index.tolist() == ["anna (2)"]


def test_marks_and_comments_that_were_typed_into_its_files_are_kept():
    run("Adalbert.py")
    assert "edited" not in publish() + publish()
    Path("site/grades.csv").write_text("Adalbert,A+")
    Path("site/feedback/Adalbert/status.txt").write_text("Well done")
    assert "grades-edited-1.csv" in publish()
    publish()
    assert Path("site/feedback/Adalbert/status-edited-1.txt").read_text() == "Well done"
    kept = Path("site/grades-edited-1.csv")
    assert (kept.read_text(), kept.stat().st_mode & 0o077) == ("Adalbert,A+", 0)


@pytest.mark.parametrize("was_anonymous", [False, True])
def test_a_folder_of_an_earlier_version_keeps_its_names_and_owners_and_is_closed(was_anonymous):
    publish(run(moodle("Adalbert", 2, "bot.py")))
    Path("site/.arena/shown.json").write_text(json.dumps([was_anonymous, None]))
    private = [Path("site", name) for name in ("feedback", "feedback/Adalbert", "grades.csv")]
    for path in private:
        path.chmod(0o755)
    publish(run(name="another lab"), status=2)
    publish(run(moodle("Adalbert", 1, "bot.py")))
    assert shown() == (set() if was_anonymous else {"Adalbert", "scatter"})
    assert owners() == {"Adalbert": 2, "Adalbert-700101": 1}
    assert [path.stat().st_mode & 0o077 for path in private] == [0] * 3


def test_one_whom_this_machine_cannot_run_has_no_marks_and_is_counted_in_the_header():
    lay_out("class", {"Rare/bot.toml": 'command = ["frogc", "bot.frog"]', "Torn.py": "def ("})
    folder = run("Adalbert.py")
    assert "1 player could not be run here, so" in flat(invoke("report", folder).stdout)
    assert "1 player could not be run here, so" in repr(arena.load(folder))
    publish()
    grades = pd.read_csv("site/grades.csv").set_index("player")
    assert list(grades.status) == ["played", "not_run", "did_not_start"]
    assert grades.loc["Rare", "place":"mean_score"].isna().all()
    assert grades.points["Torn"] == 0
    assert "not your fault" in Path("site/feedback/Rare/status.txt").read_text()
    page = Path("site/public/index.html").read_text()
    assert "and 1 who could not be run here, and 1 who did not start" in page


def test_a_baseline_that_this_machine_cannot_run_stops_the_run():
    baselines = {"command": ["frogc"], "baseline": True}, {"strategy": "random", "baseline": True}
    with pytest.raises(arena.ArenaError, match="The baseline frogc could not be run here"):
        arena.run(tournament(*baselines, "scatter", **QUICK, format="gauntlet"))


def test_a_full_disk_leaves_the_last_site_and_says_what_to_do():
    run("Adalbert.py")
    publish()
    command = 'arena publish --out disk/site >/dev/null; echo "status $?"'
    script = f"cp -a site disk; cat /dev/zero >disk/filler; {command}; cat disk/site/grades.csv"
    output = with_small_disk(4, script)
    assert (
        "Free some space or name another folder with --out, and publish again. status 1" in output
    )
    assert "Adalbert" in output.partition("status 1")[2]


def test_another_user_can_read_nothing_but_the_public_site():
    teacher, student = 61001, 61002

    def teacher_runs(*commands):
        script = (
            "from arena.cli import program\n"
            "from arena.organizing.ladder import arrivals\n"
            "arrivals.QUIET_SECONDS = 0\n"
            f"for command in {commands}: program(command.split(), standalone_mode=False)"
        )
        environment = {"PATH": os.defpath, "HOME": top, "TMPDIR": f"{top}/tmp"}
        done = as_user(teacher, [sys.executable, "-c", script], cwd=top, env=environment)
        assert done.returncode == 0, done.stderr

    require_root()
    with tempfile.TemporaryDirectory(dir="/tmp") as top:
        handed_in = {"in/class/ann.py": code(), "in/class/bob/bot.py": code(move="1 / 0")}
        handed_in["in/cy-0.1.0-py3-none-any.whl"] = wheel_of("cy", code())
        players = {"submissions": "in/class"}, {"package": "in/*.whl"}
        document = tournament(*players, rules=SMALL, seed="x" * 32, workers=1)
        write(document, lay_out(top, handed_in) + "/t.toml")
        for folder in ("tmp", "empty"):
            Path(top, folder).mkdir()
        subprocess.run(["chown", "-R", str(teacher), top], check=True)
        for name, mode in {".": 0o755, "in": 0o700, "t.toml": 0o600}.items():
            Path(top, name).chmod(mode)
        teacher_runs(
            "run t.toml",
            "run t.toml --out empty --isolation none",
            "publish --out site",
            "ladder t.toml --out ladder --once",
        )
        assert list(pd.read_csv(f"{top}/site/grades.csv").status) == ["played"] * 3
        files = [path for path in Path(top).rglob("*") if path.is_file()]
        tries = 'for file; do cat "$file" >/dev/null && echo "$file"; done'
        readable = as_user(student, ["sh", "-c", tries, "sh", *files], cwd=top).stdout.splitlines()
        assert set(map(Path, readable)) == {file for file in files if file.parent.name == "public"}
        assert f"{top}/site/public/index.html" in readable


@pytest.mark.processes("none")
def test_a_class_in_which_nobody_starts_still_gets_its_grades_and_feedback(monkeypatch):
    monkeypatch.setattr("arena.organizing.ladder.arrivals.QUIET_SECONDS", 0)
    lay_out("class", {"ann.py": "x("})
    baseline = {"strategy": "random", "baseline": True}
    file = write(tournament({"submissions": "class"}, baseline, format="gauntlet", rules=SMALL))
    assert "No game has been played" in invoke("run", file, "--out", "run").stdout
    invoke("publish", "run", "--out", "site")
    invoke("ladder", file, "--out", "ladder", "--once")
    for folder in ("site", "ladder"):
        assert list(pd.read_csv(f"{folder}/grades.csv").status) == ["did_not_start"]
        assert "SyntaxError" in Path(folder, "feedback/ann/status.txt").read_text()


def test_root_in_another_users_private_folder_is_refused_and_no_student_is_blamed(monkeypatch):
    require_root()
    monkeypatch.setattr("arena.organizing.ladder.arrivals.QUIET_SECONDS", 0)
    write(tournament({"submissions": lay_out("class", {"ann.py": code()})}, "random"))
    Path().chmod(0o700)
    os.chown(".", 65534, 65534)
    for command in ("ladder", "serve"):
        once = ["--once"] if command == "ladder" else []
        error = invoke(command, "t.toml", "--out", "site", *once, status=2).stderr
        assert "Run Arena as that user, without sudo" in flat(error)
