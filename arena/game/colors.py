"""The CSS colors that a game may give. Nothing else gets into the page's style sheet."""

import re
from collections.abc import Sequence

from arena.game.protocol import Game

# The named colors of CSS Color Module Level 4.
_NAMES_AS_TEXT = """
    aliceblue antiquewhite aqua aquamarine azure beige bisque black blanchedalmond blue blueviolet
    brown burlywood cadetblue chartreuse chocolate coral cornflowerblue cornsilk crimson cyan
    darkblue darkcyan darkgoldenrod darkgray darkgreen darkgrey darkkhaki darkmagenta darkolivegreen
    darkorange darkorchid darkred darksalmon darkseagreen darkslateblue darkslategray darkslategrey
    darkturquoise darkviolet deeppink deepskyblue dimgray dimgrey dodgerblue firebrick floralwhite
    forestgreen fuchsia gainsboro ghostwhite gold goldenrod gray green greenyellow grey honeydew
    hotpink indianred indigo ivory khaki lavender lavenderblush lawngreen lemonchiffon lightblue
    lightcoral lightcyan lightgoldenrodyellow lightgray lightgreen lightgrey lightpink lightsalmon
    lightseagreen lightskyblue lightslategray lightslategrey lightsteelblue lightyellow lime
    limegreen linen magenta maroon mediumaquamarine mediumblue mediumorchid mediumpurple
    mediumseagreen mediumslateblue mediumspringgreen mediumturquoise mediumvioletred midnightblue
    mintcream mistyrose moccasin navajowhite navy oldlace olive olivedrab orange orangered orchid
    palegoldenrod palegreen paleturquoise palevioletred papayawhip peachpuff peru pink plum
    powderblue purple rebeccapurple red rosybrown royalblue saddlebrown salmon sandybrown seagreen
    seashell sienna silver skyblue slateblue slategray slategrey snow springgreen steelblue tan teal
    thistle tomato turquoise violet wheat white whitesmoke yellow yellowgreen
"""
_NAMES = frozenset(_NAMES_AS_TEXT.split())
_NUMBER = r"-?(?:\d+\.)?\.?\d+(?:%|deg)?"
_COLOR = re.compile(
    rf"#(?:[\da-f]{{3,4}}|[\da-f]{{6}}|[\da-f]{{8}})"
    rf"|(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch))\( *{_NUMBER}(?:[ ,/]+{_NUMBER}){{2,3}} *\)",
    re.ASCII,
)


def is_color(text: object) -> bool:
    if not isinstance(text, str):
        return False
    return text.lower() in _NAMES or bool(_COLOR.fullmatch(text.lower()))


def mistake_in_colors(game: Game) -> str:
    """There may be spare colors, since the rules may decide the number of seats."""
    colors, seats = game.colors, len(game.seats)
    if not isinstance(colors, list | tuple) or 0 < len(colors) < seats:
        return f"has colors = {colors!r}, but that must be a color for each of its {seats} seats"
    examples = '"navy", "#1e90ff" or "rgb(30 144 255)"'
    for color in colors:
        if not is_color(color):
            return f"has {color!r} in colors, which is not a CSS color such as {examples}"
    return ""


def own_colors(game: Game) -> Sequence[str]:
    """Return none if they are unusable. A game's `colors` may be something else, like a rule."""
    return () if mistake_in_colors(game) else game.colors[: len(game.seats)]


def named_by_seats(seats: Sequence[str]) -> Sequence[str]:
    """Return the seats' names if they are all colors, as in `("black", "white")`."""
    names = [seat.lower() for seat in seats]
    return names if _NAMES.issuperset(names) else ()
