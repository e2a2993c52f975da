"""The tables of docs/speed.md. Run it on an otherwise idle machine.

    python benchmarks/speed.py [--write] [--rounds N] [--peer-python PATH] TABLE ...

``bitig`` and ``lambdag`` need a Python 3.12 environment with bitig==0.3.1 and lambdag==0.2.0.
``scaling`` takes ``--earlier``, the ``samehand`` program of another release, to run beside this.
"""

import argparse
import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import counting_speed
from corpora import corpus_path, markdown_table, texts_by_author
from scoring import publish
from timing import SAMEHAND, Command, run, side_by_side

from samehand.formats.inputs.truth import read_truth
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.evaluation.metrics import Answers

HERE = Path(__file__).resolve().parent


@dataclass
class Bench:
    folder: Path
    rounds: int
    peer_python: str | None
    earlier: str | None

    def problems(self, count: int, known: int = 2, words: int = 2000) -> Path:
        out = self.folder / f"{count}x{known}x{words}"
        if not out.exists():
            shape = ["--count", count, "--known", known, "--words", words]
            run([SAMEHAND, "problems", corpus_path("novels_de"), "--out", out, *shape])
        return out

    def verify(self, *arguments: object) -> Command:
        return [SAMEHAND, "verify", *arguments, "--out", self.folder / "out"]


def tfidf(bench: Bench) -> str:
    rows = []
    for title, problems in (
        ("400 problems from `novels_de`", bench.problems(400)),
        ("`pan14/en_novels/test`, texts recurring", corpus_path("pan14/en_novels/test")),
    ):
        script = [sys.executable, HERE / "peers/tfidf.py", problems]
        ours, theirs = side_by_side(
            {"": bench.verify(problems), "t": script}, bench.rounds
        ).values()
        rows.append([title, f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}"])
    return markdown_table(["Input", "`verify`", "TF-IDF fit", "Ratio"], rows)


def bitig(bench: Bench) -> str:
    return _against_peer(bench, "bitig_impostors.py", (50, 100), bench.rounds)


def lambdag(bench: Bench) -> str:
    return _against_peer(bench, "lambdag_scores.py", (50,), rounds=1)


def _against_peer(bench: Bench, script: str, counts: tuple[int, ...], rounds: int) -> str:
    if not bench.peer_python:
        sys.exit("Name the peers' interpreter with --peer-python.")
    rows = []
    for count in counts:
        problems = bench.problems(count)
        verify, peer = bench.verify(problems), [bench.peer_python, HERE / "peers" / script]
        # A peer takes minutes, so ours runs twice before and after each of its runs.
        own, runs = [run(verify), run(verify)], []
        for _ in range(rounds):
            runs.append(run([*peer, problems]))
            own += [run(verify), run(verify)]
        ours, theirs = (median(each.seconds for each in side) / count for side in (own, runs))
        auc = json.loads((bench.folder / "out/summary.json").read_text())["overall"]["auc"]
        truth = read_truth(LocalStorage(), str(problems / "truth.txt"))
        scores = dict(map(str.split, runs[0].output.splitlines()))
        answers = Answers([truth[id] for id in scores], list(map(float, scores.values())))
        times = f"{theirs:.2f} s", answers.report()["auc"], f"{ours:.3f} s", auc
        rows.append([count, *times, f"{theirs / ours:.0f}"])
    header = ["Problems", "Its time a problem", "Its AUC", "Ours", "Our AUC", "Ratio"]
    return markdown_table(header, rows)


def counting(bench: Bench) -> str:
    texts = [path.read_text("utf-8") for path in sorted(bench.problems(400).glob("*/*.txt"))]
    texts = [" ".join(text.split()) for text in texts]
    rows = []
    for title, views in (
        ("Character 3-grams, words and word pairs", tuple(counting_speed.VIEWS)),
        ("Character 3-grams alone", ("characters_3",)),
        ("Words and word pairs alone", ("words", "word_pairs")),
    ):
        ours, theirs = counting_speed.seconds(texts, views, bench.rounds)
        rows.append([title, f"{ours:.2f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}"])
    return markdown_table(["Features", "Ours", "CountVectorizer", "Ratio"], rows)


def scaling(bench: Bench) -> str:
    rows, before = [], None
    for count in (500, 5000, 50_000):
        _, *arguments = bench.verify(bench.problems(count, 3, 400))
        programs = [SAMEHAND, *([bench.earlier] if bench.earlier else [])]
        rounds = bench.rounds if count < 50_000 else 1
        turns = [[run([each, *arguments], memory=True) for each in programs] for _ in range(rounds)]
        (seconds, megabytes), *earlier = (
            (median(each.seconds for each in side), max(each.megabytes for each in side))
            for side in zip(*turns, strict=True)
        )
        growth = f"{seconds / before:.1f}" if before else None
        beside = [f"{time:.1f} s, {memory:,.0f} MB" for time, memory in earlier] or [None]
        rows.append([f"{count:,}", f"{seconds:.1f} s", growth, f"{megabytes:,.0f} MB", *beside])
        before = seconds
    return markdown_table(["Problems", "Time", "Growth", "Memory", "The earlier release"], rows)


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
    times = side_by_side(commands, bench.rounds)
    return markdown_table(["One problem", "Time"], [[k, f"{t:.1f} s"] for k, t in times.items()])


def overhead(bench: Bench) -> str:
    rows = []
    for title, problems in (
        ("400 of 3 × 2,000 words", bench.problems(400)),
        ("5,000 of 4 × 400 words", bench.problems(5000, 3, 400)),
    ):
        loop = [sys.executable, HERE / "plain_loop.py", problems, bench.folder / "loop"]
        commands = {"": bench.verify(problems, "--workers", 1), "loop": loop}
        beam, plain = side_by_side(commands, bench.rounds).values()
        answers = [(bench.folder / name / "answers.txt").read_bytes() for name in ("out", "loop")]
        if answers[0] != answers[1]:
            sys.exit("The plain loop gave other answers, so it is no fair yardstick.")
        rows.append([title, f"{plain:.1f} s", f"{beam:.1f} s", f"{beam / plain - 1:.0%}"])
    return markdown_table(["Problems", "Plain loop", "Beam, one worker", "Beam adds"], rows)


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
    times = side_by_side(commands, bench.rounds)
    return markdown_table(["Command", "Time"], [[k, f"{t:.2f} s"] for k, t in times.items()])


def main() -> None:
    every = tfidf, bitig, lambdag, counting, scaling, length, overhead, startup
    tables = {table.__name__: table for table in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--write", action="store_true", help="also update docs/speed.md")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer-python", metavar="PATH")
    parser.add_argument("--earlier", metavar="PATH")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), args.rounds, args.peer_python, args.earlier)
        for name in args.tables:
            publish("speed.md", name, tables[name](bench), write=args.write)


if __name__ == "__main__":
    main()
