"""The scripts that put no spaces between words, and how many of their letters make a word."""

import re

_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
# Thai, Lao, Tibetan, Myanmar and Khmer, with their vowel signs and tone marks.
SOUTHEAST_ASIAN = "\u0e01-\u0fff\u1000-\u109f\u1780-\u17ff"
CHINESE_OR_JAPANESE = _HAN + _KANA
UNSPACED_SCRIPTS = CHINESE_OR_JAPANESE + SOUTHEAST_ASIAN
"""The inside of a character class."""
UNSPACED_RUN = re.compile(f"[{UNSPACED_SCRIPTS}]+")

# About what one word of an English translation takes.
_CHARACTERS_PER_WORD = [
    (re.compile(f"[{script}]+"), characters)
    for script, characters in ((_HAN, 1.5), (_KANA, 3.0), (SOUTHEAST_ASIAN, 5.0))
]


def unspaced_words(text: str) -> float:
    """How many words the text's characters in scripts without spaces stand for.

    >>> unspaced_words("今天天气很好, she said")
    4.0
    """
    if text.isascii() or not UNSPACED_RUN.search(text):
        return 0
    return sum(len("".join(runs.findall(text))) / size for runs, size in _CHARACTERS_PER_WORD)
