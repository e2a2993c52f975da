import inspect
import json
import pickle
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from samehand.pipeline import Document, InputError, attribute, cluster, link, segment, table
from samehand.pipeline.api.inputs import text_rows
from samehand.pipeline.api.verifying import verify_case
from samehand.pipeline.cli.main import main

# Any of these letters that no font has makes matplotlib warn.
NAMES = ("红楼梦 源氏 구운몽", "$x^{ <b>Война", "प्रेम محفوظ สุนทร")
pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture(scope="module")
def by_author(writers):
    return {name: [writers.text(n, work, 600) for work in range(3)] for n, name in enumerate(NAMES)}


@pytest.fixture(scope="module")
def tabled(by_author):
    return table(by_author, top=30, consensus=(10, 50, 20), zeta=[NAMES[0], "*"], zeta_slice=200)


def words_in(figure):
    return set(ElementTree.fromstring(figure.svg).findtext(".//{*}description").split("; "))


def test_every_figure_of_a_table_has_every_text(tabled, tmp_path):
    ids, figures = set(tabled.to_pandas().index), tabled.figures
    assert (len(ids), sorted(figures)) == (9, ["consensus", "dendrogram", "pca", "zeta"])
    assert all(ids <= words_in(figures[name]) for name in ("consensus", "dendrogram", "pca"))
    assert tabled.to_pandas("zeta").index[0] in words_in(figures["zeta"])
    figures["pca"].save(tmp_path / "pca.PNG")
    assert (tmp_path / "pca.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"\.svg or \.png"):
        figures["pca"].save(tmp_path / "pca.jpg")


def test_the_consensus_counts_more_features_than_the_table_has(tabled):
    assert (tabled["consensus_counts"], tabled.to_pandas().shape) == ([10, 30, 50], (9, 30))
    assert tabled.to_pandas("pca_loadings").shape == (30, 5)
    assert tabled.read("consensus.nwk").count(b")100") >= 4


def test_results_are_a_dict_that_shows_names_as_text(tabled):
    shown = tabled._repr_html_()
    assert ("&lt;b&gt;Война" in shown, "<b>" in shown, shown.count("<img")) == (True, False, 4)
    assert json.loads(json.dumps(tabled))["rows"] == 9
    assert pickle.loads(pickle.dumps(tabled)).to_pandas().shape == (9, 30)
    assert "consensus" in inspect.signature(table).parameters
    with pytest.raises(InputError, match="no table 'deltas', only delta_burrows"):
        tabled.to_pandas("deltas")


def test_a_frame_is_clustered_and_nothing_is_left_on_disk(by_author, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    texts = [text for own in by_author.values() for text in own]
    frame = pd.DataFrame({"text": [*texts, None]}, pd.Index([*"abcdefghi", "j"], name="id"))
    found = cluster(frame)
    groups = found.to_pandas().groupby("cluster")["id"].sum()
    assert (sorted(groups), list(tmp_path.iterdir())) == (["abc", "def", "ghi"], [])
    assert found.to_pandas("rejected")["id"].tolist() == ["j"]
    assert "1 text(s) not used" in found._repr_html_()


def test_attribute_and_link_take_mappings(by_author, writers):
    found = attribute(by_author, [writers.text(2, 9), writers.text(0, 9)]).to_pandas()
    assert found.set_index("id")["author"].to_dict() == {"0": NAMES[2], "1": NAMES[0]}
    posts = {f"{n}.{k}": writers.text(n, k, 500).split("\n\n") for n in range(6) for k in range(2)}
    best = link(posts).to_pandas().iloc[0]
    assert best["account"][0] == best["other"][0]


@pytest.fixture(scope="module")
def rolled(by_author, writers, tmp_path_factory):
    chapters = [by_author[NAMES[0]][0], *(writers.text(n, 8, 900) for n in (0, 1, 3))]
    text = "".join(f"第{n}回\n\n{chapter}\n" for n, chapter in enumerate(chapters, 1))
    out = tmp_path_factory.mktemp("rolled")
    return text, out, segment({"book": text}, out, candidates=by_author, window=400)


def test_rolling_attribution_names_each_chapters_author_or_none(rolled):
    stretches, sections = rolled[2].to_pandas(), rolled[2].to_pandas("sections")
    assert stretches["author"].fillna("").tolist() == [*NAMES[:2], ""]
    assert stretches["start_word"].tolist() == pytest.approx([0, 1500, 2400], abs=60)
    first = sections.query("rank == 1").set_index("start_section")["candidate"]
    assert first[["第1回", "第2回", "第3回"]].tolist() == [NAMES[0], NAMES[0], NAMES[1]]
    assert {"第4回", "none of them", *NAMES} <= words_in(rolled[2].figures["rolling"])
    windows = rolled[2].to_pandas("rolling_attribution")
    assert (windows["start_word"].min(), windows["end_character"].max()) == (0, len(rolled[0]))


@pytest.mark.parametrize(("section", "first_work"), [("第1回", 1), ("第2回", 0)])
def test_a_ratio_is_the_verifiers_without_the_passages_copy(rolled, by_author, section, first_work):
    text, _, found = rolled
    row = found.to_pandas("sections").query("rank == 1").set_index("start_section").loc[section]
    passage = text[row["start_character"] : row["end_character"]]
    verdict = verify_case(by_author[NAMES[0]][first_work:], passage)
    assert row["log10_lr"] == pytest.approx(verdict.log10_lr, abs=0.02)
    assert any(each.startswith("copied text") for each in found["warnings"])


def test_results_do_not_read_a_later_runs_files(writers, tmp_path):
    earlier = table([writers.text(0), writers.text(1)], tmp_path, top=5)
    assert earlier.to_pandas().shape == (2, 5)
    table([writers.text(2), writers.text(3)], tmp_path)
    with pytest.raises(InputError, match="no longer holds"):
        earlier.to_pandas()


def test_every_command_counts_the_same_words(by_author, writers, tmp_path, capsys):
    chinese = writers.text(0).translate({ord("a") + n: 0x4E00 + 7 * n for n in range(26)})
    texts = {"zh": f"第1回 标题\n\n{chinese}", "en": f"A Title\n\n{writers.text(1)} - 12 - ok"}
    for id, text in texts.items():
        (tmp_path / f"{id}.txt").write_text(text)
    main(["read", str(tmp_path), "--json"])
    read = [each["words"] for each in json.loads(capsys.readouterr().out)["documents"]]
    assert table(tmp_path).to_pandas("texts")["words"].tolist() == read
    assert cluster(tmp_path).to_pandas()["words"].tolist() == read
    assert [each["words"] for each in segment(tmp_path)["documents"]] == read
    assert attribute(by_author, tmp_path).to_pandas()["words"].tolist() == read


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["x y", Document("named", "z")], [("0", None), ("named", None)]),
        ({"a": "x y", 7: "z"}, [("a", None), ("7", None)]),
        ({"Ann": ["x y"], "Bo": {"Odes": "z"}}, [("Ann/0", "Ann"), ("Bo/Odes", "Bo")]),
        (pd.Series({"a": "x y"}), [("a", None)]),
        (pd.DataFrame({"id": ["a"], "author": ["Ann"], "text": ["x y"]}), [("a", "Ann")]),
    ],
)
def test_texts_get_their_ids_and_authors(given, expected):
    rows, _ = text_rows(given, "texts", by_author=False)
    assert [(row["id"], row["author"]) for row in rows] == expected


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cluster({}), "^texts: holds no texts"),
        (lambda: cluster({"a": 3}), r"^texts\['a'\]: is int, not a text"),
        (lambda: cluster([__file__, __file__]), r"pass Path\("),
        (lambda: cluster(pd.DataFrame({"poem": ["x"]})), "^texts: has no column of texts"),
        (lambda: attribute(["x\ny", "z\nz"], "a\nb"), "^candidates: a list does not say whose"),
        (lambda: segment(Path("missing.txt")), r"missing\.txt"),
        (lambda: segment("a\nb", window=500), "need --candidates"),
        (lambda: segment("a\nb", candidates={"Ann": "c\nd"}), "^candidates: has 1 author"),
        (lambda: segment("a\nb", candidates={"A": "c"}, window=200, step=300), "--step"),
        (lambda: segment("a\nb", candidates={"A": "c"}, known="d\ne"), "not both"),
    ],
)
def test_what_cannot_be_used_is_refused_by_its_arguments_name(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
