from importlib.resources import files

import pytest

from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.verifier.in_process import references_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings


@pytest.fixture(scope="session")
def demo():
    """Three model-written texts by each of nine invented writers, by letter."""
    found = {}
    for file in sorted((files("samehand.configs") / "demo").iterdir(), key=lambda f: f.name):
        if file.name.startswith("writer-"):
            found.setdefault(file.name[7], []).append(file.read_text("utf-8"))
    return found


@pytest.fixture(scope="session")
def reference_of():
    def build(texts_by_author):
        corpus = (
            CorpusText(str(author), f"{author} {n}", Document("", text), "en")
            for author, texts in texts_by_author.items()
            for n, text in enumerate(texts)
        )
        return References("corpus", references_from(corpus, VerifierSettings()).get)

    return build
