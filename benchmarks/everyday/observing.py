"""Measures the lessons with models that have not met their authors, and with many references."""

import random
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from everyday import lessons as variants
from everyday.lessons import Lesson, lessons_from
from everyday.models import language_model, model_for_any_language
from everyday.sources import Text, fitted_on
from everyday.trials import by_author, on_one_story
from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.core.references import Passage, Reference
from samehand.stylometry.core.samples import Sample
from samehand.stylometry.features.fingerprints import fingerprint, text_digest
from samehand.stylometry.features.space import Vocabulary
from samehand.stylometry.methods.hand import peers
from samehand.stylometry.methods.hand.alone import compare
from samehand.stylometry.methods.hand.encoding import encode
from samehand.stylometry.methods.hand.language_model import LanguageModel
from samehand.stylometry.methods.hand.signals import Signals, Texts
from samehand.stylometry.reference.index import build_reference
from samehand.stylometry.reference.sampling import passages_of, problem_passages, select
from samehand.stylometry.text.hashing import Codes
from samehand.stylometry.text.tokens import Tokens

SEEN, UNSEEN, NARROW, NO_MODEL = "seen genre", "unseen genre", "one other genre", "no model"
FOREIGN = "foreign model"
RIGHT, SMALL, BATCH, MIXED = "right", "small", "batch", "mixed"
OTHER_GENRE, FEW_HANDS, SUSPECT_INSIDE, ONE_HAND = "other genre", "few hands", "suspect", "one hand"
FOLDS = 3
_PAIRS_A_FOLD = {"blogs": 330, "cowsl2h": 260, "enron": 200, "postedit": 100, "cmcc": 90}
_USUAL_PAIRS, _PAIRS_OF_OLD_NOVELS = 70, 20
_STORIES = {"reuters": 210, "en_essays": 45}
_MOST_OF_A_KIND = 1500
_LANGUAGE_GROUPS = (("en", "cs", "no"), ("es", "de", "ro", "el"), ("fr", "it", "nl", "pt", "sv"))
_NEIGHBOURS = {"es": "novels_pt", "pt": "fanfic_es", "fr": "fanfic_it", "it": "fanfic_es"}
_NEIGHBOURS |= {"sv": "novels_no", "no": "novels_sv", "de": "du_essays", "nl": "novels_de"}
_REFERENCE_SIZE, _SMALLEST_REFERENCE = 300, 20
_TOGETHER = 32


class Observation(NamedTuple):
    """The signals of one lesson, under each model and each reference that it was measured with."""

    source: str
    fold: int
    variant: str
    same: bool
    alone: dict[str, Signals]
    among: dict[str, Signals]


@cache
def _fold_of() -> dict[str, int]:
    hands = (sorted(by_author(texts)) for texts in fitted_on().values())
    return {name: turn % FOLDS for names in hands for turn, name in enumerate(names)}


def _all(language: str) -> list[Text]:
    return [t for texts in fitted_on().values() for t in texts if t.language == language]


@lru_cache(maxsize=FOLDS)
def _seen(language: str, fold: int) -> LanguageModel:
    texts = (text for text in _all(language) if _fold_of()[text.author] != fold)
    return language_model(texts, 2 * _MOST_OF_A_KIND)


@lru_cache(maxsize=6)
def _from_sources(sources: tuple[str, ...]) -> LanguageModel:
    texts = (text for source in sources for text in fitted_on()[source])
    return language_model(texts, _MOST_OF_A_KIND // 2)


@cache
def _without_languages(languages: tuple[str, ...]) -> LanguageModel:
    texts = (text for some in fitted_on().values() for text in some)
    return model_for_any_language(text for text in texts if text.language not in languages)


def _of_other_genres(source: str) -> list[str]:
    """The sources in this one's language that have none of its genres."""
    own = fitted_on()[source]
    genres = {text.genre for text in own}
    if len(genres) > 1:  # Little would be left, so only the source itself goes.
        genres = set()
    others = {text.source for text in _all(own[0].language)}
    return sorted(
        others - {source} - {t.source for t in _all(own[0].language) if t.genre in genres}
    )


def _models(source: str, fold: int) -> dict[str, LanguageModel]:
    language = fitted_on()[source][0].language
    group = next(languages for languages in _LANGUAGE_GROUPS if language in languages)
    models = {SEEN: _seen(language, fold), NO_MODEL: _without_languages(group)}
    # A dialect or an old form of a language is as strange to its model as a neighbour is.
    models[FOREIGN] = _from_sources((_NEIGHBOURS.get(language, "fanfic_fr"),))
    if others := _of_other_genres(source):
        models[UNSEEN] = _from_sources(tuple(others))
    if len(others) > 1:
        single = [name for name in others if name != "cmcc"]
        models[NARROW] = _from_sources((random.Random(f"{source} {fold}").choice(single),))
    return models


def observe(source: str) -> list[Observation]:
    """All the lessons of one source."""
    return [each for fold in range(FOLDS) for each in _observe_fold(source, fold)]


def _observe_fold(source: str, fold: int) -> list[Observation]:
    chance, texts = random.Random(f"{source} {fold}"), fitted_on()[source]
    language = texts[0].language
    inside = [text for text in texts if _fold_of()[text.author] == fold]
    outside = [text for text in texts if _fold_of()[text.author] != fold]
    models = _models(source, fold)
    function = models[SEEN].space.vocabulary.function_codes
    if source == "cmcc" and fold == FOLDS - 1:
        # Its five writers make only two folds. The third has them all, unknown to the models.
        inside, outside = texts, []
        del models[SEEN]
    old_novels = source.startswith("novels_") and source not in ("novels_en", "novels_de")
    count = _PAIRS_OF_OLD_NOVELS if old_novels else _PAIRS_A_FOLD.get(source, _USUAL_PAIRS)
    # Few writers share a story, so these pairs are drawn from all the folds.
    stories = list(on_one_story(texts, _STORIES[source]))[fold::FOLDS] if source in _STORIES else []
    lessons = lessons_from(inside, count, chance, stories)
    found = [Observation(source, fold, each.variant, each.same, {}, {}) for each in lessons]

    for index, (lesson, observation) in enumerate(zip(lessons, found, strict=True)):
        # Pairs of lessons take turns under the models that matter less.
        skipped = (NO_MODEL,) if index % 4 < 2 else (NARROW, FOREIGN)
        used = {name: model for name, model in models.items() if name not in skipped}
        read = _texts(lesson, language, [model.space.vocabulary for model in used.values()])
        observation.alone.update({name: compare(read, each).signals for name, each in used.items()})
    for name, passages, chosen in _references(lessons, inside, outside, chance):
        if reference := _reference(passages, function):
            for index, signals in _among(reference, lessons, chosen, language):
                found[index].among[name] = signals
    return found


def _references(
    lessons: Sequence[Lesson],
    inside: Sequence[Text],
    outside: Sequence[Text],
    chance: random.Random,
) -> Iterator[tuple[str, list[Passage], list[int]]]:
    """Each kind of reference, with the lessons to measure under it."""

    def some(share: float) -> list[int]:
        firsts = [index for index in range(0, len(lessons), 2) if chance.random() < share]
        return [first + second for first in firsts for second in (0, 1)]

    outside = [text for text in outside if text.kind in ("own", "long")]
    right = _passages(outside)
    yield RIGHT, right, some(0.8)
    yield SMALL, select(right, chance.randint(25, 80))[::-1], some(0.25)
    hands = chance.sample(sorted(by_author(outside)), min(6, len(by_author(outside))))
    yield FEW_HANDS, _passages([text for text in outside if text.author in hands]), some(0.25)

    plain = [index for index in some(0.7) if lessons[index].variant == variants.PLAIN]
    batch = chance.sample(plain, min(len(plain), chance.choice([20, 60, 150])))
    yield BATCH, _batch(lessons, batch), batch
    across = [i for i in some(0.3) if lessons[i].variant not in (variants.PLAIN, variants.FORM)]
    yield f"{BATCH} 2", _batch(lessons, across), across

    suspects = sorted({lessons[index].hand for index in plain})[:25]
    theirs = [t._replace(author=f"{t.author} alias") for t in inside if t.author in suspects]
    theirs = [text for text in theirs if text.kind == "own"]
    chosen = [index for index in some(0.6) if lessons[index].hand in suspects]
    yield SUSPECT_INSIDE, _passages(theirs, by_text=True)[:100] + select(right, 150), chosen

    prolific = [own for own in by_author(inside).values() if len(own) >= 12]
    for number, own in enumerate(prolific[:3]):
        chosen = [index for index, each in enumerate(lessons) if each.hand == own[0].author]
        yield f"{ONE_HAND} {number}", _as_if_by_many(own, chance.choice([1, 2, 3])), chosen

    if others := _of_other_genres(inside[0].source):
        wrong = _passages(fitted_on()[chance.choice(others)])
        yield OTHER_GENRE, wrong, some(0.5)
        yield MIXED, select(wrong, 200) + select(right, chance.choice([30, 100])), some(0.25)


def _passages(texts: Sequence[Text], *, by_text: bool = False) -> list[Passage]:
    found = []
    for number, text in enumerate(texts):
        found += passages_of([text.text], 0, f"{number}" if by_text else text.author)
    return select(found, _REFERENCE_SIZE)


def _batch(lessons: Sequence[Lesson], chosen: Sequence[int]) -> list[Passage]:
    found = []
    for lesson in (lessons[index] for index in chosen):
        known = tuple(Document("", text) for text in lesson.known)
        found += problem_passages(Problem("", known, Document("", lesson.questioned)), 0)
    return found


def _as_if_by_many(own: Sequence[Text], together: int) -> list[Passage]:
    """One person's texts as a batch has them: a few to a problem, and so to a hand."""
    parts = []
    for text in own:
        words = text.text.split()[:1600]
        cut = len(words) // 2 if len(own) < 40 and len(words) > 300 else len(words)
        parts += filter(None, [" ".join(words[:cut]), " ".join(words[cut:])])
    random.Random(0).shuffle(parts)
    groups = (parts[start : start + together] for start in range(0, len(parts), together))
    return [passage for group in groups for passage in passages_of(group, 0)]


def _reference(passages: list[Passage], function: Codes) -> Reference | None:
    chosen = select(passages, _REFERENCE_SIZE)
    if len(chosen) < _SMALLEST_REFERENCE:
        return None
    return build_reference(chosen, {peers.KEY: peers.fit_peers(chosen, function)})


def _among(
    reference: Reference, lessons: Sequence[Lesson], chosen: Sequence[int], language: str
) -> Iterator[tuple[int, Signals]]:
    counted = peers.peers_of(reference)
    for start in range(0, len(chosen), _TOGETHER):
        usable = {}
        for index in chosen[start : start + _TOGETHER]:
            read = _texts(lessons[index], language, [counted.cohort.space.vocabulary])
            read.case.reference = reference
            if read.aspects and reference.suffices(read.case.own_passages, _SMALLEST_REFERENCE):
                usable[index] = read
        if usable:
            yield from zip(usable, peers.compare_among(list(usable.values()), counted), strict=True)


@lru_cache(maxsize=4096)
def _sample(text: str) -> Sample:
    tokens = Tokens(text)
    return Sample(text, text_digest(text), tokens.word_count, fingerprint(tokens))


@lru_cache(maxsize=16)
def _encoded(text: str, vocabularies: tuple[Vocabulary, ...]) -> object:
    return encode(text, vocabularies)


def _texts(lesson: Lesson, language: str, vocabularies: Sequence[Vocabulary]) -> Texts:
    case = Case(language, list(map(_sample, lesson.known)), _sample(lesson.questioned))
    encoded = [_encoded(sample.text, tuple(vocabularies)) for sample in case.samples]
    return Texts.of(case, encoded, lesson.families)
