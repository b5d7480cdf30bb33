"""`arena check FILE` on a whole class."""

import pytest

from classroom import code, lay_out
from driving import SMALL, flat, tournament, write
from in_process import invoke

pytestmark = pytest.mark.slow


def check(*players, status, **settings):
    file = write(tournament(*players, rules=SMALL, isolation="none", workers=1, **settings))
    done = invoke("check", file, "--seed", 1, status=status)
    return flat(done.stdout), flat(done.stderr)


def test_equal_moves_are_stated_and_are_no_failure():
    moves = "class Bot:\n    def choose_move(self, view, rng): return view.legal_moves[{}]"
    heir = "from arena_strategies.champion import Champion\nclass Mine(Champion): pass"
    files = {"ann.py": moves.format(0), "bob.py": moves.format("1 - 1"), "cy.py": moves.format(-1)}
    output, _ = check({"submissions": lay_out("class", {**files, "di.py": heir})}, status=0)
    found = output.partition("Same moves ")[2].partition(" Every player had")[0]
    assert found == (
        "ann and bob made the same moves in all 4 trial games. "
        "di made the same moves as the built-in champion in all 4 trial games."
    )


def test_one_pass_reports_the_files_mistakes_and_each_players_problem():
    files = {"ann.py": code(move="1 / 0"), "bob.ipynb": "", "cy.py": code()}
    players = "missing.py", {"submissions": lay_out("class", files)}, "scater"
    output, errors = check(*players, status=2)
    assert "ZeroDivisionError" in output
    assert "A notebook cannot play" in output
    assert "missing.py" in errors
    assert 'Did you mean "scatter"' in errors


def test_all_mistakes_in_the_settings_come_at_once():
    players = {"strategy": "random", "nmae": "a"}, {"submissions": "class", "name": "all"}
    _, errors = check(*players, status=2, games_per_pair=0, limits={"move_seconds": -1})
    assert all(key in errors for key in ("nmae", "submissions", "games_per_pair", "move_seconds"))
