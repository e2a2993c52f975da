import json
import re
from pathlib import Path

import pytest
import yaml

from samehand.pipeline.config.loading import Config, config_keys, load_config, presets
from samehand.stylometry.core.errors import InputError

HERE = Path(__file__).parents[1]
COMBINATIONS = [
    "1-3-9",
    "1-3-7-8-12",
    "1-2-3",
    "1-4-9",
    "1-3-9-11-12",
    "7-9-11",
    "3-6-7-11-12",
    "2-5-6",
    "3-7-9",
    "4-6-7",
]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="mine.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", sorted(presets()))
def test_a_preset_survives_being_written_out(name, saved):
    config = load_config(name)
    assert load_config(saved(json.dumps(config.model_dump(mode="json")))) == config


def test_a_key_left_out_has_the_default_presets_value():
    assert load_config("default") == Config()


def test_the_paper_preset_has_the_papers_settings():
    config = load_config("paper")
    assert (config.methods, config.decision, config.knn.threshold) == (("knn",), "vote", 1)
    assert config.knn.categories == ("F1", "F3", "F9")
    letters, tokens = config.knn.parameters["F3"], config.knn.parameters["F9"]
    assert (letters.n, letters.top, tokens.n, tokens.top) == (7, 100, 2, None)


@pytest.mark.parametrize("numbers", COMBINATIONS)
def test_a_combination_changes_only_the_categories(numbers):
    categories = [f"F{number}" for number in numbers.split("-")]
    assert load_config(f"paper-{numbers}") == load_config("paper", {"knn.categories": categories})


def test_set_changes_one_key_and_the_last_one_wins():
    sets = ["knn.parameters.F3.n=4", "knn.threshold=2", "knn.threshold = 1.1", "knn.k=3"]
    expected = load_config("paper").model_dump()
    expected["knn"] |= {"threshold": 1.1, "k": 3}
    expected["knn"]["parameters"]["F3"]["n"] = 4
    assert load_config("paper", sets).model_dump() == expected


@pytest.mark.parametrize(
    ("loose", "strict"),
    [
        ("knn.categories=2, 5,6", {"knn.categories": ["F2", "F5", "F6"]}),
        ("knn.categories=[f2, 5, F6]", {"knn.categories": ["F2", "F5", "F6"]}),
        ("knn.categories=4", {"knn.categories": ["F4"]}),
        ("knn.parameters.3.top=all", {"knn.parameters.F3.top": None}),
        ("knn.threshold=9e-1", {"knn.threshold": 0.9}),
        ("language=Greek", {"language": "el"}),
        ("language=no", {"language": "no"}),
    ],
)
def test_values_as_people_type_them(loose, strict):
    assert load_config("paper", loose) == load_config("paper", strict) != load_config("paper")


def test_extends_is_relative_to_the_file_and_merges_key_by_key(saved):
    saved(
        "version: '1'\nextends: paper\nknn: {k: 2, parameters: {f3: {n: 5, top: 9}}}",
        "sub/base.yaml",
    )
    path = saved("extends: sub/base.yaml\nseed: 2\nknn.threshold: 1.5\ncleaning:\n  # markup: no\n")
    expected = {"seed": 2, "knn": {"k": 2, "threshold": 1.5, "parameters.F3": {"n": 5, "top": 7}}}
    assert load_config(path, ["knn.parameters.F3.top=7"]) == load_config("paper", expected)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("knn.treshold=1", "unknown config key knn.treshold; did you mean knn.threshold?"),
        ("threshold=1", "unknown config key threshold; did you mean knn.threshold?"),
        ("knn.categories=1,3", "knn.categories: a majority vote needs an odd number, and 2 is"),
        ("knn.distances=cosine,minmax", "knn.distances: a majority vote needs an odd number"),
        ("knn.categories=1,3,13", "'F13' is not one of F1, F2"),
        ("knn.categories=1,1,3", "F1 is listed twice"),
        ("knn.parameters.F1.n=2", "F1 takes top, not n"),
        ("knn.threshold=0", "knn.threshold: Input should be greater than 0"),
        ("knn.threshold=.nan", "knn.threshold: Input should be a finite number"),
        ("knn=3", "knn is a group of keys"),
        ("language=xx", "'xx' is not a language"),
        ("seed", "expected KEY=VALUE"),
    ],
)
def test_a_wrong_override_is_named(override, message):
    with pytest.raises(InputError, match=f"^--set.*{re.escape(message)}"):
        load_config("paper", [override])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("colour: red", "unknown config key colour"),
        ("# nothing", "is empty"),
        ("extends:\nseed: 1", "`extends` takes the name of one preset or file"),
        ("- seed", "made of `key: value` lines"),
        ("seed: [1", "is not valid YAML"),
        ("version: 2\nnovel: 1", "is config format 2; upgrade"),
        ("extends: mine.yaml", "go round in a circle"),
        ("extends: papr", "papr, which is neither a file nor a preset (paper, default"),
        ("decision: vote", "decision: vote takes methods"),
    ],
)
def test_a_wrong_file_is_named(saved, text, message):
    with pytest.raises(InputError, match=f"mine.yaml.*{re.escape(message)}"):
        load_config(saved(text))


def flattened(values, prefix=""):
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def test_a_stored_config_of_format_1_opens_with_every_value():
    path = HERE / "stored" / "config-1.yaml"
    stored = dict(flattened(yaml.safe_load(path.read_text("utf-8"))))
    loaded = dict(flattened(load_config(path).model_dump(mode="json")))
    assert {key: loaded[key] for key in stored} == stored


def test_the_manual_lists_every_key_and_no_other_with_its_default():
    page = (HERE.parents[1] / "docs" / "config.md").read_text("utf-8").partition("\n## Keys")[2]
    rows = re.findall(r"^\| `([\w.]+)` \| `(.*?)` \|", page, re.MULTILINE)
    keys = {"version", *config_keys(Config)}
    assert {key for key, _ in rows} == keys
    assert load_config({}, [f"{key}={default}" for key, default in rows]) == Config()


def test_a_stored_config_keeps_a_language_code_that_can_no_longer_be_typed():
    stored = {**Config().model_dump(mode="json"), "language": "xx"}
    assert load_config(load_config(stored), {"seed": 1}).language == "xx"
    with pytest.raises(InputError, match="not a language"):
        load_config(stored, {"language": "xx"})
