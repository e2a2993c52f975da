import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.formats.inputs.problem_sets import read_labels, read_problems, survey, text_tables
from samehand.formats.parsing.rows import Span
from samehand.formats.storage import limits
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError

LINES = '{"id": "a", "pair": ["le café est fermé", "x\\r\\ny"]}\n\n{"pair": ["k", "q"], "id": 7}\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_how_the_file_was_saved_does_not_matter(read, write, encoding, line_end):
    if (encoding, line_end) == ("cp1252", "\r"):
        encoding = "mac-roman"  # The programs that end lines so are the Mac's.
    root = write({"pairs.jsonl": LINES.replace("\n", line_end).encode(encoding)})
    assert read(root) == {"a": ["le café est fermé", "x\ny"], "7": ["k", "q"]}


def test_bad_lines_and_repeated_ids_are_rejected_once_each(read, write, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 100)
    lines = [
        '{"id": "twice", "pair": ["a", "b"]}',
        '{"id": "cut", "pair": ["a',
        "not json",
        '{"id": "one", "pair": ["a"]}',
        json.dumps({"id": "long", "pair": ["a" * 200, "b"]}),
        '{"id": "twice", "pair": ["c", "d"]}',
        '{"id": "fine", "pair": ["\\ud83d", "b"]}',
    ]
    found = read(write({"p.jsonl": "\n".join(lines)}) + "/p.jsonl")
    assert found.pop("fine") == ["\ufffd", "b"]
    causes = {
        "twice": "line 1: duplicate id",
        "cut": "line 2: is not valid JSON",
        "p.jsonl:3": "line 3: is not valid JSON",
        "one": "a list of two texts",
        "long": "over the limit",
    }
    assert {id: causes[id] in reason for id, reason in found.items()} == dict.fromkeys(causes, True)


def test_each_file_finds_the_truth_named_after_it(storage, write, zipped):
    pair = '{"id": "a", "pair": ["k", "q"]}'
    files = {
        "small.jsonl": pair,
        "small-truth.jsonl": '{"id": "a", "same": true}',
        "large.jsonl": pair,
        "large-truth.jsonl": '{"id": "a", "same": false}',
    }
    root = write({**files, "all.zip": zipped(files)})
    assert read_labels(storage, survey(storage, f"{root}/small.jsonl")) == {"a": True}
    both = survey(storage, f"{root}/all.zip")
    labels = read_labels(storage, both)
    assert labels == {"small.jsonl/a": True, "large.jsonl/a": False}
    assert {problem.id for problem in read_problems(storage, both)} == set(labels)


def test_one_json_array_is_refused_with_what_to_do(storage, write):
    with pytest.raises(InputError, match="one JSON object a line"):
        survey(storage, write({"pairs.json": '[{"id": "a", "pair": ["k", "q"]}]'}))


@given(st.lists(st.binary(max_size=20) | st.just(b'{"id": "a", "pair": []}')), st.integers(1, 60))
def test_any_split_into_ranges_finds_the_same_lines(tmp_path_factory, lines, step):
    path = tmp_path_factory.getbasetemp() / "arbitrary.jsonl"
    size = path.write_bytes(b"\n".join([b'{"id": "first", "pair": ["k", "q"]}', *lines]))
    storage, name = LocalStorage(), str(path)
    table = text_tables.describe_table(storage, name)
    spans = [Span(table, start, start + step) for start in range(0, size, step)]
    split = list(
        text_tables.locations(text_tables.index_span(storage, span) for span in reversed(spans))
    )
    assert split == list(text_tables.locations([text_tables.index_span(storage, Span(table))]))
    ids = [each.id for each in read_problems(storage, survey(storage, name))]
    assert sorted(ids) == sorted({reference.id for reference in split})


KNOWN, OTHER, QUESTIONED = 'It\'s "one", I said.', "Two lines,\nand no more", "Who wrote all this?"
SHAPES = {
    "list": [{"id": "p", "known": [KNOWN, OTHER], "questioned": QUESTIONED, "same": True}],
    "numbered": [{"ID": "p", "known1": KNOWN, "known2": OTHER, "unknown": QUESTIONED, "label": 1}],
    "long": [
        {"id": "p", "role": role, "text": text, "truth": "Y"}
        for role, text in [("known", KNOWN), ("questioned", QUESTIONED), ("Known", OTHER)]
    ],
}


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_table_of_texts_gives_problems_and_truth(storage, read, write, table, kind, shape):
    root = write({f"t.{kind}": table(SHAPES[shape], kind)})
    for path in (root, f"{root}/t.{kind}"):
        assert read(path) == {"p": [KNOWN, OTHER, QUESTIONED]}
        assert read_labels(storage, survey(storage, path)) == {"p": True}
    texts = read_corpus(storage, list_corpus(storage, root, labelled=False))
    expected = {("p", KNOWN), ("p", OTHER), (None, QUESTIONED)}
    assert {(text.author, text.document.text) for text in texts} == expected


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_rows_without_ids_are_numbered_and_bad_rows_rejected(read, write, table, kind):
    pairs = [(KNOWN, QUESTIONED), (None, QUESTIONED), (KNOWN, None)]
    records = [{"text1": known, "text2": questioned} for known, questioned in pairs]
    found = read(write({f"t.{kind}": table(records, kind)}))
    assert all(id.startswith(f"t.{kind}:") for id in found)
    sound, no_known, no_questioned = found.values()
    assert sound == [KNOWN, QUESTIONED]
    assert "has no known text" in no_known and "has 0 questioned texts" in no_questioned


def test_paths_with_spaces_still_make_a_manifest(read, write):
    files = {
        "m.csv": "id,known,questioned\np,my first essay,a letter to you",
        "my first essay": "k",
    }
    assert read(write({**files, "a letter to you": "q"}) + "/m.csv") == {"p": ["k", "q"]}


def test_a_problem_of_too_many_documents_is_rejected(read, write, monkeypatch):
    monkeypatch.setattr(limits, "PROBLEM_DOCUMENTS", 3)
    row = json.dumps({"id": "row", "known": ["k"] * 4, "questioned": "q"})
    manifest = "id,known,questioned\nfiles,k.txt|k.txt|k.txt,k.txt"
    found = read(write({"t.jsonl": row, "m.csv": manifest, "k.txt": "k"}))
    assert ["over 3 documents" in found[id] for id in ("row", "files")] == [True, True]


def test_a_small_parquet_file_cannot_hold_an_endless_list(storage, write, table):
    data = table([{"known": [""] * 300_000, "questioned": "q"}], "parquet")
    with pytest.raises(InputError, match="next to nothing"):
        survey(storage, write({"t.parquet": data}))
