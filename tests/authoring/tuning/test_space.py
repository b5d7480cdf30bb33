import pytest

from arena.authoring.tuning.space import Choices, Range, checked_space, parse_params
from arena.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x=0.3:0.7", Range(0.3, 0.7)),
        ("x=-2:5", Range(-2, 5)),
        ("x = 0:1.0", Range(0.0, 1.0)),
        ("x=1e-3:1e-1", Range(0.001, 0.1)),
        ("x=fast, deep", Choices(("fast", "deep"))),
        ("x=1,2.5,None,true,False,'7',1", Choices((1, 2.5, None, True, False, "7"))),
        ("x=a:b,c:d", Choices(("a:b", "c:d"))),
    ],
)
def test_a_param_keeps_the_types_that_were_typed(text, expected):
    assert repr(checked_space(parse_params([text]))) == repr({"x": expected})


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["x=0.7:0.3"], '"x": its range from 0.7 to 0.3 is reversed'),
        (["x=1:1"], "has one value"),
        (["x=0:1e999"], "within the limit"),
        (["x=a,a"], "two different choices"),
        (["x=0:1", "x=0:2"], "given twice"),
        (["my x=0:1"], "cannot be the name of an argument"),
        *(([text], "write a range") for text in ["x", "x=5", "x=1:", "x=a:b", "x=1:2:3", "x=a,"]),
        (["x=0,3:0,7"], "write a range"),
        (["x=[0.3,0.7]"], "write a range"),
    ],
)
def test_a_bad_param_is_refused_with_the_cause(texts, message):
    with pytest.raises(InputError, match=message):
        checked_space(parse_params(texts))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "needs params"),
        ({"x": 3}, "give a range as a tuple"),
        ({"x": ("a", "b")}, "Give choices as a list"),
        ({"x": (float("nan"), 1)}, "within the limit"),
        ({"x": [object(), 1]}, "must hold only text"),
    ],
)
def test_so_is_a_bad_value_from_python(given, message):
    with pytest.raises(InputError, match=message):
        checked_space(given)
