"""The command line. A command imports what it needs when it runs, so that `--help` is quick."""

import click

import arena
from arena.cli import (
    check,
    duel,
    export,
    kit,
    ladder,
    listing,
    new,
    new_game,
    play,
    publish,
    replay,
    report,
    run,
    serve,
    submit,
    tune,
)
from arena.cli.exits import Program


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(arena.__version__, prog_name="arena")
def program() -> None:
    """Bot tournaments that you can trust.

    To hold one, start with `arena run`. To write a strategy, start with `arena new`. For a game
    of your own, start with `arena new-game`.
    """


_FOR_ORGANIZERS = run, new_game, kit, publish, ladder, serve, listing, report, export
for _module in (*_FOR_ORGANIZERS, replay, new, check, duel, tune, play, submit):
    program.add_command(_module.command)
