import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array

from kugiri.arrays import normalised
from kugiri.history.subjects import grouping


def partition(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in labels}


@pytest.mark.parametrize("seed", range(10))
def test_one_portion_is_average_linkage(seed):
    random = np.random.default_rng(seed)
    vectors = normalised(random.random((80, 30)) ** 8).astype(np.float32)
    expected = fcluster(linkage(vectors, "average", "cosine"), 1 - 0.4, "distance")
    assert partition(grouping.group(csr_array(vectors), 0.4)) == partition(expected)


def test_a_group_goes_on_through_many_portions(monkeypatch):
    monkeypatch.setattr(grouping, "AT_ONCE", 7)
    stories = np.random.default_rng(0).integers(0, 9, 100)
    assert partition(grouping.group(csr_array(np.eye(9, dtype=np.float32)[stories]), 0.3)) == partition(stories)


def test_rows_with_no_terms_stay_alone():
    assert len(set(grouping.group(csr_array((5, 3), dtype=np.float32), 0.3))) == 5
