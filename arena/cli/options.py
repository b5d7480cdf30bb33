"""The options that several commands share. Their values are checked where the API's are."""

import click

seed = click.option(
    "--seed", metavar="SEED", help="A number or text. The default is a random secret."
)
config = click.option(
    "--config", metavar="FILE", help="Take the game, rules and limits of this tournament file."
)
game = click.option(
    "--game", metavar="NAME", help="One of the games in arena list. The default is frogfinder."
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
    help="sandbox, process or none. The default is the strongest here.",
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
anonymous = click.option(
    "--anonymous", is_flag=True, help="Show pseudonyms in place of all names but the baselines'."
)
quiet = click.option("--quiet", is_flag=True, help="Show no progress.")
