"""Replays, and their addresses."""

import re
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

import arena
from driving import NASTY, require, strategy, tournament, unpacked
from report.page.browsing import expect

pytestmark = [pytest.mark.slow, pytest.mark.processes("none")]


def frogs(page, meaning):
    """Return the names of the squares that show this."""
    cells = page.locator("#board .cell").evaluate_all("cells => cells.map(cell => cell.title)")
    return {
        f"{chr(65 + i % 12)}{12 - i // 12}" for i, title in enumerate(cells) if title == meaning
    }


def expect_address(page, place):
    expect(page).to_have_url(re.compile(f"report.html#?{re.escape(place)}$"))


def opened(page):
    expect(page.locator("#replay")).to_be_visible()
    return page


def play(game, *players, out=None, **settings):
    players = players or ("random", {"strategy": "random", "name": "other"})
    return arena.run(
        tournament(*players, game=game, isolation="none", workers=1, **settings), out=out
    )


@pytest.fixture(scope="module")
def kuhn(tmp_path_factory):
    return play("openspiel:kuhn_poker", out=tmp_path_factory.mktemp("kuhn"))


def test_a_game_opens_steps_and_switches_views(cup, visit):
    page = opened(visit(cup, "#game=1"))
    deal = {seat: set(own.square) for seat, own in cup.setups([1]).groupby("seat")}
    moves = cup.moves([1])
    assert [frogs(page, f"hidden {seat} frog") for seat in deal] == list(deal.values())

    page.keyboard.press("ArrowRight")
    page.get_by_label("Next move").click()
    expect(page.locator("#caption")).to_contain_text(
        f"Move 2 of {len(moves)}, deducer: {moves.move[1]}"
    )
    page.get_by_role("button", name="red", exact=True).click()
    for ply in range(0, len(moves) + 1, 15):
        page.locator("#ply").fill(str(ply))
        assert frogs(page, "hidden blue frog") == set()
        assert frogs(page, "hidden red frog") == deal["red"] - set(moves.square[:ply])
    page.keyboard.press("Home")
    page.keyboard.press("v")
    assert [frogs(page, f"hidden {seat} frog") for seat in deal] == [set(), deal["blue"]]

    page.keyboard.press("End")
    assert frogs(page, "found red frog") == set(moves.query("outcome == 'found'").square)
    last = moves.iloc[-1]
    assert page.locator("#score b").all_inner_texts() == [str(last.score_1), str(last.score_2)]
    expect(page.locator("#caption")).to_contain_text("deducer wins")
    page.keyboard.press("Escape")
    expect(page.locator("#replay")).to_be_hidden()
    expect_address(page, "")


def test_the_address_holds_the_game_the_move_and_the_view(cup, visit):
    page = visit(cup, width=390)
    page.locator("#ranking").get_by_role("link", name="deducer").click()
    page.get_by_role("link", name="Game 4 ").click()
    for _ in range(3):
        page.get_by_label("Next move").click()
    page.get_by_role("button", name="red", exact=True).click()
    expect_address(page, "game=4&move=3&view=red")
    board = page.locator("#board").inner_html()

    page.locator("#replay").get_by_text("Copy link").click()
    expect(page.locator("#replay")).to_contain_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == page.url
    page.reload()
    expect(page.locator("#caption")).to_contain_text("Move 3 of")
    assert page.locator("#board").inner_html() == board

    page.go_back()
    expect(page.locator("#replay")).to_be_hidden()
    expect(page.locator("#player-title")).to_have_text("deducer")
    page.go_forward()
    expect(page.locator("#caption")).to_contain_text("Move 3 of")
    page.get_by_role("button", name="Close").click()
    expect_address(page, "player=deducer")
    page.go_back()
    expect(page.locator("#ranking")).to_be_visible()

    page = visit(cup, copied[copied.index("#") :])
    expect(page.locator("#caption")).to_contain_text("Move 3 of")
    assert page.locator("#board").inner_html() == board


def test_a_held_key_does_not_flood_the_history(kuhn, visit):
    page = opened(visit(kuhn, "#game=1", stop_clock=True))
    changes = page.evaluate("""() => {
        let changes = 0;
        navigation.addEventListener("currententrychange", () => changes++);
        for (let n = 0; n < 221; n++) (n % 2 ? back : forward).click();
        return changes;
    }""")
    assert 0 < changes < 100  # Safari's limit.
    page.clock.run_for(11_000)
    expect_address(page, "game=1&move=1")


@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("game=999", "There is no such game on this page, which has 24 games."),
        ("game=1&move=9999&view=green", "deducer wins, "),
        ("game=1&move=%&view=deducer", "Before the first move"),
        ("player=<img%20src=x>", "This run has no player named <img src=x>."),
        ("player=deducer&opponent=constructor&show=toString", "no player named constructor"),
    ],
)
def test_an_odd_address_gets_an_answer(cup, visit, place, text):
    expect(visit(cup, f"#{place}").get_by_text(text).locator("visible=true")).to_have_count(1)


def test_the_view_follows_a_player_from_game_to_game_whatever_its_seat(cup, visit):
    page = visit(cup, f"#player=deducer&opponent={quote(NASTY, '')}")
    page.locator("#own-games a").first.click()
    page.get_by_role("button", name="blue", exact=True).click()
    page.get_by_role("button", name="Next game").click()
    expect_address(page, "game=4&move=0&view=red")
    page.keyboard.press("Escape")
    page.get_by_label("Find a player or a game number").fill("7")
    page.keyboard.press("Enter")
    expect_address(page, "game=7&move=0&view=blue")
    page.get_by_role("button", name="referee").click()
    page.get_by_role("button", name="Previous game").click()
    expect(page).not_to_have_url(re.compile("game=7|view"))


def test_it_plays_at_the_chosen_speed_and_pauses_and_stops_at_the_end(cup, visit):
    page = opened(visit(cup, "#game=1", stop_clock=True))
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(1900)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    expect_address(page, "game=1&move=3")
    page.get_by_label("Speed").select_option("2")
    page.locator("#title").press("+")
    page.keyboard.press("Space")
    page.clock.run_for(1550)
    expect_address(page, "game=1&move=13")
    page.locator("#ply").fill(str(cup.games.moves[0] - 2))
    page.get_by_label("Next move").click()
    page.keyboard.press("Space")
    page.clock.run_for(700)
    expect(page.locator("#caption")).to_contain_text("deducer wins")
    expect(page.locator("#play")).to_have_text("Play")


def test_the_page_behind_does_not_scroll_and_the_backdrop_closes_the_replay(cup, visit, width):
    page = opened(visit(cup, "#game=1", width, height=600))
    assert page.evaluate("replay.scrollWidth <= replay.clientWidth")
    page.mouse.move(2, 300)
    page.mouse.wheel(0, 400)
    page.locator("#title").click()
    assert page.evaluate("[scrollY, replay.open]") == [0, True]
    page.mouse.click(2, 300)
    expect(page.locator("#replay")).to_be_hidden()


def test_users_text_stays_text_and_the_seed_stays_out(cup, visit):
    page = visit(cup)
    expect(page.locator("h1")).to_have_text(NASTY)
    page.locator("#ranking").get_by_role("link", name=NASTY).click()
    expect(page.locator("#player-title")).to_have_text(NASTY)
    page.get_by_role("link", name="Game 2 won").click()
    expect(page.locator("#caption")).to_contain_text("<script>alert(1)</script>")
    assert page.locator("img[src]").count() == 0
    html = (cup.folder / "report.html").read_text()
    assert "secret" not in html + str(unpacked(html))


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """`a` forfeits whenever it is in the first seat."""
    home = tmp_path_factory.mktemp("three")
    players = strategy(str(home / "a"), move="assert view.seat"), "random", "z=random"
    game = "openspiel:kuhn_poker(players=3)"
    return play(game, *players, games_per_pair=6, format="swiss", rounds=1, out=home / "run")


def test_a_forfeit_among_three_has_one_score_and_explains_the_penalty(three, visit, width):
    last = three.moves().groupby("game").last()
    games = three.games[three.games.game.isin(last.index[last.score_1 > 0])]  # The stand-in won.
    game = games.query("player_1 == 'a'").iloc[0]
    page = visit(three, f"#game={game.game}", width)
    expect(page.locator("#caption")).to_contain_text("Move 1 failed (error): a raised")
    items = ["a forfeits (error)", "1. a (stand-in): ", f"2. {game.player_2}: "]
    expect(page.locator("#moves li")).to_contain_text(items)
    page.keyboard.press("End")
    assert page.locator("#score b").all_inner_texts()[0] == "-2"
    expect(page.locator("#caption")).to_contain_text(re.compile("a -2.*As the penalty, a gets the"))


def test_a_table_of_three_names_all_three_and_no_seat_reads_as_a_place(three, visit, width):
    page = visit(three, width=width)
    page.locator(".match").click()
    expect(page.locator("#player-title")).to_have_text(
        re.compile(r"^\w+, \w+ and \w+ at one table$")
    )
    page.reload()
    expect(page.locator("#player-title a")).to_have_count(3)
    page.locator("#player-title").get_by_role("link", name="a", exact=True).click()
    game = three.games.query("player_1 == 'a'").iloc[0]
    expect(page.locator("#own-games li", has_text=f"Game {game.game} ")).to_contain_text(
        f"took 3rd place with -2, from seat 1. {game.player_2} had {game.score_2:g} and "
    )


def test_each_seat_of_three_sees_only_its_own_card(three, visit):
    page = opened(visit(three, "#game=1"))
    cards = re.findall(r"has (\w+) and", page.locator("#position").inner_text())
    for seat, card in enumerate(cards):
        page.keyboard.press("v")
        seen = re.findall(r"has (\S+) and", page.locator("#position").inner_text())
        assert seen == ["?"] * seat + [card] + ["?"] * (2 - seat)
    assert len(set(cards)) == 3


def test_the_openings_moves_are_marked(visit):
    page = visit(play("openspiel:tic_tac_toe", "random", "b=random", openings=2), "#game=1")
    expect(page.locator("#moves li").nth(1)).to_contain_text(re.compile(r"2\. \w+ \(opening\)"))
    expect(page.locator("#moves li").nth(2)).not_to_contain_text("opening")


def test_a_run_ranked_by_score_plots_scores_and_its_replay_hides_a_pending_move(visit):
    players = "defector", "grudger", "tit_for_tat"
    page = visit(play("prisoners_dilemma", *players, rules={"turns": 30}))
    expect(page.locator("#statistics thead")).to_contain_text("Mean score, with its 95% interval")
    expect(page.locator("#statistics tbody tr").last).to_contain_text("34.00 to 34.00")
    expect(page.locator("#ranking .deciding").last).to_have_text("34.00")
    page.locator("#statistics summary").click()
    dots = page.locator("#statistics circle").evaluate_all(
        "all => all.map(c => c.cx.baseVal.value)"
    )
    assert dots[0] == dots[1] > dots[2]
    expect(page.locator("[data-pair='0,1']")).to_contain_text("90.00")
    page.locator("[data-pair='2,0']").click()
    page.locator("#own-games a").first.click()
    opened(page).keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text("defector: chooses D")
    page.get_by_role("button", name="second", exact=True).click()
    expect(page.locator("#caption")).to_contain_text("defector: has chosen")
    page.keyboard.press("ArrowRight")
    assert page.locator("#board .cell:not(.plain)").all_inner_texts() == ["D", "C"]
    expect(page.locator("#board .label").first).to_have_text("defector")


def test_it_works_in_firefox(cup, tmp_path):
    from marionette_driver import Keys, Wait
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(not program and "this test needs firefox on the PATH")
    options = {"port": 0, "headless": True, "gecko_log": str(tmp_path / "firefox.log")}
    firefox = Marionette(bin=program, workspace=str(tmp_path), **options)

    def until(selector, text):
        wait = Wait(firefox, timeout=20)
        wait.until(lambda _: text in firefox.find_element("css selector", selector).text)

    try:
        firefox.start_session()
        firefox.navigate((cup.folder / "report.html").as_uri() + "#player=deducer")
        until("#own-games", "Game 4")
        firefox.find_element("partial link text", "Game 4").click()
        until("#caption", "Before the first move")
        firefox.find_element("id", "moves").send_keys(Keys.ARROW_RIGHT, "v")
        assert firefox.get_url().endswith("#game=4&move=1&view=red")
        firefox.refresh()
        until("#caption", f"deducer: {cup.moves([4]).move[0]}")
        assert len(firefox.find_elements("css selector", "#board [title='hidden red frog']")) == 5
        firefox.find_element("id", "close").click()
        until("#player-title", "deducer")
    finally:
        firefox.cleanup()


def test_notes_are_text_beside_their_move_and_a_seat_sees_only_its_own(visit):
    Path("talker.py").write_text(
        "def choose_move(view, note):\n"
        f"    note(depth=len(view.history), says={NASTY!r})\n"
        "    return view.legal_moves[0]\n"
    )
    page = opened(visit(play("frogfinder", "talker.py", "random"), "#game=2&move=3"))
    expect(page.locator("#printed pre")).to_have_text(f"depth: 2\nsays: {NASTY}")
    expect(page.locator('#moves [data-ply="1"] .printed')).to_have_text(f"depth: 0 · says: {NASTY}")
    page.get_by_role("button", name="blue", exact=True).click()
    expect(page.locator("#printed")).to_be_hidden()
    expect(page.locator("#moves .printed")).to_have_count(0)
