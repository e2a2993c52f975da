"""The model that comes with the package: a background for each language, and the scorer."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

from samehand.stylometry.model.background import Background
from samehand.stylometry.model.scorer import Scorer
from samehand.stylometry.model.statistics import WeightNetwork
from samehand.stylometry.reference.packing import pack_arrays, unpack_arrays

FOLDER = Path(str(files("samehand.configs") / "model"))
ANY_LANGUAGE = "und"
_SCORER, _WEIGHTS = "scorer.npz", "reference weights"


@dataclass(frozen=True, eq=False)
class StyleModel:
    """All that was learnt, as the contents of its files by name. Each is unpacked when needed."""

    contents: Mapping[str, bytes | Path]

    @classmethod
    def of(
        cls, backgrounds: Mapping[str, Background], scorer: Scorer, reference_weights: WeightNetwork
    ) -> "StyleModel":
        """A model that was just fitted. ``backgrounds`` includes that of `ANY_LANGUAGE`."""
        parts = {f"{code}.npz": each.arrays() for code, each in backgrounds.items()}
        network = {
            f"{_WEIGHTS}/{name}": each for name, each in reference_weights.parameters.items()
        }
        parts[_SCORER] = {**scorer.arrays, **network}
        return cls({name: pack_arrays(arrays, level=9) for name, arrays in parts.items()})

    @classmethod
    def in_folder(cls, folder: Path) -> "StyleModel":
        """The model that ``samehand train`` wrote there."""
        return cls({path.name: path for path in folder.glob("*.npz")})

    def read(self, name: str) -> bytes:
        """One file's bytes."""
        content = self.contents[name]
        return content if isinstance(content, bytes) else content.read_bytes()

    @property
    def languages(self) -> list[str]:
        """The codes of its backgrounds."""
        return sorted(name.removesuffix(".npz") for name in self.contents if name != _SCORER)

    @cached_property
    def scorer(self) -> Scorer:
        """The one scorer, for every language."""
        return Scorer(unpack_arrays(self.read(_SCORER)))

    @cached_property
    def reference_weights(self) -> WeightNetwork:
        """The network that weighs the features of a user's reference."""
        return WeightNetwork(self.scorer.parts[_WEIGHTS])

    @cached_property
    def digest(self) -> str:
        """A short hash. The scorer changes with every training, so it stands for the whole."""
        return hashlib.sha256(self.read(_SCORER)).hexdigest()[:12]

    @cached_property
    def _backgrounds(self) -> dict[str, Background]:
        return {}

    def background(self, language: str) -> Background:
        """The language's own background, or else the one for any language."""
        name = f"{language if f'{language}.npz' in self.contents else ANY_LANGUAGE}.npz"
        if name not in self._backgrounds:
            self._backgrounds[name] = Background.from_arrays(unpack_arrays(self.read(name)))
        return self._backgrounds[name]


@cache
def shipped_model() -> StyleModel:
    """The package's own. ``MODEL_CARD.md`` in its folder has its sources, terms and figures."""
    return StyleModel.in_folder(FOLDER)
