"""Cleans an attribution's texts, and settles who the candidates are."""

from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsList, AsSingleton, PCollection

from samehand.stylometry.attribution import own_prose
from samehand.stylometry.attribution.candidates import CandidateRoster, check_candidates, roster_of
from samehand.stylometry.attribution.texts import (
    CleanedText,
    Copy,
    Sketches,
    TextSummary,
    joined,
    prepare,
)
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import attempt, routed, split
from samehand.transforms.stage import Stage
from samehand.transforms.verification.reference import SamplePassages


class Prepared(NamedTuple):
    """What `PrepareTexts` gives."""

    texts: PCollection[CleanedText]
    facts: PCollection[TextSummary]
    copies: PCollection[Copy]
    roster: PCollection[CandidateRoster]
    rejections: PCollection[Rejection]


class PrepareTexts(Stage):
    """Cleans each text, keeps its own prose, and finds the texts that copy each other.

    In: ``(candidates, questioned)``, both of ``CorpusText``. A questioned text's ``work`` is its
    id, and those that share one are joined.
    Out: `Prepared`.

    The run fails if fewer than two candidates remain. That error calls their corpus ``place``.
    """

    def __init__(self, settings: VerifierSettings, place: str = "candidates") -> None:
        super().__init__()
        self.settings = settings
        self.place = place

    def expand(self, inputs: tuple[PCollection[CorpusText], PCollection[CorpusText]]) -> Prepared:
        known = inputs[0] | "Known" >> beam.Map(lambda text: (True, text)).with_output_types(Any)
        asked = (
            inputs[1]
            | "ById" >> beam.Map(lambda text: (text.work, text)).with_output_types(tuple[str, Any])
            | beam.GroupByKey()
            | "Join" >> beam.MapTuple(lambda _, all: (False, joined(all))).with_output_types(Any)
        )
        raw = (known, asked) | "Texts" >> beam.Flatten()
        texts, unusable = split(raw, beam.Map(_prepare, self.settings))
        texts, not_own = texts | KeepOwnTexts(self.settings)
        rejections = (unusable, not_own) | "Rejections" >> beam.Flatten()

        once = texts.pipeline | beam.Impulse()
        facts = texts | "Facts" >> beam.Map(lambda text: text.facts)
        sketches = AsSingleton(once | "Sketch" >> beam.Map(lambda _, f: Sketches(f), AsIter(facts)))
        copies = texts | "Copies" >> beam.FlatMap(lambda text, all: all.found_in(text), sketches)
        sides = map(AsList, (facts, copies, rejections))
        roster = once | "Roster" >> beam.Map(self._roster, *sides)
        return Prepared(texts, facts, copies, roster, rejections)

    def _roster(
        self, _: bytes, facts: list[TextSummary], copies: list[Copy], rejections: list[Rejection]
    ) -> CandidateRoster:
        try:
            check_candidates(len({each.author for each in facts} - {""}), self.place)
        except InputError as error:
            reasons = sorted(each.reason for each in rejections)
            raise InputError("; ".join([str(error), *reasons[:1]])) from None
        return roster_of(facts, copies, self.settings.seed)


class KeepOwnTexts(Stage):
    """Leaves each text with its author's own prose.

    In: ``CleanedText``, cleaned.
    Out: ``CleanedText``; and a ``Rejection`` for each candidate's text of which too little remains.

    What is gathered is a capped sample of passages, hashes of the questioned texts, and the
    stretches that the candidates' texts have in common with those.
    """

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(
        self, texts: PCollection[CleanedText]
    ) -> tuple[PCollection[CleanedText], PCollection[Rejection]]:
        settings, once = self.settings, texts.pipeline | beam.Impulse()
        recurring = AsSingleton(
            texts
            | "Passages" >> beam.FlatMap(own_prose.sample_passages, settings.seed)
            | "Sample" >> beam.CombineGlobally(SamplePassages(settings.reference.size))
            | "Recurring" >> beam.Map(own_prose.recurring_in)
        )
        runs = AsIter(texts | "Runs" >> beam.FlatMap(own_prose.questioned_runs))
        asked = AsSingleton(once | "Pool" >> beam.Map(lambda _, all: own_prose.pooled(all), runs))
        candidates = (
            texts
            | "Candidates" >> beam.Filter(lambda text: text.facts.author)
            | "CutCandidates" >> beam.Map(own_prose.candidate_prose, recurring, asked, settings)
        )
        known, unusable = split(candidates, beam.Map(_text_of))
        stretches = AsIter(candidates | "Stretches" >> beam.FlatMap(lambda pair: pair[1]))
        shared = AsSingleton(
            once | "Shared" >> beam.Map(lambda _, all: own_prose.shared_stretches(all), stretches)
        )
        questioned = (
            texts
            | "Questioned" >> beam.Filter(lambda text: not text.facts.author)
            | "CutQuestioned" >> beam.Map(own_prose.questioned_prose, recurring, shared, settings)
            | "AsAny" >> beam.Map(lambda text: text)  # Flink merges only what has one coder.
        )
        return (known, questioned) | beam.Flatten(), unusable


def _text_of(found: Any) -> Any:
    return routed(found[0])


def _prepare(given: Any, settings: VerifierSettings) -> Any:
    is_known, text = given
    name = text.document.name
    if is_known and not text.author:
        return routed(Rejection(text.work, name, f"{name}: a candidate's text needs an author"))
    return attempt(lambda: prepare(text, settings), text.work, name, "texts_prepared")
