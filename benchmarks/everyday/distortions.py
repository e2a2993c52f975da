"""Forms that anybody's text can be put in."""

import random
import re
import unicodedata

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_SPEECH = re.compile(r'"([^"]{2,600})"')
_RESPELLINGS = [("v", "u"), ("s ", "es "), ("i", "y"), ("th", "d"), ("m", "rn"), ("c", "k")]
_RESPELLINGS += [("ll", "l"), ("e ", " "), ("n ", "nn "), ("qu", "k")]
_HOUSE_RULES = [(", ", " "), (". ", "; "), (", ", " / "), (". ", "."), ('"', "'"), (". ", "... ")]


def lower_case(text: str, _: random.Random) -> str:
    """No capitals."""
    return text.lower()


def tokenised(text: str, chance: random.Random) -> str:
    """A space on each side of every mark, and contractions split as one tokeniser or another."""
    if chance.random() < 0.5:
        return " ".join(re.findall(r"\w+|[^\w\s]", text))
    return " ".join(re.findall(r"\w+(?=n['’]t)|n['’]t|['’]\w+|\w+|[^\w\s]", text))


def unpunctuated(text: str, chance: random.Random) -> str:
    """As a transcript has it."""
    apostrophe = chance.choice(["", "'", " "])
    return re.sub(r"[^\w\s']", " ", re.sub("['’]", apostrophe, text))


def bare(text: str, chance: random.Random) -> str:
    """No capitals and no marks."""
    return unpunctuated(text.lower(), chance)


def bullets(text: str, chance: random.Random) -> str:
    """Each sentence a point in a list."""
    bullet, last_marks = chance.choice(["- ", "• ", "* ", "{}. "]), chance.choice(["", "."])
    points = enumerate(_SENTENCE_END.split(text), 1)
    return "\n".join(bullet.format(number) + point.rstrip(last_marks) for number, point in points)


def unaccented(text: str, _: random.Random) -> str:
    """As typed on an English keyboard."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def respelt(text: str, chance: random.Random) -> str:
    """With a few letters always changed, as by an old printer, a dialect or a poor scan."""
    for old, new in chance.sample(_RESPELLINGS, chance.randint(1, 4)):
        text = text.replace(old, new)
    return text


def shuffled(text: str, chance: random.Random) -> str:
    """The words out of order within short stretches, as in verse or notes."""
    words, stretch = text.split(), chance.choice([3, 10, 50])
    parts = (words[start : start + stretch] for start in range(0, len(words), stretch))
    return " ".join(word for part in parts for word in chance.sample(part, len(part)))


def house_styled(text: str, chance: random.Random) -> str:
    """With marks changed by one editor's or one program's rule."""
    for old, new in chance.sample(_HOUSE_RULES, chance.randint(1, 3)):
        text = text.replace(old, new)
    return text


UNNOTICED_FORMS = respelt, shuffled, house_styled
"""No rule looks for these. They teach the scales what an unfamiliar likeness is worth."""
FORMS = {
    "lower case": lower_case,
    "tokenised": tokenised,
    "no punctuation": unpunctuated,
    "neither capitals nor punctuation": bare,
    "bullets": bullets,
}


def speech_and_narration(story: str) -> tuple[str, str]:
    """Two registers by one hand, from a cleaned story with its speech in quotation marks."""
    return " ".join(_SPEECH.findall(story)), " ".join(_SPEECH.sub(" ", story).split())
