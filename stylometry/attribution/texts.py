"""Cleans the candidates' and the questioned texts, and finds those that copy one another."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.features.fingerprints import fingerprint, text_digest
from samehand.stylometry.prose.copies import COPIED_SHARE, Fingerprint, ShingleIndex
from samehand.stylometry.text.detection import detect
from samehand.stylometry.text.front_matter import prose_of
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.settings import VerifierSettings

_SKETCH = 64


class TextSummary(NamedTuple):
    """What is known of a text without the text itself.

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
    """A sample of its fingerprint, by which `Sketches` recognises it in other texts."""
    warnings: tuple[str, ...]
    put_back: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        """One file may be both a candidate's and questioned."""
        return self.author, self.path


class CleanedText(NamedTuple):
    """A cleaned text with its facts."""

    facts: TextSummary
    text: str
    fingerprint: Fingerprint


def sketch_of(prints: Fingerprint) -> tuple[int, ...]:
    """A sample of a fingerprint that is small enough to be gathered."""
    return tuple(np.sort(prints)[:_SKETCH].tolist())


def joined(parts: Iterable[CorpusText]) -> CorpusText:
    """Questioned texts that have one id, such as an account's posts, as one text."""
    first, *rest = ordered = sorted(
        parts, key=lambda each: (each.document.name, each.document.text)
    )
    if not rest:
        return replace(first, author=None)
    text = "\n\n".join(each.document.text for each in ordered)
    sha256 = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    return replace(first, author=None, document=replace(first.document, text=text, sha256=sha256))


def prepare(source: CorpusText, settings: VerifierSettings) -> CleanedText | Rejection:
    """Cleans a text and gathers its facts, or rejects it as too short."""
    # A questioned text keeps its title, as in verify.
    cleaned, raw = normalize_text(source, settings, whole=not source.author), source.document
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
        detect(prose_of(raw.text)) if settings.language or source.language else code,
        sketch_of(prints),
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
        """The other texts of which ``text`` holds a copy, in whole or in part."""
        shares = self._index.shared(text.fingerprint) / np.maximum(self._index.sizes, 1)
        shares[self._by_digest[text.facts.digest]] = 1.0
        for index in np.flatnonzero(shares >= COPIED_SHARE):
            part = self._facts[index]
            is_other = part.key != text.facts.key
            if is_other and (part.author or text.facts.author):
                yield Copy(part, text.facts, float(shares[index]))
