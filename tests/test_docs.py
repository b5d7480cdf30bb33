"""The docs' own examples, run as they are written."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.tournament.config.settings import read_settings
from classroom import class_files, lay_out, zipped
from driving import BOTS, ROOT, code_blocks, flat, play, tournament, wheel, write

PAGES = [
    "README.md",
    "results/README.md",
    *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md"))),
]


def shell(script, environment):
    path = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The project as it is now, committed to a git repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("arena", "strategies"):
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    git = "git -c user.name=t -c user.email=t@example.org"
    subprocess.run(
        f"git init -q && git add . && {git} commit -qm Start", shell=True, cwd=folder, check=True
    )
    return folder


@pytest.fixture
def environment(tmp_path_factory):
    """A new virtual environment. To save minutes, it borrows this one's libraries."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    own = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (own / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for program in ("pip", "pytest"):
        (folder / "bin" / program).write_text(
            f'#!/bin/sh\nexec "{folder}/bin/python" -m {program} "$@"\n'
        )
        (folder / "bin" / program).chmod(0o755)
    (folder / "bin" / "uv").symlink_to(Path(sys.executable).with_name("uv"))
    return folder


@pytest.mark.slow
def test_installed_from_git_it_runs_elsewhere_and_finds_another_package(repository, environment):
    other = wheel(
        "dist",
        "tadpole",
        {"tadpole.py": (BOTS / "harmless/plain.py").read_text()},
        {"tadpole": "tadpole:Bot"},
    )
    write(tournament("tadpole", "champion"))
    output = shell(
        f"""pip install -q --no-deps --ignore-installed git+{repository.as_uri()} {other}
        python -c 'import arena, arena_strategies; print(arena.__file__, arena_strategies.__file__)'
        python -m arena run t.toml --out run""",
        environment,
    )
    assert output.splitlines()[0].count(str(environment)) == 2
    assert list(arena.load("run").standings.forfeits) == [0, 0]


@pytest.mark.slow
def test_installed_from_a_wheel_it_runs_the_tutorial(repository, environment):
    shell(
        f"pip wheel -q --no-deps {repository} && pip install -q --no-deps --ignore-installed"
        " frog_arena-*.whl",
        environment,
    )
    [site_packages] = environment.glob("lib/*/site-packages")
    assert sorted(
        path.name for path in site_packages.glob("arena*/py.typed") for path in [path.parent]
    ) == ["arena", "arena_strategies"]
    Path("empty").mkdir()
    output = shell("cd empty\n" + "".join(code_blocks("docs/tutorial.md", "sh")), environment)
    assert "2 passed" in output
    assert output.count("is fit to submit") == 2
    assert "my-frog is stronger than scatter" in output
    [run] = Path("empty").glob("my-frog/results/cup-*/run.json")
    [player] = [p for p in json.loads(run.read_text())["players"] if p["name"] == "my-frog"]
    assert (player["status"], player["entry"]["package"][-4:]) == ("played", ".whl")
    [built] = Path("empty/my-frog/dist").glob("*.whl")
    lay_out("class", {"ida/my_frog.whl": built.read_bytes()})
    players = play({"submissions": "class"}, "scatter").players.set_index("player")
    assert list(players.loc["ida", ["status", "package"]]) == ["played", "my-frog"]


@pytest.mark.slow
def test_the_readmes_strategy_plays_and_its_pandas_runs():
    strategy, analysis = code_blocks("README.md", "python")
    Path("hunter.py").write_text(strategy)
    shutil.copytree(ROOT / "results/example", "results/example")
    commands = code_blocks("README.md", "sh")[-1].replace(".venv/bin/", "")
    assert "hunter is stronger than scatter" in shell(commands, Path(sys.prefix))
    assert "champion" in shell(f"python - <<'END'\n{analysis}END", Path(sys.prefix))


@pytest.mark.slow
def test_running_a_class_leads_from_the_download_to_the_gradebook():
    teams = "_700101_", "_700117_", "_700119_"
    files = {name: file for name, file in class_files().items() if any(t in name for t in teams)}
    Path("lab2.zip").write_bytes(zipped(files))
    output = shell("".join(code_blocks("docs/class.md", "sh")), Path(sys.prefix))
    assert "Some submissions have problems." in output
    marks = pd.read_csv("gradebook.csv").set_index("id").mark
    assert (marks[700101] >= 4, marks[700117], marks[700119]) == (True, 0, 0)
    assert list(pd.read_csv("ladder/public/history.csv").edition) == [1, 1, 2, 2]
    Path("lab2-results/feedback/Falling Fox").rename("my-feedback")
    Path("bot.py").write_text(next(file for name, file in files.items() if "Fox" in name))
    game = arena.load("my-feedback").games.game[0]
    [debug] = code_blocks("docs/class.md", "console")
    script = f"{debug.strip().replace('31', str(game))} 2>&1 || true"
    assert "KeyError: 'rolled" in shell(script, Path(sys.prefix))


@pytest.mark.slow
def test_the_recipes_for_improving_a_strategy_work_in_order():
    text = (ROOT / "docs/improving.md").read_text()
    script = ""
    for language, code in re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", text):
        if language == "python":
            file = Path(code.split()[1])
            file.parent.mkdir(exist_ok=True)
            file.write_text(code)
            code = f"python {file}\n" * (file.stem in ("ratings", "search", "train"))
        script += code
    output = flat(shell(script, Path(sys.prefix)))
    assert "combined: 3 players, 60 games" in output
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
def test_the_adapters_let_a_courses_bots_and_kaggles_play():
    files = code_blocks("docs/adapters.md", "python") + code_blocks("docs/adapters.md", "toml")
    lay_out(".", {text.split()[1]: text for text in files})
    # It plays only if the marks are right, and the board starts at the top.
    looks = "assert observation['board'].count(observation.mark) == observation.step // 2\n"
    olle = Path("kaggle/olle.py")
    olle.write_text(olle.read_text().replace("    free =", f"    {looks}    free ="))
    output = shell("".join(code_blocks("docs/adapters.md", "sh")), Path(sys.prefix))
    assert "ida is fit to submit" in output
    for run, name in (("course", "ida"), ("connect", "olle")):
        row = arena.load(run).standings.set_index("player").loc[name]
        assert (row.games, row.forfeits) == (4, 0)


@pytest.mark.slow
def test_the_shipped_tournament_enters_all_five():
    shutil.copy(ROOT / "tournament.toml", ".")
    assert "arena run tournament.toml" in code_blocks("README.md", "sh")[0]
    assert len(arena.run("tournament.toml", games_per_pair=1).standings) == 5


@pytest.mark.slow
def test_the_pandas_recipes_give_right_answers():
    shutil.copytree(ROOT / "results/example", "results/example")
    found = {}
    for block in code_blocks("docs/analysis.md", "python"):
        exec(block, found)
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
    assert list(found["games_a_run"]) == [100, 10]


def test_the_strategy_references_example_passes_its_own_test():
    found = {}
    exec("".join(code_blocks("docs/strategies.md", "python")), found)
    found["test_it_starts_in_the_middle"]()


def test_the_full_tournament_file_is_valid():
    Path("t.toml").write_text(code_blocks("docs/tournament-file.md", "toml")[0])
    assert (
        len(read_settings("t.toml").players)
        == len(tomllib.loads(Path("t.toml").read_text())["players"])
        > 3
    )


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", (ROOT / page).read_text()):
        assert (ROOT / page).parent.joinpath(target).exists(), target
