import math
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest

from samehand.pipeline.case.judging import references_for
from samehand.pipeline.config.loading import load_config
from samehand.pipeline.config.options import resolve_options
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.explanation import rescoring
from samehand.stylometry.explanation.rescoring import Rescorer, gather_evidence
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.verifier.calibration import shipped_calibrations, terms_of
from samehand.stylometry.verifier.in_process import prepare_problems
from samehand.stylometry.verifier.measuring import measure
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.verdicts import Judge


@pytest.fixture(scope="module")
def known(writers):
    return [writers.text(3, f"known {work}") for work in range(3)]


@pytest.mark.parametrize("method", METHODS)
def test_another_text_weighs_what_a_verdict_on_it_would(writers, known, reference, method):
    settings = load_config("default", {"methods": [method], "language": "en"})
    documents = tuple(Document(str(n), text) for n, text in enumerate(known))
    texts = [Document("q", writers.text(n, "q", 300 + 9 * n)) for n in (3, 5)]
    problems = [normalize(Problem("case", documents, text), settings) for text in texts]
    references = references_for([], replace(resolve_options(reference=reference), config=settings))
    prepared = prepare_problems(problems, settings, references)
    first, second = measure(prepared, settings, references)
    assert list(first.figures) == [method]

    # A model that heeds every figure, whatever is shipped for this method.
    weights = dict.fromkeys(terms_of(first.figures, first.lengths), 0.1)
    fitted = replace(
        shipped_calibrations()[0], methods=(method,), families=settings.families, weights=weights
    )
    judge = Judge(settings, (fitted,), training_languages=frozenset(["en"]))
    case = problems[0], prepared[0].case, judge.decide(first), judge
    rescorer = Rescorer(*case)
    found = rescorer.weigh(problem.questioned.text for problem in problems)
    expected = [judge.decide(each).log10_lr for each in (first, second)]
    assert list(map(rescorer.on_scale, found)) == pytest.approx(expected, abs=1e-5)
    assert any(passage.weight for passage in gather_evidence(*case).excerpts[0].passages)


def test_a_doubted_reference_is_weighed_as_the_verdict_weighed_it(judged, writers, reference):
    known, questioned = (writers.text(20, n).replace(" the ", " ") for n in range(2))
    case = judged([known], questioned, "default", {"methods": ["cohort"]}, reference=reference)
    rescorer, verdict = Rescorer(*case), case[2]
    assert case[1].unlike_reference
    (weight,) = rescorer.weigh([case[0].questioned.text])
    assert rescorer.on_scale(weight) == pytest.approx(verdict.log10_lr, abs=1e-5)
    (standing,) = gather_evidence(*case).standings
    assert standing.log10_lr == pytest.approx(verdict.log10_lr, abs=1e-5)


@pytest.mark.parametrize(
    ("preset", "with_reference"),
    [
        ("default", False),
        ("default", True),
        ("topic-robust", False),
        ("topic-robust", True),
        ("paper", False),
    ],
)
def test_every_preset_gives_every_kind_of_evidence(evidence_on, preset, with_reference):
    demo = Path(str(files("samehand.configs") / "demo"))
    texts = [path.read_text("utf-8") for path in sorted(demo.glob("writer-*"))]
    options = {"reference": demo} if with_reference else {}
    evidence = evidence_on(texts[:2], "\n".join(texts[2:7]), preset, **options)
    assert evidence.habits.differing
    assert any(passage.weight for passage in evidence.excerpts[0].passages)
    assert len({window.score for window in evidence.rolling.windows}) > 1
    assert bool(evidence.standings) == (preset != "paper")


@pytest.mark.parametrize("threshold", [0.3, 3])
def test_under_a_vote_zero_is_where_the_vote_turns(judged, writers, known, threshold):
    text = writers.text(20, "q")
    case = judged(known, text, "paper", {"knn.threshold": threshold})
    (weight,) = Rescorer(*case).weigh([case[0].questioned.text])
    assert weight == pytest.approx(math.log(case[2].score / (1 - case[2].score)), abs=1e-3)


def test_a_standing_is_the_verdicts_own_ratio(judged, writers, known):
    case = judged(known, writers.text(20, "q"))
    (standing,) = gather_evidence(*case).standings
    assert standing.log10_lr == pytest.approx(case[2].log10_lr, abs=1e-5)
    for lean, larger in ((0.5, 0), (-0.5, 1)):
        shares = standing._replace(log10_lr=lean).shares
        assert shares[larger] > shares[1 - larger]


def test_the_work_does_not_grow_with_the_texts(judged, writers, monkeypatch):
    read = []

    def counting(cases, settings):
        read.extend(sum(len(sample.text) for sample in case.samples) for case in cases)
        return figures_of(cases, settings)

    figures_of = rescoring.figures_of
    monkeypatch.setattr(rescoring, "figures_of", counting)
    known, questioned = (writers.text(20, work, 100_000) for work in range(2))
    evidence = gather_evidence(*judged([known], questioned))
    assert min(len(known), len(questioned)) > 4 * rescoring.MAX_CHARACTERS
    assert len(read) < 200
    assert max(read) < 1.3 * rescoring.MAX_CHARACTERS
    assert evidence.known_is_sampled
    assert {excerpt.kind for excerpt in evidence.excerpts} == {"highest", "lowest"}
