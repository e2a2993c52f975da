import itertools
from statistics import fmean

from samehand.stylometry.methods.hand import unfamiliar
from samehand.stylometry.methods.hand.language_model import shipped_model
from samehand.stylometry.methods.hand.scales import Weighed
from samehand.stylometry.verifier.measuring import References

NONE = References()


def in_dialect(text):
    return text.replace("th", "d").replace("ing", "in").replace("er ", "a ").replace("ou", "oo")


def test_strangers_in_a_dialect_look_less_alike_than_the_model_alone_has_them(
    bench, demo, monkeypatch
):
    texts = {writer: list(map(in_dialect, own)) for writer, own in demo.items()}

    def mean_ratio(pairs):
        problems = (bench.problem(texts[a][:2], texts[b][2], language="en") for a, b in pairs)
        return fmean(bench.verdict(problem, NONE).log10_lr for problem in problems)

    pairs = list(itertools.pairwise(texts))
    strangers, authors = mean_ratio(pairs), mean_ratio(zip(texts, texts, strict=True))
    monkeypatch.setattr(unfamiliar, "distrust", lambda *_: 0.0)
    assert strangers < 0 < authors
    assert strangers < mean_ratio(pairs) - 0.1


def test_a_reference_of_the_right_kind_makes_up_for_the_model(bench, demo, reference_of):
    problem = bench.problem(demo["c"][:2], demo["c"][2])
    assert bench.verdict(problem, NONE).methods["hand"]["mismatch.model"] > 0
    assert bench.verdict(problem, reference_of(demo)).methods["hand"]["mismatch.model"] == 0


def test_a_model_is_distrusted_far_from_its_kinds_or_where_halves_agree_too_well():
    def share(language, closeness, halves):
        conditions = {"length.questioned": 6, "length.known": 6, "length.documents": 0}
        conditions |= {"halves.questioned.words": halves, "halves.known.words": halves}
        conditions["kind.closeness"] = closeness
        return unfamiliar.distrust(shipped_model(language), conditions)

    assert share("en", 1.1, 0.5) == 0
    assert share("en", 0.3, 0.5) > 0.5
    assert share("en", 0.3, 1.2) == 0.8
    # The German model has one kind, so only the halves can tell.
    assert share("de", 0.3, 0.4) == 0
    assert share("de", 1.1, 0.9) > 0.5


def test_the_parts_of_a_mixed_ratio_still_add_up():
    mixed = Weighed({"marks.cosine": 2}, -1, 3).mixed_with(
        Weighed({"marks.mixing": -1}, -2, 1), 0.25
    )
    assert (mixed.log10_lr, mixed.by_aspect) == (1.25, {"marks": 1.25})
    assert (mixed.least, mixed.most) == (-1.25, 2.5)
