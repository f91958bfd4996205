"""Each feed in a task of its own: fetch, send what is new, wait."""

import asyncio
import contextlib
import logging
import random
import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from kugiri.errors import InvalidPostError, KugiriError
from kugiri.kafka.clients import Kafka
from kugiri.poller.fetching import Fetched, FetchError, Validators, fetch
from kugiri.poller.sending import PostSender
from kugiri.poller.state import State
from kugiri.poller.subscriptions import Feed
from kugiri.posts.decoding import decode_text
from kugiri.posts.post import Post
from kugiri.posts.reading import Problem
from kugiri.posts.reading.feeds.entries import Entry
from kugiri.posts.reading.feeds.rss_atom import read_rss_or_atom

log = logging.getLogger(__name__)

STAGGER_SECONDS = 0.02  # between the first requests, so that a long OPML file is no burst
LONGEST_BACK_OFF_SECONDS = 6 * 3600
LONGEST_RETRY_AFTER_SECONDS = 24 * 3600
POSTS_A_SEND = 50


@dataclass(frozen=True, kw_only=True)
class Schedule:
    interval: float = 900
    timeout: float = 30
    once: bool = False

    def pause(self, failures: int, retry_after: float = 0) -> float:
        """Doubles with each failure in a row. Up to a tenth is added, so that feeds drift apart."""
        back_off = min(self.interval * 2.0 ** min(failures, 30), LONGEST_BACK_OFF_SECONDS)
        return max(self.interval, back_off, min(retry_after, LONGEST_RETRY_AFTER_SECONDS)) * random.uniform(1, 1.1)


async def poll_feeds(feeds: Sequence[Feed], kafka: Kafka, topic: str, state_path: Path, schedule: Schedule) -> bool:
    """Runs until SIGINT or SIGTERM. With `once` it makes one round, and tells whether all of it went well."""
    loop = asyncio.get_running_loop()
    # A thread may hang on a feed's DNS, so no feed may have to wait for one. Threads start only when needed.
    loop.set_default_executor(ThreadPoolExecutor(2 * len(feeds) + 4))
    with contextlib.closing(State(state_path, f"{sorted(kafka.addresses)} {topic}")) as state:
        post_sender = PostSender(kafka, topic, patient=not schedule.once)
        followers = [FeedPoller(feed, number, state, post_sender, schedule) for number, feed in enumerate(feeds, 1)]
        following = asyncio.create_task(_follow_all(followers, post_sender))
        for stop in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(stop, following.cancel)
        log.info("following feeds", extra={"feeds": len(feeds), "topic": topic, "state": str(state_path)})
        try:
            return await following
        except asyncio.CancelledError:
            return not schedule.once
        finally:
            await post_sender.close()


class FeedPoller:
    """Follows one feed. Its `number` tells it apart in the log, which leaves a URL's query out."""

    def __init__(self, feed: Feed, number: int, state: State, post_sender: PostSender, schedule: Schedule) -> None:
        self._feed, self._number, self._state, self._post_sender, self._schedule = (
            feed,
            number,
            state,
            post_sender,
            schedule,
        )

    async def follow(self) -> bool:
        await asyncio.sleep((self._number - 1) * STAGGER_SECONDS)
        failures = 0
        while True:
            try:
                is_whole = await self._poll()
                failures, pause = 0, self._schedule.pause(0)
            except (FetchError, InvalidPostError) as error:
                is_whole, failures = False, failures + 1
                pause = self._schedule.pause(failures, error.retry_after if isinstance(error, FetchError) else 0)
                retry = {} if self._schedule.once else {"retry_in_seconds": round(pause)}
                self._log(logging.WARNING, "cannot read the feed", cause=str(error), **retry)
            if self._schedule.once:
                return is_whole
            await asyncio.sleep(pause)

    async def _poll(self) -> bool:
        fetched = await fetch(self._feed.url, self._state.validators(self._feed), self._schedule.timeout)
        if fetched is None:
            self._log(logging.DEBUG, "not modified")
            return True
        posts, problems = await asyncio.to_thread(self._read, fetched)
        for problem in problems:
            self._log(logging.WARNING, "part of the feed is unreadable", cause=problem.cause)
        unsent, refused = self._state.unsent(self._feed, posts), 0
        for start in range(0, len(unsent), POSTS_A_SEND):
            # A stop waits for what is on its way, which would otherwise arrive unmarked and be sent again.
            refused += await _finishing(asyncio.create_task(self._send(unsent[start : start + POSTS_A_SEND])))
        is_whole = not problems and not refused
        # With validators kept, the server would not offer the missing entries again.
        self._state.finish(self._feed, posts, fetched.validators if is_whole else Validators())
        self._log(logging.INFO if unsent else logging.DEBUG, "polled", entries=len(posts), sent=len(unsent) - refused)
        return is_whole

    def _read(self, fetched: Fetched) -> tuple[list[Post], list[Problem]]:
        try:
            items = list(read_rss_or_atom(decode_text(fetched.body, fetched.content_type), self._feed.name))
        except InvalidPostError:
            raise
        except Exception as error:  # a fault of ours that one feed finds must not stop the others
            log.exception("failed on a feed")
            raise InvalidPostError(f"internal error ({type(error).__name__})") from None
        oldest_first = {item.post.id: item.post for item in reversed(items) if isinstance(item, Entry)}
        return list(oldest_first.values()), [item for item in items if isinstance(item, Problem)]

    async def _send(self, posts: list[Post]) -> int:
        too_large = await self._post_sender.send(posts)
        self._state.mark_sent(self._feed, [post for post in posts if post not in too_large])
        for post in too_large:
            self._log(logging.WARNING, "an entry is over the topic's max.message.bytes", post_id=post.id)
        return len(too_large)

    def _log(self, level: int, message: str, **fields: object) -> None:
        log.log(level, message, extra={"feed": self._feed.name, "number": self._number, **fields})


async def _follow_all(followers: list[FeedPoller], post_sender: PostSender) -> bool:
    await post_sender.send([])  # a wrong broker or topic shows before any feed is asked
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(follower.follow()) for follower in followers]
    except* KugiriError as failures:
        raise failures.exceptions[0] from None
    return all(task.result() for task in tasks)


async def _finishing(task: asyncio.Task[int], grace_seconds: float = 3) -> int:
    """Awaits the task. When cancelled, it still gives the task a moment to end."""
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        with contextlib.suppress(TimeoutError, KugiriError):
            await asyncio.wait_for(task, grace_seconds)
        raise
