"""Posts halfway through the pipeline."""

from dataclasses import dataclass

from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.posts.post import Post


@dataclass(frozen=True)
class Prepared:
    """Posts that have been analysed, learned from and looked up. What follows needs no store."""

    posts: list[Post]
    new_words: list[list[str]]  # of each post
    analysis: Analysis
    concepts: Concepts
