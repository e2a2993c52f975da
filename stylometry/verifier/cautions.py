"""The warnings that do not depend on the choice of method."""

from collections.abc import Iterator, Mapping

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution, about_document
from samehand.stylometry.core.figures import Figures
from samehand.stylometry.core.references import Source
from samehand.stylometry.prose.copies import COPIED_SHARE, share_found
from samehand.stylometry.verifier.pieces import Assembled
from samehand.stylometry.verifier.settings import VerifierSettings

UNLIKE_REFERENCE = "unlike reference"


def about(
    problem: Assembled, figures: Mapping[str, Figures], settings: VerifierSettings, source: Source
) -> list[Caution]:
    """All of a measured problem's warnings: the documents', the methods' and the reference's."""
    documents = problem.header.documents
    own = [about_document(warning, each.name) for each in documents for warning in each.warnings]
    if not problem.is_measurable:
        return own
    return [
        *own,
        *_about_texts(problem, settings),
        *_from_methods(problem.case, figures, settings),
        *_about_reference(problem.case, settings, source),
    ]


def _about_texts(problem: Assembled, settings: VerifierSettings) -> Iterator[Caution]:
    *known_names, name = (document.name for document in problem.header.documents)
    *known, questioned = problem.samples
    if questioned.words < settings.short_words:
        yield Caution("short text", f"{name} has only {questioned.words} words", name)
    known_words = sum(sample.words for sample in problem.case.known)
    if known_words < settings.short_words:
        yield Caution("short text", f"the known text has only {known_words} words")

    for known_name, sample in zip(known_names, known, strict=True):
        copied = share_found(questioned.fingerprint, sample.fingerprint)
        if copied >= COPIED_SHARE or sample.digest == questioned.digest:
            yield Caution(
                "copied text",
                f"about {copied or 1:.0%} of {name} is also in {known_name}; "
                "shared wording does not show who wrote the rest",
                name,
            )


def _from_methods(
    case: Case, figures: Mapping[str, Figures], settings: VerifierSettings
) -> list[Caution]:
    """Returns the methods' warnings, sorted by kind. The first method to give a kind wins."""
    kept: list[Caution] = []
    for name, measured in figures.items():
        said = {warning.kind for warning in kept}
        warnings = settings.method(name).warnings(case, measured)
        kept += [warning for warning in warnings if warning.kind not in said]
    return sorted(kept, key=lambda warning: warning.kind)


def _about_reference(case: Case, settings: VerifierSettings, source: Source) -> Iterator[Caution]:
    if case.unlike_reference:
        yield Caution(
            UNLIKE_REFERENCE,
            f"the {source}'s texts are of another kind than these, which makes any two look "
            "alike; the evidence for one author is held to what stands without them",
        )
    elif settings.needs_reference and not case.reference:
        advice = "texts of the same kind by other authors (--reference) would give a surer verdict"
        if source != Source.NONE:
            advice = f"the {source} has too few other texts in {case.language}; {advice}"
        yield Caution("no reference", advice)
