"""Reads an upload, and stores its texts once the user has answered the questions about them."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from samehand import pipeline
from samehand.app import exhibits, roster, texts
from samehand.app.store import Record, Store
from samehand.pipeline import InputError

_Answers = Mapping[str, str]
"""The fields of the form on the upload's page."""
FILES, _FOUND = "files", "found.json"
UNNAMED_SUSPECT = "The suspect"


def read_upload(store: Store, upload: Record, progress: Callable[[int, int], None]) -> None:
    """Reads an upload's files, and saves what was found for the user to review."""
    folder, settings = store.folder(upload["id"]), upload["settings"]
    names = None
    if store.get("projects", upload["project_id"])["kind"] == "class":
        names = [each["name"] for each in roster.students_of(store, upload["project_id"]).values()]
    found = pipeline.read_texts(
        folder / FILES,
        names=names,
        columns=settings.get("columns"),
        folders_are_groups=settings.get("folders_are_groups", False),
        progress=lambda done, total: progress(done, 2 * total),
    )
    for number, each in enumerate(found["texts"]):
        progress(len(found["texts"]) + number, 2 * len(found["texts"]))
        text, each["number"] = each.pop("text"), number
        each["columns"] = {"name": each["path"], "fault": each["fault"], "words": 0}
        if text:
            content = text.model_dump(mode="json") | {"work": each["work"]}
            each["columns"] = texts.columns_for(content)
    (folder / _FOUND).write_text(json.dumps(found), "utf-8")


def load_found(store: Store, upload: Record) -> Record:
    """Loads what `read_upload` saved."""
    return dict(json.loads((store.folder(upload["id"]) / _FOUND).read_bytes()))


def assignment_groups(found: Record) -> list[tuple[str, list[Record]]]:
    """Groups the texts into proposed assignments, with "Essay 2" before "Essay 10"."""
    groups = defaultdict(list)
    named = {each["group"] for each in found["texts"] if not each["fault"]}
    for each in found["texts"]:
        top = each["path"].partition("/")[0]
        group = each["group"] if each["group"] in named else top
        groups[group if group in named else min(named, default="")].append(each)
    return sorted(groups.items(), key=lambda group: _natural_order(group[0]))


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)


def case_items(found: Record) -> list[Record]:
    """Groups the texts that get one role in a case: a sender's, an author's, or a single file."""
    chats = {each["path"]: number for number, each in enumerate(found["chats"])}
    items: dict[tuple[str, str], Record] = {}
    for each in found["texts"]:
        if not each["fault"]:
            author, chat = (each["identity"] or {}).get("name", ""), chats.get(each["chat"])
            key = (each["chat"] or each["group"], author) if author else (str(each["number"]), "")
            new = {"number": len(items), "author": author, "chat": chat, "texts": [], "words": 0}
            item = items.setdefault(key, new)
            item["texts"].append(each)
            item["words"] += each["columns"]["words"]
    return list(items.values())


def add_upload(store: Store, upload: Record, answers: _Answers) -> str | None:
    """Stores the texts and deletes the upload. In a class, returns the last assignment's id."""
    found, project = load_found(store, upload), store.get("projects", upload["project_id"])
    rows, assignment_id = [], None
    if project["kind"] == "case":
        rows = list(_case_rows(store.folder(upload["id"]) / FILES, upload, found, answers))
        if not rows:
            raise InputError("Nothing was chosen. Give at least one text a part in the case.")
        rows += [each["columns"] for each in found["texts"] if each["fault"]]
    elif project["kind"] == "collection":
        for each in found["texts"]:
            rows.append(each["columns"] | {"author": (each["identity"] or {}).get("name", "")})
    with store.transaction():
        store.get("runs", upload["id"])  # Another tab may have added it meanwhile.
        if project["kind"] == "class":
            assignment_id = _add_to_class(store, project["id"], found, answers)
        _add_exhibits(store, project["id"], rows)
        store.execute("DELETE FROM runs WHERE id = ?", upload["id"])
    store.sweep()
    return assignment_id


def _add_to_class(store: Store, project_id: str, found: Record, answers: _Answers) -> str | None:
    rows, identities, assignment_id = [], [], None
    for number, (_, members) in enumerate(assignment_groups(found)):
        assignment_id = _chosen_assignment(store, project_id, number, answers)
        for each in members:
            identity = each["identity"] or {"name": ""}
            typed = " ".join(answers.get(f"student-{each['number']}", identity["name"]).split())
            row = each["columns"] | {"assignment_id": assignment_id, "project_id": project_id}
            if typed:
                intended = identity if typed == identity["name"] else {"name": typed}
                # An id from the learning system stays, and finds this student next time.
                rows.append(row | {"identity": identity if identity.get("id") else intended})
                identities.append(intended)
            elif each["fault"]:
                store.insert("texts", **row)
    keys = "assignment_id", "student_id", "name", "sha256"
    stored = store.rows(f"SELECT {', '.join(keys)} FROM texts WHERE project_id = ?", project_id)
    seen = {tuple(each.values()) for each in stored}
    for row, student_id in zip(rows, roster.enrol(store, project_id, identities), strict=True):
        row["student_id"] = student_id
        if tuple(row.get(key, "") for key in keys) not in seen:  # A download may come twice.
            store.insert("texts", **row)
    return assignment_id


def _chosen_assignment(store: Store, project_id: str, number: int, answers: _Answers) -> str:
    """Returns the id of the assignment chosen for a group, creating it if it is new."""
    if chosen := answers.get(f"assignment-{number}"):
        if store.get("assignments", chosen)["project_id"] != project_id:
            raise InputError("That assignment is another class's.")
        return chosen
    last = store.value("SELECT max(position) FROM assignments WHERE project_id = ?", project_id)
    position = (last or 0) + 1
    name = answers.get(f"name-{number}", "").strip() or f"Assignment {position}"
    columns = {"name": name, "term": answers.get(f"term-{number}", "").strip()}
    return store.insert("assignments", project_id=project_id, position=position, **columns)


def _case_rows(files: Path, upload: Record, found: Record, answers: _Answers) -> Iterator[Record]:
    for item in case_items(found):
        role = answers.get(f"role-{item['number']}") or answers.get("others", "")
        author = answers.get(f"author-{item['number']}", item["author"]).strip()
        suspect = author or answers.get("suspect", "").strip() or UNNAMED_SUSPECT
        if item["chat"] is not None and role in ("known", "questioned", "split"):
            path = found["chats"][item["chat"]]["path"]
            columns = upload["settings"].get("columns", {}).get(path)
            options = {"columns": columns, "date_order": answers.get("date_order") or None}
            sides = _split_by_date(answers) if role == "split" else [(role, None, None)]
            for side, dates, period in sides:
                text = pipeline.read_sender(files / path, item["author"], dates=dates, **options)
                row = texts.columns_for(text.model_dump(mode="json"))
                yield row | {"role": side, "author": suspect, "period": period}
        elif role and role in exhibits.ROLES:
            writer = suspect if role == "known" else author
            for each in item["texts"]:
                yield each["columns"] | {"role": role, "author": writer}


def _split_by_date(answers: _Answers) -> list[tuple[str, str, list[str]]]:
    """Splits a sender's messages in two. Returns each side's role, date range and period."""
    day, time, until = (answers.get(name, "") for name in ("from", "time", "until"))
    try:
        start = datetime.fromisoformat(f"{day}T{time or '00:00'}")
        before = (start - timedelta(minutes=1)).isoformat(timespec="minutes")
    except (ValueError, OverflowError):
        raise InputError("Give the day from which the messages are questioned.") from None
    first, last = (f"{day}T{time}", before) if time else (day, before[:10])
    edge, end = start.isoformat(), f"{until}T24" if until else "z"
    return [("known", f"..{last}", ["", edge]), ("questioned", f"{first}..{until}", [edge, end])]


def _add_exhibits(store: Store, project_id: str, rows: Sequence[Record]) -> None:
    """Stores the rows with unique file names, and labels questioned and known texts Q1, K1..."""
    stored = exhibits.exhibits_of(store, project_id) if rows else []
    keys, labels = ("sha256", "role", "author", "period"), {each["label"] for each in stored}
    seen = {str([each[key] or None for key in keys]) for each in stored if each["sha256"]}
    names = {each["name"] for each in stored}
    hashes = {exhibits.file_name(each["name"]): each["sha256"] for each in stored if each["label"]}
    for row in rows:
        if str([row.get(key) or None for key in keys]) in seen:  # It was uploaded before.
            continue
        letter = {"questioned": "Q", "known": "K"}.get(row.get("role", ""))
        file = first = exhibits.file_name(row["name"])
        selection, number = row["name"].removeprefix(file), 1
        while file + selection in names or (
            letter and hashes.get(file, row["sha256"]) != row["sha256"]
        ):
            number += 1
            file = f"{Path(first).stem} ({number}){Path(first).suffix}"
        row["name"] = file + selection
        names.add(row["name"])
        if letter:
            row["label"] = next(f"{letter}{n}" for n in count(1) if f"{letter}{n}" not in labels)
            labels.add(row["label"])
            hashes[file] = row["sha256"]
        store.insert("texts", project_id=project_id, **row)
