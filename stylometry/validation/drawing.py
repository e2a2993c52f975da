"""For a case of messages: draws as many from each author, each about as long as one of the case's.

An author's messages are parted into stretches that follow one another, one for each text. So the
known and the questioned messages come from different times, as a case's do.
"""

import bisect
from collections.abc import Sequence

from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.validation.matching import MOST_KNOWN, MOST_QUESTIONED, CutText, Writer
from samehand.stylometry.validation.pool import Pool, Work
from samehand.stylometry.verifier.settings import VerifierSettings

_MOST_MESSAGES = 2000
_CHOICE = 2
"""A further questioned text is drawn only if each message can still be chosen among this many."""


def writers_of_messages(case: Problem, pool: Pool, settings: VerifierSettings) -> list[Writer]:
    """Each author's draw; none unless all of ``case``, as it was read, is messages."""
    if not all(document.sender for document in case.documents):
        return []
    known = sorted(map(_lengths, case.known), key=sum, reverse=True)[:MOST_KNOWN]
    questioned = _lengths(case.questioned)
    found = (_writer(works, known, questioned, settings) for works in pool.values())
    return [writer for writer in found if writer]


def draw(messages: Sequence[str], lengths: Sequence[int]) -> list[str]:
    """For each length in words, the unused message nearest to it. They keep their order."""
    free = sorted((count_words(message), at) for at, message in enumerate(messages))
    chosen = []
    for length in lengths[: len(messages)]:
        above = bisect.bisect_left(free, (length, 0))
        near = [at for at in (above - 1, above) if 0 <= at < len(free)]
        chosen.append(free.pop(min(near, key=lambda at: abs(free[at][0] - length)))[1])
    return [messages[at] for at in sorted(chosen)]


def _lengths(document: Document) -> list[int]:
    return [count_words(line) for line in document.text.split("\n")[:_MOST_MESSAGES]]


def _writer(
    works: Sequence[Work], known: list[list[int]], questioned: list[int], settings: VerifierSettings
) -> Writer | None:
    messages = [each for work in sorted(works, key=lambda w: w.name) for each in work.messages]
    spare = len(messages) // _CHOICE - sum(map(len, known))
    wanted = [*known, *[questioned] * min(max(spare // len(questioned), 1), MOST_QUESTIONED)]
    total, before, cuts = sum(map(len, wanted)), 0, []
    for lengths in wanted:
        start, end = (len(messages) * at // total for at in (before, before + len(lengths)))
        drawn = draw(messages[start:end], lengths)
        text, _ = clean("\n".join(drawn), settings.cleaning)
        cuts.append(CutText(text, count_words(text), len(drawn)))
        before += len(lengths)
    sides = [
        [cut for cut in side if cut.words >= settings.min_words]
        for side in (cuts[: len(known)], cuts[len(known) :])
    ]
    return Writer(works[0].author, *sides) if all(sides) else None
