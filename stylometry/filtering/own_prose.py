"""Removes shared text, boilerplate, non-prose and foreign passages from a case's texts."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.omissions import Omission, Omissions
from samehand.stylometry.filtering.alignment import may_repeat
from samehand.stylometry.filtering.boilerplate import NO_BOILERPLATE, Boilerplate
from samehand.stylometry.filtering.copies import Overlap, overlaps
from samehand.stylometry.filtering.nonprose import (
    WORD_LISTS,
    may_hold_non_prose,
    not_prose,
    without_long_numbers,
    without_placeholders,
)
from samehand.stylometry.filtering.words import Cut, Span, Words, cut_out
from samehand.stylometry.text.languages import detect, foreign_passages, language

SHARED_TEXT, NOT_PROSE, FOREIGN = "shared text", "not prose", "other languages"
"""The kinds of `Omission` that are made here."""
IGNORED = "in a text to be ignored"
SHARED = "in both the questioned and the known text"
RECURRING = "in texts by several other hands"
REPEATED = "repeated among the known texts"
_SHARED_REASONS = IGNORED, SHARED, RECURRING, REPEATED
PLACEHOLDERS, LONG_NUMBERS = "placeholders", "long numbers"

_IN_LANGUAGE = "in another language: "

# A text with less in its supposed language than this is in the other one.
_MIN_OWN_SHARE = 1 / 3
_ONE_TEXT = np.empty(0, np.intp)


class Prose(NamedTuple):
    """A text's own prose, and what was cut to leave it."""

    text: str
    cuts: list[Cut]
    other_language: str = ""
    """The language that most of it is in, if that is not the one that was given."""

    def omissions(self) -> tuple[Omission, ...]:
        """The cuts as the records that a document carries, one for each reason."""
        omissions = Omissions()
        for reason, words, excerpt in self.cuts:
            omissions.extend([Omission(_kind_of(reason), reason, words, (excerpt,))])
        return omissions.records()


class ScannedText:
    """A cleaned text, with its non-prose and its foreign passages located.

    ``code`` is the language that it should be in, or empty if that is not known. ``kept`` has
    passages that count as prose in that language, whatever they look like.
    """

    def __init__(self, text: str, code: str = "", kept: Sequence[str] = ()) -> None:
        text, self._placeholders = without_placeholders(text)
        self.words = words = Words(text)
        function_codes = language(code).function_codes
        self._not_prose: dict[str, list[Span]] = {}
        if may_hold_non_prose(words, function_codes) or may_repeat(words.codes, _ONE_TEXT):
            self._not_prose = not_prose(words, function_codes)
        if self._not_prose.get(WORD_LISTS) and detect(text, code) != code:
            del self._not_prose[WORD_LISTS]  # Its function words are another language's.
        self._foreign: dict[str, list[Span]] = {}
        for start, end, other in foreign_passages(text, code) if code else ():
            first, last = words.starts.searchsorted([start, end]).tolist()
            self._foreign.setdefault(_IN_LANGUAGE + other, []).append((first, last))
        for passage in kept:
            self._keep(without_placeholders(passage)[0])
        words.forget_characters()

    def _keep(self, passage: str) -> None:
        start = self.words.text.replace("\n", " ").find(passage.replace("\n", " "))
        if start < 0:
            return
        first, last = self.words.starts.searchsorted([start, start + len(passage)]).tolist()
        for found in (self._not_prose, self._foreign):
            for reason, spans in found.items():
                rests = (((a, min(b, first)), (max(a, last), b)) for a, b in spans)
                found[reason] = [(a, b) for a, b in chain(*rests) if a < b]

    def prose(
        self,
        ignored: Boilerplate = NO_BOILERPLATE,
        recurring: Boilerplate = NO_BOILERPLATE,
        overlap: Overlap | None = None,
    ) -> Prose:
        """The text without what is not prose, the boilerplate, and what other texts have too."""
        shared: dict[str, list[Span]] = {
            IGNORED: ignored.found_in(self.words),
            SHARED: overlap.shared if overlap else [],
            RECURRING: recurring.found_in(self.words),
            REPEATED: overlap.repeated if overlap else [],
        }
        not_prose = dict(self._not_prose)
        word_lists = {WORD_LISTS: not_prose.pop(WORD_LISTS, [])}
        other = self._majority_language(shared | not_prose)
        last = {} if other else self._foreign | word_lists
        text, cuts = cut_out(self.words, shared | not_prose | last)
        return _without_numbers(text, cuts, self._placeholders)._replace(other_language=other)

    def _majority_language(self, cut: dict[str, list[Span]]) -> str:
        """Returns the language of most of the uncut text, if it is not the expected one."""
        if not self._foreign:
            return ""
        stays = np.ones(len(self.words), bool)
        for start, end in chain(*cut.values()):
            stays[start:end] = False
        sizes = {
            reason: sum(np.count_nonzero(stays[start:end]) for start, end in spans)
            for reason, spans in self._foreign.items()
        }
        if sum(sizes.values()) <= (1 - _MIN_OWN_SHARE) * np.count_nonzero(stays):
            return ""
        return max(sizes, key=sizes.__getitem__).removeprefix(_IN_LANGUAGE)


def _kind_of(reason: str) -> str:
    if reason in _SHARED_REASONS:
        return SHARED_TEXT
    return FOREIGN if reason.startswith(_IN_LANGUAGE) else NOT_PROSE


def _without_numbers(text: str, cuts: list[Cut], placeholders: list[str]) -> Prose:
    """Removes long numbers. This comes last, since numbers reveal tables, logs and forms."""
    text, numbers = without_long_numbers(text)
    for reason, found in ((PLACEHOLDERS, placeholders), (LONG_NUMBERS, numbers)):
        if found:
            cuts.append(Cut(reason, len(found), found[0]))
    return Prose(text, cuts)


def without_ignored(text: str, ignored: Boilerplate) -> Prose:
    """Removes only the ``ignored`` passages from a cleaned text."""
    if not ignored:
        return Prose(text, [])
    words = Words(text)
    return Prose(*cut_out(words, {IGNORED: ignored.found_in(words)}))


def own_prose(
    known: Sequence[str],
    questioned: str,
    code: str = "",
    ignored: Boilerplate = NO_BOILERPLATE,
    recurring: Boilerplate = NO_BOILERPLATE,
    kept: Sequence[str] = (),
) -> list[Prose]:
    """The own prose of each cleaned text: the known ones in their order, then the questioned one.

    The order of the known texts changes nothing, and neither does giving one twice.
    """
    distinct = sorted(set(known), key=lambda text: (-len(text), text))
    texts = [questioned, *distinct]
    found = _prose_if_nothing_to_cut(texts, code, ignored, recurring)
    if found is None:
        screened = [ScannedText(text, code, kept) for text in texts]
        shared = overlaps([text.words for text in screened], first_side=1)
        pairs = zip(screened, shared, strict=True)
        found = [text.prose(ignored, recurring, overlap) for text, overlap in pairs]
    asked, *others = found
    by_text = dict(zip(distinct, others, strict=True))
    return [*(by_text[text] for text in known), asked]


def _prose_if_nothing_to_cut(
    texts: list[str], code: str, *boilerplates: Boilerplate
) -> list[Prose] | None:
    """A fast path: tests all the texts at once, and returns None if any may need a cut."""
    bare = list(map(without_placeholders, texts))
    words = Words("\n".join(text for text, _ in bare))
    starts = list(accumulate(len(text) + 1 for text, _ in bare[:-1]))
    if (
        may_repeat(words.codes, words.starts.searchsorted(starts))
        or may_hold_non_prose(words, language(code).function_codes)
        or any(boilerplate.found_in(words) for boilerplate in boilerplates)
        or (code and any(foreign_passages(text, code) for text, _ in bare))
    ):
        return None
    return [_without_numbers(text, [], placeholders) for text, placeholders in bare]
