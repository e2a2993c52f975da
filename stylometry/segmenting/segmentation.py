"""From one document to its stretches, their hands, and a rolling score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.cautions import Caution, about_document, kind_of
from samehand.stylometry.core.records import Document
from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.counts import encode
from samehand.stylometry.segmenting.change_points import MOST_PIECES, SHORTEST_PIECE, change_points
from samehand.stylometry.segmenting.hands import hands_among, hands_beside_known, runs_of
from samehand.stylometry.segmenting.units import Layout, layout_of
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.detection import other_languages
from samehand.stylometry.verifier.normalizing import clean_document
from samehand.stylometry.verifier.own_prose import has_enough, own_document
from samehand.stylometry.verifier.pairs import PairVerifier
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
        self, id: str, document: Document, verifier: PairVerifier, known: Sequence[Document] = ()
    ) -> None:
        self._id, self._document, self._verifier, self._known = id, document, verifier, known
        self.layout: Layout = layout_of(document.text, verifier.language)

    def run(self) -> Segmented:
        """Finds the stretches, and weighs each against its neighbour and the known texts."""
        spans = self.spans()
        texts = [self._cleaned(start, end) for start, end, _ in spans]
        changes = self._verifier.verdicts([([before], after) for before, after in pairwise(texts)])
        asked = [(self._known, text) for text in texts] if self._known else []
        to_known = self._verifier.verdicts(asked)
        stretches = []
        for at, span in enumerate(spans):
            change = changes[at - 1].log10_lr if at else None
            known = (to_known[at].log10_lr, to_known[at].verdict) if to_known else (None, None)
            characters = self.layout.starts[list(span[:2])].tolist()
            stretches.append(Stretch(*span, change, *known, *characters))
        rolling, on_windows = self._rolling()
        warnings = list(map(str, self._warnings(texts, to_known or on_windows)))
        about = self._id, self._document.sha256, self._verifier.language
        return Segmented(*about, stretches, rolling, warnings)

    def spans(self) -> list[tuple[int, int, int]]:
        """Each stretch's first word, end and hand. Together they cover the document."""
        comparer, (edges, pieces) = self._verifier.comparer, self._pieces()
        counts, own = encode(pieces), comparer.own_passages(pieces)

        def between(groups: Sequence[Sequence[int]]) -> Floats:
            left_out = np.array([own[list(group)].any(axis=0) for group in groups])
            profiles = comparer.profiles(counts.pool(groups), left_out)
            return comparer.compare(profiles, profiles).unbounded

        def to_known(runs: Sequence[tuple[int, int]]) -> list[float]:
            asked = [(self._known, self._cleaned(edges[a], edges[b])) for a, b in runs]
            return [ratio or 0 for ratio in self._verifier.ratios(asked)]

        if self._known:
            hands = hands_beside_known(to_known, between, counts.words)
        else:
            hands = hands_among(range(len(pieces)), between, counts.words)
        return [(edges[start], edges[end], hands[start]) for start, end in runs_of(hands)]

    def _pieces(self) -> tuple[list[int], list[str]]:
        """The pieces' edges and own prose. One without any, such as a bibliography, goes with the
        piece before it."""
        settings, code = self._verifier.judge.settings, self._verifier.language
        comparer = self._verifier.comparer
        edges = change_points(self.layout, comparer, lambda raw: clean(raw, settings.cleaning)[0])
        own = {
            a: own_document(self._cleaned(a, b), settings, code).text for a, b in pairwise(edges)
        }
        kept = {start: text for start, text in own.items() if has_enough(text, settings)} or {0: ""}
        return [0, *list(kept)[1:], edges[-1]], list(kept.values())

    def _cleaned(self, start: int, end: int) -> Document:
        raw = Document(f"words {start} to {end}", self.layout.between(start, end))
        return clean_document(raw, self._verifier.judge.settings)[0]

    def _rolling(self) -> tuple[list[Window], list[Verdict]]:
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
        verdicts = self._verifier.verdicts(questions)
        found = zip(places, verdicts, strict=True)
        return [Window(*place, verdict.log10_lr) for place, verdict in found], verdicts

    def _warnings(self, texts: Sequence[Document], verdicts: Sequence[Verdict]) -> Iterator[str]:
        id, length, code = self._id, self.layout.lengths[-1], self._verifier.language
        yield from (about_document(warning, id) for warning in self._document.warnings)
        if length < 2 * SHORTEST_PIECE:
            needed = f"a change shows only between stretches of {SHORTEST_PIECE} words or more"
            yield Caution("short text", f"{id} has {length} words, and {needed}")
        alike = sum(verdict.verdict == SAME for verdict in verdicts)
        if len(texts) == 1 and not self._known and 2 * alike < len(verdicts):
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
