"""A case's texts by role, and the inputs and case file of its runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product

from samehand.app import texts
from samehand.app.store import Record, Store
from samehand.pipeline import InputError

ROLES = {
    "questioned": "Questioned",
    "known": "Known",
    "reference": "Reference",
    "ignored": "Wording to ignore",
    "": "Not used",
}
PARTICULARS = (
    *("case_number", "examiner", "requested_by", "date", "background", "reference"),
    *("same", "different", "scale"),
)
# The columns of a text that a run's log keeps.
_LOGGED = ("id", "role", "author", "name", "sha256", "words", "changes", "label", "description")


def exhibits_of(store: Store, project_id: str) -> list[Record]:
    """Returns the texts of a case or a collection, in the order in which they were added."""
    sql = f"SELECT {texts.LIST_COLUMNS} FROM texts WHERE project_id = ? ORDER BY rowid"
    return store.rows(sql, project_id)


def file_name(name: str) -> str:
    """Strips the sender and dates that follow a chat's file name."""
    return re.sub(r" \[[^\[\]]*\]$", "", name)


def suspects_in(exhibits: Sequence[Record]) -> list[str]:
    """Returns the authors of the known texts."""
    return list(dict.fromkeys(each["author"] for each in exhibits if each["role"] == "known"))


def log_entries(exhibits: Sequence[Record]) -> list[Record]:
    """Reduces texts to the columns that a run's log keeps."""
    return [{key: each[key] for key in _LOGGED} for each in exhibits]


def case_inputs(exhibits: Sequence[Record], questioned_id: str) -> list[Record]:
    """Picks the inputs of a run on one questioned text. Raises `InputError` if unusable."""
    questioned = [e for e in exhibits if e["id"] == questioned_id and e["role"] == "questioned"]
    known = [each for each in exhibits if each["role"] == "known"]
    if not questioned or not known:
        raise InputError("A case needs a questioned text, and a known text to compare it with.")
    for one, other in product(questioned, known):
        if _overlaps(one, other):
            raise InputError(
                f"{one['name']} and {other['name']} hold the same words, so those would be both "
                "questioned and known. Set one of them to “Not used”."
            )
    # The reference stands for everyone else, so nobody in the case may be in it.
    in_case = [*questioned, *known]
    people = {each[key].casefold() for each in in_case for key in ("author", "sender")} - {""}
    files = {each["sha256"] for each in in_case}
    reference = [
        each
        for each in exhibits
        if each["role"] == "reference"
        and each["author"].casefold() not in people
        and each["sha256"] not in files
    ]
    ignored = [each for each in exhibits if each["role"] == "ignored"]
    return log_entries([*in_case, *reference, *ignored])


def _overlaps(one: Record, other: Record) -> bool:
    """Whether two texts are the same file, or one sender's messages from overlapping periods."""
    if (one["sha256"], one["sender"]) != (other["sha256"], other["sender"]):
        return False
    (start, end), (other_start, other_end) = (each["period"] or ("", "z") for each in (one, other))
    return bool(start < other_end and other_start < end)


def case_file(project: Record, inputs: Sequence[Record], log: Sequence[Record]) -> Record:
    """Builds a statement's case file from the particulars, with a list of the earlier runs."""
    given = {name: value for name, value in project["particulars"].items() if value}
    propositions = {side: given.pop(side, "") for side in ("same", "different")}
    if len(suspects := suspects_in(inputs)) == 1:
        default = {
            "same": f"{suspects[0]} wrote the questioned text.",
            "different": "Someone else wrote it.",
        }
        given["propositions"] = propositions if propositions["same"] else default
    lines = [given.get("background", ""), f"This is run {len(log) + 1} in the case's log."]
    for run in reversed(log):
        roles = Counter(each["role"] for each in run["inputs"])
        outcome = run["result"]["headline"] if run["result"] else "not finished"
        lines.append(
            f"Run {run['number']}, on {run['inputs'][0]['name']} with {roles['known']} known and "
            f"{roles['reference']} reference texts: {outcome}."
        )
    changes = [
        {"exhibit": each["name"], **{key: change[key] for key in ("action", "passage", "reason")}}
        for each in inputs
        for change in each["changes"]
    ]
    return {"case_number": project["name"], "examiner": "Not named", **given} | {
        "background": "\n".join(filter(None, lines)),
        "exhibits": _exhibit_entries(inputs),
        "changes": changes,
    }


def _exhibit_entries(inputs: Sequence[Record]) -> list[Record]:
    """Lists one exhibit for each file, since one chat may give several of a case's texts."""
    by_file = defaultdict(list)
    for each in inputs:
        if each["role"] in ("questioned", "known"):
            by_file[each["sha256"]].append(each)
    found = {}
    for parts in by_file.values():
        file = file_name(parts[0]["name"])
        found[file] = {"file": file} | {
            key: ", ".join(dict.fromkeys(each[key] for each in parts if each[key]))
            for key in ("label", "description")
        }
    return list(found.values())
