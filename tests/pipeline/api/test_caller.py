"""A call leaves its caller's process as it was. In a new one, since pytest sets up logging."""

import subprocess
import sys

PROGRAM = """
import logging, random, sys
import numpy as np

def state():
    loggers = [logging.root, logging.getLogger("samehand")]
    loggers.append(logging.getLogger("apache_beam.runners.common"))
    logs = [(each.level, each.handlers[:], each.filters[:]) for each in loggers]
    numbers = random.getstate(), str(np.random.get_state()[1:3])
    return logs, logging.root.manager.disable, numbers

logging.getLogger("samehand").setLevel(logging.DEBUG)
before = state()
from samehand.pipeline import Execution, RunError, tune, verify_corpus
import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.transforms import userstate

def beams():
    names = "bson", "apache_beam.io.gcp.bigquery"
    hidden = [name for name in names if sys.modules.get(name, 1) is None]
    return FileSystems._pipeline_options, userstate.get_dofn_specs, hidden

found = beams()
one = Execution(1, ["--runner=DirectRunner"])
verify_corpus("set", "out", execution=one)
verify_corpus("set", "out", execution=Execution(2))
tune("set", "tuned", budget=5, folds=2, execution=one)
try:
    verify_corpus("set", "out", sinks=[beam.Map(lambda _: 1 / 0)], execution=one)
    sys.exit("the job did not fail")
except RunError:
    pass
assert state() == before
assert beams() == found and not found[2]

logging.basicConfig(stream=sys.stdout, level=logging.WARNING, format="%(message)s")
speak = beam.Map(lambda verdict: logging.getLogger("mine").warning("heard"))
verify_corpus("set", "out", sinks=[speak], execution=one)
"""


def test_logging_random_state_and_beam_are_left_as_they_were(writers, tmp_path):
    writers.pan_folder(tmp_path / "set", 12, known=2, words=60)
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.split() == ["heard"] * 12
