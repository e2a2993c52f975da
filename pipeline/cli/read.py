"""``samehand read``"""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from samehand.pipeline.cli.options import add_config_options, add_ignore_option, add_message_options
from samehand.pipeline.cli.terminal import say, show, show_json
from samehand.pipeline.status import Status
from samehand.stylometry.core.errors import InputError

if TYPE_CHECKING:
    from samehand.formats.messages import Selection
    from samehand.stylometry.verifier.settings import VerifierSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="documents, or folders of them")
    add_message_options(parser)
    add_config_options(parser)
    add_ignore_option(parser)


def run(args: argparse.Namespace) -> int:
    """Prints each document. An unreadable one is reported, and the others are still printed."""
    from samehand.formats.messages import Selection
    from samehand.pipeline.case.files import find_files
    from samehand.pipeline.config.options import read_ignored, resolve_config

    settings = resolve_config(args.config, args.overrides, args.language)
    settings = settings.ignoring(read_ignored(args.ignore, settings)[0])
    messages = Selection(args.sender, args.dates, dict(args.columns), args.date_order, side="")
    files = find_files(args.files, [])
    for note in files.notes:
        say(f"note: {note}")
    documents, rejected = [], []
    for path in files.known:
        try:
            documents.append(_as_measured(path, settings, messages))
        except InputError as error:
            rejected.append({"path": path, "reason": str(error)})
            say(f"samehand: {error}")
    if args.json:
        show_json({"documents": documents, "rejected": rejected})
    else:
        for document in documents:
            _show(document)
    if not documents:
        return Status.USAGE
    return Status.SOME_REJECTED if rejected else Status.DONE


def _as_measured(path: str, settings: "VerifierSettings", messages: "Selection") -> dict[str, Any]:
    from samehand.pipeline.case.files import check_selected, read_file
    from samehand.stylometry.core.cautions import Caution, about_document
    from samehand.stylometry.text.cleaning import fold_diacritics
    from samehand.stylometry.text.languages import detect
    from samehand.stylometry.text.tokens import count_words
    from samehand.stylometry.verifier.filtering import own_document
    from samehand.stylometry.verifier.normalizing import clean_document

    source = read_file(path, messages)
    check_selected([source], messages)
    cleaned, _ = clean_document(source, settings)
    folded = fold_diacritics(cleaned.text, settings.cleaning.diacritics)
    code = settings.language or (detect(cleaned.text) if cleaned.text else "")
    document = own_document(replace(cleaned, text=folded), settings, code)
    words = count_words(document.text)
    warnings = list(document.warnings)
    if words < settings.min_words:
        warnings.append(Caution("too short", f"a verdict needs {settings.min_words} words"))
    return {
        "path": path,
        "name": document.name,
        "sha256": document.sha256,
        "encoding": document.encoding,
        "encoding_guessed": document.encoding_guessed,
        "language": settings.language or (code if words else None),
        "sender": source.sender or None,
        "messages": source.text.count("\n") + 1 if source.sender else None,
        "words": words,
        "text": document.text,
        "left_out": [omission._asdict() for omission in document.left_out],
        "warnings": [about_document(warning, document.name) for warning in warnings],
    }


def _show(document: dict[str, Any]) -> None:
    facts = [_words(document["words"])]
    if document["sender"]:
        facts.append(f"{document['messages']:,} message(s) from {document['sender']}")
    if document["language"]:
        facts.append(f"language {document['language']}")
    if document["encoding_guessed"]:
        facts.append(f"encoding guessed as {document['encoding']}")
    show(f"== {document['path']}: {', '.join(facts)}")
    for line in document["text"].split("\n"):
        show(line)
    show()
    for omission in document["left_out"]:
        show(f"Left out, {omission['kind']} ({_words(omission['words'])}): {omission['reason']}")
        for excerpt in omission["excerpts"]:
            show(f"  | {excerpt}")
    if not document["left_out"]:
        show("Nothing was left out.")
    for warning in document["warnings"]:
        show(f"Warning, {warning}")
    show()


def _words(count: int) -> str:
    return "1 word" if count == 1 else f"{count:,} words"
