"""The system calls of a build that neither Landlock nor a filter can judge.

The kernel hands them to the build's supervisor, outside the sandbox. See seccomp_unotify(2).

- Landlock cannot limit `chmod` or `utimensat` to a folder. To only answer "done" is not enough: a
  linker makes its output executable with `chmod`, and a build may go on to run it.
- A filter cannot tell whether a new process signals its own threads, as Mono must.
- Landlock cannot grant a new process its own /proc/self/maps, where libc looks for the stack.
"""

import ctypes
import errno
import fcntl
import os
import re
import socket
import stat
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from arena.sandbox import confinement, syscalls

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_LET_THROUGH = 1
_NOTICE = struct.Struct("QIIiIQ6Q")
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_PATH_BYTES, _TIMES_BYTES = 4096, 32
_OWN_MAPS = b"/proc/self/maps\0"


def hand_over(channel: socket.socket) -> None:
    """Have the process at the other end answer these calls, for this one and all that it starts."""
    machine = os.uname().machine
    with channel:
        try:
            program = syscalls.supervisor_filter(machine, _maps_addresses())
            listener = confinement.listen_to_calls(program)
        except OSError:  # A process can have only one listener, and some containers have it.
            confinement.restrict_calls(syscalls.done_filter(machine))
            return
        socket.send_fds(channel, [b"."], [listener])
        os.close(listener)


def _maps_addresses() -> list[int]:
    """Return the offsets in libc of the text "/proc/self/maps".

    A filter cannot read a path, and to hand over every `openat` would be slow. But the last bits
    of that text's address are those of its offset, in every process.
    """
    libc = re.search(
        r"(?m)/\S*/libc[.-][\w.]+$", Path("/proc/self/maps").read_text(errors="replace")
    )
    code = Path(libc[0]).read_bytes() if libc else b""
    return [found.start() for found in re.finditer(_OWN_MAPS, code)]


def serve(channel: socket.socket, folders: Sequence[Path]) -> None:
    """Answer the calls for as long as this process lives. Only what is in `folders` is changed."""
    for listener in socket.recv_fds(channel, 1, 1)[1]:
        while True:
            with suppress(OSError):  # The caller has ended, or a signal has interrupted its call.
                notice = fcntl.ioctl(listener, _RECEIVE, bytes(_NOTICE.size))
                key, pid, _, number, _, _, *arguments = _NOTICE.unpack(notice)
                call, value, error, flags = syscalls.supervised_call(number), 0, 0, 0
                try:
                    if call == "tgkill":  # It fails unless the caller is one of that process's.
                        Path(f"/proc/{ctypes.c_int(arguments[0]).value}/task/{pid}").stat()
                        flags = _LET_THROUGH
                    elif call == "openat":
                        value = _give_own_maps(listener, key, pid, arguments[1])
                        flags = 0 if value else _LET_THROUGH  # Then Landlock judges it.
                    else:
                        _change_file(pid, call, arguments, folders)
                except OSError as failure:
                    error = failure.errno or errno.EPERM
                fcntl.ioctl(listener, _SEND, struct.pack("QqiI", key, value, -error, flags))


def _give_own_maps(listener: int, key: int, pid: int, path: int) -> int:
    """Return the caller's new descriptor, or 0 if it wants another file."""
    with suppress(OSError):
        if _memory(pid, path, len(_OWN_MAPS)) == _OWN_MAPS:
            with Path(f"/proc/{pid}/maps").open("rb") as maps:
                request = struct.pack("QIIII", key, 0, maps.fileno(), 0, os.O_CLOEXEC)
                return int(fcntl.ioctl(listener, _ADD_DESCRIPTOR, bytearray(request)))
    return 0


def _change_file(pid: int, call: str, arguments: list[int], folders: Sequence[Path]) -> None:
    if call == "chmod":
        arguments = [_AT_FDCWD, *arguments]
    elif call == "fchmod":
        arguments = [arguments[0], 0, *arguments[1:]]
    start, path, value, flags = arguments[:4]
    follows = not (call == "utimensat" and flags & _AT_SYMLINK_NOFOLLOW)
    # The check and the change use one descriptor, so the build cannot swap the file between them.
    descriptor = os.open(_path(pid, start, path), os.O_PATH | (0 if follows else os.O_NOFOLLOW))
    try:
        file, mode = Path(f"/proc/self/fd/{descriptor}"), os.fstat(descriptor).st_mode
        place = file.readlink()
        if not any(map(place.is_relative_to, folders)):
            raise OSError(errno.EPERM, "not its own")
        if place in folders or stat.S_ISLNK(mode):
            return
        if call == "utimensat":
            times = _memory(pid, value, _TIMES_BYTES).ljust(_TIMES_BYTES) if value else None
            ctypes.CDLL(None).utimensat(_AT_FDCWD, bytes(file), times, 0)
        else:  # Arena must still be able to measure and remove it, and nobody else to change it.
            file.chmod(value & 0o755 | (0o700 if stat.S_ISDIR(mode) else 0o600))
    finally:
        os.close(descriptor)


def _path(pid: int, start: int, address: int) -> bytes:
    """Return the caller's path as this process must write it."""
    start = ctypes.c_int(start).value
    own = b"/proc/%d/" % pid
    base = own + (b"cwd" if start == _AT_FDCWD else b"fd/%d" % start)
    if not address:
        return base
    path = _memory(pid, address, _PATH_BYTES).partition(b"\0")[0]
    if path.startswith(b"/proc/self/"):
        return own + path.removeprefix(b"/proc/self/")
    return os.path.join(base, path)  # noqa: PTH118


def _memory(pid: int, address: int, size: int) -> bytes:
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address % 2**56)  # Arm has a tag in the top byte.
