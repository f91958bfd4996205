"""Times the history: python -m bench.history.speed CORPUS [--passages 1000000]

The larger sizes repeat the corpus's posts under other ids.
"""

import argparse
import itertools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from bench.sets import print_table
from bench.speed.clock import KUGIRI, cpu_seconds, run, share_of_limit
from kugiri import Event, History, Segmenter
from kugiri.cli.inputs import Inputs
from kugiri.demo.embedded.processes import Processes
from kugiri.history.store.writing import Change
from tests.support.apache_kafka import ApacheKafka
from tests.support.dashboard import Topics

QUERIES = [
    *("バッテリー", "スマホの新製品", "映画の試写会", "日本代表の試合", "結婚と仕事の悩み"),
    *("節電", "写真の撮り方", "地震への備え", "iPhone", "話題"),
]
_SENT_AT_ONCE = 500
# In a process of its own: this one has analysed the posts before, and remembers their phrases.
_FILL = """
import sys, kugiri, kugiri.history.event_files as files
kugiri.History(sys.argv[2]).add(map(files.parse_event, open(sys.argv[1], "rb")))
"""


def copies(events: Sequence[Event]) -> Iterator[Event]:
    return (replace(event, post_id=f"{n}-{event.post_id}") for n in itertools.count() for event in events)


def search_times(history: History, **limits: str) -> str:
    history.search("準備")  # the first search loads what the others share
    times = [1000 * cpu_seconds(lambda query=query: history.search(query, **limits)) for query in QUERIES]
    return f"{statistics.median(times):.0f} ms, at most {max(times):.0f}"


def at_size(events: Sequence[Event], folder: Path, broker: str) -> dict[str, str]:
    texts = ["".join(segment.text for segment in event.segments) for event in events]
    path, file = folder / f"{len(events)}.db", folder / f"{len(events)}.jsonl"
    file.write_bytes(b"".join(event.to_json() + b"\n" for event in events))
    topics = Topics(broker).create_topics()
    for first in range(0, len(events), _SENT_AT_ONCE):
        topics.publish(*events[first : first + _SENT_AT_ONCE])
    watch = [*KUGIRI, "watch", *QUERIES, "--once", "--json", "--broker", broker, "--output-topic", topics.topic]
    sample = texts[:: max(len(texts) // 4000, 1)]  # Sudachi's rate does not depend on how much it has read
    scale = sum(map(len, sample)) / sum(map(len, texts))

    def share(seconds) -> str:
        return share_of_limit(sample, lambda: seconds() * scale)

    with History(path) as history:
        return {
            "filling a history's file with events": share(lambda: run([sys.executable, "-c", _FILL, file, path]).cpu),
            "`subjects`, of all that it holds": share(lambda: cpu_seconds(lambda: history.subjects(passages=None))),
            "`kugiri search` in a file of events": share(lambda: run([*KUGIRI, "search", QUERIES[0], file]).cpu),
            "`kugiri watch` on Apache Kafka, ten queries": share(lambda: run(watch).cpu),
            "one search": search_times(history),
            "`kugiri search --history`, start-up included": command_time(path),
        }


def command_time(path: Path) -> str:
    return f"{run([*KUGIRI, 'search', QUERIES[0], '--history', path]).cpu:.1f} s"


def fill(events: Sequence[Event], path: Path, passages: int) -> None:
    """The posts are analysed once, and stored many times."""
    with History(path) as history:
        changes = [Change(event.post_id, event, time.time()) for event in events]
        prepared = [each for at in range(0, len(changes), 500) for each in history.prepare(changes[at : at + 500])]
        for copy in range(-(-passages // sum(len(own) for _, own in prepared))):
            renamed = [(replace(change.event, post_id=f"{copy}-{change.post_id}"), own) for change, own in prepared]
            history.store([(Change(event.post_id, event, time.time()), own) for event, own in renamed])


def questions(path: Path) -> dict[str, str]:
    """For a process of its own, so that the memory is the history's alone."""
    with History(path, create=False) as history:
        [hit] = history.search(QUERIES[0], limit=1)
        limits = {"source": hit.source, "until": hit.published_at}
        return {
            "one search": search_times(history),
            "with a source and a date": search_times(history, **limits),
            "`subjects`, of the latest 20,000 passages": f"{cpu_seconds(history.subjects):.1f} s",
            "deleting a post": f"{1000 * cpu_seconds(lambda: history.delete(hit.post_id)):.0f} ms",
            "the most memory": f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB",
            "the file": f"{path.stat().st_size / 1e9:.1f} GB",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--passages", type=int, help="time one history of this size instead")
    parser.add_argument("--questions", action="store_true", help="CORPUS is a history: print its times as JSON")
    given = parser.parse_args()
    if given.questions:
        print(json.dumps(questions(given.corpus)))
        return
    events = list(Segmenter().segment_many(Inputs([given.corpus]).posts()))
    with tempfile.TemporaryDirectory() as folder, Processes() as processes:
        if given.passages:
            fill(events, path := Path(folder, "history.db"), given.passages)
            rows = json.loads(subprocess.check_output([sys.executable, "-m", __spec__.name, path, "--questions"]))
            rows["`kugiri search --history`, start-up included"] = command_time(path)
            print_table("A large history", ["", f"{given.passages:,} passages"], list(rows.items()))
            return
        broker, sizes = ApacheKafka(processes).address, (len(events), 10 * len(events))
        usual, large = (at_size(list(itertools.islice(copies(events), n)), Path(folder), broker) for n in sizes)
        print_table("The history", ["", *(f"{n:,} posts" for n in sizes)], [[k, usual[k], large[k]] for k in usual])


if __name__ == "__main__":
    main()
