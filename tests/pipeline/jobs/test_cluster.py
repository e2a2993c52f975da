import csv
import json
import re
from xml.etree import ElementTree

import pytest

from samehand.pipeline.api.verifying import verify_case
from samehand.pipeline.jobs.cluster import cluster
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.clustering import shards, texts


def groups(result):
    return sorted(group["texts"] for group in result["groups"])


def by_writer(writers, works):
    return [[f"writer{n}/work{work}" for work in range(works)] for n in range(writers)]


@pytest.fixture(scope="module")
def run(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    texts = writers.corpus_folder(folder / "texts", 4, works=3, words=500)
    (texts / "it's (a) copy.txt").write_text(writers.text(0, 0, 500)[:1800])
    (texts / "short.txt").write_text("Too short.")
    return folder, cluster(texts, folder / "out", reference="none")


def test_texts_are_grouped_by_hand_and_a_copy_counts_once(run):
    _, result = run
    rows = {row["id"]: row for row in result["clusters"]}
    assert groups(result) == by_writer(4, 3)
    assert (result["texts"], result["copies"], result["rejected"]) == (13, 1, 1)
    copy = rows["it's (a) copy"]
    assert (copy["copy_of"], copy["cluster"]) == ("writer0/work0", rows["writer0/work0"]["cluster"])
    assert all(near["id"] != copy["id"] for row in rows.values() for near in row["neighbours"])


def test_a_neighbours_ratio_is_the_verifiers(run):
    folder, result = run
    row = result["clusters"][-1]
    near = row["neighbours"][-1]
    pair = [folder / "texts" / f"{id}.txt" for id in (row["id"], near["id"])]
    assert near["log10_lr"] == pytest.approx(verify_case(*pair).log10_lr, abs=1e-5)


def test_with_a_reference_too_a_ratio_is_the_verifiers(run, writers, tmp_path):
    others = writers.corpus_folder(tmp_path / "others", 12, works=3, words=300)
    row = cluster(run[0] / "texts", tmp_path / "out", reference=others)["clusters"][-1]
    near = row["neighbours"][0]
    pair = [run[0] / "texts" / f"{id}.txt" for id in (row["id"], near["id"])]
    verdict = verify_case(*pair, reference=others)
    assert (verdict.reference, verdict.log10_lr) == (
        "corpus",
        pytest.approx(near["log10_lr"], abs=1e-5),
    )


def test_the_exports_hold_every_distinct_text(run):
    out, ids = run[0] / "out", [id for some in by_writer(4, 3) for id in some]
    newick = (out / "tree.nwk").read_text()
    assert sorted(re.findall(r"'([^']+)':\d", newick)) == ids
    assert (newick.count("("), len(re.findall(r"\)\d+", newick)), newick[-2:]) == (11, 11, ";\n")
    edges = list(csv.DictReader((out / "edges.csv").read_text().splitlines()))
    assert sorted({edge[end] for edge in edges for end in ("Source", "Target")}) == ids
    assert all(0 < float(edge["Weight"]) <= 1 for edge in edges)
    for name in ("tree", "map", "heatmap"):
        drawn = ElementTree.parse(out / f"{name}.svg")
        assert set(ids) <= set(drawn.findtext(".//{*}description").split("; "))
        assert (out / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((out / "run.json").read_text())["status"] == 3


def test_one_hand_is_one_group_or_is_doubted(writers, tmp_path):
    result = cluster(
        writers.corpus_folder(tmp_path / "in", 1, works=5, words=500), tmp_path / "out"
    )
    kind = "one hand:" if result["hands"] == 1 else "perhaps one hand:"
    assert result["warnings"][0].startswith(kind)


def test_a_large_collection_in_a_language_without_a_model_goes_in_parts(
    writers, tmp_path, monkeypatch
):
    monkeypatch.setattr(texts, "MAX_COMPARED", 20)
    monkeypatch.setattr(shards, "SHARD_TEXTS", 12)
    monkeypatch.setattr(shards, "BATCH_TEXTS", 10)
    folder = writers.corpus_folder(tmp_path / "in", 4, works=6, words=400)
    result = cluster(folder, tmp_path / "out", language="fi")
    assert result["parts"] >= 2
    assert groups(result) == by_writer(4, 6)
    assert all(row["neighbours"][0]["log10_lr"] > 0 for row in result["clusters"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"clusters": 15}, "from 1 to 14"),
        ({"neighbours": 0}, "--neighbours"),
        ({"config": "paper"}, "only votes"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_work(run, options, cause):
    with pytest.raises(InputError, match=cause):
        cluster(run[0] / "texts", run[0] / "refused", **options)
