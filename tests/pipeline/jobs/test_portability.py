"""What Flink needs of a graph, checked without Flink."""

import apache_beam as beam
import pytest
from apache_beam.portability import common_urns

from samehand.pipeline.cli.main import main

COMMANDS = [
    "verify set --out out --set output.shards=2",
    "verify set --out out --reference corpus",
    "fit set corpus --out out",
    "reevaluate set --state state",
    "tune set --out out",
    "attribute --candidates corpus --questioned set/EN001/unknown.txt --open-set --out out",
    "study corpus --out out",
]


class Built(BaseException):
    pass


def stop(pipeline):
    raise Built(pipeline.to_runner_api().components)


@pytest.mark.parametrize("command", COMMANDS)
def test_no_flatten_mixes_coders(command, writers, tmp_path, monkeypatch):
    writers.pan_folder(tmp_path / "set", 2, words=50)
    writers.corpus_folder(tmp_path / "corpus", 2, words=50)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(beam.Pipeline, "run", stop)
    with pytest.raises(Built) as built:
        main(command.split())
    (graph,) = built.value.args
    mixed = [
        step.unique_name
        for step in graph.transforms.values()
        for ends in [[*step.inputs.values(), *step.outputs.values()]]
        if step.spec.urn == common_urns.primitives.FLATTEN.urn
        and len({graph.pcollections[end].coder_id for end in ends}) > 1
    ]
    assert not mixed
