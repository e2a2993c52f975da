"""The job behind ``samehand problems``."""

from typing import Any

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.formats.outputs.results import problem_files
from samehand.formats.persistence.locks import locked_output
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.config.loading import load_config
from samehand.pipeline.paths import PathArg, absolute_path, storage_for
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.evaluation.problems import ProblemBuilder, split_authors


def build_problems(
    corpus: PathArg,
    out: PathArg,
    *,
    count: int = 100,
    known: int = 3,
    words: int = 1000,
    seed: int = 0,
    split: float | None = None,
    language: str | None = None,
) -> dict[str, Any]:
    """Builds labelled verification problems from texts by author, in PAN's layout.

    Parameters
    ----------
    corpus
        Texts by author, in any layout of docs/corpora.md.
    out
        The folder for the problems.
    count
        The number of problems. Half are same-author.
    known, words
        The number of known documents in a problem, and of words in a document.
    seed
        Seeds the sampling.
    split
        If given, this share of the authors and problems goes to ``out/test``, and the rest to
        ``out/train``.
    language
        A language code to record with the problems.

    Returns
    -------
    dict
        ``problems``, ``sets`` with their authors, ``overlapping``, ``warnings`` and ``status``.

    Raises
    ------
    InputError
        If the corpus has too few authors, or too little text.

    Examples
    --------
    >>> build_problems("novels/", "problems/", count=200, split=0.5)  # doctest: +SKIP
    """
    if min(count, known, words) < 1 or not (split is None or 0 < split < 1):
        raise InputError("count, known and words must be 1 or more, and split between 0 and 1")
    if split and count < 4:
        raise InputError(f"a split takes at least four problems, and count is {count}")
    config = load_config({"language": language})
    code = config.language
    path, out = absolute_path(corpus), absolute_path(out)
    storage = storage_for(path)
    listing = list_corpus(storage, path)
    read = list(read_corpus(storage, listing))
    texts = [text for text in read if isinstance(text, CorpusText)]
    unread = [f"left out: {each.reason}" for each in read if isinstance(each, Rejection)]
    warnings = [*listing.notes, *unread]
    if words < config.min_words:
        warnings.append(f"samehand verify rejects texts of under {config.min_words} words")

    try:
        parts = {"": ("P", texts, count)}
        if split:
            tested = 2 * min(max(round(count * split / 2), 1), count // 2 - 1)
            train, test = split_authors(texts, split, seed)
            parts = {"train/": ("A", train, count - tested), "test/": ("B", test, tested)}
        builders = {
            name: ProblemBuilder(some, known=known, words=words, seed=seed)
            for name, (_, some, _) in parts.items()
        }
    except InputError as error:
        raise InputError(f"{path}: {error}") from None

    for name, builder in builders.items():
        warnings += builder.left_out(parts[name][1])

    folder = RunFolder(storage_for(out), out)
    folder.check([])
    with locked_output(folder):
        folder.check_replaceable("problems")
        try:
            names = [
                folder.stage(part + name, data)
                for part, (prefix, _, size) in parts.items()
                for name, data in problem_files(builders[part].build(size, prefix), code)
            ]
            if overlapping := sum(builder.overlapping for builder in builders.values()):
                warnings.append(f"the corpus ran out: {overlapping} problems overlap with others")
            result = {
                "problems": count,
                "sets": {
                    part.rstrip("/") or ".": {"problems": size, "authors": builders[part].authors}
                    for part, (_, _, size) in parts.items()
                },
                "overlapping": overlapping,
                "warnings": warnings,
                "status": int(Status.SOME_REJECTED if unread else Status.DONE),
            }
            asked = {"known": known, "words": words, "seed": seed, "split": split}
            folder.publish(names, {"version": VERSION, "command": "problems", **asked, **result})
        except BaseException:
            folder.discard()
            raise
    return result
