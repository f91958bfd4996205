"""What the network reads of each sentence."""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Floats, Ints, edges, normalised, run_sums
from kugiri.japanese.words import Kind
from kugiri.methods.auto.features.bags import SLOTS, Bags
from kugiri.methods.auto.features.characters import Characters
from kugiri.methods.auto.features.gaps import Measures
from kugiri.methods.auto.features.wording import pair_wording
from kugiri.methods.auto.network.ornaments import SCRIPTS, end_wording, script_counts, without_ornaments

BLOCKS = {"layout": 30, "phrases": 15, "position": 7, "contrast": 16, "flow": 25, "means": 3}
BLOCKS |= {"neighbours": 12, "title": 3, "extent": 7, "kinds": 7, "scripts": 3 * SCRIPTS}
_NEIGHBOURS = 6


@dataclass(frozen=True)
class NetworkInputs:
    measures: Floats  # sentences × the rows of BLOCKS
    meanings: Floats  # sentences × the model's dimensions: of length near 1, or less for a sentence that says little
    ends: Bags  # of each sentence, as are the next two
    pairs: Bags
    words: Bags
    titles: Bags  # of each post
    sentence_counts: Ints


def network_inputs(measures: Measures) -> NetworkInputs:
    analysis, meaning = measures.analysis, measures.cohesion
    whole, bare = measures.characters, without_ornaments(measures.characters)
    shrinking = meaning.masses / (meaning.masses**2 + 0.5)
    meanings = meaning.vectors * shrinking[:, None]
    blocks = measures.blocks | {
        "neighbours": _neighbours(measures, shrinking),
        "title": _title(measures, meanings),
        "extent": _extent(measures),
        "kinds": _kinds(measures),
        "scripts": np.log1p(script_counts(whole, bare)),
    }
    rows = np.concatenate([blocks[name] for name in BLOCKS], dtype=np.float32)
    # A post's first sentence has no gap before it, and the measures of one would be of the post before.
    rows[: sum(map(len, measures.blocks.values())), measures.before == 0] = 0
    titles = pair_wording(Characters.of_lines([title or "-" for title in analysis.titles.tolist()]))
    wordings = end_wording(whole, bare), pair_wording(whole), _words(measures)
    return NetworkInputs(rows.T, meanings, *wordings, titles, analysis.sentence_counts)


def _words(measures: Measures) -> Bags:
    counts, concepts = measures.analysis.word_counts, measures.concepts
    values = (np.maximum(counts, 3, dtype=np.float32) ** -0.5).repeat(counts)
    slots = (concepts.hashes & SLOTS - 1)[concepts.ids]
    return Bags(slots, values, counts)


def _neighbours(measures: Measures, shrinking: Floats) -> Floats:
    """Each sentence's likeness to each of the few before it, and after it."""
    size, distances = len(shrinking), np.arange(1, _NEIGHBOURS + 1)[:, None]
    earlier = measures.cohesion.products[1 : _NEIGHBOURS + 1] * shrinking * (distances <= measures.before)
    earlier *= shrinking.take(np.arange(size) - distances, mode="clip")
    cells = np.arange(size) + (distances * (size + 1) - size)  # in each row, of the sentence that far on
    return np.concatenate((earlier, earlier.take(cells, mode="clip") * (distances < measures.after)))


def _title(measures: Measures, meanings: Floats) -> Floats:
    """Its likeness to the title, how much of the title it repeats, and whether the post repeats any."""
    analysis, concepts = measures.analysis, measures.concepts
    (at,), posts = analysis.in_title.nonzero(), analysis.post_of_sentence
    sentences, ids = analysis.sentence_of_word[at], concepts.ids[at]
    weights, sizes = concepts.weights[ids], np.bincount(posts[sentences], minlength=len(analysis))
    titles = normalised(run_sums(concepts.vectors.take(ids, axis=0) * weights[:, None], sizes))
    likeness = np.vecdot(meanings, titles.take(posts, axis=0))
    return np.array((likeness, np.log1p(np.bincount(sentences, weights, len(posts))), sizes[posts] > 0))


def _extent(measures: Measures) -> Floats:
    """How much text there is before the gap and after it, and in the sentence."""
    analysis = measures.analysis
    lengths = analysis.ends - analysis.starts
    so_far, posts = edges(lengths), analysis.post_of_sentence
    before, after = (
        so_far[:-1] - so_far[analysis.post_edges[posts]],
        so_far[analysis.post_edges[posts + 1]] - so_far[:-1],
    )
    amounts = np.log1p(
        [np.minimum(before, 3000) / 50, np.minimum(after, 3000) / 50, lengths / 10, measures.cohesion.masses**2]
    )
    return np.concatenate([amounts, [before / (before + after), analysis.headings, before == 0]])


def _kinds(measures: Measures) -> Floats:
    """How many nouns, names, verbs and so on it has."""
    analysis, size = measures.analysis, len(measures.before)
    cells = (analysis.kinds - Kind.NOUN).astype(np.int64) * size + analysis.sentence_of_word
    return np.log1p(np.bincount(cells, minlength=BLOCKS["kinds"] * size).reshape(-1, size))
