import pytest

from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.methods.reference import cohort_of
from samehand.stylometry.verifier.in_process import measure_all, prepare_problems, references_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge


class Bench:
    """The verifier without Beam, and a reference by writers 20 to 31."""

    def __init__(self, writers):
        self.writers = writers
        self.texts = [
            CorpusText(str(n), f"{n}/{work}", Document("", writers.text(n, work, 500)), "en")
            for n in range(20, 32)
            for work in range(3)
        ]
        settings = VerifierSettings(methods=("cohort", "lambdag", "hand"))
        self.reference = references_from(self.texts, settings)["en"]
        self.cohort = cohort_of(self.reference)
        self.references = References("corpus", {"en": self.reference}.get)

    def problem(self, known, questioned, id="case", language="en", **keys):
        documents = tuple(Document(f"known{n}.txt", text) for n, text in enumerate(known, 1))
        raw = Problem(id, documents, Document("unknown.txt", questioned), language)
        return normalize(raw, VerifierSettings(**keys))

    def pair(self, author, other, known=2, words=500):
        texts = [self.writers.text(author, f"k{n}", words) for n in range(known)]
        return self.problem(texts, self.writers.text(other, "q", words), f"{author} {other}")

    def case(self, problem):
        case = prepare_problems([problem], VerifierSettings(), self.references)[0].case
        case.reference = self.reference
        return case

    def measure(self, problems, references=None, **keys):
        return list(measure_all(problems, VerifierSettings(**keys), references or self.references))

    def verdict(self, problem, references=None, **keys):
        return Judge(VerifierSettings(**keys)).decide(
            self.measure([problem], references, **keys)[0]
        )


@pytest.fixture(scope="session")
def bench(writers):
    return Bench(writers)
