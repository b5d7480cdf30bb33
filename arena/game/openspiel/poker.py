"""OpenSpiel's poker games, read from its text, with only the cards that the viewer may see."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from arena.game import Picture
from arena.game.openspiel.poker_table import FACE_DOWN, Place, Table, as_svg, in_words

_RANKS = "23456789TJQK"  # A small deck ends with the king.
_SUITS = {"s": "♠", "h": "♥", "d": "♦", "c": "♣"}


class _Deal(NamedTuple):
    """One hand as the referee sees it. The lists have an item for each seat."""

    cards: Sequence[Sequence[str]]
    stakes: Sequence[int]
    board: Sequence[str] = ()
    number: int = 0
    """Where a game has several hands, which of them this is."""
    just_ended: "_Deal | None" = None
    """The hand before, if its last move has also dealt this one."""


def _rank(number: int, seats: int) -> str:
    """The small games have one more rank than they have seats."""
    return _RANKS[number - seats - 1].replace("T", "10")


def _kuhn(state: Any, seats: int) -> _Deal:
    """The history has a card for each seat, and then 1 for each bet and 0 for each pass."""
    history = state.history()
    bets = history[seats:]
    stakes = [1 + sum(bets[seat::seats]) for seat in range(seats)]
    return _Deal([[_rank(card, seats)] for card in history[:seats]], stakes)


def _leduc(state: Any, seats: int) -> _Deal:
    """The board's card is negative until it is dealt. Between two hands, there are no stakes."""
    has_suits = not state.get_game().get_parameters().get("suit_isomorphism")

    def cards(number: int) -> list[str]:
        if number < 0:
            return []
        return [_rank(number // 2, seats) + "♠♥"[number % 2] if has_suits else _rank(number, seats)]

    text = str(state)
    board, *hands = map(cards, map(int, re.findall(r"Cards .*: (.*)", text)[0].split()))
    antes = re.search(r"\[Ante: ([\d ]+)\]", state.observation_string(0))
    stakes = list(map(int, antes[1].split())) if antes else [0] * seats
    hand = re.match(r"Hand number: (\d+)", text)
    return _Deal(hands, stakes, board, int(hand[1]) + 1 if hand else 0)


def _named(letters: str) -> list[str]:
    """Read cards such as `Ks7d`."""
    found = re.findall("(.)([shdc])", letters)
    return [rank.replace("T", "10") + _SUITS[suit] for rank, suit in found]


def _universal(state: Any, seats: int) -> _Deal:
    text = str(state)
    *hands, board = map(_named, re.findall(r"(?m)^(?:P\d+ Cards:|BoardCards)(.*)", text))
    return _Deal(hands, list(map(int, re.findall(r"P\d+: (\d+)", text))), board)


def _repeated(state: Any, seats: int) -> _Deal:
    whole, finished = json.loads(str(state)), state.acpc_hand_histories()
    hand, last = json.loads(whole["current_universal_poker_json"]), None
    if finished:
        seated = list(map(int, re.findall(r"Player(\d+)", finished[-1])))
        chairs = [seated.index(seat) if seat in seated else -1 for seat in range(seats)]
        last = _hand(json.loads(whole["prev_universal_poker_json"]), chairs, len(finished))
    if last and state.is_terminal():
        return last
    deal = _hand(hand, list(map(state.player_to_seat, range(seats))), len(finished) + 1)
    return deal if hand["betting_history"] else deal._replace(just_ended=last)


def _hand(hand: Mapping[str, Any], chairs: Sequence[int], number: int) -> _Deal:
    """A seat with no chips left has the chair -1."""
    return _Deal(
        [_named(hand["player_hands"][chair]) if chair >= 0 else [] for chair in chairs],
        [hand["player_contributions"][chair] if chair >= 0 else 0 for chair in chairs],
        _named(hand["board_cards"]),
        number,
    )


POKERS: Mapping[str, Callable[[Any, int], _Deal]] = {
    "kuhn_poker": _kuhn,
    "leduc_poker": _leduc,
    "repeated_leduc_poker": _leduc,
    "universal_poker": _universal,
    "repeated_poker": _repeated,
}


class Dealer:
    """Follows one game's bets, and draws its table."""

    def __init__(self, game: str, seats: Sequence[str]) -> None:
        self._read = POKERS[game]
        self._seats = seats
        self._shows_board = game != "repeated_poker"  # OpenSpiel does not tell its players.
        self._has_one_hand = not game.startswith("repeated")
        self._bets: dict[int, str] = {}
        self._caption = ""

    def note(self, seat: int, move: str, has_dealt: bool) -> None:
        """Note a move, and whether cards were dealt after it."""
        self._caption = move.rpartition("=")[2]
        if move != "Continue":
            self._bets[seat] = self._caption
        if has_dealt:
            folds = {each: bet for each, bet in self._bets.items() if bet == "Fold"}
            self._bets = folds if self._has_one_hand else {}

    def picture(self, state: Any, viewer: int | None) -> Picture:
        deal, places = self._read(state, len(self._seats)), []
        if viewer is None:  # A seat must see its new cards, since it may be a person's turn.
            deal = deal.just_ended or deal
        for seat, name in enumerate(self._seats):
            cards = [card if viewer in (None, seat) else FACE_DOWN for card in deal.cards[seat]]
            places.append(Place(name, tuple(cards), deal.stakes[seat], self._bets.get(seat, "")))
        board = tuple(deal.board) if viewer is None or self._shows_board else ()
        table, chapter = Table(tuple(places), board), f"hand {deal.number}" if deal.number else ""
        return Picture(self._caption, in_words(table), svg=as_svg(table), chapter=chapter)
