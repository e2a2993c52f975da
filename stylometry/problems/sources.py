"""Turns an author's works into sources from which passages of one length can be cut."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.text.front_matter import prose_of
from samehand.stylometry.text.hashing import Positions
from samehand.stylometry.text.tokens import word_starts


@dataclass(eq=False)
class Source:
    """One work, or several short ones joined. No work is in two sources."""

    author: str
    works: tuple[str, ...]
    text: str
    word_starts: Positions
    unused: list[int]
    """The first words of the passages that are still free, none overlapping another."""

    def passage(self, first: int, words: int) -> str:
        """So many words of the text, from word number ``first`` on."""
        end = self.word_starts[first + words] if first + words < len(self.word_starts) else None
        return self.text[self.word_starts[first] : end].strip()


def sources_by_author(
    texts: Iterable[CorpusText], words: int, rng: random.Random
) -> dict[str, list[Source]]:
    """Authors with too little text for one passage are left out, and so are repeated files."""
    parts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    seen: set[str] = set()
    for text in sorted(texts, key=_order):
        prose = prose_of(text.document.text)
        if text.author is not None and prose not in seen:
            seen.add(prose)
            parts[text.author][text.work].append(prose)
    sources = {author: _sources(author, works, words, rng) for author, works in parts.items()}
    return {author: found for author, found in sources.items() if found}


def unused_texts(texts: Iterable[CorpusText], sources: dict[str, list[Source]]) -> list[str]:
    """Notes that name the works and files of ``texts`` that are in none of ``sources``."""
    used = {work for found in sources.values() for source in found for work in source.works}
    seen: dict[str, str] = {}
    copies, short = [], set()
    for text in sorted(texts, key=_order):
        name, prose = text.document.name, prose_of(text.document.text)
        if prose in seen:
            copies.append(f"{name} (as {seen[prose]})")
        elif text.work not in used:
            short.add(text.work)
        seen.setdefault(prose, name)
    notes = []
    if copies:
        notes.append(f"{len(copies)} text(s) left out, being copies: {', '.join(copies)}")
    if short:
        named = ", ".join(sorted(short))
        notes.append(f"{len(short)} work(s) left out, being too short for a document: {named}")
    return notes


def _order(text: CorpusText) -> tuple[str, str, str]:
    return text.author or "", text.work, text.document.name


def _sources(
    author: str, parts: dict[str, list[str]], words: int, rng: random.Random
) -> list[Source]:
    def source(works: list[str]) -> Source:
        text = "\n\n".join(part for work in works for part in parts[work])
        starts = word_starts(text)
        unused = list(range(0, len(starts) - words + 1, words))
        rng.shuffle(unused)
        return Source(author, tuple(works), text, starts, unused)

    found, short, short_words = [], [], 0
    for work in parts:
        alone = source([work])
        if alone.unused:
            found.append(alone)
            continue
        short.append(work)
        short_words += len(alone.word_starts)
        if short_words >= words:
            found.append(source(short))
            short, short_words = [], 0
    return [each for each in found if each.unused]
