from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from samehand.formats.reports.case import case_report
from samehand.formats.reports.case_plots import contribution_bars
from samehand.pipeline.case.examining import Examination
from samehand.pipeline.case.judging import judge_problems
from samehand.pipeline.case.pages import case_pages
from samehand.pipeline.config.options import resolve_options
from samehand.stylometry.core.figures import bounded
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.explanation.habits import Habits
from samehand.stylometry.explanation.rescoring import CalibrationStanding, Evidence
from samehand.stylometry.model.views import FAMILIES
from samehand.stylometry.verifier.calibration import shipped_calibrations


def report(known, questioned, *config, id="case"):
    choices = resolve_options(*config, language="en", default_source="none")
    problem = Problem(id, (Document(f"{id}.txt", known),), Document(id, questioned))
    (judged,), _ = judge_problems([problem], choices)
    pages = case_pages(judged, choices.judge, choices.record(), Examination())
    return html.fromstring(pages.html), judged


def test_the_page_shows_the_verdicts_own_figures(writers):
    quoted = "\n\n> " + "Other people's words are left out. " * 5
    page, judged = report(writers.text(20), writers.text(21, 0, 1300) + quoted)
    *weights, total = map(
        float, page.xpath("//*[@id='contributions']/tbody//*[@class='number']/text()")
    )
    expected = sorted(judged.verdict.contributions.values())
    assert sorted(weights[: len(expected)]) == pytest.approx(expected, abs=0.01)
    assert sum(weights) == pytest.approx(total) == round(judged.verdict.log10_lr, 2)
    (text,) = page.find_class("text")
    assert text.text_content() == judged.problem.questioned.text
    assert page.xpath("//*[@id='rolling']//circle")
    ((kind, words),) = judged.verdict.documents[-1]["omitted"].items()
    assert f"{kind}: {words}" in page.get_element_by_id("texts").text_content()
    assert "No reference" in page.find_class("warnings")[0].text_content()


def test_shades_follow_the_sign_of_the_evidence(writers):
    page, _ = report(writers.text(20), writers.text(20, 1, 200) + writers.text(27, 1, 200))
    spans = [(s.get("class"), float(s.get("title"))) for s in page.find_class("text")[0]]
    sides = {(shade[:-1], weight > 0) for shade, weight in spans if shade[-1] != "0"}
    assert sides == {("for", True), ("against", False)}


def test_markup_stays_text(writers):
    hostile = '<img src=x onerror="alert(1)"> </script> {{ 7 * 7 }} '
    texts = (hostile * 5 + writers.text(20, work) for work in range(2))
    page, _ = report(
        *texts, "default", {"cleaning.markup": False, "own_prose": False}, id="<img src=y>"
    )
    assert not page.xpath("//img")
    assert len(page.xpath("//script")) == 1
    assert hostile in page.find_class("text")[0].text_content()


def test_a_method_that_weighs_no_habits_says_so(writers):
    page, judged = report(writers.text(20), writers.text(21))
    disclaimer = "not what the score was made from"
    assert disclaimer not in page.text_content()
    whole = replace(judged.verdict, contributions=dict.fromkeys(judged.verdict.methods, 0.5))
    assert disclaimer in case_report(whole, Evidence(habits=Habits([], [])), {}).decode()


def test_the_scale_shows_only_what_the_case_could_reach(writers):
    _, judged = report(writers.text(20), writers.text(20, 1))
    verdict = replace(judged.verdict, log10_lr=0.5, log10_lr_low=0.2, log10_lr_high=0.8)
    page = html.fromstring(case_report(verdict, Evidence(band=0.1, reach=(-0.9, 1.8)), {}))
    steps = page.xpath("//*[@id='scale']//rect/title/text()")
    assert steps == ["cannot tell", "weak", "weak", "moderate"]


def test_sixty_calibration_cases_do_not_make_an_error_rare(writers):
    _, judged = report(writers.text(20), writers.text(20, 1))
    few = replace(shipped_calibrations()[0], cases=60, different=(-1.0,) * 101)
    page = case_report(judged.verdict, Evidence([CalibrationStanding(few, 1.0)]), {}).decode()
    assert "<b>under 1%</b> (it could be up to 11%)" in page


def test_a_share_beyond_the_last_percentile_is_not_rounded_up_to_one():
    others = (*np.linspace(-2, 1, 100), 2.3)
    calibration = replace(shipped_calibrations()[0], different=others)
    assert CalibrationStanding(calibration, 1.88).shares[1] == pytest.approx(0.0032, abs=1e-4)


@given(st.lists(st.floats(-2, 2), min_size=3, max_size=3))
def test_the_printed_parts_add_up_to_the_printed_total(values):
    parts = {f"hand.{family}": value for family, value in zip(FAMILIES, values, strict=True)}
    total = bounded(sum(values), 3)
    printed = [round(100 * bar.value) for bar in contribution_bars(parts, total=total)]
    assert sum(printed) == round(100 * float(f"{total:.2f}"))
