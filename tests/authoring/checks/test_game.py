"""`arena.check_game` finds each broken promise in the docs' example game."""

import pytest

import arena
from driving import code_blocks

AFTER_APPLY = "def apply(self, move, apply=Heap.apply):\n    move = apply(self, move)\n    {}\n"
AFTER_APPLY += "    return move\nHeap.apply = apply"
BEFORE_APPLY = "Heap.apply = lambda self, move, apply=Heap.apply: {}"
NEWS = "Heap.news_for = lambda self, seat: {}"
PICTURE = "Heap.picture = lambda self, seat: {}"
BUGS = {
    "Matches.seats = ('solo',)": "seats must be 2 to 8",
    "Matches.rules = {'heaps': {1}}": "set is not plain data",
    "Matches.worst_score = 0.5": "below its worst_score",
    "Matches.move_columns = {'left': 'int64'}": "move_details",
    "Matches.move_columns = {'n': 'int64'}; Heap.move_details = lambda self: ['x']": "column n",
    "Matches.move_columns = {'score_2': 'int64'}": "as Arena does: score_2",
    "Matches.seats = 'ab'": "seats as a tuple",
    "Matches.tags = 'heaps'": "tags as a tuple",
    "Matches.seats = 'win', 'draw'": "an outcome in seats.csv",
    "Heap.apply_turn = None": "must wrap its state",
    "Matches.setup_rows = lambda self, setup: [(2,)]": "with a seat",
    "Matches.setup_rows = lambda self, setup: [(0, setup)]": "setup_rows",
    "Matches.start = lambda self, rng, n=iter(range(10, 99)): Heap(next(n))": "other than rng",
    "Matches.restore = lambda self, setup: Heap(21)": "not the same again after restore",
    "Matches.colors = 'red', 'blak'": "'blak' in colors",
    "Heap.to_move = 2": "has no seat 2",
    NEWS.format("{'legal_moves': []}"): "no legal_moves",
    NEWS.format("{'legal_moves': [1, 2, 3]}"): "which is in legal_moves",
    NEWS.format("{'legal_moves': [1], 'end': Termination.FINISHED}"): "type Termination",
    NEWS.format("{'legal_moves': [1], 'n': next(count)}"): "other than rng",
    BEFORE_APPLY.format("apply(self, str(int(move)))"): "must raise IllegalMove for ''",
    BEFORE_APPLY.format("apply(self, move or '1')"): "accepts ''",
    BEFORE_APPLY.format("setattr(self, 'caption', move) or apply(self, move)"): "is changed by",
    BEFORE_APPLY.format("int(apply(self, move))"): "return the move as text",
    AFTER_APPLY.format("self.left, self.termination = 9, None"): "does not end",
    AFTER_APPLY.format("self.scores = 0, float('nan')"): "finite number",
    AFTER_APPLY.format("self.scores = 0, 1, 2"): "3 scores for 2 seats",
    AFTER_APPLY.format("self.termination = self.termination and 'over'"): "FINISHED or MOVE_LIMIT",
    PICTURE.format("'|' * self.left"): "must return a Picture",
    PICTURE.format("Picture(grid=[['x']])"): "Cell objects",
    PICTURE.format("Picture(grid=[[Cell('x', seat=2)]])"): "whose seat does not",
    PICTURE.format("Picture(grid=[[Cell('x', fill='ligth')]])"): "the fill 'ligth', which",
    PICTURE.format("Picture(chapter=4)"): "chapter as text",
    PICTURE.format("Picture(svg='<circle/>')"): "a whole <svg> element",
    PICTURE.format("Picture(grid=[[Cell('x')]], rows=[1])"): "label with text",
    PICTURE.format("Picture(grid=[[Cell('x')]], rows='ab')"): "label all rows",
    PICTURE.format("Picture(grid=[[Cell('x')]], columns='ab')"): "likewise its columns",
    PICTURE.format("Picture(grid=[[Cell('x')], []])"): "different lengths",
    PICTURE.format("Picture(grid=[[Cell('long')]])"): "over three characters",
    PICTURE.format("Picture(grid=[[Cell('x')]], focus=(0, 1))"): "focus outside",
}


def matches(bug=""):
    found = {}
    imports = "import itertools; from arena.game import Cell; count = itertools.count()"
    exec(f"{code_blocks('docs/reference/games.md', 'python')[0]}\n{imports}\n{bug}", found)
    return found["Matches"]()


@pytest.mark.parametrize("bug", BUGS, ids=BUGS.values())
def test_a_broken_promise_is_named(bug):
    with pytest.raises(arena.ArenaError, match=f"^The game Matches .*{BUGS[bug]}"):
        arena.check_game(matches(bug), max_moves=50)


def test_the_message_has_a_seed_that_shows_the_bug_in_one_game():
    game = matches(AFTER_APPLY.format("assert self.setup != 20"))
    with pytest.raises(arena.ArenaError, match="after 0 moves") as caught:
        arena.check_game(game)
    seed = int(str(caught.value).partition("seed=")[2].partition(",")[0])
    assert isinstance(caught.value.__cause__, AssertionError)
    arena.check_game(game, games=seed)
    with pytest.raises(arena.ArenaError, match="AssertionError"):
        arena.check_game(game, games=1, seed=seed)


def test_another_kind_of_class_or_no_games_is_a_mistake():
    with pytest.raises(ValueError, match="a game is a name, a file, or a subclass"):
        arena.check_game(dict)
    with pytest.raises(ValueError, match="games must be"):
        arena.check_game(matches(), games=0)
