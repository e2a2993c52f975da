"""The accuracy tables of docs/accuracy.md. About ten minutes.

    python benchmarks/accuracy.py [--write] [--tables modes methods built topic]

``modes`` and ``methods`` score the PAN 2014 test sets: choose no setting by them.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from corpora import PAN14, Labelled, built_set, corpus_path, markdown_table, problem_set
from misleading_topics import misleading_pairs
from pan_baseline import pan_baseline
from scoring import Scored, publish

from samehand.pipeline import fit, load_config, verify_corpus
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.verifier.in_process import measure_all, references_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.verdicts import Judge

TITLES = ("Dutch essays", "Dutch reviews", "English essays", "English novels", "Greek", "Spanish")
# Stamatatos and others, Overview of the Author Identification Task at PAN 2014; 796 problems.
PUBLISHED = {
    "Best entry of 2014 in each column": (0.823, 0.525, 0.513, 0.508, 0.720, 0.698, 0.490),
    "The 13 entries of 2014, averaged": (0.867, 0.428, 0.531, 0.472, 0.635, 0.709, 0.566),
}
BUILT = (
    ("novels_de", 3, 1000),
    ("novels_de", 2, 2000),
    ("novels_en", 3, 1000),
    ("novels_en", 2, 2000),
    ("reuters/test", 3, 1000),
    ("reuters/test", 3, 400),
)


@cache
def held_out(name: str) -> Labelled:
    return problem_set(f"pan14/{name}/test")


def judged(labelled: Labelled, judge: Judge, *, batch: bool = True) -> Scored:
    """The graph's steps as plain calls, which give the same numbers sooner."""
    settings = judge.settings
    problems = labelled.normalized(settings).problems
    references = References()
    if batch and settings.needs_reference:
        references = References("batch", references_from(problems, settings).get)
    return Scored.of(map(judge.decide, measure_all(problems, settings, references)), labelled.truth)


def frozen(name: str) -> Scored:
    with tempfile.TemporaryDirectory() as folder:
        fit(corpus_path(f"pan14/{name}/train"), f"{folder}/model")
        verify_corpus(corpus_path(f"pan14/{name}/test"), f"{folder}/out", model=f"{folder}/model")
        verdicts = map(json.loads, Path(folder, "out/verdicts.jsonl").read_text().splitlines())
        answers = {each["id"]: (each["score"], each["log10_lr"]) for each in verdicts}
    return Scored.from_answers(answers, held_out(name).truth)


def shipped(preset: str, *, batch: bool = True, **overrides: object) -> Callable[[str], Scored]:
    judge = Judge(load_config(preset, overrides))
    return lambda name: judged(held_out(name), judge, batch=batch)


def modes() -> Iterator[tuple[str, str]]:
    runs = {
        "After `fit` on the training set": frozen,
        "As shipped, batch as reference": shipped("default"),
        "As shipped, no reference": shipped("default", batch=False),
        "`topic-robust`, batch as reference": shipped("topic-robust"),
        "`paper`": shipped("paper"),
        "PAN's baseline, run here": lambda name: pan_baseline(
            problem_set(f"pan14/{name}/train"), held_out(name)
        ),
    }
    results = {title: [run(name) for name in PAN14] for title, run in runs.items()}
    results = {title: [*each, sum(each, Scored())] for title, each in results.items()}
    header = ["Mode", *TITLES, "Pooled"]
    finals = [[t, *(s.with_interval("final") for s in each)] for t, each in results.items()]
    yield "final", markdown_table(header, finals + [[t, *row] for t, row in PUBLISHED.items()])
    cllrs = [
        [
            title,
            *(s["cllr"] for s in each),
            *(each[-1][key] for key in ("auc", "c_at_1", "eer")),
            each[-1].above_ten(False),
            each[-1].above_ten(True),
        ]
        for title, each in list(results.items())[:-2]
    ]
    more = ["AUC", "c@1", "EER", "LR > 10, different", "LR > 10, same"]
    yield "cllr", markdown_table(header + more, cllrs)


def needs_of(method: type[Method]) -> str:
    if method.needs_reference is Need.REQUIRED:
        return "reference"
    return "background" if method.needs_language_model is Need.REQUIRED else "nothing"


def methods() -> Iterator[tuple[str, str]]:
    rows = []
    for name, method in METHODS.items():
        if method.calibration_file:  # The default has the tables above.
            continue
        run = shipped("default", methods=[name])
        each = [run(corpus) for corpus in PAN14]
        pooled = sum(each, Scored())
        finals = [*(scored["final"] for scored in each), pooled.with_interval("final")]
        rows.append([f"`{name}`", needs_of(method), *finals, pooled["cllr"]])
    yield "methods", markdown_table(["Method", "Needs", *TITLES, "Pooled", "Cllr"], rows)


def built() -> Iterator[tuple[str, str]]:
    rows, judge = [], Judge(load_config())
    for corpus, known, words in BUILT:
        labelled = built_set(corpus, count=400, known=known, words=words, seed=0)
        for batch in (True, False):
            scored = judged(labelled, judge, batch=batch)
            rows.append(
                [
                    f"`{corpus}`",
                    f"{known} × {words}",
                    "batch" if batch else "none",
                    scored["auc"],
                    scored.with_interval("final"),
                    scored["cllr"],
                    scored.above_ten(False),
                    scored.above_ten(True),
                ]
            )
    header = ["Corpus", "Known × words", "Reference", "AUC", "Final", "Cllr"]
    yield "built", markdown_table([*header, "LR > 10, different", "LR > 10, same"], rows)


def topic() -> Iterator[tuple[str, str]]:
    rows = []
    for corpus, words in (("reuters/test", 400), ("novels_en", 2000), ("novels_de", 2000)):
        for pairs, labelled in misleading_pairs(corpus, words).items():
            for preset in ("default", "topic-robust"):
                scored = judged(labelled, Judge(load_config(preset)))
                figures = [scored["auc"], scored["cllr"], scored.above_ten(False)]
                rows.append([f"`{corpus}`, {words} words", pairs, f"`{preset}`", *figures])
    header = ["Corpus", "Pairs", "Preset", "AUC", "Cllr", "LR > 10, different"]
    yield "topic", markdown_table(header, rows)


def main() -> None:
    tables = {make.__name__: make for make in (modes, methods, built, topic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="also update docs/accuracy.md")
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    args = parser.parse_args()
    for chosen in args.tables:
        for name, table in tables[chosen]():
            publish("accuracy.md", name, table, write=args.write)


if __name__ == "__main__":
    main()
