import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.core.figures import by_name
from samehand.stylometry.methods.fallbacks import excess
from samehand.stylometry.methods.published import DISCOUNT, kneser_ney
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.methods.vectors import MISFIT, MISFIT_PART, outlier_figures
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings


def figures(name, case):
    return by_name(VerifierSettings().method(name).measure(case))


@pytest.mark.parametrize("name", METHODS)
def test_each_method_alone_ranks_one_writer_above_two(bench, name):
    verdicts = [
        bench.verdict(bench.pair(author, other), methods=(name,))
        for author, other in [(1, 1), (2, 2), (3, 3), (1, 2), (2, 3), (3, 1)]
    ]
    assert all(name in verdict.methods for verdict in verdicts)
    ratios = [verdict.log10_lr for verdict in verdicts]
    assert all(same > different for same, different in zip(ratios[:3], ratios[3:], strict=True))


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    "text", ["word " * 40, "字" * 90, "a. " * 40], ids=["word", "han", "stops"]
)
def test_each_method_gives_finite_figures_on_a_degenerate_text(bench, name, text):
    for known in ([text], [text + "x", bench.writers.text(1, 0, 40)]):
        (found,) = bench.measure([bench.problem(known, text)], methods=(name,))
        assert all(math.isfinite(x) for each in found.figures.values() for x in each.values())


def test_figures_do_not_depend_on_the_company_or_the_order_of_known_texts(bench):
    problems = [bench.pair(n, n + n % 2, known=1 + n * 3) for n in range(6)]
    together = [found.figures for found in bench.measure(problems)]
    reversed_ones = [dataclasses.replace(p, known=p.known[::-1]) for p in problems]
    assert together == [bench.measure([problem])[0].figures for problem in reversed_ones]


def test_a_case_in_the_reference_scores_as_if_its_rows_were_not_there(bench):
    texts = [each.document.text for each in bench.texts]
    case = bench.case(bench.problem(texts[:1], texts[1]))
    own, whole = case.own_passages, bench.reference
    assert own.sum() == 2
    left_out = figures("cohort", case)
    case.own_passages = np.zeros_like(own)
    left_in = figures("cohort", case)

    arrays = {**whole.fitted["cohort"], "counts": bench.cohort.counts[~own]}
    case.reference = dataclasses.replace(
        whole, groups=whole.groups[~own], fitted={"cohort": arrays}
    )
    case.own_passages = own[~own]
    removed = figures("cohort", case)
    assert left_out["grammar.z"] == pytest.approx(removed["grammar.z"], rel=0.1)
    assert left_in["grammar.z"] != pytest.approx(removed["grammar.z"], rel=0.1)


def test_the_first_stand_in_that_can_run_takes_the_place_of_a_reference(bench):
    problem = bench.pair(1, 1)
    assert list(bench.verdict(problem, References(), methods=("cohort",)).methods) == ["background"]
    unlisted = dataclasses.replace(problem, language="fi")
    assert list(bench.verdict(unlisted, References(), methods=("cohort",)).methods) == ["variation"]


def test_tracing_counts_the_distinct_runs_of_nine(bench):
    case = bench.case(bench.problem(["abcdefghij"], "abcdefghijkl", min_words=1))
    assert figures("tracing", case)["ngrams.share"] == 2 / 4


def test_excess_is_zero_by_chance_and_does_not_grow_with_length():
    random = np.random.default_rng(0)
    rates = random.dirichlet(np.full(200, 5))
    other = rates * random.lognormal(0, 0.5, 200)

    def drawn(second, size):
        texts = (random.multinomial(size, each / each.sum(), 50) for each in (rates, second))
        return excess(*(counts.astype(float) for counts in texts)).mean()

    assert drawn(rates, 1000) == pytest.approx(0, abs=0.01)
    assert drawn(other, 1000) == pytest.approx(drawn(other, 30_000), rel=0.25)
    assert drawn(other, 1000) > 0.03


def test_the_misfit_is_the_one_that_agrees_with_none():
    likeness = np.array([[1, 0.3, 0, 0.3], [0.3, 1, 0, 0.3], [0, 0, 1, 0], [0.3, 0.3, 0, 1]])
    assert by_name(outlier_figures(likeness)) == {MISFIT: pytest.approx(0.75), MISFIT_PART: 2}
    assert by_name(outlier_figures(np.full((3, 3), 0.3)))[MISFIT] < 0
    assert by_name(outlier_figures(likeness[:2, :2])) == {}


def plain_kneser_ney(corpus, text, order):
    def grams(sentences):
        return [
            tuple(["<"] * order + [*sentence, 0])[end : end + order]
            for sentence in sentences
            for end in range(1, len(sentence) + 2)
        ]

    seen, vocabulary = grams(corpus), {0}.union(*corpus, *text)

    def chance(gram):
        if not gram:
            return 1 / len(vocabulary)
        size = len(gram)
        counted = seen if size == order else {each[-size - 1 :] for each in seen}
        followers = [each[-1] for each in counted if each[-size:-1] == gram[:-1]]
        if not followers:
            return chance(gram[1:])
        spared = DISCOUNT * len(set(followers)) * chance(gram[1:])
        return (max(followers.count(gram[-1]) - DISCOUNT, 0) + spared) / len(followers)

    return [chance(gram) for gram in grams(text)]


SENTENCES = st.lists(st.lists(st.sampled_from([3, 5, 7]), max_size=6), min_size=1, max_size=5)


@given(SENTENCES, SENTENCES, st.integers(1, 4))
def test_kneser_ney_equals_the_textbook_recursion(corpus, text, order):
    packed = [np.array([t for s in each for t in (*s, 0)], np.uint32) for each in (corpus, text)]
    assert kneser_ney(packed[:1], packed[1], order)[0] == pytest.approx(
        plain_kneser_ney(corpus, text, order)
    )
