"""The folder that is published into."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena.errors import ArenaError, InputError
from arena.organizing.publishing import output
from arena.organizing.publishing.output import claimed
from arena.organizing.publishing.publication import Publication
from classroom import lay_out

SITE = Path("site")


def publish(text, *players):
    files = {"public/index.html": text, "grades.csv": text}
    with claimed(SITE) as folder, folder.replacing(Publication(), print) as draft:
        lay_out(draft, files | {f"feedback/{player}/index.html": text for player in players})


def contents():
    paths = (path for path in SITE.rglob("*") if path.is_file() and ".arena" not in path.parts)
    return {path.relative_to(SITE).as_posix(): path.read_text() for path in paths}


@pytest.fixture(params=["swapped", "as on Windows"])
def way(request, monkeypatch):
    def never_onto_a_folder(move):
        def refusing(source, target):
            if Path(target).is_dir():
                raise PermissionError(errno.EACCES, "Access is denied")
            move(source, target)

        return refusing

    if request.param != "swapped":
        monkeypatch.setattr(output, "_swap", lambda *_: False)
        for name in ("rename", "replace"):
            monkeypatch.setattr(os, name, never_onto_a_folder(getattr(os, name)))


def test_publishing_again_replaces_its_own_files_and_keeps_all_others(way):
    publish("old", "ann", "bob", "cy")
    mine = {"notes.txt": "a", "public/CNAME": "b", "feedback/bob/comment.txt": "c"}
    lay_out(SITE, mine)
    publish("new", "ann")
    new = dict.fromkeys(["public/index.html", "grades.csv", "feedback/ann/index.html"], "new")
    assert contents() == mine | new
    assert not Path("site/feedback/cy").exists()
    assert not Path("site/.arena/draft").exists()


def test_the_grades_and_each_feedback_folder_are_closed_and_the_site_follows_the_umask():
    Path("usual").mkdir()
    publish("old", "ann")
    modes = {path: (SITE / path).stat().st_mode & 0o777 for path in ("grades.csv", "feedback/ann")}
    assert modes == {"grades.csv": 0o600, "feedback/ann": 0o700}
    assert {(SITE / p).stat().st_mode for p in ("", "public")} == {Path("usual").stat().st_mode}


def test_the_rights_that_the_organizer_has_set_are_kept():
    publish("old", "ann")
    modes = {"grades.csv": 0o640, "feedback": 0o711, "feedback/ann": 0o750}
    for path, mode in modes.items():
        (SITE / path).chmod(mode)
    publish("new", "ann")
    assert {path: (SITE / path).stat().st_mode & 0o777 for path in modes} == modes


@pytest.mark.parametrize("file", ["site", "site/public/index.html", "site/thesis.tex"])
def test_a_folder_with_other_files_is_refused(file):
    lay_out(".", {file: "mine"})
    with pytest.raises(InputError, match="nothing is overwritten"):
        publish("new", "ann")
    assert Path(file).read_text() == "mine"


def test_another_file_that_is_in_the_way_stops_it_with_nothing_changed():
    publish("old", "ann")
    lay_out(SITE, {"feedback/bob/index.html": "mine"})
    before = contents()
    with pytest.raises(ArenaError, match=r"bob.index\.html is in the way"):
        publish("new", "ann", "bob")
    assert contents() == before


def test_a_failure_while_writing_leaves_the_old_output():
    publish("old", "ann")
    before = contents()
    with (
        pytest.raises(ZeroDivisionError),
        claimed(SITE) as folder,
        folder.replacing(Publication(), print) as draft,
    ):
        lay_out(draft, {"public/index.html": "half", "grades.csv": 1 / 0})
    assert contents() == before


def test_only_one_process_publishes_into_a_folder():
    with claimed(SITE), pytest.raises(ArenaError, match="Another process is publishing"):
        publish("new", "ann")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, a folder may be missing briefly")
def test_a_reader_always_finds_the_page():
    publish("0", "ann")
    script = """
import os
print(flush=True)
while not os.path.exists("stop"):
    assert open("site/public/index.html").read()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        for number in range(40):
            publish(str(number), "ann")
        Path("stop").touch()
    assert reader.returncode == 0
    assert not Path("site/.arena/draft").exists()
