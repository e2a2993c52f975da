import importlib
import inspect
import pkgutil
import re
from collections import Counter

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import FixedWindows, GlobalWindows

from samehand import transforms
from samehand.pipeline import InputError, Problem, RunError, load_judge, verify_problems
from samehand.pipeline.case import judging
from samehand.pipeline.runners import Execution, run_pipeline
from samehand.pipeline.runners.local import ForkingRunner
from samehand.transforms import BuildReference, Verify, verify
from samehand.transforms.stage import NAMESPACE

STEPS = [(verify, "normalize"), (verify, "extract_all"), (verify, "measure")]


@pytest.fixture
def problems(writers):
    rows = writers.problems(6, known=2, words=60)
    return [Problem(number, known, asked) for number, (_, known, asked, _) in enumerate(rows)]


def expect(problems, ids, reasons):
    def build(pipeline):
        verdicts, rejections = pipeline | beam.Create(problems) | Verify(load_judge())
        assert_that(verdicts | "Ids" >> beam.Map(lambda v: v.id), equal_to(ids), "Kept")
        assert_that(rejections | "Why" >> beam.Map(lambda r: r.reason), equal_to(reasons), "Lost")

    run_pipeline(build, Execution(1))


def failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("error", [TypeError("bug"), ValueError("bug"), KeyError("bug")], ids=repr)
@pytest.mark.parametrize(("module", "name"), STEPS, ids=[name for _, name in STEPS])
def test_a_bug_fails_the_run(module, name, error, problems, monkeypatch):
    monkeypatch.setattr(module, name, failing(error))
    with pytest.raises(RunError, match=f'^{type(error).__name__}: (bug|"bug")$'):
        expect(problems[:1], [], [])


@pytest.mark.parametrize(("module", "name"), STEPS, ids=[name for _, name in STEPS])
def test_an_input_error_rejects_its_problem(module, name, problems, monkeypatch):
    monkeypatch.setattr(module, name, failing(InputError("unusable")))
    expect(problems[:2], [], ["unusable"] * 2)


def test_a_recurring_text_that_is_refused_rejects_each_of_its_problems(problems, monkeypatch):
    twins = [Problem(number, problems[0].known, problems[0].questioned) for number in range(2)]
    monkeypatch.setattr(verify, "extract", failing(InputError("unusable")))
    expect(twins, ["0", "1"], [])  # Texts so short are left for Score to count.
    monkeypatch.setattr(verify, "_MAX_BYTES_RECOUNTED", 0)
    expect(twins, [], ["unusable"] * 2)
    monkeypatch.setattr(verify, "extract", failing(TypeError("bug")))
    with pytest.raises(RunError, match="TypeError: bug"):
        expect(twins, [], [])


def test_one_problems_input_error_spares_the_rest_with_and_without_beam(problems, monkeypatch):
    measure = verify.measure

    def choosy(cases, *rest):
        if any(case.header.id == "1" for case in cases):
            raise InputError("unusable")
        return measure(cases, *rest)

    monkeypatch.setattr(verify, "measure", choosy)
    monkeypatch.setattr(judging, "measure", choosy)
    expect(problems[:3], ["0", "2"], ["unusable"])
    with pytest.warns(UserWarning, match="1: unusable"):
        assert [each.id for each in verify_problems(problems[:3])] == ["0", "2"]


def test_a_repeated_id_is_rejected_with_the_mend(problems):
    twin = Problem(0, problems[2].known, problems[2].questioned)
    expect([*problems[:2], twin], ["1"], ["2 problems have the id 0; give each its own"] * 2)


def test_a_reference_is_built_from_plain_strings(writers, problems):
    texts = [writers.text(writer, "other", 60) for writer in range(25)]
    with pytest.raises(InputError, match="BuildReference"):
        Verify(load_judge(), reference=texts)

    def build(pipeline):
        reference = pipeline | "Texts" >> beam.Create(texts) | BuildReference(load_judge().settings)
        verdicts, _ = pipeline | beam.Create(problems) | Verify(load_judge(), reference=reference)
        assert_that(verdicts | beam.Map(lambda v: v.reference), equal_to(["corpus"] * 6))

    run_pipeline(build, Execution(1))


def test_work_is_counted_over_all_workers(problems):
    pipeline = beam.Pipeline(ForkingRunner(2, 4, None), argv=[])
    short = Problem("short", "a b", "c d")
    _ = pipeline | beam.Create([*problems, short]) | Verify(load_judge())
    counts = Counter()
    for found in pipeline.run().metrics().query()["counters"]:
        if found.key.metric.namespace == NAMESPACE:
            counts[found.key.metric.name] += found.result
    verdicts = [counts.pop(name) for name in list(counts) if name.startswith("verdicts_")]
    assert sum(verdicts) == 6
    assert counts == {
        "problems_normalized": 6,
        "rejections": 1,
        "pieces_cut": 18,
        "pieces_counted": 18,
        "problems_measured": 6,
    }


def test_the_wrong_elements_are_refused_while_the_graph_is_built():
    with pytest.raises(beam.typehints.TypeCheckError, match="Problem"):
        _ = beam.Pipeline("FnApiRunner", argv=[]) | beam.Create(["text"]) | Verify(load_judge())


def test_every_transform_declares_what_it_gives():
    for found in pkgutil.walk_packages(transforms.__path__, "samehand.transforms."):
        for kind in vars(importlib.import_module(found.name)).values():
            is_own = inspect.isclass(kind) and kind.__module__ == found.name
            if is_own and issubclass(kind, beam.PTransform) and "expand" in vars(kind):
                gives = str(inspect.signature(kind.expand).return_annotation)
                assert re.search("PCollection|erified|Attributed|Prepared|Linked", gives), kind


def test_windowed_input_is_refused_while_the_graph_is_built(problems):
    def build(pipeline, *then):
        given = pipeline | beam.Create(problems) | "Ten" >> beam.WindowInto(FixedWindows(10))
        for step in then:
            given |= step
        return given | Verify(load_judge())

    with pytest.raises(InputError, match=r"Verify takes .* not in FixedWindows; apply beam.Window"):
        run_pipeline(build, Execution(1))
    assert run_pipeline(lambda p: build(p, beam.WindowInto(GlobalWindows())), Execution(1))
