"""Making sure that no process outlives the run."""

import ctypes
import os
import sys
import threading
import time

_PR_SET_PDEATHSIG = 1


def exit_with_parent(parent: int, signal: int) -> None:
    """Have this process sent `signal` when `parent` dies, even by `kill -9`.

    Linux also sends it when the *thread* that started this process ends.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal))
        if os.getppid() != parent:  # The parent died before the request took effect.
            os._exit(1)
    elif os.name == "posix":
        threading.Thread(target=_watch, args=(parent, signal), daemon=True).start()


def _watch(parent: int, signal: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os.kill(os.getpid(), signal)
