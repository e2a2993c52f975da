"""Removes what is not prose. Every pattern is bounded, so time stays linear in the text."""

import html
import re

from samehand.stylometry.core.omissions import Omissions

_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]{0,15}(?: [a-zA-Z-]{1,30}=[^<>]{0,300})? ?/?>")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[0-9a-fA-F]{1,5});")
_LATEX_REFERENCE = re.compile(r"\\(?:cite[a-z]?|ref|label|begin|end|url)\{[^{}]{0,200}\}")
_LATEX_STYLE = re.compile(r"\\[a-zA-Z]{2,20}\{([^{}]{0,500})\}")
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.)[^ ]{0,500}[\w/]")
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}")

_NUMBERED_CITATION = re.compile(r" ?\[\d{1,4}(?:[,;—-][^\[\]]{0,40})?\]")
_DATED_CITATION = re.compile(
    r" ?\((?:[^\W\d][^()]{0,80}?[ ,])?(?:1[5-9]|20)\d\d[a-z]?(?:[,:;][^()]{0,80})?\)"
)
_TEX_FORMULA = re.compile(r"\$\$[^$]{1,500}\$\$|\$(?![\d ])[^$]{1,200}(?<! )\$|\\\[.{1,500}?\\\]")
_RELATIONS = "=≤≥≠≈<>"
_OPERAND = r"[^ =≤≥≠≈<>]{0,39}[\w)\]]"
_EQUATION = re.compile(
    rf"(?<![^ ])(?:{_OPERAND} [+*/×^] ){{0,8}}{_OPERAND} ?[{_RELATIONS}]=? ?{_OPERAND}"
    rf"(?: ?[+*/×^{_RELATIONS}] ?{_OPERAND}){{0,16}}"
)
_UNWORDLIKE = re.compile(r"[\d\\^|~#]|[^\W_]_[^\W_]")
_NUMBER = re.compile(r"\W*\d[\d\W]*")
_LONGEST_NON_WORD = 60
_CLOSING_MARKS = re.compile(r"[.,;:!?]{0,4}$")


def spell_entities(text: str) -> str:
    """Writes HTML's entities, such as ``&amp;``, as the characters that they stand for."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def drop_markup(text: str, omissions: Omissions) -> str:
    """Drops HTML's tags, LaTeX's commands, and web and mail addresses."""
    if "<" in text:
        text = _drop(_TAG, text, omissions, "markup", "an HTML tag", leaving=" ")
    if "\\" in text:
        text = _drop(_LATEX_REFERENCE, text, omissions, "markup", "a LaTeX command")
        text = _LATEX_STYLE.sub(r"\1", text)
    if "://" in text or "www." in text:
        text = _drop(_WEB_ADDRESS, text, omissions, "addresses", "a web address")
    if "@" in text:
        text = _drop(_MAIL_ADDRESS, text, omissions, "addresses", "a mail address")
    return text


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
    kept = []
    for string in text.split(" "):
        kept.append(_without_non_word(string))
        if kept[-1] != string:
            omissions.add("non-words", "letters mixed with digits or symbols", string)
    return " ".join(kept)


def _drop(
    pattern: re.Pattern[str],
    text: str,
    omissions: Omissions,
    kind: str,
    reason: str,
    leaving: str = "",
) -> str:
    if dropped := pattern.findall(text):
        omissions.add_all(kind, reason, dropped)
        return pattern.sub(leaving, text)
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
