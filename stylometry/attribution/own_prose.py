"""Leaves the candidates' texts and the questioned ones with only their authors' own prose.

What a questioned text shares with a candidate's goes from the questioned one, so it draws the
ranking nowhere. The candidate keeps it, so that no ranking depends on the other questioned texts.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from samehand.stylometry.attribution.texts import CleanedText, sketch_of
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.core.references import Passage
from samehand.stylometry.features.fingerprints import fingerprint, text_digest
from samehand.stylometry.prose.boilerplate import Boilerplate
from samehand.stylometry.prose.copies import Fingerprint, sampled_runs
from samehand.stylometry.prose.own import Prose, Screened, without_ignored
from samehand.stylometry.prose.recurring import recurring
from samehand.stylometry.prose.shared import Overlap
from samehand.stylometry.prose.spans import merged
from samehand.stylometry.prose.words import Words
from samehand.stylometry.reference.sampling import passages_of
from samehand.stylometry.text.hashing import Codes, contains
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.own_prose import (
    TOO_LITTLE,
    about_cuts,
    has_enough,
    why_too_little,
)
from samehand.stylometry.verifier.settings import VerifierSettings

# Around a run that two texts share, so many words are lined up.
_MARGIN = 60


def sample_passages(text: CleanedText, seed: int) -> Iterator[Passage]:
    """A candidate's passages. Each work counts as a hand, so that a signature recurs too."""
    if text.facts.author:
        yield from passages_of([text.text], seed, text.facts.work)


def recurring_in(passages: Sequence[Passage]) -> Boilerplate:
    """The passages that recur in a sample of the candidates' works."""
    return recurring([Words(each.text) for each in passages], [each.group for each in passages])


def questioned_runs(text: CleanedText) -> Iterator[Fingerprint]:
    """Hashes by which a candidate's text can tell that it has part of this questioned one."""
    if not text.facts.author:
        yield sampled_runs(Words(text.text))[0].astype(np.uint32)


def pooled(runs: Iterable[Fingerprint]) -> Fingerprint:
    """All the questioned texts' hashes, sorted."""
    return np.sort(np.concatenate([np.empty(0, np.uint32), *runs]))


def candidate_prose(
    text: CleanedText, boilerplate: Boilerplate, asked: Fingerprint, settings: VerifierSettings
) -> tuple[CleanedText | Rejection, list[Codes]]:
    """A candidate's own prose, and the stretches of it that some questioned text may have too."""
    screened = _screened(text)
    prose = screened.prose(settings.ignored, boilerplate)
    runs, places = sampled_runs(screened.words)
    hits = places[contains(asked, runs.astype(np.uint32))].tolist()
    spans = merged((max(hit - _MARGIN, 0), hit + _MARGIN) for hit in hits)
    stretches = [screened.words.codes[start:end] for start, end in spans]
    if not settings.keeps_own_prose:
        prose = without_ignored(text.text, settings.ignored)
    facts = text.facts
    if not prose.cuts:
        return text, stretches
    if not has_enough(prose.text, settings):
        fault = why_too_little(facts.path, prose, settings)
        return Rejection(facts.work, facts.path, f"{TOO_LITTLE}: {fault}"), stretches
    # Works that had only a form in common must not pass for copies of each other.
    tokens = Tokens(prose.text)
    prints = fingerprint(tokens)
    facts = facts._replace(
        digest=text_digest(prose.text), words=tokens.word_count, sketch=sketch_of(prints)
    )
    return CleanedText(facts, prose.text, prints), stretches


def shared_stretches(stretches: Iterable[Codes]) -> Boilerplate:
    """The candidates' stretches, each once and in an order that depends on their content."""
    distinct = {stretch.tobytes(): stretch for stretch in stretches}
    return Boilerplate([distinct[key] for key in sorted(distinct)])


def questioned_prose(
    text: CleanedText, boilerplate: Boilerplate, shared: Boilerplate, settings: VerifierSettings
) -> CleanedText:
    """A questioned text's own prose. If that is too little, the text stays and is flagged.

    It keeps the whole text's fingerprint, so that a work which it copies can still be named.
    """
    screened, facts = _screened(text), text.facts
    overlap = Overlap(shared.found_in(screened.words), [])
    prose = screened.prose(settings.ignored, boilerplate, overlap)
    warnings = list(about_cuts([(facts.work, prose)], settings.keeps_own_prose))
    if not settings.keeps_own_prose:
        prose = without_ignored(text.text, settings.ignored)
    if prose.cuts and not has_enough(prose.text, settings):
        warnings = [Caution(TOO_LITTLE, why_too_little(facts.work, prose, settings))]
        prose = Prose(text.text, [])
    words = Tokens(prose.text).word_count if prose.cuts else facts.words
    facts = facts._replace(words=words, warnings=(*facts.warnings, *map(str, warnings)))
    return CleanedText(facts, prose.text, text.fingerprint)


def _screened(text: CleanedText) -> Screened:
    facts = text.facts
    code = facts.language if facts.language == facts.detected else ""
    return Screened(text.text, code, facts.put_back)
