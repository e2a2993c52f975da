"""What the name ``DirectRunner`` means here: Beam's FnApiRunner, which downloads nothing."""

import multiprocessing
import os
import sys

from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.portable_runner import JobServiceHandle

from samehand.pipeline.runners.forking import ForkingRunner, Progress
from samehand.pipeline.runners.stage_order import OrderedRunner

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
) -> fn_runner.FnApiRunner:
    """A runner that forks its workers, unless ``options`` ask for one of Beam's modes."""
    direct = options.view_as(DirectOptions)
    # Forking is not safe with macOS's libraries, and Windows has none.
    if workers > 1 and sys.platform != "linux" and " " not in sys.executable:
        direct.direct_running_mode, direct.direct_num_workers = "multi_processing", workers
    if direct.direct_running_mode != "in_memory":
        encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options())
        provision = beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded)
        return OrderedRunner(provision_info=fn_runner.ExtendedProvisionInfo(provision))
    if direct.direct_num_workers != 1:
        workers = worker_count(direct.direct_num_workers, None)
        direct.direct_num_workers = 1
    bundles = min(input_bytes // _BYTES_PER_BUNDLE, _MOST_BUNDLES) if input_bytes else _SOME_BUNDLES
    # A daemon, such as a task of some schedulers, may not start a process pool.
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return ForkingRunner(workers if can_fork else 1, bundles, progress)
