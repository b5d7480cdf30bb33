"""The CSS colors that a game may give. Nothing else gets into the page's style sheet."""

import re

# The named colors of CSS Color Module Level 4.
_NAMES = """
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
NAMES = frozenset(_NAMES.split())
_NUMBER = r"-?(?:\d+\.)?\.?\d+(?:%|deg)?"
_COLOR = re.compile(
    rf"#(?:[\da-f]{{3,4}}|[\da-f]{{6}}|[\da-f]{{8}})"
    rf"|(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch))\( *{_NUMBER}(?:[ ,/]+{_NUMBER}){{2,3}} *\)",
    re.ASCII,
)
EXAMPLES = '"navy", "#1e90ff" or "rgb(30 144 255)"'


def is_color(text: object) -> bool:
    return isinstance(text, str) and (text.lower() in NAMES or bool(_COLOR.fullmatch(text.lower())))


def named_by_seats(seats: tuple[str, ...]) -> tuple[str, ...]:
    """Return the seats' names if they are all colors, as in `("black", "white")`."""
    names = tuple(seat.lower() for seat in seats)
    return names if NAMES.issuperset(names) else ()
