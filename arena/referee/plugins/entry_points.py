"""Entry points, read so that one package's damaged metadata cannot hide the others."""

from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata


def entry_points(
    group: str, distributions: Iterable[metadata.Distribution] | None = None
) -> list[tuple[metadata.Distribution, metadata.EntryPoint]]:
    """Return a group's entry points in these packages, or in all that are installed."""
    found: dict[tuple[str, str], tuple[metadata.Distribution, metadata.EntryPoint]] = {}
    for package in metadata.distributions() if distributions is None else distributions:
        with suppress(Exception):
            for point in package.entry_points.select(group=group):
                # Of two copies, the first on sys.path is the one in use.
                key = package.name.lower().replace("_", "-"), point.name
                found.setdefault(key, (package, point))
    return list(found.values())
