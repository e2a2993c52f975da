"""The verifier as a scikit-learn classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from samehand.pipeline.api.inputs import problems_from
from samehand.pipeline.api.results import Verdicts
from samehand.pipeline.api.verifying import warn_of_rejections
from samehand.pipeline.case.judging import (
    build_references,
    measure_problems,
    normalize_problems,
    verdicts_of,
)
from samehand.pipeline.config.loading import NO_FILES, ConfigSource, Overrides, override_dict
from samehand.pipeline.config.options import (
    IgnoreSource,
    ReferenceSource,
    RunOptions,
    resolve_fit_options,
)
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.tasks.fitting import Label, fit_calibrations
from samehand.stylometry.verifier.in_process import references_from
from samehand.stylometry.verifier.measuring import Measurement, References
from samehand.stylometry.verifier.verdicts import NO_ANSWER, UNDECIDED, Verdict

# Sorted, each pair ends with the label for "same author". False and True equal 0 and 1.
_LABELS = ([0, 1], [-1, 1], ["N", "Y"], ["different", "same"])


class Verifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of ``(known texts, questioned text)`` rows: one author or two?

    `fit` learns what ``samehand fit`` does: a reference, and a calibration that turns the methods'
    figures into likelihood ratios. The predictions are those of ``samehand verify --model``.

    A classifier must name a class, so `predict` says "same author" only where the verdict is
    ``same``. An undecided or rejected row has probability 0.5. `verify` gives the whole verdicts.

    Parameters
    ----------
    config, overrides, reference, language, ignore
        As for the function `fit`.
    methods, families, undecided_below
        The config keys of those names, so that a grid search can vary them.

    Attributes
    ----------
    classes_ : ndarray
        The two labels.
    estimate_ : dict or None
        The metrics of a cross-validation whose folds share no text, if there are such folds.

    Examples
    --------
    >>> Verifier().fit(pairs, labels).decision_function(new_pairs)  # doctest: +SKIP
    """

    def __init__(
        self,
        config: ConfigSource | None = None,
        *,
        overrides: Overrides = (),
        reference: ReferenceSource | None = None,
        language: str | None = None,
        ignore: IgnoreSource | None = None,
        methods: Sequence[str] | None = None,
        families: Sequence[str] | None = None,
        undecided_below: float | None = None,
    ) -> None:
        self.config = config
        self.overrides = overrides
        self.reference = reference
        self.language = language
        self.ignore = ignore
        self.methods = methods
        self.families = families
        self.undecided_below = undecided_below

    def fit(self, X: Any, y: Any) -> Self:
        """Learns from rows, or from what `verify_problems` takes, and from their answers ``y``.

        The answers are False and True, 0 and 1, -1 and 1, N and Y, or different and same.
        """
        run_options = resolve_fit_options(
            self.config,
            self._all_overrides(),
            reference=self.reference,
            language=self.language,
            ignore=self.ignore,
            unused_keys=NO_FILES,
        )
        problems = problems_from(X, numbered=True)
        classes, sames = _answers(y, len(problems))
        labels = {problem.id: Label(same) for problem, same in zip(problems, sames, strict=True)}
        usable, rejections = normalize_problems(problems, run_options)
        references = build_references(usable, run_options, Source.MODEL)
        figures = list(_training_figures(usable, run_options, references))
        lost = {each.id: each for each in figures if isinstance(each, Rejection)}
        warn_of_rejections([*rejections, *lost.values()])
        kept = (each for each in figures if isinstance(each, Measurement))
        training = fit_calibrations(kept, labels, run_options.config)

        self.classes_ = classes
        self.estimate_ = training.estimate
        source = Source.NONE if run_options.source == Source.NONE else Source.MODEL
        self._run_options = replace(
            run_options, judge=training.judge, source=source, corpus=None, texts=()
        )
        self._references = references
        return self

    def verify(self, X: Any) -> Verdicts:
        """Each row's whole verdict, with its warnings. Its id is the row's number, from 0."""
        check_is_fitted(self)
        problems = problems_from(X, numbered=True)
        references = References(self._run_options.source, self._references.get)
        verdicts = Verdicts(verdicts_of(problems, self._run_options, references))
        warn_of_rejections(verdicts.rejections)
        return verdicts

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Each row's log10 likelihood ratio for one author; 0 where there is no decision."""
        return np.array([_evidence(each) for each in self.verify(X).results], dtype=np.float64)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probabilities of different authors and of one, from even odds."""
        results = self.verify(X).results
        same = np.array([r.score if isinstance(r, Verdict) else NO_ANSWER for r in results])
        return np.column_stack([1 - same, same])

    def predict(self, X: Any) -> NDArray[Any]:
        """The label for one author where the verdict is ``same``, and else the other label."""
        is_same = self.predict_proba(X)[:, 1] > NO_ANSWER
        return np.where(is_same, self.classes_[1], self.classes_[0])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.classifier_tags.multi_class = False
        return tags

    def _all_overrides(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("methods", "families", "undecided_below")}
        return override_dict(self.overrides) | {
            key: own[key] for key in own if own[key] is not None
        }


def _answers(y: Any, rows: int) -> tuple[NDArray[Any], list[bool]]:
    """The two labels, and for each row whether its label is the one for "same author"."""
    answers = np.asarray(y)
    if answers.shape != (rows,):
        raise InputError(f"y must hold one answer for each of the {rows} rows")
    found = set(answers.tolist())
    if not any(found == set(pair) for pair in _LABELS):
        raise InputError(
            "y must hold both answers and no other, as False and True, 0 and 1, N and Y, or "
            f"different and same; it has {', '.join(sorted(map(repr, found))[:5])}"
        )
    classes = np.unique(answers)
    return classes, (answers == classes[1]).tolist()


def _training_figures(
    problems: list[Problem], run_options: RunOptions, own: dict[str, Reference]
) -> Iterator[Measurement | Rejection]:
    """Each problem under every kind of reference under which the job `fit` measures it."""
    yield from measure_problems(problems, run_options, References())
    if run_options.source == Source.CORPUS:
        batch = references_from(problems, run_options.config)
        yield from measure_problems(problems, run_options, References(Source.BATCH, batch.get))
    if run_options.source != Source.NONE:
        yield from measure_problems(problems, run_options, References(Source.MODEL, own.get))


def _evidence(result: Verdict | Rejection) -> float:
    if isinstance(result, Rejection) or result.verdict == UNDECIDED or result.log10_lr is None:
        return 0.0
    return result.log10_lr
