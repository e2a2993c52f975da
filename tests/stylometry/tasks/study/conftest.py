import numpy as np
import pytest

from samehand.stylometry.tasks.study.groups import hold_out, make_group
from samehand.stylometry.tasks.study.table import FeatureTable


@pytest.fixture
def make_table():
    """Rows by work, as ``{"A/one": 10}``. Each author and each work shifts the features."""

    def make(rows, author_effect=3.0, work_effect=0.0, features=4):
        random = np.random.default_rng(0)
        works = np.repeat(list(rows), list(rows.values()))
        authors = np.array([work.split("/")[0] for work in works])
        values = random.normal(size=(len(works), features))
        values += author_effect * np.unique(authors, return_inverse=True)[1][:, None]
        for work in rows:
            values[works == work] += work_effect * random.normal(size=features)
        return FeatureTable(tuple(f"f{j}" for j in range(features)), values, authors, works)

    return make


@pytest.fixture
def make_pair(make_table):
    """A group of two authors, each with one work held out."""

    def make(works=3, rows=12, number=1, **effects):
        table = make_table({f"{a}/{w}": rows for a in "AB" for w in range(works)}, **effects)
        return make_group(number, "AB", *hold_out(table, ["A/0", "B/0"]), seed=0)

    return make
