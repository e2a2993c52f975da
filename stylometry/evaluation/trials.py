"""Builds problems like one case from the reference's authors, and verifies them in folds.

Works are cut or joined to the case's lengths. A work gives either known texts or one questioned
text, and no passage is used twice. Problems are built within a fold of authors, with the other
folds as the reference, so that no reference has a text by either author of its problem.
"""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from samehand.stylometry.core.cases import EncodedText
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.filtering.copies import copies_any, text_digest
from samehand.stylometry.model.sampling import passages_of, select
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.splitting import sampled
from samehand.stylometry.text.tokens import count_words, word_starts
from samehand.stylometry.verifier.in_process import reference_from, verify_all
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.pieces import sample_of
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict

MAX_AUTHORS = 200
_MAX_TEXTS = 60  # Per author.
_CHARACTERS_PER_AUTHOR = 600_000
_CHARACTERS_PER_WORK = 150_000  # A longer work is sampled, in `_PASSAGES` passages.
_PASSAGES = 10


class Work(NamedTuple):
    """One cleaned work. All its files are joined, so that it can have only one role."""

    author: str
    genre: str | None
    language: str
    sample: EncodedText
    name: str = ""
    messages: tuple[str, ...] = ()
    """The uncleaned messages, if the work consists of messages."""


Pool = dict[str, list[Work]]
"""Each author's works."""


def pool_of(texts: Iterable[CorpusText], settings: VerifierSettings) -> Pool:
    """Samples up to `MAX_AUTHORS` named authors, and cleans their works."""
    pool: Pool = {}
    seen: set[int] = set()
    for author, own in _sample_authors(texts, settings.seed).items():
        files: dict[str, list[CorpusText]] = defaultdict(list)
        sent = {t.work: tuple(t.document.text.split("\n")) for t in own if t.document.sender}
        for text in own:
            cleaned = normalize_text(text, settings)
            if isinstance(cleaned, CorpusText):
                files[text.work].append(cleaned)
        works: list[Work] = []
        for name, parts in files.items():
            joined = " ".join(part.document.text for part in parts)
            sample = sample_of(sampled(joined, _CHARACTERS_PER_WORK, _PASSAGES))
            # A draft and its final version would make a same-author problem far too easy.
            if sample.digest not in seen and not _is_copy(sample, [w.sample for w in works]):
                seen.add(sample.digest)
                genre, language = parts[0].genre, parts[0].language or ""
                works.append(Work(author, genre, language, sample, name, sent.get(name, ())))
        pool[author] = works
    return pool


def without_case_authors(pool: Pool, samples: Sequence[EncodedText], language: str) -> Pool:
    """Keeps the works in ``language``, and drops any author who wrote one of ``samples``."""
    kept = {
        author: [work for work in works if work.language == language]
        for author, works in pool.items()
        if not any(_is_copy(work.sample, samples) for work in works)
    }
    return {author: works for author, works in kept.items() if works}


def _is_copy(sample: EncodedText, others: Sequence[EncodedText]) -> bool:
    is_equal = any(sample.digest == other.digest for other in others)
    return is_equal or copies_any(sample.fingerprint, [other.fingerprint for other in others])


def _sample_authors(texts: Iterable[CorpusText], seed: int) -> dict[str, list[CorpusText]]:
    """Samples authors and texts by hash, in bounded memory and in any order of reading."""
    kept: dict[tuple[int, str], list[tuple[int, CorpusText]]] = defaultdict(list)
    for text in texts:
        if not text.author:
            continue
        own = kept[text_digest(f"{seed} {text.author}"), text.author]
        own.append((text_digest(text.document.text), text))
        own.sort(key=lambda pair: pair[0])
        del own[_MAX_TEXTS:]
        if len(kept) > MAX_AUTHORS:
            del kept[max(kept)]
    return {key[1]: _within_budget([text for _, text in kept[key]]) for key in sorted(kept)}


def _within_budget(texts: list[CorpusText]) -> list[CorpusText]:
    """Returns the first texts, until they exceed an author's share of characters."""
    room, chosen = _CHARACTERS_PER_AUTHOR, []
    for text in texts:
        if room > 0:
            chosen.append(text)
            room -= min(len(text.document.text), _CHARACTERS_PER_WORK)
    return chosen


# --- Matching the case's lengths and genres

ENOUGH_AUTHORS = 20
"""With fewer authors, a validation gets a warning."""
MIN_FILL = 0.75
"""The share of the wanted words, and of the wanted texts, that counts as a match."""
# The verifier gains nothing from more than this.
_MAX_WORDS, _MAX_KNOWN = 15_000, 12
_MAX_QUESTIONED = 4
_MIN_GENRE_MATCHES = 8
_MAX_MESSAGES = 2000
# A further questioned text is drawn only if there are this many messages for each one needed.
_MESSAGES_PER_DRAW = 2


class TextShape(NamedTuple):
    """The length of one text of a case, and its genre if that is given."""

    words: int
    genre: str | None = None


class CaseShape(NamedTuple):
    """The lengths and genres of a case's texts, which built problems should match."""

    known: tuple[TextShape, ...]
    questioned: TextShape

    @property
    def has_genres(self) -> bool:
        return any(each.genre for each in (*self.known, self.questioned))

    def without_genres(self) -> "CaseShape":
        return CaseShape(
            tuple(TextShape(w.words) for w in self.known), TextShape(self.questioned.words)
        )

    def bounded(self) -> "CaseShape":
        """Returns the shape with its number of known texts, and their lengths, capped."""
        longest = sorted(self.known, key=lambda each: (-each.words, each.genre or ""))
        *known, questioned = (
            each._replace(words=min(each.words, _MAX_WORDS))
            for each in (*longest[:_MAX_KNOWN], self.questioned)
        )
        return CaseShape(tuple(known), questioned)


class CutText(NamedTuple):
    text: str
    words: int
    messages: int = 0
    """The number of messages in it; 0 if it was cut from prose."""


class Writer(NamedTuple):
    """One author's known and questioned texts."""

    author: str
    known: list[CutText]
    questioned: list[CutText]

    def fill(self, shape: CaseShape) -> float:
        """Returns the smallest share of the shape's words or texts that these provide."""
        return min(
            self.questioned[0].words / shape.questioned.words,
            sum(each.words for each in self.known) / sum(each.words for each in shape.known),
            len(self.known) / len(shape.known),
        )


def writers_like(shape: CaseShape, pool: Pool, min_words: int) -> tuple[list[Writer], CaseShape]:
    """Returns the authors whose works can match a shape, and the shape that was used.

    If too few match, genres are ignored; if still too few, the closest authors are taken.
    """
    shape = shape.bounded()
    found = [_writer_from(works, shape, min_words) for works in pool.values()]
    writers = [writer for writer in found if writer]
    if shape.has_genres and len(writers) < _MIN_GENRE_MATCHES:
        of_any_genre, plain = writers_like(shape.without_genres(), pool, min_words)
        if len(of_any_genre) > len(writers):
            return of_any_genre, plain
    return closest_writers(writers, shape), shape


def closest_writers(writers: Sequence[Writer], shape: CaseShape) -> list[Writer]:
    """Returns the writers who match the shape, or the closest if too few do."""
    near = [writer for writer in writers if writer.fill(shape) >= MIN_FILL]
    if len(near) >= ENOUGH_AUTHORS:
        return near
    return sorted(writers, key=lambda writer: -writer.fill(shape))[:ENOUGH_AUTHORS]


def _writer_from(works: Sequence[Work], shape: CaseShape, min_words: int) -> Writer | None:
    """Cuts one author's works to the shape; None if they cannot supply both sides."""
    free = list(works)
    # However short the works are, each known text is left one if there are enough.
    spare = max(len(free) - len(shape.known), 1)
    first = _join_and_cut(_take_works(free, shape.questioned, spare), shape.questioned.words)
    known = [each for each in _cut_known(free, shape.known) if each.words >= min_words]
    if first.words < min_words or not known:
        return None
    questioned = [first]
    while len(questioned) < _MAX_QUESTIONED:
        another = _join_and_cut(
            _take_works(free, shape.questioned, len(free)), shape.questioned.words
        )
        if another.words < max(MIN_FILL * shape.questioned.words, min_words):
            break
        questioned.append(another)
    return Writer(works[0].author, known, questioned)


def _cut_known(free: list[Work], wanted: Sequence[TextShape]) -> Iterator[CutText]:
    """Cuts each known text from unused works, then from the remainders of long ones."""
    remainders: list[tuple[Work, str]] = []
    for number, each in enumerate(wanted):
        later = len(wanted) - number - 1
        if taken := _take_works(free, each, max(len(free) - later, 1)):
            whole = " ".join(work.sample.text for work in taken)
            source = taken[-1]
        elif suited := [pair for pair in remainders if _has_genre(pair[0], each)]:
            source, whole = longest = max(suited, key=lambda pair: len(pair[1]))
            remainders.remove(longest)
        else:
            continue
        cut = _first_words(whole, each.words)
        remainders.append((source, whole[len(cut.text) :].strip()))
        yield cut


def _take_works(free: list[Work], wanted: TextShape, most: int) -> list[Work]:
    """Removes the shortest work that is long enough, or else up to ``most`` shorter ones."""
    suited = sorted((w for w in free if _has_genre(w, wanted)), key=lambda work: work.sample.words)
    taken = [work for work in suited if work.sample.words >= wanted.words][:1]
    if not taken:
        for work in suited[::-1][:most]:
            if sum(each.sample.words for each in taken) < MIN_FILL * wanted.words:
                taken.append(work)
    for work in taken:
        free.remove(work)
    return taken


def _has_genre(work: Work, wanted: TextShape) -> bool:
    return not wanted.genre or (work.genre or "").casefold() == wanted.genre.casefold()


def _join_and_cut(works: Sequence[Work], words: int) -> CutText:
    return _first_words(" ".join(work.sample.text for work in works), words)


def _first_words(text: str, words: int) -> CutText:
    if not text:
        return CutText(text, 0)
    starts = word_starts(text)
    if len(starts) <= words:
        return CutText(text, len(starts))
    return CutText(text[: starts[words]].rstrip(), words)


def writers_of_messages(case: Problem, pool: Pool, settings: VerifierSettings) -> list[Writer]:
    """Draws from each author as many messages as the case has, of similar lengths.

    Known and questioned messages come from different periods, as a case's do. Returns no writers
    unless every document of ``case``, as it was read, is made of messages.
    """
    if not all(document.sender for document in case.documents):
        return []
    known = sorted(map(_message_lengths, case.known), key=sum, reverse=True)[:_MAX_KNOWN]
    questioned = _message_lengths(case.questioned)
    found = (_message_writer(works, known, questioned, settings) for works in pool.values())
    return [writer for writer in found if writer]


def draw_messages(messages: Sequence[str], lengths: Sequence[int]) -> list[str]:
    """Picks for each length in words the closest unused message, and keeps their order."""
    free = sorted((count_words(message), at) for at, message in enumerate(messages))
    chosen = []
    for length in lengths[: len(messages)]:
        above = bisect.bisect_left(free, (length, 0))
        near = [at for at in (above - 1, above) if 0 <= at < len(free)]
        chosen.append(free.pop(min(near, key=lambda at: abs(free[at][0] - length)))[1])
    return [messages[at] for at in sorted(chosen)]


def _message_lengths(document: Document) -> list[int]:
    return [count_words(line) for line in document.text.split("\n")[:_MAX_MESSAGES]]


def _message_writer(
    works: Sequence[Work], known: list[list[int]], questioned: list[int], settings: VerifierSettings
) -> Writer | None:
    messages = [each for work in sorted(works, key=lambda w: w.name) for each in work.messages]
    spare = len(messages) // _MESSAGES_PER_DRAW - sum(map(len, known))
    wanted = [*known, *[questioned] * min(max(spare // len(questioned), 1), _MAX_QUESTIONED)]
    total, before, cuts = sum(map(len, wanted)), 0, []
    for lengths in wanted:
        start, end = (len(messages) * at // total for at in (before, before + len(lengths)))
        drawn = draw_messages(messages[start:end], lengths)
        text, _ = clean("\n".join(drawn), settings.cleaning)
        cuts.append(CutText(text, count_words(text), len(drawn)))
        before += len(lengths)
    sides = [
        [cut for cut in side if cut.words >= settings.min_words]
        for side in (cuts[: len(known)], cuts[len(known) :])
    ]
    return Writer(works[0].author, *sides) if all(sides) else None


# --- Cross-validation by author

MAX_FOLDS = 5
_MAX_IMPOSTORS = 3
# These bound the time. Long texts get fewer problems.
_MIN_PROBLEMS, _MAX_PROBLEMS = 100, 600
_MAX_TOTAL_WORDS = 2_000_000


class TrialProblem(NamedTuple):
    """A problem, and who wrote each side of it."""

    problem: Problem
    known_author: str
    questioned_author: str


class ValidationTrial(NamedTuple):
    """The verifier's result on one built problem."""

    known_author: str
    questioned_author: str
    log10_lr: float
    verdict: str
    had_reference: bool

    @property
    def same(self) -> bool:
        return self.known_author == self.questioned_author


def cap_workload(writers: Sequence[Writer]) -> tuple[list[Writer], int]:
    """Caps the work. Returns the writers to use, and the number of impostors for each text.

    Authors are dropped last, since they add more information than further problems do.
    """
    words = max(sum(cut.words for cut in (*w.known, w.questioned[0])) for w in writers)
    allowed = min(max(_MAX_TOTAL_WORDS // words, _MIN_PROBLEMS), _MAX_PROBLEMS)
    kept = writers[: allowed // 2]
    each = max(allowed // (len(kept) * (1 + _MAX_IMPOSTORS)), 1)
    kept = [writer._replace(questioned=writer.questioned[:each]) for writer in kept]
    texts = sum(len(writer.questioned) for writer in kept)
    return kept, min(max(allowed // texts - 1, 1), _MAX_IMPOSTORS)


def folds_of(writers: Sequence[Writer]) -> list[list[Writer]]:
    """Splits the writers into up to `MAX_FOLDS` folds, each with at least two."""
    count = min(len(writers) // 2, MAX_FOLDS)
    return [list(writers[first::count]) for first in range(count)]


def problems_in(fold: Sequence[Writer], impostors: int, language: str) -> Iterator[TrialProblem]:
    """Pairs each writer's known texts with their own questioned texts, and with impostors'."""
    for number, writer in enumerate(fold):
        known = tuple(Document(f"known{n}", cut.text) for n, cut in enumerate(writer.known, 1))
        for step in range(min(impostors + 1, len(fold))):
            other = fold[(number + step) % len(fold)]
            for turn, cut in enumerate(other.questioned):
                id = f"{number}.{step}.{turn}"
                problem = Problem(id, known, Document("questioned", cut.text), language)
                yield TrialProblem(problem, writer.author, other.author)


def reference_of(pool: Pool, language: str, settings: VerifierSettings) -> Reference | None:
    """Builds a reference from these authors' works; None if they are too few."""
    passages = (
        passage._replace(author=author)
        for author, works in pool.items()
        for work in works
        for passage in passages_of([work.sample.text], settings.seed, author)
    )
    chosen = select(passages, settings.reference.size)
    if len(chosen) < settings.reference.minimum:
        return None
    return reference_from(language, chosen, settings)


def verdicts_on(
    problems: Sequence[Problem], reference: Reference | None, judge: Judge
) -> list[Verdict]:
    """Verifies normalized problems with ``reference`` as their corpus."""
    references = References(Source.CORPUS if reference else Source.NONE, lambda _: reference)
    return verify_all(problems, judge, references)


def trials_of(
    built: Sequence[TrialProblem], reference: Reference | None, judge: Judge
) -> list[ValidationTrial]:
    """Verifies the problems, and drops those with too little own prose for a ratio."""
    verdicts = verdicts_on([each.problem for each in built], reference, judge)
    return [
        ValidationTrial(*each[1:], found.log10_lr, found.verdict, found.reference != Source.NONE)
        for each, found in zip(built, verdicts, strict=True)
        if found.log10_lr is not None
    ]
