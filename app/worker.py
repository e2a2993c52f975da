"""The program that does one run: ``python -m samehand.app.worker HOME RUN_ID SERVER_PID``."""

import contextlib
import csv
import logging
import os
import re
import sys
import threading
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from samehand import pipeline
from samehand.app import exhibits, intake, runs, texts, wording
from samehand.app.store import MissingError, Record, Store, safe_name
from samehand.app.wording import counted
from samehand.pipeline import InputError, RunError

# Reports say that a model wrote the texts in a folder of this name.
_SAMPLE_FOLDER = "model-written-demo"
_SECONDS_BETWEEN_REPORTS = 0.3
# The fields of a screening's row that are stored as they are.
_FINDING = (
    *("flagged", "log10_lr", "status", "reason", "copied_share", "warnings", "page", "words"),
    *("document", "earlier_words"),
)
_TONES = {"attributed": "same", "none": "different"}


class Worker:
    """Performs one run. Each task is a method of that name, which returns the run's result."""

    def __init__(self, store: Store, run_id: str) -> None:
        self.store, self.run = store, store.get("runs", run_id)
        self.settings, self.inputs = self.run["settings"], self.run["inputs"]
        self.project = store.get("projects", self.run["project_id"])
        self.folder = store.folder(run_id)
        self.texts = self.folder / (_SAMPLE_FOLDER if self.project["is_sample"] else "texts")
        self.out = self.folder / "result"
        self.findings: list[Record] | None = None
        self._reported = 0.0, ""

    def perform(self) -> None:
        """Does the task, and saves its result unless the run was ended meanwhile."""
        result = getattr(self, self.run["task"])()
        with self.store.transaction():
            if self.store.get("runs", self.run["id"])["state"] == "running":
                self.store.update("runs", self.run["id"], state="done", result=result)
                if self.findings is not None:
                    self._replace_findings(self.findings)
        self.store.sweep()

    def _report_progress(self, step: str, done: int = 0, total: int = 0) -> None:
        last, last_step = self._reported
        if step != last_step or time.monotonic() - last > _SECONDS_BETWEEN_REPORTS:
            share = done / total if total > 1 else None
            self.store.update("runs", self.run["id"], step=step, progress=share)
            self._reported = time.monotonic(), step

    def _execution(self) -> Any:
        def progress(stage: str, done: int, total: int) -> None:
            self._report_progress(wording.stage_title(stage), done, total)

        return pipeline.Execution(progress=progress, owns_process=True)

    def _write_texts(self, *roles: str) -> list[tuple[Record, str]]:
        """Saves the inputs of these roles as files, and returns each with its relative path."""
        written = []
        chosen = [each for each in self.inputs if each["role"] in roles]
        for done, each in enumerate(chosen):
            self._report_progress("Gathering the texts", done, len(chosen))
            parts = [each.get("folder", each["role"]), each["author"], each["name"]]
            path = "/".join(safe_name(part) for part in parts if part)
            while (self.texts / f"{path}.samehand").exists():
                path += "+"
            path += ".samehand"
            (self.texts / path).parent.mkdir(parents=True, exist_ok=True)
            row = self.store.get("texts", each["id"]) | each
            text = texts.saved_text(row)
            (self.texts / path).write_text(text.model_dump_json(), "utf-8")
            written.append((each | {"work": row["content"].get("work") or each["name"]}, path))
        return written

    def _write_csv(self, name: str, rows: Sequence[Sequence[str]]) -> Path:
        with (self.texts / name).open("w", encoding="utf-8-sig", newline="") as stream:
            csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(rows)
        return self.texts / name

    def _write_manifest(self, name: str, written: Sequence[tuple[Record, str]]) -> Path:
        rows = [[path, each["author"], each["work"]] for each, path in written]
        return self._write_csv(name, [["path", "author", "work"], *rows])

    def _relative(self, path: str) -> str:
        return Path(path).relative_to(self.folder).as_posix()

    def read(self) -> Record:
        """Reads an upload."""
        intake.read_upload(self.store, self.run, partial(self._report_progress, "Reading"))
        return {}

    def add(self) -> Record:
        """Stores an upload's texts, where a chat must be read again for that."""
        self._report_progress("Picking out the messages")
        upload = self.store.get("runs", self.settings["upload"])
        intake.add_upload(self.store, upload, self.settings["answers"])
        return {}

    def screen(self) -> Record:
        """Screens an assignment against the earlier ones."""
        hand_ins, earlier = self._write_texts("questioned"), self._write_texts("known")
        prompts = [self.texts / f"prompt {n}.txt" for n in range(len(self.settings["prompts"]))]
        for path, prompt in zip(prompts, self.settings["prompts"], strict=True):
            path.write_text(prompt, "utf-8")
        found = pipeline.screen(
            self._write_manifest("earlier.csv", earlier),
            self._write_manifest("hand-ins.csv", hand_ins),
            self.out,
            false_alarms=self.settings["false_alarms"],
            ignore=prompts,
            execution=self._execution(),
        )
        # Students are kept by id, so that deleting one leaves their name in no classmate's row.
        students = {each["author"]: each["student_id"] for each in self.inputs}
        ids = {(each["author"], Path(path).stem): each["id"] for each, path in hand_ins}
        self.findings = []
        for row in (each for each in found["screening"] if each["document"]):
            finding = {key: row[key] for key in _FINDING}
            finding["closest"] = [students[row["closest"]]] if row["closest"] else []
            for key in ("same_hand_as", "shares_with"):
                finding[key] = [students[name] for name in row[key]]
            id = ids[row["author"], row["document"].rpartition("/")[2]]
            self.findings.append({"id": id, "rank": row["rank"], "finding": finding})
        shared = [
            {"name": each["name"], "students": [students[name] for name in each["students"]]}
            for each in found["file_authors"]
        ]
        keys = ("hand_ins", "statuses", "flagged", "copies", "honest_flagged", "in_small_classes")
        return {key: found[key] for key in (*keys, "swaps")} | {"file_authors": shared}

    def _replace_findings(self, findings: Sequence[Record]) -> None:
        earlier = "assignment_id = ? AND task = 'screen' AND id != ?"
        which = self.run["assignment_id"], self.run["id"]
        self.store.execute(f"UPDATE runs SET has_files = 0 WHERE {earlier}", *which)
        owner = {"project_id": self.project["id"], "run_id": self.run["id"]}
        for each in findings:
            self.store.execute("DELETE FROM findings WHERE id = ?", each["id"])
            self.store.insert("findings", **each, **owner)
            self.store.update("texts", each["id"], flagged=each["finding"]["flagged"])

    def pack(self) -> Record:
        """Writes the panel's pack and the student's page for one hand-in."""
        self._report_progress("Testing the method on the classmates' work, and writing the pages")
        self.out.mkdir()
        screening = self.store.folder(self.settings["screening"]) / "result"
        case = self.settings["case"] or None
        output = pipeline.explain(
            screening, self.settings["document"], self.out, validate=True, case=case
        )
        return {"pack": self._relative(output.pdf), "student": self._relative(output.student_pdf)}

    def case(self) -> Record:
        """Compares a questioned text with one suspect's texts, or with several suspects'."""
        known, reference = self._write_texts("known"), self._write_texts("reference")
        ((asked, path),) = self._write_texts("questioned")
        options = {
            "reference": self._write_manifest("reference.csv", reference) if reference else None,
            "ignore": [self.texts / path for _, path in self._write_texts("ignored")],
            "execution": self._execution(),
        }
        has_authors = any(each["author"] for each, _ in reference)
        statement = {"validate": has_authors, "case": self.settings["case"]}
        suspects = exhibits.suspects_in(self.inputs)
        if len(suspects) == 1:
            result = self._verify([path for _, path in known], path, options, statement)
        else:
            corpus = self._write_manifest("suspects.csv", known)
            result = self._attribute(corpus, self.texts / path, options, statement)
        self._report_progress("Counting the habits")
        (questioned,) = texts.documents(self.store, [asked], "questioned")
        result["habits"] = {}
        for name in [each["author"] for each in result.get("suspects", ())] or suspects:
            own = texts.documents(self.store, self.inputs, "known", name)
            with contextlib.suppress(InputError):  # The warnings say that there is too little.
                result["habits"][name] = texts.habits(self.store, self.run, own, questioned)
        return result

    def _verify(self, known: list[str], path: str, options: Record, statement: Record) -> Record:
        heading = ["id", *(f"known{n}" for n in range(1, len(known) + 1)), "questioned"]
        problem = self._write_csv("case.csv", [heading, ["case", *known, path]])
        options["reference"] = options["reference"] or "none"
        pipeline.verify_corpus(problem, self.out, **options)
        self._report_progress(wording.statement_step(statement["validate"]))
        output = pipeline.explain(self.out, "case", **statement)
        conclusion = output.conclusion
        sentences = "sentence", "figure", "limit", "interval", "caveat"
        return {
            "headline": conclusion["headline"],
            "sentences": [conclusion[key] for key in sentences],
            "tone": conclusion["verdict"],
            "log10_lr": output.verdict.log10_lr,
            "warnings": list(output.verdict.warnings),
        } | self._statement_fields(output)

    def _attribute(self, corpus: Path, asked: Path, options: Record, statement: Record) -> Record:
        found = pipeline.attribute(corpus, asked, self.out, open_set=True, **options)
        if not found["attributions"]:
            raise InputError("The questioned text has too few words of its own to be compared.")
        (row,) = found["attributions"]
        self._report_progress(wording.statement_step(statement["validate"]))
        output = pipeline.explain(self.out, row["id"], **statement)
        conclusion, suspects = output.conclusion, output.to_json()["suspects"]
        return {
            "headline": wording.suspects_headline(conclusion),
            "sentences": [conclusion[key] for key in ("headline", "sentence", "caveat")],
            "tone": _TONES.get(conclusion["verdict"], "undecided"),
            "suspects": [{"author": each["author"], **each["conclusion"]} for each in suspects],
            "warnings": [*row["warnings"], *found["warnings"]],
        } | self._statement_fields(output)

    def _statement_fields(self, output: Any) -> Record:
        files = {"report": self._relative(output.report), "pdf": self._relative(output.pdf)}
        return files | {"validation": output.validation}

    def cluster(self) -> Record:
        """Groups a collection's texts by author."""
        written = self._write_texts("")
        corpus = self._write_manifest("texts.csv", written)
        found = pipeline.cluster(corpus, self.out, execution=self._execution())
        ids = {path.removesuffix(".samehand"): each["id"] for each, path in written}
        groups = [each | {"texts": [ids[id] for id in each["texts"]]} for each in found["groups"]]
        placed = {id for each in groups for id in each["texts"]}
        unplaced = [id for id in ids.values() if id not in placed]
        headline = f"{counted(len(placed), 'text')} in {counted(len(groups), 'group')}"
        return {
            "headline": headline,
            "groups": groups,
            "unplaced": unplaced,
            "warnings": found["warnings"],
        }

    def segment(self) -> Record:
        """Finds where the author changes in one text."""
        ((_, path),) = self._write_texts("")
        found = pipeline.segment(self.texts / path, self.out, execution=self._execution())
        if not found["segments"]:
            raise InputError("The text has too few words of its own to be parted.")
        headline = "No change of hand was found"
        if changes := len(found["segments"]) - 1:
            headline = f"The hand changes in {counted(changes, 'place')}"
        return {"headline": headline, "stretches": found["segments"], "warnings": found["warnings"]}


def _exit_with_server(server: psutil.Process) -> None:
    """Ends this run when the server is gone, since a killed server cannot stop its runs."""
    with contextlib.suppress(psutil.NoSuchProcess):
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    runs.kill_tree(os.getpid())


def perform(store: Store, run_id: str) -> None:
    """Does a run, and records why if it fails."""
    try:
        Worker(store, run_id).perform()
    except MissingError:
        runs.end(store, run_id, "failed", "One of its texts was deleted meanwhile.")
    except (InputError, RunError, OSError) as error:
        folders = re.escape(store.folder("").as_posix()) + r"/\w+/(?:[\w-]+/)?"
        runs.end(store, run_id, "failed", re.sub(folders, "", str(error)))
    except Exception as error:
        cause = f"This is a fault in samehand ({type(error).__name__})."
        runs.end(store, run_id, "failed", f"{cause} Its window has the details.")
        raise


def main(home: str, run_id: str, server_pid: str) -> None:
    """Does a run for as long as the server lives."""
    server = psutil.Process(int(server_pid))
    threading.Thread(target=_exit_with_server, args=(server,), daemon=True).start()
    logging.basicConfig(level=logging.ERROR)
    with contextlib.closing(Store(Path(home))) as store:
        perform(store, run_id)


if __name__ == "__main__":
    main(*sys.argv[1:])
