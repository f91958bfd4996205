"""Plays posts into the demo's broker, and hands back what the worker makes of them."""

import contextlib
import queue
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from kugiri.demo.samples import SENT_AT_ONCE
from kugiri.demo.stack import Stack
from kugiri.kafka.clients import Kafka
from kugiri.kafka.messages import Outgoing, post_message, size_of
from kugiri.kafka.metadata import read_cluster
from kugiri.kafka.sending import Sender
from kugiri.posts.post import Post
from kugiri.worker.settings import Settings

WINDOW_BYTES = 2 << 20  # the embedded broker forgets all but a partition's last 5 MB, read or not


class Player:
    def __init__(
        self, stack: Stack, posts: Iterable[Post], poller: subprocess.Popen[bytes] | None, pace: float
    ) -> None:
        self._stack, self._poller, self._pace = stack, poller, pace
        self._ready: queue.Queue[Outgoing] = queue.Queue(200)
        self._unanswered: deque[int] = deque()  # sizes
        self._reader = threading.Thread(target=self._read, args=(posts,), daemon=True)  # standard input may block
        self._failure: BaseException | None = None
        self._sent, self._next_at = 0, 0.0

    async def play(self, show: Callable[[ConsumerRecord], None], on_done: Callable[[int], bool]) -> None:
        """Shows each event and dead letter. When all posts are answered, `on_done` gets their count and may end it."""
        kafka = self._stack.kafka
        self._reader.start()
        async with (
            Sender(kafka) as sender,
            kafka.consumer(Settings.output_topic, Settings.dead_letter_topic) as answers,
            kafka.consumer(group_id=Settings.group) as offsets,  # never joins: it only reads the worker's commits
        ):
            done = False
            while True:
                self._stack.check()
                await sender.send(self._next_messages())
                for records in (await answers.getmany(timeout_ms=100)).values():
                    for record in records:
                        show(record)
                        if self._unanswered:
                            self._unanswered.popleft()
                if not done and self._is_all_sent() and (count := await _answered(kafka, offsets, answers)) is not None:
                    done = True
                    if on_done(count):
                        return

    def _read(self, posts: Iterable[Post]) -> None:
        try:
            for post in posts:
                self._ready.put(post_message(Settings.input_topic, post))
        except BaseException as failure:
            self._failure = failure

    def _next_messages(self) -> list[Outgoing]:
        if self._failure:
            raise self._failure
        messages, room = [], WINDOW_BYTES - sum(self._unanswered)
        while room > 0 and not self._ready.empty() and time.monotonic() >= self._next_at:
            messages.append(self._ready.get())
            self._unanswered.append(size_of(messages[-1]))
            room -= self._unanswered[-1]
            self._sent += 1
            self._next_at = time.monotonic() + self._pace * (self._sent >= SENT_AT_ONCE)
        return messages

    def _is_all_sent(self) -> bool:
        polling = self._poller is not None and self._poller.poll() is None
        return not (polling or self._reader.is_alive() or self._failure) and self._ready.empty()


async def _answered(kafka: Kafka, offsets: AIOKafkaConsumer, answers: AIOKafkaConsumer) -> int | None:
    """How many posts there were, if the worker has committed them all and we have read all that it sent."""
    with contextlib.closing(await kafka.connect()) as line:
        numbers = (await read_cluster(line, [Settings.input_topic])).topics[Settings.input_topic].leaders
    posts = await offsets.end_offsets([TopicPartition(Settings.input_topic, number) for number in numbers])
    for partition, end in posts.items():
        if (await offsets.committed(partition) or 0) < end:
            return None
    for partition, end in (await answers.end_offsets(answers.assignment())).items():
        if await answers.position(partition) < end:
            return None
    return sum(posts.values())
