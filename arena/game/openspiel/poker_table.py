"""A poker table, as a drawing and in words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

FACE_DOWN = "?"
_WIDTH, _HEIGHT = 640, 480
_CARD_WIDTH, _CARD_STEP = 60, 66


class Place(NamedTuple):
    seat: str
    cards: tuple[str, ...]
    stake: int
    """What it has put in the pot."""
    bet: str
    """Its last move in this round, if it has made one."""


class Table(NamedTuple):
    places: tuple[Place, ...]
    board: tuple[str, ...]


def in_words(table: Table) -> str:
    hands = [
        f"{seat} has {' '.join(cards)}" + (f" and has put in {stake:,}" if stake else "")
        for seat, cards, stake, _ in table.places
        if cards
    ]
    board = f" The board is {' '.join(table.board)}." if table.board else ""
    return f"{'; '.join(hands)}.{board}"


@lru_cache(1024)  # The small games have few positions.
def as_svg(table: Table) -> str:
    """Half of the seats sit along the near side, and the others follow clockwise."""
    seats = len(table.places)
    near = (seats + 1) // 2
    parts = [
        '<rect x="6" y="6" width="628" height="468" rx="90" fill="#17643c" stroke="#5b3a1e" '
        'stroke-width="12"/>'
    ]
    for seat, place in enumerate(table.places):
        count, index = (near, near - 1 - seat) if seat < near else (seats - near, seat - near)
        room = (_WIDTH - 80) / count
        scale = min(1, room / max(200, _CARD_STEP * len(place.cards) + 10))
        x, y = 40 + room * (index + 0.5), 384 if seat < near else 96
        faded = ' opacity=".5"' if place.bet == "Fold" or not place.cards else ""
        parts.append(
            f'<g transform="translate({x:.0f} {y}) scale({scale:.2f})"{faded}>'
            f"{_place(seat, place)}</g>"
        )
    parts.append(f'<g transform="translate({_WIDTH // 2} {_HEIGHT // 2})">{_middle(table)}</g>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" fill="#fff" '
        f'font-family="system-ui,sans-serif" text-anchor="middle">{"".join(parts)}</svg>'
    )


def _middle(table: Table) -> str:
    """Draw the board, with the pot to its right."""
    pot = sum(place.stake for place in table.places)
    left, x = (-80, _CARD_STEP * len(table.board) // 2 + 10) if table.board else (0, 0)
    text = f'<text x="{x}" y="8" font-size="26" font-weight="bold">Pot {pot:,}</text>'
    return f'<g transform="translate({left} 0)">{_cards(table.board)}</g>{text if pot else ""}'


def _place(seat: int, place: Place) -> str:
    stake = " · ".join(filter(None, [place.bet, f"stake {place.stake:,}" if place.stake else ""]))
    return (
        f'<text y="-52" font-size="22" font-weight="bold" data-seat="{seat}">{place.seat}</text>'
        f'{_cards(place.cards)}<text y="66" font-size="20" fill="#ffe28a">{stake}</text>'
    )


def _cards(cards: Sequence[str]) -> str:
    """Draw a row of cards around the origin."""
    middle = (len(cards) - 1) / 2
    return "".join(_card(card, _CARD_STEP * (n - middle)) for n, card in enumerate(cards))


def _card(card: str, x: float) -> str:
    outline = f'<rect x="{x - _CARD_WIDTH / 2:g}" y="-41" width="{_CARD_WIDTH}" height="82" rx="7"'
    if card == FACE_DOWN:
        return f'{outline} fill="#27477f" stroke="#fff" stroke-width="3"/>'
    rank, color = card.rstrip("♠♥♦♣"), "#c4161c" if card[-1] in "♥♦" else "#111"
    lines = [(14, 42, rank)] if rank == card else [(-5, 32, rank), (30, 34, card[-1])]
    face = "".join(f'<text x="{x:g}" y="{y}" font-size="{n}">{text}</text>' for y, n, text in lines)
    return f'{outline}/><g font-weight="bold" fill="{color}">{face}</g>'
