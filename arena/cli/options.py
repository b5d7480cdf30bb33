"""The options that several commands share. Their values are checked where the API's are."""

from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from arena.organizing.publishing.pseudonyms import Hidden

seed = click.option(
    "--seed", metavar="SEED", help="A number or text. The default is a random secret."
)
config = click.option(
    "--config",
    metavar="FILE",
    help="Take the game, rules and limits of this tournament file. The default is arena.toml, if "
    "this folder has one.",
)
game = click.option(
    "--game",
    metavar="NAME",
    help="A game's .py file, or one of the games in arena list. The default is the one in "
    "--config, or else frogfinder.",
)
played_game = click.option(
    "--game",
    "game_file",
    metavar="FILE",
    help="The game's .py file as it was played, if Arena does not find it. Its code will run.",
)
openings = click.option(
    "--openings",
    metavar="N|FILE",
    help="Begin each pair of games with N random moves, or with a line of this book.",
)
paired = click.option(
    "--paired", is_flag=True, default=None, help="Play each deal from both seats."
)
workers = click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="The default is one for each core."
)
isolation = click.option(
    "--isolation",
    metavar="MODE",
    help="sandbox, process or none. The default is the sandbox, where there is one.",
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
out = click.option(
    "--out", metavar="DIR", help="A new or empty folder for the run, in place of results/."
)
site = click.option(
    "--out",
    metavar="DIR",
    required=True,
    help="A new or empty folder, or one that was published into before.",
)
names = click.option(
    "--names", is_flag=True, help="Show the real names. By default, submissions get pseudonyms."
)
anonymous = click.option(
    "--anonymous", is_flag=True, help="Give pseudonyms to your own players too, but not baselines."
)
quiet = click.option("--quiet", is_flag=True, help="Show no progress.")


def with_default_config(given: dict[str, Any]) -> dict[str, Any]:
    """A duel that is resumed keeps its own settings."""
    from arena.tournament.config.author_file import default_config

    if given["config"] or given.get("resume"):
        return given
    return {**given, "config": default_config(given["game"])}


def hidden(names: bool, anonymous: bool) -> "Hidden | None":
    """Return whose names these two flags hide, or `None` if neither is given."""
    if names and anonymous:
        raise click.UsageError("--names and --anonymous are opposites. Give one of them.")
    from arena.organizing.publishing.pseudonyms import Hidden

    if anonymous:
        return Hidden.ALL_BUT_BASELINES
    return Hidden.NOBODY if names else None
