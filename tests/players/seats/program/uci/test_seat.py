"""Engines in a tournament: tiny ones that play from a list or misbehave, and two real ones."""

import runpy
from pathlib import Path

import pytest

import arena
from arena.errors import ArenaError
from arena.players.player import PlayerSpec
from arena.players.resolve import resolve
from arena.sandbox.program_process import ProgramProcess
from driving import ROOT, flat, forfeits, log, require, submission, tournament, write
from in_process import invoke

pytestmark = [pytest.mark.slow, pytest.mark.processes("none", reports=False)]

CHESS = "openspiel:chess"
ENGINE = """\
while read -r word rest; do
    echo "got $word $rest" >&2
    case $word in
    uci) {uci} ;;
    isready) echo readyok ;;
    position) set -- $rest; made=$(($# > 1 ? $# - 2 : 0)) ;;
    go) {go} ;;
    esac
done
"""
HELLO = 'echo "option name Hash type spin default 1 min 1 max 9"; echo uciok'
# En passant, a promotion to a knight and castling on both sides. Then the kings repeat moves.
GAME = (
    "e2e4 g8f6 e4e5 d7d5 e5d6 e7e6 d6c7 f8e7 c7b8n e8g8 d2d4 a8b8 c1e3 a7a6 b1c3 a6a5 d1d2 a5a4 "
    "e1c1 g8h8 c1b1 h8g8 b1c1 g8h8 c1b1 h8g8 b1c1"
)
FROM_THE_LIST = f'set -- {GAME}; shift $made; echo "info depth 2 score cp $made"; echo bestmove $1'


def engine(name="bot", uci=HELLO, go=FROM_THE_LIST, **table):
    Path(f"{name}.sh").write_text(ENGINE.format(uci=uci, go=go))
    return {"command": ["sh", f"{name}.sh"], "protocol": "uci", **table}


def play(*players, **settings):
    return arena.run(tournament(*players, **{"game": CHESS, **settings}), workers=1, quiet=True)


def test_an_engine_is_sent_every_move_of_the_game_and_its_own_are_noted():
    Path("book.txt").write_text("e4, Nf6, e5")
    bot = engine(params={"hash": 2, "depth": 2})
    results = play(bot, engine("other"), openings="book.txt")
    moves = results.moves([1])
    assert {"exd6", "cxb8=N", "O-O", "O-O-O"} <= set(moves.action)
    assert (len(moves), forfeits(results)) == (len(GAME.split()), [])
    assert list(moves.score.dropna()) == list(range(3, len(moves)))
    sent = log(results, "bot")
    assert f"got position startpos moves {GAME.rpartition(' ')[0]}\n" in sent
    assert "got setoption name Hash value 2\n" in sent
    assert "got go depth 2\n" in sent
    assert "info" not in sent


def test_one_process_plays_many_games_and_is_told_of_each():
    sent = log(play(engine(), engine("other"), limits={"game_seconds": 10.0}), "bot")
    assert (sent.count("got uci "), sent.count("got ucinewgame")) == (1, 3)
    assert "got position startpos\n" in sent
    assert "got go wtime 89" in sent


@pytest.mark.parametrize(
    ("go", "detail"),
    [
        ("echo bestmove e2e5", "made an illegal move: 'e2e5' is not among the legal moves"),
        ("echo info string ERROR: no net; exit 1", "crashed (exit status 1): it said: no net"),
        ("echo bestmove", "made an illegal move: bestmove had no move"),
        (":", 'gave no answer, and did nothing for 0.1 s: it sent no "bestmove" in time'),
        ("while :; do :; done", "used more than its 0.05 s of processor time"),
    ],
)
def test_an_illegal_missing_or_late_bestmove_forfeits_with_no_second_try(go, detail, monkeypatch):
    monkeypatch.setattr(ProgramProcess, "max_idle_seconds", 0.1)
    results = play(engine(go=go), "random", limits={"move_seconds": 0.05, "retries": 2})
    assert forfeits(results) == [f"bot {detail}"] * 2
    assert log(results, "bot").count("got go") == 2
    assert "  position startpos\n" in log(results, "bot")


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        ({"uci": ":"}, {}, 'did nothing for 0.1 s, before it answered "uci" with "uciok"'),
        ({"uci": "echo No net; exit 3"}, {}, "Its last line was: No net"),
        ({"params": {"Hush": 1}}, {}, 'it has no option "Hush". Did you mean "Hash"?'),
        ({}, {"game": "frogfinder"}, "it plays standard openspiel:chess and not this game"),
        ({}, {"rules": {"chess960": True}}, "it plays standard openspiel:chess"),
        ({"protocol": "arena"}, {}, 'it may be a UCI engine, which needs protocol = "uci"'),
    ],
)
def test_an_engine_that_cannot_play_is_refused_before_play(table, settings, message, monkeypatch):
    monkeypatch.setattr(ProgramProcess, "max_idle_seconds", 0.1)
    with pytest.raises(ArenaError) as refusal:
        play(engine(**table), "random", **settings)
    assert message in str(refusal.value)


def test_a_python_strategy_takes_no_protocol():
    with pytest.raises(ValueError, match='protocol is for a program, and "random" is a Python'):
        play({"strategy": "random", "protocol": "uci"}, "b=random")


def test_the_protocol_is_part_of_a_programs_hash():
    engine()
    folder = submission("team")
    for table in ({"command": ("sh", "bot.sh")}, {"strategy": folder}):
        specs = (PlayerSpec(**table, protocol=protocol) for protocol in ("", "arena", "uci"))
        unnamed, own, uci = (resolve(spec, Path.cwd()).code_hash for spec in specs)
        assert unnamed == own != uci


def test_a_bot_file_can_name_the_protocol_and_the_debugger_refuses_it():
    submission("team", {"bot.sh": ENGINE.format(uci=HELLO, go=FROM_THE_LIST)}, protocol="uci")
    results = play("team", engine())
    assert forfeits(results) == []
    debug = ["replay", results.folder, 1, "--debug", "team", "--write-input", "input.txt"]
    assert "team speaks UCI" in invoke(*debug, status=2).stderr
    misspelled = resolve(PlayerSpec(submission("other", protocol="ucj")), Path.cwd())
    assert 'no protocol "ucj". Did you mean "uci"?' in misspelled.exclusion.message


def test_a_command_line_takes_the_protocol_from_the_config():
    file = write(tournament(engine(), "random", game=CHESS))
    done = invoke("duel", "sh bot.sh", "b=sh bot.sh", "--config", file, "--max-games", 2)
    assert "undecided after 2 games" in flat(done.stdout)


def test_real_engines_make_the_same_moves_as_when_python_chess_drives_them():
    peer = runpy.run_path(str(ROOT / "benchmarks/engines.py"))
    paths = {name: peer["installed"](name) for name in peer["ENGINES"]}
    require(not all(paths.values()) and f"{' and '.join(paths)} must be installed")
    table = {"protocol": "uci", "params": {"depth": 3}}
    results = play(*({"command": [path], **table} for path in paths.values()), openings=3)
    games = peer["read_games"](invoke("export", results.folder, "--format", "pgn").stdout)
    assert (len(games), forfeits(results)) == (2, [])
    assert [list(game.mainline_moves()) for game in games] == list(peer["played_again"](games, 3))
    assert results.moves().depth.max() == 3
