"""Sorts a local job's fused stages topologically, with side inputs as dependencies.

Beam's own sort can mistake a stage that reads a collection for the one that writes it, and which it
picks changes from run to run. Beam then fills a side input from the first stage that names the
collection. If that is a reader, the side input is empty, with no error.
"""

from collections import defaultdict
from graphlib import TopologicalSorter

from apache_beam.runners.portability.fn_api_runner import fn_runner, translations
from apache_beam.runners.portability.fn_api_runner.translations import Stage
from apache_beam.runners.worker.bundle_processor import DATA_INPUT_URN, DATA_OUTPUT_URN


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
