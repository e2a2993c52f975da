"""The folder in which ``link`` keeps accounts between runs.

Accounts are assigned to shards by a hash of their names. A shard has two tables, each a few
Parquet files, to which a run adds one with the rows that it changed. ``index.json`` lists the files
and is replaced last, so a run that is killed leaves the index as it was.
"""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from samehand.formats.persistence.state import names_in
from samehand.formats.storage.files import Storage, join, read_bytes, write_atomically
from samehand.formats.storage.limits import MEGABYTE
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.tasks.linking.accounts import Account
from samehand.stylometry.tasks.linking.decision import AccountStyle

_FORMAT = 1
_MANIFEST = "index.json"
_KIND = "samehand index"
_TABLES = {Account: "posts", AccountStyle: "styles"}
# A file that ends in "all" has the whole of its table, and replaces the earlier ones.
_FILE = re.compile(r"(posts|styles)/\d+/(\d+-[0-9a-f]+-(new|all)\.parquet|\..*\.tmp)")
_MAX_FILES = 8
_MIN_SHARDS, _SHARD_BYTES, _MAX_SHARD_BYTES = 4, 8 * MEGABYTE, 64 * MEGABYTE


@dataclass(frozen=True)
class AccountIndex:
    """An index as one run sees it. It holds no account, and can be sent to a worker.

    Attributes
    ----------
    basis
        Its cache key: the model and the settings with which its styles were computed.
    files
        The tables' files, the oldest first.
    forgotten
        Accounts that this run removes.
    """

    storage: Storage
    path: str
    shards: int = _MIN_SHARDS
    basis: Mapping[str, Any] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    run: int = 1
    forgotten: frozenset[str] = frozenset()
    token: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    @classmethod
    def at(cls, storage: Storage, path: str) -> "AccountIndex":
        """Opens the index at ``path``, or starts an empty one if the folder is missing or empty.

        Raises `InputError` if it is damaged or from a later release, or if other files are there.
        """
        manifest = join(path, _MANIFEST)
        if storage.is_file(path):
            raise InputError(f"{path}: is a file; name a folder for the index")
        if not storage.is_file(manifest):
            others = (n for n in names_in(storage, path) if not n.startswith((".", "locks/")))
            if other := next(others, None):
                raise InputError(
                    f"{path}: is not an index and holds other files, such as {other}; "
                    "name an empty or new folder"
                )
            return cls(storage, path)
        try:
            found = json.loads(read_bytes(storage, manifest))
            if found["kind"] == _KIND and found["format"] > _FORMAT:
                raise InputError(f"{path}: is an index from a later release; upgrade samehand")
            files = tuple(found["files"])
            if found["kind"] == _KIND and found["shards"] > 0 and all(map(_FILE.fullmatch, files)):
                return cls(storage, path, found["shards"], found["basis"], files, found["run"] + 1)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            pass
        raise InputError(f"{manifest}: is damaged or is not samehand's; name another --index")

    @cached_property
    def size(self) -> int:
        """Its size in bytes."""
        return sum(file.size for file in self.storage.list_files(self.path))

    def is_current(self, basis: Mapping[str, Any]) -> bool:
        """Whether it needs no rebuild: it has this model and settings, and no shard too large."""
        return self.basis == basis and self.size <= self.shards * _MAX_SHARD_BYTES

    def emptied(self, basis: Mapping[str, Any], more_bytes: int) -> "AccountIndex":
        """Returns an empty index at the same path, with enough shards for ``more_bytes`` more."""
        shards = max(_MIN_SHARDS, (self.size + more_bytes) // _SHARD_BYTES)
        return replace(self, shards=shards, basis=basis, files=())

    def shard_of(self, account: str) -> int:
        """Returns the shard that holds an account, or would hold it."""
        return text_digest(account) % self.shards

    def by_shard(self, accounts: Iterable[str]) -> dict[int, set[str]]:
        """Groups accounts by their shards."""
        grouped = defaultdict(set)
        for account in accounts:
            grouped[self.shard_of(account)].add(account)
        return grouped

    def including(self, written: Iterable[str]) -> "AccountIndex":
        """Returns the index with the files that `write` has made added to it."""
        new = sorted(set(filter(None, written)))
        whole = {_folder_of(name) for name in new if name.endswith("all.parquet")}
        return replace(self, files=(*(n for n in self.files if _folder_of(n) not in whole), *new))

    def columns(
        self, kind: type, shard: int, names: Sequence[str], accounts: Collection[str] | None = None
    ) -> dict[str, tuple[Any, ...]]:
        """Reads the fields ``names`` of a shard's `Account` or `AccountStyle`, by account."""
        found: dict[str, tuple[Any, ...]] = {}
        for name in self._files_by_table.get(_table_folder(kind, shard), ()):
            found |= self._read_rows(name, names, accounts)
        return {account: row for account, row in found.items() if account not in self.forgotten}

    def read(
        self, kind: Any, shard: int, accounts: Collection[str] | None = None
    ) -> dict[str, Any]:
        """Reads a shard's records of one kind by account: all, or those of ``accounts``."""
        rows = self.columns(kind, shard, kind._fields[1:], accounts)
        return {account: kind(account, *row) for account, row in rows.items()}

    def find(self, kind: type, accounts: Iterable[str]) -> dict[str, Any]:
        """Reads the records of accounts that may be in any shard."""
        found = (self.read(kind, shard, some) for shard, some in self.by_shard(accounts).items())
        return {account: record for records in found for account, record in records.items()}

    def write(self, kind: Any, shard: int, changed: Iterable[Any]) -> str:
        """Stores the records that this run changed in a shard. Returns the file's name, or ""."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        records, table = {each.account: each for each in changed}, _table_folder(kind, shard)
        forgets = shard in self.by_shard(self.forgotten)
        is_whole = forgets or len(self._files_by_table.get(table, ())) >= _MAX_FILES
        if is_whole:
            records = self.read(kind, shard) | records
        elif not records:
            return ""
        rows = [records[account] for account in sorted(records)]
        stream = pa.BufferOutputStream()
        columns = {name: [getattr(row, name) for row in rows] for name in kind._fields}
        pq.write_table(pa.table(columns), stream, compression="zstd", write_page_checksum=True)
        name = f"{table}/{self.run:06}-{self.token}-{'all' if is_whole else 'new'}.parquet"
        write_atomically(self.storage, join(self.path, name), stream.getvalue().to_pybytes())
        return name

    def written(self) -> list[str]:
        """Lists the files that this run has made."""
        return [name for name in self._stored_files() if f"-{self.token}-" in name]

    def commit(self) -> None:
        """Writes the manifest, and deletes the files that it does not list. Needs the lock."""
        head = {"kind": _KIND, "format": _FORMAT, "run": self.run, "shards": self.shards}
        manifest = json_bytes({**head, "basis": self.basis, "files": self.files})
        write_atomically(self.storage, join(self.path, _MANIFEST), manifest)
        for name in set(self._stored_files()) - set(self.files):
            self.storage.delete(join(self.path, name))

    def _stored_files(self) -> Iterator[str]:
        return filter(_FILE.fullmatch, names_in(self.storage, self.path))

    @cached_property
    def _files_by_table(self) -> dict[str, list[str]]:
        tables = defaultdict(list)
        for name in self.files:
            tables[_folder_of(name)].append(name)
        return tables

    def _read_rows(
        self, name: str, columns: Sequence[str], accounts: Collection[str] | None
    ) -> dict[str, tuple[Any, ...]]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        path, wanted = join(self.path, name), ["account", *columns]
        damaged = InputError(f"{path}: is missing or damaged; restore the index, or make it anew")
        try:
            with self.storage.open(path) as stream:
                file = pq.ParquetFile(stream, pre_buffer=False, page_checksum_verification=True)
                table = file.read(wanted, use_threads=False)
        except (FileNotFoundError, pa.ArrowException):
            raise damaged from None
        except OSError as error:  # Arrow's own have no number.
            raise (error if error.errno else damaged) from None
        if accounts is not None and table.num_rows:
            names = table["account"].to_pylist()
            table = table.filter([account in accounts for account in names])
        rows = zip(*(table[column].to_pylist() for column in wanted), strict=True)
        return {row[0]: row[1:] for row in rows}


def _table_folder(kind: type, shard: int) -> str:
    return f"{_TABLES[kind]}/{shard:05}"


def _folder_of(name: str) -> str:
    return name.rpartition("/")[0]
