"""What a job's graph must be like if it is to spread over a cluster, and to run on Flink."""

import json
import os
import time
from collections import defaultdict

import apache_beam as beam
import pytest
from apache_beam.portability import common_urns
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.runner import group_by_key_input_visitor

from samehand.formats.parsing import rows
from samehand.pipeline.jobs import running as jobs
from samehand.pipeline.jobs.verify import verify_corpus
from samehand.pipeline.runners import Execution
from samehand.transforms.io import read

FLATTEN, GROUP = common_urns.primitives.FLATTEN.urn, common_urns.primitives.GROUP_BY_KEY.urn


@pytest.fixture
def graph(writers, tmp_path, monkeypatch):
    writers.pan_folder(tmp_path / "set", 2, words=40)
    pipeline = beam.Pipeline("FnApiRunner", argv=[])
    monkeypatch.setattr(jobs, "run_pipeline", lambda build, *_: build(pipeline) and False)

    def build(preset, shards):
        options = {"overrides": {"output.shards": shards}, "sinks": [beam.Map(str)]}
        verify_corpus(tmp_path / "set", tmp_path / "out", config=preset, **options)
        pipeline.visit(group_by_key_input_visitor())
        return pipeline.to_runner_api().components

    return build


def primitives(components):
    return [step for step in components.transforms.values() if not step.subtransforms]


def payload(step):
    is_pardo = step.spec.urn == common_urns.primitives.PAR_DO.urn
    return beam_runner_api_pb2.ParDoPayload.FromString(step.spec.payload if is_pardo else b"")


@pytest.mark.parametrize(("preset", "shards"), [("paper", 1), ("default", 1), ("default", 8)])
def test_the_graph_avoids_what_flink_gets_wrong(preset, shards, graph):
    components, uses = graph(preset, shards), defaultdict(set)
    for step in primitives(components):
        # A splittable read can land in one subtask.
        assert not payload(step).restriction_coder_id, step.unique_name
        for source in step.inputs.values():
            uses[source].add(step.spec.urn)
        if step.spec.urn == FLATTEN:  # Flink does not convert between coders.
            joined = [*step.inputs.values(), *step.outputs.values()]
            coders = (components.coders[components.pcollections[p].coder_id] for p in joined)
            assert len({coder.SerializeToString() for coder in coders}) == 1, step.unique_name
    assert not [source for source, urns in uses.items() if {FLATTEN, GROUP} <= urns]


def test_with_shards_only_small_things_are_given_whole_to_one_worker(graph):
    steps = primitives(graph("default", 8))
    makers = {output: step.unique_name for step in steps for output in step.outputs.values()}
    sides = {makers[step.inputs[tag]] for step in steps for tag in payload(step).side_inputs}
    assert {name.partition("/Combine")[0] for name in sides} == {
        "Publish/Skipped",
        "Verify/BuildReference/Fit",
        "ReadTruth/Read",
        "Rejections",
        "Staged",
        "Summarize/Outcomes",
        "WriteResults/Outcomes",
        "WriteResults/WriteShards/FirstUse",
        "WriteResults/WriteShards/Write",
        "WriteResults/WriteShards/Finish",
    }


def test_one_large_file_is_indexed_and_read_by_several_workers(writers, tmp_path, monkeypatch):
    with open(tmp_path / "pairs.jsonl", "w") as file:
        for id, (known,), questioned, _ in writers.problems(40, known=1, words=60):
            print(json.dumps({"id": id, "pair": [known, questioned]}), file=file)
    monkeypatch.setattr(rows, "SPAN_BYTES", 4000)

    def noting(function):
        def call(*arguments):
            (tmp_path / f"{function.__name__}.{os.getpid()}").touch()
            for _ in range(1000):  # Or one worker might take every quick task.
                if len(list(tmp_path.glob(f"{function.__name__}.*"))) > 1:
                    break
                time.sleep(0.01)
            return function(*arguments)

        monkeypatch.setattr(read, function.__name__, call)

    noting(read.index_span)
    noting(read.load_problems)
    job = tmp_path / "pairs.jsonl", tmp_path / "out"
    assert verify_corpus(*job, config="paper", execution=Execution(2))["verified"] == 40
    for step in ("index_span", "load_problems"):
        assert len(list(tmp_path.glob(f"{step}.*"))) == 2
