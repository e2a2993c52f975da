from samehand.stylometry.evaluation.folds import grouped_folds, linked_groups


def test_problems_are_linked_through_others():
    assert linked_groups(["ab", "cd", "x", "bc", ""]) == [[0, 1, 3], [2], [4]]


def test_folds_share_no_text_and_are_seeded():
    texts = [{("known", number // 2), number} for number in range(40)]
    truth = [number % 2 == 0 for number in range(40)]
    folds = grouped_folds(texts, truth, 5, 0)
    assert sorted(index for fold in folds for index in fold) == list(range(40))
    assert [len(fold) for fold in folds] == [8] * 5
    used = [set().union(*(texts[index] for index in fold)) for fold in folds]
    assert sum(map(len, used)) == len(set().union(*used))
    assert folds == grouped_folds(texts, truth, 5, 0) != grouped_folds(texts, truth, 5, 1)


def test_there_are_no_more_folds_than_groups():
    assert len(grouped_folds("aabb", [True, False] * 2, 5, 0)) == 2


def test_unsound_folds_are_refused():
    assert grouped_folds([], [], 5, 0) is None
    assert grouped_folds("a" * 18 + "bb", [True, False] * 10, 5, 0) is None
    # Either fold would be judged by a model that saw one class.
    assert grouped_folds("aabb", [True, True, False, False], 2, 0) is None
