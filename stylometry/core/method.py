"""All that a verification method is. docs/extending.md shows how to write one."""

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
    """Whether a method uses something, and whether it can run without."""

    UNUSED = auto()
    OPTIONAL = auto()
    REQUIRED = auto()


class Setup(NamedTuple):
    """What a config says to one method."""

    name: str
    settings: Any
    """An instance of the method's ``settings_type``."""
    families: tuple[str, ...]
    seed: int
    methods: tuple[str, ...]
    """All the chosen methods."""


class TextChunk(NamedTuple):
    """A part of one side of a problem, for a method that cuts the texts its own way."""

    side: str
    """``known`` or ``questioned``."""
    text: str
    context: bytes = b""
    """Anything else of the problem that `Method.encode_chunk` has to know."""


class Method(ABC):
    """A way to measure how alike a questioned text and some known texts are.

    A job calls `fit` once for each language's reference, `encode` once for each distinct text,
    and `measure` and `warnings` for each case, on any workers. Only ``title`` and `measure` are
    required. Instances are made often and keep no state: cache with `Reference.derived`.
    """

    title: ClassVar[str]
    """What reports call it."""
    settings_type: ClassVar[type[Settings]] = Settings
    """Its config keys, which stand under ``method_settings.NAME``."""
    needs_reference: ClassVar[Need] = Need.UNUSED
    needs_language_model: ClassVar[Need] = Need.UNUSED
    uses_families: ClassVar[bool] = False
    """Whether the config key ``families`` changes its figures."""
    has_own_views: ClassVar[bool] = False
    """Whether it fills those families itself, so that an added `View` changes nothing."""
    calibration_file: ClassVar[Path | None] = None
    """A JSON file with the ``calibrations`` of a model, by which it can run without ``--model``."""
    gives_own_ratio: ClassVar[bool] = False
    """Whether its figures are a likelihood ratio already. A model then calibrates it apart from
    any other method, and averages their ratios."""
    shared_key: ClassVar[str | None] = None
    """Methods that give the same one share one `fit` and one `encode`."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.name = setup.name
        self.settings = setup.settings
        self.families = setup.families

    @property
    def key(self) -> str:
        """The name under which its fitted arrays and its encoded texts are kept."""
        return self.shared_key or self.name

    def fingerprint(self) -> str:
        """Text that changes whenever its figures would: its settings, a version, a file's hash.

        A calibration that was fitted under another fingerprint gets a warning.
        """
        return self.settings.model_dump_json() if self.settings_type.model_fields else ""

    def language_model(self, language: str) -> Any:
        """Its shipped data for a language, or None. Cache it: it is asked for often."""
        return None

    def fit(self, passages: Sequence[Passage], language: str) -> Arrays:
        """What it learns from a reference. The arrays go to every worker and into a model."""
        return {}

    def encode(self, text: str, language: str, reference: Reference | None) -> Any:
        """What it takes from one cleaned text. It is pickled between workers, so keep it small.

        ``reference`` is the language's, which a case may yet find too small to use.
        """
        return None

    def encode_all(
        self, texts: Sequence[str], language: str, reference: Reference | None
    ) -> Sequence[Any]:
        """`encode` for several texts. Override it where that is faster together."""
        return [self.encode(text, language, reference) for text in texts]

    def cut(self, known: Sequence[str], questioned: str, language: str) -> Iterable[TextChunk]:
        """Parts to be encoded apart, if whole texts do not serve."""
        return ()

    def encode_chunk(self, text: str, context: bytes, language: str) -> Any:
        """What it takes from one part that `cut` gave. It arrives in ``case.chunks``."""
        return None

    @abstractmethod
    def measure(self, case: Case) -> Iterable[Figure]:
        """The case's figures. The weighed ones have the same names for every case."""

    def measure_all(self, cases: Sequence[Case]) -> Sequence[Iterable[Figure]]:
        """`measure` for cases with one reference. Override it where that is faster together."""
        return [self.measure(case) for case in cases]

    def finds_reference_unlike(self, case: Case) -> bool:
        """Whether the reference is of so different a kind that a stand-in has to run as well."""
        return False

    def warnings(self, case: Case, figures: Figures) -> Iterable[Caution]:
        """Its reasons to doubt the ``figures`` that it measured."""
        return ()

    def overrules(self, figures: Figures) -> bool:
        """Whether the figures show a mismatch for which the other methods make no allowance.

        Its ratio is then not averaged with theirs.
        """
        return False

    def suits(self, language: str) -> bool:
        """False if it requires a language model and has none for this language."""
        required = self.needs_language_model is Need.REQUIRED
        return not required or self.language_model(language) is not None

    def fitted(self, reference: Reference | None) -> Arrays | None:
        """What `fit` gave for this reference; None without one."""
        return reference.fitted.get(self.key) if reference else None

    def encoded(self, case: Case) -> list[Any]:
        """What `encode` gave for the questioned text, then for each known one."""
        for sample in case.samples:
            # A stand-in seldom runs, so its texts are not encoded beforehand.
            if self.key not in sample.encoded:
                sample.encoded[self.key] = self.encode(sample.text, case.language, case.reference)
        return [sample.encoded[self.key] for sample in case.samples]


class VotingMethod(Method):
    """A method that can also decide without a calibration, under ``decision: vote``."""

    @abstractmethod
    def vote(self, figures: Figures) -> tuple[float, list[Caution]]:
        """A score that is above 0.5 for one author, and any warnings about the vote."""

    @abstractmethod
    def lean(self, figures: Figures) -> float:
        """An unbounded number that rises with the likeness."""

    @abstractmethod
    def turning_point(self) -> float:
        """The `lean` at which the vote turns."""

    @abstractmethod
    def categories(self, figures: Figures) -> dict[str, dict[str, Any]]:
        """How each voter voted, for ``Verdict.categories``."""
