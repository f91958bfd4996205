"""What posts teach: contexts for the words that the model has no vector for, and word counts.

Repetition teaches nothing more, and no post teaches much, however long it is.
"""

import hashlib
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kugiri.arrays import Flags, Ints, distinct, edges, firsts, ints, ranks, run_numbers, windows
from kugiri.concepts.lexicon import Lexicon
from kugiri.concepts.store import records
from kugiri.concepts.store.contract import BLANK, Lesson, PostMark
from kugiri.concepts.store.counts import WordCounts, count_changes
from kugiri.concepts.store.records import CONTEXT_BYTES, CONTEXT_WORDS, Contexts, tag_of
from kugiri.japanese.analysis import UNLISTED, Analysis
from kugiri.posts.post import Post

CONTEXTS_A_POST = 8  # so that no one post settles a word
WORDS_A_POST = 1_000  # distinct words beyond the model's, of which a real post has a few dozen
_FULL_VOCABULARY = 50_000  # a smaller model lacks ordinary words too, so a long post may teach it more
COUNTED_A_POST = 20_000  # words, from its start

_FIRST_COLUMNS = np.tri(CONTEXT_WORDS + 1, CONTEXT_WORDS, -1, np.uint32)  # row n is n ones, and then zeros


def text_digest(text: str) -> bytes:
    """By which a learned post is recognised: by its text alone, so that a copy under another id teaches nothing."""
    return hashlib.sha256(text.encode("utf-16-le")).digest()[:8] if text else BLANK


def learnable_places(analysis: Analysis, known: int) -> Ints:
    """Where the analysis has a word beyond the model's `known` ones, up to a limit of distinct ones in each post."""
    limit = WORDS_A_POST + max(_FULL_VOCABULARY - known, 0) // 10
    places: Ints = ((analysis.rows == UNLISTED) | (analysis.rows >= known)).nonzero()[0]
    if len(places) <= limit:
        return places
    post_edges = np.searchsorted(places, analysis.sentence_edges[analysis.post_edges])
    kept = np.ones(len(places), np.bool_)
    for post in np.flatnonzero(np.diff(post_edges) > limit):
        own = slice(post_edges[post], post_edges[post + 1])
        numbers: dict[object, int] = {}
        words = zip(analysis.rows[places[own]].tolist(), analysis.unlisted[places[own]].tolist(), strict=True)
        kept[own] = [numbers.setdefault(word, len(numbers)) < limit for word in words]
    return places[kept]


def sentence_totals(analysis: Analysis, of_words: Ints | Flags) -> Ints:
    totals = edges(of_words).take(analysis.sentence_edges)
    return totals[1:] - totals[:-1]


def word_counts(ids: Ints, posts: Ints, size: int) -> Ints:
    """How many of the posts, which come in order, use each word. Training counts the same way."""
    bits = size.bit_length()
    keys = posts << bits | ids
    if len(keys) and posts[-1] < 1 << (31 - bits):
        keys = keys.astype(np.int32)  # which sorts twice as fast
    return np.bincount(distinct(keys) & ((1 << bits) - 1), minlength=size)


def mark_posts(tags: Sequence[bytes], digests: Sequence[bytes], recognised: Sequence[bool]) -> dict[int, PostMark]:
    """By their places. Of several posts with one tag only the last counts, and of several with one text the first."""
    marks, seen = {}, {BLANK}
    for place in sorted({tag: place for place, tag in enumerate(tags)}.values()):
        marks[place] = PostMark(tags[place], digests[place], not recognised[place] and digests[place] not in seen)
        seen.add(digests[place])
    return marks


class Material:
    """What can be learned from an analysis that starts with the `posts`. Any more that it holds teach nothing yet."""

    def __init__(self, analysis: Analysis, lexicon: Lexicon, posts: Sequence[Post], places: Ints, projectable: Flags):
        """`places` are the learnable ones, and `projectable` says which of them have a context worth keeping."""
        self._analysis, self._lexicon = analysis, lexicon
        order = lexicon.ids[places].argsort(kind="stable")
        self._places, self._projectable = places[order], projectable[order]
        ids = lexicon.ids[self._places]
        opens = firsts(ids)
        self.ids: Ints = ids[opens]  # of the words that it can teach, in the order of a lesson's lists
        self._word_of_place = run_numbers(opens)
        self.tags = [tag_of(post.id) for post in posts]
        self.digests = [text_digest(text) for text in analysis.texts[: len(posts)]]
        # A post that names no source is its own. The hash is never NO_SOURCE.
        names = (post.source.encode() if post.source else tag for post, tag in zip(posts, self.tags, strict=True))
        self._sources = ints([zlib.crc32(name, 1) | 1 for name in names])
        self._fingerprints = _sentence_fingerprints(analysis, lexicon)

    def lesson(self, marks: dict[int, PostMark], counts: WordCounts | None = None) -> Lesson:
        """Without the store's `counts`, it leaves them as they are."""
        teaches = np.zeros(len(self._analysis), np.bool_)
        teaches[[place for place, mark in marks.items() if mark.teaches]] = True
        teaches = teaches[self._analysis.post_of_sentence]

        sentences = self._analysis.sentence_of_word[self._places]
        taught = teaches[sentences]
        word, places, sentences = self._word_of_place[taught], self._places[taught], sentences[taught]
        word_in_post = word * len(self._analysis) + self._analysis.post_of_sentence[sentences]
        uses = np.bincount(word[firsts(word_in_post)], minlength=len(self.ids))

        (chosen,) = (firsts(word * len(teaches) + sentences) & self._projectable[taught]).nonzero()
        chosen = chosen[ranks(word_in_post[chosen]) < CONTEXTS_A_POST]
        rows = self._contexts(places[chosen], sentences[chosen]).tobytes()
        ends = edges(np.bincount(word[chosen], minlength=len(self.ids))) * CONTEXT_BYTES
        return Lesson(
            list(marks.values()),
            self._lexicon.words[self.ids].tolist(),
            [rows[start:stop] for start, stop in pairwise(ends.tolist())],
            uses.tolist(),
            self._count_changes(teaches & ~counts.has_counted(self._fingerprints)) if counts else b"",
        )

    def _contexts(self, places: Ints, sentences: Ints) -> Contexts:
        """A long sentence gives the words around the place."""
        analysis = self._analysis
        first, stop = analysis.sentence_edges[sentences], analysis.sentence_edges[sentences + 1]
        first = np.maximum(first, np.minimum(places - CONTEXT_WORDS // 2, stop - CONTEXT_WORDS))
        hashes = np.zeros(len(analysis.rows) + CONTEXT_WORDS, np.uint32)
        hashes[:-CONTEXT_WORDS] = self._lexicon.hashes.astype(np.uint32).take(self._lexicon.ids)
        posts = analysis.post_of_sentence[sentences]

        contexts = np.empty((len(places), records.COLUMNS), "<u4")
        contexts[:, records.FINGERPRINT] = self._fingerprints[sentences] >> 32 | 1
        contexts[:, records.SOURCE] = self._sources[posts]
        contexts[:, records.POST] = np.frombuffer(b"".join(self.tags), "<u4").reshape(-1, 2).take(posts, axis=0)
        within = _FIRST_COLUMNS.take(stop - first, axis=0, mode="clip")
        contexts[:, records.WORDS] = windows(hashes, CONTEXT_WORDS)[first] * within
        return contexts

    def _count_changes(self, unseen: Flags) -> bytes:
        """For the unseen sentences, each once."""
        analysis, lexicon = self._analysis, self._lexicon
        if len(analysis.rows) > COUNTED_A_POST:
            post_starts = analysis.sentence_edges[analysis.post_edges[analysis.post_of_sentence]]
            unseen = unseen & (analysis.sentence_edges[1:] - post_starts <= COUNTED_A_POST)
        (candidates,) = (unseen & (analysis.word_counts > 0)).nonzero()
        candidates = candidates[self._fingerprints[candidates].argsort(kind="stable")]
        candidates = candidates[firsts(self._fingerprints[candidates])]
        counted = np.zeros(len(unseen), np.bool_)
        counted[candidates] = True
        posts = analysis.post_of_sentence.repeat(analysis.word_counts * counted)
        counts = word_counts(lexicon.ids[counted.repeat(analysis.word_counts)], posts, len(lexicon.words))
        (used,) = counts.nonzero()
        return count_changes(self._fingerprints[candidates], lexicon.hashes[used], counts[used])


def _sentence_fingerprints(analysis: Analysis, lexicon: Lexicon) -> Ints:
    """By the known words where there are any, so that spam is not made new by a counter or a random token."""
    mixed = (lexicon.hashes + 1) * 0x5851F42D4C957F2D
    mixed = (mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D
    every_word = mixed[lexicon.ids]
    by_known = sentence_totals(analysis, every_word * (lexicon.ids < lexicon.known))
    return np.where(by_known, by_known, sentence_totals(analysis, every_word))
