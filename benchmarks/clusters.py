"""Scores `samehand cluster` against cosine Delta with Ward's linkage, told the number of hands.

The authors are those whom no shipped figure was fitted on. ``--fitted`` scores the others instead,
and ``--fit`` prints the weights of `cutting.SIGNS`, learnt from the others. ``--scale`` times the
whole command on 1,000 and on 10,000 texts.
"""

import argparse
import json
import random
import resource
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import timing
from collection_texts import ELTEC, Work, works
from corpora import markdown_table
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from samehand.pipeline import load_judge
from samehand.stylometry.clustering import cutting, vectors
from samehand.stylometry.clustering.basis import SAMPLED_PASSAGES, basis_from
from samehand.stylometry.clustering.grouping import group
from samehand.stylometry.clustering.likeness import block_products, likeness_from
from samehand.stylometry.clustering.members import member_of, own_text
from samehand.stylometry.clustering.one_hand import Check, firm_share, pairs_across
from samehand.stylometry.clustering.tree import Tree
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.methods.hand.encoding import read
from samehand.stylometry.reference.sampling import passages_of, select
from samehand.stylometry.segmenting.weighing import Weigher
from samehand.stylometry.tables.counting import words_of
from samehand.stylometry.tables.deltas import deltas
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.training.language_models import Writing, fit_language_model
from samehand.stylometry.verifier.measuring import References

KINDS = {"novels": ("novels_de", *ELTEC), "blogs": ("blogs",), "Reuters": ("reuters",)}
JUDGE = load_judge()
_PASSAGE_WORDS, _DELTA_WORDS = 1000, 300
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


def clustered(texts: Sequence[CorpusText]) -> tuple[list[int], Check]:
    """The steps of the pipeline that decide the groups, called directly."""
    settings, language = JUDGE.settings, texts[0].language or ""
    passages = (each for text in texts for each in passages_of([text.document.text], settings.seed))
    basis = basis_from(select(passages, SAMPLED_PASSAGES), {language: len(texts)}, True)
    usable = (own_text(text, basis, settings) for text in texts)
    own = {text.work: text for text in usable if isinstance(text, CorpusText)}
    found = group((member_of(text, basis) for text in own.values()), neighbours=1)
    pairs = [([own[a].document], own[b].document) for a, b in pairs_across(found, 1, settings.seed)]
    check = Check.of(Weigher(JUDGE, References(), language).ratios(pairs), [firm_share(found)])
    labels = dict(zip(found.ids, (found.labels * (not check.is_one_hand)).tolist(), strict=True))
    ids = (found.copies.originals.get(text.work, text.work) for text in texts)
    return [labels.get(id, -1 - place) for place, id in enumerate(ids)], check


def by_delta(texts: Sequence[CorpusText]) -> list[int]:
    counts = [Counter(words_of(text.document.text)) for text in texts]
    totals: Counter[str] = Counter()
    for each in counts:
        totals.update(each)
    top = [word for word, _ in totals.most_common(_DELTA_WORDS)]
    table = np.array([[each[word] / max(each.total(), 1) for word in top] for each in counts])
    tree = linkage(squareform(deltas(table)["cosine"]), "ward")
    return list(fcluster(tree, len({text.author for text in texts}), "maxclust"))


def bcubed_f(labels: Sequence[object], authors: Sequence[object]) -> float:
    together, same = (np.array(each)[:, None] == np.array(each) for each in (labels, authors))
    both = (together & same).sum(axis=1)
    precision, recall = (both / together.sum(axis=1)).mean(), (both / same.sum(axis=1)).mean()
    return float(2 * precision * recall / (precision + recall))


def score(held_out: bool, count: int) -> Iterator[list[object]]:
    for kind, sources in KINDS.items():
        chance, several, single = random.Random(kind), [], []
        for turn in range(count):
            by_author = works(sources[turn % len(sources)], held_out)
            texts = several_hands(by_author, chance.randint(5, 30), chance.randint(3, 8), chance)
            authors, (labels, check) = [text.author for text in texts], clustered(texts)
            scores = bcubed_f(labels, authors), bcubed_f(by_delta(texts), authors)
            several.append((len(set(authors)), len(set(labels)), *scores, bool(check.doubt)))
            labels, check = clustered(one_hand(by_author, chance))
            single.append((len(set(labels)) == 1, len(set(labels)) == 1 or bool(check.doubt)))
        hands, found, ours, theirs, warned = np.mean(several, axis=0).tolist()
        whole, caught = (f"{number} of {count}" for number in np.sum(single, axis=0))
        sizes = f"{hands:.1f}", f"{found:.1f}"
        yield [kind, *sizes, ours, theirs, f"{warned * count:.0f} of {count}", whole, caught]


def _lessons(chance: random.Random) -> Iterator[list[tuple[str, vectors.Packed]]]:
    """Collections of authors whom the language model at hand has not met."""
    sources = ("blogs", "reuters", "novels_en", "ebg", "novels_de", "cowsl2h")
    pools = {name: dict(list(works(name, False).items())[:400]) for name in sources}
    texts = {
        (name, author): [passage(work, chance) for work in found[:12]]
        for name, pool in pools.items()
        for author, found in pool.items()
    }
    for language, half in ((code, half) for code in ("en", "de", "es") for half in (0, 1)):
        learnt, tried = [], {}
        for (name, author), some in texts.items():
            if some[0].language == language and zlib.crc32(author.encode()) % 2 == half:
                learnt += [Writing(text.document.text, author, name) for text in some]
            elif some[0].language == language:
                tried.setdefault(name, {})[author] = some
        model = fit_language_model(learnt)
        for name, pool in tried.items():
            packed = {
                author: [
                    vectors.packed(vectors.rest_vector(read(text.document.text)[0], model))
                    for text in some
                ]
                for author, some in pool.items()
            }
            shapes = [(chance.randint(5, 30), chance.randint(3, 10)) for _ in range(10)]
            shapes += [(2, 10), (3, 5), (4, 3), (10, 1), (30, 1), (30, 2), (200, 6)]
            for hands, most in shapes * (2 if name == "blogs" else 1):
                chosen = chance.sample(list(packed), min(hands, len(packed)))
                sizes = {a: chance.choice([most, most, chance.randint(1, most)]) for a in chosen}
                yield [
                    (author, vector)
                    for author, size in sizes.items()
                    for vector in chance.sample(packed[author], min(size, len(packed[author])))
                ]


def fit() -> dict[str, float]:
    from sklearn.linear_model import LogisticRegression

    signs, shares, weights = [], [], []
    for lesson in _lessons(random.Random(0)):
        authors = np.array([author for author, _ in lesson])
        likeness = likeness_from(block_products([vector for _, vector in lesson]).sum(axis=0))
        tree = Tree.grow(likeness.scores)
        signs.append(cutting.signs_at_forks(tree, likeness, len(tree)))
        for left, right in ([authors[tree.texts_under[at]] for at in fork] for fork in tree.forks):
            shares.append((left[:, None] == right).mean())
            weights.append(min(len(left), len(right)) / len(tree))
    # A fork is a lesson for both answers, each by its share of the pairs across.
    same, weight = np.array(shares), np.array(weights)
    regression = LogisticRegression(C=30, fit_intercept=False, max_iter=1000).fit(
        np.vstack(signs * 2),
        np.repeat([1, 0], len(same)),
        np.concatenate([weight * same, weight * (1 - same)]),
    )
    return dict(zip(cutting.SIGNS, regression.coef_[0].round(2).tolist(), strict=True))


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
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            # Status 3 only says that a text or two had too little prose.
            command = '"$0" cluster "$1" --out "$2" || [ $? = 3 ]'
            timed = timing.run(["sh", "-c", command, timing.SAMEHAND, source, out], memory=True)
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            found = list(map(json.loads, (out / "clusters.jsonl").read_text().splitlines()))
        authors = [texts[int(row["id"][1:])][0] for row in found]
        quality = bcubed_f([row["cluster"] for row in found], authors)
        yield [len(found), round(timed.seconds), round(seconds), round(timed.megabytes), quality]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", type=int, default=14, help="of each kind")
    parser.add_argument("--fitted", action="store_true")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--scale", type=int, nargs="*", metavar="TEXTS")
    args = parser.parse_args()
    if args.fit:
        print(fit())
    elif args.scale is not None:
        header = ["Texts", "Seconds", "CPU seconds", "Peak MB", "BCubed F"]
        print(markdown_table(header, scale(args.scale or [1000, 10_000])))
    else:
        header = ["Texts", "Hands", "Groups", "BCubed F", "Delta, told", "Wrongly warned"]
        header += ["One hand: one group", "One group or warned"]
        print(markdown_table(header, score(not args.fitted, args.collections)))


if __name__ == "__main__":
    main()
