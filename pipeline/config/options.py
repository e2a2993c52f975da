"""Resolves a run's options into its config, fitted model and reference.

Every command calls `resolve_options`. The resulting `RunOptions` are read by the jobs on Beam,
and by `case.judging` without it.
"""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from samehand.formats.documents import is_document_name, read_document
from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.inputs.objects import Text, as_corpus, as_documents, is_list
from samehand.formats.messages import Selection
from samehand.formats.persistence.model import FittedModel, read_model
from samehand.formats.storage.files import is_remote
from samehand.formats.storage.listing import is_junk, own_outputs
from samehand.pipeline.config.loading import (
    Config,
    ConfigSource,
    Overrides,
    UnusedKeys,
    check_unused_keys,
    keys_unused_by_methods,
    load_config,
    override_dict,
)
from samehand.pipeline.paths import PathArg, absolute_path, list_corpora, storage_for
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document, Problem, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.filtering.boilerplate import MIN_WORDS, Boilerplate
from samehand.stylometry.methods.registry import DEFAULT_FIT_METHODS, DEFAULT_METHODS
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.settings import METHOD_VERSION, VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge

# --- Texts to ignore

IgnoreSource = Text | Iterable[Text]
"""Texts, files or folders. A ``str`` is a path if it names one or is a single word."""


class IgnoredText(NamedTuple):
    """The entry for one ignored text in ``run.json``."""

    path: str | None
    """None for a text that was given in memory."""
    sha256: str


def as_path(name: str) -> Text:
    """Wraps a local file name in a `Path`, so that it is not taken for the text itself."""
    return name if is_remote(name) else Path(name)


def read_ignored(
    given: IgnoreSource | None, settings: VerifierSettings
) -> tuple[Boilerplate, tuple[IgnoredText, ...]]:
    """Returns the texts indexed for matching, and the origin of each."""
    sources: Any = given if is_list(given) else [] if given is None else [given]
    # Keep signatures and bibliographies here: they may be what the user wants ignored.
    cleaning = settings.cleaning.model_copy(update={"borrowed": False})
    texts, record = [], []
    for number, source in enumerate(sources, 1):
        for path, document in _documents(source, f"ignore {number}"):
            texts.append(clean(document.text, cleaning)[0])
            record.append(IgnoredText(path, document.sha256))
            if count_words(texts[-1], at_most=MIN_WORDS) < MIN_WORDS:
                raise InputError(f"{path or document.name}: has too few words to be ignored")
    return Boilerplate.of(texts), tuple(record)


def _documents(source: Any, name: str) -> list[tuple[str | None, Document]]:
    if not _names_a_file(source):
        return [(None, each) for each in as_documents(source, name, read=lambda _: [])]
    place = absolute_path(source)
    storage, paths = storage_for(place), [place]
    if not storage.is_file(place):
        found = {file.path for file in storage.list_files(place)}
        inside = sorted(found - own_outputs(storage, found))
        paths = [p for p in inside if is_document_name(p) and not is_junk(p, place)] or paths
    return [(path, read_document(storage, path)) for path in paths]


def _names_a_file(source: Text) -> bool:
    """A prompt may be short, so a string of several words is a path only if that exists."""
    if isinstance(source, str):
        is_one_word = source.isascii() and len(source.split()) == 1
        return is_one_word or is_remote(source) or os.path.exists(source)
    return isinstance(source, os.PathLike)


# --- Config, model and reference

_KEYS_FIXED_BY_MODEL = (
    "method_settings",
    "methods",
    "fallback_methods",
    "families",
    "decision",
    "cleaning",
    "knn",
)
_LOG = logging.getLogger("samehand")
_ALWAYS_CALIBRATED = "a model always gives likelihood ratios"

ModelSource = PathArg | FittedModel
"""A model's folder, or what `load_model` read from it."""
ReferenceSource = PathArg | CorpusListing | Iterable[Text] | Mapping[str, Iterable[Text]]
"""``"batch"``, ``"none"``, a corpus's path or listing, a list of texts, or texts by author."""


@dataclass(frozen=True)
class RunOptions:
    """Everything that affects a verdict, apart from the problem itself."""

    config: Config
    judge: Judge
    model: FittedModel | None
    source: str
    """Where reference texts come from: ``corpus``, ``model``, ``batch`` or ``none``."""
    corpus: CorpusListing | None = None
    """The reference corpus, if it is in files."""
    texts: tuple[CorpusText, ...] = ()
    """The reference corpus, if it is in memory."""
    unused: tuple[str, ...] = ()
    """Keys that the config sets, and that have no effect on this run."""
    ignored: tuple[IgnoredText, ...] = ()
    """The origin of each text given with ``--ignore``."""

    @property
    def reference_bytes(self) -> int:
        """The approximate size of the reference corpus."""
        if self.corpus:
            return self.corpus.approximate_bytes
        return sum(len(each.document.text) for each in self.texts)

    def without_senders(self, problems: Iterable[Problem]) -> "RunOptions":
        """Returns a copy whose reference excludes messages by these problems' senders."""
        senders = {document.sender for problem in problems for document in problem.documents}
        return replace(self, corpus=self.corpus and self.corpus.without_senders(senders))

    def record(self) -> dict[str, Any]:
        """Returns the fields that these options add to ``run.json``."""
        return {
            "version": VERSION,
            "method_version": METHOD_VERSION,
            "config": self.config.model_dump(mode="json"),
            "seed": self.config.seed,
            "model": self.model and {"path": self.model.path, "sha256": self.model.sha256},
            "reference": {
                "source": str(self.source),
                "path": self.corpus and self.corpus.path,
                "paths": self.corpus.paths if self.corpus else [],
            },
            "reference_notes": list(self.corpus.notes) if self.corpus else [],
            "ignore": [each._asdict() for each in self.ignored],
            "unused_settings": list(self.unused),
        }


def resolve_config(
    config: ConfigSource | None, overrides: Overrides, language: str | None
) -> Config:
    """Combines ``--config``, ``--set`` and ``--language`` into a validated config."""
    if not isinstance(config, str | os.PathLike | Mapping | Config | None):
        raise InputError(
            f"config is a preset's name, a file or a mapping, not {type(config).__name__}; "
            "a model goes in `model`"
        )
    loaded = load_config(config or "default", overrides)
    return load_config(loaded, {"language": language}) if language else loaded


def resolve_options(
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    *,
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    default_source: str = Source.BATCH,
    unused_keys: UnusedKeys | None = None,
    messages: Selection | None = None,
) -> RunOptions:
    """Validates and resolves the options of a verification.

    Parameters
    ----------
    config, overrides, model, reference, language, ignore
        As for `verify_corpus`.
    default_source
        The source of the reference if neither ``reference`` nor ``model`` is given.
    unused_keys
        Config keys that the calling command does not use. Overriding one of them, or a key that the
        chosen methods do not read, is an error. With None, no key is checked.
    messages
        Column names, if the reference is a table of messages.

    Raises
    ------
    InputError
        If an option is invalid, or conflicts with the model's settings.
    """
    overrides = override_dict(overrides)
    fitted = load_model(model) if model else None
    asked = resolve_config(config or (fitted.config if fitted else None), overrides, language)
    settings = _reconcile_with_model(asked, fitted) if fitted else asked
    passages, ignored = read_ignored(ignore, settings)
    settings = settings.ignoring(passages)
    judge = fitted.judge(settings) if fitted else Judge(settings)
    judge.check()

    source, corpus, texts = _reference_from(
        reference, settings, Source.MODEL if fitted else default_source, messages
    )
    unused: tuple[str, ...] = ()
    if unused_keys is not None:
        if asked.decision != settings.decision:
            unused_keys = {**unused_keys, "decision": _ALWAYS_CALIBRATED}
        unused = check_unused_keys(
            settings, overrides, {**keys_unused_by_methods(settings, source), **unused_keys}
        )
    return RunOptions(settings, judge, fitted, source, corpus, texts, unused, ignored)


def resolve_fit_options(
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    *,
    reference: ReferenceSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    unused_keys: UnusedKeys | None = None,
) -> RunOptions:
    """Like `resolve_options`, for fitting a model. The judge has no calibration yet.

    The ``output`` and ``alerts`` keys are accepted, because the model stores its config for later
    runs.
    """
    overrides = override_dict(overrides)
    asked = resolve_config(config, overrides, language)
    settings = load_config(asked, {"decision": "calibrated"})
    passages, ignored = read_ignored(ignore, settings)
    settings = settings.ignoring(passages)
    source, corpus, texts = _reference_from(reference, settings, Source.BATCH)
    unused_keys = {**keys_unused_by_methods(settings, source), **(unused_keys or {})}
    if asked.decision != settings.decision:
        unused_keys["decision"] = _ALWAYS_CALIBRATED
    unused = check_unused_keys(settings, overrides, unused_keys)
    if settings.methods == DEFAULT_METHODS and "methods" not in overrides and source != Source.NONE:
        settings = _with_ensemble(settings)
    return RunOptions(settings, Judge(settings), None, source, corpus, texts, unused, ignored)


def _with_ensemble(settings: Config) -> Config:
    """Adds the second method of `DEFAULT_FIT_METHODS`, if both have shipped calibrations.

    It gets no fallback: without a reference, the default method runs alone.
    """
    both = settings.model_copy(update={"methods": DEFAULT_FIT_METHODS, "fallback_methods": ()})
    kinds = {(each.methods, frozenset(each.families)) for each in both.shipped_calibrations()}
    shipped = all(((name,), frozenset(both.families)) in kinds for name in both.methods)
    return both if shipped else settings


def _reference_from(
    reference: ReferenceSource | None,
    settings: Config,
    default_source: str,
    messages: Selection | None = None,
) -> tuple[str, CorpusListing | None, tuple[CorpusText, ...]]:
    """The ``source``, ``corpus`` and ``texts`` of `RunOptions`, for the option ``reference``."""
    if reference is None:
        return default_source if settings.needs_reference else Source.NONE, None, ()
    if isinstance(reference, str) and reference == Source.NONE:
        return Source.NONE, None, ()
    if not settings.needs_reference:
        _LOG.warning(
            "warning: --reference will have no effect: no reference texts are used by %s",
            ", ".join(settings.methods),
        )
        return Source.NONE, None, ()
    if isinstance(reference, str) and reference == Source.BATCH:
        return Source.BATCH, None, ()
    if isinstance(reference, str | os.PathLike):
        reference = list_corpora(reference, labelled=False, messages=messages)
    if isinstance(reference, CorpusListing):
        warn_of_notes(reference)
        return Source.CORPUS, reference, ()

    def read(path: str) -> list[Document]:
        return [read_document(storage_for(path), path)]

    texts = as_corpus(reference, read)
    if not texts:
        raise InputError('reference: holds no text; give texts by other authors, or "none"')
    return Source.CORPUS, None, tuple(texts)


def warn_of_notes(corpus: CorpusListing) -> None:
    """Logs what was dropped or merged when a corpus was listed."""
    for note in corpus.notes:
        _LOG.warning("note: %s", note)


def warn_of_unread(rejection: Rejection) -> None:
    """Logs that a text of the reference corpus could not be read."""
    _LOG.warning("warning: left out of the reference: %s", rejection.reason)


def _reconcile_with_model(settings: Config, model: FittedModel) -> Config:
    """Returns ``settings`` with the model's methods.

    Raises `InputError` if they conflict with it.
    """
    own = load_config(model.config)
    # A model calibrates even a method that would otherwise vote.
    settings = settings.model_copy(update={"decision": own.decision})
    # `fit` adds a method to the default preset, so naming that preset again is no conflict.
    if settings.methods == DEFAULT_METHODS and set(own.methods) <= set(DEFAULT_FIT_METHODS):
        fitted = {"methods": own.methods, "fallback_methods": own.fallback_methods}
        settings = settings.model_copy(update=fitted)
    for key in _KEYS_FIXED_BY_MODEL:
        if getattr(settings, key) != getattr(own, key):
            raise InputError(
                f"{model.path}: was fitted with other `{key}` settings; leave out --config and "
                "--set for them, or fit a new model"
            )
    return settings


def load_judge(
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    *,
    model: ModelSource | None = None,
    ignore: IgnoreSource | None = None,
) -> Judge:
    """Builds the settings and calibrations that the transforms `Verify` and `Decide` take.

    Parameters
    ----------
    config, overrides
        As for `load_config`. The default is the model's config, or the preset ``default``.
    model
        A folder that `fit` wrote, or the result of `load_model`.
    ignore
        Texts or files, such as a prompt, whose wording is removed from every text.

    Returns
    -------
    Judge
        The argument of `Verify` and `Decide`.

    Raises
    ------
    InputError
        If the config is invalid, or conflicts with the model's.

    Examples
    --------
    >>> load_judge("paper").settings.decision
    'vote'
    """
    return resolve_options(config, overrides, model=model, ignore=ignore).judge


def load_model(path: ModelSource) -> FittedModel:
    """Reads a model that `fit` wrote.

    Parameters
    ----------
    path
        The model's folder, on a disk or in a bucket.

    Returns
    -------
    FittedModel
        Pass it as ``model``, or pass its ``references`` to the transform `ReadReference`.

    Raises
    ------
    InputError
        If the folder holds no model, a damaged one, or one from a later release.

    Examples
    --------
    >>> verify_case(known, questioned, model=load_model("model/"))  # doctest: +SKIP
    """
    if isinstance(path, FittedModel):
        return path
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"model is a folder that fit wrote, or what load_model gives, not {type(path).__name__}"
        )
    return read_model(storage_for(absolute_path(path)), absolute_path(path))
