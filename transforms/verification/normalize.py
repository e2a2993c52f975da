"""Cleaning and language."""

from typing import Any

import apache_beam as beam

from samehand.stylometry.core.records import Problem
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import PROBLEM_FAULTS, failure, routed, split


class Normalize(beam.PTransform):
    """``Problem`` in; out come two PCollections, of cleaned ``Problem`` and of ``Rejection``."""

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(self, problems: beam.PCollection) -> Any:
        return split(problems, beam.Map(_normalize, self.settings))


def _normalize(problem: Problem, settings: VerifierSettings) -> Any:
    try:
        return routed(normalize(problem, settings))
    except PROBLEM_FAULTS as error:
        return routed(failure(problem.id, problem.path, error))
