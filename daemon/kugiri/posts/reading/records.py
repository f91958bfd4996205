"""What reading a file gives: posts, the places that could not be read, and what was left out."""

from dataclasses import dataclass, field

from kugiri.posts.post import Post

ANSWER_FIELDS = ("boundaries", "doubtful", "starts")


@dataclass(frozen=True, slots=True)
class Record:
    """A post, with the answers that a corpus line may carry: offsets of topics and of sentences."""

    post: Post
    boundaries: tuple[int, ...] | None = None
    starts: tuple[int, ...] | None = None
    file: str = field(default="", compare=False)
    doubtful: tuple[int, ...] | None = None  # cuts that count as neither right nor wrong

    def offset_fault(self) -> str | None:
        offsets = (offset for name in ANSWER_FIELDS for offset in getattr(self, name) or ())
        if all(0 <= offset <= len(self.post.text) for offset in offsets):
            return None
        return "an offset in `boundaries`, `doubtful` or `starts` lies outside the text; they count code points"


@dataclass(frozen=True, slots=True)
class Problem:
    """A file, or a line of one, that gave no post."""

    file: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"


@dataclass(frozen=True, slots=True)
class LeftOut:
    """An entry that was passed over on purpose. `why` says in a word or two what it is, such as `draft`."""

    why: str


Item = Record | Problem | LeftOut
