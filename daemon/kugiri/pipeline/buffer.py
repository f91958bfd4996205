"""The batch stage. Batches are made of sentences, and may close in mid-post; posts go on whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kugiri.concepts.base import UnknownWords
from kugiri.concepts.batch import Batch, Batcher
from kugiri.japanese.analysis import Analysis
from kugiri.posts.post import Post


@dataclass(frozen=True)
class Batched:
    """Closed batches, and the posts whose every sentence has now been in one."""

    posts: list[Post]
    new_words: list[list[str]]  # of each post
    analysis: Analysis  # of those posts, and then of any that still wait
    waiting: list[Post]  # the latter
    batches: list[Batch]  # their sentences are numbered as in the analysis


class PostBuffer:
    def __init__(self, batch_words: int, *, estimating: bool) -> None:
        self._batcher = Batcher(batch_words, estimating=estimating)
        self._posts: list[Post] = []
        self._new_words: list[list[str]] = []
        self._analyses: list[Analysis] = []
        self._sentences_gone = 0

    def __len__(self) -> int:
        return len(self._posts)

    def add(self, posts: Sequence[Post], analysis: Analysis, unknown: UnknownWords) -> None:
        sentences = analysis.sentence_of_word[unknown.places]
        uses = list(zip(analysis.place_of_sentence[sentences].tolist(), unknown.words, strict=True))
        edges = sentences.searchsorted(analysis.post_edges).tolist()
        for post, size, first, stop in zip(posts, analysis.sentence_counts.tolist(), edges, edges[1:], strict=False):
            self._new_words.append(self._batcher.add_post(len(post.text), size, uses[first:stop]))
        self._posts += posts
        self._analyses.append(analysis)

    def close(self, reason: str) -> None:
        if self._posts:
            self._batcher.close(reason)

    def take(self) -> Batched | None:
        """None until a batch has closed. The caller must teach the store these posts before it adds more."""
        gone = self._sentences_gone
        batches = [
            replace(each, first=each.first - gone, stop=each.stop - gone) for each in self._batcher.take_closed()
        ]
        if not batches:
            return None
        analysis = self._analyses[0] if len(self._analyses) == 1 else Analysis.joined(self._analyses)
        count = int(analysis.post_edges[1:].searchsorted(batches[-1].stop, side="right"))
        batched = Batched(self._posts[:count], self._new_words[:count], analysis, self._posts[count:], batches)
        del self._posts[:count], self._new_words[:count]
        self._analyses = [analysis.posts(count, len(analysis))] if self._posts else []
        self._sentences_gone += int(analysis.post_edges[count])
        self._batcher.stored(self._sentences_gone)
        return batched
