"""Every method, by the name that a config gives it."""

from samehand.stylometry.baselines import published
from samehand.stylometry.baselines.cohort import CohortSimilarity
from samehand.stylometry.baselines.fallbacks import BackgroundCorrelation, Variation
from samehand.stylometry.baselines.knn import Knn, KnnSettings, MatchedKnn
from samehand.stylometry.core.method import Method
from samehand.stylometry.core.registry import Registry
from samehand.stylometry.core.settings import Settings
from samehand.stylometry.methods.default import DefaultMethod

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
