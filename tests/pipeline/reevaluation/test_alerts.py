import pytest

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.reevaluation import LedgerEntry, compare_ledgers, compare_metrics


def entries(**verdicts):
    return [LedgerEntry(id, "text", verdict, 0.5) for id, verdict in verdicts.items()]


CHANGES = {
    **compare_ledgers(
        entries(a="same", b="same", c="different", d="same", gone="same"),
        entries(a="different", b="undecided", c="rejected", d="same", new="same"),
    ),
    "rejected": 1,
    "metrics": compare_metrics({"accuracy": 0.8, "auc": 0.7}, {"accuracy": 0.7, "auc": 0.9}),
}


def crossed(key, limit, changes=CHANGES):
    alerts = load_config("paper", {f"alerts.{key}": limit}).alerts.crossed(changes)
    return [(alert["key"], alert["limit"], alert["value"]) for alert in alerts]


@pytest.mark.parametrize(
    ("key", "value", "tighter"),
    [
        ("max_flipped", 3, 2),
        ("max_flipped_share", 0.75, 0.7),
        ("max_reversed", 1, 0),
        ("max_removed", 1, 0),
        ("max_rejected", 1, 0),
        ("max_drop.accuracy", 0.1, 0),
        ("minimum.auc", 0.9, 0.91),
    ],
)
def test_a_limit_may_be_reached_but_not_crossed(key, value, tighter):
    assert crossed(key, value) == []
    assert crossed(key, tighter) == [(f"alerts.{key}", tighter, value)]


def test_a_rise_is_no_drop_and_a_first_run_has_none():
    assert crossed("max_drop.auc", 0) == []
    first = {**CHANGES, **compare_ledgers([], []), "metrics": compare_metrics({}, {"auc": 0.6})}
    assert crossed("max_drop.auc", 0, first) == crossed("max_flipped_share", 0, first) == []


def test_a_limit_that_cannot_be_checked_is_an_alert():
    assert crossed("minimum.f1", 0.5) == [("alerts.minimum.f1", 0.5, None)]


def test_a_percentage_is_refused():
    with pytest.raises(InputError, match=r"alerts\.max_flipped_share"):
        crossed("max_flipped_share", 5)
