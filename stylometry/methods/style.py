"""The default method, ``hand``: adapts `stylometry.model` to the `Method` interface."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.methods import style_warnings
from samehand.stylometry.model.comparer import KEY, Comparer, Comparison, reference_arrays
from samehand.stylometry.model.counts import Counts, encode
from samehand.stylometry.model.scorer import DOUBTS
from samehand.stylometry.model.shipped import FOLDER, StyleModel, shipped_model
from samehand.stylometry.model.views import FAMILIES
from samehand.stylometry.reference.vectors import MAX_KNOWN_PARTS


class LearntStyle(Method):
    """The shipped model. Its weighed figures are each family's share of the log10 LR.

    The shipped calibration just sums them. A fitted model may reweight them.
    """

    title = "Style"
    needs_reference = Need.OPTIONAL
    needs_language_model = Need.OPTIONAL
    uses_families = True
    has_own_views = True
    gives_own_ratio = True
    shared_key = KEY
    calibration_file = FOLDER / "calibration.json"

    def fingerprint(self) -> str:
        """Returns the shipped model's hash."""
        return shipped_model().digest

    def language_model(self, language: str) -> StyleModel:
        """Returns the shipped model, which covers every language."""
        return shipped_model()

    def fit(self, passages: Sequence[Passage], language: str) -> Arrays:
        """The passages' counts."""
        return reference_arrays(encode([passage.text for passage in passages]))

    def encode(self, text: str, language: str, reference: Reference | None) -> Counts:
        """The text's counts, which depend on neither its language nor the reference."""
        return encode([text])

    def encode_all(
        self, texts: Sequence[str], language: str, reference: Reference | None
    ) -> list[Counts]:
        """The counts of each text, made in one batch."""
        counts = encode(texts)
        return [counts[row] for row in range(len(texts))]

    def measure(self, case: Case) -> list[Figure]:
        """Returns each family's share of the log10 LR, and diagnostics."""
        return self.measure_all([case])[0]

    def measure_all(self, cases: Sequence[Case]) -> list[list[Figure]]:
        """The figures of several cases that share a reference."""
        by_language = defaultdict(list)
        for case in cases:
            by_language[case.language].append(case)
        found = {
            case: figures
            for some in by_language.values()
            for case, figures in zip(some, self._measured(some), strict=True)
        }
        return [found[case] for case in cases]

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        """Warns of conditions that weaken the evidence."""
        tallies = np.vstack([counts.tallies for counts in self.encoded(case)])
        universal = case.language_models[self.name].background(case.language).universal
        return style_warnings.about(case, figures, tallies, universal)

    def overrules(self, figures: Figures) -> bool:
        """Whether the model detects a mismatch, in which case the ensemble is skipped."""
        return style_warnings.has_mismatch(figures)

    def _measured(self, cases: Sequence[Case]) -> Iterator[list[Figure]]:
        first = cases[0]
        settings = self.families, 0, first.language_models[self.name]
        comparer = Comparer(first.language, first.reference, *settings)
        counts = Counts.stack([each for case in cases for each in self.encoded(case)])
        starts = np.cumsum([0, *(len(case.samples) for case in cases)]).tolist()
        rows = list(map(range, starts, starts[1:]))

        sides = counts.pool([side for own in rows for side in (own[:1], own[1:])])
        own = np.repeat([case.own_passages for case in cases], 2, 0) if comparer.cohort else None
        profiles, asked = comparer.profiles(sides, own), np.arange(0, len(sides), 2)
        found = comparer.compare(profiles, profiles, (asked, asked + 1))

        # A report's trials vary only the questioned text, and nothing reads their warnings.
        checked = [() if case.original else own for case, own in zip(cases, rows, strict=True)]
        among = _among_texts(Comparer(first.language, None, *settings), counts, checked)
        for number, ratios in enumerate(among):
            figures = self._figures(Comparison(*(each[number] for each in found)))
            if comparer.reference and not comparer.cohort:
                figures.append(for_people(style_warnings.BY_ONE_AUTHOR, 1))
            shared = style_warnings.shared_forms(sides.tallies[2 * number : 2 * number + 2])
            figures.append(for_people(style_warnings.SHARED_FORM, bool(shared)))
            yield figures + style_warnings.known_figures(ratios)

    def _figures(self, found: Comparison) -> list[Figure]:
        shares = dict(zip(FAMILIES, found.shares.tolist(), strict=True))
        likeness = dict(zip(FAMILIES, found.likeness.tolist(), strict=True))
        shown = {
            f"{family}.cosine": likeness[family] for family in self.families if family in shares
        }
        shown |= {"ratio.least": found.least, "ratio.most": found.most}
        shown["ratio.unbounded"] = found.unbounded
        for name, value in zip(DOUBTS, found.doubts.tolist(), strict=True):
            if found.has_reference or not name.startswith("reference"):
                shown[f"mismatch.{name}"] = value
        weighed = [Figure(family, shares.get(family, 0)) for family in self.families]
        return weighed + [for_people(name, value) for name, value in shown.items()]


def _among_texts(
    comparer: Comparer, counts: Counts, cases: Sequence[Sequence[int]]
) -> Iterator[np.ndarray | None]:
    """For each case with enough known texts, the log10 LR of each two of its texts.

    The questioned text comes first. Many known texts are pooled into a few parts.
    """
    groups: list[Sequence[int]] = []
    spans = []
    for rows in cases:
        count = min(len(rows) - 1, MAX_KNOWN_PARTS)
        if count < style_warnings.MIN_KNOWN_TEXTS:
            spans.append(range(0))
        else:
            spans.append(range(len(groups), len(groups) + count + 1))
            groups += [rows[:1], *(rows[1 + part :: count] for part in range(count))]
    if groups:
        profiles = comparer.profiles(counts.pool(groups))
        first, second = np.array([pair for span in spans for pair in combinations(span, 2)]).T
        ratios = np.zeros((len(groups), len(groups)))
        ratios[first, second] = comparer.compare(profiles, profiles, (first, second)).log10_lr
        ratios += ratios.T
    return (ratios[np.ix_(span, span)] if span else None for span in spans)
