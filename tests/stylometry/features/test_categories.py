"""Counts worked out on paper, and the fast counting held equal to a plain one."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.features.categories import CATEGORIES, CategoryInput
from samehand.stylometry.features.views import TaggedText
from samehand.stylometry.methods.knn import KnnSettings
from samehand.stylometry.text.hashing import count
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.tokens import Tokens


def occurrences(name, text, code="en", n=None, k=None, **choices):
    settings = KnnSettings(parameters={name: {"n": n, "k": k}}, **choices)
    subject = CategoryInput(
        TaggedText(Tokens(text), language(code).function_codes), language(code), settings
    )
    return CATEGORIES[name].find(subject, settings.parameters[name])


def counted(name, text, **options):
    """Counted by code, as the verifier does, and named by each code's first occurrence."""
    found = occurrences(name, text, **options)
    codes = found.codes.tolist()
    counts = count(found.codes)
    named = {
        found.label(codes.index(code), text): times
        for code, times in zip(counts.codes.tolist(), counts.counts.tolist(), strict=True)
    }
    assert len(named) == len(counts.codes)
    return named


@pytest.mark.parametrize(
    ("name", "options", "text", "features"),
    [
        ("F1", {}, "-_,.:;()[]{}", "-|_|,|.|:|;|(|)|[|]|{|}"),
        ("F2", {}, "abc XYZ", "a|b|c|X|Y|Z"),
        ("F3", {"n": 2}, "en er th", "en|er|th"),
        ("F3", {"n": 3}, "noted", "not|ote|ted"),
        ("F3", {"n": 4}, "though", "thou|houg|ough"),
        ("F4", {"k": 2}, "removed", "re"),
        ("F5", {"k": 2}, "extended", "ed"),
        ("F6", {}, "and or the on in while cats", "and|or|the|on|in|while"),
        ("F7", {"n": 3}, "which is red or blue", "which is or"),
        ("F7", {"n": 4}, "that cat on the roof above", "that on the above"),
        ("F8", {"k": 1}, "The rain fell.", "the"),
        ("F8", {"k": 2}, "Since the rain fell.", "since the"),
        ("F9", {"n": 2}, "such that", "such that"),
        ("F9", {"n": 3}, "it could not", "it could not"),
        ("F10", {"n": 2}, "of the", "2 3"),
        ("F11", {"n": 3, "k": 2}, "has been more", "ha be mo"),
        ("F12", {"n": 3, "k": 2}, "has been more", "as en re"),
    ],
)
def test_the_papers_examples(name, options, text, features):
    assert counted(name, text, **options) == dict.fromkeys(features.split("|"), 1)


CATS = "The cat sat, the cat ran. A rat sat."
WORDS_ONLY = {"punctuation_tokens": False}


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("F1", {}, {",": 1, ".": 2}),
        (
            "F2",
            {},
            {"T": 1, "A": 1, "h": 2, "e": 2, "c": 2, "a": 6, "t": 6, "s": 2, "r": 2, "n": 1},
        ),
        ("F3", {"n": 2}, {"th": 2, "he": 2, "ca": 2, "at": 5, "sa": 2, "ra": 2, "an": 1}),
        ("F3", {"n": 4}, {}),
        ("F4", {"k": 2}, {"th": 2, "ca": 2, "sa": 2, "ra": 2, "a": 1}),
        ("F4", {"k": 2, "short_tokens": "skip"}, {"th": 2, "ca": 2, "sa": 2, "ra": 2}),
        ("F5", {"k": 2}, {"he": 2, "at": 5, "an": 1, "a": 1}),
        ("F6", {}, {"the": 2, "a": 1}),
        ("F6", {"lowercase": False}, {"The": 1, "the": 1, "A": 1}),
        ("F7", {"n": 2}, {"the the": 1, "the a": 1}),
        ("F7", {"n": 2, "adjacent_function_words": True}, {}),
        ("F8", {"k": 1}, {"the": 1, "a": 1}),
        ("F8", {"k": 2}, {}),
        (
            "F9",
            {"n": 2, **WORDS_ONLY},
            {"the cat": 2}
            | dict.fromkeys(["cat sat", "sat the", "cat ran", "ran a", "a rat", "rat sat"], 1),
        ),
        ("F10", {"n": 2}, {"3 3": 5, "3 1": 3, "1 3": 2, "1 1": 1}),
        ("F10", {"n": 2, **WORDS_ONLY}, {"3 3": 6, "3 1": 1, "1 3": 1}),
        (
            "F11",
            {"n": 2, "k": 1, **WORDS_ONLY},
            {"t c": 2, "c s": 1, "s t": 1, "c r": 1, "r a": 1, "a r": 1, "r s": 1},
        ),
        (
            "F12",
            {"n": 2, "k": 1, **WORDS_ONLY},
            {"e t": 2, "t t": 2, "t e": 1, "t n": 1, "n a": 1, "a t": 1},
        ),
    ],
)
def test_counts_worked_out_on_one_text(name, options, expected):
    assert counted(name, CATS, **options) == expected


def test_letter_ngrams_cross_words_on_request():
    codes = occurrences("F3", "ab, c a bc", n=3, cross_words=True).codes
    assert len(codes) == 4 and len(set(codes)) == 3 and codes[0] == codes[3]


def test_the_marks_are_the_languages_own_or_else_all():
    assert counted("F1", "¿sí? 5%", code="es") == {"¿": 1, "?": 1}
    assert counted("F1", "¿sí? 5%", code="en") == {"?": 1}
    assert counted("F1", "好。好、好。", code="zh") == {"。": 2, "、": 1}


def test_numbers_of_one_shape_are_one_token():
    assert counted("F9", "12 97 3.5", n=1) == {"12": 2, "3.5": 1}


def runs(items, size):
    return [tuple(items[at : at + size]) for at in range(len(items) - size + 1)]


def plain_features(name, text, n, k, choices):
    """The definitions, on strings. They cover the texts drawn below, not all of Unicode."""
    english = language("en")
    case = str.lower if choices["lowercase"] else str
    tokens = re.findall(r"[^\W\d]+(?:'[^\W\d]+)*|\S", case(text))
    words = [token for token in tokens if token[0].isalpha()]
    sequence = tokens if choices["punctuation_tokens"] else words
    affixed = [word for word in words if len(word) >= k or choices["short_tokens"] == "keep"]

    def functional(*some):
        return all(word.lower() in english.function_words for word in some)

    match name:
        case "F1":
            return [char for char in text if char in english.punctuation]
        case "F2":
            return [char for char in text if char.isalpha()]
        case "F3":
            parts = re.findall(r"[^\W\d]+", case(text))
            parts = ["".join(parts)] if choices["cross_words"] else parts
            return [run for part in parts for run in runs(part, n)]
        case "F4":
            return [word[:k] for word in affixed]
        case "F5":
            return [word[-k:] for word in affixed]
        case "F6":
            return [word for word in words if functional(word)]
        case "F7" if choices["adjacent_function_words"]:
            return [run for run in runs(words, n) if functional(*run)]
        case "F7":
            return runs([word for word in words if functional(word)], n)
        case "F8":
            sentences = (re.findall(r"[\w']+", part) for part in re.split("[.?] ", case(text)))
            return [tuple(s[:k]) for s in sentences if len(s) >= k and functional(*s[:k])]
        case "F9":
            return runs(sequence, n)
        case "F10":
            return runs([len(token) for token in sequence], n)
        case "F11":
            return runs([token[:k] for token in sequence], n)
        case "F12":
            return runs([token[-k:] for token in sequence], n)


WORDS = st.sampled_from(["the", "The", "of", "a", "I", "isn't", "that", "than", "THAT"]) | st.text(
    "abAéñλΛя", min_size=2, max_size=6
)
GAPS = st.sampled_from([" ", " ", " ", ", ", ". ", "? ", "-", " (", "% "])
CHOICES = st.fixed_dictionaries(
    {"short_tokens": st.sampled_from(["keep", "skip"])}
    | dict.fromkeys(
        ["lowercase", "cross_words", "punctuation_tokens", "adjacent_function_words"], st.booleans()
    )
)


@pytest.mark.parametrize("name", CATEGORIES)
@given(st.lists(st.tuples(WORDS, GAPS), max_size=25), st.integers(1, 4), st.integers(1, 3), CHOICES)
def test_fast_counting_equals_plain_counting(name, parts, n, k, choices):
    text = "".join(word + gap for word, gap in parts)
    taken = {key: x for key, x in (("n", n), ("k", k)) if key in CATEGORIES[name].defaults}
    # Two texts, since a feature must have one code in both.
    texts = text, "Of " + text
    codes = [c for t in texts for c in occurrences(name, t, **taken, **choices).codes.tolist()]
    features = [each for t in texts for each in plain_features(name, t, n, k, choices)]

    feature_of = dict(zip(codes, features, strict=True))
    assert [feature_of[code] for code in codes] == features
    assert len(feature_of) == len(set(features))
    counts = count(occurrences(name, text, **taken, **choices).codes)
    fast = dict(zip(map(feature_of.get, counts.codes.tolist()), counts.counts, strict=True))
    assert fast == Counter(plain_features(name, text, n, k, choices))
