"""Beam's FnApiRunner, with each stage spread over forked processes.

Beam's own multi-process mode starts fresh interpreters and talks to them over ports that are open
on every interface. A fork needs no port and no second import, and inherits its input and side
inputs without a copy. Only the running of a stage's bundles is replaced: fusion, coders and
grouping are Beam's.
"""

import copy
import re
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from apache_beam.metrics import monitoring_infos
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner import execution, fn_runner

from samehand.pipeline.runners.forks import map_in_forks
from samehand.pipeline.runners.stage_order import OrderedRunner

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the bundles it has finished, and how many it has."""

# More bundles than workers evens out the load and bounds what is in memory at once.
_BUNDLES_PER_WORKER = 4
_LARGE_BYTES = 1_000_000
# These hold most of a job, so the transforms inside them say more of its progress.
_WRAPPERS = re.compile(r"^((Reverify/)?Verify/)?(Measure/)?")
_Output = tuple[str, bytes]


class ForkingRunner(OrderedRunner):
    """Runs each stage in at least ``bundles`` parts, on ``workers`` forked processes."""

    def __init__(self, workers: int, bundles: int, progress: Progress | None, **kwargs: Any):
        super().__init__(**kwargs)
        self._workers = workers
        self._bundles = max(bundles, workers * _BUNDLES_PER_WORKER if workers > 1 else 1)
        self._progress = progress or (lambda *_: None)

    def _get_bundle_manager(self, context: Any) -> Any:
        # State lives in this process, so a stage that keeps any must run here.
        if context.stage.is_stateful():
            return super()._get_bundle_manager(context)
        return _Stage(context, self._workers, self._bundles, self._progress)


class _Stage:
    def __init__(self, context: Any, workers: int, bundles: int, progress: Progress) -> None:
        self._context = context
        self._workers = workers
        self._bundles = bundles
        self._progress = progress

    def process_bundle(
        self, inputs: Mapping[str, Any], outputs: Mapping[str, bytes], *_timers: Any
    ) -> tuple[Any, list[Any]]:
        parts = {name: _partition(buffer, self._bundles) for name, buffer in inputs.items()}
        bundles = [{name: parts[name][i] for name in parts} for i in range(self._bundles)]
        bundles = [b for b in bundles if any(map(any, b.values()))] or bundles[:1]

        def run(index: int) -> tuple[bytes, list[_Output]]:
            return self._run(bundles[index], outputs)

        name = self._name()
        results: Iterator[tuple[bytes, list[_Output]]]
        # A large lone bundle would leave holes in this heap, which every later fork would copy.
        size = sum(len(data) for bundle in bundles for part in bundle.values() for data in part)
        if name and self._workers > 1 and (len(bundles) > 1 or size > _LARGE_BYTES):
            results = map_in_forks(run, len(bundles), self._workers)
        else:
            results = map(run, range(len(bundles)))

        merged = beam_fn_api_pb2.InstructionResponse()
        self._progress(name, 0, len(bundles))
        for done, (response, written) in enumerate(results, 1):
            merged.MergeFromString(response)
            for transform_id, data in written:
                self._context.get_buffer(outputs[transform_id], transform_id).append(data)
            self._progress(name, done, len(bundles))
        # Each bundle reports its own counters, and Beam would keep only the last of a name.
        reports = merged.process_bundle.monitoring_infos
        totals = list(monitoring_infos.consolidate(reports))
        del reports[:]
        reports.extend(totals)
        return merged, []

    def _run(
        self, bundle: Mapping[str, list[bytes]], outputs: Mapping[str, bytes]
    ) -> tuple[bytes, list[_Output]]:
        written: list[_Output] = []
        context = copy.copy(self._context)
        context.get_buffer = lambda _, transform_id: SimpleNamespace(
            append=lambda data: written.append((transform_id, data))
        )
        tokens = fn_runner.FnApiRunner.get_cache_token_generator(static=False)
        manager = fn_runner.BundleManager(context, cache_token_generator=tokens)
        response, _ = manager.process_bundle(bundle, outputs, {}, {})
        return response.SerializeToString(), written

    def _name(self) -> str:
        """The outermost transforms that have a step in this stage; empty if it only moves data."""
        names = [t.unique_name for t in self._context.stage.transforms if t.inputs and t.outputs]
        return ", ".join(dict.fromkeys(_WRAPPERS.sub("", name).split("/")[0] for name in names))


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
