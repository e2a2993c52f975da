"""A class's students, and which of their work a screening is given."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from samehand import pipeline
from samehand.app import texts
from samehand.app.store import Record, Store
from samehand.pipeline import InputError


def in_baseline(text: Record) -> bool:
    """Whether later work is compared with this: it was cleared, or was never in doubt."""
    is_trusted = text["decision"] == "own" or not (text["decision"] or text["flagged"])
    return is_trusted and not text["fault"]


def awaits_decision(text: Record) -> bool:
    """Whether the officer has yet to say whose it is."""
    return bool(text["decision"] == "open" or (text["flagged"] and not text["decision"]))


def students_of(store: Store, project_id: str) -> dict[str, Record]:
    """Returns the students by id, sorted by name, each with a unique ``label``."""
    students = store.rows_of("students", project_id)
    seen: Counter[str] = Counter()
    for each in students:
        # A screening would join names that differ only in case and spaces.
        key = re.sub(r"[\s_]+", "", each["name"]).casefold()
        seen[key] += 1
        each["label"] = each["name"] + (f" #{seen[key]}" if seen[key] > 1 else "")
    return {each["id"]: each for each in sorted(students, key=lambda s: s["label"].casefold())}


def work_where(store: Store, condition: str, *values: str) -> list[Record]:
    """Queries texts with their assignment and latest finding, in the order of the assignments."""
    return store.rows(
        f"""SELECT {texts.LIST_COLUMNS}, assignments.name AS assignment, term, position,
                   run_id, rank, finding
            FROM texts JOIN assignments ON assignments.id = texts.assignment_id
            LEFT JOIN findings ON findings.id = texts.id
            WHERE {condition} ORDER BY position, texts.rowid""",
        *values,
    )


def screening_inputs(
    assignment: Record, work: Sequence[Record], students: dict[str, Record]
) -> list[Record]:
    """Picks the assignment's hand-ins, and the baseline from the assignments before it."""
    inputs = []
    for text in work:
        is_hand_in = text["assignment_id"] == assignment["id"] and not text["fault"]
        if is_hand_in or (text["position"] < assignment["position"] and in_baseline(text)):
            entry = {key: text[key] for key in ("id", "name", "sha256", "changes", "student_id")}
            entry["role"] = "questioned" if is_hand_in else "known"
            entry["author"] = students[text["student_id"]]["label"]
            inputs.append(entry | {"folder": text["assignment"]})
    return inputs


def prompts_for(store: Store, assignment: Record) -> list[str]:
    """Returns the prompts of this assignment and of the earlier ones."""
    sql = "SELECT prompt FROM assignments WHERE project_id = ? AND position <= ? ORDER BY position"
    found = store.rows(sql, assignment["project_id"], assignment["position"])
    return [each["prompt"] for each in found if each["prompt"]]


def match_students(store: Store, project_id: str, identities: Sequence[Record]) -> list[Record]:
    """Calls `match_names` on new files' identities, against the class's names so far."""
    students = students_of(store, project_id)
    known = defaultdict(list, {id: [{"name": each["label"]}] for id, each in students.items()})
    sql = "SELECT DISTINCT student_id, identity FROM texts WHERE project_id = ? AND student_id > ''"
    for row in store.rows(sql, project_id):
        known[row["student_id"]] += [row["identity"]] if row["identity"] else []
    return list(pipeline.match_names(identities, known))


def enrol(store: Store, project_id: str, identities: Sequence[Record]) -> list[str]:
    """Returns each file's student, adding new ones. A name like a known one is queried."""
    added: dict[str, str] = {}
    ids = []
    matches = match_students(store, project_id, identities)
    for identity, found in zip(identities, matches, strict=True):
        if not found["person"] and found["name"] not in added:
            name = identity.get("full_name") or found["name"]
            new = added[found["name"]] = store.insert("students", project_id=project_id, name=name)
            for other in found["may_be"]:
                store.insert(
                    "name_questions", project_id=project_id, student_id=new, other_id=other
                )
        ids.append(found["person"] or added[found["name"]])
    return ids


def merge(store: Store, student_id: str, other_id: str) -> None:
    """Moves all of a student's work to the other student, whose name stays."""
    student, other = store.get("students", student_id), store.get("students", other_id)
    if student_id == other_id or student["project_id"] != other["project_id"]:
        raise InputError("Choose another student of this class.")
    with store.transaction():
        store.execute("UPDATE texts SET student_id = ? WHERE student_id = ?", other_id, student_id)
        store.edit("students", other_id, other["version"])
        store.execute("DELETE FROM students WHERE id = ?", student_id)


def split(store: Store, student: Record, text_ids: Sequence[str], name: str) -> str:
    """Moves some of a student's work to a new student, and returns the new id."""
    own = {each["id"] for each in work_where(store, "student_id = ?", student["id"])}
    if not text_ids or not own > set(text_ids):
        raise InputError("Tick the work that is the other student's, and leave some for this one.")
    new = store.insert("students", project_id=student["project_id"], name=name)
    for id in text_ids:
        store.update("texts", id, student_id=new)
    return new


def forget_unread_files(store: Store, student: Record) -> None:
    """Removes the notes of unread files that have no student, but whose paths name this one."""
    own = store.rows("SELECT identity FROM texts WHERE student_id = ?", student["id"])
    for name in {student["name"], *(each["identity"]["name"] for each in own if each["identity"])}:
        sql = "DELETE FROM texts WHERE project_id = ? AND student_id IS NULL AND instr(name, ?)"
        store.execute(sql, student["project_id"], name)
