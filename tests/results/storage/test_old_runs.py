"""Runs that version 0.2.0 stopped by its own rules. Never regenerate their stores."""

import shutil

import pytest

import arena
from arena.results.storage import store
from driving import ROOT, flat
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]


@pytest.mark.parametrize(
    ("kind", "games", "sentence"),
    [
        ("repeats-adaptive", 16, "with first place still open: its games were repeating. Only 2"),
        ("repeats-duel", 53, "The duel is undecided. It stopped after 53 games"),
        ("score-duel", 8, "defector scored 204 on average, and tit_for_tat 199."),
        ("tied-knockout", 22, "quitter wins as the higher seed"),
    ],
)
def test_it_stays_complete_and_its_verdict_is_corrected_also_after_migrating(kind, games, sentence):
    run = shutil.copytree(ROOT / f"tests/stores/format-2-{kind}", "run")
    for _ in range(2):
        results = arena.load(run)
        assert (results.is_complete, len(results.games)) == (True, games)
        assert list(results.standings.distinct_games) == [2, 2]
        assert results.timing.cpu_share.isna().all()
        assert sentence in flat(repr(results))
        with store.writing(results.folder):
            pass
    invoke("publish", run, "--out=site")
    assert (
        "incomplete"
        not in (results.folder.parent / "site/public/index.html")
        .read_text()
        .partition("<script")[0]
    )


def test_an_old_duel_goes_on_by_the_present_test():
    duel = arena.duel(resume=shutil.copytree(ROOT / "tests/stores/format-2-score-duel", "run"))
    assert (duel.wins, duel.verdict, duel.mean_scores) == (22, None, (204, 199))
