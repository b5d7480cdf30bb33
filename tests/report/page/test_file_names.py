"""Which names in a reason are hidden."""

import pytest

from arena.players.player import Player, PlayerSpec
from arena.report.page import file_names
from arena.report.page.file_names import FileNames

HIDING = FileNames([Player("Ida", PlayerSpec("class/ida_berg.py"))])


@pytest.mark.parametrize(
    ("reason", "shown"),
    [
        ("No module named 'tensorflowx'", None),
        ("No module named 'tensorflow.keras'", None),
        ("module 'os.path' has no attribute 'x'", None),
        ("No module named 'ida_berg_helpers'", "No module named [file]"),
        ("No module named 'berg_tools.search'", "No module named [file]"),
        ("no item named 'berg.npy' in the archive", "no item named [file] in the archive"),
        ("module 'berg' has no attribute 'x'", "module [file] has no attribute 'x'"),
        (
            "cannot import name 'x' from 'berg' (a/b.py)",
            "cannot import name 'x' from [file] ([file])",
        ),
        ("class/ida_berg.py has no strategy", "[file] has no strategy"),
    ],
)
def test_only_what_may_be_the_players_own_file_is_hidden(reason, shown, monkeypatch):
    monkeypatch.setattr(file_names, "_libraries", lambda: {"os"})
    assert HIDING.hidden_in("Ida", reason) == (shown or reason)


@pytest.mark.slow
def test_an_installed_library_is_named():
    reason = "module 'numpy' has no attribute 'float'"
    assert HIDING.hidden_in("Ida", reason) == reason
