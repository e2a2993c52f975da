"""How often the top ten shared habits recur in the author's other writing, and a stranger's."""

import argparse
import json
import random
from collections import defaultdict

from corpora import corpus_path, markdown_table
from scoring import publish

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.explanation.base_rates import BaseRates
from samehand.stylometry.explanation.concordance import Side
from samehand.stylometry.explanation.habits import shared_habits
from samehand.stylometry.explanation.patterns import patterns_in
from samehand.stylometry.training.corpus import is_held_out, preprocess
from samehand.stylometry.verifier.in_process import references_from

SOURCES = {
    "blogs": ("en", "Blog posts"),
    "stackexchange": ("en", "Forum posts"),
    "tweets_es": ("es", "Spanish tweets"),
    "cowsl2h": ("es", "Learners' Spanish essays"),
    "aozora": ("ja", "Japanese fiction and essays"),
    "sms_zh": ("zh", "Chinese SMS"),
}
CASES, REFERENCE_AUTHORS, STRANGERS = 25, 30, 3


def authors_of(name):
    """Each author's texts, one on a subject. Where a corpus names none, each text is its own."""
    by_author = defaultdict(dict)
    lines = corpus_path(f"everyday/{name}.jsonl").read_bytes().splitlines()
    for number, row in enumerate(map(json.loads, lines)):
        by_author[row["author"]].setdefault(row["topic"] or number, row["text"])
    return {author: texts for author, texts in by_author.items() if len(texts) >= 4}


def side_of(texts, code):
    return Side([("", preprocess(text, code)) for text in texts], texts)


def key_of(habit):
    return habit.label, habit.kind in ("opening", "closing") and habit.kind


def recurrences(habits, sides, further, base_rates):
    """For each further side, how many of the habits it has more often than is usual."""
    found = {key_of(each): each.spans[2:] for each in patterns_in([*sides, *further], base_rates)}
    return [
        sum(1000 * len(found[key_of(h)][n]) / side.words > (h.usual or 0) for h in habits)
        for n, side in enumerate(further)
    ]


def measure(name, held_out):
    code, title = SOURCES[name]
    authors, chance = authors_of(name), random.Random(0)
    fitted = [author for author in authors if not is_held_out(author)]
    others = fitted[: REFERENCE_AUTHORS if held_out else min(REFERENCE_AUTHORS, len(fitted) // 2)]
    tried = [a for a in authors if is_held_out(a) == held_out and a not in others][:CASES]
    corpus = [
        CorpusText(author, f"{author}/{topic}", Document("", text), code)
        for author in others
        for topic, text in list(authors[author].items())[:4]
    ]
    base_rates = BaseRates(
        code, references_from(corpus, load_config("default", {"language": code}))[code]
    )
    shown = shown_for_two = own = strangers = 0
    for author in tried:
        (_, questioned), (topic, later), *known = list(authors[author].items())[:4]
        rest = chance.sample([each for each in tried if each != author], len(tried) - 1)
        rest.sort(key=lambda each: topic not in authors[each])
        theirs = [authors[a].get(topic, next(iter(authors[a].values()))) for a in rest[:STRANGERS]]
        sides = [side_of([questioned], code), side_of([text for _, text in known], code)]
        further = [side_of([text], code) for text in (later, *theirs)]
        habits = shared_habits(sides, base_rates).agreeing
        again, *elsewhere = recurrences(habits, sides, further, base_rates)
        shown, own = shown + len(habits), own + again
        strangers += sum(elsewhere) / len(elsewhere)
        shown_for_two += len(shared_habits([further[1], sides[1]], base_rates).agreeing)
    counts = (f"{each / len(tried):.1f}" for each in (shown, shown_for_two))
    return title, len(tried), f"{own / shown:.0%}", f"{strangers / shown:.0%}", *counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fitted", action="store_true", help="use the authors to choose on")
    parser.add_argument("--write", action="store_true", help="update docs/examiner.md")
    args = parser.parse_args()
    header = ["Texts", "Authors", "Recur in the author's text", "In a stranger's"]
    header += ["Shared habits shown, one author", "Two authors"]
    table = markdown_table(header, [measure(name, not args.fitted) for name in SOURCES])
    publish("examiner.md", "habits", table, write=args.write and not args.fitted)


if __name__ == "__main__":
    main()
