"""The sandbox: Landlock for files, a seccomp allowlist for the rest, and no capabilities.

It is written in ctypes because the bindings on PyPI need a system library, or would add more
to each child's start than the interpreter takes.
"""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache

from arena.sandbox import syscalls
from arena.sandbox.syscalls import Profile

_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_PR_GET_SECCOMP, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 21, 22, 38
_SECCOMP_MODE_FILTER = 2
_SECCOMP_SET_MODE_FILTER, _NEW_LISTENER = 1, 8
_CAPABILITY_VERSION_3 = 0x20080522

# Landlock's rights over files.
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_REG = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MAKE_SYM, _REFER, _TRUNCATE = 1 << 12, 1 << 13, 1 << 14
_READ = _READ_FILE | _READ_DIR
_WRITE = _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _REFER | _TRUNCATE
_FOR_FILES = _EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE

_OWN_MAPS = "/proc/self/maps"  # scikit-learn finds its loaded libraries there.


def why_unavailable() -> str | None:
    """Say why this machine has no sandbox, or return `None` if it has one."""
    if sys.platform != "linux":
        return "it needs Linux"
    if os.uname().machine not in syscalls.ARCHITECTURES or sys.maxsize < 2**32:
        return "it needs a 64-bit Python on x86-64 or Arm"
    try:
        _landlock_version()
    except OSError as error:
        return f"the kernel offers no Landlock ({error.strerror}); Linux 5.13 and later can"
    try:
        _call("prctl", _PR_GET_SECCOMP, 0, 0, 0, 0)
    except OSError as error:
        return f"the kernel offers no seccomp ({error.strerror})"
    return None


def confine(
    readable: Iterable[str],
    writable: Iterable[str],
    executable: Iterable[str] = (),
    profile: Profile = Profile.PYTHON,
    closed: Collection[str] = (),
    network: bool = False,
) -> None:
    """Confine this process permanently. Only threads started later inherit it.

    `closed` has real paths, which cannot be read even if a folder above them can.
    """
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    grants = dict.fromkeys([*readable, _OWN_MAPS], _READ)
    write = _WRITE | _MAKE_SYM if profile is Profile.BUILD else _WRITE
    grants |= dict.fromkeys([*writable, os.devnull], _READ | write)
    grants |= {path: grants.get(path, _READ) | _EXECUTE for path in executable}
    _restrict_files(part for grant in grants.items() for part in _around(closed, *grant))
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
    restrict_calls(
        syscalls.allowlist(os.uname().machine, os.getpid(), _landlock_version(), profile, network)
    )


def prepare() -> None:
    """Hold /proc/self/maps open and install `self_kill_filter`, with or without a sandbox."""
    machine = os.uname().machine
    if sys.platform != "linux":
        return
    # A Landlock rule is for one inode, and /proc makes a new one whenever nothing holds the old.
    os.set_inheritable(os.open(_OWN_MAPS, os.O_PATH), True)  # Also for a program that it becomes.
    if machine in syscalls.ARCHITECTURES:
        with suppress(OSError):  # Without seccomp, a strategy that kills itself stops the run.
            _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            restrict_calls(syscalls.self_kill_filter(machine, os.getpid()))


def restrict_calls(program: bytes) -> None:
    """Install a seccomp filter."""
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)


def listen_to_calls(program: bytes) -> int:
    """Install a seccomp filter, and return the descriptor to which it hands calls."""
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    seccomp = syscalls.SECCOMP[os.uname().machine]
    return _call("syscall", seccomp, _SECCOMP_SET_MODE_FILTER, _NEW_LISTENER, header)


def _around(closed: Collection[str], path: str, rights: int) -> Iterator[tuple[str, int]]:
    """Landlock cannot leave out part of a folder, so grant the other parts one by one."""
    real = os.path.realpath(path) if closed else path
    if any(f"{real}/".startswith(f"{each}/") for each in closed):
        return
    if inside := [each for each in closed if each.startswith(f"{real}/")]:
        yield real, _READ_DIR
        for entry in list(os.scandir(real)):
            if not entry.is_symlink():
                yield from _around(inside, entry.path, rights)
    else:
        yield path, rights


def _restrict_files(grants: Iterable[tuple[str, int]]) -> None:
    # Versions 2 and 3 each added a right. Whatever is handled and not granted is denied.
    handled = (1 << (12 + min(_landlock_version(), 3))) - 1
    ruleset = _call("syscall", _LANDLOCK_CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    for path, rights in grants:
        target = os.open(path, os.O_PATH)
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= _FOR_FILES
        beneath = struct.pack("=Qi", rights & handled, target)
        _call("syscall", _LANDLOCK_ADD_RULE, ruleset, 1, beneath, 0)
        os.close(target)
    _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _landlock_version() -> int:
    return _call("syscall", _LANDLOCK_CREATE_RULESET, 0, 0, 1)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc(), function)(*words)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number), function)
    return result
