"""The helpers, against the numpy functions that they stand in for."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

from kugiri import arrays


@pytest.fixture(params=[0, 1, 2, 300])
def keys(request):
    return np.random.default_rng(request.param).integers(0, 40, request.param)


def test_grouping_and_renumbering_agree_with_unique(keys):
    distinct, firsts, places, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    found = *arrays.grouping(keys), *arrays.renumbered(keys, 40), arrays.distinct(keys)
    for ours, expected in zip(found, (firsts, counts, places, distinct, places, distinct), strict=True):
        assert_array_equal(ours, expected)


def test_among_tells_keys_apart_that_share_their_low_bits(keys):
    others = np.concatenate([keys[:5], keys[5:20] + (1 << 16)])
    assert_array_equal(arrays.among(keys, others), np.isin(keys, others))


def test_sizes_edges_and_flags_describe_the_same_runs(keys):
    sizes = keys + 1
    edges, owners = arrays.edges(sizes), arrays.owners(sizes)
    assert_array_equal(arrays.run_sizes(edges[:-1], edges[-1]), sizes)
    assert_array_equal(arrays.run_numbers(arrays.firsts(owners)), owners)
    assert_array_equal(arrays.edges(keys > 9), [0, *np.cumsum(keys > 9)])


def test_runs_are_summed_even_where_they_are_empty():
    assert arrays.run_sums(np.array([[1.0], [2], [4]]), np.array([0, 2, 0, 1, 0])).T.tolist() == [[0, 3, 0, 4, 0]]
    assert arrays.run_sums(np.zeros((0, 1)), np.array([0])).tolist() == [[0]]


@pytest.mark.parametrize("by", [-1, 1, 2])
def test_rolled_is_roll(keys, by):
    table = np.array([keys, -keys])
    assert_array_equal(arrays.rolled(table, by), np.roll(table, by, axis=1))


@pytest.mark.parametrize(("length", "step"), [(1, 1), (3, 2), (10, 4)])
def test_windows_are_sliding_windows(length, step):
    rows = np.arange(30).reshape(10, 3)
    expected = sliding_window_view(rows, length, axis=0)[::step].swapaxes(1, 2)
    assert_array_equal(arrays.windows(rows, length, step), expected)
