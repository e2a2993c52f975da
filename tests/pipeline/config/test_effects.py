import json
import shutil
from pathlib import Path

import pytest

from samehand.pipeline import Execution, attribute, verify_corpus
from samehand.pipeline.cli.main import main

STORED = Path(__file__).parents[1] / "stored"
ATTRIBUTE = "attribute --candidates corpus --questioned set/EN001/unknown.txt --out out"
CASE = "verify --known set/EN001/known01.txt --questioned set/EN001/unknown.txt"


@pytest.fixture(autouse=True)
def inputs(writers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    writers.pan_folder(tmp_path / "set", 2, words=60)
    writers.corpus_folder(tmp_path / "corpus", 2, words=200)


@pytest.mark.parametrize(
    ("command", "named"),
    [
        (f"{ATTRIBUTE} --set methods=delta", "methods"),
        (f"{ATTRIBUTE} --reference none --set reference.size=50", "reference.size"),
        (f"{ATTRIBUTE} --open-set --set output.formats=parquet", "output.formats"),
        (f"{CASE} --set output.pan13=true", "output.pan13"),
        (f"{CASE} --set reference.minimum=5", "reference.minimum"),
        ("verify set --out out --set knn.threshold=1.1", "knn.threshold"),
        ("verify set --out out --set knn={'threshold':2}", "knn"),
        ("verify set --out out --set alerts.max_flipped=1", "alerts.max_flipped"),
        ("verify set --out out --config paper --set undecided_below=1", "undecided_below"),
        (
            f"verify set --out out --model {STORED}/model-1 --set reference.size=50",
            "reference.size",
        ),
        ("reevaluate set --state out --config paper --set families=grammar", "families"),
        ("fit set --out out --config paper --set decision=vote", "decision"),
        ("tune set --out out --set reference.size=50", "reference.size"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(command, named, capsys):
    assert main(command.split()) == 2
    assert named in (error := capsys.readouterr().err) and "would have no effect" in error
    assert not Path("out").exists()


def unused():
    return json.loads(Path("out/run.json").read_text())["unused_settings"]


def test_a_stored_config_serves_any_command_and_its_idle_keys_are_named(caplog):
    options = {"config": STORED / "config-1.yaml", "language": "en", "execution": Execution(1)}
    verify_corpus("set", "out", **options)
    assert (unused(), caplog.messages) == ([], [])
    shutil.rmtree("out")
    attribute("corpus", "set/EN001/unknown.txt", "out", overrides={"seed": 2}, **options)
    assert {"methods", "knn.categories", "output.pan13"} < set(unused())
    assert "cleaning.diacritics" not in unused()
    assert "output.pan13" in caplog.text


def test_a_reference_text_that_cannot_be_read_is_named(caplog):
    Path("corpus/writer0/cut.docx").write_bytes(b"PK\x03\x04 cut short")
    assert main(f"{CASE} --json --reference corpus".split()) == 0
    assert main("verify set --out out --workers 1 --reference corpus".split()) == 0  # noqa: SIM905
    assert len([line for line in caplog.messages if "cut.docx" in line]) == 2
