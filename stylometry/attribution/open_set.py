"""Asks the verifier whether the best candidates wrote a text at all."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from samehand.stylometry.attribution.plan import Plan
from samehand.stylometry.attribution.texts import Text
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.text.chunking import spread_passages
from samehand.stylometry.verifier.verdicts import SAME, Verdict

ATTRIBUTED, NONE, UNDECIDED = "attributed", "none", "undecided"
SHORTLIST = 3
POOR_FIT = 0.02
_KNOWN_TEXTS, _KNOWN_PASSAGES, _PASSAGE_CHARACTERS = 20, 12, 15_000
_ODDS_FOR_NONE, _USUAL_FIT = 3, 0.2
# Chosen on the training authors. Among more than a few candidates, the fit must rise with them.
_FEW_CANDIDATES, _ENOUGH_RATIO_WITH_A_FIT = 3, 8


def passages_per_text(plan: Plan) -> dict[tuple[str, str], int]:
    """How many passages of which texts stand for their author, by `Facts.key`."""
    chosen = [key for key, s in plan.shares.items() if s.turns and s.turns[0] < _KNOWN_TEXTS]
    texts = Counter(author for author, _ in chosen)
    return {key: math.ceil(_KNOWN_PASSAGES / texts[key[0]]) for key in chosen}


def known_passages(text: Text, most: int, language: str) -> Iterator[CorpusText]:
    """Up to ``most`` passages of a candidate's text, to serve as known texts."""
    facts = text.facts
    for passage in spread_passages(text.text, _PASSAGE_CHARACTERS, most):
        yield CorpusText(facts.author, facts.work, Document(facts.work, passage), language)


def problem_id(questioned: str, place: int) -> str:
    """The id of the problem that checks the candidate at ``place`` in a text's ranking."""
    return f"{place}/{questioned}"


def problem_for(text: Text, place: int, known: Sequence[CorpusText]) -> Problem:
    """The problem of whether one candidate wrote ``text``.

    It is normalized already. ``place`` is the candidate's in the text's ranking.
    """
    documents = sorted((each.document for each in known), key=lambda document: document.text)
    questioned = Document(text.facts.work, text.text)
    id = problem_id(text.facts.work, place)
    return Problem(id, tuple(documents), questioned, known[0].language, text.facts.path)


def conclude(verdicts: Sequence[Verdict | None], candidates: int, fit: float | None) -> str:
    """``attributed``, ``none`` or ``undecided``, from the verifier's answers.

    ``verdicts`` are the shortlist's, best first. ``fit`` is the share of true authors who scored
    no more in the folds than the best candidate does here, if that is known.

    The best of many strangers looks alike by chance, and often writes on the same subject. So the
    more candidates there are, the more is asked of the ratio and of the fit.
    """
    found = [each.log10_lr for each in verdicts if each and each.log10_lr is not None]
    if len(found) < len(verdicts) or not verdicts[0]:
        return UNDECIDED
    least_ratio = candidates if fit is None else min(candidates, _ENOUGH_RATIO_WITH_A_FIT)
    if verdicts[0].verdict == SAME and found[0] >= max(math.log10(least_ratio), *found):
        least_fit = max(1 - _FEW_CANDIDATES / candidates, POOR_FIT)
        return UNDECIDED if fit is not None and fit < least_fit else ATTRIBUTED
    # The verifier often denies an author's other work, so the ranking must have doubts too.
    if fit is not None and fit >= _USUAL_FIT:
        return UNDECIDED
    listed = sum(10**log10_lr for log10_lr in found) / candidates
    return NONE if max(found) < 0 and listed * _ODDS_FOR_NONE <= 1 else UNDECIDED
