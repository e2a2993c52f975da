import os
import signal
import subprocess
import sys
import time

import apache_beam as beam
import pytest

from samehand.pipeline.runners import Execution, run_pipeline
from samehand.pipeline.runners.local import worker_count
from samehand.pipeline.runners.processes import map_in_forks
from samehand.stylometry.core.errors import RunError


def meet(folder, workers):
    """This process's id, once that many have called: or one worker might take every quick task."""
    folder.mkdir(exist_ok=True)
    (folder / str(os.getpid())).touch()
    for _ in range(1000):
        if len(list(folder.iterdir())) >= workers:
            break
        time.sleep(0.01)
    return os.getpid()


def test_every_task_runs_once_in_another_process(tmp_path):
    results = list(map_in_forks(lambda n: (n, meet(tmp_path, 2)), 9, workers=2))
    assert sorted(n for n, _ in results) == list(range(9))
    assert len({pid for _, pid in results} - {os.getpid()}) == 2


def test_a_killed_worker_is_a_clear_failure():
    with pytest.raises(RunError, match="killed"):
        list(map_in_forks(lambda _: os.kill(os.getpid(), signal.SIGKILL), 2, workers=2))


def test_a_small_job_gets_one_worker_unless_more_are_asked_for():
    assert (worker_count(None, 1000), worker_count(3, 1000)) == (1, 3)


# This rests on Beam's internals, and is the test to watch when Beam's bound is raised.
@pytest.mark.parametrize("workers", [1, 2])
def test_grouping_combining_and_side_inputs_work_on_the_local_runner(tmp_path, workers):
    def line(key, numbers, total=0):
        return f"{key} {sum(numbers)} {total} {meet(tmp_path / 'met', workers)}"

    def build(pipeline):
        numbers = pipeline | beam.Create(range(1000)) | beam.Reshuffle()
        total = beam.pvalue.AsSingleton(numbers | beam.CombineGlobally(sum))
        _ = (
            numbers
            | beam.Map(lambda n: (n % 7, n))
            | beam.GroupByKey()
            | beam.MapTuple(line, total)
            | beam.io.WriteToText(str(tmp_path / "part"))
        )

    run_pipeline(build, Execution(workers))
    rows = [
        line.split() for path in tmp_path.glob("part*") for line in path.read_text().splitlines()
    ]
    expected = [[str(key), str(sum(range(key, 1000, 7))), "499500"] for key in range(7)]
    assert sorted(row[:3] for row in rows) == expected
    assert len({row[3] for row in rows}) == workers


def test_an_error_in_a_worker_arrives_as_one_line():
    def build(pipeline):
        _ = pipeline | beam.Create(range(99)) | beam.Reshuffle() | beam.Map(lambda n: 1 / (n - 50))

    with pytest.raises(RunError, match=r"^ZeroDivisionError: division by zero$"):
        run_pipeline(build, Execution(2))


def test_workers_end_when_their_parent_is_killed():
    program = (
        "import os, time; from samehand.pipeline.runners.processes import map_in_forks;"
        "list(map_in_forks(lambda _: (os.write(1, b'x'), time.sleep(100)), 2, 2))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.read(2) == b"xx"
        parent.kill()
        # The pipe ends only once both workers, which share it, have gone.
        assert parent.communicate(timeout=30)[0] == b""


def _save(groups, path):
    path.write_text(repr(sorted((key, sorted(values)) for key, values in groups)))


@pytest.mark.parametrize("keys", [0, 1, 3, 50])
def test_a_shuffle_that_is_let_go_in_parts_loses_and_splits_no_group(keys, tmp_path):
    def build(root):
        pairs = root | beam.Create([(n % keys, n) for n in range(3 * keys)], reshuffle=False)
        groups = pairs | beam.GroupByKey() | beam.MapTuple(lambda key, own: (key, list(own)))
        groups | beam.combiners.ToList() | beam.Map(_save, tmp_path / "groups")

    run_pipeline(build, Execution(workers=2))
    expected = [(key, [key, key + keys, key + 2 * keys]) for key in range(keys)]
    assert (tmp_path / "groups").read_text() == repr(expected)
