"""How the stream's use of words differs from the training corpus's."""

import numpy as np

from kugiri.arrays import Doubles, Floats
from kugiri.concepts.lexicon import Lexicon
from kugiri.concepts.store.counts import COUNT_SLOTS, Frequencies
from kugiri.japanese.analysis import UNLISTED
from kugiri.model.model import Model

UNSEEN_COUNT = 2  # added to every word's count, so that an unseen word has a frequency
FEWEST_COUNTS = 5_000  # fewer are those of a few dozen posts, and say little of the stream
MODEL_WORTH = 100_000  # the stream's counts weigh as much as the model's once there are this many
_COMMON_WORDS = 20_000
_USES_A_POST = 1.4  # a post counts a word once, but contexts hold every use of it


class StreamFrequencies:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._drift, self._drift_total = np.zeros(model.dimensions, np.float32), 0
        self._counts = np.zeros(min(model.known, _COMMON_WORDS), np.int32)  # of the common words, at `_drift_total`
        self._sum = np.zeros(model.dimensions)  # of their rows of P, by those counts

    def shares(self, lexicon: Lexicon, stream: Frequencies | None) -> Doubles:
        """Relative frequencies. The stream can only raise one, so a post unlike the stream is judged as before."""
        counts = self._model.counts[lexicon.rows] * (lexicon.rows != UNLISTED)
        trained: Doubles = (counts + UNSEEN_COUNT) / self._model.total
        if stream is None or stream.total < FEWEST_COUNTS:
            return trained
        worth = max(MODEL_WORTH, stream.total)  # the model never weighs less than half
        in_other_posts = stream.counts[lexicon.hashes % COUNT_SLOTS] - 1
        shares: Doubles = np.maximum(trained, (trained * worth + in_other_posts) / (worth + stream.total))
        return shares

    def drift(self, stream: Frequencies) -> Floats:
        """What the stream's average word adds to a projection.

        Left in, it would turn all well-used learned words the same way, and make any two sentences look alike.
        """
        if stream.total < FEWEST_COUNTS:
            return np.zeros_like(self._drift)
        if abs(stream.total - self._drift_total) > 0.05 * stream.total:
            # Only the words whose counts have changed are read, which early in a stream are few.
            model = self._model
            counts = stream.counts[model.hashes(np.arange(len(self._counts))) % COUNT_SLOTS]
            rows = np.flatnonzero(counts != self._counts)
            weights = ((counts - self._counts)[rows] * model.context_scales[rows]).astype(np.float32)
            self._sum += weights @ model.table.take(model.context_rows[rows], axis=0).astype(np.float32)
            self._drift = (self._sum * (_USES_A_POST / stream.total)).astype(np.float32)
            self._counts, self._drift_total = counts, stream.total
        return self._drift
