"""Runs a function in forked processes, which need not be able to pickle it."""

import gc
import os
import signal
import traceback
import warnings
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, Pipe, wait
from typing import NoReturn, TypeVar, cast

from samehand.stylometry.core.errors import RunError

T = TypeVar("T")


def map_in_forks(function: Callable[[int], T], count: int, workers: int) -> Iterator[T]:
    """``function(0)`` to ``function(count - 1)``, in the order in which they finish."""
    tasks = iter(range(count))
    children: dict[Connection, int] = {}
    try:
        for _ in range(min(workers, count)):
            ours, theirs = Pipe()
            with warnings.catch_warnings():
                # Beam's one other thread is an idle timer, which a child never needs.
                warnings.simplefilter("ignore", DeprecationWarning)
                pid = os.fork()
            if pid == 0:
                # With these closed, a child sees the end of its pipe when the parent dies.
                for connection in (ours, *children):
                    connection.close()
                _serve(function, theirs)
            theirs.close()
            children[ours] = pid
            ours.send(next(tasks))
        busy = list(children)
        while busy:
            for connection in cast(list[Connection], wait(busy)):
                result = _receive(connection)
                if (task := next(tasks, None)) is None:
                    busy.remove(connection)
                else:
                    connection.send(task)
                yield cast(T, result)
    finally:
        for connection, pid in children.items():
            connection.close()
            os.kill(pid, signal.SIGKILL)
        for pid in children.values():
            os.waitpid(pid, 0)


def _receive(connection: Connection) -> object:
    try:
        failure, result = connection.recv()
    except (EOFError, OSError):
        raise RunError("a worker process was killed, perhaps for lack of memory") from None
    if failure:
        raise RuntimeError(failure)
    return result


def _serve(function: Callable[[int], object], connection: Connection) -> NoReturn:
    try:
        # A collection would touch, and so copy, every page that is shared with the parent.
        gc.freeze()
        while True:
            task = connection.recv()
            try:
                connection.send((None, function(task)))
            except Exception:
                connection.send((traceback.format_exc(), None))
    finally:
        os._exit(0)
