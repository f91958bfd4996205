"""What reading a file gives: posts, and the places that could not be read."""

from dataclasses import dataclass, field

from kugiri.posts.post import Post


@dataclass(frozen=True, slots=True)
class Record:
    """A post, with the answers that a corpus line may carry: offsets of topics and of sentences."""

    post: Post
    boundaries: tuple[int, ...] | None = None
    starts: tuple[int, ...] | None = None
    file: str = field(default="", compare=False)

    def offset_fault(self) -> str | None:
        if all(0 <= offset <= len(self.post.text) for offset in (*(self.boundaries or ()), *(self.starts or ()))):
            return None
        return "an offset in `boundaries` or `starts` lies outside the text; they count code points"


@dataclass(frozen=True, slots=True)
class Problem:
    """A file, or a line of one, that gave no post."""

    file: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"
