"""Removes markup, addresses, citations and formulas. Bounded patterns keep the time linear."""

import re
from collections.abc import Callable

from samehand.stylometry.core.omissions import Omissions

_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]{0,15}(?:\s[a-zA-Z-]{1,30}=[^<>]{0,300})? ?/?>")
_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|tr|h[1-6]|blockquote)\b", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:[abisu]|em|strong|span|font|su[bp]|code)\b", re.IGNORECASE)
_FORUM_TAG = re.compile(r"\[/?(?:[biu]|(?:url|img|color|size|font)(?:=[^\[\]]{1,300})?)\]", re.I)
_LATEX_REFERENCE = re.compile(r"\\(?:cite[a-z]?|ref|label|begin|end|url)\{[^{}]{0,200}\}")
_LATEX_STYLE = re.compile(r"\\[a-zA-Z]{2,20}\{([^{}]{0,500})\}")
# No space need follow an address in Chinese or Thai, so letters from U+0E00 on are no part of one.
_LETTER = r"[^\W\u0e00-\U0010ffff]"
_WEB_ADDRESS = re.compile(
    rf"(?:https?://|www\.)[^\s<>\u0e00-\U0010ffff]{{0,2000}}(?:{_LETTER}|[/=])"
)
_IN_NAME = "0-9A-Za-zÀ-ž_-"
_MAIL_ADDRESS = re.compile(
    rf"(?<![.+{_IN_NAME}])@?[.+{_IN_NAME}]{{1,64}}@[{_IN_NAME}]{{1,63}}(?:\.[{_IN_NAME}]{{1,63}}){{1,5}}"
)
_INSIDE_ADDRESS = re.compile(r"@(?<=[\w.+-]@)[\w-]{1,63}\.")
_USER_NAME = re.compile(rf"@(?<!{_LETTER}@)(?!\d++(?:[ap]m)?\b){_LETTER}{{1,40}}+")
# What anonymised corpora have for an address. After an article, or among capitals, it is a word.
_PLACEHOLDER = r"{0}(?<![A-Za-z0-9_]{0})(?![A-Za-z0-9_])"
_WORD_BEFORE = re.compile(r"(?:\b(?i:the|an?|your|my)|\b(?!URL|EMAIL|NUMBER)[A-Z]{2,}) $")

GAP = "\0"
"""Marks where something was removed, until `close_gaps` has repaired the text around it."""
_GAP_IN_BRACKETS = re.compile(r"<(?:mailto:)?\0>|\(\0\)|\[\0\]")
_GAPS_IN_A_ROW = re.compile(r"\0(?:,? *+\0)++")
_CLOSING = re.compile(r"[.,;:!?…)\]”]|[\"'’](?!\w)")
_OPENING = re.compile(r"[(\[“‘¿¡]\Z|(?<!\S)[\"']\Z")

_NUMBERED_CITATION = re.compile(r" ?\[\d{1,4}(?:[,;—-][^\[\]]{0,40})?\]")
_DATED_CITATION = re.compile(
    r" ?\((?:[^\W\d][^()]{0,80}?[ ,])?(?:1[5-9]|20)\d\d[a-z]?(?:[,:;][^()]{0,80})?\)"
)
_TEX_FORMULA = re.compile(r"\$\$[^$]{1,500}\$\$|\$(?![\d ])[^$]{1,200}(?<! )\$|\\\[.{1,500}?\\\]")
_RELATIONS = "=≤≥≠≈<>"
_OPERAND = r"[^\s=≤≥≠≈<>]{0,39}[\w)\]]"
_EQUATION = re.compile(
    rf"(?<!\S)(?:{_OPERAND} [+*/×^] ){{0,8}}{_OPERAND} ?[{_RELATIONS}]=? ?{_OPERAND}"
    rf"(?: ?[+*/×^{_RELATIONS}] ?{_OPERAND}){{0,16}}"
)
_UNWORDLIKE = re.compile(r"[\d\\^|~#]|[^\W_]_[^\W_]")
_NUMBER = re.compile(r"\W*\d[\d\W]*")
_LONGEST_NON_WORD = 60
_CLOSING_MARKS = re.compile(r"[.,;:!?]{0,4}$")


def drop_markup(text: str, omissions: Omissions) -> str:
    """Drops HTML's and forums' tags, LaTeX's commands, addresses and user names."""
    text = text.replace(GAP, " ")
    if "<" in text:
        text = _drop(_TAG, text, omissions, "markup", "an HTML tag", replacement=_tag_replacement)
    if "[" in text and "[/" in text:
        text = _drop(_FORUM_TAG, text, omissions, "markup", "a forum's tag")
    if "\\" in text:
        text = _drop(_LATEX_REFERENCE, text, omissions, "markup", "a LaTeX command", GAP)
        text = _LATEX_STYLE.sub(r"\1", text)
    if ("/" in text and "://" in text) or "www." in text:
        text = _drop(_WEB_ADDRESS, text, omissions, "addresses", "a web address", GAP)
    if "@" in text:
        if _INSIDE_ADDRESS.search(text):
            text = _drop(_MAIL_ADDRESS, text, omissions, "addresses", "a mail address", GAP)
        text = _drop(_USER_NAME, text, omissions, "addresses", "a user name", GAP)
    for name, reason in (("URL", "a web address"), ("EMAIL", "a mail address")):
        if "L" in text and name in text:
            text, count = mark_placeholder(name, text)
            omissions.add_all("addresses", reason, [name] * count)
    return close_gaps(text)


def close_gaps(text: str) -> str:
    r"""Removes each `GAP`, so that no stray space or doubled mark is taken for the writer's habit.

    >>> close_gaps("Thanks, \0, \0! See \0. (\0 agrees.)")
    'Thanks! See. (agrees.)'
    """
    if GAP not in text:
        return text
    first, *rest = _GAPS_IN_A_ROW.sub(GAP, _GAP_IN_BRACKETS.sub(GAP, text)).split(GAP)
    pieces = [first]
    for following in rest:
        pieces[-1:] = _join_around_gap(pieces[-1], following)
    return "".join(pieces)


def _join_around_gap(before: str, after: str) -> tuple[str, str]:
    """The text on either side of a gap, without the spaces and marks that only served the gap."""
    trimmed = before.rstrip(" ")
    if _CLOSING.match(after):
        if trimmed.endswith((",", ";", ":")):
            return trimmed[:-1], after
        if not trimmed or trimmed.endswith(("\n", ".", "!", "?")):
            return trimmed, after.lstrip(".,;:")
        return trimmed, after
    return before, after.lstrip(" ") if _OPENING.search(before[-2:]) else after


def mark_placeholder(name: str, text: str) -> tuple[str, int]:
    """Replaces an anonymiser's placeholder, such as ``URL``, by `GAP`, and counts them."""
    count = 0

    def replacement(found: re.Match[str]) -> str:
        nonlocal count
        before = _WORD_BEFORE.search(text, max(found.start() - 20, 0), found.start())
        if before and (not before[0].isupper() or text[found.end() : found.end() + 3].isupper()):
            return name
        count += 1
        return GAP

    return re.sub(_PLACEHOLDER.format(name), replacement, text), count


def _tag_replacement(tag: re.Match[str]) -> str:
    return "\n" if _BLOCK_TAG.match(tag[0]) else "" if _INLINE_TAG.match(tag[0]) else " "


def drop_citations(text: str, omissions: Omissions) -> str:
    """Drops citations such as ``[3]`` and ``(Lee 2001)``."""
    text = _drop(_NUMBERED_CITATION, text, omissions, "citations", "a number in brackets")
    return _drop(_DATED_CITATION, text, omissions, "citations", "a year in parentheses")


def drop_formulas(text: str, omissions: Omissions) -> str:
    """Drops formulas such as ``$x^2$`` and ``a = b + 1``."""
    text = _drop(_TEX_FORMULA, text, omissions, "formulas", "TeX's marks for mathematics")
    if any(relation in text for relation in _RELATIONS):
        text = _drop(_EQUATION, text, omissions, "formulas", "an equation")
    return text


def drop_non_words(text: str, omissions: Omissions) -> str:
    """Drops strings that mix letters with digits or symbols, but keeps their closing marks."""

    def kept(string: re.Match[str]) -> str:
        left = _without_non_word(string[0])
        if left != string[0]:
            omissions.add("non-words", "letters mixed with digits or symbols", string[0])
        return left

    return re.sub(r"\S+", kept, text)


def _drop(
    pattern: re.Pattern[str],
    text: str,
    omissions: Omissions,
    kind: str,
    reason: str,
    replacement: str | Callable[[re.Match[str]], str] = "",
) -> str:
    if dropped := pattern.findall(text):
        omissions.add_all(kind, reason, dropped)
        return pattern.sub(replacement, text)
    return text


def _without_non_word(string: str) -> str:
    # A long string is a run of some script without spaces, not one non-word.
    if string.isalpha() or len(string) > _LONGEST_NON_WORD or not _UNWORDLIKE.search(string):
        return string
    if _NUMBER.fullmatch(string):
        return string
    if "—" in string:  # Cleaning has taken the spaces from around a dash.
        return "—".join(map(_without_non_word, string.split("—")))
    closing = _CLOSING_MARKS.search(string)
    return closing[0] if closing else ""
