"""`arena check FILE` on a whole class."""

import pytest

from arena.authoring.checks import jobs, same_moves
from classroom import code, lay_out
from driving import SMALL, flat, tournament, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]
FIRST_MOVE = "class Bot:\n    def choose_move(self, view, rng): return view.legal_moves[0]"
NO_CHANCE = {"game": "openspiel:tic_tac_toe", "rules": {}, "games_per_pair": 100}


@pytest.fixture(autouse=True)
def _ample_time(monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_A_PLAYER", 1000)


@pytest.fixture
def no_time(monkeypatch):
    for name in ("_SHARE_OF_THE_RUN", "_SECONDS_A_PLAYER", "_SECONDS_A_STEP"):
        monkeypatch.setattr(jobs, name, 0)


def check(*players, status, **settings):
    settings = {"rules": SMALL, "isolation": "none", "workers": 2, **settings}
    done = invoke(
        "check", write(tournament(*players, **settings)), "--seed", 1, "--strict", status=status
    )
    return flat(done.stdout), flat(done.stderr)


def test_equal_moves_are_stated_and_are_no_failure():
    moves = "class Bot:\n    def choose_move(self, view, rng): return view.legal_moves[{}]"
    heir = "from arena_strategies.champion import Champion\nclass Mine(Champion): pass"
    files = {"ann.py": moves.format(0), "bob.py": moves.format("1 - 1"), "cy.py": moves.format(-1)}
    output, _ = check({"submissions": lay_out("class", {**files, "di.py": heir})}, status=0)
    found = output.partition("Same moves ")[2].partition(" Every player had")[0]
    assert found == (
        "ann and bob made the same moves in all 4 test games. "
        "di made the same moves as the built-in champion in all 4 test games."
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


def test_with_no_time_it_still_finds_who_does_not_load_or_forfeits_in_one_seat(no_time):
    as_second = code(move="assert len(view.history) % 2 == 0")
    files = {"ann.py": code(top="1 / 0"), "bob.py": as_second, "cy.py": code()}
    output, _ = check({"submissions": lay_out("class", files)}, status=1)
    assert "ann does not load" in output
    assert "bob forfeits game 2" in output
    assert "rare forfeit or a leak: cy." in output
    assert "A game in every seat" not in output


def test_with_no_time_it_says_what_it_did_not_try_and_claims_nothing(no_time, monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_FOR_THE_SEATS", 0)
    players = {"submissions": lay_out("class", {"ann.py": FIRST_MOVE, "bob.py": FIRST_MOVE})}
    output, _ = check(players, status=0, **NO_CHANCE)
    untried = output.partition("Not tried")[2]
    for test in ("every seat", "keeps state", "with other players'", "games will repeat"):
        assert f"{test}: all players." in untried
    assert "every built-in" in untried
    assert "100 games will take" in output
    assert "rests on games against random alone" in output
    assert output.endswith("All are fit, as far as they were tried.")
    assert "Same moves" not in output and "Repeated games" not in output


def test_with_ample_time_it_leaves_nothing_out():
    players = {"submissions": lay_out("class", {"ann.py": FIRST_MOVE, "bob.py": FIRST_MOVE})}
    output, _ = check(players, status=0, **NO_CHANCE)
    assert "Same moves" in output and "Repeated games" in output
    assert "Not tried" not in output and "alone" not in output
    assert output.endswith("All are fit.")


def test_a_built_in_that_is_entered_does_not_play_its_test_games_twice(monkeypatch):
    played, play_rounds = [], same_moves.play_rounds

    def watched(match, *arguments, **options):
        played.append(match.players[0].name)
        return play_rounds(match, *arguments, **options)

    monkeypatch.setattr(same_moves, "play_rounds", watched)
    lay_out(".", {"di.py": "from arena_strategies.bayes import Bayes\nclass Mine(Bayes): pass"})
    output, _ = check("di.py", "bayes", status=0)
    assert "Mine made the same moves as the built-in bayes in all 4" in output
    assert played and not any("bayes" in name for name in played)


def test_both_kinds_of_check_show_notes_which_are_no_failure():
    lay_out("ida", {"bot.py": code(), "requirements.txt": "pywin32"})
    note = "Arena skipped the requirements that are for another operating system: pywin32."
    assert f"ida: {note}" in check("ida", "random", status=0)[0]
    alone = invoke(
        "check",
        "ida",
        "--config",
        write(tournament(rules=SMALL)),
        "--strict",
        "--isolation",
        "none",
    )
    assert f"note    {note}" in alone.stdout
