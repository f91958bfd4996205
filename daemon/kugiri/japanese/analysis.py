"""Posts as columns of sentences and content words, so that later steps work on a whole batch at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Ints, among, edges, firsts, ints, owners, ranks
from kugiri.japanese.cleaning import Cleaned, clean, code_points
from kugiri.japanese.compounds import compound_spans, predicate_uses
from kugiri.japanese.morphemes import morphemes
from kugiri.japanese.phrases import MARGIN, Points
from kugiri.japanese.sentences import sentence_starts
from kugiri.japanese.words import Kind
from kugiri.posts.post import Post

UNLISTED = -1
_TITLE_CHARS = 200
_IS_WHITE = np.array([chr(point).isspace() for point in range(0x3002)])

_OF_POSTS = ("texts", "titles", "lengths", "sentence_counts")
_OF_SENTENCES = ("starts", "ends", "offsets", "line_breaks", "headings", "boilerplate", "word_counts")
_OF_WORDS = ("rows", "unlisted", "kinds", "compound_starts", "compound_ends", "predicates", "in_title")


@dataclass(frozen=True)
class Analysis:
    """Each group of columns runs through all the posts in order. Positions count from the start of their own post."""

    texts: NDArray[np.object_]  # cleaned
    titles: NDArray[np.object_]  # empty for a post that has none
    lengths: Ints  # of the texts as sent
    sentence_counts: Ints

    starts: Ints  # in the cleaned text
    ends: Ints  # in the cleaned text, before any white space
    offsets: Ints  # of the starts, in the text as sent
    line_breaks: Ints  # just before it
    headings: Flags  # the post's markup had a heading or a rule here
    boilerplate: Flags  # it is the site's furniture, and has been left no words
    word_counts: Ints

    rows: Ints  # in the vocabulary, or UNLISTED
    unlisted: NDArray[np.object_]  # the word itself where it is UNLISTED, else None
    kinds: NDArray[np.int8]
    compound_starts: Ints  # in the cleaned text
    compound_ends: Ints
    predicates: Flags  # its compound is used as a verb or an adjective
    in_title: Flags  # its post's title has the word too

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
        return self._part(slice(first, stop), sentences, words)

    def chosen_posts(self, chosen: Flags) -> Self:
        sentences = chosen[self.post_of_sentence]
        return self._part(chosen, sentences, sentences[self.sentence_of_word])

    def _part(self, posts: slice | Flags, sentences: slice | Flags, words: slice | Flags) -> Self:
        parts = {_OF_POSTS: posts, _OF_SENTENCES: sentences, _OF_WORDS: words}
        return type(self)(**{name: getattr(self, name)[part] for names, part in parts.items() for name in names})

    def with_boilerplate(self, sentences: Flags) -> Self:
        if not sentences.any():
            return self
        kept = ~sentences[self.sentence_of_word]
        words = {name: getattr(self, name)[kept] for name in _OF_WORDS}
        return replace(self, boilerplate=sentences, word_counts=self.word_counts * ~sentences, **words)

    def prose(self) -> Self:
        """The same posts and words, without the sentences that are boilerplate."""
        if not self.boilerplate.any():
            return self
        kept = np.flatnonzero(~self.boilerplate)
        sentences = {name: getattr(self, name)[kept] for name in _OF_SENTENCES}
        return replace(self, sentence_counts=np.bincount(self.post_of_sentence[kept], minlength=len(self)), **sentences)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = _OF_POSTS + _OF_SENTENCES + _OF_WORDS
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})


def analyse(posts: Sequence[Post], vocabulary: Mapping[str, int], names: frozenset[str] = frozenset()) -> Analysis:
    """The analyse stage. Each of the user's `names` is one word wherever it is written."""
    cleaned = [clean(post.text) for post in posts]
    starts = [
        sentence_starts(each.text, each.places(post.heading_offsets)) for post, each in zip(posts, cleaned, strict=True)
    ]
    sentence_counts = ints(list(map(len, starts)))
    own_starts = ints(list(chain.from_iterable(starts)))

    # All the texts, and then all the titles, are read as one string.
    parts = [each.text for each in cleaned] + [(post.title or "").strip()[:_TITLE_CHARS] for post in posts]
    text, bases = MARGIN.join(["", *parts, ""]), edges(ints(list(map(len, parts))) + len(MARGIN)) + len(MARGIN)
    sentence_bases = np.repeat(bases[: len(posts)], sentence_counts)
    points = code_points(text)
    found = morphemes(text, points, own_starts + sentence_bases, names)
    compound_starts, compound_ends = compound_spans(points, found.begins, found.ends, found.kinds, found.noise)

    words = np.flatnonzero((found.kinds >= Kind.NOUN) & ~found.noise)
    begins = found.begins[words]
    part_edges = np.searchsorted(begins, bases)
    kept = words[: part_edges[len(posts)]]
    word_counts = np.diff(np.searchsorted(begins, own_starts + sentence_bases), append=len(kept))
    word_bases = np.repeat(sentence_bases, word_counts)
    uses = owners(np.diff(part_edges)) % max(len(posts), 1) * len(found.forms) + found.entries[words]  # post and word
    rows = np.fromiter(map(vocabulary.get, found.forms, repeat(UNLISTED)), np.int64, len(found.forms))
    unlisted = np.array(found.forms, object)
    unlisted[rows != UNLISTED] = None
    offsets, headings = _as_sent(posts, cleaned, own_starts, edges(sentence_counts))
    ends, line_breaks = _white_space(points, own_starts + sentence_bases, sentence_counts, bases)
    return Analysis(
        texts=np.array([each.text for each in cleaned], object),
        titles=np.array(parts[len(posts) :], object),
        lengths=ints([len(post.text) for post in posts]),
        sentence_counts=sentence_counts,
        starts=own_starts,
        ends=ends - sentence_bases,
        offsets=offsets,
        line_breaks=line_breaks,
        boilerplate=np.zeros(len(own_starts), np.bool_),
        headings=headings,
        word_counts=word_counts,
        rows=rows[found.entries[kept]],
        unlisted=unlisted[found.entries[kept]],
        kinds=found.kinds[kept],
        compound_starts=compound_starts[kept] - word_bases,
        compound_ends=compound_ends[kept] - word_bases,
        predicates=predicate_uses(points, compound_ends[kept]),
        in_title=among(uses[: len(kept)], uses[len(kept) :]),
    )


def _white_space(points: Points, starts: Ints, sentence_counts: Ints, bases: Ints) -> tuple[Ints, Ints]:
    """Where each sentence's own characters end, and how many line breaks part it from the sentence before."""
    white = np.flatnonzero(_IS_WHITE.take(points, mode="clip"))
    run_starts = np.maximum.accumulate(white * (np.diff(white, prepend=-2) > 1))  # for each white character
    breaks_so_far = edges(points[white] == ord("\n"))
    posts = owners(sentence_counts)
    stops = np.minimum(np.append(starts[1:], len(points))[: len(starts)], bases[posts + 1])
    last = np.searchsorted(white, stops) - 1
    spaced = white[last] == stops - 1
    ends = np.where(spaced, run_starts[last], stops)
    after = (breaks_so_far[last + 1] - breaks_so_far[np.searchsorted(white, ends)]) * spaced
    return ends, np.roll(after, 1) * ~firsts(posts)


def _as_sent(posts: Sequence[Post], cleaned: list[Cleaned], starts: Ints, post_edges: Ints) -> tuple[Ints, Flags]:
    offsets, headings = starts.copy(), np.zeros(len(starts), np.bool_)
    for post, each, first, stop in zip(posts, cleaned, post_edges.tolist(), post_edges[1:].tolist(), strict=False):
        if each.origins is not None:
            offsets[first:stop] = each.origins[starts[first:stop]]
        if post.heading_offsets:
            marked = first + np.searchsorted(offsets[first:stop], post.heading_offsets)
            headings[marked[marked < stop]] = True
    return offsets, headings
