import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dipolebench.arrays import taken


@given(st.lists(st.integers(0, 3), min_size=1, max_size=4), st.integers(0, 2), st.sampled_from("CF"))
def test_taken_is_take_and_copies_only_what_is_not_consecutive(indices, axis, order):
    array = np.arange(120.0).reshape(4, 5, 6).copy(order)
    result = taken(array, indices, axis)
    np.testing.assert_array_equal(result, array.take(indices, axis))
    assert np.shares_memory(result, array) == (np.diff(indices) == 1).all()
