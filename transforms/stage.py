"""What all transforms share: a base class, counters, rejections, joins and batches."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, get_args, get_origin

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import PCollection, TaggedOutput
from apache_beam.transforms.window import GlobalWindows
from apache_beam.typehints.decorators import IOTypeHints
from apache_beam.utils.windowed_value import WindowedValue

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document, Problem, Rejection
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge

NAMESPACE = "samehand"


class Stage(beam.PTransform):
    """The base class of samehand's transforms. One that only stores its arguments is a dataclass.

    ``expand`` is annotated with its input and output PCollections. Beam would derive type hints
    from those, warn about tuples of PCollections, and pick coders that Flink cannot flatten
    together. So this class passes on only the element type of a single input, which Beam checks
    while the graph is built.
    """

    takes_windows = False
    """Whether the input may be windowed. Most stages group it, or give it a global side input."""

    def __post_init__(self) -> None:
        super().__init__()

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


def settings_of(judge: Judge | VerifierSettings, transform: str) -> VerifierSettings:
    """Returns the settings in a transform's ``judge`` argument, or raises `InputError`."""
    settings = judge.settings if isinstance(judge, Judge) else judge
    if not isinstance(settings, VerifierSettings):
        raise InputError(f"{transform} takes what load_judge gives, not {type(judge).__name__}")
    return settings


def count(name: str, amount: int = 1) -> None:
    """Adds to the Beam counter ``name``, which a runner shows beside the step that is running."""
    _counter(name).inc(amount)


@cache
def _counter(name: str) -> Any:
    return Metrics.counter(NAMESPACE, name)


# --- Rejections and joins
# Only an `InputError` rejects a problem, and lets the rest finish. Any other exception is a bug
# or a fault of the machine, and fails the run.

REJECTED = "rejected"


def tag_rejection(result: Any) -> Any:
    """Tags a `Rejection` for `split_rejections`, and returns anything else unchanged."""
    if isinstance(result, Rejection):
        count("rejections")
        return TaggedOutput(REJECTED, result)
    return result


def run_or_reject(work: Callable[[], Any], id: str, path: str, counter: str) -> Any:
    """Runs ``work``, turning an `InputError` into a tagged `Rejection` and counting successes."""
    try:
        result = work()
    except InputError as error:
        result = Rejection(id, path, str(error))
    if not isinstance(result, Rejection):
        count(counter)
    return tag_rejection(result)


def split_rejections(
    elements: PCollection[Any], step: beam.ParDo
) -> tuple[PCollection[Any], PCollection[Rejection]]:
    """Applies a step that uses `tag_rejection`, and returns its results and its rejections."""
    outputs = elements | step.with_outputs(REJECTED, main="kept")
    return outputs.kept, outputs[REJECTED]


class Join(Stage):
    """``CoGroupByKey`` on string keys, with one coder for all inputs, as Flink requires."""

    def expand(self, sides: Sequence[PCollection[tuple[str, Any]]]) -> PCollection[tuple[str, Any]]:
        alike = (
            side | f"Side{number}" >> beam.Map(tuple).with_output_types(tuple[str, Any])
            for number, side in enumerate(sides)
        )
        return tuple(alike) | beam.CoGroupByKey()


# --- Batches
# Beam takes each element through all the fused steps before it starts on the next, so no step's
# code or tables stay in the processor's cache. On short texts, that takes 1.7 times as long.

_MAX_ELEMENTS, _MAX_CHARACTERS = 64, 1_000_000


def flat_map_in_batches(function: Callable[..., Iterable[Any]], **keywords: Any) -> beam.ParDo:
    """``beam.FlatMap(function, **keywords)``, with the calls for a batch made one after another.

    ``function`` is annotated with what it yields, by which Beam picks a coder.
    Results keep their element's window and timestamp. A side input among ``keywords`` must be in
    the global window.
    """
    step = beam.ParDo(_InBatches(function), **keywords)
    (result,) = get_args(inspect.signature(function).return_annotation)
    step.label = f"FlatMap({function.__name__})"
    return step.with_output_types(result)


class _InBatches(beam.DoFn):
    def __init__(self, function: Callable[..., Iterable[Any]]) -> None:
        self._function = function

    def start_bundle(self) -> None:
        self._held: list[WindowedValue] = []
        self._characters = 0

    def process(
        self,
        element: Any,
        timestamp: Any = beam.DoFn.TimestampParam,
        window: Any = beam.DoFn.WindowParam,
        **keywords: Any,
    ) -> Iterator[Any]:
        self._held.append(WindowedValue(element, timestamp, (window,)))
        self._characters += _characters_in(element)
        self._keywords = keywords
        if len(self._held) >= _MAX_ELEMENTS or self._characters > _MAX_CHARACTERS:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        held, self._held, self._characters = self._held, [], 0
        results = [list(self._function(each.value, **self._keywords)) for each in held]
        for source, some in zip(held, results, strict=True):
            for result in some:
                if isinstance(result, TaggedOutput):
                    yield TaggedOutput(result.tag, source.with_value(result.value))
                else:
                    yield source.with_value(result)


def _characters_in(element: Any) -> int:
    """How much text a problem's documents hold. A user's problem may not have been checked yet."""
    if not isinstance(element, Problem) or not isinstance(element.known, tuple):
        return 0
    texts = (each.text for each in element.documents if isinstance(each, Document))
    return sum(len(text) for text in texts if isinstance(text, str))
