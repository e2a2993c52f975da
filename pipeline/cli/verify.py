"""``samehand verify``, for one case or for a problem set."""

import argparse
import os
from typing import TYPE_CHECKING, Any

from samehand.formats.reports.page import command_line
from samehand.pipeline.cli.options import (
    add_examiner_options,
    add_message_options,
    add_problem_set_options,
    verifier_options,
)
from samehand.pipeline.cli.terminal import (
    execution_from,
    report_unfinished,
    say,
    show,
    show_json,
    show_summary,
)
from samehand.pipeline.status import Status
from samehand.stylometry.core.errors import InputError

if TYPE_CHECKING:
    from samehand.pipeline.case.examining import Examination
    from samehand.pipeline.case.files import CaseFiles
    from samehand.pipeline.case.run import CaseRun
    from samehand.stylometry.verifier.verdicts import Verdict


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "input",
        nargs="?",
        metavar="INPUT",
        help="PAN folders or zip, pairs.jsonl, or a CSV manifest",
    )
    files: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "FILE"}
    add("--known", **files, help="one case: texts by the known author, or their folder")
    add("--questioned", **files, help="one case: each text in question")
    add("--out", metavar="DIR", help="the folder for the results (one case needs none)")
    add_message_options(parser, "known", "questioned")
    add_examiner_options(parser)
    add_problem_set_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.known or args.questioned:
        if args.input or not (args.known and args.questioned):
            raise InputError("give either INPUT, or both --known and --questioned")

        return run_case(args)
    if not args.input:
        raise InputError("give a problem set as INPUT, or one case with --known and --questioned")
    if args.validate or args.case or args.search:
        raise InputError(
            "--search, --validate and --case are for one case; give --known and --questioned, or "
            "verify the set and then give them to samehand explain"
        )
    selecting = args.known_sender, args.known_dates, args.questioned_sender, args.questioned_dates
    if any(selecting) or args.columns or args.date_order:
        raise InputError(
            "senders, dates and columns are for one case; give --known and --questioned"
        )
    if not args.out:
        raise InputError("a problem set needs --out DIR for its results")
    from samehand.stylometry.text.languages import preloading_classifier

    with preloading_classifier():  # Importing Beam takes as long, and leaves a core idle.
        from samehand.pipeline.jobs.verify import verify_corpus

    summary = verify_corpus(
        args.input,
        args.out,
        truth=args.truth,
        execution=execution_from(args),
        **verifier_options(args),
    )
    if summary is None:
        return report_unfinished(args)
    show_summary(summary, as_json=args.json)
    say(f"Results are in {args.out}; open report.html")
    return Status.SOME_REJECTED if summary["rejected"] else Status.DONE


# --- One case


def run_case(args: argparse.Namespace) -> int:
    """Judges the named files, shows the verdicts, and returns the exit status."""
    from samehand.formats.inputs.truth import read_truth
    from samehand.formats.outputs.results import REPORT
    from samehand.pipeline.case.examining import request_for
    from samehand.pipeline.case.files import MessageSelections, find_files
    from samehand.pipeline.case.pages import pdf_name
    from samehand.pipeline.case.run import case_folder, judge_files, write_run
    from samehand.pipeline.config.loading import NO_ALERTS
    from samehand.pipeline.config.options import resolve_options
    from samehand.pipeline.paths import absolute_path, storage_for

    _take_runner_options(args)
    if args.truth and not args.out:
        raise InputError("--truth only serves the summary, which needs --out DIR")
    if args.pan13 and not args.out:
        raise InputError("--pan13 needs --out DIR")
    unused_keys = {**NO_ALERTS, **({} if args.out else {"output": "it needs --out DIR"})}
    sides = MessageSelections.of(vars(args))
    run_options = resolve_options(
        **verifier_options(args),
        default_source="none",
        unused_keys=unused_keys,
        messages=sides.known,
    )
    files = find_files(args.known, args.questioned, sides)
    source = absolute_path(args.truth) if args.truth else None
    truth = read_truth(storage_for(source), source) if source else {}
    is_printed = bool(args.validate or args.case)
    folder = case_folder(args.out, run_options, with_pdf=is_printed) if args.out else None
    asked = {"validate": args.validate, "case": args.case, "reference": args.reference}
    asked["search"] = args.search
    run = judge_files(
        files, run_options, request_for(run_options, **asked, command=_command(args, files))
    )

    for note in files.notes:
        say(f"note: {note}")
    if source and (missing := sorted(files.questioned.keys() - truth.keys())):
        say(f"warning: {args.truth} has no answer for {missing[0]}; ids are the files' names")
    if folder:
        write_run(run, folder, truth, source)
        reports = [os.path.join(args.out, REPORT)]
    else:
        # A script that asks for JSON and names no folder does not expect files.
        reports = [] if args.json and not args.case else _save_pages(run)
    # The list of several cases has no PDF; each case's is beside its page.
    is_list = folder and len(run.judged) + len(run.rejections) > 1
    pdfs = [pdf_name(report) for report in reports if is_printed and not is_list]
    if args.json:
        show_json(_as_json(run, reports) | ({"pdf": pdfs[0]} if pdfs else {}))
    else:
        _show_run(run)
    for report in reports:
        say(f"To see why, open {report}")
    for pdf in pdfs:
        say(f"To print, open {pdf}")
    return int(run.record["status"])


def show_verdict(verdict: "Verdict", examination: "Examination | None" = None) -> None:
    """Prints one verdict in plain words, with its warnings and what an examiner asked for."""
    from samehand.formats.reports.wording import word_verdict
    from samehand.stylometry.filtering.own_prose import SHARED_TEXT

    verdict_text = examination.conclusion(verdict) if examination else word_verdict(verdict)
    show(f"{verdict.documents[-1]['name']}: {verdict_text.headline}")
    show(f"  {verdict_text.sentence}")
    show(f"  {verdict_text.figure}")
    for line in filter(None, (verdict_text.interval, verdict_text.limit, verdict_text.caveat)):
        show(f"  {line}")
    is_sound = verdict.log10_lr is not None and not verdict_text.withheld
    ratio = f", log10 likelihood ratio {verdict.log10_lr:z.2f}" if is_sound else ""
    whose = "Before validation: verdict" if verdict_text.limit else "Verdict"
    show(f"  {whose} {verdict.verdict}, score {verdict.score:.3f}{ratio}.")
    for shared in verdict.shared_text:
        show("  Shared text, left out: {words:,} words of {document}, {reason}.".format(**shared))
    for document in verdict.documents:
        omitted = {kind: n for kind, n in document["omitted"].items() if kind != SHARED_TEXT}
        if left_out := ", ".join(f"{kind} {n:,}" for kind, n in omitted.items()):
            show(f"  Words left out of {document['name']}: {left_out}.")
    for warning in verdict.warnings:
        show(f"  Warning, {warning}")
    if examination:
        _show_examination(examination)


def _show_examination(examination: "Examination") -> None:
    for each in examination.searched:
        counts = (
            f"{each.questioned.times:,} in the questioned text, {each.known.times:,} in the known"
        )
        if each.authors is not None:
            counts += f"; {each.bound} {each.authors} of the reference's authors".replace("  ", " ")
        show(f"  {each.words}: {counts}.")
    validation = examination.validation
    if validation and (found := validation.performance):
        cllr, problems = found.cllr, found.same.misleading.of + found.different.misleading.of
        show(
            f"  Validated on {problems} problems by {found.authors} authors: "
            f"Cllr {cllr.value:.2f} (95% interval {cllr.low:.2f} to {cllr.high:.2f})."
        )
        for kind, side in (("one author", found.same), ("two authors", found.different)):
            rate = side.misleading
            show(
                f"  The evidence misled in {rate.count} of {rate.of} problems by {kind} "
                f"({rate.low:.0%} to {rate.high:.0%})."
            )
    for warning in validation.warnings if validation else ():
        show(f"  Validation, {warning}")


def _command(args: argparse.Namespace, files: "CaseFiles") -> str:
    """Returns this command line with each file named, since a folder may later hold others."""
    known, questioned = (map(_as_typed, each) for each in (files.known, files.questioned.values()))
    words = ["samehand", "verify", "--known", *known, "--questioned", *questioned]
    for reference in args.reference or ():
        words += ["--reference", reference]
    for flag in ("model", "config", "language", "case"):
        if value := getattr(args, flag):
            words += [f"--{flag}", value]
    for name, value in files.sides.options().items():
        if name != "columns":
            words.append(f"--{name.replace('_', '-')}={value}")
    words += [f"--column={role}={heading}" for role, heading in args.columns]
    for override in args.overrides:
        if not override.startswith("output."):  # It would need --out, and changes no verdict.
            words += ["--set", override]
    words += [f"--search={term}" for term in args.search]
    if args.ignore:
        words += ["--ignore", *map(str, args.ignore)]
    return command_line([*words, "--validate"] if args.validate else words)


def _as_typed(path: str) -> str:
    """Makes a path relative to the working folder, if it is under it."""
    return path.removeprefix(os.path.join(os.getcwd(), "").replace(os.sep, "/"))


def _take_runner_options(args: argparse.Namespace) -> None:
    """Applies Beam's flags. No job is started, but they may say how to reach a bucket."""
    if args.beam_args:
        from samehand.pipeline.runners import Execution

        if not Execution(beam_args=args.beam_args).is_local:
            raise InputError(
                "--runner is for problem sets; to run these files as a job, list them in a CSV"
            )
    if args.beam_args or args.workers not in (None, 1):
        say(
            "note: these files are judged in this process; workers and runners are for problem sets"
        )


def _show_run(run: "CaseRun") -> None:
    from samehand.formats.reports.wording import LIMIT, demo_notice

    for each in run.judged:
        show_verdict(each.verdict, run.examination(each))
    for rejected in run.rejections:
        show(f"{rejected.id}: Not judged; {rejected.reason}")
    show(demo_notice(run.record) or LIMIT)


def _save_pages(run: "CaseRun") -> list[str]:
    from samehand.pipeline.case.pages import REPORTS_FOLDER, save_in_reports_folder
    from samehand.pipeline.case.run import MAX_PAGES

    if len(run.judged) > MAX_PAGES:
        say(f"note: only the first {MAX_PAGES} get a report; see --out and samehand explain")
    saved = []
    try:
        for each in run.judged[:MAX_PAGES]:
            saved.append(save_in_reports_folder(each.verdict.id, run.pages(each, run.record)))
    except OSError as error:
        say(f"warning: no report was saved in {REPORTS_FOLDER} ({error.strerror}); give --out DIR")
    return saved


def _as_json(run: "CaseRun", reports: list[str]) -> dict[str, Any]:
    """Returns what ``--json`` prints. A single case's fields are also at the top."""
    cases = [
        each.verdict.to_json() | run.examination(each).to_json(each.verdict) for each in run.judged
    ]
    return {
        **(cases[0] if len(cases) == 1 and not run.rejections else {}),
        "cases": cases,
        "rejected": [{"id": r.id, "path": r.path, "reason": r.reason} for r in run.rejections],
        "report": reports[0] if reports else None,
    }
