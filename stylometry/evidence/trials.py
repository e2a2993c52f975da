"""Builds problems like one case from the reference's authors, and judges them by folds."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from samehand.stylometry.core.cases import Sample
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.evidence.problems import word_starts
from samehand.stylometry.model.sampling import passages_of, select
from samehand.stylometry.prose.copies import copies_any, text_digest
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.splitting import sampled
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.direct import measure_all, reference_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.pieces import sample_of
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict

# --- The reference's authors from whom problems can be built: a bounded sample, chosen by content.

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


# --- Builds known and questioned texts for each reference author, sized like those of a case.
# Works are cut or joined to the case's lengths. A work gives either known texts or one questioned
# text, and no passage is used twice. For a case of messages, `writers_of_messages` draws as many
# messages of similar lengths instead.

ENOUGH_AUTHORS = 20
"""With fewer, a validation is called too small."""
NEAR_ENOUGH = 0.75
"""The share of the wanted words, and of the wanted texts, that counts as a match."""
# The verifier gains nothing from more than this.
_MOST_WORDS, MOST_KNOWN = 15_000, 12
MOST_QUESTIONED = 4
_FEWEST_TO_CHOOSE_FROM = 8
_MOST_MESSAGES = 2000
# A further questioned text is drawn only if there are this many messages for each one needed.
_MESSAGES_TO_CHOOSE_FROM = 2


class Wanted(NamedTuple):
    """The length of one text of a case, and its genre if that is given."""

    words: int
    genre: str | None = None


class Shape(NamedTuple):
    """The lengths and genres of a case's texts, which built problems should match."""

    known: tuple[Wanted, ...]
    questioned: Wanted

    @property
    def has_genres(self) -> bool:
        """Whether any text's genre is given."""
        return any(each.genre for each in (*self.known, self.questioned))

    def without_genres(self) -> "Shape":
        """The same lengths, of any genre."""
        return Shape(tuple(Wanted(w.words) for w in self.known), Wanted(self.questioned.words))

    def bounded(self) -> "Shape":
        """Returns the shape with its number of known texts, and their lengths, capped."""
        longest = sorted(self.known, key=lambda each: (-each.words, each.genre or ""))
        *known, questioned = (
            each._replace(words=min(each.words, _MOST_WORDS))
            for each in (*longest[:MOST_KNOWN], self.questioned)
        )
        return Shape(tuple(known), questioned)


class CutText(NamedTuple):
    """A text that was cut to a length."""

    text: str
    words: int
    messages: int = 0
    """The number of messages in it; 0 if it was cut from prose."""


class Writer(NamedTuple):
    """One author's known and questioned texts."""

    author: str
    known: list[CutText]
    questioned: list[CutText]

    def fill(self, shape: Shape) -> float:
        """Returns the smallest share of the shape's words or texts that these provide."""
        return min(
            self.questioned[0].words / shape.questioned.words,
            sum(each.words for each in self.known) / sum(each.words for each in shape.known),
            len(self.known) / len(shape.known),
        )


def writers_like(shape: Shape, pool: Pool, min_words: int) -> tuple[list[Writer], Shape]:
    """The authors who can fill the shape, and the shape that was used.

    Where too few can, the genres are given up, and then the authors who come nearest are taken.
    """
    shape = shape.bounded()
    found = [_writer(works, shape, min_words) for works in pool.values()]
    writers = [writer for writer in found if writer]
    if shape.has_genres and len(writers) < _FEWEST_TO_CHOOSE_FROM:
        of_any_genre, plain = writers_like(shape.without_genres(), pool, min_words)
        if len(of_any_genre) > len(writers):
            return of_any_genre, plain
    return nearest(writers, shape), shape


def nearest(writers: Sequence[Writer], shape: Shape) -> list[Writer]:
    """Returns the writers who match the shape, or the closest if too few do."""
    near = [writer for writer in writers if writer.fill(shape) >= NEAR_ENOUGH]
    if len(near) >= ENOUGH_AUTHORS:
        return near
    return sorted(writers, key=lambda writer: -writer.fill(shape))[:ENOUGH_AUTHORS]


def _writer(works: Sequence[Work], shape: Shape, min_words: int) -> Writer | None:
    free = list(works)
    # However short the works are, each known text is left one if there are enough.
    spare = max(len(free) - len(shape.known), 1)
    first = _joined(_take(free, shape.questioned, spare), shape.questioned.words)
    known = [each for each in _known(free, shape.known) if each.words >= min_words]
    if first.words < min_words or not known:
        return None
    questioned = [first]
    while len(questioned) < MOST_QUESTIONED:
        another = _joined(_take(free, shape.questioned, len(free)), shape.questioned.words)
        if another.words < max(NEAR_ENOUGH * shape.questioned.words, min_words):
            break
        questioned.append(another)
    return Writer(works[0].author, known, questioned)


def _known(free: list[Work], wanted: Sequence[Wanted]) -> Iterator[CutText]:
    """Cuts each known text from unused works, then from the remainders of long ones."""
    rests: list[tuple[Work, str]] = []
    for number, each in enumerate(wanted):
        later = len(wanted) - number - 1
        if taken := _take(free, each, max(len(free) - later, 1)):
            whole = " ".join(work.sample.text for work in taken)
            source = taken[-1]
        elif suited := [pair for pair in rests if _suits(pair[0], each)]:
            source, whole = longest = max(suited, key=lambda pair: len(pair[1]))
            rests.remove(longest)
        else:
            continue
        cut = _cut(whole, each.words)
        rests.append((source, whole[len(cut.text) :].strip()))
        yield cut


def _take(free: list[Work], wanted: Wanted, most: int) -> list[Work]:
    """Removes the shortest work that is long enough, or else up to ``most`` shorter ones."""
    suited = sorted((w for w in free if _suits(w, wanted)), key=lambda work: work.sample.words)
    taken = [work for work in suited if work.sample.words >= wanted.words][:1]
    if not taken:
        for work in suited[::-1][:most]:
            if sum(each.sample.words for each in taken) < NEAR_ENOUGH * wanted.words:
                taken.append(work)
    for work in taken:
        free.remove(work)
    return taken


def _suits(work: Work, wanted: Wanted) -> bool:
    return not wanted.genre or (work.genre or "").casefold() == wanted.genre.casefold()


def _joined(works: Sequence[Work], words: int) -> CutText:
    return _cut(" ".join(work.sample.text for work in works), words)


def _cut(text: str, words: int) -> CutText:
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
    known = sorted(map(_lengths, case.known), key=sum, reverse=True)[:MOST_KNOWN]
    questioned = _lengths(case.questioned)
    found = (_message_writer(works, known, questioned, settings) for works in pool.values())
    return [writer for writer in found if writer]


def draw(messages: Sequence[str], lengths: Sequence[int]) -> list[str]:
    """For each length in words, the unused message nearest to it. They keep their order."""
    free = sorted((count_words(message), at) for at, message in enumerate(messages))
    chosen = []
    for length in lengths[: len(messages)]:
        above = bisect.bisect_left(free, (length, 0))
        near = [at for at in (above - 1, above) if 0 <= at < len(free)]
        chosen.append(free.pop(min(near, key=lambda at: abs(free[at][0] - length)))[1])
    return [messages[at] for at in sorted(chosen)]


def _lengths(document: Document) -> list[int]:
    return [count_words(line) for line in document.text.split("\n")[:_MOST_MESSAGES]]


def _message_writer(
    works: Sequence[Work], known: list[list[int]], questioned: list[int], settings: VerifierSettings
) -> Writer | None:
    messages = [each for work in sorted(works, key=lambda w: w.name) for each in work.messages]
    spare = len(messages) // _MESSAGES_TO_CHOOSE_FROM - sum(map(len, known))
    wanted = [*known, *[questioned] * min(max(spare // len(questioned), 1), MOST_QUESTIONED)]
    total, before, cuts = sum(map(len, wanted)), 0, []
    for lengths in wanted:
        start, end = (len(messages) * at // total for at in (before, before + len(lengths)))
        drawn = draw(messages[start:end], lengths)
        text, _ = clean("\n".join(drawn), settings.cleaning)
        cuts.append(CutText(text, count_words(text), len(drawn)))
        before += len(lengths)
    sides = [
        [cut for cut in side if cut.words >= settings.min_words]
        for side in (cuts[: len(known)], cuts[len(known) :])
    ]
    return Writer(works[0].author, *sides) if all(sides) else None


# --- Cross-validation by author: problems are built within a fold, with the others as reference.
# So the reference of a problem holds no text by either of its authors, as a real case's should not.

MOST_FOLDS = 5
_MOST_RIVALS = 3
# These bound the time. Long texts get fewer problems.
_MOST_PROBLEMS, _FEWEST_PROBLEMS, _MOST_TOTAL_WORDS = 600, 100, 2_000_000


class Built(NamedTuple):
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
        """The true answer."""
        return self.known_author == self.questioned_author


def affordable(writers: Sequence[Writer]) -> tuple[list[Writer], int]:
    """Caps the work. Returns the writers to use, and the number of impostors for each text.

    Authors are dropped last, since they add more information than further problems do.
    """
    words = max(sum(cut.words for cut in (*w.known, w.questioned[0])) for w in writers)
    allowed = min(max(_MOST_TOTAL_WORDS // words, _FEWEST_PROBLEMS), _MOST_PROBLEMS)
    kept = writers[: allowed // 2]
    each = max(allowed // (len(kept) * (1 + _MOST_RIVALS)), 1)
    kept = [writer._replace(questioned=writer.questioned[:each]) for writer in kept]
    texts = sum(len(writer.questioned) for writer in kept)
    return kept, min(max(allowed // texts - 1, 1), _MOST_RIVALS)


def folds_of(writers: Sequence[Writer]) -> list[list[Writer]]:
    """Up to five folds, each with at least two writers."""
    count = min(len(writers) // 2, MOST_FOLDS)
    return [list(writers[first::count]) for first in range(count)]


def problems_in(fold: Sequence[Writer], rivals: int, language: str) -> Iterator[Built]:
    """Each writer's known texts against their own questioned texts, and against some others'."""
    for number, writer in enumerate(fold):
        known = tuple(_document(f"known{n}", cut) for n, cut in enumerate(writer.known, 1))
        for step in range(min(rivals + 1, len(fold))):
            other = fold[(number + step) % len(fold)]
            for turn, cut in enumerate(other.questioned):
                id = f"{number}.{step}.{turn}"
                problem = Problem(id, known, _document("questioned", cut), language)
                yield Built(problem, writer.author, other.author)


def reference_of(pool: Pool, language: str, settings: VerifierSettings) -> Reference | None:
    """The reference that these authors' works make; None if they are too few."""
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
    """Judges normalized problems exactly as a case is judged."""
    references = References(Source.CORPUS if reference else Source.NONE, lambda _: reference)
    return list(map(judge.decide, measure_all(problems, judge.settings, references)))


def trials_of(
    built: Sequence[Built], reference: Reference | None, judge: Judge
) -> list[ValidationTrial]:
    """The problems that got a ratio. One with too little prose of its own gets none."""
    verdicts = verdicts_on([each.problem for each in built], reference, judge)
    return [
        ValidationTrial(*each[1:], found.log10_lr, found.verdict, found.reference != Source.NONE)
        for each, found in zip(built, verdicts, strict=True)
        if found.log10_lr is not None
    ]


def _document(name: str, cut: CutText) -> Document:
    return Document(name, cut.text)
