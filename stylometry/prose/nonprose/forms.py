"""Detects form fields, and the placeholders that anonymisers and templates leave."""

import math
import re

import numpy as np

from samehand.stylometry.prose.edges import after_filled_in
from samehand.stylometry.prose.spans import clusters
from samehand.stylometry.prose.words import Span, Words
from samehand.stylometry.text.characters import has_long_number
from samehand.stylometry.text.cleaning import single_spaced
from samehand.stylometry.text.hashing import Positions
from samehand.stylometry.text.noise import GAP, close_gaps, without_stand_in

_LONGEST_FIELD, _LONGEST_LABEL = 9, 3
_MOST_PLAIN_SHARE = 0.5
_SHORT_FIELD = 4
_SPEECH = re.compile(r"[!?！？\"「]")

_BLANKED = (
    r"(?:(?:your|first|last|full|my|insert|recipient|company|tu|su)(?:'s)?[ _])?"
    r"(?:name|nombre|redacted|removed|anonymi[sz]ed|person|location|date|address|url|email)"
)
# Each pattern is tried only on a text that has its cue.
_PLACEHOLDERS = {
    "*": re.compile(
        r"\*(?:[A-Za-z]{2,20}(?:_[A-Za-z]{2,20}){0,2}_(?i:name|date)|[A-Z]{2,20}_[A-Z]{2,20}"
        r"|NAME|AGE|CITY|STATE|PLACE|UNIVERSITY|NUMBER)\*"
    ),
    "[": re.compile(rf"\[(?:[A-Z][A-Z_]{{2,30}}(?:[ _-]?\d{{1,3}})?|(?i:{_BLANKED}))\]"),
    "<": re.compile(rf"<(?:#|[A-Z][A-Z_]{{2,30}}\d{{0,3}}|(?i:{_BLANKED}))>"),
    "{{": re.compile(r"\{\{ ?\w{1,30} ?\}\}"),
    "@": re.compile(r"@(?:PERSON|CAPS|LOCATION|ORGANIZATION|DATE|NUM|MONTH|TIME|CITY)\d{1,3}\b"),
    "XXXX": re.compile(r"\bX{4,40}\b"),
    "____": re.compile(r"_{4,}"),
    "█": re.compile("█+"),
    "urlLink": re.compile(r"\burlLink\b"),
}
# Seven digits or more, as in a telephone number, an id or a date.
_LONG_NUMBER = re.compile(r"[+\d](?<![0-9A-Za-z_].)(?<!\d[.,].)(?:[ ./-]?\d){6,40}+(?![A-Za-z_])")


def without_placeholders(text: str) -> tuple[str, list[str]]:
    """Removes placeholders such as ``[NAME]``. Returns the text and the placeholders."""
    found: list[str] = []
    for cue, pattern in _PLACEHOLDERS.items():
        if cue[-1] in text and cue in text:
            found += pattern.findall(text)
            text = pattern.sub(GAP, text)
    if found:
        text = single_spaced(close_gaps(text))
    return text, found


def without_long_numbers(text: str) -> tuple[str, list[str]]:
    """Removes long numbers and the placeholder ``NUMBER``. Returns the text and them."""
    found = _LONG_NUMBER.findall(text) if has_long_number(text) else []
    if found:
        text = _LONG_NUMBER.sub(GAP, text)
    if "U" in text and "NUMBER" in text:
        text, count = without_stand_in("NUMBER", text)
        found += ["NUMBER"] * count
    return (single_spaced(close_gaps(text)) if found else text), found


def may_have_fields(words: Words) -> bool:
    """Whether two labels stand close together, with a number or with a third."""
    labels = words.is_label.nonzero()[0].tolist()
    return any(
        second - first <= _LONGEST_FIELD
        and (
            third - second <= _LONGEST_FIELD
            or words.is_number[max(first - _LONGEST_LABEL, 0) : second + 2 * _LONGEST_FIELD].any()
        )
        for first, second, third in zip(labels, labels[1:], [*labels[2:], math.inf], strict=False)
    )


def form_fields(words: Words) -> list[Span]:
    """Returns runs of ``Label: value``. Labels that recur are a dialogue's speakers, and stay."""
    spans = []
    for labels in clusters(np.flatnonzero(words.is_label), _LONGEST_FIELD, 2):
        start = _label_start(words, int(labels[0]))
        end = after_filled_in(words, int(labels[-1]) + 1)
        if _is_form(words, labels, start, end):
            spans.append((start, end))
    return spans


def _is_form(words: Words, labels: Positions, start: int, end: int) -> bool:
    if 4 * len(set(words.codes[labels].tolist())) < 3 * len(labels):
        return False
    if (
        len(_SPEECH.findall(words.text, words.starts[start], words.ends[end - 1]))
        > len(labels) // 3
    ):
        return False
    plain = np.count_nonzero(words.is_plain[start:end] & ~words.is_label[start:end]) / (end - start)
    has_number = words.is_number[start:end].any()
    if len(labels) == 2:
        return bool(has_number and plain == 0)
    are_short = end - start <= _SHORT_FIELD * len(labels)
    if has_number:
        return bool(plain <= _MOST_PLAIN_SHARE or are_short)
    has_names = np.count_nonzero(words.is_capitalised[start:end]) >= len(labels)
    return bool(has_names and plain <= _MOST_PLAIN_SHARE / 2)


def _label_start(words: Words, label: int) -> int:
    """Returns the first word of a label, which may have several, as in ``Date of birth``."""
    for start in range(label, max(label - _LONGEST_LABEL, -1), -1):
        if start == 0 or words.gap(start) != " ":
            return start
    return label
