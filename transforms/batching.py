"""Runs a step on a batch of elements at a time.

Beam takes each element through all the fused steps before it starts on the next, so no step's code
or tables stay in the processor's cache. On short texts, that takes 1.7 times as long.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_args

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput
from apache_beam.utils.windowed_value import WindowedValue

from samehand.stylometry.core.records import Document, Problem

_MOST_ELEMENTS, _MOST_CHARACTERS = 64, 1_000_000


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
        if len(self._held) >= _MOST_ELEMENTS or self._characters > _MOST_CHARACTERS:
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
