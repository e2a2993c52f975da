"""The runs that `reevaluate` has kept."""

from typing import Any

from samehand.formats.storage.pages import check_page, save_page
from samehand.formats.stored.locks import locked
from samehand.formats.stored.state.folder import State
from samehand.pipeline.places import Place, located, storage_for
from samehand.stylometry.core.errors import InputError

_INTERNAL = ("format", "basis", "references")


def history(state: Place, *, keep: int | None = None, page: Place | None = None) -> dict[str, Any]:
    """``runs``, oldest first, with the numbers of those ``pruned`` and any ``damaged`` records.

    ``keep`` first prunes all but that many runs; only that needs the lock. ``page`` names an HTML
    file to write.
    """
    check_keep(keep)
    kept = State(storage_for(located(state)), located(state))
    kept.check()
    if page:  # Before anything is pruned.
        check_page(storage_for(located(page)), located(page), "history")
    pruned = []
    if keep:
        with locked(kept):
            pruned = kept.prune(keep)
    runs = [
        {
            **{key: value for key, value in run.facts.items() if key not in _INTERNAL},
            **{key: run.record[key] for key in ("finished", "status", "input")},
            "folder": run.path,
        }
        for run in kept.runs()
    ]
    found = {"state": kept.path, "runs": runs[::-1], "pruned": pruned, "damaged": kept.damaged()}
    if page:
        write_page(found, page)
    return found


def write_page(found: dict[str, Any], page: Place) -> None:
    """Writes what `history` found as an HTML page, whole or not at all."""
    from samehand.formats.reports.history import history_report

    path = located(page)
    check_page(storage_for(path), path, "history")
    save_page(storage_for(path), path, history_report(found), "history")


def check_keep(keep: int | None) -> None:
    """Raises ``InputError`` unless at least one run would be kept."""
    if keep is not None and keep < 1:
        raise InputError(f"keep must be 1 or more, not {keep}: the next run needs the last")
