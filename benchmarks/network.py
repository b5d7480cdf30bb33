"""Whole runs of two network players whose service takes half a second to answer."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import tomli_w

import arena
from benchmarks import model_service
from benchmarks.runs import ARENA, command_seconds


def network_moves_a_second(workers: int, games: int) -> float:
    with tempfile.TemporaryDirectory() as folder, model_service.serving() as service:
        service.seconds = 0.5
        Path(folder, "llm.py").write_text(model_service.guides_strategy())
        table = {"strategy": "llm.py", "network": True, "env": ["MODEL_KEY"]}
        players = [
            table | {"name": name, "params": {"url": service.url, "model": name, "task": "Win."}}
            for name in ("small", "large")
        ]
        settings = {"game": "openspiel:tic_tac_toe", "seed": 1, "workers": workers}
        document = {"tournament": settings | {"games_per_pair": games}, "players": players}
        file, out = Path(folder, "models.toml"), Path(folder, "run")
        file.write_text(tomli_w.dumps(document))
        with patch.dict(os.environ, MODEL_KEY=model_service.KEY):
            seconds = command_seconds(ARENA, "run", str(file), "--out", str(out), "--quiet")
        results = arena.load(out)
        if results.standings["forfeits"].any():
            raise RuntimeError("a player forfeited, so the run measures something else")
        return float(results.timing["moves"].sum() / seconds)
