import pytest

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.evaluation.problems import ProblemBuilder, split_authors


def work(author, title, words, front=""):
    """Every word says where it is from."""
    text = front + " ".join(f"{author}/{title}/{number}" for number in range(words))
    return CorpusText(author, f"{author}/{title}", Document(f"{author}/{title}.txt", text))


def corpus(authors="abcd", works=3, words=600, front=""):
    return [work(author, title, words, front) for author in authors for title in range(works)]


def build(texts, count, known=2, words=50, seed=0):
    builder = ProblemBuilder(texts, known=known, words=words, seed=seed)
    return list(builder.build(count)), builder


def works_in(*documents):
    return {word.rpartition("/")[0] for document in documents for word in document.text.split()}


@pytest.mark.parametrize("count", [20, 200])
def test_problems_are_balanced_truthful_and_from_different_works(count):
    built, _ = build(corpus(), count)
    assert sum(each.same for each in built) == count / 2
    assert len({each.problem.id for each in built}) == count
    for each in built:
        known, questioned = works_in(*each.problem.known), works_in(each.problem.questioned)
        assert (known, questioned) == (set(each.known_works), set(each.questioned_works))
        assert not known & questioned
        assert {name[0] for name in known} == {each.known_author}
        assert {name[0] for name in questioned} == {each.questioned_author}
        assert each.same == (each.known_author == each.questioned_author)
        assert [len(document.text.split()) for document in each.problem.documents] == [50] * 3


def test_the_known_texts_do_not_betray_the_answer():
    built, _ = build(corpus(words=3000), 20, known=3)
    assert {len(each.known_works) for each in built} == {2}


@pytest.mark.parametrize(("count", "overlaps"), [(30, False), (60, True)])
def test_passages_overlap_only_when_the_corpus_runs_out(count, overlaps):
    built, builder = build(corpus(), count)
    words = [word for each in built for d in each.problem.documents for word in d.text.split()]
    assert (len(set(words)) < len(words)) == bool(builder.overlapping) == overlaps


def test_the_seed_decides_and_the_order_of_files_does_not():
    assert build(corpus(), 10)[0] == build(corpus()[::-1], 10)[0] != build(corpus(), 10, seed=1)[0]


def test_front_matter_is_skipped():
    built, _ = build(corpus(words=100, front="A TITLE\n\nby Somebody\n\n"), 40, words=100)
    assert not any("Somebody" in d.text for each in built for d in each.problem.documents)


def test_short_works_are_joined_but_never_on_both_sides():
    for each in build(corpus(works=12, words=30), 10)[0]:
        assert len(works_in(each.problem.questioned)) == 2
        assert not works_in(each.problem.questioned) & works_in(*each.problem.known)


def test_a_script_without_spaces_has_three_characters_for_two_words():
    def chinese(author, title):
        text = "".join(chr(0x4E00 + 1000 * ord(author) % 9000 + title + n) for n in range(400))
        return CorpusText(author, f"{author}{title}", Document("", text))

    built, _ = build([chinese(author, title) for author in "ab" for title in (0, 1)], 2)
    assert {len(d.text) for each in built for d in each.problem.documents} == {74, 75}


COPY = CorpusText("a", "a/copy", work("a", 0, 600).document)


@pytest.mark.parametrize(
    "texts",
    [[], corpus("a"), corpus(works=1), corpus(words=10), [*corpus(works=1), COPY]],
    ids=["nothing", "one author", "one work each", "short", "a copy is no second work"],
)
def test_too_little_text_is_refused(texts):
    with pytest.raises(InputError, match="too little text"):
        build(texts, 2)


def test_a_split_shares_no_author():
    train, test = split_authors(corpus("abcdefghij"), 0.3, 0)
    trained, tested = ({text.author for text in side} for side in (train, test))
    assert (len(trained), len(tested), len(trained | tested)) == (7, 3, 10)
    with pytest.raises(InputError, match="at least four authors"):
        split_authors(corpus("abc"), 0.5, 0)


def test_each_side_of_a_split_can_give_same_author_problems():
    for seed in range(12):
        for side in split_authors(corpus("ab") + corpus("cdef", works=1), 0.5, seed):
            assert any(each.same for each in build(side, 2)[0])
