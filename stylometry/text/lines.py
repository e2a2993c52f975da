"""Tells the line ends that a writer made from those that a program made, and undoes the latter.

There is no dictionary for every language, so for hyphens the document is its own: how it writes a
word elsewhere, and whether it breaks words at all.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from samehand.stylometry.core.scripts import UNSPACED_SCRIPTS

_WORD = re.compile(r"[^\W\d_]+(?:[-‐][^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]+(?:[-‐][^\W\d_]+)*)[-‐¬]$")
_BREAK = re.compile(r"[-‐¬](?<=[^\W\d_]{2}.)(?:[^\S\n]*+\n[^\S\n]*+| )(?=[^\W\d_]{2})")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie", "en", "of"}
_SHARE_OF_LINES_IF_HYPHENATED = 0.06
_SHARE_SOLID_IF_HYPHENATED = 0.15
"""Of the broken words, those that stand elsewhere without a hyphen."""
_LONGEST_WORD = 60
_FEWEST_BREAKS, _USUAL_WIDTH, _MOST_WHOLE_TAILS = 3, 72, 0.25

_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}\u3001-\u303f\uff01-\uff60]")
_CLOSED = tuple('.!?…:"”»)。！？」』')
_WIDTHS, _RAGGED_WIDTHS, _RAGGED_UNSPACED_WIDTHS = range(12, 201), range(50, 141), range(25, 141)
_RAGGED_FULL = 0.8
_FULL_OF_OPEN, _FULL_OF_OPEN_IF_EXACT, _FULL_OF_ALL = 0.7, 0.85, 0.4
_MOST_EVEN_VERSES = 14


class Hyphenation:
    """Tells a typesetter's hyphens from an author's.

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
        """What stands between the halves once they are on one line."""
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


def halves(line: str, following: str) -> tuple[str, str] | None:
    """The parts of a word that a hyphen at the end of ``line`` breaks, if it breaks one."""
    if not line.endswith(("-", "‐", "¬")):
        return None
    head, tail = _BROKEN.search(line[-_LONGEST_WORD:]), _WORD.match(following)
    return (head[1], tail[0]) if head and tail else None


def unwrapped(text: str) -> str:
    """The text with a line for each paragraph, message or verse, and with broken words made whole.

    A text is wrapped if the lines that stop within a sentence are full: the next word would not
    have fitted. Messages are of any length, and verses are short and begin with capitals.
    """
    wraps = _wraps(text.split("\n")) if "\n" in text else set()
    joints = _hyphen_joints(text) if "-" in text or "‐" in text or "¬" in text else {}
    if not wraps and not joints:
        return text
    edits, end = dict(joints), -1
    joined = {text.find("\n", start, stop) for start, stop in joints}
    for number, (line, following) in enumerate(pairwise(text.split("\n"))):
        end += len(line) + 1
        if number in wraps and end not in joined:
            is_tight = _UNSPACED.match(line[-1]) and _UNSPACED.match(following)
            edits[end, end + 1] = "" if is_tight else " "
    parts, position = [], 0
    for (start, stop), joint in sorted(edits.items()):
        parts += text[position:start], joint
        position = stop
    return "".join(parts) + text[position:]


def _wraps(lines: list[str]) -> set[int]:
    """The numbers of the lines that end only because they were full."""
    lines = [line.rstrip() for line in lines]
    inner = [at for at, pair in enumerate(pairwise(lines)) if all(pair)]
    unfinished = [at for at in inner if not lines[at].endswith(_CLOSED)]
    if not unfinished:
        return set()
    reach = {at: len(lines[at]) + _first_word_size(lines[at + 1]) for at in inner}
    sizes = sorted(len(lines[at]) for at in inner)

    def full(width: float, share: float, fewest: int) -> set[int]:
        found = {at for at in inner if reach[at] > width}
        count = len(found.intersection(unfinished))
        is_enough = count >= max(share * len(unfinished), fewest)
        return found if is_enough and len(found) >= _FULL_OF_ALL * len(inner) else set()

    def runs_on(found: set[int]) -> bool:
        firsts = [lines[at + 1].lstrip()[0] for at in found.intersection(unfinished)]
        return 2 * sum(map(_may_continue, firsts)) >= len(firsts)

    exact = full(sizes[-1], _FULL_OF_OPEN_IF_EXACT, 3) if sizes[-1] in _WIDTHS else set()
    if exact and (len(exact) > _MOST_EVEN_VERSES or runs_on(exact)):
        return exact
    # A proportional font, or a later edit, leaves lines of only about one length.
    width = sizes[len(sizes) * 4 // 5]
    is_unspaced = _UNSPACED.match(lines[unfinished[0]][-1])
    if width not in (_RAGGED_UNSPACED_WIDTHS if is_unspaced else _RAGGED_WIDTHS):
        return set()
    ragged = full(_RAGGED_FULL * width, _FULL_OF_OPEN, 3 if is_unspaced else 1)
    return ragged if runs_on(ragged) else set()


def _may_continue(first: str) -> bool:
    return (first.isalpha() and not first.isupper()) or _UNSPACED.match(first) is not None


def _first_word_size(line: str) -> int:
    """With the space before it. A script without spaces may be broken almost anywhere."""
    word = line.split(None, 1)[0]
    return 2 if not word.isascii() and _UNSPACED.search(word) else len(word) + 1


def _hyphen_joints(text: str) -> dict[tuple[int, int], str]:
    """What to put for each hyphen that breaks a word, with the line end or the space after it."""
    breaks = {}
    for found in _BREAK.finditer(text):
        start, end = found.span()
        before = text[max(start - _LONGEST_WORD, 0) : start + 1]
        parts = halves(before, text[end : end + _LONGEST_WORD])
        if parts and (parts[1][0].islower() or parts[0].isupper()):
            breaks[start, end] = parts
    if len(breaks) < _FEWEST_BREAKS:
        return {}
    lines = max(len(text) // _USUAL_WIDTH, text.count("\n"))
    hyphenation = Hyphenation(text, list(breaks.values()), lines)
    # Some writers type a dash so. What follows theirs is a whole word, and mostly a common one.
    spaced = [span for span in breaks if "\n" not in text[slice(*span)]]
    if sum(hyphenation.is_used(breaks[span][1]) for span in spaced) > _MOST_WHOLE_TAILS * len(
        spaced
    ):
        breaks = {span: breaks[span] for span in breaks.keys() - spaced}
    return {span: hyphenation.joint(*parts) for span, parts in breaks.items()}
