"""Text that two strangers may share, and text that is not prose. All of it is model-written.

>>> known, questioned = trapped(["One text."], "Another.", "prompt", place="top", seed=1)
>>> known[0].endswith("One text.") and known[0][:40] == questioned[:40]
True
"""

import random
import re
import string
from collections.abc import Callable, Sequence
from pathlib import Path

import yaml

PLACES = "top", "inside", "end"

_WRITTEN = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
SHARED_TRAPS = tuple(_WRITTEN["en"]["passages"])

_SYLLABLES = ["ba", "del", "fi", "gor", "la", "men", "no", "pa", "ri", "sol", "ta", "ven"]
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def shared_passage(trap: str, language: str = "en", seed: int | str = 0) -> str:
    """One copy of a trap, with its blanks filled in. Other languages get the English one."""
    written = _WRITTEN.get(language, _WRITTEN["en"])
    chance = random.Random(seed)

    def filled(blank: re.Match[str]) -> str:
        if blank[1] in _BLANKS:
            return _BLANKS[blank[1]](chance)
        return chance.choice(written["choices"][blank[1]])

    return re.sub(r"\{(\w+)\}", filled, written["passages"][trap])


def inserted(text: str, passage: str, place: str, seed: int | str = 0) -> str:
    """The text with the passage above it, below it, or run in between two of its sentences."""
    if place == "top":
        return f"{passage}\n\n{text}"
    if place == "end":
        return f"{text}\n\n{passage}"
    breaks = list(_SENTENCE_END.finditer(text)) or list(re.finditer(r"\s+", text))
    at = random.Random(seed).choice(breaks).end() if breaks else 0
    return f"{text[:at]}{passage} {text[at:]}"


def trapped(
    known: Sequence[str],
    questioned: str,
    trap: str,
    *,
    language: str = "en",
    place: str = "top",
    seed: int | str = 0,
) -> tuple[list[str], str]:
    """Both sides with one of `SHARED_TRAPS` in every text, filled in differently in each."""
    *known, questioned = (
        inserted(text, shared_passage(trap, language, f"{seed} {n}"), place, f"{seed} {n}")
        for n, text in enumerate([*known, questioned])
    )
    return known, questioned


def not_prose(kind: str, words: int = 300, seed: int | str = 0) -> str:
    """A text of one of `NOT_PROSE`, of at least so many words."""
    chance = random.Random(seed)
    lines, written = [], 0
    while written < words:
        lines.append(_LINES[kind](chance))
        written += len(lines[-1].split())
    return "\n".join(lines)


def _word(chance: random.Random) -> str:
    return "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 3)))


def _name(chance: random.Random) -> str:
    return f"{_word(chance)} {_word(chance)}".title()


def _date(chance: random.Random) -> str:
    return f"{chance.randint(1, 28)}/{chance.randint(1, 12)}/{chance.randint(2010, 2024)}"


_BLANKS: dict[str, Callable[[random.Random], str]] = {
    "name": _name,
    "town": lambda chance: _word(chance).title(),
    "id": lambda chance: str(chance.randrange(10**7, 10**8)),
    "module": lambda chance: f"{_word(chance)[:3].upper()}{chance.randint(100, 499)}",
    "date": _date,
    "count": lambda chance: str(chance.randint(300, 2500)),
}


def _words_in(text: str, chance: random.Random, count: int) -> list[str]:
    return chance.choices(text.split(), k=count)


_NOUNS = """total item row price user order cache index record buffer queue account garden window
river ticket market letter engine bridge harbour season table candle meadow pocket ladder"""
_LOREM = """lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor ut labore
et dolore magna aliqua enim ad minim veniam quis nostrud nulla vitae mauris vestibulum in nec"""
_PYTHON = """def {0}_{1}({2}, {3}=None):
    # check the {2} first
    if {3} is None or not {2}:
        return []
    for {1} in {2}.values():
        {0} = {1}.get("{3}", {4})
    return sorted({0})
"""
_JAVA = """public static int {0}({1} {2}) {{
    int {3} = {4};
    while ({2}.hasNext()) {{ {3} += {2}.next().size(); }}
    return {3};
}}"""
_SQL = "SELECT {0}, {1} FROM {2} WHERE {3}_id = {4} ORDER BY {0};"


def _code(template: str) -> Callable[[random.Random], str]:
    return lambda chance: template.format(*_words_in(_NOUNS, chance, 4), chance.randint(0, 99))


def _log_line(chance: random.Random) -> str:
    time = ":".join(f"{chance.randint(0, 23):02}" for _ in range(3))
    level, (first, second) = chance.choice(["INFO", "WARN", "ERROR"]), _words_in(_NOUNS, chance, 2)
    event = chance.choice(["could not be read from the", "was written to the", "is waiting for a"])
    return f"2021-03-{chance.randint(10, 28)} {time} {level} the {first} {event} {second}"


def _reference(chance: random.Random) -> str:
    title = "The {} of the {} in {} and {}".format(*_words_in(_NOUNS, chance, 4))
    author, year, page = _word(chance).title(), chance.randint(1950, 2020), chance.randint(1, 300)
    return chance.choice(
        [
            f"{author}, R. ({year}). {title}. {_name(chance)} Review, 4(2), {page}-{page + 9}.",
            f"{author}, {_word(chance).title()}. {title}. {_name(chance)} Press, {year}.",
            f"{author} RJ, {_word(chance).title()} K. {title}. J {author}. {year};12:{page}.",
        ]
    )


_LINES: dict[str, Callable[[random.Random], str]] = {
    "python": _code(_PYTHON),
    "java": _code(_JAVA),
    "sql": _code(_SQL),
    "table": lambda chance: "\t".join(
        [*_words_in(_NOUNS, chance, 2), *(f"{chance.uniform(0, 900):.1f}" for _ in range(4))]
    ),
    "log": _log_line,
    "addresses": lambda chance: (
        f"{_name(chance)}, {chance.randint(1, 99)} {_word(chance).title()} Road, "
        f"{_word(chance).title()} {chance.randint(10000, 99999)}, {_word(chance)}@example.org"
    ),
    "lorem ipsum": lambda chance: (
        " ".join(_words_in(_LOREM, chance, chance.randint(6, 14))).capitalize() + "."
    ),
    "gibberish": lambda chance: " ".join(
        "".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(10)
    ),
    "word list": lambda chance: " ".join(_words_in(_NOUNS, chance, 10)),
    "repetition": lambda _: "I must not talk in class when the teacher is talking.",
    "references": _reference,
    "form fields": lambda chance: "\n".join(
        f"{label}: {_BLANKS[blank](chance)}"
        for label, blank in [("Name", "name"), ("Student ID", "id"), ("Date of birth", "date")]
    ),
}
NOT_PROSE = tuple(_LINES)
