import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.worker import statesampler
from apache_beam.transforms import userstate

from samehand.pipeline.runners import Execution, run_pipeline
from samehand.pipeline.runners.local import shortcuts
from samehand.stylometry.core.errors import RunError


class RunningTotal(beam.DoFn):
    TOTAL = userstate.CombiningValueStateSpec("total", sum)

    def process(self, pair, total=beam.DoFn.StateParam(TOTAL)):  # noqa: B008
        total.add(pair[1])
        yield total.read()


def replaced():
    return (
        userstate.get_dofn_specs,
        statesampler.StateSampler,
        worker_handlers.STATE_CACHE_SIZE_MB,
    )


def test_beam_is_left_as_it_was_even_by_a_job_that_fails():
    before, during = replaced(), []

    def build(pipeline):
        during.extend(replaced())
        _ = pipeline | beam.Create([0]) | beam.Map(lambda n: 1 / n)

    with pytest.raises(RunError):
        run_pipeline(build, Execution(owns_process=True))
    assert all(one != other for one, other in zip(before, during, strict=True))
    assert replaced() == before


def test_a_call_from_python_takes_no_shortcut():
    during = []
    run_pipeline(
        lambda pipeline: during.extend(replaced()) or pipeline | beam.Impulse(), Execution()
    )
    assert tuple(during) == replaced()


def test_methods_of_one_name_are_told_apart():
    with shortcuts():
        steps = beam.DoFn(), RunningTotal(), beam.DoFn(), RunningTotal()
        assert list(map(userstate.is_stateful_dofn, steps)) == [False, True, False, True]


def test_a_step_with_state_keeps_it(tmp_path):
    def build(pipeline):
        totals = pipeline | beam.Create([("key", 1)] * 5) | beam.ParDo(RunningTotal())
        _ = totals | beam.io.WriteToText(str(tmp_path / "totals"), shard_name_template="")

    run_pipeline(build, Execution(2, owns_process=True))
    assert sorted((tmp_path / "totals").read_text().split()) == list("12345")
