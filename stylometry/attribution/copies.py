"""Finds texts that are wholly or partly copies of one another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from samehand.stylometry.attribution.texts import Facts, Text
from samehand.stylometry.prose.copies import COPIED_SHARE, ShingleIndex


class Copy(NamedTuple):
    """About ``share`` of ``part`` is also in ``whole``."""

    part: Facts
    whole: Facts
    share: float


class Sketches:
    """Every text's sketch, so that each worker can check its own texts against all the others."""

    def __init__(self, facts: Iterable[Facts]) -> None:
        self._facts = sorted(facts)
        self._index = ShingleIndex.of([np.array(each.sketch, np.uint32) for each in self._facts])
        self._by_digest: dict[int, list[int]] = defaultdict(list)
        for index, each in enumerate(self._facts):
            self._by_digest[each.digest].append(index)

    def found_in(self, text: Text) -> Iterator[Copy]:
        """The other texts of which ``text`` holds a copy, in whole or in part."""
        shares = self._index.shared(text.fingerprint) / np.maximum(self._index.sizes, 1)
        shares[self._by_digest[text.facts.digest]] = 1.0
        for index in np.flatnonzero(shares >= COPIED_SHARE):
            part = self._facts[index]
            is_other = part.key != text.facts.key
            if is_other and (part.author or text.facts.author):
                yield Copy(part, text.facts, float(shares[index]))
