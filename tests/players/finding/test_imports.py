"""What plain Python imports from beside a file is found, and nothing else becomes readable."""

import json
import py_compile
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

import arena
from arena.players.pipeline import Intake
from arena.players.player import PlayerSpec
from arena.players.resolve import resolve, resolve_all
from driving import BOTS, forfeits, log, play, require_sandbox, strategy

pytestmark = pytest.mark.processes("players", reports=False)

PLAIN = (BOTS / "harmless/plain.py").read_text()


def create(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.slow
def test_folders_dynamic_imports_and_compiled_modules_are_found_and_hashed():
    used = {
        "kit/util.py": "from . import deep\nfrom .deep.er import X",
        "kit/deep/er.py": "import plain\nX = 1",
        "kit/package/__init__.py": "from . import inner",
        "kit/package/inner.py": "",
        "plain.py": "",
        "named.py": "",
        "my-lib/inside.py": "",
    }
    create(used | {"compiled.py": "", "empty/notes.txt": "", "pluggy/x.py": "", "kit/rival.py": ""})
    py_compile.compile("compiled.py", "compiled.pyc")
    Path("compiled.py").unlink()
    top = """
    import compiled, empty, importlib, kit.package, pluggy
    import sys
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), "my-lib"))
    import inside
    from kit import util
    importlib.import_module("named"), pluggy.HookimplMarker
    """
    player = strategy("bot", top)
    subprocess.run([sys.executable, "-B", "bot.py"], check=True)
    assert list(play(player).players.status) == ["played"] * 2

    def code_hash():
        return resolve(PlayerSpec("bot.py"), Path.cwd()).code_hash

    for name in [*used, "kit/rival.py"]:
        before = code_hash()
        Path(name).write_text(Path(name).read_text() + "\n")
        assert (code_hash() != before) == (name in used), name


@pytest.mark.parametrize(
    "name", ["rival", "through", "link", "team.bot", "team.brain", "kit", "handins.late"]
)
def test_in_a_tournament_a_file_gets_no_other_players_code_but_does_get_shared_helpers(name):
    rivals = ["rival.py", "team/bot.py", "kit/entry.py"]
    create(dict.fromkeys([*rivals, "team/brain.py", "handins/late.py"], f"{PLAIN}# private"))
    create({"kit/__init__.py": "", "shared.py": "", "through.py": "import rival"})
    Path("link.py").symlink_to("rival.py")
    strategy("nosy", f"import shared, {name}")
    specs = [PlayerSpec(file, file) for file in ("nosy.py", *rivals)]
    players = resolve_all([*specs, PlayerSpec(submissions="handins")], Path.cwd(), Intake())
    [source] = [player.source for player in players if player.name == "nosy.py"]
    own = [Path(path) for path in source.paths if Path(path).is_relative_to(Path.cwd())]
    assert {path.name for path in own} - {"through.py"} == {"nosy.py", "shared.py"}


@pytest.mark.slow
def test_another_players_file_can_be_imported_once_it_is_listed_and_in_a_duel():
    old, new = strategy("old/v1"), strategy("v2", "import old.v1")
    reason = play(old, new).players.set_index("player").reason["v2"]
    assert "v1 belongs to another player. To share it, add files = ['old/v1.py']" in reason
    assert set(play(old, {**new, "files": ["old/v1.py"]}).players.status) == {"played"}
    duel = arena.duel("v2.py", "old/v1.py", max_games=2, workers=1)
    assert (len(duel.results.games), forfeits(duel.results)) == (2, [])


@pytest.mark.slow
def test_the_rest_of_an_imported_folder_stays_closed():
    require_sandbox()
    create({"kit/util.py": "", "kit/secret.txt": ""})
    nosy = strategy("nosy", "import kit.util", move="open('kit/secret.txt')")
    assert "PermissionError" in forfeits(play(nosy))[0]


@pytest.mark.slow
def test_a_computed_import_works_once_it_is_listed_and_the_log_says_so():
    create({"kit/util.py": ""})
    player = strategy("bot", move="__import__('ki' + 't.util')")
    assert "list it under files" in log(play(player), "bot")
    assert forfeits(play({**player, "files": ["kit"]})) == []


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["a folder in a .pth file", "an import hook"])
def test_an_editable_dependency_is_found_whatever_its_module_is_called(install, monkeypatch, tool):
    create({"checkout/src/unlike/__init__.py": ""})
    folder = Path("checkout/src").resolve()
    monkeypatch.syspath_prepend(folder)
    hook = f"F.install()\nF.map_module('unlike', '{folder}/unlike/__init__.py')"
    files = {"lib.pth": f"{folder}\n"} if ".pth" in tool else {"_editable_impl_lib.py": hook}
    origin = json.dumps({"url": folder.parent.as_uri(), "dir_info": {"editable": True}})
    install("my-lib", {**files, "my_lib-1.0.dist-info/direct_url.json": origin}, {})
    install(
        "mine", {"mine.py": f"import unlike\n{PLAIN}"}, {"mine": "mine:Bot"}, requires=["my-lib"]
    )
    results = play("mine", strategy("file", "import unlike"))
    assert list(results.players.status) == ["played"] * 3


@pytest.mark.slow
@pytest.mark.processes("none", reports=False)
def test_the_strategy_is_told_from_the_helper_classes():
    imports = "import collections, numbers, pluggy\nfrom arena_strategies import scatter\n"
    mine = "class Mine(scatter.Scatter): pass\n"
    other = mine.replace("Mine", "Other")
    create(
        {
            "a.py": f"{imports}class Helper(collections.Counter): pass\n{mine}",
            "b.py": f"{imports}class Helper(pluggy.PluginManager): pass\n{other}",
            "c.py": f"{imports}{mine}{other}",
            "d.py": "class Helper: pass\nclass Set:\n"
            "    choose_move = lambda _, view: view.legal_moves[0]",
        }
    )
    players = play("a.py", "b.py", "d.py").players.set_index("player")
    assert list(players.index[players.status == "played"]) == ["Mine", "Other", "Set", "random"]
    with pytest.raises(ValueError, match=r'Write "c\.py:Mine" or "c\.py:Other"'):
        play("c.py")


class TestPlayGame:
    @pytest.fixture(autouse=True)
    def _two_authors(self):
        for name in "ab":
            create({f"{name}/helper.py": f"OWNER = {name!r}"})
            strategy(f"{name}/bot", "import helper", move=f"assert helper.OWNER == {name!r}")

    def test_two_modules_of_one_name_are_refused(self):
        with pytest.raises(ValueError, match='each have a module "helper"'):
            arena.play_game("a/bot.py", "b/bot.py")

    def test_each_call_gets_its_own_modules_and_leaves_none(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "helper", json)
        finders = list(sys.meta_path)
        for name in "aba":
            assert arena.play_game(f"{name}/bot.py", "random").termination == "finished"
        assert (sys.meta_path, sys.modules["helper"]) == (finders, json)

    def test_a_file_is_imported_again_only_when_its_code_has_changed(self, capsys):
        for text in ("1", "1", "2"):
            create({"a/helper.py": f"OWNER = 'a'\nprint({text})"})
            arena.play_game("a/bot.py", "random")
        assert capsys.readouterr().out.split() == ["1", "2"]


def test_a_file_may_name_a_module_that_has_no_spec(monkeypatch):
    monkeypatch.setitem(sys.modules, "nowhere", ModuleType("nowhere"))
    strategy("bot", "import nowhere")
    assert "nowhere" not in resolve(PlayerSpec("bot.py"), Path.cwd()).source.modules
