"""Cleans a problem's texts, detects its language, and rejects it if too little is left."""

from dataclasses import replace
from functools import lru_cache

from samehand.stylometry.core.cautions import Caution, warning_kind
from samehand.stylometry.core.omissions import Omission, words_by_kind
from samehand.stylometry.core.records import CorpusText, Document, Problem, Rejection
from samehand.stylometry.text.cleaning import CleaningSettings, clean_and_report, fold_diacritics
from samehand.stylometry.text.headings import main_text
from samehand.stylometry.text.languages import commonest_language, detect, detect_together
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.settings import VerifierSettings

OTHER_LANGUAGE, MIXED_LANGUAGES = "other language", "mixed languages"
_CACHED_CHARACTERS = 200_000


def _clean_and_count(
    text: str, settings: CleaningSettings, min_words: int
) -> tuple[str, tuple[Omission, ...], int]:
    cleaned, left_out = clean_and_report(text, settings)
    return cleaned, left_out, count_words(cleaned, at_most=min_words)


# Problem sets reuse their documents.
_clean_and_count_cached = lru_cache(maxsize=256)(_clean_and_count)


@lru_cache(maxsize=8)
def _keeping_diacritics(settings: CleaningSettings) -> CleaningSettings:
    """Returns the settings with diacritics kept, since language detection needs them."""
    return settings.model_copy(update={"diacritics": "keep"})


def clean_document(document: Document, settings: VerifierSettings) -> tuple[Document, int]:
    """Returns the cleaned document, and its word count, capped at ``min_words``."""
    clean = _clean_and_count_cached if len(document.text) < _CACHED_CHARACTERS else _clean_and_count
    cleaning = _keeping_diacritics(settings.cleaning)
    text, found, words = clean(document.text, cleaning, settings.min_words)
    if document.put_back:
        document, text = _with_put_back(document, text, cleaning)
        words = count_words(text, at_most=settings.min_words)
    # Without its folder, so that a verdict reads the same wherever the files are kept.
    name = document.name.rpartition("/")[2]
    left_out = document.left_out + found
    omitted = document.omitted | words_by_kind(left_out) if left_out else document.omitted
    return replace(document, name=name, text=text, omitted=omitted, left_out=left_out), words


def _with_put_back(
    document: Document, text: str, cleaning: CleaningSettings
) -> tuple[Document, str]:
    """Cleans the passages that were put back, and appends those that ``text`` has lost."""
    lenient = cleaning.model_copy(update={"borrowed": False})
    passages = tuple(clean_and_report(each, lenient)[0] for each in document.put_back)
    one_line = text.replace("\n", " ")
    lost = [each for each in passages if each.replace("\n", " ") not in one_line]
    return replace(document, put_back=passages), "\n".join(filter(None, [text, *lost]))


def why_too_short(name: str, words: int, settings: VerifierSettings) -> str:
    return f"{name} has {words} words after cleaning, and {settings.min_words} are needed"


def normalize(problem: Problem, settings: VerifierSettings) -> Problem | Rejection:
    """Cleans a problem, or rejects it. A short known text is dropped if others remain."""
    if not problem.known:
        return Rejection(problem.id, problem.path, "there is no known text")
    cleaned = [clean_document(document, settings) for document in problem.documents]
    known, warnings = [], []
    for document, words in cleaned[:-1]:
        if words >= settings.min_words:
            known.append(document)
        else:
            reason = why_too_short(document.name, words, settings)
            warnings.append(Caution("known text left out", reason, document.name))
    questioned, words = cleaned[-1]
    if words < settings.min_words:
        reason = why_too_short(questioned.name, words, settings)
        return Rejection(problem.id, problem.path, f"too short: {reason}")
    if not known:
        return Rejection(problem.id, problem.path, f"too short: {warnings[0].text}")

    if warnings:
        questioned = replace(questioned, warnings=(*questioned.warnings, *warnings))
    settled = with_language(replace(problem, known=tuple(known), questioned=questioned), settings)
    if settings.cleaning.diacritics == "keep":
        return settled
    *known, questioned = (
        replace(document, text=fold_diacritics(document.text, settings.cleaning.diacritics))
        for document in settled.documents
    )
    return replace(settled, known=tuple(known), questioned=questioned)


def with_language(problem: Problem, settings: VerifierSettings) -> Problem:
    """Sets a cleaned problem's language, and warns if the questioned text has another."""
    given = settings.language or (None if problem.language_detected else problem.language)
    documents = [document for document in problem.documents if document.text]
    found = detect_together([document.text for document in documents], given)
    code, questioned = given or commonest_language(found[:-1]), problem.questioned
    warnings = [each for each in questioned.warnings if warning_kind(each) != OTHER_LANGUAGE]
    if found[-1] not in (*found[:-1], code):
        message = f"{questioned.name} seems to be in {found[-1]}, not {code}"
        warnings.append(Caution(OTHER_LANGUAGE, message, questioned.name))
    if warnings or questioned.warnings:
        questioned = replace(questioned, warnings=tuple(warnings))
    return replace(problem, questioned=questioned, language=code, language_detected=not given)


def normalize_text(
    text: CorpusText, settings: VerifierSettings, *, whole: bool = False
) -> CorpusText | Rejection:
    """Cleans a corpus text as `normalize` would, and removes its front matter unless ``whole``."""
    raw = text.document if whole else replace(text.document, text=main_text(text.document.text))
    document, words = clean_document(raw, settings)
    if words < settings.min_words:
        reason = f"too short: {words} words after cleaning, and {settings.min_words} are needed"
        return Rejection(text.work, text.document.name, reason)
    code = settings.language or text.language or detect(document.text)
    folded = fold_diacritics(document.text, settings.cleaning.diacritics)
    return replace(text, document=replace(document, text=folded), language=code)
