"""Fits the variance of a ratio by resampling, and checks intervals and --validate on other authors.

fit    resamples cases of the authors that may be fitted on, and writes configs/intervals.json.
       That file serves the other methods; `samehand train` fits the default's.
check  builds cases of the held-out authors, with two disjoint references of other held-out ones.
"""

import argparse
import json
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from corpora import corpus_path, markdown_table

from samehand.pipeline.config.choices import load_judge
from samehand.stylometry.calibration import intervals
from samehand.stylometry.calibration.intervals import PASSAGES, REFERENCE, Setting
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.evaluation.metrics import Answers, wilson
from samehand.stylometry.model.training.corpus import is_held_out
from samehand.stylometry.text.chunking import equal_chunks
from samehand.stylometry.validation import trials
from samehand.stylometry.validation.matching import Shape, Wanted, writers_like
from samehand.stylometry.validation.pool import Pool, pool_of
from samehand.stylometry.validation.validating import Validator
from samehand.stylometry.verifier.direct import measure_all, prepare
from samehand.stylometry.verifier.measuring import Measurement, References
from samehand.stylometry.verifier.verdicts import Judge, Verdict

# Source, known texts, words in each text, authors of the cases, and authors in each reference.
LESSONS = (
    ("blogs", 1, 120, 20, 8),
    ("blogs", 3, 300, 20, 45),
    ("cowsl2h", 2, 240, 20, 20),
    ("ebg", 3, 800, 6, 4),
)
CHECKS = (("blogs", 2, 300, 60, 30), ("cowsl2h", 2, 220, 50, 30))
_PASSAGES = 8


@cache
def by_author(source: str, held_out: bool) -> list[list[CorpusText]]:
    """The authors of two or more texts of their own, shuffled."""
    found = defaultdict(list)
    with corpus_path(f"everyday/{source}.jsonl").open(encoding="utf-8") as lines:
        for number, row in enumerate(map(json.loads, lines)):
            author, language = row["author"], row["language"]
            if row["kind"] == "own" and is_held_out(author) == held_out:
                document = Document(str(number), row["text"])
                found[author].append(CorpusText(author, str(number), document, language))
    authors = [own for own in found.values() if len(own) > 1]
    return random.Random(0).sample(authors, len(authors))


def flat(authors: Sequence[list[CorpusText]]) -> list[CorpusText]:
    return [text for own in authors for text in own]


def groups(authors: list[list[CorpusText]], cases: int, hands: int) -> list[list[CorpusText]]:
    """The texts of the cases' authors, and those of two references."""
    return [
        flat(authors[2 * hands :][:cases]),
        flat(authors[:hands]),
        flat(authors[hands:][:hands]),
    ]


def built_cases(pool: Pool, known: int, words: int) -> list[trials.Built]:
    """For each author, one problem with their own text and one with the next author's."""
    language = next(work.language for works in pool.values() for work in works)
    writers, _ = writers_like(Shape((Wanted(words),) * known, Wanted(words)), pool, 60)
    writers = [writer._replace(questioned=writer.questioned[:1]) for writer in writers]
    return list(trials.problems_in(writers, 1, language))


def references_of(reference: Reference | None) -> References:
    return References(Source.CORPUS if reference else Source.NONE, lambda _: reference)


def measured(problems: list[Problem], reference: Reference | None, judge: Judge) -> list:
    return list(measure_all(problems, judge.settings, references_of(reference)))


def twins(problem: Problem) -> Iterator[Problem]:
    """Two problems with no word in common: alternate passages of each text."""
    for first in (0, 1):
        *known, questioned = (
            replace(each, text=" ".join(equal_chunks(each.text, _PASSAGES)[first::2]))
            for each in problem.documents
        )
        yield replace(problem, known=tuple(known), questioned=questioned)


def moves(ones: list[Measurement], others: list[Measurement], judge: Judge) -> Iterator[tuple]:
    """Each case's setting, and how far its ratio lies from its replicate's; both ways round."""
    for pair in zip(ones, others, strict=True):
        ratios = [judge.decide(each).log10_lr for each in pair]
        if None not in ratios and pair[0].reference == pair[1].reference:
            for own, ratio, other in zip(pair, ratios, ratios[::-1], strict=True):
                yield Setting.of(ratio, own.figures, own.lengths, own.hands), other - ratio


def fit(method: str) -> None:
    judge, found = load_judge(overrides={"methods": [method]}), defaultdict(list)
    for source, known, words, cases, hands in LESSONS:
        texts = groups(by_author(source, held_out=False), cases, hands)
        own, *others = (pool_of(each, judge.settings) for each in texts)
        problems = [each.problem for each in built_cases(own, known, words)]
        first, second = (
            trials.reference_of(p, problems[0].language, judge.settings) for p in others
        )
        if first and second:
            both = (measured(problems, reference, judge) for reference in (first, second))
            found[REFERENCE] += moves(*both, judge)
        longer = [each.problem for each in built_cases(own, known, 2 * words)]
        # Two cases of each answer in turn have a reference, and two have none.
        for reference, turn in ((first, 0), (None, 1)):
            some = [each for number, each in enumerate(longer) if number // 2 % 2 == turn]
            halves = zip(*map(twins, some), strict=True)
            found[PASSAGES] += moves(*(measured([*h], reference, judge) for h in halves), judge)
    stored = {source: intervals.regression(rows) for source, rows in found.items()}
    Path(str(intervals.FILES[intervals.PLAIN])).write_text(json.dumps(stored) + "\n")
    for source, rows in found.items():
        spread = np.sqrt(np.mean([move**2 for _, move in rows]) / 2)
        print(f"{method}, {source}: {len(rows) // 2} pairs, standard deviation {spread:.2f}")


def share(held: Sequence[bool]) -> str:
    low, high = wilson(float(np.mean(held)), len(held))
    return f"{np.mean(held):.0%} ({low:.0%} to {high:.0%})"


def _holds(one: Verdict, other: Verdict, sources: Iterable[str]) -> bool:
    """Two replicates differ by the root of 2 times the deviation of one."""
    deviation = math.hypot(*(one.uncertainty[source] for source in sources))
    return abs(other.log10_lr - one.log10_lr) <= 1.96 * math.sqrt(2) * deviation


def check(method: str) -> None:
    judge, lines = load_judge(overrides={"methods": [method]}), []
    for source, known, words, cases, hands in CHECKS:
        texts = groups(by_author(source, held_out=True), 2 * cases, hands)
        own, *others = (pool_of(each, judge.settings) for each in texts)
        built = built_cases(own, known, words)[: 2 * cases]
        problems = [each.problem for each in built]
        first, second = (
            trials.reference_of(p, problems[0].language, judge.settings) for p in others
        )
        found = measured(problems, first, judge)
        verdicts, again = (
            list(map(judge.decide, found)),
            trials.verdicts_on(problems, second, judge),
        )
        pairs = list(zip(verdicts, again, strict=True))
        whole = [v.log10_lr_low <= other.log10_lr <= v.log10_lr_high for v, other in pairs]
        part = [_holds(one, other, [REFERENCE]) for one, other in pairs]
        halves = zip(*map(twins, problems), strict=True)
        repeated = (
            trials.verdicts_on(h, r, judge) for h, r in zip(halves, (first, second), strict=True)
        )
        both = [
            _holds(one, other, one.uncertainty)
            for one, other in zip(*repeated, strict=True)
            if one.uncertainty and other.uncertainty
        ]
        width = np.median([v.log10_lr_high - v.log10_lr_low for v in verdicts])

        ratios = [each.log10_lr for each in verdicts]
        truth = [each.known_author == each.questioned_author for each in built]
        cllr = Answers(truth, ratios, ratios).report()["cllr"]
        (case,) = prepare(problems[:1], judge.settings, references_of(first))
        stated = (
            Validator(texts[1], judge).validate(case.problem, case, verdicts[0], {}).performance
        )
        validated = f"{stated.cllr.value:.2f} ({stated.cllr.low:.2f} to {stated.cllr.high:.2f})"
        held = share(whole), f"{width:.1f}", share(part), share(both)
        lines.append([source, len(built), *held, stated.authors, validated, f"{cllr:.2f}"])
    header = ["Texts", "Cases", "Interval holds", "Median width", "Reference's part holds"]
    header.append("Other passages too")
    print(markdown_table([*header, "Authors", "Cllr by --validate", "On the cases"], lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["fit", "check"])
    parser.add_argument("--methods", nargs="+", default=["hand", "cohort"], help="to check")
    args = parser.parse_args()
    if args.task == "fit":
        fit("cohort")  # It stands for all the methods but the default.
    else:
        for name in args.methods:
            check(name)
