"""What a hand-in's page shows beside its finding."""

from collections.abc import Iterable

from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.evidence.gathering import Evidence, gather
from samehand.stylometry.screening.passages import Match, shared_passages
from samehand.stylometry.screening.records import Dossier, SharedPassage, Status, Student
from samehand.stylometry.verifier.direct import prepare
from samehand.stylometry.verifier.measuring import References, measure
from samehand.stylometry.verifier.verdicts import Judge, Verdict


def problems_of(student: Student) -> list[Problem]:
    """The student's texts as a batch's problems, from which the verifier's reference is drawn."""
    known = tuple(paper.document for paper in student.earlier if paper.document)
    documents = (paper.document for paper in student.hand_ins if paper.document)
    return [Problem(student.author, known, each, student.language) for each in documents]


def with_passages(
    dossier: Dossier, matches: Iterable[Match]
) -> tuple[Dossier, list[SharedPassage]]:
    """The hand-in's shared passages, from the matches of all its student's hand-ins."""
    if not dossier.hand_in:
        return dossier, []
    own = (match for match in matches if match.document == dossier.hand_in.name)
    passages = shared_passages(dossier.hand_in.text, own)
    others = tuple(dict.fromkeys(passage.author for passage in passages))
    return dossier.changed(shares_with=others), passages


def case_of(
    dossier: Dossier, judge: Judge, references: References
) -> tuple[Verdict, Evidence, tuple[Document, ...]] | None:
    """The habits and the documents of a case report. None if the hand-in was not compared."""
    if dossier.finding.status != Status.COMPARED or not dossier.problem:
        return None
    (assembled,) = prepare([dossier.problem], judge.settings, references)
    (measured,) = measure([assembled], judge.settings, references)
    verdict, problem = judge.decide(measured), assembled.problem
    evidence = gather(problem, assembled.case, verdict, judge, shading=False)
    return verdict, evidence, assembled.header.documents
