"""Runs samehand attribute on small groups of authors: with strangers, and with unequal texts."""

import csv
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from corpora import markdown_table, texts_by_author
from everyday.sources import is_held_out

from samehand.pipeline.jobs.attribute import attribute
from samehand.stylometry.attribution import parts
from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.text.tokens import Tokens

PASSAGE_WORDS, LITTLE_WORDS = 2000, 3000


def passages(text: CorpusText, words: int, count: int) -> list[CorpusText]:
    cut = parts.passages(Tokens(text.document.text), words, count)
    return [replace(text, document=replace(text.document, text=each)) for each in cut]


def split(corpus: str) -> tuple[list[CorpusText], list[CorpusText]]:
    """Known and questioned texts: an author's last ten stories, or passages of the last novel."""
    by_author = defaultdict(list)
    for text in texts_by_author(corpus):
        by_author[text.author].append(text)
    known, asked = [], []
    for own in by_author.values():
        if corpus.startswith("reuters"):
            known, asked = known + own[:-10], asked + own[-10:]
        elif rest := [text for text in own if text.work != own[-1].work]:
            known += rest
            # The first and the last hold front and back matter.
            asked += passages(own[-1], PASSAGE_WORDS, 7)[1:-1]
    return known, asked


def groups_of(texts: Iterable[CorpusText], size: int) -> list[list[str]]:
    authors = sorted({text.author for text in texts})
    return [authors[at : at + size] for at in range(0, len(authors) - size + 1, size)]


def attributed(
    known: list[CorpusText], asked: list[CorpusText], work: Path, **options: Any
) -> list[tuple[str, dict[str, Any]]]:
    """Each questioned text's true author, and its row of the results."""
    with tempfile.TemporaryDirectory(dir=work) as name:
        folder = Path(name)
        for kind, texts in (("known", known), ("asked", asked)):
            (folder / kind).mkdir()
            for index, text in enumerate(texts):
                (folder / kind / f"{index}.txt").write_text(text.document.text, "utf-8")
        with (folder / "known.csv").open("w", newline="") as stream:
            rows = [(t.author, t.work, f"known/{n}.txt") for n, t in enumerate(known)]
            csv.writer(stream).writerows([("author", "work", "path"), *rows])
        result = attribute(folder / "known.csv", folder / "asked", folder / "out", **options)
    return [(asked[int(row["id"])].author, row) for row in result["attributions"]]


def by(authors: list[str], texts: list[CorpusText]) -> list[CorpusText]:
    return [text for text in texts if text.author in authors]


def open_set_answers(corpus: str, size: int, work: Path) -> Iterator[tuple[str, bool, dict]]:
    """Each text's author, whether they were listed, and its row.

    Two groups are each other's strangers, so a text is asked with and without its author.
    """
    known, asked = split(corpus)
    groups = groups_of(known, size)
    for number, group in enumerate(groups[:4]):
        texts = by(group, known), by(group + groups[number ^ 1], asked)
        for author, row in attributed(*texts, work, open_set=True):
            yield author, author in group, row


def open_set_shares(answers: Iterable[tuple[str, bool, dict]]) -> list[object]:
    listed, removed = Counter(), Counter()
    for author, is_listed, row in answers:
        named = "right" if row["author"] == author else "wrong"
        (listed if is_listed else removed)[named if row["author"] else row["verdict"]] += 1
    shares = [
        f"{tally[outcome] / tally.total():.0%}"
        for tally, first in ((listed, ["right"]), (removed, []))
        for outcome in (*first, "wrong", "none", "undecided")
    ]
    return [listed.total(), *shares]


def open_set(work: Path, groups: Sequence[tuple[str, int]] = (("reuters/train", 12),)) -> None:
    """The rule is chosen on the authors who are fitted on, and judged on the held-out ones."""
    lines = []
    for corpus, size in groups:
        answers = list(open_set_answers(corpus, size, work))
        for name, held_out in (("held out", True), ("fitted on", False)):
            if own := [each for each in answers if is_held_out(each[0]) == held_out]:
                lines.append([corpus, size, name, *open_set_shares(own)])
    header = ["Corpus", "Candidates", "Authors", "Texts", "Listed: named", "wrong name", "none"]
    print(markdown_table([*header, "undecided", "Removed: wrong name", "none", "undecided"], lines))


def small_open_sets(work: Path) -> None:
    """`open_set` among a few journalists, and among novelists."""
    sizes = {"reuters/train": (3,), "novels_en": (3, 6), "novels_de": (3, 10)}
    open_set(work, [(corpus, size) for corpus in sizes for size in sizes[corpus]])


def unequal(work: Path) -> None:
    """Every other author keeps only one passage; then the others do."""
    known, asked = split("novels_en")
    lines = []
    for size in (2, 12):
        found = {True: [], False: []}
        for group in groups_of(known, size):
            for poor, rich in ((group[::2], group[1::2]), (group[1::2], group[::2])):
                little = [passages(by([author], known)[0], LITTLE_WORDS, 1)[0] for author in poor]
                for author, row in attributed(little + by(rich, known), by(group, asked), work):
                    stated = row["ranking"][0]["probability"]
                    found[author in poor].append((row["author"] == author, stated))
        for is_poor, name in ((True, f"{LITTLE_WORDS:,} words"), (False, "two novels")):
            shares = (f"{mean:.0%}" for mean in np.mean(found[is_poor], axis=0))
            lines.append([size, name, len(found[is_poor]), *shares])
    header = ["Candidates", "The true author has", "Texts", "Right", "Mean probability"]
    print(markdown_table(header, lines))
