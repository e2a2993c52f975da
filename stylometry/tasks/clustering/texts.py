"""Prepares a collection's texts: their own prose, what the outputs say of them, and copies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from samehand.stylometry.core.cautions import Caution, about_document
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.core.references import Passage
from samehand.stylometry.filtering.boilerplate import NO_BOILERPLATE, Boilerplate, recurring
from samehand.stylometry.filtering.copies import (
    COPIED_SHARE,
    DUPLICATE_SHARE,
    ShingleIndex,
    fingerprint,
)
from samehand.stylometry.filtering.own_prose import ScannedText
from samehand.stylometry.filtering.words import Words
from samehand.stylometry.methods.default import shared_formatting
from samehand.stylometry.model.counts import encode
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.filtering import (
    TOO_LITTLE,
    has_enough,
    prose_to_measure,
    why_too_little,
)
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE
from samehand.stylometry.verifier.settings import VerifierSettings

MAX_COMPARED = 2000
"""Up to this many texts, all pairs are compared."""
SAMPLED_PASSAGES = 300


class Collection(NamedTuple):
    """The language, size and boilerplate of a collection."""

    language: str
    texts: int
    boilerplate: Boilerplate

    @classmethod
    def of(
        cls, sample: Sequence[Passage], languages: Mapping[str, int], own_prose: bool
    ) -> "Collection":
        """Takes the commonest of ``languages``, which counts all the texts, for every text."""
        language = Counter(dict(sorted(languages.items()))).most_common(1)[0][0]
        texts, boilerplate = [passage.text for passage in sample], NO_BOILERPLATE
        if own_prose:
            boilerplate = recurring(list(map(Words, texts)), [passage.group for passage in sample])
        return cls(language, sum(languages.values()), boilerplate)

    @property
    def is_large(self) -> bool:
        """Whether it must be split into shards."""
        return self.texts > MAX_COMPARED


class TextFacts(NamedTuple):
    """What the outputs say of a text. Its ``author`` only colours the page."""

    id: str
    author: str | None
    sha256: str
    words: int
    warnings: tuple[str, ...]


class Copies(NamedTuple):
    """Two maps from a text's id to that of a longer text, or an equal one that sorts first."""

    originals: dict[str, str]
    """For each text that is a version of another. An original is never a copy itself."""
    overlaps: dict[str, str]
    """For each text that shares a smaller passage with another."""


def own_text(
    text: CorpusText, collection: Collection, settings: VerifierSettings
) -> CorpusText | Rejection:
    """Reduces a cleaned text to its own prose, and gives it the collection's language."""
    document, in_language = text.document, text.language == collection.language
    screened = ScannedText(
        document.text, collection.language if in_language else "", document.put_back
    )
    own = screened.prose(settings.ignored, collection.boilerplate)
    prose, about_cuts = prose_to_measure(text.work, document.text, own, settings)
    warnings = [about_document(warning, text.work) for warning in document.warnings] + about_cuts
    if not has_enough(prose.text, settings):
        fault = why_too_little(text.work, prose, settings)
        return Rejection(text.work, document.name, f"{TOO_LITTLE}: {fault}")
    if not in_language:
        message = f"{text.work} seems to be in {text.language}, not {collection.language}"
        warnings.append(
            Caution(OTHER_LANGUAGE, f"{message}, and may be grouped by that", text.work)
        )
    document = replace(document, text=prose.text, warnings=tuple(warnings), left_out=())
    return replace(text, document=document, language=collection.language)


def facts_of(text: CorpusText, short_words: int) -> TextFacts:
    """Returns the metadata and warnings of a text from `own_text`."""
    id, tokens = text.work, Tokens(text.document.text)
    warnings = list(text.document.warnings)
    if tokens.word_count < short_words:
        message = f"{id} has {tokens.word_count} words, so its place is unsure"
        warnings.append(Caution("short text", message))
    if names := shared_formatting(encode([tokens.text]).tallies):
        message = f"{id} is {' and '.join(names)}, and may be grouped with others that are"
        warnings.append(Caution("form", message))
    sha256 = text.document.sha256
    return TextFacts(id, text.author, sha256, tokens.word_count, tuple(map(str, warnings)))


def find_copies(texts: Mapping[str, str]) -> Copies:
    """The copies and near-copies among texts, which are given by id."""
    prints = {id: fingerprint(Tokens(text)) for id, text in texts.items()}
    ids = sorted(texts, key=lambda id: (-len(prints[id]), texts[id], id))
    index, found = ShingleIndex.of([prints[id] for id in ids]), Copies({}, {})
    for at, id in enumerate(ids[1:], 1):
        shares, is_equal = index.shares(prints[id]), texts[id] == texts[ids[at - 1]]
        closest = at - 1 if is_equal else int(shares[:at].argmax())
        other = found.originals.get(ids[closest], ids[closest])
        if is_equal or shares[closest] >= DUPLICATE_SHARE:
            found.originals[id] = other
        elif shares[closest] >= COPIED_SHARE:
            found.overlaps[id] = other
    return found
