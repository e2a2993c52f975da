"""The default method, ``hand``: adapts `stylometry.model` to the `Method` interface.

The scorer already allows for mismatches of genre, topic and formatting, so no warning here changes
its ratio. The two most serious warnings about the known texts make the verdict undecided.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import ONE_TEXT_DECIDES, SEVERAL_HANDS, Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.methods.vectors import (
    MAX_KNOWN_PARTS,
    MISFIT,
    MISFIT_PART,
    outlier_warning,
    part_names,
)
from samehand.stylometry.model.comparer import (
    MODEL_FOLDER,
    REFERENCE_KEY,
    Comparer,
    Comparison,
    StyleModel,
    reference_arrays,
    shipped_model,
)
from samehand.stylometry.model.counts import TALLIES, Counts, encode
from samehand.stylometry.model.scorer import MISMATCHES
from samehand.stylometry.model.views import FAMILIES

_SHARED_FORMATTING, _BY_ONE_AUTHOR = "mismatch.form", "mismatch.reference_authors"
_MIN_KNOWN_TEXTS = 3
"""Finding an outlier takes three known texts."""
_AGREEMENT, _INFLUENCE, _INFLUENCE_PART = "known.agreement", "known.lean", "known.lean_part"
_MIN_TEXTS_FOR_SEVERAL, _FEW_AUTHORS = 6, 8
# In log10 LR. Each has a false-alarm rate of a few per cent on the training authors.
_SEVERAL_BELOW, _OUTLIER_ABOVE, _INFLUENCE_ABOVE = -0.3, 0.55, 0.3

_MISMATCHES = {
    "mismatch.kinds": (
        "different kinds",
        "the questioned and the known texts are different kinds of writing, so a difference "
        "says little; known texts of the questioned text's kind would say more",
    ),
    "mismatch.subject": (
        "shared subject",
        "the texts are on one subject, which makes any two writers look alike, so a likeness "
        "counts for less; known texts on other subjects would say more",
    ),
    "mismatch.reference": (
        "unlike reference",
        "the {source}'s texts seem to be of another kind than these, so they count for little; "
        "texts of the same kind by other authors would say more",
    ),
}


class DefaultMethod(Method):
    """The shipped model. Its weighed figures are each family's contribution to the log10 LR.

    The shipped calibration just sums them. A fitted model may reweight them.
    """

    title = "Style"
    needs_reference = Need.OPTIONAL
    needs_language_model = Need.OPTIONAL
    uses_families = True
    has_own_views = True
    gives_own_ratio = True
    shared_key = REFERENCE_KEY
    calibration_file = MODEL_FOLDER / "calibration.json"

    def fingerprint(self) -> str:
        return shipped_model().digest

    def language_model(self, language: str) -> StyleModel:
        """Returns the shipped model, which covers every language."""
        return shipped_model()

    def fit(self, passages: Sequence[Passage], language: str) -> Arrays:
        return reference_arrays(encode([passage.text for passage in passages]))

    def encode(self, text: str, language: str, reference: Reference | None) -> Counts:
        """The text's counts, which depend on neither its language nor the reference."""
        return encode([text])

    def encode_all(
        self, texts: Sequence[str], language: str, reference: Reference | None
    ) -> list[Counts]:
        counts = encode(texts)
        return [counts[row] for row in range(len(texts))]

    def measure(self, case: Case) -> list[Figure]:
        """Returns each family's contribution to the log10 LR, and diagnostics."""
        return self.measure_all([case])[0]

    def measure_all(self, cases: Sequence[Case]) -> list[list[Figure]]:
        by_language = defaultdict(list)
        for case in cases:
            by_language[case.language].append(case)
        found = {
            case: figures
            for some in by_language.values()
            for case, figures in zip(some, self._measure_one_language(some), strict=True)
        }
        return [found[case] for case in cases]

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        tallies = np.vstack([counts.tallies for counts in self.encoded(case)])
        if figures[_SHARED_FORMATTING]:
            forms = shared_formatting(np.array([tallies[0], tallies[1:].sum(axis=0)]))
            yield Caution(
                "shared form",
                f"both sides are {' and '.join(forms)}, which counts for little; the texts as they "
                "were first typed would say more",
            )
        yield from mismatches(figures, case.source)
        yield from _known_text_warnings(case, figures)
        universal = case.language_models[self.name].background(case.language).universal
        yield from _reference_warnings(case, figures, universal)

    def overrules(self, figures: Figures) -> bool:
        """Whether the texts differ in a way that would mislead a plain similarity measure."""
        names = *_MISMATCHES, _BY_ONE_AUTHOR, _SHARED_FORMATTING
        return any(figures.get(name, 0) > 0 for name in names)

    def _measure_one_language(self, cases: Sequence[Case]) -> Iterator[list[Figure]]:
        first = cases[0]
        model = first.language_models[self.name]
        comparer = Comparer(first.language, first.reference, self.families, 0, model)
        counts = Counts.stack([each for case in cases for each in self.encoded(case)])
        starts = np.cumsum([0, *(len(case.samples) for case in cases)]).tolist()
        rows = list(map(range, starts, starts[1:]))

        sides = counts.pool([side for own in rows for side in (own[:1], own[1:])])
        own = np.repeat([case.own_passages for case in cases], 2, 0) if comparer.cohort else None
        profiles, asked = comparer.profiles(sides, own), np.arange(0, len(sides), 2)
        found = comparer.compare(profiles, profiles, (asked, asked + 1))

        # A report's trials vary only the questioned text, and nothing reads their warnings.
        checked = [() if case.original else own for case, own in zip(cases, rows, strict=True)]
        without_reference = Comparer(first.language, None, self.families, 0, model)
        for number, ratios in enumerate(_pairwise_ratios(without_reference, counts, checked)):
            figures = self._figures(Comparison(*(each[number] for each in found)))
            if comparer.reference and not comparer.cohort:
                figures.append(for_people(_BY_ONE_AUTHOR, 1))
            shared = shared_formatting(sides.tallies[2 * number : 2 * number + 2])
            figures.append(for_people(_SHARED_FORMATTING, bool(shared)))
            yield figures + _known_figures(ratios)

    def _figures(self, found: Comparison) -> list[Figure]:
        contributions = dict(zip(FAMILIES, found.contributions.tolist(), strict=True))
        cosines = dict(zip(FAMILIES, found.cosines.tolist(), strict=True))
        shown = {f"{name}.cosine": cosines[name] for name in self.families if name in contributions}
        shown |= {"ratio.least": found.least, "ratio.most": found.most}
        shown["ratio.unbounded"] = found.unbounded
        for name, value in zip(MISMATCHES, found.mismatches.tolist(), strict=True):
            if found.has_reference or not name.startswith("reference"):
                shown[f"mismatch.{name}"] = value
        weighed = [Figure(family, contributions.get(family, 0)) for family in self.families]
        return weighed + [for_people(name, value) for name, value in shown.items()]


def _pairwise_ratios(
    comparer: Comparer, counts: Counts, cases: Sequence[Sequence[int]]
) -> Iterator[np.ndarray | None]:
    """For each case with enough known texts, the log10 LR of each two of its texts.

    The questioned text comes first. Many known texts are pooled into a few parts.
    """
    groups: list[Sequence[int]] = []
    spans = []
    for rows in cases:
        count = min(len(rows) - 1, MAX_KNOWN_PARTS)
        if count < _MIN_KNOWN_TEXTS:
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


def _known_figures(ratios: Floats | None) -> list[Figure]:
    """Measures the known texts' consistency, from the matrix of pairwise log10 LRs.

    The questioned text is the first row. ``outlier`` is high for a known text that disagrees with
    the others while they agree with each other. ``influence`` is high for one that matches the
    questioned text while the other known texts match neither.
    """
    if ratios is None:
        return []
    asked, known = ratios[0, 1:], ratios[1:, 1:]
    count, sums = len(known), known.sum(axis=1)
    with_others, rest = sums / (count - 1), (sums.sum() - 2 * sums) / ((count - 1) * (count - 2))
    others = (asked.sum() - asked) / (count - 1)
    outlier, influence = (
        np.minimum(-with_others, rest),
        np.minimum(asked, -(with_others + others) / 2),
    )
    shown = {MISFIT: outlier.max(), MISFIT_PART: outlier.argmax()}
    shown |= {
        _INFLUENCE: influence.max(),
        _INFLUENCE_PART: influence.argmax(),
        _AGREEMENT: with_others.mean(),
    }
    return [for_people(name, value) for name, value in shown.items()]


def shared_formatting(tallies: Floats) -> list[str]:
    """Names the formatting quirks, such as all capitals, that every row of ``tallies`` shows."""
    count = dict(zip(TALLIES, tallies.T, strict=True))
    words, sentence_ends = count["words"] + 1e-3, count["sentence ends"]
    capitals, has_case = count["capitalised"] / words, count["cased words"] > words / 2
    mostly = np.minimum(sentence_ends, 0.6 * count["separators"])
    sentences, spaced_marks = sentence_ends + count["line ends"], count["marks after a space"]
    # In ordinary prose one word in ten begins with a capital, and one in twenty ends a sentence.
    forms = {
        "in one letter case": has_case & ((capitals < 0.008) | (capitals > 0.9)),
        "without punctuation": sentence_ends + count["line ends"] / 4 <= 0.008 * words,
        "tokenised, with a space before each mark": spaced_marks >= np.maximum(mostly, 3),
        "lists of points": count["bullets"] >= np.maximum(0.8 * sentences, 3) - 1,
    }
    return [name for name, found in forms.items() if found.all()]


def mismatches(figures: Figures, source: str) -> Iterator[Caution]:
    """A warning for each mismatch that the scorer noticed. ``source`` names the reference."""
    for name, (kind, text) in _MISMATCHES.items():
        if figures.get(name, 0) > 0:
            yield Caution(kind, text.format(source=source))


def _known_text_warnings(case: Case, figures: Figures) -> Iterator[Caution]:
    if len(case.known) >= _MIN_TEXTS_FOR_SEVERAL and figures.get(_AGREEMENT, 0) < _SEVERAL_BELOW:
        yield Caution(
            SEVERAL_HANDS,
            "the known texts are as unlike each other as texts by different people, so there is "
            "no verdict; give only texts that one person surely wrote",
        )
    elif figures.get(_INFLUENCE, 0) > _INFLUENCE_ABOVE:
        names, name = part_names(case, figures[_INFLUENCE_PART])
        yield Caution(
            ONE_TEXT_DECIDES,
            f"{names} is like the questioned text and unlike the other known texts, so there is "
            "no verdict; make sure who wrote it, or leave it out",
            name,
        )
        yield outlier_warning(case, figures[_INFLUENCE_PART])
    elif figures.get(MISFIT, 0) > _OUTLIER_ABOVE:
        yield outlier_warning(case, figures[MISFIT_PART])


def _reference_warnings(case: Case, figures: Figures, universal: bool) -> Iterator[Caution]:
    if case.reference and REFERENCE_KEY not in case.reference.fitted:
        yield Caution(
            "older reference",
            f"an earlier release counted the {case.source}'s texts, in features that only the "
            "other methods read; samehand fit would count them anew",
        )
    elif case.reference:
        if figures.get(_BY_ONE_AUTHOR, 0) > 0 or case.other_authors < _FEW_AUTHORS:
            yield Caution(
                "few hands",
                f"the {case.source}'s texts seem to be by one author or a few, so they count for "
                "little; texts by twenty or more other authors would say more",
            )
    elif universal:
        yield Caution(
            "no language model",
            f"nothing is known of how {case.language} is usually written, so the evidence is "
            "weaker; a reference would make up for that",
        )
    elif figures["mismatch.familiarity"] > 0:
        yield Caution(
            "unfamiliar kind of text",
            "these texts are unlike those that the model has met in their language, so what they "
            "share counts for less; a reference of their kind would make up for that",
        )
