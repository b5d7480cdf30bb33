"""The page, in real Chromium."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import arena
from arena.formats.round_robin import RoundRobin
from arena.report import page as report_page
from arena.results.summary import Summary
from arena.storage import store
from arena.storage.saved_run import SavedRun
from driving import SMALL, bot, crashes, require, strategy, tournament

pytestmark = pytest.mark.slow

NASTY = '</script><img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def browser():
    programs = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(programs, None)
    require(not program and "the page's tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    players = "deducer", {"strategy": "scatter", "name": NASTY}, bot("faulty/nasty_message")
    document = tournament(*players, games_per_pair=4, name=NASTY, seed="a-very-secret-seed")
    return arena.run(document, out=tmp_path_factory.mktemp("run"))


@pytest.fixture
def visit(browser):
    troubles = []

    def visit(results, **options):
        page = browser.new_page(**options)
        address = (results.folder / "report.html").resolve().as_uri()
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: troubles.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url == address or troubles.append(request.url))
        page.goto(address)
        return page

    yield visit
    assert troubles == []


def open_first_game(page):
    page.locator("[data-pair^='0,1,']").click()
    page.locator("#pair li button").first.click()


def frogs(page, meaning):
    """Return the names of the squares that show this."""
    cells = page.locator("#board .cell").evaluate_all("cells => cells.map(cell => cell.title)")
    return {
        f"{chr(65 + i % 12)}{12 - i // 12}" for i, title in enumerate(cells) if title == meaning
    }


def test_a_game_opens_steps_and_switches_views(results, visit):
    page = visit(results)
    open_first_game(page)
    expect(page.locator("#pair li")).to_have_count(4)
    deal = {seat: set(own.square) for seat, own in results.setups([1]).groupby("seat")}
    moves = results.moves([1])
    assert (frogs(page, "hidden red frog"), frogs(page, "hidden blue frog")) == (
        deal["red"],
        deal["blue"],
    )

    page.keyboard.press("ArrowRight")
    page.get_by_label("Next move").click()
    expect(page.locator("#caption")).to_contain_text(
        f"Move 2 of {len(moves)}, blue: {moves.move[1]}"
    )
    page.get_by_role("button", name="red", exact=True).click()
    for ply in range(0, len(moves) + 1, 7):
        page.locator("#ply").fill(str(ply))
        assert frogs(page, "hidden blue frog") == set()
        assert frogs(page, "hidden red frog") == deal["red"] - set(moves.square[:ply])
    page.keyboard.press("Home")
    page.keyboard.press("v")
    assert (frogs(page, "hidden red frog"), frogs(page, "hidden blue frog")) == (
        set(),
        deal["blue"],
    )

    page.keyboard.press("End")
    assert frogs(page, "found red frog") == set(moves.query("outcome == 'found'").square)
    assert page.locator("#score b").all_inner_texts() == [
        str(moves.score_1.iloc[-1]),
        str(moves.score_2.iloc[-1]),
    ]
    expect(page.locator("#caption")).to_contain_text("deducer wins")
    page.keyboard.press("Escape")
    expect(page.locator("#replay")).to_be_hidden()


def test_users_text_stays_text_and_the_seed_stays_out(results, visit):
    page = visit(results)
    expect(page.locator("h1")).to_have_text(NASTY)
    expect(page.locator("#ranking tbody th").nth(1)).to_have_text(NASTY)
    page.locator("#forfeits button").click()
    page.keyboard.press("End")
    expect(page.locator("#caption")).to_contain_text("<script>alert(1)</script>")
    assert page.locator("img").count() == 0
    assert "secret" not in (results.folder / "report.html").read_text()


def test_it_fits_a_phone_and_follows_dark_mode(results, visit):
    page = visit(results, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
    open_first_game(page)
    assert page.evaluate("replay.scrollWidth <= replay.clientWidth")


def test_a_game_with_no_grid_is_replayed_as_text(visit):
    players = "random", {"strategy": "random", "name": "other"}
    page = visit(arena.run(tournament(*players, game="openspiel:tic_tac_toe")))
    open_first_game(page)
    page.keyboard.press("ArrowRight")
    assert sorted(page.locator("#position").inner_text().replace("\n", "")) == [*"........x"]


def test_a_large_run_embeds_a_stated_sample_with_the_forfeits(visit, monkeypatch):
    small = arena.run(tournament("random", "scatter", rules=SMALL), out="run")
    [record, _] = SavedRun(small.folder).records()
    store.create(Path("run"), replace(SavedRun(small.folder).spec, format=RoundRobin(20_000)))
    with store.writing(Path("run")) as writer:
        writer.add(replace(record, game=number) for number in range(1, 20_000))
        writer.add([replace(record, game=20_000, **crashes(0, ply=len(record.moves)))])
    monkeypatch.setattr(report_page, "_MAX_MOVES", 10**9)  # Leaves only the limit on bytes.
    Path("run/report.html").write_text(report_page.render(Summary(SavedRun(Path("run")))))
    assert 4_000_000 < Path("run/report.html").stat().st_size < 5_000_000
    page = visit(small)
    expect(page.locator("#sample")).to_contain_text("of the 20,000 games")
    page.locator("#forfeits button").click()
    expect(page.locator("#title")).to_contain_text("Game 20000")


def test_a_game_for_three_has_a_view_for_each_seat_and_marks_the_stand_in(visit):
    players = strategy("a", move="assert view.seat"), "random", {"strategy": "random", "name": "z"}
    results = arena.run(
        tournament(*players, game="openspiel:kuhn_poker(players=3)", games_per_pair=3)
    )
    page = visit(results)
    expect(page.locator("#seats tbody tr")).to_have_count(4)
    page.locator("#forfeits button").click()
    expect(page.locator("#title")).to_have_text("Game 2: a, z, random")
    expect(page.locator("#moves li").first).to_contain_text("first (stand-in)")
    expect(page.locator("#moves li").nth(1)).not_to_contain_text("stand-in")
    cards = page.locator("#position").inner_text().split()
    for card in cards:
        page.keyboard.press("v")
        expect(page.locator("#position")).to_have_text(card)
    page.keyboard.press("End")
    last = results.moves([2]).iloc[-1]
    assert page.locator("#score b").all_inner_texts() == [
        str(last[f"score_{n}"]) for n in (1, 2, 3)
    ]


def test_a_run_ranked_by_score_plots_scores_and_its_replay_hides_a_pending_move(visit):
    players = "defector", "grudger", "tit_for_tat"
    page = visit(arena.run(tournament(*players, game="prisoners_dilemma", rules={"turns": 30})))
    expect(page.locator("#ranking thead")).to_contain_text("Mean score")
    expect(page.locator("#ranking tbody tr").last).to_contain_text("34.00 ±0.00")
    dots = page.locator("#ranking circle").evaluate_all("all => all.map(c => c.cx.baseVal.value)")
    assert dots[0] == dots[1] > dots[2]
    expect(page.locator("[data-pair^='0,1,']")).to_contain_text("90.00")
    page.locator("[data-pair^='2,0,']").click()
    page.locator("#pair li button").first.click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text("first: chooses D")
    page.get_by_role("button", name="second", exact=True).click()
    expect(page.locator("#caption")).to_contain_text("first: has chosen")
    page.keyboard.press("ArrowRight")
    assert page.locator("#board .cell:not(.plain)").all_inner_texts() == ["D", "C"]


@pytest.mark.parametrize("kind", ["gauntlet", "swiss", "knockout", "adaptive"])
def test_each_formats_page_fits_a_phone_keeps_names_as_text_and_opens_games(visit, kind):
    players = [{"strategy": "random", "name": f"{NASTY}{number}"} for number in range(5)]
    if kind == "gauntlet":
        players[0]["baseline"] = True
    limit = {"max_games": 100} if kind == "adaptive" else {}
    results = arena.run(tournament(*players, format=kind, rules=SMALL, isolation="none", **limit))
    page = visit(results, viewport={"width": 390, "height": 800})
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
    chosen.click()
    expect(page.locator("#pair li")).to_have_count(
        int(chosen.get_attribute("data-pair").split(",")[2])
    )
    page.locator("#pair li button").first.click()
    expect(page.locator("#title")).to_contain_text(NASTY)


def test_a_knockouts_page_has_the_final_when_not_all_games_fit(monkeypatch):
    monkeypatch.setattr(report_page, "_MAX_MOVES", 50)
    monkeypatch.setattr(report_page, "_MAX_BRACKET_MATCHES", 3)
    players = [{"strategy": "random", "name": name} for name in "abcd"]
    results = arena.run(tournament(*players, format="knockout", rules=SMALL, isolation="none"))
    html = (results.folder / "report.html").read_text()
    assert f'"number":{len(results.games)},' in html
    assert '"number":1,' not in html
    assert re.findall("<h3>(.+?)</h3>", html) == ["Final", "Third place"]
    assert "matches.csv has the earlier rounds." in html
