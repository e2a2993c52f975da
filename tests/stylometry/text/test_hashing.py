import numpy as np
import pytest

from samehand.stylometry.text.hashing import is_listed


@pytest.mark.parametrize("size", [0, 1, 300, 20_000])
def test_a_list_is_searched_exactly_however_many_codes_share_a_slot(size):
    random = np.random.default_rng(size)
    codes = np.append(random.integers(1 << 64, size=30_000, dtype=np.uint64), np.uint64(0))
    listed = np.sort(codes[:size])
    assert is_listed(listed, codes).tolist() == [place < size for place in range(len(codes))]
    assert not len(is_listed(listed, codes[:0]))
