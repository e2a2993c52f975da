"""Inspects a problem set before a job starts: its layout, size and labels."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass

from samehand.formats.inputs.problem_sets import text_tables
from samehand.formats.inputs.problem_sets.folders import role_of
from samehand.formats.inputs.problem_sets.inventory import Inventory, take_inventory
from samehand.formats.inputs.problem_sets.locations import ProblemLocation
from samehand.formats.inputs.truth import read_truth
from samehand.formats.parsing import rows
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import FileInfo, Storage, scan_folder
from samehand.formats.storage.listing import absolute, is_junk, list_input
from samehand.stylometry.core.errors import InputError

_SAMPLE = 200
_AT_EACH_END = 10
_MIN_SHARE_OF_PROBLEMS = 0.9
"""If this share of the sampled folders are problems, the others are assumed to be too."""
_MANIFEST_SAMPLE = 10


class NoProblemsError(InputError):
    """The input can be read, but is no problem set. It may be a corpus."""


@dataclass(frozen=True, slots=True)
class Survey:
    """What is known of a problem set before its texts are read."""

    path: str
    approximate_bytes: int
    has_truth: bool
    truth: str | None = None
    """The truth file that the user named, which overrides any that was found."""
    spans: tuple[rows.Span, ...] = ()
    """The byte ranges of its tables of texts."""


def survey(storage: Storage, path: str, *, truth: str | None = None) -> Survey:
    """Reads names, metadata and truth, but no text. Raises ``InputError`` for an unusable set."""
    path = absolute(path)
    sampler = _Sampler(path)
    with ArchiveStorage(storage) as files:
        listing = list_input(files, path, sampler.walk(path) if os.path.isdir(path) else None)
        inventory = take_inventory(files, path, listing)
        if not inventory.listed and not inventory.tables:
            raise InputError(listing.broken[0].reason) if listing.broken else _no_problems(path)
        truth = absolute(truth) if truth else None
        sources = {truth} if truth else set(inventory.truth_sources().values())
        # A fault in a truth file should stop the job now, not at its end.
        for each in sorted(sources):
            if truth or each not in inventory.homes:
                read_truth(files, each)
            elif each in inventory.tables and files.size(each) <= rows.SPAN_BYTES:
                text_tables.read_labels(files, inventory.tables[each])
        return Survey(
            path,
            _bytes(files, inventory) + sampler.bytes_skipped,
            bool(sources),
            truth,
            tuple(
                span
                for table in inventory.tables.values()
                for span in rows.spans(table, files.size(table.path))
            ),
        )


def _no_problems(path: str) -> NoProblemsError:
    return NoProblemsError(
        f"{path}: holds no problems; give folders of known*.txt and unknown.txt (or a zip of "
        "them), a pairs.jsonl, or a table with the columns id, known and questioned"
    )


class _Sampler:
    """Walks a local folder, but opens only a sample of a long run of problem folders."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._seen: set[str] = set()
        self.bytes_skipped = 0

    def walk(self, folder: str) -> Iterator[FileInfo]:
        real = os.path.realpath(folder)
        if real in self._seen:
            return
        self._seen.add(real)
        folders, files = scan_folder(folder)
        yield from files
        folders = sorted(each for each in folders if not is_junk(each + "/", self._root))
        if len(folders) > 2 * _SAMPLE:
            # Exceptions, such as a nested set, tend to sort first or last.
            chosen = {
                *folders[:: len(folders) // _SAMPLE],
                *folders[:_AT_EACH_END],
                *folders[-_AT_EACH_END:],
            }
            folders = [each for each in folders if each not in chosen]
            sizes = []
            for each in sorted(chosen):
                found = list(self.walk(each))
                yield from found
                if any(role_of(file.path[len(each) + 1 :]) for file in found):
                    sizes.append(sum(file.size for file in found))
            if len(sizes) >= _MIN_SHARE_OF_PROBLEMS * len(chosen):
                self.bytes_skipped += sum(sizes) * len(folders) // len(sizes)
                return
        for each in folders:
            yield from self.walk(each)


def _bytes(storage: Storage, inventory: Inventory) -> int:
    total = sum(map(storage.size, inventory.tables))
    total += sum(location.size for location in inventory.listed)
    for manifest in inventory.manifests.values():
        sample = manifest.locations[:: max(1, len(manifest.locations) // _MANIFEST_SAMPLE)]
        size = sum(_manifest_bytes(storage, location) for location in sample)
        total += size * len(manifest.locations) // max(1, len(sample))
    return total


def _manifest_bytes(storage: Storage, location: ProblemLocation) -> int:
    with contextlib.suppress(OSError, ValueError):  # Reading it will report the error.
        return storage.size(location.questioned) * (1 + len(location.known))
    return 0
