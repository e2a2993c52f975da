"""Reads truth files (which problems are same-author) and answer files (a score for each)."""

import logging
import math
import re
from collections.abc import Iterable
from typing import Any

from samehand.formats.parsing import keyed, tables
from samehand.formats.storage.files import Storage
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.errors import InputError

TRUTH_HEADINGS = ("same", "truth", "sameauthor", "groundtruth", "gold", "label", "answer")

_LABELS = {
    **dict.fromkeys(["y", "yes", "true", "t", "1", "1.0", "1.00", "1,0", "1,00", "same"], True),
    **dict.fromkeys(
        ["n", "no", "false", "f", "0", "0.0", "0.00", "0,0", "0,00", "different"], False
    ),
    # A spreadsheet saves its booleans in its own language.
    **dict.fromkeys(["wahr", "vrai", "verdadero", "waar", "vero", "ja", "oui", "sí", "si"], True),
    **dict.fromkeys(["falsch", "faux", "falso", "onwaar", "nein", "nee", "non"], False),
}
_LABEL_ENDING = re.compile(
    r'(?:\s*[,;|:]\s*|\s+)"?({})"?$'.format(
        "|".join(re.escape(w) for w in _LABELS if "," not in w)
    ),
    re.IGNORECASE,
)

_log = logging.getLogger(__name__)


def read_truth(storage: Storage, path: str) -> dict[str, bool]:
    """Reads a truth file: True for each id whose texts have one author.

    An id with two labels is an error. One given twice with the same label is logged as a warning.
    """
    labels, repeated = load_truth(storage, path)
    if repeated:
        _log.warning("%s: ids given more than once: %s", path, one_line(", ".join(repeated)))
    return labels


def load_truth(storage: Storage, path: str) -> tuple[dict[str, bool], list[str]]:
    """Returns a truth file's labels, and the ids that it gives more than once."""
    headings = (*TRUTH_HEADINGS, "value", "verdict", "class", "target")
    text = keyed.read_text(storage, path, headings)
    entries: Iterable[keyed.Entry] | None = keyed.entries_with_header(text, path, headings)
    if entries is None:
        bare = keyed.entries_without_header(text, path, _LABEL_ENDING, "an id and then Y or N")
        entries = (entry._replace(value=entry.value[1]) for entry in bare)
    labels, repeated = collect_labels(entries)
    if not labels:
        raise InputError(f"{path}: holds no labels; write an id and then Y or N on each line")
    return labels, repeated


def collect_labels(entries: Iterable[keyed.Entry]) -> tuple[dict[str, bool], list[str]]:
    """Parses labels, and also returns the repeated ids. An empty value means an unknown answer."""
    labels: dict[str, bool] = {}
    repeated: dict[str, None] = {}
    for place, id, value in entries:
        if value == "":
            continue
        label = _LABELS.get(str(value).strip().lower())
        if label is None:
            raise InputError(f"{place}: {one_line(value, 40)!r} is not a label; write Y or N")
        if not id:
            raise InputError(f"{place}: has a label but no id; add the id")
        if id in labels:
            if labels[id] != label:
                raise InputError(f"{place}: {id!r} is labelled both Y and N; keep one")
            repeated[id] = None
        labels[id] = label
    return labels, list(repeated)


# --- Answer files

_SCORE_HEADINGS = ("value", "score", "probability", "prob", "prediction", "answer")
_SEPARATOR = r"(?:\s*[,;|]\s*|\s+)"
# A comma is a decimal mark only in a number that something other than a comma sets off.
_NUMBER = r'(?:(?<=[\s;|"])[01],\d+|[-+]?(?:\d+\.?\d*|\.\d+))(?:e[-+]?\d+)?%?'
_SCORE = rf'{_SEPARATOR}"?(?P<score>{_NUMBER})"?'
_LETTER = rf'{_SEPARATOR}(?P<quote>"?)(?P<letter>[YN-])(?P=quote)'
_SCORE_ENDING = re.compile(rf"{_SCORE}$", re.IGNORECASE)
_LETTER_ENDING = re.compile(rf"{_LETTER}(?:{_SCORE})?$", re.IGNORECASE)
_NUDGE = 1e-6


def read_answers(storage: Storage, path: str) -> dict[str, float]:
    """Reads each id's score, from 0 to 1. Raises `InputError` for a line that gives none."""
    text = keyed.read_text(storage, path, _SCORE_HEADINGS)
    entries: Iterable[keyed.Entry] | None = keyed.entries_with_header(text, path, _SCORE_HEADINGS)
    if entries is None:
        entries = _headerless_answers(text, path)
    answers: dict[str, float] = {}
    for place, id, value in entries:
        if not id:
            raise InputError(f"{place}: has a score but no id; add the id")
        id = tables.without_formula_guard(id) if path.lower().endswith(".csv") else id
        if id in answers:
            raise InputError(f"{place}: {id!r} is answered twice; keep one answer")
        answers[id] = _parse_score(value, place)
    if not answers:
        raise InputError(f"{path}: holds no answers; write an id and then a score on each line")
    return answers


def _headerless_answers(text: str, path: str) -> Iterable[keyed.Entry]:
    # An id may itself end in " N", so the form is that of the whole file, not of one line.
    endings = [line[-keyed.MAX_VALUE_LENGTH :] for _, line in tables.headerless_lines(text)]
    lettered = [ending for ending in endings if _LETTER_ENDING.search(ending)]
    if 2 * len(lettered) <= len(endings):
        for entry in keyed.entries_without_header(
            text, path, _SCORE_ENDING, "an id and then a score"
        ):
            yield entry._replace(value=entry.value["score"])
        return
    for entry in keyed.entries_without_header(
        text, path, _LETTER_ENDING, "an id, Y, N or -, and a score"
    ):
        letter, score = entry.value["letter"].upper(), entry.value["score"]
        yield entry._replace(
            value=_consistent_with_letter(letter, _parse_score(score or letter, entry.place))
        )


def _consistent_with_letter(letter: str, score: float) -> float:
    """Moves a score that contradicts its Y or N just across 0.5, keeping their order."""
    if letter == "Y":
        return score if score > 0.5 else 0.5 + _NUDGE * (1 + score)
    if letter == "N":
        return score if score < 0.5 else 0.5 - _NUDGE * (2 - score)
    return 0.5


def _parse_score(value: Any, place: str) -> float:
    if isinstance(value, list) and len(value) == 1:  # PAN's evaluator takes [0.7] for 0.7.
        value = value[0]
    written = str(value).strip().upper()
    try:
        score = {"Y": 1.0, "TRUE": 1.0, "N": 0.0, "FALSE": 0.0, "-": 0.5}.get(written)
        if score is None:
            score = float(written.removesuffix("%").replace(",", "."))
            score /= 100 if written.endswith("%") else 1
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1:
        raise InputError(f"{place}: {one_line(value, 40)!r} is no score; write one from 0 to 1")
    return score
