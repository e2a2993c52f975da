"""Every method, by the name that a config gives it."""

from samehand.stylometry.core.method import Method
from samehand.stylometry.core.registry import Registry
from samehand.stylometry.core.settings import Settings
from samehand.stylometry.methods import published
from samehand.stylometry.methods.cohort import CohortSimilarity
from samehand.stylometry.methods.default import DefaultMethod
from samehand.stylometry.methods.fallbacks import BackgroundCorrelation, Variation
from samehand.stylometry.methods.knn import Knn, KnnSettings, MatchedKnn

METHODS: Registry[type[Method]] = Registry(
    "method",
    "samehand.methods",
    {
        "hand": DefaultMethod,
        "cohort": CohortSimilarity,
        "impostors": published.Impostors,
        "delta": published.CosineDelta,
        "lambdag": published.LambdaG,
        "background": BackgroundCorrelation,
        "variation": Variation,
        "knn": Knn,
        "knn_matched": MatchedKnn,
        "tracing": published.Tracing,
        "compression": published.Compression,
        "unmasking": published.Unmasking,
    },
)
DEFAULT_METHODS = ("hand",)
DEFAULT_FIT_METHODS = ("hand", "cohort")
"""The methods that `samehand fit` uses by default. With labels, the ensemble does better."""
DEFAULT_FALLBACK_METHODS = ("background", "variation")


class TopLevelSettings(Settings):
    """Methods' settings that config format 1 has at its top level, not in ``method_settings``."""

    knn: KnnSettings = KnnSettings()
