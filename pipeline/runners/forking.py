"""Beam's FnApiRunner, with each stage spread over processes that open no port.

Beam's own multi-process mode starts fresh interpreters and talks to them over ports that are open
on every interface. A fork needs no port and no second import, and inherits its input and side
inputs without a copy. Where forking is not safe, new interpreters get both through pipes. Only the
running of a stage's bundles is replaced: fusion, coders and grouping are Beam's.
"""

import contextlib
import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics import monitoring_infos
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.options.value_provider import RuntimeValueProvider
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner import execution, fn_runner, worker_handlers

from samehand.pipeline.runners.forks import map_in_forks
from samehand.pipeline.runners.spawns import SpawnedPool
from samehand.pipeline.runners.stage_order import OrderedRunner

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
        self.flags = options._flags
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
