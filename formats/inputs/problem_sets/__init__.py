"""Problem sets: PAN folders, pairs files and manifests, alone, nested or zipped."""

from samehand.formats.inputs.problem_sets.inventory import Survey, survey
from samehand.formats.inputs.problem_sets.reading import find_problem, read_labels, read_problems

__all__ = ["Survey", "find_problem", "read_labels", "read_problems", "survey"]
