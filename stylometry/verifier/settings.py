"""The config keys that decide a verdict."""

import hashlib
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_serializer, model_validator

from samehand.stylometry.core.method import Method, Need, Setup, VotingMethod
from samehand.stylometry.core.references import Reference
from samehand.stylometry.core.settings import Settings, names_from
from samehand.stylometry.features.views import FAMILIES, VIEWS, known_families, views_of
from samehand.stylometry.filtering.boilerplate import NO_BOILERPLATE, Boilerplate
from samehand.stylometry.methods.registry import (
    DEFAULT_FALLBACK_METHODS,
    DEFAULT_METHODS,
    METHODS,
    TopLevelSettings,
)
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.sampling import ReferenceSettings
from samehand.stylometry.text.cleaning import CleaningSettings
from samehand.stylometry.verifier.calibration import (
    Calibration,
    calibrations_in,
    shipped_calibrations,
)

METHOD_VERSION = 3
"""Rises whenever the same texts and settings would get another verdict."""

_MethodNames = Annotated[tuple[str, ...], names_from(METHODS)]


class _CommonSettings(Settings):
    language: str | None = Field(
        default=None,
        description="An ISO 639 code or a language's name. With null, metadata or detection "
        "decides",
    )
    seed: int = Field(default=0, ge=0, description="Seeds all sampling, and the bootstrap")
    min_words: int = Field(
        default=30,
        ge=1,
        description="A shorter text is rejected after cleaning; a known text is only left "
        "out, if others remain",
    )
    short_words: int = Field(default=200, ge=0, description="A shorter text gets a warning")
    methods: _MethodNames = Field(
        default=DEFAULT_METHODS, min_length=1, description="The methods to fuse"
    )
    fallback_methods: _MethodNames = Field(
        default=DEFAULT_FALLBACK_METHODS,
        description="If a method lacks its reference or language data, the first of these "
        "that can run replaces it. None may need a reference",
    )
    families: Annotated[tuple[str, ...], names_from(known_families)] = Field(
        default=tuple(FAMILIES),
        min_length=1,
        description="The feature families to count",
    )
    decision: Literal["calibrated", "vote"] = Field(
        default="calibrated",
        description="`calibrated` gives a likelihood ratio. `vote` is the k-NN majority, and "
        "needs a k-NN method",
    )
    undecided_below: float | None = Field(
        default=None,
        ge=0,
        description="Undecided if the absolute log10 LR is less; null for the calibration's "
        "own band",
    )
    own_prose: bool | None = Field(
        default=None,
        description="Remove shared text and what is not prose. With null, yes, unless the "
        "only methods are k-NN ones",
    )
    cleaning: CleaningSettings = CleaningSettings()
    reference: ReferenceSettings = ReferenceSettings()


class VerifierSettings(TopLevelSettings, _CommonSettings):
    """All the config keys that decide a verdict, and the methods that they choose."""

    method_settings: dict[str, dict[str, Any]] = Field(
        default={}, description="The keys of a method that has its own, under the method's name"
    )

    # Not a key: a config is written into runs and models, and these are users' texts.
    _ignored: Boilerplate = NO_BOILERPLATE

    @field_validator("method_settings")
    @classmethod
    def _check_method_settings(cls, groups: dict[str, dict[str, Any]]) -> dict[str, Any]:
        checked = {}
        for name, given in sorted(groups.items()):
            kind = METHODS[name]
            if (key := kind.shared_key or name) in TopLevelSettings.model_fields:
                raise ValueError(f"the keys of {name} stand under `{key}`, at the top level")
            if unknown := given.keys() - kind.settings_type.model_fields.keys():
                keys = ", ".join(kind.settings_type.model_fields) or "no keys"
                raise ValueError(f"{name} takes {keys}, not {min(unknown)}")
            try:
                checked[name] = kind.settings_type(**given).model_dump(mode="json")
            except ValidationError as error:
                fault = error.errors()[0]
                where = ".".join(map(str, (name, *fault["loc"])))
                raise ValueError(f"{where}: {fault['msg']}") from None
        return checked

    @model_validator(mode="after")
    def _check_methods(self) -> Self:
        if self.decision == "vote" and not (
            len(self.methods) == 1 and _is_voting_method(self.methods[0])
        ):
            voters = " or ".join(f"[{name}]" for name in METHODS if _is_voting_method(name))
            raise ValueError(f"decision: vote takes methods: {voters}")
        if any(METHODS[name].needs_reference is Need.REQUIRED for name in self.fallback_methods):
            raise ValueError("fallback_methods must not need a reference")
        return self

    @model_serializer(mode="wrap")
    def _without_empty_method_settings(self, dump: Any) -> Any:
        """Omits empty ``method_settings``, so that stored configs keep their hashes."""
        values = dump(self)
        if not self.method_settings:
            values.pop("method_settings", None)
        return values

    def ignoring(self, texts: Boilerplate) -> Self:
        """Returns a copy of the settings that removes ``texts`` wherever they occur."""
        settings = self.model_copy()
        settings._ignored = texts or NO_BOILERPLATE
        return settings

    @property
    def ignored(self) -> Boilerplate:
        """The passages to remove from every text, such as a prompt."""
        return self._ignored

    @property
    def keeps_own_prose(self) -> bool:
        """Whether shared text and non-prose are removed. The paper's verifier keeps them."""
        if self.own_prose is None:
            return not all(map(_is_voting_method, self.methods))
        return self.own_prose

    def method(self, name: str) -> Method:
        """The method of this name, set up with these settings."""
        kind = METHODS[name]
        if (key := kind.shared_key or name) in TopLevelSettings.model_fields:
            own = getattr(self, key)
        else:
            own = kind.settings_type(**self.method_settings.get(name, {}))
        return kind(Setup(name, own, self.families, self.seed, self.methods))

    def comparer(self, language: str, reference: Reference | None) -> Comparer:
        """Returns the default model, set up as ``verify`` would use it."""
        return Comparer(language, reference, self.families, self.reference.minimum)

    @property
    def voter(self) -> VotingMethod:
        """The method that decides under ``decision: vote``."""
        method = self.method(self.methods[0])
        assert isinstance(method, VotingMethod)
        return method

    @property
    def needs_reference(self) -> bool:
        """Whether any of the chosen methods uses a reference where there is one."""
        return any(METHODS[name].needs_reference is not Need.UNUSED for name in self.methods)

    @property
    def possible_methods(self) -> tuple[str, ...]:
        """The chosen methods, and the fallback methods if some case may need one."""
        needs = [METHODS[name].needs_language_model for name in self.methods]
        if self.needs_reference or Need.REQUIRED in needs:
            return tuple(dict.fromkeys(self.methods + self.fallback_methods))
        return self.methods

    def shipped_calibrations(self) -> tuple[Calibration, ...]:
        """The calibrations that come with samehand, and those that come with these methods."""
        files = filter(None, (METHODS[name].calibration_file for name in self.possible_methods))
        return (*shipped_calibrations(), *(each for f in files for each in calibrations_in(f)))

    def unused_keys(self) -> set[str]:
        """The top-level keys that can change no verdict, given the chosen methods and decision."""
        methods = [self.method(name) for name in self.possible_methods]
        unused = TopLevelSettings.model_fields.keys() - {method.key for method in methods}
        if not self.method_settings.keys() & self.possible_methods:
            unused.add("method_settings")
        if not self.needs_reference:
            unused.add("reference")
            if all(method.needs_language_model is not Need.REQUIRED for method in methods):
                unused.add("fallback_methods")
        if not any(method.uses_families for method in methods):
            unused.add("families")
        if self.decision == "vote":
            unused.add("undecided_below")
        return unused

    def signature(self, methods: tuple[str, ...], fingerprints: Sequence[str] = ()) -> str:
        """A hash of the settings whose change makes these methods' calibration invalid.

        ``fingerprints`` replace the methods' own, as for a model that is not yet installed.
        """
        chosen = [self.method(name) for name in methods]
        parts = [self.cleaning.diacritics, str(self.cleaning.non_words)]
        parts += filter(None, fingerprints or dict.fromkeys(each.fingerprint() for each in chosen))
        if any(method.uses_families and not method.has_own_views for method in chosen):
            parts += [name for name in views_of(self.families) if name not in VIEWS.built_in]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]


def _is_voting_method(name: str) -> bool:
    return issubclass(METHODS[name], VotingMethod)
