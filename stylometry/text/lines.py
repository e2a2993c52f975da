"""Unifies line ends, undoes hard wrapping and hyphenation, and keeps the writer's own breaks.

There is no dictionary for every language, so a hyphen is judged by the document itself: by how it
spells the word elsewhere, and by whether it hyphenates words at all.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from samehand.stylometry.core.omissions import UNSPACED_SCRIPTS

_WORD = re.compile(r"[^\W\d_]+(?:[-‐][^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]+(?:[-‐][^\W\d_]+)*)[-‐¬]$")
_BREAK = re.compile(r"-(?<=[^\W\d_]{2}.)(?:[ \t]*+[\n\r][ \t]*+| )(?=[^\W\d_]{2})")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie", "en", "of"}
_SHARE_OF_LINES_IF_HYPHENATED = 0.06
_SHARE_SOLID_IF_HYPHENATED = 0.15
"""Of the broken words, those that stand elsewhere without a hyphen."""
_LONGEST_WORD = 60
_MIN_BREAKS, _USUAL_WIDTH, _MAX_WHOLE_TAILS = 3, 72, 0.25

_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}\u3001-\u303f\uff01-\uff60]")
_SENTENCE_ENDS = frozenset('.!?…:"”»)。！？」』')
_WIDTHS, _RAGGED_WIDTHS, _RAGGED_UNSPACED_WIDTHS = range(12, 201), range(50, 141), range(25, 141)
_RAGGED_FULL = 0.8
_FULL_SHARE_UNFINISHED, _FULL_SHARE_UNFINISHED_EXACT, _FULL_SHARE_OVERALL = 0.7, 0.85, 0.4
_MAX_EVEN_VERSES, _LINES_JUDGED, _LONG_WORD = 14, 40, 12
# Marks a wrapped line's end until its hyphen is judged. The text has no other "\r" by now.
_WRAP_AFTER_HYPHEN = "\r"


class Hyphenation:
    """Decides whether a hyphen at the end of a line belongs to the word.

    Parameters
    ----------
    text : the whole document.
    breaks : the two halves of each word that has a hyphen at a line's end.
    lines : how many lines could have ended so.
    """

    def __init__(self, text: str, breaks: Sequence[tuple[str, str]], lines: int) -> None:
        self._words = Counter(_WORD.findall(text.lower()) if breaks else ())
        self._words.subtract(half.lower() for halves in breaks for half in halves)
        compounds = [word.split("-") for word in +self._words if "-" in word]
        self._first_parts = Counter(parts[0] for parts in compounds)
        self._last_parts = Counter(parts[-1] for parts in compounds)
        solid = sum(1 for head, tail in breaks if self.is_used(head + tail))
        breaks_often = len(breaks) > 1 + _SHARE_OF_LINES_IF_HYPHENATED * lines
        self._is_hyphenated = breaks_often or solid > _SHARE_SOLID_IF_HYPHENATED * len(breaks)

    def joint(self, head: str, tail: str) -> str:
        """Returns what joins the two parts: nothing, a hyphen, or a hyphen and a space."""
        if (
            tail in _CONJUNCTIONS
            and not (self._is_hyphenated and tail == "en")
            and not self.is_used(head + tail)
        ):
            return "- "  # As in "pre- and post-war".
        return "-" if self._keeps_hyphen(head, tail) else ""

    def is_used(self, word: str) -> bool:
        """Whether the document has this word, other than as half of a broken one."""
        return self._words[word.lower()] > 0

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        if tail[0].isupper() and not head.isupper():
            return True
        if self.is_used(f"{head}-{tail}") or self.is_used(head + tail):
            return self._words[f"{head}-{tail}".lower()] > self._words[(head + tail).lower()]
        if not self._is_hyphenated:
            return True
        before, after = head.rpartition("-")[2].lower(), tail.partition("-")[0].lower()
        if self.is_used(before + after):
            return False
        is_word = [self.is_used(part) and len(part) > 2 for part in (before, after)]
        joins = [self._first_parts[before] > 0 and len(before) > 2, self._last_parts[after] > 0]
        if "-" in head + tail:
            return any(is_word)
        return (is_word[0] or joins[0]) and (is_word[1] or joins[1]) and any(joins)


def hyphenated_parts(line: str, following: str) -> tuple[str, str] | None:
    """Returns the two parts of a word that is hyphenated across these lines, or None."""
    if not line.endswith(("-", "‐", "¬")):
        return None
    head, tail = _BROKEN.search(line[-_LONGEST_WORD:]), _WORD.match(following)
    return (head[1], tail[0]) if head and tail else None


def unwrapped(text: str) -> str:
    """Joins wrapped lines and hyphenated words, leaving one paragraph or message a line.

    A text is wrapped if the lines that stop within a sentence are full: the next word would not
    have fitted. Messages are of any length, and verses are short and begin with capitals.
    """
    lines = [line.rstrip() for line in text.split("\n")] if "\n" in text else []
    width = _wrapping_width(lines) if lines else 0
    if width:
        parts: list[str] = []
        for line, following in pairwise(lines):
            if not (line and following) or len(line) + _first_word_size(following) <= width:
                parts += line, "\n"
            elif line[-1] in "-‐¬":
                parts += line, _WRAP_AFTER_HYPHEN
            elif line[-1] >= "\u0e00" and _UNSPACED.match(line[-1]) and _UNSPACED.match(following):
                parts.append(line)
            else:
                parts += line, " "
        text = "".join(parts) + lines[-1]
    if "-" in text or "‐" in text or "¬" in text:
        text = _dehyphenate(text)
    return text.replace(_WRAP_AFTER_HYPHEN, " ") if width else text


def _wrapping_width(lines: list[str]) -> float:
    """Estimates the width at which the lines were wrapped; 0 if they were not."""
    inner = [pair for pair in pairwise(lines) if pair[0] and pair[1]]
    sizes = sorted([len(line) for line, _ in inner])
    if not sizes or sizes[len(sizes) * 4 // 5] > _WIDTHS[-1]:
        return 0
    inner = inner[:: len(inner) // _LINES_JUDGED + 1]
    reaches = [len(line) + _first_word_size(following) for line, following in inner]
    unfinished = [at for at, (line, _) in enumerate(inner) if line[-1] not in _SENTENCE_ENDS]

    def is_wrapped(width: float, share: float, fewest: int) -> bool:
        full = [at for at in unfinished if reaches[at] > width]
        if len(full) < max(share * len(unfinished), fewest):
            return False
        if len([reach for reach in reaches if reach > width]) < _FULL_SHARE_OVERALL * len(inner):
            return False
        if width == sizes[-1] and len(full) > _MAX_EVEN_VERSES:
            return True
        return 2 * sum(_may_continue(inner[at][1].lstrip()[0]) for at in full) >= len(full)

    if sizes[-1] in _WIDTHS and is_wrapped(sizes[-1], _FULL_SHARE_UNFINISHED_EXACT, 3):
        return sizes[-1]
    # A proportional font, or a later edit, leaves lines of only about one length.
    usual = sizes[len(sizes) * 4 // 5]
    is_unspaced = _UNSPACED.match(inner[0][0][-1])
    if usual not in (_RAGGED_UNSPACED_WIDTHS if is_unspaced else _RAGGED_WIDTHS):
        return 0
    width = _RAGGED_FULL * usual
    return width if is_wrapped(width, _FULL_SHARE_UNFINISHED, 3 if is_unspaced else 1) else 0


def _may_continue(first: str) -> bool:
    return (first.isalpha() and not first.isupper()) or _UNSPACED.match(first) is not None


def _first_word_size(line: str) -> int:
    """The first word's length plus a space. Unspaced scripts can break at any letter."""
    size = line.find(" ")
    if 0 < size < _LONG_WORD and line[0] < "\u0e00":
        return size + 1
    word = line.split(None, 1)[0]
    return 2 if not word.isascii() and _UNSPACED.search(word) else len(word) + 1


def _dehyphenate(text: str) -> str:
    """Rejoins words that were hyphenated at a line end, even if the line end is gone."""
    breaks = {}
    for found in _BREAK.finditer(text.replace("‐", "-").replace("¬", "-")):
        start, end = found.span()
        before = text[max(start - _LONGEST_WORD, 0) : start + 1]
        parts = hyphenated_parts(before, text[end : end + _LONGEST_WORD])
        if parts and (parts[1][0].islower() or parts[0].isupper()):
            breaks[start, end] = parts
    if len(breaks) < _MIN_BREAKS:
        return text
    lines = max(len(text) // _USUAL_WIDTH, text.count("\n"))
    hyphenation = Hyphenation(text, list(breaks.values()), lines)
    # Some writers type a dash so. What follows theirs is a whole word, and mostly a common one.
    spaced = [span for span in breaks if text[span[0] + 1 : span[1]] == " "]
    whole_tails = sum(hyphenation.is_used(breaks[span][1]) for span in spaced)
    if whole_tails > _MAX_WHOLE_TAILS * len(spaced):
        breaks = {span: breaks[span] for span in breaks.keys() - spaced}
    pieces: list[str] = []
    position = 0
    for (start, end), parts in sorted(breaks.items()):
        pieces += text[position:start], hyphenation.joint(*parts)
        position = end
    return "".join(pieces) + text[position:]


def unix_lines(text: str) -> str:
    """Replaces every kind of line end with one line feed."""
    if "\r" not in text:
        return text
    # CR CR LF is what a second conversion to Windows' line ends leaves.
    return text.replace("\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
