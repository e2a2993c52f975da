"""Shows which parts of a text are measured, and why the others are not."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from samehand.formats.documents.saved import SavedText
from samehand.pipeline.config.options import IgnoreSource, read_ignored, resolve_config
from samehand.stylometry.core.omissions import UNSPACED_SCRIPTS, recording_passages
from samehand.stylometry.filtering.own_prose import IGNORED, LONG_NUMBERS, PLACEHOLDERS, ScannedText
from samehand.stylometry.text.cleaning import clean, clean_and_report
from samehand.stylometry.text.languages import detect
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.filtering import own_document
from samehand.stylometry.verifier.normalizing import clean_document
from samehand.stylometry.verifier.settings import VerifierSettings

_TOKEN = re.compile(rf"[{UNSPACED_SCRIPTS}]|[^\W{UNSPACED_SCRIPTS}]+")
_OPENING_TOKENS = 4
_LONG_TEXT_TOKENS = 10_000
_ALWAYS_CUT = (IGNORED, PLACEHOLDERS, LONG_NUMBERS)
_OTHER_REASON = "removed in cleaning"


class _Span(NamedTuple):
    start: int
    end: int
    reason: str


def mark_text(text: SavedText, *, ignore: IgnoreSource | None = None) -> dict[str, Any]:
    """Finds the passages that cleaning leaves out of a text, as ``samehand read`` does.

    A comparison also leaves out what its texts share, which one text cannot show.

    Parameters
    ----------
    text
        From `read_texts`.
    ignore
        Texts that its author did not write, such as a prompt.

    Returns
    -------
    dict
        ``words`` and ``language`` of what is measured, with the user's changes, and ``left_out``:
        passages of ``text.text``, each with ``start``, ``end``, ``reason``, and whether it
        ``can_be_put_back``. One that has been put back is still listed.

    Raises
    ------
    InputError
        If an ignored text cannot be read or is too short.

    Examples
    --------
    >>> text = SavedText(name="a.txt", text="I agree.\\n\\n> So it goes, he said.\\n\\nIt does.")
    >>> [text.text[each["start"] : each["end"]] for each in mark_text(text)["left_out"]]
    ['> So it goes, he said.']
    """
    settings = resolve_config(None, (), None)
    settings = settings.ignoring(read_ignored(ignore, settings)[0])
    document = text.document()
    with recording_passages() as recorded:
        cleaned = clean_and_report(document.text, settings.cleaning)[0]
    code = detect(cleaned) if cleaned else ""
    prose = ScannedText(cleaned, code).prose(settings.ignored)
    reasons = [(passage, f"{kind}: {reason}") for kind, reason, passage in recorded]
    reasons += [(cut.excerpt, cut.reason) for cut in prose.cuts]
    measured = prose.text
    if document.put_back:
        measured = own_document(clean_document(document, settings)[0], settings, code).text
    spans = _missing(text, prose.text, reasons) if reasons else []
    return {
        "words": count_words(measured),
        "language": code,
        "left_out": [
            {**each._asdict(), "can_be_put_back": _can_be_put_back(text, each, settings)}
            for each in spans
        ],
    }


def _can_be_put_back(text: SavedText, span: _Span, settings: VerifierSettings) -> bool:
    lenient = settings.cleaning.model_copy(update={"borrowed": False})
    passage = text.text[span.start : span.end]
    return span.reason not in _ALWAYS_CUT and count_words(clean(passage, lenient)[0], at_most=2) > 1


def _keys(tokens: Iterable[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", each).casefold() for each in tokens]


def _missing(text: SavedText, measured: str, reasons: Sequence[tuple[str, str]]) -> list[_Span]:
    """The passages that ``measured`` lacks. Each gets its reason by its first tokens.

    Cleaning rewrites a text in many steps and keeps no positions, so the two are compared.
    """
    blanked = text.text
    for start, end in text.removed_spans():
        blanked = blanked[:start] + "\n" * (end - start) + blanked[end:]
    tokens = list(_TOKEN.finditer(blanked))
    keys = _keys(each[0] for each in tokens)
    openings = {
        tuple(_keys(_TOKEN.findall(passage[:200])[:_OPENING_TOKENS])): reason
        for passage, reason in reasons
    }
    labels = [""] * len(keys)
    for first, last in _deleted(keys, _keys(_TOKEN.findall(measured))):
        reason = ""
        for at in range(first, last):
            starts = (tuple(keys[at : at + size]) for size in range(_OPENING_TOKENS, 0, -1))
            found = next((openings[each] for each in starts if each in openings), "")
            if found and not reason and at - first < _OPENING_TOKENS:
                labels[first:at] = [found] * (at - first)  # Such as a heading above it.
            reason = found or reason
            labels[at] = reason or _OTHER_REASON
    spans: list[_Span] = []
    for reason, run in groupby(range(len(keys)), labels.__getitem__):
        if reason:
            places = list(run)
            start, end = tokens[places[0]].start(), tokens[places[-1]].end()
            before = blanked[max(spans[-1].end if spans else 0, start - 8) : start]
            start -= len(re.search(r"(?:> ?)*[(\[“\"<@]*\Z", before)[0])  # type: ignore[index]
            end += len(re.match(r"[.!?…)\]”\">/。]*", blanked[end : end + 8])[0])  # type: ignore[index]
            spans.append(_Span(start, end, reason))
    return spans


def _deleted(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    """The runs of ``before`` that ``after`` lacks. A word that was only repaired is in none."""
    if len(before) > _LONG_TEXT_TOKENS:  # Runs of words seldom recur, so they are matched fast.
        runs = [list(zip(each, each[1:], each[2:], strict=False)) for each in (before, after)]
        found, i, j = [], 0, 0
        anchors = difflib.SequenceMatcher(None, runs[0], runs[1]).get_matching_blocks()[:-1]
        for a, b, size in [*anchors, (len(before), len(after), 0)]:
            found += [(i + x, i + y) for x, y in _deleted_words(before[i:a], after[j:b])]
            i, j = a + size, b + size
        return found
    return _deleted_words(before, after)


def _deleted_words(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=len(before) > 2000)
    found = []
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        if tag == "delete" or (tag == "replace" and end - start > other_end - other_start + 3):
            found.append((start, end))
    return found
