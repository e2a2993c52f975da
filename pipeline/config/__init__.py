"""Presets, overrides and their validation."""

import importlib
from typing import Any

# Programs written for release 0.1.0 import these from here. They are fetched on first use, since
# `loading` itself imports from this package.
_FROM_LOADING = (
    "Config",
    "ConfigSource",
    "FORMAT",
    "Overrides",
    "config_keys",
    "load_config",
    "presets",
)


def __getattr__(name: str) -> Any:
    if name not in _FROM_LOADING:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.loading"), name)
