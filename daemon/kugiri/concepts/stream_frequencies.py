"""How the stream's use of words differs from the training corpus's."""

import numpy as np

from kugiri.arrays import Doubles, Floats
from kugiri.concepts.lexicon import Lexicon
from kugiri.concepts.store.contract import COUNT_SLOTS, Frequencies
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

    def shares(self, lexicon: Lexicon, stream: Frequencies | None) -> Doubles:
        """Relative frequencies. The stream can only raise one, so a post unlike the stream is judged as before."""
        counts = np.where(lexicon.rows == UNLISTED, 0, self._model.counts[lexicon.rows])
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
            model, rows = self._model, np.arange(min(self._model.known, _COMMON_WORDS))
            shares = stream.counts[model.hashes(rows) % COUNT_SLOTS] / stream.total * _USES_A_POST
            weights = (shares * model.context_scales[rows]).astype(np.float32)
            self._drift = weights @ model.table.take(model.context_rows[rows], axis=0).astype(np.float32)
            self._drift_total = stream.total
        return self._drift
