import pickle

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.inputs.corpus import list_corpus, read_corpus, read_entry
from samehand.formats.inputs.feature_table import is_feature_table
from samehand.formats.inputs.problem_sets import survey
from samehand.formats.inputs.problem_sets.inventory import NoProblemsError
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError

KINDS = ["jsonl", "csv", "parquet"]
FRENCH = 'Elle a dit : "Le café est fermé, déjà ;\n\nnous irons à côté, près de la fenêtre."'
RECORDS = [
    {"Author": "Zoé", "topic": "t", "genre": "blog", "Language": "French", "text": FRENCH},
    {"Author": "ash", "topic": None, "genre": None, "Language": None, "text": "# One, two"},
]
EXPECTED = [("Zoé", "fr", FRENCH), ("ash", None, "# One, two")]


def texts(path, storage=None, **options):
    storage = storage or LocalStorage()
    read = read_corpus(storage, list_corpus(storage, str(path), **options))
    return [(text.author, text.language, text.document.text) for text in read]


@pytest.mark.parametrize("kind", [*KINDS, "xlsx"])
def test_a_table_gives_its_texts_alone_zipped_or_in_a_folder(storage, write, zipped, table, kind):
    data = table(RECORDS, kind)
    root = write({f"in/t.{kind}": data, "in/README.md": "x", "t.zip": zipped({f"t.{kind}": data})})
    for path in (f"in/t.{kind}", "in", "t.zip"):
        assert texts(f"{root}/{path}") == texts(f"{root}/{path}", labelled=False) == EXPECTED
    listing = list_corpus(storage, f"{root}/in")
    assert [entry.genre for entry in listing.entries] == ["blog", None]
    assert len({entry.work for entry in listing.entries}) == 2
    assert (listing.notes, pickle.loads(pickle.dumps(listing))) == ([], listing)
    assert not is_feature_table(storage, f"{root}/in/t.{kind}")
    with pytest.raises(NoProblemsError):
        survey(storage, f"{root}/in/t.{kind}")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_how_a_sheet_was_saved_does_not_matter(write, table, encoding, separator, line_end):
    if (encoding, line_end) == ("cp1252", "\r"):
        encoding = "mac-roman"
    text = table(RECORDS, "csv", delimiter=separator, lineterminator="\n").decode()
    saved = f"Essays\n\n{text}\n{separator * 4}\n".replace("\n", line_end).encode(encoding)
    assert texts(write({"t.csv": saved})) == EXPECTED


@pytest.mark.parametrize("kind", KINDS)
def test_works_and_numbered_authors(storage, write, table, kind):
    records = [{"author": n, "work": "sea", "text": "x " * 100_000} for n in (7, 7, 8)]
    listing = list_corpus(storage, write({f"t.{kind}": table(records, kind)}))
    assert [entry.work for entry in listing.entries] == ["7/sea", "7/sea", "8/sea"]
    assert len(read_entry(storage, listing.entries[0]).document.text.split()) == 100_000


@pytest.mark.parametrize("kind", KINDS)
def test_a_row_without_an_author_or_a_text_is_named(storage, write, table, kind):
    records = [{"author": a, "text": t} for a, t in [("a", "x"), (None, "y"), ("b", None)]]
    listing = list_corpus(storage, write({f"t.{kind}": table(records, kind)}))
    second = 3 if kind == "csv" else 2
    assert listing.notes == [f"1 row(s) left out for lack of an author: t.{kind}:{second}"]
    assert f" {second + 1}: has no text" in read_entry(storage, listing.entries[1]).reason


def test_a_broken_line_is_named_and_the_rest_is_read(storage, write):
    root = write({"t.jsonl": '{"author": "a", "te\n[1]\n{"x": 1}\n{"author": "b", "text": "y"}'})
    assert texts(root) == [("b", None, "y")]
    assert all(f"line {n}:" in list_corpus(storage, root).notes[0] for n in (1, 2, 3))


def test_shards_are_one_corpus(storage, write, table):
    shards = {
        f"p{n}.parquet": table([{"id": 1, "author": "a", "text": "x"}], "parquet") for n in "01"
    }
    listing = list_corpus(storage, write({**shards, "_SUCCESS": "", "notes.txt": "n"}))
    assert [entry.id for entry in listing.entries] == ["p0.parquet:1", "p1.parquet:1"]
    assert listing.notes == ["1 file(s) left out, not being tables of texts: notes.txt"]


def test_a_table_that_describes_files_is_no_table_of_texts(storage, write):
    files = {"m.csv": "author,path,text\na,a.txt,An abstract", "a.txt": "one"}
    assert texts(write(files)) == [("a", None, "one")]
    assert is_feature_table(storage, write({"f.csv": "author,the,text\na,1.5,0.2"}) + "/f.csv")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'author,text\na,"never closed\nb,x', "line 2: the row's end cannot be told"),
        ("t.csv", 'author,text\na,"Hello," she said', "line 2: the row's end cannot be told"),
        ("t.csv", "author,text\na,one, two", "line 2: has more cells"),
        ("t.csv", "author,text,text\na,x,y", "two columns named 'text'"),
        ("t.csv", "author,text\na,t.csv", "holds the names of files"),
        ("t.csv", "title,text\na,x", "add the column author"),
        ("t.jsonl", '{"author": "a", "words": "x"}', "has no column of texts"),
        ("t.json", '[{"author": "a", "text": "x"}]', "one JSON object a line"),
        ("t.parquet", "PAR1 cut short", "is not a whole Parquet file"),
        ("t.csv", "author,text\n" + "\n" * 250_000, "over 200,000 rows"),
    ],
    ids=lambda value: value[:25],
)
def test_an_unusable_table_is_refused(storage, write, name, content, message):
    with pytest.raises(InputError, match=message):
        list_corpus(storage, write({name: content}) + f"/{name}")


@pytest.mark.parametrize("is_categorical", [False, True])
@pytest.mark.parametrize(
    ("text", "rows", "message"),
    [("x", 300_000, "200,000 rows"), ("x" * 10**5, 3000, "200 times")],
    ids=["rows", "bytes"],
)
def test_a_small_parquet_file_cannot_unfold(storage, tmp_path, text, rows, message, is_categorical):
    column = pa.DictionaryArray.from_arrays(pa.repeat(0, rows), [text])
    pq.write_table(pa.table({"text": column}), tmp_path / "t.parquet", store_schema=is_categorical)
    with pytest.raises(InputError, match=message):
        list_corpus(storage, str(tmp_path), labelled=False)


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_is_split_into_batches(storage, write, table, kind):
    records = [{"author": f"a{n % 7}", "text": "text " * 30 + str(n)} for n in range(300)]
    options = {"row_group_size": 100} if kind == "parquet" else {}
    listing = list_corpus(storage, write({f"t.{kind}": table(records, kind, **options)}))
    batches = list(listing.batches(storage))
    assert len(batches) >= 24
    read = [read_entry(storage, entry) for batch in reversed(batches) for entry in batch]
    assert sorted(text.document.text for text in read) == sorted(each["text"] for each in records)


CELLS = st.text('aé,;"|\t\n \\{\u2028', max_size=12).map("x{}x".format)


@given(st.lists(CELLS, min_size=1, max_size=4), st.sampled_from(KINDS))
def test_any_text_is_read_back(tmp_path_factory, table, cells, kind):
    path = tmp_path_factory.getbasetemp() / f"any.{kind}"
    path.write_bytes(table([{"author": "a", "text": cell} for cell in cells], kind))
    assert [text for _, _, text in texts(path)] == cells


@given(
    st.sampled_from(KINDS), st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=2)), max_size=3)
)
def test_a_damaged_table_gives_texts_or_a_named_fault(tmp_path_factory, table, kind, damage):
    data = bytearray(table(RECORDS, kind))
    for share, other in damage:
        data[int(share * len(data)) : int(share * len(data)) + 1] = other
    path = tmp_path_factory.getbasetemp() / f"damaged.{kind}"
    path.write_bytes(data)
    try:
        read = list(read_corpus(LocalStorage(), list_corpus(LocalStorage(), str(path))))
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert all(hasattr(each, "document") or str(path) in each.reason for each in read)


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_a_pasted_table_loses_its_fence_and_comments(storage, write, table, kind):
    text = table(RECORDS, kind).decode().replace("}\n", "},\n")
    root = write({f"t.{kind}": f"```{kind}\n# Essays\n{text}```\n"})
    assert (texts(root), list_corpus(storage, root).notes) == (EXPECTED, [])


def test_authors_spelled_almost_alike_get_a_note(storage, write):
    listing = list_corpus(storage, write({"t.csv": "author,text\nAsh,x\nash.,y\nＡｓｈ,z"}))
    assert listing.notes == ["Ash and ash. and Ａｓｈ count as different authors"]
