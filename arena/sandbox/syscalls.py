"""The system calls that a sandboxed strategy may make, as a seccomp filter.

It is an allowlist: a denylist is wrong as soon as one call is forgotten, or the kernel gains one.
"""

import errno
import os
import struct
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

# The column in CALLS, and the architecture's number in <linux/audit.h>.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# Each call's number on x86-64 and on Arm, from the kernel's <asm/unistd.h>.
# fmt: off
CALLS: dict[str, tuple[int, int | None]] = {
    # Files, as far as Landlock allows.
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66), "pread64": (17, 67),
    "pwrite64": (18, 68), "lseek": (8, 62), "close": (3, 57), "close_range": (436, 436),
    "dup": (32, 23), "dup2": (33, None), "dup3": (292, 24), "open": (2, None), "openat": (257, 56),
    "stat": (4, None), "fstat": (5, 80), "lstat": (6, None), "newfstatat": (262, 79),
    "statx": (332, 291), "statfs": (137, 43), "fstatfs": (138, 44), "access": (21, None),
    "faccessat": (269, 48), "faccessat2": (439, 439), "readlink": (89, None),
    "readlinkat": (267, 78), "getdents64": (217, 61), "getcwd": (79, 17), "chdir": (80, 49),
    "fchdir": (81, 50), "mkdir": (83, None), "mkdirat": (258, 34), "rmdir": (84, None),
    "unlink": (87, None), "unlinkat": (263, 35), "rename": (82, None), "renameat": (264, 38),
    "renameat2": (316, 276), "ftruncate": (77, 46), "fsync": (74, 82), "fdatasync": (75, 83),
    "umask": (95, 166), "fcntl": (72, 25), "ioctl": (16, 29), "flock": (73, 32),
    "preadv": (295, 69), "pwritev": (296, 70), "preadv2": (327, 286), "pwritev2": (328, 287),
    "sendfile": (40, 71), "fadvise64": (221, 223), "fallocate": (285, 47), "truncate": (76, 45),
    # Memory.
    "brk": (12, 214), "mmap": (9, 222), "munmap": (11, 215), "mremap": (25, 216),
    "mprotect": (10, 226), "madvise": (28, 233), "msync": (26, 227), "mbind": (237, 235),
    "get_mempolicy": (239, 236), "membarrier": (324, 283),
    # Threads, and signals to itself.
    "clone": (56, 220), "futex": (202, 98), "set_robust_list": (273, 99),
    "set_tid_address": (218, 96), "rseq": (334, 293), "sched_yield": (24, 124),
    "sched_getaffinity": (204, 123), "getcpu": (309, 168), "exit": (60, 93),
    "exit_group": (231, 94), "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139), "rt_sigpending": (127, 136), "rt_sigsuspend": (130, 133),
    "rt_sigtimedwait": (128, 137), "sigaltstack": (131, 132), "restart_syscall": (219, 128),
    "kill": (62, 129), "tgkill": (234, 131), "prctl": (157, 167),
    # Time.
    "clock_gettime": (228, 113), "clock_getres": (229, 114), "clock_nanosleep": (230, 115),
    "nanosleep": (35, 101), "gettimeofday": (96, 169), "time": (201, None), "times": (100, 153),
    "getrusage": (98, 165), "alarm": (37, None), "pause": (34, None), "getitimer": (36, 102),
    "setitimer": (38, 103),
    # Event loops, which talk only to themselves.
    "pipe": (22, None), "pipe2": (293, 59), "eventfd2": (290, 19), "poll": (7, None),
    "ppoll": (271, 73), "select": (23, None), "pselect6": (270, 72), "epoll_create1": (291, 20),
    "epoll_ctl": (233, 21), "epoll_wait": (232, None), "epoll_pwait": (281, 22),
    "socketpair": (53, 199), "sendto": (44, 206), "recvfrom": (45, 207), "getsockname": (51, 204),
    "getpeername": (52, 205), "shutdown": (48, 210),
    # Facts about itself and the machine.
    "getpid": (39, 172), "getppid": (110, 173), "gettid": (186, 178), "getuid": (102, 174),
    "geteuid": (107, 175), "getgid": (104, 176), "getegid": (108, 177), "getrlimit": (97, 163),
    "prlimit64": (302, 261), "uname": (63, 160), "sysinfo": (99, 179), "getrandom": (318, 278),
    "getgroups": (115, 158), "getresuid": (118, 148), "getresgid": (120, 150),
    "getpgrp": (111, None), "getpgid": (121, 155), "getsid": (124, 156), "getpriority": (140, 141),
    "sched_getparam": (143, 121), "sched_getscheduler": (145, 120),
    "sched_get_priority_max": (146, 125), "sched_get_priority_min": (147, 126),
}


class Profile(Enum):
    PYTHON = auto()
    PROGRAM = auto()
    """It may also replace itself by another program, where Landlock allows."""
    BUILD = auto()
    """It may also start processes."""


_PROGRAM_CALLS: dict[str, tuple[int, int | None]] = {
    "execve": (59, 221), "arch_prctl": (158, None), "mincore": (27, 232),
    "epoll_create": (213, None), "timerfd_create": (283, 85), "timerfd_settime": (286, 86),
}
_BUILD_CALLS: dict[str, tuple[int, int | None]] = {
    "fork": (57, None), "vfork": (58, None), "wait4": (61, 260), "waitid": (247, 95),
    # Cargo links its output into place.
    "link": (86, None), "linkat": (265, 37),
    # make calls these in each child. Without capabilities, they cannot gain another user's ids.
    "setresuid": (117, 147), "setresgid": (119, 149),
    # Landlock checks these, and checks a link's target when it is opened.
    "symlink": (88, None), "symlinkat": (266, 36), "creat": (85, None),
}
_NETWORK_CALLS: dict[str, tuple[int, int | None]] = {
    "socket": (41, 198), "connect": (42, 203), "bind": (49, 200), "setsockopt": (54, 208),
    "getsockopt": (55, 209), "sendmsg": (46, 211), "recvmsg": (47, 212), "sendmmsg": (307, 269),
    "recvmmsg": (299, 243),
}
_SUPERVISED_CALLS: dict[str, tuple[int, int | None]] = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "utimensat": (280, 88),
    "tgkill": CALLS["tgkill"],
}
SECCOMP = {"x86_64": 317, "aarch64": 277}
# fmt: on
_CALLS_BY_PROFILE = {
    Profile.PYTHON: CALLS,
    Profile.PROGRAM: CALLS | _PROGRAM_CALLS,
    Profile.BUILD: CALLS | _PROGRAM_CALLS | _BUILD_CALLS,
}

# Calls that do nothing. They answer "done", or the error after which their callers do without them.
_Answers = list[tuple[tuple[int, int | None], int]]
_DONE = 0
_ANSWERS: _Answers = [
    ((435, 435), errno.ENOSYS),  # clone3, whose arguments a filter cannot read. libc tries clone.
    ((326, 285), errno.ENOSYS),  # copy_file_range
    *(((194 + n, 11 + n), errno.ENOTSUP) for n in range(3)),  # listxattr and its two variants
]
_PROGRAM_ANSWERS: _Answers = [
    # Mono reads and sets its threads' priorities, and a filter cannot tell their ids from those of
    # other processes. To a question, "done" means the ordinary policy and priority.
    ((144, 119), _DONE),  # sched_setscheduler
    (CALLS["sched_getparam"], _DONE),
    (CALLS["sched_getscheduler"], _DONE),
]
_BUILD_ANSWERS: _Answers = [
    ((109, 154), _DONE),  # setpgid, for Ninja. The build's limits are on one group.
    *((chown, _DONE) for chown in [(92, None), (93, 55), (94, None), (260, 54)]),  # For cp and tar.
    *(((188 + n, 5 + n), errno.ENOTSUP) for n in range(12)),  # All extended attributes.
    ((452, 452), errno.ENOSYS),  # fchmodat2
    ((275, 76), errno.EINVAL),  # splice, for grep.
]
_ANSWERS_BY_PROFILE = {
    Profile.PYTHON: _ANSWERS,
    Profile.PROGRAM: _ANSWERS + _PROGRAM_ANSWERS,
    Profile.BUILD: _ANSWERS + _PROGRAM_ANSWERS + _BUILD_ANSWERS,
}
_RLIMIT_STACK = 3

SYSTEM_SIGNALS = (9, 15, 24)
"""SIGKILL, SIGTERM and SIGXCPU, with which the system ends a process. A strategy may not."""

_LOAD, _AND, _JUMP, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x05, 0x15, 0x06
_ALLOW, _FAIL_WITH, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_NOTIFY, _TRACE = 0x7FC00000, 0x7FF00000


class Only(NamedTuple):
    """A call is allowed only if this 32-bit word of its arguments, masked, has such a value."""

    argument: int
    values: tuple[int, ...]
    mask: int = 0xFFFFFFFF
    high_word: bool = False
    unless: "Only | None" = None
    """If this holds, the condition is waived."""


def call_number(call: str) -> int:
    """Return a call's number on this machine, or -1 if it is not known."""
    known = ARCHITECTURES.get(os.uname().machine)
    found = CALLS[call][known[0]] if known else None
    return -1 if found is None else found


def _conditions(pid: int, landlock: int) -> dict[str, list[Only]]:
    clone_thread = 0x10000
    itself, stack = Only(0, (0, pid)), Only(1, (_RLIMIT_STACK,))
    # Landlock before version 3 lets a read-only open truncate the file.
    modes = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC)
    return {
        "open": [Only(1, modes, os.O_ACCMODE | os.O_TRUNC)],
        "openat": [Only(2, modes, os.O_ACCMODE | os.O_TRUNC)],
        "clone": [Only(0, (clone_thread,), clone_thread)],
        "kill": [Only(0, (pid,))],
        "tgkill": [Only(0, (pid,))],
        # Reading its own limits. It may set only its stack's, which counts as memory anyway.
        "prlimit64": [
            itself,
            Only(2, (0,), unless=stack),
            Only(2, (0,), high_word=True, unless=stack),
        ],
        **{
            name: [itself] for name in ("getpgid", "getsid", "sched_getparam", "sched_getscheduler")
        },
        "getpriority": [Only(0, (0,)), Only(1, (0, pid))],
        # Other modes take disk space that the file's size does not show.
        "fallocate": [Only(1, (0,))],
        # Landlock before version 3 does not check it, so an empty list of values refuses it.
        "truncate": [] if landlock >= 3 else [Only(0, ())],
        # Naming a thread. Other requests could cancel the signal at the parent's death.
        "prctl": [Only(0, (15, 16))],
        # Duplicating, flags and locks. F_SETOWN would let it signal other processes.
        "fcntl": [Only(1, (0, 1, 2, 3, 4, 5, 6, 7, 1030))],
        # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX and FIOCLEX.
        "ioctl": [Only(1, (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451))],
        # A Unix stream pair. A datagram pair could send to other programs' sockets.
        "socketpair": [Only(0, (1,)), Only(1, (1,), 0xF)],
        # TCP and UDP, over IPv4 and IPv6. A Unix socket could reach the machine's own services.
        "socket": [Only(0, (2, 10)), Only(1, (1, 2), 0xF), Only(2, (0, 6, 17))],
    }


def _build_conditions() -> dict[str, list[Only]]:
    new_namespace_or_sibling = 0x7E028000
    return {
        "clone": [Only(0, (0,), new_namespace_or_sibling)],
        # Rust starts a process over a pair of sequenced packets, which is connected like a stream.
        "socketpair": [Only(0, (1,)), Only(1, (1, 5), 0xF)],
    }


def allowlist(
    machine: str, pid: int, landlock: int, profile: Profile = Profile.PYTHON, network: bool = False
) -> bytes:
    """Return the filter program for the process `pid`. Calls that are not listed get EPERM."""
    column, architecture = ARCHITECTURES[machine]
    conditions = _conditions(pid, landlock)
    if profile is Profile.BUILD:
        conditions |= _build_conditions()
    refuse = _step(_RETURN, _FAIL_WITH | errno.EPERM)
    program = [
        _step(_LOAD, 4),
        _step(_JUMP_IF_EQUAL, architecture, 1),
        _step(_RETURN, _KILL),
        _step(_LOAD, 0),
    ]
    for numbers, error in _ANSWERS_BY_PROFILE[profile]:
        program += _answer(numbers[column], _FAIL_WITH | error)
    if profile is Profile.BUILD:
        # `supervisor_filter` overrides this. Without it, and with no tracer, the call fails.
        program += _for_supervised_calls(column, _TRACE)
    calls = _CALLS_BY_PROFILE[profile] | (_NETWORK_CALLS if network else {})
    for name, numbers in calls.items():
        if (number := numbers[column]) is None:
            continue
        checks = [step for only in conditions.get(name, []) for step in _require(only, refuse)]
        program += [_step(_JUMP_IF_EQUAL, number, 0, len(checks) + 1), *checks]
        program.append(_step(_RETURN, _ALLOW))
    return b"".join([*program, refuse])


def supervisor_filter(machine: str, addresses: Sequence[int]) -> bytes:
    """Return a filter that hands a build's calls to its supervisor.

    It hands over `openat` only if the path has the same offset in its page as one of `addresses`.
    """
    column, _ = ARCHITECTURES[machine]  # The allowlist ends a process that uses another.
    allow, path = _step(_RETURN, _ALLOW), Only(1, tuple(each & 0xFFF for each in addresses), 0xFFF)
    program = _for_supervised_calls(column, _NOTIFY)
    program += [_step(_JUMP_IF_EQUAL, CALLS["openat"][column] or 0, 1), allow]
    return b"".join([_step(_LOAD, 0), *program, *_require(path, allow), _step(_RETURN, _NOTIFY)])


def done_filter(machine: str) -> bytes:
    """Return a filter that answers "done" in place of a supervisor, and changes nothing."""
    program = _for_supervised_calls(ARCHITECTURES[machine][0], _FAIL_WITH | _DONE)
    return b"".join([_step(_LOAD, 0), *program, _step(_RETURN, _ALLOW)])


def _for_supervised_calls(column: int, action: int) -> list[bytes]:
    return [step for call in _SUPERVISED_CALLS.values() for step in _answer(call[column], action)]


def supervised_call(number: int) -> str:
    """Name a call that `supervisor_filter` has handed on."""
    column, _ = ARCHITECTURES[os.uname().machine]
    return {call[column]: name for name, call in _SUPERVISED_CALLS.items()}.get(number, "openat")


def self_kill_filter(machine: str, pid: int) -> bytes:
    """Return a filter that ends the process `pid` by SIGSYS if it sends itself a system's signal.

    So a death by one of `SYSTEM_SIGNALS` is never the strategy's own doing.
    """
    column, architecture = ARCHITECTURES[machine]
    allow = _step(_RETURN, _ALLOW)
    program = [_step(_LOAD, 4), _step(_JUMP_IF_EQUAL, architecture, 1), allow, _step(_LOAD, 0)]
    # The process leads its own group, which -pid stands for. So does 0, but the programs that it
    # starts inherit the filter, and they send SIGTERM to groups of their own.
    signals, groups = Only(1, SYSTEM_SIGNALS), Only(0, (pid, 2**32 - pid, 0))
    conditions = {
        "kill": [groups, signals, Only(0, (pid, 2**32 - pid), unless=Only(1, (9,)))],
        "tgkill": [Only(0, (pid,)), signals._replace(argument=2)],
    }
    for name, required in conditions.items():
        checks = [step for only in required for step in _require(only, otherwise=allow)]
        checks.append(_step(_RETURN, _KILL))
        program += [_step(_JUMP_IF_EQUAL, CALLS[name][column] or 0, 0, len(checks)), *checks]
    return b"".join([*program, allow])


def _answer(call: int | None, action: int) -> list[bytes]:
    return [] if call is None else [_step(_JUMP_IF_EQUAL, call, 0, 1), _step(_RETURN, action)]


def _require(only: Only, otherwise: bytes) -> list[bytes]:
    """Return the steps that go on if the condition holds, and else take the step `otherwise`."""
    argument, values, mask, high_word, unless = only
    steps = [
        _step(_LOAD, 16 + 8 * argument + (4 if high_word else 0)),
        _step(_AND, mask),
        *(_step(_JUMP_IF_EQUAL, value, len(values) - i) for i, value in enumerate(values)),
        otherwise,
    ]
    if unless:  # Where the waiver holds, a jump passes over this condition.
        return [*_require(unless, _step(_JUMP, 1)), _step(_JUMP, len(steps)), *steps]
    return steps


def _step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, value)
