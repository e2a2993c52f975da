"""What the core promises to a method, and to a view, that it does not know."""

import pickle

import numpy as np
import pytest

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.figures import Figure, by_name, for_people
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.settings import Settings
from samehand.stylometry.features.space import Vocabulary
from samehand.stylometry.features.views import FAMILIES, VIEWS, views_of
from samehand.stylometry.methods.reference import cohort_of
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.model.packing import pack, unpack
from samehand.stylometry.verifier.in_process import references_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings


class MarkSettings(Settings):
    mark: str = ","


class Marks(Method):
    title = "Marks"
    settings_type = MarkSettings
    needs_reference = Need.OPTIONAL
    needs_language_model = Need.REQUIRED

    def language_model(self, language):
        return {"en": 10}.get(language)

    def fit(self, passages, language):
        return {
            "counts": np.array([each.text.count(self.settings.mark) for each in passages]),
            "authors": np.array([f"{each.origin} {each.author}" for each in passages]),
        }

    def encode(self, text, language, reference):
        return text.count(self.settings.mark) / self.language_model(language)

    def measure(self, case):
        fitted = self.fitted(case.reference)
        yield Figure("marks", self.encoded(case)[0])
        yield for_people("reference.passages", len(fitted["counts"]) if fitted else 0)

    def warnings(self, case, figures):
        yield Caution("marks", f"against {case.source}")


@pytest.fixture
def install(monkeypatch):
    def install(registry, name, entry):
        monkeypatch.setitem(registry._declared, name, None)
        monkeypatch.setitem(registry._loaded, name, entry)

    return install


def test_a_method_runs_with_its_packed_fit_and_without(bench, install):
    install(METHODS, "marks", Marks)
    keys = {"methods": ("marks",)}
    reference = unpack(pack(references_from(bench.texts, VerifierSettings(**keys))["en"]))
    assert list(reference.fitted) == ["marks"]
    assert set(reference.fitted["marks"]["authors"]) == {f"corpus {n}" for n in range(20, 32)}

    problem = bench.pair(1, 1)
    marks = problem.questioned.text.count(",") / 10
    for references, passages in (
        (References("model", {"en": reference}.get), 36),
        (References(), 0),
    ):
        (found,) = pickle.loads(pickle.dumps(bench.measure([problem], references, **keys)))
        assert found.figures == {"marks": {"marks": marks, "reference.passages": passages}}
        assert found.warnings[0].text == f"against {references.source}"


def test_a_stand_in_runs_in_a_language_that_a_method_lacks(bench, install):
    install(METHODS, "marks", Marks)
    problem = bench.problem([bench.writers.text(1)], bench.writers.text(2), language="fi")
    assert list(bench.measure([problem], methods=("marks",))[0].figures) == ["variation"]


def test_a_methods_own_settings_are_checked_and_enter_its_signature(install):
    install(METHODS, "marks", Marks)
    plain = load_config({"methods": ["marks"]})
    changed = load_config(plain, {"method_settings.marks.mark": ";"})
    assert load_config(changed.model_dump(mode="json")).method("marks").settings.mark == ";"
    assert plain.signature(("marks",)) != changed.signature(("marks",))
    assert plain.unused_keys() == {"knn", "method_settings"}
    assert "method_settings" not in changed.unused_keys()
    with pytest.raises(InputError, match="marks takes mark, not sign"):
        load_config(plain, {"method_settings.marks.sign": ";"})
    with pytest.raises(InputError, match=r"'mark' is not one of .*unmasking, marks"):
        load_config({"methods": ["mark"]})


@pytest.mark.parametrize("figure", [Figure("a.b", 1), for_people("ab", 1)])
def test_a_figure_whose_name_would_be_misread_is_refused(figure):
    with pytest.raises(ValueError, match="dot"):
        by_name([figure])


def test_a_late_view_joins_its_family(bench, install):
    signature = VerifierSettings().signature(("cohort",))
    of_hand = VerifierSettings().signature(("hand",))
    install(VIEWS, "late", VIEWS["function_words"])
    cohort = cohort_of(references_from(bench.texts, VerifierSettings(methods=("cohort",)))["en"])
    assert cohort.space.vocabulary.views == views_of(tuple(FAMILIES))
    assert cohort.gram[:, 0, 0] == pytest.approx([1, 1, 1], abs=0.01)
    assert VerifierSettings().signature(("cohort",)) != signature
    assert VerifierSettings().signature(("hand",)) == of_hand
    with pytest.raises(ValueError, match="stand together"):
        Vocabulary(tuple(VIEWS), np.empty(0), np.empty(0))


def test_the_methods_warnings_come_by_kind_and_each_kind_from_one_method(bench, install):
    class Others(Marks):
        def warnings(self, case, figures):
            return [Caution("marks", "again"), Caution("commas", "many")]

    install(METHODS, "marks", Marks)
    install(METHODS, "others", Others)
    (found,) = bench.measure([bench.pair(1, 1)], methods=("marks", "others"))
    assert found.warnings == ["commas: many", "marks: against corpus"]
