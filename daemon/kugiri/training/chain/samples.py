"""A bounded sample of each file of the corpus, to fit weights on."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from statistics import fmean

from kugiri.options import Granularity
from kugiri.posts.post import Post
from kugiri.posts.reading import Record
from kugiri.training.chain.topics import Example, Topic, merged, topics_of

_SAMPLE_POSTS = 2_000
_FEWEST_POSTS = 50  # a smaller file shares a sample with the others like it
_MOST_SAMPLES = 16
_POST_CHARS = 5_000
_FRAGMENTS = re.compile(r"(?=([ァ-ヺー一-鿿]{2}|[A-Za-z]{4}))")


@dataclass(frozen=True)
class SampledPost:
    number: int  # in the corpus
    example: Example
    labelled: bool
    author: str  # the post's source

    @cached_property
    def topics(self) -> list[Topic]:
        return topics_of(self.example)

    @cached_property
    def lot(self) -> int:
        """Its place in a random order that is the same in every run."""
        return zlib.crc32(self.example.post.text.encode())


@dataclass
class FileSample:
    documents: list[SampledPost] = field(default_factory=list)
    background: bool = False  # unlike the user's posts: only its `boundaries` are learned from
    written: bool = False  # one of ours: in no concept base, and with authors enough to fold by

    def add(self, documents: Iterable[SampledPost]) -> None:
        for document in documents:
            self.documents.append(document)
            if len(self.documents) >= 2 * _SAMPLE_POSTS:
                self._thin()
        self._thin()

    def _thin(self) -> None:
        self.documents = sorted(self.documents, key=lambda document: document.lot)[:_SAMPLE_POSTS]

    @cached_property
    def boundary_kind(self) -> Granularity | None:
        """What its boundaries mark. Across a change of subject few words carry over; across a heading most do."""
        cut = [each.topics for each in self.documents if each.example.boundaries][:200]
        across = [_overlap(*pair) for topics in cut for pair in pairwise(topics)]
        within = [_overlap(t[: len(t) // 2], t[len(t) // 2 :]) for topics in cut for t in topics if len(t) > 3]
        if not across:
            return None
        return "subtopic" if within and fmean(across) > 0.45 * fmean(within) else "topic"

    def subjects(self, document: SampledPost) -> list[Topic]:
        return document.topics if self.boundary_kind == "topic" or not document.topics else [merged(document.topics)]


def _overlap(before: Topic, after: Topic) -> float:
    left, right = (set(_FRAGMENTS.findall("".join(each.text for each in side))) for side in (before[-4:], after[:4]))
    return float(len(left & right) / (len(left) * len(right) + 1) ** 0.5)


class Sampler:
    def __init__(self) -> None:
        self._samples = [FileSample(), FileSample(background=True)]
        self.posts = self.chars = 0

    @property
    def samples(self) -> list[FileSample]:
        return [sample for sample in self._samples if sample.documents]

    def passing(self, records: Iterable[Record], *, background: bool = False) -> Iterator[Post]:
        """Samples the records as their posts go by."""
        for _, of_file in groupby(records, key=lambda record: record.file):
            sample, recent = FileSample(background=background), []
            for record in of_file:
                if record.boundaries or not background:
                    recent.append(_document(self.posts, record))
                self.posts, self.chars = self.posts + 1, self.chars + len(record.post.text)
                if len(recent) == _SAMPLE_POSTS:
                    sample.add(recent)
                    recent = []
                yield record.post
            sample.add(recent)
            if len(sample.documents) < _FEWEST_POSTS or len(self._samples) >= _MOST_SAMPLES:
                self._samples[background].add(sample.documents)
            else:
                self._samples.append(sample)


def _document(number: int, record: Record) -> SampledPost:
    text = record.post.text[:_POST_CHARS]
    boundaries = [offset for offset in record.boundaries or () if 0 < offset < len(text)]
    return SampledPost(
        number, Example(Post(id="", text=text), boundaries), record.boundaries is not None, record.post.source or ""
    )


def written_samples() -> list[FileSample]:
    """Model-written posts, which teach every model how casual writers open, close and change a subject."""
    return [_written_sample(path) for path in sorted(Path(__file__).with_name("written").glob("*.txt"))]


def _written_sample(path: Path) -> FileSample:
    _, *parts = re.split(r"^=== (\S+)\n", path.read_text("utf-8"), flags=re.MULTILINE)
    documents = []
    for style, marked in zip(parts[::2], parts[1::2], strict=True):
        topics = marked.rstrip("\n").split("§")
        example = Example(Post(id="", text="".join(topics)), list(accumulate(map(len, topics[:-1]))))
        documents.append(SampledPost(-1, example, True, style))
    return FileSample(documents, written=True)
