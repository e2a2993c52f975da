"""Problem sets: PAN folders, pairs files and manifests, alone, nested or zipped."""

from samehand.formats.inputs.problem_sets.reading import find_problem, read_labels, read_problems
from samehand.formats.inputs.problem_sets.surveying import Survey, survey

__all__ = ["Survey", "find_problem", "read_labels", "read_problems", "survey"]
