"""The docstrings of the public functions: their examples, and their parameters."""

import doctest
import inspect
import re
import shutil

import pandas as pd
import pytest

import arena
from arena.frogfinder import position
from driving import ROOT

NAMES = ["check_game", "combine", "duel", "load", "play_game", "ratings", "run", "sprt", "tune"]
FUNCTIONS = [*(getattr(arena, name) for name in NAMES), position]


def test_every_public_function_is_listed_here():
    assert [name for name in arena.__all__ if inspect.isfunction(getattr(arena, name))] == NAMES


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_parameter_is_explained(function):
    explained = re.findall(r"(?m)^    (\w+): ", inspect.getdoc(function))
    assert explained == list(inspect.signature(function).parameters)


@pytest.mark.slow
@pytest.mark.parametrize("function", FUNCTIONS)
def test_the_example_gives_what_it_shows(function):
    shutil.copytree(ROOT / "results/example", "results/example")
    names = {"arena": arena, "pd": pd, **function.__globals__, "__name__": "__main__"}
    [example] = doctest.DocTestFinder().find(function, globs=names)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed
