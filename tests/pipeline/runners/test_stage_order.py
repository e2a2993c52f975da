import apache_beam as beam
from apache_beam.runners.portability.fn_api_runner import translations
from apache_beam.testing.util import assert_that, equal_to

from samehand.pipeline.runners.local import OrderedRunner


def test_a_side_input_is_whole_though_beam_lists_its_reader_before_its_writer(monkeypatch):
    sort = translations.sort_stages
    monkeypatch.setattr(translations, "sort_stages", lambda *args: sort(*args)[::-1])

    with beam.Pipeline(OrderedRunner()) as pipeline:
        numbers = pipeline | beam.Create([1, 2, 3])
        # One stage takes the numbers as its main input, and the same numbers as a side input.
        shares = numbers | beam.Map(lambda n, every: (n, sum(every)), beam.pvalue.AsList(numbers))
        largest = numbers | beam.CombineGlobally(max)
        scaled = numbers | "Scale" >> beam.Map(
            lambda n, top: n / top, beam.pvalue.AsSingleton(largest)
        )
        assert_that(shares, equal_to([(1, 6), (2, 6), (3, 6)]), label="Shares")
        assert_that(scaled, equal_to([1 / 3, 2 / 3, 1]), label="Scaled")
