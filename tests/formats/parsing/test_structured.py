import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.parsing.structured import load_json, load_yaml
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("aé :\"'#\n", max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc", max_size=2), inner),
    max_leaves=8,
)
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_how_a_file_was_saved_does_not_matter(encoding, line_end):
    words = "the café that stands by the river, où l'été est très doux"
    for load, text in (
        (load_yaml, f"a:\n\xa0\xa0b:\xa0{words}\n"),
        (load_json, f'{{"a":\n{{"b": "{words}"}}}}'),
    ):
        data = text.replace("\n", line_end).encode(encoding)
        assert load(data, "c") == {"a": {"b": words}}


def test_a_merged_key_may_be_overridden():
    loaded = load_yaml(b"a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  x: 3\n", "c")
    assert loaded["b"] == {"x": 3, "y": 2}


@pytest.mark.parametrize(
    ("load", "text", "message"),
    [
        (load_yaml, "a: 1\nb:\n  a: 2\na: 3\n", "the key 'a' is given twice"),
        (load_yaml, "a:\n\tb: 1\n", "line 2: .*not tabs"),
        (load_yaml, "[" * 65 + "]" * 65, "nests more than 64"),
        (load_yaml, "[" * 100_000, "nest"),
        (load_yaml, LAUGHS, "expands to over"),
        (load_yaml, "&a [*a]", "nests more than 64"),
        (load_yaml, "a: !!python/name:len ''", "line 1: is not valid YAML"),
        (load_yaml, "a: 2024-13-45", "is not valid YAML"),
        (load_yaml, "#" * (limits.YAML_BYTES + 1), "over the limit of 2 MB"),
        (load_json, '{"a": {"a": "{"},\n"a": 2}', "the key 'a' is given twice"),
        (load_json, '{\n"a": 1,\n}', "is not valid JSON"),
        (load_json, "[" * 65 + "]" * 65, "nests more than 64"),
        (load_json, "[" * 100_000, "nests more than 64"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_a_fault_is_named(load, text, message):
    with pytest.raises(InputError, match=f"^c.*{message}"):
        load(text.encode(), "c")


@given(VALUES)
def test_what_the_libraries_write_is_read_back(value):
    assert load_json(json.dumps(value).encode(), "c") == value
    assert load_yaml(yaml.safe_dump(value).encode(), "c") == value


@given(st.binary(max_size=40) | st.text('[]{}:,&*!|>-?"a1 \n', max_size=30).map(str.encode))
def test_anything_gives_a_value_or_one_line(data):
    for load in (load_json, load_yaml):
        try:
            load(data, "c")
        except InputError as error:
            assert str(error).startswith("c") and "\n" not in str(error)
