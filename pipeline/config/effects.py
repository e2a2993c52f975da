"""Which config keys have no effect on a run, and what is done about them.

An override (``--set``) was written for this very run, so an idle one is refused. A preset or a file
serves several commands and must go on opening, so its idle keys are named in a warning and in
``run.json``. A flag that has no effect only warns, since scripts for earlier releases pass them.
"""

import logging
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

from samehand.pipeline.config.loading import Config, Overrides, config_keys, parse_override
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source

Idle = Mapping[str, str]
"""Keys, or groups of keys, that have no effect; each with the reason."""

NO_ALERTS: Idle = {"alerts": "only reevaluate raises alerts"}
NO_FILES: Idle = {**NO_ALERTS, "output": "this function writes no files"}
_RANKING_READS = (
    "version",
    "language",
    "seed",
    "min_words",
    "short_words",
    "families",
    "cleaning",
    "own_prose",
    "reference",
)
IDLE_IN_ATTRIBUTE: Idle = {
    **{
        key: "attribute decides on the default method's ratios"
        for key in Config.model_fields
        if key not in _RANKING_READS
    },
    **NO_ALERTS,
    "output": "attribute always writes the same files",
}
_LOG = logging.getLogger("samehand")


def idle_in_verifier(config: Config, source: str) -> dict[str, str]:
    """The keys that the config's own methods do not read, given the reference's ``source``."""
    reason = (
        f"it is not read with methods: {', '.join(config.methods)}; decision: {config.decision}"
    )
    idle = dict.fromkeys(config.idle_keys(), reason)
    for name in config.method_settings.keys() - set(config.possible_methods):
        idle[f"method_settings.{name}"] = reason
    if source == Source.NONE:
        idle["reference"] = "this run uses no reference texts"
    elif source == Source.MODEL:
        idle["reference.size"] = "the model's reference is built already"
    return idle


def listed(overrides: Overrides | None) -> dict[str, Any]:
    """The overrides as a mapping of key to value, which can be read twice and added to."""
    if isinstance(overrides, Mapping):
        return dict(overrides)
    return dict(map(parse_override, [overrides] if isinstance(overrides, str) else overrides or ()))


def check_use(config: Config, overrides: Mapping[str, Any], idle: Idle) -> tuple[str, ...]:
    """Refuses an override of an ``idle`` key. Returns the idle keys that ``config`` changes."""
    for key in _keys_in(overrides):
        if reason := _reason(key, idle):
            raise InputError(f"--set {key} would have no effect: {reason}")
    default = Config()
    unused = tuple(
        key
        for key in config_keys()
        if _reason(key, idle) and _value(config, key) != _value(default, key)
    )
    if unused:
        _LOG.warning("warning: the config's %s will not be used in this run", ", ".join(unused))
    return unused


def _keys_in(overrides: Mapping[str, Any]) -> Iterator[str]:
    for key, value in overrides.items():
        if isinstance(value, Mapping):
            yield from (f"{key}.{inner}" for inner in _keys_in(value))
        else:
            yield str(key)


def _reason(key: str, idle: Idle) -> str | None:
    return next((why for group, why in idle.items() if f"{key}.".startswith(f"{group}.")), None)


def _value(config: Config, key: str) -> Any:
    return reduce(getattr, key.split("."), config)
