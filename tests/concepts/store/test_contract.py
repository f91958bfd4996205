"""What every store promises, on the one in memory and on a real Redis."""

from random import Random

import numpy as np
import pytest

from kugiri.concepts.store import Lesson, MemoryStore, counts, open_store
from kugiri.concepts.store import redis as redis_store
from kugiri.concepts.store.contract import BLANK, PostMark
from kugiri.concepts.store.counts import COUNT_SLOTS, count_changes
from kugiri.concepts.store.records import (
    CONTEXTS_A_SOURCE,
    MAX_CONTEXTS,
    SOURCE,
    as_contexts,
    context,
    posts_in,
    provisional_record,
    tag_of,
)


def line(number, source=None, post="post", renews=True):
    """A full record takes it if it `renews`."""
    return context(0x7000_0000 + number * 8 + (1 if renews else 3), source or 0x6000_0000 + number, tag_of(post), [7])


def mark(post, text):
    return PostMark(tag_of(post), tag_of(text) if text else BLANK, bool(text))


def teach(store, contexts, marks=(), uses=1, changes=b""):
    return store.learn(Lesson(list(marks), list(contexts), list(contexts.values()), [uses] * len(contexts), changes))


def rise(slot, count, fingerprints=()):
    return count_changes(np.array(fingerprints, np.int64), np.array([slot]), np.array([count]))


@pytest.fixture
def store(any_store):
    return open_store(any_store, 100)


def test_a_lesson_with_a_text_already_learned_changes_nothing(store):
    assert teach(store, {"猫": line(1)}, [mark("1", "a")], changes=rise(7, 2, [-5])) == [line(1)]
    assert teach(store, {"猫": line(2), "犬": line(3)}, [mark("2", "b"), mark("3", "a")], changes=rise(7, 2)) is None
    assert store.records(["猫", "犬"]) == [line(1), b""]
    assert store.holds(["犬", "猫"]) == [False, True]
    assert (store.stats().words, store.stats().posts) == (1, 1)
    assert store.recognises([tag_of("b"), tag_of("a")]) == [False, True]
    assert (store.counts.frequencies().counts[7], store.counts.frequencies().total) == (2, 2)
    assert store.counts.has_counted(np.array([-5, -5 + (1 << 40), 9])).tolist() == [True, False, False]


def test_a_word_takes_each_context_once_and_when_full_renews_itself_from_some(store):
    for number in range(MAX_CONTEXTS):
        teach(store, {"猫": line(0, renews=False) + line(number, renews=False)})
    first = [line(number, renews=False) for number in range(MAX_CONTEXTS)]
    assert teach(store, {"猫": line(50, renews=False) + line(51) + line(52)}) == [
        b"".join([*first[2:], line(51), line(52)])
    ]


def test_one_source_fills_a_record_only_while_no_other_uses_the_word(store):
    def sources_after(numbers, source):
        (record,) = teach(store, {"猫": b"".join(line(number, source) for number in numbers)})
        return as_contexts(record)[:, SOURCE].tolist()

    assert sources_after(range(100), 1) == [1] * MAX_CONTEXTS
    assert sources_after(range(100, 1000), 2).count(2) == MAX_CONTEXTS / 2  # coming first earns nothing
    assert CONTEXTS_A_SOURCE <= sources_after(range(1000, 2000), 3).count(3) < MAX_CONTEXTS / 2


def test_a_provisional_vector_gives_way_to_a_context_and_never_replaces_one(store):
    guess, other = (provisional_record(name, np.ones(4), tag_of("post"), [5]) for name in ("model", "other"))
    for offered, expected in [(guess, guess), (other, guess), (line(1), line(1)), (guess, line(1))]:
        assert teach(store, {"猫": offered}) == [expected]


@pytest.mark.parametrize("new_text", ["", "another text"])
def test_a_deletion_or_an_edit_withdraws_that_posts_contexts_and_no_others(store, new_text):
    teach(store, {"猫": line(1, post="a") + line(2, post="a"), "犬": line(1, post="a"), "鳥": b""}, [mark("a", "A")])
    teach(store, {"鳥": provisional_record("model", np.ones(4), tag_of("a"), [5])})
    teach(store, {"猫": line(3, post="b")}, [mark("b", "B")])
    teach(store, {}, [mark("a", new_text)])
    assert store.records(["猫", "犬", "鳥"]) == [line(3, post="b"), b"", b""]
    assert (store.stats().words, store.stats().posts) == (1, 1 + bool(new_text))
    assert store.recognises([tag_of("A"), tag_of("B")]) == [False, True]  # so that undoing it teaches again


def test_deleting_a_copy_leaves_what_the_original_taught(store):
    teach(store, {"猫": line(1, post="a")}, [mark("a", "A")])
    teach(store, {}, [mark("copy", "A")._replace(teaches=False)])
    teach(store, {}, [mark("copy", "")])
    assert (store.holds(["猫"]), store.recognises([tag_of("A")]), store.stats().posts) == ([True], [True], 1)


def test_words_that_one_post_used_never_push_out_one_that_several_did(store):
    regulars = [f"常連{number}" for number in range(90)]
    for _ in range(2):
        teach(store, dict.fromkeys(regulars, line(1)))
    for round in range(30):
        teach(store, {f"一度きり{round:02}-{number:02}": line(1) for number in range(50)})
        assert store.stats().words <= 100
    assert all(store.holds(regulars))
    assert store.holds(["一度きり00-49", "一度きり29-49"]) == [False, True]


def test_a_store_that_is_full_of_established_words_goes_on_learning(store):
    teach(store, {"昔の流行語": line(1)}, uses=5)
    for number in range(400):
        for _ in range(2):
            teach(store, {"常連": line(1), f"新語{number}": line(1)})
        assert store.stats().words <= 100
    assert store.holds(["常連", "新語399", "新語0", "昔の流行語"]) == [True, True, False, False]


def test_old_counts_fade_as_the_stream_goes_on(store, monkeypatch):
    monkeypatch.setattr(counts, "COUNTS_A_GENERATION", 10)
    for slot, count in [(1, 10), (2, 10), (COUNT_SLOTS - 1, 3)]:
        teach(store, {}, changes=rise(slot, count))
    assert store.counts.frequencies().counts[[1, 2, -1]].tolist() == [0, 10, 3]
    assert store.counts.frequencies().total == 13


def test_clients_agree_on_the_counts_while_their_log_is_folded(redis_url, monkeypatch):
    monkeypatch.setattr(redis_store, "LOG_BYTES", 30)
    random, clients = Random(2), [open_store(redis_url, 100) for _ in range(2)]
    for slot in range(12):
        teach(random.choice(clients), {}, changes=rise(slot, slot))
    for client in [*clients, open_store(redis_url, 100)]:
        client.recognises([])
        assert client.counts.frequencies().counts[:12].tolist() == list(range(12))


@pytest.mark.parametrize("seed", range(3))
def test_redis_and_memory_keep_the_same_records_and_none_of_a_deleted_post(redis_url, seed):
    random, stores = Random(seed), [MemoryStore(100), open_store(redis_url, 100)]
    words = [f"語{number}" for number in range(4)]
    for step in range(300):
        post, source = str(random.randrange(80)), random.choice([1, 1, 1, 2, 3])
        lines = [line(random.randrange(200), source, post, random.random() < 0.5) for _ in range(4)]
        choices = [b"", provisional_record("m", np.ones(2), tag_of(post), []), *[b"".join(lines)] * 4]
        offered = {word: random.choice(choices) for word in random.sample(words, random.choice([0, 3, 3, 3]))}
        for store in stores:
            teach(store, offered, [mark(post, f"text {step}" * bool(offered))])
        assert stores[0].records(words) == stores[1].records(words)
        assert stores[0].stats().posts == stores[1].stats().posts
        assert offered or all(tag_of(post) not in posts_in(record) for record in stores[0].records(words))
