"""What is taken from clean texts: the table of docs/own-prose.md.

Run with SAMEHAND_CORPORA set. Only the authors of the fitting part are read.
"""

import json
import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from samehand.stylometry.filtering.nonprose import without_placeholders
from samehand.stylometry.filtering.own_prose import FOREIGN, NOT_PROSE, SHARED_TEXT, own_prose
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.languages import detect
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.training.corpus import is_held_out

CORPORA = Path(os.environ["SAMEHAND_CORPORA"])
PROBLEMS = 120
Pair = tuple[list[str], str]


def by_author(name: str) -> dict[str, list[str]]:
    """The texts of one everyday corpus, or of Reuters' training folder."""
    if name == "reuters":
        rows = [(p.parent.name, _read(p)) for p in sorted(CORPORA.glob("reuters/train/*/*"))]
    else:
        with (CORPORA / "everyday" / f"{name}.jsonl").open(encoding="utf-8") as lines:
            rows = [(row["author"], row["text"]) for row in map(json.loads, lines)]
    texts = defaultdict(list)
    for author, text in rows:
        if not is_held_out(author):
            texts[author].append(text)
    return texts


def drawn(texts: dict[str, list[str]], known: int) -> Iterator[Pair]:
    """Problems, of which the even ones have one author."""
    chance = random.Random(0)
    authors = sorted(author for author in texts if len(texts[author]) > known)
    for number in range(PROBLEMS):
        author, stranger = chance.sample(authors, 2)
        own, *others = chance.sample(texts[author], known + 1)
        yield others, chance.choice(texts[stranger]) if number % 2 else own


def clean_sets() -> Iterator[tuple[str, list[Pair]]]:
    """Problems into which no trap was put."""
    for name in [*sorted(path.stem for path in CORPORA.glob("everyday/*.jsonl")), "reuters"]:
        yield name, list(drawn(by_author(name), 1 if name == "worry" else 2))
    for folder in sorted(CORPORA.glob("pan14/*/train")):
        asked = sorted(folder.glob("*/unknown.txt"))[:PROBLEMS]
        known = [[_read(path) for path in sorted(each.parent.glob("known*"))] for each in asked]
        yield f"PAN 2014 {folder.parent.name}", list(zip(known, map(_read, asked), strict=True))


def show_losses() -> None:
    """The share of words that goes, placeholders apart."""
    print("| Texts | Shared | Not prose | Other languages |\n| --- | --- | --- | --- |")
    for name, pairs in clean_sets():
        pairs = [([_cleaned(text) for text in known], _cleaned(asked)) for known, asked in pairs]
        words = sum(count_words(text) for known, asked in pairs for text in (*known, asked))
        lost = Counter[str]()
        for prose in (each for pair in pairs for each in own_prose(*pair, _language(pair))):
            for omission in prose.omissions():
                lost[omission.kind] += omission.words
        shares = (f"{lost[kind] / words:.2%}" for kind in (SHARED_TEXT, NOT_PROSE, FOREIGN))
        print("|", " | ".join([name, *shares]), "|")


def _language(pair: Pair) -> str:
    return detect(pair[0][0])


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")


def _cleaned(text: str) -> str:
    return without_placeholders(clean(text, CleaningSettings())[0])[0]


if __name__ == "__main__":
    show_losses()
