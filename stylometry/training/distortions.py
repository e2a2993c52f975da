"""Data augmentation: formatting and noise that any text can have, and so are no sign of an author.

Each distortion takes a text and a random generator. One seed distorts two texts in the same way.
"""

import random
import re
import unicodedata
from collections.abc import Callable, Sequence
from zlib import crc32

Distortion = Callable[[str, random.Random], str]

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_SPEECH = re.compile(r'"[^"]{2,600}"|«[^»]{2,600}»|「[^」]{2,600}」|^[-—].{2,600}$', re.MULTILINE)
_CONTENT = re.compile(
    r"[A-Z][a-z]{3,}(?: [A-Z][a-z]+)?|[^\W\d\u3040-\u9fff]{6,}|[\u4e00-\u9fff]{2}"
)
_PHRASE = re.compile(r"(?:\b\w{1,4} )?\w{5,20} \w{1,20}(?: \w{4,20})?")
_RESPELLINGS = [("v", "u"), ("s ", "es "), ("i", "y"), ("th", "d"), ("m", "rn"), ("c", "k")]
_RESPELLINGS += [("ll", "l"), ("e ", " "), ("n ", "nn "), ("qu", "k"), ("l", "1"), ("o", "0")]
_RESPELLINGS += [("fi", ""), ("ti", " "), ("I", "l"), ("s", "f"), ("h", "b"), ("e", "c")]
_HOUSE_RULES = [(", ", " "), (". ", "; "), (", ", " / "), (". ", "."), ('"', "'"), (". ", "... ")]
_HOUSE_RULES += [(", ", ","), ("'", ""), ("'", " "), ("? ", " ? "), (". ", "\n"), ("\n", " ")]
_HOUSE_RULES += [("，", ","), ("。", "."), ("、", "，"), ("。", " "), ("\n", ". ")]
_PARTICLES = "的了是我你他她们不在有这那就也都和与而之其以于为"
_PARTICLES += "着过得地把被啊吧呢吗很还又再才要会能可没一个些么"
_HAN = "".join(map(chr, range(0x4E00, 0x6600)))
_KANA = "".join(map(chr, range(0x3041, 0x3094)))
_JUNK = "?_#~^|\\/=%&*+<>@`´¬¤§¶·°□�"
_JUNK_WORDS = ["br", "nbsp", "amp", "x92", "par", "rsquo", "CR", "Â", "â", "Ã", "ì", "Õ", "20", "n"]


def _tokenised(text: str, rng: random.Random) -> str:
    """A space on each side of every mark, and contractions split as one tokeniser or another."""
    if rng.random() < 0.5:
        return " ".join(re.findall(r"\w+|[^\w\s]", text))
    return " ".join(re.findall(r"\w+(?=n't)|n't|'\w+|\w+|[^\w\s]", text))


def _unpunctuated(text: str, rng: random.Random) -> str:
    return re.sub(r"[^\w\s']", " ", text.replace("'", rng.choice(["", "'", " "])))


def _transcribed(text: str, rng: random.Random) -> str:
    return _unpunctuated(text.lower(), rng)


def _bullets(text: str, rng: random.Random) -> str:
    bullet, last_marks = rng.choice(["- ", "• ", "* ", "{}. "]), rng.choice(["", "."])
    points = enumerate(_SENTENCE_END.split(text), 1)
    return "\n".join(bullet.format(number) + point.rstrip(last_marks) for number, point in points)


def _respelt(text: str, rng: random.Random) -> str:
    """With a few letters changed, always or often, as by an old printer or a poor scan."""
    share, local = rng.choice([0.1, 0.3, 1, 1]), random.Random(text)
    for old, new in rng.sample(_RESPELLINGS, rng.randint(1, 4)):
        first, *parts = text.split(old)
        text = first + "".join((new if local.random() < share else old) + part for part in parts)
    return text


def _with_ocr_errors(text: str, rng: random.Random) -> str:
    """With a few of its letters, or all beyond ASCII, lost or read as others of any alphabet."""
    usual = rng.sample("aeioucdhlmnprst'", rng.randint(0, 3))
    beyond = sorted({letter for letter in text if "\x7f" < letter < "\u0250"})
    signs = [rng.choice(["", chr(rng.randint(0x3B1, 0x44F)), *"ilnrc"]) for _ in range(4)]
    return text.translate(
        {ord(old): new for old, new in zip(usual, signs, strict=False)}
        | dict.fromkeys(map(ord, beyond), signs[-1])
    )


def _scanned(text: str, rng: random.Random) -> str:
    return _with_house_style(_respelt(text, rng), rng)


def _with_house_style(text: str, rng: random.Random) -> str:
    """With marks changed by one editor's or one program's rule."""
    possible = [rule for rule in _HOUSE_RULES if rule[0] in " .,'\"?\n. , ? " or rule[0] in text]
    for old, new in rng.sample(possible, rng.randint(1, 3)):
        text = text.replace(old, new)
    return text


def _random_junk(rng: random.Random) -> str:
    parts = [*rng.choices(_JUNK, k=rng.randint(0, 2)), rng.choice([*_JUNK, *_JUNK_WORDS])]
    return "".join(rng.sample(parts, len(parts)))


def _misencoded(text: str, rng: random.Random) -> str:
    """With some class of characters turned to junk, as a wrong encoding or an escape does."""
    pattern = rng.choice(["'", "'", "['\"]", "[^\x00-\x7f']|'", "[.\n]", ",", "\n|'", "[,.]"])
    junk, keeps = _random_junk(rng), rng.random() < 0.3
    return re.sub(pattern, lambda found: junk + found[0] * keeps, text)


def _wrapped(text: str, rng: random.Random) -> str:
    """With a trace of a line end at a fixed width, between words or inside them."""
    width = rng.randint(40, 120)
    trace = rng.choice(
        [_random_junk(rng), f" {_random_junk(rng)} ", "- ", "-", "", " ", "\n", "\n\n"]
    )
    if rng.random() < 0.4:
        return re.sub(f"(.{{{width}}})", lambda found: found[0] + trace, text)
    return re.sub(f"(.{{{width}}}\\S*) ", lambda found: found[1] + trace, text)


def _shuffled(text: str, rng: random.Random) -> str:
    """The words out of order within short stretches, as in verse or notes."""
    words, stretch = text.split(), rng.choice([3, 10, 50])
    parts = (words[start : start + stretch] for start in range(0, len(words), stretch))
    return " ".join(word for part in parts for word in rng.sample(part, len(part)))


def _agglutinated(text: str, rng: random.Random) -> str:
    """Short words become endings of the word before, as in Finnish or Turkish."""
    return re.sub(rf"(?<=\w) (?=\w{{1,{rng.randint(2, 4)}}}\b)", "", text)


def _in_syllables(text: str, rng: random.Random) -> str:
    """Words fall into syllables, as in Vietnamese."""
    return re.sub(rf"\w{{{rng.randint(3, 5)}}}(?=\w\w)", r"\g<0> ", text)


def _without_spaces(text: str, spell: Callable[[str], str]) -> str:
    marks = str.maketrans(",.!?;:", "，。！？；：", " '")
    return re.sub(r"[^\W\d]+", lambda word: spell(word[0]), text.lower()).translate(marks)


def _transcode(letters: str, size: int, signs: Sequence[str]) -> str:
    """One of the signs for every ``size`` letters, always the same for the same letters."""
    parts = (letters[start : start + size] for start in range(0, len(letters), size))
    return "".join(signs[crc32(part.encode()) % len(signs)] for part in parts)


def _like_chinese(text: str, rng: random.Random) -> str:
    size, signs = rng.randint(2, 5), _HAN[: rng.choice([1500, 3000, 6000])]
    return _without_spaces(
        text, lambda word: _transcode(word, *((size, signs) if len(word) > 3 else (3, _PARTICLES)))
    )


def _like_japanese(text: str, rng: random.Random) -> str:
    """Stems in Chinese characters; endings and short words in kana."""
    size, ending = rng.randint(1, 2), rng.randint(1, 3)

    def spell(word: str) -> str:
        stem = len(word) - ending if len(word) > 4 else 0
        return _transcode(word[:stem], 3, _HAN[:2500]) + _transcode(word[stem:], size, _KANA)

    return _without_spaces(text, spell)


PSEUDO_LANGUAGES = _agglutinated, _in_syllables, _like_chinese, _like_japanese
"""Each simulates a language of another type, while keeping the authors' habits."""
FORMS: dict[str, Distortion] = {
    "lower case": lambda text, _: text.lower(),
    "tokenised": _tokenised,
    "no punctuation": _unpunctuated,
    "neither capitals nor punctuation": _transcribed,
    "bullets": _bullets,
    "no accents": lambda text, _: re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)),
    "upper case": lambda text, _: text.upper(),
}
# A distortion that is listed twice is drawn twice as often.
DAMAGE: list[Distortion] = [
    _misencoded, _misencoded, _misencoded, _wrapped, _wrapped, _respelt, _respelt,
    _with_house_style, _with_house_style, _shuffled,
]  # fmt: skip
HEAVY_DAMAGE: list[Distortion] = [
    _with_ocr_errors, _with_ocr_errors, _scanned, _scanned, _respelt, _with_house_style,
    _transcribed,
]  # fmt: skip


def retold(text: str, story: str, share: float, rng: random.Random) -> str:
    """Simulates a shared topic: replaces a share of the content words by those of ``story``."""
    words = _CONTENT.findall(story) + _PHRASE.findall(story)

    def replaced(found: re.Match[str]) -> str:
        return rng.choice(words) if words and rng.random() < share else found[0]

    return _CONTENT.sub(replaced, text)


def speech_and_narration(story: str) -> tuple[str, str]:
    """Splits a cleaned story into its dialogue and its narration: two registers by one author."""
    speech = (found.strip('"«»「」-— ') for found in _SPEECH.findall(story))
    return "\n".join(speech), re.sub(" +", " ", _SPEECH.sub(" ", story))
