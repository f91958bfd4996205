"""Posts as columns of sentences and content words, so that later steps work on a whole batch at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Ints, among, edges, ints, owners, rolled, run_sizes
from kugiri.japanese.cleaning import Cleaned, Points, clean, code_points
from kugiri.japanese.compounds import compound_spans, predicate_uses
from kugiri.japanese.forms import UNLISTED
from kugiri.japanese.morphemes import morphemes
from kugiri.japanese.phrases import MARGIN
from kugiri.japanese.sentences import sentence_starts
from kugiri.japanese.words import Kind
from kugiri.posts.post import Post

__all__ = ["UNLISTED", "Analysis", "analyse"]

_TITLE_CHARS = 200
_IS_SOLID = np.array([not chr(point).isspace() for point in range(0x3002)])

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
        return np.arange(len(self.starts)) - self.post_edges[self.post_of_sentence]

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
        if not np.count_nonzero(sentences):
            return self
        (kept,) = (~sentences).repeat(self.word_counts).nonzero()
        words = {name: getattr(self, name)[kept] for name in _OF_WORDS}
        return replace(self, boilerplate=sentences, word_counts=self.word_counts * ~sentences, **words)

    def prose(self) -> Self:
        """The same posts and words, without the sentences that are boilerplate."""
        if not np.count_nonzero(self.boilerplate):
            return self
        (kept,) = (~self.boilerplate).nonzero()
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
    text = MARGIN.join(["", *parts, ""])
    bases = ints(list(accumulate((len(part) + len(MARGIN) for part in parts), initial=len(MARGIN))))
    post_of_sentence = owners(sentence_counts)
    sentence_bases = bases[post_of_sentence]
    points, breaks = code_points(text), own_starts + sentence_bases
    found = morphemes(text, points, breaks, vocabulary, names)
    compound_starts, compound_ends = compound_spans(points, found.begins, found.ends, found.kinds, found.noise)

    (words,) = ((found.kinds >= Kind.NOUN) & ~found.noise).nonzero()
    begins, numbers = found.begins[words], found.numbers[words]
    part_edges = begins.searchsorted(bases)
    kept = words[: part_edges[len(posts)]]  # those of the texts
    word_counts = run_sizes(begins.searchsorted(breaks), len(kept))
    word_bases, compound_ends, rows = sentence_bases.repeat(word_counts), compound_ends[kept], found.rows[kept]
    post_of_word = ints([*range(len(posts))] * 2).repeat(part_edges[1:] - part_edges[:-1])
    uses = post_of_word * len(found.forms) + numbers
    unlisted, (missing,) = np.empty(len(kept), object), (rows == UNLISTED).nonzero()
    unlisted[missing] = found.forms[numbers[missing]]
    offsets, headings = _as_sent(posts, cleaned, own_starts, list(map(len, starts)))
    ends, line_breaks = _white_space(points, breaks, bases[1:][post_of_sentence])
    return Analysis(
        texts=np.array(parts[: len(posts)], object),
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
        rows=rows,
        unlisted=unlisted,
        kinds=found.kinds[kept],
        compound_starts=compound_starts[kept] - word_bases,
        compound_ends=compound_ends - word_bases,
        predicates=predicate_uses(points, compound_ends),
        in_title=among(uses[: len(kept)], uses[len(kept) :]),
    )


def _white_space(points: Points, starts: Ints, post_ends: Ints) -> tuple[Ints, Ints]:
    """Where each sentence's own characters end, and how many line breaks part it from the one before in its post."""
    (solid,), (breaks,) = _IS_SOLID.take(points, mode="clip").nonzero(), (points == ord("\n")).nonzero()
    stops = np.minimum(starts + run_sizes(starts, len(points)), post_ends)
    ends = solid[solid.searchsorted(stops) - 1] + 1
    after = breaks.searchsorted(stops) - breaks.searchsorted(ends)
    return ends, rolled(after * (stops < post_ends), 1)


def _as_sent(posts: Sequence[Post], cleaned: list[Cleaned], starts: Ints, counts: list[int]) -> tuple[Ints, Flags]:
    """Each sentence's offset in the text as sent, and whether a heading starts it."""
    offsets, headings = starts.copy(), np.zeros(len(starts), np.bool_)
    for post, each, (first, stop) in zip(posts, cleaned, pairwise(accumulate(counts, initial=0)), strict=True):
        if each.origins is not None:
            offsets[first:stop] = each.origins[starts[first:stop]]
        if post.heading_offsets:
            marked = first + offsets[first:stop].searchsorted(post.heading_offsets)
            headings[marked[marked < stop]] = True
    return offsets, headings
