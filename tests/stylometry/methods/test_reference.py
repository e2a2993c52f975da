import io
import pickle
import random

import numpy as np
import pytest

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.methods.fallbacks import shipped_background
from samehand.stylometry.methods.reference import cohort_of
from samehand.stylometry.model import packing
from samehand.stylometry.model.sampling import passages_of, select
from samehand.stylometry.text.languages import listed_languages
from samehand.stylometry.verifier.in_process import references_from
from samehand.stylometry.verifier.pieces import Piece, extract
from samehand.stylometry.verifier.settings import VerifierSettings


def test_a_sample_of_passages_is_the_same_in_any_order_and_any_parts(writers):
    passages = [p for n in range(30) for p in passages_of([writers.text(n, 0, 60)], seed=0)]
    shuffled = random.Random(0).sample(passages * 2, 60)
    in_parts = select(shuffled[:25], 10) + select(shuffled[25:], 10)
    assert select(in_parts, 10) == select(passages, 10)
    assert len(select(shuffled, 100)) == 30


def test_the_seed_chooses_the_passages(bench):
    def sources(seed):
        settings = VerifierSettings(seed=seed, reference={"size": 20})
        return set(references_from(bench.texts, settings)["en"].sources.tolist())

    assert len(sources(0)) == 20
    assert sources(0) == sources(0) != sources(1)


def test_a_long_text_gives_a_few_passages_from_all_over_it(writers):
    text = " ".join(writers.text(1, 0, 60_000).split())
    places = [text.index(passage.text) / len(text) for passage in passages_of([text], seed=0)]
    assert len(places) == 8
    assert min(places) < 0.1 and max(places) > 0.85


def test_a_case_finds_its_own_and_edited_copies_in_the_reference(bench):
    own, edited = bench.texts[0].document.text, bench.texts[5].document.text
    case = bench.case(bench.problem([own], "A new opening line. " + edited[300:]))
    assert case.own_passages.sum() == 2
    assert not bench.case(bench.pair(20, 21)).own_passages.any()


def test_too_few_passages_or_hands_make_no_reference(bench):
    assert references_from(bench.texts[:19], VerifierSettings()) == {}
    nothing = np.zeros(len(bench.cohort), bool)
    assert bench.reference.suffices(nothing, 36) and not bench.reference.suffices(nothing, 37)
    assert bench.reference.suffices(bench.cohort.groups > 3, 5)
    assert not bench.reference.suffices(bench.cohort.groups > 2, 5)


def test_a_cohort_survives_packing(bench):
    packed = packing.pack(bench.reference)
    restored = packing.unpack(packed)
    assert packing.pack(restored) == packed
    assert np.array_equal(cohort_of(restored).gram, bench.cohort.gram)


def test_a_later_format_is_refused(bench, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(packing, "FORMAT", packing.FORMAT + 1)
        packed = packing.pack(bench.reference)
    with pytest.raises(InputError, match="later release"):
        packing.unpack(packed)


@pytest.mark.parametrize("code", listed_languages())
def test_a_shipped_background_holds_aggregates_only(code):
    background = shipped_background(code)
    assert len(background.directions) < 30
    assert set(np.load(io.BytesIO(background.packed()))) == {
        *("format", "views", "function_codes", "columns"),
        *("rates", "means", "weights", "directions"),
    }


def test_a_sample_travels_whole(bench):
    sample = extract(
        Piece(bench.writers.text(1, 0, 5000), "en"),
        VerifierSettings(methods=("cohort",)),
        bench.reference,
    )
    restored = pickle.loads(pickle.dumps(sample))
    counts = sample.encoded["cohort"].counts
    assert counts.max() > 255
    assert np.array_equal(restored.encoded["cohort"].counts, counts)
    assert np.array_equal(restored.fingerprint, sample.fingerprint)
    assert (restored.text, restored.words) == (sample.text, 5000)
