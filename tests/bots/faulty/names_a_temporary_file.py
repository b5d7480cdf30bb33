import tempfile
from pathlib import Path


class Bot:
    def choose_move(self, view):
        Path(tempfile.mkdtemp(), "absent").read_text()
