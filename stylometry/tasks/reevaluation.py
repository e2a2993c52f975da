"""Cache keys for verdicts, and the differences between two runs.

A verdict is cached under a hash of the problem's content and of the run's *basis*: everything else
that could change it, such as the settings, model and release.
"""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, NamedTuple

from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.verifier.settings import METHOD_VERSION, VerifierSettings
from samehand.stylometry.verifier.verdicts import Verdict

Basis = Mapping[str, Any]
"""What a cached verdict depends on besides its texts. A change to it invalidates the cache."""
# The parts of the basis that a reference depends on.
_REFERENCE_KEYS = ("method_version", "shipped_data", "settings", "reference_source")
_METRICS = ("accuracy", "auc", "c_at_1", "final", "f1", "cllr")
# Warnings quote document names, so cached verdicts hold placeholders in their place.
_PLACEHOLDER = "\0document {}\0"
_PLACEHOLDER_PATTERN = re.compile(_PLACEHOLDER.format(r"(\d+)"))


def _json_digest(value: Any) -> str:
    """128 bits of the SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def basis_of(settings: VerifierSettings, model: str | None, source: str, release: str) -> Basis:
    """Returns everything but the texts that a run's verdicts depend on, as comparable JSON values.

    The release is included because it may reword a warning without changing any score.
    """
    deciding = settings.model_dump(mode="json", include=set(VerifierSettings.model_fields))
    return {
        "release": release,
        "method_version": METHOD_VERSION,
        "shipped_data": _shipped_digest(),
        "settings": _json_digest([deciding, settings.ignored.digest()]),
        "model": model,
        "reference_source": source,
    }


def basis_differences(before: Basis, now: Basis) -> list[str]:
    """The parts of the basis that have changed."""
    return [part for part in now if before.get(part) != now[part]]


def reference_still_fits(before: Basis, now: Basis) -> bool:
    """Whether a reference that was built under ``before`` may still be used."""
    return not set(basis_differences(before, now)).intersection(_REFERENCE_KEYS)


def reference_digest(packed: bytes) -> str:
    """A digest of a packed reference's content. Another zlib may compress it to other bytes."""
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return _json_digest([(name, _sha256(archive.read(name))) for name in archive.namelist()])


@cache
def _shipped_digest() -> str:
    configs = files("samehand.configs")
    # The scorer changes with every training, so it stands for the whole of the default model.
    entries = configs / "calibration.json", configs / "languages", configs / "model" / "scorer.npz"
    return _json_digest([each for entry in entries for each in _file_hashes(entry)])


def _file_hashes(entry: Traversable) -> Iterator[tuple[str, str]]:
    if entry.is_file():
        yield entry.name, _sha256(entry.read_bytes())
    elif entry.name != "__pycache__":
        yield entry.name, ""
        for inner in sorted(entry.iterdir(), key=lambda each: each.name):
            yield from _file_hashes(inner)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class ProblemNames(NamedTuple):
    """A problem's id, path and documents' names, which its key leaves out."""

    id: str
    path: str
    documents: tuple[str, ...]

    @classmethod
    def of(cls, problem: Problem) -> "ProblemNames":
        return cls(problem.id, problem.path, tuple(each.name for each in problem.documents))


def without_names(problem: Problem, basis: Basis, reference: str | None) -> Problem:
    """Replaces a problem's names by placeholders, and its id by its cache key.

    ``reference`` is the digest of the reference for its language, if there is one.
    """
    documents = [replace(d, name=_PLACEHOLDER.format(n)) for n, d in enumerate(problem.documents)]
    bare = replace(problem, id="", path="", known=tuple(documents[:-1]), questioned=documents[-1])
    return replace(bare, id=_json_digest([dict(basis), reference, asdict(bare)]))


def with_names(result: Verdict | Rejection, names: ProblemNames) -> Verdict | Rejection:
    """Restores the real names in the result of a `without_names` problem."""

    def filled(text: str) -> str:
        return _PLACEHOLDER_PATTERN.sub(lambda found: names.documents[int(found[1])], text)

    if isinstance(result, Rejection):
        return Rejection(names.id, names.path, filled(result.reason))
    return replace(
        result,
        id=names.id,
        warnings=[filled(warning) for warning in result.warnings],
        documents=[{**each, "name": filled(each["name"])} for each in result.documents],
        shared_text=[{**each, "document": filled(each["document"])} for each in result.shared_text],
    )


def content_digest(problem: Problem) -> str:
    """Hashes a problem as it was read. Only an edit to its texts or language changes the hash."""
    known = sorted(document.text for document in problem.known)
    return _json_digest([known, problem.questioned.text, problem.language])


class LedgerEntry(NamedTuple):
    """One problem's result, as stored for comparison with the next run."""

    id: str
    content: str | None
    """The digest of its texts; None if they could not be read."""
    verdict: str
    """``same``, ``different``, ``undecided`` or ``rejected``."""
    score: float


def compare_ledgers(before: Iterable[LedgerEntry], now: Iterable[LedgerEntry]) -> dict[str, Any]:
    """Lists the problems that were added, removed or edited, and the verdicts that changed.

    The lists are sorted by id. Only a problem that is in both runs can be edited or change verdict.
    """
    old, new = ({entry.id: entry for entry in entries} for entries in (before, now))
    both = [(old[id], new[id]) for id in sorted(old.keys() & new.keys())]
    flips = [
        {
            "id": was.id,
            "before": was.verdict,
            "after": after.verdict,
            "score_before": was.score,
            "score_after": after.score,
            "edited": was.content != after.content,
        }
        for was, after in both
        if was.verdict != after.verdict
    ]
    return {
        "compared": len(both),
        "added": sorted(new.keys() - old.keys()),
        "removed": sorted(old.keys() - new.keys()),
        "edited": [was.id for was, after in both if was.content != after.content],
        "changed": [flip["id"] for flip in flips],
        "flips": flips,
    }


def metrics_in(summary: Mapping[str, Any]) -> dict[str, float | None]:
    """The tracked metrics of a ``summary.json``; all None for a run without truth."""
    return {name: summary.get("overall", {}).get(name) for name in _METRICS}


def compare_metrics(
    before: Mapping[str, float | None], now: Mapping[str, float | None]
) -> dict[str, dict[str, float | None]]:
    """Each metric before and after, and its change."""
    rows = {}
    for name in _METRICS:
        was, after = before.get(name), now.get(name)
        change = None if was is None or after is None else round(after - was, 6)
        rows[name] = {"before": was, "after": after, "change": change}
    return rows
