from pathlib import Path

import pytest

from arena.authoring.scaffold import create
from driving import cli


@pytest.mark.parametrize(
    "name", ["", "../up", "9lives", "a b", "class", "json", "pandas", "deducer", "grön"]
)
def test_a_name_that_cannot_work_is_refused(name):
    with pytest.raises(ValueError, match="name"):
        create(name, Path.cwd())
    assert list(Path().iterdir()) == []


def test_it_overwrites_nothing():
    cli("new", "my-frog")
    Path("my-frog/README.md").write_text("mine")
    assert "already exists" in cli("new", "my-frog", status=2).stderr
    assert Path("my-frog/README.md").read_text() == "mine"
