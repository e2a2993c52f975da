import random

import numpy as np
import pytest
from lxml import html

from samehand.formats.reports.batch import MAX_LISTED_ROWS, batch_report
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.summary import Outcome, summarize


def batch(count):
    chance = random.Random(count)
    truth = {f"p{number:06d}": number % 2 == 0 for number in range(count)}
    ratios = {id: chance.gauss(0.5 if same else -0.5, 0.7) for id, same in truth.items()}
    outcomes = [
        Outcome(id, 1 / (1 + 10**-x) if abs(x) > 0.2 else 0.5, x, "en", "batch")
        for id, x in ratios.items()
    ]
    return outcomes, truth


def page_of(outcomes, truth, rejections=()):
    summary = summarize(outcomes, [each.id for each in rejections], truth)
    return html.fromstring(batch_report(summary, outcomes, rejections, truth, {})), summary


def cells(page, table):
    return [[c.text_content() for c in row] for row in page.xpath(f"//*[@id='{table}']/tbody/tr")]


def test_the_tables_agree_with_the_summary():
    rejected = [Rejection("bad", "bad", "bad/unknown.txt: too short")]
    page, summary = page_of(*batch(60), rejected)
    overall = summary["overall"]
    low, high = overall["intervals"]["auc"]
    assert ["AUC", f"{overall['auc']:.3f}", f"{low:.3f} to {high:.3f}"] in [
        row[:3] for row in cells(page, "measures")
    ]
    outcomes = [row[7] for row in cells(page, "verdicts")]
    assert outcomes.count("right") == round(60 * overall["accuracy"])
    assert outcomes.count("") == summary["verdicts"]["undecided"]
    assert cells(page, "rejected") == [["bad", "bad/unknown.txt: too short"]]


def test_the_area_under_the_drawn_curve_is_the_auc():
    page, summary = page_of(*batch(2000))
    curve = page.xpath("//*[@id='roc']//polyline/@points")[-1]
    points = np.array([point.split(",") for point in curve.split()], float)
    x, y = ((points - points[0]) / (points[-1] - points[0])).T
    assert np.trapezoid(y, x) == pytest.approx(summary["overall"]["auc"], abs=0.002)


@pytest.mark.parametrize(
    ("outcomes", "truth", "plots"),
    [
        (*batch(10), ["scores", "roc", "calibration"]),
        (batch(10)[0], {}, ["scores"]),
        (*batch(1), ["scores"]),
        ([each._replace(log10_lr=None) for each in batch(10)[0]], batch(10)[1], ["scores", "roc"]),
        ([], {"bad": True}, []),
    ],
)
def test_only_the_plots_that_mean_something_are_drawn(outcomes, truth, plots):
    page, _ = page_of(outcomes, truth, [Rejection("bad", "", "unreadable")])
    assert page.xpath("//figure/@id") == plots


def test_the_page_stays_small_and_keeps_the_worst_error():
    outcomes, truth = batch(100_000)
    rejections = [Rejection(f"r{number}", "", "why " * 500) for number in range(5000)]
    # The bootstrap of so many would only slow the test.
    summary = summarize(outcomes[:100], [], truth) | {"verified": 100_000, "rejected": 5000}
    data = batch_report(summary, outcomes, rejections, truth, {})
    listed = [row[0] for row in cells(html.fromstring(data), "verdicts")]
    assert len(data) < 400_000
    assert MAX_LISTED_ROWS - 1 <= len(listed) <= MAX_LISTED_ROWS
    assert max((o for o in outcomes if not truth[o.id]), key=lambda o: o.score).id in listed
    assert b"of 100,000 are listed" in data


def test_each_problem_links_to_its_own_summary():
    outcomes = [
        Outcome("it's", 0.05, -1.3, "en", "none", interval=(-2.0, -0.5)),
        Outcome("slight", 0.39, -0.2, "en", "none", contributions=(("hand.wording", -0.2),)),
    ]
    page, _ = page_of(outcomes, {})
    links = page.xpath("//*[@id='verdicts']//a/@href")
    moderate, weak = (page.get_element_by_id(link[1:]) for link in links)
    assert "from 3.1 to 100 times for two authors" in moderate.text_content()
    assert "Choice and spelling of words: -0.20" in weak.text_content()
    assert "language model" in weak.text_content()
    tones = [card.find_class("lead")[0].get("class") for card in (moderate, weak)]
    assert tones == ["lead different moderate", "lead different weak"]


def test_a_ratio_that_rounds_to_zero_has_no_minus_sign():
    outcomes, truth = batch(60)
    outcomes[0] = Outcome(outcomes[0].id, 0.5, -0.0001, "en", "batch")
    page, _ = page_of(outcomes, truth)
    row = next(row for row in cells(page, "verdicts") if row[0] == outcomes[0].id)
    assert "0.00" in row and "-0.00" not in row
