"""The corpus of the commands that refit shipped weights."""

from collections.abc import Iterator, Sequence

from kugiri.posts.reading import Record, read_posts


def readable_records(files: Sequence[str]) -> Iterator[Record]:
    """Whatever cannot be read as a post is passed over."""
    return (each for each in read_posts(files) if isinstance(each, Record))
