"""scikit-learn estimators for the algorithms in Baron (2016) that scikit-learn lacks."""

from samehand.stylometry.estimators.discretizers import (
    EqualFrequencyDiscretizer,
    EqualWidthDiscretizer,
    FayyadIraniDiscretizer,
    KononenkoDiscretizer,
)
from samehand.stylometry.estimators.rbf import RBFNetworkClassifier
from samehand.stylometry.estimators.trees import C45Classifier, PARTClassifier

__all__ = [
    "C45Classifier",
    "EqualFrequencyDiscretizer",
    "EqualWidthDiscretizer",
    "FayyadIraniDiscretizer",
    "KononenkoDiscretizer",
    "PARTClassifier",
    "RBFNetworkClassifier",
]
