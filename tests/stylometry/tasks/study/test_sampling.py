from collections import Counter

from samehand.stylometry.tasks.study.groups import balanced_rows, grouped_folds, random_folds


def test_balancing_draws_from_an_authors_works_in_turn(make_table):
    table = make_table({"A/long": 50, "A/middle": 20, "A/short": 2, "B/only": 12})
    rows = balanced_rows(table, seed=1)
    assert len(set(rows)) == len(rows)
    assert Counter(table.works[rows]) == {"A/long": 5, "A/middle": 5, "A/short": 2, "B/only": 12}


def test_grouped_folds_keep_works_whole_and_train_on_balanced_rows(make_table):
    table = make_table({"A/1": 9, "A/2": 3, "A/3": 4, "A/4": 2, "B/1": 4, "B/2": 6, "B/3": 8})
    folds = grouped_folds(table, 10, seed=0)
    assert len(folds) == 3
    assert sorted(row for _, test in folds for row in test) == list(range(len(table)))
    for training, test in folds:
        assert set(table.works[training]).isdisjoint(table.works[test])
        assert set(table.authors[test]) == {"A", "B"}
        assert sum(table.authors[training] == "A") * 2 == len(training)


def test_an_author_with_one_work_allows_no_grouped_folds(make_table):
    assert grouped_folds(make_table({"A/1": 5, "A/2": 5, "B/1": 10}), 10, seed=0) == []


def test_there_are_no_more_folds_than_rows_of_an_author(make_table):
    assert len(random_folds(make_table({"A/1": 4, "B/1": 4}), 10, seed=0)) == 4
