"""A class of 25, from the learning platform's zip file through a gauntlet to the grades."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.results.storage.saved_run import SavedRun
from classroom import TEAMS, class_files, everything_in, fill_index, moodle, zipped
from driving import SMALL, cli, flat, tournament, write
from in_process import invoke, processes

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

SEED = "the-seed-that-nobody-may-see"
BASELINES = ["deducer", "scatter"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    (home / "lab2.zip").write_bytes(zipped(class_files()))
    players = {"submissions": "lab2.zip"}, *({"strategy": s, "baseline": True} for s in BASELINES)
    document = tournament(*players, format="gauntlet", games_per_pair=4, seed=SEED, rules=SMALL)
    with pytest.MonkeyPatch.context() as patch, processes("all"):
        patch.setenv("UV_CONFIG_FILE", fill_index(home / "index"))
        invoke("run", write(document, home / "lab2.toml"), "--out", home / "run", "--workers=1")
    invoke("publish", home / "run", "--out", home / "named", "--names")
    invoke("publish", home / "run", "--out", home / "anonymous", "--anonymous")
    return home


def grades(folder):
    """Return grades.csv, by the number of the team."""
    table = pd.read_csv(folder / "grades.csv")
    return table.set_index(table.id - 700100).sort_index()


def feedback_folders(folder):
    """Map each team to the one folder that tells of its files."""
    said = {f: (f / "status.txt").read_text() for f in (folder / "feedback").iterdir()}
    found = {n: [f for f, text in said.items() if f"_{700100 + n}_" in text] for n in TEAMS}
    assert ([len(each) for each in found.values()], len(said)) == ([1] * 25, 25)
    return {team: each[0] for team, each in found.items()}


def test_grades_csv_has_one_row_for_each_team(home):
    table = grades(home / "named")
    assert ",".join(table.columns) == (
        "player,id,pseudonym,source,status,reason,place,games,wins,draws,losses,forfeits,points,"
        "win_rate,win_rate_low,mean_score,points_vs_deducer,points_vs_scatter,feedback"
    )
    assert list(table.index) == list(TEAMS)
    for team, (name, reason) in TEAMS.items():
        row = table.loc[team]
        assert row.player == name
        if team == 25:
            assert (row.status, pd.isna(row.points), reason in row.reason) == (
                "not_run",
                True,
                True,
            )
        elif reason:
            assert (row.status, row.games, row.points) == ("did_not_start", 0, 0)
            assert reason in row.reason
        else:
            assert (row.status, row.games, row.forfeits) == ("played", 8, 8 * (team == 17)), name
    assert table.source[1] == moodle("Team Öst", 1, "bot (1).py")


def test_the_grades_are_the_runs_results_with_or_without_pseudonyms(home):
    results, named = arena.load(home / "run"), grades(home / "named")
    played = named.query("status == 'played'").set_index("player")
    columns = ["place", "wins", "draws", "losses", "points", "win_rate", "mean_score"]
    standings = results.standings.set_index("player").loc[played.index, columns]
    assert played[columns].to_numpy() == pytest.approx(standings.to_numpy(float), abs=1e-3)
    points = results.player_games.query("opponent == 'scatter'").groupby("player").points.mean()
    assert played.points_vs_scatter.to_dict() == pytest.approx(points[played.index].to_dict())
    assert played.points_vs_scatter.nunique() > 2
    anonymous = grades(home / "anonymous")
    assert anonymous.drop(columns="pseudonym").equals(named.drop(columns="pseudonym"))
    assert (anonymous.pseudonym.nunique(), named.pseudonym.count()) == (25, 0)


def teams_in(text, marks):
    text = re.sub(r"\b\d\.\d{7,}", "", text)  # A measured time may have an id among its digits.
    return {team for team in TEAMS if any(mark in text for mark in marks(team))}


def private(team):
    """Return what nobody else may see of a team: its log and its id, which its files have too."""
    return [f"secret of team {team}.", str(700100 + team)]


def name_of(team):
    return [TEAMS[team][0].removesuffix(" (2)")]


def test_the_search_finds_all_of_it_in_the_run(home):
    text = everything_in(home / "run")
    assert teams_in(text, private) == teams_in(text, name_of) == set(TEAMS)
    assert SEED in text
    assert "rolled 0." in everything_in(home / "run/report.html")


@pytest.mark.parametrize("output", ["named", "anonymous"])
def test_nothing_published_has_the_seed_or_what_is_anothers(home, output):
    spec = SavedRun(home / "run").spec
    secrets = [SEED, spec.pseudonym_key, str(home)]
    public = everything_in(home / output / "public")
    files_and_reasons = ["bot.py", "lab2.zip", ".ipynb", "my_frog", "rolled 0", "KeyError", "frogc"]
    assert [each for each in secrets + files_and_reasons if each in public] == []
    assert teams_in(public, private) == set()
    assert teams_in(public, name_of) == (set(TEAMS) if output == "named" else set())
    for team, folder in feedback_folders(home / output).items():
        text = everything_in(folder)
        assert [each for each in secrets if each in text] == []
        assert teams_in(text, private) == {team}
        assert teams_in(text, name_of) == ({13, 14} if team in (13, 14) else {team})


def test_feedback_tells_the_pseudonym_under_which_the_public_has_the_same_games(home):
    site, table = home / "anonymous", grades(home / "anonymous")
    public = pd.read_csv(site / "public/games.csv").set_index("game")
    for team, folder in feedback_folders(site).items():
        name, pseudonym = table.player[team], table.pseudonym[team]
        assert f"you are {pseudonym}." in (folder / "status.txt").read_text()
        own = pd.read_csv(folder / "games.csv").set_index("game").replace(name, pseudonym)
        theirs = public[(public.player_1 == pseudonym) | (public.player_2 == pseudonym)]
        columns = ["round_number", "player_1", "player_2", "score_1", "score_2"]
        assert own[columns].to_csv() == theirs[columns].to_csv()
        assert list(arena.load(folder).games.game) == list(own.index)


def test_one_who_did_not_start_reads_why(home):
    folder = feedback_folders(home / "named")[21]
    assert "did not start: it raised SyntaxError" in (folder / "status.txt").read_text()
    assert "swan_700121.py" in next(folder.glob("logs/*")).read_text()
    shutil.copytree(folder, "mine")
    assert "did not start" in flat(invoke("report", "mine").stdout)


def test_with_its_feedback_alone_an_author_gets_the_same_view_and_rng(home):
    shutil.copytree(feedback_folders(home / "anonymous")[17], "mine")
    Path("bot.py").write_text(class_files()[moodle("Falling Fox", 17, "bot.py")])
    games = arena.load("mine").games
    assert games.detail.nunique() == 8
    last = games.iloc[-1]
    done = cli("replay", "mine", last.game, "--debug", "bot.py", status=1)
    assert re.search(r"rolled 0\.\d+ at \d", last.detail)[0] in done.stderr
    log = next(Path("mine/logs").iterdir()).read_text()
    said = re.findall(rf"\[game {last.game}\] \[move (\d+)\] secret of team 17\. (\d+)", log)
    assert [int(move) - int(seen) for move, seen in said] == [1, 1]


def test_feedback_is_no_run_to_go_on_from(home):
    folder = feedback_folders(home / "named")[1]
    assert "one author's feedback" in invoke("publish", folder, "--out", "again", status=2).stderr
    command = "run", write(tournament("random", "scatter")), "--reuse", folder
    assert "one author's feedback" in invoke(*command, status=2).stderr
