"""How fast each format is read, at its usual size and at ten times that.

    python -m bench.readers CORPUS.jsonl.gz

The corpus's posts are written out in each format. A figure is the reader's rate as a multiple of bare Sudachi's on
the same text, in CPU time, so 5 means that reading adds a fifth of the cost of tokenising.
"""

import csv
import html
import io
import json
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path

from bench.speed.clock import cpu_seconds, tokenizing_seconds
from kugiri.posts.post import Post
from kugiri.posts.reading import Record, read_posts
from tests.support import exports, feeds

ROUNDS = 3
LEAST_POSTS = 200  # a small file is read several times, so that the clock can tell
MENU = "<li class='menu-item'><a href='/category'><span class='label'>ほかの記事を読む</span></a></li>" * 300
Posts = Sequence[Post]


def markup(post: Post) -> str:
    return "".join(f"<p>{html.escape(line)}</p>\n" for line in post.text.split("\n") if line.strip())


def rows(posts: Posts) -> list[list[str]]:
    cells = ([str(number), post.title or "", "2027/1/2 9:05", post.text, "日記"] for number, post in enumerate(posts))
    return [["ID", "タイトル", "日付", "本文", "分類"], *cells]


def objects(posts: Posts) -> list[dict[str, object]]:
    return [
        {"id": n, "title": p.title, "date": "2027-01-02", "text": p.text, "category": "日記"}
        for n, p in enumerate(posts)
    ]


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_csv(posts: Posts) -> bytes:
    csv.writer(written := io.StringIO()).writerows(rows(posts))
    return written.getvalue().encode("cp932", "replace")


def as_json_feed(posts: Posts) -> str:
    items = [{"id": number, "title": post.title, "content_html": markup(post)} for number, post in enumerate(posts)]
    return as_json({"version": "https://jsonfeed.org/version/1.1", "items": items})


def as_rss(posts: Posts) -> str:
    about = "<title>{}</title><link>https://blog.example/</link><pubDate>Sat, 02 Jan 2027 09:05:00 +0900</pubDate>"
    return feeds.rss(*(feeds.item(n, markup(p), about.format(html.escape(p.title or ""))) for n, p in enumerate(posts)))


def as_thread(posts: Posts) -> bytes:
    lines = (html.escape(line) for post in posts for line in post.text.split("\n") if line.strip())
    return "".join(map(exports.thread_line, lines)).encode("cp932", "replace")


def as_page(posts: Posts) -> str:
    menus = f"<div class='side-menu'><ul>{MENU * len(posts)}</ul></div>"
    return f"<!DOCTYPE html><body>{menus}<article><h1>題</h1><div>{''.join(map(markup, posts))}</div></article>{menus}"


def entries(entry: Callable[[int, str], str], posts: Posts) -> list[str]:
    return [entry(number, markup(post)) for number, post in enumerate(posts)]


# Each format's name, its file's suffix, the usual number of posts in a file, and how one is written.
FORMATS: list[tuple[str, str, int, Callable[[Posts], str | bytes]]] = [
    ("JSON Lines", "jsonl", 200, lambda posts: "\n".join(map(as_json, objects(posts)))),
    ("JSON, under a key", "json", 200, lambda posts: as_json({"articles": objects(posts)})),
    ("CSV in Shift_JIS", "csv", 200, as_csv),
    ("XLSX", "xlsx", 200, lambda posts: exports.workbook(posts=rows(posts))),
    ("WordPress", "xml", 200, lambda posts: exports.wordpress(*entries(exports.wordpress_item, posts))),
    ("Blogger", "xml", 200, lambda posts: exports.blogger(*entries(exports.blogger_entry, posts))),
    ("Movable Type", "txt", 200, lambda posts: "".join(entries(exports.movable_type_entry, posts))),
    ("RSS", "xml", 20, as_rss),
    ("JSON Feed", "json", 20, as_json_feed),
    ("thread", "dat", 10, as_thread),
    ("text", "txt", 1, lambda posts: "\n\n".join(post.text for post in posts)),
    ("Markdown", "md", 1, lambda posts: "\n\n".join(f"## {post.title}\n\n{post.text}" for post in posts)),
    ("page with 600 menu items a post", "html", 1, as_page),
]


def multiple_of_sudachi(corpus: Posts, suffix: str, size: int, write: Callable[[Posts], str | bytes]) -> float:
    posts = list(islice(cycle(corpus), max(size, min(LEAST_POSTS, 20 * size))))
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(posts), size):
            content = write(posts[start : start + size])
            Path(folder, f"{start}.{suffix}").write_bytes(content.encode() if isinstance(content, str) else content)
        found = list(read_posts([folder]))  # also imports the reader
        texts = [item.post.text for item in found if isinstance(item, Record)]
        if len(texts) < len(found) or sum(map(len, texts)) < 0.8 * sum(len(post.text) for post in posts):
            sys.exit(f"a .{suffix} file was not read whole")
        sample = texts[:: 1 + len(texts) // LEAST_POSTS]
        scale = sum(map(len, texts)) / sum(map(len, sample))
        return statistics.median(
            scale * tokenizing_seconds(sample) / cpu_seconds(lambda: list(read_posts([folder]))) for _ in range(ROUNDS)
        )


def main(corpus_path: str, *only: str) -> None:
    corpus = [item.post for item in islice(read_posts([corpus_path]), 2000) if isinstance(item, Record)]
    print("| format | posts in a usual file | usual size | ten times it |\n|---|---|---|---|")
    for name, suffix, size, write in FORMATS:
        if not only or name in only:
            usual, large = (multiple_of_sudachi(corpus, suffix, each, write) for each in (size, 10 * size))
            print(f"| {name} | {size} | {usual:.2g} | {large:.2g} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
