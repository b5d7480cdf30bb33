"""A game's own colors, drawings and chapters, and names and numbers as the page shows them."""

from urllib.parse import quote, unquote

import pytest

import arena
from driving import NASTY, strategy, tournament
from in_process import processes
from own_games import save
from report.page.browsing import expect, style

pytestmark = [pytest.mark.slow, pytest.mark.processes("none")]

ARABIC = "فريق النجوم"
# The addresses are files that do not exist. `visit` fails a test on any request, error or alert.
HOSTILE = (
    "<script>alert(1)</script><image href='a.png' onerror='alert(2)'/><use href='b.svg#c'/>"
    "<style>@import 'd.css'; text { fill: url(e.svg) }</style>"
    f"<foreignObject><img src='f.png' onerror='alert(3)'></foreignObject></svg>{NASTY}"
)
DISCS = f"""\
from arena.game import Cell, Picture, SimpleGame


class Discs(SimpleGame):
    perfect_information = True
    colors = ("blue", "#ffd700")

    def __init__(self, rng):
        self.turn = 0

    def legal_moves(self):
        return [0] if self.turn < 6 else []

    def play(self, move):
        self.turn += 1
        self.to_move = self.turn % 2

    def scores(self):
        return 380 * (self.turn // 2) / 9, -124 * (self.turn // 6)

    def picture(self, seat):
        grid = [[Cell("B", "blue disc", 0), Cell("Y", "yellow disc", 1), Cell(".")]]
        drawing = (
            "<svg width='40' height='20'><rect width='40' height='20' fill='red'/>"
            "<text data-seat='0'>first</text><text>R & D\\x01</text>" + {HOSTILE!r}
        )
        chapter = ["start", {NASTY!r}, "end", "end"][self.turn // 2]
        return Picture(grid=grid, svg=drawing if self.turn == 3 else "", chapter=chapter)
"""


@pytest.fixture(scope="module")
def discs(tmp_path_factory):
    home = tmp_path_factory.mktemp("discs")
    players = "Ann=random", {"strategy": "random", "name": ARABIC}
    players += (strategy(str(home / "ida_berg"), top="import tensorflowx") | {"name": "Ida"},)
    document = tournament(*players, game=save(DISCS, str(home / "discs.py")), isolation="none")
    with processes("none"):
        results = arena.run(document, out=home / "run", workers=1)
    [first] = results.games.query("player_1 == 'Ann'").game
    return results, f"#game={first}"


def test_pieces_have_the_games_colors_on_a_neutral_board(discs, visit, width):
    page = visit(*discs, width)
    blue, yellow = (page.locator(f"#board [title='{c} disc'] span") for c in ("blue", "yellow"))
    assert [
        style(disc, name) for disc in (blue, yellow) for name in ("backgroundColor", "color")
    ] == [
        "rgb(0, 0, 255)",
        "rgb(255, 255, 255)",
        "rgb(255, 215, 0)",
        "rgb(0, 0, 0)",
    ]
    assert style(page.locator("#score .swatch").first, "backgroundColor") == "rgb(0, 0, 255)"
    assert style(page.locator("#board .cell").last, "backgroundColor") == "rgb(230, 232, 235)"


def test_a_drawing_replaces_the_grid_and_can_neither_run_nor_load_anything(discs, visit):
    results, place = discs
    page = visit(results, f"{place}&move=3")
    expect(page.locator("#drawing")).to_be_visible()
    expect(page.locator("#board")).to_be_hidden()
    pixel = page.locator("#drawing").evaluate("""async (image) => {
        await image.decode();
        const canvas = document.createElement("canvas").getContext("2d");
        canvas.drawImage(image, 0, 0);
        return [...canvas.getImageData(30, 15, 1, 1).data];
    }""")
    assert pixel == [255, 0, 0, 255]
    source = unquote(page.locator("#drawing").get_attribute("src"))
    assert (">Ann</text>" in source, "alert" in source) == (True, False)
    assert page.locator("img, image, foreignObject").count() == 1
    page.keyboard.press("ArrowRight")
    expect(page.locator("#board")).to_be_visible()


def test_chapters_are_text_and_a_replay_jumps_between_them(discs, visit):
    page = visit(*discs)
    expect(page.locator("#chapters option")).to_have_text(["start", NASTY, "end"])
    for key, move in [("]", 2), ("]", 4), ("]", 4), ("[", 2)]:
        page.keyboard.press(key)
        expect(page.locator("#caption")).to_contain_text(f"Move {move} of 6")
    page.get_by_label("Chapter").select_option("end")
    expect(page.locator("#caption")).to_contain_text(
        f"end Move 4 of 6, \u2068{ARABIC}\u2069: plays 0"
    )


def test_the_graph_has_each_seats_score_and_a_click_on_it_jumps(discs, visit):
    page = visit(*discs)
    expect(page.locator("#graph small")).to_have_text(["126.67", "-124"])
    heights = page.locator("#graph .line").evaluate_all("all => all.map(p => p.getBBox().height)")
    assert heights == pytest.approx([92 * 126.67 / 250.67, 92 * 124 / 250.67], abs=0.01)
    page.locator("#graph svg").click()
    expect(page.locator("#caption")).to_contain_text("Move 3 of 6")


def lefts(locator, *texts):
    """Return where on the screen each of these texts starts. They must be on one line."""
    return locator.evaluate(
        """(node, texts) => texts.map(text => {
            const own = [...node.childNodes].find(child => child.data?.includes(text));
            const range = new Range();
            range.setStart(own, own.data.indexOf(text));
            range.setEnd(own, own.data.indexOf(text) + 1);
            return range.getBoundingClientRect().left;
        })""",
        texts,
    )


def test_scores_are_rounded_and_an_arabic_name_does_not_reorder_them(discs, visit, width):
    page = visit(discs[0], "#player=Ann&show=losses", width)
    page.add_style_tag(content="* { white-space: nowrap !important }")
    game = page.locator("#own-games a")
    expect(game).to_contain_text(f"lost from seat 2 against \u2068{ARABIC}\u2069, -124 to 126.67.")
    places = lefts(game, ARABIC, "-124", "124 to", "to 126")
    assert places == sorted(places)
    page.evaluate(f"location.hash = 'player={quote(ARABIC)}'")
    expect(page.locator("#player-title")).to_have_text(ARABIC)
    assert f"\u2068{ARABIC}\u2069" in page.locator(".headline").text_content()


def test_a_missing_library_is_named(discs, visit, width):
    text = visit(discs[0], width=width).locator("#forfeits").inner_text()
    assert ("No module named 'tensorflowx'" in text, "ida_berg" in text) == (True, False)


def test_connect_four_has_red_and_yellow_discs_in_numbered_columns(visit):
    document = tournament("random", "b=random", game="openspiel:connect_four", isolation="none")
    results = arena.run(document, workers=1)
    page = visit(results, "#game=1&move=2", 390)
    column = int(results.moves([1]).move[0])
    expect(page.locator("#board .cell").nth(35 + column)).to_have_attribute("title", "red disc")
    assert "".join(page.locator("#board .label").all_inner_texts()) == "0123456"
    discs = [page.locator(f"#board [title='{color} disc'] svg") for color in ("red", "yellow")]
    assert [style(disc, "fill") for disc in discs] == ["rgb(255, 0, 0)", "rgb(255, 215, 0)"]
    expect(page.locator("#graph")).to_be_hidden()
