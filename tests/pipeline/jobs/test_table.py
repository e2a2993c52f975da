import json
import re
import shutil
import subprocess

import apache_beam as beam
import numpy as np
import pandas as pd
import pytest

from samehand.pipeline.jobs.table import table
from samehand.stylometry.core.errors import InputError


@pytest.fixture(scope="module")
def folder(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    corpus = writers.corpus_folder(folder / "corpus", 3, works=2, words=600)
    (corpus / "writer0" / "note.txt").write_text("Too short.")
    (corpus / "=cmd.txt").write_text(writers.text(5, words=300))
    table(corpus, folder / "out", top=40, zeta=["writer0", "*"], zeta_slice=100)
    return folder


def test_the_frequencies_are_those_of_a_plain_count(folder):
    found = pd.read_parquet(folder / "out/frequencies.parquet").set_index("text_id")
    words = re.findall(r"[a-z]+", (folder / "corpus/writer1/work0.txt").read_text().lower())
    assert found.shape == (7, 40)
    assert found.columns[0] == "the"
    expected = [words.count(word) / len(words) for word in found.columns]
    assert found.loc["writer1/work0"].tolist() == expected


@pytest.mark.parametrize("name", ["frequencies", "delta_eder", "zeta", "texts"])
def test_csv_and_parquet_agree_but_for_the_guard_against_formulas(folder, name):
    sheet = (folder / "out" / f"{name}.csv").read_text()
    assert sheet.count("=cmd") == sheet.count("'=cmd")
    in_csv = pd.read_csv(folder / "out" / f"{name}.csv").select_dtypes("number")
    in_parquet = pd.read_parquet(folder / "out" / f"{name}.parquet").select_dtypes("number")
    assert in_csv.size
    np.testing.assert_allclose(in_csv, in_parquet)


def test_the_run_records_what_it_left_out(folder):
    record = json.loads((folder / "out/run.json").read_text())
    summary = json.loads((folder / "out/summary.json").read_text())
    assert (record["status"], summary["rejected"], summary["zeta_slices"]) == (3, 1, [12, 24])
    assert json.loads((folder / "out/rejected.jsonl").read_text())["id"] == "writer0/note"


def test_texts_shorter_than_every_sample_stop_the_run(folder):
    with pytest.raises(InputError, match=r"no text could be counted.*5,000 words"):
        table(folder / "corpus", folder / "none", sample=5000)
    assert not (folder / "none/run.json").exists()


@pytest.mark.parametrize(("samples", "words"), [(100_000_000, 100), (10_000, 5000)])
def test_more_random_samples_than_memory_holds_are_refused(samples, words, folder, monkeypatch):
    monkeypatch.setattr(beam.Pipeline, "run", lambda _: pytest.fail("the job started"))
    with pytest.raises(InputError, match=r"^--random-samples: "):
        table(folder / "corpus", folder / "none", sample=words, random_samples=samples)


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_loads_the_table_as_stylo_does_and_finds_the_same_delta(folder):
    script = """x <- t(read.table("table_with_frequencies.txt"))
    cat(rownames(x)[2], colnames(x)[1], as.matrix(dist(scale(x), "manhattan")) / ncol(x))"""
    done = subprocess.run(["Rscript", "-e", script], cwd=folder / "out", capture_output=True)
    name, word, *distances = done.stdout.decode().split()
    assert (name, word) == ("writer0_work0", "the")
    ours = pd.read_parquet(folder / "out/delta_burrows.parquet").set_index("text_id")
    assert list(map(float, distances)) == pytest.approx(ours.to_numpy().ravel(), abs=1e-5)
