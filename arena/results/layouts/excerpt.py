"""The reports of an author's feedback, which has only one player's games."""

from arena.formats.excerpt import Excerpt
from arena.results.layouts.base import Layout
from arena.results.summary import Summary


def layout(kind: Excerpt, summary: Summary) -> Layout:
    return Layout(
        f"These are only the games of {kind.player}, so nobody has a place here.",
        "",
        [],
        description="one author's feedback",
    )
