"""Pseudonyms, the order of what is published, and the other formats."""

import shutil
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

import arena
from arena.organizing.publishing.publication import folder_names
from classroom import code, everything_in, lay_out, says
from driving import NASTY, ROOT, SMALL, flat, tournament, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

NAMES = ["Adalbert", "Bernadette", "Cornelius", "Dorothea", "Eberhard"]
SHORT = {"size": 2, "frogs": 1}
WITH_MATCHES = "swiss", "knockout"
QUICK = {"rules": SMALL, "isolation": "none", "workers": 1, "seed": "long enough to be a secret"}


def hand_in(names=NAMES):
    files = {f"{name}.py": code(move=f"print('secret of', {name!r})") for name in names}
    return {"submissions": lay_out("class", files)}


def published(run, out="site"):
    """Publish a run anonymously, and return each player's pseudonym."""
    invoke("publish", run.folder, "--out", out, "--anonymous")
    return pd.read_csv(f"{out}/grades.csv", na_filter=False).set_index("player").pseudonym.to_dict()


def test_pseudonyms_last_under_reuse_and_follow_from_neither_the_names_nor_the_seed():
    document = tournament(hand_in(NAMES[1:3]), **QUICK)
    first = arena.run(document)
    names = published(first)
    assert set(published(arena.run(document)).values()).isdisjoint(names.values())
    hand_in(NAMES[:1])
    lay_out("class", {"Cornelius.py": code("Better")})
    assert published(arena.run(document, reuse=first.folder)).items() > names.items()


def test_a_draw_against_a_baseline_counts_half():
    players = hand_in(NAMES[:1]), {"strategy": "random", "baseline": True}
    can_draw = QUICK | {"rules": SMALL | {"finish_bonus": 3}}
    published(arena.run(tournament(*players, **can_draw, format="gauntlet", games_per_pair=40)))
    [row] = pd.read_csv("site/grades.csv").itertuples()
    assert row.draws
    assert row.points_vs_random == pytest.approx((row.wins + row.draws / 2) / 40)


def test_the_order_of_games_and_rows_goes_by_the_pseudonyms():
    run = arena.run(tournament(hand_in(), **QUICK))
    while list((names := published(run)).values()) == sorted(names.values()):
        run = arena.run(tournament(hand_in(), **QUICK))
    games = pd.read_csv("site/public/games.csv")
    pairs = list(combinations(sorted(names.values()), 2))
    lineups = list(zip(games.player_1, games.player_2, strict=True))
    assert lineups == pairs + [pair[::-1] for pair in pairs]
    assert list(games.round_number) == [1] * 10 + [2] * 10
    assert list(pd.read_csv("site/public/timing.csv").player) == sorted(names.values())

    def results(table):
        return sorted(table[["player_1", "player_2", "score_1", "score_2"]].to_numpy().tolist())

    assert results(games) == results(pd.read_csv(run.folder / "games.csv").replace(names))


@pytest.mark.parametrize(
    "settings",
    [
        {"format": "swiss", "rounds": 3},
        {"format": "knockout"},
        {"format": "adaptive", "max_games": 60},
        {"game": "openspiel:kuhn_poker(players=3)", "games_per_pair": 3, "rules": {}},
    ],
    ids=["swiss", "knockout", "adaptive", "three seats"],
)
def test_each_format_is_published_with_the_same_standings_and_no_name(settings):
    run = arena.run(tournament(hand_in(), **QUICK | {"rules": SHORT} | settings))
    names = published(run)
    columns = ["place", "games", "points"]
    public = pd.read_csv("site/public/standings.csv").set_index("player")[columns]
    own = run.standings.set_index("player")[columns].rename(index=names)
    assert public.to_dict("index") == own.to_dict("index")
    assert Path("site/public/matches.csv").exists() == (settings.get("format") in WITH_MATCHES)
    assert [name for name in NAMES if name in everything_in(Path("site/public"))] == []
    for owner in NAMES:
        text = everything_in(Path("site/feedback", owner))
        assert [name for name in NAMES if name in text] == [owner]
        assert len(arena.load(f"site/feedback/{owner}").games) == own.games[names[owner]]


def test_an_opponent_learns_only_the_kind_of_a_forfeit():
    lay_out("class", {"a.py": code(), "b.py": code(move=f"{says(2)}; return 'my own words'")})
    invoke(
        "publish",
        arena.run(tournament({"submissions": "class"}, **QUICK)).folder,
        "--out",
        "s",
        "--names",
    )
    assert set(arena.load("s/feedback/a").games.detail) == {"b made an illegal move"}
    assert "my own words" in arena.load("s/feedback/b").games.detail[0]
    text = everything_in(Path("s/feedback/a")) + everything_in(Path("s/public"))
    assert [words for words in ("my own words", "secret of") if words in text] == []


def test_names_stay_text_in_the_names_of_folders_and_in_csv_cells():
    names = ["../up", "a/b", "CON", "ann", "Ann", "Å" * 70, NASTY, 'a,"b"']
    assert folder_names(["Team Öst", "x (2)"]) == ["Team Öst", "x (2)"]
    lay_out("class", {"=1+1_5_assignsubmission_file_bot.py": code(), "@SUM(A1).py": code()})
    players = [{"strategy": "class/@SUM(A1).py", "name": name[:60]} for name in names]
    baseline = {"strategy": "random", "baseline": True}
    document = tournament(*players, {"submissions": "class"}, baseline, format="gauntlet", **QUICK)
    invoke("publish", arena.run(document).folder, "--out", "deep/site")
    folders = list(Path("deep/site/feedback").iterdir())
    assert len({folder.name.casefold() for folder in folders}) == 10
    assert sorted(path.parent for path in Path("deep").rglob("status.txt")) == sorted(folders)
    cells = pd.read_csv("deep/site/grades.csv", dtype=str, keep_default_na=False)
    assert sorted(cells.feedback) == sorted(folder.name for folder in folders)
    assert set(cells.player) > {name[:60] for name in names}
    assert [cell for cell in cells.to_numpy().flat if cell.startswith(("=", "@", "+"))] == []


def test_it_warns_of_a_short_seed_and_of_pairings_that_an_earlier_version_made():
    run = arena.run(tournament(hand_in(NAMES[:2]), **QUICK | {"seed": 1}, games_per_pair=3))
    warnings = flat(invoke("publish", run.folder, "--out", "site").stderr)
    assert ("seed is short" in warnings, "earlier version" in warnings) == (True, False)
    old = shutil.copytree(ROOT / "tests/stores/format-2-swiss", "old")
    assert "earlier version" in flat(invoke("publish", old, "--out", "s", "--anonymous").stderr)


def test_a_run_of_format_1_is_published_and_an_unfinished_one_is_refused():
    for name in ("format-1", "format-1-unfinished"):
        shutil.copytree(ROOT / "tests/stores" / name, name)
    names = published(arena.load("format-1"))
    assert names == published(arena.load("format-1"))
    assert set(names) == set(arena.load("format-1").players.player)
    errors = invoke("publish", "format-1-unfinished", "--out", "other", status=2).stderr
    assert "is incomplete" in errors
    assert not Path("other").exists()


def test_export_and_replay_take_a_players_name():
    run = arena.run(write(tournament(hand_in(NAMES[:3]), **QUICK)))
    lines = invoke("export", run.folder, "--player", "Cornelius").stdout.splitlines()
    assert ["Cornelius" in line for line in lines] == [True] * 4
    typo = invoke("export", run.folder, "--player", "Kornelius", status=2).stderr
    assert 'Did you mean "Cornelius"' in typo
    by_name, by_seat, whole = (
        invoke("replay", run.folder, 1, *options).stdout
        for options in (["--as", "Bernadette"], ["--as", "blue"], [])
    )
    assert by_name == by_seat != whole
