"""Posts with known boundaries, composed from a plain corpus to look like real ones."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from kugiri.training.chain.topics import (
    FLAT,
    HEADING_STYLES,
    LINES,
    PARAGRAPHS,
    SPACED_LINES,
    Example,
    Sentence,
    Topic,
    in_paragraphs,
    laid_out,
    merged,
    prose,
    with_heading,
)

_TURNS = """
    さて、 さて、 さてさて、 ところで、 ところで そういえば、 そういえば そういや、 そうそう、 話は変わって、
    話は変わりますが、 話変わって、 それはさておき、 それはそうと、 あと、 それから、 それと、 余談ですが、
    関係ないけど、 で、 追伸、 続いて、 最後に、
    """.split()  # noqa: SIM905


class Composer:
    """Draws on samples of (author, one-subject text). The texts of one post come from one sample."""

    def __init__(self, samples: Sequence[Sequence[tuple[str, Topic]]], random: Random) -> None:
        self._random = random
        self._samples: list[list[Topic]] = []
        self._by_author: list[list[list[Topic]]] = []
        for sample in samples:
            authors = defaultdict(list)
            for author, topic in sample:
                if len(prose(topic)) >= 3:
                    authors[author].append(topic)
            if authors:
                self._by_author.append(list(authors.values()))
                self._samples.append([topic for topics in authors.values() for topic in topics])

    def _pick(self, count: int) -> list[Topic]:
        sample = self._random.randrange(len(self._samples))
        authors = self._by_author[sample]
        topics = self._random.choices(authors, [len(each) for each in authors])[0]
        if len(topics) < count or self._random.random() < 0.8:
            topics = self._samples[sample]
        return self._random.sample(topics, min(count, len(topics)))

    def joined(self) -> Example:
        """One article or several in a row, with a layout that tells nothing."""
        random = self._random
        count = random.choices([1, random.randint(2, 6), random.randint(7, 16)], [45, 66, 4])[0]
        topics = [
            prose(each)[: random.randint(8, 40) if count > 1 else random.choice([20, 40, 100])]
            for each in self._pick(count)
        ]
        return laid_out(topics, random.choice([FLAT, FLAT, FLAT, LINES, LINES, SPACED_LINES]))

    def casual(self) -> Example:
        """One stretch or a few short ones, in paragraphs, some announced by a phrase or a heading."""
        random = self._random
        count, paragraph = 1 if random.random() < 0.5 else random.randint(2, 4), random.uniform(1.8, 5)
        style = random.choice(HEADING_STYLES) if count > 1 and random.random() < 0.25 else None
        topics: list[Topic] = []
        for whole in self._pick(count):
            start = random.randrange(len(whole) - 2) if random.random() < 0.3 else 0
            size = random.randint(2, 14) if count > 1 else random.randint(6, 60)
            first, *rest = in_paragraphs(whole[start : start + size], paragraph, random)
            if topics and random.random() < 0.2:
                first = Sentence(random.choice(_TURNS) + first.text, first.breaks)
            topics.append(with_heading([first, *rest], style, random) if style and topics else [first, *rest])
        return laid_out(topics, random.choice(PARAGRAPHS))

    def relaid(self, topics: Sequence[Topic]) -> Example:
        """A labelled post as a writer with another habit would have laid it out."""
        return laid_out(topics, self._random.choice(PARAGRAPHS))

    def sectioned(self, sections: Sequence[Topic], *, cut: bool) -> Example:
        """An article, with or without headings over its sections, which are boundaries only if `cut`."""
        random = self._random
        style = random.choice(HEADING_STYLES) if random.random() < (0.25 if cut else 0.6) else None
        habit = random.choice(PARAGRAPHS if style or random.random() < 0.85 else [FLAT, LINES])
        kept = [topic for section in sections if (topic := prose(section))] or sections
        if cut and random.random() < 0.5:
            size = random.randint(3, 8)
            kept = [t[: random.randint(size, size + 4)] for t in kept]
        # Some of its line breaks part paragraphs, and a section's first break looks like any other.
        often = random.uniform(0.3, 1)
        topics = [
            [
                Sentence(each.text, 2 * bool((each.breaks and random.random() < often) or not at))
                for at, each in enumerate(t)
            ]
            for t in kept
        ]
        if style:
            topics[1:] = [with_heading(topic, style, random) for topic in topics[1:]]
        return laid_out(topics if cut else [merged(topics)], habit)
