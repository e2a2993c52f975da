"""Reasons to doubt an attribution."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from samehand.stylometry.attribution.candidates import CandidateRoster
from samehand.stylometry.attribution.texts import Copy, TextSummary
from samehand.stylometry.core.cautions import Caution, about_document, first_few, kind_of
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE
from samehand.stylometry.verifier.own_prose import TOO_LITTLE

_NAMED = 5
_LITTLE_WORDS, _UNEQUAL_WORDS, _UNEQUAL_FACTOR = 500, 10_000, 10


def is_foreign(text: TextSummary, roster: CandidateRoster) -> bool:
    """Whether a text seems to be in another language than the candidates'."""
    return text.detected not in (roster.detected, roster.language)


def has_too_little_prose(text: TextSummary) -> bool:
    """Whether too little of a questioned text is its author's own for a ranking to mean much."""
    return TOO_LITTLE in map(kind_of, text.warnings)


def about_text(
    text: TextSummary, roster: CandidateRoster, copies: Iterable[Copy], short_words: int
) -> Iterator[Caution]:
    """The warnings about one questioned text.

    ``copies`` are those in which the questioned ``text`` has a part.
    """
    yield from (about_document(warning, text.work) for warning in text.warnings)
    if text.words < short_words:
        yield Caution("short text", f"{text.work} has only {text.words} words", text.work)
    if is_foreign(text, roster):
        yield Caution(
            OTHER_LANGUAGE,
            f"{text.work} seems to be in {text.detected}, and the candidates' "
            f"texts in {roster.detected}; their styles cannot be compared",
        )
    seen: set[tuple[str, str]] = set()
    for part, whole, share in sorted(copies, key=lambda c: (-c.share, c.part.author, c)):
        other = part if part.author else whole
        if other.key not in seen and len(seen) < _NAMED:
            seen.add(other.key)
            yield Caution(
                "copied text",
                f"about {share:.0%} of {part.work} is also in {whole.work}; shared "
                f"wording does not show that {other.author} wrote the rest",
            )


def about_lost(authors: set[str]) -> Iterator[Caution]:
    """The warning about a corpus's authors who have no usable text, if there are any."""
    if authors:
        yield Caution("not ranked", f"no text could be used for {_some(authors)}")


def about_candidates(
    candidates: Sequence[Mapping[str, Any]],
    known: Sequence[TextSummary],
    roster: CandidateRoster,
    copies: Iterable[Copy],
) -> Iterator[Caution]:
    """The warnings about the candidates' texts. ``candidates`` are the summary's rows."""
    single = [row["author"] for row in candidates if row["works"] == 1]
    if len(single) == len(candidates):
        yield Caution(
            "one work",
            "every candidate has only one, so there is no expected accuracy; add a second work "
            "for each",
        )
    elif single:
        yield Caution(
            "one work",
            f"{_some(single)} cannot be tried on a held-out work, and the expected "
            "accuracy holds only for texts by the others",
        )
    most = max(row["words"] for row in candidates)
    least = max(_LITTLE_WORDS, min(most // _UNEQUAL_FACTOR, _UNEQUAL_WORDS))
    if little := [row["author"] for row in candidates if row["words"] < least]:
        yield Caution("little text", f"under {least:,} words by {_some(little)}, who may be missed")
    if foreign := [each.work for each in known if is_foreign(each, roster)]:
        yield Caution(
            "mixed languages",
            f"{_some(foreign)} may not be in {roster.detected}, and language outweighs style",
        )
    pairs = {
        (p.author == w.author, *sorted((p.work, w.work)))
        for p, w, _ in copies
        if p.author and w.author
    }
    if disputed := [f"{a} with {b}" for own, a, b in pairs if not own]:
        yield Caution(
            "shared text", f"works by different candidates share wording: {_some(disputed)}"
        )
    if merged := [f"{a} with {b}" for own, a, b in pairs if own and a != b]:
        yield Caution("repeated text", f"works that share wording count as one: {_some(merged)}")
    if noted := [f"{each.work} ({warning})" for each in known for warning in each.warnings]:
        yield Caution("reading", _some(noted))


def _some(names: Iterable[str]) -> str:
    return first_few(sorted(names))
