"""Writes built problems in PAN's layout."""

import json
from collections.abc import Iterable, Iterator

from samehand.formats.outputs.results import encoded, json_line
from samehand.stylometry.problems import BuiltProblem

TRUTH, ORIGINS, CONTENTS = "truth.txt", "origins.jsonl", "contents.json"


def problem_files(
    built: Iterable[BuiltProblem], language: str | None
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. ``origins.jsonl`` says which authors and works were used."""
    truth, origins = [], []
    for each in built:
        for document in each.problem.documents:
            yield f"{each.problem.id}/{document.name}", encoded([document.text, "\n"])
        truth.append(f"{each.problem.id} {'Y' if each.same else 'N'}\n")
        facts = ("known_author", "questioned_author", "known_works", "questioned_works")
        origins.append(json_line({"id": each.problem.id} | {k: getattr(each, k) for k in facts}))
    yield TRUTH, encoded(truth)
    yield ORIGINS, encoded(origins)
    if language:
        yield CONTENTS, json.dumps({"language": language}).encode()
