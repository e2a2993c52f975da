"""Runs a function in worker processes that open no port: forks, or new interpreters."""

import contextlib
import gc
import logging
import multiprocessing
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from logging.handlers import QueueHandler
from typing import IO, Any, TypeVar

from samehand.stylometry.core.errors import RunError

# --- Forks, which inherit the function and so need not pickle it

KILLED = "a worker process was killed, perhaps for lack of memory"
T = TypeVar("T")
_function: Callable[[int], Any]
"""Set in each worker process, and never in the parent."""


def map_in_forks(function: Callable[[int], T], count: int, workers: int) -> Iterator[T]:
    """``function(0)`` to ``function(count - 1)``, in the order in which they finish."""
    forking = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(workers, count), forking, _start_worker, (function,))
    try:
        with warnings.catch_warnings():
            # Python warns of a fork among threads. Beam's is an idle timer, which no child needs.
            warnings.simplefilter("ignore", DeprecationWarning)
            finished = as_completed([pool.submit(_call, task) for task in range(count)])
        for future in finished:
            yield future.result()
    except BrokenProcessPool:
        raise RunError(KILLED) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[int], Any]) -> None:
    global _function
    _function = function
    gc.freeze()  # A collection would touch, and so copy, every page shared with the parent.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # The parent alone reports an interruption.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Exits when the parent does, so that a killed parent leaves no worker behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(task: int) -> Any:
    try:
        return _function(task)
    except Exception:
        # As text, since not every exception can be pickled.
        raise RuntimeError(traceback.format_exc()) from None


# --- New interpreters, for systems that cannot fork safely
# `multiprocessing` would run the caller's script again in each worker.

Task = TypeVar("Task")
Result = TypeVar("Result")
# The parent alone reports an interruption. A handler keeps Beam quiet about missing extras.
_PROGRAM = f"""
import logging, signal
signal.signal(signal.SIGINT, signal.SIG_DFL)
logging.root.addHandler(logging.NullHandler())
from {__name__} import serve
serve()
"""


class SpawnedPool:
    """Starts up to ``workers`` processes as they are needed, and keeps them until `close`."""

    def __init__(self, workers: int) -> None:
        self._threads = ThreadPoolExecutor(workers)
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """The results, in the order in which they finish. Each worker gets ``function`` once."""
        for future in as_completed([self._threads.submit(self._call, function, t) for t in tasks]):
            yield future.result()

    def close(self) -> None:
        """Ends the workers, even in the middle of a task."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            with contextlib.suppress(OSError), process:  # Closes its pipes, and waits for it.
                pass

    def _call(self, function: Callable[[Any], Any], task: Any) -> Any:
        own = self._own
        if not hasattr(own, "process"):
            own.process, own.function = self._start(), None
        try:
            _send((None if function is own.function else function, task), own.process.stdin)
            own.function = function
            result, failure, logged = pickle.load(own.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise RunError(KILLED) from None
        for record in logged:
            if (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
                logger.handle(record)
        if failure:
            raise RuntimeError(failure)
        return result

    def _start(self) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        self._processes.append(process)
        return process


def serve() -> None:
    """A worker's main loop: runs each task from standard input, until that is closed."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A task must neither read from the pipes nor print into them.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
    log: queue.SimpleQueue[Any] = queue.SimpleQueue()
    logging.root.addHandler(QueueHandler(log))

    def receive() -> None:
        try:
            while True:
                tasks.put(pickle.load(requests))
        finally:
            os._exit(1)  # The parent has gone, perhaps in the middle of a task.

    threading.Thread(target=receive, daemon=True).start()
    function: Any = None
    while True:
        new, task = tasks.get()
        function, result, failure = new or function, None, None
        try:
            result = function(task)
        except Exception:
            failure = traceback.format_exc()  # As text, since not every exception can be pickled.
        _send((result, failure, [log.get() for _ in range(log.qsize())]), answers)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
