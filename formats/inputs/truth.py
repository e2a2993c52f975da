"""Truth files: which problems have one author."""

import logging
import re
from collections.abc import Iterable

from samehand.formats.parsing import keyed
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
_ENDING = re.compile(
    r'(?:\s*[,;|:]\s*|\s+)"?({})"?$'.format(
        "|".join(re.escape(w) for w in _LABELS if "," not in w)
    ),
    re.IGNORECASE,
)

_log = logging.getLogger(__name__)


def read_truth(storage: Storage, path: str) -> dict[str, bool]:
    """True for each id whose texts have one author.

    An id with two labels is an error. One given twice with the same label is logged as a warning.
    """
    labels, repeated = load_truth(storage, path)
    if repeated:
        _log.warning("%s: ids given more than once: %s", path, one_line(", ".join(repeated)))
    return labels


def load_truth(storage: Storage, path: str) -> tuple[dict[str, bool], list[str]]:
    """The labels, and the ids that were given more than once."""
    headings = (*TRUTH_HEADINGS, "value", "verdict", "class", "target")
    text = keyed.read_text(storage, path, headings)
    entries: Iterable[keyed.Entry] | None = keyed.headed_entries(text, path, headings)
    if entries is None:
        bare = keyed.bare_entries(text, path, _ENDING, "an id and then Y or N")
        entries = (entry._replace(value=entry.value[1]) for entry in bare)
    labels, repeated = collect_labels(entries)
    if not labels:
        raise InputError(f"{path}: holds no labels; write an id and then Y or N on each line")
    return labels, repeated


def collect_labels(entries: Iterable[keyed.Entry]) -> tuple[dict[str, bool], list[str]]:
    """An entry with an empty value is a problem whose answer is not known."""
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
