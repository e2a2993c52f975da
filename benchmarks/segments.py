"""Scores `samehand segment` on spliced texts, with no known author and no reference.

The authors are those whom no shipped figure was fitted on. ``--fitted`` scores the others instead.
"""

import argparse
from collections import Counter
from collections.abc import Sequence

from collection_texts import ELTEC
from corpora import markdown_table
from splicing import Splice, splices

from samehand.pipeline import load_judge
from samehand.stylometry.core.records import Document
from samehand.stylometry.segmenting.segmentation import Segmenter
from samehand.stylometry.segmenting.weighing import Weigher
from samehand.stylometry.verifier.measuring import References

KINDS = {
    "English novels": ("novels_en",),
    "German novels": ("novels_de",),
    "Novels in six more languages": ELTEC,
    "Blogs": ("blogs",),
    "Reuters": ("reuters",),
}
JUDGE = load_judge()
_WITHIN = 150


def joins_in(splice: Splice) -> list[int]:
    weigher = Weigher(JUDGE, References(), splice.language)
    return [start for start, _, _ in Segmenter("", Document("", splice.text), weigher).spans()[1:]]


def tally(sources: Sequence[str], held_out: bool, count: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for source in sources:
        for splice in splices(source, held_out, -(-count // len(sources)), one_hand=False):
            reported = joins_in(splice)
            # Reported joins are 300 words apart, so a true one has hardly ever two.
            found = sum(any(abs(at - true) <= _WITHIN for at in reported) for true in splice.joins)
            counts.update(true=len(splice.joins), reported=len(reported), found=found)
        for splice in splices(source, held_out, -(-count // len(sources)), one_hand=True):
            counts.update(whole=1, split=int(bool(joins_in(splice))))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=24, help="of each kind, for each question")
    parser.add_argument("--fitted", action="store_true")
    args = parser.parse_args()
    counted = {kind: tally(some, not args.fitted, args.texts) for kind, some in KINDS.items()}
    counted["All"] = sum(counted.values(), Counter())
    shares = (("found", "true"), ("found", "reported"), ("split", "whole"))
    rows = [
        [kind, *(f"{n[a] / max(n[b], 1):.0%} ({n[a]} of {n[b]})" for a, b in shares)]
        for kind, n in counted.items()
    ]
    print(markdown_table(["Texts", "Joins found", "Reported joins true", "One hand split"], rows))


if __name__ == "__main__":
    main()
