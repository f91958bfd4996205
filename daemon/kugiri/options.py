"""The options that every interface shares, with their defaults."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import Literal, get_args

from kugiri.errors import OptionError

Method = Literal["auto", "variation", "texttiling", "noun-search", "threshold"]
Estimate = Literal["hybrid", "projection", "variance", "none"]
Granularity = Literal["topic", "subtopic"]

MAX_SEGMENTS = 1_000

CHOICES: dict[str, tuple[str, ...]] = {
    "method": get_args(Method),
    "estimate": get_args(Estimate),
    "granularity": get_args(Granularity),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """How posts are segmented, and where what they teach is kept."""

    model: str | Path | None = None
    method: Method = "auto"
    estimate: Estimate = "hybrid"
    granularity: Granularity = "topic"
    segments: int | None = None
    min_sentences: int = 1
    max_chars: int | None = None
    related: str = field(default="concepts", repr=False)
    names: str | Path | Iterable[str] | None = field(default=None, repr=False)
    stop_words: str | Path | Iterable[str] | None = field(default=None, repr=False)
    segment_text: bool = True
    segment_vectors: bool = False
    batch_words: int = 100
    redis: str | None = field(default=None, repr=False)
    max_words: int = 200_000

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise OptionError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name in ("segments", "min_sentences", "max_chars", "batch_words", "max_words"):
            value = getattr(self, name)
            if value is getattr(Options, name):
                continue
            if not isinstance(value, Integral) or isinstance(value, bool) or value < 1:
                raise OptionError(f"{name} must be a whole number, 1 or more, not {value!r}")
            object.__setattr__(self, name, int(value))  # numpy's integers cannot be written as JSON
        for name in ("segment_text", "segment_vectors"):
            if (value := getattr(self, name)) not in (True, False):
                raise OptionError(f"{name} must be True or False, not {value!r}")
            object.__setattr__(self, name, bool(value))
        for name, kinds in (("model", (str, PathLike)), ("related", (str, PathLike)), ("redis", (str,))):
            if (value := getattr(self, name)) is None:
                value = getattr(Options, name)
            elif not isinstance(value, kinds):
                raise OptionError(f"{name} must be a string, not {type(value).__name__}")
            object.__setattr__(self, name, value and fspath(value))
        if self.segments and self.segments > MAX_SEGMENTS:
            raise OptionError(f"segments can be at most {MAX_SEGMENTS:,}, not {self.segments:,}")

    def segmenting(self) -> dict[str, object]:
        """The options that shape an event, and so its id."""
        names = "method", "estimate", "granularity", "segments", "min_sentences", "max_chars"
        shaping = {name: getattr(self, name) for name in (*names, "segment_text", "segment_vectors")}
        if self.method in ("threshold", "noun-search"):
            shaping["related"] = self.related.rpartition("@")[2]  # an id must not depend on a password
        return shaping
