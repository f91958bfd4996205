import numpy  # noqa: F401  # loads the library that is to be limited
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from kugiri import blas


def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_the_first_user_sets_one_thread_and_the_last_gives_the_programs_own_number_back(monkeypatch, request):
    monkeypatch.delenv(blas.VARIABLE, raising=False)
    blas._libraries.cache_clear()
    request.addfinalizer(blas._libraries.cache_clear)
    with threadpool_limits(2, "blas"):
        if threads() != {2}:
            pytest.skip("this BLAS has no threads to set")
        with blas.one_blas_thread():
            with blas.one_blas_thread():
                assert threads() == {1}
            assert threads() == {1}
        assert threads() == {2}
