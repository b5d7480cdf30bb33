"""Players with `network` and `env`, against a mock of a model's service on loopback."""

import ssl
import subprocess
from pathlib import Path

import pytest

import arena
from arena.errors import ArenaError, InputError
from arena.players.secrets import Secrets
from arena.sandbox.host import patience
from classroom import everything_in
from driving import (
    SMALL,
    flat,
    forfeits,
    log,
    model_service,
    play,
    program,
    require_sandbox,
    require_tools,
    strategy,
    tournament,
    write,
)
from in_process import invoke

pytestmark = pytest.mark.processes("players", reports=False)
GAME = "openspiel:tic_tac_toe"
KEY = "sk-test-7d41c09be35a86f2"
NETWORK = {"network": True, "env": ["MODEL_KEY"]}


@pytest.fixture
def service(monkeypatch):
    require_sandbox()
    with model_service(monkeypatch) as service:
        yield service


def cup(service, wait=0.25, games=4, **settings):
    player = {**service.player, "wait_seconds": wait}
    return tournament(player, "random", game=GAME, games_per_pair=games, **settings)


def games_csv(folder):
    return Path(folder, "games.csv").read_text()


@pytest.mark.slow
def test_an_outage_stops_the_run_and_resuming_gives_an_undisturbed_runs_games(service):
    arena.run(cup(service), out="calm")
    paid, service.answered = len(service.answered), []
    troubles = iter([429, 503, 0.4, 60.0, 503, 429, 503])  # The third is late, and the next silent.
    service.trouble = lambda _: next(troubles) if len(service.answered) > paid // 2 else None
    with pytest.raises(ArenaError) as stop:
        arena.run(cup(service), out="rough")
    assert "llm raised HTTPError: HTTP Error 503: Service Unavailable (llm.py, line" in str(
        stop.value
    )
    stopped = arena.load("rough")
    assert 0 < len(stopped.games) < 4 and not forfeits(stopped)
    assert log(stopped, "llm").count("Trying again") == 6 and "Traceback" in log(stopped, "llm")

    service.trouble, service.answered = lambda _: None, []
    arena.run(cup(service, wait=30), resume="rough")
    assert games_csv("rough") == games_csv("calm")
    assert len(service.answered) == paid - (stopped.moves().player == "llm").sum()


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["sandbox", "none"])
def test_a_failed_try_changes_neither_the_game_nor_what_the_strategy_remembers(isolation):
    move = """
        rng.random()
        if FLAKY and (failure := next(failures)):
            failure()
        self.moves += 1
        return view.legal_moves[(self.moves + rng.randrange(9) + random.randrange(9)) % 3]"""
    top = """
        import itertools, random
        def fail():
            raise OSError(random.random())
        failures = itertools.cycle([fail, None, None, lambda: time.sleep(60), *[None] * 20])
        FLAKY = """
    played = []
    for flaky in (False, True):
        player = strategy("bot", f"{top}{flaky}", "self.moves = 0", move)
        results = play({**player, "network": True, "wait_seconds": 0.2}, isolation=isolation)
        played.append(list(results.moves().move))
    assert played[0] == played[1] and not forfeits(results)
    assert "TimeoutError: no answer within wait_seconds = 0.2. Trying" in log(results, "bot")


def test_the_pauses_double_and_add_up_to_about_a_minute():
    assert patience.pauses(120) == [0.9375, 1.875, 3.75, 7.5, 15, 30]


@pytest.mark.slow
@pytest.mark.processes("all", reports=False)
def test_games_under_way_are_finished_before_an_outage_stops_the_run(service):
    steady = {**service.player, "name": "steady", "baseline": True}
    failing = strategy("failing", move="raise OSError('down')")
    failing |= {"network": True, "wait_seconds": 0.05}
    service.seconds = 0.2
    document = tournament(steady, failing, "random", game=GAME, format="gauntlet", games_per_pair=1)
    with pytest.raises(ArenaError, match="failing raised OSError: down"):
        arena.run(document, out="run", workers=2)
    assert set(arena.load("run").player_games.player) == {"steady", "random"}


@pytest.mark.slow
@pytest.mark.processes("all", reports=False)
def test_a_stopped_duel_keeps_the_games_that_wait_for_an_earlier_one():
    move = """
        if len(view.history) < 2:
            open("paid", "a").write(view.color)
        if view.color == "red" and os.path.exists("down"):
            time.sleep(60)"""
    table = strategy("bot", move=move) | {"network": True, "wait_seconds": 0.1}
    options = {"config": tournament(table, "random", rules=SMALL), "isolation": "process"}
    Path("down").touch()
    with pytest.raises(ArenaError, match="no answer within"):
        arena.duel("bot.py", "random", max_games=2, seed=1, workers=2, out="run", **options)
    assert not len(arena.load("run").games)
    Path("down").unlink()
    assert len(arena.duel(resume="run").results.games) == 2
    assert Path("paid").read_text().count("blue") == 1 and not Path("run/held-games").exists()


@pytest.mark.slow
def test_the_guides_strategy_knows_a_move_whose_name_ends_in_a_star(service):
    settings = {"game": "openspiel:breakthrough", "rules": {"rows": 4, "columns": 2}}
    results = arena.run(tournament(service.player, "random", isolation="none", **settings))
    assert not forfeits(results) and results.moves().reply.str.endswith("***").any()


@pytest.mark.slow
def test_a_network_player_has_no_clock_and_only_an_illegal_move_forfeits(service):
    service.seconds = 0.1
    service.trouble = lambda _: "I resign" if len(service.answered) == 2 else None
    limits = {"move_seconds": 0.05, "game_seconds": 0.08}
    results = arena.run(cup(service, wait=5, games=1, limits=limits))
    assert forfeits(results) == [
        "llm made an illegal move: 'I resign' is not among the legal moves"
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ({"top": "import missing_client"}, "raised ModuleNotFoundError: No module named"),
        ({"move": "misspelled"}, "raised NameError"),
        ({"move": "print('bye'); os._exit(3)"}, r"crashed \(exit status 3\), after printing: bye"),
    ],
)
def test_any_other_failure_of_a_network_player_stops_the_run(fault, told):
    with pytest.raises(ArenaError, match=f"bot {told}.* does not forfeit"):
        play({**strategy("bot", **fault), "network": True})


@pytest.mark.slow
def test_only_the_network_opens_and_only_for_that_player(service):
    top = f"""
        import socket
        def attempt(name, action):
            try:
                action()
            except OSError:
                return print(name, "refused")
            print(name, "works")
        attempt("tcp", lambda: socket.create_connection(("localhost", {service.server_port})))
        attempt("unix", lambda: socket.socket(socket.AF_UNIX))
        attempt("raw", lambda: socket.socket(socket.AF_NETLINK, socket.SOCK_RAW))
        attempt("listen", lambda: socket.create_server(("127.0.0.1", 0)))
        attempt("seed", lambda: open("t.toml"))
        attempt("hosts", lambda: open("/etc/hosts"))
        print("key", "MODEL_KEY" in os.environ, flush=True)"""
    players = (
        strategy("online", top) | NETWORK,
        strategy("offline", top),
        program("talker", top) | NETWORK,
    )
    results = arena.run(write(tournament(*players, game=GAME, games_per_pair=1)))
    closed = ["unix refused", "raw refused", "listen refused", "seed refused"]
    for name in ("online", "talker"):
        assert said(results, name) == ["tcp works", *closed, "hosts works", "key True"]
    assert said(results, "offline") == ["tcp refused", *closed, "hosts refused", "key False"]


def said(results, name):
    return [line.removeprefix("[start-up] ") for line in log(results, name).splitlines()[:7]]


@pytest.mark.slow
def test_a_servers_certificate_is_checked_in_the_sandbox(service, monkeypatch, tmp_path_factory):
    require_tools("openssl")
    key, certificate = (tmp_path_factory.mktemp("tls") / name for name in ("key", "certificate"))
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout"
    subprocess.run([*command.split(), key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    service.socket = context.wrap_socket(service.socket, server_side=True)
    service.player["params"]["url"] = f"https://localhost:{service.server_port}/v1"
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert not forfeits(arena.run(cup(service, wait=5, games=1))) and service.answered


@pytest.mark.slow
@pytest.mark.processes("players")
@pytest.mark.parametrize("isolation", ["sandbox", "none"])
def test_a_key_is_in_no_file_however_the_strategy_gives_it_away(monkeypatch, isolation):
    monkeypatch.setenv("MODEL_KEY", KEY)
    Path("leaky.py").write_text(
        "import os\nkey = os.environ['MODEL_KEY']\nprint(key)\n"
        "def choose_move(view, note, rejected):\n"
        "    print(os.environ['MODEL_KEY'], key[3:])\n"
        "    note(**{key: [{key: key}], 'text': 'x' * 99_925 + key})\n"
        "    if view.color == 'red':\n        raise ValueError('x' * 270 + key)\n"
        "    return key\n"
        "def game_over(view):\n    raise ValueError(key)\n"
    )
    player = {"strategy": "leaky.py", "env": ["MODEL_KEY"]}
    results = play(player, limits={"retries": 1}, isolation=isolation)
    everything = everything_in(results.folder)
    assert len(forfeits(results)) == 2 and "[MODEL_KEY] [MODEL_KEY]" in log(results, "leaky")
    assert not any(KEY[start : start + 12] in everything for start in range(len(KEY) - 11))


@pytest.mark.slow
def test_a_key_is_not_in_the_message_that_stops_the_run(monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)
    player = strategy("bot", move="raise ValueError(os.environ['MODEL_KEY'])")
    with pytest.raises(ArenaError, match=r"bot raised ValueError: \[MODEL_KEY\] \(bot.py"):
        play(player | NETWORK | {"wait_seconds": 0.05})


@pytest.mark.parametrize(
    ("value", "text", "shown"),
    [
        (KEY, f"a {KEY} b {KEY[:14]}...", "a [K] b [K]..."),
        (KEY + "\r", repr(f"Bearer {KEY}\r"), r"'Bearer [K]\r'"),
        ("a.b*", "a.b* axb", "[K] axb"),
        ("1", "move 1", "move 1"),
    ],
)
def test_a_value_and_its_long_pieces_are_hidden(value, text, shown):
    assert Secrets({"K": value}).hidden_in(text) == shown


@pytest.mark.processes("none", reports=False)
@pytest.mark.parametrize(
    ("table", "told"),
    [
        ({"strategy": "random", "env": ["NO_SUCH_KEY"]}, "names NO_SUCH_KEY, which the environ"),
        ({"strategy": "random", "env": [f"MODEL_KEY={KEY}"]}, "only the names of variables"),
        ({"strategy": "random", "env": {"MODEL_KEY": KEY}}, "only the names of variables"),
        ({"strategy": "random", "env": "HOME"}, "HOME, which Arena sets itself"),
        ({"strategy": "random", "wait_seconds": 5}, "wait_seconds goes with network"),
        ({"submissions": "class", "network": True}, "do not go with submissions or package"),
        ({"submissions": "class", "env": ["K"]}, "do not go with submissions or package"),
        ({"package": "a.whl", "network": True}, "do not go with submissions or package"),
    ],
)
def test_a_mistake_in_these_keys_is_told_before_anything_is_written(table, told):
    with pytest.raises(InputError, match=told) as refusal:
        arena.run(tournament(table, "scatter"))
    assert KEY not in str(refusal.value) and not Path("results").exists()


@pytest.mark.slow
def test_a_check_pays_for_one_game_in_each_seat_and_the_debugger_asks_first(service):
    file = write(cup(service, wait=5, games=2))
    invoke("check", file)
    assert 6 <= len(service.answered) <= 9
    player = f"llm.py(url={service.url!r}, model='small', task='Win.')"
    output = flat(invoke("check", player, "--config", file).stdout)
    assert "in 2 games" in output and "on average, with its waiting" in output
    arena.run(file, out="run")
    assert "add --unconfined" in invoke("replay", "run", 1, "--debug", "llm", status=2).stderr


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_games_from_before_it_had_the_network_are_neither_reused_nor_resumed():
    player = strategy("bot", move="assert os.path.exists('online')")
    assert forfeits(play(player, out="old"))
    Path("online").touch()
    assert not forfeits(play(player | {"network": True}, reuse="old"))
    with pytest.raises(InputError, match='the keys network or env of "bot" have changed'):
        play(player | {"network": True}, resume="old")
