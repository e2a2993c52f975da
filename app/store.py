"""The app's data: one SQLite file, and a folder of files for each run."""

import contextlib
import json
import re
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from samehand.pipeline import InputError

Record = dict[str, Any]
DATABASE = "samehand.sqlite3"
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
"""The format version is the number of these that have been applied."""

sqlite3.register_converter("JSON", json.loads)


class MissingError(LookupError):
    """The thing that a page or a form names has been deleted."""


class ConflictError(Exception):
    """A form was filled in on a page that is out of date."""


def new_id() -> str:
    """Returns a random id for a row of any table."""
    return secrets.token_hex(8)


def safe_name(name: str) -> str:
    """Makes a name valid as one part of a path on any file system."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).rstrip(". ") or "_"
    name = re.sub(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", "_", name)
    while len(name.encode("utf-8", "replace")) > 200:  # From the middle, to keep the extension.
        name = name[: len(name) // 2] + name[len(name) // 2 + 1 :]
    return name


class Store:
    """A connection to the data in ``home``, for one thread. Without ``home`` it is in memory.

    Names of tables and columns come from the code. Values are always bound as parameters.
    """

    def __init__(self, home: Path | None) -> None:
        self.home = home or Path()
        self.connection = sqlite3.connect(
            home / DATABASE if home else ":memory:",
            timeout=60,
            detect_types=sqlite3.PARSE_DECLTYPES,
            isolation_level=None,
        )
        self.connection.row_factory = sqlite3.Row
        self.connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")

    def close(self) -> None:
        """Closes the connection."""
        self.connection.close()

    def migrate(self, until: int | None = None) -> None:
        """Brings the data to the present format. Raises `InputError` if it has a later one."""
        version = self.value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise InputError(f"{self.home}: was written by a later samehand; upgrade samehand")
        self.execute("PRAGMA journal_mode = WAL")
        for number, script in enumerate(MIGRATIONS[version:until], version + 1):
            steps = f"BEGIN; {script.read_text('utf-8')}; PRAGMA user_version = {number}; COMMIT"
            self.connection.executescript(steps)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Holds the write lock, and commits all or nothing. A nested one joins the outer."""
        if self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
        """Runs one statement. Lists and dictionaries are bound as JSON."""
        bound = [json.dumps(each) if isinstance(each, dict | list) else each for each in values]
        return self.connection.execute(sql, bound)

    def rows(self, sql: str, *values: Any) -> list[Record]:
        """Returns all the rows of a query."""
        return [dict(row) for row in self.execute(sql, *values)]

    def rows_of(self, table: str, project_id: str, order: str = "rowid") -> list[Record]:
        """Returns a project's rows of a table, by default in the order of their insertion."""
        return self.rows(f"SELECT * FROM {table} WHERE project_id = ? ORDER BY {order}", project_id)

    def first(self, sql: str, *values: Any) -> Record | None:
        """Returns the first row of a query, if it has any."""
        return next(iter(self.rows(f"{sql} LIMIT 1", *values)), None)

    def value(self, sql: str, *values: Any) -> Any:
        """Returns the single value of a query."""
        return self.execute(sql, *values).fetchall()[0][0]

    def get(self, table: str, id: str) -> Record:
        """Returns a row by its id. Raises `MissingError` if there is none."""
        if row := self.first(f"SELECT * FROM {table} WHERE id = ?", id):
            return row
        raise MissingError(table)

    def insert(self, table: str, **values: Any) -> str:
        """Adds a row, and returns its id."""
        values = {"id": new_id(), **values}
        columns, marks = ", ".join(values), ", ".join("?" * len(values))
        self.execute(f"INSERT INTO {table} ({columns}) VALUES ({marks})", *values.values())
        return str(values["id"])

    def update(self, table: str, id: str, **values: Any) -> None:
        """Sets some of a row's columns."""
        settings = ", ".join(f"{column} = ?" for column in values)
        self.execute(f"UPDATE {table} SET {settings} WHERE id = ?", *values.values(), id)

    def edit(self, table: str, id: str, seen: int | None, **values: Any) -> None:
        """Saves a user's change. Raises `ConflictError` unless the row's version is ``seen``."""
        with self.transaction():
            row = self.first(f"SELECT version FROM {table} WHERE id = ?", id)
            if not row or row["version"] != seen:
                raise ConflictError
            self.update(table, id, version=row["version"] + 1, **values)

    def folder(self, run_id: str) -> Path:
        """Returns the folder of a run's files."""
        return self.home / "runs" / run_id

    def sweep(self) -> None:
        """Deletes orphaned run folders, and deleted rows from SQLite's write-ahead log."""
        folders = list((self.home / "runs").glob("*"))  # First, since a run may begin meanwhile.
        claimed = {row["id"] for row in self.rows("SELECT id FROM runs WHERE has_files")}
        for folder in folders:
            if folder.name not in claimed:
                shutil.rmtree(folder, ignore_errors=True)
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
