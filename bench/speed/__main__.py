"""Prints the speed table: python -m bench.speed CORPUS [SECTION...] [--train FILE...] [--peers PYTHON]"""

import argparse
import compileall
import statistics
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import psutil

import kugiri
from bench.daemon_speed import measure_delay, measure_throughput, read_texts
from bench.sets import print_table, read_file
from bench.speed import inputs
from bench.speed.clock import KUGIRI, cpu_seconds, run, share_of_limit, tokenizing_seconds
from kugiri import Segmenter
from kugiri.demo.embedded.processes import Processes
from kugiri.japanese.morphemes import forget_phrases
from kugiri.options import CHOICES, Options
from kugiri.parallel import cores
from kugiri.posts.limits import MAX_POST_CHARS
from tests.support.dashboard import Dashboard
from tests.support.servers import RedisServer, Tansu

Rows = Iterator[tuple[str, str]]

_ROUNDS = 3  # for the rows that matter most
_BARE_START = (
    "import numpy, scipy.sparse, sudachipy, sys; sudachipy.Dictionary().tokenizer().tokenize(open(sys.argv[1]).read())"
)
_PEERS = {"Chonkie, static vectors": 1500, "ruptures KernelCPD, static vectors": 1500, "ruptures KernelCPD, MiniLM": 60}


def segmenting(texts: Sequence[Any], **options: Any) -> float:
    """From a cold start: no phrase has been met, and the store is empty."""
    forget_phrases()
    segmenter = Segmenter(**options)
    return cpu_seconds(lambda: deque(segmenter.segment_many(texts), 0))


def segmenting_singly(posts: Sequence[Any]) -> float:
    forget_phrases()
    segment = Segmenter().segment
    return cpu_seconds(lambda: deque(map(segment, posts), 0))


def library(given: argparse.Namespace, texts: list[str]) -> Rows:
    yield "library, `segment_many`", share_of_limit(texts, lambda: segmenting(given.posts), _ROUNDS)
    yield (
        "library, `segment` on one post at a time",
        share_of_limit(texts[::4], lambda: segmenting_singly(given.posts[::4]), _ROUNDS),
    )


def command(given: argparse.Namespace, texts: list[str]) -> Rows:
    segment = [*KUGIRI, "segment", "--json"]
    plain = inputs.json_lines(given.scratch / "posts.jsonl", given.posts)
    yield "`kugiri segment`, start-up included", share_of_limit(texts, lambda: run([*segment, plain]).cpu, _ROUNDS)
    yield "the same, `--jobs 1`", share_of_limit(texts, lambda: run([*segment, plain, "--jobs", "1"]).cpu, _ROUNDS)
    one, every = run([*segment, plain, "--jobs", "1"]), run([*segment, plain])
    yield f"{cores()} jobs against one, by the clock", f"{one.wall / every.wall:.2f}× as fast"
    marked_up = inputs.json_lines(given.scratch / "html.jsonl", ({"html": inputs.as_html(text)} for text in texts))
    yield "the posts as HTML", share_of_limit(texts, lambda: run([*segment, marked_up]).cpu)
    feeds = inputs.feeds(given.scratch / "feeds", texts)
    yield "the posts as RSS feeds", share_of_limit(texts, lambda: run([*segment, feeds]).cpu)
    (short := given.scratch / "short.txt").write_text(texts[0][:300], encoding="utf-8")
    pairs = [(run([*segment, short]), run([sys.executable, "-c", _BARE_START, short])) for _ in range(15)]
    cpu, wall = (statistics.median(getattr(a, kind) / getattr(b, kind) for a, b in pairs) for kind in ("cpu", "wall"))
    yield "one short post, against importing the libraries and tokenizing it", f"{cpu:.2f}× ({wall:.2f}× by the clock)"


def sizes(given: argparse.Namespace, texts: list[str]) -> Rows:
    for chars in 100, MAX_POST_CHARS:
        ratio = segmenting(inputs.resized(texts, chars)) / segmenting(texts)
        yield f"posts of {chars:,} characters, cost a character", f"{ratio:.2f}× the usual"
    small, large = inputs.awkward(MAX_POST_CHARS // 10), inputs.awkward(MAX_POST_CHARS)
    for name in small:
        yield f"ten times as much {name}", f"{segmenting([large[name]]) / segmenting([small[name]]):.1f}× the cost"


def store(given: argparse.Namespace, texts: list[str]) -> Rows:
    with Processes() as processes:
        empty, full = RedisServer(processes), RedisServer(processes)
        words = inputs.new_words(Options.max_words)
        segmenting(
            ["".join(f"{word}を鍋で煮た。" for word in words[at : at + 50]) for at in range(0, len(words), 50)],
            redis=full.url,
        )
        segmenters, seconds = [Segmenter(redis=server.url) for server in (empty, full)], [0.0, 0.0]
        segmenting(texts)  # so that neither is the first to meet a phrase
        for first in range(0, len(texts), 250):
            for which, segmenter in enumerate(segmenters):
                seconds[which] += cpu_seconds(
                    lambda s=segmenter, at=first: deque(s.segment_many(texts[at : at + 250]), 0)
                )
    yield f"a Redis of {len(words):,} words against an empty one", f"{seconds[1] / seconds[0]:.2f}× the cost"


def options(given: argparse.Namespace, texts: list[str]) -> Rows:
    for name in "method", "estimate":
        for value in sorted(set(CHOICES[name]) - {getattr(Options, name)}):
            some = texts[::4] if name == "method" else texts
            yield (
                f"library, `--{name} {value}`",
                share_of_limit(some, lambda o={name: value}, t=some: segmenting(t, **o)),
            )


def daemon(given: argparse.Namespace, texts: list[str]) -> Rows:
    rates = {}

    def seconds(workers: int) -> float:
        rates[workers] = measure_throughput(texts, workers)
        return len(texts) / rates[workers].posts_per_cpu_second

    yield "`kugiri run`, one worker", share_of_limit(texts, lambda: seconds(1), _ROUNDS)
    yield "Redis's CPU time beside that worker's", f"{rates[1].redis_share:.0%}"
    yield "`kugiri run`, each of two workers", share_of_limit(texts, lambda: seconds(2), _ROUNDS)
    delay = measure_delay(texts, rates[1].posts_per_cpu_second / 2)
    yield "p99 delay at half load", f"{delay.p99 / delay.max_wait:.2f}× `--max-wait`"


def http(given: argparse.Namespace, texts: list[str]) -> Rows:
    with Processes() as processes:
        dashboard = Dashboard(processes, Tansu(processes).address, RedisServer(processes).url).create_topics().start()
        server = psutil.Process(dashboard.process.pid)

        def seconds(some: Sequence[str]) -> float:
            started = sum(server.cpu_times()[:4])
            if {dashboard.request("/segment", {"text": text})[0] for text in some} != {200}:
                raise RuntimeError("the dashboard refused a post")
            return sum(server.cpu_times()[:4]) - started

        seconds(texts[:3])
        yield "`POST /segment`, one post a request", share_of_limit(texts[::4], lambda: seconds(texts[::4]))


def train(given: argparse.Namespace, texts: list[str]) -> Rows:
    if given.train:
        limit = tokenizing_seconds(read_texts(given.train))
        found = run([*KUGIRI, "train", *given.train, "--out", given.scratch / "model"], watch_memory=True)
        ratios = f"{found.cpu / limit:.2f}× ({found.wall / limit:.2f}× by the clock)"
        yield "`kugiri train`, against tokenizing its corpus", f"{ratios}, in {found.megabytes / 1000:.1f} GB"


def peers(given: argparse.Namespace, texts: list[str]) -> Rows:
    for name, posts in _PEERS.items() if given.peers else ():
        command = [given.peers, "-m", "bench.speed.peers", name, given.corpus, str(posts)]
        yield f"peer: {name}", subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()[-1]


SECTIONS = {
    section.__name__: section for section in (library, command, sizes, store, options, daemon, http, train, peers)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a file of posts")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--train", nargs="+", metavar="FILE", help="a corpus to time training on")
    parser.add_argument("--peers", metavar="PYTHON", help="the interpreter that bench/requirements.txt is installed in")
    given = parser.parse_intermixed_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    given.posts = [msgspec.to_builtins(record.post) for record in read_file(Path(given.corpus))]
    texts = [post["text"] for post in given.posts]
    compileall.compile_dir(Path(kugiri.__file__).parent, quiet=1)  # as an install does, or each start might compile
    Segmenter().segment(texts[0])
    with tempfile.TemporaryDirectory() as scratch:
        given.scratch = Path(scratch)
        rows = (row for name in given.sections or SECTIONS for row in SECTIONS[name](given, texts))
        print_table("Speed; a percentage is the share of bare Sudachi's rate, in CPU time", ["what", "measured"], rows)


if __name__ == "__main__":
    main()
