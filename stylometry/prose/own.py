"""What is left of a case's texts once all but their authors' own prose is taken out."""

from collections.abc import Sequence
from typing import NamedTuple

from samehand.stylometry.prose.boilerplate import Boilerplate
from samehand.stylometry.prose.cutting import Cut, cut_out
from samehand.stylometry.prose.nonprose.finding import not_prose
from samehand.stylometry.prose.nonprose.forms import without_placeholders
from samehand.stylometry.prose.shared import Overlap, overlaps
from samehand.stylometry.prose.words import Span, Words
from samehand.stylometry.text.languages import language

IGNORED = "ignored text"
SHARED = "text on both sides"
RECURRING = "text that recurs across authors"
REPEATED = "text repeated among the known texts"
SHARED_KINDS = IGNORED, SHARED, RECURRING, REPEATED
"""The kinds of cut that are shared text. Every other kind is not prose."""
PLACEHOLDERS = "placeholders"

NO_BOILERPLATE = Boilerplate()


class Prose(NamedTuple):
    """A text's own prose, and what was cut to leave it."""

    text: str
    cuts: list[Cut]


class Screened:
    """A cleaned text in which what is not prose has been found.

    ``code`` is its language, or empty if that is in doubt.
    """

    def __init__(self, text: str, code: str = "") -> None:
        text, self._placeholders = without_placeholders(text)
        self.words = Words(text)
        self._not_prose = not_prose(self.words, language(code).function_codes)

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
        return Prose(text, cuts)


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
    texts = [Screened(text, code) for text in (questioned, *distinct)]
    found = overlaps([text.words for text in texts], first_side=1)
    asked, *others = (
        text.prose(ignored, recurring, overlap) for text, overlap in zip(texts, found, strict=True)
    )
    by_text = dict(zip(distinct, others, strict=True))
    return [*(by_text[text] for text in known), asked]
