"""Verifies the model-written texts that ship with the package. An illustration, not evidence."""

import csv
import io
import json
from importlib.resources import files
from typing import Any

from samehand.formats.outputs import results
from samehand.formats.reports.wording import DEMO_FOLDER
from samehand.formats.storage.files import join
from samehand.pipeline.case.explaining import Explanation, explain
from samehand.pipeline.jobs.running import output_folder
from samehand.pipeline.jobs.verify import verify_corpus
from samehand.pipeline.places import Place, located
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import RunError

_SHIPPED = files("samehand.configs") / "demo"
_MANIFEST = "problems.csv"


def demo_files() -> tuple[dict[str, bytes], list[str]]:
    """The demo's files by name, with a folder for each writer; and the ids of its problems."""
    described = json.loads((_SHIPPED / "problems.json").read_bytes())
    found = {
        entry.name.replace("_", "/", 1): entry.read_bytes()
        for entry in _SHIPPED.iterdir()
        if entry.name.endswith(".txt")
    }
    stream = io.StringIO()
    manifest = csv.writer(stream)
    manifest.writerow(["id", "known", "questioned", "language", "truth"])
    for each in described["problems"]:
        known, truth = "|".join(each["known"]), "Y" if each["same"] else "N"
        manifest.writerow([each["id"], known, each["questioned"], described["language"], truth])
    ids = [each["id"] for each in described["problems"]]
    return {**found, _MANIFEST: stream.getvalue().encode()}, ids


def run_demo(out: Place, execution: Execution | None = None) -> tuple[dict[str, Any], Explanation]:
    """Copies the texts into ``out``, verifies them on Beam, and explains the first problem."""
    path = located(out)
    contents, ids = demo_files()
    output_folder(path, results.NAMES)  # Refuses before any text is copied.
    texts = output_folder(join(path, DEMO_FOLDER), contents)
    texts.publish([texts.stage(*file) for file in contents.items()], {"command": "demo"})
    summary = verify_corpus(join(texts.path, _MANIFEST), path, execution=execution)
    if summary is None:
        raise RunError("the demo needs a runner that waits for its job")
    return summary, explain(path, ids[0])
