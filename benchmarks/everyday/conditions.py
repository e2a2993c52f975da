"""The conditions under which the held-out authors are scored."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import cycle, permutations, product
from typing import NamedTuple

from everyday import traps
from everyday.distortions import FORMS
from everyday.judging import BATCH, NONE, Answers, judged, reference_of, together
from everyday.models import language_model, model_for_any_language
from everyday.sources import Text, fitted_on, held_out, others
from everyday.trials import Trial, by_author, on_one_story, pairs
from samehand.stylometry.verifier.measuring import References


class Kind(NamedTuple):
    """One sort of everyday writing."""

    title: str
    source: str
    known: int
    strangers_share_topic: bool = False


KINDS = (
    Kind("Blogs, 3 known", "blogs", 3),
    Kind("Mail, 5 known", "enron", 5),
    Kind("Spanish essays, 2 known", "cowsl2h", 2),
    Kind("The same, strangers on a known prompt", "cowsl2h", 2, strangers_share_topic=True),
    Kind("Letters, 1 known", "postedit", 1),
    *(
        Kind(f"{name} fan fiction, 2 known", f"fanfic_{code}", 2)
        for code, name in (
            ("en", "English"),
            ("es", "Spanish"),
            ("fr", "French"),
            ("it", "Italian"),
        )
    ),
)
BLOGS, _, ESSAYS, *_ = KINDS
Row = tuple[str, Answers]
_PAIRS, _FEWER_PAIRS, _FEW_PAIRS = 200, 100, 25


def _own(source: str) -> list[Text]:
    return [text for text in held_out(source) if text.kind == "own"]


def _drawn(texts: Sequence[Text], count: int, known: int, **how: object) -> list[Trial]:
    both = pairs(texts, count, random.Random(0), known=(known,), **how)
    return list(dict.fromkeys(trial for pair in both for trial in pair))


def _trials(kind: Kind, count: int = _PAIRS) -> list[Trial]:
    topic = kind.strangers_share_topic
    return _drawn(_own(kind.source), count, kind.known, strangers_share_topic=topic)


@cache
def _reference(source: str) -> References:
    return reference_of(others(source))


def _modes(source: str) -> Iterator[tuple[str, References]]:
    yield "no reference", NONE
    yield "with a reference", _reference(source)


def _rewritten(trial: Trial, known: Sequence[str], questioned: str) -> Trial:
    texts = (old._replace(text=new) for old, new in zip(trial.known, known, strict=True))
    return Trial(tuple(texts), trial.questioned._replace(text=questioned))


def _each_text(trials: Sequence[Trial], change: Callable[[str, random.Random], str]) -> list[Trial]:
    changed = []
    for seed, trial in enumerate(trials):
        texts = (*trial.known, trial.questioned)
        *known, questioned = (change(text.text, random.Random(seed)) for text in texts)
        changed.append(_rewritten(trial, known, questioned))
    return changed


def no_reference() -> Iterator[Row]:
    """Each kind with the shipped model alone."""
    return ((kind.title, judged(_trials(kind), NONE)) for kind in KINDS)


def with_reference() -> Iterator[Row]:
    """Each kind with texts of that kind by other authors."""
    return ((kind.title, judged(_trials(kind), _reference(kind.source))) for kind in KINDS)


def genre_left_out() -> Iterator[Row]:
    """With a language model that has met no text of the genre. French has no other genre."""
    texts = [text for some in fitted_on().values() for text in some]

    @cache
    def without(language: str, genre: str) -> object:
        kept = [text for text in texts if text.language == language and text.genre != genre]
        return language_model(kept, most_of_a_kind=2000) if kept else None

    for kind in KINDS:
        sample = _own(kind.source)[0]
        if model := without(sample.language, sample.genre):
            yield kind.title, judged(_trials(kind), NONE, model)


def language_left_out() -> Iterator[Row]:
    """With the model for any language, fitted on no text of this one."""
    texts = [text for some in fitted_on().values() for text in some]

    @cache
    def without(language: str) -> object:
        return model_for_any_language(text for text in texts if text.language != language)

    for kind in KINDS:
        yield kind.title, judged(_trials(kind), NONE, without(_own(kind.source)[0].language))


def shared_text() -> Iterator[Row]:
    """Each trap in turn, at the top, inside or at the end of every text of a problem."""
    for kind in (BLOGS, ESSAYS):
        clean, trapped = _trials(kind, _FEWER_PAIRS), []
        ways = cycle(product(traps.SHARED_TRAPS, traps.PLACES))
        for seed, (trial, (trap, place)) in enumerate(zip(clean, ways, strict=False)):
            sides = [text.text for text in trial.known], trial.questioned.text
            how = {"language": trial.questioned.language, "place": place, "seed": seed}
            trapped.append(_rewritten(trial, *traps.trapped(*sides, trap, **how)))
        for mode, references in _modes(kind.source):
            yield f"{kind.title}, {mode}: as written", judged(clean, references)
            yield "The same with shared text", judged(trapped, references)


def shared_form() -> Iterator[Row]:
    """Blogs and essays with both sides put in one form, and texts that are not prose at all."""
    for title, form in FORMS.items():
        changed = {
            kind: _each_text(_trials(kind, _FEWER_PAIRS // 2), form) for kind in (BLOGS, ESSAYS)
        }
        yield (
            f"{title.capitalize()}, no reference",
            together(judged(t, NONE) for t in changed.values()),
        )
        found = (judged(trials, _reference(kind.source)) for kind, trials in changed.items())
        yield f"{title.capitalize()}, with a reference", together(found)
    trials = []
    for seed, (trial, kind) in enumerate(zip(_trials(BLOGS, _FEW_PAIRS), cycle(traps.NOT_PROSE))):
        *known, questioned = (traps.not_prose(kind, 300, f"{seed} {n}") for n in range(4))
        trials.append(_rewritten(trial, known, questioned))
    yield "Code, tables and filler", judged(trials, _reference("blogs"))


def across_genres() -> Iterator[Row]:
    """Two known texts in one of four genres, and the questioned one in another."""
    texts = _own("cmcc")
    genres = sorted({text.genre for text in texts})
    trials = {
        (known, asked): _drawn(
            [text for text in texts if text.genre == known],
            _FEW_PAIRS,
            2,
            questioned=[text for text in texts if text.genre == asked],
        )
        for known, asked in permutations(genres, 2)
    }
    for mode, references in (*_modes("cmcc"), ("the batch as reference", BATCH)):
        found = {pair: judged(some, references) for pair, some in trials.items()}
        yield f"All twelve pairs of genres, {mode}", together(found.values())
        known, asked = max(found, key=lambda pair: found[pair].cllr)
        yield f"The worst pair: {known} to {asked}", found[known, asked]


def wrong_reference() -> Iterator[Row]:
    """References that mislead, and journalists who share a story."""
    essays, blogs = _drawn(_own("ebg"), _FEWER_PAIRS, 2), _trials(BLOGS, _FEWER_PAIRS)
    yield "English essays against blogs", judged(essays, _reference("blogs"))
    yield "Blogs against news", judged(blogs, _reference("reuters"))
    six = list(by_author(others("blogs")).values())[:6]
    yield "Blogs against six hands", judged(blogs, reference_of([t for own in six for t in own]))
    authors = by_author(_own("ebg"))
    spare = [text for own in authors.values() for text in own[1::2]]
    rest = _drawn([text for own in authors.values() for text in own[::2]], _FEWER_PAIRS, 2)
    yield "English essays, the suspect inside", judged(rest, reference_of(others("ebg") + spare))
    stories = [trial for pair in on_one_story(_own("reuters"), _FEW_PAIRS * 2) for trial in pair]
    for mode, references in _modes("reuters"):
        yield f"Two journalists on one story, {mode}", judged(stories, references)


def disguise() -> Iterator[Row]:
    """The questioned text is the author's or a stranger's, and altered in the same way."""
    for title, source, kind, known in (
        ("Essays in the writers' own style", "ebg", "own", 3),
        ("Disguised", "ebg", "disguised", 3),
        ("In imitation of a novelist", "ebg", "imitation", 3),
        ("Letters in the writers' own style", "postedit", "own", 1),
        ("A language model's draft, edited by the writer", "postedit", "post-edited", 2),
    ):
        altered = [text for text in held_out(source) if text.kind == kind]
        yield title, judged(_drawn(_own(source), _FEWER_PAIRS, known, questioned=altered), NONE)


def batches_by_one_hand() -> Answers:
    """Each prolific author's texts as a batch of their own."""
    found = []
    for source in ("reuters", "enron", "ebg"):
        prolific = [own for own in by_author(_own(source)).values() if len(own) >= 15]
        for own in prolific[:4]:
            starts = range(0, len(own) - 2, 3)
            trials = [Trial(tuple(own[at : at + 2]), own[at + 2]) for at in starts]
            found.append(judged(trials, BATCH))
    return together(found)


def known_texts(*, pooled: bool) -> Answers:
    """Ten known texts: each by another person, or all by one."""
    chance, trials = random.Random(0), []
    for source in ("blogs", "cowsl2h", "postedit") if pooled else ("reuters", "enron", "ebg"):
        authors = list(by_author(_own(source)).values())
        for _ in range(_FEW_PAIRS):
            if pooled:
                texts = [chance.choice(own) for own in chance.sample(authors, 11)]
            else:
                texts = chance.sample(chance.choice([own for own in authors if len(own) > 10]), 11)
            trials.append(Trial(tuple(texts[1:]), texts[0]))
    return judged(trials, NONE)
