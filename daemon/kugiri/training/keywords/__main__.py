"""Refits the shipped weights: python -m kugiri.training.keywords FILE...

Both files here are model-labelled. labels.jsonl judges the keywords of segments of the training posts. words.json
judges common words on their own, as too vague to be a keyword or as naming a subject.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from kugiri.pipeline.keywords.usefulness import WEIGHTS_FILE
from kugiri.posts.post import Post, digest_of
from kugiri.training.keywords.fitting import JudgedSegment, fit_usefulness
from kugiri.training.records import readable_records

Stretch = tuple[int, int]


class _Judgement(msgspec.Struct):
    """Holds none of the post's text."""

    text: str  # its digest
    segment: Stretch
    useful: list[Stretch]  # of the segment
    useless: list[Stretch]


def _judged(posts: Iterable[Post]) -> Iterator[JudgedSegment]:
    by_digest = {digest_of(post.text): post for post in posts}
    lines = Path(__file__).with_name("labels.jsonl").read_bytes()
    for number, line in enumerate(msgspec.json.Decoder(_Judgement).decode_lines(lines)):
        if post := by_digest.get(line.text):
            text = post.text[slice(*line.segment)]
            useful = {text[slice(*each)]: each in line.useful for each in line.useful + line.useless}
            yield JudgedSegment(Post(id=str(number), text=text, title=post.title, source=post.source), useful)


if __name__ == "__main__":
    corpus = (each.post for each in readable_records(sys.argv[1:]))
    lists = msgspec.json.decode(Path(__file__).with_name("words.json").read_bytes(), type=dict[str, frozenset[str]])
    usefulness = fit_usefulness(list(_judged(corpus)), list(lists.values()))
    WEIGHTS_FILE.write_bytes(msgspec.json.encode(usefulness) + b"\n")
