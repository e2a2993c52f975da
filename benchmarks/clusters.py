"""Scores `samehand cluster` against cosine Delta with Ward's linkage, told the number of hands.

The authors are those whom no shipped figure was fitted on. ``--fitted`` scores the others instead,
and ``--fit`` prints the weights of `clustering.tree`, fitted on those others' texts of many kinds.
``--scale`` times the whole command on 1,000 and on 10,000 texts.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import timing
from collection_texts import ELTEC, Work, works
from corpora import markdown_table
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scoring import publish
from sklearn.linear_model import LogisticRegression

from samehand.pipeline import load_judge
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.model.sampling import passages_of, select
from samehand.stylometry.tasks.clustering import grouping
from samehand.stylometry.tasks.clustering.grouping import all_pairs, pair_covariates, partition
from samehand.stylometry.tasks.clustering.results import BetweenGroups
from samehand.stylometry.tasks.clustering.texts import (
    SAMPLED_PASSAGES,
    Collection,
    find_copies,
    own_text,
)
from samehand.stylometry.tasks.tables.analyses import deltas
from samehand.stylometry.tasks.tables.counting import words_of
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.verifier.in_process import PairVerifier, references_from
from samehand.stylometry.verifier.measuring import References

KINDS = {
    "Novels": ("novels_de", *ELTEC),
    "Blogs": ("blogs",),
    "Reuters": ("reuters",),
    "Essays on shared prompts": ("cowsl2h",),
}
FURTHER = ("sms_zh", "sms_en", "aozora", "tweets_es", "drama_fr", "pan18:pl", "pan18:en", "enron")
FURTHER += ("ebg", "stackexchange", "blogs")
JUDGE = load_judge()
_PASSAGE_WORDS, _DELTA_WORDS = 1000, 300
_CHANCE = random.Random(0)
_split = lru_cache(maxsize=128)(str.split)


def passage(work: Work, chance: random.Random) -> CorpusText:
    words = _split(chance.choice(work.texts))
    start = chance.randint(0, max(len(words) - _PASSAGE_WORDS, 0))
    text = clean(" ".join(words[start : start + _PASSAGE_WORDS]), JUDGE.settings.cleaning)[0]
    return CorpusText(work.author, str(chance.random()), Document("", text), work.language)


def several_hands(
    by_author: dict[str, list[Work]], hands: int, most_each: int, chance: random.Random
) -> list[CorpusText]:
    """Each text is from another work. Authors of one work are taken only to make up five hands."""
    names = chance.sample(list(by_author), len(by_author))
    names.sort(key=lambda name: len(by_author[name]) < 2)
    prolific = sum(len(found) > 1 for found in by_author.values())
    chosen = []
    for name in names[: min(hands, max(prolific, 5))]:
        wanted = chance.choice([most_each, most_each, chance.randint(min(2, most_each), most_each)])
        chosen += chance.sample(by_author[name], min(wanted, len(by_author[name])))
    return [passage(work, chance) for work in chosen]


def one_hand(by_author: dict[str, list[Work]], chance: random.Random) -> list[CorpusText]:
    """Up to 20 texts. A novelist's are four passages from each of two works or more."""
    found = chance.choice([some for some in by_author.values() if len(some) > 1])
    some = chance.sample(found, min(len(found), 20))
    is_long = len(some[0].texts) > 1 or len(_split(some[0].texts[0])) > 20 * _PASSAGE_WORDS
    drawn = (passage(work, chance) for work in some for _ in range(4 if is_long else 1))
    return list({text.document.text: text for text in drawn}.values())[:20]


def compared(texts: Sequence[CorpusText]) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The pipeline's shares and subjects, and each text's row in them: below 0 if it has none."""
    settings, language = JUDGE.settings, texts[0].language or ""
    passages = (each for text in texts for each in passages_of([text.document.text], settings.seed))
    collection = Collection.of(select(passages, SAMPLED_PASSAGES), {language: len(texts)}, True)
    usable = (own_text(text, collection, settings) for text in texts)
    own = {each.work: replace(each, author=None) for each in usable if isinstance(each, CorpusText)}
    originals = find_copies({id: each.document.text for id, each in own.items()}).originals
    distinct = {id: each.document.text for id, each in own.items() if id not in originals}
    references = References("batch", references_from(own.values(), settings).get)
    comparer = PairVerifier(JUDGE, references, language).comparer
    shares, _, subjects = all_pairs(list(distinct.values()), comparer)
    rows = {id: row for row, id in enumerate(distinct)}
    ids = (originals.get(text.work, text.work) for text in texts)
    return shares, subjects, [rows.get(id, -1 - place) for place, id in enumerate(ids)]


def clustered(texts: Sequence[CorpusText]) -> tuple[list[int], BetweenGroups]:
    """The steps of the pipeline that decide the groups, called directly."""
    shares, subjects, rows = compared(texts)
    found = partition(shares, subjects, len(shares))
    across = BetweenGroups.of(found.across)
    labels = (found.labels * (not across.is_one_hand)).tolist()
    return [labels[row] if row >= 0 else row for row in rows], across


def training_collections() -> Iterator[tuple[list[CorpusText], float]]:
    """Collections of many shapes, each with its weight.

    A class's essays count most: strangers are most alike there, and a false group does most harm.
    """
    for source in (*FURTHER, "reuters", "reuters", *ELTEC[:3], "novels_de", *["cowsl2h"] * 3):
        by_author = works(source, held_out=False)
        shapes = [(2, 12), (3, 4), (4, 10), (8, 6), (14, 3), (20, 1)]
        if source == "cowsl2h":
            shapes = [(8, 3), (15, 4), (20, 4), (30, 1), (30, 4), (40, 3)]
        for hands, most_each in shapes:
            yield (
                several_hands(by_author, hands, most_each, _CHANCE),
                8 if source == "cowsl2h" else 1,
            )
        for _ in range(2):
            yield one_hand(by_author, _CHANCE), 8 if source == "cowsl2h" else 1


def fit() -> dict[str, float]:
    """Regresses the share of each merge's pairs that have one author on the merge's inputs."""
    inputs, shares_same, weights = [], [], []
    for texts, weight in training_collections():
        shares, subjects, rows = compared(texts)
        by_row = {row: text.author for row, text in zip(rows, texts, strict=True)}
        authors, ratios = np.array([by_row[row] for row in range(len(shares))]), shares.sum(axis=2)
        grown = grouping.RatioTree.grow(ratios)
        inputs += list(grown.merge_inputs(ratios, pair_covariates(shares, subjects)))
        for left, right in grown.merges:
            is_same = authors[grown.texts_under[left], None] == authors[grown.texts_under[right]]
            shares_same.append(is_same.mean())
            weights.append(weight * is_same.size**0.75 / len(authors) ** 0.5)
    same, weighed = np.array(shares_same), np.array(weights)
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=500).fit(
        inputs * 2, np.repeat([1, 0], len(same)), np.append(weighed * same, weighed * (1 - same))
    )
    return dict(zip(grouping.WEIGHTS, model.coef_[0].round(2).tolist(), strict=True))


def by_delta(texts: Sequence[CorpusText]) -> list[int]:
    counts = [Counter(words_of(text.document.text)) for text in texts]
    totals: Counter[str] = Counter()
    for each in counts:
        totals.update(each)
    top = [word for word, _ in totals.most_common(_DELTA_WORDS)]
    table = np.array([[each[word] / max(each.total(), 1) for word in top] for each in counts])
    ward = linkage(squareform(deltas(table)["cosine"]), "ward")
    return list(fcluster(ward, len({text.author for text in texts}), "maxclust"))


def bcubed_f(labels: Sequence[object], authors: Sequence[object]) -> float:
    together, same = (np.array(each)[:, None] == np.array(each) for each in (labels, authors))
    both = (together & same).sum(axis=1)
    precision, recall = (both / together.sum(axis=1)).mean(), (both / same.sum(axis=1)).mean()
    return float(2 * precision * recall / (precision + recall))


def grouped_pairs(labels: Sequence[object], authors: Sequence[object]) -> tuple[int, int]:
    """How many pairs within groups share an author, and how many there are."""
    together, same = (np.triu(np.array(each)[:, None] == each, 1) for each in (labels, authors))
    return int((together & same).sum()), int(together.sum())


def score(held_out: bool, count: int) -> Iterator[list[object]]:
    for kind, sources in KINDS.items():
        chance, several, pairs, single = random.Random(kind.lower()), [], [], []
        pools = [works(source, held_out) for source in sources]
        pools = [pool for pool in pools if any(len(found) > 1 for found in pool.values())]
        for turn in range(count):
            by_author = pools[turn % len(pools)]
            texts = several_hands(by_author, chance.randint(5, 30), chance.randint(3, 8), chance)
            authors, (labels, _) = [text.author for text in texts], clustered(texts)
            scores = bcubed_f(labels, authors), bcubed_f(by_delta(texts), authors)
            several.append((len(set(authors)), len(set(labels)), *scores))
            pairs.append(grouped_pairs(labels, authors))
            labels, across = clustered(one_hand(by_author, chance))
            single.append((across.is_one_hand, bool(across.doubt)))
        hands, found, ours, theirs = np.mean(several, axis=0).tolist()
        right, grouped = np.sum(pairs, axis=0).tolist()
        yield [
            *(kind, f"{hands:.1f}", f"{found:.1f}", f"{ours:.2f}", f"{theirs:.2f}"),
            f"{right / max(grouped, 1):.0%} ({right:,} of {grouped:,})",
            *(f"{number} of {count}" for number in np.sum(single, axis=0)),
        ]


def scale(sizes: Sequence[int]) -> Iterator[list[object]]:
    """Stretches of 500 words, from blogs and then from novels. The authors are any."""
    texts = []
    for source in ("blogs", "novels_en"):
        for author, found in (works(source, True) | works(source, False)).items():
            words = " ".join(work.texts[0] for work in found).split()
            texts += [(author, words[at : at + 500]) for at in range(0, len(words) - 499, 500)]
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            rows = (
                {"id": f"t{n:06}", "text": " ".join(w)} for n, (_, w) in enumerate(texts[:size])
            )
            source, out = Path(folder, "texts.jsonl"), Path(folder, "out")
            source.write_text("".join(json.dumps(row) + "\n" for row in rows))
            timed = timing.run([timing.SAMEHAND, "cluster", source, "--out", out], memory=True)
            found = list(map(json.loads, (out / "clusters.jsonl").read_text().splitlines()))
        authors = [texts[int(row["id"][1:])][0] for row in found]
        quality = bcubed_f([row["cluster"] for row in found], authors)
        yield [len(found), *map(round, timed[:3]), quality]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", type=int, default=14, help="of each kind")
    parser.add_argument("--fitted", action="store_true")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--join-above", type=float, default=grouping.JOIN_ABOVE)
    parser.add_argument("--write", action="store_true", help="also update docs/collections.md")
    parser.add_argument("--scale", type=int, nargs="*", metavar="TEXTS")
    args = parser.parse_args()
    grouping.JOIN_ABOVE = args.join_above
    if args.fit:
        print(json.dumps(fit(), indent=4))
    elif args.scale is not None:
        header = ["Texts", "Seconds", "CPU seconds", "Peak MB", "BCubed F"]
        print(markdown_table(header, scale(args.scale or [1000, 10_000])))
    else:
        header = ["Texts", "Mean hands", "Mean groups", "BCubed F", "Delta, told"]
        header += ["Grouped pairs by one author", "One hand: one group", "Or a warning"]
        table = markdown_table(header, score(not args.fitted, args.collections))
        publish("collections.md", "clusters", table, write=args.write)


if __name__ == "__main__":
    main()
