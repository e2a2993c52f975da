"""Settles the config, the model and the reference that a verification will use."""

from dataclasses import dataclass
from typing import Any

from samehand.formats.inputs.corpus import CorpusListing, list_corpus
from samehand.formats.stored.model import Model, read_model
from samehand.pipeline.config.loading import Config, ConfigSource, Overrides, load_config
from samehand.pipeline.places import Place, located, storage_for
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.verifier.measuring import NO_REFERENCE
from samehand.stylometry.verifier.settings import METHOD_VERSION
from samehand.stylometry.verifier.verdicts import Judge

_FIXED_BY_A_MODEL = ("methods", "fallback_methods", "families", "decision", "cleaning", "knn")


@dataclass(frozen=True)
class Choices:
    config: Config
    judge: Judge
    model: Model | None
    source: str
    """Where reference texts come from: ``corpus``, ``model``, ``batch`` or ``none``."""
    corpus: CorpusListing | None = None

    @property
    def reference_bytes(self) -> int:
        return self.corpus.approximate_bytes if self.corpus else 0

    def record(self) -> dict[str, Any]:
        """Their part of ``run.json``."""
        return {
            "version": VERSION,
            "method_version": METHOD_VERSION,
            "config": self.config.model_dump(mode="json"),
            "seed": self.config.seed,
            "model": self.model and {"path": self.model.path, "sha256": self.model.sha256},
            "reference": {"source": self.source, "path": self.corpus and self.corpus.path},
        }


def configured(config: ConfigSource | None, overrides: Overrides, language: str | None) -> Config:
    loaded = load_config(config or "default", overrides)
    return load_config(loaded, {"language": language}) if language else loaded


def choose(
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    *,
    model: Place | None = None,
    reference: Place | None = None,
    language: str | None = None,
    otherwise: str = "batch",
) -> Choices:
    """Reference texts come from ``reference``, else from the model, else from ``otherwise``."""
    fitted = read_model(storage_for(located(model)), located(model)) if model else None
    settings = configured(config or (fitted.config if fitted else None), overrides, language)
    if fitted:
        settings = _agreeing(settings, fitted)
    judge = fitted.judge(settings) if fitted else Judge(settings)
    judge.check()

    corpus = None
    if reference is None:
        source = "model" if fitted else otherwise
    elif reference in ("batch", NO_REFERENCE):
        source = str(reference)
    else:
        source, path = "corpus", located(reference)
        corpus = list_corpus(storage_for(path), path, labelled=False)
    if not settings.needs_reference:
        source, corpus = NO_REFERENCE, None
    return Choices(settings, judge, fitted, source, corpus)


def _agreeing(settings: Config, model: Model) -> Config:
    own = load_config(model.config)
    # A model calibrates even a method that would otherwise vote.
    settings = settings.model_copy(update={"decision": own.decision})
    for key in _FIXED_BY_A_MODEL:
        if getattr(settings, key) != getattr(own, key):
            raise InputError(
                f"{model.path}: was fitted with other `{key}` settings; leave out --config and "
                "--set for them, or fit a new model"
            )
    return settings


def load_judge(
    config: ConfigSource | None = None, overrides: Overrides = (), *, model: Place | None = None
) -> Judge:
    """The settings and calibrations that the transforms `Verify` and `Decide` take."""
    return choose(config, overrides, model=model).judge


def load_model(path: Place) -> Model:
    """A model that `fit` wrote. The transform `ReadReference` takes its ``references``."""
    return read_model(storage_for(located(path)), located(path))
