"""The index from a term to the passages that have it.

Passages are numbered as they come, and indexed a block at a time: one row then lists a term's passages in the block.
The newest passages, whose block is not full yet, are read from their bags. SQLite's own full-text index would not do:
before version 3.42 it keeps a deleted row's words.
"""

import sqlite3
from functools import cached_property
from itertools import pairwise, repeat

import numpy as np

from kugiri.arrays import Doubles, Flags, Floats, Ints, among, distinct, edges, firsts, ints, owners
from kugiri.history.bags import Bags
from kugiri.history.scope import Scope
from kugiri.history.store.database import AMONG, listed
from kugiri.history.terms import FIRST_DAY, FIRST_SOURCE, source_term

BLOCK = 4096
ENTRY = np.dtype([("place", "<u2"), ("strength", "u1")])  # the place in its block; the strength in 255ths
_DAY = np.dtype("<u4")


def index_block(db: sqlite3.Connection, block: int) -> None:
    places, terms, strengths = _from_bags(db, block)
    order = np.argsort(terms << 16 | places)[np.count_nonzero(terms < FIRST_SOURCE) :]  # days are kept apart
    entries = np.empty(len(order), ENTRY)
    entries["place"], entries["strength"] = places[order], np.ceil(strengths[order] * 255)
    opens = np.flatnonzero(firsts(terms[order]))
    rows = zip(repeat(block), terms[order[opens]].tolist(), _split(entries, np.append(opens, len(order))), strict=False)
    db.executemany("INSERT INTO postings VALUES (?, ?, ?)", rows)
    db.execute("INSERT INTO blocks VALUES (?, ?)", [block, _days(places, terms).tobytes()])


def unindex(db: sqlite3.Connection, numbers: Ints, bags: Bags) -> None:
    """Takes passages out of the index, once their own rows have been deleted."""
    for (block,) in db.execute(f"SELECT block FROM blocks WHERE block {AMONG}", [_blocks_of(numbers)]).fetchall():
        if not db.execute("SELECT 1 FROM passages WHERE number BETWEEN ? AND ?", _span(block)).fetchone():
            db.execute("DELETE FROM postings WHERE block = ?", [block])
            db.execute("DELETE FROM blocks WHERE block = ?", [block])
            continue
        inside = numbers // BLOCK == block
        asked = [block, listed(distinct(bags.terms[inside[bags.owners]]).tolist())]
        rows = db.execute(f"SELECT term, entries FROM postings WHERE block = ? AND term {AMONG}", asked).fetchall()
        entries, row_of_entry = _joined([blob for _, blob in rows])
        stays = ~np.isin(entries["place"], numbers[inside] % BLOCK)
        blobs = _split(entries[stays], edges(np.bincount(row_of_entry[stays], minlength=len(rows))))
        changes = [(blob, block, term) for blob, (term, _) in zip(blobs, rows, strict=True)]
        db.executemany("UPDATE postings SET entries = ? WHERE block = ? AND term = ?", (c for c in changes if c[0]))
        db.executemany("DELETE FROM postings WHERE block = ? AND term = ?", (c[1:] for c in changes if not c[0]))


class IndexReader:
    """Answers for the passages in a scope, during one transaction. A slot is a place in one of the present blocks."""

    def __init__(self, db: sqlite3.Connection, scope: Scope) -> None:
        self._db, self._scope = db, scope
        indexed = [block for (block,) in db.execute("SELECT block FROM blocks ORDER BY block")]
        last = db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'passages'").fetchone()[0]
        self._blocks = ints([*indexed, (last + 1) // BLOCK])
        self._slots = len(self._blocks) * BLOCK

    def best(self, terms: Ints, weights: Floats | Doubles, count: int) -> Ints:
        """The passages with the greatest Σ weight · strength over the sorted `terms`."""
        slots, found, strengths = self._look_up(terms)
        scores = np.bincount(slots, strengths * weights[np.searchsorted(terms, found)], self._slots)
        held = np.flatnonzero((scores > 0) & self._in_scope)
        return self._numbers(held[np.argpartition(-scores[held], count)[:count]] if len(held) > count else held)

    def having_all(self, terms: Ints) -> Ints:
        counts = np.bincount(self._look_up(terms)[0], minlength=self._slots)
        return self._numbers(np.flatnonzero((counts == len(terms)) & self._in_scope))

    @cached_property
    def _in_scope(self) -> Flags:
        allowed = np.ones(self._slots, np.bool_)
        if self._scope.sources:
            slots = self._look_up(ints(list(map(source_term, self._scope.sources))))[0]
            allowed &= np.bincount(slots, minlength=self._slots) > 0
        if self._scope.is_dated:
            blobs = [days for (days,) in self._db.execute("SELECT days FROM blocks ORDER BY block")]
            days = np.append(np.frombuffer(b"".join(blobs), _DAY), _days(*self._newest[:2]))
            allowed &= (days >= self._scope.days[0]) & (days <= self._scope.days[1])
        return allowed

    @cached_property
    def _newest(self) -> tuple[Ints, Ints, Floats]:
        return _from_bags(self._db, int(self._blocks[-1]))

    def _look_up(self, terms: Ints) -> tuple[Ints, Ints, Doubles]:
        """The slot, term and strength of each entry of these terms."""
        newest = np.flatnonzero(among(self._newest[1], terms))
        query = f"SELECT block, term, entries FROM postings WHERE block IN (SELECT block FROM blocks) AND term {AMONG}"
        rows = self._db.execute(query, [listed(terms.tolist())]).fetchall()
        entries, row = _joined([blob for *_, blob in rows])
        bases = np.searchsorted(self._blocks, ints([each[0] for each in rows])) * BLOCK
        places, found, strengths = (column[newest] for column in self._newest)
        return (
            np.concatenate([bases[row] + entries["place"], self._slots - BLOCK + places]),
            np.concatenate([ints([each[1] for each in rows])[row], found]),
            np.concatenate([entries["strength"] / 255, strengths]),
        )

    def _numbers(self, slots: Ints) -> Ints:
        return self._blocks[slots // BLOCK] * BLOCK + slots % BLOCK


def _from_bags(db: sqlite3.Connection, block: int) -> tuple[Ints, Ints, Floats]:
    """The place, term and strength of each of a block's entries. Kanji are in too many passages to be worth listing."""
    rows = db.execute("SELECT number, bag FROM passages WHERE number BETWEEN ? AND ?", _span(block)).fetchall()
    bags = Bags.unpacked([bag for _, bag in rows])
    kept = np.flatnonzero(bags.terms >= FIRST_DAY)
    places = ints([number % BLOCK for number, _ in rows])
    return places[bags.owners[kept]], bags.terms[kept], bags.strengths()[kept]


def _days(places: Ints, terms: Ints) -> np.ndarray:
    days, dated = np.zeros(BLOCK, _DAY), terms < FIRST_SOURCE
    days[places[dated]] = terms[dated] - FIRST_DAY
    return days


def _span(block: int) -> tuple[int, int]:
    return block * BLOCK, (block + 1) * BLOCK - 1


def _blocks_of(numbers: Ints) -> str:
    return listed(distinct(numbers // BLOCK).tolist())


def _joined(blobs: list[bytes]) -> tuple[np.ndarray, Ints]:
    """The entries, and which blob each came from."""
    return np.frombuffer(b"".join(blobs), ENTRY), owners(ints(list(map(len, blobs))) // ENTRY.itemsize)


def _split(entries: np.ndarray, run_edges: Ints) -> list[bytes]:
    whole = entries.tobytes()
    return [whole[first:stop] for first, stop in pairwise((run_edges * ENTRY.itemsize).tolist())]
