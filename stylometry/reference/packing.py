"""References and backgrounds as the bytes of a NumPy ``.npz`` archive, which holds no pickle."""

import dataclasses
import io
import zipfile
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.features.space import Space, Vocabulary
from samehand.stylometry.reference.background import Background
from samehand.stylometry.reference.cohort import Cohort

FORMAT = 1
_DIRECTORY_BYTES = 4096


def pack(reference: Cohort | Background, level: int = 1) -> bytes:
    """Equal references give equal bytes."""
    arrays: dict[str, Any] = {"format": FORMAT}
    for part in (reference, reference.space, reference.space.vocabulary):
        arrays |= {name: getattr(part, name) for name in _array_names(type(part))}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, value in arrays.items():
            member = io.BytesIO()
            np.save(member, np.asarray(value), allow_pickle=False)
            entry = zipfile.ZipInfo(f"{name}.npy")
            archive.writestr(entry, member.getvalue(), zipfile.ZIP_DEFLATED, level)
    return stream.getvalue()


class _Packed(NamedTuple):
    """Compares by the archive's directory, which has every member's size and checksum. Comparing
    megabytes for each text would cost more than counting it."""

    data: bytes

    def __hash__(self) -> int:
        return len(self.data)

    def __eq__(self, other: Any) -> bool:
        return bool(self.data[-_DIRECTORY_BYTES:] == other.data[-_DIRECTORY_BYTES:])


def unpack_cohort(data: bytes) -> Cohort:
    """Cached, so that a worker derives a cohort's matrices once."""
    return _unpacked(_Packed(data))


@lru_cache(maxsize=8)
def _unpacked(packed: _Packed) -> Cohort:
    return Cohort(**_fields(Cohort, packed.data))


def unpack_background(data: bytes) -> Background:
    return Background(**_fields(Background, data))


def _array_names(kind: Any) -> list[str]:
    return [f.name for f in dataclasses.fields(kind) if f.name not in ("space", "vocabulary")]


def _fields(kind: type, data: bytes) -> dict[str, Any]:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        if archive["format"] > FORMAT:
            raise InputError("this reference was written by a later release; upgrade samehand")

        def arrays(of: type) -> dict[str, Any]:
            return {name: archive[name] for name in _array_names(of)}

        views = tuple(archive["views"].tolist())
        vocabulary = Vocabulary(views, archive["function_codes"], archive["columns"])
        return {"space": Space(vocabulary, **arrays(Space)), **arrays(kind)}
