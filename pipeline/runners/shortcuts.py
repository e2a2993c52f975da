"""Removes overheads of Beam that a local job does not need. No result depends on this.

They patch Beam, so only the command line applies them: it shares its process with no one.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import MethodType
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.worker import statesampler
from apache_beam.transforms import core

_SAMPLING_MILLISECONDS = 20


@contextlib.contextmanager
def shortcuts() -> Iterator[None]:
    """Replaces three of Beam's internals, and puts them back afterwards."""
    replacements = (
        # Beam inspects the same thirty methods of every DoFn, some seven times each.
        (core, "get_function_args_defaults", _once_a_method(core.get_function_args_defaults)),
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


def remember_views(options: PipelineOptions) -> None:
    """Caches ``options.view_as``, which Beam calls hundreds of times, building a parser."""
    vars(options)["view_as"] = cache(options.view_as)


def _once_a_method(arguments_of: Callable[[Any], Any]) -> Callable[[Any], Any]:
    known: dict[Any, Any] = {}

    def remembered(function: Any) -> Any:
        if not isinstance(function, MethodType):
            return arguments_of(function)
        if function.__func__ not in known:
            known[function.__func__] = arguments_of(function)
        return tuple(map(list, known[function.__func__]))

    return remembered
