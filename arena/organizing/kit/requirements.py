"""What a kit installs: this Arena, the game's package, and the libraries that its files import."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from arena.errors import InputError
from arena.organizing.kit.wheels import wheel_of
from arena.players import installed
from arena.players.files.snapshot import contents
from arena.referee.plugins import hooks
from arena.referee.plugins.games import game_of, offering_plugin
from arena.sandbox.interpreter import ARENA
from arena.tournament.config.settings import Settings

_COMPILED = (".so", ".pyd", ".dylib", ".dll")


def installable_files(settings: Settings, imported: Iterable[str]) -> dict[str, bytes]:
    """Return the wheels and requirements.txt. `imported` are the top-level names from outside."""
    own = metadata.distribution("frog-arena")
    wheels = dict([wheel_of(own, {"arena": str(ARENA), **installed.built_ins()})])
    imported = set(imported) - {"arena_strategies"}
    extras = []
    if settings.game.startswith("openspiel:"):
        imported.add("pyspiel")
    elif settings.game.startswith("pettingzoo:"):
        extras.append(f"pettingzoo[classic]=={metadata.version('pettingzoo')}")
        imported.add(_installed_environment(settings))
        imported.discard("pettingzoo")
    elif not settings.game_code:
        package, point = hooks.installed()[offering_plugin(settings.game)]
        if package.name != own.name:
            modules = installed.package_modules(package, point.module)
            _require_packable(package, modules.values())
            wheels.update([wheel_of(package, modules)])
            imported -= modules.keys()
    lines = [*(f"./{name}" for name in wheels), *extras, *_libraries(imported, own)]
    return {**wheels, "requirements.txt": "".join(f"{line}\n" for line in lines).encode()}


def _installed_environment(settings: Settings) -> str:
    """Return the top-level module of a PettingZoo game, which the students must install."""
    module = str(getattr(game_of(settings), "wrapped_module", "")).partition(".")[0]
    if module not in metadata.packages_distributions():
        raise InputError(
            f"the environment {module} is in no installed package, so a kit cannot ask for it. "
            "Make it a package that your students can install."
        )
    return module


def _libraries(imported: set[str], own: metadata.Distribution) -> list[str]:
    """Arena's own dependencies get no version, since the organizer's may not suit every Python."""
    by_module = metadata.packages_distributions() if imported else {}
    names = {name for module in imported for name in by_module.get(module, ())}
    names -= {needed.name for needed in installed.dependencies(own)}
    return [f"{name}=={metadata.version(name)}" for name in sorted(names)]


def _require_packable(package: metadata.Distribution, paths: Iterable[str]) -> None:
    if package.entry_points.select(group=installed.GROUP):
        raise InputError(
            f"the game's package {package.name} also has strategies, and the kit would give their "
            "code away. Move them to a package or files of their own."
        )
    if any(file.suffix in _COMPILED for path in paths for file in contents(Path(path))):
        raise InputError(
            f"the game's package {package.name} has compiled code, which would not run on every "
            "student's computer. A kit needs a game in pure Python."
        )
