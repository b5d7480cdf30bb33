import sys
from pathlib import Path

import pytest


@pytest.fixture
def toys(monkeypatch):
    """Make the toy environments importable. Their trial starts no second process."""
    monkeypatch.syspath_prepend(Path(__file__).parent / "toys")
    monkeypatch.setenv("PYTHONHASHSEED", "0")


@pytest.fixture
def module(toys):
    """Return a function that writes an environment's module, which leaves a file once it runs."""
    from arena.game.pettingzoo import games

    def write(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("open('ran', 'w').close()\nfrom toy_parallel import parallel_env\n")
        return file

    yield write
    games._maker.cache_clear()
    for name in [name for name in sys.modules if name.partition(".")[0] == "my_env"]:
        del sys.modules[name]
