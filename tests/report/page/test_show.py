"""The show, by keyboard."""

import re

import pytest

import arena
from arena.report import page as report_page
from arena.report.page import game_list, leaderboard, show
from arena.results.storage.saved_run import SavedRun
from arena.results.summary import Summary
from arena.results.wording.format_layouts import layout_of
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.round_robin import RoundRobin
from driving import SMALL, tournament, unpacked
from in_process import processes
from report.page.browsing import expect, fits, serious_violations, style
from simulated import SimulatedRun, by_name, drawn, names, saved

pytestmark = pytest.mark.processes("none")


@pytest.fixture(scope="module")
def final(tmp_path_factory):
    """A knockout of five, so three players have a bye."""
    players = [f"{name}=scatter" for name in ("Ann", "Bo", "Cy", "Di", "Eve")]
    settings = {"format": "knockout", "games_per_pair": 4, "isolation": "none", "workers": 1}
    with processes("none"):
        document = tournament(*players, rules=SMALL, name="Finals", **settings)
        return arena.run(document, out=tmp_path_factory.mktemp("final"))


def press(page, key, screen):
    page.keyboard.press(key)
    expect(page.locator("#presentation")).to_have_attribute("data-shows", screen)


def bracket(page):
    """Return the names that can be seen in each round."""
    rounds = page.locator("#presentation .bracket > div").all_inner_texts()
    return {text.split("\n")[0]: re.findall("Ann|Bo|Cy|Di|Eve", text) for text in rounds}


@pytest.mark.slow
def test_a_knockout_reveals_each_match_after_its_game_and_ends_with_the_champion(
    final, visit, width
):
    page = visit(final, "#show", width, stop_clock=True, scheme="dark" if width < 400 else "light")
    expect(page.locator("#show-heading")).to_have_text("The bracket")
    assert "wins" not in page.locator("body").inner_text()
    assert [len(each) for each in bracket(page).values()] == [5, 3, 0, 0]
    *matches, last = final.matches.query("games > 0").itertuples()
    for number, match in enumerate(matches):
        before = str(bracket(page))
        press(page, "Space", "game")
        assert set(page.locator("#score .who span").all_inner_texts()) == {
            match.player_1,
            match.player_2,
        }
        assert page.locator("#table").bounding_box()["height"] > 350
        assert "wins" not in page.locator("body").inner_text()
        if number:
            press(page, "Space", "bracket")
        else:  # The game ends by itself.
            page.clock.run_for(32_000)
        expect(page.locator("#show-news")).to_contain_text(f"{match.winner} wins the match")
        moved_up = str(bracket(page)).count(match.winner) - before.count(match.winner)
        assert (moved_up, page.title()) == (int(match is not matches[-1]), "Finals · Arena")
    page.reload()
    expect(page.locator("#show-heading")).to_have_text("Third place")
    assert set(bracket(page)["Final"]) == {last.player_1, last.player_2}
    press(page, "Space", "game")
    press(page, "Space", "champion")
    expect(page.locator("#presentation .place-1 b")).to_have_text(last.winner)
    assert fits(page)


@pytest.mark.slow
def test_any_other_format_counts_down_and_plays_the_top_two(cup, visit, width):
    page, (first, second, third) = visit(cup, "#Show", width), cup.standings.player
    page.emulate_media(reduced_motion="reduce")
    expect(page.locator("#show-news")).to_have_text("From last place to first")
    assert third not in page.locator("body").inner_text()
    page.keyboard.press("Space")
    expect(page.locator("#show-news")).to_have_text(third)
    assert first not in page.locator("body").inner_text() + page.title()
    press(page, "Space", "game")
    assert set(page.locator("#score .who span").all_inner_texts()) == {first, second}
    page.keyboard.press("p")
    expect(page.locator("#show-heading")).to_have_text("The top two · paused")
    press(page, "Space", "champion")
    expect(page.locator("#presentation .podium b")).to_have_text([first, second, third])
    assert page.evaluate("document.getAnimations().length") == 0
    page.emulate_media(reduced_motion="no-preference")
    assert style(page.locator("#presentation .place-1"), "animationName") == "rise"

    press(page, "ArrowLeft", "game")
    page.get_by_role("link", name="See the results").click()
    expect(page.locator("#ranking")).to_be_visible()
    page.evaluate("location.hash = 'game=1'")
    expect(page.locator("#replay #board")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "width"), [("light", 390), ("dark", 1920)])
def test_axe_finds_no_serious_violation_in_the_show(final, cup, visit, scheme, width):
    for run, screens in [(final, ["game", "bracket"]), (cup, ["places", None, "champion"])]:
        page = visit(run, "#show", width, scheme=scheme)
        page.emulate_media(reduced_motion="reduce")
        expect(page.locator("#show-heading")).not_to_be_empty()
        for screen in screens:
            press(page, "Space", screen or "game")
            assert not screen or serious_violations(page) == []


@pytest.mark.slow
def test_no_result_is_drawn_while_the_page_is_still_loading(final, visit, tmp_path):
    html = (final.folder / "report.html").read_text()
    (tmp_path / "part.html").write_text(html[: html.index("</main>")])
    assert visit(tmp_path / "part.html", "#show").locator("body").inner_text() == ""

    # A reload in the middle of a game has to unpack it again, which here never ends.
    stuck = html.replace("await unpackedChunk(", "await new Promise(() => {}, ")
    (tmp_path / "stuck.html").write_text(stuck.replace("currentState().step ?? 0", "1"))
    text = visit(tmp_path / "stuck.html", "#show").locator("#presentation").inner_text()
    assert final.standings.player[0] not in text


@pytest.mark.slow
def test_the_shows_games_are_on_a_page_that_has_room_for_no_others(final, monkeypatch):
    monkeypatch.setattr(game_list, "_MAX_GAMES", 5)
    html = report_page.render(Summary(SavedRun(final.folder)), more_moves=0)
    data, chunk = unpacked(html)
    played = set(re.findall(r'data-game="(\d+)"', html))
    assert (len(played), {str(game[0]) for game in data["games"]}) == (5, set(chunk["games"]))
    assert played == set(chunk["games"])


def show_of(run):
    summary = Summary(run)
    layout = layout_of(summary)
    return show.of(run, layout, leaderboard.rows(summary, layout))


def test_the_game_is_the_closest_one_that_the_winner_won():
    results = iter([(1, 0), (1, 0), (0, 1), (1, 0)])
    margins = iter([9, 2, 1, 5])
    run = SimulatedRun(
        RoundRobin(4), ["a", "b"], lambda p: next(results)[:: 1 if p[0] == "a" else -1]
    )

    def scores(players, points):
        margin = next(margins)
        return tuple(margin * each for each in points)

    [game] = show_of(saved(run, scores=scores)).games
    assert dict(zip(game.players, game.scores, strict=True)) == {"a": 2, "b": 0}


def test_a_top_two_who_never_met_each_get_a_game():
    run = saved(SimulatedRun(Gauntlet(2, frozenset({"p01", "p03"})), names(5), by_name))
    assert [(step.screen, step.heading) for step in show_of(run).steps[1:]] == [
        ("places", "3rd place"),
        ("game", "Still in the race: p00"),
        ("game", "Still in the race: p02"),
        ("champion", "The result"),
    ]


def test_players_who_share_first_place_are_all_kept_for_the_end():
    presented = show_of(saved(SimulatedRun(RoundRobin(2), names(3), drawn)))
    assert (presented.places, len(presented.steps)) == ([], 3)


def test_the_places_of_a_large_field_start_with_one_step_for_the_lowest(monkeypatch):
    monkeypatch.setattr(show, "_LAST_PLACE_ALONE", 4)
    presented = show_of(saved(SimulatedRun(RoundRobin(1), names(6), by_name)))
    assert [(row.place, step) for row, step in presented.places] == [(3, 3), (4, 2), (5, 1), (6, 1)]


def test_an_incomplete_run_has_no_show():
    assert not show_of(saved(SimulatedRun(RoundRobin(2), names(3), by_name), [1])).steps
