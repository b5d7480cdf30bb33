from collections import Counter
from typing import TypeVar

import click

T = TypeVar("T")


@click.command("list")
def command() -> None:
    """List the installed strategies and games."""
    from arena.players import installed
    from arena.plugins import games
    from arena.report.terminal import console, print_table
    from arena.results.columns import Column
    from arena.text import one_line

    strategies = installed.strategies()
    tables = {
        ("Strategies", "Strategy"): [
            (installed.shortest_name(o, strategies), o.distribution) for o in strategies
        ],
        ("Games", "Game"): _by_family(games.providers()),
    }
    for (title, kind), rows in tables.items():
        names = Column(kind, [one_line(name) for name, _ in rows], is_text=True)
        about = [
            Column(
                header,
                [one_line("".join(package.metadata.get_all(key, []))) for _, package in rows],
                True,
            )
            for header, key in (("Package", "Name"), ("Version", "Version"), ("Summary", "Summary"))
        ]
        print_table(console(), title, [names], about)


def _by_family(games: list[tuple[str, T]]) -> list[tuple[str, T]]:
    """Give a large family such as `openspiel:*` one row."""
    sizes = Counter(name.partition(":")[0] for name, _ in games)
    rows = {}
    for name, package in games:
        family = name.partition(":")[0]
        rows[f"{family}:* ({sizes[family]} games)" if sizes[family] > 10 else name] = package
    return list(rows.items())
