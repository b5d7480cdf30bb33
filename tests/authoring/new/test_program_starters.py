"""The starters of `arena new --language`, built and played in the sandbox."""

import os
from pathlib import Path

import pytest

import arena
from arena.authoring.new.scaffold import create
from arena.authoring.new.starters import LANGUAGES
from arena.cli.new import command
from driving import forfeits, require_sandbox, require_tools, tournament
from in_process import invoke, processes

pytestmark = pytest.mark.processes("none")

# The starters' rule, with their generator. Arena seeds the global one with the seat's seed + 1.
IN_PYTHON = """
import random
from arena.frogfinder import guess, shoot

seeds, seed_globally = [], random.seed
random.seed = lambda seed: (seeds.append(seed - 1), seed_globally(seed))

class Bot:
    def __init__(self, threshold):
        self.threshold, self.state = threshold, seeds[-1] % 2**32 % 2147483646 + 1

    def pick(self, squares):
        self.state = self.state * 48271 % 2147483647
        return sorted(squares)[self.state % len(squares)]

    def choose_move(self, view):
        known = view.my_frogs | view.enemy_revealed
        around = {square: set(view.neighbors(square)) for square in view.counts}
        hidden = {s: view.counts[s] - len(known & around[s]) for s in sorted(around, key=str)}
        cleared = [around[square] for square in hidden if not hidden[square]]
        unknown = set(view.open_squares).difference(view.missed, *cleared)
        for square, frogs in hidden.items():
            if frogs and frogs / len(unknown & around[square]) >= self.threshold:
                return guess(self.pick(unknown & around[square]))
        return shoot(self.pick(unknown))
"""


def starter(language, game=None):
    require_sandbox()
    require_tools(LANGUAGES[language].bot.build[0] if LANGUAGES[language].bot.build else "node")
    create(language, Path.cwd(), game, language)
    return language


def against_scatter(strategy, out):
    player = {"strategy": strategy, "name": "bot", "params": {"threshold": 0.4}}
    return arena.run(tournament(player, "scatter", games_per_pair=10), out=out, workers=1)


@pytest.fixture(scope="module")
def in_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    (folder / "bot.py").write_text(IN_PYTHON)
    with processes("all"):  # It replaces `random.seed`.
        return against_scatter(str(folder / "bot.py"), folder / "run")


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_gives_the_games_csv_of_the_same_rule_in_python(language, in_python):
    results = against_scatter(starter(language), "run")
    assert Path("run/games.csv").read_bytes() == (in_python.folder / "games.csv").read_bytes()
    assert (results.standings.player[0], forfeits(results)) == ("bot", [])
    assert not Path("run/logs/bot.log").exists()


@pytest.mark.slow
def test_the_starters_for_another_game_make_legal_moves():
    game = "openspiel:kuhn_poker(players=4)"
    players = [starter(language, game) for language in LANGUAGES]
    results = arena.run(tournament(*players, game=game, games_per_pair=8), workers=1)
    assert (len(results.standings), forfeits(results)) == (4, [])


@pytest.mark.slow
def test_the_readmes_first_command_passes(monkeypatch):
    require_tools("node")
    assert "arena check ." in invoke("new", "frog", "--language", "javascript").stdout
    assert sorted(os.listdir("frog")) == ["README.md", "bot.js", "bot.toml"]  # noqa: PTH208
    assert "\narena check . --strict\n" in Path("frog/README.md").read_text()
    monkeypatch.chdir("frog")
    assert "frog is fit" in invoke("check", ".", "--strict", "--seed", 1).stdout


def test_the_command_offers_every_language():
    [option] = [parameter for parameter in command.params if parameter.name == "language"]
    assert list(option.type.choices) == ["python", *LANGUAGES]


def test_a_name_that_an_installed_strategy_would_hide_is_refused():
    with pytest.raises(ValueError, match="Try bayes-bot"):
        create("bayes", Path.cwd(), None, "rust")
