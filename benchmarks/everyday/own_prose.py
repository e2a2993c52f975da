"""What is taken from clean texts, and what is left of traps: the tables of docs/own-prose.md.

Run with SAMEHAND_CORPORA set. Only the authors of the fitting part are read.
"""

import hashlib
import json
import os
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import traps

from samehand.pipeline import verify_problems
from samehand.stylometry.prose.nonprose.forms import without_placeholders
from samehand.stylometry.prose.own import NOT_PROSE, SHARED_TEXT, own_prose
from samehand.stylometry.text.cleaning import CleaningSettings, clean

CORPORA = Path(os.environ["SAMEHAND_CORPORA"])
PROBLEMS, REFERENCE_AUTHORS = 120, 80
Pair = tuple[list[str], str]


def is_for_fitting(author: str) -> bool:
    """Seven authors in ten."""
    return int(hashlib.sha256(f"samehand-12:{author}".encode()).hexdigest(), 16) % 10 >= 3


def by_author(name: str) -> dict[str, list[str]]:
    """The texts of one everyday corpus, or of Reuters' training folder."""
    if name == "reuters":
        rows = [(p.parent.name, _read(p)) for p in sorted(CORPORA.glob("reuters/train/*/*"))]
    else:
        with (CORPORA / "everyday" / f"{name}.jsonl").open(encoding="utf-8") as lines:
            rows = [(row["author"], row["text"]) for row in map(json.loads, lines)]
    texts = defaultdict(list)
    for author, text in rows:
        if is_for_fitting(author):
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
        yield name, list(drawn(by_author(name), 2))
    for folder in sorted(CORPORA.glob("pan14/*/train")):
        asked = sorted(folder.glob("*/unknown.txt"))[:PROBLEMS]
        known = [[_read(path) for path in sorted(each.parent.glob("known*"))] for each in asked]
        yield f"PAN 2014 {folder.parent.name}", list(zip(known, map(_read, asked), strict=True))


def show_losses() -> None:
    """The share of words that goes, placeholders apart, and the CPU time that finding it takes."""
    print("| Texts | Shared | Not prose | ms for 1,600 words |\n| --- | --- | --- | --- |")
    for name, pairs in clean_sets():
        pairs = [([_cleaned(text) for text in known], _cleaned(asked)) for known, asked in pairs]
        words = sum(len(text.split()) for known, asked in pairs for text in (*known, asked))
        started, lost = time.process_time(), Counter[str]()
        for prose in (prose for pair in pairs for prose in own_prose(*pair)):
            for omission in prose.omissions():
                lost[omission.kind] += omission.words
        cost = (time.process_time() - started) * 1000 * 1600 / words
        shares = (f"{lost[kind] / words:.2%}" for kind in (SHARED_TEXT, NOT_PROSE))
        print("|", " | ".join([name, *shares, f"{cost:.1f}"]), "|")


def show_traps() -> None:
    """The most that any trap adds to the strangers over LR 2 and to Cllr."""
    print("| Texts | Reference | Strangers over LR 2 | Cllr |\n| --- | --- | --- | --- |")
    for name, language, known in (("blogs", "en", 3), ("cowsl2h", "es", 2), ("enron", "en", 5)):
        texts = by_author(name)
        others = sorted(texts)[: min(REFERENCE_AUTHORS, len(texts) // 2)]
        corpus = {author: texts.pop(author)[:6] for author in others}
        pairs = list(drawn(texts, known))
        every = pairs + [
            traps.trapped(*pair, trap, language=language, place=traps.PLACES[n % 3], seed=n)
            for trap in traps.SHARED_TRAPS
            for n, pair in enumerate(pairs)
        ]
        for reference in ("none", corpus):
            results = verify_problems(every, reference=reference).results
            ratios = np.array([getattr(each, "log10_lr", 0) or 0 for each in results])
            same, different = (ratios.reshape(-1, PROBLEMS)[:, side::2] for side in (0, 1))
            over = (different > np.log10(2)).mean(axis=1)
            cllr = (np.log2(1 + 10**-same) + np.log2(1 + 10**different)).mean(axis=1) / 2
            print(
                f"| {name} | {'none' if reference == 'none' else 'corpus'} "
                f"| {100 * max(over[1:] - over[0]):+.0f} points | {max(cllr[1:] - cllr[0]):+.3f} |",
                flush=True,
            )


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")


def _cleaned(text: str) -> str:
    return without_placeholders(clean(text, CleaningSettings())[0])[0]


if __name__ == "__main__":
    show_losses()
    show_traps()
