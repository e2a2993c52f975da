"""What ``samehand verify INPUT --out DIR`` does, as a plain loop without Beam."""

import gc
import os
import sys

# As the command line does, so that only Beam makes the difference.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000, 20, 20)

from samehand.formats.inputs.problem_sets import read_labels, read_problems, survey
from samehand.formats.outputs import verify
from samehand.formats.storage.files import LocalStorage
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.config.options import resolve_options
from samehand.stylometry.evaluation.summary import Outcome, summarize
from samehand.stylometry.model.packing import pack
from samehand.stylometry.verifier.in_process import measure_all, references_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.normalizing import normalize

storage, choices = LocalStorage(), resolve_options()
found, folder = survey(storage, sys.argv[1]), RunFolder(storage, sys.argv[2])
problems = [normalize(problem, choices.config) for problem in read_problems(storage, found)]
cohorts = references_from(problems, choices.config)
measured = measure_all(problems, choices.config, References("batch", cohorts.get))
verdicts = list(map(choices.judge.decide, measured))
outcomes, truth = list(map(Outcome.of, verdicts)), read_labels(storage, found)
summary = summarize(outcomes, [], truth, choices.config.seed)
staged = [
    *verify.stage_verdicts(folder, verdicts),
    *verify.stage_scores(folder, summary, outcomes, [], pan13=False),
    *verify.stage_references(folder, {code: pack(each) for code, each in cohorts.items()}),
    verify.stage_batch_report(folder, summary, outcomes, [], truth, choices.record()),
]
folder.publish({name for name, _ in staged}, {"command": "verify", **choices.record()})
gc.freeze()
