"""Takes out of each problem what its authors did not write, and what is not prose."""

from collections.abc import Mapping

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.stylometry.core.records import Problem
from samehand.stylometry.verifier.own_prose import is_measurable, keep_own_prose
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in


class KeepOwnProse(Stage):
    """Leaves out shared text, and what is not prose.

    In: normalized ``Problem``.
    Out: the same ``Problem``, each document with its own prose and a record of what went.

    ``reference`` is what `BuildReference` gives. It knows which passages recur across authors.
    """

    def __init__(self, settings: VerifierSettings, reference: Reference | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference

    def expand(self, problems: PCollection[Problem]) -> PCollection[Problem]:
        return problems | beam.Map(_keep, self.settings, as_side_input(self.reference))


def _keep(problem: Problem, settings: VerifierSettings, packed: Mapping[str, bytes]) -> Problem:
    kept = keep_own_prose(problem, settings, cohort_in(packed, problem.language or ""))
    if not is_measurable(kept):
        count("problems_with_too_little_prose")
    return kept
