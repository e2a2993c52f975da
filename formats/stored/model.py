"""A model folder: ``model.json`` and one ``reference-<language>.npz`` a language. No pickle."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from samehand.formats.parsing.structured import load_json
from samehand.formats.storage.files import Storage, join, read_bytes
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Caution
from samehand.stylometry.tasks.fitting import FitResult
from samehand.stylometry.verifier.calibration import Calibration
from samehand.stylometry.verifier.settings import METHOD_VERSION, VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge

FORMAT = 1
MODEL = "model.json"


def reference_name(language: str) -> str:
    """The file that holds a language's reference."""
    return f"reference-{language}.npz"


def sha256(data: bytes) -> str:
    """The SHA-256 of some bytes, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class StoredReference:
    """A packed reference on a disk or in a bucket."""

    path: str
    sha256: str

    def read(self, storage: Storage) -> bytes:
        """The file's bytes. Raises `InputError` if it is missing or has changed."""
        if not storage.is_file(self.path):
            raise InputError(f"{self.path}: is missing; copy the whole folder, or make it again")
        data = read_bytes(storage, self.path)
        if sha256(data) != self.sha256:
            raise InputError(f"{self.path}: is damaged or was replaced; its hash has changed")
        return data


def stored_references(folder: str, hashes: Mapping[str, str]) -> dict[str, StoredReference]:
    """The references in a folder, from their hashes by language."""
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
    """The content of ``model.json``. ``references`` has their hashes by language."""
    return json_bytes(
        {
            "format": FORMAT,
            "method_version": METHOD_VERSION,
            "config": config,
            "references": dict(sorted(references.items())),
            "calibrations": [asdict(calibration) for calibration in training.judge.fitted],
            "training": {
                "problems": training.problems,
                "languages": sorted(training.judge.training_languages),
                "estimate": training.estimate,
                "texts": sorted(f"{digest:016x}" for digest in training.judge.training_texts),
            },
        }
    )


def read_model(storage: Storage, folder: str) -> FittedModel:
    """Reads a model's folder.

    Raises `InputError` if it is missing, damaged or from a later release.
    """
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
        return FittedModel(
            folder,
            sha256(data),
            dict(stored["config"]),
            tuple(map(Calibration.from_json, stored["calibrations"])),
            stored_references(folder, stored["references"]),
            {
                key: stored["training"][key]
                for key in ("problems", "languages", "estimate", "texts")
            },
        )
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: is damaged or is not a samehand model ({error!r})") from None
