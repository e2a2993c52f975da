import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.window import SlidingWindows, TimestampedValue

from samehand.pipeline.runners import Execution, run_pipeline
from samehand.transforms.stage import flat_map_in_batches


def repeated(number, times) -> list[int]:
    return [number] * times


def placed(number, timestamp=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
    return number, int(timestamp), int(window.start)


def test_batches_keep_every_element_with_its_timestamp_and_windows():
    def build(pipeline):
        found = (
            pipeline
            | beam.Create(range(100))
            | beam.Map(lambda number: TimestampedValue(number, number))
            | beam.WindowInto(SlidingWindows(20, 10))
            | flat_map_in_batches(repeated, times=2)
            | beam.Map(placed)
        )
        expected = [(n, n, n // 10 * 10 - back) for n in range(100) for back in (0, 10)]
        assert_that(found, equal_to(expected * 2))

    assert run_pipeline(build, Execution(1))
