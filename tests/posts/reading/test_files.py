import gzip
import json
import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.posts.limits import MAX_BAD_POSTS_IN_A_ROW, MAX_MESSAGE_BYTES, MIB
from kugiri.posts.reading import Problem, Record, read_posts
from tests.support.exports import blogger, blogger_entry, movable_type_entry, thread_line, wordpress, wordpress_item
from tests.support.feeds import item, rss

RAIN, SNOW = "朝から雨が降っていた。", "夜には雪に変わった。"
POSTS = [{"id": 1, "text": RAIN}, {"id": 2, "text": SNOW}]
LINES = [json.dumps(post, ensure_ascii=False) + "\n" for post in POSTS]
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "items": [{"id": 1, "content_html": f"<p>{RAIN}</p>"}, {"id": 2, "content_text": SNOW}],
}
SAMPLES = {
    "a.txt": (f"{RAIN}\n\n{SNOW}\n", [f"{RAIN}\n\n{SNOW}\n"]),
    "a.md": (f"---\ntitle: 冬\n---\n# {RAIN}\n{SNOW}\n", [f"{RAIN}\n\n{SNOW}"]),
    "a.jsonl": ("\n".join(LINES), [RAIN, SNOW]),
    "lines.json": ("".join(LINES), [RAIN, SNOW]),
    "array.json": (json.dumps(POSTS, ensure_ascii=False, indent=2), [RAIN, SNOW]),
    "line.json": (json.dumps(POSTS, ensure_ascii=False), [RAIN, SNOW]),
    "rows.json": ("[\n" + ",".join(LINES) + "]", [RAIN, SNOW]),
    "jq.json": ("\n".join(json.dumps(post, ensure_ascii=False, indent=2) for post in POSTS), [RAIN, SNOW]),
    "a.html": (f"<html>\n<body><nav>目次</nav>\n<p>{RAIN}<br>\n{SNOW}</p></body></html>", [f"{RAIN}\n{SNOW}"]),
    "part.html": (f"<p>{RAIN}</p>\n", [RAIN]),
    "a.xml": (rss(item(1, RAIN), "\n", item(2, SNOW), prolog='<?xml version="1.0"?>\n<!-- x -->'), [RAIN, SNOW]),
    "a.csv": (f"id,本文\n1,{RAIN}\n2,{SNOW}\n", [RAIN, SNOW]),
    "wrapped.json": (json.dumps({"message": "OK", "data": {"posts": POSTS}}, ensure_ascii=False), [RAIN, SNOW]),
    "feed.json": (json.dumps(JSON_FEED, ensure_ascii=False, indent=1), [RAIN, SNOW]),
    "wordpress.xml": (wordpress(wordpress_item(1, RAIN), wordpress_item(2, SNOW, "draft")), [RAIN]),
    "blogger.xml": (blogger(blogger_entry(1, SNOW, "settings"), blogger_entry(2, RAIN)), [RAIN]),
    "export.txt": (movable_type_entry(1, RAIN) + movable_type_entry(2, SNOW), [RAIN, SNOW]),
    "a.dat": (thread_line(RAIN, "冬") + thread_line(SNOW), [f"{RAIN}\n\n{SNOW}"]),
}
SAVINGS = {
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16LE": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "Shift_JIS": lambda text: text.replace("\n", "\r\n").encode("cp932"),
    "EUC-JP": lambda text: text.encode("euc_jp"),
    "ISO-2022-JP": lambda text: text.encode("iso2022_jp"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzipped UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
}


def outline(items):
    """Each post's text, and each problem's line."""
    return [item.post.text if isinstance(item, Record) else item.line for item in items]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_however_it_is_saved(read, name):
    content, texts = SAMPLES[name]
    clean = read(name, content)
    assert outline(clean) == texts
    for saving, save in SAVINGS.items():
        assert read(name, save(content)) == clean, saving


@pytest.mark.parametrize("name", sorted(set(SAMPLES) - {"a.md"}))
def test_content_tells_the_format_where_the_name_does_not(read, name):
    content, texts = SAMPLES[name]
    assert outline(read("-", content)) == outline(read("download", gzip.compress(content.encode()))) == texts


@pytest.mark.parametrize("text", ["[お知らせ] 雨", "{^_^} 雨", "<PR> 雨", "\n \n雨", "2027", "[1] 雨\n", "\n"])
def test_prose_that_starts_like_something_else(read, text):
    assert outline(read("-", text)) == outline(read("A.TXT.gz", gzip.compress(text.encode()))) == [text]


def test_plain_text_overrides_the_format(read):
    assert outline(read("a.json", LINES[0], plain_text=True)) == [LINES[0]]


def test_an_empty_input(read, notices):
    assert outline(read("a.txt", "")) == [""]
    assert read("a.jsonl", "\n") == read("a.json", "[]") == read("-", "") == []
    assert notices[0] == "a.jsonl: it holds no posts"


@pytest.mark.parametrize("encoding", ["euc_jp", "cp932"])
@pytest.mark.parametrize("name", ["a.jsonl", "-"])
def test_json_lines_have_one_encoding_however_short_a_line_is(read, name, encoding):
    # Alone, such a word in EUC-JP is often valid Shift_JIS. The ASCII before them tells nothing.
    texts = ["plain"] * 5000 + [RAIN, *["雨", "海", "山", "駅", "会社", "学校", "公園"] * 60]
    content = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    assert outline(read(name, content.encode(encoding))) == texts


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_long_file_is_read_across_its_chunks(read, saving):
    assert outline(read("a.jsonl", SAVINGS[saving]("".join(LINES) * 2000))) == [RAIN, SNOW] * 2000


def test_json_lines_split_at_line_ends_only(read):
    text = "一\u2028二\x85三\r\n"
    assert outline(read("a.jsonl", json.dumps({"text": text}, ensure_ascii=False))) == [text]


def test_a_corpus_line_keeps_its_answers(read):
    labelled, plain = read("a.jsonl", '{"text": "ab", "boundaries": [], "starts": [0, 1]}\n{"text": "c"}')
    assert (labelled.boundaries, labelled.starts, plain.boundaries, plain.starts) == ((), (0, 1), None, None)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "-"])
@pytest.mark.parametrize("first", [b'{"text": "cut\n', b"oops\n", b'{"id": 1}\n'])
def test_bad_lines_are_reported_and_the_rest_is_read(read, name, first):
    too_long = b'{"text": "' + b"a" * MAX_MESSAGE_BYTES + b'"}\n'
    items = read(name, first + LINES[0].encode() + b'\n{"text": "\xff"}\n[1]\n' + too_long + LINES[1].encode())
    assert outline(items) == [1, RAIN, 4, 5, 6, SNOW]
    assert str(items[3]) == f"{name.replace('-', '<stdin>')}:5: a post must be a JSON object, not an array"


def test_a_json_array_names_the_line_of_a_bad_post(read):
    source = f'[\n{LINES[0]},\n{{"id": 3}},\n{LINES[1]},{{"text": "cut'
    assert outline(read("a.json", source)) == [RAIN, 4, SNOW, 6]


def test_a_json_file_is_read_on_after_a_broken_post(read):
    source = json.dumps([{"text": "x", "meta": [{"text": "inner"}]}, *POSTS], ensure_ascii=False, indent=2)
    assert outline(read("a.json", "// exported\n" + source.replace('"x"', "x"))) == [1, 3, RAIN, SNOW]


@pytest.mark.timeout(20)
def test_a_pipe_gives_each_post_as_it_arrives(monkeypatch):
    reader, writer = os.pipe()
    with os.fdopen(reader) as stdin, os.fdopen(writer, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        records = read_posts(["-"])
        for line, post in zip(LINES, POSTS, strict=True):
            pipe.write(line.encode())
            assert next(records).post.text == post["text"]


def test_a_folder_is_read_in_order_without_what_is_no_post(tmp_path):
    for name in ["b.txt", "a.html", "sub/c.md", "d.png", ".hidden.txt", ".git/e.txt", "a_files/frame.html"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "sitemap.xml").write_text("<urlset/>")
    (tmp_path / "draft.md").write_text("---\ndraft: true\n---\n下書き")
    records = list(read_posts([tmp_path], notify=(notices := []).append))
    assert notices == [
        f"{tmp_path}/draft.md: left out 1 (draft: 1)",
        f"{tmp_path}: skipped 7 (hidden, or in no format of ours): "
        ".hidden.txt, d.png, pipe, sitemap.xml, .git, a_files, sub/loop",
    ]
    assert outline(records) == ["a.html", "b.txt", "sub/c.md"]
    assert records[1].post.id == str(tmp_path / "b.txt")


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.pdf", "%PDF-1.7 plain", "a PDF"),
        ("-", "{\\rtf1 雨}", "an RTF document"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Office file"),
        ("a.yaml", "text: 雨", "a .yaml file"),
        ("a.dat", "1 2 3", "this kind of .dat file"),
        ("a.opml", "<?xml version='1.0'?><opml/>", "XML that is neither a feed"),
    ],
)
def test_a_file_in_another_format_is_refused_by_name(read, name, content, what):
    (problem,) = read(name, content)
    assert what in problem.cause


@pytest.mark.parametrize("name", ["diary.2027", "chat.log", "notes v1.final draft"])
def test_a_name_that_names_no_format_is_text(read, name):
    assert outline(read(name, RAIN)) == [RAIN]


def test_front_matter_gives_the_date_and_a_draft_is_read_where_it_is_named(read):
    (record,) = read("a.md", "---\ndate: '2027-01-02'\npublished: false\n---\n雨。")
    assert (record.post.text, record.post.published_at) == ("雨。", "2027-01-02")


def test_posts_under_a_key(read, notices):
    ghost = {"db": [{"data": {"posts": [{"html": RAIN}, {"html": SNOW, "status": "draft"}, 3], "users": [{"id": 1}]}}]}
    record, problem = read("a.json", json.dumps(ghost))
    assert (record.post.text, notices) == (RAIN, ["a.json: left out 1 (draft: 1)"])
    assert problem.cause == "post 3: a post must be a JSON object, not a number"
    assert read("a.json", '{"count": 0, "articles": []}') == []


def test_a_bare_array_leaves_its_drafts_out_too(read, notices):
    answer = [{"content": {"rendered": RAIN}, "status": "publish"}, {"content": SNOW, "status": "private"}]
    assert (outline(read("a.json", json.dumps(answer))), notices) == ([RAIN], ["a.json: left out 1 (private: 1)"])
    assert outline(read("a.json", json.dumps(answer[1]))) == [SNOW]


def test_of_several_arrays_one_must_be_named(read):
    both = json.dumps({"old": POSTS[:1], "new": POSTS[1:]})
    assert "name one of `old`, `new` with --posts-field" in read("a.json", both)[0].cause
    assert outline(read("a.json", both, posts_field="new")) == [SNOW]


def test_a_posts_comments_are_not_taken_for_posts(read):
    assert outline(read("a.json", json.dumps({"body": RAIN, "comments": POSTS}))) == [RAIN]
    assert "has no `text`" in read("a.json", json.dumps({"title": "冬", "comments": POSTS}))[0].cause


def test_a_headline_does_not_replace_its_article(tmp_path):
    (tmp_path / "a.xml").write_text(rss(item(1, RAIN)))
    (tmp_path / "b.xml").write_text(rss(item(1, "", "<title>雨</title>"), item(2, "", "<title>雪</title>")))
    assert outline(read_posts([tmp_path])) == [RAIN, "雪"]


def test_a_missing_file_and_an_empty_folder_are_problems(tmp_path):
    missing, empty = read_posts([tmp_path / "none.txt", tmp_path])
    assert missing == Problem(str(tmp_path / "none.txt"), None, "No such file or directory")
    assert "holds no" in empty.cause


def test_cut_gzip_gives_what_came_before_the_cut(read):
    *records, problem = read("a.jsonl.gz", gzip.compress("".join(LINES).encode())[:-4])
    assert outline(records) == [RAIN, SNOW]
    assert "gzip data is damaged" in problem.cause


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.txt.gz", "a.xml.gz"])
def test_a_gzip_bomb_is_refused(read, name):
    (problem,) = read(name, gzip.compress(b"a" * 16 * MIB) * 200)
    assert "expands too far" in problem.cause


def test_a_json_file_of_too_many_values_is_refused(read):
    (problem,) = read("a.json", '[{"text": "a", "meta": [' + "[]," * 600_000 + "0]}]")
    assert "too large" in problem.cause


def test_a_file_of_nothing_but_bad_lines_is_given_up(read):
    problems = read("a.jsonl", "x\n" * 2 * MAX_BAD_POSTS_IN_A_ROW)
    assert len(problems) == MAX_BAD_POSTS_IN_A_ROW + 2
    assert "the rest was not read" in problems[-1].cause


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_to_a_file_never_raises(read, name):
    data = SAMPLES[name][0].encode()

    @settings(derandomize=True, max_examples=40, deadline=None)
    @given(st.integers(0, len(data)), st.integers(0, 30), st.binary(max_size=4) | st.sampled_from([b"<", b"&#", b'"']))
    def check(start, length, junk):
        for found in read(name, data[:start] + junk + data[start + length :]):
            assert found.cause if isinstance(found, Problem) else found.post.id

    check()
