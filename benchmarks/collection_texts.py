"""The texts from which clusters.py and segments.py build their trials."""

import json
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from corpora import corpus_path, texts_by_author

from samehand.stylometry.text.headings import main_text
from samehand.stylometry.training.corpus import is_held_out

ELTEC = tuple(f"novels_{code}" for code in ("cs", "it", "no", "pt", "ro", "sv"))
_WHOLE = {"novels_en": "en", "novels_de": "de", "reuters": "en"}
# A label that stands for no one person.
_NOBODY = "anonym"


class Work(NamedTuple):
    """A novel, a story or a post. Some sources have only a few passages of each novel."""

    author: str
    language: str
    texts: list[str]


@cache
def works(source: str, held_out: bool) -> dict[str, list[Work]]:
    """By author: those who are only ever scored, or else those on whom settings are chosen."""
    found: dict[tuple[str, str], Work] = {}

    def add(author: str, title: str, language: str, text: str) -> None:
        if is_held_out(author) == held_out and author != _NOBODY:
            found.setdefault((author, title), Work(author, language, [])).texts.append(text)

    if source in _WHOLE:
        for text in texts_by_author("reuters/train" if source == "reuters" else source):
            add(text.author, text.work, _WHOLE[source], main_text(text.document.text))
    else:
        name, _, language = source.partition(":")
        with corpus_path(f"everyday/{name}.jsonl").open(encoding="utf-8") as lines:
            for number, row in enumerate(map(json.loads, lines)):
                if row["kind"] == "own" and language in ("", row["language"]):
                    title = row["topic"] if source in (*ELTEC, "cowsl2h") else str(number)
                    add(row["author"], title, row["language"], row["text"])
    by_author = defaultdict(list)
    for work in found.values():
        by_author[work.author].append(work)
    return dict(sorted(by_author.items()))
