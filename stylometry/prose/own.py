"""What is left of a case's texts once all but their authors' own prose is taken out."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from samehand.stylometry.core.omissions import Omission, Omissions
from samehand.stylometry.prose.boilerplate import NO_BOILERPLATE, Boilerplate
from samehand.stylometry.prose.cutting import Cut, cut_out
from samehand.stylometry.prose.nonprose.finding import not_prose
from samehand.stylometry.prose.nonprose.forms import without_long_numbers, without_placeholders
from samehand.stylometry.prose.shared import Overlap, overlaps
from samehand.stylometry.prose.words import Span, Words
from samehand.stylometry.text.languages import language

SHARED_TEXT, NOT_PROSE = "shared text", "not prose"
"""The kinds of `Omission` that are made here."""
IGNORED = "in a text to be ignored"
SHARED = "in both the questioned and the known text"
RECURRING = "in texts by several other hands"
REPEATED = "repeated among the known texts"
_SHARED_REASONS = IGNORED, SHARED, RECURRING, REPEATED
PLACEHOLDERS, LONG_NUMBERS = "placeholders", "long numbers"

_REMEMBERED_CHARACTERS = 50_000


class Prose(NamedTuple):
    """A text's own prose, and what was cut to leave it."""

    text: str
    cuts: list[Cut]

    def omissions(self) -> tuple[Omission, ...]:
        """The cuts as the records that a document carries, one for each reason."""
        omissions = Omissions()
        for reason, words, excerpt in self.cuts:
            kind = SHARED_TEXT if reason in _SHARED_REASONS else NOT_PROSE
            omissions.extend([Omission(kind, reason, words, (excerpt,))])
        return omissions.records()


class Screened:
    """A cleaned text in which what is not prose has been found.

    ``code`` is its language, or empty if that is in doubt.
    """

    def __init__(self, text: str, code: str = "") -> None:
        text, self._placeholders = without_placeholders(text)
        self.words = Words(text)
        self._not_prose = not_prose(self.words, language(code).function_codes)
        self.words.forget_characters()

    def prose(
        self,
        ignored: Boilerplate = NO_BOILERPLATE,
        recurring: Boilerplate = NO_BOILERPLATE,
        overlap: Overlap | None = None,
    ) -> Prose:
        """The text without what is not prose, the boilerplate, and what other texts have too."""
        spans: dict[str, list[Span]] = {
            IGNORED: ignored.found_in(self.words),
            SHARED: overlap.shared if overlap else [],
            RECURRING: recurring.found_in(self.words),
            REPEATED: overlap.repeated if overlap else [],
        }
        text, cuts = cut_out(self.words, spans | self._not_prose)
        if self._placeholders:
            cuts.append(Cut(PLACEHOLDERS, len(self._placeholders), self._placeholders[0]))
        # Last, since numbers are what shows a table, a log or a form.
        text, numbers = without_long_numbers(text)
        if numbers:
            cuts.append(Cut(LONG_NUMBERS, len(numbers), numbers[0]))
        return Prose(text, cuts)


# Problem sets reuse their documents.
_remembered = lru_cache(maxsize=64)(Screened)


def screened(text: str, code: str = "") -> Screened:
    """``Screened(text, code)``, remembered for the latest texts unless they are long."""
    return (_remembered if len(text) < _REMEMBERED_CHARACTERS else Screened)(text, code)


def without_ignored(text: str, ignored: Boilerplate) -> Prose:
    """A cleaned text without the ignored passages, and with everything else."""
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
) -> list[Prose]:
    """The own prose of each cleaned text: the known ones in their order, then the questioned one.

    The order of the known texts changes nothing, and neither does giving one twice.
    """
    distinct = sorted(set(known), key=lambda text: (-len(text), text))
    texts = [screened(text, code) for text in (questioned, *distinct)]
    found = overlaps([text.words for text in texts], first_side=1)
    asked, *others = (
        text.prose(ignored, recurring, overlap) for text, overlap in zip(texts, found, strict=True)
    )
    by_text = dict(zip(distinct, others, strict=True))
    return [*(by_text[text] for text in known), asked]
