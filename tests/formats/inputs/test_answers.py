import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from samehand.formats.inputs.truth import read_answers
from samehand.formats.outputs.results import answer_files
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        "plan N 0.75\nb 0.5\n12 1e-1\n",
        "plan N Y 0.75\r\nb - 0.9\r\n12 N 0.1\r\n",
        "plan N,0.75\nb,.5\n12,0.1\n",
        "plan N;0,75\nb;0,5\n12;0,1\n",
        "id;verdict;score\nplan N;same;75%\nb;undecided;0,5\n12;different;0,1\n",
        '{"id": "plan N", "value": 0.75}\n{"id": "b", "value": [0.5]}\n{"id": 12, "score": 0.1}',
    ],
)
def test_each_form_gives_the_same_scores(storage, write, content):
    answers = read_answers(storage, write({"a": content}) + "/a")
    assert answers == {"plan N": 0.75, "b": 0.5, "12": 0.1}


def test_the_letter_decides_the_side_and_the_score_the_order(storage, write):
    path = write({"a": "a N\nb N 0.6\nc N 0.9\nd -\ne Y 0.1\nf Y 0.5\ng y"}) + "/a"
    scores = list(read_answers(storage, path).values())
    assert scores == sorted(set(scores))
    assert (scores[0], scores[3], scores[6]) == (0, 0.5, 1)


def test_a_guard_against_formulas_is_no_part_of_the_id(storage, write):
    assert read_answers(storage, write({"v.csv": "id,score\n'=a,1"}) + "/v.csv") == {"=a": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 0.2\na 0.2", "line 2: 'a' is answered twice"),
        ("a 1.2", "line 1: '1.2' is no score"),
        ('{"id": "a", "value": NaN}', "'nan' is no score"),
        ("a 0.2\nb", "line 2: cannot read 'b'"),
    ],
)
def test_a_fault_is_named(storage, write, content, message):
    with pytest.raises(InputError, match=message):
        read_answers(storage, write({"a": content}) + "/a")


IDS = st.lists(
    st.sampled_from([*'a \n\r\t\0\x1b\u2028\\",;#N-1{', "é", "sep="]), min_size=1, max_size=5
)


@given(st.sets(IDS.map("".join), min_size=1, max_size=4))
@example({"a b", "a\nb", "a\\nb", '"a\\nb"', "a  b"})
@example({"x N"})
def test_any_ids_get_a_line_each_and_are_read_back(tmp_path_factory, ids):
    scores = dict.fromkeys(sorted(ids), 0.75)
    files = answer_files(list(scores.items()), pan13=True)
    for name in ("answers.txt", "answers-pan13.txt"):
        lines = files[name].decode().splitlines()
        assert len(set(lines)) == len(ids) and all(map(str.isprintable, lines))
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(files[name])
        assert read_answers(LocalStorage(), str(path)) == scores


def test_an_ordinary_id_is_written_as_it_is():
    assert answer_files([("Zoë/essay 1", 0.5)])["answers.txt"].decode() == "Zoë/essay 1 0.500000\n"
