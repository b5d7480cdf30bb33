"""What `Results` shows of itself, in a notebook and at a prompt."""

from collections.abc import Sequence
from html import escape

import pandas as pd

from arena.results.summary import Summary
from arena.results.wording import caveats, shown_standings
from arena.results.wording.format_layouts import layout_of
from arena.results.wording.layout import Column


def as_text(summary: Summary) -> str:
    return "\n".join(
        part if isinstance(part, str) else part.to_string(index=False) for part in _parts(summary)
    )


def as_html(summary: Summary) -> str:
    body = "".join(
        f"<p>{escape(part)}</p>" if isinstance(part, str) else part.to_html(index=False)
        for part in _parts(summary)
    )
    # Jupyter would typeset the text between two dollar signs, as in two players' names.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _parts(summary: Summary) -> list[str | pd.DataFrame]:
    layout = layout_of(summary)
    standings = [*shown_standings.keys(summary, layout), *shown_standings.columns(summary, layout)]
    return [
        summary.title,
        *filter(None, [caveats.missing_players(summary.run.spec)]),
        f"{layout.headline} {layout.certainty}".strip(),
        *layout.caveats,
        _frame([column for column in standings if not column.is_optional]),
        " ".join(shown_standings.notes(summary, layout)),
        *layout.small_print,
        _frame(shown_standings.seat_columns(summary)),
    ]


def _frame(columns: Sequence[Column]) -> pd.DataFrame:
    return pd.DataFrame({column.header.replace("\n", " "): column.cells for column in columns})
