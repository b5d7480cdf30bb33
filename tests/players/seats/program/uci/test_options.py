import pytest

from arena.players.player import PlayerSpec
from arena.players.seats.program.uci.options import Options, searches_by_the_clock
from arena.referee.seat import Forfeit

DECLARED = [
    "option name Skill Level type spin default 20 min 0 max 20",
    "option name Threads type spin default 2 min 1 max 8\r",
    "option name Use NNUE type check default true",
    "option name UCI_Chess960 type check default false",
    "option name Pruning type combo default Always var Always var Fail High",
    "option name Clear Hash type button",
    "option name EvalFile type string default <empty>",
]


def test_params_are_set_as_the_engine_spells_them():
    params = {"depth": 3, "skill_level": 0, "Use NNUE": False, "Pruning": "fail high"}
    options = Options(DECLARED, {**params, "Clear Hash": True, "EvalFile": "a b.nnue"})
    assert options.commands.replace("setoption name ", "").splitlines() == [
        "Threads value 1",
        "Skill Level value 0",
        "Use NNUE value false",
        "Pruning value Fail High",
        "Clear Hash",
        "EvalFile value a b.nnue",
    ]


def test_an_engine_has_one_thread_unless_its_params_say_more():
    assert [Options(DECLARED, params).threads for params in ({}, {"threads": 4})] == [1, 4]


@pytest.mark.parametrize(
    ("params", "reason"),
    [
        ({"Skil Level": 1}, 'has no option "Skil Level". Did you mean "Skill Level"?'),
        ({"Depth": 1}, 'Did you mean "depth"?'),
        ({"movetime": 100}, "Set its time under [limits]"),
        ({"depth": 0}, 'needs "depth" to be a whole number from 1, not 0'),
        ({"Skill Level": 21}, "a whole number from 0 to 20, not 21"),
        ({"Skill Level": True}, "a whole number from 0 to 20, not true"),
        ({"Use NNUE": "no"}, 'true or false, not "no"'),
        ({"Pruning": "Never"}, '"Always" or "Fail High", not "Never"'),
        ({"EvalFile": "a\nquit"}, "one line of text"),
        ({"UCI_Chess960": True}, "false in standard chess"),
    ],
)
def test_a_param_that_the_engine_cannot_take_is_refused(params, reason):
    with pytest.raises(Forfeit) as refusal:
        Options(DECLARED, params)
    assert reason in refusal.value.reason


def test_only_an_engine_with_no_fixed_search_goes_by_the_clock():
    specs = [PlayerSpec(protocol="uci", params=params) for params in ({"Hash": 1}, {"nodes": 9})]
    assert list(map(searches_by_the_clock, [*specs, PlayerSpec()])) == [True, False, False]
