"""Loads a preset or a YAML file, applies overrides, and validates the result."""

import difflib
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, ValidationInfo, field_validator

from samehand.formats.parsing.language_codes import language_code
from samehand.formats.parsing.structured import load_yaml
from samehand.formats.storage.files import read_bytes
from samehand.pipeline.config.outputs import AlertSettings, OutputSettings
from samehand.pipeline.paths import storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.methods.knn import category_name
from samehand.stylometry.verifier.settings import VerifierSettings

# --- Loading

FORMAT = 1
_PRESET_FOLDERS = (files("samehand.configs"), files("samehand.configs") / "combinations")
_DEEPEST_EXTENDS = 8
_STORED_LANGUAGE = "the language comes from a config that has a version"


class Config(VerifierSettings):
    """A validated, immutable config.

    Create one with `load_config`; docs/config.md lists the keys.
    """

    version: Literal[1] = Field(default=1, description="The config format")
    output: OutputSettings = OutputSettings()
    alerts: AlertSettings = AlertSettings()

    @field_validator("version", mode="before")
    @classmethod
    def _as_number(cls, given: Any) -> Any:
        return int(given) if isinstance(given, str) and given.isdecimal() else given

    @field_validator("language", mode="before")
    @classmethod
    def _as_code(cls, given: Any, info: ValidationInfo) -> Any:
        if given is False:  # YAML parses Norwegian's code, `no`, as false.
            return "no"
        if given is None:
            return None
        # Earlier releases took any two letters, and wrote them into models and configs.
        if info.context == _STORED_LANGUAGE and re.fullmatch("[a-z]{2}", str(given)):
            return language_code(given) or given
        if not (code := language_code(str(given))):
            raise ValueError(f"{given!r} is not a language; give an ISO 639 code such as en")
        return code


ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | Config
Overrides = Mapping[str, Any] | Iterable[str]


def presets() -> dict[str, Any]:
    """The shipped config files, by name."""
    found = (entry for folder in _PRESET_FOLDERS for entry in folder.iterdir())
    return {
        entry.name.removesuffix(".yaml"): entry for entry in found if entry.name.endswith(".yaml")
    }


def load_config(source: ConfigSource = "default", overrides: Overrides = ()) -> Config:
    """Loads and validates a config.

    Parameters
    ----------
    source
        A preset's name, a YAML file, a mapping of keys, or a `Config`.
    overrides
        A mapping of dotted keys to values, or a list of ``KEY=VALUE`` strings.

    Returns
    -------
    Config
        The config, with defaults for the keys that are not set.

    Raises
    ------
    InputError
        For a missing file, an unknown key or an invalid value.

    Examples
    --------
    >>> load_config("paper", {"knn.threshold": 1.1}).knn.threshold
    1.1
    """
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "config"
    values = _read_values(source.model_dump() if isinstance(source, Config) else source, name, 0)
    if isinstance(values.get("version"), int) and values["version"] > FORMAT:
        raise InputError(f"{name}: is config format {values['version']}; upgrade samehand")
    changed = override_dict(overrides)
    context = _STORED_LANGUAGE if "version" in values and "language" not in changed else None
    try:
        return Config.model_validate(_deep_merge(values, _expand_dotted(changed)), context=context)
    except ValidationError as error:
        raise InputError(_validation_message(error, name, changed)) from None


def _read_values(source: Any, name: str, depth: int) -> dict[str, Any]:
    if depth > _DEEPEST_EXTENDS:
        raise InputError(f"{name}: its `extends` keys go round in a circle")
    if not isinstance(source, Mapping):
        source = load_yaml(_read(name), name)
        if source is None:  # More likely a failed save than a wish for the default preset.
            raise InputError(f"{name}: is empty; write `key: value` lines, or name a preset")
        if not isinstance(source, Mapping):
            raise InputError(f"{name}: a config is made of `key: value` lines")
    values = _expand_dotted(source)
    if "extends" in values:
        base = values.pop("extends")
        if not isinstance(base, str | os.PathLike) or not (base := os.fspath(base)):
            raise InputError(f"{name}: `extends` takes the name of one preset or file")
        base = base if base in presets() else os.path.join(os.path.dirname(name), base)
        if base not in presets() and not storage_for(base).is_file(base):
            raise InputError(f"{name}: extends {base}, which {_not_found()}")
        values = _deep_merge(_read_values(base, base, depth + 1), values)
    return values


def _expand_dotted(values: Mapping[Any, Any], path: str = "") -> dict[str, Any]:
    """Expands dotted keys into nested mappings, so that both spellings of a key merge."""
    nested: dict[str, Any] = {}
    for written, value in values.items():
        key, dot, rest = str(written).partition(".")
        if path == "knn.parameters.":
            key = category_name(key)
        if dot:
            value = {rest: value}
        elif value is None and _is_group(path + key):  # A heading with its keys commented out.
            continue
        if isinstance(value, Mapping):
            value = _expand_dotted(value, f"{path}{key}.")
        nested = _deep_merge(nested, {key: value})
    return nested


def _is_group(key: str) -> bool:
    field = Config.model_fields.get(key)
    return key == "knn.parameters" or bool(field and isinstance(field.default, BaseModel))


def _not_found() -> str:
    known = ", ".join(sorted(presets(), key=lambda preset: (len(preset), preset)))
    return f"is neither a file nor a preset ({known})"


def _read(name: str) -> bytes:
    if preset := presets().get(name):
        return bytes(preset.read_bytes())
    if not storage_for(name).is_file(name):
        raise InputError(f"{name}: {_not_found()}")
    return read_bytes(storage_for(name), name)


def parse_override(override: str) -> tuple[str, Any]:
    """The key and the value of ``KEY=VALUE``, where the value is YAML."""
    key, equals, value = override.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {override}: expected KEY=VALUE, as in knn.threshold=1.1")
    return key.strip(), load_yaml(value.encode("utf-8", "replace"), f"--set {key}")


def _deep_merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _deep_merge(merged[key], value) if both else value
    return merged


def config_keys(group: type[BaseModel] = Config, prefix: str = "") -> dict[str, Any]:
    """Every dotted key with its pydantic field."""
    keys: dict[str, Any] = {}
    for name, field in group.model_fields.items():
        if isinstance(field.default, BaseModel):
            keys |= config_keys(type(field.default), f"{prefix}{name}.")
        else:
            keys[prefix + name] = field
    return keys


def _validation_message(error: ValidationError, name: str, changed: Iterable[str]) -> str:
    fault = error.errors()[0]
    key = ".".join(map(str, fault["loc"]))
    where = "--set" if key and any(f"{each}.".startswith(f"{key}.") for each in changed) else name
    if fault["type"] == "extra_forbidden":
        same_ending = [known for known in config_keys() if known.endswith(f".{fault['loc'][-1]}")]
        near = same_ending or difflib.get_close_matches(key, config_keys(), 1)
        return f"{where}: unknown config key {key}" + (f"; did you mean {near[0]}?" if near else "")
    if fault["type"] == "model_type":
        return f"{where}: {key} is a group of keys, and takes no value of its own"
    return ": ".join(filter(None, [where, key, fault["msg"].removeprefix("Value error, ")]))


# --- Keys that have no effect on a run
# An override (--set) of such a key is an error, since it was written for this run. In a preset
# or file, which several commands may share, the key gets a warning and is listed in run.json.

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
    unused_keys = dict.fromkeys(config.unused_keys(), reason)
    for name in config.method_settings.keys() - set(config.possible_methods):
        unused_keys[f"method_settings.{name}"] = reason
    if source == Source.NONE:
        unused_keys["reference"] = "this run uses no reference texts"
    elif source == Source.MODEL:
        unused_keys["reference.size"] = "the model's reference is built already"
    return unused_keys


def override_dict(overrides: Overrides | None) -> dict[str, Any]:
    """Normalises overrides to a dict of key to value."""
    if isinstance(overrides, Mapping):
        return dict(overrides)
    return dict(map(parse_override, [overrides] if isinstance(overrides, str) else overrides or ()))


def check_unused_keys(
    config: Config, overrides: Mapping[str, Any], unused_keys: UnusedKeys
) -> tuple[str, ...]:
    """Raises `InputError` for an override without effect, and returns the config's unused keys."""
    for key in _keys_in(overrides):
        if reason := _reason(key, unused_keys):
            raise InputError(f"--set {key} would have no effect: {reason}")
    default = Config()
    unused = tuple(
        key
        for key in config_keys()
        if _reason(key, unused_keys) and _value(config, key) != _value(default, key)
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


def _reason(key: str, unused_keys: UnusedKeys) -> str | None:
    return next(
        (why for group, why in unused_keys.items() if f"{key}.".startswith(f"{group}.")), None
    )


def _value(config: Config, key: str) -> Any:
    return reduce(getattr, key.split("."), config)
