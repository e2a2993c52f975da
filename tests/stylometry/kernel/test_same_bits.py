"""The kernel gives what NumPy gives, to the bit."""

import shutil
import sysconfig
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from samehand.stylometry import kernel
from samehand.stylometry.features.space import find_buckets
from samehand.stylometry.features.views import VIEWS, TaggedText
from samehand.stylometry.filtering.words import high_scoring
from samehand.stylometry.methods.fallbacks import shipped_background
from samehand.stylometry.text.hashing import SpanCoder, is_listed
from samehand.stylometry.text.tokens import Tokens

HAS_COMPILER = shutil.which((sysconfig.get_config_var("CC") or "cc").split()[0])
HAS_HEADERS = Path(sysconfig.get_path("include"), "Python.h").exists()
pytestmark = pytest.mark.skipif(
    not (HAS_COMPILER and HAS_HEADERS), reason="the kernel needs a C compiler and Python's headers"
)

PIECES = [*"aIßİéЖ語ไั\u0301\u200d7٣'’.,-!\"( \n😀", "the", "The", "THE", " of ", "don't", "3.50"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=20)
CODES = st.lists(st.integers(0, 40) | st.integers(0, 2**64 - 1), max_size=50).map(
    lambda codes: np.array(codes, np.uint64)
)


def both_ways(work):
    assert kernel.loops, "the kernel was not built; pip install -v -e . says why"
    compiled = work()
    with mock.patch.object(kernel, "loops", None):
        return compiled, work()


def assert_same_arrays(work):
    for compiled, plain in zip(*both_ways(work), strict=True):
        np.testing.assert_array_equal(compiled, plain)


@settings(max_examples=300)
@given(TEXTS)
@example("")
@example(" ")
@example("'a' 1,2, ,3 a''b 語'a a'語")
def test_tokens_and_the_views_of_any_text(text):
    function_codes = shipped_background("en").space.vocabulary.function_codes

    def read():
        tokens = Tokens(text)
        views = find_buckets(TaggedText(tokens, function_codes), list(VIEWS))
        return tokens.kinds, tokens.folded, tokens.starts, tokens.ends, tokens.codes, *views

    assert_same_arrays(read)


@given(CODES, CODES)
def test_codes_of_runs_and_listed_codes(listed, codes):
    assert_same_arrays(lambda: [SpanCoder(codes).windows(2), is_listed(np.unique(listed), codes)])


@given(st.lists(st.floats(-5, 5), max_size=30), st.floats(0, 10))
def test_high_scoring_stretches(scores, least):
    compiled, plain = both_ways(lambda: high_scoring(np.array(scores), least))
    assert compiled == plain


def test_a_whole_verdict(bench):
    compiled, plain = both_ways(lambda: bench.verdict(bench.pair(1, 1)))
    assert compiled == plain


def test_arrays_that_do_not_fit_are_refused_and_not_overrun():
    kinds, short = np.ones(5, np.uint8), np.empty(5, np.intp)
    with pytest.raises(ValueError, match="do not fit"):
        kernel.loops.token_bounds(kinds, short, short)
    with pytest.raises(ValueError, match="do not fit"):
        kernel.loops.token_bounds(kinds, *np.empty((2, 6), np.int32))
    with pytest.raises(TypeError, match="expected 3 arrays"):
        kernel.loops.token_bounds(kinds)
