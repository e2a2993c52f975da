"""Candidates' and questioned texts, cleaned, with the facts about them that may be gathered."""

from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.features.fingerprints import fingerprint, text_digest
from samehand.stylometry.prose.copies import Fingerprint
from samehand.stylometry.text.detection import detect
from samehand.stylometry.text.front_matter import prose_of
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.settings import VerifierSettings

_SKETCH = 64


class Facts(NamedTuple):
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
    """A sample of its fingerprint, by which `copies` recognises it in other texts."""
    warnings: tuple[str, ...]

    @property
    def key(self) -> tuple[str, str]:
        """One file may be both a candidate's and questioned."""
        return self.author, self.path


class Text(NamedTuple):
    """A cleaned text with its facts."""

    facts: Facts
    text: str
    fingerprint: Fingerprint


def sketch_of(prints: Fingerprint) -> tuple[int, ...]:
    """A sample of a fingerprint that is small enough to be gathered."""
    return tuple(np.sort(prints)[:_SKETCH].tolist())


def prepare(source: CorpusText, settings: VerifierSettings) -> Text | Rejection:
    """Cleans a text and gathers its facts, or rejects it as too short."""
    cleaned, raw = normalize_text(source, settings), source.document
    if isinstance(cleaned, Rejection):
        return Rejection(source.work, raw.name, f"{raw.name}: {cleaned.reason}")
    text, code = cleaned.document.text, cleaned.language or ""
    tokens = Tokens(text)
    prints = fingerprint(tokens)
    facts = Facts(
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
    )
    return Text(facts, text, prints)
