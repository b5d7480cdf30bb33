"""`#show`: a complete run as the steps of a presentation, with a close game before each result."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.report.page.leaderboard import Row, by_place
from arena.results.storage.saved_run import Outcome, SavedRun
from arena.results.wording.layout import Layout, Round, ShownMatch
from arena.text import listed, ordinal

_MOST_MATCHES_A_ROUND = 32
_LAST_PLACE_ALONE = 40  # The places below are revealed together.


class Step(NamedTuple):
    screen: str
    """One of "bracket", "places", "game" and "champion"."""
    heading: str
    news: str = ""
    game: Outcome | None = None


class BracketMatch(NamedTuple):
    """A match of the bracket, with the steps that reveal its parts."""

    match: ShownMatch
    sides_from: Sequence[int]
    result_from: int


class Show(NamedTuple):
    steps: Sequence[Step] = ()
    bracket: Sequence[tuple[str, Sequence[BracketMatch]]] = ()
    places: Sequence[tuple[Row, int]] = ()
    """Each player below the top two, with the step that reveals its place."""

    @property
    def games(self) -> list[Outcome]:
        """The games that it plays, with the most important one first."""
        return [step.game for step in reversed(self.steps) if step.game]


def of(run: SavedRun, layout: Layout, ranking: Sequence[Row]) -> Show:
    if not run.is_complete or sum(row.place is not None for row in ranking) < 2:
        return Show()
    show = _knockout(run, layout.rounds) if layout.is_bracket else _countdown(run, ranking)
    return show._replace(steps=[*show.steps, Step("champion", "The result", layout.headline)])


def _knockout(run: SavedRun, rounds: Sequence[Round]) -> Show:
    """The step after the final's game is the champion's."""
    rounds = [each for each in rounds if len(each.matches) <= _MOST_MATCHES_A_ROUND]
    steps, known_from = [Step("bracket", "The bracket")], dict[str, int]()
    matches: dict[str, list[BracketMatch]] = {each.title: [] for each in rounds}
    in_order = list(rounds)
    if rounds[-1].is_for_third_place:
        in_order.insert(-1, in_order.pop())
    for each in in_order:
        for match in each.matches:
            names = [side.player for side in match.sides]
            sides_from = [known_from.get(name, 0) for name in names]
            if match.games:
                winner = next(side.player for side in match.sides if side.has_won)
                game = _closest(run, winner, *set(names) - {winner})
                steps.append(Step("game", each.title, game=game))
                known_from |= dict.fromkeys(names, len(steps))
                steps.append(Step("bracket", each.title, _result(match, run.spec.rank_by)))
            matches[each.title].append(BracketMatch(match, sides_from, known_from.get(names[0], 0)))
    return Show(steps[:-1], bracket=list(matches.items()))


def _result(match: ShownMatch, rank_by: str) -> str:
    winner, loser = sorted(match.sides, key=lambda side: not side.has_won)
    measure = " in mean score" if rank_by == "score" else ""
    result = f"{winner.result} to {loser.result}{measure}{f' ({match.note})' if match.note else ''}"
    return f"{winner.player} wins the match against {loser.player}, {result}."


def _countdown(run: SavedRun, ranking: Sequence[Row]) -> Show:
    """Second place is revealed with first, which it would give away."""
    first, second, *_ = ranking
    lower = [tied for tied in by_place(ranking) if tied[0].place not in (1, second.place)]
    alone = [tied for tied in lower if (tied[0].place or 0) <= _LAST_PLACE_ALONE]
    steps, places = [Step("places", "The ranking", "From last place to first")], []
    if rest := [row for tied in lower[len(alone) :] for row in tied]:
        places += [(row, len(steps)) for row in rest]
        steps.append(Step("places", "The ranking", f"Places {rest[0].place} to {rest[-1].place}"))
    for tied in reversed(alone):
        places[:0] = [(row, len(steps)) for row in tied]
        names = listed([row.player for row in tied], most=4)
        steps.append(Step("places", f"{ordinal(tied[0].place or 0)} place", names))
    leaders = sum(row.place in (1, second.place) for row in ranking)
    if game := _closest(run, first.player, second.player):
        heading = "The top two" if leaders == 2 else f"Two of the top {leaders}"
        steps.append(Step("game", heading, game=game))
    else:  # They never met. The order of their names tells nothing.
        for name in sorted([first.player, second.player]):
            steps.append(Step("game", f"Still in the race: {name}", game=_closest(run, name)))
    return Show(steps, places=places)


def _closest(run: SavedRun, winner: str, *losers: str) -> Outcome | None:
    """Prefer a game with no forfeit, then one that agrees with the result, then a narrow one."""

    def dullness(game: Outcome) -> tuple[float, ...]:
        points = dict(zip(game.players, game.points, strict=True))
        scores = dict(zip(game.players, game.scores, strict=True))
        rivals = [name for name in points if points[name] != points[winner]]  # And no partners.
        margin = min((abs(scores[winner] - scores[name]) for name in rivals), default=0)
        disagrees = any(points[name] >= points[winner] for name in losers)
        return len(game.forfeits), disagrees, -points[winner], margin, -game.moves, game.game

    return min(run.outcomes_with([winner, *losers]), key=dullness, default=None)
