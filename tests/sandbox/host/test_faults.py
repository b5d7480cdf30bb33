import sys
from pathlib import Path

import pytest

from arena.referee.seat import Forfeit
from arena.sandbox.host import protocol
from arena.sandbox.host.faults import as_forfeit
from classroom import lay_out


@pytest.mark.parametrize("message", ["x" * 100_000, "x\n" * 50_000], ids=["long", "many lines"])
def test_a_huge_message_leaves_room_for_the_file_and_the_line(message):
    try:
        exec(compile("\n\nraise ValueError(message)", "bot.py", "exec"))
    except ValueError as error:
        reply = protocol.fault_reply(as_forfeit(error))
    with pytest.raises(Forfeit) as caught:
        protocol.read_reply(reply)
    assert 'File "bot.py", line 3' in caught.value.traceback
    assert "ValueError: x" in caught.value.traceback


BACKSLASH = 'A backslash in a path works only on Windows. Write "model/Weights.json"'
CASE = 'Upper and lower case matter in file names here. The file is "model/Weights.json"'
ABSOLUTE = "That absolute path is not on this machine. Start the path from Path(__file__).parent"
RELATIVE = "or else the tournament file's. Start the path from Path(__file__).parent"


@pytest.fixture
def forfeit_of(monkeypatch):
    """Return a function that runs a line as the file team/bot.py, and returns its forfeit."""
    modules = ["code/util.py", "email/util.py", "queue.py", "Helper.py", "pond/Lily.py"]
    lay_out("team", dict.fromkeys([*modules, "model/Weights.json", "random/table.csv"], ""))
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path("team").resolve())])
    file = str(Path("team/bot.py").resolve())

    def forfeit_of(line):
        with pytest.raises(BaseException) as caught:
            exec(compile(line, file, "exec"), {"__file__": file, "Path": Path})
        return as_forfeit(caught.value)

    yield forfeit_of
    sys.modules.pop("pond", None)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (r"open('model\\Weights.json')", BACKSLASH),
        (r"open(b'.\\MODEL\\weights.json')", BACKSLASH),
        (r"open(str(Path(__file__).parent) + '\\model\\Weights.json')", BACKSLASH),
        (r"import numpy; numpy.loadtxt('model\\Weights.json')", BACKSLASH),
        ("open('Model/weights.json')", CASE),
        ("(Path(__file__).parent / 'model/weights.json').read_text()", CASE),
        ("try: open('model/weights.json')\nexcept OSError: raise SystemExit(1)", CASE),
        ("open('/home/ida/lab/model/Weights.json')", ABSOLUTE),
        (r"open('C:\\Users\\ida\\Weights.json')", ABSOLUTE),
        ("open('C:/Users/ida/Weights.json')", ABSOLUTE),
        ("open('model/Weights.json')", RELATIVE),
        ("import numpy; numpy.loadtxt('table.txt')", RELATIVE),
        ("import helper", "You have the module 'Helper.py'"),
        ("import Pond.Lily", "You have the module 'pond'"),
        ("import pond.lily", "You have the module 'pond/Lily.py'"),
        ("from pond import lily", "You have the module 'pond/Lily.py'"),
        ("from code.util import X", "module code is imported in place of code. Rename your folder"),
        ("from code import util", "Rename your folder"),
        ("import email.util", "Rename your folder"),
        ("import queue; queue.best", "in place of queue.py. Rename your file"),
    ],
)
def test_the_reason_and_the_log_name_the_cause_of_a_missing_file_or_module(line, cause, forfeit_of):
    forfeit = forfeit_of(line)
    assert forfeit.reason.endswith(cause)
    assert forfeit.traceback.endswith(f"{cause}.\n")


@pytest.mark.parametrize(
    "line",
    [
        "open(Path(__file__).parent / 'absent.json')",
        "try: open('cache.json')\nexcept OSError: 1 / 0",
        "import subprocess; subprocess.run(['no-such-engine'])",
        "import random; random.best",
        "import pond; pond.lily",
        "import absent",
        "raise FileNotFoundError(2, 'gone', 7)",
    ],
)
def test_no_cause_is_named_on_a_guess(line, forfeit_of):
    assert ". " not in forfeit_of(line).reason
