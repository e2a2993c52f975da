"""Draws the scorer's training pairs ("trials"), and a reference for each set of them.

A set of trials starts from *anchors*, each with known and questioned texts by one author. Known
texts are paired with their own anchor's questioned texts, and with those of a few other authors.
Both classes thus contain the same texts, and only the pairing reveals the label.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from samehand.stylometry.text.splitting import nearest_space
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.training import distortions
from samehand.stylometry.training.corpus import MIN_WORDS, OWN, Text, group_texts, preprocess

# The variants of a set of trials.
PLAIN = "plain"  # An author's two sides are on different topics.
ANY_TOPIC = "any topic"  # They may be on one topic.
SAME_TOPIC = "same topic"  # Hard negatives: the other author is on the known texts' topic.
SIMILAR_WORDS = "similar words"  # Hard negatives by TF-IDF similarity.
SAME_NEWS = "same news"  # Hard negatives: two reports of one event.
RETOLD = "retold"  # The known text's content words are put into the questioned one.
GENRES = "genres"  # The sides are in two genres.
REGISTERS = "registers"  # Dialogue against narration.
UNRELATED = "unrelated kinds"  # The sides are from two sources, so the labels are arbitrary.
DISGUISE = "disguise"  # The questioned text's style was altered on purpose.
FORM, DAMAGE, HEAVY_DAMAGE = "form", "damage", "heavy damage"  # Both sides are distorted alike.
ONE_SIDED = "one-sided"  # Only one side is distorted.
RECODED = "recoded"  # All texts are put into a pseudo-language.
_DISTORTED = FORM, DAMAGE, HEAVY_DAMAGE, ONE_SIDED

_ANCHORS, _NEGATIVES, _ATTEMPTS = 48, 2, 8
# The numbers of texts on a side, from which one is drawn.
_KNOWN_SIZES = (1, 1, 1, 2, 2, 2, 3, 3, 5, 8, 20)
_QUESTIONED_SIZES = (1,) * 8 + (2, 4)


class Anchor(NamedTuple):
    """Known and questioned texts by one author."""

    known: tuple[Text, ...]
    questioned: tuple[Text, ...]

    @property
    def author(self) -> str:
        return self.known[0].author


class Trials(NamedTuple):
    """Pairs of one anchor's questioned texts with the same or another anchor's known texts."""

    anchors: list[Anchor]
    questioned: NDArray[np.intp]
    known: NDArray[np.intp]

    @property
    def same(self) -> NDArray[np.bool_]:
        """Each pair's label: whether one author wrote both sides."""
        return self.questioned == self.known

    @property
    def sides(self) -> list[tuple[Text, ...]]:
        """Each anchor's known texts, then its questioned texts."""
        return [side for anchor in self.anchors for side in anchor]

    @property
    def rows(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each pair's questioned side and known side, as indices into `sides`."""
        return 2 * self.questioned + 1, 2 * self.known


def by_author(texts: Sequence[Text]) -> dict[str, list[Text]]:
    return group_texts(texts, "author")


def draw_anchors(
    known: Sequence[Text],
    questioned: Sequence[Text],
    rng: random.Random,
    *,
    count: int = _ANCHORS,
    sizes: Sequence[int] = _KNOWN_SIZES,
    questioned_sizes: Sequence[int] = _QUESTIONED_SIZES,
    any_topic: bool = False,
) -> list[Anchor]:
    """Draws up to ``count`` anchors, taking the authors in turn.

    The number of known texts is drawn from ``sizes``. They are on other topics than the questioned
    texts, unless ``any_topic``.
    """
    authors, asked = by_author(known), by_author(questioned)
    names = [name for name in authors if name in asked]
    rng.shuffle(names)
    anchors: dict[Anchor, None] = {}
    for turn in range(max(count * _ATTEMPTS, len(names)) if names else 0):
        name = names[turn % len(names)]
        wanted = min(rng.choice(questioned_sizes), (len(asked[name]) + 1) // 2)
        chosen_questioned = rng.sample(asked[name], wanted)
        topics = set() if any_topic else {text.topic for text in chosen_questioned} - {None}
        others = [t for t in authors[name] if t not in chosen_questioned and t.topic not in topics]
        if others:
            chosen = rng.sample(others, min(rng.choice(sizes), len(others)))
            anchors[Anchor(tuple(sorted(chosen, key=_unchanged)), tuple(chosen_questioned))] = None
        if len(anchors) == count:
            break
    return list(anchors)


def paired(
    anchors: list[Anchor], rng: random.Random, closeness: NDArray[np.floating] | None = None
) -> Trials:
    """Pairs each anchor with itself and with a few other authors' anchors.

    These negatives are random, or the hardest by ``closeness``, shaped (questioned, known).
    """
    pairs = []
    for own, anchor in enumerate(anchors):
        negatives = [row for row, other in enumerate(anchors) if other.author != anchor.author]
        rng.shuffle(negatives)
        if closeness is not None:
            negatives.sort(key=(-1.0 * closeness[:, own]).__getitem__)
        pairs += [(row, own) for row in (own, *negatives[:_NEGATIVES]) if negatives]
    return Trials(anchors, *np.array(pairs, np.intp).reshape(-1, 2).T)


def shared_topics(anchors: Sequence[Anchor]) -> NDArray[np.floating]:
    """1 where the questioned text's topic is among the known ones', and a half for its site."""
    asked = [anchor.questioned[0].topic or "" for anchor in anchors]
    known = [{text.topic or "" for text in anchor.known} for anchor in anchors]
    sites = [{topic.partition("/")[0] for topic in topics} for topics in known]
    both = list(zip(known, sites, strict=True))
    return np.array([[(q in k) + (q.partition("/")[0] in s) for k, s in both] for q in asked]) / 2


def shared_words(anchors: Sequence[Anchor]) -> NDArray[np.floating]:
    """The TF-IDF cosine of the longer words of each questioned side and each known one."""
    sides = [" ".join(text.text for text in side) for anchor in anchors for side in anchor]
    tfidf = TfidfVectorizer(binary=True, token_pattern=r"\w{5,}|[\u3400-\u9fff]{2}|$")
    vectors = tfidf.fit_transform(sides)
    return (vectors[1::2] @ vectors[::2].T).toarray()


def _rewritten(
    anchors: Sequence[Anchor], known: Callable[[Text], str], questioned: Callable[[Text], str]
) -> list[Anchor]:
    """The anchors with their texts changed, less those that are left too short."""

    def side(texts: Sequence[Text], change: Callable[[Text], str]) -> tuple[Text, ...]:
        changed = (text._replace(text=change(text)) for text in texts)
        return tuple(t for t in changed if count_words(t.text, MIN_WORDS) >= MIN_WORDS)

    made = (Anchor(side(each.known, known), side(each.questioned, questioned)) for each in anchors)
    return [anchor for anchor in made if all(anchor)]


def _unchanged(text: Text) -> str:
    return text.text


def _shortener(rng: random.Random) -> Callable[[Text], str]:
    """Cuts texts to about one length, from a few lines to a few pages."""
    usual = 250 * 30 ** rng.random()

    def shorten(text: Text) -> str:
        local = random.Random(f"{usual} {text.text[:50]}")
        size = round(usual * local.uniform(0.6, 1.6) / (3 if text.language in ("ja", "zh") else 1))
        if size >= len(text.text):
            return text.text
        start = nearest_space(text.text, local.randint(0, len(text.text) - size))
        return text.text[start : nearest_space(text.text, start + size)]

    return shorten


def _distorter(variant: str, rng: random.Random) -> Callable[[Text], str]:
    """Draws one distortion, which treats any number of texts alike."""
    forms, damage = list(distortions.FORMS.values()), distortions.DAMAGE
    choices = {FORM: forms, DAMAGE: damage, HEAVY_DAMAGE: distortions.HEAVY_DAMAGE}
    distort = rng.choice(choices.get(variant, forms + damage))
    seed = rng.random()
    return lambda text: preprocess(distort(text.text, random.Random(seed)), text.language)


def _retold(trials: Trials, rng: random.Random) -> Trials:
    """Gives each questioned text the content words of its pair's first known text."""
    share, anchors, rows = rng.uniform(0.2, 0.9), list(trials.anchors), []
    for asked, known in zip(trials.questioned, trials.known, strict=True):
        anchor, story = trials.anchors[asked], trials.anchors[known].known[0].text
        told = (
            t._replace(text=distortions.retold(t.text, story, share, rng))
            for t in anchor.questioned
        )
        # A same-author pair's anchor is replaced, and a different-author pair gets a new one.
        rows.append(known if asked == known else len(anchors))
        anchors[rows[-1] : rows[-1] + 1] = [anchor._replace(questioned=tuple(told))]
    return Trials(anchors, np.array(rows, np.intp), trials.known)


def _same_news(reports: Sequence[Text], rng: random.Random) -> Trials:
    """Pairs news reports with the most similar one by their author, and by another author."""
    some = rng.sample(reports, min(len(reports), 10 * _ANCHORS))
    closeness = shared_words([Anchor((text,), (text,)) for text in some]) * (1 - np.eye(len(some)))
    authors = np.array([text.author for text in some])
    same_author = authors[:, None] == authors
    own, others = closeness * same_author, closeness * ~same_author
    told = np.argsort(-others.max(axis=1), kind="stable")[:_ANCHORS]
    anchors = [Anchor((some[row],), (some[own[row].argmax()],)) for row in told]
    anchors += [Anchor((some[row],), (some[row],)) for row in others[told].argmax(axis=1)]
    return Trials(anchors, np.arange(len(anchors)), np.tile(np.arange(len(told)), 2))


def _registers(stories: Sequence[Text]) -> list[list[Text]]:
    """The stories' speech, and their narration."""
    split = [(story, distortions.speech_and_narration(story.text)) for story in stories]
    ample = [(story, parts) for story, parts in split if min(map(count_words, parts)) >= 80]
    return [[story._replace(text=parts[side]) for story, parts in ample] for side in (0, 1)]


def pools(texts: Sequence[Text], variant: str, rng: random.Random) -> list[list[Text]]:
    """The texts of one source from which the known and the questioned side are drawn."""
    own = [text for text in texts if text.kind == OWN]
    genres = sorted({text.genre for text in own})
    if variant == GENRES:
        return [[t for t in own if t.genre == genre] for genre in rng.sample(genres, 2)]
    if variant == REGISTERS:
        return rng.sample(_registers(own), 2)
    if variant == DISGUISE:
        return [own, [text for text in texts if text.kind != OWN]]
    genre = rng.choice(genres)
    return [[text for text in own if text.genre == genre]] * 2


def draw(
    known: Sequence[Text], questioned: Sequence[Text], variant: str, rng: random.Random
) -> Trials:
    """A set of trials of one variant, from the two `pools`."""
    if variant == SAME_NEWS:
        return _same_news(known, rng)
    if variant == UNRELATED:
        # No author is in both sources, so different-author pairs stand for both classes.
        sides = (draw_anchors(pool, pool, rng, any_topic=True) for pool in (known, questioned))
        anchors = [Anchor(one.known, other.questioned) for one, other in zip(*sides, strict=False)]
        return paired(anchors, rng)
    sizes = _KNOWN_SIZES[:8] if variant in (*_DISTORTED, SIMILAR_WORDS, RETOLD) else _KNOWN_SIZES
    any_topic = variant in (ANY_TOPIC, SIMILAR_WORDS)
    anchors = draw_anchors(known, questioned, rng, sizes=sizes, any_topic=any_topic)
    if rng.random() < 0.3:
        both = _shortener(rng)
        anchors = _rewritten(anchors, rng.choice([both, both, _unchanged]), both)
    if variant in _DISTORTED:
        distort = _distorter(variant, rng)
        changes = rng.sample([distort, _unchanged if variant == ONE_SIDED else distort], 2)
        anchors = _rewritten(anchors, *changes)
    if variant == SIMILAR_WORDS and len(anchors) > 10:
        return paired(anchors, rng, shared_words(anchors))
    if variant == RETOLD:
        return _retold(paired(anchors[: _ANCHORS // 2], rng), rng)
    topics = shared_topics(anchors)
    return paired(anchors, rng, topics if variant == SAME_TOPIC else topics == 0.5)


# --- References

# The types of reference.
NONE = "none"
IN_DOMAIN, OUT_OF_DOMAIN = "right", "wrong"
BATCH = "batch"  # The trials' own texts, with each anchor's known texts as one author.
COLLECTION = "collection"  # The trials' own texts, unlabelled.
FEW_AUTHORS, ONE_AUTHOR = "few authors", "one author"
SUSPECT_INSIDE = "suspect inside"  # In-domain, and including the trials' authors.
MIN_PASSAGES = 24
_REFERENCE_WEIGHTS = {
    IN_DOMAIN: 6,
    BATCH: 6,
    COLLECTION: 2,
    OUT_OF_DOMAIN: 3,
    FEW_AUTHORS: 1,
    SUSPECT_INSIDE: 1,
}
_MAX_PASSAGES, _TEXTS_PER_AUTHOR, _TEXTS_PER_AUTHOR_IF_FEW = 300, 4, 8


class ReferenceText(NamedTuple):
    """A text of a reference, with the author label that the model is given."""

    text: Text
    group: str
    unattributed: bool = False


def draw_reference(
    anchors: Sequence[Anchor], in_domain: Sequence[Text], others: Sequence[Text], rng: random.Random
) -> tuple[str, list[ReferenceText]]:
    """Draws a reference of a random type and size for some anchors. Returns its type too."""
    (mode,) = rng.choices(list(_REFERENCE_WEIGHTS), list(_REFERENCE_WEIGHTS.values()))
    size = round(MIN_PASSAGES * (_MAX_PASSAGES / MIN_PASSAGES) ** rng.random() ** 0.5)
    if mode in (BATCH, COLLECTION):
        passages = _batch_passages(anchors, labelled=mode == BATCH)[: max(size, 60)]
    else:
        authors = {anchor.author for anchor in anchors}
        by_others = [text for text in in_domain if text.author not in authors]
        # Where all the authors are on trial, each pair leaves its own out.
        is_apart = mode != SUSPECT_INSIDE and len(by_others) >= MIN_PASSAGES
        pool = others if mode == OUT_OF_DOMAIN else by_others if is_apart else in_domain
        few = mode == FEW_AUTHORS
        passages = _sample_by_author(pool, 30 if few else size, rng, few=few)
        if rng.random() < 0.15:  # A reference without author labels.
            passages = [ReferenceText(each.text, str(n)) for n, each in enumerate(passages)]
    return (mode, passages) if len(passages) >= MIN_PASSAGES else (NONE, [])


def _sample_by_author(
    texts: Sequence[Text], size: int, rng: random.Random, *, few: bool = False
) -> list[ReferenceText]:
    """Up to ``size`` passages, a few from each of some authors."""
    authors = list(by_author(texts).values())
    rng.shuffle(authors)
    few = few or len(authors) * _TEXTS_PER_AUTHOR < size
    most = _TEXTS_PER_AUTHOR_IF_FEW if few else _TEXTS_PER_AUTHOR
    chosen = [text for own in authors for text in rng.sample(own, min(len(own), most))]
    return [ReferenceText(text, text.author) for text in chosen[:size]]


def single_author_trials(
    trials: Trials, known: Sequence[Text], rng: random.Random
) -> tuple[Trials, list[ReferenceText]] | None:
    """Draws trials of one prolific author, with a reference that is all by that author."""
    prolific = [own for own in by_author(known).values() if len(own) >= MIN_PASSAGES - 4]
    if not prolific:
        return None
    own = rng.choice(prolific)
    anchors = draw_anchors(own, own, rng, count=24, sizes=(1, 2), any_topic=True)
    both = paired(anchors + trials.anchors, rng)
    theirs = both.known < len(anchors)
    passages = _batch_passages(anchors, labelled=True)
    return Trials(both.anchors, both.questioned[theirs], both.known[theirs]), passages


def _batch_passages(anchors: Sequence[Anchor], *, labelled: bool) -> list[ReferenceText]:
    """The anchors' own texts as a reference: a `BATCH` if ``labelled``, else a `COLLECTION`."""
    found: dict[Text, ReferenceText] = {}
    for number, anchor in enumerate(anchors):
        for text in anchor.known[:_TEXTS_PER_AUTHOR]:
            found.setdefault(text, ReferenceText(text, str(number if labelled else len(found))))
        questioned = anchor.questioned[0]
        found.setdefault(questioned, ReferenceText(questioned, f"q{number}", labelled))

    return list(found.values())
