import numpy as np
import pytest

from samehand.formats.inputs import feature_table
from samehand.formats.inputs.feature_table import is_feature_table, read_feature_table
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.study.table import FeatureTable

ARFF = """% Rates per 1,000 words
@relation rates
@attribute the numeric
@attribute\t'of'\tinteger
@attribute work string
@attribute who {Ash, Elm}
@data
61.5, 1200.25, dawn, Ash
{0 7, 2 rain, 3 Elm}
"""


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return LocalStorage(), str(tmp_path / name)

    return save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "author,work,the,of\nAsh,dawn,61.5,1200.25\nElm,rain,7,0\n"),
        (
            "t.csv",
            "Rates;;\r\n\r\nthe;of;Title;Author\r\n61,5;1.200,25;dawn;Ash\r\n7;0;rain;Elm\r\n",
        ),
        ("t.csv", ',class,work,the,of,\n0,Ash,dawn,6150%,"1,200.25",\n1,Elm,rain,7e0,0,\n,,,,,\n'),
        (
            "t.tsv",
            "author\twork\tthe\tof\nAsh\tdawn\t61.5\t1 200.25\nElm\train\t7\t0".encode("utf-16"),
        ),
        ("t.arff", ARFF),
    ],
)
def test_reads_one_table_however_it_was_saved(saved, name, content):
    table, source = feature_table.read_feature_table(*saved(content, name))
    assert table.features == ("the", "of")
    assert table.values.tolist() == [[61.5, 1200.25], [7, 0]]
    assert table.works_by_author() == {"Ash": ["Ash/dawn"], "Elm": ["Elm/rain"]}
    assert source.notes == ()


def test_numbering_and_text_columns_are_left_out_with_a_note(saved):
    content = 'id;author;genre;",";no\n1;Ash;essay;3;4\n'
    table, source = feature_table.read_feature_table(*saved(content))
    assert table.features == (",", "no")
    assert not table.names_works
    assert source.notes[0].endswith("not used as features: id, genre")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "the,of\n1,2\n", "has no author column"),
        ("t.csv", "author,the\n", "has no rows"),
        ("t.csv", "author,genre\nAsh,essay\n", "no column of numbers"),
        ("t.csv", "author,the,the\nAsh,1,2\n", "two columns named 'the'"),
        ("t.csv", "author,the\nAsh,1\nElm,\n", "line 3: 'the' has no value"),
        ("t.csv", "author,the\nAsh,1\nElm,1o\n", "line 3: 'the' holds '1o'"),
        ("t.csv", "author,the\nAsh,1e999\n", "line 2: 'the' holds '1e999'"),
        ("t.csv", "author,the\n,1\n", "line 2: has no author"),
        ("t.csv", "author,the\nAsh,1,5\n", "line 2: has more cells"),
        ("t.csv", "author;the\nAsh;1,200\n", "decimals or thousands"),
        ("t.csv", "author;the\nAsh;1,5\nElm;1.5\n", "line 3: 'the' holds '1.5'"),
        ("t.arff", ARFF.replace("61.5", "?"), "data row 1: 'the' has no value"),
        ("t.arff", ARFF.replace("dawn, Ash", "dawn, Oak"), "not valid ARFF.*Oak"),
        ("t.arff", ARFF.replace("dawn, Ash", "5%"), "not valid ARFF.*line 8"),
        ("t.arff", "author,the\n", "not valid ARFF"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        feature_table.read_feature_table(*saved(content, name))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("author,the\nAsh,1\n", True),
        ("author,path,year\nAsh,dawn.txt,1901\n", False),
        ("author,file,a,b,c,d,e\nAsh,dawn.txt,1,2,3,4,5\n", True),
    ],
)
def test_a_manifest_is_not_a_feature_table(saved, content, expected):
    assert feature_table.is_feature_table(*saved(content)) is expected


@pytest.mark.parametrize("extension", ["csv", "arff"])
def test_what_is_written_reads_back(saved, extension):
    authors = np.array(["O'Ash, J.", "Ölm"])
    values = np.array([[0.1, 1e-7, 2], [1 / 3, 5, 0]])
    table = FeatureTable(("don't", "[full stop]", "και"), values, authors, np.array(["a", "b"]))
    written = getattr(feature_table, f"as_{extension}")(table)
    read, _ = feature_table.read_feature_table(*saved(written, f"t.{extension}"))
    assert (read.features, read.authors.tolist()) == (table.features, authors.tolist())
    assert read.values.tolist() == values.tolist()


def test_a_test_table_is_put_in_the_training_tables_order(saved):
    table, _ = feature_table.read_feature_table(*saved("author,of,the\nAsh,1,2\n"))
    assert feature_table.with_column_order(["the", "of"], table, "t").values.tolist() == [[2, 1]]
    with pytest.raises(InputError, match="lacks the training table's columns and"):
        feature_table.with_column_order(["and"], table, "t")


def test_spellings_of_one_name_are_merged_with_a_note(saved):
    content = "author,work,the\nASH,dawn,1\nAsh,Dawn.,2\nAsh,dawn,3\n"
    table, source = feature_table.read_feature_table(*saved(content))
    assert table.works_by_author() == {"Ash": ["Ash/dawn"]}
    assert source.notes[0].endswith("read 'ASH' as 'Ash'")


@pytest.mark.parametrize(("cell", "features"), [("0.4", ("work", "the")), ("4", ("the",))])
def test_a_column_of_rates_named_work_is_a_feature(saved, cell, features):
    table, _ = feature_table.read_feature_table(*saved(f"author,work,the\nAsh,{cell},1\n"))
    assert table.features == features


def test_no_name_is_written_as_a_formula_and_each_reads_back(saved):
    authors, works = np.array(["=Ash", "'t Elm"]), np.array(["=Ash/dawn", "'t Elm/rain"])
    table = FeatureTable(("+of", "the"), np.array([[-1.5, 2], [3, 4]]), authors, works)
    written = feature_table.as_csv(table)
    assert written.splitlines()[:2] == [b"author,work,'+of,the", b"'=Ash,'=Ash/dawn,-1.5,2.0"]
    read, _ = feature_table.read_feature_table(*saved(written))
    assert read.features == table.features
    assert (read.authors.tolist(), read.works.tolist()) == (authors.tolist(), works.tolist())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "author," + ",".join(f"f{n}" for n in range(2000)) + "\na,1" * 2000),
        ("t.arff", "@relation r\n" + "@attribute a numeric\n" * 2000 + "@data" + "\n{}" * 2000),
    ],
    ids=["csv", "arff"],
)
def test_a_small_file_cannot_imply_a_huge_table(storage, write, name, text):
    with pytest.raises(InputError, match="cells unwritten"):
        read_feature_table(storage, write({name: text}) + f"/{name}")


def test_a_wide_table_with_the_feature_text_is_a_feature_table(storage, write):
    text = "author,text," + ",".join(f"f{n}" for n in range(3000)) + "\na" + ",1" * 3001
    assert is_feature_table(storage, write({"t.csv": text}) + "/t.csv")
