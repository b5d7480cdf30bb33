import os
import pty
import sys
import threading

import pytest

from arena.report.replay import key_presses

RIGHT = "\x1b[C"


@pytest.fixture
def keyboard(monkeypatch):
    keyboard, terminal = pty.openpty()
    with os.fdopen(terminal) as stream, os.fdopen(keyboard, "wb", buffering=0) as keys:
        monkeypatch.setattr(sys, "stdin", stream)
        yield keys


@pytest.mark.parametrize("split", [31, 32])
def test_an_escape_sequence_may_be_split_across_reads(keyboard, split, monkeypatch):
    monkeypatch.setattr("arena.report.replay._ESCAPE_SECONDS", 20)
    burst = (RIGHT * 11).encode()
    with key_presses() as read_keys:
        keyboard.write(burst[:split])
        threading.Timer(0.05, keyboard.write, [burst[split:]]).start()
        assert read_keys() == [RIGHT] * 11


def test_the_escape_key_alone_is_a_key(keyboard):
    with key_presses() as read_keys:
        keyboard.write(b"\x1b")
        assert read_keys() == ["\x1b"]
