"""Every method, by the name that a config gives it."""

from samehand.stylometry.core.method import Method
from samehand.stylometry.core.registry import Registry
from samehand.stylometry.core.settings import Settings
from samehand.stylometry.methods.background import BackgroundCorrelation
from samehand.stylometry.methods.cohort import CohortSimilarity
from samehand.stylometry.methods.compression import Compression
from samehand.stylometry.methods.delta import CosineDelta
from samehand.stylometry.methods.impostors import Impostors
from samehand.stylometry.methods.knn import Knn, KnnSettings, MatchedKnn
from samehand.stylometry.methods.lambdag import LambdaG
from samehand.stylometry.methods.style import LearntStyle
from samehand.stylometry.methods.tracing import Tracing
from samehand.stylometry.methods.unmasking import Unmasking
from samehand.stylometry.methods.variation import Variation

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
"""The methods that `fit` uses for the default preset. With labels, the ensemble does better."""
DEFAULT_FALLBACK_METHODS = ("background", "variation")


class TopLevelSettings(Settings):
    """Methods' settings that config format 1 has at its top level, not in ``method_settings``."""

    knn: KnnSettings = KnnSettings()
