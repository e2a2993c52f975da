"""The base class of samehand's transforms, and their Beam counters."""

import inspect
from functools import cache
from typing import Any, get_args, get_origin

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import PCollection
from apache_beam.transforms.window import GlobalWindows
from apache_beam.typehints.decorators import IOTypeHints

from samehand.stylometry.core.errors import InputError

NAMESPACE = "samehand"


class Stage(beam.PTransform):
    """A transform whose ``expand`` is annotated with its input and output PCollections.

    Beam would derive type hints from those annotations. It warns about tuples of PCollections, and
    picks coders that Flink cannot flatten together. So this class passes on only the element type
    of a single input, which Beam checks while the graph is built.
    """

    takes_windows = False
    """Whether the input may be windowed. Most stages group it, or give it a global side input."""

    def type_check_inputs(self, pvalueish: Any) -> None:
        """Raises `InputError` for windowed input, on which Beam would fail in mid-run."""
        for each in pvalueish if isinstance(pvalueish, tuple | list) else [pvalueish]:
            windows = each.windowing.windowfn if isinstance(each, PCollection) else GlobalWindows()
            if not (self.takes_windows or isinstance(windows, GlobalWindows)):
                raise InputError(
                    f"{type(self).__name__} takes a bounded collection in the global window, not "
                    f"in {type(windows).__name__}; apply beam.WindowInto(GlobalWindows()) first"
                )
        super().type_check_inputs(pvalueish)

    def default_type_hints(self) -> IOTypeHints:
        """Returns the input's element type as the only hint, or no hint."""
        (given,) = inspect.signature(self.expand).parameters.values()
        if get_origin(given.annotation) is PCollection:
            (element,) = get_args(given.annotation)
            if inspect.isclass(element) and element is not Any:
                return IOTypeHints.empty().with_input_types(element)
        return IOTypeHints.empty()


def count(name: str, amount: int = 1) -> None:
    """Adds to the Beam counter ``name``, which a runner shows beside the step that is running."""
    _counter(name).inc(amount)


@cache
def _counter(name: str) -> Any:
    return Metrics.counter(NAMESPACE, name)
