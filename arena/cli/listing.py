from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from importlib.metadata import Distribution

_Row = tuple[str, "Distribution", str]
_LARGEST_LISTED_FAMILY = 5


@click.command("list")
def command() -> None:
    """List the installed strategies and games."""
    from arena.players import installed
    from arena.players.finding import definitions
    from arena.report.terminal import console, print_table
    from arena.results.wording.layout import Column
    from arena.text import one_line

    def about(package: "Distribution", key: str) -> str:
        return one_line("".join(package.metadata.get_all(key, [])))

    strategies = installed.strategies()
    tables = {
        ("Strategies", "Strategy"): [
            (
                installed.shortest_name(each, strategies),
                each.distribution,
                definitions.summary_of(each),
            )
            for each in strategies
        ],
        ("Games", "Game"): list(_games()),
    }
    for (title, kind), rows in tables.items():
        columns = {
            "Package": [about(package, "Name") for _, package, _ in rows],
            "Version": [about(package, "Version") for _, package, _ in rows],
            "Summary": [summary or about(package, "Summary") for _, package, summary in rows],
        }
        names = Column(kind, [one_line(name) for name, _, _ in rows], is_text=True)
        print_table(console(), title, [names], [Column(*each, True) for each in columns.items()])


def _games() -> Iterator[_Row]:
    """Give a large family such as `openspiel:*` one row, and load none of its games."""
    from arena.referee.plugins import games

    offered = games.providers()
    sizes = Counter(name.partition(":")[0] for name, _ in offered)
    listed = set()
    for name, package in offered:
        family = name.partition(":")[0]
        if sizes[family] <= _LARGEST_LISTED_FAMILY:
            yield name, package, games.summary(name)
        elif family not in listed:
            listed.add(family)
            yield f"{family}:*", package, f"{sizes[family]} games, such as {name}."
