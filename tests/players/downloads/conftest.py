from pathlib import Path
from typing import NamedTuple

import pytest

from arena.players.downloads.collection import read_download
from arena.players.files.archives import InvalidSubmission
from classroom import lay_out, zipped


class Read(NamedTuple):
    kind: str
    files: dict
    """By author and id: each file's text by its path, or why they cannot be listed."""
    members: dict


@pytest.fixture(params=["folder", "zip"])
def download(request):
    def download(files, name="class"):
        if request.param == "folder":
            return lay_out(name, files)
        Path(f"{name}.zip").write_bytes(zipped(files))
        return f"{name}.zip"

    return download


@pytest.fixture
def read(download):
    """Write a download, as a folder or as a zip file, and read it."""

    def read(files, platform="", name="class"):
        with read_download(Path(download(files, name)), (), platform) as (kind, hand_ins):
            by_owner = {(each.author, each.id): each for each in hand_ins}
            assert len(by_owner) == len(hand_ins)
            return Read(
                kind,
                {owner: _texts(each) for owner, each in by_owner.items()},
                {owner: list(each.members) for owner, each in by_owner.items()},
            )

    return read


def _texts(hand_in):
    try:
        files = [file for file in hand_in.files() if file.open]
    except InvalidSubmission as error:
        return str(error)
    texts = {}
    for file in files:
        with file.open() as stream:
            texts["/".join(file.path)] = stream.read().decode()
    assert len(texts) == len(files)
    return texts
