import pytest

from samehand.formats.inputs.problem_sets import read_problems, survey
from samehand.stylometry.core.records import Problem


@pytest.fixture
def read(storage):
    """Each id's texts, with the questioned one last, or the reason for its rejection."""

    def read(path):
        found = list(read_problems(storage, survey(storage, path)))
        assert len({each.id for each in found}) == len(found)
        return {
            each.id: [d.text for d in each.documents] if isinstance(each, Problem) else each.reason
            for each in found
        }

    return read


@pytest.fixture
def folders():
    """The files of a sound problem at each path."""
    return lambda *paths: {
        f"{path}/{name}.txt": text
        for path in paths
        for name, text in (("known01", "k"), ("unknown", "q"))
    }
