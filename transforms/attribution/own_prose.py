"""Takes shared text, and what is not prose, out of an attribution's texts."""

from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsSingleton, PCollection

from samehand.stylometry.attribution import own_prose
from samehand.stylometry.attribution.texts import Text
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import routed, split
from samehand.transforms.stage import Stage
from samehand.transforms.verification.reference import SamplePassages


class KeepOwnTexts(Stage):
    """Leaves each text with its author's own prose.

    In: ``Text``, from `PrepareTexts`.
    Out: ``Text``; and a ``Rejection`` for each candidate's text of which too little remains.

    What is gathered is a capped sample of passages, hashes of the questioned texts, and the
    stretches that the candidates' texts have in common with those.
    """

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(self, texts: PCollection[Text]) -> tuple[PCollection[Text], PCollection[Rejection]]:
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
