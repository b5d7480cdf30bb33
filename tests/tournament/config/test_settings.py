from pathlib import Path

import pytest

import arena
from arena.tournament.config.settings import parse_player, read_settings
from driving import cli

CLEAN = '[tournament]\nname = "vår"\ngames_per_pair = 4\n\n[[players]]\nstrategy = "random"\n'
TWO = 'players = ["random", "scatter"]\n'

MISTAKES = {
    "[tournament]\ngame_per_pair = 4": (
        '[tournament] has no key "game_per_pair". Did you mean "games_per_pair"?'
    ),
    "[tournament]\ngames-per-pair = 4": 'Did you mean "games_per_pair"?',
    "[tournament]\nGames_Per_Pair = 4": 'Did you mean "games_per_pair"?',
    "[tournament]\ngames = 4": 'Did you mean "games_per_pair"?',
    "[limits]\nmemory_mb = 2": "memory_mb must be a whole number from 32",
    'players = [{package = "bots/*.py"}]': "Patterns are for package",
    "[limits]\nincrement_seconds = 1": "so it goes with game_seconds",
    "[limits]\ngame_seconds = 0": "game_seconds must be a number of seconds above 0",
    "[limits]\ngame_seconds = 1\nincrement_seconds = -1": "must be a number of seconds from 0",
    "players = [{command = []}]": 'command must be a command, as in ["node", "bot.js"]',
    "players = [{command = ['sh', 3]}]": "command must be a command",
    "players = [{command = 'a | b'}]": "No shell reads it.",
    'players = [{command = "sh \'a"}]': "command must close its quotes",
    "players = [{command = 'sh', strategy = 'random'}]": "takes no strategy or package",
    "players = [{command = 'node missing.js'}]": 'player 1: "missing.js" does not exist',
    "players = [{command = './t.toml'}]": "make it executable",
    "[Tournament]": 'Did you mean "tournament"?',
    "[tournament]\nmove_seconds = 1": "It belongs in [limits].",
    "[limits]\nsize = 8": "It belongs in [rules].",
    "[rules]\nseed = 8": "It belongs in [tournament].",
    "seed = 1": "It belongs in [tournament].",
    "[tournament]\n" + TWO: "It belongs at the top of the file",
    '[players]\nstrategy = "random"': "write [[players]]",
    "tournament = 3": "[tournament] must be a table",
    "[tournament]\ngames_per_pair = true": "games_per_pair must be a whole number",
    "[tournament]\ngames_per_pair = 0": "games_per_pair must be a whole number",
    "[tournament]\ngames_per_pair = 2.5": "games_per_pair must be a whole number",
    '[tournament]\ngames_per_pair = "1.000"': "games_per_pair must be a whole number",
    "[tournament]\nworkers = -1": "workers must be a whole number",
    "[tournament]\nseed = true": "seed must be a whole number or text",
    '[tournament]\nisolation = "sandbx"': 'Did you mean "sandbox"?',
    '[tournament]\ngame = "frogfindr"': 'Did you mean "frogfinder"?',
    "[limits]\nmove_seconds = nan": "move_seconds must be a number of seconds",
    "[limits]\nmove_seconds = inf": "move_seconds must be a number of seconds",
    "[limits]\nstartup_seconds = 0": "startup_seconds must be a number of seconds",
    "[limits]\nmove_seconds = 0,5": (
        "line 2 is not valid TOML: Expected newline or end of document after a statement. Write a"
        " decimal point"
    ),
    "[tournament]\nname = “cup”": "line 2 is not valid TOML: Invalid value. It has curly quotes",
    "[tournament]\nname = cup": "Text needs quotes",
    '[[players]]\nstrategy = "bots\\mine.py"': "A backslash",
    '[[players]]\nstrategy = "bots\\new.py"': "line 2: A backslash",
    "[rules]\nsize = 27": "[rules] size must be a whole number from 2 to 26",
    "[rules]\nsize = 3\nfrogs = 5": "room for 4 a player",
    "[rules]\nsise = 3": 'Did you mean "size"?',
    'players = ["Deducer", "random"]': (
        'player 1: there is no strategy "Deducer". Did you mean "deducer"?'
    ),
    'players = ["random", "missing.py"]': 'player 2: "missing.py" does not exist',
    'players = ["random", "random"]': 'name = "random 2"',
    'players = ["random"]': "at least two players",
    "players = []": "at least two players",
    'players = [{name = "x"}]': "needs a strategy, a package or a command",
    'players = [{strategy = "random", name = ""}]': "name must have some text",
    'players = [{strategy = "random", name = "a\\u001bb"}]': "name must have no control characters",
    'players = [{strategy = "random", name = " =1+1"}]': "formula",
    'players = [{strategy = "random", params = 3}]': "params must be a table",
    'players = [{strategy = "random", params = {day = 2020-01-01}}]': "put a date in quotes",
    'players = [{package = "."}]': "add build = true",
    'players = [{package = "class/*.whl"}]': "no file matches",
    "#" * (2**20 + 1): "limit of 1 MB",
    "a = " + "[" * 5000: "limit of 32 levels",
    "a" + ".a" * 200_000 + " = 1": "limit of 32 levels",
    "players = [" + '"random",' * 1001 + "]": "limit of 1,000",
    'players = ["random", "scatter", "deducer"]\n[tournament]\ngames_per_pair = 1e9': (
        "limit of 1,000,000,000"
    ),
}


def settings_of(data):
    Path("t.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_settings("t.toml")


@pytest.mark.parametrize(
    ("text", "message"), MISTAKES.items(), ids=[text[:50] for text in MISTAKES]
)
def test_a_mistake_gets_its_place_cause_and_fix(text, message):
    Path("t.toml").write_text(text)
    with pytest.raises(arena.ArenaError) as caught:
        arena.run("t.toml")
    assert str(caught.value).startswith("t.toml: ")
    assert message in str(caught.value)
    assert caught.value.exit_status == 2
    assert [path.name for path in Path().iterdir()] == ["t.toml"]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.rstrip(),
        CLEAN.replace("å", "a\u030a"),
        CLEAN.replace("= 4", "= 4.0"),
        CLEAN.replace("= 4", '= "4"'),
        CLEAN.replace('"random"', '" random "'),
        'players = ["random"]\n' + CLEAN.partition("[[")[0],
    ],
)
def test_a_file_saved_another_way_means_the_same(data):
    assert settings_of(data) == settings_of(CLEAN)


def test_windows_1252_is_refused_with_its_line():
    with pytest.raises(ValueError, match="line 2 is not UTF-8"):
        settings_of(CLEAN.encode("cp1252"))


def test_values_are_read_as_they_were_meant():
    assert [settings_of(f"[tournament]\nseed = {s}").seed for s in (7, '"7"', 0)] == ["7", "7", "0"]
    assert settings_of('[tournament]\nisolation = " Sandbox "').isolation == "sandbox"
    assert settings_of("[limits]\nmove_seconds = 1").limits.move_seconds == 1.0
    empty = settings_of("")
    assert (empty.name, empty.format, empty.players, empty.rules["size"]) == (
        "t",
        "round_robin",
        None,
        12,
    )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("bayes", ("bayes", "", {})),
        ("bayes( threshold = .6 )", ("bayes", "bayes(threshold=0.6)", {"threshold": 0.6})),
        ("a (1)/b.py:C(x=(1, 2))", ("a (1)/b.py:C", "C(x=(1, 2))", {"x": [1, 2]})),
        ("bot (1).py", ("bot (1).py", "", {})),
    ],
)
def test_a_player_on_the_command_line(typed, expected):
    entry = parse_player(typed)
    assert (entry.strategy, entry.name, entry.params) == expected


@pytest.mark.parametrize("typed", ["bayes(0.6)", "bayes(x=open('f'))", "bayes(x=fast)"])
def test_params_on_the_command_line_are_only_named_literals(typed):
    with pytest.raises(ValueError, match="named Python literals"):
        parse_player(typed)


@pytest.mark.slow
def test_the_command_gives_one_message_and_status_2():
    Path("tournament.toml").touch()
    done = cli("run", "turnament.toml", status=2)
    assert done.stderr == 'turnament.toml: there is no such file. Did you mean "tournament.toml"?\n'
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("typed", "name", "code", "params"),
    [
        ("old=v1.py", "old", "v1.py", {}),
        ("v1.2-b=bots/a=b.py:Bot(x='=')", "v1.2-b", "bots/a=b.py:Bot", {"x": "="}),
        ("js=node bot.js --depth=3", "js", "node bot.js --depth=3", {}),
        ("node bot.js --depth=3", "", "node bot.js --depth=3", {}),
        ("rate=0.1/bot.py:Bot", "", "rate=0.1/bot.py:Bot", {}),
        ("rate=0.1/bot.py --fast", "", "rate=0.1/bot.py --fast", {}),
        ("rate=0.1", "", "rate=0.1", {}),
    ],
)
def test_a_player_may_be_named_unless_the_text_is_a_path(typed, name, code, params):
    Path("home/rate=0.1").mkdir(parents=True)
    Path("home/rate=0.1/bot.py").touch()
    Path("home/t.toml").write_text(f'players = ["{typed}"]')
    [spec] = read_settings("home/t.toml").players
    assert (spec.name, spec.strategy, spec.params) == (name, code, params)
