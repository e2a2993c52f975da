"""Cleans the candidates' and the questioned texts, and removes copies and shared passages.

A passage that a questioned text shares with a candidate is removed from the questioned text only.
The candidate keeps it, so that no ranking depends on the other questioned texts.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.core.references import Passage
from samehand.stylometry.filtering.boilerplate import Boilerplate, recurring
from samehand.stylometry.filtering.copies import (
    COPIED_SHARE,
    Fingerprint,
    Overlap,
    ShingleIndex,
    fingerprint,
    sampled_runs,
    text_digest,
)
from samehand.stylometry.filtering.own_prose import Prose, ScannedText
from samehand.stylometry.filtering.words import Words, merge_spans
from samehand.stylometry.model.sampling import passages_of
from samehand.stylometry.text.hashing import Codes, contains
from samehand.stylometry.text.headings import main_text
from samehand.stylometry.text.languages import detect
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.filtering import (
    TOO_LITTLE,
    has_enough,
    prose_to_measure,
    why_too_little,
)
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.settings import VerifierSettings

_SKETCH_SIZE = 64
# The words aligned on each side of an n-gram that two texts share.
_CONTEXT_WORDS = 60


class TextSummary(NamedTuple):
    """A text's metadata.

    Sorts by content, so that no choice depends on a file's name.
    """

    digest: int
    author: str
    """Empty for a questioned text."""
    work: str
    """For a questioned text, its id."""
    path: str
    sha256: str
    words: int
    language: str
    detected: str
    """The language that it seems to be in, whatever the user or a manifest says."""
    sketch: tuple[int, ...]
    """A MinHash sketch of its fingerprint, by which `Sketches` finds it in other texts."""
    warnings: tuple[str, ...]
    put_back: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        """Identifies the text. The path alone does not: a file may be both known and questioned."""
        return self.author, self.path


class CleanedText(NamedTuple):
    facts: TextSummary
    text: str
    fingerprint: Fingerprint


def _sketch_of(prints: Fingerprint) -> tuple[int, ...]:
    return tuple(np.sort(prints)[:_SKETCH_SIZE].tolist())


def joined(parts: Iterable[CorpusText]) -> CorpusText:
    """Joins the questioned texts that have one id, such as an account's posts."""
    ordered = sorted(parts, key=lambda each: (each.document.name, each.document.text))
    first, *rest = ordered
    if not rest:
        return replace(first, author=None)
    text = "\n\n".join(each.document.text for each in ordered)
    sha256 = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    return replace(first, author=None, document=replace(first.document, text=text, sha256=sha256))


def clean_and_summarize(source: CorpusText, settings: VerifierSettings) -> CleanedText | Rejection:
    """Cleans a text and gathers its facts, or rejects it as too short."""
    # A questioned text keeps its title, as in verify.
    cleaned = normalize_text(source, settings, whole=not source.author)
    raw = source.document
    if isinstance(cleaned, Rejection):
        return Rejection(source.work, raw.name, f"{raw.name}: {cleaned.reason}")
    text, code = cleaned.document.text, cleaned.language or ""
    tokens = Tokens(text)
    prints = fingerprint(tokens)
    facts = TextSummary(
        text_digest(text),
        source.author or "",
        source.work,
        raw.name,
        raw.sha256,
        tokens.word_count,
        code,
        detect(main_text(raw.text)) if settings.language or source.language else code,
        _sketch_of(prints),
        raw.warnings,
        cleaned.document.put_back,
    )
    return CleanedText(facts, text, prints)


class Copy(NamedTuple):
    """About ``share`` of ``part`` is also in ``whole``."""

    part: TextSummary
    whole: TextSummary
    share: float


class Sketches:
    """Every text's sketch, so that each worker can check its own texts against all the others."""

    def __init__(self, facts: Iterable[TextSummary]) -> None:
        self._facts = sorted(facts)
        self._index = ShingleIndex.of([np.array(each.sketch, np.uint32) for each in self._facts])
        self._by_digest: dict[int, list[int]] = defaultdict(list)
        for index, each in enumerate(self._facts):
            self._by_digest[each.digest].append(index)

    def found_in(self, text: CleanedText) -> Iterator[Copy]:
        """Yields the other texts that ``text`` copies, in whole or in part."""
        shares = self._index.shared(text.fingerprint) / np.maximum(self._index.sizes, 1)
        shares[self._by_digest[text.facts.digest]] = 1.0
        for index in np.flatnonzero(shares >= COPIED_SHARE):
            part = self._facts[index]
            is_other = part.key != text.facts.key
            if is_other and (part.author or text.facts.author):
                yield Copy(part, text.facts, float(shares[index]))


# --- Removing shared passages


def sample_passages(text: CleanedText, seed: int) -> Iterator[Passage]:
    """Yields a candidate's passages, grouped by work so that a signature counts as recurring."""
    if text.facts.author:
        yield from passages_of([text.text], seed, text.facts.work)


def recurring_passages(passages: Sequence[Passage]) -> Boilerplate:
    """The passages that recur in a sample of the candidates' works."""
    return recurring([Words(each.text) for each in passages], [each.group for each in passages])


def questioned_runs(text: CleanedText) -> Iterator[Fingerprint]:
    """Yields a questioned text's sampled n-gram hashes, for finding it in the candidates'."""
    if not text.facts.author:
        yield sampled_runs(Words(text.text))[0].astype(np.uint32)


def sorted_run_hashes(runs: Iterable[Fingerprint]) -> Fingerprint:
    """Returns all the questioned texts' hashes, sorted."""
    return np.sort(np.concatenate([np.empty(0, np.uint32), *runs]))


def candidate_prose(
    text: CleanedText, boilerplate: Boilerplate, asked: Fingerprint, settings: VerifierSettings
) -> tuple[CleanedText | Rejection, list[Codes]]:
    """Returns a candidate's own prose, and the stretches that a questioned text may share.

    ``asked`` has the questioned texts' hashes, from `sorted_run_hashes`.
    """
    screened = _screened(text)
    facts = text.facts
    own = screened.prose(settings.ignored, boilerplate)
    prose, _ = prose_to_measure(facts.work, text.text, own, settings)
    runs, places = sampled_runs(screened.words)
    hits = places[contains(asked, runs.astype(np.uint32))].tolist()
    spans = merge_spans((max(hit - _CONTEXT_WORDS, 0), hit + _CONTEXT_WORDS) for hit in hits)
    stretches = [screened.words.codes[start:end] for start, end in spans]
    if not prose.cuts:
        return text, stretches
    if not has_enough(prose.text, settings):
        fault = why_too_little(facts.path, prose, settings)
        return Rejection(facts.work, facts.path, f"{TOO_LITTLE}: {fault}"), stretches
    # Works that had only a form in common must not pass for copies of each other.
    tokens = Tokens(prose.text)
    prints = fingerprint(tokens)
    facts = facts._replace(
        digest=text_digest(prose.text), words=tokens.word_count, sketch=_sketch_of(prints)
    )
    return CleanedText(facts, prose.text, prints), stretches


def shared_stretches(stretches: Iterable[Codes]) -> Boilerplate:
    """Returns the distinct stretches, sorted by content, as passages to remove."""
    distinct = {stretch.tobytes(): stretch for stretch in stretches}
    return Boilerplate([distinct[key] for key in sorted(distinct)])


def questioned_prose(
    text: CleanedText, boilerplate: Boilerplate, shared: Boilerplate, settings: VerifierSettings
) -> CleanedText:
    """Returns a questioned text's own prose, or the whole with a warning if too little is left.

    It keeps the whole text's fingerprint, so that a work which it copies can still be named.
    """
    screened, facts = _screened(text), text.facts
    overlap = Overlap(shared.found_in(screened.words), [])
    own = screened.prose(settings.ignored, boilerplate, overlap)
    prose, warnings = prose_to_measure(facts.work, text.text, own, settings)
    if prose.cuts and not has_enough(prose.text, settings):
        warnings = [Caution(TOO_LITTLE, why_too_little(facts.work, prose, settings))]
        prose = Prose(text.text, [])
    words = Tokens(prose.text).word_count if prose.cuts else facts.words
    facts = facts._replace(words=words, warnings=(*facts.warnings, *map(str, warnings)))
    return CleanedText(facts, prose.text, text.fingerprint)


def _screened(text: CleanedText) -> ScannedText:
    facts = text.facts
    code = facts.language if facts.language == facts.detected else ""
    return ScannedText(text.text, code, facts.put_back)
