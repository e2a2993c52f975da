"""The job behind ``samehand demo``, on the model-written texts that ship with the package."""

import csv
import io
import json
from collections import Counter
from importlib.resources import files
from typing import Any

from samehand.formats.outputs import results
from samehand.formats.outputs.link import NAMES as LINK_FILES
from samehand.formats.outputs.screen import NAMES as SCREEN_FILES
from samehand.formats.reports.wording import DEMO_FOLDER
from samehand.formats.storage.files import join
from samehand.pipeline.case.explaining import Explanation, explain
from samehand.pipeline.case.files import MessageSelections, find_files
from samehand.pipeline.case.run import case_folder, judge_files, write_run
from samehand.pipeline.config.options import resolve_options
from samehand.pipeline.jobs.link import link
from samehand.pipeline.jobs.running import output_folder
from samehand.pipeline.jobs.screen import screen
from samehand.pipeline.jobs.verify import verify_corpus
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import RunError
from samehand.stylometry.core.references import Source
from samehand.stylometry.verifier.verdicts import Verdict

_SHIPPED = files("samehand.configs") / "demo"
_MANIFEST = "problems.csv"
SCREENING_FOLDER = "screening"
# In a class of eight, the usual 5% is less than half a student.
_FALSE_ALARMS = 0.1
LINK_FOLDER, _POSTS = "link", "posts.csv"
_WITH_SECOND_ACCOUNT, _WITH_ADVERT = ("writer-b", "writer-c"), ("writer-a", "writer-e", "writer-g")
_ADVERT = "Tickets for the summer fair are on sale now at the library, so please tell a friend!"
CHAT_FOLDER, _CHAT = "chat", "chat.txt"
_WHO_HELD_THE_PHONE = {
    "known_sender": "Writer J",
    "known_dates": "..2025-03-18",
    "questioned_sender": "Writer J",
    "questioned_dates": "2025-03-19..",
}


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


def run_demo(
    out: PathArg, execution: Execution | None = None
) -> tuple[dict[str, Any], Explanation]:
    """Copies the texts into ``out``, verifies them on Beam, and explains the first problem."""
    path = absolute_path(out)
    contents, ids = demo_files()
    output_folder(path, results.NAMES).check_replaceable("verify")  # Before any text is copied.
    summary = verify_corpus(
        join(_write_inputs(contents, path), _MANIFEST), path, execution=execution
    )
    return _finished(summary), explain(path, ids[0])


def _finished(result: dict[str, Any] | None) -> dict[str, Any]:
    if result is None:
        raise RunError("the demo needs a runner that waits for its job")
    return result


def _write_inputs(contents: dict[str, bytes], out: str) -> str:
    """Writes the texts into a folder within ``out``, and gives its path."""
    texts = output_folder(join(out, DEMO_FOLDER), contents)
    texts.check_replaceable("demo")
    texts.publish([texts.stage(*file) for file in contents.items()], {"command": "demo"})
    return texts.path


def chat_demo(out: PathArg) -> Verdict:
    """Copies a chat into a folder within ``out``, and asks who wrote one sender's last messages."""
    run_options = resolve_options(default_source=Source.NONE)
    folder = case_folder(join(absolute_path(out), CHAT_FOLDER), run_options)
    chat = (_SHIPPED / CHAT_FOLDER / _CHAT).read_bytes()
    path = join(_write_inputs({_CHAT: chat}, folder.path), _CHAT)
    run = judge_files(
        find_files([path], [path], MessageSelections.of(_WHO_HELD_THE_PHONE)), run_options
    )
    write_run(run, folder, {}, None)
    return run.judged[0].verdict


def link_demo(out: PathArg, execution: Execution | None = None) -> dict[str, Any]:
    """Makes a table of posts of the same texts, in a folder within ``out``, and links it."""
    stream, seen = io.StringIO(), Counter[str]()
    table = csv.writer(stream)
    table.writerow(["account_id", "text"])
    for name, data in sorted(demo_files()[0].items()):
        writer, is_text, _ = name.partition("/")
        seen[writer] += 1
        account = (
            f"{writer}-again" if writer in _WITH_SECOND_ACCOUNT and seen[writer] > 2 else writer
        )
        table.writerows([account, post] for post in data.decode().split("\n\n") if is_text)
    table.writerows([writer, _ADVERT] for writer in _WITH_ADVERT)
    folder = join(absolute_path(out), LINK_FOLDER)
    output_folder(folder, LINK_FILES).check_replaceable("link")
    posts = join(_write_inputs({_POSTS: stream.getvalue().encode()}, folder), _POSTS)
    return _finished(link(posts, folder, execution=execution))


def class_files() -> dict[str, bytes]:
    """A class made of the same texts: ``earlier/`` and ``hand-ins/``, a folder for each student."""
    described = json.loads((_SHIPPED / "class.json").read_bytes())
    texts, found = demo_files()[0], {}
    for student, folders in described.items():
        for folder, names in folders.items():
            for name in names:
                found[f"{folder}/{student}/{name.partition('/')[2]}"] = texts[name]
    return found


def screen_demo(out: PathArg, execution: Execution | None = None) -> dict[str, Any]:
    """Copies the class into a folder within ``out``, and screens it on Beam."""
    folder, contents = join(absolute_path(out), SCREENING_FOLDER), class_files()
    output_folder(folder, SCREEN_FILES).check_replaceable("screen")
    texts = _write_inputs(contents, folder)
    earlier, hand_ins = join(texts, "earlier"), join(texts, "hand-ins")
    screened = screen(earlier, hand_ins, folder, false_alarms=_FALSE_ALARMS, execution=execution)
    return _finished(screened)
