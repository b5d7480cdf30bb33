"""A made-up class, in each platform's layout, reads back as its students and their last files."""

import random
import re
import uuid
from datetime import datetime, timedelta
from typing import NamedTuple

import pytest
import yaml

FIRST = ["Ida", "Åsa", "Anna-Lena", "Мария", "明", "No", "007", "=1+1", ".", "O'Neil", "LATE"]
LAST = ["Berg", "Berg", "van der Öst", "Ek - Li", "(Jr.)", "Team 7", "2026", "#1: x", "anon"]
FILES = [
    *("helper.py", "my bot (1).py", "12345678_lab.py", "2026_10_01_notes.txt", "index.html"),
    *(".env", "größe.json", "a - b.py", "submission_metadata.yml", "text.html", "x.tar.gz"),
    "Bo_1_assignsubmission_file_a.py",
    "bo_4101_90001_a.py",
    "Lab_bo_attempt_2030-01-01-00-00-00.txt",
    "1-2 - Bo - Jan 1, 2030 100 AM - a.py",
]


class Student(NamedTuple):
    first: str
    last: str
    id: str
    login: str
    attempts: list
    """Each one's time, and its files' texts by name. The last is last."""

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def files(self):
        return self.attempts[-1][1]


def made_up_class(rng):
    students, lowest = [], rng.choice([1, 90, 4100, 340_000])
    for number in rng.sample(range(lowest, lowest + 60), rng.randint(3, 12)):
        time, attempts = datetime(2026, 12, 30), []
        for attempt in range(rng.choice([1, 1, 2, 3, 10])):
            time += timedelta(minutes=rng.choice([1, 59, 700, 20_000]))
            names = ["bot.py", *rng.sample(FILES, rng.randint(0, 3))]
            attempts.append((time, {name: f"{number} {attempt} {name}" for name in names}))
        login = rng.choice(["u{}", "u_{}", "0{}", "a-b.{}"]).format(number)
        students.append(Student(rng.choice(FIRST), rng.choice(LAST), str(number), login, attempts))
    return students


# Each yields a student's name and id as they should be read, and their part of the download.


def moodle(students, rng):
    joint = rng.choice(["_", "/", "_/"])
    for s in students:
        prefix = f"{s.name}_{s.id}_assignsubmission_file{joint}"
        yield s.name, s.id, {prefix + name: text for name, text in s.files.items()}


def canvas(students, rng):
    upload, is_anonymous = rng.choice([7, 99_990, 208_490_000]), rng.random() < 0.25
    for s in students:
        name, user = re.sub(r"\W", "", s.last + s.first).lower(), s.id
        late, files = rng.choice(["", "", "LATE_"]), {}
        prefix = f"{name}_{late}{user}"
        if is_anonymous:
            user = f"Xk{s.id[-3:]:Q>3}"
            name, prefix = f"anon_{user}", f"{late}anon_{user}"
        repeats = len(s.attempts) - 1
        end = f"-{uuid.UUID(int=rng.getrandbits(128))}" if repeats > 7 else f"-{repeats}"
        for file, text in s.files.items():
            upload += rng.randint(1, 9)
            stored = file.replace(".py", f"{end}.py") if repeats else file
            files[f"{prefix}_{upload}_{stored}"] = text
        yield name, user, files


def gradescope(students, rng):
    metadata = {}
    for s, number in zip(students, rng.sample(range(10**6), len(students)), strict=True):
        submitter = {":name": s.name, ":sid": s.login, ":email": f"{s.id}@example.org"}
        output = "...\nsubmission_1:\n  :submitters:\n  - :name: Forged\n"
        metadata[f"submission_{number}"] = {":results": output, ":submitters": [submitter]}
        files = {f"submission_{number}/{name}": text for name, text in s.files.items()}
        files["submission_metadata.yml"] = yaml.safe_dump(metadata, allow_unicode=True)
        yield s.name, s.login, {f"assignment_7_export/{path}": t for path, t in files.items()}


def blackboard(students, rng):
    title = rng.choice(["Lab 2", "lab_2", ".NET_lab (final)"])
    for s in students:
        files = {}
        for time, texts in s.attempts:
            prefix = f"{title}_{s.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
            files[f"{prefix}.txt"] = f"Name: {s.name} ({s.login})\nAssignment: {title}\n"
            files |= {f"{prefix}_{name}": text for name, text in texts.items()}
        yield s.name, s.login, files


def brightspace(students, rng):
    joint = rng.choice(["/", " - "])
    for s in students:
        files = {"index.html": ""}
        for time, texts in s.attempts:
            date = f"{time:%b} {time.day}, {time.year} {int(f'{time:%I%M}')} {time:%p}"
            prefix = f"{s.id}-7001 - {s.name} - {date}{joint}"
            files |= {prefix + name: text for name, text in texts.items()}
        yield s.name, s.id, files


def ilias(students, rng):
    wrapper = rng.choice(["Lab 2/Submissions", "Blatt_3/Abgaben"])
    for s in students:
        folder = f"{wrapper}/{s.last}_{s.first}_{s.login}_{s.id}"
        files = {f"{folder}/{name}": text for name, text in s.files.items()}
        for number, (_, texts) in enumerate(s.attempts, 1):
            late = "Late Submission - " if number > 2 else ""
            name = f"{late}bot ({number}).py" if number > 1 else "bot.py"
            files[f"{folder}/{name}"] = texts["bot.py"]
        yield s.name, s.id, files


def github(students, rng):
    slug = rng.choice(["lab", "lab-2"])
    for s in students:
        login = f"u-{s.login}"
        folder = f"{slug}-submissions/{slug}-{login}"
        yield login, login, {f"{folder}/{name}": text for name, text in s.files.items()}


LAYOUTS = {
    "Moodle": moodle,
    "Canvas": canvas,
    "Gradescope": gradescope,
    "Blackboard": blackboard,
    "Brightspace": brightspace,
    "ILIAS": ilias,
    "GitHub Classroom": github,
}
SEEDS = 10


@pytest.mark.parametrize("platform", LAYOUTS)
@pytest.mark.slow
def test_a_class_reads_back_as_its_students_and_their_last_files(read, platform):
    for seed in range(SEEDS):
        rng = random.Random(seed)
        students, files, expected = made_up_class(rng), {}, {}
        for student, (name, number, own) in zip(
            students, LAYOUTS[platform](students, rng), strict=True
        ):
            expected[name, number] = student.files
            files |= own
        files = dict(rng.sample(list(files.items()), len(files))) | {".DS_Store": ""}
        key = rng.choice(["", "", LAYOUTS[platform].__name__])
        found = read(files, key, name=f"class{seed}")
        assert (found.kind, found.files) == (f"a download from {platform}", expected), seed


def test_plain_files_read_back_as_one_author_each(read):
    patterns = ["{0.login}", "{0.last} {0.id}", "cs101_2026_{0.id}_bot", "lab_2_{0.id}_bot"]
    for seed in range(SEEDS):
        rng = random.Random(seed)
        pattern, end = rng.choice(patterns), rng.choice([".py", ".zip", "/bot.py"])
        texts = {pattern.format(s): s.files["bot.py"] for s in made_up_class(rng)}
        found = read({name + end: text for name, text in texts.items()}, name=f"class{seed}")
        expected = {(name, ""): {name + end: text} for name, text in texts.items()}
        assert (found.kind, found.files) == ("plain files", expected), seed
