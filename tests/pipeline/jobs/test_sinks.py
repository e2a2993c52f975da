import json
import os

import apache_beam as beam
import pytest

from samehand.pipeline.config.loading import load_config
from samehand.pipeline.jobs.verify import verify_corpus
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError, RunError


@pytest.fixture
def run(writers, tmp_path):
    writers.pan_folder(tmp_path / "set", 4, words=120)

    def verify(*overrides, sinks=()):
        options = {"config": "paper", "overrides": overrides, "execution": Execution(1)}
        return verify_corpus(tmp_path / "set", tmp_path / "out", sinks=sinks, **options)

    return verify


def test_the_config_chooses_the_files(run, tmp_path):
    def written():
        return sorted(path.name for path in (tmp_path / "out").glob("verdicts*"))

    sharded = run("output.shards=2", "output.formats=parquet")
    assert written() == ["verdicts-00000-of-00002.parquet", "verdicts-00001-of-00002.parquet"]
    assert run() == sharded and written() == ["verdicts.csv", "verdicts.jsonl"]


def test_a_shard_will_not_overwrite_someone_elses_file(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/verdicts-00001-of-00002.csv").write_text("mine")
    with pytest.raises(InputError, match=r"00001-of-00002\.csv: is not from an earlier run"):
        run("output.shards=2")


def test_any_sink_of_beams_can_be_attached(run, tmp_path):
    to_text = beam.Map(lambda verdict: json.dumps(verdict.to_json()))
    run(sinks=[to_text | beam.io.WriteToText(str(tmp_path / "own"), shard_name_template="")])
    own, usual = ((tmp_path / name).read_text() for name in ("own", "out/verdicts.jsonl"))
    assert sorted(own.splitlines()) == usual.splitlines() and own.count("\n") == 4


def test_the_record_waits_for_a_sink_that_returns_nothing(run, tmp_path):
    record = str(tmp_path / "out/run.json")

    def refuse(_):
        raise OSError(f"refused; record written: {os.path.exists(record)}")

    class Late(beam.PTransform):
        def expand(self, verdicts):
            for number in range(8):
                verdicts = verdicts | f"Delay{number}" >> beam.Reshuffle()
            verdicts | beam.Map(refuse)
            return beam.pvalue.PDone(verdicts.pipeline)

    with pytest.raises(RunError, match="refused; record written: False"):
        run(sinks=[Late()])
    assert not any(tmp_path.glob("out/*"))


@pytest.mark.parametrize(
    ("override", "fault"),
    [
        ("output.shards=0", "greater than or equal to 1"),
        ("output.formats=xml", "not one of jsonl, csv, parquet"),
        ("output.bigquery=verdicts", "PROJECT:DATASET.TABLE"),
    ],
)
def test_a_bad_choice_is_one_line(override, fault):
    with pytest.raises(InputError, match=fault):
        load_config("paper", [override])


def test_bigquery_needs_a_place_to_load_from(run):
    with pytest.raises(InputError, match="needs --temp_location gs://"):
        run("output.bigquery=some-project:cases.verdicts")
