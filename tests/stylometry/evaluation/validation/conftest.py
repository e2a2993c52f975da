import pytest

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.evaluation.trials import pool_of


@pytest.fixture(scope="session")
def texts_of(writers):
    def texts_of(authors, works=4, words=300, genres=(None,)):
        return [
            CorpusText(
                f"writer{author}",
                f"{author}/{work}",
                Document(f"{author}/{work}.txt", writers.text(author, work, words)),
                "en",
                genres[work % len(genres)],
            )
            for author in range(authors)
            for work in range(works)
        ]

    return texts_of


@pytest.fixture(scope="session")
def pooled():
    return lambda texts: pool_of(texts, load_config())
