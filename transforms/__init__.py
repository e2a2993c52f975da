"""Beam transforms that wire the pure functions into pipelines. These names are the public ones."""

from samehand.stylometry.linking.accounts import Post
from samehand.transforms.attribution.attribute import Attribute, RankCandidates
from samehand.transforms.attribution.prepare import PrepareTexts
from samehand.transforms.io.read import ReadCorpus, ReadProblems, ReadTruth
from samehand.transforms.linking.compare import (
    FindNeighbours,
    ScorePairs,
    ShortlistPairs,
    WeighLinks,
)
from samehand.transforms.linking.index import IndexAccounts
from samehand.transforms.linking.link import Link
from samehand.transforms.linking.read import ReadPosts
from samehand.transforms.verification.chunk import Chunk
from samehand.transforms.verification.decide import Decide
from samehand.transforms.verification.extract import ExtractFeatures
from samehand.transforms.verification.group import GroupByProblem
from samehand.transforms.verification.normalize import Normalize
from samehand.transforms.verification.own_prose import KeepOwnProse
from samehand.transforms.verification.reference import BuildReference, ReadReference
from samehand.transforms.verification.score import Score
from samehand.transforms.verification.summarize import Summarize
from samehand.transforms.verification.verify import Verify

__all__ = [
    "Attribute",
    "BuildReference",
    "Chunk",
    "Decide",
    "ExtractFeatures",
    "FindNeighbours",
    "GroupByProblem",
    "IndexAccounts",
    "KeepOwnProse",
    "Link",
    "Normalize",
    "Post",
    "PrepareTexts",
    "RankCandidates",
    "ReadCorpus",
    "ReadPosts",
    "ReadProblems",
    "ReadReference",
    "ReadTruth",
    "Score",
    "ScorePairs",
    "ShortlistPairs",
    "Summarize",
    "Verify",
    "WeighLinks",
]
