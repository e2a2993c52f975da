"""Fits the ratios' intervals, and checks them and --validate on other authors.

fit         repeats cases of the authors that may be fitted on. For `hand` it writes what
            `samehand train` does, configs/model/intervals.json; for `cohort`, which stands for all
            other methods, configs/intervals.json.
coverage    how often an interval holds the ratio of a repeat of its case.
validation  the Cllr by --validate on 30 authors, beside the Cllr that other authors then get.
"""

import argparse
import json
import math
import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from corpora import corpus_path, markdown_table

from samehand.formats.inputs.training_sources import training_sources
from samehand.pipeline.config.options import load_judge
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.core.references import Source
from samehand.stylometry.evaluation import trials
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.evaluation.trials import pool_of
from samehand.stylometry.evaluation.validation import Validator
from samehand.stylometry.model.comparer import shipped_model
from samehand.stylometry.text.tokens import word_starts
from samehand.stylometry.training.assessment import (
    CaseTexts,
    fit_intervals,
    interval_regressions,
    repeated_cases,
)
from samehand.stylometry.training.corpus import OWN, Text, by_source, preprocess_corpus
from samehand.stylometry.training.trials import by_author
from samehand.stylometry.verifier import intervals
from samehand.stylometry.verifier.in_process import measure_all, prepare_problems
from samehand.stylometry.verifier.intervals import REFERENCE, CaseFeatures
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.verdicts import Judge, Verdict

# Each source's title, its known texts in a case, and the words in each text of a validated case.
SOURCES = {
    "blogs": ("Blog posts", 2, 220),
    "cowsl2h": ("Learners' Spanish essays", 1, 220),
    "tweets_en": ("English tweets", 2, 180),
    "tweets_es": ("Spanish tweets", 2, 180),
    "commits": ("Commit messages", 2, 80),
    "worry": ("Diaries on one subject", 1, 90),
}
OTHER_METHODS_SOURCES = ("blogs", "cowsl2h", "tweets_en", "commits", "drama_fr")
REFERENCE_AUTHORS, NEW_AUTHORS, FITTED_AUTHORS = 30, 100, 140


def cleaned(texts: Sequence[Text], most_authors: int) -> list[Text]:
    authors = list(by_author([text for text in texts if text.kind == OWN]).values())
    random.Random(0).shuffle(authors)
    return preprocess_corpus([text for own in authors[:most_authors] for text in own])


@cache
def authors_of(name: str, held_out: bool) -> list[list[Text]]:
    source = next(each for each in training_sources() if Path(each.path).stem == name)
    texts = source.split(source.read(corpus_path("")))[held_out]
    return list(by_author(cleaned(texts, 300)).values())


def flat(authors: Sequence[Sequence[Text]]) -> list[Text]:
    return [text for own in authors for text in own]


def corpus_of(texts: Sequence[Text]) -> list[CorpusText]:
    return [
        CorpusText(text.author, str(number), Document(str(number), text.text), text.language)
        for number, text in enumerate(texts)
    ]


def references_of(texts: Sequence[Text], language: str, judge: Judge) -> References:
    pool = pool_of(corpus_of(texts), judge.settings)
    reference = trials.reference_of(pool, language, judge.settings)
    return References(Source.CORPUS if reference else Source.NONE, lambda _: reference)


def problems_of(cases: Sequence[CaseTexts], language: str) -> list[Problem]:
    return [
        Problem(
            str(number),
            tuple(Document(f"known{n}", text) for n, text in enumerate(case.known)),
            Document("questioned", case.questioned),
            language,
        )
        for number, case in enumerate(cases)
    ]


def judged(
    cases: Sequence[CaseTexts], language: str, references: References, judge: Judge
) -> list[Verdict]:
    measured = measure_all(problems_of(cases, language), judge.settings, references)
    return list(map(judge.decide, measured))


def fit(method: str) -> None:
    if method == "hand":
        sources = training_sources()
        fitted = [text for each in sources for text in each.split(each.read(corpus_path("")))[0]]
        some = {name: cleaned(own, FITTED_AUTHORS) for name, own in by_source(fitted).items()}
        kind, stored = intervals.OWN_BOUNDS, interval_regressions(shipped_model(), some, 0)
    else:
        judge = load_judge(overrides={"methods": [method]})

        def score(cases: Sequence[CaseTexts], language: str, others: Sequence[Text]) -> list:
            references = references_of(others, language, judge)
            found = measure_all(problems_of(cases, language), judge.settings, references)
            return [
                None
                if ratio is None
                else CaseFeatures(ratio, None, each.lengths, each.other_authors)
                for each in found
                for ratio in [judge.decide(each).log10_lr]
            ]

        texts = (flat(authors_of(name, held_out=False)) for name in OTHER_METHODS_SOURCES)
        kind, stored = intervals.PLAIN, fit_intervals(texts, score, 0)
    Path(str(intervals.FILES[kind])).write_text(json.dumps(stored) + "\n")
    print(method, stored["deviations"])


def repeats(ones: Sequence[Verdict], others: Sequence[Verdict]) -> list[tuple[Verdict, Verdict]]:
    """Each verdict with its repeat, both ways round."""
    pairs = zip([*ones, *others], [*others, *ones], strict=True)
    return [(one, other) for one, other in pairs if one.uncertainty and other.uncertainty]


def held(pairs: Sequence[tuple[Verdict, Verdict]]) -> str:
    inside = [one.log10_lr_low <= other.log10_lr <= one.log10_lr_high for one, other in pairs]
    return f"{np.mean(inside):.0%}"


def coverage(judge: Judge, name: str, held_out: bool) -> list:
    title, known, _ = SOURCES[name]
    authors, chance = authors_of(name, held_out), random.Random(0)
    size, language = min(REFERENCE_AUTHORS, len(authors) // 4), authors[0][0].language
    first, second, none = (
        references_of(flat(some), language, judge)
        for some in (authors[:size], authors[size : 2 * size], [])
    )
    writers = authors[2 * size :][:NEW_AUTHORS]
    cases, again = zip(*repeated_cases(writers, known, chance), strict=True)
    halves = zip(*repeated_cases(writers, known, chance, halves=True), strict=True)

    verdicts = judged(cases, language, first, judge)
    whole = repeats(verdicts, judged(again, language, second, judge))
    alone = repeats(*(judged(some, language, none, judge) for some in (cases, again)))
    by_halves = zip(halves, (first, second), strict=True)
    halved = repeats(*(judged(some, language, reference, judge) for some, reference in by_halves))
    # Two ratios differ by the root of 2 times the deviation of one.
    part = [
        abs(other.log10_lr - one.log10_lr) <= 1.96 * math.sqrt(2) * one.uncertainty[REFERENCE]
        for one, other in repeats(verdicts, judged(cases, language, second, judge))
        if REFERENCE in one.uncertainty
    ]
    width = np.median([one.log10_lr_high - one.log10_lr_low for one, _ in whole])
    shares = held(whole), held(halved), held(alone), f"{np.mean(part):.0%}"
    return [title, len(whole) // 2, *shares, f"{width:.1f}"]


def new_cases(
    authors: Sequence[Sequence[Text]], known: int, words: int, chance: random.Random
) -> Iterator[tuple[CaseTexts, bool]]:
    """The openings of texts drawn at random, without any of the validation's own code."""
    drawn = []
    for own in authors:
        long = [text.text for text in own if len(word_starts(text.text)) >= words]
        if len(long) > known:
            texts = chance.sample(long, known + 1)
            drawn.append([text[: [*word_starts(text), len(text)][words]].strip() for text in texts])
    drawn = drawn[:NEW_AUTHORS]
    for own, stranger in zip(drawn, drawn[1:] + drawn[:1], strict=True):
        yield CaseTexts(tuple(own[1:]), own[0]), True
        yield CaseTexts(tuple(own[1:]), stranger[0]), False


def validation(judge: Judge, name: str, held_out: bool, draws: int) -> list:
    title, known, words = SOURCES[name]
    found = []
    for seed in range(draws):
        chance, authors = random.Random(seed), authors_of(name, held_out)
        authors, language = chance.sample(authors, len(authors)), authors[0][0].language
        others = flat(authors[:REFERENCE_AUTHORS])
        references = references_of(others, language, judge)
        drawn = new_cases(authors[REFERENCE_AUTHORS:], known, words, chance)
        cases, truth = zip(*drawn, strict=True)
        verdicts = judged(cases, language, references, judge)
        ratios = [each.log10_lr or 0 for each in verdicts]
        cllr = Answers(truth, ratios, ratios).report()["cllr"]

        (case,) = prepare_problems(problems_of(cases[:1], language), judge.settings, references)
        validator = Validator(corpus_of(others), judge)
        stated = validator.validate(case.problem, case, verdicts[0], {}).performance.cllr
        found.append((stated.value, cllr, stated.low <= cllr <= stated.high))
    stated, got, inside = np.array(found).T
    gaps = stated - got
    error = gaps.std(ddof=1) / math.sqrt(draws)
    figures = f"{stated.mean():.2f}", f"{got.mean():.2f}", f"{gaps.mean():+.2f} ± {error:.2f}"
    return [title, *figures, f"{np.abs(gaps).mean():.2f}", f"{inside.sum():.0f} of {draws}"]


HEADERS = {
    "coverage": [
        *(
            "CaseTexts",
            "Cases",
            "Other texts and another reference",
            "Other halves of the same texts",
        ),
        *("With no reference", "The reference's part alone", "Median width, log10"),
    ],
    "validation": [
        *("CaseTexts", "Cllr by `--validate`", "Cllr of new authors", "Mean gap"),
        *("Typical gap of one draw", "Draws whose interval holds"),
    ],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=["fit", *HEADERS])
    parser.add_argument("--method", default="hand")
    parser.add_argument("--sources", nargs="+", default=list(SOURCES), choices=SOURCES)
    parser.add_argument("--draws", type=int, default=10, help="of a validation's 30 authors")
    parser.add_argument("--training", action="store_true", help="use authors who were fitted on")
    args = parser.parse_args()
    if args.task == "fit":
        fit(args.method)
    else:
        chosen = load_judge(overrides={"methods": [args.method]})
        rows = [
            coverage(chosen, name, not args.training)
            if args.task == "coverage"
            else validation(chosen, name, not args.training, args.draws)
            for name in args.sources
        ]
        print(markdown_table(HEADERS[args.task], rows))
