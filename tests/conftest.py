import compileall
import fcntl
import gc
import importlib
import os
import sys
from collections import Counter
from contextlib import nullcontext
from functools import cache
from importlib import metadata

import pytest
from hypothesis import settings

from arena.players import installed
from arena.referee.plugins import hooks
from arena.sandbox.cgroup import usable_cores
from driving import ROOT, package_files
from in_process import processes

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Turns:
    """Lets pytest's workers run side by side, except that a test marked `alone` has the machine.

    The locks are on two of the project's files, which every worker can find. A worker that waits
    holds the queue's lock, so that the others cannot keep overtaking it.
    """

    def __init__(self):
        self.queue = os.open(ROOT / "pyproject.toml", os.O_RDONLY)
        self.machine = os.open(__file__, os.O_RDONLY)
        self.is_held = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # So the wait is outside the test's time limit.
    def pytest_runtest_protocol(self, item, nextitem):
        alone = item.get_closest_marker("alone")
        if not self.is_held:
            fcntl.flock(self.queue, fcntl.LOCK_EX)
            fcntl.flock(self.machine, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
            fcntl.flock(self.queue, fcntl.LOCK_UN)
        try:
            return (yield)
        finally:
            self.is_held = bool(alone and nextitem and nextitem.get_closest_marker("alone"))
            if not self.is_held:
                fcntl.flock(self.machine, fcntl.LOCK_UN)


def pytest_xdist_auto_num_workers():
    """The extra worker uses the time in which another waits for a process or a deadline."""
    return usable_cores() + 1


def pytest_configure(config):
    # pytest's workers inherit this. NumPy's threads would spin on the other workers' cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(50_000)  # As the `arena` program does.
    config.pluginmanager.register(Turns())
    # Under PYTHONDONTWRITEBYTECODE, each of the tests' many processes would compile Arena anew.
    for folder in ("arena", "strategies"):
        compileall.compile_dir(ROOT / folder, quiet=2)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Under PYTHONDONTWRITEBYTECODE, pytest would rewrite every test's assertions each time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", False)
        return (yield)


def pytest_collection_modifyitems(items):
    """Begin with the files that have the most slow tests, so that no worker idles at the end."""
    slow = Counter(item.path for item in items if item.get_closest_marker("slow"))
    items.sort(key=lambda item: -slow[item.path])


def pytest_collection_finish():
    gc.freeze()  # A full collection would be slow, and be charged to a strategy in this process.


def _marked_processes(node):
    marker = node.get_closest_marker("processes")
    return processes(*marker.args, **marker.kwargs) if marker else nullcontext()


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef, request):
    """A module's fixture follows the module's marker, whichever test asks for it first."""
    with _marked_processes(request.node) if fixturedef.scope == "module" else nullcontext():
        return (yield)


@pytest.fixture(autouse=True)
def _with_the_marked_processes(request):
    with _marked_processes(request.node):
        yield


@pytest.fixture(autouse=True, scope="session")
def _reading_the_environments_packages_once():
    """Every run reads the metadata of all packages. Only those that a test installs can change."""

    def remembered(read):
        known = {}

        def get(package):
            place = str(getattr(package, "_path", ""))
            if not place.startswith(sys.prefix + os.sep):
                return read(package)
            if place not in known:
                known[place] = read(package)
            return known[place]

        return property(get)

    with pytest.MonkeyPatch.context() as patch:
        for name in ("entry_points", "metadata", "requires", "files"):
            read = getattr(metadata.Distribution, name).fget
            patch.setattr(metadata.Distribution, name, remembered(read))
        patch.setattr(installed, "Requirement", cache(installed.Requirement))
        yield


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def _own_cache_and_a_plain_terminal(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("COLUMNS", "80")
        patch.delenv("FORCE_COLOR", raising=False)
        yield


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Return a function that installs a package, for this process and for those it starts."""
    site = tmp_path_factory.mktemp("site")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))

    def install(*arguments, **options):
        for path, text in package_files(*arguments, **options).items():
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            (site / path).write_text(text)
        importlib.invalidate_caches()
        metadata.MetadataPathFinder().invalidate_caches()
        hooks.manager.cache_clear()
        return site

    yield install
    hooks.manager.cache_clear()
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", None)).startswith(str(site)):
            del sys.modules[name]


@pytest.fixture
def pig(install):
    files = {"pig.py": (ROOT / "tests" / "pig.py").read_text()}
    install("pig-game", files, {"pig": "pig"}, group="arena.plugins")


@pytest.fixture
def nim(install):
    """Return the installed game's file."""
    files = {"nim.py": (ROOT / "tests" / "nim.py").read_text()}
    return install("nim-game", files, {"nim": "nim"}, group="arena.plugins") / "nim.py"
