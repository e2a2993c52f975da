"""Finds config keys that have no effect on a run.

An override (``--set``) of such a key is an error, since it was written for this run. In a preset or
file, which several commands may share, the key gets a warning and is listed in ``run.json``.
"""

import logging
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

from samehand.pipeline.config.loading import Config, Overrides, config_keys, parse_override
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source

UnusedKeys = Mapping[str, str]
"""Maps each key, or group of keys, that has no effect to the reason."""

NO_ALERTS: UnusedKeys = {"alerts": "only reevaluate raises alerts"}
NO_FILES: UnusedKeys = {**NO_ALERTS, "output": "this function writes no files"}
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
UNUSED_IN_ATTRIBUTE: UnusedKeys = {
    **{
        key: "attribute decides on the default method's ratios"
        for key in Config.model_fields
        if key not in _RANKING_READS
    },
    **NO_ALERTS,
    "output": "attribute always writes the same files",
}
_LOG = logging.getLogger("samehand")


def keys_unused_by_methods(config: Config, source: str) -> dict[str, str]:
    """The keys that the config's own methods do not read, given the reference's ``source``."""
    reason = (
        f"it is not read with methods: {', '.join(config.methods)}; decision: {config.decision}"
    )
    idle = dict.fromkeys(config.unused_keys(), reason)
    for name in config.method_settings.keys() - set(config.possible_methods):
        idle[f"method_settings.{name}"] = reason
    if source == Source.NONE:
        idle["reference"] = "this run uses no reference texts"
    elif source == Source.MODEL:
        idle["reference.size"] = "the model's reference is built already"
    return idle


def listed(overrides: Overrides | None) -> dict[str, Any]:
    """Normalises overrides to a dict of key to value."""
    if isinstance(overrides, Mapping):
        return dict(overrides)
    return dict(map(parse_override, [overrides] if isinstance(overrides, str) else overrides or ()))


def check_unused_keys(
    config: Config, overrides: Mapping[str, Any], idle: UnusedKeys
) -> tuple[str, ...]:
    """Raises `InputError` for an override without effect, and returns the config's unused keys."""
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


def _reason(key: str, idle: UnusedKeys) -> str | None:
    return next((why for group, why in idle.items() if f"{key}.".startswith(f"{group}.")), None)


def _value(config: Config, key: str) -> Any:
    return reduce(getattr, key.split("."), config)
