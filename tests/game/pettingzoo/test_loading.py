"""Which environments are imported and played, with which rules, and in a whole run."""

import sys
from pathlib import Path
from random import Random

import pytest

import arena
from arena.errors import InputError
from arena.players.game_code import game_hash
from arena.referee.plugins.games import find_game
from arena.results.storage.store import FILE_NAME
from arena.tournament.config.settings import read_settings
from driving import cli, tournament
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("toys")]


def loaded(name, **rules):
    settings = read_settings(tournament(game=f"pettingzoo:{name}", rules=rules))
    return find_game(settings.game, settings.rules)


@pytest.mark.parametrize(
    ("name", "rules", "why"),
    [
        ("toy_parallel", {"continuous": True}, "actions of agent_0 are Box.* only Discrete"),
        ("toy_parallel", {"agents": 1}, "it has 1 agent, and Arena seats 2 to 8"),
        ("toy_parallel", {"agents": 9}, "it has 9 agents"),
        ("toy_parallel", {"chance": "system"}, "does not repeat from a seed.* after 2 steps"),
        ("toy_parallel", {"mask": [0, 0, 0]}, "agent_0 is to act, but its action_mask allows no"),
        ("toy_parallel", {"mask": [1]}, r"3 actions, but a mask of the shape \(1,\)"),
        ("toy_parallel", {"chance": "x"}, r"failed with KeyError: 'x' \(toy_parallel.py, line"),
        ("toy_turns", {"leaves": False}, r"step\(None\) must take a out of agents"),
        ("toy_turns", {"forgets": True}, r"of a add up to 0 in env.rewards .* to \d+ in last"),
        ("toy_turns", {"reward": float("inf")}, "a got the reward inf"),
        ("toy_turns.py", {}, 'Did you mean "pettingzoo:toy_turns"'),
        ("go_v6", {"boardsize": 9}, 'no key "boardsize". Did you mean "board_size"'),
        ("rps_v2", {"render_mode": "human"}, 'no key "render_mode"'),
        ("connect_four_v2", {}, 'Did you mean "connect_four_v3"'),
        ("pettingzoo.classic.go_v1", {}, 'Did you mean "go_v6"'),
        ("nowhere.game", {}, "nor an installed module. Install it as a package"),
        ("numpy", {}, r"has no function env\(\) or parallel_env\(\)"),
    ],
)
def test_an_environment_that_cannot_be_played_is_refused_with_the_cause(name, rules, why):
    with pytest.raises(InputError, match=why):
        loaded(name, **rules)


def test_an_environment_must_repeat_in_another_process(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED")
    loaded("toy_parallel", turns=2)
    with pytest.raises(InputError, match="another episode in another process"):
        loaded("toy_parallel", chance="import")


@pytest.mark.parametrize("missing", ["pettingzoo", "rlcard"])
def test_a_missing_extra_is_named(missing, module, monkeypatch):
    from arena.game.pettingzoo import games

    games._maker.cache_clear()
    for name in [name for name in sys.modules if "rlcard_envs" in name or "leduc_holdem_" in name]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(InputError, match=rf"(?i)needs {missing}. Install the extra: pip"):
        loaded("leduc_holdem_v4")


def test_a_rule_that_is_not_given_keeps_the_functions_own_default():
    def first_score(**rules):
        state = loaded("toy_turns", **rules).start(Random(0))
        state.apply("1")
        return state.scores[0]

    assert (first_score(), first_score(reward=1)) == (2, 1)
    assert loaded("go_v6").rules["board_size"] == 19


def test_a_module_in_the_current_folder_plays_only_if_that_is_on_the_path(module, monkeypatch):
    module(Path("my_env.py"))
    with pytest.raises(InputError, match=r"current folder is not on .* PYTHONPATH"):
        loaded("my_env")
    assert not Path("ran").exists()
    monkeypatch.syspath_prepend(Path.cwd())  # As in a notebook.
    assert len(loaded("my_env").seats) == 3


def test_no_module_is_imported_from_a_runs_folder(module, monkeypatch):
    module(Path("lib/my_env/__init__.py"))
    module(Path("lib/my_env/theirs/game/code.py"))
    Path("lib/my_env/theirs", FILE_NAME).touch()
    monkeypatch.syspath_prepend(Path("lib").resolve())
    with pytest.raises(InputError, match="is in a run's folder"):
        loaded("my_env.theirs.game.code")
    assert not Path("ran").exists()


def test_a_module_that_defines_no_environment_is_not_imported(module, monkeypatch):
    module(Path("lib/my_env.py")).write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(Path("lib").resolve())
    with pytest.raises(InputError, match="has no function env"):
        loaded("my_env")
    assert not Path("ran").exists()


def test_the_hash_follows_the_module_its_helpers_and_the_libraries(module, monkeypatch):
    file, helper = module(Path("lib/my_env.py")), Path("lib/my_helper.py")
    file.write_text(f"{file.read_text()}def unused():\n    import my_helper\n")
    helper.touch()
    monkeypatch.syspath_prepend(Path("lib").resolve())
    game, hashes = loaded("my_env"), set()
    for change in (
        lambda: None,
        lambda: file.write_text(f"{file.read_text()}# Changed.\n"),
        lambda: helper.write_text("SIZE = 2\n"),
        lambda: monkeypatch.setattr("importlib.metadata.version", lambda package: "99"),
    ):
        change()
        hashes.add(game_hash("pettingzoo:my_env", game))
    assert len(hashes) == 4


def test_listing_the_games_gives_them_one_row_and_imports_none():
    done = cli("list", program=[sys.executable, "-X", "importtime", "-m", "arena"])
    assert "pettingzoo:*" in done.stdout and "gymnasium" not in done.stderr


@pytest.mark.processes("players", reports=False)
def test_a_numpy_policy_plays_in_the_sandbox_and_its_repeats_are_seen():
    Path("policy.py").write_text(
        "import sys\nimport numpy as np\n"
        "def choose_move(view):\n"
        "    assert not {'pettingzoo', 'gymnasium', 'pygame'} & set(sys.modules)\n"
        "    assert view.observation.dtype == np.int8\n"
        "    return np.argmax(view.action_mask)\n"
    )
    players = "policy.py", {"strategy": "policy.py", "name": "twin"}
    results = arena.run(tournament(*players, game="pettingzoo:connect_four_v3", games_per_pair=6))
    assert set(results.games.termination) == {"finished"}
    assert results.games.evidence.sum() == pytest.approx(2)


@pytest.mark.processes("none", reports=False)
def test_what_an_environment_prints_stays_out_of_an_export():
    players = "random", {"strategy": "random", "name": "b"}, {"strategy": "random", "name": "c"}
    arena.run(tournament(*players, game="pettingzoo:toy_turns", games_per_pair=3), out="run")
    done = invoke("export", "run", "--format", "csv")
    assert done.stdout.startswith("game,") and "reset" in done.stderr
