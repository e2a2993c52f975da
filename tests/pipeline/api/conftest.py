import pytest

from samehand.pipeline import Execution, fit


@pytest.fixture(scope="session")
def labelled(writers, tmp_path_factory):
    """One set as a folder and as ``(id, known, questioned, same)``."""
    folder = tmp_path_factory.mktemp("api") / "set"
    writers.pan_folder(folder, 48, known=2, words=150)
    return folder, list(writers.problems(48, known=2, words=150))


@pytest.fixture(scope="session")
def model(labelled):
    fit(labelled[0], labelled[0].parent / "model", execution=Execution(1))
    return labelled[0].parent / "model"
