import json

import pytest

from samehand.formats.reports.history import history_report
from samehand.pipeline.jobs.history import history
from samehand.pipeline.jobs.reevaluate import reevaluate
from samehand.stylometry.core.errors import InputError


def test_a_state_of_format_1_takes_another_run(stored_state, command, writers, tmp_path):
    writers.pan_folder(tmp_path / "in", 3, known=2, words=100)
    job = "reevaluate", tmp_path / "in", "--state", stored_state, "--set", "seed=77"
    status, out, errors = command(*job, "--pin-reference", "--set", "alerts.max_removed=0")
    assert status == 4
    assert "Run 3: 3 recomputed, 0 reused; changed: " in out and "settings" in out
    assert "Since run 2: 0 added, 1 removed, 1 edited" in out
    assert "removed: EN004" in out and "EN002: rejected -> " in out
    assert errors.splitlines()[-1].startswith("alert: problems removed: 1, over the limit of 0")
    assert [run["status"] for run in history(stored_state)["runs"]] == [0, 4, 4]


def test_history_shows_a_table_and_a_page_and_prunes(stored_state, command):
    status, out, _ = command("history", "--state", stored_state)
    header, first, second, _ = (line.split() for line in out.splitlines())
    assert status == 0
    assert " ".join(header[3:9]) == "problems recomputed added removed edited changed"
    assert (first[0], first[3:9], first[-1]) == ("1", list("444000"), "ok")
    assert (second[0], second[3:9], second[-1]) == ("2", list("400011"), "alert")
    page = (stored_state / "history.html").read_text()
    assert page.count("<svg") == 3 and "EN002" in page and "alerts.max_flipped" in page

    shown = json.loads(command("history", "--state", stored_state, "--keep", 1, "--json")[1])
    assert shown["pruned"] == [1] and [run["run"] for run in shown["runs"]] == [2]
    assert len(list((stored_state / "runs").iterdir())) == 1


def test_ids_and_paths_stay_text_on_the_page(stored_state):
    found = history(stored_state)
    found["runs"][-1]["input"] = found["runs"][-1]["flips"][0]["id"] = "<img src=x>"
    page = history_report(found).decode()
    assert "<img" not in page and page.count("&lt;img src=x&gt;") == 2


def test_history_without_truth_has_no_metrics(stored_state):
    found = history(stored_state)
    for run in found["runs"]:
        run["metrics"] = dict.fromkeys(run["metrics"])
    assert b"Accuracy" not in history_report(found)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--state", "in/state"], "lies in the input"),
        (["--state", "mine"], "holds other files, such as changes.json"),
        (["--state", "mine/changes.json"], "is a file"),
        (["--state", "new", "--out", "mine"], "changes.json: is not from an earlier run"),
        (["--state", "new", "--out", "new/runs/x"], "belongs to the state"),
        (["--state", "new", "--keep", "0"], "above 0"),
        (["--state", "new", "--pin-reference", "--reference", "none"], "can be pinned"),
        (["--state", "new", "--runner=PrismRunner", "--no_wait_until_finish"], "holds the state's"),
    ],
)
def test_wrong_usage_is_one_line_and_writes_nothing(
    options, cause, problems, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/changes.json").write_text("mine")
    before = set(tmp_path.rglob("*"))
    status, out, errors = command("reevaluate", problems, *options)
    assert (status, out, errors.count("\n")) == (2, "", 1) and cause in errors
    assert set(tmp_path.rglob("*")) == before


def test_both_functions_refuse_a_later_state(problems, stored_state, tmp_path):
    (stored_state / "state.json").write_text('{"kind": "samehand state", "format": 99}')
    for call in (lambda: history(stored_state), lambda: reevaluate(problems, stored_state)):
        with pytest.raises(InputError, match="from a later release; upgrade samehand"):
            call()
    with pytest.raises(InputError, match="holds no state"):
        history(tmp_path / "typo")
