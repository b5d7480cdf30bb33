"""From a command or a folder to a program with a name, its own files and a hash."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import arena
from arena.players.pipeline import Intake
from arena.players.player import PlayerSpec
from arena.players.programs import recipe_in
from arena.players.resolve import resolve
from arena.tournament.config.settings import parse_player
from driving import (
    SHELL_BOT,
    forfeits,
    play,
    require_sandbox,
    require_tools,
    submission,
    tournament,
    write,
)
from in_process import invoke

pytestmark = pytest.mark.processes("none", reports=False)


def entered(spec, hidden=()):
    spec = parse_player(spec) if isinstance(spec, str) else spec
    return resolve(spec, Path.cwd(), Intake(hidden, sandboxed=False))


def copied(player):
    home = Path(player.source.home)
    return sorted(str(path.relative_to(home)) for path in home.rglob("*") if path.is_file())


def test_the_paths_in_a_command_are_its_own_files_and_count_as_its_code():
    def own_and_hash():
        words = "sh", "bots/frog.sh", "--net=bots/net.bin", "-cp", "a.jar:lib", "depth"
        player = entered(PlayerSpec(command=words, files=("extra",)))
        assert player.name == "frog"
        return [os.path.relpath(path) for path in player.source.paths], player.code_hash

    names = ["bots/frog.sh", "bots/net.bin", "a.jar", "lib/b.class", "extra", "bots/rival.sh"]
    submission(".", dict.fromkeys(names, ""))
    own, *hashes = own_and_hash()
    assert own == ["bots/frog.sh", "bots/net.bin", "a.jar", "lib", "extra"]
    for name in names:
        Path(name).write_text("changed")
        hashes.append(own_and_hash()[1])
    assert (len(set(hashes)), hashes[-1]) == (6, hashes[-2])


def test_an_installed_command_may_be_the_player_itself_so_it_is_hashed(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path.cwd()}/tools{os.pathsep}{os.environ['PATH']}")
    submission("tools", {"frog": "#!/bin/sh\n"})
    Path("tools/frog").chmod(0o755)
    before = entered(PlayerSpec(command=("frog",))).code_hash
    Path("tools/frog").write_text("#!/bin/sh\n# better")
    assert entered(PlayerSpec(command=("frog",))).code_hash != before


@pytest.mark.parametrize(
    ("player", "name", "command"),
    [
        ("team", "team", ("sh", "bot.sh")),
        ("team/bot.toml", "team", ("sh", "bot.sh")),
        ("./team/(depth=3)", "team(depth=3)", ("sh", "bot.sh")),
        ("sh team/bot.sh", "bot", ("sh", "team/bot.sh")),
        ("team/run", "run", ("/bin/sh", "./team/run")),
    ],
)
def test_a_player_on_the_command_line_may_be_a_folder_or_a_command(player, name, command):
    submission("team", {"run": f"#!/bin/sh\r\n{SHELL_BOT}"})
    Path("team/run").chmod(0o755)
    found = entered(player)
    assert (found.name, found.program.command) == (name, command)


def test_an_installed_strategy_goes_before_a_folder_of_its_name():
    submission("scatter")
    assert (entered("scatter").program, entered("./scatter").name) == (None, "scatter")


def test_a_folders_copy_has_its_content_and_no_secret():
    secrets = [
        "env/bin/activate",
        "env/lib/python3.11/site-packages/lily.py",
        "target/CACHEDIR.TAG",
        "old/games.sqlite",
        "old/run.json",
        ".git/HEAD",
        "cup.toml",
    ]
    submission("team", dict.fromkeys([*secrets, "data/results/net", "env/pyvenv.cfg"], "x"))
    Path("outside").write_text("x")
    links = {"out": "../outside", "seed": "old/run.json", "up": "..", "inner": "bot.sh"}
    for name, target in links.items():
        Path("team", name).symlink_to(target)
    os.mkfifo("team/pipe")
    player = entered("team", hidden=[Path("team/cup.toml").resolve()])
    assert copied(player) == ["bot.sh", "bot.toml", "data/results/net", "env/pyvenv.cfg", "inner"]

    shutil.move("team", "moved")
    Path("moved/env/bin/activate").write_text("changed")
    Path("moved/cup.toml").unlink()
    assert entered("moved").code_hash == player.code_hash
    Path("moved/data/results/net").write_text("changed")
    assert entered("moved").code_hash != player.code_hash


def test_the_links_within_a_folder_stay_links():
    submission("team", {"store/lily/index.js": "", ".venv/pyvenv.cfg": ""})
    before = entered("team").code_hash
    links = {"lily": "store/lily", "tool": "store/lily/index.js"}
    for name, target in {**links, "left-out": ".venv", "up": ".."}.items():
        Path("team", name).symlink_to(target)
    player = entered("team")
    kept = (path for path in Path(player.source.home).iterdir() if path.is_symlink())
    assert {path.name: str(path.readlink()) for path in kept} == links
    assert player.code_hash != before


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "bot.toml needs a command"),
        ("command = “sh”", "bot.toml: line 1 is not valid TOML"),
        ("comand = 'sh'", 'bot.toml has no key "comand". Did you mean "command"?'),
        ("command = 7", "bot.toml: command must be a command"),
        ("command = 'sh'\nbuild = 'a && b'", 'For several steps, write ["sh", "-c"'),
        ("command = ['sh bot.sh']", "each word of a list apart"),
        ("command = ['.\\bot.exe']", "Write paths with /"),
        ("command = 'SH.exe bot.sh'", 'Did you mean "sh"?'),
        ("command = 'bot.exe'", 'Did you mean "./bot"?'),
        ("command = '../rival/bot'", "which is outside its folder"),
        ("command = './bot'", "its command runs ./bot, which is not there"),
        (f"command = './{'x' * 300}'", "too long"),
    ],
)
def test_a_mistake_in_bot_toml_excludes_that_player(text, reason):
    Path(submission("team"), "bot.toml").write_text(text)
    player = entered("team")
    assert reason in player.exclusion.message
    assert (player.name, player.is_program, player.code_hash) == ("team", False, "")


def test_a_submission_cannot_name_a_program_that_is_not_on_the_path():
    submission("rival", {"bin/sh": ""})
    Path("rival/bin/sh").chmod(0o755)
    player = entered(submission("team", command=[str(Path("rival/bin/sh").resolve()), "bot.sh"]))
    assert player.program.runtime.executable == shutil.which("sh")


@pytest.mark.parametrize(
    "bot", [{"command": "frogc bot.sh"}, {"build": "frogc"}, {"build": "true", "command": "frogc"}]
)
def test_a_player_whose_runtime_or_compiler_is_missing_is_not_run(bot):
    player = entered(submission("team", **bot))
    assert player.status == "not_run"
    assert '"frogc", which is not on the PATH' in player.exclusion.message


def test_the_organizers_own_command_is_not_run_without_its_runtime():
    assert entered(PlayerSpec(command=("frogc",))).status == "not_run"


@pytest.mark.parametrize(
    ("command", "sources", "arguments"),
    [
        ("go run .", ["."], []),
        ("go run -tags fast ./cmd/bot deep", ["-tags", "fast", "./cmd/bot"], ["deep"]),
        ("go run a.go b.go --net ./net", ["a.go", "b.go"], ["--net", "./net"]),
    ],
)
def test_go_run_is_built_once(command, sources, arguments):
    require_tools("go")
    program = recipe_in(Path(submission("team", command=command)).resolve())
    assert program.build == ("go", "build", "-o", program.command[0], *sources)
    assert list(program.command[1:]) == arguments


def test_a_command_that_would_show_the_tournament_file_is_refused():
    require_sandbox()
    with pytest.raises(ValueError, match="cannot hide"):
        arena.run(write(tournament({"command": "sh -c true ."}, "scatter")))


def test_play_game_says_what_plays_a_program():
    with pytest.raises(ValueError, match=r"team is a program.*arena\.duel"):
        arena.play_game(submission("team"), "scatter")


@pytest.mark.slow
def test_only_a_changed_program_plays_again_under_reuse(capsys):
    submission("one"), submission("two")
    players = "one", {"command": "sh two/bot.sh"}
    first = play(*players)
    assert (forfeits(first), first.players.strategy[0]) == ([], "sh two/bot.sh")
    Path("one/notes.txt").write_text("new")
    with pytest.raises(ValueError, match='the code or files of "one" have changed'):
        play(*players, resume=first.folder)
    play(*players, reuse=first.folder, quiet=False)
    assert "Copied 2 games" in capsys.readouterr().err


@pytest.mark.slow
def test_an_author_checks_plays_and_debugs_from_inside_the_folder(monkeypatch, with_debugger):
    stray = SHELL_BOT.replace('move="$first $second"', 'move="$first Z9"')
    monkeypatch.chdir(submission("team", {"bot.sh": stray}))
    output = invoke("check", "bot.toml", "--seed", 1, status=1).stdout
    assert "  arena 2 shoot Z9\n" in output
    debug = output.partition("To debug it, run: arena ")[2].splitlines()[0].split()
    assert (
        "fails as it did: it plays shoot Z9, which is illegal"
        in with_debugger(*debug, status=1).stdout
    )

    Path("bot.sh").write_text(SHELL_BOT)
    invoke(*debug, "--write-input", "../input.txt")
    with Path("../input.txt").open() as recorded:
        answers = subprocess.check_output(["sh", "bot.sh"], stdin=recorded, text=True)
    assert re.fullmatch(r"arena 1 ready\narena 2 shoot A\d\narena 3 ready\n", answers)
    assert "team: shoot A" in invoke("play", ".", "--as", "blue", "--seed", 1, input="quit").stdout
