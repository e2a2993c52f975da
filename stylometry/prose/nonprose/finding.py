"""Runs all the detectors of non-prose."""

from samehand.stylometry.prose.cutting import TIME_STAMPS
from samehand.stylometry.prose.nonprose import citations, filler, forms, technical
from samehand.stylometry.prose.words import Span, Words
from samehand.stylometry.text.hashing import Codes

WORD_LISTS = "word lists"


def may_hold_non_prose(words: Words, function_codes: Codes) -> bool:
    """A quick test that most prose fails. It also works on several texts joined."""
    return len(words) > 0 and bool(
        technical.may_be_stamped(words)
        or citations.reference_lists(words)
        or forms.may_have_fields(words)
        or technical.code_and_tables(words, [])
        or filler.may_be_filler(words, function_codes)
    )


def not_prose(words: Words, function_codes: Codes) -> dict[str, list[Span]]:
    """Returns the spans of non-prose by kind. Where two overlap, the first kind wins."""
    if not len(words):
        return {}
    logs, stamps = technical.stamped(words)
    return {
        "logs": logs,
        TIME_STAMPS: stamps,
        "reference lists": citations.reference_lists(words),
        "form fields": forms.form_fields(words),
        "code, tables or lists": technical.code_and_tables(words, stamps),
        "filler": [*filler.lorem_ipsum(words), *filler.gibberish(words)],
        "repetition": filler.repetition(words),
        WORD_LISTS: filler.word_lists(words, function_codes),
    }
