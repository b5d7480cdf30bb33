"""Choosing one platform for a whole download."""

from pathlib import Path

import pytest

from arena.errors import InputError
from arena.organizing.ladder import arrivals
from arena.players.downloads.collection import authors_within, read_download
from arena.tournament.config.settings import read_settings
from classroom import lay_out
from driving import tournament, write

NAMES = {
    "Moodle": "{name}_{n}_assignsubmission_file_{file}",
    "Canvas": "{name}_3409{n}_20849{n}{k}_{file}",
    "Blackboard": "Lab_{name}_attempt_2026-10-01-12-00-00_{file}",
    "Brightspace": "{n}-7001 - {name} - Oct 1, 2026 905 AM - {file}",
}


def named(platform, *authors, files=("bot.py",)):
    texts = {}
    for name in authors:
        n = 500 + sum(name.encode())
        for k, file in enumerate(files):
            texts[NAMES[platform].format(name=name, n=n, k=k, file=file)] = name
        if platform == "Blackboard":
            texts[f"Lab_{name}_attempt_2026-10-01-12-00-00.txt"] = f"Name: {name} ({name})"
    return texts


def authors(found):
    return [author for author, _ in found.files]


@pytest.mark.parametrize("platform", NAMES)
def test_late_work_beside_a_download_is_plain_and_the_kind_says_so(read, platform):
    found = read(named(platform, "ann", "bob") | {"team-7.py": ""})
    assert authors(found) == ["ann", "bob", "team-7"]
    assert found.kind == f"a download from {platform}, with 1 other submission as plain files"


@pytest.mark.parametrize("platform", NAMES)
@pytest.mark.parametrize("imitated", NAMES)
def test_the_name_that_a_student_gives_a_file_cannot_make_it_a_classmates(read, platform, imitated):
    forged = [f"x_{name}" for name in named(imitated, "ann", "bob", "cy")]
    forged += named(imitated, "ann", "bob", "cy")
    found = read(named(platform, "ann", "bob") | named(platform, "mal", files=forged))
    assert (found.kind, authors(found)) == (f"a download from {platform}", ["ann", "bob", "mal"])
    assert list(found.files.values())[:2] == [{"bot.py": "ann"}, {"bot.py": "bob"}]


@pytest.mark.parametrize("platform", NAMES)
@pytest.mark.parametrize("name", ["ann", "=Ann"])
def test_among_plain_files_a_platforms_name_does_not_take_a_classmates(read, platform, name):
    found = read({"ann.py": "", "bob.py": ""} | named(platform, name))
    assert (found.kind, found.files["ann", ""]) == ("plain files", {"ann.py": ""})


def test_a_name_that_is_cleaned_up_comes_after_its_namesake(read):
    assert authors(read({"=ann.py": "", "ann.py": ""})) == ["ann", "=ann"]


@pytest.mark.parametrize("name", ["index.html", "submission_metadata.yml", "Lab.xlsx"])
def test_among_plain_files_a_platforms_own_file_is_somebodys(read, name):
    found = read({"ann/bot.py": "", name: "["})
    assert (found.kind, len(found.files)) == ("plain files", 2)


def test_a_download_from_two_platforms_is_refused_until_one_is_named(read):
    files = named("Moodle", "ann", "bob") | named("Canvas", "cy", "di")
    with pytest.raises(InputError, match=r'both Moodle and Canvas.* platform = "canvas"'):
        read(files)
    assert authors(read(files, "canvas"))[2:] == ["cy", "di"]


def test_one_author_in_another_platforms_style_is_not_split_and_stops_nobody(read):
    found = read(named("Moodle", "ann", "bob") | named("Brightspace", "cy", files=["a.py", "b.py"]))
    odd, *others = found.files.values()
    assert others == [{"bot.py": "ann"}, {"bot.py": "bob"}]
    assert "named as Brightspace does it" in odd


def test_a_platform_that_is_named_wrongly_is_refused(read):
    with pytest.raises(InputError, match='Correct or remove platform = "canvas"'):
        read(named("Moodle", "ann", "bob"), "canvas")


def test_a_students_lone_folder_is_not_opened_for_one_odd_file_or_through_a_link():
    lay_out("class/mal", {"bot.py": "", **named("Moodle", "ann")})
    Path("linked").mkdir()
    Path("linked/mal").symlink_to(Path(lay_out("other", named("Moodle", "a", "b"))).resolve())
    for folder in ("class", "linked"):
        with read_download(Path(folder), ()) as (_, hand_ins):
            assert [each.author for each in hand_ins] == ["mal"]


@pytest.mark.parametrize("platform", NAMES)
def test_a_download_within_one_submission_is_counted_by_its_authors_with_code(platform):
    files = named(platform, "ann", "bob") | named(platform, "cy", files=["notes.pdf"])
    lay_out("team/lab", files)
    assert authors_within(Path("team")) == 2


def test_a_students_own_numbered_files_are_no_download():
    names = ["test_1_2_a.py", "run_3_4_b.py", "runs/ppo_lr_a_1/x.py", "runs/dqn_g_b_2/x.py"]
    assert authors_within(Path(lay_out("team", dict.fromkeys(names, "")))) == 0


def watched(files, **keys):
    write(tournament({"submissions": lay_out("class", files), **keys}))
    stamps = arrivals.look(read_settings("t.toml"))
    return {p.name: stamp.is_temporary for p, stamp in stamps.items() if p.name != "t.toml"}


def test_a_ladder_watches_what_is_read_and_waits_only_for_a_plain_temporary_name():
    names = {".NET_5_assignsubmission_file_a.tmp": False, "cs_2026_1001_bot.py.part": True}
    assert watched({f"lab/{n}": "" for n in [*names, ".git/x", *named("Moodle", "b")]}) == {
        **names,
        **dict.fromkeys(named("Moodle", "b"), False),
    }


def test_a_ladder_reads_its_folder_as_the_platform_that_is_named():
    assert watched({"lab/ann_7_8_bot.py": ""}, platform="canvas") == {"ann_7_8_bot.py": False}


def test_a_hand_in_has_the_paths_of_all_that_a_ladder_must_wait_for():
    metadata = "submission_1:\n  :submitters:\n  - :name: Ida\n"
    lay_out("class", {"submission_1/bot.py": "", "submission_metadata.yml": metadata})
    with read_download(Path("class"), ()) as (_, [hand_in]):
        assert set(hand_in.paths) == set(Path("class").resolve().iterdir())
