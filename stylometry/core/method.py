"""The interface of a verification method. docs/extending.md shows how to write one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.core.settings import Settings


class Need(Enum):
    """Whether a method ignores, can use or requires a resource."""

    UNUSED = auto()
    OPTIONAL = auto()
    REQUIRED = auto()


class Setup(NamedTuple):
    """The part of a config that one method receives."""

    name: str
    settings: Any
    """An instance of the method's ``settings_type``."""
    families: tuple[str, ...]
    seed: int
    methods: tuple[str, ...]
    """All the chosen methods."""


class TextChunk(NamedTuple):
    """A piece of the known or questioned text, for a method that does its own chunking."""

    side: str
    """``known`` or ``questioned``."""
    text: str
    context: bytes = b""
    """Any further data about the problem that `Method.encode_chunk` needs."""


class Method(ABC):
    """A way to measure how alike a questioned text and some known texts are.

    A job calls `fit` once for each language's reference, `encode` once for each distinct text,
    and `measure` and `warnings` for each case, on any workers. Only ``title`` and `measure` are
    required. Instances are made often and keep no state: cache with `Reference.derived`.
    """

    title: ClassVar[str]
    """The method's name in reports."""
    settings_type: ClassVar[type[Settings]] = Settings
    """Its config keys, which stand under ``method_settings.NAME``."""
    needs_reference: ClassVar[Need] = Need.UNUSED
    needs_language_model: ClassVar[Need] = Need.UNUSED
    uses_families: ClassVar[bool] = False
    """Whether the config key ``families`` changes its figures."""
    has_own_views: ClassVar[bool] = False
    """Whether it has its own feature extractors, and so ignores a `View` that a plug-in adds."""
    calibration_file: ClassVar[Path | None] = None
    """A JSON file of ``calibrations``, which lets the method run without ``--model``."""
    gives_own_ratio: ClassVar[bool] = False
    """Whether its figures already sum to a log likelihood ratio.

    A fitted model then calibrates it separately from other methods, and averages their ratios.
    """
    shared_key: ClassVar[str | None] = None
    """Methods with the same key share the results of `fit` and `encode`."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.name = setup.name
        self.settings = setup.settings
        self.families = setup.families

    @property
    def key(self) -> str:
        """The key under which its fitted arrays and encoded texts are stored."""
        return self.shared_key or self.name

    def fingerprint(self) -> str:
        """Returns a string that changes whenever the figures would, such as a hash of the settings.

        A calibration that was fitted under another fingerprint gets a warning.
        """
        return self.settings.model_dump_json() if self.settings_type.model_fields else ""

    def language_model(self, language: str) -> Any:
        """Returns the method's shipped data for a language, or None. Cache it: calls are many."""
        return None

    def fit(self, passages: Sequence[Passage], language: str) -> Arrays:
        """Learns from a reference's passages. The arrays go to every worker, and into models."""
        return {}

    def encode(self, text: str, language: str, reference: Reference | None) -> Any:
        """Extracts features from one cleaned text. The result is pickled, so keep it small.

        ``reference`` is the language's, which may still be too small for a particular case.
        """
        return None

    def encode_all(
        self, texts: Sequence[str], language: str, reference: Reference | None
    ) -> Sequence[Any]:
        """`encode` for several texts. Override it where that is faster together."""
        return [self.encode(text, language, reference) for text in texts]

    def cut(self, known: Sequence[str], questioned: str, language: str) -> Iterable[TextChunk]:
        """Returns chunks to encode separately, for a method that does not compare whole texts."""
        return ()

    def encode_chunk(self, text: str, context: bytes, language: str) -> Any:
        """Extracts features from one chunk of `cut`. The results arrive in ``case.chunks``."""
        return None

    @abstractmethod
    def measure(self, case: Case) -> Iterable[Figure]:
        """Returns the case's figures. The weighed ones must have the same names for every case."""

    def measure_all(self, cases: Sequence[Case]) -> Sequence[Iterable[Figure]]:
        """`measure` for cases with one reference. Override it where that is faster together."""
        return [self.measure(case) for case in cases]

    def finds_reference_unlike(self, case: Case) -> bool:
        """Whether the reference is so far out of domain that a fallback method should also run."""
        return False

    def warnings(self, case: Case, figures: Figures) -> Iterable[Caution]:
        """Returns warnings about the case, given the figures that `measure` gave."""
        return ()

    def overrules(self, figures: Figures) -> bool:
        """Whether it detects a mismatch that other methods cannot handle, and so counts alone."""
        return False

    def suits(self, language: str) -> bool:
        """False if it requires a language model and has none for this language."""
        required = self.needs_language_model is Need.REQUIRED
        return not required or self.language_model(language) is not None

    def fitted(self, reference: Reference | None) -> Arrays | None:
        """Returns the arrays that `fit` gave for this reference, or None without one."""
        return reference.fitted.get(self.key) if reference else None

    def encoded(self, case: Case) -> list[Any]:
        """Returns the result of `encode` for the questioned text, then for each known text."""
        for sample in case.samples:
            # Fallback methods seldom run, so their texts are encoded on demand.
            if self.key not in sample.encoded:
                sample.encoded[self.key] = self.encode(sample.text, case.language, case.reference)
        return [sample.encoded[self.key] for sample in case.samples]


class VotingMethod(Method):
    """A method that can also decide without a calibration, under ``decision: vote``."""

    @abstractmethod
    def vote(self, figures: Figures) -> tuple[float, list[Caution]]:
        """Returns a score, above 0.5 for one author, and any warnings about the vote."""

    @abstractmethod
    def vote_margin(self, figures: Figures) -> float:
        """Returns the vote's raw margin, which is unbounded and rises with similarity."""

    @abstractmethod
    def turning_point(self) -> float:
        """Returns the value of `vote_margin` at the decision threshold."""

    @abstractmethod
    def categories(self, figures: Figures) -> dict[str, dict[str, Any]]:
        """Returns each category's vote, for ``Verdict.categories``."""
