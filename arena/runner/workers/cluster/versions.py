"""Making sure that a machine of the cluster can run our code, before any of it is sent."""

from collections.abc import Callable, Mapping
from typing import Any

from distributed.versions import get_versions

import arena


def dask_mismatch(theirs: Mapping[str, Any]) -> str:
    """Compare the answer to Dask's own `versions` request, which takes no code, with ours."""
    here, there = _summary(get_versions()), _summary(theirs)
    differing = [name for name in here if here[name] != there[name]]
    return "; ".join(f"{name} is {there[name]} there, and {here[name]} here" for name in differing)


def _summary(versions: Mapping[str, Any]) -> dict[str, str]:
    packages = versions["packages"]
    return {
        "Python": ".".join(str(versions["host"]["python"]).split(".")[:2]),
        **{name: str(packages.get(name)) for name in ("dask", "distributed")},
    }


def arena_check() -> Callable[[], str]:
    """Return a check that runs where Arena is missing too. It is bytecode for this Python only."""
    expected = arena.__version__

    def check() -> str:
        from importlib.util import find_spec

        found = __import__("arena").__version__ if find_spec("arena") else "no"
        return "" if found == expected else f"it has {found} arena, and this machine has {expected}"

    return check
