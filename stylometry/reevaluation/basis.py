"""Everything besides a problem's own texts on which its verdict depends."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from samehand.stylometry.verifier.settings import METHOD_VERSION, VerifierSettings

Basis = Mapping[str, Any]
# What a reference is built with. The model and the release do not enter it.
_OF_A_REFERENCE = ("method_version", "shipped_data", "settings", "reference_source")


def digest(value: Any) -> str:
    """128 bits of the SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def basis_of(settings: VerifierSettings, model: str | None, source: str, release: str) -> Basis:
    """What a run's verdicts depend on, as values that can be stored and compared.

    The release counts because it may word a warning anew without moving any figure.
    """
    deciding = settings.model_dump(mode="json", include=set(VerifierSettings.model_fields))
    return {
        "release": release,
        "method_version": METHOD_VERSION,
        "shipped_data": _shipped_digest(),
        "settings": digest([deciding, settings.ignored.digest()]),
        "model": model,
        "reference_source": source,
    }


def differences(before: Basis, now: Basis) -> list[str]:
    """The parts of the basis that have changed."""
    return [part for part in now if before.get(part) != now[part]]


def reference_still_fits(before: Basis, now: Basis) -> bool:
    """Whether a reference that was built under ``before`` may still be used."""
    return not set(differences(before, now)).intersection(_OF_A_REFERENCE)


def reference_digest(packed: bytes) -> str:
    """A digest of a packed reference's content. Another zlib may compress it to other bytes."""
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return digest([(name, _sha256(archive.read(name))) for name in archive.namelist()])


@cache
def _shipped_digest() -> str:
    configs = files("samehand.configs")
    # The scorer changes with every training, so it stands for the whole of the default model.
    entries = configs / "calibration.json", configs / "languages", configs / "model" / "scorer.npz"
    return digest([each for entry in entries for each in _hashes(entry)])


def _hashes(entry: Traversable) -> Iterator[tuple[str, str]]:
    if entry.is_file():
        yield entry.name, _sha256(entry.read_bytes())
    elif entry.name != "__pycache__":
        yield entry.name, ""
        for inner in sorted(entry.iterdir(), key=lambda each: each.name):
            yield from _hashes(inner)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
