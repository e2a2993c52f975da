import csv
import json

import apache_beam as beam
import pyarrow.parquet as pq
import pytest

from samehand.formats.outputs.results import VerdictFiles, bigquery_fields, jsonl_names, verdict_row
from samehand.formats.outputs.verify import RunWriter
from samehand.pipeline.jobs.running import output_folder, run_job
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms import Summarize
from samehand.transforms.io.write import WriteResults

ALL = ("jsonl", "csv", "parquet")


def verdict(id, **methods):
    document = {"name": "k.txt", "role": "known", "words": 9, "sha256": ascii(id), "omitted": {}}
    category = {"accepts": True, "ratio": 0.5, "outer": 1, "inner": 2.0}
    fixed = "same", 0.75, None, None, "en", "none", ["short: a", "short: b"]
    return Verdict(id, *fixed, methods, {"F1": category}, {"context": -0.5}, [document])


VERDICTS = [
    verdict("a", knn={"z": 1.0, "y": 2.0}),
    *(verdict(f"p{number}", delta={"x": float(number)}) for number in range(10)),
    verdict("caf\udce9", rare={"w": 3.0}),
]


def write(out, files, verdicts=VERDICTS):
    folder = output_folder(str(out), files.names())

    def build(pipeline):
        given = (
            pipeline | "Verdicts" >> beam.Create(verdicts[::-1]),
            pipeline | "Rejections" >> beam.Create([Rejection("r", "r/", "empty")]),
            pipeline | "Truth" >> beam.Create([]),
        )
        writer = WriteResults(RunWriter(folder, RECORD, False, files))
        return (*given, given | Summarize()) | writer

    run_job(build, folder, RECORD, Execution(1))
    return folder.record()


RECORD = {"command": "verify", "input": "set", "config": {}}


def lines(out, pattern):
    return [path.read_text().splitlines() for path in sorted(out.glob(pattern))]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    out = tmp_path_factory.mktemp("plain")
    return out, write(out, VerdictFiles(ALL))


def test_shards_hold_what_the_plain_files_do(plain, tmp_path):
    record = write(tmp_path, VerdictFiles(ALL, 16))
    out, expected = plain
    assert (record["input_sha256"], record["status"]) == (expected["input_sha256"], 3)
    for name in ("answers.txt", "summary.json", "rejected.jsonl"):
        assert (tmp_path / name).read_bytes() == (out / name).read_bytes()

    shards = lines(tmp_path, "verdicts-000??-of-00016.jsonl")
    assert len(shards) == 16 and [] in shards and max(map(len, shards)) < 5
    assert sorted(line for shard in shards for line in shard) == lines(out, "verdicts.jsonl")[0]
    for each in VERDICTS:
        (name,) = jsonl_names(record["files"], each.id)
        assert json.dumps(each.id) in (tmp_path / name).read_text()

    ((header, *rows),), tables = lines(out, "verdicts.csv"), lines(tmp_path, "*.csv")
    assert next(csv.reader([header]))[-4:] == ["knn.z", "knn.y", "rare.w", "delta.x"]
    assert {table[0].lstrip("\ufeff") for table in tables} == {header.lstrip("\ufeff")}
    assert sorted(row for table in tables for row in table[1:]) == sorted(rows)

    together = pq.read_table(sorted(tmp_path.glob("*.parquet"))).drop_columns("run_id")
    whole = pq.read_table(out / "verdicts.parquet").drop_columns("run_id")
    assert together.sort_by("id").equals(whole)


def test_no_shard_of_an_earlier_run_survives(tmp_path):
    write(tmp_path, VerdictFiles(ALL, 3))
    write(tmp_path, VerdictFiles(("jsonl",), 2), verdicts=[])
    names = sorted(path.name for path in tmp_path.glob("verdicts*"))
    assert names == ["verdicts-00000-of-00002.jsonl", "verdicts-00001-of-00002.jsonl"]


def test_parquet_and_bigquery_get_the_same_rows(plain):
    out, record = plain
    first, odd, *_ = pq.read_table(out / "verdicts.parquet").to_pylist()
    assert first == verdict_row(VERDICTS[0], record["run_id"])
    assert first["figures"][1] == {"method": "knn", "name": "y", "value": 2.0}
    assert first["log10_lr"] is None and odd["id"] == "caf\\udce9"

    fields = {field["name"]: field for field in bigquery_fields()}
    assert list(fields) == list(first)
    assert fields["warnings"] == {"name": "warnings", "mode": "REPEATED", "type": "STRING"}
    assert [field["name"] for field in fields["documents"]["fields"]] == list(first["documents"][0])
