"""The refusals of macOS and Windows, simulated. `.ci/windows` runs Arena under Wine."""

import json
import ntpath
import os
import resource
import sys
from pathlib import Path, PosixPath, PureWindowsPath

import pytest

import arena
from arena.players.files.snapshot import digest
from arena.sandbox import limits
from arena.sandbox.meter import PortableMeter
from arena.text import command_line
from driving import SMALL, tournament, write


def test_macos_is_not_asked_to_limit_the_data_segment(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    on_linux = limits.resource_limits(256)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert on_linux.keys() - limits.resource_limits(256).keys() == {resource.RLIMIT_DATA}


def test_a_limit_that_cannot_be_set_does_not_keep_the_others_from_being_set(monkeypatch):
    accepted = []

    def setrlimit(kind, values):
        if kind == resource.RLIMIT_DATA:
            raise ValueError("current limit exceeds maximum limit")
        accepted.append(kind)

    monkeypatch.setattr(resource, "setrlimit", setrlimit)
    limits.set_resource_limits({resource.RLIMIT_DATA: 1, resource.RLIMIT_CORE: 0})
    assert accepted == [resource.RLIMIT_CORE]


def test_the_meter_for_macos_sees_a_leak():
    meter = PortableMeter(os.getpid())
    before = meter.usage(0)
    with Path(os.devnull).open():
        assert meter.usage(0).since(before).descriptors == 1


@pytest.mark.processes("none", reports=False)
def test_a_run_and_its_files_may_be_on_different_drives(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", lambda *_: ntpath.relpath("C:/cup", "D:/runs"))
    Path("data.txt").touch()
    config = write(tournament({"strategy": "scatter", "files": ["data.txt"]}, rules=SMALL))
    duel = arena.duel("scatter", "random", config=config, max_games=2, out="run", workers=1)
    assert json.loads((duel.results.folder / "run.json").read_text())["home"] == str(Path.cwd())


def test_a_code_hash_has_no_backslashes_of_windows():
    class Backslashed(PosixPath):
        def relative_to(self, other):
            return PureWindowsPath(*super().relative_to(other).parts)

    Path("package/inner").mkdir(parents=True)
    Path("package/inner/code.py").write_text("1")
    assert digest([Backslashed("package")]) == digest([Path("package")])


def test_a_command_to_paste_on_windows_has_no_single_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line([r"results\check-1", "random (2)"]) == r'results\check-1 "random (2)"'
