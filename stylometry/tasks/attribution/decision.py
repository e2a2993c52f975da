"""Turns a text's likelihood ratios into its row of ``attributions.jsonl``.

A candidate's stated ratio LR is bounded, since some strangers resemble an author very closely.
Among similar candidates several ratios reach that bound, so they are ranked by the score s, the
log10 ratio before it is bounded. With N candidates who were equally likely beforehand,

    P(candidate i | one of them) = 10^s_i / (10^s_1 + ... + 10^s_N)

In an open set, "none of them" has the ratio 1 and a prior M times a candidate's, so the odds of the
first candidate against it are LR_1 / M. M grows with N, since the best of many strangers looks
alike by chance. Candidates who share a subject look more alike still, so a name must also stand out
from the ratios that the candidates' held-out works get from one another.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.cautions import Caution, about_document, short_list, warning_kind
from samehand.stylometry.core.references import Source
from samehand.stylometry.evaluation.metrics import wilson
from samehand.stylometry.methods.default import mismatches
from samehand.stylometry.methods.registry import DEFAULT_METHODS
from samehand.stylometry.model.scorer import MISMATCHES
from samehand.stylometry.tasks.attribution.candidates import (
    DETAILED,
    WHOLE,
    CandidateRoster,
    RankedCandidate,
    Ranking,
    trial_length,
)
from samehand.stylometry.tasks.attribution.texts import Copy, TextSummary
from samehand.stylometry.verifier import intervals
from samehand.stylometry.verifier.calibration import Lengths
from samehand.stylometry.verifier.filtering import TOO_LITTLE
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge

ATTRIBUTED, NONE, UNDECIDED = "attributed", "none", "undecided"
Row = dict[str, Any]
_WEAK_LEAD = 0.7  # The probability under which the first candidate gets a warning.
_TIE = 1.01  # The odds between the first two under which neither is named.
_POOR_FIT = 0.02  # The share of true authors' trials that score lower than a poor fit.
_MIN_TRIALS = 10


class OpenSetRule(NamedTuple):
    """The open set's constants. ``benchmarks/attribution.py --choose`` compares others."""

    power: float = 0.25
    """"None of them" has the prior M = N ** power, and wins if the top LR is under M."""
    odds: float = 10
    """The odds that a candidate needs against none, and against the second candidate."""
    untried_odds: float = 20
    """The odds needed against none if too few works could be held out."""

    def thresholds(self, candidates: int, impostors: float | None) -> tuple[float, float]:
        """Returns the top log10 LR below which none is named, and that from which one is.

        ``impostors`` is what `impostor_threshold` gives.
        """
        even = self.power * math.log10(candidates)
        if impostors is None:
            return even, even + math.log10(self.untried_odds)
        return even, max(even + math.log10(self.odds), impostors)

    def verdict(self, first: float, lead: float, candidates: int, impostors: float | None) -> str:
        """Returns ``attributed``, ``none`` or ``undecided``.

        ``first`` is the first candidate's log10 LR, and ``lead`` their score less the second's.
        """
        none_below, named_from = self.thresholds(candidates, impostors)
        if first >= named_from and lead >= math.log10(self.odds):
            return ATTRIBUTED
        return NONE if first < none_below else UNDECIDED


class HeldOutTrial(NamedTuple):
    """The result for a held-out passage of ``length`` words."""

    length: int
    author: str
    work: str
    log10_lr: float
    """The true author's ratio."""
    rival: float
    """The best other candidate's ratio."""
    is_right: bool


def held_out_trials(ranking: Ranking) -> list[HeldOutTrial]:
    """Returns a held-out passage's trials: one for each length that it stands for."""
    query, matches, _, true = ranking
    if true is None:
        return []
    rival = next(each for each in matches if each.author != query.author)
    outcome = true.log10_lr, rival.log10_lr, true.score > rival.score
    return [HeldOutTrial(length, query.author, query.work, *outcome) for length in query.lengths]


def impostor_threshold(trials: Sequence[HeldOutTrial]) -> float | None:
    """Returns the 95th percentile of the best wrong candidate's log10 LR; None for few trials."""
    if len(trials) < _MIN_TRIALS:
        return None
    return float(np.quantile([trial.rival for trial in trials], 0.95, method="higher"))


def accuracy_of(trials: Sequence[HeldOutTrial]) -> Row | None:
    """Returns how often the true author alone came first, with Wilson's 95% interval.

    Every author counts alike, as in the probabilities, and so does every work of an author.
    """
    if not trials:
        return None
    passages = Counter((trial.author, trial.work) for trial in trials)
    works = Counter(author for author, _ in passages)
    right = (trial for trial in trials if trial.is_right)
    weights = (1 / (passages[trial.author, trial.work] * works[trial.author]) for trial in right)
    accuracy = math.fsum(weights) / len(works)
    # Kish's effective sample size: an author with few works leaves the mean unsure.
    size = round(len(works) ** 2 / math.fsum(1 / count for count in works.values()))
    interval = wilson(accuracy, size)
    return {
        "accuracy": round(accuracy, 4),
        "interval": np.round(interval, 4).tolist(),
        "works": len(passages),
        "impostor_threshold": impostor_threshold(trials),
    }


class Decider:
    """Makes the rows and the summary of one run. ``source`` is the rows' name for the reference."""

    def __init__(
        self,
        roster: CandidateRoster,
        trials: Iterable[HeldOutTrial],
        copies: Iterable[Copy],
        settings: VerifierSettings,
        source: str,
        open_set: bool,
    ) -> None:
        self.roster, self.settings, self.source, self.open_set = roster, settings, source, open_set
        self.copies: dict[tuple[str, str], list[Copy]] = defaultdict(list)
        for copy in copies:
            self.copies[(copy.whole if copy.part.author else copy.part).key].append(copy)
        self.trials: dict[int, list[HeldOutTrial]] = defaultdict(list)
        for trial in sorted(trials, key=lambda each: each.log10_lr):
            self.trials[trial.length].append(trial)
        self.accuracy = {length: accuracy_of(some) for length, some in self.trials.items()}

    def row(self, text: TextSummary, ranking: Ranking) -> Row:
        """Returns a questioned text's line of ``attributions.jsonl``, without ``reasons``."""
        roster, length = self.roster, trial_length(text.words)
        first, second, *_ = ranking.matches
        copies = self.copies.get(text.key, [])
        warnings = [*map(str, _text_warnings(text, roster, copies, self.settings.short_words))]
        row: Row = {
            "id": text.work,
            "author": None,
            "verdict": UNDECIDED,
            "ranking": [],
            "reasons": None,
            "thresholds": None,
            "fit": None,
            "expected_accuracy": None,
            "words": text.words,
            "language": text.detected,
            "reference": None,
            "warnings": warnings,
            "path": text.path,
        }
        if _is_foreign(text, roster) or TOO_LITTLE in map(warning_kind, text.warnings):
            probability = round(1 / len(roster.authors), 6)
            even = {"probability": probability, "score": 0.0, "log10_lr": None}
            authors = sorted(each.author for each in ranking.matches)
            return row | {"ranking": [{"author": author, **even} for author in authors]}

        entries = [
            {
                "author": each.author,
                "probability": round(10**each.score / ranking.total, 6),
                "score": each.score,
                "log10_lr": each.log10_lr,
                **(self._interval(text, each) if place < DETAILED else {}),
            }
            for place, each in enumerate(ranking.matches)
        ]
        usual = [trial.log10_lr for trial in self.trials.get(length, [])]
        fit = bisect(usual, first.log10_lr) / len(usual) if len(usual) >= _MIN_TRIALS else None
        verdict, expected = ATTRIBUTED, self.accuracy.get(length)
        lead = first.score - second.score
        if self.open_set:
            rule = OpenSetRule()
            impostors = expected["impostor_threshold"] if expected else None
            verdict = rule.verdict(first.log10_lr, lead, len(roster.authors), impostors)
            low, high = rule.thresholds(len(roster.authors), impostors)
            row["thresholds"] = {"none_below": round(low, 6), "named_from": round(high, 6)}
        elif fit is not None and fit < _POOR_FIT:
            warnings.append(
                "poor fit: true authors seldom score as low as the best candidate does, so the "
                "author may not be listed; try --open-set"
            )
        if verdict != NONE and lead < math.log10(_TIE):
            verdict = UNDECIDED
            warnings.append("tie: nothing tells the first two candidates apart")
        if verdict == ATTRIBUTED and 10**first.score < _WEAK_LEAD * ranking.total:
            warnings.append(f"weak lead: {first.author} comes first, but may well be wrong")
        warnings += self._mismatch_warnings(first)
        return row | {
            "author": first.author if verdict == ATTRIBUTED else None,
            "verdict": verdict,
            "ranking": entries,
            "fit": None if fit is None else round(fit, 3),
            "expected_accuracy": expected and expected["accuracy"],
            "reference": self._reference(first),
        }

    def summary(self, facts: Iterable[TextSummary], verdicts: Iterable[str]) -> Row:
        """Returns most of ``summary.json``, from all the texts' facts and the rows' verdicts."""
        roster, counts = self.roster, Counter(verdicts)
        known = [each for each in facts if each.author]
        texts: dict[str, list[TextSummary]] = defaultdict(list)
        trials = defaultdict(list)
        for each in known:
            if each.key in roster.works:
                texts[each.author].append(each)
        for trial in self.trials.get(WHOLE, []):
            trials[trial.author].append(trial)
        candidates = [
            {
                "author": author,
                "works": len({roster.works[each.key] for each in texts[author]}),
                "words": sum(each.words for each in texts[author]),
                "accuracy": (accuracy_of(trials[author]) or {}).get("accuracy"),
            }
            for author in roster.authors
        ]
        copies = (copy for some in self.copies.values() for copy in some)
        lengths = sorted(self.trials.keys() - {WHOLE})
        return {
            "questioned": counts.total(),
            "open_set": self.open_set,
            "verdicts": {name: counts[name] for name in (ATTRIBUTED, NONE, UNDECIDED)},
            "language": roster.language,
            "expected_accuracy": self.accuracy.get(WHOLE),
            "by_length": [{"words": words, **(self.accuracy[words] or {})} for words in lengths],
            "candidates": candidates,
            "warnings": [*map(str, _candidate_warnings(candidates, known, roster, copies))],
        }

    def _reference(self, match: RankedCandidate) -> str:
        return str(self.source if match.other_authors else Source.NONE)

    def _interval(self, text: TextSummary, match: RankedCandidate) -> Row:
        assert match.comparison
        used = Judge(self.settings).calibrations(DEFAULT_METHODS, self._reference(match))
        bounds = float(match.comparison.least), float(match.comparison.most)
        lengths = Lengths(text.words, match.known_words, match.documents)
        setting = intervals.CaseFeatures(match.log10_lr, bounds, lengths, match.other_authors)
        fields = intervals.interval_fields(setting, used)
        return {name: fields[name] for name in ("log10_lr_low", "log10_lr_high")}

    def _mismatch_warnings(self, match: RankedCandidate) -> list[str]:
        assert match.comparison
        figures = {
            f"mismatch.{name}": value
            for name, value in zip(MISMATCHES, match.comparison.mismatches, strict=True)
            if match.other_authors or not name.startswith("reference")
        }
        found = [str(each) for each in mismatches(figures, self.source)]
        if self.open_set and not match.other_authors:
            found.append(
                "no reference: the evidence is weaker without one; give texts of the same kind by "
                "other authors as --reference"
            )
        return found


# --- Warnings

_MAX_COPIES_NAMED = 5
# A candidate has little text under 500 words, or under a tenth of the largest up to 10,000.
_LITTLE_WORDS = 500
_UNEQUAL_FACTOR = 10
_UNEQUAL_WORDS = 10_000


def _is_foreign(text: TextSummary, roster: CandidateRoster) -> bool:
    """Whether a text seems to be in another language than the candidates'."""
    return text.detected not in (roster.detected, roster.language)


def _text_warnings(
    text: TextSummary, roster: CandidateRoster, copies: Iterable[Copy], short_words: int
) -> Iterator[Caution]:
    """Yields the warnings about a questioned text, given the ``copies`` that involve it."""
    yield from (about_document(warning, text.work) for warning in text.warnings)
    if text.words < short_words:
        yield Caution("short text", f"{text.work} has only {text.words} words", text.work)
    if _is_foreign(text, roster):
        yield Caution(
            OTHER_LANGUAGE,
            f"{text.work} seems to be in {text.detected}, and the candidates' "
            f"texts in {roster.detected}; their styles cannot be compared",
        )
    seen: set[tuple[str, str]] = set()
    for part, whole, share in sorted(copies, key=lambda c: (-c.share, c.part.author, c)):
        other = part if part.author else whole
        if other.key not in seen and len(seen) < _MAX_COPIES_NAMED:
            seen.add(other.key)
            yield Caution(
                "copied text",
                f"about {share:.0%} of {part.work} is also in {whole.work}; shared "
                f"wording does not show that {other.author} wrote the rest",
            )


def unranked_warnings(authors: set[str]) -> Iterator[Caution]:
    """Yields a warning if some of a corpus's authors have no usable text."""
    if authors:
        yield Caution("not ranked", f"no text could be used for {_name_list(authors)}")


def _candidate_warnings(
    candidates: Sequence[Mapping[str, Any]],
    known: Sequence[TextSummary],
    roster: CandidateRoster,
    copies: Iterable[Copy],
) -> Iterator[Caution]:
    """The warnings about the candidates' texts. ``candidates`` are the summary's rows."""
    single = [row["author"] for row in candidates if row["works"] == 1]
    if len(single) == len(candidates):
        yield Caution(
            "one work",
            "every candidate has only one, so there is no expected accuracy; add a second work "
            "for each",
        )
    elif single:
        yield Caution(
            "one work",
            f"{_name_list(single)} cannot be tried on a held-out work, and the expected "
            "accuracy holds only for texts by the others",
        )
    most = max(row["words"] for row in candidates)
    least = max(_LITTLE_WORDS, min(most // _UNEQUAL_FACTOR, _UNEQUAL_WORDS))
    if little := [row["author"] for row in candidates if row["words"] < least]:
        yield Caution(
            "little text", f"under {least:,} words by {_name_list(little)}, who may be missed"
        )
    if foreign := [each.work for each in known if _is_foreign(each, roster)]:
        yield Caution(
            "mixed languages",
            f"{_name_list(foreign)} may not be in {roster.detected}, and language outweighs style",
        )
    pairs = {
        (p.author == w.author, *sorted((p.work, w.work)))
        for p, w, _ in copies
        if p.author and w.author
    }
    if disputed := [f"{a} with {b}" for own, a, b in pairs if not own]:
        yield Caution(
            "shared text", f"works by different candidates share wording: {_name_list(disputed)}"
        )
    if merged := [f"{a} with {b}" for own, a, b in pairs if own and a != b]:
        yield Caution(
            "repeated text", f"works that share wording count as one: {_name_list(merged)}"
        )
    if noted := [f"{each.work} ({warning})" for each in known for warning in each.warnings]:
        yield Caution("reading", _name_list(noted))


def _name_list(names: Iterable[str]) -> str:
    return short_list(sorted(names))
