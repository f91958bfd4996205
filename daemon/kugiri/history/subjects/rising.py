"""Whether a subject is growing, by its posts' days of publication."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple, Self

RECENT_DAYS, EARLIER_DAYS = 3, 28
LEAST_POSTS, LEAST_RATIO = 2, 2
_UNSEEN = 0.5  # the posts that are expected of a subject that had none


class Publication(NamedTuple):
    day: date
    publisher: str


@dataclass(frozen=True)
class Periods:
    """The last days on which anything was published, the weeks before them, and how many posts each had."""

    recent: tuple[date, date]
    earlier: tuple[date, date]
    recent_posts: int
    earlier_posts: int

    @classmethod
    def of(cls, posts_by_day: Mapping[date, int], today: date) -> Self:
        """A date in the future is a mistake, and does not move the periods."""
        first_possible = date.min + timedelta(RECENT_DAYS + EARLIER_DAYS)
        last = max((day for day in posts_by_day if first_possible < day <= today), default=today)
        recent = last - timedelta(RECENT_DAYS - 1), last
        earlier = recent[0] - timedelta(EARLIER_DAYS), recent[0] - timedelta(1)
        counts = (sum(n for day, n in posts_by_day.items() if a <= day <= b) for a, b in (recent, earlier))
        return cls(recent, earlier, *counts)

    def rise(self, posts: Sequence[Publication]) -> float:
        """0, or for a rising subject how unlikely its recent posts are by chance: a Poisson log-likelihood ratio.

        The publisher with the most recent posts counts as one post, so that none can make a subject rise alone.
        """
        publishers = Counter(post.publisher for post in posts if self.recent[0] <= post.day <= self.recent[1])
        count = publishers.total() - max(publishers.values(), default=1) + 1
        before = sum(self.earlier[0] <= post.day <= self.earlier[1] for post in posts)
        expected = max(before * self.recent_posts / max(self.earlier_posts, 1), _UNSEEN)
        if count < max(LEAST_POSTS, LEAST_RATIO * expected):
            return 0.0
        return count * math.log(count / expected) - count + expected
