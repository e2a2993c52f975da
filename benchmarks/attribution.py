"""Measures samehand attribute, beside Cosine Delta where there is a closed set."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from attribution_groups import open_set, small_open_sets, unequal
from corpora import corpus_path, markdown_table, texts_by_author

from samehand.pipeline.config.loading import load_config
from samehand.pipeline.jobs.attribute import attribute
from samehand.stylometry.attribution import parts
from samehand.stylometry.attribution.copies import Sketches
from samehand.stylometry.attribution.plan import make_plan
from samehand.stylometry.attribution.ranker import fit_ranker
from samehand.stylometry.attribution.texts import Text, prepare
from samehand.stylometry.features.counting import Counts, count, most_frequent, table
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.space import Buckets, Vocabulary, find_buckets
from samehand.stylometry.features.views import views_of
from samehand.stylometry.text.languages import function_codes
from samehand.stylometry.text.tokens import Tokens

SETTINGS = load_config()
DELTA_WORDS = (500, 2000, 5000)
DELTA_HEADER = [f"Cosine Delta, {size:,} words" for size in DELTA_WORDS]


@cache
def prepared(corpus: str) -> list[Text]:
    return [prepare(text, SETTINGS) for text in texts_by_author(corpus)]


@cache
def word_counts(text: str) -> Counts:
    tokens = Tokens(text)
    return count(tokens.codes[tokens.words])


def cosine_delta(known: Sequence[Text], asked: Sequence[Text], size: int) -> np.ndarray:
    """Whether each text is attributed rightly: by the nearest text, and by the nearest author."""
    counts = [word_counts(each.text) for each in (*known, *asked)]
    shares = table(counts, most_frequent(counts[: len(known)], size))
    shares /= np.array([each.counts.sum() for each in counts])[:, None]
    training = shares[: len(known)]
    scores = (shares - training.mean(axis=0)) / np.maximum(training.std(axis=0), 1e-12)
    rows, questioned = scores[: len(known)], scores[len(known) :]
    owners = np.array([each.facts.author for each in known])
    authors = np.unique(owners)
    means = np.array([rows[owners == author].mean(axis=0) for author in authors])
    return np.array(
        [
            names[(questioned @ to.T / np.linalg.norm(to, axis=1)).argmax(axis=1)]
            == [each.facts.author for each in asked]
            for names, to in ((owners, rows), (authors, means))
        ]
    )


def shares_right(right: np.ndarray) -> str:
    return " / ".join(f"{share:.1%}" for share in np.atleast_1d(right.mean(axis=-1)))


def leave_one_work_out(corpus: str) -> list[object]:
    """The command's own steps, called directly so that a part is read once and not once a work."""
    texts, views = prepared(corpus), views_of(SETTINGS.families)
    function = function_codes(texts[0].facts.language, [])
    sketches = Sketches(each.facts for each in texts)
    copies = [copy for each in texts for copy in sketches.found_in(each)]

    @cache
    def cut(index: int, words: int, most: int) -> list[Buckets]:
        some = parts.passages(Tokens(texts[index].text), words, most)
        found = (find_buckets(Reading(Tokens(text), function), views) for text in some)
        return [[view.astype(np.int32) for view in part] for part in found]

    ours, delta = [], defaultdict(list)
    for work in sorted({each.facts.work for each in texts}):
        known = [each for each in texts if each.facts.work != work]
        asked = [each for each in texts if each.facts.work == work]
        rest = [copy for copy in copies if work not in (copy.part.work, copy.whole.work)]
        plan = make_plan((each.facts for each in known), rest, SETTINGS.seed)
        if asked[0].facts.author not in plan.authors:
            continue
        found = [
            (parts.Part(share, turn, ""), buckets)
            for index, each in enumerate(texts)
            if (share := plan.shares.get(each.facts.key)) and share.turns
            for turn, buckets in zip(
                share.turns, cut(index, plan.part_words, len(share.turns)), strict=True
            )
        ]
        sample = [buckets for part, buckets in found if parts.shapes_vocabulary(part, plan)]
        vocabulary = Vocabulary.choose(views, function, sample)
        counted = [parts.Counted(*part[:2], vocabulary.count_buckets(b)) for part, b in found]
        ranker = fit_ranker(counted, vocabulary, len(plan.authors))
        for each in asked:
            first = plan.authors[ranker.scores(vocabulary.count(Tokens(each.text))).argmax()]
            ours.append(first == each.facts.author)
            if not ours[-1]:
                print(f"{Path(each.facts.path).stem} went to {first}")
        for size in DELTA_WORDS:
            delta[size].append(cosine_delta(known, asked, size))
    deltas = [shares_right(np.hstack(delta[size])) for size in DELTA_WORDS]
    return [corpus, len(ours), shares_right(np.array(ours)), *deltas]


def works(_: Path) -> None:
    rows = [leave_one_work_out(corpus) for corpus in ("novels_en", "novels_de")]
    print(markdown_table(["Corpus", "Texts", "samehand", *DELTA_HEADER], rows))


def reuters(work: Path) -> None:
    result = attribute(corpus_path("reuters/train"), corpus_path("reuters/test"), work / "out")
    rows = result["attributions"]
    right = np.array([row["author"] == Path(row["path"]).parent.name for row in rows])
    halves = prepared("reuters/train"), prepared("reuters/test")
    deltas = [shares_right(cosine_delta(*halves, size)) for size in DELTA_WORDS]
    header = ["Corpus", "Texts", "samehand", *DELTA_HEADER]
    print(markdown_table(header, [["reuters/test", len(rows), shares_right(right), *deltas]]))
    print(f"\nExpected accuracy: {result['expected_accuracy']}\n")
    stated = np.array([row["ranking"][0]["probability"] for row in rows])
    bins = np.digitize(stated, [0.5, 0.7, 0.9])
    lines = [[sum(at), stated[at].mean(), right[at].mean()] for at in bins == np.c_[0:4]]
    print(markdown_table(["Texts", "Mean probability", "Right"], lines))


if __name__ == "__main__":
    measures = {"works": works, "reuters": reuters, "unequal": unequal, "open-set": open_set}
    measures["small-open-sets"] = small_open_sets
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    with tempfile.TemporaryDirectory() as scratch:
        measures[parser.parse_args().measure](Path(scratch))
