import csv
import json
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from samehand.formats.persistence.account_index import AccountIndex
from samehand.formats.persistence.locks import locked_state
from samehand.formats.persistence.state import State
from samehand.formats.storage.files import LocalStorage
from samehand.pipeline import Execution, InputError, RunError, link, load_judge, verify_case
from samehand.stylometry.tasks.linking.accounts import Account
from samehand.stylometry.tasks.linking.decision import AccountStyle
from samehand.transforms import Link, Post

SIGNALLED = Path(__file__).parents[1] / "reevaluation/signalled.py"
SPAM = "Win a brand new phone today, only {} left, so click the link in my profile"


def table(path, accounts, headings=("account_id", "text")):
    with path.open("w", newline="") as file:
        rows = ((name, text) for name, own in accounts.items() for text in own)
        csv.writer(file).writerows([headings, *rows])
    return path


def best_link(result):
    return next((row["account"], row["other"]) for row in result["links"] if row["linked"])


def index_at(path):
    return AccountIndex.at(LocalStorage(), str(path))


@pytest.fixture(scope="module")
def posts_of(writers):
    return lambda writer, name: [writers.text(writer, f"{name}.{n}", 350) for n in range(3)]


@pytest.fixture(scope="module")
def strangers(posts_of):
    return {f"user{n:02}": posts_of(n, "a") for n in range(26)}


@pytest.fixture(scope="module")
def first_run(strangers, tmp_path_factory):
    root = tmp_path_factory.mktemp("link")
    return root, link(table(root / "posts.csv", strangers), root / "out", index=root / "index")


@pytest.fixture
def index(first_run, tmp_path):
    return shutil.copytree(first_run[0] / "index", tmp_path / "index")


def test_strangers_give_no_link_and_an_index_for_its_owner_alone(first_run):
    root, result = first_run
    assert (result["accounts"], result["compared"], result["linked"]) == (26, 26, 0)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (root / "index").rglob("*")}
    assert modes == {0o600, 0o700}


def test_second_accounts_are_linked_and_copies_are_not(strangers, posts_of, tmp_path):
    accounts = {**strangers, "<b>second": posts_of(3, "b"), "third": posts_of(3, "c")}
    accounts["thief"] = strangers["user05"][:1]
    # Its passage stands within a line, where only lining up the pair can find it.
    accounts["quoter"] = ["As they say " + " ".join(strangers["user09"]), *posts_of(40, "a")]
    for number in range(10, 16):
        accounts[f"user{number}"] = [*strangers[f"user{number}"], SPAM.format(number)]
    posts = table(tmp_path / "posts.csv", accounts | {"": ["by nobody"]}, ("Von", "Inhalt"))
    options = {"columns": {"sender": "Von", "text": "Inhalt"}}
    result = link(posts, tmp_path / "out", **options)

    assert result["groups"] == [["<b>second", "third", "user03"]]
    assert [row["rank"] for row in result["links"]] == list(range(1, result["pairs"] + 1))
    (quoted,) = (r for r in result["links"] if (r["account"], r["other"]) == ("quoter", "user09"))
    assert quoted["warnings"][0].startswith("shared text") and quoted["log10_lr"] <= 0
    shared, rejected = (
        list(map(json.loads, (tmp_path / "out" / name).read_text().splitlines()))
        for name in ("shared.jsonl", "rejected.jsonl")
    )
    spammers = [f"user{number}" for number in range(10, 16)]
    assert [row["accounts"] for row in shared] == [spammers, ["thief", "user05"]]
    assert "has no sender" in rejected[0]["reason"] and "shared text" in rejected[1]["reason"]
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;second" in page and "<b>second" not in page
    assert accounts["third"][0][:40] in page and 'id="agreeing-1"' in page
    files = {path.name for path in (tmp_path / "out").iterdir()}
    assert files == {*json.loads((tmp_path / "out/run.json").read_text())["files"], "run.json"}
    assert link(posts, tmp_path / "forked", execution=Execution(2), **options) == result


def test_a_pipeline_of_one_s_own_links_many_accounts_of_one_writer(strangers, posts_of, tmp_path):
    accounts = strangers | {f"puppet{n}": posts_of(3, n) for n in range(6)}
    posts = [Post(account, text) for account, own in accounts.items() for text in own]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        found = pipeline | beam.Create(posts) | Link(load_judge(), str(tmp_path), shards=2)
        largest = found.summary | beam.Map(lambda summary: summary["groups"][0])
        assert_that(largest, equal_to([[*(f"puppet{n}" for n in range(6)), "user03"]]))


def test_the_ratio_is_that_of_verify(writers, strangers, posts_of, tmp_path):
    corpus = writers.corpus_folder(tmp_path / "corpus", 12, works=2, words=200)
    accounts = {"ann": posts_of(50, "a"), "bea": posts_of(50, "b"), "cy": posts_of(51, "a")}
    posts = table(tmp_path / "posts.csv", accounts)
    row = link(posts, tmp_path / "out", reference=corpus)["links"][0]
    senders = {"known_sender": "ann", "questioned_sender": "bea"}
    verdict = verify_case([posts], posts, reference=corpus, **senders)
    assert verdict.reference == "corpus"
    assert (row["account"], row["other"]) == ("ann", "bea")
    assert row["log10_lr"] == pytest.approx(verdict.log10_lr, abs=1e-3)


def test_a_later_run_compares_and_writes_only_what_is_new(index, strangers, posts_of, tmp_path):
    before = set(index_at(index).files)
    added = {"new": posts_of(7, "b"), "thief": [strangers["user02"][0], *posts_of(60, "a")]}
    posts = table(tmp_path / "posts.csv", strangers | added)
    result = link(posts, tmp_path / "out", index=index)
    assert (result["accounts"], result["compared"]) == (28, 3)  # user02 has lost a post's evidence.
    assert best_link(result) == ("new", "user07")
    assert all({row["account"], row["other"]} & {*added, "user02"} for row in result["links"])
    after = index_at(index)
    assert before < set(after.files)
    assert len(after.find(Account, ["user02"])["user02"].posts) == 3

    again = link(posts, tmp_path / "out", index=index)
    assert (again["compared"], again["links"], index_at(index).files) == (0, [], after.files)


def test_a_forgotten_account_leaves_no_trace(index, tmp_path):
    result = link(None, tmp_path / "out", index=index, forget=["user04", "nobody"])
    assert (result["accounts"], result["forgotten"], len(result["warnings"])) == (25, 1, 1)
    kept = index_at(index)
    on_disk = {path.relative_to(index).as_posix() for path in index.rglob("*.parquet")}
    assert on_disk == set(kept.files)
    rows = [kept.read(kind, n) for kind in (Account, AccountStyle) for n in range(kept.shards)]
    assert sum(map(len, rows)) == 2 * 25 and "user04" not in repr(rows)


def test_a_new_model_has_all_accounts_worked_out_again(index, first_run, tmp_path):
    manifest = json.loads((index / "index.json").read_text())
    manifest["basis"]["model"] = "an older one"
    (index / "index.json").write_text(json.dumps(manifest))
    result = link(table(tmp_path / "short.csv", {"new": ["Hi"]}), tmp_path / "out", index=index)
    assert result["warnings"][0].startswith("index rebuilt") and result["compared"] == 26
    assert result["links"] == first_run[1]["links"]
    assert not set(manifest["files"]) & set(index_at(index).files)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGKILL")
def test_a_killed_run_loses_no_pair(index, posts_of, tmp_path):
    posts, out = table(tmp_path / "posts.csv", {"new": posts_of(7, "b")}), tmp_path / "out"
    before = index_at(index).files
    job = "link", posts, "--out", out, "--index", index
    killed = subprocess.run([sys.executable, SIGNALLED, "SIGKILL", r"rename .*index\.json", *job])
    assert killed.returncode < 0 and index_at(index).files == before
    assert best_link(link(posts, out, index=index)) == ("new", "user07")
    assert len(list(index.rglob("*.parquet"))) == len(index_at(index).files)


def test_many_runs_leave_few_files_and_the_latest_rows(tmp_path):
    for run in range(20):
        index = index_at(tmp_path)
        written = index.write(Account, 0, [Account(f"a{run % 3}", ["b"], "en", [run])])
        index.including([written]).commit()
    found = index_at(tmp_path).read(Account, 0)
    assert [found[f"a{number}"].lines for number in range(3)] == [[18], [19], [17]]
    assert len(list(tmp_path.rglob("*.parquet"))) <= 8


def test_what_cannot_be_used_is_refused(index, first_run, tmp_path):
    posts, out = first_run[0] / "posts.csv", tmp_path / "out"
    for options, cause in (
        ({"false_links": 10}, "a fraction"),
        ({"forget": "user01"}, "name it with --index"),
        ({"index": first_run[0]}, "holds other files"),
        ({"index": posts}, "is a file"),
        ({"config": "paper"}, "default method"),
    ):
        with pytest.raises(InputError, match=cause):
            link(posts, out, **options)
    with (
        locked_state(State(LocalStorage(), str(index))),
        pytest.raises(RunError, match="is in use"),
    ):
        link(posts, out, index=index)

    damaged = next(index.glob("posts/00000/*"))
    damaged.write_bytes(damaged.read_bytes()[:100])
    with pytest.raises(InputError, match="missing or damaged"):
        index_at(index).read(Account, 0)
    for content, cause in (('{"kind": "samehand index", "format": 2}', "later"), ("[", "damaged")):
        (index / "index.json").write_text(content)
        with pytest.raises(InputError, match=cause):
            link(posts, out, index=index)
    assert not out.exists()
