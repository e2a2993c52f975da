"""Cleans a student's papers, and leaves each with only its author's own prose."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from samehand.stylometry.core.cautions import Caution, about_document
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.core.references import Reference
from samehand.stylometry.filtering.boilerplate import Boilerplate, recurring
from samehand.stylometry.filtering.own_prose import Prose, own_prose
from samehand.stylometry.filtering.words import Words
from samehand.stylometry.tasks.screening.records import (
    Dossier,
    Finding,
    HandInStatus,
    Paper,
    Reason,
    Student,
)
from samehand.stylometry.text.languages import commonest_language, detect_together
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.filtering import (
    TOO_LITTLE,
    has_enough,
    is_measurable,
    keep_own_prose,
    why_too_little,
    with_prose,
)
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE, clean_document, why_too_short
from samehand.stylometry.verifier.settings import VerifierSettings

# More of a hand-in than a prompt or a cover sheet usually is.
_NOTABLE_SHARE = 0.3


def student_of(author: str, papers: Iterable[Paper], settings: VerifierSettings) -> Student:
    """Cleans the papers, and sets aside those that are too short or in another language."""
    cleaned = [
        _clean_paper(paper, settings) for paper in sorted(papers, key=lambda each: each.name)
    ]
    usable = [paper for paper in cleaned if paper.document]
    unusable = [paper for paper in cleaned if not paper.document]
    code = ""
    if usable:
        found = detect_together([paper.text for paper in usable], settings.language)
        usable = [
            replace(paper, language=settings.language or paper.language or detected)
            for paper, detected in zip(usable, found, strict=True)
        ]
        code = _student_language(usable)
    kept = [_set_aside_if_foreign(code, paper) for paper in usable]
    ordered = sorted([*kept, *unusable], key=lambda paper: paper.name)
    earlier = tuple(paper for paper in ordered if not paper.is_hand_in)
    return Student(author, code, earlier, tuple(paper for paper in ordered if paper.is_hand_in))


def _clean_paper(paper: Paper, settings: VerifierSettings) -> Paper:
    if not paper.document:
        return paper
    document, words = clean_document(paper.document, settings)
    if words < settings.min_words:
        return _set_aside(paper, Caution("too short", why_too_short(paper.name, words, settings)))
    return replace(paper, document=document, as_read=paper.document)


def _student_language(papers: Sequence[Paper]) -> str:
    """Returns the hand-ins' language if some earlier work is in it, or else the earlier work's."""
    earlier = [paper.language or "" for paper in papers if not paper.is_hand_in]
    handed_in = [paper.language or "" for paper in papers if paper.is_hand_in]
    return commonest_language(
        [code for code in handed_in if code in earlier] or earlier or handed_in
    )


def _set_aside_if_foreign(code: str, paper: Paper) -> Paper:
    if paper.language == code:
        return paper
    why = f"{paper.name} seems to be in {paper.language}, and the student's other work in {code}"
    return _set_aside(paper, Caution(OTHER_LANGUAGE, why))


def _set_aside(paper: Paper, why: Caution) -> Paper:
    return replace(paper, document=None, warnings=(*paper.warnings, why))


def boilerplate_of(students: Iterable[Student]) -> Boilerplate:
    """The prompts, cover sheets and set quotations that recur in the students' papers."""
    papers = [paper for student in students for paper in student.usable_papers]
    return recurring([Words(paper.text) for paper in papers], [paper.author for paper in papers])


def problems_of(student: Student) -> list[Problem]:
    """The student's texts as a batch's problems, from which the class's reference is drawn."""
    known = tuple(student.earlier_documents)
    documents = (paper.document for paper in student.hand_ins if paper.document)
    return [Problem(student.author, known, each, student.language) for each in documents]


def dossiers_of(
    student: Student,
    boilerplate: Boilerplate,
    settings: VerifierSettings,
    reference: Reference | None,
) -> Iterator[Dossier]:
    """Yields an unscored dossier for each hand-in, or one that says that there is none.

    The class's ``boilerplate`` is removed first, and then whatever ``verify`` leaves out.
    """
    left_out = [
        Caution("earlier work left out", warning)
        for paper in student.earlier
        if not paper.document
        for warning in paper.warnings
    ]
    if not student.hand_ins:
        why = Caution(HandInStatus.NO_HAND_IN, "none was found under this student's name")
        finding = Finding(
            student.author, None, warnings=(why, *left_out), status=HandInStatus.NO_HAND_IN
        )
        known = _earlier_prose(student, boilerplate, settings)
        yield Dossier(finding, None, student.earlier, known=known)
    if len(student.hand_ins) > 1:
        why = Caution("several hand-ins", f"{len(student.hand_ins)} files, each judged on its own")
        left_out.append(why)
    for paper in student.hand_ins:
        finding = Finding(
            student.author,
            paper.name,
            warnings=(*paper.warnings, *left_out),
            status=HandInStatus.UNUSABLE,
            language=paper.language,
            properties=paper.properties,
        )
        problem = None
        if paper.document:
            finding, problem = _build_problem(
                finding, paper.document, student, boilerplate, settings
            )
        dossier = Dossier(finding, paper, student.earlier)
        if problem:
            dossier = _with_measured_texts(dossier, problem, settings, reference)
        if not dossier.questioned:  # The earlier work may still fit a classmate's hand-in.
            dossier = dossier._replace(known=_earlier_prose(student, boilerplate, settings))
        yield _flag_if_copied(dossier, paper)


def _own_prose_of(
    student: Student, hand_in: Document, boilerplate: Boilerplate, settings: VerifierSettings
) -> list[Prose]:
    """Returns the own prose of each earlier document, and then of the hand-in."""
    earlier = student.earlier_documents
    texts = [document.text for document in earlier]
    kept = [passage for document in (*earlier, hand_in) for passage in document.put_back]
    return own_prose(texts, hand_in.text, student.language, settings.ignored, boilerplate, kept)


def _earlier_prose(
    student: Student, boilerplate: Boilerplate, settings: VerifierSettings
) -> tuple[str, ...]:
    *found, _ = _own_prose_of(student, Document("", ""), boilerplate, settings)
    return tuple(prose.text for prose in found if has_enough(prose.text, settings))


def _with_measured_texts(
    dossier: Dossier, problem: Problem, settings: VerifierSettings, reference: Reference | None
) -> Dossier:
    if not problem.known:
        return dossier._replace(questioned=problem.questioned.text)
    own = keep_own_prose(problem, settings, reference)
    if not is_measurable(own):
        warnings = (*own.questioned.warnings, *dossier.finding.warnings)
        return dossier.changed(status=HandInStatus.UNUSABLE, warnings=warnings)
    known = tuple(document.text for document in own.known if document.text)
    return dossier._replace(problem=problem, questioned=own.questioned.text, known=known)


def _flag_if_copied(dossier: Dossier, paper: Paper) -> Dossier:
    """Flags a hand-in of which most is also in other files, whatever its style."""
    others = dict.fromkeys(each.author for each in paper.passages if each.author != paper.author)
    dossier, finding = dossier.changed(shares_with=tuple(others)), dossier.finding
    if not paper.copy:
        return dossier
    reason, share, sources = paper.copy
    is_own = reason == Reason.OWN_EARLIER_WORK
    where = "this student's earlier work" if is_own else "another student's file"
    why = Caution("copied text", f"{share:.0%} of it also stands in {where}")
    return dossier.changed(
        flagged=True,
        reason=reason,
        copied_share=round(share, 2),
        copied_from=sources,
        status=HandInStatus.COPIED if finding.status == HandInStatus.UNUSABLE else finding.status,
        warnings=(why, *finding.warnings),
    )


def _build_problem(
    finding: Finding,
    hand_in: Document,
    student: Student,
    boilerplate: Boilerplate,
    settings: VerifierSettings,
) -> tuple[Finding, Problem | None]:
    """Removes the prompts, and returns the updated finding and the problem, if there is one."""
    *found, own = _own_prose_of(student, hand_in, boilerplate, settings)
    if not has_enough(own.text, settings):
        why = Caution(TOO_LITTLE, why_too_little(hand_in.name, own, settings))
        return replace(finding, warnings=(why, *finding.warnings)), None

    known, warnings = _usable_earlier_work(student.earlier_documents, found, settings)
    words, earlier_words = count_words(own.text), sum(count_words(each.text) for each in known)
    cut = sum(each.words for each in own.cuts)
    if cut > _NOTABLE_SHARE * (cut + words):
        why = Caution("much left out", f"{cut:,} words stand in other texts too, or are not prose")
        warnings.append(why)
    for document in (hand_in, *known):
        warnings += (about_document(warning, document.name) for warning in document.warnings)
    if words < settings.short_words:
        warnings.append(Caution("short text", f"{hand_in.name} has only {words} words"))
    if not known:
        text = "nothing usable was found under this student's name"
        warnings.insert(0, Caution(HandInStatus.NO_EARLIER_WORK, text))
    elif earlier_words < settings.short_words:
        warnings.append(Caution("short text", f"the earlier work has only {earlier_words} words"))
    finding = replace(
        finding,
        status=HandInStatus.COMPARED if known else HandInStatus.NO_EARLIER_WORK,
        warnings=(*warnings, *finding.warnings),
        words=words,
        earlier_words=earlier_words,
    )
    id = f"{student.author}: {finding.document}"
    return finding, Problem(id, tuple(known), with_prose(hand_in, own), student.language)


def _usable_earlier_work(
    earlier: Sequence[Document], found: Sequence[Prose], settings: VerifierSettings
) -> tuple[list[Document], list[Caution]]:
    """The distinct earlier texts with enough own prose, and a warning for each of the rest."""
    known: dict[str, Document] = {}
    warnings = []
    for document, prose in zip(earlier, found, strict=True):
        if has_enough(prose.text, settings):
            known.setdefault(prose.text, with_prose(document, prose))
        else:
            why = why_too_little(document.name, prose, settings)
            warnings.append(Caution("earlier work left out", why))
    return list(known.values()), warnings
