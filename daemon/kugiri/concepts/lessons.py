"""What posts teach: contexts for unknown words, and word counts. Repetition teaches nothing more."""

import hashlib
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from kugiri.arrays import Flags, Ints, distinct, firsts, ranks
from kugiri.concepts.lexicon import Lexicon
from kugiri.concepts.store.contract import COUNT_SLOTS, Lesson
from kugiri.concepts.store.records import context_line
from kugiri.japanese.analysis import Analysis

CONTEXTS_A_POST = 8  # so that no one post settles a word
CONTEXT_WORDS = 32


def text_digest(text: str) -> bytes:
    """By which a learned post is recognised: by its text alone, so that a copy under another id teaches nothing."""
    return hashlib.sha256(text.encode("utf-16-le")).hexdigest()[:20].encode()


def _sums(values: Ints, edges: Ints) -> Ints:
    return np.diff(np.concatenate([[0], np.cumsum(values)])[edges])


def sentence_fingerprints(analysis: Analysis, lexicon: Lexicon) -> Ints:
    """By the known words where there are any, so that spam is not made new by a counter or a random token."""
    mixed = (lexicon.hashes + 1) * np.int64(0x5851F42D4C957F2D)
    mixed = ((mixed ^ (mixed >> 29)) * np.int64(0x2545F4914F6CDD1D))[lexicon.ids]
    of_known = _sums(mixed * (lexicon.ids < lexicon.known), analysis.sentence_edges)
    return np.where(of_known != 0, of_known, _sums(mixed, analysis.sentence_edges))


def word_counts(ids: Ints, posts: Ints, size: int) -> Ints:
    """How many of the posts use each word. Training counts the same way."""
    return np.bincount(distinct(posts * size + ids) % size, minlength=size)


def count_words(analysis: Analysis, lexicon: Lexicon, fingerprints: Ints, unseen: Flags) -> tuple[Ints, Ints, Ints]:
    """The fingerprints of the unseen sentences, each once, and the slots and counts of their words."""
    candidates = np.flatnonzero(unseen & (analysis.word_counts > 0))
    new_fingerprints, first = np.unique(fingerprints[candidates], return_index=True)
    counted = np.zeros(len(unseen), np.bool_)
    counted[candidates[first]] = True
    chosen = counted[analysis.sentence_of_word]
    posts = analysis.post_of_sentence[analysis.sentence_of_word[chosen]]
    counts = word_counts(lexicon.ids[chosen], posts, len(lexicon.words))
    slots, places = np.unique(lexicon.hashes[counts > 0] % COUNT_SLOTS, return_inverse=True)
    return new_fingerprints, slots, np.bincount(places, counts[counts > 0]).astype(np.int64)


def collect_contexts(analysis: Analysis, lexicon: Lexicon, fingerprints: Ints, wanted: Flags) -> dict[int, bytes]:
    """Record lines by word id, from the sentences of the `wanted` words of the analysis."""
    at = np.flatnonzero(wanted)
    at = at[np.argsort(lexicon.ids[at], kind="stable")]
    at = at[firsts(lexicon.ids[at] * len(fingerprints) + analysis.sentence_of_word[at])]
    at = at[
        ranks(lexicon.ids[at] * len(analysis) + analysis.post_of_sentence[analysis.sentence_of_word[at]])
        < CONTEXTS_A_POST
    ]
    sentences = analysis.sentence_of_word[at]
    first, stop = analysis.sentence_edges[sentences], analysis.sentence_edges[sentences + 1]
    first = np.maximum(first, np.minimum(at - CONTEXT_WORDS // 2, stop - CONTEXT_WORDS))
    stop = np.minimum(stop, first + CONTEXT_WORDS)

    words = lexicon.words[lexicon.ids].tolist()
    lines: dict[int, bytes] = {}
    evidence: dict[int, bytes] = defaultdict(bytes)
    columns = lexicon.ids[at], first, stop, fingerprints[sentences]
    for word, begin, end, fingerprint in zip(*(column.tolist() for column in columns), strict=True):
        if begin not in lines:
            lines[begin] = context_line(fingerprint, words[begin:end])
        evidence[word] += lines[begin]
    return evidence


def make_lesson(
    analysis: Analysis,
    lexicon: Lexicon,
    digests: list[bytes],
    wanted: Flags,
    recognises: Callable[[list[bytes], Ints], tuple[Flags, Flags]],
) -> Lesson:
    """Of the first len(digests) posts, less what the store `recognises`, with contexts for the `wanted` words."""
    fingerprints = sentence_fingerprints(analysis, lexicon)
    seen_posts, seen_sentences = recognises(digests, fingerprints)
    new_posts = {digest: post for post, digest in enumerate(digests) if not seen_posts[post]}
    teaches = np.zeros(len(analysis), np.bool_)
    teaches[list(new_posts.values())] = True
    teaches = teaches[analysis.post_of_sentence]

    taught = teaches[analysis.sentence_of_word] & (lexicon.ids >= lexicon.known)
    evidence = collect_contexts(analysis, lexicon, fingerprints, wanted & taught)
    posts = analysis.post_of_sentence[analysis.sentence_of_word[taught]]
    uses = word_counts(lexicon.ids[taught], posts, len(lexicon.words))
    used = np.flatnonzero(uses)
    return Lesson(
        list(new_posts),
        lexicon.words[used].tolist(),
        [evidence.get(word, b"") for word in used.tolist()],
        uses[used].tolist(),
        *count_words(analysis, lexicon, fingerprints, teaches & ~seen_sentences),
    )
