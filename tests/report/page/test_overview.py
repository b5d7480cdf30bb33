"""The page's tables in each format, its limits, and how it follows a run."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from math import inf
from pathlib import Path

import pytest

import arena
from arena.report import files
from arena.report import page as report_page
from arena.report.page import game_list, overview
from arena.report.page.file_names import FileNames
from arena.report.page.replays import Replays
from arena.results.storage import store
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.tournament.formats.round_robin import RoundRobin
from driving import NASTY, SMALL, crashes, tournament, unpacked
from in_process import processes
from report.page.browsing import expect, fits, style

pytestmark = [pytest.mark.slow, pytest.mark.processes("none")]


def randoms(count, prefix="p", **settings):
    players = [{"strategy": "random", "name": f"{prefix}{number}"} for number in range(count)]
    players[0] |= {"baseline": True} if settings.get("format") == "gauntlet" else {}
    return arena.run(tournament(*players, rules=SMALL, isolation="none", workers=1, **settings))


def part_of(results, games, is_live=False, **changes):
    """Write the page of a run that has only these games, and return that run."""
    Path("part").mkdir(exist_ok=True)
    store.create(Path("part"), replace(SavedRun(results.folder).spec, **changes))
    with store.writing(Path("part")) as writer:
        writer.add(games)
    run = SavedRun(Path("part"))
    replays = Replays(FileNames()) if is_live else None
    Path("part/report.html").write_text(report_page.render(Summary(run), inf, replays))
    return run


def test_a_settled_ranking_says_so_beside_the_headline(cup, visit):
    page = visit(cup)
    expect(page.locator(".headline + p")).to_have_text(re.compile("^The ranking is settled: "))
    expect(page.locator("#statistics tbody tr").first).to_contain_text(
        f"≥ {cup.standings.lead_low[0]:.0f}"
    )
    expect(page.locator("#ranking .close")).to_have_count(0)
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
    assert re.findall("<h3>(.+?)</h3><ol>", html.partition("<template")[0]) == [
        "Final",
        "Third place",
    ]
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
    monkeypatch.setattr(report_page, "_MAX_BYTES", 110_000)
    run = part_of(small, games, format=RoundRobin(1000))
    html = Path("part/report.html").read_bytes()
    data, *chunks = unpacked(html.decode())
    replayed = sum(len(chunk["games"]) for chunk in chunks)
    assert 105_000 < len(html) <= 110_000
    monkeypatch.setattr("arena.report.page.replays._MOVES_A_CHUNK", 5000)
    monkeypatch.setattr(report_page, "_MAX_BYTES", len(report_page.render(Summary(run), 0)) + 999)
    assert "A sample of 1 of" in report_page.render(Summary(run))  # It is the show's game.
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
    for stored, part, to_come in [(8, ".matches", 30 - 3), (len(games) - 1, ".bracket", 0)]:
        page = visit(part_of(results, games[:stored]), "", 1920, 1080)
        expect(page.locator(".bracket h3").first).to_have_text("Round of 16")
        expect(page.locator(".to-come")).to_have_count(to_come)
        expect(page.locator(part)).to_be_in_viewport(ratio=0.999)
        assert page.locator(part).bounding_box()["width"] > 1800
    assert page.evaluate("getComputedStyle(document.body).fontSize") == "24px"

    page = visit(results, "#show", 1280, 720)
    expect(page.locator("#show-heading")).to_have_text("The bracket")  # Only then do keys work.
    page.keyboard.press("+".join(["ArrowRight", "Enter", "Space", "PageDown"]))
    expect(page.locator("#show-news")).to_contain_text("wins the match")
    expect(page.locator("#presentation [data-from].new:has([title])")).to_be_in_viewport()
    heights = page.locator("#presentation .bracket ol").evaluate_all(
        "a => a.map(n => n.offsetHeight)"
    )
    assert len(set(heights)) == 1


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    """A Swiss of five and a knockout of four, in which `deducer` always wins."""

    def play(kind, players):
        field = ["deducer", *(f"p{n}=random" for n in range(1, players))]
        settings = {"format": kind, "games_per_pair": 2, "isolation": "none", "workers": 1}
        results = arena.run(tournament(*field, **settings), out=tmp_path_factory.mktemp(kind))
        return results, list(SavedRun(results.folder).records())

    with processes("none", reports=False):
        return {"swiss": play("swiss", 5), "knockout": play("knockout", 4)}


def test_a_live_swiss_shows_the_round_and_all_its_pairings_before_their_games(staged, visit, width):
    results, games = staged["swiss"]
    page = visit(part_of(results, games[:5], is_live=True), width=width)
    expect(page.locator("#live")).to_contain_text("In play · Round 2 of 3 · 5 of 12 games")
    cards = page.locator("#rounds details[open] .match")
    shown = cards.evaluate_all(
        "all => all.map(c => [...c.querySelectorAll('[title]')].map(n => n.title))"
    )
    pairs = [set(games[4].players), set(games[6].players)]
    assert list(map(set, shown)) == [*pairs, set(results.standings.player).difference(*pairs)]
    expect(cards.last).to_be_in_viewport()
    assert fits(page)


def test_a_live_knockout_moves_a_winner_up_before_its_round_is_over(staged, visit, width):
    results, games = staged["knockout"]
    page = visit(part_of(results, games[:2], is_live=True), width=width)
    expect(page.locator("#live")).to_contain_text("In play · Semifinals")
    final = page.locator("#bracket > div").last
    assert final.inner_text().split() == ["Final", "1", "deducer", "to", "be", "decided"]


def test_the_page_tells_a_run_in_play_from_a_stopped_one_and_a_silent_one(staged, visit, width):
    results, games = staged["swiss"]
    page = visit(part_of(results, games[:5], is_live=True), width=width)
    written = datetime.fromisoformat(page.locator("#age").get_attribute("datetime"))
    playing = style(page.locator("#live"), "borderLeftColor")
    for seconds, state, age in [
        (40, "In play", "40 seconds"),
        (400, "may have stopped", "6 minutes"),
    ]:
        page.clock.set_system_time(written + timedelta(seconds=seconds))
        page.reload()
        expect(page.locator("#live")).to_contain_text(
            re.compile(f"{state} ·.*updated {age} ago", re.S)
        )
    run = part_of(results, games[:5])  # As `arena report` writes it, which cannot tell.
    page.reload()
    expect(page.locator("#state")).to_have_text("Incomplete")
    files.write_all(Summary(run), stopped=True)
    page.reload()
    expect(page.locator("#state")).to_have_text("Stopped while incomplete")
    assert style(page.locator("#live"), "borderLeftColor") != playing
