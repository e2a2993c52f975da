"""Removes shared text and non-prose from each problem."""

from collections.abc import Iterator, Mapping

from apache_beam.pvalue import PCollection

from samehand.stylometry.core.records import Problem
from samehand.stylometry.verifier.own_prose import is_measurable, keep_own_prose
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.batching import flat_map_in_batches
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in


class KeepOwnProse(Stage):
    """Removes shared text and non-prose.

    In: normalized ``Problem``.
    Out: the same ``Problem``, each document with its own prose and a record of what went.

    ``reference`` is what `BuildReference` gives. It knows which passages recur across authors.
    """

    def __init__(self, settings: VerifierSettings, reference: Reference | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference

    def expand(self, problems: PCollection[Problem]) -> PCollection[Problem]:
        packed = as_side_input(self.reference)
        return problems | flat_map_in_batches(_keep, settings=self.settings, packed=packed)


def _keep(
    problem: Problem, settings: VerifierSettings, packed: Mapping[str, bytes]
) -> Iterator[Problem]:
    kept = keep_own_prose(problem, settings, cohort_in(packed, problem.language or ""))
    if not is_measurable(kept):
        count("problems_with_too_little_prose")
    yield kept
