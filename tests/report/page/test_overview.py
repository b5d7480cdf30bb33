"""The page's tables in each format, its limits, and how it follows a run."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import arena
from arena.report import page as report_page
from arena.report.page import game_list, overview
from arena.report.page.file_names import FileNames
from arena.results.storage import store
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.tournament.formats.round_robin import RoundRobin
from driving import NASTY, SMALL, crashes, tournament, unpacked
from report.page.browsing import expect

pytestmark = [pytest.mark.slow, pytest.mark.processes("none")]


def randoms(count, prefix="p", **settings):
    players = [{"strategy": "random", "name": f"{prefix}{number}"} for number in range(count)]
    players[0] |= {"baseline": True} if settings.get("format") == "gauntlet" else {}
    return arena.run(tournament(*players, rules=SMALL, isolation="none", workers=1, **settings))


def part_of(results, games, **changes):
    """Write the page of a run that has only these games, and return that run."""
    Path("part").mkdir(exist_ok=True)
    store.create(Path("part"), replace(SavedRun(results.folder).spec, **changes))
    with store.writing(Path("part")) as writer:
        writer.add(games)
    run = SavedRun(Path("part"))
    Path("part/report.html").write_text(report_page.render(Summary(run)))
    return run


def test_a_settled_ranking_says_so_beside_the_headline(cup, visit):
    page = visit(cup)
    expect(page.locator(".headline + p")).to_have_text(re.compile("^The ranking is settled: "))
    expect(page.locator("#ranking tbody tr").first).to_contain_text(
        f"≥ {cup.standings.lead_low[0]:.0f}"
    )
    expect(page.locator("#seats tbody tr").first).to_contain_text("31.4-68.6")


def test_without_scripts_there_are_the_tables_a_note_and_no_dead_control(cup, visit):
    page = visit(cup, java_script_enabled=False)
    text = page.locator("main").inner_text()
    assert "Scripts are off" in text
    assert "16–0–0" in text
    assert "first in game 2: nasty_message raised" in text
    assert page.locator("input:visible, a[href]:visible").count() == 0


def test_one_of_anything_is_singular(visit):
    results = randoms(2, games_per_pair=1)
    text = visit(results).locator("main").inner_text()
    assert "1 game of" in text
    assert not re.search(r"\b1 (games|points|forfeits|players)", text + repr(results))


@pytest.mark.parametrize("kind", ["gauntlet", "swiss", "knockout", "adaptive"])
def test_each_formats_page_fits_a_phone_keeps_names_as_text_and_opens_games(visit, kind):
    results = randoms(5, NASTY, format=kind, **({"max_games": 100} if kind == "adaptive" else {}))
    page = visit(results, width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator("#crosstable [data-pair]")).to_have_count(
        4 if kind == "gauntlet" else len(results.pairs.query("games > 0"))
    )
    expect(page.locator(".match")).to_have_count(len(results.matches))
    if kind == "adaptive":
        expect(page.locator(".own-table tbody")).to_contain_text(results.standings.player[0])
    if kind == "knockout":
        final = page.locator(".bracket > div", has_text=re.compile(r"^Final"))
        expect(final.locator(".winner")).to_contain_text(results.standings.player[0])
    chosen = page.locator("[data-pair]:visible").first
    pair = tuple(
        results.standings.player[int(n)] for n in chosen.get_attribute("data-pair").split(",")
    )
    chosen.click()
    games = results.pairs.set_index(["player", "opponent"]).games[pair]
    expect(page.locator("#own-games li")).to_have_count(int(games))
    page.locator("#own-games a").first.click()
    expect(page.locator("#title")).to_contain_text(NASTY)


def test_too_many_matches_leave_only_the_last_rounds(monkeypatch):
    monkeypatch.setattr(overview, "_MAX_MATCHES", 3)
    html = (randoms(4, format="knockout").folder / "report.html").read_text()
    assert re.findall("<h3>(.+?)</h3><ol>", html) == ["Final", "Third place"]
    assert "matches.csv has the earlier rounds." in html


def test_a_large_run_lists_a_stated_number_and_replays_what_fits_with_the_forfeits(
    visit, monkeypatch
):
    small = randoms(2)
    record = next(iter(SavedRun(small.folder).records()))
    games = [replace(record, game=n, round_number=n) for n in range(1, 1000)]
    games.append(replace(record, game=1000, round_number=1000, **crashes(0, ply=len(record.moves))))
    monkeypatch.setattr(game_list, "_MAX_GAMES", 900)
    monkeypatch.setattr("arena.report.page.replays._MOVES_A_CHUNK", 100)
    monkeypatch.setattr(report_page, "_MAX_BYTES", 75_000)
    run = part_of(small, games, format=RoundRobin(1000))
    html = Path("part/report.html").read_bytes()
    data, *chunks = unpacked(html.decode())
    replayed = sum(len(chunk["games"]) for chunk in chunks)
    assert 70_000 < len(html) <= 75_000
    monkeypatch.setattr("arena.report.page.replays._MOVES_A_CHUNK", 5000)
    monkeypatch.setattr(report_page, "_MAX_BYTES", len(report_page.render(Summary(run), 0)) + 999)
    assert "A sample of 0 of" in report_page.render(Summary(run))
    assert [game[0] for game in data["games"]] == [*range(1, 900), 1000]

    page = visit(run)
    expect(page.locator("#sample")).to_contain_text("The results of 900 of the 1,000 games")
    expect(page.locator("#sample")).to_contain_text(f"A sample of {replayed} of the 1,000 games")
    page.locator("#forfeited-games a").click()
    expect(page.locator("#caption")).to_contain_text("it fell")
    page.evaluate("location.hash = 'game=899'")
    expect(page.locator("#no-replay")).to_contain_text("arena replay RUN 899")


def test_long_reasons_shorten_the_list_and_never_burst_the_page(monkeypatch):
    small = randoms(2)
    record = next(iter(SavedRun(small.folder).records()))
    games = [replace(record, game=n, **crashes(0, detail=str(n**99))) for n in range(1, 201)]
    monkeypatch.setattr(game_list, "_MAX_BYTES", 10_000)
    run = part_of(small, games, format=RoundRobin(200))
    listed, data = game_list.packed(run, run.spec.names, {}, FileNames())
    assert (len(listed), len(data) <= 10_000) == (50, True)


def test_an_unfinished_page_reloads_and_keeps_the_readers_place(visit):
    results = randoms(6, games_per_pair=4)
    games = list(SavedRun(results.folder).records())
    run = part_of(results, games[:30])
    page = visit(run, "#player=p0&show=wins", 390, 500)

    def after(stored, seconds):
        part_of(results, games[:stored])
        with page.expect_event("load"):
            page.clock.fast_forward(seconds * 1000)

    def stays_for(seconds):
        page.evaluate("window.isSamePage = true")
        page.clock.fast_forward(seconds * 1000)
        page.wait_for_timeout(300)  # A reload would have begun by now.
        return page.evaluate("window.isSamePage")

    page.locator("#opponents a").last.focus()
    page.evaluate("new Promise(done => { onscroll = done; scrollTo(0, 420); }).then(() => 0)")
    after(40, 6)
    expect(page.locator("#live")).to_contain_text("40 of 60 games")
    expect(page.locator("#opponents a:focus")).to_have_count(1)
    assert page.evaluate("[scrollY, location.hash]") == [420, "#player=p0&show=wins"]

    page.locator("#own-games a").first.click()
    page.get_by_label("Next move").click()
    caption = page.locator("#caption").inner_text()
    assert stays_for(10)  # Someone who reads a replay is left in peace for longer.
    after(50, 10)
    expect(page.locator("#live")).to_contain_text("50 of 60 games")
    expect(page.locator("#caption")).to_have_text(caption)
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Stop reloading").click()
    assert stays_for(60)
    page.get_by_role("button", name="Start reloading").click()
    after(60, 6)
    expect(page.locator("#player-title")).to_have_text("p0")
    expect(page.locator("#live")).to_have_count(0)


def test_the_focus_stays_on_its_pair_when_the_ranking_changes(visit):
    results = randoms(4, games_per_pair=4)
    games = list(SavedRun(results.folder).records())
    page = visit(part_of(results, games[:6]))
    before = page.locator("#ranking .player").all_inner_texts()
    page.locator("[data-pair='0,1']").focus()
    part_of(results, games)
    page.reload()
    assert page.locator("#ranking .player").all_inner_texts()[:2] != before[:2]
    page.keyboard.press("Enter")
    expect(page.locator("#player-title")).to_have_text(f"{before[0]} against {before[1]}")


def test_the_round_that_a_class_is_playing_fills_a_projector(visit):
    results = randoms(30, "Team with a long name ", format="knockout")
    games = list(SavedRun(results.folder).records())
    for stored, part, to_come in [(8, ".matches", 8 + 4 + 2 + 1), (len(games) - 1, ".bracket", 0)]:
        page = visit(part_of(results, games[:stored]), "", 1920, 1080)
        expect(page.locator(".bracket h3").first).to_have_text("Round of 16")
        expect(page.locator(".to-come")).to_have_count(to_come)
        expect(page.locator(part)).to_be_in_viewport(ratio=0.999)
        assert page.locator(part).bounding_box()["width"] > 1800
    assert page.evaluate("getComputedStyle(document.body).fontSize") == "24px"
