"""What a program is sent."""

from dataclasses import asdict, dataclass
from enum import Enum
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.frogfinder import View
from arena.game import PlainObserver
from arena.players.seats.program.lines import data_lines, unescape
from arena.players.seats.program.messages import Messages
from arena.referee.conditions import Conditions, Limits
from arena.referee.plugins.games import find_game


def messages_for(name, rules=None, params=None, **limits):
    game = find_game(name, rules)
    conditions = Conditions(name, game.rules, Limits(**limits), "none", "1")
    return game, Messages(conditions, game, params or {})


def parsed(message):
    return {name: rest for name, *rest in (s.split("\t") for s in message.decode().splitlines())}


class Suit(Enum):
    HEARTS = "hearts"


@dataclass
class Card:
    rank: int
    suit: Suit


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        (True, "x→true"),
        (None, "x"),
        ([], "x"),
        ("", "x→"),
        (1.0, "x→1.0"),
        ("a\tb\nc\\d\re", r"x→a\tb\nc\\d\re"),
        (["a\tb", "c"], r"x→a\tb→c"),
        ([1, None, False, "a"], "x→1→→false→a"),
        ({"a": 1, "b\n": 2}, r"x.a→1|x.b\n→2"),
        ({"a": True, "b": False}, "x.a→true|x.b→false"),
        ({3: "c", "d\t": {"e": None}}, r"x.3→c|x.d\t.e"),
        ([[1, 2], (), {"a": 3}, 4], "x.0→1→2|x.1|x.2.a→3|x.3→4"),
        (frozenset({10, 9, 200}), "x→9→10→200"),
        (np.eye(2, dtype=int), "x.0→1→0|x.1→0→1"),
        (Card(7, Suit.HEARTS), "x.rank→7|x.suit→hearts"),
    ],
)
def test_each_kind_of_value_has_its_lines(value, lines):
    assert data_lines({"x": value}) == lines.replace("→", "\t").replace("|", "\n") + "\n"


@given(st.lists(st.text("a\\\t\n\rtn "), min_size=1))
def test_any_text_stays_one_field_and_can_be_read_back(texts):
    [line] = data_lines({"x": texts}).splitlines()
    assert [unescape(field) for field in line.split("\t")[1:]] == texts


def test_a_games_first_message_has_the_seat_the_seed_the_rules_and_the_params():
    _, messages = messages_for("frogfinder", params={"depth": 3})
    lines = messages.start(2**40 + 7, 1).decode().splitlines()
    assert lines[:5] == [
        "protocol\t1",
        "game\tfrogfinder",
        "seat\tblue",
        "seed\t7",
        "rules.size\t12",
    ]
    assert lines[-2:] == ["params.depth\t3", "arena\t1\tstart"]


def members(view):
    """Describe a view of Frog Finder the slow way, from its public members."""
    sets = "my_frogs", "my_revealed", "enemy_revealed", "missed"
    lists = {name: sorted(getattr(view, name)) for name in sets}
    lists |= {"open_squares": view.open_squares, "legal_moves": view.legal_moves}
    lists["history"] = [
        f"{move} {outcome}" + f" {count}" * (count is not None)
        for _, move, outcome, count in view.history
    ]
    singles = "color", "frogs_to_find", "my_score", "opponent_score"
    lists |= {name: [getattr(view, name)] for name in singles}
    lists |= {f"counts.{square}": [count] for square, count in view.counts.items()}
    lists |= {f"rules.{name}": [value] for name, value in asdict(view.rules).items()}
    return {f"view.{name}": list(map(str, values)) for name, values in lists.items()}


@pytest.mark.parametrize("rules", [{"size": 10, "max_moves": 60}, {"size": 4, "frogs": 2}])
def test_each_message_has_every_data_member_of_frog_finders_view(rules):
    for seed in range(4):
        game, messages = messages_for("frogfinder", rules)
        rng, seat = Random(seed), seed % 2
        state, other = game.start(rng), messages_for("frogfinder", rules)[1]
        messages.start(0, seat), other.start(0, 1 - seat)
        while state.termination is None:
            mover = messages if state.to_move == seat else other
            sent = parsed(mover.move(state.news_for(state.to_move), None))
            assert sent == {**members(mover.view), "time_limit": ["1.0"], "arena": sent["arena"]}
            state.apply(rng.choice(sent["view.legal_moves"]))
        last = parsed(messages.end(state.news_for(seat)))
        assert last == {**members(messages.view), "arena": [str(messages.last_id), "end"]}
    public = {n for n, member in vars(View).items() if isinstance(member, property) and n[0] != "_"}
    assert {name.split(".")[1] for name in last if "." in name} == public


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("prisoners_dilemma", {"view.legal_moves": ["C", "D"], "view.rules.turns": ["200"]}),
        ("openspiel:tic_tac_toe", {"view.observation": [r"...\n...\n..."]}),
        ("pig", {"view.legal_moves": ["roll", "-bank"]}),
    ],
)
def test_other_games_need_no_code_for_programs(game, expected, pig):
    game, messages = messages_for(game)
    messages.start(0, 0)
    state = game.start(Random(0))
    assert parsed(messages.move(state.news_for(state.to_move), None)).items() >= expected.items()


def test_a_view_that_is_not_plain_data_must_be_described():
    class Observer(PlainObserver):
        def observe(self, news):
            return SimpleNamespace(legal_moves=[1], board=object(), _secret=5)

    _, messages = messages_for("frogfinder")
    messages.observer = Observer()
    with pytest.raises(TypeError, match=r"type object. Give .* describe\(view\)"):
        messages.end(None)
    messages.observer.describe = lambda view: {"board": "empty"}
    assert messages.end(None) == b"view.board\tempty\narena\t1\tend\n"
