import pickle
import zipfile
from unittest import mock

import pytest

from samehand.formats.inputs.corpus import list_corpus, read_entry
from samehand.stylometry.core.errors import InputError


def works(listing):
    return [(entry.author, entry.work) for entry in listing.entries]


def test_folders_name_authors(storage, write):
    names = ["a/one.txt", "a/old/Truth.md", "b/one.txt", "b/cover.jpg", "b/.DS_Store", "README.md"]
    listing = list_corpus(storage, write(dict.fromkeys(names, "text")))
    assert works(listing) == [("a", "a/old/Truth.md"), ("a", "a/one.txt"), ("b", "b/one.txt")]
    assert listing.notes == ["1 file(s) left out, not being documents: b/cover.jpg"]
    assert listing.approximate_bytes == 12
    assert pickle.loads(pickle.dumps(listing)) == listing


def test_a_split_is_no_author(storage, write):
    root = write(dict.fromkeys(["train/a/1.txt", "test/a/1.txt", "test/b/2.txt"], "text"))
    assert [entry.author for entry in list_corpus(storage, root).entries] == ["a", "a", "b"]


def test_only_titles_that_differ_in_a_last_digit_are_merged(storage, write):
    names = ["a_tale1", "a_tale2", "a_song1", "b_Sea_1901", "b_Sea_1902", "c_1", "c_2", "loose"]
    listing = list_corpus(storage, write({f"{name}.txt": "text" for name in names}))
    expected = ["a_song1", "a_tale", "a_tale", "b_Sea_1901", "b_Sea_1902", "c_1", "c_2"]
    assert [entry.work for entry in listing.entries] == expected
    assert "a_tale1, a_tale2 count as one work" in listing.notes[0]
    assert "loose.txt" in listing.notes[1]


def test_a_manifest_gives_works_and_languages(storage, write):
    manifest = (
        "Corpus\nFile;Author;Work;Lang\nt\\1.txt;Zoë;W;Greek\nt/2.txt;Zoe\u0308;W;\ngone;B;W;"
    )
    root = write({"m.csv": manifest, "t/1.txt": "one", "t/2.txt": "two"})
    listing = list_corpus(storage, f"{root}/m.csv")
    assert works(listing) == [("B", "B/W"), ("Zoë", "Zoë/W"), ("Zoë", "Zoë/W")]
    assert list_corpus(storage, root).entries == listing.entries
    missing, first, _ = (read_entry(storage, entry) for entry in listing.entries)
    assert "gone: no such file" in missing.reason
    assert (first.document.text, first.language) == ("one", "el")


def test_an_archive_is_opened_once_for_all_its_texts(storage, write, zipped):
    texts = {f"top/{author}/{n}.txt": f"{author}{n}" for author in "ab" for n in (1, 2)}
    listing = list_corpus(storage, write({"c.zip": zipped(texts)}) + "/c.zip")
    with mock.patch("zipfile.ZipFile", wraps=zipfile.ZipFile) as opened:
        read = [read_entry(storage, entry) for entry in listing.entries]
    assert [(text.author, text.document.text) for text in read][1:3] == [("a", "a2"), ("b", "b1")]
    assert opened.call_count == 1


@pytest.mark.parametrize("names", [["x.txt", "y.txt"], ["essay_1.txt", "essay_2.txt"]])
def test_names_that_give_no_authors_get_none(storage, write, names):
    root = write(dict.fromkeys(names, "text"))
    assert works(list_corpus(storage, root, labelled=False)) == [(None, name) for name in names]


def test_one_document_of_any_format_is_an_unlabelled_corpus(storage, write):
    path = write({"a_b.docx": b"PK\x03\x04"}) + "/a_b.docx"
    assert works(list_corpus(storage, path, labelled=False)) == [(None, "a_b.docx")]


@pytest.mark.parametrize(
    "files",
    [
        {"P1/known01.txt": "k", "P1/unknown.txt": "q", "contents.json": "{}"},
        {"pairs.jsonl": '{"id": "P1", "pair": ["k", "q"]}'},
    ],
)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_problem_set_gives_its_documents(storage, write, zipped, files, is_zipped):
    files = {**files, "truth.txt": "P1 Y"}
    root = write({"set.zip": zipped(files)} if is_zipped else files)
    listing = list_corpus(storage, root, labelled=False)
    texts = [read_entry(storage, entry) for entry in listing.entries]
    assert [(text.author, text.document.text) for text in texts] == [(None, "q"), ("P1", "k")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"x.txt": "", "y.txt": ""}, "does not say who wrote"),
        ({"x.jpg": "", "y.jpg": ""}, "holds no documents"),
        ({"m.csv": "author,path\na,x\nb,x"}, "line 3: lists 'x' a second time"),
        ({"m.csv": "author,year\na,x"}, "columns author and text"),
    ],
)
def test_an_unusable_corpus_is_refused(storage, write, files, message):
    with pytest.raises(InputError, match=message):
        list_corpus(storage, write(files))


def test_an_unrelated_json_file_does_no_harm(storage, write):
    cases = '[\n{"id": "p", "known": ["a_x.txt"], "questioned": "b_y.txt"}]'
    root = write({"a_x.txt": "x", "b_y.txt": "y", "problems.json": cases})
    assert works(list_corpus(storage, root, labelled=False)) == [("a", "a_x"), ("b", "b_y")]
