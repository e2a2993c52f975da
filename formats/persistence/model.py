"""The folder that ``samehand fit`` writes and ``--model`` reads: calibrations and references.

It has ``model.json``, and a ``reference-<language>.npz`` for each language. Nothing is pickled.
The trained networks that ship with the package are not in it; see `stylometry.model`.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from samehand.formats.parsing.structured import load_json
from samehand.formats.storage.files import Storage, join, read_bytes
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.fitting import FitResult
from samehand.stylometry.verifier.calibration import Calibration
from samehand.stylometry.verifier.settings import METHOD_VERSION, VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge

FORMAT = 1
MODEL = "model.json"
_TRAINING_KEYS = ("problems", "languages", "estimate", "texts")


def reference_name(language: str) -> str:
    """Returns the name of the file that holds a language's reference."""
    return f"reference-{language}.npz"


def sha256(data: bytes) -> str:
    """Returns the SHA-256 in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class StoredReference:
    """A packed reference on a disk or in a bucket."""

    path: str
    sha256: str

    def read(self, storage: Storage) -> bytes:
        """Reads the file. Raises `InputError` if it is missing or has changed."""
        if not storage.is_file(self.path):
            raise InputError(f"{self.path}: is missing; copy the whole folder, or make it again")
        data = read_bytes(storage, self.path)
        if sha256(data) != self.sha256:
            raise InputError(f"{self.path}: is damaged or was replaced; its hash has changed")
        return data


def stored_references(folder: str, hashes: Mapping[str, str]) -> dict[str, StoredReference]:
    """Locates the references in a folder, given their hashes by language."""
    return {
        code: StoredReference(join(folder, reference_name(code)), digest)
        for code, digest in hashes.items()
    }


@dataclass(frozen=True)
class FittedModel:
    """What ``samehand fit`` wrote: settings, calibrations and references."""

    path: str
    sha256: str
    """The hash of ``model.json``, which holds the hashes of the other files."""
    config: dict[str, Any]
    calibrations: tuple[Calibration, ...]
    references: dict[str, StoredReference]
    training: dict[str, Any]

    def judge(self, settings: VerifierSettings) -> Judge:
        """Returns a `Judge` with this model's calibrations.

        If a method's figures have changed since the model was fitted, its calibration is replaced
        by the shipped one, with a warning. So a model from any release still opens.
        """
        kept = tuple(c for c in self.calibrations if c.signature == settings.signature(c.methods))
        warnings: tuple[Caution, ...] = ()
        if stale := sorted({m for c in self.calibrations if c not in kept for m in c.methods}):
            text = (
                f"its weights for {' and '.join(stale)} were fitted on figures that have since "
                "changed, so the shipped ones were used; samehand fit would learn them anew"
            )
            warnings = (Caution("older model", text),)
        texts = frozenset(int(digest, 16) for digest in self.training["texts"])
        return Judge(settings, kept, texts, frozenset(self.training["languages"]), warnings)


def model_bytes(
    training: FitResult, config: Mapping[str, Any], references: Mapping[str, str]
) -> bytes:
    """Serialises ``model.json``. ``references`` has the references' hashes by language."""
    judge = training.judge
    content = {
        "format": FORMAT,
        "method_version": METHOD_VERSION,
        "config": config,
        "references": dict(sorted(references.items())),
        "calibrations": [asdict(calibration) for calibration in judge.fitted],
        "training": {
            "problems": training.problems,
            "languages": sorted(judge.training_languages),
            "estimate": training.estimate,
            "texts": sorted(f"{digest:016x}" for digest in judge.training_texts),
        },
    }
    return json_bytes(content)


def read_model(storage: Storage, folder: str) -> FittedModel:
    """Reads a model's folder. Raises `InputError` if it is missing, damaged or too new."""
    folder = folder.removesuffix(f"/{MODEL}")
    path = join(folder, MODEL)
    if not storage.is_file(path):
        raise InputError(
            f"{folder}: is not a model (it has no {MODEL}); make one with samehand fit"
        )
    data = read_bytes(storage, path)
    stored = load_json(data, path)
    try:
        if stored["format"] > FORMAT or stored["method_version"] > METHOD_VERSION:
            raise InputError(f"{path}: was written by a later release; upgrade samehand")
        config = dict(stored["config"])
        calibrations = tuple(map(Calibration.from_json, stored["calibrations"]))
        references = stored_references(folder, stored["references"])
        training = {key: stored["training"][key] for key in _TRAINING_KEYS}
        return FittedModel(folder, sha256(data), config, calibrations, references, training)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: is damaged or is not a samehand model ({error!r})") from None
