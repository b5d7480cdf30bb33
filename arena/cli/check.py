import click

from arena.cli import options


@click.command("check")
@click.argument("player")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@options.game
@options.seed
@options.config
@options.isolation
def command(
    player: str,
    strict: bool,
    game: str | None,
    seed: str | None,
    config: str | None,
    isolation: str | None,
) -> None:
    """Say whether a strategy is fit to submit, or a game to play.

    PLAYER is an installed strategy, file.py[:Class], a wheel, a folder, a zip file or a
    command. Given a tournament file, this checks every player and estimates the run's length.
    Given a game's file, it tests the game with random moves.
    """
    import secrets
    from pathlib import Path

    from arena.authoring.checks import printing
    from arena.authoring.checks.game import check_game_file, is_game_file
    from arena.authoring.checks.player import check_player, save_evidence
    from arena.authoring.checks.tournament import check_tournament
    from arena.players.bot_file import is_bot_file
    from arena.report import terminal
    from arena.report.listener import ReportListener
    from arena.tournament.config.author_file import default_config

    out, listener = terminal.console(), ReportListener()
    if player.lower().endswith(".toml") and not is_bot_file(Path(player)):
        tournament = check_tournament(player, seed, isolation, listener, game)
        printing.print_tournament_check(out, tournament, strict)
        tournament.mistakes.raise_any()
        raise click.exceptions.Exit(0 if tournament.passes(strict) else 1)

    settings = config or default_config(game)
    if is_game_file(player):
        findings = check_game_file(player, seed, settings, isolation, listener)
        is_fit = printing.print_game_check(out, player, findings, strict)
        raise click.exceptions.Exit(0 if is_fit else 1)

    seed = seed or secrets.token_hex(10)
    again = ["arena", "check", player, "--seed", seed]
    if strict:
        again.append("--strict")
    for flag, value in (("--game", game), ("--config", config), ("--isolation", isolation)):
        again += [flag, value] if value else []
    check = check_player(player, seed, settings, isolation, listener, game)
    printing.print_findings(out, check, strict)  # First, since saving can fail.
    saved = save_evidence(check, listener)
    printing.print_conclusion(
        out, check, strict, saved, again, is_game_named=bool(game or settings)
    )
    raise click.exceptions.Exit(0 if check.tryout.passes(strict) else 1)
