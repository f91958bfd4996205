"""The delivery loop itself, with the real pipeline and Redis. Kafka is a list of messages and a list of answers."""

import asyncio
import itertools
import json
import time
from random import Random
from types import SimpleNamespace

import pytest
import redis
from aiokafka import ConsumerRecord, TopicPartition

from kugiri.errors import StoreUnavailableError
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.options import Options
from kugiri.posts.post import DEFAULT_FORMAT
from kugiri.worker import delivery, sends, workbench
from kugiri.worker.delivery import Delivery
from kugiri.worker.health import Health
from kugiri.worker.outbox import Outbox
from kugiri.worker.settings import Settings
from kugiri.worker.workbench import Workbench
from tests.support.waiting import PATIENCE
from tests.support.words import invented

WORDS = invented(40)
DAY = 24 * 3600


class KilledError(Exception):
    """Ends a worker with no chance to tidy up."""


class Topics:
    """Stands in for the broker, and for the Sender. `before_send` runs as each request sets out."""

    def __init__(self):
        self.input, self.answers, self.dead, self.commits = [], [], [], {}
        self.before_send, self.unanswered = None, 0

    def post(self, partition, key, word, timestamp=None):
        """A tombstone if there is no word."""
        value = word and json.dumps({"text": f"{word}を鍋で煮る。", "meta": word}).encode()
        offset = sum(message.partition == partition for message in self.input)
        sent_at = timestamp or len(self.input) + 1
        self.input.append(ConsumerRecord("posts", partition, offset, sent_at, 0, key.encode(), value, None, 0, 0, ()))
        return self.input[-1]

    async def send(self, messages):
        if self.before_send:
            await self.before_send()
        self.dead += [m.key.decode() for m in messages if m.topic == Settings.dead_letter_topic]
        self.answers += [(m.key.decode(), m.value and json.loads(m.value)["meta"]) for m in messages]
        return []

    async def reread(self, _kafka, _topic, places):
        return [message for message in self.input if (message.partition, message.offset) in places]


class Fetches:
    """An assignment that hands out these fetches, and then ends."""

    def __init__(self, topics, fetches):
        self.partitions, self.ending = [TopicPartition("posts", number) for number in range(3)], asyncio.Event()
        self._topics, self._fetches, self._ends = topics, list(fetches), {}

    async def fetch(self, _seconds):
        if not self._fetches:
            self.ending.set()
            return []
        self._ends |= {message.partition: message.offset + 1 for message in self._fetches[0]}
        return self._fetches.pop(0)

    async def commit(self, held):
        self._topics.commits |= self._ends | dict(sorted(held, reverse=True))


@pytest.fixture
def topics(monkeypatch):
    monkeypatch.setattr(delivery, "reread", (topics := Topics()).reread)
    monkeypatch.setattr(workbench, "RETRY_SECONDS", 0)
    return topics


@pytest.fixture
def clock(monkeypatch):
    """Add to its `ahead` to let time pass for the notes of sends."""
    clock = SimpleNamespace(ahead=0, time=lambda: time.time() + clock.ahead, monotonic=time.monotonic, sleep=time.sleep)
    monkeypatch.setattr(sends, "time", clock)
    monkeypatch.setattr(delivery, "time", clock)
    monkeypatch.setattr(sends, "WAIT_SECONDS", 0)
    return clock


@pytest.fixture
def new_worker(topics, redis_url):
    """A worker is a function that delivers one assignment's fetches."""

    def new_worker(max_wait=0, **options):
        settings = Settings(max_wait=max_wait)
        bench = Workbench(Kafka(), Options(redis=redis_url, **options), DEFAULT_FORMAT, settings, Health(1000))
        bench.outbox = Outbox(topics, settings)

        async def deliver(*fetches):
            deliver.assignment = Fetches(topics, fetches)
            await Delivery(deliver.assignment, bench, "id").run()

        deliver.store = bench.store
        return deliver

    return new_worker


def test_nothing_is_committed_before_its_answer_is_confirmed(topics, new_worker):
    failures, seen = iter(range(3)), []

    async def fail_three_times():
        seen.append(dict(topics.commits))
        if next(failures, None) is not None:
            raise BrokerError("down")

    topics.before_send = fail_three_times
    asyncio.run(new_worker(max_wait=1000)([topics.post(0, "a", WORDS[0])], [topics.post(1, "b", None)], []))
    assert seen[0] == {0: 0, 1: 0}  # the assignment ended, so the first failure was the last try
    assert (topics.answers, topics.commits) == ([], {0: 0, 1: 0})

    asyncio.run(new_worker()(topics.input))
    assert (topics.answers, topics.commits) == ([("a", WORDS[0]), ("b", None)], {0: 1, 1: 1})
    assert seen[-1] == {0: 0, 1: 0}


def test_within_a_partition_the_offset_decides_whatever_the_clocks_say(topics, new_worker):
    topics.post(0, "a", WORDS[0], timestamp=100), topics.post(0, "a", None, timestamp=50)
    asyncio.run(new_worker()(topics.input))
    asyncio.run(new_worker()(topics.input))
    assert topics.answers == [("a", WORDS[0]), ("a", None), ("a", None)]


@pytest.mark.parametrize("newer", [None, WORDS[1]])
def test_a_worker_that_sends_too_late_repeats_the_newest_answer(topics, new_worker, clock, newer):
    slow, successor = new_worker(), new_worker()
    first, second = topics.post(0, "a", WORDS[0]), topics.post(0, "a", newer)

    async def freeze():
        topics.before_send = None
        await successor([first], [second])

    topics.before_send = freeze
    asyncio.run(slow([first]))
    assert topics.answers[-2:] == [("a", WORDS[0]), ("a", newer)]
    assert slow.store.holds(WORDS[:2]) == [False, bool(newer)]


def test_a_send_of_unknown_outcome_is_checked_even_after_the_assignment_has_gone(topics, new_worker, clock):
    slow, successor = new_worker(), new_worker()
    first, second = topics.post(0, "a", WORDS[0]), topics.post(0, "a", None)

    async def arrive_late_and_unconfirmed():
        topics.before_send = None
        await successor([first], [second])
        topics.answers.append(("a", WORDS[0]))
        slow.assignment.ending.set()
        raise BrokerError("no answer in time")

    topics.before_send = arrive_late_and_unconfirmed
    asyncio.run(slow([first]))
    clock.ahead += sends.FIRST_LOOK_SECONDS
    asyncio.run(slow([]))
    assert topics.answers[-1] == ("a", None)


@pytest.mark.parametrize(("newer", "frozen"), [(None, 10), (WORDS[1], 10), (None, 5 * DAY)])
def test_the_newest_answer_follows_that_of_a_worker_that_woke_sent_and_died(
    topics, new_worker, clock, redis_url, newer, frozen
):
    dying, successor = new_worker(), new_worker()
    first, second = topics.post(0, "a", WORDS[0]), topics.post(0, "a", newer)

    async def idle(seconds):
        for _ in range(10):
            clock.ahead += seconds / 10
            await successor([])

    async def freeze_send_and_die():
        topics.before_send = None
        await successor([first], [second])
        await idle(frozen)
        topics.answers.append(("a", WORDS[0]))
        raise KilledError

    topics.before_send = freeze_send_and_die
    with pytest.raises(KilledError):
        asyncio.run(dying([first, topics.post(1, "unchanged", WORDS[2])]))
    asyncio.run(idle(4 * frozen))
    assert topics.answers[-1] == ("a", newer) and "unchanged" not in dict(topics.answers)

    asyncio.run(idle(100 * DAY))
    assert not redis.Redis.from_url(redis_url).keys("kugiri:sends:*")


def test_the_newest_answer_follows_a_request_that_arrives_after_its_own_retry(topics, new_worker, clock):
    worker = new_worker()

    async def time_out():
        topics.before_send = None
        topics.unanswered += 1
        raise BrokerError("no answer in time")

    topics.before_send = time_out
    asyncio.run(worker([topics.post(0, "a", WORDS[0])], [topics.post(0, "a", None)]))
    topics.answers.append(("a", WORDS[0]))
    clock.ahead += 100
    asyncio.run(worker([]))
    assert topics.answers == [("a", WORDS[0]), ("a", None), ("a", WORDS[0]), ("a", None)]


def test_a_retry_does_not_bring_back_a_post_whose_tombstone_may_have_arrived(topics, new_worker):
    async def arrive_unconfirmed():
        topics.before_send = None
        topics.answers += [("a", WORDS[0]), ("a", None)]
        raise BrokerError("no answer in time")

    topics.before_send = arrive_unconfirmed
    asyncio.run(new_worker()([topics.post(0, "a", WORDS[0]), topics.post(0, "a", None)]))
    assert topics.answers == [("a", WORDS[0]), ("a", None), ("a", None)]


def test_nothing_is_repeated_after_sends_that_went_well(topics, new_worker, clock):
    worker = new_worker()
    asyncio.run(worker([topics.post(0, "a", WORDS[0]), topics.post(0, "a", WORDS[1])], [topics.post(1, "a", None)]))
    clock.ahead += DAY
    asyncio.run(worker([]))
    assert topics.answers == [("a", WORDS[0]), ("a", WORDS[1]), ("a", None)]


def test_a_post_that_is_read_while_its_deletion_is_under_way_teaches_nothing(topics, new_worker, monkeypatch):
    deleting, late = new_worker(), new_worker()
    post, deletion = topics.post(0, "a", WORDS[0]), topics.post(1, "a", None)
    learn = deleting.store.learn

    def learn_and_let_the_other_run(lesson):
        monkeypatch.setattr(deleting.store, "learn", learn)
        records = learn(lesson)
        asyncio.run(late([post]))
        return records

    monkeypatch.setattr(deleting.store, "learn", learn_and_let_the_other_run)
    asyncio.run(deleting([deletion]))
    assert topics.answers == [("a", None)]
    assert late.store.holds(WORDS[:1]) == [False]


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_late_lesson_leaves_nothing_wherever_its_worker_is_cut_off(topics, new_worker, monkeypatch, comes_back):
    """The worker freezes just before it learns. It wakes after the post's deletion, and soon loses Redis too."""
    late, successor = new_worker(), new_worker()
    learn, client = late.store.learn, late.store.connection.client

    def freeze_and_learn(lesson):
        monkeypatch.setattr(late.store, "learn", learn)
        asyncio.run(successor([post], [deletion]))
        monkeypatch.setattr(late.store.connection, "client", failing_client)
        return learn(lesson)

    def failing_client():
        if next(calls_left, None) is None:
            late.assignment.ending.set()
            raise StoreUnavailableError("down")
        return client()

    left = {}
    for calls, word in enumerate(WORDS[:20]):
        post, deletion, calls_left = topics.post(0, word, word), topics.post(0, word, None), iter(range(calls))
        monkeypatch.setattr(late.store, "learn", freeze_and_learn)
        asyncio.run(late([post]))
        monkeypatch.setattr(late.store.connection, "client", client)
        if comes_back:
            asyncio.run(late())
        if late.store.holds([word]) == [True]:
            left[calls] = word
    assert (left, late.store.stats().posts) == ({}, 0)


def test_a_worker_that_wakes_with_a_post_and_its_edit_in_hand_does_not_learn_the_post(topics, new_worker, monkeypatch):
    """The post's new word closes a batch, and the edit, which has none, could wait for the next."""
    late, successor = new_worker(max_wait=1000, batch_words=1), new_worker()
    messages, learn = [topics.post(0, "a", WORDS[0]), topics.post(0, "a", "野菜")], late.store.learn

    def freeze_and_learn(lesson):
        monkeypatch.setattr(late.store, "learn", learn)
        asyncio.run(successor(messages))
        return learn(lesson)

    async def die():
        raise KilledError

    monkeypatch.setattr(late.store, "learn", freeze_and_learn)
    monkeypatch.setattr(Fetches, "commit", lambda fetches, _: die() if fetches is late.assignment else asyncio.sleep(0))
    with pytest.raises(KilledError):
        asyncio.run(late(messages))
    assert late.store.holds(WORDS[:1]) == [False]


def test_a_sound_post_is_not_blamed_for_one_mishap_that_finds_it_alone_in_hand(topics, new_worker, monkeypatch):
    """Each mishap leaves the note that a death would. The first two narrow the suspects down to single posts."""
    worker, messages = new_worker(), [topics.post(0, word, word) for word in WORDS]

    def refuse():
        raise StoreUnavailableError("down")

    def lose_redis(_lesson):
        patch.setattr(worker.store.connection, "client", refuse)
        worker.assignment.ending.set()
        refuse()

    for _ in range(3):
        with monkeypatch.context() as patch:
            patch.setattr(worker.store, "learn", lose_redis)
            asyncio.run(worker(messages))
    assert topics.answers == []
    asyncio.run(worker(messages))
    assert (topics.dead, len(topics.answers)) == ([], len(WORDS))


def test_a_deletion_waits_for_the_event_that_another_worker_is_sending(topics, new_worker, monkeypatch):
    monkeypatch.setattr(sends, "WAIT_SECONDS", PATIENCE + 1)  # so each wait must end because the older answer has gone
    first, second, deleting = new_worker(), new_worker(), []
    post, deletion = topics.post(0, "a", WORDS[0]), topics.post(1, "a", None)

    async def dawdle():
        topics.before_send = None
        deleting.append(asyncio.create_task(second([deletion])))
        await asyncio.wait(deleting, timeout=0.5)

    async def run():
        await first([post])
        await deleting[0]

    topics.before_send = dawdle
    asyncio.run(asyncio.wait_for(run(), PATIENCE))
    assert topics.answers[0] == ("a", WORDS[0]) and set(topics.answers[1:]) == {("a", None)}


@pytest.mark.parametrize("seed", range(4))
def test_the_newest_message_wins_in_any_order_of_partitions_and_on_a_replay(topics, new_worker, seed):
    random, newest = Random(seed), {}
    for word in WORDS:
        key = random.choice("abcdef")
        newest[key] = random.choice([word, word, None])
        topics.post(random.randrange(3), key, newest[key])

    def fetches(partition):
        messages = [message for message in topics.input if message.partition == partition]
        cuts = sorted(random.choices(range(len(messages)), k=4))
        return [messages[start:stop] for start, stop in itertools.pairwise([0, *cuts, len(messages)])]

    async def run_all(workers):
        await asyncio.gather(*(worker(*fetches(number)) for number, worker in enumerate(workers)))

    workers = [new_worker(max_wait) for max_wait in (0, 0, 1000)]
    for is_replay in False, True:
        topics.answers.clear()
        asyncio.run(run_all(workers))
        assert dict(topics.answers) == newest
        assert not is_replay or set(topics.answers) == set(newest.items())
        assert set(itertools.compress(WORDS, workers[0].store.holds(WORDS))) == set(newest.values()) - {None}
