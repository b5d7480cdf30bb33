from pathlib import Path


def read():
    return int(Path("weights.txt").read_text())
