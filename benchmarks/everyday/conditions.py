"""The conditions under which the held-out authors are scored."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import cycle, permutations, product
from typing import NamedTuple

import numpy as np

from everyday import traps
from everyday.damage import DAMAGE
from everyday.judging import BATCH, NONE, Answers, judged, reference_of, together
from everyday.sources import Trial, drawn, held_out, others
from samehand.stylometry.training import distortions, trials
from samehand.stylometry.training.trials import by_author
from samehand.stylometry.verifier.measuring import References


class Kind(NamedTuple):
    """One sort of writing."""

    title: str
    source: str
    known: int
    strangers_share_topic: bool = False

    def trials(self, count: int = 200) -> list[Trial]:
        """Problems of its held-out authors."""
        topic = self.strangers_share_topic
        return drawn(held_out(self.source), count, self.known, strangers_share_topic=topic)


EVERYDAY = (
    Kind("Blogs, 3 known", "blogs", 3),
    Kind("Mail, 5 known", "enron", 5),
    Kind("Spanish essays", "cowsl2h", 2),
    Kind("The same, strangers on a known prompt", "cowsl2h", 2, strangers_share_topic=True),
    Kind("Letters, 1 known", "postedit", 1),
    Kind("English fan fiction", "fanfic_en", 2),
    Kind("Spanish fan fiction", "fanfic_es", 2),
    Kind("French fan fiction", "fanfic_fr", 2),
    Kind("Italian fan fiction", "fanfic_it", 2),
)
FURTHER = (
    Kind("English tweets", "tweets_en", 2),
    Kind("Spanish tweets", "tweets_es", 2),
    Kind("English SMS", "sms_en", 2),
    Kind("Chinese SMS", "sms_zh", 2),
    Kind("Forum posts, 3 known", "stackexchange", 3),
    Kind("Diaries on one subject, 1 known", "worry", 1),
    Kind("Japanese prose", "aozora", 2),
    Kind("German plays", "drama_de", 2),
    Kind("French plays", "drama_fr", 2),
)
BLOGS, _, ESSAYS, *_ = EVERYDAY
Row = tuple[str, Answers]
_SOME, _FEW = 100, 25


@cache
def reference(source: str) -> References:
    """The source's other authors."""
    return reference_of(others(source))


def _modes(source: str) -> Iterator[tuple[str, References]]:
    yield "no reference", NONE
    yield "with a reference", reference(source)


def _rewritten(trial: Trial, known: Sequence[str], questioned: str) -> Trial:
    texts = (old._replace(text=new) for old, new in zip(trial.known, known, strict=True))
    return Trial(tuple(texts), trial.questioned._replace(text=questioned))


def _each_text(some: Sequence[Trial], change: Callable[[str, random.Random], str]) -> list[Trial]:
    changed = []
    for seed, trial in enumerate(some):
        texts = (*trial.known, trial.questioned)
        *known, questioned = (change(text.text, random.Random(seed)) for text in texts)
        changed.append(_rewritten(trial, known, questioned))
    return changed


def shared_text() -> Iterator[Row]:
    """Each trap in turn, at the top, inside or at the end of every text of a problem."""
    for kind in (BLOGS, ESSAYS):
        clean, trapped = kind.trials(_SOME), []
        ways = cycle(product(traps.SHARED_TRAPS, traps.PLACES))
        for seed, (trial, (trap, place)) in enumerate(zip(clean, ways, strict=False)):
            sides = [text.text for text in trial.known], trial.questioned.text
            how = {"language": trial.questioned.language, "place": place, "seed": seed}
            trapped.append(_rewritten(trial, *traps.trapped(*sides, trap, **how)))
        yield f"{kind.title}: as written", judged(clean, NONE)
        yield "The same with shared text", judged(trapped, NONE)


def shared_form() -> Iterator[Row]:
    """Blogs and essays with both sides put in one form, and texts that are not prose at all."""
    plain = [*BLOGS.trials(_SOME // 2), *ESSAYS.trials(_SOME // 2)]
    for title, form in distortions.FORMS.items():
        yield title.capitalize(), judged(_each_text(plain, form), NONE)
    made = []
    for seed, (trial, kind) in enumerate(zip(BLOGS.trials(_FEW), cycle(traps.NOT_PROSE))):
        *known, questioned = (traps.not_prose(kind, 300, f"{seed} {n}") for n in range(4))
        made.append(_rewritten(trial, known, questioned))
    yield "Code, tables and filler", judged(made, NONE)


def shared_damage() -> Iterator[Row]:
    """Blogs, essays and fan fiction with both sides damaged alike."""
    plain = [*BLOGS.trials(50), *ESSAYS.trials(25), *EVERYDAY[5].trials(25)]
    yield "As written", judged(plain, NONE)
    for title, damage in DAMAGE.items():
        yield title, judged(_each_text(plain, lambda text, _, how=damage: how(text)), NONE)


def across_genres() -> Iterator[Row]:
    """Two known texts in one of four genres, and the questioned one in another."""
    texts = held_out("cmcc")
    genres = {g: [t for t in texts if t.genre == g] for g in sorted({t.genre for t in texts})}
    problems = {
        (known, asked): drawn(genres[known], _FEW, 2, questioned=genres[asked])
        for known, asked in permutations(genres, 2)
    }
    for mode, references in (*_modes("cmcc"), ("the batch as reference", BATCH)):
        found = {pair: judged(some, references) for pair, some in problems.items()}
        yield f"All twelve pairs of genres, {mode}", together(found.values())
        known, asked = max(found, key=lambda pair: found[pair].cllr)
        yield f"The worst pair: {known} to {asked}", found[known, asked]


def wrong_reference() -> Iterator[Row]:
    """References that mislead, and journalists who share a story."""
    essays, blogs = drawn(held_out("ebg"), _SOME, 2), BLOGS.trials(_SOME)
    yield "English essays against blogs", judged(essays, reference("blogs"))
    yield "Blogs against news", judged(blogs, reference("reuters"))
    yield "SMS against news", judged(FURTHER[2].trials(_SOME), reference("reuters"))
    six = list(by_author(others("blogs")).values())[:6]
    yield "Blogs against six authors", judged(blogs, reference_of([t for own in six for t in own]))
    authors = by_author(held_out("ebg")).values()
    spare = [text for own in authors for text in own[1::2]]
    rest = drawn([text for own in authors for text in own[::2]], _SOME, 2)
    yield "English essays, the suspect inside", judged(rest, reference_of(others("ebg") + spare))
    chance, news = random.Random(0), held_out("reuters")
    anchors = trials.draw_anchors(
        news, news, chance, count=_SOME, sizes=(1,), questioned_sizes=(1,)
    )
    pairs = zip(*trials.paired(anchors, chance, trials.shared_words(anchors))[1:], strict=True)
    stories = [Trial(anchors[k].known, anchors[q].questioned[0]) for q, k in pairs]
    for mode, references in _modes("reuters"):
        yield f"Strangers on the nearest story, {mode}", judged(stories, references)


def disguise() -> Iterator[Row]:
    """The questioned text is the author's or a stranger's, and altered in the same way."""
    for title, source, kind, known in (
        ("Essays in the writers' own style", "ebg", "own", 3),
        ("Disguised", "ebg", "disguised", 3),
        ("In imitation of a novelist", "ebg", "imitation", 3),
        ("A language model's draft, edited by the writer", "postedit", "post-edited", 2),
    ):
        altered = held_out(source, kind)
        yield title, judged(drawn(held_out(source), _SOME, known, questioned=altered), NONE)


def message_lengths() -> Iterator[Row]:
    """SMS and tweets: about 400 known words against the first few questioned ones."""
    plain = [trial for kind in FURTHER[:3] for trial in kind.trials(_SOME // 2)]
    for words in (35, 50, 100, 200):
        cut = []
        for trial in plain:
            lines = trial.questioned.text.split("\n")
            count = np.cumsum([len(line.split()) for line in lines]).searchsorted(words) + 1
            cut.append(_rewritten(trial, [t.text for t in trial.known], "\n".join(lines[:count])))
        yield f"{words} questioned words", judged(cut, NONE)


def known_texts() -> Iterator[tuple[str, int, str]]:
    """How the number, the filing and the honesty of the known texts bear on a case."""
    mail = drawn(held_out("enron"), _SOME // 2, 20)
    many, few = (judged([t._replace(known=t.known[:n]) for t in mail], NONE) for n in (20, 5))
    means = (each.log10_lrs[each.same].mean() for each in (few, many))
    yield (
        "5 and 20 known mails",
        len(mail),
        "True authors' mean log10 LR {:.2f} and {:.2f}".format(*means)
        + f"; Cllr {few.cllr:.2f} and {many.cllr:.2f}",
    )
    plain = [*mail, *BLOGS.trials(_SOME // 2)]
    joined = [
        t._replace(known=(t.known[0]._replace(text="\n\n".join(k.text for k in t.known)),))
        for t in plain
    ]
    moves = np.abs(judged(plain, NONE).log10_lrs - judged(joined, NONE).log10_lrs)
    yield (
        "The known texts joined in one file",
        len(plain),
        f"The log10 LR moves by {moves.mean():.2f} on average",
    )
    yield (
        "Twenty mails by one sender",
        len(mail),
        f"{many.warned('several hands'):.0%} are warned of as `several hands`",
    )

    chance = random.Random(0)
    groups = [list(by_author(held_out(source)).values()) for source in ("blogs", "cowsl2h")]
    tens = ([chance.choice(own) for own in chance.sample(g, 11)] for g in groups * _FEW)
    pooled = judged([Trial(tuple(texts[1:]), texts[0]) for texts in tens], NONE)
    yield (
        "Ten known texts by ten people",
        len(pooled.same),
        f"{pooled.warned('several hands'):.0%} are warned of",
    )

    authors, planted = by_author(held_out("blogs")), []
    for trial in BLOGS.trials(_SOME):
        spare = [text for text in authors[trial.questioned.author] if text != trial.questioned]
        if not trial.same:
            planted.append(trial._replace(known=(*trial.known[:2], spare[0])))
    found = judged(planted, NONE)
    yield (
        "One of three known blog posts is the questioned author's",
        len(planted),
        f"{found.said('same'):.0%} are `same`, and "
        f"{found.warned('known text does not fit'):.0%} are warned of",
    )

    batches = []
    for source in ("reuters", "enron", "sms_en"):
        prolific = [own for own in by_author(held_out(source)).values() if len(own) >= 24]
        for own in prolific[:4]:
            starts = range(0, len(own) - 2, 3)
            batches.append(
                judged([Trial(tuple(own[at : at + 2]), own[at + 2]) for at in starts], BATCH)
            )
    found = together(batches)
    yield "A batch by one author", len(found.same), f"{found.said('different'):.0%} are `different`"
