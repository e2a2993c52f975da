"""Measures the tables of docs/speed.md. Those of elapsed time need an otherwise idle machine.

    python benchmarks/speed.py [--write] [--rounds N] [--inputs DIR] TABLE ...

``peers`` needs ``--peer-python``, of a Python 3.12 environment with
bitig==0.3.1 and lambdag==0.2.0.
"""

import argparse
import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from corpora import corpus_path, markdown_table, texts_by_author
from scoring import publish
from timing import SAMEHAND, Command, run, side_by_side

from samehand.formats.inputs.truth import read_truth
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.evaluation.metrics import Answers

HERE = Path(__file__).resolve().parent
LAMBDAG_PROBLEMS = 3


@dataclass
class Bench:
    folder: Path
    options: argparse.Namespace

    def problems(self, count: int, words: int = 2000, corpus: str = "novels_de") -> Path:
        """Problems of two known texts and a questioned one, which are built once."""
        out = Path(self.options.inputs or self.folder, f"{Path(corpus).stem}-{count}x{words}")
        if not out.exists():
            shape = ["--count", count, "--known", 2, "--words", words]
            run([SAMEHAND, "problems", corpus_path(corpus), "--out", out, *shape])
        return out

    def verify(self, *arguments: object) -> Command:
        return [SAMEHAND, "verify", *arguments, "--out", self.folder / "out"]


def tfidf(bench: Bench) -> str:
    problems = bench.problems(400)
    script = [sys.executable, HERE / "peers/tfidf.py", problems]
    ours, theirs = side_by_side([bench.verify(problems), script], bench.options.rounds)
    ratio = ours.seconds / theirs.seconds
    row = [f"{ours.seconds:.1f} s", f"{theirs.seconds:.1f} s", f"{ratio:.2f}"]
    return markdown_table(["`verify`", "TF-IDF fit", "Ratio"], [row])


def short(bench: Bench) -> str:
    problems = bench.problems(10_000, 200, "everyday/blogs.jsonl")
    (ours,) = side_by_side([bench.verify(problems)], bench.options.rounds)
    row = [f"{ours.seconds:.1f} s", f"{10_000 / ours.seconds:.0f}"]
    return markdown_table(["`verify`", "Problems a second"], [row])


def startup(bench: Bench) -> str:
    case = sorted(bench.problems(50).glob("*/unknown.txt"))[0]
    known = sorted(case.parent.glob("known*"))
    commands = {
        "`samehand --help`": [SAMEHAND, "--help"],
        "One case of 6,000 words, with its report": [
            *(SAMEHAND, "verify", "--known", *known, "--questioned", case),
            *("--out", bench.folder / "case"),
        ],
    }
    times = side_by_side(list(commands.values()), bench.options.rounds)
    rows = [[name, f"{each.seconds:.2f} s"] for name, each in zip(commands, times, strict=True)]
    return markdown_table(["Command", "Time"], rows)


def peers(bench: Bench) -> str:
    if not bench.options.peer_python:
        sys.exit("Name the peers' interpreter with --peer-python.")
    problems, python = bench.problems(50), bench.options.peer_python
    ours = side_by_side([bench.verify(problems)], bench.options.rounds)[0].cpu_seconds / 50
    auc = json.loads((bench.folder / "out/summary.json").read_text())["overall"]["auc"]
    bitig = run([python, HERE / "peers/bitig_impostors.py", problems])
    truth = read_truth(LocalStorage(), str(problems / "truth.txt"))
    scores = dict(map(str.split, bitig.output.splitlines()))
    answers = Answers([truth[id] for id in scores], list(map(float, scores.values())))
    lambdag = run([python, HERE / "peers/lambdag_scores.py", problems, LAMBDAG_PROBLEMS])
    rows = [
        [name, count, f"{seconds:.2f} s", f"{seconds / ours:.0f}", its_auc]
        for name, count, seconds, its_auc in (
            ("samehand", 50, ours, auc),
            ("bitig 0.3.1, impostors", 50, bitig.cpu_seconds / 50, answers.report()["auc"]),
            ("lambdag 0.2.0", LAMBDAG_PROBLEMS, lambdag.cpu_seconds / LAMBDAG_PROBLEMS, None),
        )
    ]
    return markdown_table(["Verifier", "Problems", "CPU time a problem", "Ratio", "AUC"], rows)


def scaling(bench: Bench) -> str:
    rows = []
    for count in bench.options.sizes:
        found = run(bench.verify(bench.problems(count, 200), "--workers", 2), memory=True)
        rows.append([f"{count:,}", f"{found.cpu_seconds:.0f} s", f"{found.megabytes:,.0f} MB"])
    return markdown_table(["Problems", "CPU time", "Memory"], rows)


def length(bench: Bench) -> str:
    novels = [text.document.text for text in texts_by_author("novels_de")]
    sides = {"known.txt": "\n\n".join(novels[::2]), "unknown.txt": "\n\n".join(novels[1::2])}
    commands = {}
    for megabytes in (0.1, 1, 10):
        folder = bench.folder / f"long-{megabytes}/case"
        folder.mkdir(parents=True)
        for name, text in sides.items():
            (folder / name).write_text(text[: int(megabytes * 1e6)], "utf-8")
        commands[f"Two texts of {megabytes} MB"] = bench.verify(folder.parent)
    many = bench.folder / "many/case"
    many.mkdir(parents=True)
    for number, path in enumerate(sorted(bench.problems(400).glob("*/*.txt"))[:1001]):
        shutil.copy(path, many / (f"known{number}.txt" if number else "unknown.txt"))
    commands["1,000 known texts of 2,000 words"] = bench.verify(many.parent)
    times = side_by_side(list(commands.values()), bench.options.rounds)
    rows = [[name, f"{each.cpu_seconds:.1f} s"] for name, each in zip(commands, times, strict=True)]
    return markdown_table(["One problem", "CPU time"], rows)


def overhead(bench: Bench) -> str:
    rows = []
    for count, words in ((400, 2000), (2000, 200)):
        problems = bench.problems(count, words)
        loop = [sys.executable, HERE / "plain_loop.py", problems, bench.folder / "loop"]
        times = side_by_side([bench.verify(problems, "--workers", 1), loop], bench.options.rounds)
        answers = [(bench.folder / name / "answers.txt").read_bytes() for name in ("out", "loop")]
        if answers[0] != answers[1]:
            sys.exit("The plain loop gave other answers, so it is no fair yardstick.")
        beam, plain = (each.cpu_seconds for each in times)
        title = f"{count:,} of 3 × {words:,} words"
        rows.append([title, f"{plain:.1f} s", f"{beam:.1f} s", f"{beam / plain - 1:.0%}"])
    return markdown_table(["Problems", "Plain loop", "Beam, one worker", "Beam adds"], rows)


def main() -> None:
    every = tfidf, short, startup, peers, scaling, length, overhead
    tables = {table.__name__: table for table in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--write", action="store_true", help="also update docs/speed.md")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--inputs", metavar="DIR", help="keep the built problems here")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 50_000, 200_000])
    parser.add_argument("--peer-python", metavar="PATH")
    options = parser.parse_args()
    for name in options.tables:
        with tempfile.TemporaryDirectory() as folder:
            table = tables[name](Bench(Path(folder), options))
        publish("speed.md", name, table, write=options.write)


if __name__ == "__main__":
    main()
