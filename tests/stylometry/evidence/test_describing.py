import pytest

from samehand.stylometry.evidence.concordance import MOST_LINES, Side
from samehand.stylometry.evidence.describing import described
from samehand.stylometry.features.aspects import view_named
from samehand.stylometry.text.languages import language

FUNCTION = language("en").function_codes


def said(view, text):
    found = view_named(view).find(Side([("", text)], FUNCTION).reading)
    return [described(view, found, index, text) for index in range(len(found.codes))]


@pytest.mark.parametrize(
    ("view", "text", "words"),
    [
        ("word_pairs", "of course", "the words “of course”"),
        ("masked_pairs", "the harbour", "“the”, then a content word"),
        ("function_pairs", "the harbour", "“the”, then a less common word"),
        ("masked_pairs", "Paris *", "a capitalised word, then the sign “*”"),
        (
            "shape_pairs",
            "well , so",
            "a word in lower case, then a space, then a comma, then a space",
        ),
        ("shape_pairs", "well,so", "a word in lower case, then a comma, then no space"),
        ("characters_3", "ng there", "a word ending “ng”"),
        ("characters_3", "a to", "a word ending “a”, then a word beginning “t”"),
        ("clause_lengths", ", as it were;", "3 to 6 words between a comma and a semicolon"),
    ],
)
def test_a_feature_is_said_in_words(view, text, words):
    assert said(view, text)[0] == words


def test_a_line_names_its_document_and_stays_inside_it():
    side = Side([("a.txt", "It ends upon"), ("b.txt", "upon a start")], FUNCTION)
    assert [(line.document, *line.example) for line in side.lines([(8, 12), (13, 17)])] == [
        ("a.txt", "It ends ", "upon", ""),
        ("b.txt", "", "upon", " a start"),
    ]


def test_many_lines_are_taken_from_all_over():
    side = Side([("", " ".join(f"{n:03d}" for n in range(100)))], FUNCTION)
    lines = side.lines([(4 * n, 4 * n + 3) for n in range(100)])
    assert [int(line.example.match) for line in lines] == list(range(0, 100, 100 // MOST_LINES))
