"""How many false alarms a screening raises, how many outsiders it catches, and how long it takes.

python benchmarks/screening.py accuracy [--training] [--outsiders SHARE] [--students N]
python benchmarks/screening.py speed [--students N]
"""

import argparse
import io
import os
import random
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from corpora import markdown_table, problem_set
from everyday.sources import fitted_on, held_out
from scipy.cluster.hierarchy import DisjointSet
from timing import SAMEHAND, run

from samehand.pipeline.config.choices import load_judge
from samehand.stylometry.core.records import Document
from samehand.stylometry.evaluation.shares import wilson
from samehand.stylometry.screening.records import Paper
from samehand.stylometry.screening.section import Screening, screen_section
from samehand.stylometry.screening.students import student_of
from samehand.stylometry.verifier.measuring import References

FALSE_ALARMS = 0.05
PROMPTS = ("special", "terrible", "vacation", "famous", "yourself", "beautiful")
ESSAY_WORDS = 750


class Writer(NamedTuple):
    earlier: Sequence[str]
    hand_in: str


def by_author(source: str, training: bool) -> list[list]:
    found = defaultdict(list)
    for text in fitted_on()[source] if training else held_out(source):
        found[text.author].append(text)
    return list(found.values())


def learners(training: bool) -> Iterator[list[Writer]]:
    """A class for each prompt. The earlier work is on the other prompts."""
    for prompt in PROMPTS:
        writers = []
        for texts in by_author("cowsl2h", training):
            on_it = [text.text for text in texts if text.topic == prompt]
            earlier = [text.text for text in texts if text.topic != prompt]
            if on_it and earlier:
                writers.append(Writer(earlier, on_it[0]))
        yield writers


def bloggers(training: bool, known: int) -> Iterator[list[Writer]]:
    """A blogger's first post is the hand-in."""
    authors = [[t.text for t in texts] for texts in by_author("blogs", training) if len(texts) > 5]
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
    writers: list[Writer], most: int, outsiders: float, seed: int
) -> Iterator[tuple[list[Writer], set[int]]]:
    """Classes with no writer in common, each with the places of the hand-ins by outsiders."""
    writers = random.Random(seed).sample(writers, len(writers))
    number = max(round(len(writers) / (most * (1 + outsiders))), 1)
    for first in range(number):
        some = writers[first::number]
        size = min(most, int(len(some) / (1 + outsiders)))
        members, others = some[:size], some[size : size + round(size * outsiders)]
        for place, outsider in enumerate(others):
            members[place] = members[place]._replace(hand_in=outsider.hand_in)
        yield members, set(range(len(others)))


def screened(members: list[Writer], language: str):
    judge = load_judge(overrides={"language": language})
    students = []
    for place, writer in enumerate(members):
        papers = [
            Paper(str(place), str(number), number == 0, Document(str(number), text))
            for number, text in enumerate((writer.hand_in, *writer.earlier))
        ]
        students.append(student_of(str(place), papers, judge.settings))
    return screen_section(0, students, Screening(judge, FALSE_ALARMS), References())


def with_interval(hits: Sequence[bool]) -> str:
    if not hits:
        return "–"
    low, high = wilson(sum(hits) / len(hits), len(hits))
    return f"{sum(hits) / len(hits):.1%} ({low:.1%} to {high:.1%}) of {len(hits):,}"


def accuracy(args: argparse.Namespace) -> None:
    sets = {
        "cowsl2h": ("es", learners(args.training)),
        "blogs, 5 known": ("en", bloggers(args.training, 5)),
        "blogs, 2 known": ("en", bloggers(args.training, 2)),
        "PAN 2014 essays, 2 known": ("en", essayists(args.training)),
    }
    rows = []
    for name, (language, pools) in sets.items():
        if args.only and not name.startswith(args.only):
            continue
        honest, outside, swaps, sizes, expected, groups = [], [], [], [], 0.0, 0
        for seed, pool in enumerate(pools):
            for members, replaced in classes(pool, args.students, args.outsiders, seed):
                dossiers, report = screened(members, language)
                for finding in (each.finding for each in dossiers):
                    (outside if int(finding.author) in replaced else honest).append(finding.flagged)
                swaps.append(report.swaps_caught / report.swaps)
                sizes.append(len(members))
                expected += report.honest_flagged
                groups += any(each.finding.same_hand_as for each in dossiers)
        shape = f"{len(sizes)} of {sum(sizes) / len(sizes):.0f}"
        said = f"{sum(swaps) / len(swaps):.0%}", f"{expected:.0f}; {sum(honest)}", groups
        rows.append([name, shape, with_interval(honest), with_interval(outside), *said])
    header = ["Texts", "Classes", "False alarms", "Outsiders caught", "Swaps caught"]
    print(markdown_table([*header, "Honest flagged: said; found", "Classes with a group"], rows))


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
        words = " ".join(text.text for text in authors[student % len(authors)]).split()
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
    parser.add_argument("--outsiders", type=float, default=0.1, help="their share of the hand-ins")
    parser.add_argument("--only", help="the texts whose name begins so")
    parser.add_argument(
        "--training", action="store_true", help="the authors whom the language models have seen"
    )
    arguments = parser.parse_args()
    {"accuracy": accuracy, "speed": speed}[arguments.what](arguments)
