"""Scores `samehand segment` on spliced texts, with no known author and no reference.

The authors are those whom no shipped figure was fitted on. ``--fitted`` scores the others instead,
on whom the constants of `change_points` are chosen: try another with ``--several-below``.
"""

import argparse
from collections import Counter
from collections.abc import Sequence

from collection_texts import ELTEC
from corpora import markdown_table
from scoring import publish
from splicing import Splice, splices

from samehand.pipeline import load_judge
from samehand.stylometry.core.records import Document
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.tasks.segmenting import change_points
from samehand.stylometry.tasks.segmenting.segmentation import Segmenter
from samehand.stylometry.verifier.in_process import PairVerifier
from samehand.stylometry.verifier.measuring import References

KINDS = {
    "English novels": ("novels_en",),
    "German novels": ("novels_de",),
    "Novels in six more languages": ELTEC,
    "Blogs": ("blogs",),
    "Reuters": ("reuters",),
    "Polish fan fiction": ("pan18:pl",),
    "French fan fiction and plays": ("pan18:fr", "drama_fr"),
    "Japanese prose": ("aozora",),
}
ALSO_WITHOUT_BACKGROUND = "Novels in six more languages", *list(KINDS)[-3:]
JUDGE = load_judge()
_WITHIN = 150


class WithoutBackground(PairVerifier):
    """Only the model is kept from knowing the language. Its texts are cleaned as usual."""

    @property
    def comparer(self) -> Comparer:
        # ISO 639 keeps this code for local use.
        return Comparer("qaa")


def joins_in(splice: Splice, kind: type[PairVerifier]) -> list[int]:
    segmenter = Segmenter("", Document("", splice.text), kind(JUDGE, References(), splice.language))
    return [start for start, _, _ in segmenter.spans()[1:]]


def tally(
    sources: Sequence[str], kind: type[PairVerifier], held_out: bool, count: int
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for source in sources:
        for splice in splices(source, held_out, -(-count // len(sources)), one_hand=False):
            reported = joins_in(splice, kind)
            # Reported joins are 300 words apart, so a true one has hardly ever two.
            found = sum(any(abs(at - true) <= _WITHIN for at in reported) for true in splice.joins)
            counts.update(true=len(splice.joins), reported=len(reported), found=found)
        for splice in splices(source, held_out, -(-count // len(sources)), one_hand=True):
            counts.update(whole=1, split=int(bool(joins_in(splice, kind))))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=12, help="of each kind, for each question")
    parser.add_argument("--fitted", action="store_true")
    parser.add_argument("--several-below", type=float, default=change_points.SEVERAL_BELOW)
    parser.add_argument("--write", action="store_true", help="also update docs/collections.md")
    args = parser.parse_args()
    change_points.SEVERAL_BELOW = args.several_below
    counted: dict[str, Counter[str]] = {}
    for names, kind, suffix in (
        (KINDS, PairVerifier, ""),
        (ALSO_WITHOUT_BACKGROUND, WithoutBackground, ", no background"),
    ):
        some = {name: tally(KINDS[name], kind, not args.fitted, args.texts) for name in names}
        some["All"] = sum(some.values(), Counter())
        counted |= {name + suffix: counts for name, counts in some.items()}
    shares = (("found", "true"), ("found", "reported"), ("split", "whole"))
    rows = [
        [kind, *(f"{n[a] / max(n[b], 1):.0%} ({n[a]} of {n[b]})" for a, b in shares)]
        for kind, n in counted.items()
        if n  # A small corpus may have no two authors on this side of the split.
    ]
    table = markdown_table(["Texts", "Joins found", "Reported joins true", "One hand split"], rows)
    publish("collections.md", "segments", table, write=args.write)


if __name__ == "__main__":
    main()
