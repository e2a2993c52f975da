"""Forms and damage that anybody's text can be put through, and so are no evidence of an author.

Each takes a text and a random generator. The same seed gives two texts the same treatment.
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


def _lower_case(text: str, _: random.Random) -> str:
    return text.lower()


def _upper_case(text: str, _: random.Random) -> str:
    return text.upper()


def _tokenised(text: str, chance: random.Random) -> str:
    """A space on each side of every mark, and contractions split as one tokeniser or another."""
    if chance.random() < 0.5:
        return " ".join(re.findall(r"\w+|[^\w\s]", text))
    return " ".join(re.findall(r"\w+(?=n't)|n't|'\w+|\w+|[^\w\s]", text))


def _unpunctuated(text: str, chance: random.Random) -> str:
    return re.sub(r"[^\w\s']", " ", text.replace("'", chance.choice(["", "'", " "])))


def _transcribed(text: str, chance: random.Random) -> str:
    return _unpunctuated(text.lower(), chance)


def _bullets(text: str, chance: random.Random) -> str:
    bullet, last_marks = chance.choice(["- ", "• ", "* ", "{}. "]), chance.choice(["", "."])
    points = enumerate(_SENTENCE_END.split(text), 1)
    return "\n".join(bullet.format(number) + point.rstrip(last_marks) for number, point in points)


def _unaccented(text: str, _: random.Random) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def _respelt(text: str, chance: random.Random) -> str:
    """With a few letters changed, always or often, as by an old printer or a poor scan."""
    share, local = chance.choice([0.1, 0.3, 1, 1]), random.Random(text)
    for old, new in chance.sample(_RESPELLINGS, chance.randint(1, 4)):
        first, *parts = text.split(old)
        text = first + "".join((new if local.random() < share else old) + part for part in parts)
    return text


def _misread(text: str, chance: random.Random) -> str:
    """With a few of its letters, or all beyond ASCII, lost or read as others of any alphabet."""
    usual = chance.sample("aeioucdhlmnprst'", chance.randint(0, 3))
    beyond = sorted({letter for letter in text if "\x7f" < letter < "\u0250"})
    signs = [chance.choice(["", chr(chance.randint(0x3B1, 0x44F)), *"ilnrc"]) for _ in range(4)]
    return text.translate(
        {ord(old): new for old, new in zip(usual, signs, strict=False)}
        | dict.fromkeys(map(ord, beyond), signs[-1])
    )


def _scanned(text: str, chance: random.Random) -> str:
    return _house_styled(_respelt(text, chance), chance)


def _house_styled(text: str, chance: random.Random) -> str:
    """With marks changed by one editor's or one program's rule."""
    possible = [rule for rule in _HOUSE_RULES if rule[0] in " .,'\"?\n. , ? " or rule[0] in text]
    for old, new in chance.sample(possible, chance.randint(1, 3)):
        text = text.replace(old, new)
    return text


def _junk(chance: random.Random) -> str:
    parts = [*chance.choices(_JUNK, k=chance.randint(0, 2)), chance.choice([*_JUNK, *_JUNK_WORDS])]
    return "".join(chance.sample(parts, len(parts)))


def _misencoded(text: str, chance: random.Random) -> str:
    """With some class of characters turned to junk, as a wrong encoding or an escape does."""
    pattern = chance.choice(["'", "'", "['\"]", "[^\x00-\x7f']|'", "[.\n]", ",", "\n|'", "[,.]"])
    junk, keeps = _junk(chance), chance.random() < 0.3
    return re.sub(pattern, lambda found: junk + found[0] * keeps, text)


def _wrapped(text: str, chance: random.Random) -> str:
    """With a trace of a line end at a fixed width, between words or inside them."""
    width = chance.randint(40, 120)
    trace = chance.choice([_junk(chance), f" {_junk(chance)} ", "- ", "-", "", " ", "\n", "\n\n"])
    if chance.random() < 0.4:
        return re.sub(f"(.{{{width}}})", lambda found: found[0] + trace, text)
    return re.sub(f"(.{{{width}}}\\S*) ", lambda found: found[1] + trace, text)


def _shuffled(text: str, chance: random.Random) -> str:
    """The words out of order within short stretches, as in verse or notes."""
    words, stretch = text.split(), chance.choice([3, 10, 50])
    parts = (words[start : start + stretch] for start in range(0, len(words), stretch))
    return " ".join(word for part in parts for word in chance.sample(part, len(part)))


def _agglutinated(text: str, chance: random.Random) -> str:
    """Short words become endings of the word before, as in Finnish or Turkish."""
    return re.sub(rf"(?<=\w) (?=\w{{1,{chance.randint(2, 4)}}}\b)", "", text)


def _in_syllables(text: str, chance: random.Random) -> str:
    """Words fall into syllables, as in Vietnamese."""
    return re.sub(rf"\w{{{chance.randint(3, 5)}}}(?=\w\w)", r"\g<0> ", text)


def _without_spaces(text: str, spell: Callable[[str], str]) -> str:
    marks = str.maketrans(",.!?;:", "，。！？；：", " '")
    return re.sub(r"[^\W\d]+", lambda word: spell(word[0]), text.lower()).translate(marks)


def _spelt(letters: str, size: int, signs: Sequence[str]) -> str:
    """One of the signs for every ``size`` letters, always the same for the same letters."""
    parts = (letters[start : start + size] for start in range(0, len(letters), size))
    return "".join(signs[crc32(part.encode()) % len(signs)] for part in parts)


def _like_chinese(text: str, chance: random.Random) -> str:
    size, signs = chance.randint(2, 5), _HAN[: chance.choice([1500, 3000, 6000])]
    return _without_spaces(
        text, lambda word: _spelt(word, *((size, signs) if len(word) > 3 else (3, _PARTICLES)))
    )


def _like_japanese(text: str, chance: random.Random) -> str:
    """Stems in Chinese characters; endings and short words in kana."""
    size, ending = chance.randint(1, 2), chance.randint(1, 3)

    def spell(word: str) -> str:
        stem = len(word) - ending if len(word) > 4 else 0
        return _spelt(word[:stem], 3, _HAN[:2500]) + _spelt(word[stem:], size, _KANA)

    return _without_spaces(text, spell)


LANGUAGES = _agglutinated, _in_syllables, _like_chinese, _like_japanese
"""Each turns the corpora's languages into one of another build, with the authors' habits intact."""
FORMS: dict[str, Distortion] = {
    "lower case": _lower_case,
    "tokenised": _tokenised,
    "no punctuation": _unpunctuated,
    "neither capitals nor punctuation": _transcribed,
    "bullets": _bullets,
    "no accents": _unaccented,
    "upper case": _upper_case,
}
DAMAGE: tuple[Distortion, ...] = (
    _misencoded,
    _misencoded,
    _misencoded,
    _wrapped,
    _wrapped,
    _respelt,
    _respelt,
)
DAMAGE += _house_styled, _house_styled, _shuffled


HEAVY_DAMAGE: tuple[Distortion, ...] = (
    _misread,
    _misread,
    _scanned,
    _scanned,
    _respelt,
    _house_styled,
    _transcribed,
)


def retold(text: str, story: str, share: float, chance: random.Random) -> str:
    """The text with a share of its longer words replaced by a story's words and phrases."""
    words = _CONTENT.findall(story) + _PHRASE.findall(story)

    def replaced(found: re.Match[str]) -> str:
        return chance.choice(words) if words and chance.random() < share else found[0]

    return _CONTENT.sub(replaced, text)


def speech_and_narration(story: str) -> tuple[str, str]:
    """Two registers by one author, from a cleaned story whose speech is marked."""
    speech = (found.strip('"«»「」-— ') for found in _SPEECH.findall(story))
    return "\n".join(speech), re.sub(" +", " ", _SPEECH.sub(" ", story))
