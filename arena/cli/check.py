import click

from arena.cli import options


@click.command("check")
@click.argument("player")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@options.seed
@options.config
@options.isolation
def command(
    player: str, strict: bool, seed: str | None, config: str | None, isolation: str | None
) -> None:
    """Say whether a strategy is fit to submit.

    PLAYER is an installed strategy, file.py[:Class] or a wheel. Given a tournament file, this
    checks the whole field and estimates the run's length.
    """
    from arena.checks import check, check_tournament
    from arena.report import terminal

    out = terminal.console()
    if player.lower().endswith(".toml"):
        fit = check_tournament.check_field(out, player, strict, seed, isolation)
    else:
        fit = check.check_player(out, player, strict, seed, config, isolation)
    raise click.exceptions.Exit(0 if fit else 1)
