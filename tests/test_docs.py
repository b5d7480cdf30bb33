"""The docs' own examples, run in order. To save time, they play fewer games than the docs say."""

import io
import json
import os
import re
import runpy
import shlex
import shutil
import socket
import ssl
import subprocess
import sys
import sysconfig
import tomllib
import venv
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest

import arena
from arena.tournament.config.settings import read_settings
from classroom import class_files, lay_out, zipped
from driving import (
    ROOT,
    code_blocks,
    eventually,
    flat,
    forfeits,
    model_service,
    play,
    require_tools,
)
from in_process import restoring_signals

PAGES = [
    "README.md",
    "CHANGELOG.md",
    "results/README.md",
    *(page.relative_to(ROOT).as_posix() for page in sorted(ROOT.glob("docs/**/*.md"))),
]
OWN_ENVIRONMENT = Path(sys.prefix)
CODE_BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
# Starting processes takes most of the time, and these options start the fewest.
QUICK = "--workers 1 --isolation none"
QUICK_FILE = {
    "[tournament]": "rules = { size = 5, frogs = 2 }\n[tournament]",
    "games_per_pair = 20": 'games_per_pair = 2\nworkers = 1\nisolation = "none"',
}
ONE_BASELINE = {'[[players]]\nstrategy = "deducer"\nbaseline = true\n': ""}


def examples(page, changes=None):
    """Return a page's code blocks with these changes, each of which must apply somewhere."""
    blocks = CODE_BLOCK.findall((ROOT / page).read_text())
    for old, new in (changes or {}).items():
        assert any(old in code for _, code in blocks), f"{page} no longer has {old!r}"
        blocks = [(language, code.replace(old, new)) for language, code in blocks]
    return blocks


def save(code):
    """Save an example under the name in its first line, and return that name."""
    name = code.split()[1]
    lay_out(".", {name: code})
    return name


def shell(script, environment=OWN_ENVIRONMENT):
    path = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script],
        env={**os.environ, "PATH": path, "PYTHONPATH": ""},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def follow(capfd, monkeypatch):
    """Return a function that follows some examples, and returns what they printed.

    Lines that start with `arena` run in this process, which saves importing pandas for each one.
    Those that start with `failing` must exit with status 1. All else runs in `environment`.
    """

    def command(line):
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        monkeypatch.setattr(sys, "stdin", io.StringIO())
        with restoring_signals(), pytest.raises(SystemExit) as stop:
            runpy.run_module("arena", run_name="__main__")
        return stop.value.code

    def follow(blocks, environment=OWN_ENVIRONMENT, scripts=(), failing=()):
        for language, code in blocks:
            if language != "sh":
                if (name := save(code)) in scripts:
                    monkeypatch.syspath_prepend(Path.cwd())
                    runpy.run_path(name)
                continue
            for part in filter(str.strip, re.split(r"(?m)^((?:arena|cd) .*)$", code)):
                if part.startswith("arena "):
                    assert command(part) == (1 if part.startswith(failing) else 0), part
                elif part.startswith("cd "):
                    monkeypatch.chdir(part.split()[1])
                else:
                    print(shell(part, environment))
        return flat("".join(capfd.readouterr()))

    return follow


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new virtual environment, into which pip has installed Arena from a git repository.

    To save minutes, it borrows this environment's libraries, and installs setuptools only once.
    """
    repository = tmp_path_factory.mktemp("repository")
    ignored = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in ("arena", "strategies"):
        shutil.copytree(ROOT / name, repository / name, ignore=ignored)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, repository)

    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    own = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (own / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    start = (
        "#!/bin/sh\n"
        "unset PYTHONDONTWRITEBYTECODE\n"  # Otherwise each build would compile setuptools again.
        "export PIP_NO_BUILD_ISOLATION=0\n"  # pip reads this backward: 0 turns isolation off.
        "export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1\n"
    )
    for program in ("pip", "pytest"):
        (folder / "bin" / program).write_text(
            f'{start}exec "{folder}/bin/python" -m {program} "$@"\n'
        )
        (folder / "bin" / program).chmod(0o755)
    (folder / "bin" / "uv").symlink_to(Path(sys.executable).with_name("uv"))
    shell(
        f"""cd {repository}
        git init -q && git add . && git -c user.name=t -c user.email=t@example.org commit -qm Start
        pip install -q --no-compile --ignore-installed setuptools
        pip install -q --no-deps --ignore-installed git+{repository.as_uri()}""",
        folder,
    )
    return folder


@pytest.mark.slow
def test_installed_from_git_it_has_both_packages_with_their_types(installed):
    code = "import arena, arena_strategies; print(arena.__file__, arena_strategies.__file__)"
    files = [Path(file) for file in shell(f"python -c '{code}'", installed).split()]
    assert [file.is_relative_to(installed) for file in files] == [True, True]
    assert all(file.with_name("py.typed").exists() for file in files)


@pytest.mark.slow
def test_write_a_strategy_leads_to_a_wheel_that_can_be_handed_in(follow, installed, install):
    changes = {
        "arena play deducer": "arena play deducer --isolation none",
        "--strict": "--strict --isolation none",
        "--out first-duel": f"--out first-duel --elo1 300 --seed 1 {QUICK}",
        "--max-games 400": f"--max-games 2 {QUICK}",
        "none-any.whl": "none-any.whl --isolation none",
        "games_per_pair = 20": "games_per_pair = 1\nworkers = 1",
        # The installed Arena must have its templates and weights, and find the other package.
        "arena new": "python -m arena new",
        "arena run": "python -m arena run",
        '"deducer"': '"champion"\n[[players]]\nstrategy = "my-frog"\nname = "editable"',
    }
    play_first, create, *blocks = examples("docs/write-a-strategy.md", changes)
    follow([play_first, create], installed)
    starter = Path("src/my_frog/__init__.py").read_text()
    install("my-frog", {"my_frog.py": starter}, {"my-frog": "my_frog:MyFrog"})  # For this process.
    output = follow(blocks, installed)
    assert "2 passed" in output
    assert output.count("is fit to submit") == 2
    assert "my-frog is stronger than scatter" in output
    [run] = Path().glob("results/cup-*")
    players = {p["name"]: p for p in json.loads((run / "run.json").read_text())["players"]}
    assert players["my-frog"]["entry"]["package"].endswith(".whl")
    assert list(arena.load(run).standings.forfeits) == [0, 0, 0]

    [built] = Path("dist").glob("*.whl")
    lay_out("class", {"ida/my_frog.whl": built.read_bytes()})
    players = play({"submissions": "class"}, isolation="none").players.set_index("player")
    assert list(players.loc["ida", ["status", "package"]]) == ["played", "my-frog"]


@pytest.mark.slow
@pytest.mark.processes("none")
def test_add_a_game_leads_to_a_kit_and_to_a_game_with_secrets(follow):
    changes = {
        "size=8": "size=4",
        "arena play bot.py": "arena play bot.py --isolation none",
        "arena run": "arena run --games-per-pair 1",
        "arena duel": "arena duel --elo1 300 --seed 1",
    }
    create, *blocks = examples("docs/add-a-game.md", changes)
    follow([create])
    Path("reversi.py").write_text("\n".join(code for _, code in blocks[:4]))
    output = follow(blocks[4:])
    assert "reversi.py is fit to play" in output and "Moves: (0, 1), (1, 0)" in output
    assert "3 players, 3 games of reversi.py" in output and "Wrote kit.zip" in output
    assert "dice.py is fit to play" in output and "warning" not in output
    assert "honest is stronger than random" in output


@pytest.mark.slow
def test_the_full_protocols_example_can_be_installed(follow, installed, install):
    changes = {
        "arena list": "python -m arena list",  # That Arena finds what pip has installed.
        "random --game matches": "random --game matches --isolation none",
    }
    (_, game), *blocks = examples("docs/reference/games.md", changes)
    Path("matches.py").write_text(game)
    install("matches", {"matches.py": game}, {"matches": "matches"}, group="arena.plugins")
    output = follow(blocks[:2], installed)
    assert "Take one, two or three matches" in output
    assert "Moves: 1, 2, 3" in output


@pytest.mark.slow
def test_the_readmes_strategy_beats_scatter(follow):
    changes = {
        ".venv/bin/arena check": "arena check --isolation none",
        ".venv/bin/arena duel": f"arena duel --elo1 50 --seed 1 {QUICK}",
    }
    *_, (_, strategy), commands, _, _ = examples("README.md", changes)
    Path("hunter.py").write_text(strategy)
    output = follow([commands])
    assert "hunter is fit to submit" in output
    assert "hunter is stronger than scatter" in output


@pytest.mark.slow
def test_run_a_class_leads_from_the_submissions_to_the_gradebook(follow):
    blocks = examples("docs/run-a-class.md", QUICK_FILE | ONE_BASELINE)
    *grading, (_, debug), ladder, final = blocks
    output = follow(grading, failing="arena check")
    assert "bo-ek forfeits game 1" in output and "cy-lund does not load" in output
    marks = pd.read_csv("gradebook.csv").set_index("id").mark
    assert (marks[1001] >= 4, marks[1002], marks[1003], marks[1004]) == (True, 0, 0, 0)
    assert "Copied 4 games from run-1; 2 to play" in output
    statuses = pd.read_csv("published/grades.csv").status
    assert list(statuses) == ["played", "played", "did_not_start", "played"]

    game = arena.load("published/feedback/bo-ek").games.game[0]
    assert "IndexError" in follow([("sh", debug.replace("NUMBER", str(game)))], failing="arena")

    follow([ladder, final])
    assert set(pd.read_csv("ladder/public/history.csv").edition) == {1, 2}
    assert len(pd.read_csv("ladder/grades.csv")) == 4


@pytest.mark.slow
def test_run_a_class_works_with_a_download_in_place_of_the_folder(follow):
    teams = "_700101_", "_700117_", "_700119_"
    files = {name: file for name, file in class_files().items() if any(t in name for t in teams)}
    Path("lab2.zip").write_bytes(zipped(files))
    Path("class.csv").write_text(
        "Identifier,Full name\nParticipant 700101,Team Öst\n"
        "Participant 700117,Falling Fox\nParticipant 700119,Notebook Nene\n"
    )
    in_the_sandbox = {"games_per_pair = 20": "games_per_pair = 1\nworkers = 1"}
    changes = {**QUICK_FILE, **ONE_BASELINE, **in_the_sandbox, '"handins"': '"lab2.zip"'}
    _, _, file, _, run, marks, *_ = examples("docs/run-a-class.md", changes)
    follow([file, run, marks])
    marks = pd.read_csv("gradebook.csv").set_index("id").mark
    assert (marks[700101] >= 4, marks[700117], marks[700119]) == (True, 0, 0)


NGINX = """daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log access.log;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp;
    scgi_temp_path tmp;
    include arena.conf;
}"""


@pytest.mark.slow
def test_running_a_term_works_behind_nginx_from_the_roster_to_the_grades(follow, monkeypatch):
    """The lines with sudo would change this machine, so the test starts both programs itself."""
    require_tools("nginx", "openssl", "systemd-analyze")
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in "ab"]
        inner, outer = (probe.getsockname()[1] for probe in probes)
    changes = {
        "games_per_pair = 20": "games_per_pair = 2\nworkers = 1",
        "8000": str(inner),
        "listen 443": f"listen 127.0.0.1:{outer}",
        "https://course.example.edu": f"https://127.0.0.1:{outer}",
        "/etc/letsencrypt/live/course.example.edu/": "",
        "\nsudo ": "\n# ",
    }
    files, (_, serve), (_, submit), unit, proxy, backup = examples("docs/run-a-term.md", changes)
    follow([files, unit, proxy])
    shell(
        "systemd-analyze verify arena.service 2>&1 | { ! grep arena.service; }\n"
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    )
    Path("nginx.conf").write_text(NGINX)
    monkeypatch.setenv("SSL_CERT_FILE", str(Path("fullchain.pem").resolve()))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    command = shlex.split(re.search("ExecStart=(.*)", Path("arena.service").read_text())[1])
    assert command[1:5] == serve.split()[1:]

    def page(address):
        with suppress(OSError), urlopen(address, context=ssl.create_default_context()) as answer:
            return answer.read().decode()
        return ""

    def running(command, folder="."):
        with Path("journal.log").open("a") as log:
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        stack.enter_context(process)
        stack.callback(process.terminate)
        return process

    with ExitStack() as stack:
        running(["nginx", "-p", Path.cwd(), "-c", "nginx.conf", "-e", "error.log"])
        server = running(command)
        eventually(lambda: page(f"https://127.0.0.1:{outer}/arena/"))
        assert "Version 1 of Frogs is accepted" in shell(submit)
        follow([backup])
        server.terminate()
        assert server.wait() == 130  # The unit counts this as a success.
        link = pd.read_csv("term/links.csv").link[0]
        assert not page(link)  # nginx would now log an error, with the link in it.

        shell("mkdir new && tar xf backup.tar.gz -C new && sed -i s/2099/2020/ new/term.toml")
        running(command, "new")
        organizer = Path("term/organizer-link.txt").read_text().strip()
        eventually(lambda: "They are from the final" in page(organizer))
        assert "Played with no forfeit" in page(f"{link}feedback/")
    assert list(pd.read_csv("new/term/grades.csv").status) == ["played", "played", "not_handed_in"]
    logs = "".join(file.read_text() for file in Path().glob("*.log"))
    assert "is accepted" in logs and not any(k.split("/")[-2] in logs for k in (link, organizer))


@pytest.mark.slow
def test_hold_a_tournament_leads_from_the_entries_to_the_site(follow):
    changes = {**QUICK_FILE, "--games-per-pair 40": "--games-per-pair 4"}
    output = follow(examples("docs/hold-a-tournament.md", changes))
    assert "toad is fit to submit" in output and "All are fit" in output
    assert "Copied 6 games from heats; 6 to play" in output
    assert len(arena.load("final").matches) == 1
    assert set(pd.read_csv("site/public/standings.csv").player) == {"deducer", "heron", "toad"}
    assert sorted(path.name for path in Path("site/feedback").iterdir()) == ["heron", "toad"]


@pytest.mark.slow
@pytest.mark.processes("players")
def test_comparing_language_models_leads_to_each_models_tokens(follow, monkeypatch):
    with model_service(monkeypatch) as service:
        service.trouble = lambda prompt: None if "rejected" in prompt else "I resign"
        changes = {
            "http://localhost:8080/v1": service.url,
            "games_per_pair = 20": "games_per_pair = 2",
            "openings = 2\nworkers = 16": "seed = 1",
            "openspiel:connect_four": "openspiel:tic_tac_toe",
            "arena check models.toml\n": "",
            "export MODEL_KEY=your-key\n": "",
            'strategy = "mcts"': 'strategy = "random"',
        }
        output = follow(examples("docs/compare-language-models.md", changes), scripts=["costs.py"])
    results = arena.load("results/models")
    moves = results.timing.set_index("player").moves
    assert "slows the run" not in output and not forfeits(results)
    for name in ("small", "large"):
        assert f"{name} {2 * service.tokens * moves[name]} {moves[name]}" in output


@pytest.mark.slow
def test_improve_a_strategy_works_in_order(follow):
    changes = {
        "--max-games 10": f"--max-games 2 {QUICK}",
        "--max-games 40": "--max-games 4",
        "--max-games 20": f"--max-games 2 {QUICK}",
        "--games 200": f"--games 24 --config small.toml {QUICK}",
        "games=60": 'games=24, config="small.toml", workers=1, isolation="none"',
        "--max-games 2 --out blitz": "--max-games 1 --out blitz --workers 1",
        "check policy": "check policy --config small.toml",
        "range(4000)": "range(1500)",
        "--elo1 100": f"--elo1 300 {QUICK}",
    }
    Path("small.toml").write_text("rules = { size = 8, frogs = 2 }")
    blocks = examples("docs/improve-a-strategy.md", changes)
    output = follow(blocks, scripts=["ratings.py", "search.py", "train.py"])
    assert "combined: 3 players, 6 games" in output
    assert re.search(r"While choosing move \d+: .{0,60} has a chance of", output)
    assert "frog_chances (inference" in output
    assert json.loads(Path("tuned/best.json").read_text())["threshold"] > 0.1
    assert "{'threshold': 0.4}" in output
    assert "policy is fit to submit" in output and "policy is stronger than scatter" in output
    guesses = arena.load("learned").moves().query("player == 'policy' and action == 'guess'")
    assert (guesses.outcome == "found").mean() > 0.25  # A random guess finds 4%.
    blitz = arena.load("blitz")
    assert blitz.standings.forfeits.sum() == 0
    assert blitz.timing.set_index("player").max_seconds["Anytime"] > 0.02


@pytest.mark.slow
def test_analyze_a_run_gives_right_answers():
    shutil.copytree(ROOT / "results/example", "results/example")
    changes = {
        "max_games=10": "max_games=2, workers=1",
        '"games_per_pair": 10': '"games_per_pair": 2, "workers": 1, "isolation": "none"',
    }
    found = {}
    for _, code in examples("docs/analyze-a-run.md", changes):
        exec(code, found)
    results = found["results"]
    pair = results.pairs.query("player == 'bayes' and opponent == 'deducer'")
    assert found["head_to_head"].loc["bayes", "deducer"] == pair.win_rate.item()
    assert found["by_seat"].mean()["red"] == pytest.approx(results.seats.share[0])
    assert found["accuracy"]["deducer"] > 0.9 > 0.2 > found["accuracy"]["random"]
    assert found["hits"].to_numpy().sum() == len(
        results.moves().query("player == 'scatter' and outcome == 'hit'")
    )
    assert found["compared"].loc["scatter"].notna().all()
    assert len(found["choices"]) == results.games.moves[2]
    assert list(found["games_a_run"]) == [100, 2]


@pytest.mark.slow
def test_the_adapters_let_a_courses_bots_and_kaggles_play(follow):
    # It plays only if the marks are right, and the board starts at the top.
    looks = "assert observation['board'].count(observation.mark) == observation.step // 2\n"
    changes = {
        "    free =": f"    {looks}    free =",
        "--config course.toml": "--config course.toml --isolation none",
        "# course.toml": "# course.toml\nrules = { size = 5, frogs = 2 }",
        "--out connect": "--out connect --isolation none",
        "games_per_pair = 4": "games_per_pair = 4\nworkers = 1",
    }
    assert "ida is fit to submit" in follow(examples("docs/reference/adapters.md", changes))
    for run, name in (("course", "ida"), ("connect", "olle")):
        row = arena.load(run).standings.set_index("player").loc[name]
        assert (row.games, row.forfeits) == (4, 0)


@pytest.mark.slow
def test_the_shipped_tournament_enters_all_five():
    shutil.copy(ROOT / "tournament.toml", ".")
    assert "arena run tournament.toml" in code_blocks("README.md", "sh")[0]
    results = arena.run("tournament.toml", games_per_pair=1, workers=1, isolation="none")
    assert len(results.standings) == 5


def test_the_strategy_references_example_passes_its_own_test():
    found = {}
    exec("".join(code_blocks("docs/reference/strategies.md", "python")), found)
    found["test_it_starts_in_the_middle"]()


def test_the_full_tournament_file_is_valid():
    Path("t.toml").write_text(code_blocks("docs/reference/tournament-file.md", "toml")[0])
    assert (
        len(read_settings("t.toml").players)
        == len(tomllib.loads(Path("t.toml").read_text())["players"])
        > 3
    )


def prose(page):
    return CODE_BLOCK.sub("", page.read_text())


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(ROOT / page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_and_the_index_lead_to_every_page():
    for folder, index in (("docs", "README.md"), ("docs/reference", "docs/reference/README.md")):
        for page in set((ROOT / folder).glob("*.md")) - {ROOT / index}:
            assert f"{page.name})" in (ROOT / index).read_text(), page.name
