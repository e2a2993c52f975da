"""YAML and JSON as people save them, within limits and with errors that give the line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from samehand.formats.parsing.encodings import decode_text, unix_lines
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError

_JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]')
_INDENT_AND_KEY = re.compile(r"^[- \xa0]*+(?:[\w.-]++:\xa0)?", re.MULTILINE)
_TOO_DEEP = f"nests more than {limits.NESTING} levels deep; flatten it"


class _RepeatedKey(Exception):
    pass


def load_json(data: bytes, name: str) -> Any:
    limits.check_size(name, len(data), limits.JSON_BYTES)
    return parse_json(unix_lines(decode_text(data, name).text), name)


def parse_json(text: str, name: str, *, first_line: int = 1) -> Any:
    """``first_line`` is where ``text`` stands in its file."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {first_line + error.lineno - 1}: is not valid JSON "
            f"({error.msg.removesuffix(' at')} at column {error.colno}); correct it"
        ) from error
    except (_RepeatedKey, RecursionError):
        pass
    except ValueError as error:
        raise InputError(f"{name}: holds a number too long to read; correct it") from error
    else:
        if not _nests_too_deep(value):
            return value
    position, fault = _locate_json_fault(text)
    line = first_line + text.count("\n", 0, position)
    raise InputError(f"{name}, line {line}: {fault}")


def json_records(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """The values of a JSON Lines file, or the one value of a JSON file, each with its line."""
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


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKey
    return mapping


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys, strict=False)


def _nests_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, (dict, list))
        ]
        if not level:
            return False
    return True


def _locate_json_fault(text: str) -> tuple[int, str]:
    """The standard parser says where neither a repeated key nor deep nesting is."""
    open_scopes: list[set[str]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[0] in "[{":
            open_scopes.append(set())
            if len(open_scopes) > limits.NESTING:
                return token.start(), _TOO_DEEP
        elif token[0] in "]}":
            open_scopes.pop()
        elif token[2]:
            key = _DECODER.decode(token[1])
            if key in open_scopes[-1]:
                return token.start(), _repeated(key)
            open_scopes[-1].add(key)
    return 0, _TOO_DEEP


def _repeated(key: str) -> str:
    return f"the key {limits.one_line(key, 60)!r} is given twice; keep one"


def load_yaml(data: bytes, name: str) -> Any:
    """One YAML document as plain values; None if it is empty."""
    import yaml

    limits.check_size(name, len(data), limits.YAML_BYTES)
    text = unix_lines(decode_text(data, name).text)
    # Text pasted from a page has no-break spaces, which YAML would take as part of a key.
    text = _INDENT_AND_KEY.sub(lambda found: found[0].replace("\xa0", " "), text)
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_yaml(yaml.parse(text, loader), name)
        return yaml.load(text, loader)
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        cause = limits.one_line(", ".join(filter(None, [error.context, error.problem])))
        tabbed = "\t" in "".join(text.split("\n")[line : line + 1])
        advice = "use spaces, not tabs" if tabbed else "correct it"
        raise InputError(
            f"{name}, line {line + 1}: is not valid YAML ({cause}); {advice}"
        ) from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        # PyYAML lets the built-in errors out for a bad date or a value that belies its tag.
        cause = limits.one_line(error)
        raise InputError(f"{name}: is not valid YAML ({cause}); correct it") from error


class _Scope:
    """A YAML list or mapping that is being read."""

    def __init__(self, anchor: str | None, values_before: int, is_mapping: bool) -> None:
        self.anchor = anchor
        self.values_before = values_before
        self.keys: set[str] | None = set() if is_mapping else None
        self.children = 0
        self.height = 1


def _check_yaml(events: Iterator[Any], name: str) -> None:
    """Walks the parser's events, so that nothing is built before it is known to be small."""
    import yaml

    scopes = [_Scope(None, 0, False)]
    anchors: dict[str | None, tuple[int, int]] = {}
    values = 0
    for event in events:
        fault, scope, height = None, scopes[-1], 0
        if isinstance(event, yaml.CollectionEndEvent):
            scopes.pop()
            anchors[scope.anchor] = (values - scope.values_before, scope.height)
            scopes[-1].height = max(scopes[-1].height, scope.height + 1)
        if not isinstance(event, yaml.NodeEvent):
            continue
        is_key = scope.children % 2 == 0
        scope.children += 1
        values += 1
        if isinstance(event, yaml.CollectionStartEvent):
            scopes.append(_Scope(event.anchor, values, isinstance(event, yaml.MappingStartEvent)))
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchors.get(event.anchor, (0, 0))
            values += size
            scope.height = max(scope.height, height + 1)
            if any(outer.anchor == event.anchor for outer in scopes):
                fault = "an alias refers to the value that holds it; write the value out"
        elif isinstance(event, yaml.ScalarEvent) and is_key and scope.keys is not None:
            if event.value in scope.keys and event.value != "<<":
                fault = _repeated(event.value)
            scope.keys.add(event.value)
        if len(scopes) - 1 + height > limits.NESTING:
            fault = _TOO_DEEP
        if values > limits.YAML_VALUES:
            fault = f"expands to over {limits.YAML_VALUES:,} values; use fewer aliases"
        if fault:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InputError(f"{name}, line {line}: {fault}")
