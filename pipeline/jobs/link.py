"""The job behind ``samehand link``."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.corpus import CorpusListing, list_corpus
from samehand.formats.inputs.posts import export_bytes, find_posts
from samehand.formats.messages import Export, Selection
from samehand.formats.outputs.link import LINKS, NAMES
from samehand.formats.persistence.account_index import AccountIndex
from samehand.formats.persistence.locks import check_held, locked_state
from samehand.formats.persistence.state import State
from samehand.pipeline.config.loading import NO_ALERTS, ConfigSource, Overrides
from samehand.pipeline.config.options import IgnoreSource, ReferenceSource, resolve_options
from samehand.pipeline.jobs.running import output_folder, read_results, reference_for, run_job
from samehand.pipeline.paths import PathArg, absolute_path, is_inside
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.methods.registry import DEFAULT_METHODS
from samehand.stylometry.model.comparer import shipped_model
from samehand.stylometry.model.views import VERSION
from samehand.stylometry.tasks.linking.accounts import Account
from samehand.stylometry.tasks.linking.decision import check_false_links
from samehand.transforms.io.read import ReadIndexedPosts, ReadPosts
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.linking.link import Link, WriteLinks

_UNUSED_KEYS = {
    **NO_ALERTS,
    "output": "link always writes the same files",
    "undecided_below": "link decides by --false-links",
    "own_prose": "link always leaves out shared text",
}
_STYLE_KEYS = {"language", "min_words", "families", "cleaning"}


def link(
    posts: PathArg | None,
    out: PathArg,
    *,
    false_links: float = 0.1,
    index: PathArg | None = None,
    forget: str | Iterable[str] = (),
    rebuild: bool = False,
    columns: Mapping[str, str] | None = None,
    reference: ReferenceSource | None = None,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Runs the job on files. `samehand.pipeline.link` describes its arguments and result."""
    selection, execution = Selection(columns=columns or {}), execution or Execution()
    options: dict[str, Any] = {"reference": reference, "language": language, "ignore": ignore}
    run_options = resolve_options(
        config, overrides, unused_keys=_UNUSED_KEYS, messages=selection, **options
    )
    settings, storage = run_options.config, BeamStorage()
    forgotten = frozenset([forget] if isinstance(forget, str) else map(str, forget))
    check_false_links(false_links)
    if settings.methods != DEFAULT_METHODS:
        raise InputError("link uses the default method only; leave out `methods` and the preset")
    if not index and (forgotten or rebuild):
        raise InputError("--forget and --rebuild change an index; name it with --index")
    if not (posts or forgotten or rebuild):
        raise InputError("link needs POSTS: a table with a text and an account, a chat or a corpus")
    source, size = _find_source(absolute_path(posts), selection) if posts else (None, 0)
    folder = output_folder(absolute_path(out), NAMES)
    # Without an index its files go to the staging folder, which is deleted afterwards.
    path = absolute_path(index) if index else folder.staged_path("index")
    if index:
        _check_index(path, folder.path, execution, must_exist=not posts)
    basis = {"views": VERSION, "model": shipped_model().digest, "ignore": settings.ignored.digest()}
    basis |= settings.model_dump(mode="json", include=_STYLE_KEYS)

    with (
        _locked_index(path)
        if index and not execution.is_dry_run
        else contextlib.nullcontext() as lock
    ):
        earlier = AccountIndex.at(storage, path) if index else AccountIndex(storage, path)
        missing = forgotten - earlier.find(Account, forgotten).keys()
        is_rebuilt = rebuild or not earlier.is_current(basis)
        kept = replace(earlier.emptied(basis, size) if is_rebuilt else earlier, forgotten=forgotten)
        warnings = list(source.notes) if isinstance(source, CorpusListing) else []
        if missing:
            warnings.append(f"not in the index: {len(missing):,} of the accounts to forget")
        if is_rebuilt and earlier.files and not rebuild:
            cause = "it had grown" if earlier.basis == basis else "of a new model or settings"
            warnings.append(f"index rebuilt: all its accounts were compared again, because {cause}")
        asked = {"input": source and source.path, "false_links": false_links}
        facts = {**asked, "forgotten": len(forgotten - missing), "warnings": warnings}

        def build(pipeline: beam.Pipeline) -> beam.PCollection:
            if source:
                read, unread = pipeline | ReadPosts(source, settings.cleaning)
            else:
                read, unread = (pipeline | name >> beam.Create([]) for name in ("None", "Neither"))
            if is_rebuilt and earlier.files:
                read = (read, pipeline | ReadIndexedPosts(earlier)) | "Posts" >> beam.Flatten()
            others = (
                reference_for(pipeline, run_options, None) or run_options.source == Source.BATCH
            )
            found = read | Link(settings, kept, false_links=false_links, reference=others)
            return (found, unread) | WriteLinks(folder, kept, settings, facts)

        record = {"command": "link", **asked, "index": index and path, **run_options.record()}
        reread = earlier.size if is_rebuilt else 0
        total, sampled = size + earlier.size + run_options.reference_bytes, earlier.size - reread
        if not run_job(build, folder, record, execution, total, streamed_bytes=sampled):
            return None
        # Only now, so that a run that is killed before this finds the same pairs again.
        if lock:
            check_held(State(storage, path), lock)
            kept.including(kept.written()).commit()
    return read_results(folder, "links", LINKS)


def _check_index(path: str, out: str, execution: Execution, must_exist: bool) -> None:
    """Checks the index's path before locking it, since the lock would leave a folder there."""
    if is_inside(out, path):
        raise InputError(f"{out}: is within the index; name another folder for the results")
    if execution.only_submits and not execution.is_dry_run:
        raise InputError("--index needs a launcher that waits for the job, since it holds the lock")
    execution.check_reach([path])
    if not AccountIndex.at(BeamStorage(), path).files and must_exist:
        raise InputError(f"{path}: holds no index; samehand link POSTS --index makes one")


def _find_source(path: str, selection: Selection) -> tuple[Export | CorpusListing, int]:
    """Returns the export or corpus that holds the posts, and its approximate size in bytes."""
    storage = BeamStorage()
    if export := find_posts(storage, path, selection):
        return export, export_bytes(storage, export)
    listing = list_corpus(storage, path, messages=None)
    return listing, listing.approximate_bytes


@contextlib.contextmanager
def _locked_index(path: str) -> Iterator[str]:
    """Holds an index's lock. A new one is marked first, so that a killed run's files are known."""
    with locked_state(State(BeamStorage(), path)) as token:
        if not (found := AccountIndex.at(BeamStorage(), path)).files:
            replace(found, run=0).commit()
        yield token
