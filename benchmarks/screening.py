"""How many false alarms a screening raises, how many outsiders it catches, and how long it takes.

python benchmarks/screening.py accuracy [--training] [--write] [--students N]
python benchmarks/screening.py speed [--students N]
"""

import argparse
import io
import json
import os
import random
import re
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from corpora import corpus_path, markdown_table, problem_set
from scipy.cluster.hierarchy import DisjointSet
from timing import SAMEHAND, run

from samehand.pipeline.config.choices import load_judge
from samehand.stylometry.core.records import Document
from samehand.stylometry.evaluation.metrics import wilson
from samehand.stylometry.model.training.corpus import is_held_out
from samehand.stylometry.screening.records import Paper
from samehand.stylometry.screening.section import screen_section
from samehand.stylometry.screening.students import problems_of, student_of
from samehand.stylometry.verifier.direct import references_from

DOC = Path(__file__).parents[1] / "docs" / "screening.md"
FALSE_ALARMS, OUTSIDERS = 0.05, 0.1
PROMPTS = ("special", "terrible", "vacation", "famous", "yourself", "beautiful")
ESSAY_WORDS = 750


class Writer(NamedTuple):
    earlier: Sequence[str]
    hand_in: str


@cache
def by_author(source: str, training: bool) -> list[list[dict]]:
    found = defaultdict(list)
    with corpus_path(f"everyday/{source}.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            if row["kind"] == "own" and is_held_out(row["author"]) != training:
                found[row["author"]].append(row)
    return list(found.values())


def learners(training: bool) -> Iterator[list[Writer]]:
    """A class for each prompt. The earlier work is on the other prompts."""
    for prompt in PROMPTS:
        writers = []
        for texts in by_author("cowsl2h", training):
            on_it = [text["text"] for text in texts if text["topic"] == prompt]
            earlier = [text["text"] for text in texts if text["topic"] != prompt]
            if on_it and earlier:
                writers.append(Writer(earlier, on_it[0]))
        yield writers


def bloggers(training: bool, known: int) -> Iterator[list[Writer]]:
    """A blogger's first post is the hand-in."""
    authors = [
        [t["text"] for t in texts] for texts in by_author("blogs", training) if len(texts) > 5
    ]
    yield [Writer(posts[1 : 1 + known], posts[0]) for posts in authors[:440]]


def essayists(training: bool) -> Iterator[list[Writer]]:
    """PAN names no authors, so a writer is the texts that its problems tie together."""
    seen = {
        each.text for p in problem_set("pan14/en_essays/train").problems for each in p.documents
    }
    labelled = problem_set(f"pan14/en_essays/{'train' if training else 'test'}")
    hands = DisjointSet(each.text for problem in labelled.problems for each in problem.documents)
    for problem in labelled.problems:
        for document in problem.documents if labelled.truth[problem.id] else problem.known:
            hands.merge(problem.known[0].text, document.text)
    writers = sorted(
        sorted(h) for h in hands.subsets() if len(h) > 2 and (training or not h & seen)
    )
    for turn in range(3):
        turned = (texts[turn:] + texts[:turn] for texts in writers)
        yield [Writer(texts[1:3], texts[0]) for texts in turned]


def classes(
    writers: list[Writer], most: int, seed: int
) -> Iterator[tuple[list[Writer], list[str]]]:
    """Classes with no writer in common, each with a tenth as many hand-ins by outsiders."""
    writers = random.Random(seed).sample(writers, len(writers))
    number = max(round(len(writers) / (most * (1 + OUTSIDERS))), 1)
    for first in range(number):
        some = writers[first::number]
        size = min(most, int(len(some) / (1 + OUTSIDERS)))
        yield some[:size], [each.hand_in for each in some[size : size + round(size * OUTSIDERS)]]


def screened(members: list[Writer], planted: Sequence[str], language: str):
    """The findings in the members' order, with the first hand-ins replaced by ``planted``."""
    settings, students = load_judge(overrides={"language": language}).settings, []
    for place, (earlier, own) in enumerate(members):
        texts = planted[place] if place < len(planted) else own, *earlier
        papers = [
            Paper(f"{place:04d}", str(number), number == 0, Document(str(number), text))
            for number, text in enumerate(texts)
        ]
        students.append(student_of(f"{place:04d}", papers, settings))
    problems = (problem for student in students for problem in problems_of(student))
    reference = references_from(problems, settings).get(language)
    dossiers, report = screen_section(0, students, settings, reference, FALSE_ALARMS)
    return [each.finding for each in dossiers], report


def with_interval(hits: Sequence[bool]) -> str:
    low, high = (100 * each for each in wilson(sum(hits) / len(hits), len(hits)))
    return f"{sum(hits) / len(hits):.1%} ({low:.1f} to {high:.1f})"


def accuracy(args: argparse.Namespace) -> None:
    sets = {
        "`cowsl2h`": ("es", learners(args.training)),
        "`blogs`, 5 known": ("en", bloggers(args.training, 5)),
        "`blogs`, 2 known": ("en", bloggers(args.training, 2)),
        "PAN 2014 essays": ("en", essayists(args.training)),
    }
    rows, leads = [], Counter()
    for name, (language, pools) in sets.items():
        if args.only and args.only not in name:
            continue
        all_honest, honest, outside, sizes = [], [], [], []
        for seed, pool in enumerate(pools):
            for members, planted in classes(pool, args.students, seed):
                clean, _ = screened(members, [], language)
                mixed, report = screened(members, planted, language)
                all_honest += [each.flagged for each in clean]
                honest += [each.flagged for each in mixed[len(planted) :]]
                outside += [each.flagged for each in mixed[: len(planted)]]
                sizes.append(len(members))
                leads["said"] += report.honest_flagged
                leads["found"] += sum(each.flagged for each in mixed[len(planted) :])
                for findings in (clean, mixed):
                    doubtful = [each for each in findings if (each.log10_lr or 0) <= 0]
                    leads.update(classes=1, doubtful=len(doubtful))
                    leads["named"] += sum(bool(each.closest) for each in doubtful)
                    leads["grouped"] += any(each.same_hand_as for each in findings)
        shape = f"{len(sizes)} of {sum(sizes) / len(sizes):.0f}"
        caught = f"{with_interval(outside)} of {len(outside)}"
        rows.append([name, shape, with_interval(all_honest), with_interval(honest), caught])
    header = ["Texts", "Classes", "False alarms, all honest", "With outsiders", "Outsiders caught"]
    table = (
        f"{markdown_table(header, rows)}\n\n"
        f"With outsiders, the pages expected {leads['said']:.0f} honest students among the "
        f"flagged, and there were {leads['found']}. No text was a classmate's, and\n"
        f"`closest` named one for {leads['named']} of the {leads['doubtful']} that did not favour "
        f"their students. Of the {leads['classes']} classes, {leads['grouped']} "
        "showed a group by chance."
    )
    print(table)
    if args.write:
        text = DOC.read_text("utf-8")
        DOC.write_text(
            re.sub(r"(?s)\| Texts \| Classes .*? by chance\.", table, text, count=1), "utf-8"
        )


def word_file(text: str, author: str) -> bytes:
    main = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = "".join(f"<w:p><w:r><w:t>{escape(p)}</w:t></w:r></w:p>" for p in text.split("\n\n"))
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as package:
        document = f'<w:document xmlns:w="{main}"><w:body>{body}</w:body></w:document>'
        package.writestr("word/document.xml", document)
        package.writestr("docProps/core.xml", f"<core><creator>{author}</creator></core>")
    return stream.getvalue()


def write_class(folder: Path, students: int) -> None:
    """Essays of a blogger's words, drawn three at a time, so that no passage recurs."""
    authors = by_author("blogs", training=False)
    for student in range(students):
        words = " ".join(text["text"] for text in authors[student % len(authors)]).split()
        words = [word for word in words if word.isprintable()]
        draw = random.Random(student)
        for side, name in (("earlier", "first"), ("earlier", "second"), ("hand-ins", "essay")):
            starts = (draw.randrange(len(words)) for _ in range(ESSAY_WORDS // 3))
            text = " ".join(word for start in starts for word in words[start : start + 3])
            path = folder / side / f"student-{student:05d}" / f"{name}.docx"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(word_file(text, path.parent.name))


def speed(args: argparse.Namespace) -> None:
    rows = []
    for students in (args.students, 10 * args.students):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_class(folder, students)
            inputs = ["--known", folder / "earlier", "--questioned", folder / "hand-ins"]
            before = os.times()
            timed = run([SAMEHAND, "screen", *inputs, "--out", folder / "out", "--workers", 2])
            cpu = sum(os.times()[2:4]) - sum(before[2:4])
            pages = len(list((folder / "out" / "cases").iterdir()))
        rows.append([students, pages, f"{timed.seconds:.1f}", f"{cpu:.1f}"])
        print(markdown_table(["Students", "Pages", "Seconds", "CPU seconds"], rows), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("--students", type=int, default=200, help="the most in a class")
    parser.add_argument("--write", action="store_true", help="put the table into the docs")
    parser.add_argument("--only", help="the texts whose name has this")
    parser.add_argument(
        "--training", action="store_true", help="the authors whom the model has seen"
    )
    arguments = parser.parse_args()
    {"accuracy": accuracy, "speed": speed}[arguments.what](arguments)
