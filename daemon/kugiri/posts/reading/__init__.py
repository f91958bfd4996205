"""Posts from files, folders and standard input."""

from kugiri.posts.reading.files import PostReader, read_posts
from kugiri.posts.reading.records import Problem, Record

__all__ = ["PostReader", "Problem", "Record", "read_posts"]
