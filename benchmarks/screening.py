"""How many false alarms a screening raises, how many outsiders it catches, and how long it takes.

python benchmarks/screening.py accuracy [--training] [--write] [--students N]
python benchmarks/screening.py speed
"""

import argparse
import io
import json
import os
import random
import re
import sys
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from corpora import corpus_path, markdown_table, problem_set
from scipy.cluster.hierarchy import DisjointSet
from timing import SAMEHAND, run

from samehand.pipeline.config.options import load_judge
from samehand.stylometry.core.records import Document
from samehand.stylometry.evaluation.metrics import wilson
from samehand.stylometry.tasks.screening.records import Finding, Paper
from samehand.stylometry.tasks.screening.section import screen_section
from samehand.stylometry.tasks.screening.students import problems_of, student_of
from samehand.stylometry.training.corpus import is_held_out
from samehand.stylometry.verifier.in_process import references_from

DOC = Path(__file__).parents[1] / "docs" / "screening.md"
FALSE_ALARMS, OUTSIDERS, DRAWS, GHOSTED = 0.05, 0.1, 3, 3
PROMPTS = ("special", "terrible", "vacation", "famous", "yourself", "beautiful")
ESSAY_WORDS = 750


class Writer(NamedTuple):
    earlier: Sequence[str]
    hand_in: str


class Class(NamedTuple):
    members: list[Writer]
    outsiders: list[Writer]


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
    """Each of a blogger's first posts is the hand-in in turn."""
    authors = [
        [t["text"] for t in texts] for texts in by_author("blogs", training) if len(texts) > 5
    ]
    for turn in range(DRAWS):
        turned = (posts[turn:] + posts[:turn] for posts in authors[:330])
        yield [Writer(posts[1 : 1 + known], posts[0]) for posts in turned]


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
    for turn in range(DRAWS):
        turned = (texts[turn:] + texts[:turn] for texts in writers)
        yield [Writer(texts[1:3], texts[0]) for texts in turned]


def classes(pools: Iterable[list[Writer]], most: int) -> Iterator[Class]:
    """Deals each pool into classes with no writer in common, and a tenth as many outsiders."""
    for seed, pool in enumerate(pools):
        writers = random.Random(seed).sample(pool, len(pool))
        number = max(round(len(writers) / (most * (1 + OUTSIDERS))), 1)
        for first in range(number):
            some = writers[first::number]
            size = min(most, int(len(some) / (1 + OUTSIDERS)))
            yield Class(some[:size], some[size : size + round(size * OUTSIDERS)])


def corpora(args: argparse.Namespace) -> Iterator[tuple[str, str, list[Class]]]:
    """Each corpus's name, language and classes."""
    for name, language, pools in (
        ("`cowsl2h`", "es", learners(args.training)),
        ("`blogs`, 5 known", "en", bloggers(args.training, 5)),
        ("`blogs`, 2 known", "en", bloggers(args.training, 2)),
        ("PAN 2014 essays", "en", essayists(args.training)),
    ):
        if args.only in name:
            yield name, language, list(classes(pools, args.students))


def planted(members: list[Writer], texts: Sequence[str]) -> list[Writer]:
    """The members, with the first hand-ins replaced by ``texts``."""
    replaced = [each._replace(hand_in=text) for each, text in zip(members, texts, strict=False)]
    return replaced + members[len(texts) :]


def screened(members: list[Writer], language: str):
    """The findings in the members' order, and the report on the class."""
    settings, students = load_judge(overrides={"language": language}).settings, []
    for place, (earlier, hand_in) in enumerate(members):
        papers = [
            Paper(f"{place:04d}", str(number), number == 0, Document(str(number), text))
            for number, text in enumerate((hand_in, *earlier))
        ]
        students.append(student_of(f"{place:04d}", papers, settings))
    problems = (problem for student in students for problem in problems_of(student))
    reference = references_from(problems, settings).get(language)
    dossiers, report = screen_section(0, students, settings, reference, FALSE_ALARMS)
    return [each.finding for each in dossiers], report


def with_interval(hits: Sequence[bool]) -> str:
    low, high = (100 * each for each in wilson(sum(hits) / len(hits), len(hits)))
    return f"{sum(hits) / len(hits):.1%} ({low:.1f} to {high:.1f})"


def rates(found: list[Class], flags: list[list[bool]]) -> list[str]:
    """``flags`` are those of the honest classes, and then of the same classes with outsiders."""
    all_honest, honest, outside = [], [], []
    for each, clean, mixed in zip(found, flags, flags[len(found) :], strict=False):
        all_honest += clean
        honest += mixed[len(each.outsiders) :]
        outside += mixed[: len(each.outsiders)]
    caught = f"{sum(outside)} of {len(outside)}"
    return [with_interval(all_honest), with_interval(honest), caught, str(sum(honest))]


def accuracy(args: argparse.Namespace) -> None:
    rows, lead_rows = [], []
    for name, language, found in corpora(args):
        honest = [each.members for each in found]
        mixed = [planted(members, [w.hand_in for w in others]) for members, others in found]
        results = [screened(members, language) for members in (*honest, *mixed)]
        flags = [[each.flagged for each in findings] for findings, _ in results]
        expected = sum(report.honest_flagged for _, report in results[len(found) :])
        shape = f"{len(found)} of {sum(map(len, honest)) / len(found):.0f}"
        *cells, wrongly = rates(found, flags)
        rows.append([name, shape, *cells, f"{expected:.0f}; {wrongly}"])
        clean = [findings for findings, _ in results[: len(found)]]
        lead_rows.append([name, *leads(found, clean, language)])
        print(rows[-1], lead_rows[-1], sep="\n", file=sys.stderr)
    header = ["Texts", "Classes", "False alarms, all honest", "With outsiders"]
    header += ["Outsiders caught", "Honest among the flagged: expected; found"]
    publish(markdown_table(header, rows), args.write)
    header = [
        "Texts",
        "Exchanged: the writer is named",
        "Ratio of 1 or less: a wrong classmate is named",
    ]
    header += ["Ghostwritten: flagged", "Grouped", "Honest classes with a group"]
    publish(markdown_table(header, lead_rows), args.write)


def with_ghost(members: list[Writer], outsiders: list[Writer]) -> tuple[list[Writer], int]:
    """One outsider writes for the first few students, and the next two swap their hand-ins."""
    ghost = max(outsiders, key=lambda each: len(each.earlier))
    ghosted = [ghost.hand_in, *ghost.earlier][:GHOSTED]
    one, other = members[len(ghosted) : len(ghosted) + 2]
    return planted(members, [*ghosted, other.hand_in, one.hand_in]), len(ghosted)


def leads(found: list[Class], clean: list[list[Finding]], language: str) -> list[str]:
    """How often ``closest`` and the groups are right. ``clean`` is of the honest classes."""
    counts = Counter()
    for each, honest in zip(found, clean, strict=True):
        members, ghosted = with_ghost(*each)
        mixed, _ = screened(members, language)
        names = [finding.author for finding in mixed]
        one, other = names[ghosted : ghosted + 2]
        for findings, writers in ((honest, {}), (mixed, {one: other, other: one})):
            for finding in findings:
                counts["doubtful"] += (finding.log10_lr or 0) <= 0
                if finding.closest:
                    is_right = finding.closest == writers.get(finding.author)
                    counts["right" if is_right else "wrong"] += 1
        for finding in mixed[:ghosted]:
            is_grouped = bool(set(finding.same_hand_as) & set(names[:ghosted]))
            counts.update(ghosted=1, grouped=is_grouped, flagged=finding.flagged)
        counts["chance groups"] += any(finding.same_hand_as for finding in honest)
    return [
        f"{counts['right']} of {2 * len(found)}",
        f"{counts['wrong']} of {counts['doubtful']}",
        f"{counts['flagged']} of {counts['ghosted']}",
        f"{counts['grouped']} of {counts['ghosted']}",
        f"{counts['chance groups']} of {len(found)}",
    ]


def publish(table: str, write: bool) -> None:
    print(table)
    if write:
        old = re.escape(table.partition("\n")[0]) + r"(\n\|.*)*"
        DOC.write_text(re.sub(old, lambda _: table, DOC.read_text("utf-8")), "utf-8")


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
    for students in (200, 2000):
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
    parser.add_argument("--students", type=int, default=80, help="the most in a class")
    parser.add_argument("--write", action="store_true", help="put the table into the docs")
    parser.add_argument("--only", default="", help="the texts whose name has this")
    parser.add_argument(
        "--training", action="store_true", help="the authors whom the model has seen"
    )
    arguments = parser.parse_args()
    {"accuracy": accuracy, "speed": speed}[arguments.what](arguments)
