"""Exports a whole class, case or collection as one ZIP file, and imports such a file."""

import contextlib
import json
import re
import shutil
import sqlite3
import zipfile
import zlib
from pathlib import Path
from typing import IO

from samehand.app import texts
from samehand.app.store import MIGRATIONS, Record, Store, new_id, safe_name
from samehand.pipeline import InputError

DOCUMENT_SUFFIXES = (".html", ".pdf", ".svg")
"""The kinds of a run's files that a user is shown."""
_TABLES = "projects students name_questions assignments texts decisions runs findings"
_DATA = "samehand.json"
_ID = re.compile(r"\b[0-9a-f]{16}\b")
_MAX_UNPACKED_BYTES = 2 << 30
_BAD_CONTENT_ERRORS = (LookupError, ValueError, TypeError, AttributeError)


def export(store: Store, project_id: str, stream: IO[bytes]) -> None:
    """Writes the project's rows, and its runs' statements. Unconfirmed uploads stay behind."""
    tables = {}
    with store.transaction():
        for table in _TABLES.split():
            owner = "id" if table == "projects" else "project_id"
            sql = f"SELECT * FROM {table} WHERE {owner} = ? ORDER BY rowid"
            tables[table] = store.rows(sql, project_id)
    tables["runs"] = [run for run in tables["runs"] if run["task"] not in ("read", "add")]
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for run in tables["runs"]:
            # A screening's folder names its files by their paths on this computer.
            run["has_files"] &= run["task"] != "screen" and run["state"] == "done"
            run["state"] = "interrupted" if run["state"] == "running" else run["state"]
            for path in store.folder(run["id"]).rglob("*") if run["has_files"] else ():
                if path.suffix in DOCUMENT_SUFFIXES and path.is_file():
                    archive.write(path, path.relative_to(store.home / "runs"))
        archive.writestr(_DATA, json.dumps({"format": len(MIGRATIONS), "tables": tables}))


def load(store: Store, path: Path, name: str) -> str:
    """Adds a copy of an exported project, and returns its id. Raises `InputError` if damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"{name} would unpack to over 2 GB, which is the limit.")
            data = archive.read(_DATA).decode()
            content = json.loads(data)
            if (version := content["format"]) > len(MIGRATIONS):
                raise InputError(f"{name} was saved by a later samehand. Upgrade this one.")
            # New ids, so that a file can be opened beside the project that it came from.
            ids = {row["id"]: new_id() for rows in content["tables"].values() for row in rows}
            if not all(map(_ID.fullmatch, ids)):
                raise ValueError
            data = _ID.sub(lambda found: ids.get(found[0], found[0]), data)
            tables = _validated(json.loads(data)["tables"], version)
            with store.transaction():
                for table, rows in tables.items():
                    for row in rows:
                        store.insert(table, **row)
            _unpack(store, archive, ids)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, sqlite3.DatabaseError, *_BAD_CONTENT_ERRORS):
        raise InputError(
            f"{name} is not a file that samehand saved, or it is damaged. Save it again, under "
            "Settings, on the computer that it came from."
        ) from None
    return str(tables["projects"][0]["id"])


def _validated(tables: Record, version: int) -> dict[str, list[Record]]:
    """Migrates the rows to the current format in an in-memory store, which checks their links."""
    with contextlib.closing(Store(None)) as trial:
        trial.migrate(until=version)
        for table in filter(tables.__contains__, _TABLES.split()):
            columns = {each["name"] for each in trial.rows(f"PRAGMA table_info({table})")}
            for row in tables[table]:
                if not columns >= row.keys():
                    raise ValueError
                trial.insert(table, **row)
        trial.migrate()
        found = {t: trial.rows(f"SELECT * FROM {t} ORDER BY rowid") for t in _TABLES.split()}
    (_,) = found["projects"]
    for text in found["texts"]:
        if not text["fault"]:
            texts.saved_text(text)
    return found


def _unpack(store: Store, archive: zipfile.ZipFile, ids: dict[str, str]) -> None:
    for member in archive.namelist():
        run, *parts = member.split("/")
        if run in ids and parts and Path(parts[-1]).suffix in DOCUMENT_SUFFIXES:
            target = store.folder(ids[run]).joinpath(*map(safe_name, parts))
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
