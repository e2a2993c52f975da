"""From one document to its stretches, their hands, and a rolling score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.cautions import Caution, about_document, kind_of
from samehand.stylometry.core.records import Document
from samehand.stylometry.segmenting.hands import hands_among, hands_beside_known, runs_of
from samehand.stylometry.segmenting.seams import MOST_PIECES, SHORTEST_PIECE, Floats, seams
from samehand.stylometry.segmenting.units import Layout, layout_of
from samehand.stylometry.segmenting.weighing import Weigher
from samehand.stylometry.text.detection import other_languages
from samehand.stylometry.verifier.normalizing import clean_document
from samehand.stylometry.verifier.own_prose import has_enough
from samehand.stylometry.verifier.verdicts import SAME, Verdict

_WINDOW_WORDS, _STEPS_IN_A_WINDOW, _MOST_STEPS = 600, 4, 80
_LONG_WORDS = MOST_PIECES * 1000


class Stretch(NamedTuple):
    """Words of the document that have one hand. The end is excluded."""

    start_word: int
    end_word: int
    hand: int
    change_log10_lr: float | None
    """Against the stretch before it."""
    log10_lr: float | None
    """Against the known texts."""
    verdict: str | None
    """Whether the known author wrote it: ``same``, ``different`` or ``undecided``."""
    start_character: int = 0
    end_character: int = 0
    """Its place in the text as it was read, which can be cited in any script."""


class Window(NamedTuple):
    """A point of the rolling score, with the words that were read for it.

    With known texts, those words are weighed against them. Without, the words before ``word`` are
    weighed against those from it on.
    """

    word: int
    start_word: int
    end_word: int
    log10_lr: float | None


@dataclass(frozen=True)
class Segmented:
    """All that was found in one document."""

    id: str
    sha256: str
    language: str
    stretches: list[Stretch]
    rolling: list[Window]
    warnings: list[str]

    def rows(self) -> list[dict[str, Any]]:
        """Its lines of ``segments.jsonl``."""
        return [{"document": self.id, **stretch._asdict()} for stretch in self.stretches]

    def summary(self) -> dict[str, Any]:
        """Its entry in ``summary.json``."""
        return {
            "document": self.id,
            "language": self.language,
            "words": self.stretches[-1].end_word,
            "hands": len({stretch.hand for stretch in self.stretches}),
            "joins": [stretch.start_word for stretch in self.stretches[1:]],
        }


class Segmenter:
    """Works on one document as it was read. ``known`` are cleaned texts by one author, if any."""

    def __init__(
        self, id: str, document: Document, weigher: Weigher, known: Sequence[Document] = ()
    ) -> None:
        self._id, self._document, self._weigher, self._known = id, document, weigher, known
        self.layout: Layout = layout_of(document.text, weigher.language)
        self._on_pieces: list[Verdict] = []

    def run(self) -> Segmented:
        """Finds the stretches, and weighs each against its neighbour and the known texts."""
        spans = self.spans()
        texts = [self._cleaned(start, end) for start, end, _ in spans]
        changes = self._weigher.verdicts([([before], after) for before, after in pairwise(texts)])
        asked = [(self._known, text) for text in texts] if self._known else []
        to_known = self._weigher.verdicts(asked)
        stretches = []
        for at, span in enumerate(spans):
            change = changes[at - 1].log10_lr if at else None
            known = (to_known[at].log10_lr, to_known[at].verdict) if to_known else (None, None)
            characters = self.layout.starts[list(span[:2])].tolist()
            stretches.append(Stretch(*span, change, *known, *characters))
        warnings = list(map(str, self._warnings(texts, to_known or self._on_pieces)))
        about = self._id, self._document.sha256, self._weigher.language
        return Segmented(*about, stretches, self._rolling(), warnings)

    def spans(self) -> list[tuple[int, int, int]]:
        """Each stretch's first word, end and hand. Together they cover the document."""
        edges = self._edges_of_prose()
        pieces = [self._cleaned(start, end) for start, end in pairwise(edges)]
        ratios, words = self._between(pieces), np.diff(self.layout.lengths[edges]) + 1.0

        def to_known(runs: Sequence[tuple[int, int]]) -> list[float]:
            asked = [(self._known, self._cleaned(edges[a], edges[b])) for a, b in runs]
            return [ratio or 0 for ratio in self._weigher.ratios(asked)]

        if self._known:
            hands = hands_beside_known(to_known, ratios, words)
        else:
            hands = hands_among(ratios, words)
        return [(edges[start], edges[end], hands[start]) for start, end in runs_of(hands)]

    def _edges_of_prose(self) -> list[int]:
        """A piece that cleaning empties, such as a bibliography, goes with the one before it."""
        edges, settings = seams(self.layout, self._weigher.language), self._weigher.judge.settings
        starts = [a for a, b in pairwise(edges) if has_enough(self._cleaned(a, b).text, settings)]
        return [0, *starts[1:], edges[-1]]

    def _between(self, pieces: Sequence[Document]) -> Floats:
        pairs = list(combinations(range(len(pieces)), 2))
        self._on_pieces = self._weigher.verdicts([([pieces[a]], pieces[b]) for a, b in pairs])
        ratios = np.zeros((len(pieces), len(pieces)))
        for (a, b), verdict in zip(pairs, self._on_pieces, strict=True):
            ratios[a, b] = ratios[b, a] = verdict.log10_lr or 0
        return ratios

    def _cleaned(self, start: int, end: int) -> Document:
        raw = Document(f"words {start} to {end}", self.layout.between(start, end))
        return clean_document(raw, self._weigher.judge.settings)[0]

    def _rolling(self) -> list[Window]:
        layout, reach = self.layout, _STEPS_IN_A_WINDOW
        step = max(_WINDOW_WORDS / reach, layout.lengths[-1] / _MOST_STEPS)
        edges = layout.units(step, 0, layout.words).tolist()
        reach = reach // 2 if self._known else reach
        places, questions = [], []
        for at in range(2, len(edges) - 2):
            start, word, end = edges[max(at - reach, 0)], edges[at], edges[: at + reach + 1][-1]
            places.append((word, start, end))
            if self._known:
                questions.append((self._known, self._cleaned(start, end)))
            else:
                questions.append(([self._cleaned(start, word)], self._cleaned(word, end)))
        ratios = self._weigher.ratios(questions)
        return [Window(*place, ratio) for place, ratio in zip(places, ratios, strict=True)]

    def _warnings(self, texts: Sequence[Document], verdicts: Sequence[Verdict]) -> Iterator[str]:
        id, length, code = self._id, self.layout.lengths[-1], self._weigher.language
        yield from (about_document(warning, id) for warning in self._document.warnings)
        if length < 2 * SHORTEST_PIECE:
            needed = f"a change shows only between stretches of {SHORTEST_PIECE} words or more"
            yield Caution("short text", f"{id} has {length} words, and {needed}")
        alike = sum(verdict.verdict == SAME for verdict in self._on_pieces)
        if len(texts) == 1 and 2 * alike < len(self._on_pieces):
            found = f"no change of hand was found in {id}"
            yield Caution("weak evidence", f"{found}, but little shows that its parts are one hand")
        if length > _LONG_WORDS:
            cut = (
                f"{id} was cut into {MOST_PIECES} pieces at most, so a short stretch may be missed"
            )
            yield Caution("long text", f"{cut}; give its chapters as files of their own")
        if others := {other for text in texts for other in other_languages(text.text, code)}:
            found = f"{id} has text in {', '.join(sorted(others))} beside {code}"
            yield Caution("mixed languages", f"{found}, which may pass for another hand")
        # What the verifier says of one pair in many is no fact about the document.
        by_kind = {kind_of(each): each for verdict in verdicts for each in verdict.warnings}
        for kind, warning in by_kind.items():
            if 2 * sum(kind in map(kind_of, each.warnings) for each in verdicts) >= len(verdicts):
                yield about_document(warning, id)
