import os
import threading

import pytest

from kugiri.posts import groups
from tests.support.words import post


def sizes_and_process(posts):
    return [len(each.text) for each in posts], os.getpid()


def test_other_processes_give_the_results_in_order(monkeypatch):
    monkeypatch.setattr(groups, "GROUP_POSTS", 3)
    monkeypatch.setattr(groups, "GROUPS_ALONE", 1)
    posts = [post("あ" * size) for size in range(20)]
    results = [result for _, result in groups.mapped(sizes_and_process, groups.grouped(posts), jobs=2)]
    assert [size for sizes, _ in results for size in sizes] == list(range(20))
    assert {process for _, process in results} - {os.getpid()}


def test_a_small_input_starts_no_process():
    [(_, (_, process))] = groups.mapped(sizes_and_process, groups.grouped([post("あ")]), jobs=2)
    assert process == os.getpid()


def test_live_input_is_not_held_back_by_a_pause_and_its_error_comes_after_its_posts():
    resume = threading.Event()

    def posts():
        yield post("一")
        resume.wait(30)
        yield post("二")
        raise OSError("the pipe broke")

    live = groups.grouped_live(posts())
    first = next(live)
    assert ([each.text for each in first.posts], first.last) == (["一"], True)
    resume.set()
    assert [each.text for each in next(live).posts] == ["二"]
    with pytest.raises(OSError, match="pipe broke"):
        list(live)
