"""The reference's authors from whom problems can be built: a bounded sample, chosen by content."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from samehand.stylometry.core.cases import Sample
from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.features.fingerprints import text_digest
from samehand.stylometry.prose.copies import copies_any
from samehand.stylometry.text.chunking import sampled
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.pieces import sample_of
from samehand.stylometry.verifier.settings import VerifierSettings

MOST_AUTHORS = 200
_MOST_TEXTS, _CHARACTERS_AN_AUTHOR = 60, 600_000
_CHARACTERS_A_TEXT, _STRETCHES = 150_000, 10


class Work(NamedTuple):
    """One cleaned work. All its files are joined, so that it can have only one role."""

    author: str
    genre: str | None
    language: str
    sample: Sample
    name: str = ""
    messages: tuple[str, ...] = ()
    """As they were sent, if it is pooled from messages."""


Pool = dict[str, list[Work]]
"""Each author's works."""


def pool_of(texts: Iterable[CorpusText], settings: VerifierSettings) -> Pool:
    """Cleans the works of up to `MOST_AUTHORS` authors. Texts that name none are passed over."""
    pool: Pool = {}
    seen: set[int] = set()
    for author, own in _sampled(texts, settings.seed).items():
        files: dict[str, list[CorpusText]] = defaultdict(list)
        sent = {t.work: tuple(t.document.text.split("\n")) for t in own if t.document.sender}
        for text in own:
            cleaned = normalize_text(text, settings)
            if isinstance(cleaned, CorpusText):
                files[text.work].append(cleaned)
        works: list[Work] = []
        for name, parts in files.items():
            joined = " ".join(part.document.text for part in parts)
            sample = sample_of(sampled(joined, _CHARACTERS_A_TEXT, _STRETCHES))
            # A draft and its final version would make a same-author problem far too easy.
            if sample.digest not in seen and not _copies(sample, [w.sample for w in works]):
                seen.add(sample.digest)
                genre, language = parts[0].genre, parts[0].language or ""
                works.append(Work(author, genre, language, sample, name, sent.get(name, ())))
        pool[author] = works
    return pool


def strangers_to(pool: Pool, samples: Sequence[Sample], language: str) -> Pool:
    """The works in a case's language, without any author of whom the case has a text."""
    kept = {
        author: [work for work in works if work.language == language]
        for author, works in pool.items()
        if not any(_copies(work.sample, samples) for work in works)
    }
    return {author: works for author, works in kept.items() if works}


def _copies(sample: Sample, others: Sequence[Sample]) -> bool:
    is_equal = any(sample.digest == other.digest for other in others)
    return is_equal or copies_any(sample.fingerprint, [other.fingerprint for other in others])


def _sampled(texts: Iterable[CorpusText], seed: int) -> dict[str, list[CorpusText]]:
    """Samples authors and texts by hash, in bounded memory and in any order of reading."""
    kept: dict[tuple[int, str], list[tuple[int, CorpusText]]] = defaultdict(list)
    for text in texts:
        if not text.author:
            continue
        own = kept[text_digest(f"{seed} {text.author}"), text.author]
        own.append((text_digest(text.document.text), text))
        own.sort(key=lambda pair: pair[0])
        del own[_MOST_TEXTS:]
        if len(kept) > MOST_AUTHORS:
            del kept[max(kept)]
    return {key[1]: _first_of([text for _, text in kept[key]]) for key in sorted(kept)}


def _first_of(texts: list[CorpusText]) -> list[CorpusText]:
    room, chosen = _CHARACTERS_AN_AUTHOR, []
    for text in texts:
        if room > 0:
            chosen.append(text)
            room -= min(len(text.document.text), _CHARACTERS_A_TEXT)
    return chosen
