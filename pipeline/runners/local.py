"""The local runner. ``DirectRunner`` here means Beam's FnApiRunner, which downloads nothing."""

import multiprocessing
import os
import sys

from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions

from samehand.pipeline.runners.forking import ForkingRunner, Progress

NAMES = {"directrunner", "direct", "switchingdirectrunner", "fnapirunner"}
_BYTES_PER_WORKER = 1_000_000
_BYTES_PER_BUNDLE = 4_000_000
_SOME_BUNDLES, _MOST_BUNDLES = 16, 256


def worker_count(asked: int | None, input_bytes: int | None) -> int:
    """One worker for each megabyte of text, up to the cores that this process may use."""
    if asked:
        return asked
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return cores if input_bytes is None else max(1, min(cores, input_bytes // _BYTES_PER_WORKER))


def local_runner(
    options: PipelineOptions, workers: int, input_bytes: int | None, progress: Progress | None
) -> ForkingRunner:
    """Returns a runner that opens no port. It heeds Beam's flags for the number of workers."""
    direct = options.view_as(DirectOptions)
    # Forking is not safe with macOS's libraries, and Windows has none.
    spawns = sys.platform != "linux" or direct.direct_running_mode == "multi_processing"
    direct.direct_running_mode = "in_memory"  # Beam's other modes listen on every interface.
    if direct.direct_num_workers != 1:
        workers = worker_count(direct.direct_num_workers, None)
        direct.direct_num_workers = 1
    bundles = min(input_bytes // _BYTES_PER_BUNDLE, _MOST_BUNDLES) if input_bytes else _SOME_BUNDLES
    # A daemon, such as a task of some schedulers, may not start a process pool.
    if multiprocessing.current_process().daemon:
        workers = 1
    return ForkingRunner(workers, bundles, progress, spawns)
