"""A made-up class's submissions, as a learning platform delivers them."""

import html
import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing, suppress
from pathlib import Path

from arena.players.pipeline import Intake
from arena.players.player import PlayerSpec
from arena.players.submissions import resolve_table
from driving import SHELL_BOT, package_files, unpacked


def code(name="Bot", top="", move="pass", base=""):
    """Return a strategy that runs these lines, and plays at random."""
    return (
        f"{top}\nclass {name}({base}):\n    def choose_move(self, view, rng):\n        {move}\n"
        "        return rng.choice(view.legal_moves)\n"
    )


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def wheel_of(name, text, version="0.1.0", requires=()):
    module = name.replace("-", "_")
    files = {f"{module}/__init__.py": text, f"{module}/weights.json": "[]"}
    return zipped(package_files(name, files, {name: f"{module}:Bot"}, version, requires))


def lay_out(folder, files):
    for name, content in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder)


def entered(path, earlier=(), **table):
    """Return the players of a folder or a zip file of submissions, by name. None is imported."""
    players = resolve_table(
        PlayerSpec(submissions=str(path), **table), Path.cwd(), Intake(earlier=earlier)
    )
    return {player.name: player for player in players}


def outcome(content, name="team.zip", **table):
    """Return what plays in one submission, or else the reason why nothing does."""
    content = zipped(content) if isinstance(content, dict) else content
    [player] = entered(lay_out("class", {name: content}), **table).values()
    return player.exclusion.message if player.exclusion else player.submission.played


def everything_in(path):
    """Return the names and the contents of all files at a path as one text, with none packed."""
    texts = []
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        texts += [str(file.relative_to(path)), file.read_bytes().decode(errors="replace")]
        if file.suffix == ".html":
            data = unpacked(texts[-1])
            texts[-1] = html.unescape(re.sub(r'type="text/plain"[^>]*>[^<]*', "", texts[-1]))
            texts.append(json.dumps(data, ensure_ascii=False))
        elif file.suffix == ".sqlite":
            with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as db:
                for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                    texts += (_text(v) for row in db.execute(f"SELECT * FROM {table}") for v in row)
    return "\n".join(texts)


def _text(value):
    with suppress(ValueError, TypeError):  # JSON may have escaped the accents.
        return json.dumps(json.loads(value), ensure_ascii=False)
    return str(value)


def says(team):
    """Return a line that prints what no other team prints, and how many moves it has seen."""
    return f"print('secret of team {team}.', len(view.history))"


def moodle(name, team, file):
    return f"{name}_{700100 + team}_assignsubmission_file_{file}"


ABSTRACT = "class Base:\n    def choose_move(self, view, rng): raise NotImplementedError\n"
READS = "import json\nassert json.load(open('weights.json')) == []"
FAILS_LATE = (
    "if len(view.history) > 1: raise KeyError(f'rolled {rng.random()} at {len(view.history)}')"
)
PROJECT = """\
[project]
name = "my-frog"
dependencies = ["lily"]
[project.entry-points."arena.strategies"]
my-frog = "my_frog:Bot"
"""
# For each team: its player's name, and words of the reason if it does not start.
TEAMS = {
    1: ("Team Öst", None),
    2: ("Wrapped Wren", None),
    3: ("Folder Finch", None),
    4: ("Heir Heron", None),
    5: ("Loose Lark", None),
    6: ("Notepad Newt", None),
    7: ("Wheel Wasp", None),
    8: ("Wheel Whale", None),
    9: ("Shell Snail", None),
    10: ("Listed Loon", None),
    11: ("Header Hare", None),
    12: ("Chosen Crow", None),
    13: ("Anna Berg", None),
    14: ("Anna Berg (2)", None),
    15: ("Carrying Crane", None),
    16: ("Project Pike", None),
    17: ("Falling Fox", None),
    18: ("SUM(1) <b>&'x'", None),
    19: ("Notebook Nene", "A notebook cannot play"),
    20: ("Twin Tern", "several strategies"),
    21: ("Syntax Swan", "SyntaxError"),
    22: ("Torn Toad", "cannot be unpacked"),
    23: ("Escaping Eel", "leads out of its folder"),
    24: ("Linking Lynx", "A requirement is a name"),
    25: ("Rare Rail", '"frogc", which is not on the PATH'),
}


AT_HOME = {
    "pickle": {
        "bot.py": code(
            top="import pickle\nclass Table: ...\npickle.loads(b'c__main__\\nTable\\n.')"
        )
    },
    "relative": {
        "agents/heron/bot.py": code(top="import top\nfrom .near import N\nfrom ..far import F"),
        "agents/heron/near.py": "N = 1\nassert __name__ == 'agents.heron.near'",
        "agents/far.py": "F = 1",
        "top.py": "",
    },
    "relative on top": {"bot.py": code(top="from .near import N"), "near.py": "N = 1"},
    "data on top": {"src/bot.py": code(top="open(f'data/{1}.json')"), "data/1.json": ""},
    "data from its folder": {"src/bot.py": code(top="open('../data/1'); 'data'"), "data/1": ""},
    "data in both": {
        "src/bot.py": code(top="assert open('net').read() == 'near'"),
        "src/net": "near",
        "net": "far",
    },
}


def class_files():
    """Return the members of a download with the submissions of `TEAMS`."""

    def bot(team, **more):
        return code(move=says(team), **more)

    def name(team, file):
        return moodle(TEAMS[team][0].removesuffix(" (2)"), team, file)

    wrapped = {
        "lab2/final/main.py": bot(2, top=f"import helpers\n{READS}"),
        "lab2/final/helpers.py": "",
        "lab2/final/weights.json": "[]",
        "lab2/final/tests/test_main.py": code("Dummy"),
        "__MACOSX/lab2/final/._main.py": b"\0\5\26\7 class choose_move",
    }
    project = {
        "my-frog/pyproject.toml": PROJECT,
        "my-frog/src/my_frog/__init__.py": bot(16, top="import lily\nfrom . import old"),
        "my-frog/src/my_frog/old.py": code("Old"),
        "my-frog/dist/my_frog-0.1.0-py3-none-any.whl": wheel_of("my-frog", "1 / 0"),
    }
    header = '# /// script\n# dependencies = ["lily==1.0"]\n# ///\nimport lily\nassert lily.V == 1'
    return {
        name(1, "bot (1).py"): bot(1),
        name(2, "lab2.zip"): zipped(wrapped),
        name(3, "/bot.py"): bot(3, top=f"from helpers import V\nassert V == 3\n{READS}"),
        name(3, "/helpers.py"): "V = 3",
        name(3, "/weights.json"): "[]",
        name(4, "base.py"): ABSTRACT,
        name(4, "heir.py"): bot(4, top="from base import Base", base="Base"),
        name(5, "bot.py"): bot(5, top="from helpers import V\nassert V == 5"),
        name(5, "helpers.py"): "V = 5",
        name(5, "report.pdf"): "%PDF",
        name(6, "bot.py.txt"): bot(6),
        name(7, "my_frog-0.1.0-py3-none-any.whl"): wheel_of("my-frog", bot(7, top=READS)),
        name(8, "my_frog-0.2.0-py3-none-any.whl"): wheel_of("my-frog", bot(8), "0.2.0"),
        name(9, "bot.zip"): zipped({"a/bot.toml": 'command = "sh bot.sh"', "a/bot.sh": SHELL_BOT}),
        name(10, "bot.py"): bot(10, top="import lily\nassert lily.V == 2"),
        name(10, "requirements.txt"): "lily>=2  # new\r\nrandom\r\n".encode("utf-16"),
        name(11, "bot.py"): bot(11, top=header),
        name(12, "bot.toml"): 'strategy = "two.py:Bot"',
        name(12, "two.py"): code("Other", move="1 / 0") + bot(12),
        name(13, "bot.py"): bot(13),
        name(14, "bot.py"): bot(14),
        name(15, "bot.py"): bot(15, top=f"import helpers\n{READS}"),
        name(15, "helpers.py"): "",
        name(15, "weights.json"): "[]",
        name(16, "my-frog.zip"): zipped(project),
        name(17, "bot.py"): code(move=f"{says(17)}\n        {FAILS_LATE}"),
        "=" + name(18, "bot.py"): bot(18),
        name(19, "Notebook Nene 700119.ipynb"): "{}",
        name(20, "bot.py"): code(),
        name(20, "bot_v2.py"): code("Better"),
        name(21, "swan_700121.py"): "class Bot:\n    def choose_move(self)\n",
        name(22, "lab2.zip"): zipped({"bot.py": code()})[:60],
        name(23, "lab2.zip"): zipped({"bot.py": code(), "../../../escaped.py": ""}),
        name(24, "bot.py"): code(),
        name(24, "requirements.txt"): "pip install lily",
        name(25, "bot.toml"): 'command = ["frogc", "bot.frog"]',
    }


def fill_index(folder):
    """Write the packages that the class asks for, and return a uv.toml that knows no others."""
    for version in (1, 2):
        files = package_files("lily", {"lily.py": f"V = {version}"}, {}, f"{version}.0")
        lay_out(folder, {f"lily-{version}.0-py3-none-any.whl": zipped(files)})
    settings = Path(folder, "uv.toml").resolve()
    settings.write_text(f'no-index = true\nfind-links = ["{settings.parent}"]')
    return str(settings)
