from samehand.stylometry.evaluation.folds import splits_by_author


def test_each_problem_is_tried_once_by_a_model_that_met_neither_author():
    pairs = [(str(one), str(other)) for one in range(12) for other in range(12)]
    folds, splits = splits_by_author(pairs, 0)
    assert folds == 5
    assert sorted(number for _, tried in splits for number in tried) == list(range(len(pairs)))
    for learnt_from, tried in splits:
        met = {author for number in learnt_from for author in pairs[number]}
        assert len(met) >= 6
        assert not met & {author for number in tried for author in pairs[number]}


def test_three_authors_are_too_few():
    assert splits_by_author([("a", "b"), ("b", "c")], 0) == (0, [])
