"""Words that no dictionary or model holds, and small helpers around the pipeline."""

import itertools

import numpy as np

from kugiri.japanese.analysis import analyse
from kugiri.posts.post import Post, digest_of


def invented(count, start=0):
    """Each is one word to Sudachi."""
    syllables = itertools.product("bcdfghjklmnpqrstvz", "aeiou", "bcdfghjklmnpqrstvz", "aeiou", "bcdfghjklmnpqrstvz")
    return ["zq" + "".join(letters) for letters in itertools.islice(syllables, start, start + count)]


def post(text, id=None, **fields):
    """Its id is its own unless one is given, since a second post with the same id is an edit."""
    return Post(id=id or digest_of(text.encode(errors="replace").decode()), text=text, **fields)


def words_of(text):
    return analyse([post(text)], {}).unlisted.tolist()


def sentences_of(text, **fields):
    offsets = analyse([post(text, **fields)], {}).offsets.tolist()
    return [text[start:end].strip() for start, end in itertools.pairwise([*offsets, len(text)])]


def cosine(a, b):
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
