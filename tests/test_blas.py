import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from kugiri import Segmenter, blas


def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.fixture
def two_threads(monkeypatch, request):
    monkeypatch.delenv(blas.VARIABLE, raising=False)
    blas._libraries.cache_clear()
    request.addfinalizer(blas._libraries.cache_clear)
    with threadpool_limits(2, "blas"):
        if threads() != {2}:
            pytest.skip("this BLAS has no threads to set")
        yield


def test_the_first_user_sets_one_thread_and_the_last_gives_the_programs_own_number_back(two_threads):
    with blas.one_blas_thread():
        with blas.one_blas_thread():
            assert threads() == {1}
        assert threads() == {1}
    assert threads() == {2}


def test_making_a_segmenter_wakes_no_other_thread(two_threads, monkeypatch):
    seen, solve = [], np.linalg.solve
    monkeypatch.setattr(np.linalg, "solve", lambda *given: seen.append(threads()) or solve(*given))
    Segmenter()
    assert seen == [{1}]
