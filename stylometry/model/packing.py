"""References and backgrounds as the bytes of a NumPy ``.npz`` archive, which holds no pickle.

These names are a stored format: models, states and run folders hold them. P is the number of
passages, C of columns, S of shingles and T of masked tokens.

================  =======  ======  ===========================================================
Array             Type     Shape   Meaning
================  =======  ======  ===========================================================
format            int64    ()      `FORMAT`
*The index of every reference*
groups            int32    (P,)    Each passage's author, numbered from 0
sources           int64    (P,)    The digest of the text that it is from
questioned        bool     (P,)    Whether that text is a batch's questioned one
shingles          uint32   (S,)    Hashes of word n-grams, sorted
shingle_owners    uint16   (S,)    The passage that each is from
*The other methods' vector space, in their cohort and their background*
views             str      (V,)    The views, in the order of their columns
function_codes    uint64   (F,)    Hashes of the function words
columns           int32    (C,)    The bucket that each column counts; -1 closes a view
rates             float32  (C,)    Each column's share of its view
means             float32  (C,)    Its usual root frequency
weights           float32  (C,)    The factor for a deviation from that
*A cohort*
counts            uint16   (P, C)  Each passage's counts
drift             int16    (D, C)  Directions in which the halves of a passage differ
sentences         uint32   (T,)    Masked sentences, each closed by 0; empty without LambdaG
sentence_owners   uint16   (T,)    The passage that each token is from
*A background*
directions        int16    (D, C)  Directions in which genres, and one author's texts, differ
*Passages that recur across authors, if there are any, under* ``boilerplate/``
codes             uint64   (W,)    Hashes of their words, end to end; 0 for what was filled in
ends              int64    (B,)    Where each passage ends
*Any other method*
KEY/NAME          any      any     What `Method.fit` gave, under `Method.key`
================  =======  ======  ===========================================================
"""

import io
import zipfile
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Arrays, Reference

FORMAT = 1
COHORT = "cohort"
"""The `Method.key` of the methods that use a cohort. Their arrays are stored without a prefix."""
_INDEX = ("groups", "sources", "questioned", "shingles", "shingle_owners")
# A reference's digest depends on the order of its members.
_ORDER = (
    *("counts", "groups", "sources", "questioned", "drift", "shingles", "shingle_owners"),
    *("sentences", "sentence_owners", "rates", "means", "weights"),
    *("views", "function_codes", "columns"),
)
_DIRECTORY_BYTES = 4096


def pack(reference: Reference) -> bytes:
    """The reference as an archive. Equal references give equal bytes."""
    bare = {name: getattr(reference, name) for name in _INDEX}
    bare.update(reference.fitted.get(COHORT, {}))
    arrays = {name: bare[name] for name in _ORDER if name in bare}
    for key in sorted(reference.fitted.keys() - {COHORT}):
        arrays |= {f"{key}/{name}": array for name, array in sorted(reference.fitted[key].items())}
    return pack_arrays(arrays)


def unpack(data: bytes) -> Reference:
    """The reference that `pack` stored. Cached, so that a worker derives its matrices once."""
    return _unpacked(_Packed(len(data), data[-_DIRECTORY_BYTES:], data))


@dataclass(frozen=True)
class _Packed:
    """A cheap cache key for an archive: its size, and its zip directory with the checksums."""

    size: int
    directory: bytes
    data: bytes = field(compare=False)


@lru_cache(maxsize=8)
def _unpacked(packed: _Packed) -> Reference:
    arrays = dict(unpack_arrays(packed.data))
    index = {name: arrays.pop(name) for name in _INDEX}
    fitted: dict[str, dict[str, np.ndarray]] = {}
    for path, array in arrays.items():
        key, name = path.split("/", 1) if "/" in path else (COHORT, path)
        fitted.setdefault(key, {})[name] = array
    return Reference(**index, fitted=fitted)


def pack_arrays(arrays: Arrays, level: int = 1) -> bytes:
    """Named arrays as an archive with no dates in it, compressed at zlib's ``level``."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, value in {"format": np.asarray(FORMAT), **arrays}.items():
            member = io.BytesIO()
            np.save(member, value, allow_pickle=False)
            entry = zipfile.ZipInfo(f"{name}.npy")
            archive.writestr(entry, member.getvalue(), zipfile.ZIP_DEFLATED, level)
    return stream.getvalue()


def unpack_arrays(data: bytes) -> Arrays:
    """The arrays that `pack_arrays` stored."""
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        if archive["format"] > FORMAT:
            raise InputError("this reference was written by a later release; upgrade samehand")
        return {name: archive[name] for name in archive.files if name != "format"}
