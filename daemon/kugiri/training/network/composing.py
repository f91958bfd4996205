"""Posts made up of real parts, which teach the network to weigh content where nothing announces a change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from random import Random
from typing import NamedTuple

from kugiri.japanese.analysis import analyse
from kugiri.posts.post import Post
from kugiri.training.chain.topics import Example

_FEWEST_POSTS = 4
_FULL_STOPS = ("。", "！", "？", "!", "?")
_DIGEST_HEADINGS = ("■{}", "■{}", "■ {}", "◆{}", "●{}", "▼{}", "【{}】", "## {}")


class _Sentence(NamedTuple):
    gap: str  # the white space before it
    text: str
    heading: bool
    doubtful: bool


Topic = list[_Sentence]


class Remixer:
    """Joins topics from different posts of one writer, in that writer's own layout."""

    def __init__(self, examples: Sequence[Example], random: Random) -> None:
        self._random = random
        by_writer: dict[str | None, list[tuple[Post, list[Topic]]]] = defaultdict(list)
        analysis = analyse([example.post for example in examples], {})
        for example, first, stop in zip(examples, analysis.post_edges, analysis.post_edges[1:], strict=False):
            if topics := _topics(example, analysis.offsets[first:stop].tolist()):
                by_writer[example.post.source].append((example.post, topics))
        self._writers = [posts for posts in by_writer.values() if len(posts) >= _FEWEST_POSTS]

    def remixes(self, count: int) -> Iterator[Example]:
        for posts in self._writers:
            share = len(posts) ** 0.6 / sum(len(each) ** 0.6 for each in self._writers)
            gaps = [each.gap for _, topics in posts for topic in topics for each in topic if "\n" in each.gap] or [
                "\n\n"
            ]
            yield from (self._remix(posts, gaps) for _ in range(round(count * share)))

    def flat_joins(self, count: int) -> Iterator[Example]:
        """Whole topics of one writer in a row, with a layout that tells nothing. The subjects are often close."""
        random = self._random
        for posts in random.choices(self._writers, [len(each) ** 0.6 for each in self._writers], k=count):
            gap, longest = random.choice(["", "", "", "\n", "\n\n"]), random.choice([12, 30, 30])
            topics = (
                [each for each in max(own, key=len) if each.text.endswith(_FULL_STOPS)]
                for _, own in random.sample(posts, len(posts))
            )
            picks = islice((topic for topic in topics if len(topic) >= 5), random.choice([1, 1, 2, 3, 4, 5]))
            parts = [
                [_Sentence(gap, each.text.replace("\n", ""), False, False) for each in topic[:longest]]
                for topic in picks
            ]
            if parts:
                yield _joined(parts, None)

    def _remix(self, posts: Sequence[tuple[Post, list[Topic]]], gaps: Sequence[str]) -> Example:
        random = self._random
        picks = random.sample(posts, random.choice([1, 2, 2, 3, 3, 4]))
        parts = []
        for place, (_, topics) in enumerate(picks):
            opens, closes = place == 0, place == len(picks) - 1
            number = random.randrange(len(topics))
            if (opens or closes) and random.random() < 0.6:
                number = 0 if opens else len(topics) - 1
            topic = topics[number]
            if not opens and number == 0 and len(topic) > 10:  # without its greeting
                topic = topic[_line_from(topic, random.randint(1, 4), 0) :]
            if not closes:  # without its sign-off, and as short as a topic among others is
                size = min(random.randint(2, 16), len(topic) - 3 * (number == len(topics) - 1 and len(topic) > 8))
                topic = topic[: _line_from(topic, size, size)]
            gap = topic[0].gap if number else max(random.choices(gaps, k=2), key=lambda each: each.count("\n"))
            parts.append([topic[0]._replace(gap=gap), *topic[1 : 50 if len(picks) == 1 else 24]])
        return _joined(parts, random.choice(picks)[0].title if random.random() < 0.8 else None)


def _line_from(topic: Topic, place: int, otherwise: int) -> int:
    """The first sentence, from that place on, that starts a line."""
    return next((at for at in range(place, len(topic)) if "\n" in topic[at].gap), otherwise)


def _topics(example: Example, starts: list[int]) -> list[Topic]:
    topics: list[Topic] = []
    text, gap, previous = example.post.text, "", -1
    for start, end in pairwise([*starts, len(text)]):
        if not topics or any(previous < cut <= start for cut in example.boundaries):
            topics.append([])
        own = text[start:end].rstrip()
        topics[-1].append(_Sentence(gap, own, start in example.post.heading_offsets, start in example.doubtful))
        gap, previous = text[start + len(own) : end], start
    return topics


def _joined(topics: Sequence[Topic], title: str | None) -> Example:
    text, boundaries, doubtful, headings = "", [], [], []
    for topic in topics:
        for place, sentence in enumerate(topic):
            if text:
                text += sentence.gap or ("" if text.endswith(_FULL_STOPS) else "\n")
                if place == 0:
                    boundaries.append(len(text))
                elif sentence.doubtful:
                    doubtful.append(len(text))
            if sentence.heading:
                headings.append(len(text))
            text += sentence.text
    return Example(Post(id="", text=text, title=title, heading_offsets=tuple(headings)), boundaries, doubtful)


def digest(articles: Sequence[Post], random: Random) -> Example:
    """A few news items, each a headline and a sentence or some."""
    style, marked_up = random.choice(_DIGEST_HEADINGS), random.random() < 0.2
    above, below, longest = (
        random.choice(["\n\n", "\n\n", "\n", "\n\n\n"]),
        random.choice(["\n", "\n", "\n\n"]),
        random.randint(1, 5),
    )
    topics = []
    for article in random.sample(articles, min(random.randint(2, 8), len(articles))):
        first, *rest = re.findall(r"[^。\n]+。?", article.text)[: random.randint(max(longest - 1, 1), longest)]
        headline = (article.title or "")[: random.choice([12, 40, 40])]
        heading = _Sentence(above, headline if marked_up else style.format(headline), marked_up, False)
        topics.append(
            [heading, _Sentence(below, first, False, False), *(_Sentence("", each, False, False) for each in rest)]
        )
    return _joined(
        topics,
        random.choice(
            [None, None, "今日のニュース", "今週のまとめ", "ニュース短信", f"{random.randint(1, 12)}月の話題"]
        ),
    )
