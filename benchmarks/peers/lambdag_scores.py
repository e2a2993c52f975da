"""Prints lambdag's scores for the first N problems of a PAN folder, with all as the reference."""

import sys
from pathlib import Path

from lambdag import LambdaGMethod


def joined(folder: Path, pattern: str) -> str:
    # Its sentence splitter would end a sentence at every line break.
    return " ".join(
        w for p in sorted(folder.glob(pattern)) for w in p.read_text("utf-8-sig").split()
    )


folders = sorted(path for path in Path(sys.argv[1]).iterdir() if path.is_dir())
problems = [(joined(f, "known*"), f.name, joined(f, "unknown*"), f.name) for f in folders]
method = LambdaGMethod(
    basis="tokens",
    order=10,
    smoothing="kneser_ney",
    lowercasing=True,
    sentenize=True,
    num_references=30,
    calibration="square_root",
    random_seed=0,
)
scores = method.lambdag(
    problems[: int(sys.argv[2])], {name: [known] for known, name, *_ in problems}
)
for folder, score in zip(folders, scores, strict=False):
    print(folder.name, score)
