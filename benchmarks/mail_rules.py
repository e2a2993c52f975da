"""Counts the texts of each corpus that lose words to the rules for mail."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from samehand.stylometry.text.quotations import strip_borrowed

KINDS = ("quoted replies", "mail headers", "notices", "signature")
FOLDERS = {
    "PAN training sets": "pan1*/**/train/*/*.txt",
    "novels": "novels_*/*.txt",
    "reuters": "reuters/train/*/*.txt",
}


def corpora(root: Path) -> Iterator[tuple[str, list[str]]]:
    """Each corpus's name and texts."""
    for path in sorted(root.glob("everyday/*.jsonl")):
        with path.open(encoding="utf-8") as lines:
            yield path.stem, [json.loads(line)["text"] for line in lines]
    for name, pattern in FOLDERS.items():
        yield name, [path.read_text("utf-8-sig", "replace") for path in root.glob(pattern)]


def main() -> None:
    """Prints a row for each corpus."""
    print("corpus", "texts", *KINDS, sep=" | ")
    for name, texts in corpora(Path(os.environ["SAMEHAND_CORPORA"])):
        cut = Counter(kind for text in texts for kind in strip_borrowed(text)[1])
        print(name, len(texts), *(cut[kind] for kind in KINDS), sep=" | ")


if __name__ == "__main__":
    main()
