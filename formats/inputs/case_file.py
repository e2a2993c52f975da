"""Parses the ``--case`` file, in which an examiner describes a case. See docs/examiner.md."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import yaml

from samehand.formats.parsing.decoding import decode_text
from samehand.formats.parsing.structured import load_yaml
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.lines import unix_lines

# Each key, with its aliases.
_KEYS = {
    "case_number": ("case", "number", "case_no", "case_id"),
    "examiner": (),
    "propositions": ("hypotheses",),
    "exhibits": ("items",),
    "reference": ("reference_selection", "reference_choice", "reference_population"),
    "date": (),
    "requested_by": ("client",),
    "background": ("circumstances",),
    "scale": ("verbal_scale",),
    "changes": (),
}
REQUIRED = ("case_number", "examiner", "propositions")
_PROPOSITION_KEYS = {
    "same": ("same_author", "prosecution", "hp", "h1", "first"),
    "different": (
        *("different_author", "different_authors", "defence", "defense"),
        *("hd", "h2", "second"),
    ),
}
_EXHIBIT_KEYS = {"file": ("path",), "label": ("id", "exhibit"), "description": (), "genre": ()}
_CHANGE_KEYS = {"action": (), "passage": (), "exhibit": ("file",), "reason": ()}
_ACTIONS = ("put back", "left out")
_SCALES = ("samehand", "enfsi")


@dataclass(frozen=True)
class Exhibit:
    """One item, as the examiner describes it."""

    file: str = ""
    """A file, or a folder that stands for all the texts in it."""
    label: str = ""
    description: str = ""
    genre: str = ""


@dataclass(frozen=True)
class ExaminersChange:
    """A passage that the examiner put back or left out, against the program's own choice."""

    action: str
    passage: str
    exhibit: str = ""
    reason: str = ""


@dataclass(frozen=True)
class CaseFile:
    """The examiner's description of a case. Values stay strings, so 0123 keeps its zero."""

    path: str = ""
    case_number: str = ""
    examiner: str = ""
    same: str = "The author of the known texts wrote the questioned text."
    different: str = "Someone else wrote the questioned text."
    """The two propositions."""
    exhibits: tuple[Exhibit, ...] = ()
    reference: str = ""
    """How the reference texts were chosen."""
    date: str = ""
    requested_by: str = ""
    background: str = ""
    scale: str = _SCALES[0]
    changes: tuple[ExaminersChange, ...] = ()

    def exhibits_of(self, paths: Sequence[str]) -> list[Exhibit | None]:
        """Finds each file's exhibit, or else its folder's, by matching the ends of the paths."""
        found: list[Exhibit | None] = [None] * len(paths)
        for exhibit in self.exhibits:
            fits = [_shared_ending(exhibit.file, path) for path in paths]
            if not any(fits):
                continue
            best = fits.index(max(fits))
            if fits.count(fits[best]) > 1 or found[best]:
                raise InputError(
                    f"{self.path}: the exhibit {exhibit.file} fits several files, or is listed "
                    "twice; give each once, with its folder"
                )
            found[best] = exhibit
        return [own or self._folder_of(path) for own, path in zip(found, paths, strict=True)]

    def _folder_of(self, path: str) -> Exhibit | None:
        for folder in PurePosixPath(path.replace("\\", "/")).parents:
            for exhibit in self.exhibits:
                if _shared_ending(exhibit.file, str(folder)):
                    return exhibit
        return None


def parse_case_file(data: bytes, path: str, required: Sequence[str] = REQUIRED) -> CaseFile:
    """Reads a case file. Raises `InputError`, naming the key, for anything missing or unknown."""
    load_yaml(data, path)  # For its limits and its messages. It would read 0123 as 83.
    text = unix_lines(decode_text(data, path).text).replace("\xa0", " ")
    return case_file_from(yaml.load(text, yaml.CBaseLoader), path, required)


def case_file_from(content: Any, path: str, required: Sequence[str] = REQUIRED) -> CaseFile:
    """Validates a mapping with a case file's keys. ``path`` names it in error messages."""
    given = _normalise_keys(content, _KEYS, path)
    if missing := [key for key in required if not given.get(key)]:
        raise InputError(f"{path}: lacks {' and '.join(missing)}; a statement needs them")
    propositions = given.pop("propositions", None)
    exhibits = _parse_exhibits(given.pop("exhibits", None) or [], f"{path}, exhibits")
    changes = _parse_changes(given.pop("changes", None) or [], f"{path}, changes")
    texts = _strings(given, path)
    if propositions:
        texts |= _parse_propositions(propositions, f"{path}, propositions")
    scale = texts.pop("scale", "").lower() or _SCALES[0]
    if scale not in _SCALES:
        raise InputError(f"{path}: scale must be {' or '.join(_SCALES)}")
    return CaseFile(path, **texts, exhibits=exhibits, scale=scale, changes=changes)


def _parse_changes(given: Any, place: str) -> tuple[ExaminersChange, ...]:
    if not isinstance(given, list | tuple):
        raise InputError(f"{place}: expected a list, with an `- action:` line for each change")
    entries = [_string_fields(entry, _CHANGE_KEYS, place) for entry in given]
    if not all(each.get("action") in _ACTIONS and each.get("passage") for each in entries):
        raise InputError(f"{place}: each needs a passage, and an action: {' or '.join(_ACTIONS)}")
    return tuple(ExaminersChange(**each) for each in entries)


def _parse_propositions(given: Any, place: str) -> dict[str, str]:
    # A list is refused: were its order the other way round, the conclusion would be too.
    found = _string_fields(given, _PROPOSITION_KEYS, place)
    if not all(found.get(key) for key in _PROPOSITION_KEYS):
        raise InputError(f"{place}: needs both `same` and `different`, each with its sentence")
    return found


def _parse_exhibits(given: Any, place: str) -> tuple[Exhibit, ...]:
    """Accepts a list, or a mapping whose keys are labels or file names."""
    if isinstance(given, Mapping):
        given = [_exhibit_entry(name, entry) for name, entry in given.items()]
    if not isinstance(given, list | tuple):
        raise InputError(f"{place}: expected a list, with a `- file:` line for each exhibit")
    entries = ({"file": entry} if isinstance(entry, str) else entry for entry in given)
    return tuple(Exhibit(**_string_fields(entry, _EXHIBIT_KEYS, place)) for entry in entries)


def _exhibit_entry(name: str, entry: Any) -> Any:
    is_file = re.search(r"\.[A-Za-z]{2,5}$", name)
    if isinstance(entry, Mapping):
        return {"file" if is_file else "label": name, **entry}
    return {"file": name, "description": entry} if is_file else {"label": name, "file": entry}


def _normalise_keys(given: Any, keys: Mapping[str, Sequence[str]], place: str) -> dict[str, Any]:
    """Replaces aliases and variant spellings by the keys' own names, and rejects unknown keys."""
    if not isinstance(given, Mapping):
        raise InputError(f"{place}: expected lines of `key: value`, with {', '.join(keys)}")
    names = {name: key for key, others in keys.items() for name in (key, *others)}
    found = {}
    for typed, value in given.items():
        name = re.sub(r"[ -]+", "_", str(typed).strip().lower())
        if name not in names:
            near = difflib.get_close_matches(name, names, 1)
            advice = f"did you mean {names[near[0]]}?" if near else f"it takes {', '.join(keys)}"
            raise InputError(
                f"{place}: has the unknown key {limits.one_line(str(typed))!r}; {advice}"
            )
        if names[name] in found:
            raise InputError(f"{place}: gives {names[name]} twice; keep one")
        found[names[name]] = value
    return found


def _string_fields(given: Any, keys: Mapping[str, Sequence[str]], place: str) -> dict[str, str]:
    return _strings(_normalise_keys(given, keys, place), place)


def _strings(given: Mapping[str, Any], place: str) -> dict[str, Any]:
    given = {key: value for key, value in given.items() if value is not None}
    for key, value in given.items():
        if not isinstance(value, str):
            raise InputError(f"{place}: {key} must be plain text; put it in quotation marks")
    return {key: value.strip() for key, value in given.items()}


def _shared_ending(one: str, other: str) -> int:
    """Counts the trailing parts that two paths share; 0 unless one path ends with the other."""
    first, second = (
        [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")][::-1]
        for path in (one, other)
    )
    shared = min(len(first), len(second))
    return shared if first[:shared] == second[:shared] else 0
