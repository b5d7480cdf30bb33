"""`arena replay --debug`: feed a recorded game to a player's present code."""

from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path

from arena.authoring.debugging.program import require_own_protocol, run_program, write_input
from arena.authoring.debugging.strategy import run_strategy
from arena.errors import ArenaError, InputError, error_prefix
from arena.players.finding.definitions import CodeReader
from arena.players.pipeline import Intake
from arena.players.player import Player, Runnable, require_runnable
from arena.players.resolve import resolve
from arena.players.seats.pool import host_config
from arena.players.seats.program.messages import Messages
from arena.players.spec_paths import Rivals, must_exist, split_class
from arena.players.submissions import resolve_again
from arena.referee import replay
from arena.referee.record import Record
from arena.report.listener import ReportListener
from arena.results.storage import folders
from arena.results.storage.run_spec import RunSpec
from arena.results.storage.saved_run import SavedRun
from arena.runner import isolation
from arena.sandbox.host.debugger import IF_TRUSTED
from arena.sandbox.host.script import Script, Turn
from arena.sandbox.launches import REFUSAL
from arena.sandbox.runtimes import Runtime
from arena.text import suggest
from arena.tournament.config.settings import parse_player
from arena.tournament.formats.blocks import Pairing


def debug_game(
    run: SavedRun,
    record: Record,
    given: str,
    ply: int | None,
    input_file: str | None = None,
    profile: bool = False,
    unconfined: bool = False,
) -> int:
    """Run the player on the user's terminal, or write its input. Return the exit status.

    In an author's feedback, `given` is the author's own copy. In a run, it is a player's name.
    """
    spec = run.spec
    name = spec.owner or given
    if name not in record.players:
        raise InputError(
            f'"{name}" did not play in game {record.game}. {suggest(name, record.players)}'
        )
    seat = record.players.index(name)
    with run.game_errors():
        turns, last_news = _turns(run, record, seat)
    opening = [turn.news for turn in turns if turn.ply <= record.opening]
    turns = _with_time_left(turns[len(opening) :], record, seat)
    if ply and ply not in [turn.ply for turn in turns]:
        nearest = sorted(turns, key=lambda turn: abs(turn.ply - ply))[:2]
        plies = ", ".join(str(turn.ply) for turn in nearest)
        raise InputError(f"Move {ply} was not {name}'s. The nearest that were: {plies or 'none'}.")

    seed = spec.seed_of(name, Pairing(record.game, record.round_number, record.players))
    forfeit = record.forfeit_of(seat)
    script = Script(seed, seat, opening, turns, last_news, ply, forfeit.detail if forfeit else "")
    stored = next(player for player in spec.players if player.name == name)
    require_own_protocol(name, stored.spec.protocol)
    messages = Messages(spec.conditions, run.game, stored.spec.params)
    if input_file:
        with run.game_errors():
            write_input(script, messages, Path(input_file))
        print(f"Wrote {name}'s input in game {record.game} to {input_file}.")
        return 0

    if not unconfined:
        _require_sandbox(spec, stored)
        # A run's folder may come from anyone, so it must not open the network or name variables.
        if stored.spec.network or stored.spec.env:
            raise InputError(
                f"{name} has network or env, which the debugger's sandbox does not give it. To run "
                "it with your own network and variables, add --unconfined."
            )
    is_strangers = spec.is_tournament and not isolation.why_unavailable("sandbox")
    sandboxed = not unconfined and (_has_its_sandbox(spec) or is_strangers)

    def building(name: str, compiler: Runtime | None) -> AbstractContextManager[None]:
        if sandboxed:
            isolation.check_build(name, compiler, _secrets(run))
        return nullcontext()

    code = run.conditions.game_code
    rivals = Rivals(game=code.paths if code else ())
    intake = Intake(_secrets(run), spec.conditions.limits, sandboxed, building, rivals=rivals)
    found = _own_copy(stored, given, intake) if spec.owner else _present_code(run, stored, intake)
    player = _runnable(found, sandboxed)
    confined = not unconfined and _is_confined(spec, player)
    if confined:
        try:
            isolation.check_secrets([player], run.game, code, _secrets(run))
        except InputError as error:
            raise InputError(f"{error} {IF_TRUSTED}") from None
    require_own_protocol(name, player.spec.protocol)
    if player.program and profile:
        raise InputError(
            f"{name} is a program, and --profile is for Python strategies. Save its input with "
            "--write-input FILE, and run it on that file in your own profiler."
        )
    if player.program and ply:
        raise InputError(
            f"{name} is a program, so --ply goes with --write-input FILE. Run it on that file in "
            "your own debugger."
        )
    if confined:
        ReportListener().inform(f"{name}'s code now runs in the sandbox.")
    else:
        ReportListener().warn(f"{name}'s code now runs unconfined, with your rights.")
    if player.program:
        return run_program(
            script, messages, player.program, player.source, spec.conditions.limits, confined
        )
    return run_strategy(script, host_config(player, run.conditions, run.game), profile, confined)


def _has_its_sandbox(spec: RunSpec) -> bool:
    return spec.conditions.isolation == "sandbox" and not isolation.why_unavailable("sandbox")


def _require_sandbox(spec: RunSpec, stored: Player) -> None:
    is_a_strangers = spec.is_tournament and (stored.spec.submissions or stored.spec.package)
    if is_a_strangers and (why := isolation.why_unavailable("sandbox")):
        raise ArenaError(
            f"{stored.name} is someone else's code, and there is no sandbox on this machine: "
            f"{why}. If you trust it to read and change your files, add --unconfined."
        )


def _is_confined(spec: RunSpec, player: Player) -> bool:
    """Code that played in the sandbox stays there, and a tournament's submissions always do."""
    if spec.owner or isolation.why_unavailable("sandbox"):
        return False
    return _has_its_sandbox(spec) or (spec.is_tournament and player.is_strangers)


def _secrets(run: SavedRun) -> list[Path]:
    """Return the places that hold a seed."""
    return [run.folder.resolve(), (run.home / folders.RESULTS).resolve()]


def _present_code(run: SavedRun, stored: Player, intake: Intake) -> Player:
    if not stored.origin:
        raise InputError(
            f'"{stored.name}" has no code to load: it was a person, or a class in memory. '
            "To see what it saw and printed, use --as in place of --debug."
        )
    home = run.home
    with error_prefix(f"{stored.name}, in {home}"):
        if stored.spec.submissions:
            return resolve_again(stored, home, intake)
        others = [player.spec for player in run.spec.players] if run.spec.is_tournament else []
        rivals = Rivals(others, home, intake.rivals.game)
        return resolve(stored.spec, home, replace(intake, rivals=rivals))


def _own_copy(stored: Player, given: str, intake: Intake) -> Player:
    """A lone file plays as it did among the submissions: from its folder, by the same class."""
    spec, home = parse_player(given), Path.cwd()
    adapter = stored.spec.adapter and str(home / Path(stored.spec.adapter).name)
    if adapter and not Path(adapter).is_file():
        raise InputError(
            f"It played through the organizer's adapter. Put {Path(adapter).name} in this folder."
        )
    relative, name = split_class(spec.strategy)
    if relative.endswith(".py") and stored.submission:
        file, played = must_exist(home, relative), stored.submission.main.rpartition(":")[2]
        name = name or (played if played in CodeReader().outline(file).definitions else "")
        spec, home = replace(spec, strategy=f"{file.name}:{name}"), file.parent
    # The author may have copies of the organizer's files here.
    listed = (Path(Path(name).name).absolute() for name in stored.spec.files)
    files = tuple(str(path) for path in listed if path.exists())
    spec = replace(spec, name=stored.name, params=spec.params or stored.spec.params)
    spec = replace(spec, files=files, main=stored.spec.main, adapter=adapter)
    try:
        return resolve(spec, home, intake)
    except InputError as error:
        raise InputError(
            f"{error} In feedback, --debug takes your own copy: a file, a folder or a zip file."
        ) from None


def _runnable(player: Player, sandboxed: bool) -> Runnable:
    try:
        return require_runnable(player)
    except ArenaError as error:
        if sandboxed and REFUSAL.search(str(error)):
            raise ArenaError(f"{error}\n{IF_TRUSTED}") from None
        raise


def _turns(run: SavedRun, record: Record, seat: int) -> tuple[list[Turn], object]:
    """Return what the seat was told and played on each turn, and the news at the end."""
    turns, forfeit = [], record.forfeit_of(seat)
    end = forfeit.ply if forfeit else len(record.moves)  # After a forfeit, a stand-in has the seat.
    for ply, _, state in islice(replay.steps(run.game, record), end + 1):
        if ply < end:
            if state.to_move == seat:
                turns.append(Turn(ply + 1, deepcopy(state.news_for(seat)), record.moves[ply]))
        elif forfeit and state.to_move == seat:
            turns.append(Turn(ply + 1, state.news_for(seat), None))
    return turns, state.news_for(seat)


def _with_time_left(turns: list[Turn], record: Record, seat: int) -> list[Turn]:
    left = record.time_left[seat] if record.time_left else ()
    return [turn._replace(time_left=time) for turn, time in zip_longest(turns, left[: len(turns)])]
