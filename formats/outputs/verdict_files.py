"""Which files hold a run's verdicts: one for each format, or each format in shards."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

FORMATS = ("jsonl", "csv", "parquet")


@dataclass(frozen=True)
class VerdictFiles:
    """The formats in which verdicts are written, and into how many shards they are parted."""

    formats: tuple[str, ...] = ("jsonl", "csv")
    shards: int = 1

    def name(self, format: str, shard: int = 0) -> str:
        """The name of one shard in one format."""
        part = f"-{shard:05d}-of-{self.shards:05d}" if self.shards > 1 else ""
        return f"verdicts{part}.{format}"

    def names(self) -> list[str]:
        """The names of all shards in all formats."""
        return [self.name(each, shard) for each in self.formats for shard in range(self.shards)]

    def shard_of(self, id: str) -> int:
        """The same on every worker and in every run."""
        digest = hashlib.sha256(id.encode("utf-8", "surrogatepass")).digest()
        return int.from_bytes(digest[:8]) % self.shards


PLAIN = VerdictFiles()


def jsonl_names(files: Iterable[str], id: str | None = None) -> list[str]:
    """Those of a run's ``files`` that hold verdicts as JSON Lines; with ``id``, only its own."""
    names = sorted(name for name in files if re.fullmatch(r"verdicts(-\d+-of-\d+)?\.jsonl", name))
    if id is None or not names:
        return names
    return [names[VerdictFiles(shards=len(names)).shard_of(id)]]
