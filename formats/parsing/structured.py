"""Parses YAML and JSON, with limits on size and depth, and with errors that give the line."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import yaml
from yaml.composer import Composer

from samehand.formats.parsing.decoding import decode_text
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.lines import unix_lines

_INDENT_AND_KEY = re.compile(r"^[- \xa0]*+(?:[\w.-]++:\xa0)?", re.MULTILINE)
_TOO_DEEP = f"nests more than {limits.NESTING} levels deep; flatten it"
_MAX_DIGITS = 4300
"""As many digits as Python itself reads."""
_TOO_MANY_DIGITS = "holds a number too long to read; correct it"
_YAML_MERGE_KEY = "<<"


class _Refused(Exception):
    """Valid for the library, but past a limit or ambiguous. The caller adds the file's name."""


def load_json(data: bytes, name: str) -> Any:
    """Decodes and parses a JSON file. Raises `InputError`, naming ``name``."""
    limits.check_size(name, len(data), limits.JSON_BYTES)
    return parse_json(unix_lines(decode_text(data, name).text), name)


def parse_json(text: str, name: str, *, first_line: int | None = None) -> Any:
    """Parses a JSON text. ``first_line`` is its line number, if it is part of a file."""
    place = f"{name}, line {first_line}" if first_line else name
    try:
        value = _JSON.decode(text)
        _check_nesting(value, _json_collections)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {(first_line or 1) + error.lineno - 1}: is not valid JSON "
            f"({error.msg.removesuffix(' at')} at column {error.colno}); correct it"
        ) from error
    except RecursionError:
        raise InputError(f"{place}: {_TOO_DEEP}") from None
    except _Refused as error:
        raise InputError(f"{place}: {error}") from None
    except ValueError as error:
        raise InputError(f"{place}: {_TOO_MANY_DIGITS}") from error
    return value


def json_records(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Yields the values of JSON Lines, or the one value of JSON, each with its line number."""
    lines = [
        (number, line)
        for number, raw in enumerate(text.split("\n"), 1)
        if (line := raw.strip("\ufeff \t"))
    ]
    if lines and lines[0][1].startswith("{") and lines[0][1].endswith("}"):
        for number, line in lines:
            yield number, parse_json(line, name, first_line=number)
    else:
        yield 1, parse_json(text, name)


def load_yaml(data: bytes, name: str) -> Any:
    """Decodes and parses one YAML document into plain values; None if it is empty."""
    limits.check_size(name, len(data), limits.YAML_BYTES)
    text = unix_lines(decode_text(data, name).text)
    # Text pasted from a page has no-break spaces, which YAML would take as part of a key.
    text = _INDENT_AND_KEY.sub(lambda found: found[0].replace("\xa0", " "), text)
    try:
        return yaml.load(text, _YamlLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        cause = limits.one_line(", ".join(filter(None, [error.context, error.problem])))
        tabbed = "\t" in "".join(text.split("\n")[line : line + 1])
        advice = "use spaces, not tabs" if tabbed else "correct it"
        raise InputError(
            f"{name}, line {line + 1}: is not valid YAML ({cause}); {advice}"
        ) from error
    except RecursionError:
        raise InputError(f"{name}: {_TOO_DEEP}") from None
    except _Refused as error:
        raise InputError(f"{name}: {error}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError) as error:
        # PyYAML lets the built-in errors out for a bad date or a value with the wrong tag.
        cause = limits.one_line(error)
        raise InputError(f"{name}: is not valid YAML ({cause}); correct it") from error


class _YamlLoader(Composer, yaml.CSafeLoader):
    """Parses in C, but composes in Python, where deep nesting is an error and not a crash."""

    def __init__(self, stream: str) -> None:
        yaml.CSafeLoader.__init__(self, stream)
        Composer.__init__(self)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        _refuse_repeated([key for key in keys if key != _YAML_MERGE_KEY])
        return node

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        # A number in base 60, such as 1:2:3, takes quadratic time.
        if node.tag.endswith((":int", ":float")) and len(node.value) > _MAX_DIGITS:
            raise _Refused(_TOO_MANY_DIGITS)
        return node

    def construct_document(self, node: yaml.Node) -> Any:
        _check_nesting(node, _yaml_nodes, limits.YAML_VALUES)
        return super().construct_document(node)


def _refuse_repeated(keys: list[str]) -> None:
    for key, count in Counter(keys).items():
        if count > 1:
            raise _Refused(f"the key {limits.one_line(key, 60)!r} is given twice; keep one")


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        _refuse_repeated([key for key, _ in pairs])
    return mapping


_JSON = json.JSONDecoder(object_pairs_hook=_json_object, strict=False)


def _json_collections(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, list):
        return ()
    return [inner for inner in value if isinstance(inner, dict | list)]


def _yaml_nodes(node: yaml.Node) -> Iterable[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return chain.from_iterable(node.value)
    return node.value if isinstance(node, yaml.SequenceNode) else ()


def _check_nesting(
    root: Any, children: Callable[[Any], Iterable[Any]], max_values: int | None = None
) -> None:
    """Checks depth and size level by level, counting an alias each time it is used."""
    level, values = [root], 0
    for _ in range(limits.NESTING):
        level = list(islice(chain.from_iterable(map(children, level)), max_values))
        values += len(level)
        if not level:
            return
        if max_values and values >= max_values:
            raise _Refused(f"expands to over {max_values:,} values; use fewer aliases")
    if not all(isinstance(each, yaml.ScalarNode) for each in level):
        raise _Refused(_TOO_DEEP)
