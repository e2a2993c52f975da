"""Says a feature in words, for a reader who has never seen a masked pattern."""

import unicodedata
from collections.abc import Sequence

from samehand.stylometry.features.occurrences import Occurrences

_MARKS = {
    ".": "a full stop",
    ",": "a comma",
    ";": "a semicolon",
    ":": "a colon",
    "!": "an exclamation mark",
    "?": "a question mark",
    "-": "a hyphen",
    "–": "a short dash",
    "—": "a dash",
    "(": "an opening bracket",
    ")": "a closing bracket",
    '"': "a quotation mark",
    "'": "a single quotation mark",
    "/": "a slash",
    "…": "three dots",
}
_MASKS = {"^": "a capitalised word", "^^": "a word in capitals", "0": "a number"}
_ANY_WORD = "*"
# What the mask for a word stands for, by view. Elsewhere it hides all but the commonest words.
_MASKED_WORD = {
    **dict.fromkeys(("spacing_2", "spacing_4"), "a word"),
    **dict.fromkeys(("capital_pairs", "shape_pairs", "shapes"), "a word in lower case"),
    **dict.fromkeys(("function_pairs", "marked_pairs", "marked_triples"), "a less common word"),
}
_WITH_SPACES = ("spacing_2", "spacing_4", "shape_pairs", "shapes")
# The k-NN verifier's categories whose units are not whole words.
_PARTS = {"F4": "beginning", "F11": "beginning", "F5": "ending", "F12": "ending"}
_LENGTHS, _CLAUSES = "F10", "clause_lengths"
_AT_WORD_START, _AT_WORD_END = "a word beginning", "a word ending"


def described(view: str, found: Occurrences, index: int, text: str) -> str:
    """The feature of one occurrence in ``text``. ``view`` is the name of its view or category."""
    label = found.label(index, text)
    if found.units is None or not found.joiner:
        return _letters(label)
    if view == _CLAUSES:
        before, length, after = label.split(" then ")
        return f"{length} between {_mark(before)} and {_mark(after)}"

    first = index if found.firsts is None else int(found.firsts[index])
    units, phrases = found.units, []
    words: list[str] = []
    for at in range(first, first + found.size):
        spelt, written = units.spell(at), text[units.starts[at] : units.ends[at]]
        phrase = _unit(view, spelt, written)
        words += [spelt] if phrase == _quoted(spelt) else []
        phrases.append(phrase)
        if view in _WITH_SPACES:
            phrases += _spacing(text, int(units.ends[at]), written, at == first + found.size - 1)
    if view == "capitalised_words":
        return f"{phrases[0]} {'with' if label[0].isupper() else 'without'} a capital"
    if len(words) == found.size:
        return f"the word{'s' if found.size > 1 else ''} {_quoted(' '.join(words))}"
    return _in_a_row(phrases)


def _unit(view: str, spelt: str, written: str) -> str:
    if view == _LENGTHS:
        return f"a word or mark of length {spelt}"
    if _is_mark(written):
        return _mark(written)
    if spelt == _ANY_WORD:
        return _MASKED_WORD.get(view, "a content word")
    if spelt in _MASKS:
        return _MASKS[spelt]
    if view in _PARTS:
        return f"a word {_PARTS[view]} {_quoted(spelt)}"
    if spelt.startswith("-"):
        return f"{_AT_WORD_END} {_quoted(spelt)}"
    return _quoted(spelt)


def _spacing(text: str, end: int, written: str, is_last: bool) -> list[str]:
    """A space is worth naming only beside a mark."""
    is_spaced = text[end : end + 1] == " "
    following = text[end : end + 2].strip()[:1]
    if is_spaced and (_is_mark(written) or _is_mark(following)):
        return ["a space"]
    if is_last and not is_spaced:
        return ["no space"] if _is_mark(written) else ["a mark"]
    return []


def _letters(label: str) -> str:
    """A space in a run of letters is the edge of a word."""
    if _is_mark(label) and len(label) == 1:
        return _mark(label)
    pieces = label.split(" ")
    if len(pieces) == 1:
        return f"the letter{'s' if len(label) > 1 else ''} {_quoted(label)}"
    ending, *whole, beginning = pieces
    phrases = [_edge(_AT_WORD_END, ending)] if ending else []
    phrases += [_edge("the word", word) for word in whole if word]
    phrases += [_edge(_AT_WORD_START, beginning)] if beginning else []
    return _in_a_row(phrases)


def _edge(what: str, letters: str) -> str:
    return _mark(letters) if _is_mark(letters) else f"{what} {_quoted(letters)}"


def _in_a_row(phrases: Sequence[str]) -> str:
    return ", then ".join(phrases)


def _is_mark(text: str) -> bool:
    return bool(text) and all(unicodedata.category(each)[0] in "PS" for each in text)


def _mark(mark: str) -> str:
    return _MARKS.get(mark, f"the sign {_quoted(mark)}")


def _quoted(text: str) -> str:
    return f"“{text}”"
