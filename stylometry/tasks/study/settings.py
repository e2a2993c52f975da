"""What a study can vary, and the cells of its grid."""

from dataclasses import dataclass
from typing import NamedTuple

from samehand.stylometry.core.errors import InputError

# Each maps the name used in flags and files to the one shown to people.
CLASSIFIERS = {
    "naive_bayes": "NB",
    "c45": "C4.5",
    "knn": "k-NN",
    "part": "PART",
    "random_forest": "RF",
    "rbf": "RBF",
    "mlp": "MLP",
}
DISCRETIZERS = {
    "none": "No discretization",
    "equal_width": "Equal width",
    "equal_frequency": "Equal frequency",
    "fayyad_irani": "Fayyad and Irani's MDL",
    "kononenko": "Kononenko's MDL",
}
TEST_MODES = {"TLd": "test on learn", "Gd": "glued", "Id": "independent"}
BINNED = ("equal_width", "equal_frequency")
SUPERVISED = ("fayyad_irani", "kononenko")

_MINIMUMS = {"words": 30, "features": 1, "folds": 2, "starts": 1, "neighbours": 1, "seed": 0}


class Scheme(NamedTuple):
    """A discretizer, with its number of bins if it takes one."""

    discretizer: str
    bins: int | None = None


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """The defaults are the paper's full grid. Each field is a flag of ``samehand study``."""

    classifiers: tuple[str, ...] = tuple(CLASSIFIERS)
    discretizers: tuple[str, ...] = tuple(DISCRETIZERS)
    bins: tuple[int, ...] = tuple(range(2, 11))
    test_modes: tuple[str, ...] = tuple(TEST_MODES)
    words: int = 2000
    features: int = 25
    folds: int = 10
    starts: int = 3
    neighbours: int = 1
    discretize_once: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for name, known in (
            ("classifiers", CLASSIFIERS),
            ("discretizers", DISCRETIZERS),
            ("test_modes", TEST_MODES),
        ):
            chosen = getattr(self, name)
            if not chosen or not set(chosen) <= set(known):
                raise InputError(f"{name} must be some of {', '.join(known)}; got {chosen!r}")
            object.__setattr__(self, name, tuple(item for item in known if item in chosen))
        if not self.bins or not all(2 <= count <= 100 for count in self.bins):
            raise InputError(f"bins must be numbers from 2 to 100; got {self.bins!r}")
        object.__setattr__(self, "bins", tuple(sorted(set(self.bins))))
        for name, least in _MINIMUMS.items():
            if not least <= getattr(self, name) < 2**31:
                raise InputError(
                    f"{name} must be at least {least} and under 2^31; got {getattr(self, name)}"
                )

    def schemes(self) -> list[Scheme]:
        """Each chosen discretizer, once for each number of bins if it takes one."""
        return [
            Scheme(name, bins)
            for name in self.discretizers
            for bins in (self.bins if name in BINNED else (None,))
        ]

    def modes_of(self, scheme: Scheme) -> tuple[str | None, ...]:
        """The ways of discretizing the test set that apply to ``scheme``."""
        return (None,) if scheme.discretizer == "none" else self.test_modes


def reads_test_labels(discretizer: str, test_mode: str | None) -> bool:
    """Whether the test rows' authors help to place the cuts, which inflates the accuracy."""
    return discretizer in SUPERVISED and test_mode in ("Gd", "Id")


def unused_options(settings: StudySettings, is_table: bool) -> dict[str, str]:
    """The options that can have no effect on this study, each with the reason."""
    unused: dict[str, str] = {}
    if is_table:
        unused |= dict.fromkeys(("words", "features", "language"), "a feature table has no texts")
    if set(settings.discretizers).isdisjoint(BINNED):
        unused["bins"] = "no chosen discretizer takes a number of bins"
    if settings.discretizers == ("none",):
        unused |= dict.fromkeys(("test_modes", "discretize_once"), "nothing is discretized")
    if "knn" not in settings.classifiers:
        unused["neighbours"] = "k-NN is not among the classifiers"
    if set(settings.classifiers).isdisjoint(("rbf", "mlp")):
        unused["starts"] = "no network is among the classifiers"
    return unused
