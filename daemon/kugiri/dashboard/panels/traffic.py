"""Throughput, delay and segments a post."""

import bisect
import heapq
import statistics
import time
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from kugiri.history.store.listing import Arrival

CHART_BARS = 60
BAR_SECONDS = 10
SAMPLED_EVENTS = 1000
RESTORED_ARRIVALS = 50_000  # after a restart, for the chart
MANY_SEGMENTS = 6
DELAY_STEPS = (1, 3, 6, 15, 60)  # seconds; the page labels them


class Figures(Struct):
    last_minute: int
    chart: list[int]  # events in each BAR_SECONDS, oldest first
    median_delay: float | None
    p95_delay: float | None
    delay_counts: list[int]  # events under each of DELAY_STEPS, and past the last
    mean_segments: float | None
    segment_counts: list[int]  # posts with 1, 2, … and with MANY_SEGMENTS or more


class Traffic:
    """It goes by the events' own times: partitions are read one after another, not in order of time."""

    def __init__(self, arrivals: Iterable[Arrival] = ()) -> None:
        self._by_second = Counter[int]()
        self._newest: list[Arrival] = []
        self.count(arrivals)

    def count(self, arrivals: Iterable[Arrival]) -> None:
        new, oldest = list(arrivals), time.time() - CHART_BARS * BAR_SECONDS
        self._newest = heapq.nlargest(SAMPLED_EVENTS, [*self._newest, *new], key=lambda arrival: arrival.time)
        self._by_second.update(int(arrival.time) for arrival in new)
        self._by_second = Counter({second: events for second, events in self._by_second.items() if second > oldest})

    def figures(self, now: float) -> Figures:
        bars = Counter[int]()
        for second, events in self._by_second.items():
            bars[int(now) // BAR_SECONDS - second // BAR_SECONDS] += events
        delays = sorted(arrival.delay for arrival in self._newest if arrival.delay is not None)
        segments = [arrival.segments for arrival in self._newest]
        steps = Counter(bisect.bisect_right(DELAY_STEPS, delay) for delay in delays)
        sizes = Counter(min(count, MANY_SEGMENTS) for count in segments)
        return Figures(
            last_minute=sum(self._by_second[int(now) - age] for age in range(60)),
            chart=[bars[age] for age in reversed(range(CHART_BARS))],
            median_delay=statistics.median(delays) if delays else None,
            p95_delay=delays[len(delays) * 95 // 100] if delays else None,
            delay_counts=[steps[step] for step in range(len(DELAY_STEPS) + 1)],
            mean_segments=statistics.fmean(segments) if segments else None,
            segment_counts=[sizes[size] for size in range(1, MANY_SEGMENTS + 1)],
        )
