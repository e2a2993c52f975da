"""How well and how fast ``samehand link`` finds second accounts. See docs/linking.md.

python benchmarks/linking.py                  # second accounts of held-out authors
python benchmarks/linking.py --fit            # the decision's constants, on the other authors
python benchmarks/linking.py --recall         # what the shortlist loses
python benchmarks/linking.py --scale 10000 100000
"""

import argparse
import json
import pickle
import random
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import apache_beam as beam
import numpy as np
from corpora import corpus_path, markdown_table
from sklearn.feature_extraction.text import TfidfVectorizer
from timing import SAMEHAND, run

from samehand.formats.persistence.account_index import AccountIndex
from samehand.formats.storage.files import LocalStorage
from samehand.pipeline import load_config
from samehand.pipeline.runners.local import ForkingRunner
from samehand.stylometry.tasks.linking import decision, shortlist
from samehand.stylometry.tasks.linking.decision import AccountStyle
from samehand.stylometry.training.corpus import is_held_out
from samehand.transforms import Link, Post, ScorePairs, WeighLinks

SECOND = "+"
# The corpus, the texts in an account, and the most authors. A text of tweets pools about a dozen.
KINDS = {
    "Blogs": ("blogs", 3, 1300),
    "Learners' essays": ("cowsl2h", 2, 700),
    "Diaries on one subject": ("worry", 1, 800),
    "Commit messages": ("commits", 3, 400),
    "Tweets, with the corpus's labels": ("tweets_en", 2, 700),
    "Tweets, without repeated authors": ("tweets_en", 2, 700),
}
ONE_PERSON = 0.05
"""Two labels of the tweets whose rare words have a higher cosine are taken for one person."""


@cache
def texts_by_author(name):
    found = defaultdict(list)
    for line in corpus_path(f"everyday/{name}.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        found[row["author"]].append(row["text"])
    return dict(sorted(found.items()))


def one_label_a_person(texts):
    """Leaves out each label that shares many rare words with one that is kept."""
    words = TfidfVectorizer(token_pattern=r"[#\w']+", max_df=0.05, binary=True)
    matrix = words.fit_transform("\n".join(own) for own in texts.values())
    alike, labels, kept = (matrix @ matrix.T).toarray() > ONE_PERSON, list(texts), []
    for row in sorted(range(len(labels)), key=lambda row: not is_held_out(labels[row])):
        if not alike[row, kept].any():
            kept.append(row)
    return {labels[row]: texts[labels[row]] for row in sorted(kept)}


def accounts_of(kind, held_out, with_seconds=True):
    """Posts by account. There are too few held-out authors to be the strangers as well."""
    name, size, most = KINDS[kind]
    texts = {a: own for a, own in texts_by_author(name).items() if held_out or not is_held_out(a)}
    if kind.endswith("a person"):
        texts = one_label_a_person(texts)
    twice = [a for a, own in texts.items() if len(own) >= 2 * size and is_held_out(a) == held_out]
    twice = twice[: min(100, len(texts) // 7)]
    once = [a for a, own in texts.items() if len(own) >= size and a not in twice]
    accounts = {a: texts[a][:size] for a in [*twice, *once][:most]}
    accounts |= {a + SECOND: texts[a][size : 2 * size] for a in twice if with_seconds}
    if name.startswith("tweets"):
        return {a: "\n".join(own).splitlines() for a, own in accounts.items()}
    return {a: [" ".join(text.split()) for text in own] for a, own in accounts.items()}


def linked(accounts, also=()):
    """The rows of links.jsonl, the weighed pairs, and the pairs ``also``, scored and weighed."""
    posts = [Post(a, text, (n,)) for a, own in accounts.items() for n, text in enumerate(own)]
    with tempfile.TemporaryDirectory() as folder:
        path, settings = Path(folder, "results"), load_config()
        with beam.Pipeline(ForkingRunner(1, 1, None)) as pipeline:
            link = Link(settings, folder, shards=2)
            found = pipeline | beam.Create(posts) | link
            model, pairs = (link.index, settings, found.reference), beam.Create(also)
            scored = (pipeline | "Also" >> pairs, found.shards) | ScorePairs(*model)
            weighed = (scored, found.shards) | WeighLinks(*model)
            results = map(beam.pvalue.AsList, (found.links, found.pairs, weighed))
            found.summary | beam.Map(lambda _, *x: path.write_bytes(pickle.dumps(x)), *results)
        return pickle.loads(path.read_bytes())


def is_true(account, other):
    return account.rstrip(SECOND) == other.rstrip(SECOND)


def true_pairs(accounts):
    return [(name, name + SECOND) for name in accounts if name + SECOND in accounts]


def accuracy(kinds, held_out):
    for kind in kinds:
        for with_seconds in (True, False):
            accounts = accounts_of(kind, held_out, with_seconds)
            rows, _, _ = linked(accounts)
            true = [row for row in rows if is_true(row["account"], row["other"])]
            links = [row for row in rows if row["linked"]]
            found = sum(row["linked"] for row in true)
            expected = sum(1 - row["probability"] for row in links)
            counts = len(true_pairs(accounts)), len(true), found, len(links) - found
            yield kind, f"{len(accounts):,}", *counts, f"{expected:.1f}"


def fit():
    """The constants under which the truth is likeliest, in whole collections and in small ones."""
    from scipy.optimize import minimize

    rows, planted = [], 0
    for kind in [kind for kind in KINDS if "Tweets" not in kind]:
        whole = accounts_of(kind, held_out=False)
        authors = random.Random(0).sample(sorted(a for a in whole if a[-1] != SECOND), 200)
        parts = (set(part) for part in (authors[:30], authors[30:60], authors[60:]))
        small = [{a: own for a, own in whole.items() if a.rstrip(SECOND) in x} for x in parts]
        for accounts in (whole, *small):
            seconds, size = len(true_pairs(accounts)), len(accounts)
            prior, planted = np.log10((2 * seconds + 1) / (size - 2 * seconds)), planted + seconds
            for each in linked(accounts)[1]:
                figures = each.pair.unbounded, each.lead, each.margin, size
                rows.append((figures, prior, is_true(*each.pair[:2])))
    figures, priors, truth = zip(*rows, strict=True)

    def odds(weights):
        return np.array([decision.log10_odds(*x, decision.Weights(*weights)) for x in figures])

    def loss(weights):
        signed = np.where(truth, -1, 1) * (odds(weights) + priors)
        return np.logaddexp(0, signed * np.log(10)).sum()

    best = minimize(loss, decision.WEIGHTS, method="Nelder-Mead", options={"xatol": 0.005}).x
    print(decision.Weights(*best.round(2).tolist()))
    print(f"MISS_RATE = {1 - np.count_nonzero(odds(best)[np.array(truth)] > -1) / planted:.2f}")


def recall(kinds):
    """Scores every true pair, shortlisted or not, and counts those that the search found."""
    for kind in kinds:
        accounts = accounts_of(kind, held_out=True)
        _, listed, true = linked(accounts, also=true_pairs(accounts))
        found = {each.pair[:2] for each in listed}
        strong = [each for each in true if each.pair.log10_lr >= 2]
        linkable = [each for each in true if each.log10_odds >= 1]
        sets = true, strong, linkable
        yield kind, *(f"{sum(each.pair[:2] in found for each in x)} of {len(x)}" for x in sets)


def invented(count, first=0):
    """Accounts of three posts of 280 words. A twentieth are the second accounts of others.

    A writer is ten stretches of bloggers' posts, from which words are drawn two at a time.
    """
    words = " ".join(" ".join(own) for own in texts_by_author("blogs").values()).split()
    for number in range(first, first + count):
        writer = number - (number % 20 == 1)
        stretches = random.Random(f"writer {writer}").choices(range(len(words) - 200), k=10)
        own, rng = [at + n for at in stretches for n in range(150)], random.Random(number)
        starts = (rng.choices(own, k=140) for _ in range(3))
        posts = [" ".join(f"{words[at]} {words[at + 1]}" for at in each) for each in starts]
        yield f"a{writer}" + SECOND * (writer != number), posts


def write_posts(path, accounts):
    with path.open("w") as file:
        for account, own in accounts:
            file.writelines(json.dumps({"account_id": account, "text": t}) + "\n" for t in own)
    return path


def search_recall(index, sample=300):
    """The share of accounts' exact nearest neighbours that the binary codes find."""
    rows = {}
    for shard in range(index.shards):
        rows |= index.columns(AccountStyle, shard, ["vector", "code"])
    names = [name for name, (vector, _) in rows.items() if vector]
    vectors, codes = (
        np.array([np.frombuffer(rows[name][column], kind) for name in names])
        for column, kind in enumerate((np.int8, np.uint8))
    )
    asked = vectors[:sample].astype(np.float32)
    exact = np.hstack([asked @ part.T.astype(np.float32) for part in np.array_split(vectors, 20)])
    found = shortlist.nearest(names[:sample], vectors[:sample], [codes], [(names, vectors)])
    best = np.argsort(-exact, axis=1)[:, 1 : shortlist.SHORTLISTED + 1]
    hits = [[names[n] in own.others for n in row] for row, own in zip(best, found, strict=True)]
    return f"{np.mean(hits):.1%}"


def scale(sizes, keep):
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = keep / str(size) if keep else Path(name)
            folder.mkdir(parents=True, exist_ok=True)
            for label, count, first in (("all", size, 0), ("new", min(1000, size // 10), size)):
                posts = write_posts(folder / f"{label}.jsonl", invented(count, first))
                places = "--out", folder / label, "--index", folder / "index"
                timed = run([SAMEHAND, "link", posts, *places], memory=True)
                index = AccountIndex.at(LocalStorage(), str(folder / "index"))
                figures = first, count, *timed[:3], index.size / 2**20
                rows = map(json.loads, (folder / label / "links.jsonl").read_text().splitlines())
                links = [is_true(row["account"], row["other"]) for row in rows if row["linked"]]
                cells = (f"{each:,.0f}" for each in (*figures, sum(links), links.count(False)))
                yield *cells, None if first else search_recall(index)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--fit", "--recall", "--fitted-authors"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--kind", default="", help="only the kinds whose names begin so")
    parser.add_argument("--scale", nargs="+", type=int, metavar="ACCOUNTS")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep --scale's files here")
    args = parser.parse_args()
    kinds = [kind for kind in KINDS if kind.startswith(args.kind)]
    if args.fit:
        return fit()
    if args.scale:
        header = "Indexed", "Added", "Seconds", "CPU seconds", "Peak MB", "Index MB"
        header += "Linked, true", "Linked, false", "Recall"
        rows = scale(args.scale, args.keep)
    elif args.recall:
        header = "Shortlisted", "Worth a look", "Ratio of 100 or more", "Odds of 10 or more"
        rows = recall(kinds)
    else:
        header = "Posts", "Accounts", "True pairs", "Listed", "Linked, true", "Linked, false"
        header += ("Expected false",)
        rows = accuracy(kinds, not args.fitted_authors)
    print(markdown_table(header, []))
    for row in rows:
        print("|", " | ".join("–" if each is None else str(each) for each in row), "|", flush=True)


if __name__ == "__main__":
    main()
