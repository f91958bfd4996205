"""Posts taken apart into topics and sentences, and put together again in another writer's layout."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from kugiri.japanese.cleaning import clean
from kugiri.japanese.sentences import sentence_starts
from kugiri.posts.post import Post

_FULL_STOPS = ("。", "！", "？", "!", "?")
_NOUNS = re.compile(r"[ァ-ヺー一-鿿]{2,12}")


@dataclass(frozen=True)
class Example:
    post: Post
    boundaries: Sequence[int]  # offsets
    doubtful: Sequence[int] = ()  # where readers would differ


class Sentence(NamedTuple):
    text: str
    breaks: int  # line breaks before it
    heading: bool = False  # markup would call it a heading


Topic = list[Sentence]
Habit = tuple[str, str, str]  # what a writer puts between sentences: within a line, at its end, between paragraphs

FLAT: Habit = ("", "", "")
LINES: Habit = ("\n", "\n", "\n")
SPACED_LINES: Habit = ("\n\n", "\n\n", "\n\n")
PARAGRAPHS: tuple[Habit, ...] = (
    ("", "\n", "\n\n"),
    ("\n", "\n", "\n\n"),
    ("", "", "\n"),
    ("", "", "\n\n"),
    ("", "\n", "\n"),
    ("\n\n", "\n\n", "\n\n\n\n"),
)
HEADING_STYLES = ("■{}", "■ {}", "【{}】", "◆{}", "●{}", "## {}", "1. {}", "{}", "<h>", "<h>", "<hr>", "----", "＊＊＊")


def topics_of(example: Example) -> list[Topic]:
    cleaned = clean(example.post.text)
    starts = sentence_starts(cleaned.text)
    opening = {bisect_left(starts, place) for place in cleaned.places(example.boundaries)}
    topics: list[Topic] = []
    breaks = 0
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=False)):
        if not number or number in opening:
            topics.append([])
        text = cleaned.text[start:end].rstrip()
        topics[-1].append(Sentence(text, breaks))
        breaks = cleaned.text.count("\n", start + len(text), end)
    return topics


def merged(topics: Sequence[Topic]) -> Topic:
    return [sentence for topic in topics for sentence in topic]


def prose(sentences: Topic) -> Topic:
    """Without headings, captions and lists."""
    return [each for each in sentences if each.text.endswith(_FULL_STOPS) and "\n" not in each.text]


def in_paragraphs(topic: Topic, size: float, random: Random) -> Topic:
    """Keeps the author's own breaks as paragraphs where they mean something, and else makes some up."""
    broken = sum(each.breaks > 0 for each in topic[1:])
    if any(each.breaks > 1 for each in topic[1:]):
        breaks = [each.breaks for each in topic]
    elif 0 < broken < 0.7 * len(topic):
        breaks = [2 if each.breaks else int(random.random() < 0.3) for each in topic]
    else:
        breaks = [2 if random.random() < 1 / size else int(random.random() < 0.5) for _ in topic]
    breaks[0] = 2 if random.random() < 0.95 else 1
    return [Sentence(each.text, count) for each, count in zip(topic, breaks, strict=True)]


def with_heading(topic: Topic, style: str, random: Random) -> Topic:
    """Under a heading made of its own words, or a rule. `<h>` and `<hr>` stand for those of HTML."""
    first, *rest = topic
    if style == "<hr>":
        return [Sentence(first.text, 2, heading=True), *rest]
    if style != "<h>" and "{}" not in style:
        return [Sentence(f"{style}\n{first.text}", 2), *rest]
    nouns = _NOUNS.findall("".join(each.text for each in topic[:4])) or ["メモ"]
    title = "の".join(random.sample(nouns, min(len(nouns), random.randint(1, 2))))
    line = Sentence(f"{title}\n\n", 2, heading=True) if style == "<h>" else Sentence(style.format(title) + "\n", 2)
    return [line, Sentence(first.text, 0), *rest]


def laid_out(topics: Sequence[Topic], habit: Habit) -> Example:
    text, boundaries, headings = "", [], []
    for topic in topics:
        for number, sentence in enumerate(topic):
            if text and not text.endswith("\n"):
                # A sentence with no stop needs a line break or a stop to end it.
                text += habit[min(sentence.breaks, 2)] or ("" if text.endswith(_FULL_STOPS) else "。")
            if text and not number:
                boundaries.append(len(text))
            if sentence.heading:
                headings.append(len(text))
            text += sentence.text
    return Example(Post(id="", text=text, heading_offsets=tuple(headings)), boundaries)
