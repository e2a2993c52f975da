"""Every method, by the name that a config gives it."""

from samehand.stylometry.baselines.cohort import CohortSimilarity
from samehand.stylometry.baselines.fallbacks import BackgroundCorrelation, Variation
from samehand.stylometry.baselines.knn import Knn, KnnSettings, MatchedKnn
from samehand.stylometry.baselines.published import (
    Compression,
    CosineDelta,
    Impostors,
    LambdaG,
    Tracing,
    Unmasking,
)
from samehand.stylometry.core.method import Method
from samehand.stylometry.core.registry import Registry
from samehand.stylometry.core.settings import Settings
from samehand.stylometry.methods.default import LearntStyle

METHODS: Registry[type[Method]] = Registry(
    "method",
    "samehand.methods",
    {
        "hand": LearntStyle,
        "cohort": CohortSimilarity,
        "impostors": Impostors,
        "delta": CosineDelta,
        "lambdag": LambdaG,
        "background": BackgroundCorrelation,
        "variation": Variation,
        "knn": Knn,
        "knn_matched": MatchedKnn,
        "tracing": Tracing,
        "compression": Compression,
        "unmasking": Unmasking,
    },
)
DEFAULT_METHODS = ("hand",)
DEFAULT_MODEL_METHODS = ("hand", "cohort")
"""The methods that `samehand fit` uses by default. With labels, the ensemble does better."""
DEFAULT_FALLBACK_METHODS = ("background", "variation")


class TopLevelSettings(Settings):
    """Methods' settings that config format 1 has at its top level, not in ``method_settings``."""

    knn: KnnSettings = KnnSettings()
