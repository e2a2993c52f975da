"""Segments one document into stretches by author, with a rolling score and warnings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.cautions import Caution, about_document, short_list, warning_kind
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document, Rejection
from samehand.stylometry.model.counts import encode
from samehand.stylometry.tasks.segmenting.change_points import (
    MAX_PIECES,
    SHORTEST_PIECE,
    WordIndex,
    authors_given_known,
    change_points,
    cluster_pieces,
    equal_runs,
    layout_of,
    sharpest_change,
)
from samehand.stylometry.tasks.segmenting.results import (
    Extent,
    RollingAttribution,
    RollingPoint,
    Ruler,
    ScoredSpan,
    Segmented,
    Stretch,
)
from samehand.stylometry.tasks.segmenting.rolling import (
    CandidatePools,
    Span,
    Windows,
    stretches_by_author,
)
from samehand.stylometry.tasks.segmenting.sections import Sections
from samehand.stylometry.text.cleaning import MAX_CHARACTERS, clean
from samehand.stylometry.text.languages import other_languages
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.filtering import has_enough, own_document
from samehand.stylometry.verifier.in_process import PairVerifier
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE, clean_document, normalize_text
from samehand.stylometry.verifier.verdicts import SAME, Judge, Verdict

_WINDOW_WORDS = 600
_STEPS_IN_A_WINDOW = 4
_MAX_STEPS = 80
# The gap in log10 LR that gives two candidates the probabilities 0.7 and 0.3.
_WEAK_LEAD = 0.37
_LONG_WORDS = MAX_PIECES * 1000


def segment_text(
    text: CorpusText,
    known: Sequence[CorpusText],
    judge: Judge,
    references: References,
    windows: Windows | None,
) -> tuple[Segmented, WordIndex] | Rejection:
    """Segments a text as it was read. With ``windows``, ``known`` is by several candidates."""
    if len(text.document.text) > MAX_CHARACTERS:
        raise InputError(f"has over {MAX_CHARACTERS:,} characters; give it in parts")
    cleaned = normalize_text(text, judge.settings, whole=True)
    if isinstance(cleaned, Rejection):
        return cleaned
    code = cleaned.language or ""
    if known and all(each.language != code for each in known):
        doubt = f"it seems to be in {code}, and the known texts in {known[0].language}"
        raise InputError(Caution(OTHER_LANGUAGE, f"{doubt}; --language overrules that"))
    verifier = PairVerifier(judge, references, code)
    if windows:
        by_author: dict[str, dict[str, str]] = defaultdict(dict)
        for each in known:
            by_author[each.author or ""][each.work] = each.document.text
        segmenter = Segmenter(text.work, text.document, verifier)
        found = segmenter.attribute(CandidatePools(by_author, verifier.comparer), windows)
    else:
        documents = [replace(each.document, name=each.work) for each in known]
        segmenter = Segmenter(text.work, text.document, verifier, documents)
        found = segmenter.run()
    return found, segmenter.layout


class Segmenter:
    """Segments one document as it was read. ``known`` are cleaned texts by one author, if any."""

    def __init__(
        self, id: str, document: Document, verifier: PairVerifier, known: Sequence[Document] = ()
    ) -> None:
        self._id, self._document, self._verifier, self._known = id, document, verifier, known
        self.layout: WordIndex = layout_of(document.text, verifier.language)
        self._sections = Sections(document)

    def run(self) -> Segmented:
        """Finds the stretches, and weighs each against its neighbour and the known texts."""
        stretches, texts = self._stretches(self.spans())
        to_known = self._verifier.verdicts([(self._known, text) for text in texts if self._known])
        for at, verdict in enumerate(to_known):
            stretch = stretches[at]
            stretches[at] = stretch._replace(log10_lr=verdict.log10_lr, verdict=verdict.verdict)
        rolling, on_windows = self._rolling()
        warnings = [
            *self._text_warnings(texts),
            *self._verdict_warnings(len(texts), to_known or on_windows),
        ]
        return self._result(stretches, rolling, warnings)

    def attribute(self, candidates: CandidatePools, windows: Windows) -> Segmented:
        """Weighs a moving window, and each section, against some candidates.

        The stretches are those in which one candidate leads, or none does.
        """

        def weigh(spans: Sequence[Span]) -> Floats:
            return candidates.weigh([self._own_prose(*span) for span in spans])

        def attributed(spans: Sequence[Span], ratios: Floats) -> list[ScoredSpan]:
            found = []
            for span, row in zip(spans, ratios, strict=True):
                order = [at for at in np.argsort(-row, kind="stable") if not np.isnan(row[at])]
                ranked = {candidates.names[at]: float(row[at]) for at in order}
                found.append(ScoredSpan(self._extent(*span), ranked))
            return found

        moving = windows.along(self.layout)
        on_windows = weigh(moving)
        comparer = self._verifier.comparer
        sharpest = partial(sharpest_change, self.layout, comparer=comparer, clean=self._clean)
        spans = stretches_by_author(moving, on_windows, sharpest)
        # As a whole, a stretch may favour the same candidate as its neighbour.
        while True:
            wholes = attributed(spans, weigh(spans))
            runs = equal_runs([each.author for each in wholes])
            if len(runs) == len(spans):
                break
            spans = [(spans[first][0], spans[end - 1][1]) for first, end in runs]
        hands = list(dict.fromkeys(each.author for each in wholes))
        numbered = [(*each.place[:2], hands.index(each.author)) for each in wholes]
        stretches, texts = self._stretches(numbered)
        for at, whole in enumerate(wholes):
            best = max(whole.ratios.values(), default=None)
            stretches[at] = stretches[at]._replace(log10_lr=best, attributed=whole)

        firsts = [word for word, _ in self._in_words(self._sections.starts)]
        sections = list(pairwise([*firsts, self.layout.words]))
        found = RollingAttribution(
            candidates.names,
            *windows.fitted(int(self.layout.lengths[-1])),
            attributed(moving, on_windows),
            attributed(sections, weigh(sections)),
        )
        warnings = [*self._text_warnings(texts), *self._candidate_warnings(candidates, wholes)]
        return replace(self._result(stretches, [], warnings), attribution=found)

    def spans(self) -> list[tuple[int, int, int]]:
        """Returns each stretch's first word, end and author. Together they cover the document."""
        comparer, (edges, pieces) = self._verifier.comparer, self._pieces()
        counts, own = encode(pieces), comparer.own_passages(pieces)

        def between(groups: Sequence[Sequence[int]]) -> Floats:
            left_out = np.array([own[list(group)].any(axis=0) for group in groups])
            profiles = comparer.profiles(counts.pool(groups), left_out)
            return comparer.compare(profiles, profiles).unbounded

        def to_known(runs: Sequence[tuple[int, int]]) -> list[float]:
            asked = [(self._known, self._cleaned_span(edges[a], edges[b])) for a, b in runs]
            return [ratio or 0 for ratio in self._verifier.ratios(asked)]

        if self._known:
            hands = authors_given_known(to_known, between, counts.words)
        else:
            hands = cluster_pieces(range(len(pieces)), between, counts.words)
        return [(edges[start], edges[end], hands[start]) for start, end in equal_runs(hands)]

    def _pieces(self) -> tuple[list[int], list[str]]:
        """Returns the pieces' edges and own prose. A piece without any joins a neighbour."""
        edges = change_points(self.layout, self._verifier.comparer, self._clean)
        own = {start: self._own_prose(start, end) for start, end in pairwise(edges)}
        kept = {start: text for start, text in own.items() if text} or {0: ""}
        return [0, *list(kept)[1:], edges[-1]], list(kept.values())

    def _own_prose(self, start: int, end: int) -> str:
        """Returns the own prose between two words; empty if too little is left."""
        settings = self._verifier.judge.settings
        text = own_document(self._cleaned_span(start, end), settings, self._verifier.language).text
        return text if has_enough(text, settings) else ""

    def _stretches(
        self, spans: Sequence[tuple[int, int, int]]
    ) -> tuple[list[Stretch], list[Document]]:
        """The stretches with their ratios to the one before, and their cleaned texts."""
        texts = [self._cleaned_span(start, end) for start, end, _ in spans]
        changes = self._verifier.ratios([([before], after) for before, after in pairwise(texts)])
        found = zip(spans, [None, *changes], strict=True)
        return [Stretch(self._extent(a, b), hand, change) for (a, b, hand), change in found], texts

    def _extent(self, start: int, end: int) -> Extent:
        first, last, after = self.layout.starts[[start, end - 1, end]].tolist()
        return Extent(start, end, first, after, self._sections.at(first), self._sections.at(last))

    def _in_words(self, marks: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
        return [(int(self.layout.starts.searchsorted(at)), name) for at, name in marks]

    def _result(
        self, stretches: list[Stretch], rolling: list[RollingPoint], warnings: Sequence[str]
    ) -> Segmented:
        sections, ruler = self._sections, Ruler("word", [])
        if len(sections.starts) > 1:
            ruler = Ruler("section", self._in_words(sections.starts))
        elif sections.is_verse:
            ruler = Ruler("line", self._in_words(sections.round_lines()))
        words = count_words(self._own_prose(0, self.layout.words))
        about = self._id, self._document.sha256, self._verifier.language, words
        return Segmented(
            *about, sections.is_verse, ruler, stretches, rolling, list(map(str, warnings))
        )

    def _clean(self, raw: str) -> str:
        return clean(raw, self._verifier.judge.settings.cleaning)[0]

    def _cleaned_span(self, start: int, end: int) -> Document:
        raw = Document(f"words {start} to {end}", self.layout.between(start, end))
        return clean_document(raw, self._verifier.judge.settings)[0]

    def _rolling(self) -> tuple[list[RollingPoint], list[Verdict]]:
        layout, reach = self.layout, _STEPS_IN_A_WINDOW
        step = max(_WINDOW_WORDS / reach, layout.lengths[-1] / _MAX_STEPS)
        edges = layout.units(step, 0, layout.words).tolist()
        reach = reach // 2 if self._known else reach
        places, questions = [], []
        for at in range(2, len(edges) - 2):
            start, word, end = edges[max(at - reach, 0)], edges[at], edges[: at + reach + 1][-1]
            places.append((word, start, end))
            if self._known:
                questions.append((self._known, self._cleaned_span(start, end)))
            else:
                questions.append(([self._cleaned_span(start, word)], self._cleaned_span(word, end)))
        verdicts = self._verifier.verdicts(questions)
        cited = (self._sections.at(layout.starts[word]) for word, _, _ in places)
        found = zip(places, verdicts, cited, strict=True)
        points = [RollingPoint(*place, verdict.log10_lr, *at) for place, verdict, at in found]
        return points, verdicts

    def _text_warnings(self, texts: Sequence[Document]) -> Iterator[str]:
        id, length, code = self._id, self.layout.lengths[-1], self._verifier.language
        yield from (about_document(warning, id) for warning in self._document.warnings)
        if length < 2 * SHORTEST_PIECE:
            needed = f"a change shows only between stretches of {SHORTEST_PIECE} words or more"
            yield Caution("short text", f"{id} has {length} words, and {needed}")
        if others := {other for text in texts for other in other_languages(text.text, code)}:
            found = f"{id} has text in {', '.join(sorted(others))} beside {code}"
            yield Caution("mixed languages", f"{found}, which may pass for another hand")

    def _candidate_warnings(
        self, candidates: CandidatePools, wholes: Sequence[ScoredSpan]
    ) -> Iterator[str]:
        if works := sorted(candidates.left_out):
            found = f"{self._id} has passages of {short_list(works, 3)}"
            yield Caution("copied text", f"{found}; no passage was weighed against its own copy")
        for whole in wholes:
            where = f"words {whole.place.start_word} to {whole.place.end_word} of {self._id}"
            names, ratios = list(whole.ratios), list(whole.ratios.values())
            if missing := [name for name in candidates.names if name not in names]:
                found = f"{', '.join(missing)} could not be weighed for {where}"
                yield Caution("not ranked", found)
            if whole.author and ratios[1:] and ratios[0] - ratios[1] < _WEAK_LEAD:
                yield Caution("weak lead", f"{where} are nearly as like {names[1]} as {names[0]}")

    def _verdict_warnings(self, stretches: int, verdicts: Sequence[Verdict]) -> Iterator[str]:
        id, length = self._id, self.layout.lengths[-1]
        alike = sum(verdict.verdict == SAME for verdict in verdicts)
        if stretches == 1 and not self._known and 2 * alike < len(verdicts):
            found = f"no change of hand was found in {id}"
            yield Caution("weak evidence", f"{found}, but little shows that its parts are one hand")
        if stretches > 1 and self._verifier.comparer.background.universal:
            found = f"nothing is known of how {self._verifier.language} is usually written"
            yield Caution("no language model", f"{found}, so a join in {id} may be a new subject")
        if length > _LONG_WORDS:
            found = f"{id} was cut into {MAX_PIECES} pieces at most"
            advice = "give its chapters as files of their own"
            yield Caution("long text", f"{found}, so a short stretch may be missed; {advice}")
        # A warning applies to the document only if at least half of the pairs got it.
        by_kind = {warning_kind(each): each for verdict in verdicts for each in verdict.warnings}
        for kind, warning in by_kind.items():
            warned = sum(kind in map(warning_kind, each.warnings) for each in verdicts)
            if 2 * warned >= len(verdicts):
                yield about_document(warning, id)
