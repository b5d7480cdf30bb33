import re
from pathlib import Path

from arena_strategies.scatter import Scatter

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "opponents.md"


def test_the_monte_carlo_example_runs_and_beats_scatter(play):
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    for seed in range(2):
        state, _ = play(names["MonteCarlo"](), Scatter(), seed)
        assert state.scores.red > state.scores.blue
