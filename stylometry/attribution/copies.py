"""Finds texts that are wholly or partly copies of one another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from samehand.stylometry.attribution.texts import Facts, Text
from samehand.stylometry.text.hashing import contains

_COPIED_SHARE = 0.15
_FEWEST_RUNS = 3
"""In a short text, fewer shared runs may be one stock phrase."""


class Copy(NamedTuple):
    """About ``share`` of ``part`` is also in ``whole``."""

    part: Facts
    whole: Facts
    share: float


class Sketches:
    """Every text's sketch, so that each worker can check its own texts against all the others."""

    def __init__(self, facts: Iterable[Facts]) -> None:
        self._facts = sorted(facts)
        self._by_run: dict[int, list[int]] = defaultdict(list)
        self._by_digest: dict[int, list[int]] = defaultdict(list)
        for index, each in enumerate(self._facts):
            self._by_digest[each.digest].append(index)
            for run in each.sketch:
                self._by_run[run].append(index)
        self._runs = np.array(sorted(self._by_run), np.uint32)

    def found_in(self, text: Text) -> Iterator[Copy]:
        """The other texts of which ``text`` holds a copy, in whole or in part."""
        runs = text.fingerprint[contains(self._runs, text.fingerprint)].tolist()
        hits = Counter(index for run in runs for index in self._by_run[run])
        shares = {i: n / len(self._facts[i].sketch) for i, n in hits.items() if n >= _FEWEST_RUNS}
        shares |= dict.fromkeys(self._by_digest[text.facts.digest], 1.0)
        for index, share in shares.items():
            part = self._facts[index]
            is_other = part.key != text.facts.key
            if is_other and share >= _COPIED_SHARE and (part.author or text.facts.author):
                yield Copy(part, text.facts, share)
