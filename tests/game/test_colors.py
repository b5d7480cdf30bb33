"""A game's own colors."""

from types import SimpleNamespace

import pytest

from arena.errors import ArenaError
from arena.game import Cell, Picture
from arena.game.colors import is_color, own_colors
from arena.report import board
from own_games import MATCHES, game_from


@pytest.mark.parametrize(
    "text",
    ["Navy", "#1E90ff", "#abc8", "rgb(1, 2, 3)", "hsl(20deg 50% 50% / .5)", "oklch(0.7 .1 90)"],
)
def test_a_css_color_is_accepted(text):
    assert is_color(text)


@pytest.mark.parametrize(
    "text",
    ["blak", "#12", "url(a.png)", "red; } body {", "red</style>", "rgb(var(--a) 1 1)", "#fff\n", 3],
)
def test_nothing_else_is(text):
    assert not is_color(text)


@pytest.mark.parametrize(
    ("colors", "message"),
    [
        ('"red"', "a color for each of its 2 seats"),
        ('["red"]', "a color for each of its 2 seats"),
        ('["red", "url(x)"]', r"has 'url\(x\)' in colors, which is not a CSS color such as"),
    ],
)
def test_a_game_with_bad_colors_is_refused(colors, message):
    with pytest.raises(ArenaError, match=message):
        game_from(MATCHES, more=f"colors = {colors}\n")


def test_an_attribute_that_is_only_called_colors_gives_no_colors():
    assert own_colors(SimpleNamespace(seats=("a", "b"), colors=6)) == ()
    pegs = {"self.left = rng": "self.colors = ['red', 'blue']; self.left = rng"}
    assert own_colors(game_from(MATCHES, pegs)) == ()


@pytest.mark.parametrize(
    ("setting", "styles"),
    [
        ("pass", ["bold red", "bold dodger_blue1"]),
        ('seats = "blue", "red"', ["bold dodger_blue1", "bold red"]),
        ('colors = "black", "gold"', ["bold", "bold yellow4"]),
    ],
)
def test_the_terminal_draws_no_piece_in_another_color_than_its_own(setting, styles):
    game = game_from(MATCHES, more=f"{setting}\n")
    picture = Picture(grid=[[Cell("x", seat=0), Cell("o", seat=1)]])
    text = board.picture_text(board.in_terminal_colors(game, picture))
    assert [span.style for span in text.spans] == styles
