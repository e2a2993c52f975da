"""One text of a collection, as it is compared."""

from dataclasses import replace
from typing import NamedTuple

from samehand.stylometry.clustering import vectors
from samehand.stylometry.clustering.basis import Basis
from samehand.stylometry.clustering.habits import Rates, rates_of
from samehand.stylometry.core.cautions import Caution, about_document
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.features.fingerprints import fingerprint, text_digest
from samehand.stylometry.methods.hand import forms
from samehand.stylometry.methods.hand.encoding import read
from samehand.stylometry.methods.hand.language_model import shipped_model
from samehand.stylometry.prose.copies import Fingerprint
from samehand.stylometry.prose.own import Screened, without_ignored
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE
from samehand.stylometry.verifier.own_prose import (
    TOO_LITTLE,
    about_cuts,
    has_enough,
    why_too_little,
)
from samehand.stylometry.verifier.settings import VerifierSettings


class Facts(NamedTuple):
    """What the outputs say of a text. Its ``author`` only colours the page."""

    id: str
    author: str | None
    sha256: str
    words: int
    rates: Rates
    warnings: tuple[str, ...]


class Member(NamedTuple):
    """What decides a text's group."""

    id: str
    digest: int
    fingerprint: Fingerprint
    vector: vectors.Packed


def own_text(text: CorpusText, basis: Basis, settings: VerifierSettings) -> CorpusText | Rejection:
    """A cleaned text's own prose, in the collection's language."""
    document, is_usual = text.document, text.language == basis.language
    screened = Screened(document.text, basis.language if is_usual else "")
    prose = screened.prose(settings.ignored, basis.boilerplate)
    warnings = [about_document(warning, text.work) for warning in document.warnings]
    warnings += about_cuts([(text.work, prose)], settings.keeps_own_prose)
    if not settings.keeps_own_prose:
        prose = without_ignored(document.text, settings.ignored)
    if not has_enough(prose.text, settings):
        fault = why_too_little(text.work, prose, settings)
        return Rejection(text.work, document.name, f"{TOO_LITTLE}: {fault}")
    if not is_usual:
        doubt = f"{text.work} seems to be in {text.language}, not {basis.language}"
        warnings.append(Caution(OTHER_LANGUAGE, f"{doubt}, and may be grouped by that", text.work))
    document = replace(document, text=prose.text, warnings=tuple(warnings), left_out=())
    return replace(text, document=document, language=basis.language)


def member_of(text: CorpusText, basis: Basis) -> Member:
    """The vector and the fingerprint of what `own_text` gave."""
    prose = text.document.text
    tokens = read(prose)[0]
    if basis.own_space:
        vector = vectors.plain_vector(tokens, basis.own_space)
    else:
        vector = vectors.rest_vector(tokens, shipped_model(basis.language))
    packed = vectors.packed(vector, vectors.FOLDED_WIDTH if basis.is_large else None)
    whole = tokens if tokens.text == prose else Tokens(prose)
    return Member(text.work, text_digest(prose), fingerprint(whole), packed)


def facts_of(text: CorpusText, basis: Basis, short_words: int) -> Facts:
    """The facts of what `own_text` gave."""
    id, tokens = text.work, Tokens(text.document.text)
    warnings, form = list(text.document.warnings), forms.form_of(tokens)
    if tokens.word_count < short_words:
        doubt = f"{id} has {tokens.word_count} words, so its place is unsure"
        warnings.append(Caution("short text", doubt))
    if names := [name for each, name in forms.NAMES.items() if each in form]:
        doubt = f"{id} is {' and '.join(names)}, and may be grouped with others that are"
        warnings.append(Caution("form", doubt))
    rates, sha256 = rates_of(tokens, basis.habits), text.document.sha256
    return Facts(id, text.author, sha256, tokens.word_count, rates, tuple(map(str, warnings)))
