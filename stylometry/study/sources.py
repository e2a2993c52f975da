"""What a study remembers of each input file, for its warnings and its record."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from samehand.stylometry.core.records import Rejection


@dataclass(frozen=True)
class Source:
    """``author`` is empty for a feature table, and for a text that was rejected."""

    name: str
    sha256: str = ""
    author: str = ""
    work: str = ""
    language: str = ""
    is_short: bool = False
    notes: tuple[str, ...] = ()
    rejection: Rejection | None = None


def source_notes(sources: Sequence[Source], words: int) -> Iterator[str]:
    """Warnings about the input: unread or short texts, and mixed languages."""
    yield from sorted(note for source in sources for note in source.notes)
    if rejected := sum(source.rejection is not None for source in sources):
        yield f"{rejected} text(s) could not be used; rejected.jsonl says why"
    if short := sum(source.is_short for source in sources):
        yield f"{short} text(s) have under {words} words, and are one row each; see --words"
    languages = Counter(sorted(source.language for source in sources if source.language))
    if len(languages) > 1:
        counts = ", ".join(f"{count} {code}" for code, count in languages.most_common())
        yield f"the texts seem to be in several languages ({counts}), which can give authors away"
