"""What a run says of itself: ``changes.json``, and its section of ``run.json``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samehand.formats.stored.state.folder import FORMAT, KeptRun
from samehand.stylometry.reevaluation.basis import Basis, differences
from samehand.stylometry.reevaluation.changes import Entry, compare, compare_metrics, metrics_in

_LISTS = ("added", "removed", "edited", "changed")
_FLIPS_IN_RECORD = 20


@dataclass(frozen=True)
class Plan:
    """What is settled before a run starts."""

    number: int
    previous: KeptRun | None
    basis: Basis
    pinned: bool
    """Whether the previous run's reference is used again."""

    @property
    def before(self) -> Mapping[str, Any]:
        return self.previous.facts if self.previous else {}

    @property
    def reference_from(self) -> int | None:
        """The run whose batch is the reference."""
        if self.basis["reference_source"] != "batch":
            return None
        return self.before["reference_from"] if self.pinned else self.number

    @property
    def invalidated(self) -> list[str]:
        """The parts of the basis that have changed. With any, no result can be reused."""
        return differences(self.before["basis"], self.basis) if self.previous else []


def describe_changes(
    plan: Plan,
    before: Sequence[Entry],
    now: Sequence[Entry],
    summary: Mapping[str, Any],
    work: Mapping[str, int],
    references: Mapping[str, str],
) -> dict[str, Any]:
    """``work`` counts problems ``recomputed`` and ``reused``; ``references`` are digests."""
    earlier = plan.before.get("references", references)
    moved = {code for code, _ in set(earlier.items()) ^ set(references.items())}
    return {
        "format": FORMAT,
        "run": plan.number,
        "previous": plan.before.get("run"),
        "problems": summary["problems"],
        "recomputed": work.get("recomputed", 0),
        "reused": work.get("reused", 0),
        "rejected": summary["rejected"],
        "invalidated_by": plan.invalidated or [f"reference:{code}" for code in sorted(moved)],
        "reference_from": plan.reference_from,
        "verdicts": summary["verdicts"],
        **compare(before, now),
        "metrics": compare_metrics(plan.before.get("metrics", {}), metrics_in(summary)),
    }


def section_of(
    plan: Plan, changes: Mapping[str, Any], references: Mapping[str, str]
) -> dict[str, Any]:
    """Counts stand for the lists, so that a long history is quick to read."""
    return {
        **changes,
        **{name: len(changes[name]) for name in _LISTS},
        "flips": changes["flips"][:_FLIPS_IN_RECORD],
        "metrics": {name: row["after"] for name, row in changes["metrics"].items()},
        "basis": dict(plan.basis),
        "references": dict(sorted(references.items())),
    }


def causes_in_words(invalidated_by: Sequence[str]) -> str:
    return ", ".join(
        cause.replace("reference:", "reference for ").replace("_", " ") for cause in invalidated_by
    )
