"""Runs the worked notebook in a Jupyter kernel."""

from pathlib import Path

import pytest

NOTEBOOK = Path(__file__).parents[1] / "examples" / "novels.ipynb"


def test_the_notebook_is_kept_without_outputs():
    assert '"output_type"' not in NOTEBOOK.read_text("utf-8")


@pytest.mark.external
def test_the_notebook_finds_the_collaborator_and_saves_its_figures(corpora, tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.setenv("SAMEHAND_CORPORA", str(corpora.absolute()))
    notebook = nbformat.read(NOTEBOOK, 4)
    check = """first = sections.query("rank == 1")["candidate"].tolist()
print(first == ["Burnett"] * 4 + ["Chesterton"] * 2 + ["Burnett"] * 2, len(counted.to_pandas()))"""
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs[-1]["text"] == "True 36\n"
    assert sum("<img" in each.get("data", {}).get("text/html", "") for each in outputs) == 3
    assert [each["text"] for each in outputs if each.get("name") == "stderr"] == []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["consensus.svg", "rolling.png"]
