"""A strategy that makes everyday calls as it is imported, and prints how each went.

Each function is one case. They all work as `python ordinary_calls.py`.
"""

import json
import os
import sys
import tempfile
import traceback
from pathlib import Path

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def folder():
    path = Path(tempfile.mkdtemp())
    (path / "a.txt").write_text("text")
    return path


@case
def importing_the_standard_library():
    import importlib
    import warnings

    with_side_effects = {"antigravity", "this", "idlelib", "turtledemo", "__phello__", "test"}
    for name in sorted(set(sys.stdlib_module_names) - with_side_effects):
        try:
            with warnings.catch_warnings(action="ignore"):
                importlib.import_module(name)
        except ImportError as error:  # It is for another platform, or was not built.
            assert "Permission denied" not in str(error), error


@case
def mime_types():
    import mimetypes

    assert mimetypes.guess_type("a.json")[0] == "application/json"


@case
def file_locks():
    import fcntl

    with tempfile.TemporaryFile() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        fcntl.lockf(file, fcntl.LOCK_EX)


@case
def copying_files():
    import shutil

    here = folder()
    shutil.copy(__file__, here)
    shutil.copy2(here / "a.txt", here / "b.txt")
    copy = shutil.copytree(here, folder() / "copy")
    shutil.move(copy / "b.txt", here / "c.txt")
    shutil.copytree(copy, tempfile.gettempdir(), dirs_exist_ok=True)
    shutil.rmtree(copy)
    (here / "c.txt").touch()
    (here / "c.txt").chmod(0o600)
    assert (here / "c.txt").read_text() == "text"
    assert shutil.disk_usage(here).total and shutil.get_terminal_size()


@case
def archives():
    import bz2
    import gzip
    import lzma
    import shutil

    for kind in ("zip", "gztar"):
        target = folder() / "out"
        shutil.unpack_archive(shutil.make_archive(folder() / "x", kind, folder()), target)
        assert (target / "a.txt").read_text() == "text"
    for module in (bz2, gzip, lzma):
        with module.open(folder() / "x", "wt") as file:
            file.write("text")


@case
def low_level_files():
    import mmap

    with tempfile.NamedTemporaryFile() as file, tempfile.TemporaryFile() as other:
        descriptor = file.fileno()
        os.fchmod(descriptor, 0o600), os.utime(other.fileno())
        os.posix_fallocate(descriptor, 0, 4096)
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_SEQUENTIAL)
        os.pwritev(descriptor, [b"ab"], 0)
        assert os.preadv(descriptor, [bytearray(2)], 0) == 2
        assert os.sendfile(other.fileno(), descriptor, 0, 2) == 2
        with mmap.mmap(descriptor, 4096) as mapped:
            mapped[:2] = b"cd"
            mapped.flush()
        os.truncate(file.name, 1)
        assert file.read() == b"c"


@case
def databases():
    import shelve
    import sqlite3
    from dbm import dumb

    with shelve.open(str(folder() / "shelf")) as shelf, dumb.open(str(folder() / "d")) as table:
        shelf["a"], table["a"] = [1], "1"
    database = sqlite3.connect(folder() / "db")
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x); VACUUM")
    database.close()


@case
def logging_to_files():
    import logging.handlers

    logger = logging.getLogger("case")
    logger.addHandler(logging.handlers.RotatingFileHandler(folder() / "log", "a", 5, 2))
    logger.addHandler(logging.FileHandler(Path.home() / "case.log", delay=True))
    logger.handlers[0].emit(logging.makeLogRecord({"msg": "a long line"}))


@case
def facts_about_the_machine():
    import getpass
    import locale
    import platform
    import socket
    import sysconfig
    import uuid

    assert getpass.getuser() and socket.gethostname() and os.cpu_count() and os.getloadavg()
    assert platform.platform() and platform.uname() and platform.architecture()
    assert platform.libc_ver() and platform.freedesktop_os_release()
    assert uuid.uuid1() and uuid.uuid4() and sysconfig.get_config_vars()
    locale.setlocale(locale.LC_ALL, "")


@case
def facts_about_itself():
    import resource

    os.getgroups(), os.getresuid(), os.getresgid(), os.getpgrp(), os.getpgid(0), os.getsid(0)
    os.times(), os.getpriority(os.PRIO_PROCESS, 0), resource.getrusage(resource.RUSAGE_SELF)
    os.sched_getparam(0), os.sched_get_priority_max(os.sched_getscheduler(0))
    assert "[stack]" in Path("/proc/self/maps").read_text()


@case
def deep_recursion():
    import resource
    import threading

    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (2**28 if hard < 0 else hard, hard))
    before = threading.stack_size(2**26)
    thread = threading.Thread(target=int)
    thread.start()
    thread.join()
    threading.stack_size(before)


@case
def time_zones():
    import datetime
    import time
    import zoneinfo

    datetime.datetime.now(zoneinfo.ZoneInfo("Europe/Oslo")).astimezone()
    assert time.strftime("%c") and zoneinfo.available_timezones()


@case
def signals_and_timers():
    import faulthandler
    import signal
    import threading

    seen = []
    signal.signal(signal.SIGALRM, lambda *_: seen.append(1))
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    signal.pause()
    signal.raise_signal(signal.SIGALRM)
    signal.pthread_kill(threading.get_ident(), signal.SIGALRM)
    os.kill(os.getpid(), signal.SIGALRM)
    faulthandler.dump_traceback_later(60)
    faulthandler.cancel_dump_traceback_later()
    assert len(seen) == 4


@case
def thread_pools():
    import multiprocessing
    from concurrent.futures import ThreadPoolExecutor
    from multiprocessing.pool import ThreadPool

    lock, queue, event = multiprocessing.RLock(), multiprocessing.Queue(), multiprocessing.Event()
    with lock, lock:
        queue.put(1)
        event.set()
    assert queue.get(timeout=5) == 1 and event.wait(5)
    with ThreadPoolExecutor(2) as executor, ThreadPool(2) as pool:
        assert list(executor.map(abs, [-1])) == pool.map(abs, [-1]) == [1]


@case
def event_loops():
    import asyncio
    import socket

    async def echo():
        pair = socket.socketpair()
        (reader, a), (_, b) = [await asyncio.open_connection(sock=end) for end in pair]
        b.write(b"x")
        b.write_eof()
        assert await asyncio.wait_for(reader.read(), 5) == b"x"
        a.close(), b.close()

    asyncio.run(echo())


@case
def profilers_and_introspection():
    import cProfile
    import inspect
    import pickle
    import pstats
    import timeit
    import tracemalloc
    from importlib import metadata

    with cProfile.Profile() as profile:
        timeit.timeit("1", number=5)
    pstats.Stats(profile)
    tracemalloc.start()
    tracemalloc.stop()
    assert "def folder" in inspect.getsource(folder) and inspect.stack()
    assert pickle.loads(pickle.dumps(folder)) is folder
    assert metadata.version("numpy")


@case
def randomness_and_hashes():
    import hashlib
    import secrets
    import ssl

    assert secrets.token_hex() and hashlib.scrypt(b"a", salt=b"b", n=2, r=1, p=1)
    ssl.create_default_context()


@case
def c_libraries():
    import ctypes.util

    assert ctypes.CDLL("libm.so.6").ilogb(ctypes.c_double(8)) == 3
    ctypes.util.find_library("m")


@case
def builtins_of_the_site_module():
    assert callable(exit) and callable(quit) and callable(help)


@case
def numpy():
    import numpy as np

    matrix, here = np.random.default_rng(0).random((50, 50)), folder()
    np.savez_compressed(here / "a.npz", a=np.fft.fft(np.linalg.inv(matrix)))
    np.save(here / "b.npy", np.load(here / "a.npz")["a"])
    assert np.load(here / "b.npy", mmap_mode="r+").shape == (50, 50)
    np.testing.assert_allclose(np.linalg.eigh(np.eye(2))[0], 1)


@case
def scipy():
    from scipy import fft, ndimage, optimize, signal, sparse, spatial, stats

    assert optimize.linprog([1, 1], A_ub=[[-1, -1]], b_ub=[-1]).fun == 1
    assert optimize.milp([1], integrality=[1], bounds=(0.5, 3)).fun == 1
    assert spatial.KDTree([[0, 0], [1, 1]]).query([[1, 1]], workers=-1)[1][0] == 1
    spatial.Delaunay([[0, 0], [0, 1], [1, 0], [1, 1]])
    signal.convolve2d([[1, 2]], [[1]]), ndimage.label([[1, 0]]), fft.fft([1, 2], workers=2)
    sparse.linalg.spsolve(sparse.eye(3, format="csc"), [1, 2, 3]), stats.hypergeom(9, 3, 2).pmf(1)


@case
def pandas():
    import pandas as pd

    frame, here = pd.DataFrame({"a": [1, 1, 2], "b": [1.0, 2, 3]}), folder()
    frame.to_csv(here / "f.csv.gz", index=False), frame.to_pickle(here / "f.pkl")
    assert pd.read_csv(here / "f.csv.gz").equals(pd.read_pickle(here / "f.pkl"))
    assert "1.5" in repr(frame.query("a == 1").groupby("a").mean())


@case
def scikit_learn():
    import joblib
    import numpy as np
    from sklearn import cluster, ensemble, linear_model, model_selection, neighbors, neural_network

    data = np.random.default_rng(0).random((60, 20))
    labels = data[:, 0] > 0.5
    for model in (
        neighbors.KNeighborsClassifier(),
        ensemble.RandomForestClassifier(5, n_jobs=-1),
        ensemble.HistGradientBoostingClassifier(max_iter=3),
        neural_network.MLPClassifier(4, tol=10),
        cluster.KMeans(2),
    ):
        [saved] = joblib.dump(model.fit(data, labels), folder() / "model")
        assert len(joblib.load(saved).predict(data)) == 60
    model_selection.cross_val_score(linear_model.LogisticRegression(), data, labels, n_jobs=2)


@case
def numba():
    import numba

    @numba.njit(cache=True, parallel=True)
    def total(count):
        result = 0
        for number in numba.prange(count):
            result += number
        return result

    assert total(5) == 10


@case
def onnxruntime():
    import numpy as np
    import onnxruntime
    from onnxruntime.datasets import get_example

    session = onnxruntime.InferenceSession(get_example("sigmoid.onnx"))
    [output] = session.run(None, {"x": np.zeros((3, 4, 5), "float32")})
    assert (output == 0.5).all()


def outcome(function):
    try:
        function()
    except Exception:
        return traceback.format_exc(-4)
    return "done"


class Bot:
    def choose_move(self, view):
        return view.legal_moves[0]


if __name__ != "sandbox.ordinary_calls":  # Under that name, the test reads the list of cases.
    print("RESULT", json.dumps({name: outcome(function) for name, function in CASES.items()}))
