"""Frog Finder as a careful Minesweeper player would play it."""

from random import Random

from arena.frogfinder import Move, Square, View, guess, shoot

# Some squares, and how many hidden enemy frogs are among them.
Clue = tuple[set[Square], int]


class Deducer:
    """Guesses what the numbers prove, and otherwise takes a safe, informative shot."""

    plays = ("frogfinder",)

    def choose_move(self, view: View, rng: Random) -> Move:
        frogs, unknown, clues = deduce(view)
        if frogs:
            return guess(min(frogs))

        # A square is as risky as the worst clue about it. One that is proved empty is in none.
        risk = dict.fromkeys(view.open_squares, 0.0)
        for squares, hidden in clues:
            for square in squares:
                risk[square] = max(risk[square], hidden / len(squares))

        # A shot tells us something only if it has unknown neighbors.
        insight = {square: len(unknown.intersection(view.neighbors(square))) for square in risk}
        useful = [square for square in risk if insight[square] and risk[square] < 0.1]
        if useful:
            return shoot(max(useful, key=lambda square: (insight[square], rng.random())))
        harmless = [square for square in risk if insight[square] and square not in unknown]
        if harmless:
            return shoot(rng.choice(harmless))

        # No safe shot can help, and a wrong guess costs less than a dead frog.
        return guess(max(risk, key=lambda square: (risk[square], rng.random())))


def deduce(view: View) -> tuple[set[Square], set[Square], list[Clue]]:
    """Return the proved frogs, the squares still in doubt, and the clues about those."""
    unknown = set(view.open_squares) - view.missed
    clues = [(set(unknown), view.frogs_to_find)]
    known_frogs = view.my_frogs | view.enemy_revealed
    for square, count in view.counts.items():
        around = view.neighbors(square)
        clues.append((unknown.intersection(around), count - len(known_frogs.intersection(around))))

    # A clue with no frogs left clears its squares, which may leave another with no choice.
    for squares, hidden in clues:
        if hidden == 0:
            unknown -= squares
    clues = [(squares & unknown, hidden) for squares, hidden in clues if hidden]
    frogs = {frog for squares, hidden in clues if len(squares) == hidden for frog in squares}
    return frogs, unknown, clues
