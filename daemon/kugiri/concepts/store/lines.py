"""The lines of an export, which is also the form in which a base is upgraded. docs/formats.md describes them."""

import zlib

import msgspec


class Line(msgspec.Struct, tag_field="kind", tag=str.lower): ...


class Header(Line, tag="kugiri-base"):
    format: int
    posts: int = 0
    clock: float = 0


class Word(Line):
    word: str
    worth: float
    record: bytes


class MapPart(Line, tag="ledger"):
    name: str
    entries: bytes


class Counts(Line):
    zlib: bytes


class End(Line):
    lines: int  # before this one


def inflated(data: bytes, limit: int) -> bytes:
    unpacker = zlib.decompressobj()
    table = unpacker.decompress(data, limit + 1)
    if not unpacker.eof or len(table) > limit:
        raise ValueError("a table has the wrong size")
    return table
