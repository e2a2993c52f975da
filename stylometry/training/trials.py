"""Draws the pairs and the references that the scorer is trained on."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from samehand.stylometry.text.splitting import word_edge
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.training import distortions
from samehand.stylometry.training.corpus import FEWEST_WORDS, OWN, Text, as_measured

# --- Draws the pairs that the scorer learns from: plain ones, hard ones and mismatched ones.
# A set of trials has some authors' known texts, a questioned text by each, and pairs across them.
# Both answers so meet the very same texts, and nothing but the pairing gives the answer away.

PLAIN, SAME_TOPIC, ONE_WORK, ONE_STORY = "plain", "same topic", "one work", "one story"
RETOLD, SAME_NEWS, HEAVY_DAMAGE = "retold", "same news", "heavy damage"
GENRES, REGISTERS, DISGUISE, UNRELATED = "genres", "registers", "disguise", "unrelated kinds"
FORM, DAMAGE, ONE_SIDED = "form", "damage", "one-sided"
RECODED = "recoded"

_ANCHORS, _STRANGERS, _ATTEMPTS = 48, 2, 8
_KNOWN = (1, 1, 1, 2, 2, 2, 3, 3, 5, 8, 20)
_QUESTIONED = (1,) * 8 + (2, 4)


class Anchor(NamedTuple):
    """Known and questioned texts by one author."""

    known: tuple[Text, ...]
    questioned: tuple[Text, ...]

    @property
    def author(self) -> str:
        """The known texts' author."""
        return self.known[0].author


class Trials(NamedTuple):
    """Pairs of one anchor's questioned texts with the same or another anchor's known texts."""

    anchors: list[Anchor]
    questioned: NDArray[np.intp]
    known: NDArray[np.intp]

    @property
    def same(self) -> NDArray[np.bool_]:
        """Each pair's answer."""
        return self.questioned == self.known


def by_author(texts: Sequence[Text]) -> dict[str, list[Text]]:
    """The texts of each author."""
    found: dict[str, list[Text]] = {}
    for text in texts:
        found.setdefault(text.author, []).append(text)
    return found


def draw_anchors(
    known: Sequence[Text],
    questioned: Sequence[Text],
    chance: random.Random,
    *,
    count: int = _ANCHORS,
    sizes: Sequence[int] = _KNOWN,
    questioned_sizes: Sequence[int] = _QUESTIONED,
    any_topic: bool = False,
) -> list[Anchor]:
    """Up to ``count`` anchors, for which the authors take turns.

    The known texts are up to one of ``sizes``, and on other topics unless ``any_topic``.
    """
    authors, asked = by_author(known), by_author(questioned)
    names = [name for name in authors if name in asked]
    chance.shuffle(names)
    anchors: dict[Anchor, None] = {}
    for turn in range(max(count * _ATTEMPTS, len(names)) if names else 0):
        name = names[turn % len(names)]
        wanted = min(chance.choice(questioned_sizes), (len(asked[name]) + 1) // 2)
        doubted = chance.sample(asked[name], wanted)
        topics = set() if any_topic else {text.topic for text in doubted} - {None}
        others = [t for t in authors[name] if t not in doubted and t.topic not in topics]
        if others:
            chosen = chance.sample(others, min(chance.choice(sizes), len(others)))
            anchors[Anchor(tuple(sorted(chosen, key=_as_it_is)), tuple(doubted))] = None
        if len(anchors) == count:
            break
    return list(anchors)


def paired(
    anchors: list[Anchor], chance: random.Random, closeness: NDArray[np.floating] | None = None
) -> Trials:
    """Each anchor against itself and against a few strangers: the closest, or else any.

    ``closeness`` is shaped (questioned, known).
    """
    pairs = []
    for own, anchor in enumerate(anchors):
        strangers = [row for row, other in enumerate(anchors) if other.author != anchor.author]
        chance.shuffle(strangers)
        if closeness is not None:
            strangers.sort(key=(-1.0 * closeness[:, own]).__getitem__)
        pairs += [(row, own) for row in (own, *strangers[:_STRANGERS]) if strangers]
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
    vectors = TfidfVectorizer(
        binary=True, token_pattern=r"\w{5,}|[\u3400-\u9fff]{2}|$"
    ).fit_transform(sides)
    return (vectors[1::2] @ vectors[::2].T).toarray()


def _rewritten(
    anchors: Sequence[Anchor], known: Callable[[Text], str], questioned: Callable[[Text], str]
) -> list[Anchor]:
    """The anchors with their texts changed, less those that are left too short."""

    def side(texts: Sequence[Text], change: Callable[[Text], str]) -> tuple[Text, ...]:
        changed = (text._replace(text=change(text)) for text in texts)
        return tuple(t for t in changed if count_words(t.text, FEWEST_WORDS) >= FEWEST_WORDS)

    made = (Anchor(side(each.known, known), side(each.questioned, questioned)) for each in anchors)
    return [anchor for anchor in made if all(anchor)]


def _as_it_is(text: Text) -> str:
    return text.text


def _shortener(chance: random.Random) -> Callable[[Text], str]:
    """Cuts texts to about one length, from a few lines to a few pages."""
    usual = 250 * 30 ** chance.random()

    def shorten(text: Text) -> str:
        local = random.Random(f"{usual} {text.text[:50]}")
        size = round(usual * local.uniform(0.6, 1.6) / (3 if text.language in ("ja", "zh") else 1))
        start = word_edge(text.text, local.randint(0, max(len(text.text) - size, 0)))
        return (
            text.text[start : word_edge(text.text, start + size)]
            if size < len(text.text)
            else text.text
        )

    return shorten


def distorter(variant: str, chance: random.Random) -> Callable[[Text], str]:
    """One form or one kind of damage, to be laid over any number of texts alike."""
    forms, damage = list(distortions.FORMS.values()), list(distortions.DAMAGE)
    choices = {FORM: forms, DAMAGE: damage, HEAVY_DAMAGE: list(distortions.HEAVY_DAMAGE)}
    distort = chance.choice(choices.get(variant, forms + damage))
    seed = chance.random()
    return lambda text: as_measured(distort(text.text, random.Random(seed)), text.language)


def _retold(trials: Trials, chance: random.Random) -> Trials:
    """The trials with each questioned text made to tell the story of its pair's first known one."""
    share, anchors, rows = chance.uniform(0.2, 0.9), list(trials.anchors), []
    for asked, known in zip(trials.questioned, trials.known, strict=True):
        anchor, story = trials.anchors[asked], trials.anchors[known].known[0].text
        told = (
            t._replace(text=distortions.retold(t.text, story, share, chance))
            for t in anchor.questioned
        )
        # An author's own anchor is replaced, and a stranger's is added.
        rows.append(known if asked == known else len(anchors))
        anchors[rows[-1] : rows[-1] + 1] = [anchor._replace(questioned=tuple(told))]
    return Trials(anchors, np.array(rows, np.intp), trials.known)


def _same_news(reports: Sequence[Text], chance: random.Random) -> Trials:
    """Reports whose story a stranger also told, each against that and its author's nearest."""
    some = chance.sample(reports, min(len(reports), 10 * _ANCHORS))
    closeness = shared_words([Anchor((text,), (text,)) for text in some]) * (1 - np.eye(len(some)))
    authors = np.array([text.author for text in some])
    own, others = (
        closeness * (is_own == (authors[:, None] == authors)) for is_own in (True, False)
    )
    told = np.argsort(-others.max(axis=1), kind="stable")[:_ANCHORS]
    anchors = [Anchor((some[row],), (some[own[row].argmax()],)) for row in told]
    anchors += [Anchor((some[row],), (some[row],)) for row in others[told].argmax(axis=1)]
    return Trials(anchors, np.arange(len(anchors)), np.tile(np.arange(len(told)), 2))


def _registers(stories: Sequence[Text]) -> list[list[Text]]:
    """The stories' speech, and their narration."""
    split = [(story, distortions.speech_and_narration(story.text)) for story in stories]
    ample = [(story, parts) for story, parts in split if min(map(count_words, parts)) >= 80]
    return [[story._replace(text=parts[side]) for story, parts in ample] for side in (0, 1)]


def pools(texts: Sequence[Text], variant: str, chance: random.Random) -> list[list[Text]]:
    """The texts of one source from which the known and the questioned side are drawn."""
    own = [text for text in texts if text.kind == OWN]
    genres = sorted({text.genre for text in own})
    if variant == GENRES:
        return [[t for t in own if t.genre == genre] for genre in chance.sample(genres, 2)]
    if variant == REGISTERS:
        return chance.sample(_registers(own), 2)
    if variant == DISGUISE:
        return [own, [text for text in texts if text.kind != OWN]]
    genre = chance.choice(genres)
    return [[text for text in own if text.genre == genre]] * 2


def draw(
    known: Sequence[Text], questioned: Sequence[Text], variant: str, chance: random.Random
) -> Trials:
    """A set of trials of one variant, from the two `pools`."""
    if variant == SAME_NEWS:
        return _same_news(known, chance)
    if variant == UNRELATED:
        # No author is known in both kinds, so strangers stand for both answers.
        sides = (draw_anchors(pool, pool, chance, any_topic=True) for pool in (known, questioned))
        anchors = [Anchor(one.known, other.questioned) for one, other in zip(*sides, strict=False)]
        return paired(anchors, chance)
    sizes = (
        _KNOWN[:8]
        if variant in (FORM, DAMAGE, HEAVY_DAMAGE, ONE_SIDED, ONE_STORY, RETOLD)
        else _KNOWN
    )
    any_topic = variant in (ONE_WORK, ONE_STORY)
    anchors = draw_anchors(known, questioned, chance, sizes=sizes, any_topic=any_topic)
    if chance.random() < 0.3:
        both = _shortener(chance)
        anchors = _rewritten(anchors, chance.choice([both, both, _as_it_is]), both)
    if variant in (FORM, DAMAGE, HEAVY_DAMAGE, ONE_SIDED):
        distort = distorter(variant, chance)
        changes = chance.sample([distort, _as_it_is if variant == ONE_SIDED else distort], 2)
        anchors = _rewritten(anchors, *changes)
    if variant == ONE_STORY and len(anchors) > 10:
        return paired(anchors, chance, shared_words(anchors))
    if variant == RETOLD:
        return _retold(paired(anchors[: _ANCHORS // 2], chance), chance)
    topics = shared_topics(anchors)
    return paired(anchors, chance, topics if variant == SAME_TOPIC else topics == 0.5)


# --- Draws the references that the scorer learns with: sound ones, and those that mislead.

NONE, RIGHT, BATCH, COLLECTION, WRONG = "none", "right", "batch", "collection", "wrong"
FEW_AUTHORS, SUSPECT_INSIDE, ONE_AUTHOR = "few authors", "suspect inside", "one author"
FEWEST_PASSAGES = 24
_SHARES = {RIGHT: 6, BATCH: 6, COLLECTION: 2, WRONG: 3, FEW_AUTHORS: 1, SUSPECT_INSIDE: 1}
_MOST_PASSAGES, _OF_AN_AUTHOR, _OF_ONE_OF_FEW = 300, 4, 8


class ReferenceText(NamedTuple):
    """A text of a reference, with what the reference is told of its author."""

    text: Text
    group: str
    unattributed: bool = False


def draw_reference(
    anchors: Sequence[Anchor],
    of_their_kind: Sequence[Text],
    others: Sequence[Text],
    chance: random.Random,
) -> tuple[str, list[ReferenceText]]:
    """A reference of a random sort and size for some authors on trial, and the name of its sort."""
    (mode,) = chance.choices(list(_SHARES), list(_SHARES.values()))
    size = round(FEWEST_PASSAGES * (_MOST_PASSAGES / FEWEST_PASSAGES) ** chance.random() ** 0.5)
    if mode in (BATCH, COLLECTION):
        passages = _own_texts(anchors, labelled=mode == BATCH)[: max(size, 60)]
    else:
        authors = {anchor.author for anchor in anchors}
        strangers = [text for text in of_their_kind if text.author not in authors]
        # Where all the authors are on trial, each pair leaves its own out.
        is_apart = mode != SUSPECT_INSIDE and len(strangers) >= FEWEST_PASSAGES
        pool = others if mode == WRONG else strangers if is_apart else of_their_kind
        passages = by_authors(
            pool, 30 if mode == FEW_AUTHORS else size, chance, few=mode == FEW_AUTHORS
        )
        if chance.random() < 0.15:
            passages = [
                ReferenceText(each.text, str(number)) for number, each in enumerate(passages)
            ]
    return (mode, passages) if len(passages) >= FEWEST_PASSAGES else (NONE, [])


def by_authors(
    texts: Sequence[Text], size: int, chance: random.Random, *, few: bool = False
) -> list[ReferenceText]:
    """Up to ``size`` passages, a few from each of some authors."""
    authors = list(by_author(texts).values())
    chance.shuffle(authors)
    most = _OF_ONE_OF_FEW if few or len(authors) * _OF_AN_AUTHOR < size else _OF_AN_AUTHOR
    chosen = [text for own in authors for text in chance.sample(own, min(len(own), most))]
    return [ReferenceText(text, text.author) for text in chosen[:size]]


def by_the_suspect(
    trials: Trials, known: Sequence[Text], chance: random.Random
) -> tuple[Trials, list[ReferenceText]] | None:
    """Trials of one prolific author, with a batch that is all that author's as their reference."""
    prolific = [own for own in by_author(known).values() if len(own) >= FEWEST_PASSAGES - 4]
    if not prolific:
        return None
    own = chance.choice(prolific)
    anchors = draw_anchors(own, own, chance, count=24, sizes=(1, 2), any_topic=True)
    both = paired(anchors + trials.anchors, chance)
    theirs = both.known < len(anchors)
    passages = _own_texts(anchors, labelled=True)
    return Trials(both.anchors, both.questioned[theirs], both.known[theirs]), passages


def _own_texts(anchors: Sequence[Anchor], *, labelled: bool) -> list[ReferenceText]:
    """As a batch has them, where each problem's known texts are one group; or all unlabelled."""
    found: dict[Text, ReferenceText] = {}
    for number, anchor in enumerate(anchors):
        for text in anchor.known[:_OF_AN_AUTHOR]:
            found.setdefault(text, ReferenceText(text, str(number if labelled else len(found))))
        found.setdefault(
            anchor.questioned[0], ReferenceText(anchor.questioned[0], f"q{number}", labelled)
        )
    return list(found.values())
