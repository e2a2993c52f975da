"""The problems that the scales are fitted on: plain ones, hard ones and mismatched ones."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from everyday.distortions import FORMS, UNNOTICED_FORMS, speech_and_narration, unaccented
from everyday.sources import LONG, Text, own_words
from everyday.trials import Trial, pairs
from samehand.stylometry.features.views import FAMILIES
from samehand.stylometry.prose.own import own_prose

PLAIN, SAME_TOPIC, ACROSS_GENRES, ACROSS_REGISTERS = "plain", "topic", "genres", "registers"
DISGUISED, FORM, ONE_SIDED, FEWER_FAMILIES = "disguised", "form", "one-sided", "families"
ONE_STORY, UNNOTICED = "one story", "unnoticed form"
_KNOWN = (1, 1, 2, 2, 3, 5)
_SHORTENED_SHARE, _SHORTEST, _SHORTEST_LONG = 0.3, 50, 1200
_FEWEST_WORDS, _FEWEST_SPOKEN = 30, 100
_SOME_FAMILIES = [some for size in (1, 2) for some in combinations(FAMILIES, size)]
_SOME_FAMILIES += [("grammar", "punctuation")] * 3  # The preset topic-robust.


class Lesson(NamedTuple):
    """One problem as a method meets it."""

    variant: str
    known: list[str]
    questioned: str
    same: bool
    hand: str
    """The known texts' author."""
    families: tuple[str, ...] = tuple(FAMILIES)


def lessons_from(
    texts: Sequence[Text],
    count: int,
    chance: random.Random,
    stories: Sequence[tuple[Trial, Trial]] = (),
) -> list[Lesson]:
    """About ``count`` pairs of plain problems from one source, and fewer of each other variant.

    ``stories`` are further pairs, whose two sides tell one story.
    """
    lessons = []
    for variant, both in (*_trials(texts, count, chance), *((ONE_STORY, both) for both in stories)):
        made = [
            _lesson(variant, trial, random.Random(seed)) for seed, trial in _seeded(both, chance)
        ]
        if all(made):
            lessons += made
    return lessons


def _seeded(both: Sequence[Trial], chance: random.Random) -> list[tuple[float, Trial]]:
    """Both trials are shortened and distorted alike, so that neither gives its answer away."""
    seed = chance.random()
    return [(seed, trial) for trial in both]


def _trials(
    texts: Sequence[Text], count: int, chance: random.Random
) -> Iterator[tuple[str, tuple[Trial, Trial]]]:
    own = [text for text in texts if text.kind == "own"]
    genres = [[t for t in own if t.genre == genre] for genre in sorted({t.genre for t in own})]

    def drawn(variant: str, share: float, pool: Sequence[Text], **how: object) -> Iterator:
        found = pairs(pool, round(count * share), chance, **{"known": _KNOWN, **how})
        return ((variant, both) for both in found)

    for pool in genres:
        part = 1 / len(genres)
        yield from drawn(PLAIN, part, pool)
        yield from drawn(FORM, part * 0.3, pool)
        yield from drawn(UNNOTICED, part * 0.15, pool)
        yield from drawn(ONE_SIDED, part * 0.1, pool)
        yield from drawn(FEWER_FAMILIES, part * 0.15, pool)
        if pool[0].topic:
            yield from drawn(SAME_TOPIC, part * 0.3, pool, strangers_share_topic=True)
    yield from drawn(PLAIN, 0.4, [text for text in texts if text.kind == LONG], known=(1, 1, 2))
    for known, questioned in permutations(genres, 2):
        yield from drawn(ACROSS_GENRES, 0.3, known, questioned=questioned)
    altered = [text for text in texts if text.kind in ("disguised", "imitation", "post-edited")]
    yield from drawn(DISGUISED, 0.3, own, questioned=altered)
    if own[0].genre == "fiction":
        for known, questioned in permutations(_registers(own)):
            yield from drawn(ACROSS_REGISTERS, 0.2, known, questioned=questioned)


def _registers(stories: Sequence[Text]) -> tuple[list[Text], list[Text]]:
    """The stories' speech, and their narration."""
    speech, narration = [], []
    for story in stories:
        parts = speech_and_narration(story.text)
        if min(len(part.split()) for part in parts) >= _FEWEST_SPOKEN:
            speech.append(story._replace(text=parts[0]))
            narration.append(story._replace(text=parts[1]))
    return speech, narration


def _lesson(variant: str, trial: Trial, chance: random.Random) -> Lesson | None:
    language = trial.questioned.language
    is_long = trial.questioned.kind == LONG
    sides = [[text.text for text in trial.known], [trial.questioned.text]]
    for side in sides:
        if is_long or chance.random() < _SHORTENED_SHARE:
            words = round((_SHORTEST_LONG if is_long else _SHORTEST) * 12 ** chance.random())
            side[:] = [" ".join(text.split()[:words]) for text in side]
    if variant in (FORM, ONE_SIDED, UNNOTICED):
        accented = [unaccented] if language not in ("en", "nl", "el") else []
        forms = UNNOTICED_FORMS if variant == UNNOTICED else [*FORMS.values(), *accented]
        form, seed = chance.choice(forms), chance.random()
        for side in [chance.choice(sides)] if variant == ONE_SIDED else sides:
            side[:] = [own_words(form(text, random.Random(seed)), language) for text in side]
    families = chance.choice(_SOME_FAMILIES) if variant == FEWER_FAMILIES else tuple(FAMILIES)

    *known, questioned = (prose.text for prose in own_prose(sides[0], sides[1][0], language))
    if min(len(text.split()) for text in (*known, questioned)) < _FEWEST_WORDS:
        return None
    return Lesson(variant, known, questioned, trial.same, trial.known[0].author, families)
