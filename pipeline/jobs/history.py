"""The job behind ``samehand history``."""

from typing import Any

from samehand.formats.persistence.locks import locked_state
from samehand.formats.persistence.state import State
from samehand.formats.storage.pages import check_page, save_page
from samehand.pipeline.paths import PathArg, absolute_path, storage_for
from samehand.stylometry.core.errors import InputError

_INTERNAL = ("format", "basis", "references")


def history(
    state: PathArg, *, keep: int | None = None, page: PathArg | None = None
) -> dict[str, Any]:
    """Lists the runs that `reevaluate` has kept.

    Parameters
    ----------
    state
        The folder given to `reevaluate`.
    keep
        If given, all but the last ``keep`` runs are deleted first. This takes the state's lock.
    page
        An HTML file to write.

    Returns
    -------
    dict
        ``runs``, oldest first; the numbers of the ``pruned`` runs; and ``damaged`` records.

    Raises
    ------
    InputError
        If ``state`` is not a state folder.
    RunError
        If ``keep`` is given and another run holds the lock.

    Examples
    --------
    >>> history("state/")["runs"][-1]["metrics"]  # doctest: +SKIP
    """
    check_keep(keep)
    kept = State(storage_for(absolute_path(state)), absolute_path(state))
    kept.check()
    if page:  # Before anything is pruned.
        check_page(storage_for(absolute_path(page)), absolute_path(page), "history")
    pruned = []
    if keep:
        with locked_state(kept):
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


def write_page(found: dict[str, Any], page: PathArg) -> None:
    """Atomically writes the result of `history` as an HTML page."""
    from samehand.formats.reports.history import history_report

    path = absolute_path(page)
    check_page(storage_for(path), path, "history")
    save_page(storage_for(path), path, history_report(found), "history")


def check_keep(keep: int | None) -> None:
    """Raises ``InputError`` unless at least one run would be kept."""
    if keep is not None and keep < 1:
        raise InputError(f"keep must be 1 or more, not {keep}: the next run needs the last")
