"""Measures attribution among listed authors (closed), and with the author absent too (open)."""

import argparse
import json
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
from corpora import corpus_path, markdown_table, texts_by_author

from samehand.pipeline import load_judge
from samehand.pipeline.config.loading import load_config
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.tasks.attribution.candidates import (
    Ranking,
    build_roster,
    count_text,
    pool_candidate,
    queries_of,
    rank_shard,
    trial_length,
)
from samehand.stylometry.tasks.attribution.decision import OpenSetRule
from samehand.stylometry.tasks.attribution.texts import clean_and_summarize
from samehand.stylometry.text.splitting import sampled, spread_passages
from samehand.stylometry.training.corpus import is_held_out
from samehand.stylometry.verifier.in_process import references_from
from samehand.transforms import Attribute

PAGE = Path(__file__).parents[1] / "docs" / "attribution.md"
# Whole novels take long to clean, and the model reads no more of a text than this.
NOVEL_CHARACTERS, PASSAGE_CHARACTERS = 200_000, 11_000
Texts = list[CorpusText]


class Answer(NamedTuple):
    author: str
    is_listed: bool
    row: dict[str, Any]
    strangers: float | None


def cut(text: CorpusText, content: str, suffix: str = "") -> CorpusText:
    name = text.document.name + suffix
    return replace(text, work=text.work + suffix, document=Document(name, content))


def attributed(known: Texts, asked: Texts) -> list[Answer]:
    with tempfile.TemporaryDirectory() as folder:
        with beam.Pipeline("FnApiRunner") as pipeline:
            sides = [
                pipeline | name >> beam.Create(texts, reshuffle=False)
                for name, texts in (("Known", known), ("Asked", asked))
            ]
            found = tuple(sides) | Attribute(load_judge(), open_set=True, keep_details=True)
            found.summary | beam.Map(
                lambda summary, rows: Path(folder, "out").write_text(json.dumps([summary, rows])),
                beam.pvalue.AsList(found.attributions),
            )
        summary, rows = json.loads(Path(folder, "out").read_text())
    truth, listed = {t.work: t.author for t in asked}, {t.author for t in known}
    reach = {each["words"]: each["impostor_threshold"] for each in summary["by_length"]}
    return [
        Answer(truth[r["id"]], truth[r["id"]] in listed, r, reach.get(trial_length(r["words"])))
        for r in rows
    ]


def ranked(known: Texts, asked: Texts, language: str) -> list[Ranking]:
    """The command's own steps as plain calls, less the slow search for shared text."""
    settings = load_config("default", {"language": language})
    texts = [
        clean_and_summarize(text, settings)
        for text in (*known, *(replace(t, author=None) for t in asked))
    ]
    roster = build_roster([text.facts for text in texts], [], settings.seed)
    if asked:
        roster = replace(roster, held_out=frozenset())
    comparer = Comparer(language, references_from(known, settings)[language])
    queries, by_author = [], defaultdict(list)
    for text in texts:
        sample = count_text(text, comparer)
        queries += queries_of(text, sample, roster)
        if text.facts.key in roster.works:
            by_author[text.facts.author].append((text.facts, sample))
    pools = [pool_candidate(author, own, roster) for author, own in by_author.items()]
    return list(rank_shard(pools, queries, comparer))


def closed() -> str:
    lines = []
    known, asked = texts_by_author("reuters/train"), texts_by_author("reuters/test")
    truth = {text.work: text.author for text in asked}
    for name, corpus, language in (
        ("Reuters, test half", None, "en"),
        ("English novels", "novels_en", "en"),
        ("German novels", "novels_de", "de"),
    ):
        if corpus:
            texts = texts_by_author(corpus)
            known = [cut(t, sampled(t.document.text, NOVEL_CHARACTERS, 10)) for t in texts]
        rankings = ranked(known, [] if corpus else asked, language)
        right = [r.matches[0].author == (r.query.author or truth[r.query.work]) for r in rankings]
        stated = [10 ** each.matches[0].score / each.total for each in rankings]
        count = len({text.author for text in known})
        lines.append([name, count, len(right), f"{np.mean(right):.1%}", f"{np.mean(stated):.0%}"])
        print(*lines[-1], file=sys.stderr)
    header = ["Corpus", "Candidates", "Texts", "Right", "Mean first probability"]
    return markdown_table(header, lines)


def split(corpus: str) -> dict[str, tuple[Texts, Texts]]:
    """Each author's known and questioned texts."""
    by_author = defaultdict(list)
    if corpus == "blogs":
        lines = corpus_path("everyday/blogs.jsonl").read_text("utf-8").split("\n")
        for number, row in enumerate(map(json.loads, filter(None, lines))):
            document = Document(str(number), row["text"])
            by_author[row["author"]].append(CorpusText(row["author"], str(number), document))
        # Questioned texts with one id are joined.
        return {
            author: (own[:3], [replace(text, work=author) for text in own[3:]])
            for author, own in by_author.items()
            if len(own) == 6
        }
    for text in texts_by_author(corpus):
        by_author[text.author].append(text)
    if corpus.startswith("reuters"):
        return {author: (own[:20], own[-10:]) for author, own in by_author.items()}
    found = {}
    for author, own in by_author.items():
        if rest := [text for text in own if text.work != own[-1].work]:
            # The first and the last hold front and back matter.
            passages = spread_passages(own[-1].document.text, PASSAGE_CHARACTERS, 7)[1:-1]
            known = [cut(t, sampled(t.document.text, NOVEL_CHARACTERS // 2, 10)) for t in rest]
            found[author] = known, [cut(own[-1], p, f" {n}") for n, p in enumerate(passages)]
    return found


def open_sets() -> Iterator[tuple[str, int, list[Answer]]]:
    """Two groups are each other's strangers, so a text is asked with and without its author."""
    for name, corpus, size in (
        ("English novels", "novels_en", 6),
        ("German novels", "novels_de", 10),
        ("Reuters", "reuters/train", 3),
        ("Reuters", "reuters/train", 12),
        ("Blogs", "blogs", 500),
    ):
        texts, answers = split(corpus), []
        groups = [sorted(texts)[at : at + size] for at in (0, size)]
        asked = [text for group in groups for author in group[:150] for text in texts[author][1]]
        for group in groups[: 1 if corpus == "blogs" else 2]:
            known = [text for author in group for text in texts[author][0]]
            answers += attributed(known, asked)
        yield name, size, answers


def shares(answers: list[Answer], rule: OpenSetRule) -> list[float]:
    """Of listed authors' texts: named rightly, wrongly, and none. Of absent ones': named, none."""
    listed, absent = [], []
    for author, is_listed, row, strangers in answers:
        first, second, *_ = ranking = row["ranking"]
        verdict = row["verdict"]
        if row["thresholds"]:
            lead = first["score"] - second["score"]
            verdict = rule.verdict(first["log10_lr"], lead, len(ranking), strangers)
        named, is_right = verdict == "attributed", first["author"] == author
        if is_listed:
            listed.append([named and is_right, named and not is_right, verdict == "none"])
        else:
            absent.append([named, verdict == "none"])
    return [*np.mean(listed, axis=0), *np.mean(absent, axis=0)]


def open_set(choose: bool) -> str:
    outcomes = ["Listed: named", "Wrong name", "`none`", "Absent: wrong name", "`none`"]
    lines, fitted = [], []
    for name, size, answers in open_sets():
        for label, held_out in (("Fitted on", False), ("Held out", True)):
            if own := [each for each in answers if is_held_out(each.author) == held_out]:
                found = (f"{share:.0%}" for share in shares(own, OpenSetRule()))
                lines.append([name, size, label, sum(each.is_listed for each in own), *found])
                fitted += [] if held_out else [own]
    if choose:
        tried = []
        for rule in map(OpenSetRule._make, product((0, 0.25, 0.5, 1), (3, 5, 10, 20), [20])):
            found = np.array([shares(own, rule) for own in fitted])
            tried.append([*rule[:2], *found.mean(axis=0), *found.max(axis=0)[2:4]])
        header = ["Power", "Odds", *outcomes, "Worst listed `none`", "Worst absent named"]
        print(markdown_table(header, tried), end="\n\n")
    return markdown_table(["Corpus", "Candidates", "Authors", "Texts", *outcomes], lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["closed", "open"])
    parser.add_argument("--choose", action="store_true", help="try other rules on fitted authors")
    parser.add_argument("--write", action="store_true", help=f"update the table in {PAGE.name}")
    args = parser.parse_args()
    table = closed() if args.measure == "closed" else open_set(args.choose)
    print(table)
    if args.write:
        old = re.escape(table.partition("\n")[0]) + r"(\n\|.*)*"
        PAGE.write_text(re.sub(old, lambda _: table, PAGE.read_text("utf-8")), "utf-8")
