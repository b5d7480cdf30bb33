"""The reports of an author's feedback, which has only one player's games."""

from arena.results.summary import Summary
from arena.results.wording.layouts.base import Layout
from arena.tournament.formats.excerpt import Excerpt


def layout(kind: Excerpt, summary: Summary) -> Layout:
    return Layout(
        f"These are only the games of {kind.player}, so nobody has a place here.",
        "",
        [],
        description="one author's feedback",
    )
