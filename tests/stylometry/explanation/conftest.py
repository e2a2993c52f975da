import pytest

from samehand.pipeline.case.judging import judge_problems
from samehand.pipeline.config.options import resolve_options
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.explanation.rescoring import gather_evidence


@pytest.fixture(scope="session")
def reference(writers, tmp_path_factory):
    return writers.corpus_folder(tmp_path_factory.mktemp("reference"), 8, words=500)


@pytest.fixture(scope="session")
def judged():
    """What `gather_evidence` and `Rescorer` take, for some texts and options."""

    def judged(known, questioned, *config, **options):
        run_options = resolve_options(
            *config, **{"language": "en", "default_source": "none", **options}
        )
        documents = tuple(Document(f"known{n}", text) for n, text in enumerate(known))
        problem = Problem("case", documents, Document("questioned", questioned))
        (found,), _ = judge_problems([problem], run_options)
        return found.assembled.problem, found.assembled.case, found.verdict, run_options.judge

    return judged


@pytest.fixture(scope="session")
def evidence_on(judged):
    return lambda known, questioned, *config, **options: gather_evidence(
        *judged(known, questioned, *config, **options)
    )
