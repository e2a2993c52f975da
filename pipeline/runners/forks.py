"""Runs a function in forked processes, which inherit it and so need not be able to pickle it."""

import gc
import multiprocessing
import os
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from samehand.stylometry.core.errors import RunError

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
