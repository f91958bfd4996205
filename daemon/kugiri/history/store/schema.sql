-- Format 1. Numbers in blobs are little-endian.
--
-- A term is a 32-bit number whose range tells its kind:
--   from 0     the code point of a kanji
--   from 2^28  the day of publication, where 1 is 0001-01-01
--   from 2^29  the low bits of the CRC-32 of the source
--   from 2^30  the same of a Latin code, or of two neighbouring Latin words, in lower case
--   from 2^31  the same of a word's normalised form, in lower case
--
-- secure_delete zeroes a deleted row, but not the copy that it leaves in a page when SQLite moves it to another.
-- Overflow pages are never moved. So a page's worth of `padding` comes before whatever must be erasable.

-- It holds the retention, as `days`.
CREATE TABLE settings (name TEXT PRIMARY KEY, value);

-- Saved in one transaction with the events.
CREATE TABLE positions (
    topic TEXT NOT NULL,
    partition INTEGER NOT NULL,
    topic_id TEXT NOT NULL,  -- which tells a topic that has been made anew
    offset INTEGER NOT NULL,  -- of the next message to read
    PRIMARY KEY (topic, partition)
);

CREATE TABLE posts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- in order of reading; an edit keeps it
    key TEXT NOT NULL UNIQUE,  -- a hash of the post's id
    version TEXT NOT NULL,  -- a hash of the event's id
    source TEXT,
    day INTEGER,  -- of publication; 1 is 0001-01-01
    arrived REAL NOT NULL,  -- the time of the post's first event
    updated REAL NOT NULL,  -- and of its latest
    edited INTEGER NOT NULL,
    delay REAL,
    segments INTEGER NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(1024)),
    event BLOB NOT NULL  -- as JSON
);
CREATE INDEX posts_by_arrival ON posts (arrived, day, source);
CREATE INDEX posts_by_update ON posts (updated);
CREATE INDEX posts_by_day ON posts (day, arrived, source);
CREATE INDEX posts_by_source ON posts (source, arrived, day);

CREATE TABLE passages (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    post INTEGER NOT NULL,
    segment INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    padding BLOB NOT NULL DEFAULT (zeroblob(1024)),
    bag BLOB NOT NULL,  -- pairs of a term and its weight, a 16-bit float
    rare_words TEXT NOT NULL  -- those that the model had no vector for, with tabs between
);
CREATE INDEX passages_by_post ON passages (post);

-- Each full block of 4,096 passages is indexed. The newest passages are read from their bags.
CREATE TABLE blocks (
    block INTEGER PRIMARY KEY,
    days BLOB NOT NULL  -- for each place in the block, the day of publication in 32 bits, or 0
);

CREATE TABLE postings (
    block INTEGER NOT NULL,
    term INTEGER NOT NULL,
    entries BLOB NOT NULL,  -- for each passage, its 16-bit place in the block and a byte for the term's strength
    PRIMARY KEY (block, term)
) WITHOUT ROWID;
