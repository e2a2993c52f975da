"""Each trap, set for the commands and functions that people use."""

import json
from pathlib import Path

import pytest
from lxml import html

from benchmarks.everyday import traps
from samehand.pipeline import attribute, explain, fit, reevaluate, verify_case, verify_problems
from samehand.pipeline.cli.main import main
from samehand.stylometry.core.cautions import warning_kind
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.filtering.own_prose import IGNORED, RECURRING, SHARED

PROMPT = traps.shared_passage("prompt")
STORED = Path(__file__).parents[2] / "pipeline" / "stored"


def kinds(warnings):
    return set(map(warning_kind, warnings))


def reasons(shared_text):
    return [(each["role"], each["reason"]) for each in shared_text]


def saved(folder, **texts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return [str(folder / f"{name}.txt") for name in texts]


@pytest.mark.parametrize("place", ["top", "end"])
@pytest.mark.parametrize("trap", traps.SHARED_TRAPS)
def test_shared_text_does_not_move_the_ratio(essays, trap, place):
    trapped = traps.trapped(essays[:2], essays[9], trap, place=place)
    assert verify_case(*trapped).log10_lr == verify_case(essays[:2], essays[9]).log10_lr
    # Else cleaning takes the disclaimer first.
    verdict = verify_case(*trapped, overrides={"cleaning.borrowed": False})
    assert reasons(verdict.shared_text) == [("known", SHARED)] * 2 + [("questioned", SHARED)]
    assert "shared text" in kinds(verdict.warnings)


@pytest.mark.parametrize("kind", traps.NOT_PROSE)
def test_what_is_not_prose_is_undecided(kind):
    known, questioned = (traps.not_prose(kind, seed=seed) for seed in range(2))
    verdict = verify_case(known, questioned, language="en")
    assert (verdict.verdict, verdict.score, verdict.log10_lr) == ("undecided", 0.5, None)
    assert "too little own prose" in kinds(verdict.warnings)


def test_a_copy_is_undecided_and_says_why(essays):
    verdict = verify_case(essays[:2], essays[1].replace(" the ", " this ", 3))
    assert (verdict.verdict, verdict.log10_lr) == ("undecided", None)
    assert kinds(verdict.warnings) == {"too little own prose", "copied text"}
    assert SHARED in verdict.warnings[0] and "known 2" in verdict.warnings[1]


def test_a_known_text_that_is_not_prose_is_left_out(essays):
    verdict = verify_case([essays[0], traps.not_prose("table")], essays[1])
    assert verdict.log10_lr == verify_case(essays[0], essays[1]).log10_lr
    assert "known text left out" in kinds(verdict.warnings)


def test_the_language_is_that_of_the_own_prose():
    own = traps.shared_passage("quotation", "es").split("Contamos")
    verdict = verify_case(*traps.trapped(own[:1], own[1], "wire copy", language="en"))
    assert verdict.language == "es" and "mixed languages" not in kinds(verdict.warnings)


@pytest.mark.parametrize("config", ["paper", STORED / "config-1.yaml"])
def test_the_paper_measures_everything_and_warns(essays, config):
    known, questioned = traps.trapped(essays[:2], essays[9], "form")
    verdict = verify_case(known, questioned, config=config, language="en")
    assert verdict.documents[-1]["words"] > len(essays[9].split()) + 40
    assert not verdict.shared_text
    assert any("were measured as if they were style" in each for each in verdict.warnings)


def test_the_paper_warns_of_a_reference_that_it_cannot_use(essays, caplog):
    verdict = verify_case(essays[:2], essays[9], config="paper", reference=essays)
    assert verdict == verify_case(essays[:2], essays[9], config="paper")
    assert "--reference will have no effect" in caplog.text


@pytest.mark.parametrize("config", ["default", "paper"])
def test_an_ignored_text_goes_from_the_one_side_that_has_it(essays, config):
    verdict = verify_case(essays[:2], f"{PROMPT} {essays[9]}", ignore=[PROMPT], config=config)
    assert verdict.methods == verify_case(essays[:2], essays[9], config=config).methods
    assert reasons(verdict.shared_text) == [("questioned", IGNORED)]


def test_an_ignored_file_that_is_missing_or_empty_is_named(essays, tmp_path):
    for path in (tmp_path / "no such.txt", "missing.txt", *saved(tmp_path, dots="...")):
        with pytest.raises(InputError, match=Path(path).name):
            verify_case(essays[0], essays[1], ignore=path)


@pytest.fixture(scope="module")
def batch(writers):
    """Problems whose questioned texts, and no known one, stand under a form."""
    return [
        (known, traps.inserted(questioned, traps.shared_passage("blanks", seed=id), "top"), same)
        for id, known, questioned, same in writers.problems(24, known=2, words=150)
    ]


def test_a_form_on_one_side_is_known_from_the_batch(batch):
    for verdict in verify_problems([row[:2] for row in batch]):
        assert ("questioned", RECURRING) in reasons(verdict.shared_text)
        assert verdict.reference == "batch" and verdict.documents[-1]["words"] <= 150


def test_a_model_remembers_the_form(batch, essays, tmp_path):
    for number, (known, questioned, _) in enumerate(batch):
        saved(tmp_path / f"set/EN{number}", known01=known[0], known02=known[1], unknown=questioned)
    truth = (f"EN{number} {'Y' if row[2] else 'N'}\n" for number, row in enumerate(batch))
    saved(tmp_path / "set", truth="".join(truth))
    fit(tmp_path / "set", tmp_path / "model")
    questioned = f"{traps.shared_passage('blanks', seed=99)} {essays[1]}"
    verdict = verify_case(essays[0], questioned, model=tmp_path / "model")
    assert reasons(verdict.shared_text) == [("questioned", RECURRING)]


def test_the_terminal_and_the_page_show_it_and_explain_repeats_it(essays, tmp_path, capsys):
    passage = traps.shared_passage("disclaimer").replace("message", "<b 1>")
    known, questioned, prompt = saved(
        tmp_path,
        known=f"{essays[0]} {passage}",
        asked=f"{PROMPT} {essays[1]} {passage}\n\n> Someone else wrote this line.",
        prompt=PROMPT,
    )
    out = tmp_path / "out"
    files = ["--known", known, "--questioned", questioned, "--ignore", prompt]
    assert main(["verify", *files, "--out", str(out)]) == 0
    assert f"Shared text, left out: 26 words of asked.txt, {IGNORED}." in capsys.readouterr().out
    page = html.fromstring(Path(explain(out, "asked").report).read_bytes())
    assert "This <b 1> and anything" in page.get_element_by_id("shared-text").text_content()
    assert "Quotations" in page.get_element_by_id("left-out").text_content()
    assert page.find_class("text")[0].text_content() == essays[1]

    saved(tmp_path, prompt="Another prompt altogether.")
    with pytest.raises(InputError, match=r"prompt\.txt: this ignored text has changed"):
        explain(out, "asked")


def test_reevaluate_sees_a_change_in_what_is_ignored(essays, tmp_path):
    saved(tmp_path / "set/EN1", known01=essays[0], unknown=f"{PROMPT} {essays[1]}")
    runs = [
        reevaluate(tmp_path / "set", tmp_path / "state", ignore=ignore)
        for ignore in (None, [PROMPT], [PROMPT])
    ]
    assert [run["reused"] for run in runs] == [0, 0, 1]
    verdict = json.loads(Path(runs[-1]["folder"], "verdicts.jsonl").read_text("utf-8"))
    assert [each["document"] for each in verdict["shared_text"]] == ["unknown.txt"]


def test_attribute_is_not_drawn_by_shared_text(writers, tmp_path):
    quotation = traps.shared_passage("quotation")
    for writer in range(3):
        works = {
            f"work{n}": traps.inserted(
                writers.text(writer, n), traps.shared_passage("blanks", seed=f"{writer}{n}"), "top"
            )
            for n in range(3)
        }
        works["work0"] += quotation * (writer == 2)
        saved(tmp_path / f"corpus/writer{writer}", **works, table=traps.not_prose("table"))
    own = writers.text(1, "q", 200)
    trapped = f"{traps.shared_passage('blanks')} {own} {quotation}"
    paths = saved(tmp_path, plain=own, trapped=trapped, code=traps.not_prose("java"))
    result = attribute(tmp_path / "corpus", paths, tmp_path / "out", language="en")
    code, plain, trapped = result["attributions"]
    assert trapped["ranking"] == plain["ranking"] and plain["author"] == "writer1"
    assert "shared text" in kinds(trapped["warnings"])
    assert code["verdict"] == "undecided" and "too little own prose" in kinds(code["warnings"])
    assert result["rejected"] == 3 and [each["works"] for each in result["candidates"]] == [3] * 3


SPANISH = (
    "El verano pasado fuimos al pueblo de mis abuelos, que está cerca de la costa. Por las mañanas "
    "bajábamos al puerto para ver los barcos, y por las tardes dormíamos bajo los árboles. Mi "
    "hermana quería quedarse allí para siempre, pero las clases empezaban en septiembre.",
    "Cuando llegué a la ciudad no conocía a nadie y buscaba trabajo todos los días. Una vecina me "
    "habló de la panadería de su primo, donde necesitaban ayuda por las noches. Desde entonces me "
    "levanto a las tres, y ya no me molestan ni el frío ni los lunes.",
)


def test_paragraphs_in_another_language_do_not_move_the_ratio(essays):
    verdict = verify_case(f"{essays[0]}\n\n{SPANISH[0]}", f"{SPANISH[1]}\n\n{essays[9]}")
    assert verdict.log10_lr == verify_case(essays[0], essays[9]).log10_lr
    (warning,) = (each for each in verdict.warnings if warning_kind(each) == "mixed languages")
    assert "were left out" in warning
    assert [each["omitted"] for each in verdict.documents] == [
        {"other languages": len(text.split())} for text in SPANISH
    ]


def test_a_known_text_in_another_language_is_left_out_if_others_remain(essays):
    verdict = verify_case([*essays[:2], SPANISH[0]], essays[9])
    assert verdict.log10_lr == verify_case(essays[:2], essays[9]).log10_lr
    assert "known text left out" in kinds(verdict.warnings)
