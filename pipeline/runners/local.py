"""The local runner. ``DirectRunner`` here means Beam's FnApiRunner, which downloads nothing.

This file builds on Beam's internals, so ``setup.py`` bounds Beam's version.
"""

import contextlib
import copy
import multiprocessing
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from graphlib import TopologicalSorter
from types import SimpleNamespace
from typing import Any

from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics import monitoring_infos
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.options.value_provider import RuntimeValueProvider
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner import (
    execution,
    fn_runner,
    translations,
    worker_handlers,
)
from apache_beam.runners.portability.fn_api_runner.translations import Stage
from apache_beam.runners.worker import statesampler
from apache_beam.runners.worker.bundle_processor import DATA_INPUT_URN, DATA_OUTPUT_URN
from apache_beam.transforms import userstate

from samehand.pipeline.runners.processes import SpawnedPool, map_in_forks
from samehand.transforms.beam_internals import raw_flags

# --- The order of stages
# Beam's own sort can mistake a stage that reads a collection for the one that writes it, and its
# choice varies between runs. Beam fills a side input from the first stage that names the
# collection. If that is a reader, the side input is empty, with no error.


class OrderedRunner(fn_runner.FnApiRunner):
    """Beam's FnApiRunner, with its stages sorted again before they run."""

    def run_stages(
        self, stage_context: translations.TransformContext, stages: list[Stage]
    ) -> fn_runner.RunnerResult:
        return super().run_stages(stage_context, writers_first(stages))


def writers_first(stages: list[Stage]) -> list[Stage]:
    """The same stages, each after every stage that writes its main or side inputs."""
    writers = defaultdict(list)
    for stage in stages:
        for collection in _collections(stage, DATA_OUTPUT_URN):
            writers[collection].append(stage)

    order: TopologicalSorter[Stage] = TopologicalSorter()
    for stage in stages:
        inputs = [*_collections(stage, DATA_INPUT_URN), *stage.side_inputs()]
        order.add(stage, *(writer for name in inputs for writer in writers[name]))
    return list(order.static_order())


def _collections(stage: Stage, port: str) -> list[str]:
    """The collections that enter or leave a stage, by the kind of port."""
    buffers = [step.spec.payload for step in stage.transforms if step.spec.urn == port]
    return [
        translations.split_buffer_id(buffer)[1]
        for buffer in buffers
        if buffer != translations.IMPULSE_BUFFER
    ]


# --- Worker processes
# Beam's own multi-process mode starts new interpreters, and talks to them over ports that are open
# on every interface. A fork needs no port and no second import, and inherits its input and side
# inputs without a copy. Where forking is not safe, new interpreters get both through pipes.
# Only the running of a stage's bundles is replaced: fusion, coders and grouping are Beam's.

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the bundles it has finished, and how many it has."""

# More bundles than workers evens out the load and bounds what is in memory at once.
_BUNDLES_PER_WORKER = 4
_LARGE_BYTES = 1_000_000
# These hold most of a job, so the transforms inside them say more of its progress.
_WRAPPERS = re.compile(r"^((Reverify/)?Verify/)?(Measure/)?")
_Bundle = Mapping[str, list[bytes]]
_Done = tuple[bytes, list[tuple[str, bytes]]]
"""Beam's response, and each piece of output with the step that wrote it."""


class ForkingRunner(OrderedRunner):
    """Runs each stage in at least ``bundles`` parts, on ``workers`` processes.

    They are forked, unless ``spawns`` is set.
    """

    def __init__(self, workers: int, bundles: int, progress: Progress | None, spawns: bool = False):
        super().__init__()
        self.workers = workers
        self.bundles = max(bundles, workers * _BUNDLES_PER_WORKER if workers > 1 else 1)
        self.progress = progress or (lambda *_: None)
        self.spawns = spawns

    def run_pipeline(self, pipeline: Any, options: PipelineOptions) -> Any:
        """Runs the job to its end, and leaves no worker behind."""
        self.flags = raw_flags(options)
        with contextlib.closing(SpawnedPool(self.workers)) as self.pool:
            return super().run_pipeline(pipeline, options)

    def _get_bundle_manager(self, context: Any) -> Any:
        # State lives in this process, so a stage that keeps any must run here.
        if context.stage.is_stateful():
            return super()._get_bundle_manager(context)
        return _Stage(context, self)


class _Stage:
    def __init__(self, context: Any, runner: ForkingRunner) -> None:
        self._context = context
        self._runner = runner

    def process_bundle(
        self, inputs: Mapping[str, Any], outputs: Mapping[str, bytes], *_timers: Any
    ) -> tuple[Any, list[Any]]:
        count, progress = self._runner.bundles, self._runner.progress
        parts = {name: _partition(buffer, count) for name, buffer in inputs.items()}
        bundles = [{name: parts[name][i] for name in parts} for i in range(count)]
        bundles = [b for b in bundles if any(map(any, b.values()))] or bundles[:1]
        name, results = self._name(), self._results(bundles, outputs)

        merged = beam_fn_api_pb2.InstructionResponse()
        progress(name, 0, len(bundles))
        for done, (response, written) in enumerate(results, 1):
            merged.MergeFromString(response)
            for transform_id, data in written:
                self._context.get_buffer(outputs[transform_id], transform_id).append(data)
            progress(name, done, len(bundles))
        # Each bundle reports its own counters, and Beam would keep only the last of a name.
        reports = merged.process_bundle.monitoring_infos
        totals = list(monitoring_infos.consolidate(reports))
        del reports[:]
        reports.extend(totals)
        return merged, []

    def _results(self, bundles: Sequence[_Bundle], outputs: Mapping[str, bytes]) -> Iterator[_Done]:
        def run(index: int) -> _Done:
            return _run(self._context, bundles[index], outputs)

        runner = self._runner
        if self._name() and runner.workers > 1:
            if runner.spawns and len(bundles) > 1:
                return runner.pool.map(_SentStage(self._context, outputs, runner.flags), bundles)
            # A large lone bundle would leave holes in this heap, which every later fork would copy.
            size = sum(len(data) for each in bundles for part in each.values() for data in part)
            if not runner.spawns and (len(bundles) > 1 or size > _LARGE_BYTES):
                return map_in_forks(run, len(bundles), runner.workers)
        return map(run, range(len(bundles)))

    def _name(self) -> str:
        """The outermost transforms that have a step in this stage; empty if it only moves data."""
        names = [t.unique_name for t in self._context.stage.transforms if t.inputs and t.outputs]
        return ", ".join(dict.fromkeys(_WRAPPERS.sub("", name).split("/")[0] for name in names))


class _SentStage:
    """What a fork would inherit of a stage, in a form that can be pickled. It runs a bundle."""

    def __init__(self, context: Any, outputs: Mapping[str, bytes], flags: list[str]) -> None:
        descriptor = context.process_bundle_descriptor
        self._descriptor = descriptor.SerializeToString()
        self._outputs = outputs
        self._flags = flags
        self._side_inputs = {}
        for key, data in context.execution_context.state_servicer._state.items():
            parsed = beam_fn_api_pb2.StateKey.FromString(key)
            owner = getattr(parsed, parsed.WhichOneof("type"))
            if getattr(owner, "transform_id", "") in descriptor.transforms:
                self._side_inputs[key] = data

    def __call__(self, bundle: _Bundle) -> _Done:
        try:
            return _run(self._context, bundle, self._outputs)
        finally:
            self._context.worker_handlers[0].stop_worker()

    @cached_property
    def _context(self) -> Any:
        FileSystems.set_options(PipelineOptions(self._flags))
        RuntimeValueProvider.set_runtime_options({})
        descriptor = beam_fn_api_pb2.ProcessBundleDescriptor.FromString(self._descriptor)
        provision = fn_runner.ExtendedProvisionInfo()
        manager = worker_handlers.WorkerHandlerManager({}, provision)
        manager.register_process_bundle_descriptor(descriptor)
        state = manager.state_servicer
        state._state.update(self._side_inputs)
        handler = worker_handlers.EmbeddedWorkerHandler(None, state, provision, manager)
        return SimpleNamespace(
            process_bundle_descriptor=descriptor, worker_handlers=[handler], split_managers=[]
        )


def _run(context: Any, bundle: _Bundle, outputs: Mapping[str, bytes]) -> _Done:
    written: list[tuple[str, bytes]] = []
    context = copy.copy(context)
    context.get_buffer = lambda _, transform_id: SimpleNamespace(
        append=lambda data: written.append((transform_id, data))
    )
    tokens = fn_runner.FnApiRunner.get_cache_token_generator(static=False)
    manager = fn_runner.BundleManager(context, cache_token_generator=tokens)
    response, _ = manager.process_bundle(bundle, outputs, {}, {})
    return response.SerializeToString(), written


def _partition(buffer: Any, count: int) -> list[list[bytes]]:
    """``buffer.partition(count)``, in less memory.

    Beam would encode all of a shuffle's groups twice over before it let any go. Here it encodes one
    part at a time, and that part's groups go at once.
    """
    if isinstance(buffer, execution.GroupingBuffer) and not buffer._grouped_output:
        keys, parts = list(buffer._table), []
        for number in range(count):
            own = keys[len(keys) * number // count : len(keys) * (number + 1) // count]
            part = copy.copy(buffer)
            part._table = {key: buffer._table.pop(key) for key in own}
            parts += part.partition(1)
        buffer._grouped_output = parts  # For any other stage that reads this shuffle.
    return buffer.partition(count)


# --- Patches that save time and change no result
# Only the command line applies them, since it shares its process with no one.

_SAMPLING_MILLISECONDS = 20


@contextlib.contextmanager
def shortcuts() -> Iterator[None]:
    """Replaces three of Beam's internals, and puts them back afterwards."""
    replacements = (
        # Beam searches the same thirty methods of every DoFn for state, some seven times each.
        (userstate, "get_dofn_specs", _cached_by_class(userstate.get_dofn_specs)),
        # A bundle cannot end until the thread that times its steps wakes up.
        (
            statesampler,
            "StateSampler",
            partial(statesampler.StateSampler, sampling_period_ms=_SAMPLING_MILLISECONDS),
        ),
        # Side inputs are in this process already, and weighing them for the cache is slow.
        (worker_handlers, "STATE_CACHE_SIZE_MB", 0),
    )
    with contextlib.ExitStack() as undo:
        for module, name, replacement in replacements:
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, replacement)
        yield


def cache_option_views(options: PipelineOptions) -> None:
    """Caches ``options.view_as``, which Beam calls hundreds of times, building a parser."""
    vars(options)["view_as"] = cache(options.view_as)


def _cached_by_class(specs_of: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Caches a DoFn's state specs by class, since none of our DoFns sets them per instance."""
    known: dict[type, Any] = {}

    def cached(dofn: Any) -> Any:
        if type(dofn) not in known:
            known[type(dofn)] = specs_of(dofn)
        return tuple(map(set, known[type(dofn)]))

    return cached


# --- Choosing the workers

NAMES = {"directrunner", "direct", "switchingdirectrunner", "fnapirunner"}
_BYTES_PER_WORKER = 1_000_000
_BYTES_PER_BUNDLE = 4_000_000
_SOME_BUNDLES, _MAX_BUNDLES = 16, 256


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
    bundles = min(input_bytes // _BYTES_PER_BUNDLE, _MAX_BUNDLES) if input_bytes else _SOME_BUNDLES
    # A daemon, such as a task of some schedulers, may not start a process pool.
    if multiprocessing.current_process().daemon:
        workers = 1
    return ForkingRunner(workers, bundles, progress, spawns)
