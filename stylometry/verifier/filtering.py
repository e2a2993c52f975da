"""Removes shared text and non-prose from problems and reference passages, and warns of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.omissions import Omission, words_by_kind
from samehand.stylometry.core.records import CorpusText, Document, Problem, Rejection
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.filtering.boilerplate import NO_BOILERPLATE, Boilerplate, recurring
from samehand.stylometry.filtering.copies import DUPLICATE_SHARE, text_digest
from samehand.stylometry.filtering.own_prose import (
    FOREIGN,
    IGNORED,
    NOT_PROSE,
    SHARED,
    SHARED_TEXT,
    Prose,
    ScannedText,
    own_prose,
    without_ignored,
)
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.normalizing import MIXED_LANGUAGES, normalize_text, with_language
from samehand.stylometry.verifier.settings import VerifierSettings

TOO_LITTLE = "too little own prose"
_BOILERPLATE_KEY = "boilerplate"
"""The key under which a reference keeps the passages that recur in it."""

# A smaller cut is recorded without a warning. The share applies only to non-prose.
_NOTABLE_WORDS = 20
_NOTABLE_SHARE = 0.25
_WARNINGS = {
    SHARED_TEXT: (SHARED_TEXT, "stand in other texts too"),
    NOT_PROSE: (NOT_PROSE, "are not prose"),
    FOREIGN: (MIXED_LANGUAGES, "are in another language"),
}
_LEFT_OUT = "they were left out, and are no part of the evidence of style"
_MEASURED = (
    "they were measured as if they were style, which can make strangers look alike "
    "(--set own_prose=true leaves them out)"
)
# The language is detected again where a text is cut to less than this.
_MOSTLY_KEPT = 0.9


def keep_own_prose(
    problem: Problem, settings: VerifierSettings, reference: Reference | None
) -> Problem:
    """Removes shared text and non-prose from a normalized problem.

    A document of which too little remains is left with no text. Where ``own_prose`` is off, only
    the ignored texts go, and the rest gets a warning.
    """
    if settings.ignored and not settings.keeps_own_prose:
        found = [without_ignored(each.text, settings.ignored) for each in problem.documents]
        problem = _apply_cuts(problem, found, settings)
    *known, questioned = (document.text for document in problem.documents)
    stored = reference_boilerplate(reference)
    code = problem.language or ""
    kept = [passage for document in problem.documents for passage in document.put_back]
    found = own_prose(known, questioned, code, settings.ignored, stored, kept)
    if not any(prose.cuts or prose.other_language for prose in found):
        return problem
    if settings.keeps_own_prose and _is_cut_much(problem, found, settings):
        # The detected language may have been that of a form, and not of the writing in it.
        detected = _apply_cuts(problem, found, settings).language or ""
        if detected != code:
            problem = replace(problem, language=detected)
            found = own_prose(known, questioned, detected, settings.ignored, stored, kept)
    named = [(each.name, prose) for each, prose in zip(problem.documents, found, strict=True)]
    if settings.keeps_own_prose:
        problem = _apply_cuts(problem, found, settings)
        problem = _with_warnings(problem, list(_copy_warnings(named)))
    if not is_measurable(problem):
        return problem
    warnings = list(_cut_warnings(named, settings.keeps_own_prose))
    for each, prose in zip(problem.documents, found, strict=True):
        if prose.other_language and each.text:
            text = f"{each.name} is mostly in {prose.other_language}; {problem.language} was used"
            warnings.append(Caution(MIXED_LANGUAGES, text, each.name))
    return _with_warnings(problem, warnings)


def _apply_cuts(problem: Problem, found: Sequence[Prose], settings: VerifierSettings) -> Problem:
    """Gives each document its own prose, or no text if that is too little or foreign."""
    documents, faults = [], []
    has_own = any(
        not each.other_language and has_enough(each.text, settings) for each in found[:-1]
    )
    for number, (document, prose) in enumerate(zip(problem.documents, found, strict=True)):
        document, fault = with_prose(document, prose), ""
        if prose.other_language and has_own and number < len(problem.known):
            fault = f"{document.name} is mostly in {prose.other_language}, not {problem.language}"
        elif prose.cuts and not has_enough(prose.text, settings):
            fault = why_too_little(document.name, prose, settings)
        if fault:
            document = replace(document, text="")
            faults.append((document.name, fault))
        documents.append(document)
    reduced = replace(problem, known=tuple(documents[:-1]), questioned=documents[-1])
    if not is_measurable(reduced):
        name, fault = faults[0] if reduced.questioned.text else faults[-1]
        return _with_warnings(reduced, [Caution(TOO_LITTLE, fault, name)])
    if _is_cut_much(problem, found, settings):
        reduced = with_language(reduced, settings)
    warnings = [Caution("known text left out", fault, name) for name, fault in faults]
    return _with_warnings(reduced, warnings)


def _is_cut_much(problem: Problem, found: Sequence[Prose], settings: VerifierSettings) -> bool:
    """Whether so much was cut that the language should be detected again."""
    return settings.cleaning.diacritics == "keep" and any(
        len(prose.text) < _MOSTLY_KEPT * len(document.text)
        for document, prose in zip(problem.documents, found, strict=True)
    )


def _with_warnings(problem: Problem, warnings: Sequence[Caution]) -> Problem:
    questioned = replace(problem.questioned, warnings=(*problem.questioned.warnings, *warnings))
    return replace(problem, questioned=questioned)


def own_document(document: Document, settings: VerifierSettings, code: str = "") -> Document:
    """Removes non-prose and ignored passages from one cleaned document."""
    if not settings.keeps_own_prose:
        return with_prose(document, without_ignored(document.text, settings.ignored))
    screened = ScannedText(document.text, code, document.put_back)
    return with_prose(document, screened.prose(settings.ignored))


def prose_to_measure(
    name: str, text: str, prose: Prose, settings: VerifierSettings
) -> tuple[Prose, list[Caution]]:
    """Returns what to measure of a text whose own prose is ``prose``, and warnings about the cuts.

    If ``own_prose`` is off, that is the whole text without the ignored passages.
    """
    warnings = list(_cut_warnings([(name, prose)], settings.keeps_own_prose))
    if settings.keeps_own_prose:
        return prose, warnings
    return without_ignored(text, settings.ignored), warnings


def clean_passages(
    passages: Sequence[Passage], settings: VerifierSettings, code: str = ""
) -> tuple[list[Passage], dict[str, Arrays]]:
    """Returns the passages' own prose, and the arrays of the boilerplate that they share."""
    if not settings.keeps_own_prose:
        cut = [without_ignored(passage.text, settings.ignored) for passage in passages]
        return _usable_passages(passages, cut, settings), {}
    texts = [ScannedText(passage.text, code) for passage in passages]
    found = recurring([text.words for text in texts], [passage.group for passage in passages])
    cut = [text.prose(settings.ignored, found) for text in texts]
    arrays: dict[str, Arrays] = {_BOILERPLATE_KEY: found.to_arrays()} if found else {}
    return _usable_passages(passages, cut, settings), arrays


def _usable_passages(
    passages: Sequence[Passage], cut: Sequence[Prose], settings: VerifierSettings
) -> list[Passage]:
    return [
        passage._replace(text=prose.text)
        for passage, prose in zip(passages, cut, strict=True)
        if not prose.cuts or has_enough(prose.text, settings)
    ]


def reference_boilerplate(reference: Reference | None) -> Boilerplate:
    """Returns the passages that recur in a reference."""
    return reference.derived(_stored_boilerplate) if reference else NO_BOILERPLATE


def _stored_boilerplate(reference: Reference) -> Boilerplate:
    return Boilerplate.from_arrays(reference.fitted.get(_BOILERPLATE_KEY, {}))


def has_enough(text: str, settings: VerifierSettings) -> bool:
    """Whether a text has ``min_words``."""
    return count_words(text, at_most=settings.min_words) >= settings.min_words


def is_measurable(problem: Problem) -> bool:
    """Whether both sides still have text."""
    return bool(problem.questioned.text) and any(document.text for document in problem.known)


def with_prose(document: Document, prose: Prose) -> Document:
    """Returns the document with its own prose as its text, and a record of the cuts."""
    if not prose.cuts:
        return document
    left_out = document.left_out + prose.omissions()
    return replace(
        document,
        text=prose.text,
        omitted=document.omitted | words_by_kind(left_out),
        left_out=left_out,
        uncut_digest=document.uncut_digest or text_digest(document.text),
    )


# --- Warnings


def why_too_little(name: str, prose: Prose, settings: VerifierSettings) -> str:
    """Explains in a sentence how much of a text remains, and what was removed."""
    largest = sorted(prose.omissions(), key=lambda omission: -omission.words)[:3]
    return (
        f"{name} has {count_words(prose.text)} words of its own, and {settings.min_words} are "
        f"needed; left out were {' and '.join(map(_describe, largest))}"
    )


def _describe(omission: Omission) -> str:
    if omission.kind == NOT_PROSE:
        return f"{omission.words:,} words that are not prose ({omission.reason})"
    return f"{omission.words:,} words that are {omission.reason}"


def _cut_warnings(named: Sequence[tuple[str, Prose]], are_made: bool) -> Iterator[Caution]:
    """Yields a warning for each large kind of cut, naming the document that lost most."""
    for kind, (warning, what) in _WARNINGS.items():
        notable = []
        for name, prose in named:
            words = words_by_kind(o for o in prose.omissions() if o.reason != IGNORED).get(kind, 0)
            if words >= _NOTABLE_WORDS and (
                kind != NOT_PROSE or words > _NOTABLE_SHARE * count_words(prose.text)
            ):
                notable.append((words, name))
        if notable:
            # The questioned text comes last, and is named where it has as much as any.
            words, name = max(reversed(notable), key=lambda each: each[0])
            others = f", and passages of {len(notable) - 1} more," if len(notable) > 1 else ""
            fate = _LEFT_OUT if are_made else _MEASURED
            yield Caution(warning, f"{words:,} words of {name}{others} {what}; {fate}", name)


def _copy_warnings(named: Sequence[tuple[str, Prose]]) -> Iterator[Caution]:
    """Warns if much of the questioned text is in a known one, and names the likeliest."""
    *known, (name, questioned) = named
    if not (shared := shared_words(questioned)):
        return
    share = shared / (count_words(questioned.text) + sum(cut.words for cut in questioned.cuts))
    if share >= DUPLICATE_SHARE:
        source, _ = max(known, key=lambda each: shared_words(each[1]))
        yield Caution(
            "copied text",
            f"about {share:.0%} of {name} is also in the known text, above all in {source}; "
            "shared wording does not show who wrote the rest",
            name,
        )


def shared_words(prose: Prose) -> int:
    """Counts the words that were cut because the other side of the case has them too."""
    return sum(cut.words for cut in prose.cuts if cut.reason == SHARED)


def clean_own_text(text: CorpusText, settings: VerifierSettings) -> CorpusText | Rejection:
    """Cleans a whole corpus text, and removes what is not its author's prose, as ``read`` does."""
    cleaned = normalize_text(text, settings, whole=True)
    if isinstance(cleaned, Rejection):
        return cleaned
    document = own_document(cleaned.document, settings, cleaned.language or "")
    if not has_enough(document.text, settings):
        reason = f"{TOO_LITTLE}: samehand read shows what was left out"
        return Rejection(text.work, text.document.name, reason)
    return replace(cleaned, document=document)
