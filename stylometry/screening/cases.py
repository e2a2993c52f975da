"""What a hand-in's page shows beside its finding."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.evidence.gathering import Evidence, gather
from samehand.stylometry.prose.boilerplate import Boilerplate
from samehand.stylometry.screening.passages import Holder, Match, Shared, shared_in
from samehand.stylometry.screening.records import (
    Dossier,
    Finding,
    Reason,
    SharedPassage,
    Status,
    Student,
)
from samehand.stylometry.verifier.direct import prepare
from samehand.stylometry.verifier.measuring import References, measure
from samehand.stylometry.verifier.verdicts import Judge, Verdict

# Less may be a heading and a form's stray lines.
_FEWEST_COPIED_WORDS = 50


def problems_of(student: Student) -> list[Problem]:
    """The student's texts as a batch's problems, from which the verifier's reference is drawn."""
    known = tuple(paper.document for paper in student.earlier if paper.document)
    documents = (paper.document for paper in student.hand_ins if paper.document)
    return [Problem(student.author, known, each, student.language) for each in documents]


def with_passages(
    dossier: Dossier, matches: Iterable[Match], ignored: Boilerplate
) -> tuple[Dossier, list[SharedPassage]]:
    """The hand-in's shared passages, from the matches of all its student's hand-ins.

    The finding gains the reason for its flag. A hand-in that mostly stands in other files is
    flagged for that, whatever its style.
    """
    if not dossier.hand_in:
        return dossier, []
    finding = dossier.finding
    own = (match for match in matches if match.document == finding.document)
    shared = shared_in(dossier.hand_in.text, own, ignored)
    others = dict.fromkeys(each.author for each in shared.passages if each.author != finding.author)
    finding = replace(
        finding, shares_with=tuple(others), reason=Reason.STYLE if finding.flagged else None
    )
    return dossier._replace(finding=_if_copied(finding, shared)), shared.passages


def _if_copied(finding: Finding, shared: Shared) -> Finding:
    def words_in(files: Iterable[Holder]) -> int:
        return int(np.any([shared.in_files[file] for file in files], axis=0).sum())

    copied = words_in(shared.in_files)
    if copied < _FEWEST_COPIED_WORDS or 2 * copied <= shared.words:
        return finding
    own = [file for file in shared.in_files if file.author == finding.author]
    is_own = 2 * words_in(own) > copied
    files = own if is_own else [file for file in shared.in_files if file not in own]
    files = sorted(filter(lambda file: words_in([file]), files), key=lambda f: (-words_in([f]), f))
    reason = Reason.OWN_EARLIER_WORK if is_own else Reason.ANOTHER_STUDENT
    where = "this student's earlier work" if is_own else "another student's file"
    why = Caution(
        "copied text", f"{words_in(files) / shared.words:.0%} of it also stands in {where}"
    )
    return replace(
        finding,
        flagged=True,
        reason=reason,
        copied_share=round(words_in(files) / shared.words, 2),
        copied_from=tuple(file.document for file in files),
        status=Status.COPIED if finding.status == Status.UNUSABLE else finding.status,
        warnings=(why, *finding.warnings),
    )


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
