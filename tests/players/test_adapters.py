"""`main`, `adapter` and a table's `files`, by which a course's own bots play unchanged."""

from pathlib import Path

import pytest

import arena
from arena.report.listener import ReportListener
from arena.runner.match import prepare_match
from classroom import code, entered, lay_out, outcome, zipped
from driving import SMALL, forfeits, play, tournament, write
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)

BOT = code()
KIT = "class Agent:\n    INDEX = 0\n"
STUDENT = """\
import kit
class Mine(kit.Agent):
    def step(self, moves):
        return moves[self.INDEX]
"""
ADAPTER = """\
import kit, util
assert kit.Agent.INDEX == 0 and util.OWNER == "course"
def adapt(module):
    print("recognized", issubclass(module.Mine, kit.Agent), "index", module.Mine.INDEX)
    return lambda view: module.Mine().step(view.legal_moves)
"""
TABLE = {"submissions": "class", "main": "mine.py", "adapter": "adapter.py", "files": ["kit.py"]}


@pytest.fixture(autouse=True)
def _course():
    lay_out(".", {"kit.py": KIT, "adapter.py": ADAPTER, "util.py": "OWNER = 'course'"})


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"a/b/Mine.py": BOT, "random_agent.py": code("Other")}, "a/b/Mine.py:Bot"),
        ({"mine.py": BOT, "old/mine.py": BOT, "x_mine.py": code("X")}, "mine.py:Bot"),
        ({"ida.py": BOT, "run.sh": "", "net.zip": zipped({"weights": ""})}, "ida.py:Bot"),
        ({"mine.py": BOT, "b.py": code("B"), "bot.toml": 'strategy = "b.py"'}, "b.py:B"),
        ({"mine.py": BOT, "old/mine.py": code("Old")}, 'several strategies: "mine.py" and "old/'),
        ({"mien.py": BOT, "util.py": ""}, 'it has no file "mine.py". Did you mean "mien.py"?'),
    ],
)
def test_main_names_the_file_in_whichever_folder_it_lies(files, found):
    assert found in outcome(files, main="mine.py")


def test_a_main_file_that_is_as_it_was_given_out_does_not_play_in_place_of_another_version():
    lay_out(".", {"mine.py": STUDENT})
    table = {"main": "mine.py", "adapter": "adapter.py", "files": ("mine.py",)}
    files = {"mine.py": STUDENT, "weights.py": "def load(): ..."}
    assert outcome(files, **table) == "mine.py"
    edited = {**files, "mine (1).py": f"{STUDENT}# Better"}
    assert 'such as strategy = "mine (1).py"' in outcome(edited, **table)


def test_main_may_name_the_class():
    assert outcome({"mine.py": BOT + code("B")}, main="mine.py:B") == "mine.py:B"


def test_without_main_an_adapter_needs_one_file_that_is_the_authors():
    files = {"a.py": STUDENT, "kit.py": KIT, "test_a.py": ""}
    table = {"adapter": "adapter.py", "files": ("kit.py",)}
    assert outcome(files, **table) == "a.py"
    assert 'strategy = "a.py"' in outcome({**files, "b.py": BOT}, **table)


def test_the_adapter_and_what_it_imports_count_as_each_players_code():
    lay_out("class", {"ida.py": STUDENT})
    hashes = set()
    for changed in ("notes.py", "adapter.py", "util.py"):
        with Path(changed).open("a") as file:
            file.write("\n# Changed")
        hashes.add(entered("class", adapter="adapter.py")["ida"].code_hash)
    assert len(hashes) == 3


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["sandbox", "none"])
@pytest.mark.processes("players", reports=False)
def test_each_gets_its_own_modules_and_a_failure_excludes_only_its_author(isolation):
    own_util = "import util\nassert util.OWNER == 'cy'\n"
    files = {
        "ann/agents/mine.py": STUDENT,
        "bo/mine.py": STUDENT,
        "bo/kit.py": KIT,
        "cy/mine.py": own_util + STUDENT,
        "cy/kit.py": KIT.replace("0", "-1"),
        "cy/util.py": "OWNER = 'cy'",
        "di/mine.py": STUDENT.replace("Mine", "Yours"),
        "ed/mine.py": "import sys; sys.modules['kit'] = None; 1 / 0",
    }
    lay_out("class", files)
    results = play(TABLE, isolation=isolation)
    reasons = results.players.set_index("player").reason.dropna()
    assert (list(reasons.index), forfeits(results)) == (["di", "ed"], [])
    assert "has no attribute 'Mine'" in reasons["di"]
    said = {name: (results.folder / f"logs/{name}.log").read_text() for name in ("ann", "bo", "cy")}
    assert "recognized True index 0" in said["ann"] and "recognized True index 0" in said["bo"]
    assert "recognized False index -1" in said["cy"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "why"),
    [("import missing", "No module named"), ("def adapt(", "SyntaxError"), ("", "'adapt'")],
)
def test_an_adapter_that_fails_by_itself_stops_the_run(text, why):
    lay_out(".", {"adapter.py": text, "class/ann.py": STUDENT})
    with pytest.raises(arena.ArenaError, match=f'"adapter.py" fails by itself.*{why}'):
        arena.run(tournament(TABLE, "random", "scatter", rules=SMALL, workers=1), out="run")
    assert not Path("run").exists()


@pytest.mark.slow
@pytest.mark.processes("players", reports=False)
def test_a_tables_files_can_be_imported_with_no_adapter():
    lay_out(".", {"course/lib/__init__.py": "N = 7", "class/ann.py": code(top="import kit, lib")})
    results = play({"submissions": "class", "files": ["kit.py", "course/lib"]}, "scatter")
    assert list(results.players.status) == ["played"] * 3


def test_a_submission_is_tried_with_the_keys_of_its_own_table():
    lay_out(".", {"class/ann.py": STUDENT, "new/ida.py": BOT})
    config = write(tournament(TABLE, {"submissions": "new"}))
    spec = prepare_match("duel", ["class/ann.py", "new/ida.py"], config, ReportListener())
    assert [player.spec.adapter for player in spec.players] == ["adapter.py", ""]


@pytest.mark.slow
def test_an_author_debugs_feedback_with_the_adapter(monkeypatch, with_debugger):
    failing = STUDENT.replace("moves[self.INDEX]", "moves['top']")
    lay_out(".", {"class/ann.py": failing, "home/ann.py": failing})
    invoke("run", write(tournament(TABLE, "random", rules=SMALL)), "--out", "run")
    invoke("publish", "run", "--out", "site")
    monkeypatch.chdir("home")
    debug = "replay", "../site/feedback/ann", 1, "--debug", "ann.py"
    assert "Put adapter.py in this folder" in invoke(*debug, status=2).stderr
    lay_out(
        ".", {name: Path("..", name).read_text() for name in ("adapter.py", "kit.py", "util.py")}
    )
    assert "return moves['top']" in with_debugger(*debug, status=1).stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"submissions": "class", "main": "mine"}, "main names a Python file"),
        ({"submissions": "class", "adapter": "adaptr.py"}, 'Did you mean "adapter.py"'),
        ({"command": "sh kit.py", "adapter": "adapter.py"}, "do not go with command"),
        ({"strategy": "scatter", "adapter": "adapter.py"}, "this is installed"),
    ],
)
def test_a_mistake_in_these_keys_is_the_organizers(table, message):
    lay_out("class", {"ann.py": STUDENT})
    with pytest.raises(ValueError, match=message):
        arena.run(tournament(table, "random"))
