"""Beam transforms that wire the pure functions into pipelines. These names are the public ones."""

from samehand.stylometry.tasks.linking.accounts import Post
from samehand.transforms.attribute import Attribute, PrepareTexts, RankCandidates
from samehand.transforms.io.read import ReadCorpus, ReadPosts, ReadProblems, ReadTruth
from samehand.transforms.linking.compare import (
    FindNeighbours,
    ScorePairs,
    ShortlistPairs,
    WeighLinks,
)
from samehand.transforms.linking.index import IndexAccounts
from samehand.transforms.linking.link import Link
from samehand.transforms.reference import BuildReference, ReadReference
from samehand.transforms.verify import (
    Chunk,
    Decide,
    ExtractFeatures,
    GroupByProblem,
    KeepOwnProse,
    Normalize,
    Score,
    Summarize,
    Verify,
)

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
