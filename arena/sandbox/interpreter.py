"""How a strategy's interpreter is started, and what it needs to read."""

import os
import sys
import sysconfig
from functools import cache
from pathlib import Path

import arena

ARENA = Path(arena.__file__).resolve().parent

DETERMINISTIC_ENV = {
    "PYTHONHASHSEED": "0",
    # More threads would be charged to the strategy, and would crowd the other workers.
    **dict.fromkeys(
        [
            "BLIS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "NUMBA_NUM_THREADS",
            "NUMEXPR_NUM_THREADS",
            "OMP_NUM_THREADS",
            "OPENBLAS_NUM_THREADS",
            "ORT_INTER_OP_NUM_THREADS",
            "ORT_INTRA_OP_NUM_THREADS",
            "POLARS_MAX_THREADS",
            "RAYON_NUM_THREADS",
            "VECLIB_MAXIMUM_THREADS",
        ],
        "1",
    ),
}
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONHOME")  # These make libraries load.
_SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store"),
    *("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo"),
    *("/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
    # The standard library and joblib fail on these if they exist and cannot be read.
    *("/etc/os-release", "/etc/mime.types", "/usr/local/etc/mime.types"),
    *(f"/etc/{server}/mime.types" for server in ("apache", "apache2", "httpd", "httpd/conf")),
    *("/usr/local/etc/httpd/conf/mime.types", "/sys/fs/cgroup/cpu.max"),
    *("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
)


def command(module: str) -> list[str]:
    """Return the command that calls `main` in one of our modules.

    A fresh interpreter: a fork would inherit the run's seed. `-S` keeps .pth files from running,
    and `-I` is left out because it would ignore the hash seed.
    """
    boot = (
        f"import sys; sys.path.append({str(ARENA.parent)!r}); import arena; "
        f"sys.path[-1:] = {site_packages()!r}; from {module} import main; main()"
    )
    return [sys.executable, "-S", "-P", "-X", "utf8", "-c", boot]


def environment(scratch: str) -> dict[str, str]:
    """Return a strategy's environment, which has none of the organizer's secrets."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return {
        **inherited,
        **DETERMINISTIC_ENV,
        "PATH": os.defpath,
        "USER": "strategy",
        "HOME": scratch,
        "TMPDIR": scratch,
    }


def site_packages() -> list[str]:
    """Return the library folders on `sys.path`; other entries may be whole checkouts."""
    import pluggy

    folders = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    return list(dict.fromkeys([*folders, str(Path(pluggy.__file__).parents[1])]))


def shared_paths() -> list[str]:
    """Return what every strategy may read: the interpreter and its libraries."""
    paths = [
        str(ARENA),
        sys.executable,
        sysconfig.get_path("stdlib"),
        *(str(Path(sys.base_prefix, name)) for name in ("lib", "lib64", "share/zoneinfo")),
        *site_packages(),
        *(package for folder in site_packages() for package in _linked_packages(folder)),
    ]
    return [path for path in paths if Path(path).exists()] + system_paths()


def system_paths() -> list[str]:
    """Return what any process needs: shared libraries, and facts about the machine."""
    search_path = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    paths = [*(entry for entry in search_path if entry.startswith("/")), *_SYSTEM_PATHS]
    return [path for path in paths if Path(path).exists()]


@cache
def _linked_packages(folder: str) -> list[str]:
    """Return where the packages really are that uv installed with `--link-mode symlink`."""
    links = (path for path in Path(folder).glob("*.dist-info/METADATA") if path.is_symlink())
    return [str(link.resolve().parents[1]) for link in links]
