"""Importing a game's file and its helpers from their text, as a package of their own.

So the game never gets a strategy's `helpers.py` for its own, and one process can hold two versions.
"""

import builtins
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

PREFIX = "game_file_"


class TextLoader(SourceFileLoader):
    """Loads a module from its text, never from its file or from cached bytecode."""

    def __init__(self, name: str, path: str, text: bytes) -> None:
        super().__init__(name, path)
        self._text = text

    def get_data(self, path: str) -> bytes:
        return self._text if path == self.path else super().get_data(path)

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self._text, self.path)


def module_name(file: str) -> str:
    """Return the dotted name of a Python file, whose path has slashes."""
    return file[:-3].removesuffix("/__init__").replace(".", "_").replace("/", ".")


def top_modules(files: Mapping[str, bytes]) -> dict[str, str]:
    """Map each top-level module among these files to its file or folder."""
    python = (file for file in files if file.endswith(".py"))
    return {module_name(file).partition(".")[0]: file.partition("/")[0] for file in python}


def install(package: str, folder: str, files: Mapping[str, bytes]) -> None:
    """Make the files importable as the modules of `package`. No code runs yet."""
    if package not in sys.modules:
        root = sys.modules[package] = ModuleType(package)
        root.__path__ = []
        root.__game_files__ = _Files(package, folder, files)  # type: ignore[attr-defined]
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        files: _Files | None = getattr(sys.modules.get(package), "__game_files__", None)
        return files.spec_of(module) if files and package.startswith(PREFIX) else None


class _Files:
    def __init__(self, package: str, folder: str, files: Mapping[str, bytes]) -> None:
        self._package, self._folder, self._files = package, folder, files
        self._by_module = {module_name(file): file for file in files if file.endswith(".py")}
        self._own = top_modules(files).keys() - {"arena", *sys.stdlib_module_names}
        self._builtins = {**vars(builtins), "__import__": self._import}

    def spec_of(self, module: str) -> ModuleSpec | None:
        name = f"{self._package}.{module}"
        if not (file := self._by_module.get(module)):
            is_folder = any(each.startswith(f"{module}.") for each in self._by_module)
            return ModuleSpec(name, None, is_package=True) if is_folder else None
        path = str(Path(self._folder, file))
        loader = _Loader(name, path, self._files[file])
        loader.builtins = self._builtins
        spec = ModuleSpec(name, loader, origin=path)
        if file.endswith("/__init__.py"):
            spec.submodule_search_locations = [str(Path(path).parent)]
        spec.has_location = True
        return spec

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """This is what an `import` statement calls in the game's modules."""
        top = name.partition(".")[0]
        if level or top not in self._own:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self._package}.{name}", fromlist=fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{top}"]


class _Loader(TextLoader):
    builtins: dict[str, Any]

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.builtins
        super().exec_module(module)
