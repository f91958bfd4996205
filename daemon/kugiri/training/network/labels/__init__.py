"""Our own labels for the training blogs. README.md says what they mean."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kugiri.posts.post import digest_of
from kugiri.posts.reading import Record
from kugiri.training.chain.topics import Example

SUBJECTS = "gzbnrefwhmstpjcoxdl"
_SURE, _POSSIBLE = 7, 4  # the least grades that stand for a boundary, and for a doubtful one


class Passage(NamedTuple):
    offset: int
    grade: int  # how many of nine readers would cut before it
    subject: str  # one of SUBJECTS


@dataclass(frozen=True)
class GradedExample(Example):
    passages: Sequence[Passage] = ()


def labelled(blogs: Iterable[Record]) -> Iterator[Example]:
    """The posts that have boundaries in the corpus, or any label here."""
    boundaries, graded = _read("boundaries.jsonl"), _read("passages.jsonl")
    for record in blogs:
        digest = digest_of(record.post.text)
        passages = [Passage(*each) for each in graded[digest]["passages"]] if digest in graded else []
        if record.boundaries is not None:
            cuts, doubtful = record.boundaries, record.doubtful or ()
        elif digest in boundaries:
            cuts, doubtful = boundaries[digest]["boundaries"], boundaries[digest]["doubtful"]
        elif passages:
            cuts = tuple(each.offset for each in passages if each.grade >= _SURE)
            doubtful = tuple(each.offset for each in passages if _POSSIBLE <= each.grade < _SURE)
        else:
            continue
        yield GradedExample(record.post, cuts, doubtful, passages) if passages else Example(record.post, cuts, doubtful)


def _read(name: str) -> dict[str, dict[str, Any]]:
    lines = msgspec.json.Decoder().decode_lines(Path(__file__).with_name(name).read_bytes())
    return {line["text"]: line for line in lines}
