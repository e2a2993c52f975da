"""What each sentence of the questioned text adds to the evidence, found by leaving it out."""

import re
from itertools import pairwise
from typing import NamedTuple

from samehand.stylometry.evidence.rescoring import Rescorer
from samehand.stylometry.evidence.rolling import Rolling, words_before
from samehand.stylometry.text.chunking import word_edge
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.sentences import sentence_starts
from samehand.stylometry.text.tokens import Tokens

_WHOLE_CHARACTERS = 40_000
_MOST_PASSAGES, _MOST_SLOW_PASSAGES, _FEWEST_PASSAGES = 80, 20, 4
# Every passage costs one reading of the rest of the text.
_CHARACTERS_READ = 600_000
_SHORTEST_PASSAGE = 25


class ShadedPassage(NamedTuple):
    """A sentence or a few, with what they add to the evidence."""

    paragraphs: list[str]
    """Its text, cut where a new paragraph begins."""
    weight: float
    """The evidence for one author that is lost without it, beyond what any cut as long loses."""


class ShadedExcerpt(NamedTuple):
    """A part of the questioned text, as a report shades it."""

    kind: str
    """``whole``; or the ``highest`` or ``lowest`` window of a longer text, or its ``opening``."""
    first_word: int
    passages: list[ShadedPassage]


def shaded(
    text: str, words: int, rolling: Rolling | None, rescorer: Rescorer
) -> list[ShadedExcerpt]:
    """Weighs the questioned text's passages, or those of two windows if it is long."""
    most = _MOST_PASSAGES if rescorer.is_quick else _MOST_SLOW_PASSAGES
    if len(text) <= _WHOLE_CHARACTERS:
        return [ShadedExcerpt("whole", 0, _passages(text, _breaks(text), most, rescorer))]
    spans = {(0, _WHOLE_CHARACTERS): "opening"}
    if rolling:
        lowest, *_, highest = sorted(rolling.windows, key=lambda window: window.score)
        spans = {highest[:2]: "highest", lowest[:2]: "lowest"}
    return [
        ShadedExcerpt(
            kind,
            words_before(text, words, [start])[0],
            _passages(text[start:end][:_WHOLE_CHARACTERS].strip(), [], most // 2, rescorer),
        )
        for (start, end), kind in sorted(spans.items())
    ]


def _passages(text: str, breaks: list[int], most: int, rescorer: Rescorer) -> list[ShadedPassage]:
    most = max(min(most, _CHARACTERS_READ // len(text)), _FEWEST_PASSAGES)
    spans = list(pairwise(_cuts(text, rescorer.verdict.language, most)))
    rests = [(text[:start] + text[end:]).strip() or text for start, end in spans]
    whole, *without = rescorer.weigh([text, *rests], as_long_as=text)
    # Any cut also shortens the text. What the cuts lose on average is put down to that.
    surplus = sum(whole - rest for rest in without) / len(text)
    passages = []
    for (start, end), rest in zip(spans, without, strict=True):
        edges = [start, *(at for at in breaks if start <= at < end), end]
        weight = whole - rest - surplus * (end - start)
        passages.append(ShadedPassage([text[a:b] for a, b in pairwise(edges)], weight))
    return passages


def _cuts(text: str, code: str, most: int) -> list[int]:
    """At sentences, of which several go together if there are too many."""
    tokens = Tokens(text)
    firsts = tokens.starts[sentence_starts(tokens, language(code).abbreviation_codes)].tolist()
    spaced = text.replace("\n", " ")
    # Back to the space before, so that an opening quotation mark goes with its sentence.
    places = [spaced.rfind(" ", max(at - 4, 0), at) + 1 or at for at in firsts[1:]]
    if len(places) + 1 < _FEWEST_PASSAGES:
        places = [word_edge(text, len(text) * part // most) + 1 for part in range(1, most)]
    if len(places) >= most:
        targets = (len(text) * part // most for part in range(1, most))
        places = [min(places, key=lambda at: abs(at - target)) for target in targets]
    cuts = [0]
    for at in places:
        if min(at - cuts[-1], len(text) - at) >= _SHORTEST_PASSAGE:
            cuts.append(at)
    return [*cuts, len(text)]


def _breaks(text: str) -> list[int]:
    """Where paragraphs begin."""
    return [found.end() for found in re.finditer("\n", text)]
