"""Beam transforms that wire the pure functions into pipelines. These names are the public ones."""

from samehand.transforms.io.read import ReadCorpus, ReadProblems, ReadTruth
from samehand.transforms.io.write import Summarize
from samehand.transforms.verification.extract import Chunk, ExtractFeatures, GroupByProblem
from samehand.transforms.verification.normalize import Normalize
from samehand.transforms.verification.reference import BuildReference, ReadReference
from samehand.transforms.verification.score import Decide, Score
from samehand.transforms.verification.verify import Verify

__all__ = [
    "BuildReference",
    "Chunk",
    "Decide",
    "ExtractFeatures",
    "GroupByProblem",
    "Normalize",
    "ReadCorpus",
    "ReadProblems",
    "ReadReference",
    "ReadTruth",
    "Score",
    "Summarize",
    "Verify",
]
