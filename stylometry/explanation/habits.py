"""Ranks the habits in which two sides most agree and most differ, and counts search terms.

A habit is ranked by a likelihood ratio of its count on the first side. Writers' rates are taken to
follow a gamma distribution around the usual rate, and the second side's count updates it. That
ratio only orders the habits: it is no part of a verdict.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import lgamma, log, sqrt
from typing import NamedTuple

import numpy as np
import regex

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import UNSPACED_RUN, UNSPACED_SCRIPTS
from samehand.stylometry.core.records import Problem
from samehand.stylometry.explanation.base_rates import BaseRates, Probe, mark_probe, word_probe
from samehand.stylometry.explanation.concordance import ConcordanceLine, Example, Side
from samehand.stylometry.explanation.patterns import Pattern, patterns_in
from samehand.stylometry.features.categories import CATEGORIES, CategoryInput
from samehand.stylometry.features.views import TaggedText
from samehand.stylometry.methods.default import shared_formatting
from samehand.stylometry.methods.knn import KnnSettings
from samehand.stylometry.model.counts import encode
from samehand.stylometry.model.views import FAMILIES, GRAMMAR, PUNCTUATION, WORDING
from samehand.stylometry.text.cleaning import canonical
from samehand.stylometry.text.hashing import count, most_frequent, table
from samehand.stylometry.text.languages import function_codes, language
from samehand.stylometry.verifier.settings import VerifierSettings

IN_REFERENCE, IN_LANGUAGE = "reference", "language"
_SHOWN = 10
_SHOWN_PER_KIND = 3
# Each kind's family, and a factor on its weight. Single words and their runs are many, so more of
# them stand out by chance.
_KINDS = {
    **dict.fromkeys(("marks", "spacing", "capitals", "emoji"), (PUNCTUATION, 1.0)),
    **dict.fromkeys(("opening", "closing", "connective"), (GRAMMAR, 0.9)),
    **dict.fromkeys(("spelling", "choice", "phrase"), (WORDING, 1.2)),
    "word": (GRAMMAR, 0.7),
    "run": (GRAMMAR, 0.35),
    **{category.title: (name, 1.0) for name, category in CATEGORIES.items()},
}
# If all the sides have one of these forms, these kinds of habit say nothing about the writer.
_KINDS_HIDDEN_BY_FORM = {
    "in one letter case": {"capitals"},
    "without punctuation": {"marks", "spacing", "opening", "closing"},
    "tokenised, with a space before each mark": {"spacing", "marks"},
    "lists of points": {"marks", "opening", "closing"},
}
# Floors on a base rate, per token: for any habit, and for one that the model cannot count.
_RAREST = 5e-5
_UNCOUNTED = 4e-4
_SHARE_IN_ONE_PLACE = 0.15  # A further floor for a word in one position, as a share of its uses.
_LANGUAGE_TOKENS = 3000  # The weight of the language's rate, as a prior for the reference's.
_MIN_WEIGHT = 0.35
_ABOVE_USUAL = 1.3  # A shared habit exceeds its base rate by this factor on both sides.
# Two sides differ in a habit from this z-score and this number of uses.
_MIN_Z = 2.0
_MIN_APART = 3


class Use(NamedTuple):
    """How often one side shows a habit."""

    times: int
    rate: float
    """Per thousand words."""
    lines: tuple[ConcordanceLine, ...]
    otherwise: int | None = None
    """How often the side has another form of the same thing, if there is one."""

    @property
    def example(self) -> Example | None:
        """The middle line of the concordance."""
        return self.lines[len(self.lines) // 2].example if self.lines else None


class Habit(NamedTuple):
    """One habit, with its use on each side."""

    label: str
    """The expression or mark itself."""
    words: str
    """Its description in a report."""
    kind: str
    family: str
    uses: tuple[Use, ...]
    """One for each side, starting with the questioned text."""
    usual: float | None
    """The rate in the reference or in the language, where that is known."""
    authors: int | None = None
    """How many of the reference's authors have it, where that is known."""
    bound: str = ""
    """`AT_LEAST` or `AT_MOST`, if ``usual`` and ``authors`` are not exact."""

    @property
    def questioned(self) -> Use:
        return self.uses[0]

    @property
    def known(self) -> Use:
        """Its use in the known texts, or in the first candidate's."""
        return self.uses[1]


class Habits(NamedTuple):
    """The habits that speak most for one author, and most for two."""

    agreeing: list[Habit]
    differing: list[Habit]
    usual_in: str | None = None
    """Where their usual rates are from: `IN_REFERENCE` or `IN_LANGUAGE`."""
    authors: int = 0
    """The number of authors in the reference."""


def shared_habits(
    sides: Sequence[Side],
    base_rates: BaseRates,
    families: Sequence[str] = FAMILIES,
    most: int = _SHOWN,
    diacritics: str = "keep",
) -> Habits:
    """Returns the habits that the first side shares with the second, and those that differ.

    Each list has up to ``most`` habits of the given ``families``, strongest first. Habits that
    mostly cover the same words appear once. ``diacritics`` is the cleaning setting of the texts.

    With more than two sides, a habit must distinguish the second from the further ones. It agrees
    if the first side is nearer to the second, and differs if it is nearer to the others.

    Examples
    --------
    >>> texts = "Whilst it rained we sat, whilst they ran.", "Whilst I cook, read. Or whilst I eat."
    >>> shared_habits([Side([("", text)]) for text in texts], BaseRates("en")).agreeing[0].words
    '“whilst” rather than “while”'
    """
    forms = shared_formatting(encode([side.text for side in sides]).tallies)
    hidden = {kind for form in forms for kind in _KINDS_HIDDEN_BY_FORM[form]}
    patterns = [
        each
        for each in patterns_in(sides, base_rates, diacritics)
        if any(each.spans) and _KINDS[each.kind][0] in families and each.kind not in hidden
        if not ("without punctuation" in forms and "'" in each.words)
    ]
    tokens = [max(len(side.tokens), 1) for side in sides]
    rates = _usual_rates(patterns, base_rates)
    weights = [
        _habit_weight(each, tokens, rate) for each, rate in zip(patterns, rates, strict=True)
    ]
    usual_in = (
        IN_REFERENCE if base_rates.authors else IN_LANGUAGE if base_rates.knows_language else None
    )
    return Habits(
        *_strongest(patterns, weights, most, sides, base_rates), usual_in, base_rates.authors
    )


def habits_of(
    case: Case, settings: VerifierSettings, categories: Iterable[str], source: Problem | None = None
) -> Habits:
    """Returns a case's habits, or its k-NN features if ``categories`` has any.

    Examples are quoted from ``source``, the problem as it was read.
    """
    sides = _sides_of(case, source)
    if categories := list(categories):
        found = (category_patterns(name, sides, case.language, settings.knn) for name in categories)
        patterns = [each for some in found for each in some]
        weights = [_knn_weight(each, sides) for each in patterns]
        return Habits(*_strongest(patterns, weights, _SHOWN, sides, BaseRates(case.language)))
    folding = settings.cleaning.diacritics
    return shared_habits(sides, _base_rates_of(case), settings.families, diacritics=folding)


def searched(terms: Sequence[str], case: Case, source: Problem | None = None) -> list[Habit]:
    """Returns each term's counts and concordance lines in a case's measured texts.

    A term is found as whole words in any letter case, and a ``*`` beside a letter stands for more
    letters. Raises `InputError` for an empty term.
    """
    if not terms:
        return []
    sides, patterns = _sides_of(case, source), []
    for term in [terms] if isinstance(terms, str) else terms:
        if not (label := canonical(term).replace("\n", " ")):
            raise InputError("a term to search for is empty")
        letter = rf"(?:(?![{UNSPACED_SCRIPTS}])\w)"
        parts = regex.split(r"(?<=\w)\*+|\*+(?=\w)", label)
        find = f"{letter}*".join(map(regex.escape, parts))
        if regex.match(letter, label):
            find = f"(?<!{letter}'?){find}"
        if regex.match(letter, label[-1]):
            find = f"{find}(?!'?{letter})"
        probe = Probe(())
        if UNSPACED_RUN.fullmatch(label) or regex.fullmatch(rf"{letter}+([ '-]{letter}+)*", label):
            probe = probe if regex.search(r"[\d_]", label) else word_probe(label)
        elif regex.fullmatch(r"[^\w\s]+", label):
            probe = mark_probe(label)
        spans = [side.find(f"(?i){find}") for side in sides]
        patterns.append(Pattern(term, f"“{term}”", "word", probe, spans))
    return _as_habits(patterns, sides, _base_rates_of(case))


def _base_rates_of(case: Case) -> BaseRates:
    return BaseRates(case.language, case.reference, case.own_passages if case.reference else None)


def _sides_of(case: Case, source: Problem | None) -> list[Side]:
    names = {digest: name for name, digest in case.known_names}
    known = sorted((names.get(sample.digest, ""), sample.text) for sample in case.known)
    typed = [each.text for each in source.documents] if source else []
    return [Side([("", case.questioned.text)], typed[-1:]), Side(known, typed[:-1])]


# --- Ranking


def _usual_rates(patterns: Sequence[Pattern], base_rates: BaseRates) -> list[float | None]:
    """Returns base rates per token: the reference's, smoothed by the language's; or None."""
    probes = [each.probe for each in patterns]
    probes += [each.probe.within or Probe(()) for each in patterns]
    counted = zip(
        base_rates.reference_counts(probes), base_rates.language_rates(probes), strict=True
    )
    rates = [
        (uses + rate * _LANGUAGE_TOKENS) / (base_rates.tokens + _LANGUAGE_TOKENS)
        for (uses, _), rate in counted
    ]
    return [
        max(rate, _SHARE_IN_ONE_PLACE * wider, _RAREST if each.probe.parts else _UNCOUNTED)
        if base_rates.authors or base_rates.knows_language or _is_in_any_language(each)
        else None
        for each, rate, wider in zip(patterns, rates, rates[len(patterns) :], strict=False)
    ]


def _is_in_any_language(pattern: Pattern) -> bool:
    """Whether a habit's base rate holds across languages. That of the Arabic comma does not."""
    is_of_a_script = pattern.kind == "marks" and not pattern.label.isascii()
    return _KINDS[pattern.kind][0] == PUNCTUATION and not is_of_a_script


def _habit_weight(pattern: Pattern, tokens: Sequence[int], usual: float | None) -> float:
    """Returns a positive weight if the first two sides share a habit, negative if they differ."""
    first, second, *further = map(len, pattern.spans)
    rate = usual or (first + second + sum(further)) / sum(tokens)
    shape = 0.4 + sqrt(1000 * rate)  # Writers differ less, relatively, in what is frequent.

    def likelihood(times: int, length: int) -> float:
        """The logarithm of a negative binomial's probability, without its constant term."""
        a, b = shape + times, shape / rate + length
        return lgamma(a + first) - lgamma(a) + a * log(b) - (a + first) * log(b + tokens[0])

    rest = sum(further), sum(tokens[2:])
    weight = (likelihood(second, tokens[1]) - likelihood(*rest)) * _KINDS[pattern.kind][1]
    if further:
        return weight * (_z_score(second, tokens[1], *rest) >= _MIN_Z and (first > 0 or weight < 0))
    other_forms = [len(each) for each in pattern.rivals or ([], [])]
    if _z_score(first, first + other_forms[0], second, second + other_forms[1]) >= _MIN_Z:
        return min(weight, 0) - 1
    if weight < 0:
        z = _z_score(first, tokens[0], second, tokens[1])
        return weight * (z >= _MIN_Z and first + second >= _MIN_APART)
    is_unusual = min(first / tokens[0], second / tokens[1]) > _ABOVE_USUAL * rate
    is_preferred = pattern.kind != "choice" or (first > other_forms[0] and second > other_forms[1])
    return weight * (is_unusual and is_preferred)


def _z_score(times: int, length: int, other_times: int, other_length: int) -> float:
    """Returns the absolute z-score of the difference between two proportions."""
    share = (times + other_times) / max(length + other_length, 1)
    if not (length and other_length and 0 < share < 1):
        return 0
    spread = sqrt(share * (1 - share) * (1 / length + 1 / other_length))
    return abs(times / length - other_times / other_length) / spread


def _strongest(
    patterns: list[Pattern],
    weights: list[float],
    most: int,
    sides: Sequence[Side],
    base_rates: BaseRates,
) -> tuple[list[Habit], list[Habit]]:
    """Returns the top agreeing habits, and the top differing ones."""
    agreeing = _top_distinct(patterns, weights, most)
    differing = _top_distinct(patterns, [-weight for weight in weights], most)
    return _as_habits(agreeing, sides, base_rates), _as_habits(differing, sides, base_rates)


def _top_distinct(
    patterns: Sequence[Pattern], weights: Sequence[float], most: int
) -> list[Pattern]:
    """Returns the top patterns, dropping any that overlaps a better one in half its uses."""
    chosen: list[tuple[Pattern, set[tuple[int, int]], int]] = []
    kinds: Counter[str] = Counter()
    for weight, each in sorted(zip(weights, patterns, strict=True), key=lambda pair: -pair[0]):
        if weight < _MIN_WEIGHT or len(chosen) == most:
            break
        with_rivals = each.spans, each.rivals if each.kind == "choice" else None
        uses = [
            {(side, at) for at in range(*span)}
            for sides in filter(None, with_rivals)
            for side, spans in enumerate(sides)
            for span in spans
        ]
        is_repeat = any(
            2 * sum(not use.isdisjoint(covered) for use in uses) >= min(len(uses), count)
            for _, covered, count in chosen
        )
        if not is_repeat and kinds[each.kind] < _SHOWN_PER_KIND:
            kinds[each.kind] += 1
            chosen.append((each, set().union(*uses), len(uses)))
    return [each for each, _, _ in chosen]


def _as_habits(
    patterns: Sequence[Pattern], sides: Sequence[Side], base_rates: BaseRates
) -> list[Habit]:
    probes = [each.probe for each in patterns]
    tokens_a_word = sum(len(side.tokens) for side in sides) / sum(side.words for side in sides)
    others = base_rates.reference_counts(probes), base_rates.language_rates(probes)
    habits = []
    for each, (times, authors), rate in zip(patterns, *others, strict=True):
        rivals = map(len, each.rivals) if each.rivals else [None] * len(sides)
        uses = tuple(
            Use(len(spans), 1000 * len(spans) / side.words, side.lines(spans), otherwise)
            for spans, side, otherwise in zip(each.spans, sides, rivals, strict=True)
        )
        habit = Habit(each.label, each.words, each.kind, _KINDS[each.kind][0], uses, None)
        if authors is not None:
            habit = habit._replace(usual=1000 * times / base_rates.words, authors=authors)
        elif base_rates.knows_language and rate:
            habit = habit._replace(usual=1000 * rate * tokens_a_word)
        habits.append(habit._replace(bound=each.probe.bound))
    return habits


# --- The k-NN verifier's features, which its reports show in place of named habits

_FEATURES_PER_RANKING = 6
# What to call a category's feature of one unit, and of several. The default is words.
_FEATURE_NOUNS = {
    "F1": ("the mark", ""),
    **dict.fromkeys(("F2", "F3"), ("the letter", "the letters")),
    **dict.fromkeys(("F4", "F11"), ("a word beginning", "words in a row beginning")),
    **dict.fromkeys(("F5", "F12"), ("a word ending", "words in a row ending")),
    "F7": ("the word", "the successive function words"),
    "F8": ("a sentence that opens with",) * 2,
    "F10": ("a word or mark of length", "words or marks in a row of lengths"),
}


def category_patterns(
    name: str, sides: Sequence[Side], code: str, settings: KnnSettings
) -> Iterator[Pattern]:
    """Yields a category's features that both sides use most, and those that differ most."""
    category, given = CATEGORIES[name], settings.parameters[name]
    codes = function_codes(code, (side.tokens for side in sides), settings.fallback_function_words)
    subjects = (
        CategoryInput(TaggedText(side.tokens, codes), language(code), settings) for side in sides
    )
    found = [category.find(subject, given) for subject in subjects]
    counted = [count(each.codes) for each in found]
    chosen = {"both": counted, "questioned": counted[:1], "known": counted[1:]}[settings.top_from]
    features = most_frequent(chosen if given.top else counted, given.top)
    counts = table(counted, features)
    first, second = np.sqrt(counts / [[side.words] for side in sides])
    rankings = (np.argsort(-each, kind="stable") for each in (counts.min(0), abs(first - second)))
    for feature in features[np.union1d(*(each[:_FEATURES_PER_RANKING] for each in rankings))]:
        places = [np.flatnonzero(each.codes == feature).tolist() for each in found]
        side = 0 if places[0] else 1
        label = found[side].label(places[side][0], sides[side].text)
        noun = _FEATURE_NOUNS.get(name, ("the word", "the sequence"))[found[side].size > 1]
        spans = [list(map(each.span, own)) for each, own in zip(found, places, strict=True)]
        yield Pattern(label, f"{noun} “{label}”", category.title, Probe(()), spans)


def _knn_weight(pattern: Pattern, sides: Sequence[Side]) -> float:
    """Ranks a feature with no known base rate: it agrees if both sides use it equally often."""
    first, second = map(len, pattern.spans)
    z = _z_score(first, len(sides[0].text), second, len(sides[1].text))
    if z >= _MIN_Z and first + second >= _MIN_APART:
        return -z
    return log(max(min(first, second), 1)) * max(1 - z, 0)
