"""A class of thirty, on a phone and on a desktop."""

import re

import pytest

import arena
from arena.report import page as report_page
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from driving import bot, strategy, tournament, unpacked
from report.page.browsing import expect, is_whole_in_sight, serious_violations

pytestmark = [pytest.mark.slow, pytest.mark.processes("none")]

LONG = "the_frog_whisperers_of_room_204"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    names = ["C++ & Öst", LONG, "Søren Holm", "Łukasz Wójcik", *(f"Team {n}" for n in range(25))]
    late = "assert len(view.history) < 2, 'a reason that is far too long for one line of a phone'"
    document = tournament(
        *({"strategy": "scatter", "name": name} for name in names),
        strategy(str(folder / "sloppy"), move=late),
        bot("unfit/no_method"),
        games_per_pair=2,
        rules={"size": 5, "frogs": 3},
        isolation="none",
    )
    return arena.run(document, out=folder / "run")


def test_every_game_is_there_and_a_late_one_replays(lab, visit):
    _, *chunks = unpacked((lab.folder / "report.html").read_text())
    assert sorted(int(game) for chunk in chunks for game in chunk["games"]) == [*range(1, 871)]
    assert len(chunks) > 1
    page = visit(lab, "#game=850&move=2")
    expect(page.locator("#caption")).to_contain_text(lab.moves([850]).move[1])
    expect(page.locator("#sample")).to_have_text("Every game can be replayed here.")


def test_four_games_a_pair_on_the_full_board_would_fit_too(lab):
    def sizes(results):
        summary = Summary(SavedRun(results.folder))
        return len(report_page.render(summary, 0)), (results.folder / "report.html").stat().st_size

    bare, whole = sizes(arena.run(tournament("scatter", "b=scatter", games_per_pair=60)))
    assert sizes(lab)[0] + 1740 * (whole - bare) / 60 < 2_500_000 <= report_page._MAX_BYTES


def test_the_ranking_comes_first_and_the_statistics_are_one_click_away(lab, visit, width):
    page, best = visit(lab, width=width, height=1080 if width > 400 else 800), lab.standings.iloc[0]
    assert page.evaluate("document.documentElement.scrollWidth") == width
    expect(page.locator("header")).to_contain_text("30 players, and 1 who did not start")
    expect(page.locator(".podium b")).to_contain_text(list(lab.standings.player[:3]))
    expect(page.locator("#certainty")).to_have_text(
        re.compile(r"^The ranking is not settled[^.]*.$")
    )
    first = page.locator("#ranking tbody tr").first
    record = f"{best.wins}–{best.draws}–{best.losses}"
    assert first.inner_text().split() == ["1", *best.player.split(), f"{best.points:g}", record]
    expect(first).to_be_in_viewport(ratio=0.99)
    assert first.bounding_box()["x"] + first.bounding_box()["width"] > 0.95 * width
    assert not re.search(r"[~±*]|Elo|more games", page.locator("main").inner_text())

    page.get_by_text("Intervals, ratings and notes").click()
    lead = f"{best.lead:z.0f} ± {best.lead_high - best.lead:.0f}"
    for text in ("1~", f"{best.win_rate:.1%}", f"{best.elo:+.0f}", lead, "need more games"):
        assert text in page.locator("#statistics").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_name_leads_to_the_players_record_games_and_times(lab, visit):
    page, name = visit(lab, width=390), "C++ & Öst"
    page.locator("#ranking").get_by_role("link", name=name).click()
    expect(page).to_have_url(re.compile("#player=C%2B%2B%20%26%20%C3%96st$"))
    expect(page.locator("#player-title")).to_be_focused()
    pairs = lab.pairs[lab.pairs.player == name].itertuples()
    assert {
        tuple(row.split("\t")) for row in page.locator("#opponents tbody tr").all_inner_texts()
    } == {
        (
            p.opponent,
            f"{p.wins}–{p.draws}–{p.losses}",
            f"{p.mean_score:z.1f}",
            f"{p.mean_score_against:z.1f}",
        )
        for p in pairs
    }
    moves = lab.timing.set_index("player").moves[name]
    expect(page.locator("#player-times")).to_contain_text(f"Moves{moves:,}")
    own = lab.player_games[lab.player_games.player == name]
    expect(page.locator("#own-games li")).to_have_count(58)
    page.get_by_role("button", name="Losses").click()
    page.reload()
    lost = own[own.points == 0]
    expect(page.locator("#own-games b")).to_have_text([f"Game {game}" for game in lost.game])
    row = next(lost.itertuples())
    expect(page.locator("#own-games li").first).to_contain_text(
        f"lost as {row.seat} against {row.opponent}, {row.score} to {row.score_against}."
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("link", name="The ranking").click()
    expect(page.locator("#ranking a:focus")).to_have_text(name)
    expect(page.locator("#ranking a:focus")).to_be_in_viewport()


def test_the_search_finds_parts_of_a_name_and_those_who_did_not_start(lab, visit, width):
    page = visit(lab, width=width)
    for typed, title in [
        ("soren", "Søren Holm"),
        ("Wojcik, lukasz", "Łukasz Wójcik"),
        ("team 2", "Team 2"),
        ("method", "no_method"),
    ]:
        page.get_by_role("searchbox").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#player-title")).to_have_text(title)
    expect(page.locator("#player-note")).to_contain_text("no_method did not start: ")
    for spelling, name in [("C++%20%26%20Öst", "C++ & Öst"), ("Team+7", "Team 7")]:
        page.evaluate(f"location.hash = 'player={spelling}'")
        expect(page.locator("#player-title")).to_have_text(name)


def test_the_keys_move_in_the_crosstable_under_its_headers_and_the_focus_follows(lab, visit, width):
    page, names = visit(lab, width=width), list(lab.standings.player)
    page.locator("#statistics summary").focus()
    page.keyboard.press("Tab")
    expect(page.locator("[data-pair='0,1']")).to_be_focused()
    # All are held at once, which saves a round trip for each.
    page.keyboard.press("+".join(["ArrowDown"] * 28 + ["End", "ArrowLeft", "ArrowUp"]))
    cell = page.locator("[data-pair='28,27']")  # The keys skip the diagonal.
    expect(cell).to_be_focused()
    column = page.locator("#heat thead th").nth(27)
    expect(column).to_contain_text(names[27])
    page.wait_for_timeout(50)  # For the scroll event.
    row = page.locator("#heat tbody th").nth(28)
    assert [*map(is_whole_in_sight, (cell, column, row))] == [True] * 3

    page.keyboard.press("Enter")
    expect(page.locator("#player-title")).to_have_text(f"{names[28]} against {names[27]}")
    expect(page.locator("#own-games li")).to_have_count(2)
    for _ in range(8):
        page.keyboard.press("Tab")
    expect(page.locator("#own-games a").first).to_be_focused()
    page.go_back()
    expect(cell).to_be_focused()
    assert is_whole_in_sight(cell)
    page.keyboard.press("Tab")
    expect(page.locator("#forfeits a").first).to_be_focused()


def test_forfeits_are_marked_and_all_listed_and_open_at_the_move_that_failed(lab, visit):
    page, forfeited = visit(lab, width=390), lab.games.dropna(subset="detail")
    expect(page.locator("#ranking .badge")).to_have_text(["58 forfeits"])
    page.get_by_role("button", name="Show 38 more").click()
    expect(page.locator("#forfeits li b")).to_have_text([f"Game {n}" for n in forfeited.game])
    last, reason = forfeited.iloc[-1], page.locator("#forfeits .reason").last
    reason.scroll_into_view_if_needed()
    expect(reason).to_contain_text(last.detail)
    assert is_whole_in_sight(reason)
    scroll = page.evaluate("scrollY")
    page.reload()
    expect(reason).to_be_in_viewport()
    assert page.evaluate("scrollY") == scroll
    reason.click()
    expect(page).to_have_url(re.compile(f"#game={last.game}&move={last.moves}$"))
    expect(page.locator("#caption")).to_contain_text(f"Move {last.moves + 1} failed")
    page.get_by_role("button", name="Previous game").click()
    expect(page.locator("#title")).to_contain_text(f"Game {forfeited.game.iloc[-2]}:")
    page.go_back()
    page.locator("#ranking .badge").click()
    expect(page.get_by_role("button", name="Forfeits 58")).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("place", ["", "#player=sloppy", "#game=21&move=3"])
def test_a_phones_touch_targets_are_44_px(lab, visit, place):
    page = visit(lab, place, 390)
    expect(page.locator(".games" if "game" not in place else "#board")).to_be_visible()
    small = page.evaluate("""[...document.querySelectorAll("a, button, input, select, summary")]
        .filter(node => node.checkVisibility())
        .filter(node => Math.min(node.offsetWidth, node.offsetHeight) < 44)
        .map(node => node.outerHTML)""")
    assert small == []


@pytest.mark.parametrize(("scheme", "width"), [("light", 1920), ("dark", 390)])
def test_axe_finds_no_serious_violation(cup, visit, scheme, width):
    page = visit(cup, width=width, scheme=scheme)
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert background == {"light": "rgb(255, 255, 255)", "dark": "rgb(20, 23, 27)"}[scheme]
    page.locator("#statistics summary").click()
    for place, part in [
        ("", ".games"),
        ("player=deducer", "#own-games"),
        ("game=1&move=30", "#board"),
    ]:
        page.evaluate(f"location.hash = '{place}'")
        expect(page.locator(part)).to_be_visible()
        assert serious_violations(page) == []
