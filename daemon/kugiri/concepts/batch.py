"""The batch: sentences are taken in order until they hold enough distinct unknown words."""

from dataclasses import dataclass, field

MAX_SENTENCES = 5_000
MAX_POSTS = 1_000
MAX_CHARS = 1_000_000


@dataclass
class Batch:
    """A run of sentences. The batcher numbers them from the first one that it ever saw."""

    first: int
    stop: int = 0
    words: dict[str, None] = field(default_factory=dict)  # unknown, in order of appearance
    reason: str = ""
    posts: int = 0
    chars: int = 0


class Batcher:
    def __init__(self, batch_words: int, *, estimating: bool = True) -> None:
        self._batch_words = batch_words
        self._estimating = estimating
        self._open = Batch(first=0)
        self._sentences = 0
        self._closed: list[Batch] = []
        self._estimated: dict[str, int] = {}  # until the store has them: words, by the end of their batch

    def add_post(self, chars: int, sentences: int, unknown: list[tuple[int, str]]) -> list[str]:
        """Takes a post's unknown words as (sentence in the post, word), and returns those that are new to it."""
        first = self._sentences
        new_words = list(dict.fromkeys(word for _, word in unknown if word not in self._estimated))
        if len(self._open.words) + len(new_words) < self._batch_words and (
            first + sentences < self._open.first + MAX_SENTENCES
        ):  # no batch closes inside it, so its sentences need not be taken one by one
            self._open.words.update(dict.fromkeys(new_words))
        else:
            for sentence, word in unknown:
                self._advance(first + sentence)
                if word not in self._estimated:
                    self._open.words[word] = None
        self._advance(first + sentences)
        self._open.posts += 1
        self._open.chars += chars
        if self._open.posts >= MAX_POSTS or self._open.chars >= MAX_CHARS:
            self.close("size")
        return new_words

    def _advance(self, sentence: int) -> None:
        """Completes the sentences before this one."""
        if sentence > self._sentences and len(self._open.words) >= self._batch_words:
            self._sentences += 1
            self.close("words")
        while sentence >= self._open.first + MAX_SENTENCES:
            self._sentences = self._open.first + MAX_SENTENCES
            self.close("size")
        self._sentences = sentence

    def close(self, reason: str) -> None:
        batch, self._open = self._open, Batch(first=self._sentences)
        batch.stop, batch.reason = self._sentences, reason
        self._closed.append(batch)
        if self._estimating:
            self._estimated.update(dict.fromkeys(batch.words, batch.stop))

    def take_closed(self) -> list[Batch]:
        closed, self._closed = self._closed, []
        return closed

    def stored(self, sentences: int) -> None:
        """The store now has what the sentences before this one taught."""
        self._estimated = {word: stop for word, stop in self._estimated.items() if stop > sentences}
