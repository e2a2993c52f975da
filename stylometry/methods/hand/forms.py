"""Notices a form that was laid over a text, such as lower case, and what that form spoils."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Flag, auto

import numpy as np

from samehand.stylometry.features.aspects import CAPITALS, MARKS
from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.tokens import Tokens


class Form(Flag):
    """Ways to type or process a text that anybody's writing can be put through."""

    ONE_CASE = auto()
    UNPUNCTUATED = auto()
    TOKENISED = auto()
    BULLETS = auto()
    UNACCENTED = auto()
    """No letter beyond ASCII, which is a form only in a language that has such letters."""


NO_FORM = Form(0)
SPOILS: dict[Form, set[str]] = {
    Form.ONE_CASE: {CAPITALS},
    # Capitals are counted by the marks that stand before them.
    Form.UNPUNCTUATED: {MARKS, CAPITALS},
    Form.TOKENISED: set(),  # See `untokenised`.
    Form.BULLETS: {MARKS, CAPITALS},
}
NAMES = {
    Form.ONE_CASE: "in one letter case",
    Form.UNPUNCTUATED: "without punctuation",
    Form.TOKENISED: "tokenised, with a space before each mark",
    Form.BULLETS: "lists of points",
}

# Shares of the words. Ordinary prose has a capital in every ten, and a full stop in every twenty.
_FEW_CAPITALS, _NEARLY_ALL, _FEW_STOPS, _MANY_BULLETS = 0.008, 0.9, 0.008, 0.01
_FEWEST_SIGNS, _MOSTLY = 3, 0.75
# A dash also opens speech, so dashes make a list only where most sentences begin with one.
_DASHES_A_SENTENCE = 0.8
_STOPS = ".!?。！？।؟۔;"
_BULLETS = "•◦▪▫■□●○‣∙►▶➢➤→✓✔☐\uf0b7\uf0a7"
# Each pattern begins with its mark, so that a search skips quickly to the next one.
_TYPED_BULLET = re.compile(r"[*+>](?<!\S.) [^\W\d]|\d(?<![^ (\d]\d)(?<!\d\d\d)[.)] [^\W\d]")
_DASH_BEFORE_POINT = re.compile(r"—(?:(?<=[.!?:;\"')\n]—)\w|(?<=\w—)[A-ZÀ-ÞΑ-ΩА-Я])")
_POINT_NUMBER = re.compile(r"(?<!\S)\(?\d{1,2}[.)] ")
_SPLIT_CONTRACTION = re.compile(r" (?=n't\b|'(?:s|m|d|ll|re|ve)\b)|(?<=\w) ?' (?=\w)")
_SPACE_AT_MARK = re.compile(r" (?=[.,;:!?)\]%])|(?<=[(\[¿¡$]) |(?<=\d[.,:]) (?=\d)")
_SPACED_QUOTATION = re.compile(r'" ([^"]{1,2000}) "')


def form_of(tokens: Tokens) -> Form:
    """The forms that one text is in."""
    words, form = max(tokens.word_count, 1), NO_FORM
    capitals = np.count_nonzero(tokens.first_kinds == ch.UPPER)
    if not _FEW_CAPITALS * words < capitals < _NEARLY_ALL * words:
        form |= Form.ONE_CASE

    marks = tokens.starts[tokens.first_kinds < ch.DIGIT]
    unrepeated = marks[tokens.points[marks] != tokens.points[marks - 1]]
    times = Counter(map(chr, tokens.points[unrepeated].tolist()))
    stops = sum(times[stop] for stop in _STOPS)
    if stops <= _FEW_STOPS * words:
        form |= Form.UNPUNCTUATED

    before = tokens.kinds[marks[tokens.kinds[marks] == ch.SEPARATOR] - 1]
    spaced, clinging = np.count_nonzero(before == ch.SPACE), np.count_nonzero(before >= ch.MARK)
    if spaced >= max(_FEWEST_SIGNS, _MOSTLY * (spaced + clinging)):
        form |= Form.TOKENISED

    if _is_list(tokens, times, stops - times[";"]):
        form |= Form.BULLETS
    if not np.any((tokens.points > ord("z")) & (tokens.kinds >= ch.LOWER)):
        form |= Form.UNACCENTED
    return form


def _is_list(tokens: Tokens, times: Counter[str], stops: int) -> bool:
    least = max(_FEWEST_SIGNS, _MANY_BULLETS * tokens.word_count)
    if sum(times[bullet] for bullet in _BULLETS) >= least:
        return True
    numbers = np.count_nonzero(tokens.first_kinds == ch.DIGIT)
    could_be_typed = numbers + times["*"] + times["+"] + times[">"] >= least
    if could_be_typed and len(_TYPED_BULLET.findall(tokens.text)) >= least:
        return True
    # The first point's dash follows no sentence.
    least = max(least, _DASHES_A_SENTENCE * stops) - 1
    return times["—"] >= least and len(_DASH_BEFORE_POINT.findall(tokens.text)) >= least


def untokenised(text: str) -> str:
    """Takes out a tokeniser's spaces. How the writer spaced marks is lost, but not which they used.

    >>> untokenised("I do n't know , and it 's late ( again ) .")
    "I don't know, and it's late (again)."
    """
    text = _SPLIT_CONTRACTION.sub(lambda found: found[0].strip(), text)
    return _SPACE_AT_MARK.sub("", _SPACED_QUOTATION.sub(r'"\1"', text))


def unnumbered(points: str) -> str:
    """A list without the numbers of its points, which would count as words.

    >>> unnumbered("1. Buy 2 eggs. 2. Boil them")
    'Buy 2 eggs. Boil them'
    """
    return _POINT_NUMBER.sub("", points)


def shared_form(questioned: Form, known: Sequence[Form]) -> Form:
    """The forms that the questioned text has in common with any known one."""
    shared = NO_FORM
    for form in known:
        shared |= questioned & form
    return shared


def one_sided(questioned: Form, known: Sequence[Form]) -> bool:
    """Whether one side is wholly in a spoiling form that the other side never has."""
    return any(all((form in each) != (form in questioned) for each in known) for form in SPOILS)


def spoiled_by(form: Form) -> set[str]:
    """The aspects that say nothing of the author in texts that share this form."""
    return {aspect for each, aspects in SPOILS.items() if each in form for aspect in aspects}
