"""Posts as columns of sentences and content words, so that later steps work on a whole batch at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Ints, edges, ints, owners, ranks
from kugiri.japanese.cleaning import Cleaned, clean, code_points
from kugiri.japanese.compounds import compound_spans
from kugiri.japanese.morphemes import Morphemes, morphemes, pieces
from kugiri.japanese.sentences import sentence_starts
from kugiri.japanese.words import Kind, is_function_word, is_word
from kugiri.posts.post import Post

UNLISTED = -1

_OF_POSTS = ("texts", "lengths", "sentence_counts")
_OF_SENTENCES = ("starts", "offsets", "headings", "word_counts")
_OF_WORDS = ("rows", "unlisted", "kinds", "compound_starts", "compound_ends")


@dataclass(frozen=True)
class Analysis:
    """Each group of columns runs through all the posts in order. Positions count from the start of their own post."""

    texts: NDArray[np.object_]  # cleaned
    lengths: Ints  # of the texts as sent
    sentence_counts: Ints

    starts: Ints  # in the cleaned text
    offsets: Ints  # in the text as sent
    headings: Flags  # the post's markup had a heading or a rule here
    word_counts: Ints

    rows: Ints  # in the vocabulary, or UNLISTED
    unlisted: NDArray[np.object_]  # the word itself where it is UNLISTED, else None
    kinds: NDArray[np.int8]
    compound_starts: Ints  # in the cleaned text
    compound_ends: Ints

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def post_edges(self) -> Ints:
        """Post p holds the sentences from post_edges[p] up to post_edges[p + 1]."""
        return edges(self.sentence_counts)

    @cached_property
    def sentence_edges(self) -> Ints:
        """Sentence s holds the words from sentence_edges[s] up to sentence_edges[s + 1]."""
        return edges(self.word_counts)

    @cached_property
    def post_of_sentence(self) -> Ints:
        return owners(self.sentence_counts)

    @cached_property
    def place_of_sentence(self) -> Ints:
        """How many sentences of its post come before it."""
        return ranks(self.post_of_sentence)

    @cached_property
    def sentence_of_word(self) -> Ints:
        return owners(self.word_counts)

    def posts(self, first: int, stop: int) -> Self:
        sentences = slice(self.post_edges[first], self.post_edges[stop])
        words = slice(self.sentence_edges[sentences.start], self.sentence_edges[sentences.stop])
        parts = {_OF_POSTS: slice(first, stop), _OF_SENTENCES: sentences, _OF_WORDS: words}
        return type(self)(**{name: getattr(self, name)[part] for names, part in parts.items() for name in names})

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = _OF_POSTS + _OF_SENTENCES + _OF_WORDS
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})


def analyse(posts: Sequence[Post], vocabulary: Mapping[str, int]) -> Analysis:
    cleaned = [clean(post.text) for post in posts]
    starts = [
        sentence_starts(each.text, each.places(post.heading_offsets)) for post, each in zip(posts, cleaned, strict=True)
    ]
    text = "\n".join([*(each.text for each in cleaned), ""])
    bases = edges(ints([len(each.text) + 1 for each in cleaned]))
    spans = [
        (base + begin, base + end)
        for each, own, base in zip(cleaned, starts, bases.tolist(), strict=False)
        for begin, end in pieces(own, len(each.text))
    ]
    found, points = morphemes(text, spans), code_points(text)
    rows, unlisted, noise = _look_up(found, vocabulary)
    kinds = np.where(_function_words(found, text, points), Kind.NONE, found.kinds[found.entries]).astype(np.int8)
    noise = noise[found.entries]
    compound_starts, compound_ends = compound_spans(points, found.begins, found.ends, kinds, noise)
    kept = np.flatnonzero((kinds >= Kind.NOUN) & ~noise)

    sentence_counts = ints([len(each) for each in starts])
    own_starts = ints([start for each in starts for start in each])
    sentence_bases = np.repeat(bases[:-1], sentence_counts)
    word_counts = np.diff(np.searchsorted(found.begins[kept], own_starts + sentence_bases), append=len(kept))
    word_bases = np.repeat(sentence_bases, word_counts)
    offsets, headings = _as_sent(posts, cleaned, own_starts, edges(sentence_counts))
    return Analysis(
        texts=np.array([each.text for each in cleaned], object),
        lengths=ints([len(post.text) for post in posts]),
        sentence_counts=sentence_counts,
        starts=own_starts,
        offsets=offsets,
        headings=headings,
        word_counts=word_counts,
        rows=rows[found.entries[kept]],
        unlisted=unlisted[found.entries[kept]],
        kinds=kinds[kept],
        compound_starts=compound_starts[kept] - word_bases,
        compound_ends=compound_ends[kept] - word_bases,
    )


def _look_up(found: Morphemes, vocabulary: Mapping[str, int]) -> tuple[Ints, NDArray[np.object_], Flags]:
    """For each form: its row, itself if it is unlisted, and whether it is noise, of which a vocabulary holds none."""
    rows = np.fromiter(map(vocabulary.get, found.forms, repeat(UNLISTED)), np.int64, len(found.forms))
    missing = np.flatnonzero((found.kinds >= Kind.NOUN) & (rows == UNLISTED))
    words = [found.forms[at] for at in missing.tolist()]
    unlisted, noise = np.full(len(rows), None), np.zeros(len(rows), np.bool_)
    unlisted[missing], noise[missing] = words, [not is_word(word) for word in words]
    return rows, unlisted, noise


def _function_words(found: Morphemes, text: str, points: NDArray[np.uint32]) -> Flags:
    flags: Flags = (points[found.ends - 1] - ord("a") < 26) & (found.ends - found.begins <= 5)
    spans = zip(found.begins[flags].tolist(), found.ends[flags].tolist(), strict=True)
    flags[flags] = [is_function_word(text[begin:end]) for begin, end in spans]
    return flags


def _as_sent(posts: Sequence[Post], cleaned: list[Cleaned], starts: Ints, post_edges: Ints) -> tuple[Ints, Flags]:
    offsets, headings = starts.copy(), np.zeros(len(starts), np.bool_)
    for post, each, first, stop in zip(posts, cleaned, post_edges.tolist(), post_edges[1:].tolist(), strict=False):
        if each.origins is not None:
            offsets[first:stop] = each.origins[starts[first:stop]]
        if post.heading_offsets:
            marked = first + np.searchsorted(offsets[first:stop], post.heading_offsets)
            headings[marked[marked < stop]] = True
    return offsets, headings
