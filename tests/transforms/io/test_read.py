import json
import zipfile

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from samehand.formats.inputs.problem_sets import survey
from samehand.formats.parsing import rows
from samehand.stylometry.core.errors import InputError
from samehand.transforms.io.read import ReadCorpus, ReadProblems, ReadTruth
from samehand.transforms.io.storage import BeamStorage


def new_pipeline():
    return beam.Pipeline(runner=FnApiRunner(), options=PipelineOptions([]))


def expect(label, collection, key, expected):
    assert_that(collection | label >> beam.Map(key), equal_to(expected), label=f"Check {label}")


@pytest.fixture
def archive(tmp_path):
    path = tmp_path / "set [1].zip"
    with zipfile.ZipFile(path, "w") as packed:
        for name in ("P1/known01.txt", "P1/unknown.txt", "P2/known01.txt"):
            packed.writestr(name, name)
        packed.writestr("P2/known02.doc", b"\xd0\xcf\x11\xe0")
        packed.writestr("truth.txt", "P1 Y\nP2 N")
    return str(path)


def test_problems_rejections_and_truth(archive):
    with new_pipeline() as pipeline:
        problems, rejections = pipeline | ReadProblems(archive)
        expect("texts", problems, lambda problem: problem.questioned.text, ["P1/unknown.txt"])
        expect("rejected", rejections, lambda rejection: rejection.id, ["P2"])
        assert_that(pipeline | ReadTruth(archive), equal_to([("P1", True), ("P2", False)]))


def test_a_split_pairs_file_gives_each_id_once(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "SPAN_BYTES", 500)
    ids = [f"p{number}" for number in range(200)]
    lines = [json.dumps({"id": id, "pair": ["k", id]}) for id in [*ids, "p0"]]
    (tmp_path / "pairs.jsonl").write_text("\n".join([*lines, "{"]))
    found = survey(BeamStorage(), str(tmp_path))
    assert len(found.spans) > 10
    with new_pipeline() as pipeline:
        problems, rejections = pipeline | ReadProblems(found)
        expect("texts", problems, lambda problem: problem.questioned.text, ids[1:])
        expect("rejected", rejections, lambda rejection: rejection.id, ["p0", "pairs.jsonl:202"])
        assert_that(pipeline | ReadTruth(found), equal_to([]))


def test_a_corpus_s_texts_and_rejections(archive):
    with new_pipeline() as pipeline:
        texts, rejections = pipeline | ReadCorpus(archive, labelled=False)
        expect("authors", texts, lambda text: text.author, ["P1", None, "P2"])
        expect("rejected", rejections, lambda rejection: rejection.id, ["P2/known02.doc"])


def test_an_unusable_set_is_refused_before_anything_runs(tmp_path):
    with pytest.raises(InputError, match="is empty"):
        ReadProblems(str(tmp_path))
