"""How well and how fast ``samehand link`` finds second accounts. See docs/linking.md.

python benchmarks/linking.py [--write]       # second accounts of held-out authors
python benchmarks/linking.py --fit           # the decision's constants, on the other authors
python benchmarks/linking.py --recall        # what the shortlist loses
python benchmarks/linking.py --scale 10000 100000
"""

import argparse
import json
import random
import re
import resource
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from corpora import corpus_path, markdown_table
from timing import SAMEHAND, run

from samehand.formats.storage.files import LocalStorage
from samehand.formats.stored.account_index import AccountIndex
from samehand.pipeline import Execution, link
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.linking import decision
from samehand.stylometry.linking.pairs import Style, score_pairs
from samehand.stylometry.model.training.corpus import is_held_out
from samehand.stylometry.verifier.direct import references_from
from samehand.stylometry.verifier.settings import VerifierSettings

PAGE = Path(__file__).parents[1] / "docs/linking.md"
# The corpus, the texts in an account, and the authors. A text of tweets pools about a dozen.
KINDS = {"Blogs": ("blogs", 3, 1300), "Tweets": ("tweets_en", 2, 700)}
SECOND = "+"


def texts_by_author(name):
    found = defaultdict(list)
    for line in corpus_path(f"everyday/{name}.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        found[row["author"]].append(row["text"])
    return dict(sorted(found.items()))


def accounts_of(kind, held_out, seconds=100):
    """Posts by account. There are too few held-out authors to be the strangers as well."""
    name, size, authors = KINDS[kind]
    texts = {a: own for a, own in texts_by_author(name).items() if held_out or not is_held_out(a)}
    twice = [a for a, own in texts.items() if len(own) >= 2 * size and is_held_out(a) == held_out]
    once = [a for a, own in texts.items() if len(own) >= size and a not in twice[:100]]
    accounts = {a: texts[a][:size] for a in [*twice[:100], *once][:authors]}
    accounts |= {a + SECOND: texts[a][size : 2 * size] for a in twice[:seconds]}
    if kind == "Tweets":
        return {a: "\n".join(own).splitlines() for a, own in accounts.items()}
    return accounts


def write_posts(path, accounts):
    with path.open("w") as file:
        for account, own in accounts:
            file.writelines(json.dumps({"account_id": account, "text": t}) + "\n" for t in own)
    return path


def linked(accounts, folder):
    posts = write_posts(folder / "posts.jsonl", accounts.items())
    result = link(posts, folder / "out", index=folder / "index", execution=Execution(1))
    return result, AccountIndex.at(LocalStorage(), str(folder / "index"))


def is_true(row):
    return row["account"] + SECOND == row["other"]


def accuracy(held_out):
    for kind in KINDS:
        for seconds in (100, 0):
            accounts = accounts_of(kind, held_out, seconds)
            with tempfile.TemporaryDirectory() as folder:
                result, _ = linked(accounts, Path(folder))
            links = [row for row in result["links"] if row["linked"]]
            true = sum(map(is_true, links))
            if kind == "Tweets" and seconds:
                hashtag_check(links)
            planted = sum(name.endswith(SECOND) for name in accounts)
            listed, false = sum(map(is_true, result["links"])), result["linked"] - true
            yield kind, f"{len(accounts):,}", planted, listed, true, false, result["expected_false"]


def shortlisted(index):
    """Each pair that is among an account's best neighbours: its evidence, and both levels."""
    known = {}
    for shard in range(index.shards):
        known |= index.read(decision.Neighbours, shard)
    return {
        (min(a, b), max(a, b)): (evidence, own.level_beside(b), known[b].level_beside(a))
        for a, own in known.items()
        for b, evidence in zip(own.others, own.evidence, strict=True)
    }


def fit():
    """The constants under which the truth about the blogs' shortlisted pairs is likeliest."""
    from scipy.optimize import minimize

    accounts = accounts_of("Blogs", held_out=False)
    with tempfile.TemporaryDirectory() as folder:
        pairs = shortlisted(linked(accounts, Path(folder))[1])
    truth = np.array([a + SECOND == b for a, b in pairs])
    prior = np.log10(200 / (len(accounts) - 200))

    def odds(constants):
        decision.EVEN_LEAD, decision.LEAD_FACTOR, decision.STRETCH = constants
        return np.array(
            [decision.log10_odds(e, ends, len(accounts)) for e, *ends in pairs.values()]
        )

    def loss(constants):
        return np.logaddexp(
            0, np.where(truth, -1, 1) * (odds(constants) + prior) * np.log(10)
        ).sum()

    best = minimize(loss, [1, 2, 2], method="Nelder-Mead", options={"xatol": 0.005}).x
    print("EVEN_LEAD, LEAD_FACTOR, STRETCH:", best.round(2))
    print("UNSEEN:", 1 - np.count_nonzero(odds(best)[truth] > -1) / 100)


def hashtag_check(rows):
    """Tells whether false links among the tweets may be one person under two of the labels."""
    tags = {
        author: [set(re.findall(r"#\w+", text.lower())) for text in own]
        for author, own in texts_by_author("tweets_en").items()
    }
    users = Counter(tag for own in tags.values() for tag in set().union(*own))
    full, rng = [author for author, own in tags.items() if len(own) > 4], random.Random(0)
    ends = [(row["account"].rstrip(SECOND), row["other"].rstrip(SECOND)) for row in rows]
    for name, pairs in {
        "false links": [(a, b) for a, b in ends if a != b and a in full],
        "one author": [(a, a) for a in full],
        "random pairs": [rng.sample(full, 2) for _ in range(5000)],
    }.items():
        # No account has an author's fifth text.
        shared = (tags[a][4] & set().union(*tags[b][:2]) for a, b in pairs)
        share = np.mean([any(users[tag] <= 10 for tag in own) for own in shared])
        print(f"A rare hashtag in common, {name}: {share:.1%} of {len(pairs)}")


def recall():
    """Scores every true pair, shortlisted or not, and counts those that the search found."""
    settings = VerifierSettings(language="en")
    for kind in KINDS:
        accounts = accounts_of(kind, held_out=True)
        with tempfile.TemporaryDirectory() as folder:
            _, index = linked(accounts, Path(folder))
            found, styles = shortlisted(index), index.find(Style, accounts)
        texts = [CorpusText(a, a, Document(a, each.prose)) for a, each in styles.items()]
        pairs = [(styles[a], styles[a + SECOND]) for a in styles if a + SECOND in styles]
        scored = list(score_pairs(pairs, references_from(texts, settings)["en"], settings))
        strong = [pair for pair in scored if pair.log10_lr >= 2]
        yield kind, *(f"{sum(p[:2] in found for p in x)} of {len(x)}" for x in (scored, strong))


def invented(count, first=0):
    """Accounts of three posts of 280 words, each drawn word by word from two bloggers' pairs."""
    writers = [" ".join(own).split() for own in texts_by_author("blogs").values()]
    for number in range(first, first + count):
        rng = random.Random(number)
        words = [word for writer in rng.sample(writers, 2) for word in writer]
        starts = (rng.choices(range(len(words) - 1), k=140) for _ in range(3))
        yield f"a{number}", [" ".join(f"{words[i]} {words[i + 1]}" for i in x) for x in starts]


def scale(sizes):
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for label, count, first in (("All", size, 0), ("New", min(1000, size // 10), size)):
                posts = write_posts(folder / "posts.jsonl", invented(count, first))
                places = "--out", folder / label, "--index", folder / "index"
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                timed = run([SAMEHAND, "link", posts, *places], memory=True)
                used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
                stored = AccountIndex.at(LocalStorage(), str(folder / "index")).size / 2**20
                figures = timed.seconds, used, timed.megabytes, stored
                yield f"{first:,}", f"{count:,}", *(f"{each:,.0f}" for each in figures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--write", "--fit", "--recall", "--fitted-authors"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--scale", nargs="+", type=int, metavar="ACCOUNTS")
    args = parser.parse_args()
    if args.fit:
        return fit()
    if args.scale:
        header = "Indexed", "Added", "Seconds", "CPU seconds", "Peak MB", "Index MB"
        rows = scale(args.scale)
    elif args.recall:
        header, rows = ("Shortlisted", "True pairs", "Those with a ratio of 100 or more"), recall()
    else:
        header = "Posts", "Accounts", "True pairs", "Listed", "Linked, true", "Linked, false"
        header += ("Expected false",)
        rows = ((*row[:-1], f"{row[-1]:.1f}") for row in accuracy(not args.fitted_authors))
    print(table := markdown_table(header, rows))
    if args.write:
        old = rf"^\| {header[0]} \| {header[1]} \|.*\n(\|.*\n)+"
        PAGE.write_text(re.sub(old, table + "\n", PAGE.read_text(), flags=re.MULTILINE))


if __name__ == "__main__":
    main()
