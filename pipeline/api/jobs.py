"""The public `attribute`, `cluster`, `link`, `segment` and `table`, for texts in files or memory.

Each runs the same job as its command. Texts in memory reach it as a table in a temporary folder
that only the user can read, and that is deleted when the call returns.
"""

import inspect
import json
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from samehand.formats.inputs.objects import is_list
from samehand.formats.storage.files import join, read_bytes
from samehand.formats.storage.run_folder import RECORD, RunFolder
from samehand.pipeline.api.inputs import is_path, text_rows
from samehand.pipeline.api.results import Results
from samehand.pipeline.jobs.attribute import attribute as attribute_job
from samehand.pipeline.jobs.cluster import cluster as cluster_job
from samehand.pipeline.jobs.link import link as link_job
from samehand.pipeline.jobs.segment import segment as segment_job
from samehand.pipeline.jobs.table import table as table_job
from samehand.pipeline.paths import PathArg, absolute_path, storage_for
from samehand.stylometry.core.errors import InputError

Job = Callable[..., dict[str, Any] | None]
Function = TypeVar("Function", bound=Callable[..., Any])
_BY_AUTHOR = ("candidates", "posts")
_ONE_PATH = ("texts", "corpus", "posts")
_TEXTS = (*_ONE_PATH, "candidates", "questioned", "files", "known")


def _with_options_of(job: Job) -> Callable[[Function], Function]:
    """Shows a job's keyword arguments in place of ``**options``, for `help` and completion."""

    def decorate(function: Function) -> Function:
        own, of_job = inspect.signature(function), inspect.signature(job).parameters.values()
        keywords = [each for each in of_job if each.kind == each.KEYWORD_ONLY]
        shown = own.replace(parameters=[*list(own.parameters.values())[:-1], *keywords])
        vars(function)["__signature__"] = shown
        return function

    return decorate


@_with_options_of(cluster_job)
def cluster(texts: Any, out: PathArg | None = None, **options: Any) -> Results | None:
    """Groups texts by author, as ``samehand cluster`` does.

    Parameters
    ----------
    texts
        A corpus's path; a list of texts; a mapping of id to text, or of author to several texts;
        or a data frame with the column ``text``, and perhaps ``id`` and ``author``. In a list or a
        mapping, a ``str`` is a text and a ``Path`` is a file.
    out
        A folder for the files. Without one, they are kept in the result.
    clusters
        The number of groups. By default, the job finds it.
    neighbours
        How many of each text's nearest neighbours are verified against it.
    reference, config, overrides, model, language, ignore, execution
        As for `verify_corpus`. The batch is the collection.

    Returns
    -------
    Results or None
        With a row for each text as ``clusters``. None if the job was only submitted.

    Raises
    ------
    InputError
        For input that cannot be used.

    Examples
    --------
    >>> cluster({"Odes": odes, "Letters": letters, "Anon": anon}).to_pandas()  # doctest: +SKIP
    """
    return _run(cluster_job, "clusters", out, texts=texts, **options)


@_with_options_of(table_job)
def table(corpus: Any, out: PathArg | None = None, **options: Any) -> Results | None:
    """Counts the commonest features and draws their analyses, as ``samehand table`` does.

    Parameters
    ----------
    corpus, out
        As ``texts`` and ``out`` of `cluster`.
    features, top, culling
        What is counted, how many of the commonest features, and the percentage of the rows in
        which a feature must occur.
    sample, random_samples
        The words in a row, if texts are to be cut; and how many rows to draw at random from each.
    zeta, zeta_slice
        Two groups for Craig's Zeta, each an author or a list of them; and the words in a slice.
    distance
        The Delta distance for the trees.
    consensus, consensus_strength
        The fewest features, the most and the step of the consensus's trees; and the share of
        those trees that a branch needs.
    config, overrides, language, execution
        As for `verify_corpus`.

    Returns
    -------
    Results or None
        Its main table is ``frequencies``. None if the job was only submitted.

    Raises
    ------
    InputError
        For input that cannot be used.

    Examples
    --------
    >>> table("novels", distance="cosine").figures["consensus"].save("tree.svg")  # doctest: +SKIP
    """
    return _run(table_job, "frequencies", out, corpus=corpus, **options)


@_with_options_of(segment_job)
def segment(files: Any, out: PathArg | None = None, **options: Any) -> Results | None:
    """Finds where the author changes in each text, as ``samehand segment`` does.

    Parameters
    ----------
    files
        One path or several; one text; or several texts, as for `cluster`.
    out
        As for `cluster`.
    known
        Texts by one author, as for ``files``. Their author is ``hand`` 0.
    candidates
        Texts by several authors, as for `attribute`. A moving window is attributed to them.
    window, step
        That window's length and step, in words.
    reference, config, overrides, model, language, ignore, execution
        As for `verify_corpus`. The batch is the candidates' texts.

    Returns
    -------
    Results or None
        With a row for each stretch as ``segments``. None if the job was only submitted.

    Raises
    ------
    InputError
        For input that cannot be used.

    Examples
    --------
    >>> segment(Path("play.xml"), candidates="playwrights").to_pandas("sections")  # doctest: +SKIP
    """
    return _run(segment_job, "segments", out, files=files, **options)


@_with_options_of(attribute_job)
def attribute(
    candidates: Any, questioned: Any, out: PathArg | None = None, **options: Any
) -> Results | None:
    """Ranks some candidates for each questioned text, as ``samehand attribute`` does.

    Parameters
    ----------
    candidates
        One corpus's path or several; a mapping of author to texts; or a data frame with the
        columns ``author`` and ``text``.
    questioned
        As ``files`` of `segment`.
    out
        As for `cluster`.
    open_set
        Whether to allow that none of the candidates wrote a text.
    validate
        Whether to try the method on problems like each case, from the reference or the candidates.
    case
        A case file, or a mapping with its keys. It and ``validate`` each imply ``open_set``, and
        give each of the first ten texts a statement, as HTML and PDF.
    reference, config, overrides, model, language, ignore, execution
        As for `verify_corpus`. The batch is the candidates' texts.

    Returns
    -------
    Results or None
        With a row for each text as ``attributions``. Any ``statements`` are by the texts' ids, each
        with ``report``, ``pdf``, ``conclusion``, ``validation`` and ``suspects``. None if the job
        was only submitted.

    Raises
    ------
    InputError
        For input that cannot be used.

    Examples
    --------
    >>> attribute({"Hamilton": his, "Madison": theirs}, {"No. 51": paper})  # doctest: +SKIP
    """
    texts = {"candidates": candidates, "questioned": questioned}
    return _run(attribute_job, "attributions", out, **texts, **options)


@_with_options_of(link_job)
def link(posts: Any, out: PathArg | None = None, **options: Any) -> Results | None:
    """Finds the pairs of accounts that one person may have written, as ``samehand link`` does.

    Parameters
    ----------
    posts
        A path; a mapping of account to posts; or a data frame with a text and an account. None,
        with ``forget`` or ``rebuild``, adds nothing to the ``index``.
    out
        As for `cluster`.
    false_links
        The expected share of false pairs among those marked ``linked``.
    index
        A folder that keeps the accounts. Only those that are new or changed are compared.
    forget
        Accounts to remove from ``index``.
    rebuild
        Whether to compare all of its accounts again.
    columns
        A table's headings for ``sender`` and ``text``.
    reference, config, overrides, language, ignore, execution
        As for `verify_corpus`. The batch is a sample of the accounts.

    Returns
    -------
    Results or None
        With a row for each pair as ``links``. None if the job was only submitted.

    Raises
    ------
    InputError
        For input, or an index, that cannot be used.
    RunError
        If another run is using the index or the folder, or the job fails.

    Examples
    --------
    >>> link(frame, false_links=0.05).to_pandas().query("linked")  # doctest: +SKIP
    """
    return _run(link_job, "links", out, posts=posts, **options)


def _run(job: Job, main_table: str, out: PathArg | None, **arguments: Any) -> Results | None:
    with tempfile.TemporaryDirectory(prefix="samehand-") as scratch:
        warnings: list[str] = []
        for name in _TEXTS:
            if arguments.get(name) is not None:
                arguments[name] = _as_paths(arguments[name], name, Path(scratch), warnings)
        path = join(scratch, "results") if out is None else absolute_path(out)

        def as_given(text: str) -> str:
            """Replaces the temporary tables' paths with the arguments' names."""
            for name in _TEXTS:
                text = text.replace(join(scratch, f"{name}.jsonl"), name)
            return text.replace(join(scratch, "results", ""), "")

        try:
            summary = job(out=path, **arguments)
        except InputError as error:
            raise InputError(as_given(str(error))) from None
        if summary is None:
            return None
        summary = _with_strings_changed(summary, as_given)
        if warnings:
            summary["warnings"] = [*summary.get("warnings", []), *warnings]
        folder = RunFolder(storage_for(path), path)
        record = folder.record()
        names, read = [*record["files"], RECORD], partial(_read, folder, record["run_id"])
        if out is None:
            kept = (file for file in Path(path).iterdir() if file.is_file())
            files = {file.name: file.read_bytes() for file in kept}
            return Results(summary, main_table, sorted(files), files.__getitem__)
    return Results(summary, main_table, sorted(set(names)), read)


def _as_paths(given: Any, name: str, scratch: Path, warnings: list[str]) -> Any:
    """Paths as they are, and anything else as the path of a table that holds it."""
    if is_path(given):
        return given
    is_table = hasattr(given, "items") or hasattr(given, "columns")
    if is_list(given) and not is_table:
        given = list(given)
        if name not in _ONE_PATH and all(map(is_path, given)):
            return given
    rows, of_files = text_rows(given, name, by_author=name in _BY_AUTHOR)
    warnings += of_files
    path = scratch / f"{name}.jsonl"
    with path.open("w", encoding="ascii") as file:
        for number, row in enumerate(rows):
            has_id = any(str(key).lower().endswith("id") for key in row)
            file.write(json.dumps(row if has_id else {"id": number, **row}, default=str) + "\n")
    return path


def _with_strings_changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_strings_changed(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_strings_changed(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _read(folder: RunFolder, run_id: str, name: str) -> bytes:
    if folder.record().get("run_id") != run_id:
        raise InputError(f"{folder.path}: no longer holds this result's files; run the job again")
    return read_bytes(folder.storage, join(folder.path, name))
