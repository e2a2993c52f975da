"""Reasons to doubt a verdict. Each begins with its kind and a colon, to be counted by."""

from collections.abc import Iterator, Mapping

from samehand.stylometry.core.cases import MOST_KNOWN_PARTS, Case, Figures
from samehand.stylometry.features.fingerprints import share_found
from samehand.stylometry.methods.background import FAMILIARITY
from samehand.stylometry.methods.cohort import subject_lead
from samehand.stylometry.methods.misfit import MISFIT, MISFIT_PART
from samehand.stylometry.verifier.pieces import Assembled
from samehand.stylometry.verifier.settings import VerifierSettings

UNLIKE_REFERENCE = "unlike reference"
_COPIED_SHARE = 0.15
# Chosen on training problems, so that few are flagged without cause.
_MISFIT_ABOVE, _UNFAMILIAR_BELOW, _SUBJECT_LEAD = 0.55, 0.2, 4.0


def kind_of(warning: str) -> str:
    return warning.partition(":")[0]


def about(
    problem: Assembled, figures: Mapping[str, Figures], settings: VerifierSettings, source: str
) -> list[str]:
    documents = problem.header.documents
    *known, questioned = ((d.name, s) for d, s in zip(documents, problem.samples, strict=True))
    warnings = [warning for document in documents for warning in document.warnings]

    known_words = sum(sample.words for sample in problem.case.known)
    for name, words in ((questioned[0], questioned[1].words), ("the known text", known_words)):
        if words < settings.short_words:
            warnings.append(f"short text: {name} has only {words} words")

    for name, sample in known:
        copied = share_found(questioned[1].fingerprint, sample.fingerprint)
        if copied >= _COPIED_SHARE or sample.digest == questioned[1].digest:
            warnings.append(
                f"copied text: about {copied or 1:.0%} of {questioned[0]} is also in {name}; "
                "shared wording does not show who wrote the rest"
            )

    for found in figures.values():
        if found.get(MISFIT, 0) > _MISFIT_ABOVE:
            odd = {
                s.digest for s in problem.case.known[int(found[MISFIT_PART]) :: MOST_KNOWN_PARTS]
            }
            names = " or ".join([name for name, sample in known if sample.digest in odd][:5])
            warnings.append(f"known text does not fit: {names} is unlike the other known texts")
            break
    if subject_lead(figures.get("cohort", {})) > _SUBJECT_LEAD:
        warnings.append(
            "shared subject: the texts agree far more in wording than in grammar or punctuation, "
            "as two writers on one subject do"
        )
    if figures.get("background", {}).get(FAMILIARITY, 1) < _UNFAMILIAR_BELOW:
        warnings.append(
            "unfamiliar kind of text: these texts are unlike those behind the language's "
            "statistics, so what they share counts for less"
        )
    return [*warnings, *_about_reference(problem.case, settings, source)]


def _about_reference(case: Case, settings: VerifierSettings, source: str) -> Iterator[str]:
    if case.unlike_reference:
        yield (
            f"{UNLIKE_REFERENCE}: the {source}'s texts are of another kind than these, which makes "
            "any two look alike; the evidence for one author is held to what stands without them"
        )
    elif settings.needs_reference and not case.cohort:
        lacking = f"the {source} has too few other texts in {case.language}; " * (source != "none")
        yield (
            f"no reference: {lacking}texts of the same kind by other authors (--reference) "
            "would give a surer verdict"
        )
